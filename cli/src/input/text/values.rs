//! Turns one column's cells into binary values.

use super::args::TextArgs;
use super::cell::{show, truth};
use super::number::{Decimal, Number};
use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use wgpu_reduce::{bf16, f16};

pub struct Parser<'a> {
    pub args: &'a TextArgs,
    pub mark: Decimal,
    pub dtype: Dtype,
    /// Whether a plain space may group thousands.
    pub takes_spaces: bool,
    /// The first that the column had.
    pub currency: Option<char>,
}

impl Parser<'_> {
    /// The value's bits, unless it is missing.
    pub fn bits(&mut self, cell: &[u8], line: u64) -> Result<Option<u64>> {
        if self.args.is_missing(cell) {
            return Ok(None);
        }
        let Some(number) = Number::read(cell, self.mark) else { return self.bits_of_other(cell, line).map(Some) };
        if !self.takes_spaces && cell.windows(3).any(|part| matches!(part, [b'0'..=b'9', b' ', b'0'..=b'9'])) {
            refuse!(
                "line {line}: {} may be two numbers, or one with thousands; put [ ] around a list, or add --separator none",
                show(cell)
            );
        }
        if let Some(own) = number.currency
            && let first = *self.currency.get_or_insert(own)
            && first != own
        {
            refuse!(
                "line {line}: {} is in {own}, and an earlier value in {first}; convert them to one currency",
                show(cell)
            );
        }
        if self.args.is_missing_number(&number) { Ok(None) } else { bits_of(&number, self.dtype, line).map(Some) }
    }

    fn bits_of_other(&self, cell: &[u8], line: u64) -> Result<u64> {
        match truth(cell) {
            Some(truth) if self.dtype == Dtype::Bool => Ok(truth.into()),
            Some(_) => refuse!(
                "line {line}: {} is not a number, as the rest of its column is; use one kind, or --dtype bool",
                show(cell)
            ),
            None if Number::guess(cell).is_some() => refuse!(
                "line {line}: {} has another decimal mark than {}; write the column with one",
                show(cell),
                if self.args.decimal.is_some() { "--decimal names" } else { "an earlier value" }
            ),
            None => refuse!(
                "line {line}: {} is not a number; correct it, or add --na and --skip-nan if it is a missing value, \
                 --skip-lines {line} if its line is no data, {}--header if that is the header{}",
                show(cell),
                if line > 1 { format!("--skip-rows {} ", line - 1) } else { String::new() },
                if str::from_utf8(cell).is_ok() { "" } else { ", or --encoding, since it is not UTF-8" }
            ),
        }
    }
}

fn bits_of(Number { plain, value, .. }: &Number, dtype: Dtype, line: u64) -> Result<u64> {
    let (bits, is_infinite) = match dtype {
        Dtype::F64 => (value.to_bits(), value.is_infinite()),
        Dtype::F32 => {
            // From the text, since rounding twice can land on the wrong side of a tie.
            let single: f32 = plain.parse().expect("it parsed as an f64");
            (single.to_bits().into(), single.is_infinite())
        }
        Dtype::F16 => {
            let half = f16::from_f32(round_to_odd(*value));
            (half.to_bits().into(), half.is_infinite())
        }
        Dtype::Bf16 => {
            let half = bf16::from_f32(round_to_odd(*value));
            (half.to_bits().into(), half.is_infinite())
        }
        _ => {
            // 12.0 and 1e3 are whole too, while f64 holds them exactly.
            let is_exact = value.fract() == 0.0 && value.abs() < 2f64.powi(53);
            let ((least, greatest), whole) =
                (dtype.range(), if is_exact { Some(*value as i128) } else { plain.parse().ok() });
            return match whole.filter(|whole| (least..=greatest).contains(whole)) {
                Some(whole) => Ok(whole as u64),
                None => refuse!(
                    "line {line}: {} is no {dtype}, which takes whole numbers from {least} to {greatest}; choose another \
                     type, such as --dtype u64 or --dtype f64",
                    show(&**plain)
                ),
            };
        }
    };
    if is_infinite && plain.bytes().any(|byte| byte.is_ascii_digit()) {
        refuse!("line {line}: {} is too large for {dtype}; write inf, or choose a wider --dtype", show(&**plain));
    }
    Ok(bits)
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
