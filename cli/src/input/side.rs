//! A second input that goes with the values: their offsets, keys or weights, or a histogram's edges.

use super::text::{Blanks, Guess, LineArgs, TextArgs};
use super::{Input, InputArgs};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::output::Place;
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
}

pub struct Side {
    pub args: InputArgs,
    /// It is another column of the main input, whose options for lines hold for it too.
    is_main_table: bool,
    has_index_options: bool,
}

impl Side {
    /// `what` it holds is for messages. `index` is absent where the command lacks those options.
    pub fn new(values: &InputArgs, path: &Path, what: &str, index: Option<&IndexArgs>) -> Result<Self> {
        let is_main_table = values.place().is_some_and(|place| place.is_same(&Place::input("", path)));
        let lines = if is_main_table { values.text.lines.clone() } else { LineArgs::default() };
        let (column, dtype) = index.map_or((None, None), |index| (index.index_column.clone(), index.index_dtype));
        let text = TextArgs { column, lines, ..TextArgs::default() };
        let tensor = index.and_then(|index| index.index_tensor.clone());
        let args = InputArgs { path: Some(path.into()), tensor, dtype, text, ..InputArgs::default() };
        if args.file().is_none() && values.file().is_none() && values.random.is_none() {
            refuse!("standard input cannot hold both the values and their {what}; put one in a file");
        }
        Ok(Self { args, is_main_table, has_index_options: index.is_some() })
    }

    pub fn open(&self, blanks: Blanks) -> Result<Input> {
        self.reading(|guesses| self.args.open_quietly(blanks, guesses, &mut |_, _| Ok(())))
    }

    /// The readers name the options of the main input as remedies, and this puts that right.
    pub fn reading<T>(&self, read: impl FnOnce(&mut Vec<Guess>) -> Result<T>) -> Result<T> {
        let mut guesses = Vec::new();
        let outcome = read(&mut guesses);
        if !self.is_main_table {
            guesses.iter_mut().for_each(|guess| guess.remedy = "if that is wrong, save the values alone");
        }
        self.args.report(&guesses);
        outcome.map_err(|failure| match failure {
            Failure::Usage(message) => Failure::Usage(self.reworded(message)),
            other => other,
        })
    }

    fn reworded(&self, message: String) -> String {
        if self.has_index_options {
            let indexed = |message: String, name| message.replace(&format!("--{name}"), &format!("--index-{name}"));
            return ["dtype", "column", "tensor"].into_iter().fold(message, indexed);
        }
        match message.rsplit_once("; ") {
            Some((cause, remedy)) if remedy.contains("--") && !remedy.contains("--skip-nan") => {
                format!("{cause}; give a .npy file, or plain numbers one a line")
            }
            _ => message,
        }
    }
}
