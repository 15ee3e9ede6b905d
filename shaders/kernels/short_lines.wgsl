// Sorts and top-k of lines that fit a tile, in one dispatch. A sort takes all of a line's elements as its best.

import grid::pyramid::{Segment, line_of};
import helpers::wr_zero;
import order_statistics::best::{beside, result_of, write_position, write_value};
import order_statistics::key::LONG_KEYS;
import order_statistics::short::{
    Entries, Entry, HELD, KEY_WORDS, OF_CANDIDATES, held_at, into_order, lines_of, short_line, sort_short_lines,
};
import params::params;
import source::{Item, load_item};
public import entry::main;
public import params::StatisticParams as Params;

// Values of `params.second`: what the second output gets. With 0 it gets nothing, and with 1 positions in the line.
const INDICES = 2u;
const PAYLOADS = 3u;

// What goes to the outputs for an element: its value, and then the second output's word.
fn results_of(line: Segment, i: u32) -> Entry {
    var entry: Entry;
    if params.best.values_step != 0u {
        let item = load_item(line_of(line), i);
        entry[0] = item[0];
        @if(LONG_KEYS) entry[1] = item[1];
    }
    // A sort's results lie as its elements do.
    var word = select(i, result_of(line, i), params.second >= INDICES);
    @if(OF_CANDIDATES) word = beside[line.number * params.candidates + i];
    @else if params.second == PAYLOADS {
        word = beside[params.payload_start + word * params.payload_step];
    }
    entry[KEY_WORDS] = word;
    return entry;
}

fn write_results(result: u32, entry: Entry) {
    if params.best.values_step != 0u {
        var item: Item;
        item[0] = entry[0];
        @if(LONG_KEYS) item[1] = entry[1];
        write_value(result, item);
    }
    if params.second != 0u {
        write_position(result, entry[KEY_WORDS]);
    }
}

// The elements are read again and moved through workgroup memory, since a gather from the input is not coalesced.
fn take_best(group: u32, own_rank: u32, lanes: u32) {
    sort_short_lines(group, own_rank);
    // The zero has the places worked out again. Kept through the sort, each would take a register.
    let rank = own_rank ^ wr_zero;
    var entries: Entries;
    @unroll for (var j = 0u; j < HELD; j++) {
        let at = held_at(j, rank);
        if at.x < lines_of(group) && at.y < params.axis.length {
            entries[j] = results_of(short_line(group, at.x), at.y);
        }
    }
    let sorted = into_order(entries, rank);
    @unroll for (var j = 0u; j < HELD; j++) {
        let at = held_at(j, rank);
        if at.x < lines_of(group) && at.y < min(params.k, params.axis.length) {
            write_results(result_of(short_line(group, at.x), at.y), sorted[j]);
        }
    }
}
