//! Tells an input's format from its first bytes, or else its name.

use super::array::Array;
use super::checkpoint::{Checkpoint, npz, safetensors, shards};
use super::{npy, raw};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::input::window::{self, Shared};
use crate::input::{Input, Source};
use crate::{output, temp};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::Path;
use std::rc::Rc;

/// Enough for every format's signature.
const START: u64 = 10;
/// Formats that would pass for raw values under the name `.bin`, and what to do with each.
const FOREIGN: [(&[u8], &str); 7] = [
    (b"\x1f\x8b\x08", "a .gz archive; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "a .zst archive; unpack it first"),
    (b"\xfd7zXZ\0", "an .xz archive; unpack it first"),
    (b"\x89HDF\r\n", "an HDF5 file; export it as .npy or .npz"),
    (b"PAR1\x15", "a Parquet file; export it as .npy or text"),
    (b"GGUF\x03\0", "a GGUF file; export it as .safetensors"),
    (b"\x80\x02\x8a\x0al\xfc", "a file of PyTorch's; export it as .safetensors"),
];

pub enum Content {
    Values(Input),
    /// A .npy file, and its bytes from the first value on.
    Array(Array, Source),
    Checkpoint(Checkpoint),
    Text(Source),
}

/// Opens `path`, or else standard input. `name` is what messages call it, and `dtype` the type that the user gave.
pub fn detect(path: Option<&Path>, name: &str, is_raw: bool, dtype: Option<Dtype>) -> Result<Content> {
    let (mut reader, size) = open_bytes(path)?;
    if is_raw {
        return raw::open(reader, size, dtype).map(Content::Values);
    }
    let mut start = Vec::new();
    reader.by_ref().take(START).read_to_end(&mut start).map_err(Failure::reading)?;
    match &mut reader {
        Source::Rereadable(file) => file.step_back(start.len() as u64).map_err(Failure::reading)?,
        Source::Once(_) => reader = Source::Once(Box::new(Cursor::new(start.clone()).chain(reader))),
    }
    let extension = path.and_then(Path::extension);
    let named = |name: &str| extension.is_some_and(|extension| extension.eq_ignore_ascii_case(name));
    let (is_named_raw, regular) = (named("bin") || named("raw"), path.zip(size));
    // Raw values may begin with any bytes.
    let or_raw = |failure| match failure {
        Failure::Usage(message) if is_named_raw => Failure::Usage(message + ", or add --raw if it holds bare values"),
        other => other,
    };

    if start.starts_with(output::npy::MAGIC) {
        let (array, _) = npy::read_header(&mut reader, size, dtype).map_err(or_raw)?;
        Ok(Content::Array(array, reader))
    } else if npz::is_start(&start) {
        let (file, size) = seekable(reader, regular)?;
        npz::open(name.into(), file, size, dtype).map(Content::Checkpoint).map_err(or_raw)
    } else if safetensors::is_start(&start) || named("safetensors") {
        let (file, size) = seekable(reader, regular)?;
        safetensors::open(name.into(), file, size).map(Content::Checkpoint).map_err(or_raw)
    } else if let Some((_, what)) = FOREIGN.iter().find(|(signature, _)| start.starts_with(signature)) {
        Err(or_raw(Failure::Usage(format!("this is {what}"))))
    } else if is_named_raw {
        raw::open(reader, size, dtype).map(Content::Values)
    } else if let Some((path, _)) = regular.filter(|(path, _)| shards::is_index(path)) {
        shards::open(name.into(), path, window::open(path)?).map(Content::Checkpoint)
    } else if named("npy") {
        refuse!("this does not begin as a .npy file does; save it again with numpy.save, or rename it")
    } else if named("npz") {
        refuse!("this does not begin as a .npz file does; save it again with numpy.savez, or rename it")
    } else {
        Ok(Content::Text(reader))
    }
}

/// A file or standard input, with its size if it has one.
fn open_bytes(path: Option<&Path>) -> Result<(Source, Option<u64>)> {
    let Some(path) = path else {
        if io::stdin().is_terminal() {
            output::note("reading standard input; type the values, then end the input (Ctrl-D)");
        }
        return Ok((Source::Once(Box::new(io::stdin().lock())), None));
    };
    if path.is_dir() {
        refuse!("this is a directory; name a file in it");
    }
    let file = File::open(path).map_err(Failure::reading)?;
    // Pipes, devices and /proc report a size of 0 whatever they hold.
    let size = file.metadata().ok().filter(|about| about.is_file() && about.len() > 0).map(|about| about.len());
    Ok((if size.is_some() { Source::Rereadable(Box::new(file)) } else { Source::Once(Box::new(file)) }, size))
}

/// The regular file and its size, or else a copy of the pipe: tensors are not read in the order that they lie in.
fn seekable(mut reader: Source, regular: Option<(&Path, u64)>) -> Result<(Shared, u64)> {
    if let Some((path, size)) = regular {
        return Ok((window::open(path)?, size));
    }
    let mut copy = temp::spooled_file();
    let size = io::copy(&mut reader, &mut copy).map_err(Failure::spooling)?;
    Ok((Rc::new(RefCell::new(copy)), size))
}
