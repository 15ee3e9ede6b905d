//! Tells an input's format from its first bytes and its name.

use super::array::Array;
use super::checkpoint::{Checkpoint, npz, safetensors};
use super::window::Shared;
use super::{Input, InputArgs, Source, npy, raw};
use crate::failure::{Failure, Result, refuse};
use crate::{output, waiting};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::Path;
use std::rc::Rc;

/// Enough for every format's signature.
const START: u64 = 9;

pub enum Content {
    Values(Input),
    /// A .npy file, and its bytes from the first value on.
    Array(Array, Source),
    Checkpoint(Checkpoint),
    Text(Source),
}

pub fn detect(args: &InputArgs) -> Result<Content> {
    let (mut reader, size) = open_bytes(args.file())?;
    let mut start = Vec::new();
    // A slow pipe of raw values is not waited on for more than can change the outcome.
    let wanted = if args.raw && size.is_none() { npy::MAGIC.len() as u64 } else { START };
    reader.by_ref().take(wanted).read_to_end(&mut start).map_err(Failure::reading)?;
    match &mut reader {
        Source::Rereadable(file) => file.step_back(start.len() as u64).map_err(Failure::reading)?,
        Source::Once(_) => reader = Source::Once(Box::new(Cursor::new(start.clone()).chain(reader))),
    }
    let extension = args.file().and_then(Path::extension);
    let named = |name: &str| extension.is_some_and(|extension| extension.eq_ignore_ascii_case(name));
    let (is_zip, is_safetensors) = (npz::is_start(&start), safetensors::is_start(&start));
    // Raw values may begin with any bytes, but they come with a type.
    let may_be_checkpoint = (is_zip || is_safetensors) && (args.dtype.is_none() || args.tensor.is_some());

    if start.starts_with(npy::MAGIC) {
        if args.raw {
            refuse!("this is a .npy file, whose header would count as values; leave out --raw");
        }
        let (array, _) = npy::read_header(&mut reader, size, args.dtype)?;
        Ok(Content::Array(array, reader))
    } else if args.raw && (is_zip && named("npz") || is_safetensors && named("safetensors")) {
        refuse!("this file holds tensors, and its headers would count as values; leave out --raw")
    } else if args.raw || (named("bin") || named("raw")) && !may_be_checkpoint {
        raw::open(reader, size, args.dtype).map(Content::Values)
    } else if is_zip {
        let (file, size) = seekable(reader, args.file().zip(size))?;
        npz::open(args.name(), file, size, args.dtype).map(Content::Checkpoint)
    } else if start.starts_with(b"\x1f\x8b") && !is_safetensors {
        refuse!("this is a .gz archive; unpack it first")
    } else if is_safetensors || named("safetensors") {
        let (file, size) = seekable(reader, args.file().zip(size))?;
        safetensors::open(args.name(), file, size).map(Content::Checkpoint)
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
        return Ok((Rc::new(RefCell::new(File::open(path).map_err(Failure::reading)?)), size));
    }
    let mut copy = waiting::spooled_file();
    let size = io::copy(&mut reader, &mut copy).map_err(Failure::spooling)?;
    Ok((Rc::new(RefCell::new(copy)), size))
}
