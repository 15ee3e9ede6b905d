//! One check under way: its device, its data, and the comparisons that all checks share.

use super::super::{Builder, Gpu, Reduce, Scan, Slice};
use crate::op::Twin;
use crate::reference::{self, Grouping};
use crate::verify::cases::Case;
use crate::verify::data::{self, Digest, LAST_START, Random, Span};
use crate::verify::floats::Floats;
use crate::verify::report::Promise;
use crate::{Binned, Element, Error, Result, Tolerance, Verdict};
use bytemuck::{Pod, bytes_of};
use std::fmt::Debug;

/// Why a check ended early.
pub(super) enum Stop {
    Wrong(String),
    Skipped(&'static str),
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub(super) struct Trial {
    pub gpu: Gpu,
    pub random: Random,
    pub is_quick: bool,
    pub floats: Floats,
    pub tolerance: Tolerance,
    /// The length of the longest input. It is more than one tile under either profile.
    pub longest: usize,
    pub outputs: u64,
    pub digest: Digest,
}

pub(super) fn sub_slice<T: Element>(slice: &Slice<T>, (start, len): Span) -> Slice<T> {
    slice.clone().offset((start * size_of::<T>()) as u64).len(len as u64)
}

pub(super) fn describe((start, len): Span) -> String {
    format!("{len} elements from element {start}")
}

impl Trial {
    pub fn new(gpu: Gpu, name: &str, promise: Promise, is_quick: bool, floats: Floats) -> Self {
        let tolerance = match promise {
            Promise::Exact => Tolerance::Bits,
            Promise::FixedTree if floats.rounds_to_nearest() => Tolerance::Bits,
            Promise::FixedTree | Promise::Bounded => Tolerance::Promised,
        };
        let (random, longest) = (Random::named(name), if is_quick { 70_003 } else { 270_007 });
        Self { gpu, random, is_quick, floats, tolerance, longest, outputs: 0, digest: Digest::EMPTY }
    }

    /// Enough values for every span.
    pub fn values<T>(&mut self, make: impl FnMut(&mut Random) -> T) -> Vec<T> {
        self.random.many(self.longest + LAST_START, make)
    }

    /// Spans around every `step`th power of two, or in the quick suite around fewer.
    pub fn spans(&self, step: usize) -> Vec<Span> {
        data::spans(self.longest, if self.is_quick { 3 * step } else { step })
    }

    /// The inputs of a check by keys or by order.
    pub fn cases(&self) -> Vec<Case> {
        if self.is_quick { Case::few() } else { Case::many(self.longest) }
    }

    fn count<R: Pod>(&mut self, got: &[R]) {
        self.outputs += got.len() as u64;
        self.digest = self.digest.with(bytemuck::cast_slice(got));
    }

    pub fn accept<R: Pod>(&mut self, case: &str, got: &[R], verdict: Verdict) -> Result<(), Stop> {
        self.count(got);
        if verdict.passed() { Ok(()) } else { Err(Stop::Wrong(format!("{case} {verdict}"))) }
    }

    pub fn same<R: Pod + PartialEq + Debug>(&mut self, case: &str, got: &[R], expected: &[R]) -> Result<(), Stop> {
        self.compare(case, got, expected, R::eq)
    }

    /// Tells −0 from 0, and one NaN from another.
    pub fn same_bits<R: Pod + Debug>(&mut self, case: &str, got: &[R], expected: &[R]) -> Result<(), Stop> {
        self.compare(case, got, expected, |got, expected| bytes_of(got) == bytes_of(expected))
    }

    pub fn same_bins<R: Pod + Debug>(&mut self, case: &str, got: &Binned<R>, expected: &Binned<R>) -> Result<(), Stop> {
        self.same_bits(case, &got.results, &expected.results)?;
        self.same(&format!("the number left out of {case}"), &[got.left_out], &[expected.left_out])
    }

    fn compare<R: Pod + Debug>(
        &mut self,
        case: &str,
        got: &[R],
        expected: &[R],
        agree: fn(&R, &R) -> bool,
    ) -> Result<(), Stop> {
        self.count(got);
        let wrong = match got.iter().zip(expected).position(|(got, expected)| !agree(got, expected)) {
            Some(i) => format!("output {i} is {:?} and should be {:?}", got[i], expected[i]),
            None if got.len() == expected.len() => return Ok(()),
            None => format!("there are {} outputs and should be {}", got.len(), expected.len()),
        };
        Err(Stop::Wrong(format!("with {case}, {wrong}")))
    }

    /// Reduces spans of `values`, and compares each result with the CPU reference's.
    pub async fn reduce<T: Element, O: Twin<T>>(
        &mut self,
        op: O,
        values: &[T],
        spans: &[Span],
        choose: impl FnOnce(Builder<Reduce<T, O::Output>>) -> Builder<Reduce<T, O::Output>>,
        grouping: Grouping,
    ) -> Result<(), Stop> {
        let reduce = choose(self.gpu.context().reduce(&op)).compile_lazily()?;
        let input = self.gpu.upload(values)?;
        for &span in spans {
            let output = self.gpu.allocate(1)?;
            self.gpu.run(&reduce.bind(sub_slice(&input, span), &output)?).await?;
            let got = self.gpu.read(output).await?;
            let verdict = reference::check(&op, &values[span.0..][..span.1], &got[0], self.tolerance, grouping)?;
            self.accept(&describe(span), &got, verdict)?;
        }
        Ok(())
    }

    /// Scans spans of `values`, and compares every output with the CPU reference's.
    pub async fn scan<T: Element, O: Twin<T>>(
        &mut self,
        op: O,
        values: &[T],
        exclusive: bool,
        choose: impl FnOnce(Builder<Scan<T, O::Output>>) -> Builder<Scan<T, O::Output>>,
    ) -> Result<(), Stop> {
        let builder = choose(self.gpu.context().scan(&op));
        let scan = if exclusive { builder.exclusive() } else { builder }.compile_lazily()?;
        let input = self.gpu.upload(values)?;
        for span in self.spans(1) {
            let output = self.gpu.allocate(span.1 as u64)?;
            self.gpu.run(&scan.bind(sub_slice(&input, span), &output)?).await?;
            let (got, values) = (self.gpu.read(output).await?, &values[span.0..][..span.1]);
            let check = if exclusive { reference::check_scan_exclusive } else { reference::check_scan };
            let verdict = check(&op, values, &got, self.tolerance, Grouping::Scan)?;
            self.accept(&describe(span), &got, verdict)?;
        }
        Ok(())
    }
}
