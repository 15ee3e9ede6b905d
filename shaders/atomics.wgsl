// Which atomic merges each word of an accumulator.

import sizes::ACC_WORDS;

// As Rust's `Atomic`. CARRY is an addition that also takes the carry out of the word before.
const ADD = 0u;
const CARRY = 1u;
const MIN = 2u;
const MAX = 3u;
const AND = 4u;
const OR = 5u;
const XOR = 6u;
const FLOATADD = 7u;

override ATOMICS: array<u32, ACC_WORDS>;
