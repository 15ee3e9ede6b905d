//! A text that holds keys alone. They may be words, so numbers cannot show its layout.

use super::fields::{BLANKS, Syntax};
use super::layout::{self, Form, Layout, Table};
use super::number::{is_number, is_value};
use super::sample::{Row, split};
use super::walk::Visit;
use super::{Guess, Text, TextArgs};
use crate::failure::{Result, refuse};
use crate::input::Source;

/// As a separator, it keeps each line whole.
const WHOLE_LINES: u8 = b'\n';

/// Visits each key, with its line. They stand one a line, all in one row, or in the column that `args` names.
pub fn for_each_key(source: Source, args: &TextArgs, guesses: &mut Vec<Guess>, visit: Visit) -> Result<()> {
    let text = Text::open(source, args)?;
    // A key may begin with #, as a colour does. Only with a space after it is that a comment.
    let by_lines = Syntax { has_comments: false, ..args.lines.syntax(WHOLE_LINES) };
    let is_comment = |line: &str| line.starts_with("# ") && !args.lines.no_comments;
    let mut lines = split(&text.sample, text.is_whole(), by_lines);
    lines.retain(|line| !is_comment(line.cell(0)));

    let heading = match &args.column {
        Some(name) => lines.first().filter(|line| line.cell(0).to_lowercase() == name.trim().to_lowercase()),
        None => heading_of_numbers(&lines, args),
    };
    if args.column.is_some() && heading.is_none() {
        let args = TextArgs { by: args.column.clone(), ..args.clone() };
        let layout = layout::detect(&text.sample, text.is_whole(), &args, guesses)?;
        return text.walk(&layout, guesses, &mut |_, _| Ok(()), visit);
    }
    if let Some(list) = list(&text.sample, args)?.filter(|_| heading.is_none()) {
        return text.walk(&list, guesses, visit, &mut |_, _| Ok(()));
    }
    let form = Form::Table(Table { column: 0, key_column: None, min_width: 1, max_width: 1 });
    let layout = Layout {
        syntax: by_lines,
        first_line: heading.map_or(0, |row| row.line + 1),
        form,
        evidence: None,
        headings: Vec::new(),
    };
    let mut visit = |key: &str, line| if is_comment(key) { Ok(()) } else { visit(key, line) };
    text.walk(&layout, guesses, &mut visit, &mut |_, _| Ok(()))
}

/// A word above nothing but numbers. Above other words, a heading looks like any key.
fn heading_of_numbers<'a>(lines: &'a [Row], args: &TextArgs) -> Option<&'a Row> {
    let (first, rest) = lines.split_first()?;
    let is_word = !is_value(first.cell(0)) && !first.cell(0).starts_with('[');
    (is_word && !args.lines.no_header && !rest.is_empty() && rest.iter().all(|line| is_number(line.cell(0))))
        .then_some(first)
}

/// The layout of keys that stand in one row, or between brackets.
fn list(sample: &[u8], args: &TextArgs) -> Result<Option<Layout>> {
    let sample = String::from_utf8_lossy(sample);
    let lines = sample.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("# "));
    let lines: Vec<&str> = lines.collect();
    let Some(first) = lines.first() else { return Ok(None) };
    let bracketed = first.starts_with('[') && (lines.len() == 1 || !first.contains(']'));
    if bracketed && sample.contains(['"', '\'']) {
        refuse!("this is a list of quoted text in brackets; write the keys one a line");
    }
    let separator = [b'\t', b';', b','].into_iter().find(|&byte| lines.iter().any(|line| line.contains(byte as char)));
    let syntax = args.lines.syntax(separator.unwrap_or(BLANKS));
    let layout = Layout { syntax, first_line: 0, form: Form::List { bracketed }, evidence: None, headings: Vec::new() };
    Ok((bracketed || lines.len() == 1).then_some(layout))
}
