//! The uniform that tells each dispatch what to do. One list gives both its Rust and its WGSL form.

/// No such index, or no such place in the scratch buffer: `WR_NONE`.
pub(crate) const NONE: u32 = u32::MAX;

macro_rules! fields {
    ($($(#[$doc:meta])* $variant:ident $name:ident = $default:expr,)*) => {
        /// A `u32` of `WrParams`. Places in the scratch buffer and the output are in words.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Field { $($(#[$doc])* $variant,)* }

        impl Field {
            pub const DEFAULTS: &[u32] = &[$($default),*];
            pub const WGSL: &str = concat!(
                "\nstruct WrParams {\n", $("    ", stringify!($name), ": u32,\n",)* "}\n\n",
                "@group(0) @binding(0) var<uniform> wr_params: WrParams;\n"
            );
        }
    };
}

fields! {
    /// Always 0, which the shader compiler cannot know.
    #[expect(dead_code, reason = "only shaders read it")]
    Zero zero = 0,
    /// The elements of this dispatch; for an axis, of each line.
    Count count = 0,
    StartA start_a = 0,
    StartB start_b = 0,
    StepA step_a = 0,
    StepB step_b = 0,
    /// Whether the input may be read as vectors.
    Vectors vectors = 0,
    IndexLow index_low = 0,
    IndexHigh index_high = 0,
    TargetStart target_start = 0,
    TargetStep target_step = 0,
    /// Whether the target is the output rather than the scratch buffer.
    Finishes finishes = 0,
    /// The count that `finish` is told for result 0 is the sum of these two.
    HeldLow held_low = 0,
    HeldHigh held_high = 0,
    HeldExtra held_extra = 0,
    /// Where a protocol's words, a pyramid or a list of formulas begins.
    State state = NONE,
    Withhold withhold = 0,
    Poison poison = 0,
    /// The prefix of the first element.
    Before before = NONE,
    /// The inclusive result of element `after_at`.
    After after = NONE,
    AfterAt after_at = NONE,
    /// The scanned totals of this dispatch's tiles.
    Above above = NONE,
    /// Two places for the last inclusive accumulator.
    Total total = NONE,
    Carry carry = NONE,
    Exclusive exclusive = 0,
    /// The tiles, runs or pyramid nodes of this dispatch.
    FirstTile first_tile = 0,
    LastTile last_tile = NONE,
    /// The output places of a select, or the tails of lines, that are this dispatch's.
    Lowest lowest = 0,
    Highest highest = NONE,
    Capacity capacity = 0,
    TexelX texel_x = 0,
    TexelY texel_y = 0,
    TexelWidth texel_width = 1,
    Samples samples = 1,
    Lines lines = 0,
    Width width = 1,
    Blocks blocks = 1,
    Items items = 0,
    Rounds rounds = 1,
    RunShift run_shift = 0,
    TeamShift team_shift = 0,
    TailLeast tail_least = 0,
    Level level = 0,
    RingLevels ring_levels = 0,
    FirstSegment first_segment = 0,
    OuterStepA outer_step_a = 0,
    OuterStepB outer_step_b = 0,
    InnerStepA inner_step_a = 0,
    InnerStepB inner_step_b = 0,
    TargetOuterStep target_outer_step = 0,
    TargetInnerStep target_inner_step = 0,
    OffsetStart offset_start = 0,
    OffsetStep offset_step = 0,
    OffsetCount offset_count = 0,
}
