// Runs the user's function of a map or an expansion, and stores its result.

import function as key_function;
import helpers::WrPosition;
import params::params;
import sink::store_scalar;
@with(N = RESULT_WORDS) import software::queue as mapped_queue;

override RESULT_WORDS: u32;

fn store_mapped(place: u32, item: key_function::In, at: WrPosition) {
    var result = key_function::call(item, at);
    let start = params.output.start + place * params.output.step;
    @unroll for (var w = 0u; w < RESULT_WORDS; w++) {
        @if(mapped_queue::IS_NEEDED) store_scalar(start + w, mapped_queue::pop(&result));
        @else store_scalar(start + w, result[w]);
    }
}
