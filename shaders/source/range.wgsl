// One range of a buffer: its elements one by one or a packet at a time, with narrow scalars widened by integer
// arithmetic alone. There is a copy of this module for each zipped range.

import half::widen_f16;
import sink::{output_vector, output_word};
import sizes::{BANKS, NONE, PACKET, WORKGROUP, beyond, div_ceil, padded};
@with(N = WORDS) import software::queue;

override BINDING: u32;
// An element's bytes, and those of each of its scalars.
override SIZE: u32;
override SCALAR_BYTES: u32;
override IS_SIGNED: bool;
override IS_F16: bool;
override IS_BF16: bool;
override IS_BOOL: bool;
// An input that is also the output must be read through the output's binding.
override IN_PLACE: bool = false;
// Whether a packet may begin anywhere, and not only on a 16-byte boundary.
override SHIFTED: bool = false;
// Software adapters pay for each component that they load, so two u64 nearly double their speed.
override WIDE_VECTORS: bool = false;
// The vectors that each invocation loads into workgroup memory in `stage`.
override STAGED_VECTORS: u32 = 0u;

const WORDS = SIZE / SCALAR_BYTES;
const PACKET_VECTORS = PACKET * SIZE / 16u;

alias Element = array<u32, WORDS>;

// The same range is bound as words and as vectors, since vectors alone could not reach a ragged end.
@group(0) @binding(BINDING) var<storage, read> words: array<u32>;
@if(WIDE_VECTORS) @group(0) @binding(BINDING + 1u) var<storage, read> vectors: array<vec2<u64>>;
@else @group(0) @binding(BINDING + 1u) var<storage, read> vectors: array<vec4<u32>>;

fn word(index: u32) -> u32 {
    @if(STAGED_VECTORS > 0u) if index - first_staged < staged_words {
        return staged[padded(index - first_staged)];
    }
    @if(IN_PLACE) return output_word(index);
    @else return words[index];
}

fn vector(index: u32) -> vec4<u32> {
    @if(IN_PLACE) return output_vector(index * 4u);
    @elif(!WIDE_VECTORS) return vectors[index];
    @else {
        let halves = vectors[index];
        return vec4(u32(halves.x), u32(halves.x >> 32u), u32(halves.y), u32(halves.y >> 32u));
    }
}

const STAGE = 4u * STAGED_VECTORS * WORKGROUP;

var<workgroup> staged: array<u32, STAGE + STAGE / BANKS>;
var<private> first_staged: u32;
var<private> staged_words: u32;

// Copies the `bytes` from byte `start` on into workgroup memory, where `word` then finds them. It takes as much as
// fits, or nothing if that is under half. It needs a barrier before and after.
fn stage(start: u32, bytes: u32, rank: u32) {
    let first = start / 16u;
    let wanted = select(0u, div_ceil(start % 16u + bytes, 16u), bytes <= 8u * STAGE);
    let count = min(min(wanted, STAGE / 4u), beyond(arrayLength(&words) / 4u, first));
    var loaded: array<vec4<u32>, STAGED_VECTORS>;
    @unroll for (var v = 0u; v < STAGED_VECTORS; v++) {
        if v * WORKGROUP + rank < count {
            loaded[v] = vector(first + v * WORKGROUP + rank);
        }
    }
    @unroll for (var v = 0u; v < STAGED_VECTORS; v++) {
        @unroll for (var w = 0u; w < 4u; w++) {
            staged[padded(4u * (v * WORKGROUP + rank) + w)] = loaded[v][w];
        }
    }
    first_staged = 4u * first;
    staged_words = 4u * count;
}

// The scalar that begins at `byte`, out of the word that holds it.
fn widen(holder: u32, byte: u32) -> u32 {
    @if(SCALAR_BYTES == 4u) return holder;
    @else {
        const SPARE = 32u - 8u * SCALAR_BYTES;
        let high = (holder >> (byte % 4u * 8u)) << SPARE;
        @if(IS_SIGNED) return bitcast<u32>(bitcast<i32>(high) >> SPARE);
        @elif(IS_BF16) return high;
        @elif(IS_F16) return widen_f16(high >> SPARE);
        @elif(IS_BOOL) return u32(high != 0u);
        @else return high >> SPARE;
    }
}

fn element(start: u32) -> Element {
    var scalars: Element;
    @unroll for (var s = 0u; s < WORDS; s++) {
        let byte = start + s * SCALAR_BYTES;
        @if(queue::IS_NEEDED) queue::push(&scalars, widen(word(byte / 4u), byte));
        @else scalars[s] = widen(word(byte / 4u), byte);
    }
    return scalars;
}

// The dense elements from byte `start` on.
fn packet(start: u32) -> array<Element, PACKET> {
    let loaded = vectors_from(start);
    var elements: array<Element, PACKET>;
    @unroll for (var e = 0u; e < PACKET; e++) {
        @unroll for (var s = 0u; s < WORDS; s++) {
            let byte = (e * WORDS + s) * SCALAR_BYTES;
            elements[e][s] = widen(loaded[byte / 16u][byte / 4u % 4u], byte);
        }
    }
    return elements;
}

@if(!SHIFTED)
fn vectors_from(start: u32) -> array<vec4<u32>, PACKET_VECTORS> {
    var loaded: array<vec4<u32>, PACKET_VECTORS>;
    @unroll for (var v = 0u; v < PACKET_VECTORS; v++) {
        loaded[v] = vector(start / 16u + v);
    }
    return loaded;
}

// One vector more is loaded, and all are shifted into place.
@else
fn vectors_from(start: u32) -> array<vec4<u32>, PACKET_VECTORS> {
    var loaded: array<vec4<u32>, PACKET_VECTORS>;
    var low = vector(start / 16u);
    @unroll for (var v = 0u; v < PACKET_VECTORS; v++) {
        // An aligned packet needs no vector more, and the binding may not have one.
        let high = vector(select(start / 16u + 1u, (start + 15u) / 16u, v + 1u == PACKET_VECTORS) + v);
        loaded[v] = funnel(low, high, start);
        low = high;
    }
    return loaded;
}

// The 16 bytes that begin `start % 16` bytes into `low`.
fn funnel(low: vec4<u32>, high: vec4<u32>, start: u32) -> vec4<u32> {
    let by_two = (start & 8u) != 0u;
    let by_one = (start & 4u) != 0u;
    let head = select(low, vec4(low.zw, high.xy), by_two);
    let rest = select(high.xy, high.zw, by_two);
    let shifted = select(head, vec4(head.yzw, rest.x), by_one);
    @if(SCALAR_BYTES == 4u) return shifted;
    @else {
        let following = vec4(shifted.yzw, select(rest.x, rest.y, by_one));
        let bits = start % 4u * 8u;
        return (shifted >> vec4(bits)) | ((following << vec4(1u)) << vec4(31u - bits));
    }
}

// How many elements from byte `start` on may be read as packets. A binding may end within a vector, which then
// cannot be loaded.
fn reach(start: u32) -> u32 {
    @if(SHIFTED) return beyond(arrayLength(&vectors) * 16u, start) / SIZE;
    @else return NONE;
}
