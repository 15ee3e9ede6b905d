//! The .safetensors format: the length of a JSON header, the header, and the tensors' bytes.
//!
//! The crate's own reader wants the whole file in memory, so it is given the header's entries alone.

use super::tensors::{Checkpoint, Storage, Tensor, in_tensor, quoted};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::formats::array::{Array, MAX_AXES};
use crate::formats::text::show;
use crate::input::window::{Shared, Window};
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype as Stored, SafeTensorError};
use serde_json::Value as Json;
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::io::Read;

const LENGTH_SIZE: u64 = 8;
/// Room for some 250,000 tensors. Parsed, a header takes many times its size.
const MAX_HEADER: u64 = 32 << 20;
const MAX_ENTRY: usize = 1 << 16;

/// Whether a file begins with a length and a JSON object. No text has two zeros in a row.
pub fn is_start(start: &[u8]) -> bool {
    matches!(start, [_, _, _, _, _, _, 0, 0, b'{', b'"' | b'}' | b' ' | b'\t' | b'\n' | b'\r', ..])
}

pub fn open(name: String, file: Shared, size: u64) -> Result<Checkpoint> {
    let header = read_header(&file, size)?;
    let data_start = LENGTH_SIZE + header.len() as u64;
    let held = size - data_start;
    let (mut tensors, mut infos) = (Vec::new(), Vec::new());
    for (name, entry) in entries(&header)? {
        let (array, info) = parse_entry(entry, held).map_err(in_tensor(&name))?;
        let bytes = data_start + info.data_offsets.0 as u64..data_start + info.data_offsets.1 as u64;
        infos.push((name.clone(), info));
        tensors.push(Tensor { name, array, storage: Storage::Plain(bytes) });
    }
    infos.sort_by_key(|(_, info)| info.data_offsets);
    match Metadata::new(None, infos) {
        Ok(metadata) if metadata.data_len() as u64 == held => Ok(Checkpoint { name, file, tensors }),
        Ok(_) => refuse!("more bytes follow its last tensor; copy or save it again"),
        Err(SafeTensorError::InvalidOffset(name)) => {
            refuse!("tensor {} does not begin where the one before it ends; save the file again", quoted(&name))
        }
        Err(error) => refuse!("its header is damaged ({error}); save the file again"),
    }
}

fn read_header(file: &Shared, size: u64) -> Result<Vec<u8>> {
    let cut_short = || Failure::Usage("it ends inside its .safetensors header; copy or download it again".into());
    let room = size.checked_sub(LENGTH_SIZE).ok_or_else(cut_short)?;
    let (mut reader, mut length) = (Window::new(file, 0..size), [0; LENGTH_SIZE as usize]);
    reader.read_exact(&mut length).map_err(Failure::reading)?;
    if &length == b"version " {
        refuse!("this is Git LFS's pointer to the file, and has no .safetensors header; run `git lfs pull`");
    }
    let length = u64::from_le_bytes(length);
    if length > MAX_HEADER {
        refuse!("its .safetensors header claims {length} bytes, over the limit of 32 MiB; copy or save it again");
    }
    if length > room {
        return Err(cut_short());
    }
    let mut header = vec![0; length as usize];
    reader.read_exact(&mut header).map_err(Failure::reading)?;
    Ok(header)
}

/// Each tensor's name and its part of the header, in the header's order.
fn entries(header: &[u8]) -> Result<Vec<(String, &RawValue)>> {
    let mut entries: BTreeMap<String, &RawValue> = serde_json::from_slice(header).map_err(|error| {
        let place = format!("line {}, column {}", error.line(), error.column());
        Failure::Usage(format!("its .safetensors header is not a JSON object, at {place}; copy or save it again"))
    })?;
    entries.remove("__metadata__");
    let mut entries = Vec::from_iter(entries);
    entries.sort_unstable_by_key(|(_, entry)| entry.get().as_ptr());
    Ok(entries)
}

/// `held` is the size of the file's data.
fn parse_entry(entry: &RawValue, held: u64) -> Result<(Array, TensorInfo)> {
    let damaged = || Failure::Usage("it has no valid dtype, shape and data_offsets; save the file again".into());
    let text = Some(entry.get()).filter(|text| text.len() <= MAX_ENTRY);
    let mut entry: Json = text.and_then(|text| serde_json::from_str(text).ok()).ok_or_else(damaged)?;
    let type_name = entry["dtype"].as_str().ok_or_else(damaged)?.to_owned();
    // The format gains types. One that is newer than the crate must not shut out the other tensors.
    let stored: Option<Stored> = serde_json::from_value(std::mem::replace(&mut entry["dtype"], "U8".into())).ok();
    let TensorInfo { shape, data_offsets: (start, end), .. } = serde_json::from_value(entry).map_err(|_| damaged())?;
    let len = end.checked_sub(start).filter(|_| shape.len() <= MAX_AXES).ok_or_else(damaged)?;

    let dtype = stored
        .and_then(our_type)
        .ok_or_else(|| format!("its type {} is not supported; convert it to BF16, F16 or F32", show(&type_name)));
    let lengths = shape.iter().map(|&len| len as u64).collect();
    let array = Array { dtype, strings: None, shape: lengths, big_endian: false, fortran_order: false };
    array.check_size(None)?;
    let (dtype, shape) = stored.map_or((Stored::U8, vec![len]), |stored| (stored, shape));
    // Of a whole header, the crate would not say which tensor is at fault.
    let alone = TensorInfo { dtype, shape, data_offsets: (0, len) };
    if Metadata::new(None, vec![(String::new(), alone.clone())]).is_err() {
        refuse!("its shape {:?} does not fit the {len} bytes that it is given; save the file again", array.shape);
    }
    if end as u64 > held {
        refuse!("it ends at byte {end} of the data, but the file holds {held}; copy or download it again");
    }
    Ok((array, TensorInfo { data_offsets: (start, end), ..alone }))
}

fn our_type(stored: Stored) -> Option<Dtype> {
    Some(match stored {
        Stored::BOOL => Dtype::Bool,
        Stored::U8 => Dtype::U8,
        Stored::I8 => Dtype::I8,
        Stored::U16 => Dtype::U16,
        Stored::I16 => Dtype::I16,
        Stored::U32 => Dtype::U32,
        Stored::I32 => Dtype::I32,
        Stored::U64 => Dtype::U64,
        Stored::I64 => Dtype::I64,
        Stored::F16 => Dtype::F16,
        Stored::BF16 => Dtype::Bf16,
        Stored::F32 => Dtype::F32,
        Stored::F64 => Dtype::F64,
        _ => return None,
    })
}
