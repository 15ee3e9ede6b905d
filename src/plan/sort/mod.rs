//! The stable radix sort. Its passes move one word of key and one of payload: anything wider goes by its position,
//! and a key of two words is sorted by each in turn.

pub(crate) mod kernels;
pub(crate) mod moves;

use crate::config::platform::Limits;
use crate::op::Sum;
use crate::plan::core::{Count, Dispatch, KeyOrder, Planner, Source, Spec, View};
use crate::plan::scan::Scanner;
use crate::wgsl::{Binding, LinkedSpec, NONE, Shader};
use crate::{Error, Order, Result, ScanAlgorithm};
use kernels::DIGIT_BITS;
use moves::{Mover, Origins};
use std::ops::Range;

const DIGITS: u64 = 1 << DIGIT_BITS;

#[derive(Debug)]
pub(crate) struct Sorter {
    pub mover: Mover,
    count: Shader,
    scan: Scanner,
    scatter: Shader,
}

/// What to sort by, and what to write.
#[derive(Debug)]
pub(crate) struct Sorting {
    pub keys: View,
    pub len: Count,
    pub order: Order,
    /// Of the keys' own width.
    pub bits: Range<u32>,
    pub sorted_keys: Option<View>,
    pub positions: Option<View>,
    /// Each range that moves with the keys, and where it goes.
    pub carried: Vec<(View, View)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Payload {
    Nothing,
    Positions,
    Words(View),
}

/// The passes over one word of each key. All its ranges fit a binding, and the outputs are dense and in different buffers.
#[derive(Debug)]
pub(crate) struct WordSort {
    pub keys: View,
    pub order: KeyOrder,
    pub bits: Range<u32>,
    /// Keys above it are dropped.
    pub greatest: u32,
    pub payload: Payload,
    pub sorted_keys: Option<View>,
    pub sorted_payload: Option<View>,
}

/// The buffers of one plan's sorts, each with a word for every key.
#[derive(Debug)]
pub(crate) struct Workspace {
    /// Dropped keys shorten it.
    pub len: Count,
    capacity: u64,
    spans: u64,
    counts: View,
    places: View,
    /// The buffers of a word a key that are free for reuse.
    planes: Vec<View>,
}

impl Workspace {
    pub fn plane(&mut self, planner: &mut Planner) -> Result<View> {
        self.planes.pop().map_or_else(|| planner.temporary(self.capacity), Ok)
    }

    pub fn release(&mut self, plane: View) {
        self.planes.push(plane);
    }

    /// Where the passes write an output: straight to `wanted` if that is dense words in another buffer than `other`.
    fn landing(&mut self, planner: &mut Planner, wanted: View, other: Option<View>) -> Result<View> {
        let is_apart = other.is_none_or(|other| other.buffer != wanted.buffer);
        if wanted.stride == 4 && holds_words(wanted, &planner.limits) && is_apart {
            Ok(wanted)
        } else {
            self.plane(planner)
        }
    }

    /// Where the last pass put each of its first `digits` digits, and where they end.
    pub fn digit_offsets(&self, digits: u64) -> View {
        View { stride: 4 * self.spans, ..self.places }.part(0, digits + 1)
    }
}

/// Whether passes can read it where it lies.
pub(crate) fn holds_words(view: View, limits: &Limits) -> bool {
    view.size() == 4 && !view.layout.is_narrow() && view.fits_binding(limits)
}

/// As few digits as cover `bits`, of even widths. No bits make one empty digit.
fn digits(bits: Range<u32>) -> Vec<Range<u32>> {
    let passes = (bits.len() as u32).div_ceil(DIGIT_BITS).max(1);
    let edge = |pass: u32| bits.start + bits.len() as u32 * pass / passes;
    (0..passes).map(|pass| edge(pass)..edge(pass + 1)).collect()
}

impl Sorter {
    /// `linked` says how a texture is read. Its operator is not used.
    pub fn new(linked: LinkedSpec) -> Result<Self> {
        let platform = &linked.platform;
        // A look-back would wait on other workgroups, if briefly, and the table is small.
        let scan = Scanner::new(Spec::of::<u32, _>(&Sum)?.link(platform)?, ScanAlgorithm::ReduceThenScan, true, false)?;
        Ok(Self {
            count: platform.sort_pass("count_digits")?,
            scan,
            scatter: platform.sort_pass("scatter")?,
            mover: Mover::new(linked)?,
        })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [&self.count, &self.scatter].into_iter().chain(self.scan.shaders()).chain(self.mover.shaders()).collect()
    }

    /// Refuses more elements than one binding has words for.
    pub fn check_len(len: u64, limits: &Limits) -> Result<()> {
        let most = limits.binding_bytes / 4;
        if len <= most {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "this takes a sort of {len} elements, and the device's bindings allow {most}; split the input, or request a \
             higher `max_storage_buffer_binding_size`"
        )))
    }

    pub fn workspace(&self, planner: &mut Planner, len: Count) -> Result<Workspace> {
        let (tuning, limits, capacity) = (planner.platform.tuning(), planner.limits, len.capacity);
        Self::check_len(capacity, &limits)?;
        let spans = match tuning.striped {
            true => capacity.div_ceil(self.scatter.geometry.tile().into()).min(tuning.sort_spans.into()),
            false => capacity.div_ceil(tuning.sort_spans.into()),
        };
        let spans = spans.min(limits.workgroups.into()).min((limits.binding_bytes / 4 - 4) / DIGITS).max(1);
        let (counts, places) = (planner.temporary(DIGITS * spans + 1)?, planner.temporary(DIGITS * spans + 1)?);
        Ok(Workspace { len, capacity, spans, counts, places, planes: Vec::new() })
    }

    pub fn plan(&self, planner: &mut Planner, sorting: &Sorting) -> Result<()> {
        let (limits, len, keys) = (planner.limits, sorting.len, sorting.keys);
        let space = &mut self.workspace(planner, len)?;
        let order = KeyOrder::of(keys.layout.scalar, sorting.order == Order::Descending);
        let is_direct = holds_words(keys, &limits);
        let sorted_keys =
            sorting.sorted_keys.filter(|_| is_direct).map(|view| space.landing(planner, view, None)).transpose()?;
        let mut gathered = sorting.carried.clone();
        gathered.extend(sorting.sorted_keys.filter(|_| !is_direct).map(|to| (keys, to)));
        let (payload, wanted) = match (&gathered[..], sorting.positions) {
            ([], None) => (Payload::Nothing, None),
            (&[(from, to)], None) if is_direct && holds_words(from, &limits) => (Payload::Words(from), Some(to)),
            (_, positions) => (Payload::Positions, positions),
        };
        let sorted_payload = match (payload, wanted) {
            (Payload::Nothing, _) => None,
            (_, Some(wanted)) => Some(space.landing(planner, wanted, sorted_keys)?),
            (_, None) => Some(space.plane(planner)?),
        };
        let bits = sorting.bits.clone();
        match sorted_payload.filter(|_| !is_direct) {
            Some(positions) => self.sort_numbers(planner, space, (keys, order), bits, positions)?,
            None => {
                let sort = WordSort { keys, order, bits, greatest: NONE, payload, sorted_keys, sorted_payload };
                self.sort_word(planner, space, sort)?;
            }
        }
        for (landed, wanted) in [(sorted_keys, sorting.sorted_keys), (sorted_payload, wanted)] {
            if let Some((landed, wanted)) = landed.zip(wanted).filter(|(landed, wanted)| landed != wanted) {
                self.mover.gather(planner, landed, Origins::at(None, len), wanted)?;
            }
        }
        if matches!(payload, Payload::Positions) {
            let origins = Origins::at(sorted_payload, len);
            gathered.into_iter().try_for_each(|(from, to)| self.mover.gather(planner, from, origins, to))?;
        }
        Ok(())
    }

    /// Writes the positions of numbers of any width, in their order.
    pub fn sort_numbers(
        &self,
        planner: &mut Planner,
        space: &mut Workspace,
        (numbers, order): (View, KeyOrder),
        bits: Range<u32>,
        positions: View,
    ) -> Result<()> {
        // Keys stand at the top of 64 bits.
        let (start, end) = (bits.start + 64 - order.bits(), bits.end + 64 - order.bits());
        let mut words = vec![(false, start.min(32)..end.min(32)), (true, start.max(32) - 32..end.max(32) - 32)];
        words.retain(|(is_high, bits)| !bits.is_empty() || (*is_high && start == end));
        let mut sorted = None;
        for (index, (is_high, bits)) in words.iter().cloned().enumerate() {
            let keys = space.plane(planner)?;
            self.mover.key_words(planner, (numbers, order), is_high, Origins::at(sorted, space.len), keys)?;
            let to = if index + 1 == words.len() { positions } else { space.plane(planner)? };
            self.sort_plane(planner, space, keys, bits, sorted, to)?;
            space.planes.extend(sorted.replace(to));
        }
        Ok(())
    }

    /// Sorts `positions`, or else those from 0 on, by a plane of the workspace, which is then free.
    pub fn sort_plane(
        &self,
        planner: &mut Planner,
        space: &mut Workspace,
        keys: View,
        bits: Range<u32>,
        positions: Option<View>,
        to: View,
    ) -> Result<()> {
        let (order, payload) = (KeyOrder::PLAIN, positions.map_or(Payload::Positions, Payload::Words));
        let sort = WordSort { keys, order, bits, greatest: NONE, payload, sorted_keys: None, sorted_payload: Some(to) };
        self.sort_word(planner, space, sort)?;
        space.planes.push(keys);
        Ok(())
    }

    /// Returns the word that holds how many keys were not dropped.
    pub fn sort_word(&self, planner: &mut Planner, space: &mut Workspace, sort: WordSort) -> Result<View> {
        let (limits, spans, digits) = (planner.limits, space.spans, digits(sort.bits));
        let each = if planner.platform.tuning().striped { 1 } else { self.scatter.geometry.workgroup };
        let (mut keys, mut payload, mut borrowed, mut kept) = (sort.keys, sort.payload, Vec::new(), space.places);
        for (pass, digit) in digits.iter().enumerate() {
            let later = digits.len() - 1 - pass;
            let earlier = std::mem::take(&mut borrowed);
            // The outputs serve every other pass.
            let mut destination = |output: Option<View>, is_needed: bool| match output {
                Some(output) if later % 2 == 0 => Ok(Some(output)),
                _ if is_needed => space.plane(planner).inspect(|&plane| borrowed.push(plane)).map(Some),
                _ => Ok(None),
            };
            let to_keys = destination(sort.sorted_keys, later > 0)?;
            let to_payload = destination(sort.sorted_payload, sort.sorted_payload.is_some())?;

            let (entries, len) = ((spans << digit.len()) + 1, space.len);
            let over = |shader: &Shader, views: Vec<View>| {
                let dispatch =
                    Dispatch::new(shader, spans.div_ceil(each.into())).read(&Source::of(views, len), &limits);
                let dispatch = dispatch.ordered(sort.order).set("spans", spans).set("greatest", sort.greatest);
                dispatch.set("shift", digit.start % 32).set("mask", (1u32 << digit.len()) - 1)
            };
            planner.push(over(&self.count, vec![keys]).whole(Binding::Output, space.counts))?;
            let (counts, places) =
                (Source::of(vec![space.counts.part(0, entries)], entries.into()), space.places.part(0, entries));
            planner.scoped(|planner| self.scan.plan(planner, &counts, places, None, None))?;
            let mut scatter = match payload {
                Payload::Nothing => over(&self.scatter, vec![keys]),
                Payload::Positions => over(&self.scatter, vec![keys]).set("payload", 1u32),
                Payload::Words(words) => over(&self.scatter, vec![keys, words]).set("payload", 2u32),
            };
            if let Some(to) = to_keys {
                scatter = scatter.at_word(Binding::Output, "keys_word", to, &limits).set("writes_keys", true);
                keys = to;
            }
            if let Some(to) = to_payload {
                scatter = scatter.at_word(Binding::SecondOutput, "payload_word", to, &limits);
                payload = Payload::Words(to);
            }
            planner.push(scatter.whole(Binding::Table, places))?;
            space.planes.extend(earlier);
            kept = places.part(entries - 1, 1);
            if pass == 0 && later > 0 && sort.greatest != NONE {
                space.len = planner.live(kept, space.capacity)?;
            }
        }
        Ok(kept)
    }
}
