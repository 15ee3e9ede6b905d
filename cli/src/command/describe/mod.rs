//! `describe`: a row of statistics for each tensor of a file, or each numeric column of a table.

mod arrays;
mod report;
mod summary;

use super::options::{BatchArgs, CommonArgs, facts_of};
use crate::dtype::Dtype;
use crate::engine::{Accuracy, Aggregate, Op, Schedule};
use crate::failure::{Result, refuse};
use crate::output;
use arrays::NamedArray;
use std::collections::{HashMap, HashSet};
use summary::{Row, Summariser};

#[derive(clap::Args, Debug)]
#[command(mut_arg("skip_nan", |arg| arg.hide(true)), mut_arg("output", |arg| arg.hide(true)))]
pub struct Args {
    /// For std: divide by the count less D
    #[arg(long, value_name = "D", default_value_t = 0)]
    ddof: u32,
    /// For the mean: how floats are added [default: tree]
    #[arg(long, value_name = "A")]
    accuracy: Option<Accuracy>,
    #[command(flatten)]
    batch: BatchArgs,
    #[command(flatten)]
    common: CommonArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let common = &args.common;
    if common.skip_nan {
        refuse!("describe always counts NaN and empty cells as missing; leave out --skip-nan");
    }
    if common.output.output.is_some() {
        refuse!("describe gives a table, which is no array for -o; redirect standard output, with or without --json");
    }
    common.keep_files_apart(&[], &[])?;
    let mut arrays = common.input.arrays()?;
    tell_apart(&mut arrays);
    let counts = arrays.iter().filter_map(|array| array.values.as_ref().ok()).map(|values| values.count);
    let total = counts.into_iter().try_fold(0u64, |total, count| total.checked_add(count?));

    let (accuracy, ddof) = (args.accuracy.unwrap_or_default(), args.ddof);
    let stats =
        Aggregate { accuracy, ddof, skip_nan: true, allows_empty: true, ..Aggregate::plain(Op::Stats, Dtype::F64) };
    let mut summariser = Summariser::new(stats, common.processor(Schedule::default())?, common.check, total);
    let mut rows = Vec::new();
    for NamedArray { name, values } in arrays {
        let summary = match values {
            Ok(values) => Ok(summariser.summarise(&name, values, args.batch.size as usize)?),
            Err(skipped) => Err(skipped),
        };
        rows.push(Row { name, summary });
    }

    let mut facts = facts_of("describe");
    let (adapter, verdict) = summariser.finish();
    common.report_work(&mut facts, adapter.as_deref(), Some(verdict))?;
    output::print(&if common.output.json { report::json(&rows, facts) } else { report::table(&rows) })
}

/// Numbers the repeats of a name as pandas does, since an object can hold each name once.
fn tell_apart(arrays: &mut [NamedArray]) {
    let mut taken: HashSet<String> = arrays.iter().map(|array| array.name.clone()).collect();
    let mut repeats: HashMap<String, u64> = HashMap::new();
    for array in arrays {
        let Some(count) = repeats.get_mut(&array.name) else {
            repeats.insert(array.name.clone(), 0);
            continue;
        };
        array.name = loop {
            *count += 1;
            let name = format!("{}.{count}", array.name);
            if taken.insert(name.clone()) {
                break name;
            }
        };
    }
}
