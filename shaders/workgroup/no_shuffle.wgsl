// Provides: `wr_shuffle_word` where subgroups are not used: each invocation is a subgroup of one lane.

fn wr_shuffle_word(word: u32, mask: u32) -> u32 {
    return word;
}
