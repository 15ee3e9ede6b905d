//! The [CPU reference](crate::reference), over bytes. Each item is as its namesake there.

pub use super::check::{Checker, ScanChecker};
pub use super::cpu::{Reducer, Scanner};

use super::method::Method;
use super::op::Op;
use super::values::{Values, key_layout, with_word};
use crate::op::{Position, Word, unless_wrapped};
use crate::reference::{self, bin_of_key, columns_of, groups_of, lines_of, members_of, place, quantiles_by};
use crate::types::shapes::check_one_each;
use crate::{Binned, Edges, Extreme, Groups, Order, Ranked, Result};

macro_rules! debug_by_name {
    ($($name:ident),*) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
debug_by_name!(Reducer, Scanner, Checker, ScanChecker);

/// Reduces `values` by the carry tree.
pub fn reduce(op: impl Into<Op>, values: Values) -> Result<Vec<u8>> {
    let mut reducer = Reducer::new(values.scalar(), op)?;
    reducer.feed(values).and_then(|()| unless_wrapped(|| reducer.result()))
}

/// Scans `values` in the fixed order.
pub fn scan(op: impl Into<Op>, values: Values) -> Result<Vec<u8>> {
    Scanner::new(values.scalar(), op)?.feed(values)
}

/// As [`scan`], but output `i` holds the values before `i`.
pub fn scan_exclusive(op: impl Into<Op>, values: Values) -> Result<Vec<u8>> {
    Scanner::new(values.scalar(), op)?.exclusive().feed(values)
}

/// Reduces a row-major array over `axes`.
pub fn reduce_axes(op: impl Into<Op>, values: Values, shape: &[u64], axes: &[usize]) -> Result<Vec<u8>> {
    reduce_each(op.into(), values, lines_of(shape, axes, values.len())?)
}

/// Reduces each column of each segment of rows of `width`.
pub fn reduce_row_segments(op: impl Into<Op>, values: Values, offsets: &[u32], width: u32) -> Result<Vec<u8>> {
    reduce_each(op.into(), values, columns_of(offsets, width, values.len())?)
}

/// Reduces the values of each key below `bins`.
pub fn reduce_bins(op: impl Into<Op>, values: Values, keys: Values, bins: u32) -> Result<Binned<u8>> {
    key_layout(keys.scalar())?;
    check_one_each("keys", len_of(keys)?, values.len() as u64)?;
    let members =
        with_word!(keys.scalar(), K => members_of(keys.words::<K>().iter().map(bin_of_key).zip(0..), bins as usize));
    reduce_members(op.into(), values, members)
}

/// Reduces the values of each distinct key.
pub fn reduce_groups(op: impl Into<Op>, values: Values, keys: Values) -> Result<Groups<u8, u8>> {
    check_one_each("keys", len_of(keys)?, values.len() as u64)?;
    let groups = with_word!(keys.scalar(), K => groups_of(&keys.words::<K>()));
    let (firsts, mut distinct) = (groups.iter().map(|group| group[0] as usize).collect::<Vec<_>>(), Vec::new());
    keys.gather(&firsts, &mut distinct);
    let groups = groups.into_iter().map(|group| group.into_iter().map(|i| i as usize).collect());
    Ok(Groups { keys: distinct, results: reduce_each(op.into(), values, groups)? })
}

/// Counts the values in each bin.
pub fn histogram(values: Values, edges: &Edges) -> Result<Binned<u64>> {
    len_of(values)?;
    with_word!(values.scalar(), W => reference::histogram(&values.words::<W>(), &edges.rounded(values.scalar())))
}

/// Reduces the weights of the values in each bin.
pub fn weighted_histogram(op: impl Into<Op>, values: Values, weights: Values, edges: &Edges) -> Result<Binned<u8>> {
    check_one_each("weights", weights.len(), len_of(values)? as u64)?;
    let (bins, edges) = (edges.bins() as usize, &edges.rounded(values.scalar()));
    let members = with_word!(values.scalar(), W => members_of(place(&values.words::<W>(), edges)?.1.zip(0..), bins));
    reduce_members(op.into(), weights, members)
}

/// The positions of `keys`, in the order of a stable sort.
pub fn argsort(keys: Values, order: Order) -> Result<Vec<u32>> {
    len_of(keys)?;
    Ok(with_word!(keys.scalar(), K => reference::argsort(&keys.words::<K>(), order)))
}

/// The quantile of `values` at each of `fractions`, in the type that [`Method::result`] gives.
pub fn quantiles(method: Method, values: Values, fractions: &[f64]) -> Result<Vec<u8>> {
    len_of(values)?;
    with_word!(values.scalar(), W => match (method.0.rounded, &values.words::<W>()) {
        (Some(_), words) => quantiles_by::<W, W>(method.0, words, fractions).map(into_bytes),
        (None, words) => quantiles_by::<W, <W as Word>::Real>(method.0, words, fractions).map(into_bytes),
    })
}

/// The `k` best of `values`, in their [wide type](crate::Scalar::wide), with their positions.
pub fn top(extreme: Extreme, values: Values, k: u32) -> Result<Ranked<u8>> {
    len_of(values)?;
    with_word!(values.scalar(), W => {
        let Ranked { values, positions } = reference::top(extreme, &values.words::<W>(), k)?;
        Ok(Ranked { values: into_bytes(values), positions })
    })
}

/// Of values that may not be zipped.
fn len_of(values: Values) -> Result<usize> {
    values.bytes(1).map(|_| values.len())
}

fn into_bytes<W: Word>(words: Vec<W>) -> Vec<u8> {
    bytemuck::cast_slice(&words).to_vec()
}

fn reduce_members(op: Op, values: Values, Binned { results, left_out }: Binned<Vec<usize>>) -> Result<Binned<u8>> {
    Ok(Binned { results: reduce_each(op, values, results.into_iter())?, left_out })
}

/// A result for the values at each list of positions.
fn reduce_each(op: Op, values: Values, lines: impl Iterator<Item = Vec<usize>>) -> Result<Vec<u8>> {
    let (mut reducer, mut spare, mut results) = (Reducer::new(values.scalar(), op)?, Vec::new(), Vec::new());
    reducer.resolved.admit(values)?;
    for (positions, number) in lines.zip(0..) {
        reducer.restart(Position::new(0, number));
        reducer.feed(values.gather(&positions, &mut spare))?;
        results.extend(unless_wrapped(|| reducer.result())?);
    }
    Ok(results)
}
