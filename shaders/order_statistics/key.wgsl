// The unsigned keys by which quantiles and top-k compare elements: 64 bits, low word first, filled from the top.

import keys::order::{number_of, order_key};
import params::params;
import sizes::NONE;
import source::Item;

// Whether the elements have 64 bits.
override LONG_KEYS: bool;

// A narrow element's key has only as many bits as can differ, and so takes fewer rounds. A sort may ask for fewer.
fn key_of(item: Item) -> vec2<u32> {
    @if(LONG_KEYS) return order_key(item[1], item[0]) & vec2(params.significant_low, params.significant);
    @else return vec2(0u, order_key(item[0] << params.spare_bits, 0u).y & params.significant);
}

// The inverse of `key_of`, for an ascending order. An element of 32 bits comes back in the low word.
fn element_of(key: vec2<u32>) -> vec2<u32> {
    @if(LONG_KEYS) return number_of(key);
    @else {
        let high = number_of(key).y & params.significant;
        return vec2(select(high >> params.spare_bits, u32(i32(high) >> params.spare_bits), params.order.sign != 0u), 0u);
    }
}

// In an ascending order, NaN has the greatest key.
fn is_nan_key(key: vec2<u32>) -> bool {
    return (params.order.infinity != NONE) & (key.y == params.significant);
}

fn same_key(a: vec2<u32>, b: vec2<u32>) -> bool {
    @if(LONG_KEYS) return all(a == b);
    @else return a.y == b.y;
}

fn key_less(a: vec2<u32>, b: vec2<u32>) -> bool {
    @if(LONG_KEYS) return select((a.y < b.y), (a.x < b.x), a.y == b.y);
    @else return a.y < b.y;
}
