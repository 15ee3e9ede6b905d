// The last phase of quantiles: finds the elements around each wanted place, and writes the results.

import accumulator::scratch_word;
import grid::pyramid::{Segment, line_of, note_descent, segment_at};
import order_statistics::key::{is_nan_key, key_of};
import order_statistics::place::{targets_each, wanted_place};
import order_statistics::quantile::write_quantile;
import order_statistics::short::{index_at, lines_of, short_line, sort_short_lines};
import order_statistics::state::{NANS, NUMBERS, found_key, state_of};
import params::params;
import sizes::WORKGROUP;
import source::load_item;
public import entry::main;
public import params::StatisticParams as Params;

// Whether the lines are sorted in workgroup memory, and not in the input.
override SORTS: bool = false;

// An invocation for each line, whose keys the radix select has left in its state.
fn from_states(group: u32, rank: u32, lanes: u32) {
    let line = group * WORKGROUP + rank;
    if line >= params.lines {
        return;
    }
    let numbers = scratch_word(state_of(line) + NUMBERS);
    let has_nan = scratch_word(state_of(line) + NANS) > 0u;
    for (var quantile = 0u; quantile < params.quantiles; quantile++) {
        let low = found_key(line, quantile * targets_each());
        write_quantile(line, quantile, numbers, has_nan, low, found_key(line, (quantile + 1u) * targets_each() - 1u));
    }
}

fn key_at(segment: Segment, place: u32) -> vec2<u32> {
    @if(SORTS) let i = index_at(segment.number & (params.share - 1u), place);
    @else let i = place;
    return key_of(load_item(line_of(segment), i));
}

// How many of a sorted line are not NaN, which comes last.
fn numbers_in(segment: Segment) -> u32 {
    var low = 0u;
    var high = segment.length;
    // Most lines have none, so the first try is the last element.
    for (var middle = high - 1u; low < high; middle = low + (high - low) / 2u) {
        let is_nan = is_nan_key(key_at(segment, middle));
        low = select(middle + 1u, low, is_nan);
        high = select(high, middle, is_nan);
    }
    return low;
}

fn read_off(segment: Segment, quantile: u32) {
    let numbers = numbers_in(segment);
    var low = vec2(0u);
    var high = vec2(0u);
    for (var done = 0u; done < select(targets_each(), 0u, numbers == 0u); done++) {
        high = key_at(segment, wanted_place(quantile * targets_each() + done, numbers));
        low = select(low, high, done == 0u);
    }
    write_quantile(segment.number, quantile, numbers, numbers < segment.length, low, high);
}

// Lines that fit a tile, in one dispatch.
fn of_short_lines(group: u32, rank: u32, lanes: u32) {
    sort_short_lines(group, rank);
    let lines = lines_of(group);
    for (var item = rank; item < lines * params.quantiles; item += WORKGROUP) {
        read_off(short_line(group, item % lines), item / lines);
    }
}

// Lines or segments that have been sorted. A workgroup writes `params.share` results.
fn of_sorted_lines(group: u32, rank: u32, lanes: u32) {
    note_descent();
    let end = min(params.count, (group + 1u) * params.share);
    for (var item = group * params.share + rank; item < end; item += WORKGROUP) {
        read_off(segment_at(item % params.lines), item / params.lines);
    }
}
