//! The options that say what a text leaves open.

use super::number::Decimal;
use encoding_rs::Encoding;

#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct TextArgs {
    /// The column of a text table: a name, or else an index from 0
    #[arg(long, value_name = "NAME|INDEX")]
    pub column: Option<String>,
    /// The decimal mark of text. The other mark then groups thousands
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<Decimal>,
    /// A further spelling of a missing value, beside NA, N/A, #N/A, NULL and None. It may be a number, and repeated
    #[arg(long, value_name = "TOKEN", allow_hyphen_values = true)]
    pub na: Vec<String>,
    /// The column of keys, which may be text.
    #[arg(skip)]
    pub by: Option<String>,
    #[command(flatten)]
    pub lines: LineArgs,
}

/// How the text is split, and which lines are data.
#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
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
    /// Leave out these lines of text, counted from 1
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    pub skip_lines: Vec<u64>,
    /// A line that begins with # is a comment, though it would do as a row
    #[arg(long)]
    pub comments: bool,
    /// Read # as any other character
    #[arg(long, conflicts_with = "comments")]
    pub no_comments: bool,
    /// Whether `#` begins a comment only with a space after it, since a key may begin so, as a colour does.
    #[arg(skip)]
    pub comment_needs_space: bool,
    /// Quotes join lines into one cell, though each would do as a row
    #[arg(long)]
    pub quotes: bool,
    /// Read " as any other character
    #[arg(long, conflicts_with = "quotes")]
    pub no_quotes: bool,
    /// What becomes of rows that look like totals or averages of the others
    #[arg(long, value_name = "WHAT")]
    pub totals: Option<Fate>,
    /// What becomes of empty rows. One that is kept is a missing value
    #[arg(long, value_name = "WHAT")]
    pub empty_rows: Option<Fate>,
    /// What stands between the cells of a row
    #[arg(long, value_name = "S")]
    pub separator: Option<Separator>,
    /// The encoding of text, such as windows-1252 or utf-16le [default: the bytes as they are]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

/// The value of each is its byte. `None` is `\r`, which cannot occur inside a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[repr(u8)]
pub enum Separator {
    Tab = b'\t',
    Semicolon = b';',
    Pipe = b'|',
    #[default]
    Comma = b',',
    /// Any run of spaces and tabs
    Space = b' ',
    /// Each line is one cell
    None = b'\r',
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Fate {
    Skip,
    Keep,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("give a name such as windows-1252, shift_jis or utf-16le")
}
