// Provides: `WrSink`, the evenly spaced places that a kernel's results go to.

struct WrSink {
    // The word at which result 0 begins. Results are `target_step` words apart.
    start: u32,
    // How many elements result 0 holds, and how many more each later one: 1 in a scan, else 0.
    count: vec2<u32>,
    growth: u32,
    segment: u32,
}

fn wr_sink(growth: u32) -> WrSink {
    let held = wr_add_u64(vec2(wr_params.held_low, wr_params.held_high), vec2(wr_params.held_extra, 0u));
    return WrSink(wr_params.target_start, held, growth, 0u);
}
