//! Reads NumPy's .npy format, versions 1 to 3.

use super::array::{Array, MAX_AXES};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::output::npy::MAGIC;
use clap::ValueEnum;
use regex_lite::Regex;
use std::io::{ErrorKind, Read};
use std::sync::LazyLock;

const MAX_HEADER: u32 = 1 << 20;
const MAX_STRING: usize = 1 << 24;
const BYTE_ORDERS: [char; 4] = ['<', '>', '|', '='];
/// The other names that NumPy takes for each type. C's `long` is as on all 64-bit systems but Windows.
const ALIASES: [(&str, &[&str]); 12] = [
    ("b1", &["?", "bool"]),
    ("i1", &["b", "int8"]),
    ("u1", &["B", "uint8"]),
    ("i2", &["h", "int16"]),
    ("u2", &["H", "uint16"]),
    ("i4", &["i", "int32"]),
    ("u4", &["I", "uint32"]),
    ("i8", &["q", "l", "int64", "int"]),
    ("u8", &["Q", "L", "uint64"]),
    ("f2", &["e", "float16", "half"]),
    ("f4", &["f", "float32", "single"]),
    ("f8", &["d", "float64", "double", "float"]),
];

static RECORDS: LazyLock<Regex> = LazyLock::new(|| pattern("descr", r"(\[).*\]"));
static DESCR: LazyLock<Regex> = LazyLock::new(|| pattern("descr", r#"['"]([!#-&(-~]{1,32})['"]"#));
static SHAPE: LazyLock<Regex> = LazyLock::new(|| pattern("shape", r"\(([^()]*)\)"));
static FORTRAN_ORDER: LazyLock<Regex> = LazyLock::new(|| pattern("fortran_order", "(True|False)"));

/// The header, and the offset at which it ends. `asked` is the type that the user named, if any.
pub fn read_header(reader: &mut dyn Read, file_size: Option<u64>, asked: Option<Dtype>) -> Result<(Array, u64)> {
    let (text, data_start) = read_text(reader)?;
    let (dtype, big_endian) = parse_type(&text, asked)?;
    let strings = entry(&text, &DESCR).filter(|_| entry(&text, &RECORDS).is_none()).and_then(parse_strings);
    let shape = parse_shape(&text)?;
    let fortran_order = entry(&text, &FORTRAN_ORDER).ok_or_else(|| damaged("fortran_order"))? == "True";
    let array = Array { dtype, strings, shape, big_endian, fortran_order };
    array.check_size(file_size.map(|size| size.saturating_sub(data_start)))?;
    Ok((array, data_start))
}

/// The header's text, and the offset at which it ends.
fn read_text(reader: &mut dyn Read) -> Result<(String, u64)> {
    let mut read = |buffer: &mut [u8]| {
        reader.read_exact(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Failure::Usage("it ends inside its .npy header; copy or save it again".into()),
            _ => Failure::reading(error),
        })
    };
    let (mut start, mut length) = ([0; 8], [0; 4]);
    read(&mut start)?;
    if !start.starts_with(MAGIC) {
        refuse!("it does not begin as a .npy file does; save it again with NumPy");
    }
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
    Ok((String::from_utf8_lossy(text.trim_ascii_end()).into_owned(), (start.len() + length_size + text.len()) as u64))
}

/// One entry of the header's dictionary. A plain array's three entries are flat, so they are matched by
/// pattern: parsers of Python literals recurse, and deep nesting in a damaged file overflows their stack.
fn pattern(key: &str, value: &str) -> Regex {
    Regex::new(&format!(r#"['"]{key}['"]\s*:\s*{value}\s*[,}}]"#)).expect("the patterns are constant")
}

fn entry<'a>(header: &'a str, pattern: &Regex) -> Option<&'a str> {
    Some(pattern.captures(header)?.get(1)?.as_str())
}

fn damaged(key: &str) -> Failure {
    Failure::Usage(format!("its .npy header has no valid '{key}'; save the array again with numpy.save"))
}

/// The type or why we lack it, and whether it is big-endian.
fn parse_type(header: &str, asked: Option<Dtype>) -> Result<(Result<Dtype, String>, bool)> {
    if entry(header, &RECORDS).is_some() {
        return Ok((Err("it holds records; save the one field that you want as an array of its own".into()), false));
    }
    let descr = entry(header, &DESCR).ok_or_else(|| damaged("descr"))?;
    let code = descr.trim_start_matches(BYTE_ORDERS);
    let code = ALIASES.iter().find(|(_, names)| names.contains(&code)).map_or(code, |(code, _)| code);
    let known = Dtype::value_variants().iter().find(|&&dtype| dtype.npy_code().is_some_and(|known| known == code));
    let dtype = match known {
        Some(&dtype) => Ok(dtype),
        // `ml_dtypes` saves bf16 as two bytes of no type.
        None if code == "V2" && asked == Some(Dtype::Bf16) => Ok(Dtype::Bf16),
        None if code == "V2" => {
            Err(format!("its type '{descr}' is any two bytes; if they are bfloat16, add --dtype bf16"))
        }
        None => {
            Err(format!("its type '{descr}' is not supported; convert it to bool, an integer or float16, 32 or 64"))
        }
    };
    Ok((dtype, descr.starts_with('>')))
}

fn parse_strings(descr: &str) -> Option<(Dtype, usize)> {
    let (kind, len) = descr.trim_start_matches(BYTE_ORDERS).split_at_checked(1)?;
    let letter = [("U", Dtype::U32), ("S", Dtype::U8)].into_iter().find(|&(known, _)| known == kind)?.1;
    Some((letter, len.parse().ok().filter(|len| (1..=MAX_STRING).contains(len))?))
}

fn parse_shape(header: &str) -> Result<Vec<u64>> {
    let lengths = entry(header, &SHAPE).ok_or_else(|| damaged("shape"))?;
    // Python 2 wrote long integers with an L.
    let shape: Result<Vec<u64>, _> =
        lengths.trim().split_terminator(',').map(|len| len.trim().trim_end_matches('L').parse()).collect();
    shape.ok().filter(|shape| shape.len() <= MAX_AXES).ok_or_else(|| damaged("shape"))
}
