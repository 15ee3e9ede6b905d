// Which bin an element belongs to, and what it adds there. The bin comes from a second buffer of keys, from a function
// of the element, or from a histogram's edges. A histogram bins each channel apart, and may have weights.

import function as key_function;
import keys::edges::{MAY_BE_SURE, bin_of_value};
import operator::{Acc, lift};
import params::params;
import sizes::{NONE, PACKET};
import source::range as side;
import source::{Item, Line, load_item, load_packet, position_of};

override KEY_BESIDE: bool = false;
override KEY_FUNCTION: bool = false;
override WEIGHTED: bool = false;
override CHANNELS: u32 = 1u;
// The words of one channel.
override CHANNEL_WORDS: u32 = 1u;

// The side range is that second buffer, of keys or of weights.
const HAS_SIDE = KEY_BESIDE || WEIGHTED;
@if(KEY_BESIDE || KEY_FUNCTION) const MAY_SKIP_SEARCH = false;
@else const MAY_SKIP_SEARCH = MAY_BE_SURE;

struct Entry {
    item: Item,
    beside: Beside,
}

@if(HAS_SIDE) alias Beside = side::Element;
@else alias Beside = u32;

fn load_entry(line: Line, i: u32) -> Entry {
    @if(HAS_SIDE) return Entry(load_item(line, i), side::element(params.side_start + i * params.side_step));
    @else return Entry(load_item(line, i), 0u);
}

fn load_entries(line: Line, first: u32) -> array<Entry, PACKET> {
    let items = load_packet(line, first);
    @if(HAS_SIDE) let besides = side::packet(params.side_start + first * side::SIZE);
    @else let besides = array<u32, PACKET>();
    var entries: array<Entry, PACKET>;
    @unroll for (var e = 0u; e < PACKET; e++) {
        entries[e] = Entry(items[e], besides[e]);
    }
    return entries;
}

// NONE if the element falls in no bin. Each channel's bins follow those of the one before.
fn bin_of(entry: Entry, channel: u32, line: Line, i: u32, searches: bool) -> u32 {
    var item = entry.item;
    @if(KEY_BESIDE && side::WORDS == 2u) let key = select(NONE, entry.beside[0], entry.beside[1] == 0u);
    @elif(KEY_BESIDE) let key = entry.beside[0];
    @elif(KEY_FUNCTION) let key = key_function::call(item, position_of(line, i))[0];
    @elif(CHANNEL_WORDS == 2u) let key = bin_of_value(vec2(item[2u * channel], item[2u * channel + 1u]), searches);
    @else let key = bin_of_value(item[channel], searches);
    return select(NONE, channel * params.bins + key, key < params.bins);
}

// Only for operators that do not read the index: that should count within the bin, which is not known here.
fn lift_entry(entry: Entry, bin: u32, line: Line, i: u32) -> Acc {
    var at = position_of(line, i);
    at.segment = bin;
    @if(WEIGHTED) return lift(entry.beside, at);
    @else return lift(entry.item, at);
}
