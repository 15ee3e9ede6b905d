//! Makes plain numbers, or missing ones, of one column's cells.

use super::args::TextArgs;
use super::fields::BLANKS;
use super::layout::Layout;
use super::number::{self, Marks};
use crate::failure::{Result, refuse};

/// A cell that should hold a value.
pub struct Cell<'a> {
    /// A decimal comma arrives as a point.
    pub text: &'a str,
    /// Whether it is empty, or says that there is no value.
    pub is_missing: bool,
}

pub struct Cells<'a> {
    args: &'a TextArgs,
    separator: u8,
    marks: Marks,
}

impl<'a> Cells<'a> {
    pub fn new(args: &'a TextArgs, layout: &Layout) -> Self {
        let separator = layout.syntax.separator;
        Self { args, separator, marks: Marks::new(args.decimal, layout.evidence, separator == b';') }
    }

    pub fn read(&mut self, text: &str, line: u64, visit: impl FnOnce(Cell) -> Result<()>) -> Result<()> {
        if text.is_empty() || self.args.spells_missing(text) {
            return visit(Cell { text, is_missing: true });
        }
        if self.separator == BLANKS && self.args.decimal.is_none() && text.contains(',') {
            refuse!("line {line}: both spaces and commas separate values; use one, or add --decimal comma");
        }
        let plain = self.marks.normalise(text, line)?;
        if plain != text && !number::is_number(text) {
            return Err(number::not_a_number(text, line));
        }
        visit(Cell { text: &plain, is_missing: self.args.equals_missing(&plain) })
    }

    /// Refuses a decimal mark that is still in doubt.
    pub fn finish(self) -> Result<()> {
        self.marks.finish()
    }
}
