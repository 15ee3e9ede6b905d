//! NumPy's .npy format, versions 1 to 3.

use super::fortran::RowMajor;
use super::{Input, Source};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use clap::ValueEnum;
use regex_lite::Regex;
use std::io::{ErrorKind, Read};

pub const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER: u32 = 1 << 20;
/// NumPy's own limit.
const MAX_AXES: usize = 64;

/// NumPy's name for a type, without the byte order. It has none for bf16.
pub fn type_code(dtype: Dtype) -> Option<String> {
    let kind = match dtype {
        Dtype::Bf16 => return None,
        Dtype::Bool => 'b',
        _ if dtype.is_float() => 'f',
        _ if dtype.is_signed() => 'i',
        _ => 'u',
    };
    Some(format!("{kind}{}", dtype.size()))
}

/// `asked` is the type that the user named, if any.
pub fn open(mut reader: Source, file_size: Option<u64>, asked: Option<Dtype>) -> Result<Input> {
    let (text, data_start) = read_header(&mut reader)?;
    let (dtype, big_endian) = parse_type(&text, asked)?;
    let shape = parse_shape(&text)?;
    // An empty array's other axes still make the shape of a result.
    let span = shape.iter().try_fold(dtype.size() as u64, |span, &len| span.checked_mul(len.max(1)));
    let Some(span) = span else { refuse!("its shape {shape:?} is too large for any file; save the array again") };
    let needed = if shape.contains(&0) { 0 } else { span };
    if let Some(file_size) = file_size {
        check_size(file_size.saturating_sub(data_start), needed, &shape)?;
    }
    let fortran_order =
        entry(&text, "fortran_order", "(True|False)").ok_or_else(|| damaged("fortran_order"))? == "True";
    if fortran_order && needed > 0 && shape.iter().filter(|&&len| len > 1).count() > 1 {
        let mut bytes = Vec::new();
        reader.take(needed.saturating_add(1)).read_to_end(&mut bytes).map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory => {
                Failure::Usage("a Fortran-order array must fit in memory; save it in C order".into())
            }
            _ => Failure::reading(error),
        })?;
        check_size(bytes.len() as u64, needed, &shape)?;
        reader = Source::Once(Box::new(RowMajor::new(bytes, dtype.size(), &shape)));
    }
    Ok(Input { big_endian, ..Input::new(reader, dtype, Some(shape)) })
}

fn check_size(held: u64, needed: u64, shape: &[u64]) -> Result<()> {
    if held < needed {
        refuse!("its shape {shape:?} needs {needed} bytes of data, but it holds {held}; copy or save it again");
    }
    if held > needed {
        refuse!("more bytes follow the values of its shape {shape:?}; save one array to a file");
    }
    Ok(())
}

/// The header's text, and the offset at which it ends.
fn read_header(reader: &mut dyn Read) -> Result<(String, u64)> {
    let mut read = |buffer: &mut [u8]| {
        reader.read_exact(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Failure::Usage("it ends inside its .npy header; copy or save it again".into()),
            _ => Failure::reading(error),
        })
    };
    let (mut start, mut length) = ([0; 8], [0; 4]);
    read(&mut start)?;
    let length_size = match start[MAGIC.len()..] {
        [1, 0] => 2,
        [2 | 3, 0] => 4,
        _ => refuse!(".npy version {}.{} is unknown; save it as version 1, 2 or 3", start[6], start[7]),
    };
    read(&mut length[..length_size])?;
    let length = u32::from_le_bytes(length);
    if length > MAX_HEADER {
        refuse!("its .npy header claims {length} bytes, over the limit of 1 MiB; save the array again");
    }
    let mut text = vec![0; length as usize];
    read(&mut text)?;
    Ok((String::from_utf8_lossy(&text).into_owned(), (start.len() + length_size + text.len()) as u64))
}

/// One entry of the header's dictionary. A plain array's three entries are flat, so they are matched by
/// pattern: parsers of Python literals recurse, and deep nesting in a damaged file overflows their stack.
fn entry<'a>(header: &'a str, key: &str, value: &str) -> Option<&'a str> {
    let pattern = Regex::new(&format!(r#"['"]{key}['"]\s*:\s*{value}\s*[,}}]"#)).expect("the patterns are constant");
    Some(pattern.captures(header)?.get(1)?.as_str())
}

fn damaged(key: &str) -> Failure {
    Failure::Usage(format!("its .npy header has no valid '{key}'; save the array again with numpy.save"))
}

/// The type, and whether it is big-endian.
fn parse_type(header: &str, asked: Option<Dtype>) -> Result<(Dtype, bool)> {
    if entry(header, "descr", r"(\[).*\]").is_some() {
        refuse!("it holds records; save the one field that you want as an array of its own");
    }
    let descr = entry(header, "descr", r#"['"]([!#-&(-~]{1,32})['"]"#).ok_or_else(|| damaged("descr"))?;
    let code = descr.strip_prefix(['<', '>', '|', '=']).unwrap_or(descr);
    match Dtype::value_variants().iter().find(|&&dtype| type_code(dtype).is_some_and(|known| known == code)) {
        Some(&dtype) => Ok((dtype, descr.starts_with('>'))),
        // `ml_dtypes` saves bf16 as two bytes of no type.
        None if code == "V2" && asked == Some(Dtype::Bf16) => Ok((Dtype::Bf16, descr.starts_with('>'))),
        None if code == "V2" => refuse!("its type '{descr}' is any two bytes; if they are bfloat16, add --dtype bf16"),
        None => refuse!("its type '{descr}' is not supported; convert it to bool, an integer or float16, 32 or 64"),
    }
}

fn parse_shape(header: &str) -> Result<Vec<u64>> {
    let lengths = entry(header, "shape", r"\(([^()]*)\)").ok_or_else(|| damaged("shape"))?;
    // Python 2 wrote long integers with an L.
    let shape: Result<Vec<u64>, _> =
        lengths.trim().split_terminator(',').map(|len| len.trim().trim_end_matches('L').parse()).collect();
    shape.ok().filter(|shape| shape.len() <= MAX_AXES).ok_or_else(|| damaged("shape"))
}
