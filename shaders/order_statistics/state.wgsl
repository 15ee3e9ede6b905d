// The state of each line's search for quantiles or a top-k, in the scratch buffer. A target is a place in the line's
// sorted order, whose key is sought. A state is two counts, and then four words for each target.

import accumulator::scratch_word;
import params::params;

const TARGETS = 8u;

// The counts of NaNs and of other elements. A top-k counts NaNs with the others.
const NANS = 0u;
const NUMBERS = 1u;
// The first target's words: the digits of its key so far, its place among the keys that begin with them, and their number.
const KEY_LOW = 2u;
const KEY_HIGH = 3u;
const PLACE = 4u;
const MATCHES = 5u;
const TARGET_WORDS = 4u;

// A scratch word of a line, given that of the first line.
fn word_in(line: u32, first: u32) -> u32 {
    return first + line * params.line_words;
}

fn state_of(line: u32) -> u32 {
    return word_in(line, params.state);
}

fn state_words() -> u32 {
    return KEY_LOW + TARGET_WORDS * params.targets;
}

fn found_key(line: u32, aim: u32) -> vec2<u32> {
    let first = state_of(line) + aim * TARGET_WORDS;
    return vec2(scratch_word(first + KEY_LOW), scratch_word(first + KEY_HIGH));
}
