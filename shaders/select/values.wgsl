// Needs: an output's words. Provides: `wr_keep`, which copies an element of the first range.

fn wr_keep(line: WrLine, i: u32, start: u32) {
    let element = wr_a_element(line.start.x + i * line.step.x);
    for (var w = 0u; w < wr_a_WORDS; w++) { // unrolled
        wr_set_output_word(start / 4u + w, element[w]);
    }
}
