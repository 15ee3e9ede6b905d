//! Turns an operator's outputs into the results that NumPy would give.

use super::Op;
use crate::dtype::{Dtype, Value};
use crate::failure::{Result, refuse};
use crate::output::{Member, Record};
use wgpu_reduce::{bf16, f16};

/// One part of an operator's output.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    Plain(Dtype),
    /// A 64-bit integer, then a word that is 1 if it overflowed.
    Checked(Dtype),
    /// A least or greatest value of this type, in the wide type.
    Extreme(Dtype),
    /// How many values were not skipped, as a `u64`. It comes before any extreme.
    Count {
        is_shown: bool,
    },
    /// A `u64` that is all ones if there is no such position.
    Index,
    /// A word that is 0 or 1.
    Truth,
}

impl Field {
    fn output_size(self) -> usize {
        match self {
            Self::Plain(dtype) => dtype.size(),
            Self::Checked(_) => 12,
            Self::Extreme(dtype) => dtype.wide().size(),
            Self::Count { .. } | Self::Index => 8,
            Self::Truth => 4,
        }
    }

    fn result_type(self) -> Option<Dtype> {
        match self {
            Self::Plain(dtype) | Self::Checked(dtype) | Self::Extreme(dtype) => Some(dtype),
            Self::Count { is_shown } => is_shown.then_some(Dtype::I64),
            Self::Index => Some(Dtype::I64),
            Self::Truth => Some(Dtype::Bool),
        }
    }
}

pub struct Results {
    op: Op,
    output_size: usize,
    fields: Vec<(&'static str, Field)>,
    /// How many results of `stats` have gone without their sum.
    pub sums_left_out: u64,
}

impl Results {
    pub fn new(op: Op, output_size: usize, fields: Vec<(&'static str, Field)>) -> Self {
        assert_eq!(
            output_size,
            fields.iter().map(|(_, field)| field.output_size()).sum::<usize>(),
            "the layout of {op}"
        );
        Self { op, output_size, fields, sums_left_out: 0 }
    }

    pub fn record(&self) -> Record {
        let member = |&(name, field): &(&'static str, Field)| {
            let is_optional = self.op == Op::Stats && matches!(field, Field::Checked(_));
            Some(Member { name, dtype: field.result_type()?, is_optional })
        };
        let shown: Vec<Member> = self.fields.iter().filter_map(member).collect();
        if let [only] = shown[..] { Record::Plain(only.dtype) } else { Record::Fields(shown) }
    }

    /// `is_empty` says whether the output at an index stands for a line with no values, NaN or other.
    pub fn pack(&mut self, outputs: &[u8], is_empty: impl Fn(usize) -> bool) -> Result<Vec<u8>> {
        if let [(_, Field::Plain(_))] = self.fields[..] {
            return Ok(outputs.to_vec());
        }
        let mut records = Vec::with_capacity(outputs.len() / self.output_size * self.record().size());
        for (index, mut output) in outputs.chunks_exact(self.output_size).enumerate() {
            let mut is_all_nan = false;
            for &(_, field) in &self.fields {
                let bytes;
                (bytes, output) = output.split_at(field.output_size());
                match field {
                    Field::Checked(_) if self.op == Op::Stats => {
                        let has_overflowed = bytes[8] != 0;
                        self.sums_left_out += u64::from(has_overflowed);
                        records.extend(&bytes[..8]);
                        records.push(has_overflowed.into());
                    }
                    Field::Checked(dtype) if bytes[8] != 0 => {
                        let total = if self.op == Op::Prod { "product" } else { "sum" };
                        refuse!("the {total} does not fit in {dtype}; for a rounded one, give the values as f64")
                    }
                    Field::Index if bytes == [u8::MAX; 8] && !is_empty(index) => {
                        refuse!("{} has only NaN to choose from; without --skip-nan it gives the first", self.op)
                    }
                    Field::Plain(_) | Field::Index => records.extend(bytes),
                    Field::Checked(_) => records.extend(&bytes[..8]),
                    Field::Truth => records.push(bytes[0]),
                    Field::Count { is_shown } => {
                        is_all_nan = bytes == [0; 8] && !is_empty(index);
                        records.extend(if is_shown { bytes } else { &[] });
                    }
                    Field::Extreme(dtype) => {
                        let value = dtype.wide().values(bytes).next().filter(|_| !is_all_nan);
                        records.extend(&narrow(value, dtype).to_le_bytes()[..dtype.size()]);
                    }
                }
            }
        }
        Ok(records)
    }
}

/// The bits of a value that came from a `dtype`, or of that type's identity in place of the wide type's.
/// No value gives NaN.
fn narrow(value: Option<Value>, dtype: Dtype) -> u64 {
    let float = value.map_or(f64::NAN, Value::to_f64);
    match (value, dtype) {
        (Some(Value::Whole(whole)), _) => whole.clamp(dtype.range().0, dtype.range().1) as u64,
        (_, Dtype::F16) => f16::from_f32(float as f32).to_bits().into(),
        (_, Dtype::Bf16) => bf16::from_f32(float as f32).to_bits().into(),
        (_, Dtype::F32) => (float as f32).to_bits().into(),
        _ => float.to_bits(),
    }
}
