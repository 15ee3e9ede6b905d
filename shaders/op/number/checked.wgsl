// Provides: the layout of Rust's `Checked`: a value's words, then an overflow flag.
// Needs: integer.wgsl.

alias CheckedWords = array<u32, WORDS + 1>;

fn checked(value: Bits, overflowed: bool) -> CheckedWords {
    let halves = to_long(value, 0u);
    var words: CheckedWords;
    words[0] = halves.x;
    words[1] = halves.y;
    words[WORDS] = u32(overflowed);
    return words;
}
