// Small kernels that need no operator. The first three give each workgroup `params.rounds * WORKGROUP` words, and the
// others run as a single invocation.

import accumulator::scratch;
import params::params;
import sink::output;
import sizes::{WORKGROUP, beyond, div_ceil};
public import entry::main;
public import params::UtilityParams as Params;

@group(0) @binding(1) var<storage, read> input: array<u32>;

// Where a workgroup's words begin.
fn share_of(group: u32) -> u32 {
    return group * params.rounds * WORKGROUP;
}

fn clear(group: u32, rank: u32, lanes: u32) {
    let end = min(share_of(group + 1u), params.words);
    for (var i = share_of(group) + rank; i < end; i += WORKGROUP) {
        scratch[params.scratch_word + i] = 0u;
    }
}

fn copy(group: u32, rank: u32, lanes: u32) {
    let end = min(share_of(group + 1u), params.words);
    for (var i = share_of(group) + rank; i < end; i += WORKGROUP) {
        output[i] = input[params.input_word + i];
    }
}

// Finds the first `i` at which segment offsets descend: `offsets[i + 1] < offsets[i]`. The result word starts at 0, so
// it takes the maximum of `~i`, and stays 0 if there is none.
fn find_descent(group: u32, rank: u32, lanes: u32) {
    let end = min(share_of(group + 1u), params.words);
    var found = 0u;
    for (var i = share_of(group) + rank; i < end; i += WORKGROUP) {
        let word = params.input_word + i * params.input_step;
        found = max(found, select(0u, ~(params.first + i), input[word + params.input_step] < input[word]));
    }
    if found != 0u {
        atomicMax(&scratch[params.scratch_word], found);
    }
}

// Reads a length from a buffer, and evaluates the planner's formulas for the counts and indirect workgroup numbers of
// later dispatches. The output is the plan's own parameter buffer, which also holds the formulas.
fn follow_length(group: u32, rank: u32, lanes: u32) {
    var live = input[params.input_word];
    if params.bound_back != 0u {
        live = min(live, output[params.output_word - params.bound_back]);
    }
    output[params.output_word] = live;
    for (var i = 0u; i < params.formulas; i++) {
        // A formula is `max(ceil(min(length - skip, cap) * factor / divisor), least)`, in seven words: the addresses of
        // the result and the length, skip, cap, the address of the factor, divisor and least.
        let at = params.first_formula + 7u * i;
        let length = min(beyond(output[output[at + 1u]], output[at + 2u]), output[at + 3u]);
        let scaled = div_ceil(length * output[output[at + 4u]], output[at + 5u]);
        output[output[at]] = max(scaled, output[at + 6u]);
    }
}

// Reports a select's total: how many elements fitted, or whether any did not.
fn report(group: u32, rank: u32, lanes: u32) {
    let matched = scratch[params.scratch_word];
    let overflowed = u32(matched > params.capacity);
    output[params.output_word] = select(min(matched, params.capacity), overflowed, params.reports_overflow != 0u);
}

// Writes the x, y and z of a caller's indirect dispatch. Workgroups beyond the limit of one side fold into the next.
fn dispatch_arguments(group: u32, rank: u32, lanes: u32) {
    let groups = div_ceil(input[params.input_word], params.share);
    let rows = max(div_ceil(groups, params.most_groups), 1u);
    let z = div_ceil(rows, params.most_groups);
    let y = div_ceil(rows, z);
    output[params.output_word] = div_ceil(groups, y * z);
    output[params.output_word + 1u] = y;
    output[params.output_word + 2u] = z;
}

// Counts a submission as finished. Some drivers report success for work that they killed, so the host
// believes a result only if this last dispatch of each submission ran.
fn seal(group: u32, rank: u32, lanes: u32) {
    output[0] += 1u;
}
