//! The options that name an input, and the way from them to its values.

use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use crate::formats::text::{self, Blanks, TextArgs, VisitKey};
use crate::formats::{self, Array, Content};
use crate::input::{Input, Source};
use crate::output::Place;
use std::path::{Path, PathBuf};

/// Where the values come from, and how to read them.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Input")]
pub struct InputArgs {
    /// A .npy, .npz, .safetensors, .index.json, raw or text file; standard input when absent or `-`
    #[arg(value_name = "INPUT")]
    pub path: Option<PathBuf>,
    /// N seeded random f32 values in [0, 1), in place of INPUT
    #[arg(long, value_name = "N", conflicts_with_all = ["path", "raw", "tensor", "column", "decimal"])]
    pub random: Option<u64>,
    /// The array of a .safetensors or .npz file that holds several
    #[arg(long, value_name = "NAME", conflicts_with = "raw")]
    pub tensor: Option<String>,
    /// The type of raw or text input
    #[arg(long, value_name = "T")]
    pub dtype: Option<Dtype>,
    /// Read raw little-endian values, whatever the file is called or begins with
    #[arg(long)]
    pub raw: bool,
    #[command(flatten)]
    pub text: TextArgs,
    /// Whether an array of strings will do, as it does for keys.
    #[arg(skip)]
    pub takes_strings: bool,
}

/// An input whose format is known.
pub enum Format {
    Binary(Input),
    Text(Source),
}

impl InputArgs {
    pub fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub fn name(&self) -> String {
        match self.file() {
            Some(path) => path.display().to_string(),
            None => if self.random.is_some() { "--random" } else { "standard input" }.into(),
        }
    }

    /// Where the values are read from, unless they are made up.
    pub fn place(&self) -> Option<Place> {
        self.random.is_none().then(|| Place::input("the input", self.file().unwrap_or(Path::new("-"))))
    }

    pub fn open(&self, blanks: Blanks) -> Result<Input> {
        self.open_keyed(blanks, &mut |_| Ok(()))
    }

    /// As [`open`](Self::open), and visits the keys in the column that [`TextArgs::by`] names.
    pub fn open_keyed(&self, blanks: Blanks, visit_key: VisitKey) -> Result<Input> {
        let name = self.name();
        match self.format()? {
            Format::Binary(input) => Ok(input),
            Format::Text(reader) => {
                let input = text::read(reader, &self.text, self.dtype, blanks, visit_key);
                Ok(Input { name: name.clone(), ..input.map_err(|failure| failure.in_file(&name))? })
            }
        }
    }

    pub fn format(&self) -> Result<Format> {
        let input = match self.content()? {
            Content::Text(source) => return Ok(Format::Text(source)),
            Content::Values(input) => input,
            Content::Array(array, source) => self.open_array(&array, source)?,
            Content::Checkpoint(checkpoint) => {
                checkpoint.open(checkpoint.choose(self.tensor.as_deref())?, self.takes_strings)?
            }
        };
        self.check_dtype(input.dtype, &input.name)?;
        Ok(Format::Binary(input))
    }

    /// What the input holds. The options that do not apply to it are refused.
    pub fn content(&self) -> Result<Content> {
        let name = self.name();
        let mut content = match self.random {
            Some(count) => Content::Values(formats::random::open(count)),
            None => {
                formats::detect(self.file(), &name, self.raw, self.dtype).map_err(|failure| failure.in_file(&name))?
            }
        };
        if self.tensor.is_some() && !matches!(content, Content::Checkpoint(_)) {
            refuse!("{name} is not a .safetensors or .npz file, so --tensor does not apply; leave it out");
        }
        if !matches!(content, Content::Text(_)) {
            if self.text.by.is_some() {
                refuse!("{name} is not a text table, so --by has no column to read; give the keys to --by-file");
            }
            if self.text != TextArgs::default() {
                let other = if matches!(content, Content::Checkpoint(_)) { "--tensor" } else { "--axis" };
                refuse!(
                    "{name} is not text, so --column, --header and their like do not apply; for an array, see {other}"
                );
            }
        }
        if let Content::Values(input) = &mut content {
            input.name = name;
        }
        Ok(content)
    }

    pub fn open_array(&self, array: &Array, source: Source) -> Result<Input> {
        Ok(Input {
            name: self.name(),
            ..array.open(source, self.takes_strings).map_err(|failure| failure.in_file(&self.name()))?
        })
    }

    /// `name` holds values of type `held`.
    pub fn check_dtype(&self, held: Dtype, name: &str) -> Result<()> {
        match self.dtype.filter(|&asked| asked != held) {
            Some(asked) => refuse!("{name} holds {held}, not {asked}; leave out --dtype, which converts nothing"),
            None => Ok(()),
        }
    }
}
