//! Tells an input's format from its first bytes, or else its name.

use super::array::Array;
use super::checkpoint::{Checkpoint, npz, safetensors, shards};
use super::window::{self, Shared};
use super::{Input, InputArgs, Source, npy, raw};
use crate::failure::{Failure, Result, refuse};
use crate::{output, waiting};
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

pub fn detect(args: &InputArgs) -> Result<Content> {
    let (mut reader, size) = open_bytes(args.file())?;
    if args.raw {
        return raw::open(reader, size, args.dtype).map(Content::Values);
    }
    let mut start = Vec::new();
    reader.by_ref().take(START).read_to_end(&mut start).map_err(Failure::reading)?;
    match &mut reader {
        Source::Rereadable(file) => file.step_back(start.len() as u64).map_err(Failure::reading)?,
        Source::Once(_) => reader = Source::Once(Box::new(Cursor::new(start.clone()).chain(reader))),
    }
    let extension = args.file().and_then(Path::extension);
    let named = |name: &str| extension.is_some_and(|extension| extension.eq_ignore_ascii_case(name));
    let (is_named_raw, regular) = (named("bin") || named("raw"), args.file().zip(size));
    // Raw values may begin with any bytes.
    let or_raw = |failure| match failure {
        Failure::Usage(message) if is_named_raw => Failure::Usage(message + ", or add --raw if it holds bare values"),
        other => other,
    };

    if start.starts_with(npy::MAGIC) {
        let (array, _) = npy::read_header(&mut reader, size, args.dtype).map_err(or_raw)?;
        Ok(Content::Array(array, reader))
    } else if npz::is_start(&start) {
        let (file, size) = seekable(reader, regular)?;
        npz::open(args.name(), file, size, args.dtype).map(Content::Checkpoint).map_err(or_raw)
    } else if safetensors::is_start(&start) || named("safetensors") {
        let (file, size) = seekable(reader, regular)?;
        safetensors::open(args.name(), file, size).map(Content::Checkpoint).map_err(or_raw)
    } else if let Some((_, what)) = FOREIGN.iter().find(|(signature, _)| start.starts_with(signature)) {
        Err(or_raw(Failure::Usage(format!("this is {what}"))))
    } else if is_named_raw {
        raw::open(reader, size, args.dtype).map(Content::Values)
    } else if let Some((path, _)) = regular.filter(|(path, _)| shards::is_index(path)) {
        shards::open(args.name(), path, window::open(path)?).map(Content::Checkpoint)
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
    let mut copy = waiting::spooled_file();
    let size = io::copy(&mut reader, &mut copy).map_err(Failure::spooling)?;
    Ok((Rc::new(RefCell::new(copy)), size))
}
