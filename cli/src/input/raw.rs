//! Bare little-endian values.

use super::{Input, Source};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};

pub fn open(reader: Source, size: Option<u64>, dtype: Option<Dtype>) -> Result<Input> {
    let Some(dtype) = dtype else { refuse!("raw values do not say their type; add --dtype, such as --dtype f32") };
    let width = dtype.size() as u64;
    match size {
        Some(size) if size % width != 0 => Err(ragged_end(size, dtype)),
        _ => Ok(Input::new(reader, dtype, size.map(|size| vec![size / width]))),
    }
}

pub fn ragged_end(bytes: u64, dtype: Dtype) -> Failure {
    let (width, extra) = (dtype.size(), bytes % dtype.size() as u64);
    Failure::Usage(format!(
        "its last {dtype} has only {extra} of {width} bytes; check --dtype, and that the data is complete"
    ))
}
