// Histograms and reductions by bin, in one read of the input, for exact operators that merge by integer atomics.
//
// 1. `reset_bins` sets every bin's accumulator (its cell) in a global buffer to the identity.
// 2. `merge_bins` gives each workgroup `params.share` elements. If the bins fit workgroup memory, it accumulates in
//    private copies there and then merges those into the buffer. Otherwise it merges straight into the buffer.
// 3. `finish_bins` turns the cells into results.
//
// `lone_bins` does all three in workgroup memory, for an input that one workgroup takes.
// Other operators take `write_bins`, a stable sort by bin, and a segmented reduce.

import keys::bin::{CHANNELS, Entry, MAY_SKIP_SEARCH, bin_of, lift_entry, load_entries, load_entry};
@with(WORDS = LOCAL_WORDS) import keys::cells as local;
@with(WORDS = 0u) import keys::cells as global;
import keys::edges::guesses_are_sure;
import operator::{Acc, Words, combine, identity, unpack};
import params::params;
import sink::{Sink, output, put};
import sizes::{ACC_WORDS, NONE, PACKET, VECTORS, WORKGROUP, div_ceil};
import source::{Line, has_vectors, input_line, table};
import thread::share::{STRIPED, taken_in};
public import entry::main;
public import params::BinParams as Params;

// The words of workgroup memory for private cells, or 0 to merge straight into the buffer.
override LOCAL_WORDS: u32 = 0u;

// The buffer begins with a 64-bit count of the elements that fall in no bin, and padding.
const HEAD_WORDS = 4u;
// Whether atomics can contend. Not in a software adapter's workgroup memory, since it runs a workgroup on one thread.
const MAY_QUEUE = STRIPED || LOCAL_WORDS == 0u;

// Bins are numbered from the first that the buffer holds.
fn cell_of(bin: u32) -> u32 {
    return HEAD_WORDS + bin * ACC_WORDS;
}

// Each bin has `params.copies` private cells, to spread contention. The odd stride avoids bank conflicts.
fn local_cell(bin: u32, copy: u32) -> u32 {
    return (bin * params.copies + copy) * (ACC_WORDS | 1u);
}

// An invocation combines consecutive elements of one bin in registers, and merges them only when the bin changes.
struct Pending {
    bin: u32,
    acc: Acc,
}

var<private> pending: array<Pending, CHANNELS>;
var<private> left_out: u32;
var<workgroup> all_left_out: atomic<u32>;

// Merges into the bin's cell, unless the bin is NONE or is left to another read of the input.
fn settle(gathered: Pending, rank: u32) {
    let bin = gathered.bin - params.first_bin;
    if bin < params.held {
        @if(LOCAL_WORDS > 0u) local::merge(local_cell(bin, rank & (params.copies - 1u)), gathered.acc);
        @else global::merge(cell_of(bin), gathered.acc);
    }
}

fn take(entry: Entry, line: Line, i: u32, rank: u32, searches: bool) {
    @unroll for (var channel = 0u; channel < CHANNELS; channel++) {
        let bin = bin_of(entry, channel, line, i, searches);
        var acc = lift_entry(entry, bin, line, i);
        left_out += u32(bin == NONE);
        @if(!MAY_QUEUE) settle(Pending(bin, acc), rank);
        @else {
            if bin == pending[channel].bin {
                acc = combine(pending[channel].acc, acc);
            } else {
                settle(pending[channel], rank);
            }
            pending[channel] = Pending(bin, acc);
        }
    }
}

fn take_packets(line: Line, first: u32, turns: u32, rank: u32, searches: bool) {
    for (var turn = 0u; turn < turns; turn++) {
        let i = first + taken_in(turn, turns, rank) * PACKET;
        let entries = load_entries(line, i);
        @unroll for (var e = 0u; e < PACKET; e++) {
            take(entries[e], line, i + e, rank, searches);
        }
    }
}

// Takes a workgroup's elements: by vector loads while every invocation gets a whole packet, and then one by one.
fn take_share(first: u32, count: u32, rank: u32) {
    let line = input_line();
    @unroll for (var channel = 0u; channel < CHANNELS; channel++) {
        pending[channel] = Pending(NONE, identity());
    }
    let whole_turns = select(0u, count / (PACKET * WORKGROUP), has_vectors());
    // A software adapter pays for the search of the edges even if no lane enters it, so it gets a loop without one.
    @if(VECTORS && !STRIPED && MAY_SKIP_SEARCH) {
        take_packets(line, first, select(0u, whole_turns, guesses_are_sure()), rank, false);
        take_packets(line, first, select(whole_turns, 0u, guesses_are_sure()), rank, true);
    }
    @elif(VECTORS) take_packets(line, first, whole_turns, rank, true);
    let done = whole_turns * PACKET * WORKGROUP;
    let turns = div_ceil(count - done, WORKGROUP);
    for (var turn = 0u; turn < turns; turn++) {
        let i = done + taken_in(turn, turns, rank);
        if i < count {
            take(load_entry(line, first + i), line, first + i, rank, true);
        }
    }
    @if(MAY_QUEUE) @unroll for (var channel = 0u; channel < CHANNELS; channel++) {
        settle(pending[channel], rank);
    }
}

// Merges a workgroup's share into its private cells, if it has any. It ends with a barrier.
fn fill_cells(group: u32, rank: u32) {
    if rank == 0u {
        atomicStore(&all_left_out, 0u);
    }
    @if(LOCAL_WORDS > 0u) for (var first = 0u; first < params.held * params.copies; first += WORKGROUP) {
        if first + rank < params.held * params.copies {
            local::reset((first + rank) * (ACC_WORDS | 1u));
        }
    }
    workgroupBarrier();
    take_share(group * params.share, min(params.count - group * params.share, params.share), rank);
    if left_out != 0u {
        atomicAdd(&all_left_out, left_out);
    }
    workgroupBarrier();
}

fn local_total(bin: u32) -> Acc {
    var acc = identity();
    for (var copy = 0u; copy < params.copies; copy++) {
        acc = combine(acc, local::load(local_cell(bin, copy)));
    }
    return acc;
}

fn merge_bins(group: u32, rank: u32, lanes: u32) {
    fill_cells(group, rank);
    if rank == 0u {
        global::add(1u, 0u, global::add(0u, atomicLoad(&all_left_out), 0u));
    }
    @if(LOCAL_WORDS > 0u) for (var bin = rank; bin < params.held; bin += WORKGROUP) {
        global::merge(cell_of(bin), local_total(bin));
    }
}

// All three steps, for an input that is one workgroup's share.
fn lone_bins(group: u32, rank: u32, lanes: u32) {
    fill_cells(group, rank);
    for (var bin = rank; bin < params.held; bin += WORKGROUP) {
        put(Sink(params.output.start, vec2(0u), 0u, bin), bin, local_total(bin));
    }
}

// The next three kernels take an invocation for each of `params.count` bins, from `params.first_cell` on.

fn reset_bins(group: u32, rank: u32, lanes: u32) {
    let bin = group * WORKGROUP + rank;
    if bin < 2u {
        atomicStore(&global::words[bin], 0u);
    }
    if bin < params.count {
        global::reset(cell_of(params.first_cell + bin));
    }
}

fn words_at(first: u32) -> Words {
    var words: Words;
    @unroll for (var w = 0u; w < ACC_WORDS; w++) {
        words[w] = table[first + w];
    }
    return words;
}

// For streams of an exact operator that has no atomics: combines each cell with one chunk's total for that bin.
fn append_bins(group: u32, rank: u32, lanes: u32) {
    let bin = params.first_cell + group * WORKGROUP + rank;
    if group * WORKGROUP + rank < params.count {
        global::store(cell_of(bin), combine(global::load(cell_of(bin)), unpack(words_at(bin * ACC_WORDS))));
    }
}

fn finish_bins(group: u32, rank: u32, lanes: u32) {
    let i = group * WORKGROUP + rank;
    if i < params.count {
        let bin = params.first_cell + i;
        let sink = Sink(params.output.start, vec2(0u), 0u, params.first_bin + bin);
        put(sink, i, global::without_bias(words_at(cell_of(bin))));
    }
}

// Writes the bin of each channel of each element, as keys for the sort.
fn write_bins(group: u32, rank: u32, lanes: u32) {
    let line = input_line();
    let end = min(params.count, (group + 1u) * params.share);
    for (var i = group * params.share + rank; i < end; i += WORKGROUP) {
        let entry = load_entry(line, i);
        @unroll for (var channel = 0u; channel < CHANNELS; channel++) {
            output[params.output.start + i * CHANNELS + channel] = bin_of(entry, channel, line, i, true);
        }
    }
}
