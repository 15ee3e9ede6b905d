//! Goes through a list or a table, and visits the cells that should hold values.

use super::fields::Field;
use super::guess::Guess;
use super::layout::Table;
use super::number::{self, show};
use crate::failure::{Result, refuse};

type Next<'a> = &'a mut dyn FnMut(&mut Field) -> Result<bool>;
/// Takes a cell's text and its line.
pub type Visit<'a> = &'a mut dyn FnMut(&str, u64) -> Result<()>;

pub fn row(next: Next, visit: Visit, separator: u8) -> Result<()> {
    let (mut field, mut previous, mut is_over) = (Field::default(), Field::default(), false);
    while next(&mut field)? {
        let (text, line) = (field.text.as_str(), field.line);
        if is_over && !text.is_empty() {
            refuse!(
                "line {line}: a second row makes this a table; choose a column with --column, or put [ ] around a list"
            );
        }
        // 100,200,300 is a list, but 12,345 and 1 000 000 are more likely one number each.
        let is_lone_pair = separator == b',' && field.column == 1 && field.ends_row && previous.text.len() < 3;
        if field.column > 0 && !field.is_padded && separator != b';' && (is_lone_pair || text.starts_with('0')) {
            let joined = format!("{},{}", previous.text, text.split('.').next().unwrap_or(text));
            if number::could_be_thousands(&joined, ',') {
                refuse!(
                    "line {line}: {} then {} may be one number; remove thousands separators, or put [ ] around a list",
                    show(&previous.text),
                    show(text)
                );
            }
        }
        // A separator may end the row.
        if !(text.is_empty() && !field.quoted && (field.ends_row || is_over)) {
            visit(text, line)?;
        }
        is_over |= field.ends_row;
        std::mem::swap(&mut field, &mut previous);
    }
    Ok(())
}

pub fn brackets(next: Next, visit: Visit) -> Result<()> {
    let (mut field, mut is_first, mut is_closed) = (Field::default(), true, false);
    while next(&mut field)? {
        let opened = field.text.strip_prefix('[').filter(|_| std::mem::take(&mut is_first));
        let text = opened.unwrap_or(&field.text);
        if is_closed && !text.is_empty() || text.starts_with('[') {
            refuse!("line {}: only one flat list can be read; save nested lists as .npy", field.line);
        }
        let closed = text.strip_suffix(']');
        is_closed |= closed.is_some();
        let text = closed.unwrap_or(text).trim();
        let stands_for_nothing = field.ends_row || is_closed || opened.is_some() && field.text == "[";
        if !(text.is_empty() && stands_for_nothing) {
            visit(text, field.line)?;
        }
    }
    if !is_closed {
        refuse!("line {}: the list has no closing ]; add it, if no values are missing", field.line);
    }
    Ok(())
}

pub fn table(next: Next, visit: Visit, visit_key: Visit, table: Table, guesses: &mut Vec<Guess>) -> Result<()> {
    let (mut field, mut cell, mut key) = (Field::default(), Field::default(), String::new());
    let (mut filled_width, mut says_total, mut totals, mut last_total) = (0, false, 0, None);
    let mut first_total = None;
    while next(&mut field)? {
        let (line, width, ends_row) = (field.line, field.column + 1, field.ends_row);
        // Writers quote a lone empty cell to tell it from a blank line.
        if !field.text.is_empty() || field.quoted && width == 1 && ends_row {
            filled_width = width;
        }
        // A total that is labelled in its key makes a group of its own, and so does not count twice.
        let is_key = table.key_column == Some(field.column);
        if is_key {
            key.clone_from(&field.text);
        }
        if field.column == table.column {
            std::mem::swap(&mut field, &mut cell);
        } else if !is_key {
            says_total |= is_total(&field.text, field.column);
            if first_total.is_none() && mentions_total(&field.text) {
                first_total = Some(line);
            }
        }
        if !ends_row || filled_width == 0 {
            continue;
        }
        if width < table.min_width || filled_width > table.max_width {
            refuse!(
                "line {line}: this row has {width} field(s) where the others have {}; even them out, remove thousands \
                 separators, or add --decimal comma if 1,5 is one number or --no-comments if a cell holds a #",
                table.min_width
            );
        }
        visit(&cell.text, cell.line)?;
        if table.key_column.is_some() {
            visit_key(&key, line)?;
        }
        totals += u64::from(says_total);
        last_total = says_total.then_some(line);
        (filled_width, says_total) = (0, false);
    }
    match last_total {
        Some(line) if totals == 1 => refuse!(
            "line {line}: the last row is labelled as a total, which would count twice; start it with #, or relabel it"
        ),
        _ => {
            guesses.extend(first_total.map(Guess::total_counted));
            Ok(())
        }
    }
}

/// `Total` or `Subtotal`, wherever it stands. Unlike `Sum` and `All`, these are seldom anything else.
fn mentions_total(label: &str) -> bool {
    let label = label.trim_end_matches(':');
    ["total", "totals", "subtotal", "grand total"].iter().any(|word| label.eq_ignore_ascii_case(word))
}

/// Whether a cell says that its row sums up the others. pandas writes `All`, which is a common word in other columns.
pub fn is_total(label: &str, column: usize) -> bool {
    let is = |word: &str| label.trim_end_matches(':').eq_ignore_ascii_case(word);
    ["total", "totals", "grand total", "sum"].into_iter().any(is) || column == 0 && is("all")
}
