// Needs: an output's words. Provides: `wr_keep`, which writes an element's index.

fn wr_keep(line: WrLine, i: u32, start: u32) {
    wr_set_output_word(start / 4u, line.index.x + i);
}
