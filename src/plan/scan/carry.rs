//! The places in the scratch buffer through which a scan passes from window to window.

use crate::wgsl::NONE;

/// What a scan takes from one window to the next. A stream keeps it between plans.
///
/// The windows are the leaves of the same tree, so the scratch buffer holds, for each level, the total of
/// the last finished block of 2^level windows and the prefix that follows that block.
#[derive(Clone, Debug)]
pub(crate) struct Carry {
    /// The elements of every window but the last.
    pub window: u64,
    pub done: u64,
    first_word: u32,
    acc_words: u32,
    pub has_initial: bool,
}

impl Carry {
    /// Room for any number of windows.
    pub const STREAM_LEVELS: u32 = 64;

    pub fn words(levels: u32, acc_words: u32) -> u64 {
        u64::from((2 + 2 * levels) * acc_words)
    }

    pub fn new(first_word: u32, acc_words: u32, window: u64) -> Self {
        Self { window, done: 0, first_word, acc_words, has_initial: false }
    }

    fn word(&self, slot: u32) -> u32 {
        self.first_word + slot * self.acc_words
    }

    pub fn initial(&self) -> u32 {
        if self.has_initial { self.word(0) } else { NONE }
    }

    pub fn total(&self) -> u32 {
        self.word(1)
    }

    pub fn block(&self, level: u32) -> u32 {
        self.word(2 + 2 * level)
    }

    /// Where all that stands before this window is kept. Neighbouring windows never share a place.
    pub fn before(&self, window: u64) -> u32 {
        if window == 0 { self.initial() } else { self.word(3 + 2 * window.trailing_zeros()) }
    }
}
