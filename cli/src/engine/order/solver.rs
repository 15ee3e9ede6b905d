//! Answers a question with one backend.

use super::backend::{Backend, Passes};
use super::question::{Answer, Question};
use super::top::{self, BestSoFar};
use crate::dtype::Value;
use wgpu_reduce::{Error, Order, Result};

pub struct Solver {
    backend: Backend,
    question: Question,
    line: Option<OpenLine>,
}

enum OpenLine {
    Top(BestSoFar),
    Quantiles(Box<dyn Passes>),
    /// A check runs two solvers, and one may need fewer passes than the other.
    Solved(Vec<u8>),
}

impl Solver {
    pub fn new(backend: Backend, question: &Question) -> Self {
        Self { backend, question: question.clone(), line: None }
    }

    pub fn batch(&self, values: &[u8], shape: &[u64]) -> Result<Vec<u8>> {
        match &self.question {
            &Question::Sort { order, answer, skip_nan } => self.sort(values, order, answer, skip_nan),
            Question::Top(top) => top::of_lines(&self.backend, *top, values, shape),
            Question::Quantiles(_) if values.is_empty() => Err(no_values()),
            Question::Quantiles(quantiles) => self.backend.quantiles(values, shape, quantiles),
        }
    }

    fn sort(&self, values: &[u8], order: Order, answer: Answer, skip_nan: bool) -> Result<Vec<u8>> {
        // NaN comes last, so skipping it cuts the result short.
        let (dtype, is_nan) = (self.backend.dtype, |value: &Value| value.to_f64().is_nan());
        let kept = values.len() / dtype.size() - if skip_nan { dtype.values(values).filter(is_nan).count() } else { 0 };
        if answer == Answer::Positions {
            let positions = self.backend.argsort(values, order)?.into_iter().take(kept);
            return Ok(positions.flat_map(|position| u64::from(position).to_le_bytes()).collect());
        }
        let mut sorted = self.backend.sort(values, order)?;
        sorted.truncate(kept * dtype.size());
        Ok(sorted)
    }

    pub fn push(&mut self, values: &[u8]) -> Result<()> {
        let line = match (self.line.take(), &self.question) {
            (Some(line), _) => line,
            (None, Question::Top(top)) => OpenLine::Top(BestSoFar::new(*top, self.backend.dtype)),
            (None, Question::Quantiles(quantiles)) => OpenLine::Quantiles(self.backend.quantile_passes(quantiles)?),
            (None, Question::Sort { .. }) => unreachable!("a sort takes its input as one batch"),
        };
        match self.line.insert(line) {
            OpenLine::Top(best) => best.push(&self.backend, values),
            OpenLine::Quantiles(passes) => passes.feed(values),
            OpenLine::Solved(_) => Ok(()),
        }
    }

    /// Returns whether the open line is solved.
    pub fn end_pass(&mut self) -> Result<bool> {
        self.line = Some(match self.line.take().ok_or_else(no_values)? {
            OpenLine::Top(best) => OpenLine::Solved(best.finish(&self.backend)?),
            OpenLine::Quantiles(mut passes) => passes.end_pass()?.map_or(OpenLine::Quantiles(passes), OpenLine::Solved),
            solved => solved,
        });
        Ok(matches!(self.line, Some(OpenLine::Solved(_))))
    }

    /// Closes a solved line.
    pub fn take_results(&mut self) -> Result<Vec<u8>> {
        if let Some(OpenLine::Solved(results)) = self.line.take() { Ok(results) } else { Err(Error::Incomplete) }
    }
}

fn no_values() -> Error {
    Error::Range("there are no values, and at least one is needed; check the input".into())
}
