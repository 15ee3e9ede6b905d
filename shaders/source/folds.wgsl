// Addresses in a strided view. The parameters hold the axes that a line runs along, which any element may need. The table
// lists those that number the lines, the fastest first, each as a size and three strides.

import params::{FoldAxis, params};
import source::table;

// Splits `number` into coordinates on the table's `count` axes. Returns their offset in each of two zipped ranges, and
// among the results.
fn unfold(count: u32, number: u32) -> vec3<u32> {
    var rest = number;
    var distance = vec3(0u);
    for (var axis = 0u; axis < count; axis++) {
        let size = table[4u * axis];
        let above = rest / size;
        distance += (rest - above * size) * vec3(table[4u * axis + 1u], table[4u * axis + 2u], table[4u * axis + 3u]);
        rest = above;
    }
    return distance;
}

fn steps_of(axis: FoldAxis) -> vec2<u32> {
    return vec2(axis.step_a, axis.step_b);
}

// What is left of a position, and the distance that its coordinates so far make.
struct Unfolding {
    rest: u32,
    distance: vec2<u32>,
}

fn past_axis(known: Unfolding, axis: FoldAxis, is_inner: bool) -> Unfolding {
    if !is_inner {
        return known;
    }
    let above = known.rest / axis.size;
    return Unfolding(above, known.distance + (known.rest - above * axis.size) * steps_of(axis));
}

// The same along a line. It has no loop, and spares the last division.
fn along_line(position: u32) -> vec2<u32> {
    var known = past_axis(Unfolding(position, vec2(0u)), params.folds.innermost, params.folds.along > 1u);
    known = past_axis(known, params.folds.second, params.folds.along > 2u);
    known = past_axis(known, params.folds.third, params.folds.along > 3u);
    return known.distance + known.rest * steps_of(params.folds.outermost);
}
