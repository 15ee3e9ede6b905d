//! An operator together with its element type.

use super::built_in::BuiltIn;
use super::catalog::look_up;
use super::op::{Accuracy, Kind, Op, Single};
use super::values::{Values, layout_of};
use crate::numeric::single_to_odd;
use crate::op::{Stage, Wgsl};
use crate::types::Layout;
use crate::{Error, Result, Scalar, bf16, f16};
use bytemuck::pod_read_unaligned;

/// How one result lies in memory: its fields end to end, with no padding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record(Vec<Field>);

/// One scalar of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// `value` for a plain result, or else `count`, `sum`, `min`, `max`, `mean` or `std_dev`. A checked number is
    /// followed by `overflowed`, which is 0 or 1.
    pub name: &'static str,
    /// Its type.
    pub scalar: Scalar,
    /// The byte of the result at which it begins.
    pub offset: usize,
}

impl Record {
    /// In the order of memory.
    pub fn fields(&self) -> &[Field] {
        &self.0
    }

    /// The bytes of one result.
    pub fn size(&self) -> usize {
        self.0.iter().map(|field| field.scalar.size()).sum()
    }
}

impl Op {
    /// The layout of its result over such elements, or an error if it does not take them.
    pub fn result(&self, element: Scalar) -> Result<Record> {
        let resolved = Resolved::of(element, self.clone())?;
        let mut offset = 0;
        let named = resolved.members.iter().flat_map(|member| member.names().iter().zip(member.scalars()));
        let field = |(&name, scalar): (&&'static str, Scalar)| {
            offset += scalar.size();
            Field { name, scalar, offset: offset - scalar.size() }
        };
        Ok(Record(named.map(field).collect()))
    }
}

/// One of the operators that share a read.
pub(super) struct Member {
    pub built_in: Box<dyn BuiltIn>,
    single: Single,
    element: Scalar,
    /// The type that the built-in gives, if that is then stored in 16 bits.
    rounded_from: Option<Scalar>,
}

impl Member {
    fn new(element: Scalar, single: Single) -> Result<Self> {
        let built_in = look_up(single, element).ok_or_else(|| unsuited(element, single))?;
        let rounded_from = match (single.stored_as, &built_in.scalars()[..]) {
            (None, _) => None,
            (Some(Scalar::F16 | Scalar::Bf16), &[float @ (Scalar::F32 | Scalar::F64)]) => Some(float),
            (Some(stored), result) => {
                return Err(Error::Invalid(format!(
                    "a result of {result:?} cannot be stored as {stored:?}; store one F32 or F64 as F16 or Bf16"
                )));
            }
        };
        Ok(Self { built_in, single, element, rounded_from })
    }

    pub fn scalars(&self) -> Vec<Scalar> {
        self.single.stored_as.map_or_else(|| self.built_in.scalars(), |stored| vec![stored])
    }

    /// The names of its fields. Any beyond its scalars go unused.
    fn names(&self) -> &'static [&'static str] {
        match (self.single.kind, self.element.is_float()) {
            (Kind::MinMax, _) => &["min", "max"],
            (Kind::Summary | Kind::Stats { .. }, true) => &["count", "sum", "min", "max", "mean", "std_dev"],
            (Kind::Summary | Kind::Stats { .. }, _) => &["count", "sum", "overflowed", "min", "max", "mean", "std_dev"],
            _ => &["value", "overflowed"],
        }
    }

    fn stage(&self) -> Stage {
        let mut stage = self.built_in.stage();
        stage.wgsl.narrow_total.iter_mut().for_each(|total| total.element = self.element);
        let stage = match (self.element.wide(), self.single.kind == Kind::Dot) {
            _ if !self.single.is_wide => stage,
            (Scalar::U32, false) => stage.widening::<u32>(),
            (Scalar::I32, false) => stage.widening::<i32>(),
            (Scalar::U32, true) => stage.widening::<(u32, u32)>(),
            (Scalar::I32, true) => stage.widening::<(i32, i32)>(),
            _ => stage,
        };
        match (self.rounded_from, self.single.stored_as == Some(Scalar::F16)) {
            (None, _) => stage,
            (Some(Scalar::F32), true) => stage.narrowed::<f32, f16>(),
            (Some(Scalar::F32), false) => stage.narrowed::<f32, bf16>(),
            (Some(_), true) => stage.narrowed::<f64, f16>(),
            (Some(_), false) => stage.narrowed::<f64, bf16>(),
        }
    }

    /// Appends one result of the built-in as it is stored.
    pub fn store(&self, result: &[u8], into: &mut Vec<u8>) {
        let single = match self.rounded_from {
            None => return into.extend(result),
            Some(Scalar::F32) => pod_read_unaligned(result),
            Some(_) => single_to_odd(pod_read_unaligned(result)),
        };
        let is_f16 = self.single.stored_as == Some(Scalar::F16);
        into.extend(if is_f16 { f16::from_f32(single).to_le_bytes() } else { bf16::from_f32(single).to_le_bytes() });
    }
}

fn unsuited(element: Scalar, Single { kind, accuracy, skips_nan, is_wide, .. }: Single) -> Error {
    Error::Invalid(match kind {
        _ if is_wide && element.is_float() => format!("{element:?} cannot be widened; keep `wide` for integers"),
        _ if accuracy != Accuracy::Tree => {
            format!("{kind:?} of {element:?} has no such accuracy; keep it for Sum, Mean and Stats")
        }
        Kind::Dot if skips_nan => "Dot cannot skip NaN; remove `skip_nan`".into(),
        _ => format!(
            "{kind:?} does not take {element:?}; give it {}",
            if element.is_float() { "integers" } else { "floats" }
        ),
    })
}

pub(crate) struct Resolved {
    pub(super) members: Vec<Member>,
    /// One for each zipped range.
    pub inputs: Vec<Layout>,
    pub wgsl: Wgsl,
    /// The fields of the result.
    pub scalars: Vec<Scalar>,
}

impl Resolved {
    pub fn of(element: Scalar, op: Op) -> Result<Self> {
        let (layout, kinds) = (layout_of(element)?, |single: &Single| (single.kind == Kind::Dot, single.stored_as));
        if op.0.iter().any(|single| kinds(single) != kinds(&op.0[0])) {
            return Err(Error::Invalid(
                "operators that share a read must all be Dot or none, and be stored alike; run them apart".into(),
            ));
        }
        let members = op.0.iter().map(|&single| Member::new(element, single)).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            inputs: vec![layout; if op.0[0].kind == Kind::Dot { 2 } else { 1 }],
            wgsl: members[1..].iter().map(Member::stage).fold(members[0].stage(), Stage::and).wgsl,
            scalars: members.iter().flat_map(Member::scalars).collect(),
            members,
        })
    }

    /// Whether its results are just those of one built-in.
    pub(super) fn is_plain(&self) -> bool {
        matches!(&self.members[..], [only] if only.rounded_from.is_none())
    }

    /// The bytes of one result.
    pub(super) fn size(&self) -> usize {
        self.scalars.iter().map(|scalar| scalar.size()).sum()
    }

    /// Checks that `values` are what it reads.
    pub(super) fn admit(&self, values: Values) -> Result<()> {
        let own = self.inputs[0].scalar;
        values.check_type(own)?;
        let is_whole = |(scalar, bytes): (Scalar, &[u8])| scalar == own && bytes.len() == values.len() * own.size();
        if values.ranges().count() == self.inputs.len() && values.ranges().all(is_whole) {
            return Ok(());
        }
        // Only this slower check, which allocates, can say what is wrong.
        values.bytes(self.inputs.len())?.len().map(drop)
    }
}
