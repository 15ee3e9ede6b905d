//! Segments on hardware, staged through workgroup memory. `shaders/kernels/segments.wgsl` has the idea.

use super::batch::{Batch, LineOutput, Strides};
use crate::Result;
use crate::plan::core::{Count, Dispatch, Planner, power_of_two_floor, split};
use crate::wgsl::{Assembly, Geometry, LinkedSpec, NONE, Reads, Shader};

/// The tiles of a share. A workgroup searches the offsets once for so many.
const SHARE_TILES: u32 = 4;
/// The most sheaves of a plan of one dispatch, in which each reads the offsets of all before it.
const LONE_SHEAVES: u64 = 16;
/// The most workgroups that join the pieces of long segments.
const JOINING_GROUPS: u64 = 512;
/// The most loop iterations of an invocation for one long segment beside its pieces: rounds, turns and a last fold.
const JOIN_STEPS: u64 = 64;

#[derive(Debug)]
pub(crate) struct Sheaves {
    /// Reduces short segments, unless this is a scan, and the pieces of long ones.
    totals: Shader,
    join: Shader,
    prefixes: Option<Shader>,
    is_exclusive: bool,
    acc_words: u64,
}

/// What the batches of one plan share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    /// The positions of the input that one dispatch owns.
    pub window: u64,
    /// Whether one dispatch does all.
    pub is_alone: bool,
    /// Whether some segment may be longer than a tile.
    pub has_long: bool,
}

/// The scratch words of one batch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counters {
    /// A cleared one, which counts the long segments.
    pub listed: u32,
    /// Whether the batch must find where its offsets descend.
    pub finds_descent: bool,
}

impl Sheaves {
    /// `None` where the operator or the device does better by `shaders/kernels/lines.wgsl`.
    pub fn new(linked: &LinkedSpec, scans: bool, is_exclusive: bool) -> Result<Option<Self>> {
        let Some(geometry) = linked.stretch_geometry() else { return Ok(None) };
        let op = &linked.op;
        let shader = || -> Assembly {
            (linked.reading(Reads::Elements, geometry))
                .with("BY_OFFSETS", true)
                .with("ATOMIC_SCRATCH", true)
                .with("SHARE_TILES", SHARE_TILES)
                .with("LIFT_NEEDS_SEGMENT", op.reads_index || op.reads_segment)
                .with("FINISH_NEEDS_SEGMENT", op.reads_count || op.reads_segment)
                .with("SCANS", scans)
        };
        let prefixes = || {
            (shader().with("WRITES_PREFIXES", true).with("RUNNING", op.is_running))
                .finish("kernels::segments::over_sheaves", "scan of sheaves")
        };
        Ok(Some(Self {
            totals: shader().finish(
                "kernels::segments::over_sheaves",
                if scans { "pieces of sheaves" } else { "totals of sheaves" },
            )?,
            join: shader()
                .finish("kernels::segments::join_pieces", if scans { "sweep pieces" } else { "join pieces" })?,
            prefixes: scans.then(prefixes).transpose()?,
            is_exclusive,
            acc_words: op.acc_words.into(),
        }))
    }

    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        [&self.totals, &self.join].into_iter().chain(&self.prefixes)
    }

    fn tile(&self) -> u64 {
        self.totals.geometry.tile().into()
    }

    fn sheaf(&self) -> u64 {
        self.totals.geometry.workgroup.into()
    }

    fn share(&self) -> u64 {
        u64::from(SHARE_TILES) * self.tile()
    }

    /// The most segments of one batch. A dispatch has as many workgroups again for its shares.
    pub fn most_segments(&self, planner: &Planner) -> u64 {
        let by_loops = planner.platform.loop_budget() / 2 * JOINING_GROUPS;
        (u64::from(planner.limits.workgroups) / 2).min(by_loops) * self.sheaf()
    }

    /// `None` if a binding is too small for a share of `ranges`, or for the totals of `length` elements' pieces.
    pub fn schedule(&self, planner: &Planner, ranges: &[Strides], length: u64, segments: u64) -> Option<Schedule> {
        let (limits, tiles) = (&planner.limits, length / self.tile());
        let reach = ranges.iter().map(|strides| strides.reach(limits)).fold(u64::MAX, u64::min);
        // A piece may begin a tile before a window, or end a tile after it.
        let room = if reach >= length { u64::MAX } else { reach.saturating_sub(2 * self.tile()) };
        let window = (room / self.share()).min(power_of_two_floor(u64::from(limits.workgroups) / 2)) * self.share();
        let join_steps = tiles.div_ceil(JOINING_GROUPS) * JOIN_STEPS + 2 * tiles / self.tile();
        let fits = 4 * tiles * (2 * self.acc_words + 1) <= limits.binding_bytes / 2
            && join_steps <= planner.platform.loop_budget() / 2;
        let has_long = length > self.tile();
        let is_alone = !has_long && segments <= LONE_SHEAVES * self.sheaf();
        (window > 0 && fits).then_some(Schedule { window, is_alone, has_long })
    }

    pub fn plan_batch(
        &self,
        planner: &mut Planner,
        batch: &Batch,
        schedule: Schedule,
        counters: Counters,
    ) -> Result<()> {
        let (length, limits, tile) = (batch.length.capacity, planner.limits, self.tile());
        let (totals, list) = (planner.scratch(2 * length / tile * self.acc_words), planner.scratch(length / tile));
        let within = |shader: &Shader, (first, count): (u64, u64)| {
            let bound = first.saturating_sub(tile)..length.min(first + count + tile);
            (batch.read((batch.describe)(Dispatch::new(shader, 0u32)), &bound, &limits))
                .set("offsets.input_length", batch.length)
                .set("lines", batch.lines)
                .set("output.is_exclusive", self.is_exclusive)
                .set("work.first_position", first)
                .set("work.end_position", if first + count >= length { NONE.into() } else { first + count })
                .set("pyramid.start", totals)
                .set("sheaves.list", list)
                .set("sheaves.listed", counters.listed)
                .set("sheaves.is_alone", schedule.is_alone)
        };
        let sheaves = batch.lines.div_ceil(self.sheaf());
        let shares = |(first, count): (u64, u64)| match schedule.has_long {
            true => batch.length.window(first, count).div_ceil(self.share()),
            false => Count::from(0u32),
        };
        let over_shares = |shader, window| within(shader, window).groups(shares(window)).set("sheaves.shares", NONE);
        let over_all = |planner: &mut Planner, shader, window| {
            let (all, shares) = (within(shader, window), shares(window));
            if counters.finds_descent || shares.is_live() || sheaves.is_live() {
                let short = all.groups(sheaves).set("sheaves.shares", 0u32);
                planner.push(short.set("sheaves.finds_descent", counters.finds_descent))?;
                return planner.push(over_shares(shader, window));
            }
            planner.push(all.groups((shares.capacity + sheaves.capacity).into()).set("sheaves.shares", shares))
        };
        let windows = || split(length.max(1), schedule.window);

        for window in windows() {
            match batch.output {
                LineOutput::Totals(_) => over_all(planner, &self.totals, window)?,
                LineOutput::Prefixes(_) => planner.push(over_shares(&self.totals, window))?,
            }
        }
        if schedule.has_long || counters.finds_descent {
            let groups = (length / tile).max(sheaves.capacity).clamp(1, JOINING_GROUPS.min(limits.workgroups.into()));
            planner.push(within(&self.join, (0, 0)).groups(groups.into()).set("work.items", groups))?;
        }
        self.prefixes.iter().try_for_each(|shader| windows().try_for_each(|window| over_all(planner, shader, window)))
    }
}

impl LinkedSpec {
    /// One leaf an invocation, and a slot of workgroup memory for each element.
    fn stretch_geometry(&self) -> Option<Geometry> {
        let tuning = self.platform.tuning();
        let packet = self.packet().filter(|_| self.can_bind_vectors(3));
        let mut geometry = Geometry { packet, leaf: tuning.stretch_leaf, ..self.platform.plain_geometry() };
        // A stretch needs up to 32 more slots for alignment, and the sheaf's offsets lie beside them.
        while self.spare_words(geometry.tile() + 32) < geometry.workgroup + 1 + SHARE_TILES {
            match geometry.leaf {
                ..=4 => geometry.workgroup /= 2,
                _ => geometry.leaf /= 2,
            }
            if geometry.workgroup < SHARE_TILES {
                return None;
            }
        }
        // A leaf's loads of wide elements would not stay in registers.
        (self.is_light() && self.op.in_words <= 8).then_some(geometry)
    }
}
