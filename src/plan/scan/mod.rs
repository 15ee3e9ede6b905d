//! Every prefix of a whole input.

pub(crate) mod carry;
pub(crate) mod kernels;

use crate::config::table::Run;
use crate::plan::core::{Count, Dispatch, Planner, Range, Source, View, most_tiles, power_of_two_floor, split};
use crate::plan::reduce::{Destination, joined, reduce_partials};
use crate::wgsl::{Binding, Geometry, LinkedSpec, NONE, Reads, Shader, SourceKind};
use crate::{Error, Grid, Result, ScanAlgorithm};
use carry::Carry;
use kernels::Writes;

/// Each word of an accumulator costs a look-back two atomics a tile, so wider ones are faster in three passes.
const LOOK_BACK_WORDS: u32 = 8;

/// The pass that writes the results, as single words or, where it can, as vectors.
#[derive(Debug)]
struct LastPass {
    words: Shader,
    vectors: Option<Shader>,
    /// The elements that share a prefix, and how many such tiles a workgroup takes.
    tile: u64,
    tiles_a_group: u32,
}

#[derive(Debug)]
enum Method {
    ReduceThenScan { totals: Shader, upper_totals: Shader, upper_scan: Shader },
    Propagate { tiles: Shader, upper_tiles: Shader, upper_add: Shader },
    LookBack,
}

#[derive(Debug)]
pub(crate) struct Scanner {
    pub linked: LinkedSpec,
    pub in_place: bool,
    exclusive: bool,
    method: Method,
    last: LastPass,
    seed: Shader,
    join: Shader,
}

impl Scanner {
    pub fn new(linked: LinkedSpec, algorithm: ScanAlgorithm, exclusive: bool, in_place: bool) -> Result<Self> {
        let (tuning, op) = (linked.platform.tuning(), &linked.op);
        // A total that is recomputed must have the bits that its owner would have given it.
        let suits_one_pass = op.is_pinned && op.steps == 0 && op.acc_words <= LOOK_BACK_WORDS;
        let algorithm = match algorithm {
            // The others evaluate an element twice, and counts that disagreed would make offsets repeat or skip.
            ScanAlgorithm::Auto if op.exact && op.rounds => ScanAlgorithm::Propagate,
            ScanAlgorithm::Auto if tuning.look_back && suits_one_pass && !in_place => ScanAlgorithm::LookBack,
            ScanAlgorithm::Auto => ScanAlgorithm::ReduceThenScan,
            named => named,
        };
        if in_place {
            Self::check_in_place(&linked, algorithm)?;
        }
        let reads = if in_place { Reads::InPlace } else { Reads::Elements };
        let tile_of = |packet| {
            let walk = linked.across(tuning.scan_workgroup, linked.scan_walk(tuning.scan_tile, packet));
            linked.with_slots(walk, (algorithm == ScanAlgorithm::LookBack).into())
        };
        let (tile, upper) = (tile_of(linked.packet()), tile_of(None));
        let last_pass = |geometry: Geometry, tiles_a_group: u32, shader: &dyn Fn(Writes) -> Result<Shader>| {
            let vectors = linked.fills_vectors(geometry.leaf).then(|| shader(Writes::Vectors)).transpose()?;
            Ok(LastPass {
                words: shader(Writes::Words)?,
                vectors,
                tile: (geometry.tile() / tiles_a_group).into(),
                tiles_a_group,
            })
        };
        let tiled = |writes| linked.scan_tile(reads, writes, tile, algorithm);
        let (method, last) = match algorithm {
            ScanAlgorithm::LookBack => (Method::LookBack, last_pass(tile, 1, &tiled)?),
            ScanAlgorithm::Auto | ScanAlgorithm::ReduceThenScan => {
                let walk = |run: Run| {
                    // A running sum fetches every earlier block for each leaf, so it takes longer ones.
                    let run = Run { leaf: run.leaf << u32::from(linked.op.is_running), ..run };
                    linked.across(tuning.scan_workgroup, linked.scan_walk(run, linked.packet()))
                };
                let (totals, last) = match tuning.scan_run.map(walk) {
                    Some(run) => (
                        linked.run_totals(run)?,
                        last_pass(run, run.workgroup, &|writes| linked.scan_runs(reads, writes, run))?,
                    ),
                    None => (
                        linked.reduce(Reads::Elements, linked.ordered(tile), Grid::MultiPass)?,
                        last_pass(tile, 1, &tiled)?,
                    ),
                };
                let upper_totals = linked.reduce(Reads::Partials, upper, Grid::MultiPass)?;
                let upper_scan = linked.scan_tile(Reads::Partials, Writes::Partials, upper, algorithm)?;
                (Method::ReduceThenScan { totals, upper_totals, upper_scan }, last)
            }
            ScanAlgorithm::HillisSteele | ScanAlgorithm::Blelloch | ScanAlgorithm::Propagate => {
                let classic = |leaves| Geometry {
                    workgroup: linked.workgroup(tuning.ladder_workgroup, leaves),
                    leaves,
                    ..Geometry::SINGLE
                };
                let (tile, upper) = match algorithm {
                    ScanAlgorithm::HillisSteele => (classic(1), classic(1)),
                    ScanAlgorithm::Blelloch => (classic(2), classic(2)),
                    _ => (tile, upper),
                };
                let method = Method::Propagate {
                    tiles: linked.scan_tile(Reads::Elements, Writes::Partials, tile, algorithm)?,
                    upper_tiles: linked.scan_tile(Reads::Partials, Writes::Partials, upper, algorithm)?,
                    upper_add: linked.add_back(Writes::Partials, upper)?,
                };
                let words = linked.add_back(Writes::Words, tile)?;
                (method, LastPass { words, vectors: None, tile: tile.tile().into(), tiles_a_group: 1 })
            }
        };
        Ok(Self { seed: linked.seed()?, join: linked.join()?, linked, in_place, exclusive, method, last })
    }

    fn check_in_place(linked: &LinkedSpec, algorithm: ScanAlgorithm) -> Result<()> {
        if algorithm == ScanAlgorithm::LookBack {
            return Err(Error::Refused(
                "look-back may read a tile again after it was overwritten, so it cannot run in place; use reduce-then-scan".into(),
            ));
        }
        match linked.inputs[..] {
            _ if linked.output.is_narrow() => Err(Error::Refused(
                "results of 16 bits share their words, so they cannot be scanned in place; give a separate output"
                    .into(),
            )),
            [layout] if layout.size == linked.op.out_words * 4 && linked.source == SourceKind::Buffers => Ok(()),
            _ => Err(Error::Refused(format!(
                "a scan in place needs one buffer whose elements are as large as the results of `{}`; give it a separate output",
                linked.op.name
            ))),
        }
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        let own = match &self.method {
            Method::ReduceThenScan { totals, upper_totals, upper_scan } => vec![totals, upper_totals, upper_scan],
            Method::Propagate { tiles, upper_tiles, upper_add } => vec![tiles, upper_tiles, upper_add],
            Method::LookBack => vec![],
        };
        own.into_iter().chain([&self.last.words, &self.seed, &self.join]).chain(&self.last.vectors).collect()
    }

    /// The slots through which a look-back's tiles publish, for so many elements.
    fn slots(&self, elements: u64) -> u64 {
        self.last.words.geometry.look_back().slots(elements.div_ceil(self.last.tile))
    }

    #[cfg(feature = "unstable")]
    pub fn tile(&self) -> u64 {
        self.last.tile
    }

    /// The most elements of one window, as far as the algorithm decides it.
    pub fn largest_window(&self) -> u64 {
        let (linked, geometry) = (&self.linked, self.last.words.geometry);
        match self.method {
            Method::ReduceThenScan { .. } => most_tiles(linked) * self.last.tile,
            Method::LookBack => {
                let own = linked.scan_steps(geometry.leaf, geometry.run());
                Planner::look_back_tiles(linked, geometry, linked.tile_steps(geometry).max(own / 2)) * self.last.tile
            }
            // Every element's accumulator passes through the scratch buffer.
            Method::Propagate { .. } => {
                let fitting = linked.platform.limits.binding_bytes / (8 * u64::from(linked.op.acc_words));
                power_of_two_floor(fitting).min(most_tiles(linked) * self.last.tile)
            }
        }
    }

    pub fn plan(
        &self,
        planner: &mut Planner,
        source: &Source,
        output: View,
        initial: Option<&Source>,
        total: Option<View>,
    ) -> Result<()> {
        let acc_words = self.linked.op.acc_words;
        let window = source.window(&planner.limits).min(output.window(&planner.limits)).min(self.largest_window());
        let levels = source.len.capacity.div_ceil(window).max(1).ilog2() + 1;
        let mut carry = Carry::new(planner.scratch(Carry::words(levels, acc_words)), acc_words, window);
        self.begin(planner, &mut carry, initial)?;
        if total.is_some() {
            // An empty input writes no total.
            planner.push(joined(planner, &self.join, [carry.initial(), NONE], Destination::Scratch(carry.total())))?;
        }
        if matches!(self.method, Method::LookBack) {
            planner.clear_ahead(source.len.capacity.div_ceil(window), self.slots(window), acc_words)?;
        }
        for (first, count) in split(source.len.capacity, window) {
            let is_alone = count == source.len.capacity;
            self.plan_window(planner, &mut carry, &source.part(first, count), output.part(first, count), is_alone)?;
        }
        let Some(view) = total else { return Ok(()) };
        let report = joined(planner, &self.join, [carry.total(), NONE], Destination::Output { view, held: source.len });
        planner.push(report.set("output.held_extra", carry.has_initial))
    }

    pub fn begin(&self, planner: &mut Planner, carry: &mut Carry, initial: Option<&Source>) -> Result<()> {
        let Some(initial) = initial else { return Ok(()) };
        carry.has_initial = true;
        let source = Source { index: u64::MAX, ..initial.part(0, 1) };
        planner
            .push(Dispatch::new(&self.seed, 1u32).read(&source, &planner.limits).set("output.start", carry.initial()))
    }

    /// Scans the next window. `is_alone` says that there is no other.
    pub fn plan_window(
        &self,
        planner: &mut Planner,
        carry: &mut Carry,
        source: &Source,
        output: View,
        is_alone: bool,
    ) -> Result<()> {
        let acc_words = self.linked.op.acc_words;
        let tiles = source.len.div_ceil(self.last.tile);
        let is_running = self.linked.op.is_running && !matches!(self.method, Method::Propagate { .. });
        let before = if is_running { carry.initial() } else { carry.before(carry.done) };
        let after = carry.before(carry.done + 1);
        if is_running && carry.done >> 31 != 0 {
            return Err(planner.too_small("`max_storage_buffer_binding_size`"));
        }
        let last = Dispatch::new(&self.last.words, 0u32)
            .set("prefix.before", before)
            .set("prefix.total", carry.total())
            .set("window.blocks", carry.block(0))
            .set("window.earlier", carry.done | u64::from(carry.has_initial) << 31)
            .set("output.is_exclusive", self.exclusive)
            .holding(source.index.into())
            .set("output.held_extra", u32::from(carry.has_initial) + u32::from(!self.exclusive));
        planner.scoped(|planner| {
            let last = match &self.method {
                Method::LookBack => {
                    let last = (last.read(source, &planner.limits))
                        .set("prefix.carry", after)
                        .set("window.size", if is_alone { NONE.into() } else { carry.window })
                        .set("window.joins", carry.done.trailing_ones())
                        .set("window.before_block", carry.before(carry.done & (carry.done + 1)));
                    planner.with_protocol(last, self.slots(source.len.capacity), acc_words)?
                }
                Method::Propagate { tiles: first, upper_tiles, upper_add } => {
                    let first = Dispatch::new(first, 0u32).read(source, &planner.limits);
                    self.propagate(planner, first, last, source.len, [upper_tiles, upper_add], before)?
                        .set("prefix.carry", after)
                }
                Method::ReduceThenScan { totals: first, upper_totals, upper_scan } => {
                    let mut last = last.read(source, &planner.limits);
                    let ends_block = !is_alone && source.len.capacity == carry.window;
                    let totals = planner.scratch(tiles.capacity * u64::from(acc_words));
                    if tiles.capacity > 1 || ends_block {
                        let first = Dispatch::new(first, tiles.div_ceil(self.last.tiles_a_group));
                        planner.push(first.read(source, &planner.limits).set("output.start", totals))?;
                    }
                    if ends_block {
                        self.advance(planner, carry, upper_totals, totals, tiles)?;
                    }
                    let after = if ends_block && !is_running { after } else { NONE };
                    if tiles.capacity > 1 {
                        self.scan_totals(planner, [upper_totals, upper_scan], totals, tiles, [before, after])?;
                        last = last.set("prefix.above", totals);
                    }
                    last.set("after", after).set("after_at", source.len.capacity - 1)
                }
            };
            self.write(planner, last, source.len, output)
        })?;
        carry.done += 1;
        Ok(())
    }

    /// Works out the next window's prefix from this window's tile totals.
    fn advance(&self, planner: &mut Planner, carry: &Carry, upper: &Shader, totals: u32, tiles: Count) -> Result<()> {
        let acc_words = self.linked.op.acc_words;
        let (next, level) = (carry.done + 1, carry.done.trailing_ones());
        let block = carry.block(level);
        reduce_partials(planner, totals, tiles, upper, acc_words, Destination::Scratch(block))?;
        for lower in 0..level {
            planner.push(joined(planner, &self.join, [carry.block(lower), block], Destination::Scratch(block)))?;
        }
        let (shorter, longer) = (carry.before(next & carry.done), carry.before(next));
        let pair = if shorter == NONE { [block, NONE] } else { [shorter, block] };
        planner.push(joined(planner, &self.join, pair, Destination::Scratch(longer)))
    }

    /// Scans `count` accumulators where they lie, by reduce-then-scan. `ends` are the window's prefix and the next's.
    fn scan_totals(
        &self,
        planner: &mut Planner,
        shaders: [&Shader; 2],
        first: u32,
        count: Count,
        ends: [u32; 2],
    ) -> Result<()> {
        let acc_words = self.linked.op.acc_words;
        let tiles = count.div_ceil(shaders[1].geometry.tile());
        let [reduce, scan] = shaders.map(|shader| Dispatch::new(shader, tiles).read_partials(first, acc_words, count));
        let scan = scan.set("output.start", first).set("prefix.before", ends[0]);
        if tiles.capacity == 1 {
            return planner.push(scan.set("after", ends[1]).set("after_at", count.capacity - 1));
        }
        let totals = planner.scratch(tiles.capacity * u64::from(acc_words));
        planner.push(reduce.set("output.start", totals))?;
        self.scan_totals(planner, shaders, totals, tiles, ends)?;
        planner.push(scan.set("prefix.above", totals))
    }

    /// Runs `scan` on each tile by itself, and readies `add` to give the tiles their prefixes.
    fn propagate(
        &self,
        planner: &mut Planner,
        scan: Dispatch,
        add: Dispatch,
        count: Count,
        upper: [&Shader; 2],
        before: u32,
    ) -> Result<Dispatch> {
        let (acc_words, tile) = (self.linked.op.acc_words, scan.shader.geometry.tile());
        let tiles = count.div_ceil(tile);
        let local = planner.scratch(count.capacity * u64::from(acc_words));
        planner.push(scan.groups(tiles).set("output.start", local))?;
        let add = add.groups(tiles).read_partials(local, acc_words, count).set("prefix.before", before);
        if tiles.capacity == 1 {
            return Ok(add);
        }
        // A tile's total is its last result. The last tile's is never used, but must lie within the scratch.
        planner.scratch((tiles.capacity * u64::from(tile) - count.capacity) * u64::from(acc_words));
        let above = planner.scratch(tiles.capacity * u64::from(acc_words));
        let totals =
            Dispatch::new(upper[0], 0u32).read_partials(local + (tile - 1) * acc_words, tile * acc_words, tiles);
        let upper_add = self.propagate(planner, totals, Dispatch::new(upper[1], 0u32), tiles, upper, before)?;
        planner.push(upper_add.set("output.start", above))?;
        Ok(add.set("prefix.above", above))
    }

    /// Runs the last pass, with vector stores for every tile whose last vector the buffer holds.
    fn write(&self, planner: &mut Planner, last: Dispatch, count: Count, output: View) -> Result<()> {
        let LastPass { tile, tiles_a_group, .. } = self.last;
        let last = last.write(output, &planner.limits);
        let mut by_vectors = 0;
        if let Some(vectors) = self.last.vectors.as_ref().filter(|_| output.has_vectors()) {
            let is_whole = output.offset + output.room.next_multiple_of(16) <= output.buffer_size;
            by_vectors = if is_whole { count.capacity.div_ceil(tile) } else { (count.capacity - 1) / tile };
            let (binding, _) = output.part(0, count.capacity.min(by_vectors * tile)).binding(&planner.limits);
            let mut dispatch =
                last.clone().groups(count.window(0, by_vectors * tile).div_ceil(tile).div_ceil(tiles_a_group));
            dispatch.shader = vectors.clone();
            let whole_vectors = Range { size: binding.size.next_multiple_of(16), ..binding };
            planner.push(dispatch.bind(Binding::Output, whole_vectors).set("end_tile", by_vectors))?;
        }
        let rest = count.window(by_vectors * tile, u64::MAX).div_ceil(tile).div_ceil(tiles_a_group);
        // Look-back numbers its tiles by a counter instead, which simply goes on.
        planner.push(last.groups(rest).set("first_tile", by_vectors))
    }
}
