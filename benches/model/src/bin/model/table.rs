//! Rows as text.

use wgpu_reduce_model::{Row, Rows};

pub fn of(rows: &Rows) -> String {
    let width = rows.rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
    let mut table = format!(
        "A model of a GPU with {} lanes, on {} elements. Bytes are for one element, and the counts from requests to\n\
         divergent for 32.\n\n{:width$}",
        rows.lanes, rows.elements, "row"
    );
    let heading = |(name, ..): (&str, f64, usize)| format!("  {name:>8}");
    table.extend(rows.rows.iter().take(1).flat_map(Row::counts).map(heading));
    for row in &rows.rows {
        table += &format!("\n{:width$}", row.name);
        let cell = |(name, value, decimals): (&str, f64, usize)| format!("  {value:>0$.decimals$}", name.len().max(8));
        table.extend(row.counts().map(cell));
    }
    table + "\n"
}
