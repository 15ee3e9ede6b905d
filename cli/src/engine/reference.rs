//! An operator's twin, with its types erased.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec, pod_read_unaligned};
use std::marker::PhantomData;
use wgpu_reduce::op::{Position, Twin};
use wgpu_reduce::reference::{Checker, Grouping, Reducer, ScanChecker, Scanner, Verdict};
use wgpu_reduce::{Result, Tolerance};

/// An operator's twin, over the bytes of wide values.
pub trait Reference {
    fn runner(&self) -> Box<dyn Runner>;
    fn judge(&self, tolerance: Tolerance, grouping: Grouping) -> Result<Box<dyn Judge>>;
}

/// Computes one line after another, appending to `outputs`.
pub trait Runner {
    fn push(&mut self, values: &[u8], outputs: &mut Vec<u8>);
    fn end_line(&mut self, outputs: &mut Vec<u8>);
}

/// Checks one line after another, given what a [`Runner`] should have appended.
pub trait Judge {
    fn push(&mut self, values: &[u8], outputs: &[u8]) -> Result<Verdict>;
    fn end_line(&mut self, outputs: &[u8]) -> Verdict;
}

/// Checkers borrow their operator. A run has one, of a few bytes, so it is leaked.
pub fn reduce<W: Pod + Sync, O: Twin<W> + Sync + 'static>(op: O) -> Box<dyn Reference> {
    Box::new(Reduce::<W, O>(Box::leak(Box::new(op)), PhantomData))
}

pub fn scan<W: Pod, O: Twin<W> + 'static>(op: O, exclusive: bool) -> Box<dyn Reference> {
    Box::new(Scan::<W, O>(Box::leak(Box::new(op)), exclusive, PhantomData))
}

struct Reduce<W, O: 'static>(&'static O, PhantomData<W>);
struct Scan<W, O: 'static>(&'static O, bool, PhantomData<W>);

impl<W: Pod + Sync, O: Twin<W> + Sync> Reference for Reduce<W, O> {
    fn runner(&self) -> Box<dyn Runner> {
        Box::new(Reducer::new(self.0))
    }

    fn judge(&self, tolerance: Tolerance, grouping: Grouping) -> Result<Box<dyn Judge>> {
        Ok(Box::new(Checker::new(self.0, tolerance, grouping)?))
    }
}

impl<W: Pod, O: Twin<W>> Reference for Scan<W, O> {
    fn runner(&self) -> Box<dyn Runner> {
        let scanner = Scanner::new(self.0);
        Box::new(if self.1 { scanner.exclusive() } else { scanner })
    }

    fn judge(&self, tolerance: Tolerance, grouping: Grouping) -> Result<Box<dyn Judge>> {
        let checker = ScanChecker::new(self.0, tolerance, grouping)?;
        Ok(Box::new(if self.1 { checker.exclusive() } else { checker }))
    }
}

impl<W: Pod + Sync, O: Twin<W> + Sync> Runner for Reducer<W, O> {
    fn push(&mut self, values: &[u8], _: &mut Vec<u8>) {
        self.feed_threaded(cast_slice(values));
    }

    fn end_line(&mut self, outputs: &mut Vec<u8>) {
        outputs.extend(bytemuck::bytes_of(&self.result()));
        self.restart(Position::default());
    }
}

impl<W: Pod, O: Twin<W>> Runner for Scanner<W, O> {
    fn push(&mut self, values: &[u8], outputs: &mut Vec<u8>) {
        outputs.extend(cast_slice::<_, u8>(&self.feed(cast_slice(values))));
    }

    fn end_line(&mut self, _: &mut Vec<u8>) {
        self.restart(Position::default());
    }
}

impl<W: Pod, O: Twin<W>> Judge for Checker<'_, W, O> {
    fn push(&mut self, values: &[u8], _: &[u8]) -> Result<Verdict> {
        self.feed(cast_slice(values));
        Ok(Verdict::default())
    }

    fn end_line(&mut self, outputs: &[u8]) -> Verdict {
        let verdict = self.verdict(&pod_read_unaligned(outputs));
        self.restart(Position::default());
        verdict
    }
}

impl<W: Pod, O: Twin<W>> Judge for ScanChecker<'_, W, O> {
    fn push(&mut self, values: &[u8], outputs: &[u8]) -> Result<Verdict> {
        self.feed(cast_slice(values), &pod_collect_to_vec(outputs))
    }

    fn end_line(&mut self, _: &[u8]) -> Verdict {
        self.restart(Position::default());
        Verdict::default()
    }
}
