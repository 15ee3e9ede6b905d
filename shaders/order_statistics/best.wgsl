// Where the results of a top-k go: their values to one output and their positions to another.

import grid::pyramid::Segment;
import params::params;
import order_statistics::key::LONG_KEYS;
import sink::{output, second_output};
import source::Item;

// Each candidate's position in the line that it was collected from.
@group(0) @binding(9) var<storage, read> candidate_positions: array<u32>;

fn write_result(result: u32, item: Item, position: u32) {
    let word = params.best.values_start + result * params.best.values_step;
    output[word] = item[0];
    @if(LONG_KEYS) output[word + 1u] = item[1];
    second_output[params.best.positions_start + result * params.best.positions_step] = position;
}

// The results have the input's shape, with k in the axis's place.
fn write_best(line: Segment, place: u32, item: Item, position: u32) {
    let across = line.outer * params.axis.output_outer_step + line.inner;
    write_result(params.best.first + across + place * params.best.along, item, position);
}
