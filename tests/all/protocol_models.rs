//! Models of the protocols in `shaders/grid`, which loom runs under every ordering that relaxed atomics allow.
//!
//! A thread stands for a workgroup. Each checks its result itself, before any join, since a join would order
//! what WGSL does not. Each protocol also has a weakened twin, which must fail the same check.

use loom::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

const RECOMPUTED: u32 = 1;
const OWN: u32 = 2;

fn tile_total(tile: usize) -> u32 {
    [0x1111_0001, 0x0222_0020, 0x0033_0300][tile]
}

/// Associative, and not commutative: the upper half scales and the lower one shifts.
fn combine(left: u32, right: u32) -> u32 {
    let (scale, shift) = (right >> 16, right & 0xffff);
    ((left >> 16) * scale) << 16 | ((left & 0xffff) * scale + shift) & 0xffff
}

fn total_before(end: usize) -> Option<u32> {
    (0..end).map(tile_total).reduce(combine)
}

/// Two words, each with a state above 16 bits of payload, as in `publish.wgsl`.
#[derive(Default)]
struct Slot([AtomicU32; 2]);

impl Slot {
    fn publish(&self, state: u32, value: u32) {
        self.0[0].fetch_max(state << 16 | value & 0xffff, Relaxed);
        self.0[1].fetch_max(state << 16 | value >> 16, Relaxed);
    }

    /// The state of each word, and the value that they make.
    fn read(&self) -> ([u32; 2], u32) {
        let [low, high] = self.0.each_ref().map(|word| word.load(Relaxed));
        ([low >> 16, high >> 16], low & 0xffff | high << 16)
    }

    fn published(&self, patience: usize) -> Option<(u32, u32)> {
        let mut attempts = (0..patience).map(|_| self.read());
        attempts.find(|([low, high], _)| low == high && *low != 0).map(|([state, _], value)| (state, value))
    }
}

#[derive(Default)]
struct Scratch {
    tickets: AtomicU32,
    slots: [Slot; 4],
}

/// How often, over all orderings, each thing happened. loom does not see these counters.
#[derive(Debug, Default)]
struct Tally {
    right: AtomicUsize,
    wrong: AtomicUsize,
    read: AtomicUsize,
    recomputed: AtomicUsize,
}

fn note(counter: &AtomicUsize) {
    counter.fetch_add(1, Relaxed);
}

impl Tally {
    fn check(&self, is_right: bool) {
        note(if is_right { &self.right } else { &self.wrong });
    }

    #[track_caller]
    fn assert_sound(&self) {
        let happened = [&self.right, &self.wrong, &self.read, &self.recomputed].map(|count| count.load(Relaxed) > 0);
        assert_eq!(happened, [true, false, true, true], "{self:?}");
    }

    #[track_caller]
    fn assert_unsound(&self) {
        assert!(self.right.load(Relaxed) > 0 && self.wrong.load(Relaxed) > 0, "{self:?}");
    }
}

/// Runs `workgroup` once for each of `tiles`, at once, in every ordering with up to so many preemptions.
fn explore(
    tiles: usize,
    preemptions: Option<usize>,
    workgroup: impl Fn(&Scratch, usize, &Tally) + Copy + Send + Sync + 'static,
) -> Arc<Tally> {
    let tally = Arc::new(Tally::default());
    let (mut model, shared) = (loom::model::Builder::new(), tally.clone());
    model.preemption_bound = preemptions;
    model.check(move || {
        let scratch = Arc::new(Scratch::default());
        for group in 1..tiles {
            let (scratch, tally) = (scratch.clone(), shared.clone());
            loom::thread::spawn(move || workgroup(&scratch, group, &tally));
        }
        workgroup(&scratch, 0, &shared);
    });
    tally
}

/// `last_block.wgsl`, where `fetch` gets the total of a tile.
fn last_block(tiles: usize, preemptions: Option<usize>, fetch: fn(&Slot, usize, &Tally) -> u32) -> Arc<Tally> {
    explore(tiles, preemptions, move |scratch, tile, tally| {
        scratch.slots[tile].publish(OWN, tile_total(tile));
        if scratch.tickets.fetch_add(1, Relaxed) as usize == tiles - 1 {
            let totals = (0..tiles).map(|tile| fetch(&scratch.slots[tile], tile, tally));
            tally.check(totals.reduce(combine) == total_before(tiles));
        }
    })
}

#[test]
fn the_last_block_is_right_in_every_ordering() {
    for tiles in [2, 3] {
        let fetch = |slot: &Slot, tile, tally: &Tally| {
            let published = slot.published(2);
            note(if published.is_some() { &tally.read } else { &tally.recomputed });
            published.map_or_else(|| tile_total(tile), |(_, total)| total)
        };
        last_block(tiles, (tiles > 2).then_some(2), fetch).assert_sound();
    }
}

#[test]
fn the_textbook_last_block_trusts_the_counter_and_is_wrong() {
    last_block(2, None, |slot, _, _| slot.read().1).assert_unsound();
}

/// How a workgroup reads a slot.
type Read = fn(&Slot) -> Option<(u32, u32)>;

/// `look_back.wgsl` with groups of two. The last slot holds the node over the first two tiles.
///
/// A total that is recomputed differs by `drift`, as another copy of the code may round otherwise. Then either copy
/// is right, but a value torn between them is not.
fn look_back(tiles: usize, preemptions: Option<usize>, drift: u32, published: Read) -> Arc<Tally> {
    explore(tiles, preemptions, move |scratch, _, tally| {
        let read = |slot: usize| {
            let found = published(&scratch.slots[slot]);
            note(if found.is_some() { &tally.read } else { &tally.recomputed });
            found.map(|(_, value)| value)
        };
        let total_of = |tile: usize| {
            read(tile).unwrap_or_else(|| {
                scratch.slots[tile].publish(RECOMPUTED, tile_total(tile) ^ drift);
                tile_total(tile) ^ drift
            })
        };
        let copies = |tile: usize| [tile_total(tile), tile_total(tile) ^ drift];

        let tile = scratch.tickets.fetch_add(1, Relaxed) as usize;
        scratch.slots[tile].publish(OWN, tile_total(tile));
        if tile == 1 {
            let before = total_of(0);
            scratch.slots[3].publish(OWN, combine(before, tile_total(1)));
            tally.check(copies(0).contains(&before));
        } else if tile == 2 {
            let before = read(3).unwrap_or_else(|| {
                let node = combine(total_of(0), total_of(1));
                if drift == 0 {
                    scratch.slots[3].publish(RECOMPUTED, node);
                }
                node
            });
            tally.check(copies(0).iter().any(|&a| copies(1).iter().any(|&b| combine(a, b) == before)));
        }
    })
}

/// It changes both words.
const DRIFT: u32 = 0x0100_0100;

#[test]
fn look_back_is_right_in_every_ordering_and_never_waits() {
    look_back(2, None, 0, |slot| slot.published(2)).assert_sound();
    // It takes three tiles for one to need a node of the next level, or to read what another recomputed.
    for drift in [0, DRIFT] {
        look_back(3, Some(1), drift, |slot| slot.published(1)).assert_sound();
    }
}

#[test]
fn a_look_back_that_lets_the_words_states_differ_is_wrong() {
    let published = |slot: &Slot| Some(slot.read()).filter(|(states, _)| !states.contains(&0)).map(|(s, v)| (s[0], v));
    look_back(3, Some(1), DRIFT, published).assert_unsound();
}

const COUNTED: u32 = 1;
const ENDED: u32 = 2;

/// `digit_offsets.wgsl` for one digit. A workgroup reads a tile's report, as a state and a count, through `report`.
fn digit_offsets(tiles: usize, publish: fn(&Slot, u32, u32), report: fn(&Slot) -> (u32, u32)) -> Arc<Tally> {
    explore(tiles, (tiles > 2).then_some(2), move |scratch, _, tally| {
        let (tile, count_of) = (scratch.tickets.fetch_add(1, Relaxed) as usize, |tile: usize| 1 << (4 * tile));
        publish(&scratch.slots[tile], COUNTED, count_of(tile));
        let mut before = 0;
        for (earlier, slot) in scratch.slots[..tile].iter().enumerate().rev() {
            let (state, mut count) = report(slot);
            note(if state == 0 { &tally.recomputed } else { &tally.read });
            if state == 0 {
                count = count_of(earlier);
                publish(slot, COUNTED, count);
            }
            before += count;
            if state == ENDED {
                break;
            }
        }
        publish(&scratch.slots[tile], ENDED, before + count_of(tile));
        tally.check(before == (0..tile).map(count_of).sum::<u32>());
    })
}

#[test]
fn a_sorts_look_back_is_right_in_every_ordering_and_never_waits() {
    let publish = |slot: &Slot, state: u32, count: u32| _ = slot.0[0].fetch_max(state << 30 | count, Relaxed);
    let report = |slot: &Slot| {
        let word = slot.0[0].load(Relaxed);
        (word >> 30, word % (1 << 30))
    };
    for tiles in [2, 3] {
        digit_offsets(tiles, publish, report).assert_sound();
    }
}

#[test]
fn a_sorts_look_back_with_the_state_beside_the_count_is_wrong() {
    let publish = |slot: &Slot, state, count| {
        slot.0[1].store(count, Relaxed);
        slot.0[0].store(state, Relaxed);
    };
    digit_offsets(2, publish, |slot| (slot.0[0].load(Relaxed), slot.0[1].load(Relaxed))).assert_unsound();
}
