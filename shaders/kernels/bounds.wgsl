// A binary search of sorted keys for each query. Neighbouring queries mostly take one path, and so share their loads.

import order_statistics::key::{LONG_KEYS, key_less, key_of};
import params::params;
import sink::output;
import sizes::WORKGROUP;
import source::range as b;
import source::{Item, input_line, load_item};
public import entry::main;
public import params::BoundParams as Params;

// Whether the queries are the numbers from 0 up, and not the second range.
override OF_NUMBERS: bool;

// Whether an integer, without its low `params.shift` bits, is below `number`.
fn is_below(key: Item, number: u32) -> bool {
    @if(LONG_KEYS) let words = vec2(key[0], key[1]);
    @else let words = vec2(key[0], key[0] & params.order.sign);
    let shifted = words >> vec2(params.shift % 32u);
    let within = vec2(shifted.x | ((words.y << 1u) << (31u - params.shift % 32u)), shifted.y);
    let rest = select(within, vec2(shifted.y, 0u), params.shift >= 32u);
    return (words.y & params.order.sign) != 0u || (rest.y == 0u && rest.x < number);
}

fn precedes(key: Item, query: vec2<u32>) -> bool {
    @if(OF_NUMBERS) return is_below(key, query.x);
    @else return select(key_less(key_of(key), query), !key_less(query, key_of(key)), params.is_upper != 0u);
}

fn search(group: u32, rank: u32, lanes: u32) {
    let keys = input_line();
    let end = min(params.count, (group + 1u) * params.share);
    for (var i = group * params.share + rank; i < end; i += WORKGROUP) {
        let number = params.first_query + i;
        @if(OF_NUMBERS) let query = vec2(number, 0u);
        @else let query = key_of(b::element(params.input.start_b + i * params.input.step_b));
        let row = number / params.row_queries * params.length;
        var before = 0u;
        for (var span = params.length + 1u; span > 1u; span -= span / 2u) {
            before += select(0u, span / 2u, precedes(load_item(keys, row + before + span / 2u - 1u), query));
        }
        output[params.output.start + i * params.output.step] = before;
    }
}
