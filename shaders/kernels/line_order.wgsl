// Sorts many long lines, or segments, in shared dispatches. All elements are sorted by key, and then stably by the number
// of their line, which leaves one sorted line after another.
//
// `number_lines` gives each element that number, and `place_lines` tells each output place which element goes there.
// Elements that are in no line come last, and their places get none.

import grid::pyramid::{note_descent, offset_at};
import params::params;
import sink::{output, second_output};
import sizes::{NONE, WORKGROUP};
public import entry::main;
public import params::LineOrderParams as Params;

// The elements' indices, one sorted line after another.
@group(0) @binding(1) var<storage, read> order: array<u32>;

// Where an element or a place lies.
struct Seat {
    // `params.lines` if it is in none.
    line: u32,
    // The place of the line's first element in `order`, and its index.
    first_sorted: u32,
    first: u32,
}

fn seat_in_segments(index: u32) -> Seat {
    var line = 0u;
    for (var span = params.lines + 1u; span > 1u; span -= span / 2u) {
        line = select(line, line + span / 2u, offset_at(line + span / 2u) <= index);
    }
    return Seat(select(line, params.lines, index < offset_at(0u)), offset_at(line) - offset_at(0u), offset_at(line));
}

fn seat_of(index: u32) -> Seat {
    if params.offsets.step != 0u {
        return seat_in_segments(index);
    }
    let inner = index % params.inner;
    let position = index / params.inner % params.length;
    let line = index / params.inner / params.length * params.live_inner + inner;
    let is_live = line < params.lines && inner < params.live_inner && position < params.live_length;
    return Seat(select(params.lines, line, is_live), line * params.live_length, index - position * params.inner);
}

fn number_lines(group: u32, rank: u32, lanes: u32) {
    note_descent();
    let end = min(params.count, (group + 1u) * params.share);
    for (var index = group * params.share + rank; index < end; index += WORKGROUP) {
        output[index] = seat_of(index).line;
    }
}

// Writes each place's element as its index, and also as its position in the line if there is a second output.
fn place_lines(group: u32, rank: u32, lanes: u32) {
    note_descent();
    let end = min(params.count, (group + 1u) * params.share);
    for (var place = group * params.share + rank; place < end; place += WORKGROUP) {
        let seat = seat_of(place);
        var index = NONE;
        if seat.line < params.lines {
            index = order[seat.first_sorted + (place - seat.first) / params.inner];
            if params.positions_step != 0u {
                second_output[params.positions_start + place * params.positions_step] = (index - seat.first) / params.inner;
            }
        }
        output[place] = index;
    }
}
