// Where the results of a top-k go: their values to one output and their positions to another.

import grid::pyramid::Segment;
import params::params;
import order_statistics::key::LONG_KEYS;
import sink::{output, second_output};
import source::Item;

// A word for each element: a candidate's position in the line that it was collected from, or a key's payload.
@group(0) @binding(9) var<storage, read> beside: array<u32>;

// The results have the input's shape, with k in the axis's place.
fn result_of(line: Segment, place: u32) -> u32 {
    return params.best.first + line.outer * params.axis.output_outer_step + line.inner + place * params.best.along;
}

fn write_value(result: u32, item: Item) {
    let word = params.best.values_start + result * params.best.values_step;
    output[word] = item[0];
    @if(LONG_KEYS) output[word + 1u] = item[1];
}

fn write_position(result: u32, position: u32) {
    second_output[params.best.positions_start + result * params.best.positions_step] = position;
}
