//! The library's operator for each operation and type.

use super::reference::{self, Reference};
use super::request::{Accuracy, Op, Request};
use super::results::{Field, Results};
use crate::dtype::Dtype;
use wgpu_reduce::op::*;

/// An operator with its types erased.
pub struct Operation {
    pub dtype: Dtype,
    pub scan: Option<bool>,
    /// The operator over the wide type, which is what WGSL sees of a narrow one too.
    pub wgsl: Wgsl,
    pub output_size: usize,
    pub reference: Box<dyn Reference>,
    pub results: Results,
}

impl Operation {
    pub fn new(request: &Request) -> Self {
        match request.dtype.wide() {
            Dtype::U32 => on_integers::<u32>(request),
            Dtype::I32 => on_integers::<i32>(request),
            Dtype::U64 => on_integers::<u64>(request),
            Dtype::I64 => on_integers::<i64>(request),
            Dtype::F32 => on_floats::<f32>(request),
            _ => on_floats::<f64>(request),
        }
    }
}

fn erase<W, O: Operator<W>>(op: &O, request: &Request, reference: Box<dyn Reference>) -> Operation {
    let output_size = size_of::<O::Output>();
    let results = Results::new(request.op, output_size, fields(request));
    Operation { dtype: request.dtype, scan: request.scan, wgsl: op.wgsl(), output_size, reference, results }
}

fn reduce<W: Word, O: Twin<W> + Copy + Sync + 'static>(op: O, request: &Request) -> Operation {
    erase(&op, request, reference::reduce(op))
}

fn reduce_or_scan<W: Word, O: Twin<W> + Copy + Sync + 'static>(op: O, request: &Request) -> Operation {
    match request.scan {
        Some(exclusive) => erase(&op, request, reference::scan(op, exclusive)),
        None => reduce(op, request),
    }
}

/// Integers have no NaN to skip, and their sums are exact at any accuracy.
fn on_integers<W: Word + Integer>(request: &Request) -> Operation {
    match request.op {
        Op::Sum => reduce_or_scan::<W, _>(Wide(CheckedSum), request),
        Op::Prod => reduce_or_scan::<W, _>(Wide(CheckedProduct), request),
        Op::Min => reduce_or_scan::<W, _>(Min, request),
        Op::Max => reduce_or_scan::<W, _>(Max, request),
        Op::Argmin => reduce::<W, _>(ArgMin, request),
        Op::Argmax => reduce::<W, _>(ArgMax, request),
        Op::Any => reduce::<W, _>(Any, request),
        Op::All => reduce::<W, _>(All, request),
        Op::Mean => reduce::<W, _>(Mean, request),
        Op::Var => reduce::<W, _>(Variance::new(request.ddof), request),
        Op::Std => reduce::<W, _>(StdDev::new(request.ddof), request),
        Op::Stats => reduce::<W, _>(Stats::new(request.ddof), request),
    }
}

fn on_floats<W: Word + Float>(request: &Request) -> Operation {
    macro_rules! filtered {
        ($build:ident, $op:expr) => {
            if request.skip_nan { $build::<W, _>(SkipNan($op), request) } else { $build::<W, _>($op, request) }
        };
    }
    macro_rules! at_accuracy {
        ($build:ident, $op:expr) => {
            match request.accuracy {
                Accuracy::Tree => filtered!($build, $op),
                Accuracy::Compensated => filtered!($build, Compensated($op)),
                Accuracy::Exact => filtered!($build, Exact($op)),
            }
        };
    }
    match request.op {
        Op::Sum => at_accuracy!(reduce_or_scan, Sum),
        Op::Prod => filtered!(reduce_or_scan, Product),
        Op::Min if counts_numbers(request) => reduce::<W, _>(SkipNan((Count, Min)), request),
        Op::Max if counts_numbers(request) => reduce::<W, _>(SkipNan((Count, Max)), request),
        Op::Min => filtered!(reduce_or_scan, Min),
        Op::Max => filtered!(reduce_or_scan, Max),
        Op::Argmin => filtered!(reduce, ArgMin),
        Op::Argmax => filtered!(reduce, ArgMax),
        Op::Any => filtered!(reduce, Any),
        Op::All => filtered!(reduce, All),
        Op::Mean => at_accuracy!(reduce, Mean),
        Op::Var => filtered!(reduce, Variance::new(request.ddof)),
        Op::Std => filtered!(reduce, StdDev::new(request.ddof)),
        Op::Stats => at_accuracy!(reduce, Stats::new(request.ddof)),
    }
}

/// Whether `min` and `max` come after a count, which tells a line of NaN from one that holds an infinity.
fn counts_numbers(request: &Request) -> bool {
    request.skip_nan && request.dtype.is_float() && request.scan.is_none()
}

/// The operator's output, in the order that the library documents.
fn fields(request: &Request) -> Vec<(&'static str, Field)> {
    let (dtype, wide) = (request.dtype, request.dtype.wide());
    let real = Field::Plain(if wide == Dtype::F32 { wide } else { Dtype::F64 });
    let total = match wide {
        Dtype::F32 | Dtype::F64 => Field::Plain(wide),
        _ => Field::Checked(if wide.is_signed() || dtype == Dtype::Bool { Dtype::I64 } else { Dtype::U64 }),
    };
    let extreme = Field::Extreme(dtype);
    match request.op {
        Op::Sum | Op::Prod => vec![("", total)],
        Op::Min | Op::Max if counts_numbers(request) => vec![("", Field::Count { is_shown: false }), ("", extreme)],
        Op::Min | Op::Max => vec![("", extreme)],
        Op::Argmin | Op::Argmax => vec![("", Field::Index)],
        Op::Any | Op::All => vec![("", Field::Truth)],
        Op::Mean | Op::Var | Op::Std => vec![("", real)],
        Op::Stats => vec![
            ("count", Field::Count { is_shown: true }),
            ("sum", total),
            ("min", extreme),
            ("max", extreme),
            ("mean", real),
            ("std", real),
        ],
    }
}
