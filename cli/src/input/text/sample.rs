//! The first rows of a text, and the separator that explains them.

use super::args::TextArgs;
use super::cell::Kind;
use super::number::{Decimal, Number};
use super::rows::{Row, Separator};
use super::source::Text;
use crate::failure::{Failure, Result, refuse};
use clap::ValueEnum;
use std::collections::BTreeMap;

const MOST_ROWS: usize = 1000;
const MOST_CELLS: usize = 1 << 18;
/// How many of a row's cells speak for a separator.
const JUDGED_CELLS: usize = 256;

pub struct Sample {
    pub separator: Separator,
    /// None is empty, or a comment.
    pub rows: Vec<Row>,
    /// The last ones before the first value.
    pub comments: Vec<Row>,
    /// Those of most rows of data: with their empty last cells, and without.
    pub width: usize,
    pub filled_width: usize,
    /// What ended it early. That may be the separator's fault.
    fault: Option<Failure>,
}

/// How well a separator explains the text.
#[derive(Clone, Copy, Default)]
struct Fit {
    /// The rows that it gives the usual width, and those of them with a value or a gap.
    aligned: usize,
    valued: usize,
    has_only_values: bool,
    /// Whether it leaves a comma inside a number.
    joins_at_commas: bool,
}

impl Sample {
    pub fn of(text: &mut Text, args: &TextArgs) -> Result<Self> {
        let separator = args.lines.separator.map_or_else(|| choose_separator(text, args), Ok)?;
        let mut sample = Self::split(text, separator, args)?;
        sample.fault.take().map_or(Ok(sample), Err)
    }

    fn split(text: &mut Text, separator: Separator, args: &TextArgs) -> Result<Self> {
        let (mut reader, mut row) = (text.rows(separator, &args.lines)?, Row::default());
        let (mut rows, mut comments, mut cells, mut fault) = (Vec::<Row>::new(), Vec::new(), 0, None);
        let has_value = |row: &Row| row.cells().take(JUDGED_CELLS).any(|cell| args.kind(cell).is_value());
        let mut has_begun = false;
        while rows.len() < MOST_ROWS && (cells < MOST_CELLS || rows.len() < 3) && !row.is_over_limit() {
            if !reader.next(&mut row).unwrap_or_else(|failure| fault.replace(failure).is_some()) {
                break;
            } else if row.is_comment && !has_begun {
                comments.drain(..comments.len().saturating_sub(100));
                comments.push(row.clone());
            } else if !row.is_comment && !row.is_empty() {
                (has_begun, cells) = (has_begun || has_value(&row), cells + row.width());
                rows.push(row.clone());
            }
        }
        let valued: Vec<&Row> = rows.iter().filter(|row| has_value(row)).collect();
        // What passes for comments may be all the rows.
        let data = [valued, rows.iter().collect(), comments.iter().collect()].into_iter().find(|rows| !rows.is_empty());
        let [width, filled_width] =
            [Row::width, Row::filled_width].map(|width| commonest(data.iter().flatten().map(|row| width(row))));
        Ok(Self { separator, rows, comments, width, filled_width, fault })
    }

    fn fit(&self, args: &TextArgs) -> Fit {
        let mut fit = Fit { has_only_values: true, ..Fit::default() };
        let rows = if self.rows.is_empty() { &self.comments } else { &self.rows };
        for row in
            rows.iter().filter(|row| row.width() == self.width && (self.width > 1 || self.separator == Separator::None))
        {
            let cells = || {
                row.cells()
                    .take(JUDGED_CELLS)
                    .map(|cell| cell.strip_prefix(b"[").or(cell.strip_suffix(b"]")).unwrap_or(cell))
            };
            let is_value = |cell| !matches!(args.kind(cell), Kind::Word | Kind::Faulty);
            fit.aligned += 1;
            if cells().any(is_value) {
                fit.valued += 1;
                fit.has_only_values &= cells().all(is_value);
                fit.joins_at_commas |= cells().any(|cell| cell.contains(&b',') && Number::guess(cell).is_some());
            }
        }
        fit
    }

    /// Whether it begins as `[1, 2]` does.
    pub fn is_bracketed(&self, args: &TextArgs) -> bool {
        let inside = self.rows.first().and_then(|row| row.cell(0).strip_prefix(b"["));
        let first =
            inside.and_then(|inside| inside.split(|byte| b"[],; \t".contains(byte)).find(|part| !part.is_empty()));
        inside.is_some() && first.is_none_or(|first| args.kind(first).is_value())
    }
}

/// The later wins a tie, since titles come first.
fn commonest(widths: impl Iterator<Item = usize>) -> usize {
    let mut seen = BTreeMap::new();
    for (index, width) in widths.enumerate() {
        let (count, last) = seen.entry(width).or_insert((0, 0));
        (*count, *last) = (*count + 1, index);
    }
    seen.into_iter().max_by_key(|&(_, rank)| rank).map_or(1, |(width, _)| width.max(1))
}

fn choose_separator(text: &mut Text, args: &TextArgs) -> Result<Separator> {
    let (mut fits, mut line, mut is_bracketed) = (Vec::new(), 1, false);
    for &separator in Separator::value_variants() {
        let sample = Sample::split(text, separator, args)?;
        is_bracketed |= sample.is_bracketed(args);
        if is_bracketed
            && (separator == Separator::Space
                || separator != Separator::Tab && sample.rows.iter().any(|row| row.width() > 1))
        {
            return Ok(separator);
        }
        line = sample
            .rows
            .iter()
            .find(|row| row.cells().any(|cell| args.kind(cell).is_value()))
            .map_or(line, |row| row.line);
        fits.push((separator, sample.fit(args)));
    }
    let [ref marked @ .., comma, space, whole] = fits[..] else { unreachable!("these are the last separators") };
    // Among equals the earlier wins: a comma is often part of a number or a name.
    let best = [comma].into_iter().chain(marked.iter().copied().rev());
    let (best, fit) = best.max_by_key(|(_, fit)| (fit.valued > 0, fit.aligned, fit.has_only_values)).unwrap_or(comma);

    let rivals = marked.iter().chain([&space]).chain(args.decimal.map(|_| &whole));
    let mut rivals =
        rivals.filter(|(_, rival)| best == Separator::Comma && rival.joins_at_commas && rival.valued >= fit.valued);
    match rivals.next() {
        Some(&(rival, _)) if args.decimal == Some(Decimal::Comma) => Ok(rival),
        Some((Separator::None, whole)) => Ok(if whole.valued > fit.valued { Separator::None } else { best }),
        // A header that only one of them splits decides.
        Some((Separator::Space, space)) if space.aligned != fit.aligned => {
            Ok(if space.aligned > fit.aligned { Separator::Space } else { best })
        }
        Some((rival, _)) => refuse!(
            "line {line}: its commas may separate cells or be part of numbers; add --separator comma or --separator {}",
            format!("{rival:?}").to_lowercase()
        ),
        // Space is part of many a name and title, so it must do far better.
        None if space.1.valued > 2 * fit.valued => Ok(Separator::Space),
        None if space.1.valued >= fit.valued.max(1)
            && space.1.has_only_values
            && (fit.valued == 0 || !fit.has_only_values) =>
        {
            Ok(Separator::Space)
        }
        None => Ok(if fit.aligned > 0 { best } else { Separator::Comma }),
    }
}
