//! Turns one column's cells into binary values.

use super::args::TextArgs;
use super::cell::{doubt, show, truth};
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
    /// The first currency sign in the column. Any other is refused.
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
            let what = format!("{} may be two numbers or one with thousands", show(cell));
            return doubt(line, &what, "[ ] around the list", "--separator none");
        }
        if number.currency.is_some_and(|own| *self.currency.get_or_insert(own) != own) {
            refuse!("line {line}: {} has another sign than an earlier value; use one currency", show(cell));
        }
        if self.args.is_missing_number(&number) { Ok(None) } else { bits_of(&number, self.dtype, line).map(Some) }
    }

    fn bits_of_other(&self, cell: &[u8], line: u64) -> Result<u64> {
        let remedy = match truth(cell) {
            Some(truth) if self.dtype == Dtype::Bool => return Ok(truth.into()),
            Some(_) => "write the column's values in one way, or add --dtype bool".into(),
            None if Number::guess(cell).is_some() => "give the column one decimal mark, or check --decimal".into(),
            None if str::from_utf8(cell).is_err() => "correct it, or add --encoding, since it is not UTF-8".into(),
            None => format!(
                "correct it, or add --na and --skip-nan if it is a missing value, --skip-lines {line} if its line is \
                 no data, or {}--header if that is the header",
                if line > 1 { format!("--skip-rows {} ", line - 1) } else { String::new() }
            ),
        };
        refuse!("line {line}: {} is not a number; {remedy}", show(cell))
    }
}

fn bits_of(number: &Number, dtype: Dtype, line: u64) -> Result<u64> {
    let (value, text) = (number.value, &*number.plain);
    let bits = match dtype {
        Dtype::F64 => value.to_bits(),
        // From the text, since rounding twice can land on the wrong side of a tie.
        Dtype::F32 => text.parse::<f32>().expect("it parsed as an f64").to_bits().into(),
        Dtype::F16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
        Dtype::Bf16 => bf16::from_f32(round_to_odd(value)).to_bits().into(),
        _ => {
            // 12.0 and 1e3 are whole too, while f64 holds them exactly.
            let is_whole = number.is_whole() || value.fract() == 0.0 && value.abs() < 2f64.powi(53);
            let ((least, greatest), whole) = (dtype.range(), number.whole());
            if is_whole && (least..=greatest).contains(&whole) {
                return Ok(whole as u64);
            }
            let takes = format!("{dtype} takes whole numbers from {least} to {greatest}");
            refuse!("line {line}: {takes}, and not {}; choose another, such as --dtype u64 or f64", show(text))
        }
    };
    let is_infinite = || dtype.values(&bits.to_le_bytes()[..dtype.size()]).any(|own| own.to_f64().is_infinite());
    if value.abs() > f16::MAX.into() && is_infinite() && text.bytes().any(|byte| byte.is_ascii_digit()) {
        refuse!("line {line}: {} is too large for {dtype}; write inf, or choose a wider --dtype", show(text));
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
