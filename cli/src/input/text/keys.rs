//! A text that holds keys alone. They may be words, so numbers cannot show its layout.

use super::args::{LineArgs, TextArgs};
use super::cell::Kind;
use super::rows::{Row, Separator};
use super::sample::Sample;
use super::source::Text;
use super::survey::Survey;
use super::walk::{Form, Layout, Table};
use crate::failure::{Result, refuse};
use crate::input::Source;

pub type VisitKey<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// The keys stand one a line, all in one row, or in the column that `args` names.
pub fn for_each_key(source: Source, args: &TextArgs, visit: VisitKey) -> Result<()> {
    let mut text = Text::open(source, &args.lines)?;
    // A key may begin with #, as a colour does. Only with a space after it is that a comment.
    let is_comment = |row: &Row| !args.lines.no_comments && row.cell(0).starts_with(b"# ");
    let lines = LineArgs { separator: Some(Separator::None), no_comments: true, ..args.lines.clone() };
    let by_lines = TextArgs { lines, ..args.clone() };
    let mut sample = Sample::of(&mut text, &by_lines)?;
    sample.rows.retain(|row| !is_comment(row));
    let Some((first, rest)) = sample.rows.split_first() else { return Ok(()) };
    let has_heading = match &args.column {
        Some(name) => String::from_utf8_lossy(first.cell(0)).to_lowercase() == name.trim().to_lowercase(),
        // Above other words, a heading looks like any key.
        None => {
            args.lines.header
                || !args.lines.no_header
                    && args.kind(first.cell(0)) == Kind::Word
                    && !first.cell(0).starts_with(b"[")
                    && !rest.is_empty()
                    && rest.iter().all(|row| args.kind(row.cell(0)) == Kind::Number)
        }
    };
    if args.column.is_some() && !has_heading {
        let args = TextArgs { by: args.column.clone(), column: None, ..args.clone() };
        let survey = Survey::of(&mut text, &args, false)?;
        let column = survey.key_column.expect("it was asked for");
        survey.check_head(column)?;
        return survey.layout.walk(&mut text, &args, &mut |row| visit(row.cell(column)).map(|()| true));
    }
    let holds = |byte: u8| sample.rows.iter().any(|row| row.cell(0).contains(&byte));
    let is_bracketed = first.cell(0).starts_with(b"[") && (rest.is_empty() || !first.cell(0).contains(&b']'));
    if is_bracketed && (holds(b'"') || holds(b'\'')) {
        refuse!("this is a list of quoted text in brackets; write the keys one a line");
    }
    if has_heading || !is_bracketed && !rest.is_empty() {
        let form = Form::Table(Table { min_width: 1, max_width: 1, ..Table::default() });
        let layout = Layout { separator: Separator::None, head_line: if has_heading { first.line } else { 0 }, form };
        return layout.walk(&mut text, &by_lines, &mut |row| {
            if is_comment(row) { Ok(true) } else { visit(row.cell(0)).map(|()| true) }
        });
    }
    let found =
        [Separator::Tab, Separator::Semicolon, Separator::Comma].into_iter().find(|&separator| holds(separator as u8));
    let separator = args.lines.separator.or(found).unwrap_or(Separator::Space);
    let layout =
        Layout { separator, head_line: first.line - 1, form: if is_bracketed { Form::Brackets } else { Form::Row } };
    // Their count shows whether they were split rightly.
    let lines = LineArgs {
        no_comments: args.lines.no_comments || !is_bracketed && first.cell(0).starts_with(b"#"),
        ..by_lines.lines
    };
    layout.walk(&mut text, &TextArgs { lines, ..args.clone() }, &mut |row| visit(row.cell(0)).map(|()| true))
}
