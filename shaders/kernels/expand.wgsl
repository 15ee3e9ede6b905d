// Gives each item as many outputs as its count. The table has the inclusive scan of the counts.
//
// A workgroup takes a share of the outputs and searches for their items, so its work does not depend on the counts. It
// finds the first and the last item, and keeps the starts of those between in workgroup memory. If they are too many, as
// where most counts are 0, it keeps evenly spaced ones, and a search ends in the table.

import accumulator::set_scratch_word;
import mapped::store_mapped;
import params::params;
import sizes::{NONE, WORKGROUP, beyond, div_ceil};
import source::{input_line, load_item, position_of, table};
public import entry::main;
public import params::MapParams as Params;

const MOST_KEPT = 8u * WORKGROUP;

var<workgroup> item_range: array<atomic<u32>, 2>;
var<workgroup> kept_starts: array<u32, MOST_KEPT + 1u>;

// The place of an item's first output. Past the last item it is the total.
fn start_of(item: u32) -> u32 {
    let before = min(item, params.count);
    if before == 0u {
        return 0u;
    }
    return table[before - 1u];
}

// The last of `count` items from `first` on that starts at or before `place`.
fn item_over(place: u32, first: u32, count: u32) -> u32 {
    var item = first;
    for (var span = count; span > 1u; span -= span / 2u) {
        item += select(0u, span / 2u, start_of(item + span / 2u) <= place);
    }
    return item;
}

fn kept_over(place: u32, count: u32) -> u32 {
    var kept = 0u;
    for (var span = count; span > 1u; span -= span / 2u) {
        kept += select(0u, span / 2u, kept_starts[min(kept + span / 2u, count)] <= place);
    }
    return kept;
}

fn expand(group: u32, rank: u32, lanes: u32) {
    let total = start_of(params.count);
    if group == 0u && rank == 0u && params.total != NONE {
        set_scratch_word(params.total, total);
    }
    let first = params.first_place + group * params.share;
    let places = min(beyond(min(total, params.end_place), first), params.share);
    if rank < 2u {
        var bound = 0u;
        if places != 0u {
            bound = item_over(first + rank * (places - 1u), 0u, params.count) + rank;
        }
        atomicStore(&item_range[rank], bound);
    }
    let first_item = workgroupUniformLoad(&item_range[0]);
    let items = workgroupUniformLoad(&item_range[1]) - first_item;
    if items == 0u {
        return;
    }
    let spacing = div_ceil(items, MOST_KEPT);
    let kept = div_ceil(items, spacing);
    for (var done = 0u; done <= kept; done += WORKGROUP) {
        if done + rank <= kept {
            kept_starts[done + rank] = start_of(first_item + (done + rank) * spacing);
        }
    }
    workgroupBarrier();

    let line = input_line();
    for (var i = rank; i < places; i += WORKGROUP) {
        let place = first + i;
        let nearest = kept_over(place, kept);
        var item = first_item + nearest * spacing;
        var ends = vec2(kept_starts[nearest], kept_starts[nearest + 1u]);
        if spacing > 1u {
            item = item_over(place, item, spacing);
            ends = vec2(start_of(item), start_of(item + 1u));
        }
        var at = position_of(line, item);
        at.segment = item;
        at.index = vec2(place - ends.x, 0u);
        at.count = vec2(ends.y - ends.x, 0u);
        store_mapped(place - params.first_place, load_item(line, item), at);
    }
}
