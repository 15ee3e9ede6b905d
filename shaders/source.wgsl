// Where a kernel's elements come from: one range of a buffer, two zipped ones, a texture, or the partial
// accumulators that an earlier dispatch left in the scratch buffer.

import accumulator::load_partial;
import helpers::{WrPosition, wr_add_u64};
import operator::{Acc, In, lift};
import params::params;
import sizes::{BY_TEAM, PACKET, VECTORS};
import source::folds::{along_line, steps_of};
@if(TEXTURE) import source::texture as a;
@else import source::range as a;
import source::range as b;

override PARTIALS: bool = false;
override TEXTURE: bool = false;
override ZIPPED: bool = false;
// Whether the elements are not the operator's, as in a histogram whose weights are.
override UNLIFTED: bool = false;
// Whether a line runs along several axes of a view.
override FOLDED: bool = false;
// If a select reads its predicate's results from the table: the workgroup size of kernels/marks.wgsl, which wrote them.
override MARKED_BY: u32 = 0u;

// Words that a kernel looks up: offsets, positions, thresholds, axes, or what an earlier dispatch counted.
@group(0) @binding(7) var<storage, read> table: array<u32>;

// A sequence of evenly spaced elements, which is all that a kernel knows of its input.
@if(!FOLDED)
struct Line {
    // Where element 0 is, and the distance between elements, in each of up to two zipped ranges: bytes
    // for a buffer, texels for a texture, words for partials. The arithmetic wraps, so `start` may lie
    // before the binding as long as the elements that are read lie within it.
    start: vec2<u32>,
    step: vec2<u32>,
    // The index of element 0 and the line's number, as the operator sees them.
    index: vec2<u32>,
    segment: u32,
}

// A line along several axes. Only its first `even` elements are evenly spaced. The rest are found from `origin`, where
// the whole line begins.
@else
struct Line {
    start: vec2<u32>,
    step: vec2<u32>,
    index: vec2<u32>,
    segment: u32,
    even: u32,
    origin: vec2<u32>,
}

fn folded_line(origin: vec2<u32>, position: u32, segment: u32) -> Line {
    let innermost = params.folds.innermost;
    let even = innermost.size - position % innermost.size;
    return Line(origin + along_line(position), steps_of(innermost), vec2(position, 0u), segment, even, origin);
}

fn input_line() -> Line {
    return Line(
        vec2(params.input.start_a, params.input.start_b),
        vec2(params.input.step_a, params.input.step_b),
        vec2(params.input.index_low, params.input.index_high),
        0u,
    );
}

@if(FOLDED)
fn skip(line: Line, elements: u32) -> Line {
    return folded_line(line.origin, line.index.x + elements, line.segment);
}

@else
fn skip(line: Line, elements: u32) -> Line {
    let index = wr_add_u64(line.index, vec2(elements, 0u));
    return Line(line.start + elements * line.step, line.step, index, line.segment);
}

// Whether the input is dense and, unless the source shifts its vectors, begins on a 16-byte boundary.
fn has_vectors() -> bool {
    return VECTORS && params.input.has_vectors != 0u;
}

@if(PARTIALS) alias Item = Acc;
@elif(UNLIFTED) alias Item = a::Element;
@else alias Item = In;

fn address(line: Line, i: u32) -> vec2<u32> {
    @if(FOLDED) if i >= line.even {
        return line.origin + along_line(line.index.x + i);
    }
    return line.start + i * line.step;
}

// Whether each packet of a folded line has its address worked out. A GPU hides that arithmetic behind its loads. An
// invocation that walks alone does better to load words once past the evenly spaced elements.
const FINDS_PACKETS = FOLDED && BY_TEAM;

fn packet_address(line: Line, first: u32) -> vec2<u32> {
    @if(FINDS_PACKETS) return address(line, first);
    @elif(ZIPPED) return line.start + first * vec2(a::SIZE, b::SIZE);
    @else return vec2(line.start.x + first * a::SIZE, 0u);
}

fn load_item(line: Line, i: u32) -> Item {
    let at = address(line, i);
    @if(PARTIALS) return load_partial(at.x);
    @elif(ZIPPED) return zip(a::element(at.x), b::element(at.y));
    @else return a::element(at.x);
}

fn load_packet(line: Line, first: u32) -> array<Item, PACKET> {
    @if(!VECTORS) return array(load_item(line, first));
    @elif(!ZIPPED) return a::packet(packet_address(line, first).x);
    @else {
        let lefts = a::packet(packet_address(line, first).x);
        let rights = b::packet(packet_address(line, first).y);
        var items: array<Item, PACKET>;
        @unroll for (var e = 0u; e < PACKET; e++) {
            items[e] = zip(lefts[e], rights[e]);
        }
        return items;
    }
}

// How many of a line's elements `load_packet` may read, if the input has vectors at all.
fn reach(line: Line) -> u32 {
    @if(!VECTORS) return 0u;
    @elif(FOLDED && !FINDS_PACKETS) return line.even;
    @elif(ZIPPED) return min(a::reach(line.start.x), b::reach(line.start.y));
    @else return a::reach(line.start.x);
}

// Lets `load_item` find a line's first `count` elements in workgroup memory. The whole workgroup calls it.
fn stage(line: Line, count: u32, rank: u32) {
    a::stage(line.start.x, count * line.step.x, rank);
    @if(ZIPPED) b::stage(line.start.y, count * line.step.y, rank);
}

fn zip(left: a::Element, right: b::Element) -> Item {
    var both: Item;
    @unroll for (var w = 0u; w < a::WORDS; w++) {
        both[w] = left[w];
    }
    @unroll for (var w = 0u; w < b::WORDS; w++) {
        both[a::WORDS + w] = right[w];
    }
    return both;
}

// What the operator is told of element `i`.
fn position_of(line: Line, i: u32) -> WrPosition {
    let own = skip(line, i);
    @if(TEXTURE) return WrPosition(own.index, vec2(0u), a::texel(own.start.x), own.segment);
    @else return WrPosition(own.index, vec2(0u), vec3(0u), own.segment);
}

// The bit that kernels/marks.wgsl left for element `i` of this dispatch.
fn mark_of(i: u32) -> u32 {
    let row = i / MARKED_BY;
    return (table[row / 32u * MARKED_BY + i % MARKED_BY] >> (row % 32u)) & 1u;
}

fn lift_item(item: Item, line: Line, i: u32) -> Acc {
    @if(PARTIALS) return item;
    @elif(MARKED_BY > 0u) return mark_of(line.index.x + i - params.input.index_low);
    @else return lift(item, position_of(line, i));
}

fn load_lifted(line: Line, i: u32) -> Acc {
    return lift_item(load_item(line, i), line, i);
}
