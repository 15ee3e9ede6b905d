// The uniform that tells a dispatch what to do: one struct for each family of kernels. Positions in the scratch buffer
// and the output are in words, and flags are 0 or 1. `zero` is always 0: see entry.wgsl.

import kernel;

@group(0) @binding(0) var<uniform> params: kernel::Params;

// Fields that are NONE, or 0, unless the planner sets them. It must set every plain `u32` that a shader reads.
alias Optional = u32;
alias OrZero = u32;

struct ReduceParams {
    zero: OrZero,
    count: u32,               // The elements of this dispatch.
    left: Optional,           // The scratch words of the two accumulators that `join_two` combines.
    right: Optional,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
    @align(16) protocol: Protocol,
}

struct ScanParams {
    zero: OrZero,
    count: u32,
    first_tile: OrZero,       // The tiles of this dispatch. In `scan_runs` these two count runs.
    end_tile: Optional,
    after: Optional,          // The scratch word of the next window's prefix, which is also an inclusive result.
    after_at: Optional,       // The element whose result that is.
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
    @align(16) protocol: Protocol,
    @align(16) prefix: Prefixes,
    @align(16) window: Window,
}

struct SelectParams {
    zero: OrZero,
    count: u32,
    kept_start: u32,          // The byte of the output where kept element 0 goes. It may wrap below the binding.
    kept_step: u32,           // The bytes from one kept element to the next.
    first_kept: u32,          // The range of kept elements that this dispatch's binding holds.
    end_kept: Optional,
    capacity: u32,            // The most that the whole output takes.
    count_word: Optional,     // The word of the second output that receives how many it took.
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) protocol: Protocol,
    @align(16) prefix: Prefixes,
}

// Reduces and scans of rows, columns and segments.
struct LineParams {
    zero: OrZero,
    lines: u32,               // The lines of this dispatch.
    first_line: u32,          // The number of the first, as the operator sees it.
    descent: Optional,        // The scratch word of `find_descent`'s result.
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
    @align(16) axis: Axis,
    @align(16) offsets: Offsets,
    @align(16) pyramid: Pyramid,
    @align(16) work: Work,
    @align(16) sheaves: Sheaves,
    @align(16) folds: Folds,
}

// One pass of the radix sort. The input's two ranges are the keys and their payloads.
struct SortParams {
    zero: OrZero,
    count: u32,
    spans: u32,               // In software: the parts that the keys are cut into, each with a histogram of its own.
    shift: u32,               // The digit is `(key >> shift) & mask`.
    mask: u32,
    greatest: Optional,       // Keys above it are dropped.
    payload: OrZero,          // What moves with each key: see keys/pass.wgsl.
    writes_keys: OrZero,
    keys_word: OrZero,        // Where the sorted keys begin in the output.
    payload_word: OrZero,     // Where the payloads begin in the second output.
    @align(16) input: Input,
    @align(16) order: Order,
    @align(16) protocol: Protocol,
    @align(16) sweep: Sweep,
}

// See kernels/line_order.wgsl. An array has the axes (outer, `length`, `inner`).
struct LineOrderParams {
    zero: OrZero,
    count: u32,               // All the elements.
    share: u32,               // Those of one workgroup.
    lines: u32,
    first_line: OrZero,       // Always 0. It is here because `note_descent` reads it.
    descent: Optional,
    length: u32,
    inner: u32,
    live_length: u32,         // As much of those as a matrix's extents on the GPU leave.
    live_inner: u32,
    positions_start: OrZero,  // In the second output.
    positions_step: OrZero,
    @align(16) offsets: Offsets,
}

struct MoveParams {
    zero: OrZero,
    count: u32,               // The output places that this dispatch fills.
    share: u32,               // The places of one workgroup.
    first_place: u32,         // The number of this dispatch's first place.
    positions: Optional,      // The table word where the places' source indices begin.
    divisor: u32,             // What those indices are divided by, unless it is 0.
    first_bound: u32,         // The first element that the input's binding holds.
    bound: u32,               // How many it holds.
    to: u32,                  // The byte of the output where the first place is.
    to_step: u32,             // The bytes from one place to the next.
    units: u32,               // The words, or narrow scalars, of an element.
    bytes: u32,               // The size of each. In `key_words`, that of the whole number.
    greatest: Optional,       // `key_words` clamps a number's bits to this, so that all true bools are equal.
    takes_high: u32,          // Whether `key_words` writes the high word.
    continues: u32,           // Whether `count_dropped` adds to the count that is there.
    axes: u32,                // The axes of the view that `copy_view` copies.
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) order: Order,
}

// Maps and expansions.
struct MapParams {
    zero: OrZero,
    count: u32,               // The elements of this dispatch, or all the items of an expansion.
    share: u32,               // The outputs of one workgroup.
    first_place: u32,         // The range of an expansion's outputs that this dispatch writes.
    end_place: u32,
    total: Optional,          // The scratch word that receives how many there are in all.
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
}

// Binary searches. The input's two ranges are the keys and the queries.
struct BoundParams {
    zero: OrZero,
    count: u32,               // The queries of this dispatch.
    share: u32,               // Those of one workgroup.
    first_query: u32,
    length: u32,              // The keys of a row.
    row_queries: Optional,    // The queries of one.
    is_upper: OrZero,
    shift: OrZero,            // The low bits of a key that an offset ignores.
    spare_bits: u32,          // These three are as in `StatisticParams`.
    significant: u32,
    significant_low: Optional,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
    @align(16) order: Order,
}

struct BinParams {
    zero: OrZero,
    count: u32,               // The elements, or the bins, of this dispatch.
    share: u32,               // The elements of one workgroup.
    bins: u32,                // The bins of one channel.
    first_bin: u32,           // The first bin that the buffer of accumulators holds.
    held: u32,                // How many it holds.
    first_cell: u32,          // The first of those that this dispatch resets, appends to or finishes.
    copies: u32,              // The copies of each bin in workgroup memory: a power of two.
    side_start: u32,          // The start and the stride of the keys or weights, in bytes.
    side_step: u32,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
    @align(16) edges: Edges,
}

// Quantiles, top-k and the sort of short lines. Scratch words are those of the first line.
struct StatisticParams {
    zero: OrZero,
    lines: u32,               // The lines of this dispatch.
    first_line: OrZero,       // Always 0. It is here because `line_of` reads it.
    descent: Optional,
    count: u32,               // The candidates or the quantiles of all lines.
    share: u32,               // What one workgroup takes: short lines, elements of a long line, candidates or quantiles.
    spans: u32,               // The parts that a line is cut into, a workgroup each.
    first_span: OrZero,       // The first of them in this dispatch.
    spare_bits: u32,          // The left shift that brings a narrow integer to the top of a word.
    significant: u32,         // The masks of the bits of a key's high and low word that count.
    significant_low: Optional,
    targets: u32,             // How many places of each line's sorted order are sought.
    round: u32,               // The digit that this dispatch counts or picks, from the most significant.
    rounds: u32,              // The digits of a key.
    line_words: u32,          // The scratch words from one line to the next.
    state: u32,               // The state that this dispatch reads (order_statistics/state.wgsl), and where it writes that.
    next_state: u32,
    counts: u32,              // The histograms that it adds to, and those that it picks from.
    picked_counts: u32,
    held: u32,                // A word for each span: see order_statistics/spans.wgsl.
    pool: u32,                // The elements that spans keep apart, at most `room` each.
    room: u32,
    tallies: Optional,        // For a top-k: two words for each span.
    k: OrZero,
    candidates: u32,          // The candidates of each line.
    keeps_order: OrZero,      // Whether they must be in input order.
    second: u32,              // See kernels/short_lines.wgsl.
    payload_start: OrZero,    // The payloads' first word and stride.
    payload_step: OrZero,
    method: u32,              // For quantiles: see order_statistics/place.wgsl.
    first_quantile: u32,      // The first of the fractions that this dispatch takes, and their number.
    quantiles: u32,
    skips_nan: u32,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) axis: Axis,
    @align(16) offsets: Offsets,
    @align(16) order: Order,
    @align(16) digits: Digits,
    @align(16) best: Results,
}

struct UtilityParams {
    zero: OrZero,
    input_word: u32,          // Where the kernel begins in each of the three buffers.
    scratch_word: u32,
    output_word: u32,
    words: u32,               // The words, or pairs of offsets, of this dispatch.
    rounds: u32,              // Those of one invocation.
    first_formula: OrZero,    // For `follow_length`: the output word where the formulas begin.
    formulas: OrZero,
    bound_back: OrZero,       // How many words before its result lies another length, which it may not exceed.
    capacity: u32,            // For `report`: the elements that a select's output holds.
    reports_overflow: OrZero,
    input_step: u32,          // For `find_descent`: the words from one offset to the next.
    first: u32,               // The index of this dispatch's first offset.
    share: u32,               // For `dispatch_arguments`: the elements of a workgroup, and the most workgroups of a side.
    most_groups: u32,
}

// As `Line` in source.wgsl.
struct Input {
    start_a: u32,
    start_b: OrZero,
    step_a: u32,
    step_b: OrZero,
    index_low: OrZero,
    index_high: OrZero,
    has_vectors: OrZero,
}

// The part of a texture that is read.
struct Rectangle {
    x: u32,
    y: u32,
    width: u32,
    reciprocal: u32,          // The bits of an f32 a little below 1 / width.
    sample_shift: u32,        // The log2 of the samples of a texel.
    channel: u32,             // The channel that an element of one scalar reads.
}

// Results of 16 bits count `start` and `step` in those, and not in words.
struct Output {
    start: u32,
    step: OrZero,
    is_final: OrZero,         // Whether results are finished into the output, rather than left in the scratch buffer.
    is_exclusive: OrZero,
    held_low: OrZero,         // A 64-bit count of elements, which `finish` is given for result 0.
    held_high: OrZero,
    held_extra: OrZero,       // Added to it: 1 for a scan's initial value, and 1 for an inclusive result's own element.
}

// See grid/publish.wgsl.
struct Protocol {
    counter: Optional,        // The scratch word of the ticket counter. The slots follow it.
    withhold: u32,            // For tests: slots whose number is a multiple of this are never published.
    poison: u32,              // For tests: the slot, counted from 1, that gets a wrong total.
}

// Scratch words of accumulators. A window is as much of the input as one dispatch takes.
struct Prefixes {
    before: Optional,         // The total of all before this window. Under RUNNING, the initial value.
    above: Optional,          // The inclusive scan of its tiles' totals. Under RUNNING, the block that ends at each.
    total: Optional,          // Receives its last inclusive accumulator, for the caller.
    carry: Optional,          // Receives the same, for the next window.
}

// For a scan of several windows: see `close_window` in grid/look_back.wgsl.
struct Window {
    size: Optional,           // The elements of a full window, unless this is the only one.
    blocks: u32,              // The scratch word of finished blocks of windows: one a level, two accumulators apart.
    joins: u32,               // How many of those blocks this window joins.
    earlier: OrZero,          // Under RUNNING: a bit for each of those blocks, and bit 31 for an initial value.
    before_block: Optional,   // The scratch word of the total of all before them.
}

// Lines of `length` elements. Line `outer * width + inner` begins at `outer * outer_step + inner * inner_step`.
struct Axis {
    length: u32,
    width: u32,
    outer_step_a: u32,
    outer_step_b: OrZero,
    inner_step_a: u32,
    inner_step_b: OrZero,
    output_outer_step: u32,
    output_inner_step: u32,
}

// See source/folds.wgsl.
struct Folds {
    along: u32,               // How many axes a line runs along.
    across: u32,              // How many number the lines.
    rows: u32,                // The rows of a transposed line, or 0.
    row_length: u32,
    @align(16) innermost: FoldAxis,
    @align(16) second: FoldAxis,
    @align(16) third: FoldAxis,
    @align(16) outermost: FoldAxis,
}

// An axis that a line runs along, with its stride in each of two zipped ranges.
struct FoldAxis {
    size: u32,
    step_a: u32,
    step_b: u32,
}

// See grid/sheaves.wgsl.
struct Sheaves {
    shares: u32,              // The workgroups that take a share. Each later one takes a sheaf.
    listed: u32,              // The scratch word that counts the long segments.
    list: u32,                // That of their numbers.
    finds_descent: OrZero,    // Whether this dispatch writes `descent`, and so cannot read it.
    is_alone: OrZero,         // Whether the plan has no other dispatch.
}

// The segments' offsets, in the table. `step` is 0 where there are none.
struct Offsets {
    start: u32,
    step: u32,
    stored: u32,              // How many there are. Later ones read as the input's end.
    input_length: u32,
}

// See grid/pyramid.wgsl.
struct Pyramid {
    start: u32,
    block_shift: u32,         // The log2 of a block's elements.
    least_tail: u32,          // 1 if a whole last block counts as the tail, else 0.
    ring_levels: u32,
    top: u32,                 // The highest level that is built. `after_blocks` joins its nodes.
}

// The work items of one dispatch over lines.
struct Work {
    items: u32,
    rounds: u32,              // The items of one team.
    team_shift: u32,          // The log2 of a team's invocations.
    takes_tails: OrZero,      // Whether the items are tails. Otherwise they are nodes of `level`.
    is_interleaved: OrZero,   // Whether neighbouring invocations belong to different teams.
    level: u32,
    first_node: OrZero,
    nodes: OrZero,            // The nodes of each line, from `first_node` on.
    first_position: u32,      // The range of positions along the lines that this dispatch owns.
    end_position: Optional,
}

// The sort on hardware. See grid/digit_offsets.wgsl.
struct Sweep {
    passes: u32,              // For `count_digits`: the passes, the bits of each, and where the last one's end.
    digit_bits: u32,
    end_bit: u32,
    share: u32,               // The tiles of one of its workgroups.
    totals: u32,              // The scratch word of the count of each digit among all keys.
    reports: u32,             // Those of the tiles' words in this pass, and in the next.
    next_reports: Optional,
    starts: Optional,         // That of where each digit's keys begin.
}

// The bits of a radix select's first digit, of each later one, and of all.
struct Digits {
    first: u32,
    later: u32,
    all: u32,
}

// See keys/order.wgsl.
struct Order {
    sign: u32,                // The top bit, for a type that has a sign.
    infinity: Optional,       // The top word of a float's infinity.
    reversal: u32,            // All ones for a descending order.
    nan: u32,                 // Each word of NaN's key.
}

// See keys/edges.wgsl.
struct Edges {
    least_low: u32,           // The keys of the least and the greatest value within the edges, in two words each.
    least_high: u32,
    greatest_low: u32,
    greatest_high: u32,
    last: u32,                // The last bin that any value can reach.
    low: u32,                 // These three are f32 bits. A bin is guessed as `(value - low) * scale`.
    scale: u32,               // 0 if nothing is guessed.
    margin: u32,              // The most by which a guess is off, in bins.
}

// Where quantiles and top-k write.
struct Results {
    first: u32,               // The index of this dispatch's first result.
    along: u32,               // The distance, in results, between those of one line.
    values_start: OrZero,     // In the output.
    values_step: OrZero,
    positions_start: OrZero,  // In the second output.
    positions_step: OrZero,
}
