//! Parses cells into binary values, which wait in memory or in a temporary file.

use super::number::{not_a_number, show};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::input::{Input, Source};
use crate::waiting::Waiting;
use wgpu_reduce::{bf16, f16};

/// Where values wait.
pub trait Store {
    fn write(&mut self, bytes: &[u8]) -> Result<()>;
    fn into_source(self) -> Result<Source>;
}

impl Store for Waiting {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        Waiting::write(self, bytes)
    }

    fn into_source(self) -> Result<Source> {
        Ok(Source::Rereadable(Box::new(self.into_reader()?)))
    }
}

pub struct Spool<S> {
    dtype: Dtype,
    values: S,
    count: u64,
    /// With no type given: the same values as `i64`, for as long as all are whole.
    wholes: Option<S>,
    /// The first whole number that `i64` cannot hold. It is no fault if a decimal follows.
    too_large: Option<Failure>,
}

impl<S: Store> Spool<S> {
    pub fn new(dtype: Option<Dtype>, store: impl Fn() -> S) -> Self {
        let wholes = dtype.is_none().then(&store);
        Self { dtype: dtype.unwrap_or(Dtype::F64), values: store(), count: 0, wholes, too_large: None }
    }

    pub fn push(&mut self, text: &str, line: u64) -> Result<()> {
        let bits = parse(text, line, self.dtype)?;
        self.values.write(&bits.to_le_bytes()[..self.dtype.size()])?;
        self.count += 1;
        let Some(wholes) = &mut self.wholes else { return Ok(()) };
        match text.parse::<i64>() {
            Ok(whole) => wholes.write(&whole.to_le_bytes())?,
            Err(_) if !is_digits(text) => self.wholes = None,
            Err(_) if self.too_large.is_none() => {
                let message =
                    format!("line {line}: {} does not fit in i64; add --dtype u64 or --dtype f64", show(text));
                self.too_large = Some(Failure::Usage(message));
            }
            Err(_) => {}
        }
        Ok(())
    }

    pub fn push_blank(&mut self, line: u64) -> Result<()> {
        if !self.dtype.is_float() {
            refuse!(
                "line {line}: an empty cell keeps its place as NaN, which {} lacks; use a float --dtype",
                self.dtype
            );
        }
        self.push("nan", line)
    }

    pub fn finish(self) -> Result<Input> {
        let (store, dtype) = match (self.wholes, self.too_large) {
            (Some(_), Some(failure)) => return Err(failure),
            (Some(wholes), None) => (wholes, Dtype::I64),
            (None, _) => (self.values, self.dtype),
        };
        Ok(Input::new(store.into_source()?, dtype, Some(vec![self.count])))
    }
}

fn is_digits(text: &str) -> bool {
    text.trim_start_matches(['-', '+']).bytes().all(|byte| byte.is_ascii_digit())
}

/// The bits of `text` as a `dtype`.
fn parse(text: &str, line: u64, dtype: Dtype) -> Result<u64> {
    let double: f64 = text.parse().map_err(|_| not_a_number(text, line))?;
    let (bits, is_infinite) = match dtype {
        Dtype::F64 => (double.to_bits(), double.is_infinite()),
        Dtype::F32 => {
            // From the text, since rounding twice can land on the wrong side of a tie.
            let single: f32 = text.parse().map_err(|_| not_a_number(text, line))?;
            (single.to_bits().into(), single.is_infinite())
        }
        Dtype::F16 => {
            let half = f16::from_f32(round_to_odd(double));
            (half.to_bits().into(), half.is_infinite())
        }
        Dtype::Bf16 => {
            let half = bf16::from_f32(round_to_odd(double));
            (half.to_bits().into(), half.is_infinite())
        }
        _ => return parse_whole(text, double, line, dtype),
    };
    if is_infinite && text.bytes().any(|byte| byte.is_ascii_digit()) {
        refuse!("line {line}: {} is too large for {dtype}; write inf, or choose a wider --dtype", show(text));
    }
    Ok(bits)
}

fn parse_whole(text: &str, double: f64, line: u64, dtype: Dtype) -> Result<u64> {
    let (least, greatest) = dtype.range();
    // 12.0 and 1e3 are whole too, while f64 holds them exactly.
    let spelled_as_float = (double.fract() == 0.0 && double.abs() < 2f64.powi(53)).then_some(double as i128);
    match text.parse::<i128>().ok().or(spelled_as_float) {
        Some(whole) if (least..=greatest).contains(&whole) => Ok(whole as u64),
        _ => refuse!(
            "line {line}: {} is not a {dtype}, which takes whole numbers from {least} to {greatest}; choose another --dtype",
            show(text)
        ),
    }
}

/// Narrows so that a second rounding, to fewer bits, gives what one rounding of `double` would.
fn round_to_odd(double: f64) -> f32 {
    let nearest = double as f32;
    if f64::from(nearest) == double || !nearest.is_finite() {
        return nearest;
    }
    let truncated = nearest.to_bits() - u32::from(f64::from(nearest).abs() > double.abs());
    f32::from_bits(truncated | 1)
}
