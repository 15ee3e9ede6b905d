// The interface of a kernel. It is open: Rust names one function of a module in `kernels/` or `software/`, which
// then stands behind `work`, and that module's `Params` behind these.

alias Params;

// Runs once in each invocation. The low bits of `rank` are its lane, and `lanes` is 1 unless subgroups are usable.
fn work(group: u32, rank: u32, lanes: u32);
