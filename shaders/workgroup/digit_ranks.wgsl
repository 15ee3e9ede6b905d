// Finds where each key of a tile goes in a stable sort of that tile by one digit.
//
// A team of up to 32 invocations holds adjacent keys, as LEAVES rows of one key a member. In each row the members with
// equal digits find each other, and add their number to the team's counter of that digit. What the counter held before
// gives them their ranks. A scan of all the counters, by digit and then by team, turns the ranks into places.
//
// Members find each other by a ballot for each bit of the digit, as in "GPU Multisplit" (Ashkiani, Davidson, Meyer and
// Owens, 2016). Without subgroups, or with very narrow ones, each sets its bit in a word for its digit.

import keys::pass::DIGITS;
import sizes::{LEAVES, SUBGROUPS, TILE, WORKGROUP};
import workgroup::sums::sum_across;

// A mark holds a key's digit above its rank or place. An absent key has only this bit.
const DIGIT_SHIFT = 16u;
const PLACE = 0xffffu;
const ABSENT = DIGITS << DIGIT_SHIFT;

alias Marks = array<u32, LEAVES>;

// An invocation sees to so many consecutive digits.
const OWN_DIGITS = DIGITS / WORKGROUP;

alias Counts = array<u32, OWN_DIGITS>;

const WIDEST_TEAM = min(32u, WORKGROUP);
const MOST_TEAMS = 16u;
// Two teams share the word of a digit's counters. The words of members' bits follow those of the widest teams.
const FIRST_BITS = (WORKGROUP / WIDEST_TEAM + 1u) / 2u * DIGITS;
const BITS_END = FIRST_BITS + WORKGROUP / WIDEST_TEAM * DIGITS;

// Holds the counters, and afterwards a word of each key.
var<workgroup> stage: array<atomic<u32>, max(TILE, max(BITS_END, MOST_TEAMS / 2u * DIGITS))>;

fn takes_ballots(lanes: u32) -> bool {
    return SUBGROUPS && lanes > 1u && lanes * MOST_TEAMS >= WORKGROUP;
}

fn team_size(lanes: u32) -> u32 {
    return select(WIDEST_TEAM, min(lanes, WIDEST_TEAM), takes_ballots(lanes));
}

// The index in the tile of an invocation's key in row `row`.
fn index_of(row: u32, rank: u32, lanes: u32) -> u32 {
    let member = rank & (team_size(lanes) - 1u);
    return (rank - member) * LEAVES + row * team_size(lanes) + member;
}

struct Team {
    member: u32,
    // The word of its counter of digit 0, and where in that word it lies.
    counters: u32,
    shift: u32,
}

fn team_of(rank: u32, lanes: u32) -> Team {
    let number = rank >> firstTrailingBit(team_size(lanes));
    return Team(rank & (team_size(lanes) - 1u), number / 2u * DIGITS, number % 2u * 16u);
}

fn digit_in(mark: u32) -> u32 {
    return (mark >> DIGIT_SHIFT) % DIGITS;
}

fn counter_of(team: Team, mark: u32) -> u32 {
    return (atomicLoad(&stage[team.counters + digit_in(mark)]) >> team.shift) & PLACE;
}

// The members for which `holds` is true. A subgroup of over 32 lanes is several teams.
fn team_ballot(holds: bool, lane: u32, lanes: u32) -> u32 {
    let all = subgroupBallot(holds);
    if lanes <= 32u {
        return all.x;
    }
    let pair = select(all.xy, all.zw, lane >= 64u);
    return select(pair.x, pair.y, lane % 64u >= 32u);
}

fn rank_by_ballots(mark: u32, team: Team, lane: u32, lanes: u32) -> u32 {
    var peers = team_ballot(mark != ABSENT, lane, lanes);
    @unroll for (var bit = 0u; bit < firstLeadingBit(DIGITS); bit++) {
        let is_set = (mark & (1u << (DIGIT_SHIFT + bit))) != 0u;
        let alike = team_ballot(is_set, lane, lanes);
        peers &= select(~alike, alike, is_set);
    }
    let leader = select(firstTrailingBit(peers), team.member, mark == ABSENT);
    var held = 0u;
    if team.member == leader && mark != ABSENT {
        held = atomicAdd(&stage[team.counters + digit_in(mark)], countOneBits(peers) << team.shift);
    }
    let before = (subgroupShuffle(held, lane - team.member + leader) >> team.shift) & PLACE;
    // Nothing else orders this addition before that of the next row's leader, which is another invocation.
    workgroupBarrier();
    return before + countOneBits(peers & ((1u << team.member) - 1u));
}

// Setting a bit and clearing it are both toggles, so one row's clearing needs no barrier before the next row's setting.
fn rank_by_bits(mark: u32, team: Team, rank: u32) -> u32 {
    let word = FIRST_BITS + rank / WIDEST_TEAM * DIGITS + digit_in(mark);
    let own = u32(mark != ABSENT) << team.member;
    atomicXor(&stage[word], own);
    workgroupBarrier();
    let peers = atomicLoad(&stage[word]);
    let before = counter_of(team, mark);
    workgroupBarrier();
    atomicXor(&stage[word], own);
    if own != 0u && firstTrailingBit(peers) == team.member {
        atomicAdd(&stage[team.counters + digit_in(mark)], countOneBits(peers) << team.shift);
    }
    return before + countOneBits(peers & ((1u << team.member) - 1u));
}

fn counter_words(lanes: u32) -> u32 {
    return ((WORKGROUP >> firstTrailingBit(team_size(lanes))) + 1u) / 2u * DIGITS;
}

// Gives each of `digits`, which are marks with no rank yet, its rank within its team. It ends with a barrier.
fn rank_in_teams(digits: Marks, rank: u32, lanes: u32) -> Marks {
    for (var first = 0u; first < select(BITS_END, counter_words(lanes), takes_ballots(lanes)); first += WORKGROUP) {
        atomicStore(&stage[first + rank], 0u);
    }
    workgroupBarrier();
    let team = team_of(rank, lanes);
    var marks = digits;
    @if(SUBGROUPS) if takes_ballots(lanes) {
        @unroll for (var row = 0u; row < LEAVES; row++) {
            let ranked = marks[row] | rank_by_ballots(marks[row], team, rank & (lanes - 1u), lanes);
            marks[row] = select(ranked, ABSENT, marks[row] == ABSENT);
        }
        return marks;
    }
    // The marks rotate, which keeps them in registers and the code short.
    for (var turn = 0u; turn < LEAVES; turn++) {
        let ranked = select(marks[0] | rank_by_bits(marks[0], team, rank), ABSENT, marks[0] == ABSENT);
        @unroll for (var row = 0u; row < LEAVES - 1u; row++) {
            marks[row] = marks[row + 1u];
        }
        marks[LEAVES - 1u] = ranked;
    }
    workgroupBarrier();
    return marks;
}

// How many keys of the tile have each of the invocation's digits.
fn own_counts(rank: u32, lanes: u32) -> Counts {
    var counts: Counts;
    for (var first = 0u; first < counter_words(lanes); first += DIGITS) {
        @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
            let both = atomicLoad(&stage[first + rank * OWN_DIGITS + j]);
            counts[j] += (both & PLACE) + (both >> 16u);
        }
    }
    return counts;
}

struct Starts {
    own: Counts,
    total: u32,
}

// The exclusive scan of all digits' counts. It holds barriers.
fn starts_of(counts: Counts, rank: u32) -> Starts {
    var starts: Starts;
    var sum = 0u;
    @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
        starts.own[j] = sum;
        sum += counts[j];
    }
    let sums = sum_across(sum, rank);
    @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
        starts.own[j] += sums.before;
    }
    starts.total = sums.total;
    return starts;
}

// Turns ranks into places, given where the invocation's digits start in the sorted tile. `stage` is then free.
fn with_places(ranked: Marks, starts: Counts, rank: u32, lanes: u32) -> Marks {
    var next = starts;
    for (var first = 0u; first < counter_words(lanes); first += DIGITS) {
        @unroll for (var j = 0u; j < OWN_DIGITS; j++) {
            let word = first + rank * OWN_DIGITS + j;
            let both = atomicLoad(&stage[word]);
            atomicStore(&stage[word], next[j] | ((next[j] + (both & PLACE)) << 16u));
            next[j] += (both & PLACE) + (both >> 16u);
        }
    }
    workgroupBarrier();
    var marks = ranked;
    @unroll for (var row = 0u; row < LEAVES; row++) {
        marks[row] += counter_of(team_of(rank, lanes), marks[row]);
    }
    workgroupBarrier();
    return marks;
}
