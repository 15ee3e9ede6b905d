//! A whole input into one result.

mod kernels;
pub(crate) mod stream;

use crate::plan::core::{Count, Dispatch, Planner, Source, View, most_tiles, power_of_two_floor, split};
use crate::wgsl::{LinkedSpec, NONE, Reads, Shader};
use crate::{Error, Grid, Kernel, Result};
use kernels::LAST_BLOCK_BATCHES;

/// Where a total goes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Destination {
    /// Finished, as the total of `held` elements.
    Output { view: View, held: Count },
    /// As an accumulator, from this word of the scratch buffer on.
    Scratch(u32),
}

impl Dispatch {
    pub fn deliver(self, destination: Destination, planner: &Planner) -> Self {
        match destination {
            Destination::Output { view, held } => self.write(view, &planner.limits).holding(held),
            Destination::Scratch(word) => self.set("output.start", word),
        }
    }
}

/// A dispatch of the shader `join` on the accumulators at two words, either of which may be `NONE`.
pub(crate) fn joined(planner: &Planner, join: &Shader, pair: [u32; 2], destination: Destination) -> Dispatch {
    Dispatch::new(join, 1u32).set("left", pair[0]).set("right", pair[1]).deliver(destination, planner)
}

/// Runs `first`, which reduces `count` elements to one total a `tile`, and then `upper` until one is left.
fn multi_pass(
    planner: &mut Planner,
    first: Dispatch,
    count: Count,
    upper: &Shader,
    acc_words: u32,
    destination: Destination,
) -> Result<()> {
    let tiles = count.div_ceil(first.shader.geometry.tile());
    if tiles.capacity <= 1 {
        return planner.push(first.deliver(destination, planner));
    }
    let totals = planner.scratch(tiles.capacity * u64::from(acc_words));
    planner.push(first.groups(tiles).set("output.start", totals))?;
    reduce_partials(planner, totals, tiles, upper, acc_words, destination)
}

/// Reduces the `count` accumulators from scratch word `first` on, by as many passes of `upper` as that takes.
pub(crate) fn reduce_partials(
    planner: &mut Planner,
    first: u32,
    count: Count,
    upper: &Shader,
    acc_words: u32,
    destination: Destination,
) -> Result<()> {
    let dispatch = Dispatch::new(upper, 1u32).read_partials(first, acc_words, count);
    multi_pass(planner, dispatch, count, upper, acc_words, destination)
}

#[derive(Debug)]
pub(crate) struct Reducer {
    pub linked: LinkedSpec,
    pub join: Shader,
    grid: Grid,
    first: Shader,
    upper: Shader,
    /// What `Grid::Auto` takes in place of many passes, if it ever would.
    last_block: Option<Shader>,
    /// Stands in for `first` where there are several tiles, and leaves a total for each run.
    runs: Option<Shader>,
}

impl Reducer {
    pub fn new(linked: LinkedSpec, kernel: Kernel, grid: Grid) -> Result<Self> {
        if !kernel.keeps_tree() && !linked.op.commutative {
            return Err(Error::Refused(format!(
                "the {kernel} kernel reorders elements, and `{}` is not declared commutative; use tuned, interleaved \
                 or interleaved-compact",
                linked.op.name
            )));
        }
        let geometry = linked.reduce_geometry(kernel);
        let first =
            linked.reduce(Reads::Elements, geometry, if grid == Grid::Auto { Grid::MultiPass } else { grid })?;
        let upper = linked.reduce(Reads::Partials, linked.upper_geometry(kernel), Grid::MultiPass)?;
        let has_runs = kernel == Kernel::Tuned && matches!(grid, Grid::Auto | Grid::MultiPass);
        let runs = (has_runs && linked.favours_plain_loads()).then(|| linked.run_totals(geometry)).transpose()?;
        let mut reducer = Self { join: linked.join()?, grid, first, upper, last_block: None, runs, linked };
        if grid == Grid::Auto && reducer.prefers_last_block(reducer.last_block_tiles()) {
            reducer.last_block = Some(reducer.linked.reduce(Reads::Elements, geometry, Grid::LastBlock)?);
        }
        Ok(reducer)
    }

    /// What `bind` may need. Streams also need `join`.
    pub fn shaders(&self) -> Vec<&Shader> {
        let second = if self.grid == Grid::Atomic { &self.join } else { &self.upper };
        [&self.first, second].into_iter().chain(&self.last_block).chain(&self.runs).collect()
    }

    #[cfg(feature = "unstable")]
    pub fn tiles(&self) -> [u64; 2] {
        [self.tile(), self.upper.geometry.tile().into()]
    }

    fn tile(&self) -> u64 {
        self.first.geometry.tile().into()
    }

    /// The last block must be able to recompute every tile.
    fn last_block_tiles(&self) -> u64 {
        let geometry = self.first.geometry;
        let tiles = Planner::protocol_tiles(&self.linked, self.linked.tile_steps(geometry));
        tiles.min((LAST_BLOCK_BATCHES * geometry.workgroup).into())
    }

    fn prefers_last_block(&self, tiles: u64) -> bool {
        let radix = u64::from(self.upper.geometry.tile());
        let passes = std::iter::successors(Some(tiles), |&n| (n > 1).then(|| n.div_ceil(radix))).count() as u32;
        tiles <= self.last_block_tiles() && passes >= self.linked.platform.tuning().last_block_from_passes
    }

    /// The elements that one reducing dispatch takes.
    pub fn window(&self, source: &Source) -> u64 {
        let tiles = match self.grid {
            Grid::LastBlock => self.last_block_tiles(),
            // A float addition retries at most once for each other workgroup.
            Grid::Atomic => most_tiles(&self.linked).min(power_of_two_floor(self.linked.platform.loop_budget() / 2)),
            _ => most_tiles(&self.linked),
        };
        source.window(&self.linked.platform.limits).min(tiles * self.tile())
    }

    pub fn plan(&self, planner: &mut Planner, source: &Source, destination: Destination) -> Result<()> {
        let acc_words = self.linked.op.acc_words;
        let size = self.window(source);
        let windows = split(source.len.capacity, size).map(|(first, count)| source.part(first, count));
        planner.scoped(|planner| {
            if self.grid == Grid::Atomic {
                let total = planner.scratch(acc_words.into());
                planner.push(joined(planner, &self.join, [NONE; 2], Destination::Scratch(total)))?;
                for window in windows {
                    let dispatch = Dispatch::new(&self.first, window.len.div_ceil(self.tile()));
                    planner.push(dispatch.read(&window, &planner.limits).set("output.start", total))?;
                }
                return planner.push(joined(planner, &self.join, [total, NONE], destination));
            }
            let count = source.len.div_ceil(size);
            if count.capacity <= 1 {
                return self.plan_window(planner, &source.part(0, size), destination);
            }
            let totals = planner.scratch(count.capacity * u64::from(acc_words));
            if self.grid == Grid::LastBlock {
                planner.clear_ahead(count.capacity, size.div_ceil(self.tile()), acc_words)?;
            }
            for (window, total) in windows.zip((totals..).step_by(acc_words as usize)) {
                planner.scoped(|planner| self.plan_window(planner, &window, Destination::Scratch(total)))?;
            }
            reduce_partials(planner, totals, count, &self.upper, acc_words, destination)
        })
    }

    fn plan_window(&self, planner: &mut Planner, window: &Source, destination: Destination) -> Result<()> {
        let acc_words = self.linked.op.acc_words;
        let tiles = window.len.div_ceil(self.tile());
        let runs = window.len.div_ceil(self.first.geometry.run());
        if let Some(shader) =
            self.runs.as_ref().filter(|_| tiles.capacity > 1 && runs.capacity <= most_tiles(&self.linked))
        {
            let totals = planner.scratch(runs.capacity * u64::from(acc_words));
            planner.push(Dispatch::new(shader, tiles).read(window, &planner.limits).set("output.start", totals))?;
            return reduce_partials(planner, totals, runs, &self.upper, acc_words, destination);
        }
        let last_block = match self.grid {
            Grid::LastBlock => Some(&self.first),
            _ => self.last_block.as_ref().filter(|_| self.prefers_last_block(tiles.capacity)),
        };
        let dispatch = Dispatch::new(last_block.unwrap_or(&self.first), 1u32).read(window, &planner.limits);
        if last_block.is_none() {
            return multi_pass(planner, dispatch, window.len, &self.upper, acc_words, destination);
        }
        let dispatch = planner.with_protocol(dispatch.groups(tiles.at_least_one()), tiles.capacity, acc_words)?;
        planner.push(dispatch.deliver(destination, planner))
    }
}
