//! Checks of the operations with many results: select, axes, segments and runs.

use super::super::Axis;
use super::trial::{Stop, Trial, describe};
use crate::op::Position;
use crate::reference::{self, Scanner};
use crate::verify::data::Random;
use crate::verify::probes::{self, Hash};

/// The scan of line `number`, or its one total.
fn line_results(line: &[u32], number: usize, scans: bool) -> Vec<u32> {
    let start = Position::new(0, number as u32);
    if !scans {
        return vec![reference::reduce_at(Hash, line, start)];
    }
    let mut scanner = Scanner::new(Hash);
    scanner.restart(start);
    scanner.feed(line)
}

fn segment_results(values: &[u32], offsets: &[u32], scans: bool) -> Vec<u32> {
    let segments = offsets.windows(2).map(|ends| &values[ends[0] as usize..ends[1] as usize]);
    segments.enumerate().flat_map(|(number, segment)| line_results(segment, number, scans)).collect()
}

impl Trial {
    pub(super) async fn select(&mut self, (keep, twin): probes::Predicate) -> Result<(), Stop> {
        let values = self.values(Random::word);
        for span in self.spans(2) {
            let values = &values[span.0..][..span.1];
            let got = self.gpu.select(keep.clone(), values).await?;
            self.same(&describe(span), &got, &values.iter().copied().filter(twin).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    pub(super) async fn axis(&mut self, scans: bool) -> Result<(), Stop> {
        let long = self.longest / 4;
        // The axis is the middle one: rows where the last is 1, and otherwise columns.
        let ragged = [[700, 3, 1], [37, 257, 1], [3, long, 1], [1, 5, 1], [1, 130, 67], [1, long, 3], [5, 33, 9]];
        let whole_vectors = [[45, 48, 1], [1, 130, 32]];
        for shape @ [outer, len, inner] in ragged.into_iter().chain(whole_vectors) {
            let values = self.random.many(outer * len * inner, Random::word);
            let axis = Axis::new(&shape.map(|size| size as u64), 1);
            let got = match scans {
                true => self.gpu.scan_axis(Hash, &values, &axis).await?,
                false => self.gpu.reduce_axis(Hash, &values, &axis).await?,
            };
            let place = |line: usize, i: usize, len: usize| (line / inner * len + i) * inner + line % inner;
            let results_a_line = if scans { len } else { 1 };
            let mut expected = vec![0; outer * results_a_line * inner];
            for line in 0..outer * inner {
                let elements: Vec<u32> = (0..len).map(|i| values[place(line, i, len)]).collect();
                for (i, result) in line_results(&elements, line, scans).into_iter().enumerate() {
                    expected[place(line, i, results_a_line)] = result;
                }
            }
            self.same(&format!("the middle axis of {shape:?}"), &got, &expected)?;
        }
        Ok(())
    }

    pub(super) async fn segments(&mut self, scans: bool) -> Result<(), Stop> {
        for len in [10, 1000, self.longest] {
            let (values, offsets) = (self.random.many(len, Random::word), self.random.offsets(len));
            let got = match scans {
                true => self.gpu.scan_segments(Hash, &values, &offsets).await?,
                false => self.gpu.reduce_segments(Hash, &values, &offsets).await?,
            };
            let case = format!("{len} elements in {} segments", offsets.len() - 1);
            self.same(&case, &got, &segment_results(&values, &offsets, scans))?;
        }
        Ok(())
    }

    pub(super) async fn views(&mut self) -> Result<(), Stop> {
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
            let stored = self.random.many(position(count - 1) as usize + 1, Random::word);
            let dense: Vec<u32> = (0..count).map(|i| stored[position(i) as usize]).collect();
            let got = self.gpu.reduce_axis(Hash, &stored, &Axis::over(&shape, axes).strides(&strides)).await?;
            let case = format!("axes {axes:?} of {shape:?} with strides {strides:?}");
            self.same(&case, &got, &reference::reduce_axes(Hash, &dense, &shape, axes)?)?;
        }
        Ok(())
    }

    pub(super) async fn row_segments(&mut self) -> Result<(), Stop> {
        for (rows, width) in [(10, 1), (1000, 67), (self.longest / 8, 8)] {
            let (values, offsets) = (self.random.many(rows * width, Random::word), self.random.offsets(rows));
            let got = self.gpu.reduce_row_segments(Hash, &values, &offsets, width as u32).await?;
            let expected = reference::reduce_row_segments(Hash, &values, &offsets, width as u32)?;
            self.same(&format!("{rows} rows of {width} in {} segments", offsets.len() - 1), &got, &expected)?;
        }
        Ok(())
    }

    pub(super) async fn runs(&mut self) -> Result<(), Stop> {
        for len in [10, 1000, self.longest] {
            let (values, mut offsets) = (self.random.many(len, Random::word), self.random.offsets(len));
            offsets.dedup();
            // Keys come back, but never in neighbouring runs.
            let run_keys: Vec<u32> = (1..offsets.len() as u32).map(|run| run % 3).collect();
            let repeated = |(ends, &key): (&[u32], &u32)| std::iter::repeat_n(key, (ends[1] - ends[0]) as usize);
            let keys: Vec<u32> = offsets.windows(2).zip(&run_keys).flat_map(repeated).collect();
            let got = self.gpu.reduce_runs(Hash, &values, &keys).await?;
            self.same(&format!("the keys of {len} elements"), &got.keys, &run_keys)?;
            self.same(
                &format!("the runs of {len} elements"),
                &got.results,
                &segment_results(&values, &offsets, false),
            )?;
        }
        Ok(())
    }
}
