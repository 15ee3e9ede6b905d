// Needs: subgroups. Provides: `wr_shuffle_word`, the word of the lane whose number differs by `mask`.

fn wr_shuffle_word(word: u32, mask: u32) -> u32 {
    return subgroupShuffleXor(word, mask);
}
