// Deals segments to workgroups, so that each takes a contiguous stretch of the input whatever the lengths.
//
// A sheaf is WORKGROUP consecutive segments, one for each invocation. A segment is cut, from its own start, into pieces
// of TILE elements. A stretch is as many whole, adjacent pieces as fit TILE elements.
//
// - A sheaf of up to TILE elements is short. It is one stretch, and has a workgroup of its own.
// - A long sheaf covers some multiple of TILE. Each SHARE positions of the input have a workgroup, which searches for
//   the long sheaves over its multiples, and takes the pieces of those that begin in its share.

import accumulator::scratch;
import grid::publish::broadcast;
import grid::pyramid::{Segment, is_own, offset_at};
import params::params;
import sizes::{NONE, TILE, WORKGROUP, div_ceil};

// The multiples of TILE in a share.
override SHARE_TILES: u32;

const SHARE = SHARE_TILES * TILE;

// The open sheaf's offsets, and the number of the last before any descends.
var<workgroup> offsets: array<u32, WORKGROUP + 1u>;
var<workgroup> first_descent: atomic<u32>;
var<private> last_ascending: u32;
var<private> first_segment: u32;
// The member that ended the latest stretch. Where segments are long, it often holds all of that.
var<private> latest_member: u32;

var<workgroup> found: array<atomic<u32>, SHARE_TILES>;

fn stored_offset(segment: u32) -> u32 {
    return offset_at(min(segment, params.lines));
}

// A dispatch has its shares first, since they are the longer work, and then its sheaves.
fn is_share(group: u32) -> bool {
    return group < params.sheaves.shares;
}

fn share_start(group: u32) -> u32 {
    return params.work.first_position + group * SHARE;
}

// Leaves a word for each of the workgroup's turns: a sheaf's number plus one, or 0, above a bit that marks the last.
fn find_sheaves(group: u32, rank: u32) {
    if !is_share(group) {
        if rank == 0u {
            atomicStore(&found[0], 2u * (group - params.sheaves.shares + 1u) + 1u);
        }
        return;
    }
    let position = share_start(group) + rank * TILE;
    var sheaf = 0u;
    for (var span = div_ceil(params.lines, WORKGROUP); span > 1u; span -= span / 2u) {
        if rank < SHARE_TILES {
            let middle = sheaf + span / 2u;
            sheaf = select(sheaf, middle, stored_offset(middle * WORKGROUP) <= position);
        }
    }
    if rank < SHARE_TILES {
        let start = stored_offset(sheaf * WORKGROUP);
        let end = stored_offset((sheaf + 1u) * WORKGROUP);
        let is_long = start <= position && position < end && end - start > TILE;
        let is_new = rank == 0u || position - start < TILE;
        atomicStore(&found[rank], select(0u, 2u * (sheaf + 1u), is_long && is_new) + u32(rank + 1u == SHARE_TILES));
    }
}

// Both come from a uniform load, since FXC takes what is derived from the workgroup's number here as varying.
struct Turn {
    // The number of a sheaf to work on, or NONE.
    sheaf: u32,
    is_last: bool,
}

fn turn_at(number: u32) -> Turn {
    let word = workgroupUniformLoad(&found[number]);
    return Turn(word / 2u - 1u, word % 2u == 1u);
}

fn offset_in_sheaf(member: u32) -> u32 {
    return offsets[min(member, last_ascending)];
}

fn member_segment(member: u32) -> Segment {
    let first = offset_in_sheaf(member);
    return Segment(first_segment + member, 0u, 0u, first, offset_in_sheaf(member + 1u) - first);
}

// The segment that holds a position of the open sheaf.
fn segment_over(position: u32) -> Segment {
    let latest = member_segment(latest_member);
    if position - latest.first < latest.length {
        return latest;
    }
    var member = 0u;
    @unroll for (var step = 0u; step < firstLeadingBit(WORKGROUP); step++) {
        let middle = member + (WORKGROUP >> (step + 1u));
        member = select(member, middle, offset_in_sheaf(middle) <= position);
    }
    return member_segment(member);
}

// Positions of the input.
struct Stretch {
    start: u32,
    end: u32,
}

fn piece_over(segment: Segment, position: u32) -> Stretch {
    let start = position - (position - segment.first) % TILE;
    return Stretch(start, min(start + TILE, segment.first + segment.length));
}

// A workgroup's part of a sheaf.
struct Part {
    // Where its pieces begin.
    pieces: Stretch,
    // Whether it also has the sheaf's empty segments.
    is_first: bool,
    // The invocation's segment.
    own: Segment,
}

// Copies a sheaf's offsets to workgroup memory. Those after a descent read as the last before it.
fn load_offsets(rank: u32) {
    offsets[rank] = stored_offset(first_segment + rank);
    if rank == 0u {
        offsets[WORKGROUP] = stored_offset(first_segment + WORKGROUP);
        atomicStore(&first_descent, NONE);
    }
    workgroupBarrier();
    if offsets[rank + 1u] < offsets[rank] {
        atomicMin(&first_descent, rank);
    }
    // A plan of one dispatch has no other way to learn of a descent in an earlier sheaf.
    for (var earlier = 0u; earlier < select(0u, first_segment, params.sheaves.is_alone != 0u); earlier += WORKGROUP) {
        if stored_offset(earlier + rank + 1u) < stored_offset(earlier + rank) {
            atomicMin(&first_descent, 0u);
        }
    }
    workgroupBarrier();
    last_ascending = atomicLoad(&first_descent);
    if params.sheaves.finds_descent != 0u && last_ascending == rank {
        atomicMax(&scratch[params.descent], ~(params.first_line + first_segment + rank));
    }
}

fn open_sheaf(sheaf: u32, group: u32, rank: u32) -> Part {
    first_segment = sheaf * WORKGROUP;
    load_offsets(rank);
    let start = offset_in_sheaf(0u);
    let end = offset_in_sheaf(WORKGROUP);
    let own = member_segment(rank);
    if !is_share(group) {
        let is_mine = end - start <= TILE && is_own(start);
        return Part(Stretch(start, select(start, end, is_mine)), is_mine, own);
    }
    // What lies before a sheaf's first multiple of TILE goes with that.
    let lowest = share_start(group);
    var part = Part(Stretch(start, min(end, lowest + SHARE)), start + TILE > lowest, own);
    if !part.is_first {
        let piece = piece_over(segment_over(lowest), lowest);
        part.pieces.start = select(piece.end, lowest, piece.start == lowest);
    }
    return part;
}

// Both are uniform.
struct Next {
    length: u32,
    is_last: bool,
}

// The stretch of `part` that begins at `start`, which is empty if none does. It holds barriers.
fn next_stretch(part: Part, start: u32, rank: u32) -> Next {
    // The segment that holds the last piece, or the first that does not fit, tells the others.
    let probe = min(start + TILE, part.pieces.end - 1u);
    let piece = piece_over(part.own, probe);
    let end = select(piece.start, piece.end, piece.end <= start + TILE);
    let has_more = start < part.pieces.end;
    let word = select(1u, 2u * (end - start) + u32(end >= part.pieces.end), has_more) * WORKGROUP + rank;
    let sent = broadcast(word, select(rank == 0u, probe - part.own.first < part.own.length, has_more));
    latest_member = sent % WORKGROUP;
    let told = sent / WORKGROUP;
    return Next(told / 2u, told % 2u == 1u);
}
