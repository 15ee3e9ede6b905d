// The uniform that tells a dispatch what to do: one struct for each family of kernels. Rust sets the fields by
// their names, such as `input.start_a`. Places in the scratch buffer and the output are in words, and flags are 0 or 1.

import kernel;

@group(0) @binding(0) var<uniform> params: kernel::Params;

// NONE unless it is set. Any other field is then 0, and nothing sets `zero`.
alias Optional = u32;

struct ReduceParams {
    zero: u32,
    // The elements of this window.
    count: u32,
    // The two accumulators of a join.
    left: Optional,
    right: Optional,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
    @align(16) protocol: Protocol,
}

struct ScanParams {
    zero: u32,
    count: u32,
    // The tiles of this dispatch, or the runs where each has a prefix of its own.
    first_tile: u32,
    end_tile: Optional,
    // The inclusive result of element `after_at`, where the next window's prefix settles it.
    after: Optional,
    after_at: Optional,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
    @align(16) protocol: Protocol,
    @align(16) prefix: Prefixes,
    @align(16) window: Window,
}

struct SelectParams {
    zero: u32,
    count: u32,
    // In bytes: where kept element 0 goes, and the distance to the next.
    kept_start: u32,
    kept_step: u32,
    // The kept elements that this dispatch's binding holds, and all that the output does.
    first_kept: u32,
    end_kept: Optional,
    capacity: u32,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) protocol: Protocol,
    @align(16) prefix: Prefixes,
}

struct LineParams {
    zero: u32,
    // The lines of this batch, and the number that the operator is told of its first.
    lines: u32,
    first_line: u32,
    // Where `find_descent` left what it found among the offsets.
    descent: Optional,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
    @align(16) axis: Axis,
    @align(16) offsets: Offsets,
    @align(16) pyramid: Pyramid,
    @align(16) work: Work,
    @align(16) folds: Folds,
}

// See keys/pass.wgsl. The input's two ranges are the keys and their payloads.
struct SortParams {
    zero: u32,
    count: u32,
    spans: u32,
    // Of the digit.
    shift: u32,
    mask: u32,
    // Keys above it are dropped.
    greatest: Optional,
    payload: u32,
    writes_keys: u32,
    // Where the two outputs begin.
    keys_word: u32,
    payload_word: u32,
    @align(16) input: Input,
    @align(16) order: Order,
}

struct MoveParams {
    zero: u32,
    // The places that this dispatch fills, those of a workgroup, and the number of the first.
    count: u32,
    share: u32,
    first_place: u32,
    // Where in the table the places' origins begin, and what they are divided by, if anything.
    positions: Optional,
    divisor: u32,
    // The elements that the input's binding holds.
    first_bound: u32,
    bound: u32,
    // In bytes: where the first place is, and the distance to the next.
    to: u32,
    to_step: u32,
    // An element is so many units, of so many bytes.
    units: u32,
    bytes: u32,
    // Of a key: what its bits are clamped to, and which word is wanted.
    greatest: Optional,
    takes_high: u32,
    // Whether a count goes on from what it was.
    continues: u32,
    // Of a view that is copied.
    axes: u32,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) order: Order,
}

struct BinParams {
    zero: u32,
    // The elements or bins of this dispatch, and the elements of a workgroup.
    count: u32,
    share: u32,
    // Of one channel.
    bins: u32,
    // The bins that the buffer of accumulators holds, and the first of those that this dispatch takes.
    first_bin: u32,
    held: u32,
    first_cell: u32,
    // Of each bin in workgroup memory: a power of two.
    copies: u32,
    // In bytes: the range of keys or weights.
    side_start: u32,
    side_step: u32,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) output: Output,
    @align(16) edges: Edges,
}

// Of quantiles and top-k. See ranks/state.wgsl.
struct RankParams {
    zero: u32,
    // The lines of this block. They are numbered from 0.
    lines: u32,
    first_line: u32,
    // The candidates of all lines, and the short lines, elements or candidates of a workgroup.
    count: u32,
    share: u32,
    // The spans of a line, and the first of this dispatch.
    spans: u32,
    first_span: u32,
    // What a narrow integer is shifted by, and the bits of a key's top word that can differ.
    spare_bits: u32,
    significant: u32,
    state: u32,
    line_words: u32,
    targets: u32,
    round: u32,
    rounds: u32,
    // The counters of a digit, and those of each target among them: powers of two.
    cells: u32,
    copies: u32,
    // Of quantiles, whose fractions are in the table.
    method: u32,
    first_quantile: u32,
    skips_nan: u32,
    // Of a top-k: where each span's tally is, and the candidates of a line, if they are what is read or written.
    k: u32,
    tallies: u32,
    candidates: Optional,
    @align(16) input: Input,
    @align(16) rectangle: Rectangle,
    @align(16) axis: Axis,
    @align(16) order: Order,
    @align(16) best: Results,
}

struct UtilityParams {
    zero: u32,
    // Where it works in each buffer, on how many words, and on how many an invocation.
    input_word: u32,
    scratch_word: u32,
    output_word: u32,
    words: u32,
    rounds: u32,
    first_formula: u32,
    formulas: u32,
    // The elements that a select's output holds.
    capacity: u32,
    reports_overflow: u32,
    // Of offsets: the distance between them, and the number of the first.
    input_step: u32,
    first: u32,
}

// As `Line` in source.wgsl.
struct Input {
    start_a: u32,
    start_b: u32,
    step_a: u32,
    step_b: u32,
    index_low: u32,
    index_high: u32,
    has_vectors: u32,
}

// Of a texture.
struct Rectangle {
    x: u32,
    y: u32,
    width: u32,
    // The bits of an f32 a little below 1 / width.
    reciprocal: u32,
    sample_shift: u32,
    // The one that an element of one scalar reads.
    channel: u32,
}

struct Output {
    start: u32,
    step: u32,
    // Whether results are finished into the output, rather than left in the scratch buffer.
    is_final: u32,
    is_exclusive: u32,
    // The count that `finish` is told for result 0 is the sum of a 64-bit number and a little more.
    held_low: u32,
    held_high: u32,
    held_extra: u32,
}

// See grid/publish.wgsl.
struct Protocol {
    counter: Optional,
    // For tests: every so manieth slot is never published, and one, counted from 1, gets a wrong total.
    withhold: u32,
    poison: u32,
}

struct Prefixes {
    // All that stands before this window.
    before: Optional,
    // The scanned totals of its tiles.
    above: Optional,
    // Where its last inclusive accumulator goes, for the caller and for the next window.
    total: Optional,
    carry: Optional,
}

// Where a window of a single-pass scan stands in the tree of windows.
struct Window {
    // The elements of a whole one, if another may follow it.
    size: Optional,
    // The finished blocks of windows, how many of them this one joins, and all that stands before those.
    blocks: u32,
    joins: u32,
    before_block: Optional,
}

// Lines of `length` elements, in rows of `width`, with the steps from row to row and from line to line.
struct Axis {
    length: u32,
    width: u32,
    outer_step_a: u32,
    outer_step_b: u32,
    inner_step_a: u32,
    inner_step_b: u32,
    output_outer_step: u32,
    output_inner_step: u32,
}

// See source/folds.wgsl.
struct Folds {
    // How many axes of the table a line runs along, and how many number the lines.
    along: u32,
    across: u32,
    // Where a line is transposed: its rows, and the elements of each.
    rows: u32,
    row_length: u32,
}

struct Offsets {
    start: u32,
    step: u32,
    stored: u32,
    input_length: u32,
}

// See grid/pyramid.wgsl.
struct Pyramid {
    start: u32,
    block_shift: u32,
    least_tail: u32,
    ring_levels: u32,
}

// What one dispatch over lines does, and how that is dealt out.
struct Work {
    items: u32,
    rounds: u32,
    team_shift: u32,
    // The items are tails, or else `nodes` nodes of each line at this level, from `first_node` on.
    takes_tails: u32,
    level: u32,
    first_node: u32,
    nodes: u32,
    // The positions along the lines that it answers for.
    first_position: u32,
    end_position: Optional,
}

// See keys/order.wgsl.
struct Order {
    // The top bit, for a type that has a sign.
    sign: u32,
    // The top word of a float's infinity.
    infinity: Optional,
    // All ones for a descending order.
    reversal: u32,
    // Each word of NaN's key.
    nan: u32,
}

// See keys/edges.wgsl.
struct Edges {
    // The keys of the values within the edges, and the last bin that any value can reach.
    least_low: u32,
    least_high: u32,
    greatest_low: u32,
    greatest_high: u32,
    last: u32,
    // The bits of three f32. With a scale of 0 nothing is guessed.
    low: u32,
    scale: u32,
    margin: u32,
}

// Of order statistics: the number of the first, the distance between those of one line, and their two outputs.
struct Results {
    first: u32,
    along: u32,
    values_start: u32,
    values_step: u32,
    positions_start: u32,
    positions_step: u32,
}
