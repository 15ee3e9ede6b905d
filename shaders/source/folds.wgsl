// Where the elements of a strided view lie. The table lists its axes, the fastest first.

import params::params;
import source::table;

// A line takes so many places in the table, whatever it uses of them. The other axes follow.
const LINE_AXES = 4u;

fn size_of(axis: u32) -> u32 {
    return table[4u * axis];
}

// In each of two zipped ranges, and among the results.
fn steps_of(axis: u32) -> vec3<u32> {
    return vec3(table[4u * axis + 1u], table[4u * axis + 2u], table[4u * axis + 3u]);
}

// The distance to element `number` of the `count` axes from `first` on.
fn unfold(first: u32, count: u32, number: u32) -> vec3<u32> {
    var rest = number;
    var distance = vec3(0u);
    for (var axis = first; axis < first + count; axis++) {
        let above = rest / size_of(axis);
        distance += (rest - above * size_of(axis)) * steps_of(axis);
        rest = above;
    }
    return distance;
}

// The same along a line. Any element may need it, so it has no loop, and spares the last division.
fn along_line(position: u32) -> vec2<u32> {
    var rest = position;
    var distance = vec2(0u);
    @unroll for (var axis = 0u; axis < LINE_AXES - 1u; axis++) {
        if axis + 1u < params.folds.along {
            let above = rest / size_of(axis);
            distance += (rest - above * size_of(axis)) * steps_of(axis).xy;
            rest = above;
        }
    }
    return distance + rest * steps_of(params.folds.along - 1u).xy;
}
