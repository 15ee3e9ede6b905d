//! How a pyramid that is too large for the scratch buffer is built all the same.
//!
//! A result needs only nodes that end at or before it, and of a low level only the latest. So the input is taken
//! a lap at a time, and the low levels' nodes go round a ring of slots. The few nodes above them are all kept.

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
    /// The levels that go round it. None do if the whole pyramid fits.
    pub levels: u32,
}

impl Ring {
    /// For a pyramid on `blocks` blocks, where there is room for one on fewer than `most`.
    pub fn for_blocks(blocks: u64, most: u64) -> Option<Self> {
        if blocks < most {
            return Some(Self { levels: 0 });
        }
        // The ring takes up to two of the three slots that there are for each block.
        let levels = most.checked_ilog2()?.checked_sub(2).filter(|&levels| levels > 0)?;
        (3 * (blocks >> levels) + 3 <= most).then_some(Self { levels })
    }

    /// The blocks of one lap, unless there is only one.
    pub fn lap(self) -> Option<u64> {
        (self.levels > 0).then_some(2 << self.levels)
    }

    /// Two for each block of a lap, and as many again for what a lap needs of the one before it.
    pub fn slots(self) -> u64 {
        self.lap().map_or(0, |blocks| 4 * blocks)
    }
}
