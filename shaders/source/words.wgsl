// One input range as words. Included once for each range, behind a prefix.
// Needs: BINDING. Provides: `word`.

@group(0) @binding(BINDING) var<storage, read> words: array<u32>;

fn word(index: u32) -> u32 {
    return words[index];
}
