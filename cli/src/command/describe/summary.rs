//! The statistics of one array after another, with one engine for each type.

use super::arrays::{Skipped, Unopened};
use crate::command::options::passed;
use crate::dtype::{Dtype, Value};
use crate::engine::{Aggregate, Engine, Processor, Task};
use crate::failure::{Failure, Result};
use crate::input::Chunk;
use crate::output::{self, Progress, Record};
use wgpu_reduce::{Tolerance, Verdict};

pub const FIELDS: [&str; 6] = ["count", "missing", "min", "max", "mean", "std"];

pub struct Row {
    pub name: String,
    pub summary: Result<Summary, Skipped>,
}

pub struct Summary {
    /// One for each of [`FIELDS`].
    pub fields: [Value; 6],
    pub dtype: Dtype,
    pub shape: Vec<u64>,
}

pub struct Summariser {
    /// Its type is replaced by that of each array.
    stats: Aggregate,
    check: Option<Tolerance>,
    processor: Processor,
    engines: Vec<(Dtype, Engine)>,
    chunk: Chunk,
    progress: Progress,
}

impl Summariser {
    /// `total` is the count of all the arrays' values, if that is known.
    pub fn new(stats: Aggregate, processor: Processor, check: Option<Tolerance>, total: Option<u64>) -> Self {
        Self { stats, check, processor, engines: Vec::new(), chunk: Chunk::default(), progress: Progress::new(total) }
    }

    pub fn summarise(&mut self, name: &str, values: Unopened, batch: usize) -> Result<Summary> {
        let mut input = (values.open)()?;
        let index = self.engine_for(input.dtype)?;
        let engine = &mut self.engines[index].1;
        while let count @ 1.. = input.read(&mut self.chunk, batch)? {
            engine.feed(self.chunk.bytes(), &[])?;
            self.progress.advance(count as u64);
        }
        let (result, record) = (engine.finish()?, engine.record());
        if let Some((tolerance, verdict)) = self.check.zip(engine.verdict())
            && let Err(Failure::Check(report)) = passed(tolerance, verdict)
        {
            return Err(Failure::Check(format!("{name:?}: {report}")));
        }

        let Record::Fields(members) = &record else { unreachable!("stats has fields") };
        let field = |name: &str| {
            let (member, bytes) = output::present(members, &result).find(|(member, _)| member.name == name)?;
            member.dtype.values(bytes).next()
        };
        let Some(Value::Whole(count)) = field("count") else { unreachable!("stats has a count") };
        let cells = input.position + values.blanks;
        let fields = FIELDS.map(|name| match name {
            "count" => Value::Whole(count),
            "missing" => Value::Whole(i128::from(cells) - count),
            // The extremes of nothing are their identities, which would pass for an overflow.
            _ => field(name).filter(|_| count > 0).unwrap_or(Value::Double(f64::NAN)),
        });
        let shape = input.shape.filter(|_| values.blanks == 0).unwrap_or(vec![cells]);
        Ok(Summary { fields, dtype: input.dtype, shape })
    }

    fn engine_for(&mut self, dtype: Dtype) -> Result<usize> {
        if let Some(index) = self.engines.iter().position(|(known, _)| *known == dtype) {
            return Ok(index);
        }
        let engine =
            Engine::new(Task::Aggregate(Aggregate { dtype, ..self.stats }), dtype, &self.processor, self.check)?;
        self.engines.push((dtype, engine));
        Ok(self.engines.len() - 1)
    }

    /// The adapter, if it did any of the work, and the verdict on all that was checked.
    pub fn finish(self) -> (Option<String>, Verdict) {
        let engines = || self.engines.iter().map(|(_, engine)| engine);
        let verdict = engines().filter_map(Engine::verdict).reduce(Verdict::merge).unwrap_or_default();
        (engines().find_map(Engine::adapter).map(String::from), verdict)
    }
}
