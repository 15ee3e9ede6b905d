//! The stable radix sort. Its passes move a key of one or two words and one word of payload. Anything else goes by its
//! position.

use super::kernels::Kernels;
use super::moves::{Mover, Origins};
use super::pass::{Digits, Pass, Payload};
use super::sweep::Sweep;
use super::walk::Walk;
use crate::config::platform::Limits;
use crate::op::Sum;
use crate::plan::core::{Count, KeyOrder, Planner, Spec, View};
use crate::plan::scan::Scanner;
use crate::types::Layout;
use crate::wgsl::{LinkedSpec, NONE, Shader};
use crate::{Error, Result, ScanAlgorithm};
use std::ops::Range;

#[derive(Debug)]
pub(crate) struct RadixSort {
    pub mover: Mover,
    words: Kernels,
    long: Option<Kernels>,
    /// On software adapters.
    scan: Option<Scanner>,
}

/// The passes over keys that they can read where they lie. The outputs are dense, within a binding and in different
/// buffers. Each may be its own input.
#[derive(Debug)]
pub(crate) struct Passes {
    pub keys: View,
    pub order: KeyOrder,
    pub bits: Range<u32>,
    /// Keys above it are dropped.
    pub greatest: u32,
    pub payload: Payload,
    pub sorted_keys: Option<View>,
    pub sorted_payload: Option<View>,
}

#[derive(Debug)]
enum Tables {
    Sweep(Sweep),
    Walk(Walk),
}

/// The buffers of one plan's sorts.
#[derive(Debug)]
pub(crate) struct Workspace {
    /// Dropped keys shorten it.
    pub len: Count,
    capacity: u64,
    tables: Tables,
    /// The buffers of an element for each key that are free for reuse.
    planes: Vec<View>,
}

impl Workspace {
    /// A word for each key.
    pub fn plane(&mut self, planner: &mut Planner) -> Result<View> {
        self.plane_of(planner, Layout::WORD)
    }

    pub fn plane_of(&mut self, planner: &mut Planner, layout: Layout) -> Result<View> {
        match self.planes.iter().rposition(|plane| plane.layout.size == layout.size) {
            Some(index) => Ok(self.planes.remove(index)),
            None => planner.temporary_of(Layout { size: layout.size, ..Layout::WORD }, self.capacity),
        }
    }

    pub fn release(&mut self, plane: View) {
        self.planes.push(plane);
    }

    /// Where the first pass of a sort that drops keys put each of its first `digits` digits, and where they end.
    pub fn digit_offsets(&self, digits: u64) -> View {
        match &self.tables {
            Tables::Sweep(sweep) => sweep.starts().part(0, digits + 1),
            Tables::Walk(walk) => walk.starts().part(0, digits + 1),
        }
    }
}

/// Whether passes can read it as a payload where it lies.
pub(crate) fn holds_words(view: View, limits: &Limits) -> bool {
    view.size() == 4 && !view.layout.is_narrow() && view.fits_binding(limits)
}

/// Refuses more elements than one binding has words for.
pub(crate) fn check_sort_len(len: u64, limits: &Limits) -> Result<()> {
    let most = limits.binding_bytes / 4;
    if len <= most {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "this takes a sort of {len} elements, and the device's bindings allow {most}; split the input, or request a \
         higher `max_storage_buffer_binding_size`"
    )))
}

impl RadixSort {
    /// `linked` says how a texture is read, and its operator is not used. Passes can read keys of type `key`, and `u32`.
    pub fn new(linked: LinkedSpec, key: Layout) -> Result<Self> {
        let platform = &linked.platform;
        // A look-back would wait on other workgroups, if briefly, and the table is small.
        let scan =
            || Scanner::new(Spec::of::<u32, _>(&Sum)?.link(platform)?, ScanAlgorithm::ReduceThenScan, true, false);
        Ok(Self {
            words: platform.sort_kernels(if key.size == 4 && key.scalar.is_float() { key } else { Layout::WORD })?,
            long: (key.size == 8).then(|| platform.sort_kernels(key)).transpose()?,
            scan: (!platform.tuning().striped).then(scan).transpose()?,
            mover: Mover::new(linked)?,
        })
    }

    /// Those of the passes, without the mover's.
    pub fn shaders(&self) -> Vec<&Shader> {
        let passes = [&self.words].into_iter().chain(&self.long).flat_map(|own| [&own.count, &own.scatter]);
        passes.chain(self.scan.iter().flat_map(Scanner::shaders)).collect()
    }

    /// Whether passes can read these keys where they lie.
    pub fn takes(&self, keys: View, limits: &Limits) -> bool {
        holds_words(keys, limits) || keys.size() == 8 && self.long.is_some() && keys.fits_binding(limits)
    }

    pub fn workspace(&self, planner: &mut Planner, len: Count) -> Result<Workspace> {
        let capacity = len.capacity;
        check_sort_len(capacity, &planner.limits)?;
        let tables = match self.scan {
            None => Tables::Sweep(Sweep::new(planner, &self.words, capacity)?),
            Some(_) => Tables::Walk(Walk::new(planner, capacity)?),
        };
        Ok(Workspace { len, capacity, tables, planes: Vec::new() })
    }

    /// Writes the positions of numbers of any width, in their order. A key of two words is sorted by each in turn.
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
        let sort = Passes { keys, order, bits, greatest: NONE, payload, sorted_keys: None, sorted_payload: Some(to) };
        self.run(planner, space, sort)?;
        space.release(keys);
        Ok(())
    }

    pub fn run(&self, planner: &mut Planner, space: &mut Workspace, sort: Passes) -> Result<()> {
        let Passes { mut keys, order, greatest, mut payload, .. } = sort;
        let kernels = self.long.as_ref().filter(|_| keys.size() == 8).unwrap_or(&self.words);
        // The outputs serve every other pass, and the first must not write where it reads.
        let is_in_place = sort.sorted_keys.is_some_and(|to| to.overlaps(keys))
            || matches!((payload, sort.sorted_payload), (Payload::Words(from), Some(to)) if to.overlaps(from));
        let digits = Digits::new(sort.bits, is_in_place);
        let mut borrowed = Vec::new();
        for number in 0..digits.passes {
            let later = digits.passes - 1 - number;
            let earlier = std::mem::take(&mut borrowed);
            let mut destination = |output: Option<View>, layout: Layout, is_needed: bool| match output {
                Some(output) if later.is_multiple_of(2) => Ok(Some(output)),
                _ if is_needed => space.plane_of(planner, layout).inspect(|&plane| borrowed.push(plane)).map(Some),
                _ => Ok(None),
            };
            let to_keys = destination(sort.sorted_keys, keys.layout, later > 0)?;
            let to_payload = destination(sort.sorted_payload, Layout::WORD, sort.sorted_payload.is_some())?;
            let (digits, len) = (digits.clone(), space.len);
            let pass = Pass { number, digits, keys, len, order, greatest, payload, to_keys, to_payload };
            match (&space.tables, &self.scan) {
                (Tables::Walk(walk), Some(scan)) => walk.plan(planner, kernels, scan, &pass)?,
                (Tables::Sweep(sweep), _) => sweep.plan(planner, kernels, &pass)?,
                (Tables::Walk(_), None) => unreachable!("a workspace suits its sort"),
            }
            (keys, payload) = (to_keys.unwrap_or(keys), to_payload.map_or(payload, Payload::Words));
            space.planes.extend(earlier);
            if number == 0 && later > 0 && greatest != NONE {
                let digits = 1 << pass.digit().len();
                space.len = planner.live(space.digit_offsets(digits).part(digits, 1), space.capacity)?;
            }
        }
        Ok(())
    }
}
