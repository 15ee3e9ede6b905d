//! Bare little-endian values.

use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use crate::input::{Input, Source, ragged_end};

pub fn open(reader: Source, size: Option<u64>, dtype: Option<Dtype>) -> Result<Input> {
    let Some(dtype) = dtype else { refuse!("raw values do not say their type; add --dtype, such as --dtype f32") };
    let width = dtype.size() as u64;
    match size {
        Some(size) if size % width != 0 => Err(ragged_end(size, dtype)),
        _ => Ok(Input::new(reader, dtype, size.map(|size| vec![size / width]))),
    }
}
