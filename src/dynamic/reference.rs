//! The [CPU reference](crate::reference), over bytes. Each item is as its namesake there.

pub use super::check::{Checker, ScanChecker};
pub use super::cpu::{Reducer, Scanner};
pub use super::quantile_stream::QuantileStream;
// For the command line, as is `find_bins`.
#[doc(hidden)]
pub use super::{bins::BinReducer, check::compare};

use super::method::Method;
use super::op::Op;
use super::values::{Values, key_layout, with_word};
use crate::op::{Arithmetic, Position, unless_wrapped};
use crate::reference::{self, LineLayout, bin_of, bin_of_key, groups_of, offsets_of_runs, sort_bytes};
use crate::types::check_one_each;
use crate::{Binned, Edges, Extreme, Groups, Order, Ranked, Result, Tolerance};

reference::debug_by_name!(Reducer, Scanner, Checker, ScanChecker, BinReducer);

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
    reduce_lines(op.into(), values, LineLayout::axes(shape, axes, values.len())?)
}

/// Reduces each segment `offsets[i]..offsets[i + 1]`.
pub fn reduce_segments(op: impl Into<Op>, values: Values, offsets: &[u32]) -> Result<Vec<u8>> {
    reduce_row_segments(op, values, offsets, 1)
}

/// Reduces each column of each segment of rows of `width`.
pub fn reduce_row_segments(op: impl Into<Op>, values: Values, offsets: &[u32], width: u32) -> Result<Vec<u8>> {
    reduce_lines(op.into(), values, LineLayout::segments(offsets, width, values.len())?)
}

/// Reduces each run of keys whose bits are equal.
pub fn reduce_runs(op: impl Into<Op>, values: Values, keys: Values) -> Result<Groups<u8, u8>> {
    check_one_each("keys", len_of(keys)?, values.len() as u64)?;
    let (bytes, size) = (keys.only(keys.scalar())?, keys.scalar().size());
    let offsets = offsets_of_runs(keys.len(), |i| bytes[(i - 1) * size..][..size] == bytes[i * size..][..size]);
    let keys = pick(bytes, size, &offsets[..offsets.len() - 1], &mut Vec::new()).to_vec();
    Ok(Groups { keys, results: reduce_segments(op, values, &offsets)? })
}

/// Scans each line along `axis` of a row-major array.
pub fn scan_axis(op: impl Into<Op>, values: Values, shape: &[u64], axis: usize) -> Result<Vec<u8>> {
    scan_lines(Scanner::new(values.scalar(), op)?, values, LineLayout::axes(shape, &[axis], values.len())?)
}

/// As [`scan_axis`], but each result holds the values before its own.
pub fn scan_axis_exclusive(op: impl Into<Op>, values: Values, shape: &[u64], axis: usize) -> Result<Vec<u8>> {
    scan_lines(Scanner::new(values.scalar(), op)?.exclusive(), values, LineLayout::axes(shape, &[axis], values.len())?)
}

/// Scans each segment. The offsets run from 0 to the number of values.
pub fn scan_segments(op: impl Into<Op>, values: Values, offsets: &[u32]) -> Result<Vec<u8>> {
    scan_lines(Scanner::new(values.scalar(), op)?, values, LineLayout::covering(offsets, values.len())?)
}

/// As [`scan_segments`], but each result holds the values before its own.
pub fn scan_segments_exclusive(op: impl Into<Op>, values: Values, offsets: &[u32]) -> Result<Vec<u8>> {
    scan_lines(Scanner::new(values.scalar(), op)?.exclusive(), values, LineLayout::covering(offsets, values.len())?)
}

/// Reduces the values of each key below `bins`.
pub fn reduce_bins(op: impl Into<Op>, values: Values, keys: Values, bins: u32) -> Result<Binned<u8>> {
    key_layout(keys.scalar())?;
    check_one_each("keys", len_of(keys)?, values.len() as u64)?;
    let clamp = |bin: Option<usize>| bin.map_or(bins, |bin| bin.min(bins as usize) as u32);
    let keys: Vec<u32> = with_word!(keys.scalar(), K => keys.words::<K>().iter().map(bin_of_key).map(clamp).collect());
    reduce_placed(op.into(), values, &keys, bins)
}

/// Reduces the values of each distinct key.
pub fn reduce_groups(op: impl Into<Op>, values: Values, keys: Values) -> Result<Groups<u8, u8>> {
    check_one_each("keys", len_of(keys)?, values.len() as u64)?;
    let op = op.into();
    Reducer::new(values.scalar(), &op)?.resolved.admit(values)?;
    let ((order, offsets), mut spare) =
        (with_word!(keys.scalar(), K => groups_of(&keys.words::<K>())), Default::default());
    let sorted = values.map_into(&mut spare, |bytes, size, spare| pick(bytes, size, &order, spare));
    let firsts: Vec<u32> = offsets.windows(2).map(|ends| order[ends[0] as usize]).collect();
    let keys = pick(keys.only(keys.scalar())?, keys.scalar().size(), &firsts, &mut Vec::new()).to_vec();
    Ok(Groups { keys, results: reduce_segments(op, sorted, &offsets)? })
}

/// Counts the values in each bin.
pub fn histogram(values: Values, edges: &Edges) -> Result<Binned<u64>> {
    len_of(values)?;
    with_word!(values.scalar(), W => reference::histogram(&values.words::<W>(), &edges.rounded(values.scalar())))
}

/// Reduces the weights of the values in each bin.
pub fn weighted_histogram(op: impl Into<Op>, values: Values, weights: Values, edges: &Edges) -> Result<Binned<u8>> {
    check_one_each("weights", weights.len(), len_of(values)? as u64)?;
    reduce_placed(op.into(), weights, &find_bins(values, edges)?, edges.bins())
}

/// The bin of each value. One that has none gets the number of bins.
#[doc(hidden)]
pub fn find_bins(values: Values, edges: &Edges) -> Result<Vec<u32>> {
    len_of(values)?;
    let (bins, edges) = (edges.bins(), edges.rounded(values.scalar()));
    let edges = edges.values();
    let (low, high) = (edges[0], edges[bins as usize]);
    let scale = f64::from(bins) / (high - low);
    Ok(with_word!(values.scalar(), W => {
        let find = |&value: &W| {
            // Even bins make this guess right. It is taken only where no rounding could have misled it.
            let (near, guess) = (value.to_f64(), (((value.to_f64() - low) * scale) as u32).min(bins - 1));
            if edges[guess as usize] < near && near < edges[guess as usize + 1] {
                guess
            } else if near < low || near > high {
                bins
            } else {
                bin_of(value, edges).map_or(bins, |bin| bin as u32)
            }
        };
        values.words::<W>().iter().map(find).collect()
    }))
}

/// The keys in the order of [`argsort`].
pub fn sort(keys: Values, order: Order) -> Result<Vec<u8>> {
    Ok(sort_bytes(keys.scalar(), keys.only(keys.scalar())?, order))
}

/// The positions of `keys`, in the order of a stable sort.
pub fn argsort(keys: Values, order: Order) -> Result<Vec<u32>> {
    len_of(keys)?;
    Ok(with_word!(keys.scalar(), K => reference::argsort(&keys.words::<K>(), order)))
}

/// As [`sort`], for each line along `axis` of a row-major array.
pub fn sort_axis(keys: Values, shape: &[u64], axis: usize, order: Order) -> Result<Vec<u8>> {
    sort_lines(keys, LineLayout::axes(shape, &[axis], len_of(keys)?)?, order)
}

/// As [`argsort`], for each line along `axis`. Positions count from a line's start.
pub fn argsort_axis(keys: Values, shape: &[u64], axis: usize, order: Order) -> Result<Vec<u32>> {
    len_of(keys)?;
    with_word!(keys.scalar(), K => reference::argsort_axis(&keys.words::<K>(), shape, axis, order))
}

/// As [`sort`], for each segment. The offsets run from 0 to the number of keys.
pub fn sort_segments(keys: Values, offsets: &[u32], order: Order) -> Result<Vec<u8>> {
    sort_lines(keys, LineLayout::covering(offsets, len_of(keys)?)?, order)
}

/// As [`argsort`], for each segment.
pub fn argsort_segments(keys: Values, offsets: &[u32], order: Order) -> Result<Vec<u32>> {
    len_of(keys)?;
    with_word!(keys.scalar(), K => reference::argsort_segments(&keys.words::<K>(), offsets, order))
}

/// The quantile of `values` at each of `fractions`, in the type that [`Method::result`] gives.
pub fn quantiles(method: Method, values: Values, fractions: &[f64]) -> Result<Vec<u8>> {
    method.quantiles(values, &[values.len() as u64], &[0], fractions)
}

/// The same for each line along `axes`: every line's first quantile, then every line's second, and so on.
pub fn quantiles_axis(
    method: Method,
    values: Values,
    shape: &[u64],
    axes: &[usize],
    fractions: &[f64],
) -> Result<Vec<u8>> {
    method.quantiles(values, shape, axes, fractions)
}

/// The same for each segment `offsets[i]..offsets[i + 1]`.
pub fn quantiles_segments(method: Method, values: Values, offsets: &[u32], fractions: &[f64]) -> Result<Vec<u8>> {
    method.of_lines(values, LineLayout::segments(offsets, 1, len_of(values)?)?, fractions)
}

/// The `k` best of `values`, in their [wide type](crate::Scalar::wide), with their positions.
pub fn top(extreme: Extreme, values: Values, k: u32) -> Result<Ranked<u8>> {
    top_axis(extreme, values, &[values.len() as u64], 0, k)
}

/// The same for each line along `axis`. The results have the array's shape, with `k` in that axis's place.
pub fn top_axis(extreme: Extreme, values: Values, shape: &[u64], axis: usize, k: u32) -> Result<Ranked<u8>> {
    len_of(values)?;
    with_word!(values.scalar(), W => {
        let Ranked { values, positions } = reference::top_axis(extreme, &values.words::<W>(), shape, axis, k)?;
        Ok(Ranked { values: bytemuck::pod_collect_to_vec(&values), positions })
    })
}

/// The number of values, which must not be zipped.
fn len_of(values: Values) -> Result<usize> {
    values.bytes(1).map(|_| values.len())
}

/// Copies the elements at `positions` to `into`.
fn pick<'a>(bytes: &[u8], size: usize, positions: &[u32], into: &'a mut Vec<u8>) -> &'a [u8] {
    positions.iter().for_each(|&i| into.extend(&bytes[i as usize * size..][..size]));
    into
}

/// `keys` are at most `bins`, which stands for none.
fn reduce_placed(op: Op, values: Values, keys: &[u32], bins: u32) -> Result<Binned<u8>> {
    let (mut reducer, mut results) =
        (BinReducer::new(values.scalar(), op, bins as usize, Tolerance::Bits)?, Vec::new());
    reducer.feed(values, keys)?;
    reducer.results(bins as usize, &mut results)?;
    Ok(Binned { results, left_out: keys.iter().filter(|&&key| key == bins).count() as u64 })
}

fn sort_lines(keys: Values, lines: LineLayout, order: Order) -> Result<Vec<u8>> {
    let (scalar, bytes) = (keys.scalar(), keys.only(keys.scalar())?);
    let (mut sorted, mut spare, mut picked) = (vec![0; bytes.len()], Vec::new(), Vec::new());
    for line in lines.iter() {
        let own = line.gather(bytes, scalar.size(), &mut spare);
        picked.clear();
        pick(own, scalar.size(), &argsort(Values::new(scalar, own), order)?, &mut picked);
        line.scatter(&picked, scalar.size(), &mut sorted);
    }
    Ok(sorted)
}

fn reduce_lines(op: Op, values: Values, lines: LineLayout) -> Result<Vec<u8>> {
    let (mut reducer, mut spare, mut results) = (Reducer::new(values.scalar(), op)?, Default::default(), Vec::new());
    reducer.resolved.admit(values)?;
    for (line, number) in lines.iter().zip(0..) {
        reducer.restart(Position::new(0, number));
        reducer.feed_fastest(values.map_into(&mut spare, |bytes, size, spare| line.gather(bytes, size, spare)))?;
        results.extend(unless_wrapped(|| reducer.result())?);
    }
    Ok(results)
}

fn scan_lines(mut scanner: Scanner, values: Values, lines: LineLayout) -> Result<Vec<u8>> {
    scanner.resolved.admit(values)?;
    let (size, mut spare) = (scanner.resolved.size(), Default::default());
    let mut results = vec![0; values.len() * size];
    for (line, number) in lines.iter().zip(0..) {
        scanner.restart(Position::new(0, number));
        let own = scanner.feed(values.map_into(&mut spare, |bytes, size, spare| line.gather(bytes, size, spare)))?;
        line.scatter(&own, size, &mut results);
    }
    Ok(results)
}
