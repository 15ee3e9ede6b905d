// What is known of each line, in the scratch buffer. A target is one place in the line's sorted order, whose key is
// sought. Counts that several workgroups share follow the targets.

import accumulator::scratch_word;
import params::params;

const TARGETS = 8u;

// The words of a line. Its NaNs are not among its numbers, except in a top-k.
const NANS = 0u;
const NUMBERS = 1u;
// Those of a target: the digits of its key so far, and its place among the keys that begin with them.
const KEY_LOW = 2u;
const KEY_HIGH = 3u;
const PLACE = 4u;
const TARGET_WORDS = 3u;

fn state_of(line: u32) -> u32 {
    return params.state + line * params.line_words;
}

fn state_words() -> u32 {
    return KEY_LOW + TARGET_WORDS * params.targets;
}

fn found_key(line: u32, aim: u32) -> vec2<u32> {
    let first = state_of(line) + aim * TARGET_WORDS;
    return vec2(scratch_word(first + KEY_LOW), scratch_word(first + KEY_HIGH));
}
