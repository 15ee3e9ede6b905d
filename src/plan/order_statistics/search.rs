//! The digits of one radix select, and its scratch words.

use crate::plan::core::{Dispatch, Planner};
use crate::wgsl::NONE;

/// The counters of a workgroup, as a power of two: see `shaders/order_statistics/round.wgsl`.
const COUNTER_BITS: u32 = 12;
/// No digit is narrower unless the key has no more, so there is at most a round for each byte.
const NARROWEST_DIGIT: u32 = 8;
/// A span has room to keep one in so many of its elements apart.
const KEPT_SHARE: u64 = 8;

/// The widths of a key's digits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Digits {
    first: u32,
    later: u32,
    all: u32,
}

impl Digits {
    /// For keys of `all` bits. A histogram has no more counters than half a `span` has elements.
    pub fn new(all: u32, span: u64, targets: u32) -> Self {
        let first = (span / 2).max(1).ilog2().clamp(NARROWEST_DIGIT, COUNTER_BITS).min(all);
        let widest = first.min(COUNTER_BITS - targets.next_power_of_two().ilog2());
        let rest = all - first;
        Self { first, later: rest.div_ceil(rest.div_ceil(widest).max(1)).max(1), all }
    }

    pub fn rounds(self) -> u32 {
        1 + (self.all - self.first).div_ceil(self.later)
    }

    fn counters(self, round: u32, targets: u32) -> u64 {
        if round == 0 { 1 << self.first } else { u64::from(targets) << self.later }
    }
}

/// How the lines of a search are dealt to workgroups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LineSize {
    /// One to a workgroup.
    Medium,
    /// In spans of so many elements.
    Long(u64),
}

/// The search for some targets in each of some lines.
///
/// A line's scratch words are its state, and a word for each span. A long line then has its histograms. A top-k picks in
/// the dispatch that counts the next digit, so it has two states and each round's histograms apart, and then its tallies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    pub size: LineSize,
    pub targets: u32,
    pub finds_top: bool,
    pub digits: Digits,
    pub spans: u64,
    /// The first word of the first line.
    pub start: u32,
    /// That of the elements that spans keep apart, and how many each may.
    pool: u32,
    room: u64,
}

impl Search {
    /// It has no scratch words yet, and keeps nothing apart.
    pub fn new(size: LineSize, length: u64, (targets, finds_top): (u32, bool), digits: Digits) -> Self {
        let spans = if let LineSize::Long(span) = size { length.div_ceil(span).max(1) } else { 1 };
        Self { size, targets, finds_top, digits, spans, start: 0, pool: 0, room: 0 }
    }

    /// The same for no more targets than that.
    pub fn seeking(self, targets: u64) -> Self {
        Self { targets: targets as u32, ..self }
    }

    pub fn starting_at(self, start: u32) -> Self {
        Self { start, ..self }
    }

    /// Reserves the words of so many lines of `length` elements, each of which has `words`.
    pub fn reserved(self, planner: &mut Planner, lines: u64, length: u64, words: u32) -> Self {
        let span = if let LineSize::Long(span) = self.size { span } else { length };
        let each = lines * self.spans * u64::from(words + u32::from(self.finds_top));
        // Quantiles keep nothing in their last round, and nothing is known in the first.
        let is_useful = planner.platform.tuning().striped && self.digits.rounds() > 2 - u32::from(self.finds_top);
        let room = if is_useful { (span / KEPT_SHARE).min(planner.limits.binding_bytes / 16 / each) } else { 0 };
        Self { start: planner.scratch(lines * self.line_words()), pool: planner.scratch(each * room), room, ..self }
    }

    /// Whether each dispatch begins with the pick of the round before.
    pub fn picks_first(self) -> bool {
        self.finds_top && self.size != LineSize::Medium
    }

    fn state_words(self) -> u64 {
        2 + 4 * u64::from(self.targets)
    }

    fn held(self) -> u64 {
        self.state_words() * (1 + u64::from(self.picks_first()))
    }

    /// Where a round's histograms begin. They begin on a cache line, as each line's words do.
    fn counts(self, round: u32) -> u64 {
        let earlier = (0..round).filter(|_| self.picks_first()).map(|round| self.digits.counters(round, self.targets));
        (self.held() + self.spans).next_multiple_of(32) + earlier.sum::<u64>()
    }

    pub fn line_words(self) -> u64 {
        match self.size {
            LineSize::Medium => self.held() + 1,
            _ if self.picks_first() => (self.counts(self.digits.rounds()) + 2 * self.spans).next_multiple_of(32),
            _ => self.counts(0) + self.digits.counters(0, self.targets).max(self.digits.counters(1, self.targets)),
        }
    }

    /// Sets the parameters of a dispatch of `round`. Those after the last count as further rounds.
    pub fn describe(self, dispatch: Dispatch, round: u32) -> Dispatch {
        let (start, Digits { first, later, all }) = (u64::from(self.start), self.digits);
        let state = |round: u32| start + u64::from(self.picks_first() && round % 2 == 1) * self.state_words();
        let tallies = if self.picks_first() { start + self.counts(self.digits.rounds()) } else { NONE.into() };
        (dispatch.set("digits.first", first).set("digits.later", later).set("digits.all", all))
            .set("round", round)
            .set("rounds", self.digits.rounds())
            .set("targets", self.targets)
            .set("spans", self.spans)
            .set("line_words", self.line_words())
            .set("state", state(round))
            .set("next_state", state(round + 1))
            .set("counts", start + self.counts(round))
            .set("picked_counts", start + self.counts(round.saturating_sub(1)))
            .set("held", start + self.held())
            .set("tallies", tallies)
            .set("pool", self.pool)
            .set("room", self.room)
    }
}
