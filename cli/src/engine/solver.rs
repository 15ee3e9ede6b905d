//! Does a task with one backend.

use super::backend::Backend;
use super::order::Answer;
use super::task::{Lines, Task};
use super::top::{self, BestSoFar};
use crate::dtype::{Dtype, Value};
use wgpu_reduce::{Order, Result};

pub struct Solver {
    pub backend: Box<dyn Backend>,
    task: Task,
    dtype: Dtype,
    best: BestSoFar,
    /// The outputs of the open line, once it needs no further pass. The GPU and its check may need different numbers.
    pub solved: Option<Vec<u8>>,
}

impl Solver {
    pub fn new(backend: impl Backend + 'static, task: &Task, dtype: Dtype) -> Self {
        Self { backend: Box::new(backend), task: task.clone(), dtype, best: BestSoFar::default(), solved: None }
    }

    /// As [`Backend::feed`].
    pub fn feed(&mut self, values: &[u8], side: &[u8]) -> Result<Vec<u8>> {
        match self.task {
            _ if self.solved.is_some() => Ok(Vec::new()),
            Task::Top(top) => self.best.push(&*self.backend, top, self.dtype, values).map(|()| Vec::new()),
            _ => self.backend.feed(values, side),
        }
    }

    /// Returns whether the open line is solved.
    pub fn end_pass(&mut self) -> Result<bool> {
        self.solved = match &self.task {
            _ if self.solved.is_some() => return Ok(true),
            Task::Top(top) => Some(std::mem::take(&mut self.best).finish(&*self.backend, *top, self.dtype)?),
            Task::Quantiles(asked) => self.backend.end_pass()?.map(|wide| asked.result_type(self.dtype).narrow(wide)),
            _ => self.backend.end_pass()?,
        };
        Ok(self.solved.is_some())
    }

    /// The outputs of whole lines.
    pub fn batch(&self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        let (backend, dtype) = (&*self.backend, self.dtype);
        match (&self.task, lines) {
            (Task::Aggregate(aggregate), _) => backend.aggregate(aggregate, dtype.view(values), lines),
            (&Task::Sort { order, answer, skip_nan }, _) => self.sort(values, lines, order, answer, skip_nan),
            (Task::Top(top), Lines::Axes(shape)) => top::of_lines(backend, *top, dtype, values, shape),
            (Task::Quantiles(asked), _) => {
                let wide = backend.quantiles(asked.method(), dtype.view(values), lines, &asked.fractions)?;
                Ok(asked.result_type(dtype).narrow(wide))
            }
            _ => unreachable!("this task does not take such lines"),
        }
    }

    fn sort(&self, values: &[u8], lines: Lines, order: Order, answer: Answer, skip_nan: bool) -> Result<Vec<u8>> {
        // NaN comes last, so skipping it cuts the result of a lone line short.
        let (dtype, is_nan) = (self.dtype, |value: &Value| value.to_f64().is_nan());
        let kept = values.len() / dtype.size() - if skip_nan { dtype.values(values).filter(is_nan).count() } else { 0 };
        if answer == Answer::Positions {
            let positions = self.backend.argsort(dtype.view(values), lines, order)?.into_iter().take(kept);
            return Ok(positions.flat_map(|position| u64::from(position).to_le_bytes()).collect());
        }
        let mut sorted = self.backend.sort(dtype.view(values), lines, order)?;
        sorted.truncate(kept * dtype.size());
        Ok(sorted)
    }
}
