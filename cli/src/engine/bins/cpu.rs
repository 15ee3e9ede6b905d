//! The CPU reference for each bin, as a backend and as a check of the GPU. Memory grows with the bins alone.

use super::task::{Backend, Task, Totals};
use crate::dtype::{Dtype, Value};
use crate::engine::reference::{Judge, Runner};
use crate::engine::verdict;
use crate::input::Chunk;
use std::cmp::Ordering;
use wgpu_reduce::reference::{Grouping, Verdict};
use wgpu_reduce::{Error, Result, Tolerance};

pub fn backend(task: &Task) -> Box<dyn Backend> {
    match task.operation() {
        Some(operation) => {
            let runners = (0..task.bins()).map(|_| operation.reference.runner()).collect();
            Box::new(Reducers { dealer: Dealer::new(task), runners })
        }
        None => Box::new(Counts { task: task.clone(), counts: vec![0; task.bins() + 1] }),
    }
}

/// The bin of each place. One that has none gets the number after the last bin's.
fn bins_of(task: &Task, places: &[u8]) -> Vec<u32> {
    let Task::Histogram { edges, dtype, .. } = task else { return bytemuck::pod_collect_to_vec(places) };
    let (&last, lower_edges) = edges.values().split_last().expect("a bin has two edges");
    let bin = |value: Value| {
        let reached = lower_edges.partition_point(|&edge| value.compare(edge).is_some_and(Ordering::is_ge));
        let is_inside = reached > 0 && value.compare(last).is_some_and(Ordering::is_le);
        if is_inside { reached as u32 - 1 } else { edges.bins() }
    };
    dtype.wide().values(places).map(bin).collect()
}

struct Counts {
    task: Task,
    /// The last is of the values that were left out.
    counts: Vec<u64>,
}

impl Backend for Counts {
    fn feed(&mut self, places: &[u8], _: &[u8]) -> Result<()> {
        bins_of(&self.task, places).into_iter().for_each(|bin| self.counts[bin as usize] += 1);
        Ok(())
    }

    fn finish(&mut self) -> Result<Totals> {
        let left_out = self.counts.pop().unwrap_or(0);
        Ok(Totals { outputs: bytemuck::cast_slice(&self.counts).to_vec(), left_out })
    }
}

/// Sorts a batch's terms by bin, since a reducer is far quicker on many at once.
struct Dealer {
    task: Task,
    sorted: Chunk,
    left_out: u64,
}

impl Dealer {
    fn new(task: &Task) -> Self {
        Self { task: task.clone(), sorted: Chunk::default(), left_out: 0 }
    }

    /// The terms of each bin in turn, in input order.
    fn deal(&mut self, places: &[u8], terms: &[u8]) -> impl Iterator<Item = &[u8]> {
        let bins = bins_of(&self.task, places);
        let size = terms.len().checked_div(bins.len()).unwrap_or(1);
        let mut next = vec![0; self.task.bins() + 1];
        bins.iter().for_each(|&bin| next[bin as usize] += size);
        self.left_out += (next[self.task.bins()] / size) as u64;
        next.iter_mut().fold(0, |start, bytes| start + std::mem::replace(bytes, start));
        let sorted = self.sorted.resize(terms.len());
        for (&bin, term) in bins.iter().zip(terms.chunks_exact(size)) {
            sorted[next[bin as usize]..][..size].copy_from_slice(term);
            next[bin as usize] += size;
        }
        let sorted = self.sorted.bytes();
        next.into_iter().scan(0, move |start, end| Some(&sorted[std::mem::replace(start, end)..end]))
    }
}

struct Reducers {
    dealer: Dealer,
    runners: Vec<Box<dyn Runner>>,
}

impl Backend for Reducers {
    fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        for (runner, terms) in self.runners.iter_mut().zip(self.dealer.deal(places, terms)) {
            runner.push(terms, &mut Vec::new());
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<Totals> {
        let mut outputs = Vec::new();
        self.runners.drain(..).for_each(|mut runner| runner.end_line(&mut outputs));
        Ok(Totals { outputs, left_out: self.dealer.left_out })
    }
}

/// Follows a [`Backend`] call for call.
pub struct Check(Checking);

enum Checking {
    Counts(Box<dyn Backend>, Tolerance),
    Reductions { dealer: Dealer, judges: Vec<Box<dyn Judge>>, output_size: usize },
}

impl Check {
    pub fn new(task: &Task, tolerance: Tolerance) -> Result<Self> {
        let Some(operation) = task.operation() else { return Ok(Self(Checking::Counts(backend(task), tolerance))) };
        let judges =
            (0..task.bins()).map(|_| operation.reference.judge(tolerance, Grouping::Tree)).collect::<Result<_>>()?;
        Ok(Self(Checking::Reductions { dealer: Dealer::new(task), judges, output_size: operation.output_size }))
    }

    pub fn feed(&mut self, places: &[u8], terms: &[u8]) -> Result<()> {
        match &mut self.0 {
            Checking::Counts(counts, _) => counts.feed(places, terms),
            Checking::Reductions { dealer, judges, .. } => {
                let mut dealt = judges.iter_mut().zip(dealer.deal(places, terms));
                dealt.try_for_each(|(judge, terms)| judge.push(terms, &[]).map(drop))
            }
        }
    }

    pub fn verdict(self, outputs: &[u8]) -> Result<Verdict> {
        match self.0 {
            Checking::Counts(mut counts, tolerance) => {
                verdict::compare(Dtype::U64, outputs, &counts.finish()?.outputs, tolerance)
            }
            Checking::Reductions { judges, output_size, .. } if outputs.len() == judges.len() * output_size => {
                let judged = judges.into_iter().zip(outputs.chunks_exact(output_size));
                Ok(judged.map(|(mut judge, output)| judge.end_line(output)).fold(Verdict::default(), Verdict::merge))
            }
            Checking::Reductions { .. } => Err(Error::Incomplete),
        }
    }
}
