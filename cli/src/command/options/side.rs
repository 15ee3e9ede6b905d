//! A second input that goes with the values: their offsets, keys or weights, or a histogram's edges.

use super::input::InputArgs;
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::formats::text::{Blanks, LineArgs, TextArgs};
use crate::input::Input;
use crate::output::Place;
use clap::Args;
use std::path::Path;

/// How to read a file of offsets or keys.
#[derive(clap::Args, Clone, Debug)]
pub struct IndexArgs {
    /// As --dtype, for the offsets or keys
    #[arg(long, value_name = "T", requires = "index")]
    pub index_dtype: Option<Dtype>,
    /// As --column, for the offsets or keys
    #[arg(long, value_name = "NAME|INDEX", requires = "index")]
    pub index_column: Option<String>,
    /// As --tensor, for the offsets or keys
    #[arg(long, value_name = "NAME", requires = "index")]
    pub index_tensor: Option<String>,
    /// Options for text, such as "--header --decimal comma", for the offsets or keys
    #[arg(long, value_name = "OPTIONS", requires = "index", allow_hyphen_values = true, value_parser = text_options)]
    pub index_text: Option<TextArgs>,
}

/// Parses the value of an option that holds options for text.
pub fn text_options(words: &str) -> Result<TextArgs, String> {
    #[derive(clap::Parser)]
    #[command(no_binary_name = true, disable_help_flag = true)]
    struct Options {
        #[command(flatten)]
        text: TextArgs,
    }
    let options = <Options as clap::Parser>::try_parse_from(words.split_whitespace());
    let first_line = |error: clap::Error| error.to_string().lines().take(1).collect::<String>().replace("error: ", "");
    options.map(|options| options.text).map_err(first_line)
}

pub struct Side {
    pub args: InputArgs,
    /// The option that holds its options for text.
    text_option: String,
    /// It is another column of the main input, whose options for lines hold for it too.
    is_main_table: bool,
}

impl Side {
    /// The edges or the weights, with the options that were given for their text.
    pub fn new(values: &InputArgs, path: &Path, what: &str, text: Option<&TextArgs>) -> Result<Self> {
        let is_main_table =
            text.is_none() && values.place().is_some_and(|place| place.is_same(&Place::input("", path)));
        let lines = if is_main_table { values.text.lines.clone() } else { LineArgs::default() };
        let text = text.cloned().unwrap_or(TextArgs { lines, ..TextArgs::default() });
        let args = InputArgs { path: Some(path.into()), text, ..InputArgs::default() };
        if args.file().is_none() && values.file().is_none() && values.random.is_none() {
            refuse!("standard input cannot hold both the values and their {what}; put one in a file");
        }
        Ok(Self { args, text_option: format!("--{what}-text"), is_main_table })
    }

    /// The offsets or the keys.
    pub fn index(values: &InputArgs, path: &Path, index: &IndexArgs) -> Result<Self> {
        let mut side = Self::new(values, path, "offsets or keys", index.index_text.as_ref())?;
        (side.args.dtype, side.args.tensor) = (index.index_dtype, index.index_tensor.clone());
        side.args.text.column = index.index_column.clone().or(side.args.text.column);
        Ok(Self { text_option: "--index-text".into(), ..side })
    }

    pub fn open(&self, blanks: Blanks) -> Result<Input> {
        self.args.open(blanks).map_err(|failure| self.reworded(failure))
    }

    /// The readers' errors suggest options of the main input. This replaces them with the options for this file.
    pub fn reworded(&self, failure: Failure) -> Failure {
        let Failure::Usage(mut message) = failure else { return failure };
        if self.text_option == "--index-text" {
            let indexed = |message: String, name| message.replace(&format!("--{name}"), &format!("--index-{name}"));
            message = ["dtype", "column", "tensor"].into_iter().fold(message, indexed);
        } else if let Some((cause, remedy)) = message.rsplit_once("; ")
            && ["--dtype", "--tensor"].iter().any(|option| remedy.contains(option))
        {
            message = format!("{cause}; give a .npy file, or plain numbers one a line");
        }
        let options = |command: clap::Command| {
            Vec::from_iter(command.get_arguments().filter_map(|arg| arg.get_long()).map(|name| format!("--{name}")))
        };
        let mut own = options(TextArgs::augment_args(clap::Command::new("")));
        let shared = options(LineArgs::augment_args(clap::Command::new("")));
        own.retain(|option| !(self.is_main_table && shared.contains(option)));
        if own.iter().any(|option| message.contains(option)) {
            message += &format!(" (for this file, inside {}=\"...\")", self.text_option);
        }
        Failure::Usage(message)
    }
}
