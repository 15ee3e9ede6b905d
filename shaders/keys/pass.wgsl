// The keys, payloads and digits of a pass of the radix sort, on hardware (kernels/sort.wgsl) or in software.

import keys::order::order_key;
import params::params;
import sink::output;
import source::range as a;
import source::range as b;

// Whether keys have 64 bits.
override LONG_KEYS: bool;

const DIGITS = 256u;

// Values of `params.payload`: nothing moves with a key, or its index does. With any greater value, a word of range b.
const NO_PAYLOAD = 0u;
const POSITIONS = 1u;

@if(LONG_KEYS) alias Key = vec2<u32>;
@else alias Key = u32;

fn key_word(i: u32, word: u32) -> u32 {
    return a::word((params.input.start_a + i * params.input.step_a) / 4u + word);
}

fn key_at(i: u32) -> Key {
    @if(LONG_KEYS) return vec2(key_word(i, 0u), key_word(i, 1u));
    @else return key_word(i, 0u);
}

@if(LONG_KEYS)
fn four_keys(first: u32) -> array<Key, 4> {
    let front = a::vector(params.input.start_a / 16u + first / 2u);
    let back = a::vector(params.input.start_a / 16u + first / 2u + 1u);
    return array(front.xy, front.zw, back.xy, back.zw);
}

@else
fn four_keys(first: u32) -> array<Key, 4> {
    let keys = a::vector(params.input.start_a / 16u + first / 4u);
    return array(keys.x, keys.y, keys.z, keys.w);
}

fn store_key(place: u32, key: Key) {
    @if(!LONG_KEYS) output[params.keys_word + place] = key;
    @else {
        output[params.keys_word + 2u * place] = key.x;
        output[params.keys_word + 2u * place + 1u] = key.y;
    }
}

fn payload_at(i: u32) -> u32 {
    return b::word((params.input.start_b + i * params.input.step_b) / 4u);
}

fn four_payloads(first: u32) -> vec4<u32> {
    return b::vector((params.input.start_b / 4u + first) / 4u);
}

// A sort by bin drops the keys beyond the last bin.
fn is_kept(key: Key) -> bool {
    @if(LONG_KEYS) return true;
    @else return key <= params.greatest;
}

// The unsigned number that sorts as `key` does.
fn ordered(key: Key) -> Key {
    @if(LONG_KEYS) return order_key(key.y, key.x);
    @else return order_key(key, 0u).y;
}

// Its lowest word, once it is shifted right.
fn bits_from(number: Key, shift: u32) -> u32 {
    @if(!LONG_KEYS) return number >> (shift % 32u);
    @else {
        let by = shift % 32u;
        return select((number.x >> by) | ((number.y << 1u) << (31u - by)), number.y >> by, shift >= 32u);
    }
}

fn digit_of(key: Key) -> u32 {
    return bits_from(ordered(key), params.shift) & params.mask;
}
