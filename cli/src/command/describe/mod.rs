//! `describe`: a row of statistics for each tensor of a file, or each numeric column of a table.

mod report;
mod summary;

use super::common::{CommonArgs, facts_of, passed};
use crate::engine::{Accuracy, Schedule};
use crate::failure::{Result, refuse};
use crate::input::{Part, Skipped};
use crate::output;
use crate::shape::BatchArgs;
use serde_json::json;
use std::collections::{HashMap, HashSet};
use summary::{Summariser, Summary};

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

struct Row {
    name: String,
    summary: Result<Summary, Skipped>,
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
    let mut parts = common.input.parts()?;
    tell_apart(&mut parts);
    let counts = parts.iter().filter_map(|part| part.values.as_ref().ok()).map(|values| values.count);
    let total = counts.into_iter().try_fold(0u64, |total, count| total.checked_add(count?));

    let mut summariser = Summariser::new(args, common.processor(Schedule::default())?, total);
    let mut rows = Vec::new();
    for Part { name, values } in parts {
        let summary = match values {
            Ok(values) => Ok(summariser.summarise(&name, values)?),
            Err(skipped) => Err(skipped),
        };
        rows.push(Row { name, summary });
    }

    let mut facts = facts_of("describe");
    let (adapter, verdict) = summariser.finish();
    facts.insert("adapter".into(), adapter.into());
    if let Some(tolerance) = common.check {
        output::note(&passed(tolerance, verdict)?);
        let (policy, outputs) = (tolerance.to_string(), verdict.outputs());
        let check = json!({"policy": policy, "outputs": outputs, "bits_matched": verdict.bits_matched()});
        facts.insert("check".into(), check);
    }
    output::print(&if common.output.json { report::json(&rows, facts) } else { report::table(&rows) })
}

/// Numbers the repeats of a name as pandas does, since an object can hold each name once.
fn tell_apart(parts: &mut [Part]) {
    let mut taken: HashSet<String> = parts.iter().map(|part| part.name.clone()).collect();
    let mut repeats: HashMap<String, u64> = HashMap::new();
    for part in parts {
        let Some(count) = repeats.get_mut(&part.name) else {
            repeats.insert(part.name.clone(), 0);
            continue;
        };
        part.name = loop {
            *count += 1;
            let name = format!("{}.{count}", part.name);
            if taken.insert(name.clone()) {
                break name;
            }
        };
    }
}
