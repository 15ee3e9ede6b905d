//! Tells whether two passes over some data saw the same elements.

/// A hash of elements that does not depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Fingerprint(u64);

impl Fingerprint {
    /// Takes in numbers of `size` bytes each.
    pub fn add(&mut self, bytes: &[u8], size: usize) {
        match size {
            1 => self.add_each::<1>(bytes),
            2 => self.add_each::<2>(bytes),
            4 => self.add_each::<4>(bytes),
            _ => self.add_each::<8>(bytes),
        }
    }

    fn add_each<const SIZE: usize>(&mut self, bytes: &[u8]) {
        // SplitMix64's mixer, which is one to one. So a change of any one element always shows.
        let hash = |element: &[u8; SIZE]| {
            let bits = element.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
            let mixed = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
            mixed ^ (mixed >> 31)
        };
        self.0 = bytes.as_chunks().0.iter().map(hash).fold(self.0, u64::wrapping_add);
    }
}
