//! The quantiles of each line.

use crate::Result;
use crate::plan::core::{Dispatch, KeyOrder, Planner, Range, Source, View};
use crate::plan::lines::array::Shaped;
use crate::plan::lines::line_array::{LineArray, LineGroup};
use crate::plan::order_statistics::kernels::TARGETS;
use crate::plan::order_statistics::{LineSize, RadixSelect, Search, check_results, over_short_lines};
use crate::quantile::sealed::Rule;
use crate::quantile::{Rounded, no_integers};
use crate::wgsl::{Binding, LinkedSpec, Shader};

#[derive(Debug)]
pub(crate) struct Quantiler {
    pub radix: RadixSelect,
    rule: Rule,
    write: Shader,
}

/// The quantiles that one search finds.
struct Share {
    first: u32,
    targets: u32,
    /// Every fraction that was asked for, as f64.
    table: Range,
}

impl Quantiler {
    pub fn new(linked: LinkedSpec, rule: Rule) -> Result<Self> {
        let write = linked.statistic_kernel("quantiles::write_quantiles", false)?;
        let radix = RadixSelect::new(linked, false, "short_lines::find_targets", |scalar| KeyOrder::of(scalar, false))?;
        Ok(Self { radix, rule, write })
    }

    pub fn shaders(&self) -> Vec<&Shader> {
        [self.radix.shaders(), vec![&self.write]].concat()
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
        (group, size): (&LineGroup, LineSize),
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
        work(&Search { group, size, targets: share.targets, state, aim })
    }

    /// Refuses an empty line where the result is an integer, which has no NaN to give.
    pub fn check_length(&self, length: u64) -> Result<()> {
        let has_nan = self.rule.rounded.is_none() || self.radix.order.scalar.is_float();
        if length > 0 || has_nan { Ok(()) } else { Err(no_integers()) }
    }

    /// `output` has all the lines' first quantiles, then their second, and so on.
    pub fn plan(&self, planner: &mut Planner, array: &LineArray, fractions: &[f64], output: View) -> Result<()> {
        if output.len == 0 {
            return Ok(());
        }
        self.check_length(array.length.capacity)?;
        check_results(planner, output)?;
        let shares = self.shares(planner, fractions);
        let (size, line_groups) = self.radix.line_groups(planner, array, shares[0].targets, 0)?;
        for (group, share) in line_groups.iter().flat_map(|group| shares.iter().map(move |share| (group, share))) {
            planner.scoped(|planner| {
                let state = planner.scratch(group.lines.capacity * size.line_words(share.targets));
                self.searching(share, (group, size), state, |search| {
                    match size {
                        LineSize::Short => {
                            let short = self.radix.dispatch(&self.radix.short, search);
                            planner.push(over_short_lines(short, group, &planner.limits))?;
                        }
                        _ => self.radix.select(planner, search)?,
                    }
                    self.write(planner, search, share, array.lines(), output)
                })
            })?;
        }
        Ok(())
    }

    fn write(&self, planner: &mut Planner, search: &Search, share: &Share, lines: u64, output: View) -> Result<()> {
        let groups = search.group.lines.div_ceil(self.write.geometry.workgroup);
        let dispatch = self.radix.dispatch(&self.write, search).groups(groups).set("skips_nan", self.rule.skips_nan);
        let dispatch = dispatch.at_word(Binding::Output, "best.values_start", output, &planner.limits);
        let first = u64::from(share.first) * lines + search.group.first_line;
        planner
            .push(dispatch.set("best.values_step", output.stride / 4).set("best.first", first).set("best.along", lines))
    }

    /// The words that a stream keeps at the start of its scratch buffer.
    pub fn stream_words(&self, fractions: usize) -> u64 {
        (fractions as u64 * u64::from(self.targets_each())).div_ceil(TARGETS.into())
            * LineSize::Long(1).line_words(TARGETS)
    }

    /// Counts the digit `round` of one chunk of a stream. A pass's last chunk comes with an output in `ends`: the digit is
    /// then picked, and after the last digit the results are written.
    pub fn plan_chunk(
        &self,
        planner: &mut Planner,
        chunk: &Source,
        (fractions, round): (&[f64], u32),
        ends: Option<View>,
    ) -> Result<()> {
        let array = LineArray::new(&Shaped::whole(chunk.clone()), 0, None);
        let size = LineSize::Long(self.radix.span_for(chunk.len.capacity, array.reach(&planner.limits)));
        let line_groups = array.line_groups(planner, 1);
        let states = (0..).step_by(size.line_words(TARGETS) as usize);
        for (share, state) in self.shares(planner, fractions).iter().zip(states) {
            self.searching(share, (&line_groups[0], size), state, |search| {
                self.radix.count(planner, search, round)?;
                let Some(output) = ends else { return Ok(()) };
                self.radix.pick(planner, search, round)?;
                if round + 1 == self.radix.rounds() { self.write(planner, search, share, 1, output) } else { Ok(()) }
            })?;
        }
        Ok(())
    }
}
