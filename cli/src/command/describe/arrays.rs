//! Everything in an input that has a name of its own: its tensors, its columns, or its one array.

use crate::command::options::InputArgs;
use crate::dtype::Dtype;
use crate::failure::{Failure, Result};
use crate::formats::checkpoint::Checkpoint;
use crate::formats::text::{self, Column};
use crate::formats::{Array, Content};
use crate::input::{Input, Source};
use crate::output;
use std::path::Path;
use std::rc::Rc;

pub struct NamedArray {
    pub name: String,
    pub values: Result<Unopened, Skipped>,
}

/// Values that have yet to be opened, since that can take memory.
pub struct Unopened {
    /// Unknown for raw values on a pipe.
    pub count: Option<u64>,
    /// The empty cells of a column, which are not among its values.
    pub blanks: u64,
    pub open: Box<dyn FnOnce() -> Result<Input>>,
}

pub struct Skipped {
    pub reason: String,
    /// A column of words is no surprise, and needs no mention.
    pub is_text: bool,
}

impl InputArgs {
    /// In the file's order. `--tensor` and `--column` leave one.
    pub fn arrays(&self) -> Result<Vec<NamedArray>> {
        let name = self.file().and_then(Path::file_stem).map_or("input".into(), |stem| stem.to_string_lossy().into());
        let values = match self.content()? {
            Content::Checkpoint(checkpoint) => return self.tensors(Rc::new(checkpoint)),
            Content::Text(source) => return self.columns(source),
            Content::Values(input) => {
                self.check_dtype(input.dtype, &input.name)?;
                Ok(Unopened::opened(input, 0))
            }
            Content::Array(array, source) => match skipped(&array) {
                Some(skipped) => Err(skipped),
                None => {
                    let input = self.open_array(&array, source)?;
                    self.check_dtype(input.dtype, &input.name)?;
                    Ok(Unopened::opened(input, 0))
                }
            },
        };
        Ok(vec![NamedArray { name, values }])
    }

    fn tensors(&self, checkpoint: Rc<Checkpoint>) -> Result<Vec<NamedArray>> {
        let tensors = &checkpoint.tensors;
        let is_one = self.tensor.is_some() || tensors.is_empty();
        let chosen = is_one.then(|| checkpoint.choose(self.tensor.as_deref())).transpose()?;
        let is_chosen = |&index: &usize| chosen.is_none_or(|chosen| std::ptr::eq(chosen, &tensors[index]));
        let indices: Vec<usize> = (0..tensors.len()).filter(is_chosen).collect();

        // In a .npz, `--dtype bf16` names the type of the untyped arrays, so the others need not match it.
        let mut dtypes = indices.iter().filter_map(|&index| tensors[index].array.dtype.as_ref().ok());
        if !(self.dtype == Some(Dtype::Bf16) && dtypes.clone().any(|&dtype| dtype == Dtype::Bf16)) {
            dtypes.try_for_each(|&dtype| self.check_dtype(dtype, &self.name()))?;
        }
        let array = |index: usize| {
            let (tensor, checkpoint) = (&tensors[index], checkpoint.clone());
            let values = || Unopened {
                count: Some(tensor.array.shape.iter().product()),
                blanks: 0,
                open: Box::new(move || checkpoint.open(&checkpoint.tensors[index], false)),
            };
            NamedArray { name: tensor.name.clone(), values: skipped(&tensor.array).map_or_else(|| Ok(values()), Err) }
        };
        Ok(indices.into_iter().map(array).collect())
    }

    fn columns(&self, source: Source) -> Result<Vec<NamedArray>> {
        let file = self.name();
        let columns = text::read_columns(source, &self.text, self.dtype).map_err(|failure| failure.in_file(&file))?;
        if !columns.iter().any(|(_, reading)| matches!(reading, Some(Ok(_)))) {
            let fault = columns.into_iter().find_map(|(_, reading)| reading?.err());
            return Err(fault
                .unwrap_or(Failure::Usage("no column holds numbers; check the input".into()))
                .in_file(&file));
        }
        let array = |(name, reading): Column| {
            let values = match reading {
                Some(Ok((input, blanks))) => Ok(Unopened::opened(Input { name: file.clone(), ..input }, blanks)),
                None => Err(Skipped { reason: "it holds text".into(), is_text: true }),
                Some(Err(fault)) => {
                    let reason = fault.message().to_owned();
                    output::note(&format!("note: {file}: column {} is skipped: {reason}", text::show(&name)));
                    Err(Skipped { reason, is_text: false })
                }
            };
            NamedArray { name, values }
        };
        Ok(columns.into_iter().map(array).collect())
    }
}

impl Unopened {
    fn opened(input: Input, blanks: u64) -> Self {
        Self { count: input.count(), blanks, open: Box::new(|| Ok(input)) }
    }
}

fn skipped(array: &Array) -> Option<Skipped> {
    array.dtype.as_ref().err().map(|refusal| Skipped { reason: refusal.clone(), is_text: false })
}
