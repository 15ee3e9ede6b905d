// What built-ins do with the results of their operators.

import half::{narrow_to_bf16, narrow_to_f16, single_to_odd, widen_f16};
import helpers::WrPosition;
import op::bits::{Bits, LONG};
import op::long::{add_words, long_is_zero};
import op::round::{divide, leading_bits};
import function as average;
import function as total;

// The mean in double precision, from a 128-bit sum.
fn integer_mean(sum: vec4<u32>, at: WrPosition) -> Bits {
    let negative = sum.w >= 0x80000000u;
    var words = select(sum, add_words(~sum, vec4(0u), 1u).words, negative);
    let by_two = long_is_zero(words.zw);
    words = select(words, vec4(0u, 0u, words.xy), by_two);
    let by_one = words.w == 0u;
    words = select(words, vec4(0u, words.xyz), by_one);
    return divide(negative, leading_bits(words, 0u, false, select(0, -64, by_two) + select(0, -32, by_one)), at.count);
}

override RESULTS: u32;
override PICKED: u32;

// One of an operator's results, as it is.
fn pick(results: array<Bits, RESULTS>) -> Bits {
    return results[PICKED];
}

override RESULT_WORDS: u32;

// The layout of Rust's `Totals`: the count, and then the other results.
struct Counted {
    count: array<u32, 2>,
    results: array<u32, RESULT_WORDS>,
}

fn summary(results: array<u32, RESULT_WORDS>, at: WrPosition) -> Counted {
    return Counted(array(at.count.x, at.count.y), results);
}

override EXTENT_WORDS: u32;

// The layout of Rust's `Statistics`. One running sum gives both the sum and the mean.
struct Gathered {
    sum: total::In,
    extent: array<u32, EXTENT_WORDS>,
    deviation: average::Out,
}

struct Statistics {
    count: array<u32, 2>,
    sum: total::Out,
    extent: array<u32, EXTENT_WORDS>,
    mean: average::Out,
    deviation: average::Out,
}

fn stats(x: Gathered, at: WrPosition) -> Statistics {
    let count = array(at.count.x, at.count.y);
    return Statistics(count, total::call(x.sum, at), x.extent, average::call(x.sum, at), x.deviation);
}

override LANES: u32;
override TO_BF16: bool;

// The nearest floats of 16 bits, as the f32 that WGSL sees of them.
fn narrowed(results: array<Bits, LANES>) -> array<u32, LANES> {
    var singles: array<u32, LANES>;
    @unroll for (var lane = 0u; lane < LANES; lane++) {
        @if(LONG) let single = single_to_odd(results[lane]);
        @else let single = results[lane];
        @if(TO_BF16) singles[lane] = narrow_to_bf16(single) << 16u;
        @else singles[lane] = widen_f16(narrow_to_f16(single));
    }
    return singles;
}
