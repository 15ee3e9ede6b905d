// Addresses in a strided view. The table lists its axes, the fastest first, each as a size and three strides.

import params::params;
import source::table;

// The first entries are for the axes that a line runs along, used or not. The axes that number the lines follow.
const LINE_AXES = 4u;

fn size_of(axis: u32) -> u32 {
    return table[4u * axis];
}

// The strides in each of two zipped ranges, and among the results.
fn steps_of(axis: u32) -> vec3<u32> {
    return vec3(table[4u * axis + 1u], table[4u * axis + 2u], table[4u * axis + 3u]);
}

// Splits `number` into coordinates on the `count` axes from `first` on, and returns their offset by each stride.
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
