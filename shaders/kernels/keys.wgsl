// Evaluates a user's key function once for each element, before a sort or a top-k.

import function as key_function;
import params::params;
import sink::output;
import sizes::WORKGROUP;
import source::{input_line, load_item, position_of};
public import entry::main;
public import params::BinParams as Params;

override KEY_WORDS: u32;

fn write_keys(group: u32, rank: u32, lanes: u32) {
    let line = input_line();
    let end = min(params.count, (group + 1u) * params.share);
    for (var i = group * params.share + rank; i < end; i += WORKGROUP) {
        let key = key_function::call(load_item(line, i), position_of(line, i));
        @unroll for (var w = 0u; w < KEY_WORDS; w++) {
            output[params.output.start + i * KEY_WORDS + w] = key[w];
        }
    }
}
