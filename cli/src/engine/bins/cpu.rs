//! The CPU reference for each bin, as a backend and as a check of the GPU.

use super::dealer::{Dealer, Hand};
use super::places::for_each_bin;
use super::task::{Backend, Task, Totals};
use crate::dtype::Dtype;
use crate::engine::results::Results;
use crate::engine::verdict;
use wgpu_reduce::dynamic::Values;
use wgpu_reduce::dynamic::reference::{Checker, Reducer};
use wgpu_reduce::op::Position;
use wgpu_reduce::reference::{Grouping, Verdict};
use wgpu_reduce::{Edges, Error, Result, Tolerance};

pub fn backend(task: &Task) -> Result<Box<dyn Backend>> {
    Ok(match task {
        Task::Histogram { edges, dtype, weights: None, .. } => {
            Box::new(Counts { edges: edges.clone(), dtype: *dtype, counts: vec![0; task.bins() + 1] })
        }
        Task::Groups { request, .. } | Task::Histogram { weights: Some(request), .. } => {
            Box::new(Dealer::new(task, request.dtype, || Reducer::new(request.dtype.scalar(), request.operator()))?)
        }
    })
}

struct Counts {
    edges: Edges,
    dtype: Dtype,
    /// The last is of the values that were left out.
    counts: Vec<u64>,
}

impl Backend for Counts {
    fn feed(&mut self, places: &[u8], _: &[u8]) -> Result<()> {
        for_each_bin(&self.edges, self.dtype, places, |bin| self.counts[bin as usize] += 1);
        Ok(())
    }

    fn finish(&mut self) -> Result<Totals> {
        let left_out = self.counts.pop().unwrap_or(0);
        Ok(Totals { outputs: bytemuck::cast_slice(&std::mem::take(&mut self.counts)).to_vec(), left_out })
    }
}

impl Hand for Reducer {
    fn feed(&mut self, terms: Values) -> Result<()> {
        self.feed_threaded(terms)
    }

    fn restart(&mut self) {
        self.restart(Position::default());
    }
}

impl Backend for Dealer<Reducer> {
    fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        self.feed(places, terms)
    }

    fn finish(&mut self) -> Result<Totals> {
        let (mut outputs, mut of_nothing) = (Vec::new(), None);
        self.finish(|reducer, is_fed| {
            if is_fed {
                outputs.extend(reducer.result());
            } else {
                outputs.extend_from_slice(of_nothing.get_or_insert_with(|| reducer.result()));
            }
            Ok(())
        })?;
        Ok(Totals { outputs, left_out: self.left_out })
    }
}

impl Hand for Checker {
    fn feed(&mut self, terms: Values) -> Result<()> {
        self.feed(terms)
    }

    fn restart(&mut self) {
        self.restart(Position::default());
    }
}

/// Follows a [`Backend`] call for call.
pub struct Check(Checking);

enum Checking {
    Counts(Box<dyn Backend>, Tolerance),
    Reductions { dealer: Box<Dealer<Checker>>, output_size: usize },
}

impl Check {
    pub fn new(task: &Task, tolerance: Tolerance) -> Result<Self> {
        let Some(request) = task.request() else { return Ok(Self(Checking::Counts(backend(task)?, tolerance))) };
        let (dtype, op, output_size) = (request.dtype, request.operator(), Results::new(request).output_size);
        let dealer = Dealer::new(task, dtype, || Checker::new(dtype.scalar(), &op, tolerance, Grouping::Tree))?;
        Ok(Self(Checking::Reductions { dealer: dealer.into(), output_size }))
    }

    pub fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        match &mut self.0 {
            Checking::Counts(counts, _) => counts.feed(places, terms),
            Checking::Reductions { dealer, .. } => dealer.feed(places, terms),
        }
    }

    pub fn verdict(self, outputs: &[u8]) -> Result<Verdict> {
        match self.0 {
            Checking::Counts(mut counts, tolerance) => {
                verdict::compare(Dtype::U64, outputs, &counts.finish()?.outputs, tolerance)
            }
            Checking::Reductions { mut dealer, output_size } => {
                let (mut outputs, mut verdict) = (outputs.chunks(output_size), Verdict::default());
                dealer.finish(|judge, _| {
                    verdict = verdict.merge(judge.verdict(outputs.next().ok_or(Error::Incomplete)?)?);
                    Ok(())
                })?;
                outputs.next().map_or(Ok(verdict), |_| Err(Error::Incomplete))
            }
        }
    }
}
