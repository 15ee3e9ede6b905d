//! The statistics of one part after another, with one engine for each type.

use super::Args;
use crate::command::common::passed;
use crate::dtype::{Dtype, Value};
use crate::engine::{Engine, LineEngine, Op, Processor, Request, Schedule};
use crate::failure::{Failure, Result};
use crate::input::{Chunk, Values};
use crate::output::{self, Record};
use crate::progress::Progress;
use wgpu_reduce::reference::{Grouping, Verdict};

pub const FIELDS: [&str; 6] = ["count", "missing", "min", "max", "mean", "std"];

pub struct Summary {
    /// One for each of [`FIELDS`].
    pub fields: [Value; 6],
    pub dtype: Dtype,
    pub shape: Vec<u64>,
}

pub struct Summariser<'a> {
    args: &'a Args,
    processor: Processor,
    engines: Vec<(Dtype, Engine)>,
    chunk: Chunk,
    progress: Progress,
}

impl<'a> Summariser<'a> {
    /// `total` is the count of all the parts' values, if that is known.
    pub fn new(args: &'a Args, processor: Processor, total: Option<u64>) -> Self {
        Self { args, processor, engines: Vec::new(), chunk: Chunk::default(), progress: Progress::new(total) }
    }

    pub fn summarise(&mut self, name: &str, values: Values) -> Result<Summary> {
        let mut input = (values.open)()?;
        let index = self.engine_for(input.dtype)?;
        let engine = &mut self.engines[index].1;
        while let count @ 1.. = input.read(&mut self.chunk, self.args.batch.size as usize)? {
            engine.push(self.chunk.bytes())?;
            self.progress.advance(count as u64);
        }
        let (result, record) = (engine.end_pass()?.expect("stats takes one pass"), engine.record());
        if let Some((tolerance, verdict)) = self.args.common.check.zip(engine.verdict())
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
        let (accuracy, ddof) = (self.args.accuracy.unwrap_or_default(), self.args.ddof);
        let request = Request { accuracy, ddof, skip_nan: true, ..Request::plain(Op::Stats, dtype) };
        let mut engine = Engine::new(request, true);
        self.args.common.check.map_or(Ok(()), |tolerance| engine.check(tolerance, Grouping::Tree))?;
        engine.move_to(&self.processor, Schedule::default())?;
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
