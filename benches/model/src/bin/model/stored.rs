//! The checked-in counts, and the tables of the manual that quote them.

use crate::error::Result;
use crate::workloads::Selection;
use std::fs;
use std::path::{Path, PathBuf};
use wgpu_reduce_model::{Lanes, Rows};

const ELEMENTS: u64 = 1 << 22;
const COUNTS: &str = "benches/model/counts.json";
const PAGES: [&str; 3] = ["README.md", "docs/performance.md", "docs/kernels.md"];
/// How a table of counts begins. Its other headings name the counts, and its first column the rows.
const HEADING: &str = "| On the model |";

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

fn measure() -> Result<Rows> {
    Selection { filter: Some(".".parse()?), elements: ELEMENTS, peers: true, each: false }.count(Lanes::Narrow)
}

pub fn check() -> Result<()> {
    let stored: Rows = serde_json::from_str(&fs::read_to_string(path(COUNTS))?)?;
    let mut changes = measure()?.changes_from(&stored);
    for page in PAGES {
        let text = fs::read_to_string(path(page))?;
        changes.extend((quoting(&text, &stored)? != text).then(|| format!("{page} misquotes {COUNTS}")));
    }
    if changes.is_empty() {
        println!("all {} rows are within 2% of {COUNTS}", stored.rows.len());
        return Ok(());
    }
    let remedy = "if that is meant, run `cargo run --release -p wgpu-reduce-model -- update` and commit what it writes";
    Err(format!("the counts have moved; {remedy}\n  {}", changes.join("\n  ")).into())
}

pub fn update() -> Result<()> {
    let rows = measure()?;
    let pages = PAGES.map(|page| quoting(&fs::read_to_string(path(page))?, &rows));
    let pages = pages.into_iter().collect::<Result<Vec<String>>>()?;
    fs::write(path(COUNTS), rows.to_json())?;
    Ok(PAGES.into_iter().zip(pages).try_for_each(|(page, text)| fs::write(path(page), text))?)
}

/// `page`, with the cells of its tables of counts filled in from `rows`.
fn quoting(page: &str, rows: &Rows) -> Result<String> {
    let cells =
        |line: &str| line.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect::<Vec<String>>();
    let (mut headings, mut quoted) = (Vec::new(), String::new());
    for line in page.lines() {
        if line.starts_with(HEADING) {
            headings = cells(&line.to_lowercase());
        } else if !line.starts_with('|') {
            headings.clear();
        }
        if headings.is_empty() || !line.starts_with("| `") {
            quoted += &format!("{line}\n");
            continue;
        }
        let mut cells = cells(line);
        let name = cells[0].trim_matches('`');
        let row = rows.find(name).ok_or_else(|| format!("the manual quotes a row `{name}`, and there is none"))?;
        cells.resize(headings.len(), String::new());
        for (count, value, decimals) in row.counts() {
            if let Some(column) = headings.iter().position(|heading| heading == count) {
                cells[column] = format!("{value:.decimals$}");
            }
        }
        quoted += &format!("| {} |\n", cells.join(" | "));
    }
    Ok(quoted)
}
