// Finds the runs of equal keys in one workgroup, where a tile holds them all. It stands in for two selects and their
// reports. Each key is zipped with the one before it, and the operator says whether they differ.

import accumulator::set_scratch_word;
import kept::keep;
import params::params;
import sink::second_output;
import sizes::LEAF;
import source::{input_line, load_lifted};
import workgroup::sums::sum_across;
public import entry::main;
public import params::SelectParams as Params;

// The scratch words: how many runs there are, how many starts are stored, and those starts.
const MATCHED = 0u;
const STORED = 1u;
const STARTS = 2u;

fn find_runs(group: u32, rank: u32, lanes: u32) {
    var marks = 0u;
    for (var j = 0u; j < LEAF; j++) {
        let i = rank * LEAF + j;
        if i == 0u {
            marks = u32(params.count > 0u);
        } else if i < params.count {
            marks |= load_lifted(input_line(), i) << j;
        }
    }
    let sums = sum_across(countOneBits(marks), rank);
    var run = sums.before;
    // The first key has none before it.
    var beside_itself = input_line();
    beside_itself.start.y += beside_itself.step.y;
    // One start more than fits is the end of the last run that does.
    for (; marks != 0u && run <= params.capacity; marks &= marks - 1u) {
        let i = rank * LEAF + firstTrailingBit(marks);
        set_scratch_word(STARTS + run, i);
        if run < params.capacity && params.kept_step != 0u {
            keep(beside_itself, i, params.kept_start + run * params.kept_step);
        }
        run++;
    }
    if rank == 0u {
        set_scratch_word(MATCHED, sums.total);
        set_scratch_word(STORED, min(sums.total, params.capacity + 1u));
        second_output[params.count_word] = min(sums.total, params.capacity);
    }
}
