// One pass of a stable least-significant-digit radix sort, on a digit of up to 8 bits. The keys are cut into spans of
// whole tiles, and a workgroup takes one span.
//
// 1. `count_digits` writes each span's digit histogram.
// 2. An exclusive scan of all the counts, by digit and then by span, gives where each span's keys of each digit go.
// 3. `scatter` takes its span a tile at a time. It sorts the tile by digit in workgroup memory, four bits at a time,
//    and then stores keys and payloads in that order, so that the stores are coalesced.
//
// The local sort before the scatter is from Satish, Harris and Garland, "Designing efficient sorting algorithms for
// manycore GPUs" (2009). Here it uses neither subgroups nor atomics, so equal keys cost no more than others.

import keys::pass::{
    DIGITS, NO_PAYLOAD, POSITIONS, digit_of, entry_of, four_keys, is_kept, key_at, payload_at, tiles_at,
};
import params::params;
import sink::{output, second_output};
import sizes::{BANKS, LEAVES, TILE, WORKGROUP, div_ceil, padded};
import source::table;
import workgroup::sums::sum_across;
public import entry::main;
public import params::SortParams as Params;

// Copies of each digit's counter, so that equal keys do not all contend for one.
const COPIES = 8u;

var<workgroup> counters: array<atomic<u32>, DIGITS * COPIES>;

fn count(key: u32, rank: u32) {
    if is_kept(key) {
        atomicAdd(&counters[digit_of(key) * COPIES + rank % COPIES], 1u);
    }
}

fn count_digits(group: u32, rank: u32, lanes: u32) {
    for (var first = 0u; first < DIGITS * COPIES; first += WORKGROUP) {
        atomicStore(&counters[first + rank], 0u);
    }
    workgroupBarrier();
    let span = tiles_at(group);
    var done = 0u;
    // Two vector loads are in flight at a time.
    for (; params.input.has_vectors != 0u && done + 8u * WORKGROUP <= span.count; done += 8u * WORKGROUP) {
        let front = four_keys(span.first + done + 4u * rank);
        let back = four_keys(span.first + done + 4u * (WORKGROUP + rank));
        @unroll for (var j = 0u; j < 4u; j++) {
            count(front[j], rank);
            count(back[j], rank);
        }
    }
    for (; done < span.count; done += WORKGROUP) {
        if done + rank < span.count {
            count(key_at(span.first + done + rank), rank);
        }
    }
    workgroupBarrier();
    for (var digit = rank; digit <= params.mask; digit += WORKGROUP) {
        var total = 0u;
        @unroll for (var copy = 0u; copy < COPIES; copy++) {
            total += atomicLoad(&counters[digit * COPIES + copy]);
        }
        output[entry_of(digit, group)] = total;
    }
}

// The keys of an invocation: an odd number, which avoids bank conflicts, and below 16, so that a count fits four bits.
const KEYS = LEAVES;
// The words that hold an invocation's sixteen counts, at 16 bits each.
const COUNT_WORDS = 8u;

// The local sort moves a tag for each key: its index in the tile, its digit, and flags. ABSENT marks padding and
// dropped keys. From EARLIER_SHIFT up is the number of the invocation's earlier tags with the same four bits.
const PLACE = 0xfffu;
const DIGIT_SHIFT = 12u;
const ABSENT = 1u << 20u;
const FIRST_OF_DIGIT = 1u << 21u;
const LAST_OF_DIGIT = 1u << 22u;
const EARLIER_SHIFT = 24u;

// Holds in turn tags, counts, keys and payloads.
var<workgroup> stage: array<u32, max(TILE, COUNT_WORDS * WORKGROUP * (BANKS + 1u) / BANKS)>;
// Where each digit's next key goes.
var<workgroup> cursors: array<u32, DIGITS>;

fn digit_in(tag: u32) -> u32 {
    return (tag >> DIGIT_SHIFT) % DIGITS;
}

// `counts` packs how often the invocation saw each of the 16 values. Leaves their exclusive scan, by value and then by
// invocation, in `stage`, and returns the total. Values v and v + 8 are scanned together, in the halves of a word.
fn scan_counts(counts: vec2<u32>, rank: u32) -> u32 {
    @unroll for (var w = 0u; w < COUNT_WORDS; w++) {
        let both = (counts >> vec2(4u * w)) & vec2(15u);
        stage[padded(w * WORKGROUP + rank)] = both.x | (both.y << 16u);
    }
    workgroupBarrier();
    var before: array<u32, COUNT_WORDS>;
    var sum = 0u;
    @unroll for (var w = 0u; w < COUNT_WORDS; w++) {
        before[w] = sum;
        sum += stage[padded(rank * COUNT_WORDS + w)];
    }
    let sums = sum_across(sum, rank);
    @unroll for (var w = 0u; w < COUNT_WORDS; w++) {
        stage[padded(rank * COUNT_WORDS + w)] = before[w] + sums.before + (sums.total << 16u);
    }
    workgroupBarrier();
    return (sums.total & 0xffffu) + (sums.total >> 16u);
}

// A stable counting sort of the first `count` tags in `stage`, by the four bits from `shift` on. It drops the absent
// ones, and returns how many are left.
fn sort_tags(shift: u32, count: u32, rank: u32) -> u32 {
    var tags: array<u32, KEYS>;
    var counts = vec2(0u);
    @unroll for (var j = 0u; j < KEYS; j++) {
        let tag = select(ABSENT, stage[rank * KEYS + j], rank * KEYS + j < count);
        let at = 4u * ((tag >> shift) & 7u);
        let is_upper = ((tag >> shift) & 8u) != 0u;
        tags[j] = tag | (((select(counts.x, counts.y, is_upper) >> at) & 15u) << EARLIER_SHIFT);
        let one = u32((tag & ABSENT) == 0u) << at;
        counts += select(vec2(one, 0u), vec2(0u, one), is_upper);
    }
    workgroupBarrier();
    let present = scan_counts(counts, rank);
    var places: array<u32, KEYS>;
    @unroll for (var j = 0u; j < KEYS; j++) {
        let value = tags[j] >> shift;
        let both = stage[padded((value & 7u) * WORKGROUP + rank)];
        places[j] = ((both >> (2u * (value & 8u))) & 0xffffu) + (tags[j] >> EARLIER_SHIFT);
    }
    workgroupBarrier();
    @unroll for (var j = 0u; j < KEYS; j++) {
        if (tags[j] & ABSENT) == 0u {
            stage[places[j]] = tags[j] % ABSENT;
        }
    }
    workgroupBarrier();
    return present;
}

// Sorted tag `i` of `present`, flagged if it is the first or the last of its digit.
fn marked_tag(i: u32, present: u32) -> u32 {
    let tag = stage[i];
    let is_first = (i == 0u) | (digit_in(stage[max(i, 1u) - 1u]) != digit_in(tag));
    let is_last = (i + 1u == present) | (digit_in(stage[min(i + 1u, TILE - 1u)]) != digit_in(tag));
    return select(ABSENT, tag | select(0u, FIRST_OF_DIGIT, is_first) | select(0u, LAST_OF_DIGIT, is_last), i < present);
}

fn scatter_tile(first: u32, count: u32, rank: u32) {
    var words: array<u32, KEYS>;
    @unroll for (var k = 0u; k < KEYS; k++) {
        words[k] = key_at(first + min(k * WORKGROUP + rank, count - 1u));
    }
    @unroll for (var k = 0u; k < KEYS; k++) {
        let i = k * WORKGROUP + rank;
        stage[i] = i | (digit_of(words[k]) << DIGIT_SHIFT) | select(ABSENT, 0u, is_kept(words[k]));
    }
    workgroupBarrier();
    var present = count;
    for (var bits = 0u; bits == 0u || (params.mask >> bits) != 0u; bits += 4u) {
        present = sort_tags(DIGIT_SHIFT + bits, present, rank);
    }

    // Each cursor moves back by its digit's start in the tile, so that sorted tag `i` goes to `cursor + i`.
    var tags: array<u32, KEYS>;
    @unroll for (var k = 0u; k < KEYS; k++) {
        tags[k] = marked_tag(k * WORKGROUP + rank, present);
        if (tags[k] & FIRST_OF_DIGIT) != 0u {
            cursors[digit_in(tags[k])] -= k * WORKGROUP + rank;
        }
    }
    workgroupBarrier();
    if params.writes_keys != 0u {
        stage_words(words, rank);
        @unroll for (var k = 0u; k < KEYS; k++) {
            if (tags[k] & ABSENT) == 0u {
                output[params.keys_word + cursors[digit_in(tags[k])] + k * WORKGROUP + rank] = stage[tags[k] & PLACE];
            }
        }
        workgroupBarrier();
    }
    if params.payload != NO_PAYLOAD {
        @unroll for (var k = 0u; k < KEYS; k++) {
            words[k] = first + min(k * WORKGROUP + rank, count - 1u);
            if params.payload != POSITIONS {
                words[k] = payload_at(words[k]);
            }
        }
        stage_words(words, rank);
        @unroll for (var k = 0u; k < KEYS; k++) {
            if (tags[k] & ABSENT) == 0u {
                let place = cursors[digit_in(tags[k])] + k * WORKGROUP + rank;
                second_output[params.payload_word + place] = stage[tags[k] & PLACE];
            }
        }
        workgroupBarrier();
    }
    // Each cursor moves past its digit's keys, for the next tile.
    @unroll for (var k = 0u; k < KEYS; k++) {
        if (tags[k] & LAST_OF_DIGIT) != 0u {
            cursors[digit_in(tags[k])] += k * WORKGROUP + rank + 1u;
        }
    }
}

fn stage_words(words: array<u32, KEYS>, rank: u32) {
    @unroll for (var k = 0u; k < KEYS; k++) {
        stage[k * WORKGROUP + rank] = words[k];
    }
    workgroupBarrier();
}

fn scatter(group: u32, rank: u32, lanes: u32) {
    for (var first = 0u; first < DIGITS; first += WORKGROUP) {
        cursors[first + rank] = table[entry_of(min(first + rank, params.mask), group)];
    }
    let span = tiles_at(group);
    for (var tile = 0u; tile < div_ceil(span.count, TILE); tile++) {
        scatter_tile(span.first + tile * TILE, min(span.count - tile * TILE, TILE), rank);
    }
}
