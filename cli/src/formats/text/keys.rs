//! A text that holds keys alone. They may be words, so numbers cannot show its layout.

use super::args::{LineArgs, Separator, TextArgs};
use super::cell::Kind;
use super::layout::{Form, Layout};
use super::sample::Sample;
use super::source::Text;
use crate::failure::{Result, refuse};
use crate::input::Source;

pub type VisitKey<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// The keys stand one a line, all in one row, or in the column that `args` names. A wrong guess at that gives the wrong
/// number of keys, which the caller refuses.
pub fn for_each_key(source: Source, args: &TextArgs, visit: VisitKey) -> Result<()> {
    let mut text = Text::open(source, &args.lines)?;
    let lines = LineArgs { separator: Some(Separator::None), comment_needs_space: true, ..args.lines.clone() };
    let mut own = TextArgs { lines, ..args.clone() };
    let rows = Sample::of(&mut text, &own)?.rows;
    let Some((first, rest)) = rows.split_first() else { return Ok(()) };
    let holds = |byte: u8| rows.iter().any(|row| row.cell(0).contains(&byte));
    let is_bracketed = first.cell(0).starts_with(b"[") && (rest.is_empty() || !first.cell(0).contains(&b']'));
    // Above other words, a heading looks like any key.
    let heads_numbers = args.kind(first.cell(0)) == Kind::Word
        && !is_bracketed
        && !rest.is_empty()
        && rest.iter().all(|row| args.kind(row.cell(0)) == Kind::Number);
    let has_heading =
        args.column.as_ref().map_or(args.lines.header || heads_numbers && !args.lines.no_header, |name| {
            !first.columns_named(name).is_empty()
        });

    let mut layout = Layout { separator: Separator::None, min_width: 1, max_width: 1, ..Layout::default() };
    if has_heading {
        layout.head_line = first.line;
    } else if args.column.is_some() {
        own = TextArgs { by: args.column.clone(), column: None, ..args.clone() };
        layout = Layout::of(&mut text, &own)?;
    } else if is_bracketed && (holds(b'"') || holds(b'\'')) {
        refuse!("this is a list of quoted text in brackets; write the keys one a line");
    } else if is_bracketed || rest.is_empty() {
        let found = [Separator::Tab, Separator::Semicolon, Separator::Comma].into_iter().find(|&own| holds(own as u8));
        layout.separator = args.lines.separator.or(found).unwrap_or(Separator::Space);
        layout.form = if is_bracketed { Form::Brackets } else { Form::Row };
    }
    layout.walk(&mut text, &own, &mut |row| visit(row.cell(layout.key_column.unwrap_or(0))).map(|()| true))
}
