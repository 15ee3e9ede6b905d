//! The list of tensors in a file, and the choice of one.

use super::member::Member;
use crate::failure::{Failure, Result, refuse};
use crate::formats::array::Array;
use crate::input::window::{self, Shared, Window};
use crate::input::{Input, Source};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

/// How many names a refusal lists.
const LISTED: usize = 8;

pub struct Checkpoint {
    /// What messages call the file.
    pub(super) name: String,
    pub(super) file: Shared,
    /// In the order that the file lists them.
    pub tensors: Vec<Tensor>,
}

pub struct Tensor {
    pub name: String,
    pub array: Array,
    pub(super) storage: Storage,
}

pub(super) enum Storage {
    Plain(Range<u64>),
    /// In another file.
    Shard(Rc<Path>, Range<u64>),
    Member(Member),
    /// A file in an archive that is no array.
    Other,
}

impl Checkpoint {
    pub fn open(&self, tensor: &Tensor, takes_strings: bool) -> Result<Input> {
        let name = format!("{}: tensor {}", self.name, quoted(&tensor.name));
        let part = |file: &Shared, bytes: &Range<u64>| Source::Rereadable(Box::new(Window::new(file, bytes.clone())));
        let reader = match &tensor.storage {
            Storage::Plain(bytes) => Ok(part(&self.file, bytes)),
            Storage::Shard(path, bytes) => window::open(path).map(|file| part(&file, bytes)),
            Storage::Member(member) => member.values(&self.file),
            Storage::Other => Ok(Source::Once(Box::new(std::io::empty()))),
        };
        let input = reader
            .and_then(|reader| tensor.array.open(reader, takes_strings))
            .map_err(|failure| failure.in_file(&name))?;
        Ok(Input { name, ..input })
    }

    /// The tensor of that name, or else the only one.
    pub fn choose(&self, wanted: Option<&str>) -> Result<&Tensor> {
        self.find(wanted).map_err(|failure| failure.in_file(&self.name))
    }

    fn find(&self, wanted: Option<&str>) -> Result<&Tensor> {
        let mut arrays: Vec<&Tensor> =
            self.tensors.iter().filter(|tensor| !matches!(tensor.storage, Storage::Other)).collect();
        let wanted = match (wanted, &arrays[..]) {
            (_, []) => refuse!("it holds no tensors; check that it is the right file"),
            (None, [only]) => return Ok(only),
            (None, _) => refuse!("it holds {} tensors; give --tensor one of {}", arrays.len(), list(&arrays)),
            (Some(wanted), _) => wanted,
        };
        let named = |name: &str| self.tensors.iter().find(|tensor| tensor.name == name);
        // NumPy also takes a member's whole name.
        let as_member =
            || named(wanted.strip_suffix(".npy")?).filter(|tensor| matches!(tensor.storage, Storage::Member(_)));
        if let Some(tensor) = named(wanted).or_else(as_member) {
            return Ok(tensor);
        }
        // Among hundreds of names, the few that are listed should be the likely ones.
        let folded = wanted.to_lowercase();
        arrays.sort_by_cached_key(|tensor| {
            let name = tensor.name.to_lowercase();
            let shared = name.bytes().zip(folded.bytes()).take_while(|(left, right)| left == right).count();
            (!name.contains(&folded) && !folded.ends_with(&name), usize::MAX - shared)
        });
        refuse!("there is no tensor {}; give --tensor one of {}", quoted(wanted), list(&arrays))
    }
}

fn list(tensors: &[&Tensor]) -> String {
    let names: Vec<String> = tensors.iter().take(LISTED).map(|tensor| quoted(&tensor.name)).collect();
    match tensors.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {more} more, which `describe` lists", names.join(", ")),
    }
}

/// A name made safe to print. It is cut only at 200 letters, so that it can be copied into `--tensor`.
pub(super) fn quoted(name: &str) -> String {
    let start: String = name.chars().take(200).collect();
    format!("{start:?}{}", if start.len() < name.len() { "..." } else { "" })
}

pub(super) fn in_tensor(name: &str) -> impl Fn(Failure) -> Failure {
    move |failure| failure.in_file(&format!("tensor {}", quoted(name)))
}
