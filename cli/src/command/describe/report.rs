//! The rows as a table, or as one JSON object.

use super::summary::{FIELDS, Row, Summary};
use crate::command::groups::{escape_controls, label};
use crate::command::options::Facts;
use crate::output::json_value;
use serde_json::{Map, Value as Json};
use std::io::{self, IsTerminal};
use unicode_width::UnicodeWidthStr;

/// A longer cell juts out, and does not widen every row.
const WIDEST: usize = 100;

pub fn json(rows: &[Row], facts: Facts) -> String {
    let (mut described, mut skipped) = (Map::new(), Map::new());
    for Row { name, summary } in rows {
        match summary {
            Ok(Summary { fields, dtype, shape }) => {
                let mut object: Facts = FIELDS.map(String::from).into_iter().zip(fields.map(json_value)).collect();
                object.extend([("dtype".into(), dtype.to_string().into()), ("shape".into(), shape[..].into())]);
                described.insert(name.clone(), object.into())
            }
            Err(why) => skipped.insert(name.clone(), why.reason.clone().into()),
        };
    }
    let mut object = Map::from_iter([("value".into(), described.into()), ("skipped".into(), skipped.into())]);
    object.extend(facts);
    escape_controls(&Json::Object(object).to_string())
}

/// With tabs between its cells, or aligned on a terminal.
pub fn table(rows: &[Row]) -> String {
    let headings = ["name"].into_iter().chain(FIELDS).chain(["dtype", "shape"]).map(String::from).collect();
    let lines: Vec<Vec<String>> = std::iter::once(headings).chain(rows.iter().filter_map(cells)).collect();
    let lines =
        if io::stdout().is_terminal() { aligned(&lines) } else { lines.iter().map(|line| line.join("\t")).collect() };
    lines.join("\n")
}

fn cells(Row { name, summary }: &Row) -> Option<Vec<String>> {
    let mut cells = vec![label(name)];
    match summary {
        Ok(Summary { fields, dtype, shape }) => {
            cells.extend(fields.iter().map(ToString::to_string));
            cells.extend([dtype.to_string(), format!("{shape:?}").replace(' ', "")]);
        }
        Err(skipped) if skipped.is_text => return None,
        Err(skipped) => cells.push(format!("skipped: {}", skipped.reason)),
    }
    Some(cells)
}

/// The statistics go to the right, and the rest to the left. A line's last cell takes the room that it needs.
fn aligned(lines: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        let cells = lines.iter().filter(|line| column + 1 < line.len()).map(|line| line[column].width());
        cells.max().unwrap_or(0).min(WIDEST)
    };
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    let align = |line: &Vec<String>| {
        let pad = |(column, cell): (usize, &String)| {
            let room = " ".repeat(widths[column].saturating_sub(cell.width()));
            match column {
                _ if column + 1 == line.len() => cell.clone(),
                _ if (1..=FIELDS.len()).contains(&column) => room + cell,
                _ => format!("{cell}{room}"),
            }
        };
        line.iter().enumerate().map(pad).collect::<Vec<String>>().join("  ")
    };
    lines.iter().map(align).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_terminal_gets_columns_that_line_up() {
        let lines = [&["name", "count", "shape"][..], &["重み", "7", "[7]"], &["b", "skipped: why"]];
        let lines = lines.map(|line| line.iter().map(|&cell| cell.into()).collect());
        assert_eq!(super::aligned(&lines), ["name  count  shape", "重み      7  [7]", "b     skipped: why"]);
    }
}
