//! Sorts, quantiles and top-k over lines of values, on the GPU or the CPU.

mod backend;
mod question;
mod select;
mod solver;
mod sort;
mod top;

pub use question::{Answer, Method, Quantiles, Question, Top};

use super::worker::{Processor, Worker};
use super::{LineEngine, Lines, verdict};
use crate::dtype::Dtype;
use crate::failure::Result;
use crate::output::Record;
use backend::Backend;
use solver::Solver;
use wgpu_reduce::Tolerance;
use wgpu_reduce::reference::Verdict;

pub struct OrderEngine {
    question: Question,
    dtype: Dtype,
    worker: Worker<Solver>,
    check: Option<Check>,
}

struct Check {
    reference: Solver,
    tolerance: Tolerance,
    verdict: Verdict,
}

impl OrderEngine {
    pub fn new(question: Question, dtype: Dtype, processor: &Processor, check: Option<Tolerance>) -> Result<Self> {
        let asked = question.clone();
        let on_cpu = move || Solver::new(Backend { gpu: None, dtype }, &asked);
        let check = check.map(|tolerance| Check { reference: on_cpu(), tolerance, verdict: Verdict::default() });
        let mut worker = Worker::on_cpu(move || Ok(on_cpu()));
        worker.move_to(processor, |gpu| Ok(Solver::new(Backend { gpu: Some(gpu.dynamic()), dtype }, &question)))?;
        Ok(Self { question, dtype, worker, check })
    }

    pub fn adapter(&self) -> Option<&str> {
        self.worker.adapter()
    }

    /// The verdict on every result so far, if they are being checked.
    pub fn verdict(&self) -> Option<Verdict> {
        self.check.as_ref().map(|check| check.verdict)
    }

    fn result_type(&self) -> Dtype {
        self.question.result_type(self.dtype)
    }

    /// `expected` is what the reference gave, under a check.
    fn judged(&mut self, results: Vec<u8>, expected: Option<Vec<u8>>) -> Result<Vec<u8>> {
        let dtype = self.result_type();
        if let Some((check, expected)) = self.check.as_mut().zip(expected) {
            check.verdict = check.verdict.merge(verdict::compare(dtype, &results, &expected, check.tolerance)?);
        }
        Ok(results)
    }
}

/// The quantiles of a batch come as a row for each fraction.
impl LineEngine for OrderEngine {
    fn record(&self) -> Record {
        Record::Plain(self.result_type())
    }

    fn axis_len(&self, len: u64) -> Option<u64> {
        match &self.question {
            Question::Sort { .. } => Some(len),
            Question::Top(top) => Some(top.k.into()),
            Question::Quantiles(_) => None,
        }
    }

    fn results_of_line(&self) -> u64 {
        if let Question::Quantiles(quantiles) = &self.question { quantiles.fractions.len() as u64 } else { 1 }
    }

    fn rereads(&self) -> bool {
        matches!(self.question, Question::Quantiles(_))
    }

    fn push(&mut self, values: &[u8]) -> Result<Vec<u8>> {
        self.worker.run(|solver| solver.push(values))?;
        self.check.as_mut().map_or(Ok(()), |check| check.reference.push(values))?;
        Ok(Vec::new())
    }

    fn end_pass(&mut self) -> Result<Option<Vec<u8>>> {
        let is_solved = self.worker.run(Solver::end_pass)?;
        let is_checkable = self.check.as_mut().map_or(Ok(true), |check| check.reference.end_pass())?;
        if !(is_solved && is_checkable) {
            return Ok(None);
        }
        let results = self.worker.run(Solver::take_results)?;
        let expected = self.check.as_mut().map(|check| check.reference.take_results()).transpose()?;
        self.judged(results, expected).map(Some)
    }

    fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        let Lines::Axes(shape) = lines else { unreachable!("no question is asked of segments") };
        let results = self.worker.run(|solver| solver.batch(values, shape))?;
        let expected = self.check.as_ref().map(|check| check.reference.batch(values, shape)).transpose()?;
        self.judged(results, expected)
    }
}
