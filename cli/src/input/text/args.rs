//! The options that say what a text leaves open.

use super::fields::Syntax;
use super::number::{Decimal, plain};

/// How R, pandas, databases and spreadsheets write a missing value.
const MISSING: [&str; 5] = ["NA", "N/A", "#N/A", "NULL", "None"];

#[derive(clap::Args, Clone, Debug, Default)]
pub struct TextArgs {
    /// The column of a text table: a name, or else an index from 0
    #[arg(long, value_name = "NAME|INDEX")]
    pub column: Option<String>,
    /// The decimal mark of text, where the text leaves it open
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,
    /// A further spelling of a missing value, beside NA, N/A, #N/A, NULL and None. It may be a number, and repeated
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    pub na: Vec<String>,
    /// The column of keys, which may be text.
    #[arg(skip)]
    pub by: Option<String>,
    /// Whether all the columns of a table are read, so that none need be chosen.
    #[arg(skip)]
    pub every_column: bool,
    #[command(flatten)]
    pub lines: LineArgs,
}

/// Which lines are data.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct LineArgs {
    /// The first row of the table holds its headings
    #[arg(long)]
    pub header: bool,
    /// The first row of the table holds data
    #[arg(long, conflicts_with = "header")]
    pub no_header: bool,
    /// Leave out the first N lines of text
    #[arg(long, value_name = "N")]
    pub skip_rows: Option<u64>,
    /// Read # as any other character, so that rows may begin with it
    #[arg(long)]
    pub no_comments: bool,
}

impl TextArgs {
    /// The name of an option that was given, if any was.
    pub fn first_given(&self) -> Option<&'static str> {
        let options = [
            ("--column", self.column.is_some()),
            ("--decimal", self.decimal.is_some()),
            ("--na", !self.na.is_empty()),
            ("--header", self.lines.header),
            ("--no-header", self.lines.no_header),
            ("--skip-rows", self.lines.skip_rows.is_some()),
            ("--no-comments", self.lines.no_comments),
        ];
        options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    pub fn spells_missing(&self, text: &str) -> bool {
        MISSING
            .into_iter()
            .chain(self.na.iter().map(|token| token.trim()))
            .any(|token| text.eq_ignore_ascii_case(token))
    }

    /// Whether a number is one that `--na` names in another spelling, as -999.0 is -999.
    pub(super) fn equals_missing(&self, number: &str) -> bool {
        self.na.iter().map(|token| plain(token)).any(|token| match (token.parse::<i128>(), number.parse::<i128>()) {
            // f64 cannot tell large whole numbers from their neighbours.
            (Ok(token), Ok(number)) => token == number,
            _ => token.parse::<f64>().is_ok_and(|token| number.parse() == Ok(token)),
        })
    }
}

impl LineArgs {
    pub(super) fn syntax(&self, separator: u8) -> Syntax {
        Syntax { separator, has_comments: !self.no_comments, first_line: self.skip_rows.unwrap_or(0).saturating_add(1) }
    }
}
