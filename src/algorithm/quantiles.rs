//! The quantiles of each line.

use super::array::Shaped;
use super::key_order::KeyOrder;
use super::lined::{Block, Lined};
use super::ranks::{Ranker, Search, Size, over_short_lines};
use super::{Dispatch, Planner, Range, Source, View};
use crate::quantile::sealed::Rule;
use crate::quantile::{Rounded, no_integers};
use crate::shader::ranks::TARGETS;
use crate::shader::{Binding, Parts, Shader};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Quantiler {
    pub ranker: Ranker,
    rule: Rule,
    write: Shader,
}

/// The quantiles that one search finds.
struct Share {
    first: u32,
    targets: u32,
    /// Of all the fractions.
    table: Range,
}

impl Quantiler {
    pub fn new(parts: Parts, rule: Rule) -> Result<Self> {
        let write = parts.rank_kernel("quantiles::write_quantiles", false)?;
        let ranker = Ranker::new(parts, false, "short_lines::find_targets", |scalar| KeyOrder::of(scalar, false))?;
        Ok(Self { ranker, rule, write })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [self.ranker.shaders(), vec![&self.write]].concat()
    }

    fn targets_each(&self) -> u32 {
        if self.rule.rounded.is_some() { 1 } else { 2 }
    }

    fn shares(&self, planner: &mut Planner, fractions: &[f64]) -> Vec<Share> {
        let (table, each) = (planner.constant(bytemuck::pod_collect_to_vec(fractions)), self.targets_each());
        let chunks = fractions.chunks((TARGETS / each) as usize).zip((0..).step_by((TARGETS / each) as usize));
        chunks.map(|(chunk, first)| Share { first, targets: chunk.len() as u32 * each, table }).collect()
    }

    /// Runs `work` on the search for `share`.
    fn searching<R>(
        &self,
        share: &Share,
        (block, size): (&Block, Size),
        state: u32,
        work: impl FnOnce(&Search) -> R,
    ) -> R {
        let method = match self.rule.rounded {
            None => 0u32,
            Some(Rounded::Lower) => 1,
            Some(Rounded::Higher) => 2,
            Some(Rounded::Nearest) => 3,
        };
        let aim = &|dispatch: Dispatch| {
            dispatch.bind(Binding::Table, share.table).set("first_quantile", share.first).set("method", method)
        };
        work(&Search { block, size, targets: share.targets, state, aim })
    }

    /// Refuses an element of no integers.
    pub fn check_length(&self, length: u64) -> Result<()> {
        let has_nan = self.rule.rounded.is_none() || self.ranker.order.scalar.is_float();
        if length > 0 || has_nan { Ok(()) } else { Err(no_integers()) }
    }

    /// `output` has all the lines' first quantiles, then their second, and so on.
    pub fn plan(&self, planner: &mut Planner, lined: &Lined, fractions: &[f64], output: View) -> Result<()> {
        if output.len == 0 {
            return Ok(());
        }
        self.check_length(lined.length.capacity)?;
        check_results(planner, output)?;
        let shares = self.shares(planner, fractions);
        let (size, blocks) = self.ranker.blocks(planner, lined, shares[0].targets, 0)?;
        for (block, share) in blocks.iter().flat_map(|block| shares.iter().map(move |share| (block, share))) {
            planner.scoped(|planner| {
                let state = planner.scratch(block.lines.capacity * size.line_words(share.targets));
                self.searching(share, (block, size), state, |search| {
                    match size {
                        Size::Short => {
                            let short = self.ranker.dispatch(&self.ranker.short, search);
                            planner.push(over_short_lines(short, block, &planner.limits))?;
                        }
                        _ => self.ranker.select(planner, search)?,
                    }
                    self.write(planner, search, share, lined.lines(), output)
                })
            })?;
        }
        Ok(())
    }

    fn write(&self, planner: &mut Planner, search: &Search, share: &Share, lines: u64, output: View) -> Result<()> {
        let groups = search.block.lines.div_ceil(self.write.geometry.workgroup);
        let dispatch = self.ranker.dispatch(&self.write, search).groups(groups).set("skips_nan", self.rule.skips_nan);
        let dispatch = dispatch.at_word(Binding::Output, "best.values_start", output, &planner.limits);
        let first = u64::from(share.first) * lines + search.block.first_line;
        planner
            .push(dispatch.set("best.values_step", output.stride / 4).set("best.first", first).set("best.along", lines))
    }

    /// The words that a stream keeps at the start of its scratch buffer.
    pub fn stream_words(&self, fractions: usize) -> u64 {
        (fractions as u64 * u64::from(self.targets_each())).div_ceil(TARGETS.into()) * Size::Long(1).line_words(TARGETS)
    }

    /// Counts one chunk of a stream in `round`. If it `ends` the round, the last round then writes the results there.
    pub fn plan_chunk(
        &self,
        planner: &mut Planner,
        chunk: &Source,
        (fractions, round): (&[f64], u32),
        ends: Option<View>,
    ) -> Result<()> {
        let lined = Lined::new(&Shaped::whole(chunk.clone()), 0, None);
        let size = Size::Long(self.ranker.span_for(chunk.len.capacity, lined.reach(&planner.limits)));
        let blocks = lined.blocks(planner, 1);
        let states = (0..).step_by(size.line_words(TARGETS) as usize);
        for (share, state) in self.shares(planner, fractions).iter().zip(states) {
            self.searching(share, (&blocks[0], size), state, |search| {
                self.ranker.count(planner, search, round)?;
                let Some(output) = ends else { return Ok(()) };
                self.ranker.pick(planner, search, round)?;
                if round + 1 == self.ranker.rounds() { self.write(planner, search, share, 1, output) } else { Ok(()) }
            })?;
        }
        Ok(())
    }
}

pub(super) fn check_results(planner: &Planner, output: View) -> Result<()> {
    if output.fits_binding(&planner.limits) {
        return Ok(());
    }
    Err(Error::Unsupported(format!(
        "these {} results pass the device's bindings of {} bytes; ask for fewer at a time, or request a higher \
         `max_storage_buffer_binding_size`",
        output.len, planner.limits.binding_bytes
    )))
}
