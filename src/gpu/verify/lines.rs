//! Checks of the reduces and scans along axes, in segments and in runs of keys.

use super::super::Axis;
use super::check::*;
use super::trial::{Stop, Trial};
use crate::op::Sum;
use crate::reference;
use crate::verify::data::Random;
use crate::verify::probes::Hash;

pub(super) fn checks() -> Vec<Check> {
    vec![
        fixed_tree("axis/reduce", OWN, BOTH).run(|t| Box::pin(axis(t, false))),
        fixed_tree("segments/reduce", OWN, BOTH).run(|t| Box::pin(segments(t, false))),
        fixed_tree("segments/scan", OWN, BOTH).run(|t| Box::pin(segments(t, true))),
        fixed_tree("runs", OWN, BOTH).run(|t| Box::pin(runs(t))),
        fixed_tree("axis/scan", HARDWARE, BOTH).run(|t| Box::pin(axis(t, true))),
        fixed_tree("axis/scan/f32", HARDWARE, BOTH).needs(Need::RoundingToNearest).run(|t| Box::pin(running_sums(t))),
        fixed_tree("axis/views", HARDWARE, MOST).run(|t| Box::pin(views(t))),
        fixed_tree("segments/rows", NONE, BOTH).run(|t| Box::pin(row_segments(t))),
    ]
}

/// Lines run along the middle axis. They are rows where the last size is 1, and otherwise columns.
pub(super) type Shape = [u64; 3];

pub(super) const SHORT_LINES: &[Shape] = &[[150, 3, 1], [19, 100, 1], [3, 1025, 1], [2, 33, 9], [2, 3001, 1]];
pub(super) const LONG_LINES: &[Shape] = &[[3, 33_001, 1], [1, 9001, 2]];

pub(super) fn elements(shape: Shape) -> usize {
    shape.iter().product::<u64>() as usize
}

async fn axis(trial: &mut Trial, scans: bool) -> Result<(), Stop> {
    let long = trial.longest as u64 / 4;
    let ragged = [[700, 3, 1], [37, 257, 1], [3, long, 1], [1, 5, 1], [1, 130, 67], [1, long, 3], [5, 33, 9]];
    let whole_vectors = [[45, 48, 1], [1, 130, 32]];
    for shape in ragged.into_iter().chain(whole_vectors) {
        let (values, axis) = (trial.random.many(elements(shape), Random::word), Axis::new(&shape, 1));
        let (got, expected) = match scans {
            true => (trial.gpu.scan_axis(Hash, &values, &axis).await?, reference::scan_axis(Hash, &values, &shape, 1)?),
            false => (
                trial.gpu.reduce_axis(Hash, &values, &axis).await?,
                reference::reduce_axes(Hash, &values, &shape, &[1])?,
            ),
        };
        trial.same(&format!("the middle axis of {shape:?}"), &got, &expected)?;
    }
    Ok(())
}

async fn segments(trial: &mut Trial, scans: bool) -> Result<(), Stop> {
    for len in [10, 1000, trial.longest] {
        let (values, mut offsets) = (trial.random.many(len, Random::word), trial.random.offsets(len));
        // Many tiny segments in a row are dealt to workgroups in another way.
        offsets.extend((0..len / 32).map(|_| trial.random.below(len / 8) as u32));
        offsets.sort_unstable();
        let got = match scans {
            true => trial.gpu.scan_segments(Hash, &values, &offsets).await?,
            false => trial.gpu.reduce_segments(Hash, &values, &offsets).await?,
        };
        let expected = if scans { reference::scan_segments } else { reference::reduce_segments };
        let case = format!("{len} elements in {} segments", offsets.len() - 1);
        trial.same(&case, &got, &expected(Hash, &values, &offsets)?)?;
    }
    Ok(())
}

/// Float sums have a scan order, and so kernels, of their own.
async fn running_sums(trial: &mut Trial) -> Result<(), Stop> {
    for shape in [[3, trial.longest as u64 / 16 * 4, 1], [2, 700, 9]] {
        let values = trial.random.many(elements(shape), Random::float);
        let got = trial.gpu.scan_axis(Sum, &values, &Axis::new(&shape, 1)).await?;
        trial.same_bits(
            &format!("the middle axis of {shape:?}"),
            &got,
            &reference::scan_axis(Sum, &values, &shape, 1)?,
        )?;
    }
    Ok(())
}

async fn views(trial: &mut Trial) -> Result<(), Stop> {
    // A batch of images with whole vectors and without; a transpose; and a broadcast with its results out of order.
    let views: [([u64; 3], [u64; 3], &[usize]); 4] = [
        ([9, 5, 1024], [5120, 1024, 1], &[0, 2]),
        ([61, 7, 49], [343, 49, 1], &[0, 2]),
        ([1, 130, 77], [0, 1, 130], &[1, 2]),
        ([40, 3, 70], [1, 0, 40], &[2]),
    ];
    for (shape, strides, axes) in views {
        let position = |i: u64| {
            i / shape[2] / shape[1] * strides[0] + i / shape[2] % shape[1] * strides[1] + i % shape[2] * strides[2]
        };
        let count: u64 = shape.iter().product();
        let stored = trial.random.many(position(count - 1) as usize + 1, Random::word);
        let dense: Vec<u32> = (0..count).map(|i| stored[position(i) as usize]).collect();
        let got = trial.gpu.reduce_axis(Hash, &stored, &Axis::over(&shape, axes).strides(&strides)).await?;
        let case = format!("axes {axes:?} of {shape:?} with strides {strides:?}");
        trial.same(&case, &got, &reference::reduce_axes(Hash, &dense, &shape, axes)?)?;
    }
    Ok(())
}

async fn row_segments(trial: &mut Trial) -> Result<(), Stop> {
    for (rows, width) in [(10, 1), (1000, 67), (trial.longest / 8, 8)] {
        let (values, offsets) = (trial.random.many(rows * width, Random::word), trial.random.offsets(rows));
        let got = trial.gpu.reduce_row_segments(Hash, &values, &offsets, width as u32).await?;
        let expected = reference::reduce_row_segments(Hash, &values, &offsets, width as u32)?;
        trial.same(&format!("{rows} rows of {width} in {} segments", offsets.len() - 1), &got, &expected)?;
    }
    Ok(())
}

async fn runs(trial: &mut Trial) -> Result<(), Stop> {
    for len in [10, 1000, trial.longest] {
        let (values, mut offsets) = (trial.random.many(len, Random::word), trial.random.offsets(len));
        offsets.dedup();
        // Keys come back, but never in neighbouring runs.
        let run_keys: Vec<u32> = (1..offsets.len() as u32).map(|run| run % 3).collect();
        let repeated = |(ends, &key): (&[u32], &u32)| std::iter::repeat_n(key, (ends[1] - ends[0]) as usize);
        let keys: Vec<u32> = offsets.windows(2).zip(&run_keys).flat_map(repeated).collect();
        let got = trial.gpu.reduce_runs(Hash, &values, &keys).await?;
        trial.same(&format!("the keys of {len} elements"), &got.keys, &run_keys)?;
        let expected = reference::reduce_segments(Hash, &values, &offsets)?;
        trial.same(&format!("the runs of {len} elements"), &got.results, &expected)?;
    }
    Ok(())
}
