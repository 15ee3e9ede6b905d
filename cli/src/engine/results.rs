//! Turns an operator's outputs into the results that NumPy would give.

use super::aggregate::{Aggregate, Op};
use crate::dtype::{Dtype, Value};
use crate::failure::{Result, refuse};
use crate::output::{Member, Record};
use wgpu_reduce::dynamic::Field;

fn bytes_of(field: Field, output: &[u8]) -> &[u8] {
    &output[field.offset..][..field.scalar.size()]
}

fn value_of(dtype: Dtype, bytes: &[u8]) -> Value {
    dtype.values(bytes).next().expect("a field is one value")
}

/// A field of the operator's output that goes into the result.
struct Shown {
    member: Member,
    field: Field,
    /// The type that the field has in the output.
    wide: Dtype,
    is_extreme: bool,
    is_narrowed: bool,
    /// The offset of a word that is 1 if it overflowed.
    overflowed: Option<usize>,
}

/// What shows that a line had no value, or only NaN that was skipped.
enum Void {
    ZeroCount(Field),
    CrossedExtremes { min: Field, max: Field },
}

pub struct Results {
    op: Op,
    pub output_size: usize,
    shown: Vec<Shown>,
    void: Option<Void>,
    /// How many results of `stats` have gone without their sum.
    pub sums_left_out: u64,
}

impl Aggregate {
    /// The type of one result.
    pub fn record(&self) -> Record {
        Results::new(self).record()
    }
}

impl Results {
    pub fn new(aggregate: &Aggregate) -> Self {
        let Aggregate { op, dtype, .. } = *aggregate;
        let layout = aggregate.operator().result(dtype.scalar()).expect("the operator suits its type");
        let named = |name: &str| layout.fields().iter().copied().find(|field| field.name == name);
        let show = |&field: &Field| {
            let is_extreme = matches!(op, Op::Min | Op::Max) || matches!(field.name, "min" | "max");
            let overflowed = named("overflowed").filter(|_| op != Op::Stats || field.name == "sum");
            let dtype = match (op, field.name) {
                (_, "overflowed") => return None,
                (Op::Argmin | Op::Argmax, _) | (_, "count") => Dtype::I64,
                (Op::Any | Op::All, _) => Dtype::Bool,
                _ if is_extreme => aggregate.stored_as.unwrap_or(dtype),
                _ if overflowed.is_some() && dtype == Dtype::Bool => Dtype::I64,
                _ => Dtype::of(field.scalar),
            };
            let name = if field.name == "std_dev" { "std" } else { field.name };
            let member = Member { name, dtype, is_optional: op == Op::Stats && overflowed.is_some() };
            let is_narrowed = dtype.size() < field.scalar.size();
            Some(Shown {
                member,
                field,
                wide: Dtype::of(field.scalar),
                is_extreme,
                is_narrowed,
                overflowed: overflowed.map(|flag| flag.offset),
            })
        };
        let (fields, void) = match (op, layout.fields()) {
            (Op::Min | Op::Max, &[min, max]) if aggregate.stored_as.is_some() => {
                let void = Void::CrossedExtremes { min, max };
                (&[if op == Op::Min { min } else { max }][..], Some(void))
            }
            (Op::Min | Op::Max, &[count, extreme]) => (&[extreme][..], Some(Void::ZeroCount(count))),
            (_, fields) => (fields, named("count").map(Void::ZeroCount)),
        };
        let shown = fields.iter().filter_map(show).collect();
        Self { op, output_size: layout.size(), shown, void, sums_left_out: 0 }
    }

    fn record(&self) -> Record {
        let members: Vec<Member> = self.shown.iter().map(|shown| shown.member).collect();
        if let [only] = members[..] { Record::Plain(only.dtype) } else { Record::Fields(members) }
    }

    /// `is_empty` says whether the output at an index stands for a line with no values, NaN or other.
    pub fn pack(&mut self, outputs: Vec<u8>, is_empty: impl Fn(usize) -> bool) -> Result<Vec<u8>> {
        let (size, is_position) = (self.record().size(), matches!(self.op, Op::Argmin | Op::Argmax));
        if self.shown.len() == 1 && size == self.output_size && !is_position {
            return Ok(outputs);
        }
        let mut records = Vec::with_capacity(outputs.len() / self.output_size * size);
        for (index, output) in outputs.chunks_exact(self.output_size).enumerate() {
            let is_void = match self.void {
                Some(Void::ZeroCount(count)) => bytes_of(count, output) == [0; 8],
                Some(Void::CrossedExtremes { min, max }) => {
                    let [min, max] = [min, max].map(|end| value_of(self.shown[0].wide, bytes_of(end, output)).to_f64());
                    min > max
                }
                None => false,
            };
            if is_position && output == [u8::MAX; 8] && !is_empty(index) {
                refuse!("{} has only NaN to choose from; without --skip-nan it gives the first", self.op);
            }
            for &Shown { member, field, wide, is_extreme, is_narrowed, overflowed } in &self.shown {
                let Member { dtype, is_optional, .. } = member;
                if is_extreme && is_void && !is_empty(index) {
                    dtype.store(Value::Double(f64::NAN), &mut records);
                } else if is_narrowed {
                    dtype.store(value_of(wide, bytes_of(field, output)), &mut records);
                } else {
                    records.extend_from_slice(bytes_of(field, output));
                }
                let has_overflowed = overflowed.is_some_and(|offset| output[offset] != 0);
                if is_optional {
                    self.sums_left_out += u64::from(has_overflowed);
                    records.push(has_overflowed.into());
                } else if has_overflowed {
                    let total = if self.op == Op::Prod { "product" } else { "sum" };
                    refuse!("the {total} does not fit in {dtype}; for a rounded one, give the values as f64");
                }
            }
        }
        Ok(records)
    }
}
