// Where a kernel's results go: finished into the output, or as accumulators into the scratch buffer.

import accumulator::store_partial;
import half::{narrow_to_bf16, narrow_to_f16};
import helpers::{WrPosition, wr_add_u64};
import operator::{Acc, Out, finish};
import params::params;
import sizes::{ACC_WORDS, LEAF, OUT_WORDS};
@with(N = OUT_WORDS) import software::queue as result_queue;

// Whether results stay accumulators, in the scratch buffer.
override LEAVES_PARTIALS: bool = false;
// For a dense output that begins on a 16-byte boundary. Storing one component may rewrite the whole vector, so only
// one invocation may touch each. That holds because a leaf's results fill whole vectors.
override VECTOR_STORES: bool = false;
// Whether results are stored in 16 bits. Places in the output then count those, and not words.
override STORES_F16: bool = false;
override STORES_BF16: bool = false;

const STORES_HALVES = (STORES_F16 || STORES_BF16) && !LEAVES_PARTIALS;
const STORES_PAIRS = STORES_HALVES && OUT_WORDS == 1u && LEAF % 2u == 0u;
// Whether `put_leaf` does better than a `put` for each result.
const STORES_LEAVES = VECTOR_STORES || STORES_PAIRS;

@if(VECTOR_STORES) @group(0) @binding(6) var<storage, read_write> output: array<vec4<u32>>;
@else @group(0) @binding(6) var<storage, read_write> output: array<u32>;

fn output_word(word: u32) -> u32 {
    @if(VECTOR_STORES) return output[word / 4u][word % 4u];
    @else return output[word];
}

fn output_vector(word: u32) -> vec4<u32> {
    @if(VECTOR_STORES) return output[word / 4u];
    @else return vec4(output[word], output[word + 1u], output[word + 2u], output[word + 3u]);
}

fn set_output_word(word: u32, value: u32) {
    @if(VECTOR_STORES) output[word / 4u][word % 4u] = value;
    @else output[word] = value;
}

// For the kernels that fill two buffers.
@group(0) @binding(11) var<storage, read_write> second_output: array<u32>;

@group(0) @binding(6) var<storage, read_write> shared_output: array<atomic<u32>>;

// Stores the low one or two `bytes` of `scalar`. Other invocations write the rest of the word, so its bits are cleared
// and set by atomics that leave the others alone.
fn set_output_bits(byte: u32, bytes: u32, scalar: u32) {
    let bits = ((1u << (8u * bytes)) - 1u) << (byte % 4u * 8u);
    atomicAnd(&shared_output[byte / 4u], ~bits);
    atomicOr(&shared_output[byte / 4u], (scalar << (byte % 4u * 8u)) & bits);
}

fn half_of(single: u32) -> u32 {
    @if(STORES_BF16) return narrow_to_bf16(single);
    @else return narrow_to_f16(single);
}

fn store_scalar(place: u32, scalar: u32) {
    @if(STORES_HALVES) set_output_bits(2u * place, 2u, half_of(scalar));
    @else set_output_word(place, scalar);
}

// Evenly spaced places for results.
struct Sink {
    // The word at which result 0 begins.
    start: u32,
    // The element count that `finish` is given for result 0, and its increase for each later one: 1 in a scan, else 0.
    count: vec2<u32>,
    growth: u32,
    segment: u32,
}

fn output_sink(growth: u32) -> Sink {
    let held = wr_add_u64(vec2(params.output.held_low, params.output.held_high), vec2(params.output.held_extra, 0u));
    return Sink(params.output.start, held, growth, 0u);
}

fn finished(sink: Sink, i: u32, acc: Acc) -> Out {
    let count = wr_add_u64(sink.count, vec2(i * sink.growth, 0u));
    return finish(acc, WrPosition(vec2(0u), count, vec3(0u), sink.segment));
}

fn put(sink: Sink, i: u32, acc: Acc) {
    @if(LEAVES_PARTIALS) store_partial(sink.start + i * ACC_WORDS, acc);
    @else {
        var result = finished(sink, i, acc);
        let start = sink.start + i * params.output.step;
        @unroll for (var w = 0u; w < OUT_WORDS; w++) {
            @if(result_queue::IS_NEEDED) store_scalar(start + w, result_queue::pop(&result));
            @else store_scalar(start + w, result[w]);
        }
    }
}

@if(VECTOR_STORES)
fn put_leaf(sink: Sink, first: u32, values: array<Acc, LEAF>) {
    var words: array<u32, LEAF * OUT_WORDS>;
    @unroll for (var j = 0u; j < LEAF; j++) {
        let result = finished(sink, first + j, values[j]);
        @unroll for (var w = 0u; w < OUT_WORDS; w++) {
            words[j * OUT_WORDS + w] = result[w];
        }
    }
    let start = (sink.start + first * OUT_WORDS) / 4u;
    @unroll for (var v = 0u; v < LEAF * OUT_WORDS / 4u; v++) {
        output[start + v] = vec4(words[4u * v], words[4u * v + 1u], words[4u * v + 2u], words[4u * v + 3u]);
    }
}

// Two results that fill a word share a plain store.
@elif(STORES_PAIRS)
fn put_leaf(sink: Sink, first: u32, values: array<Acc, LEAF>) {
    @unroll for (var pair = 0u; pair < LEAF / 2u; pair++) {
        let i = first + 2u * pair;
        let low = finished(sink, i, values[2u * pair])[0];
        let high = finished(sink, i + 1u, values[2u * pair + 1u])[0];
        let place = sink.start + i * params.output.step;
        if params.output.step == 1u && place % 2u == 0u {
            atomicStore(&shared_output[place / 2u], half_of(low) | (half_of(high) << 16u));
        } else {
            store_scalar(place, low);
            store_scalar(place + params.output.step, high);
        }
    }
}

@else
fn put_leaf(sink: Sink, first: u32, values: array<Acc, LEAF>) {
    @unroll for (var j = 0u; j < LEAF; j++) {
        put(sink, first + j, values[j]);
    }
}

// Stores a result or a partial, as the parameters say, so that one pipeline serves every pass of a reduce.
fn deliver(i: u32, acc: Acc) {
    if params.output.is_final != 0u {
        put(output_sink(0u), i, acc);
    } else {
        store_partial(params.output.start + i * ACC_WORDS, acc);
    }
}
