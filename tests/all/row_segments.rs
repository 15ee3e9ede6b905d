//! Segments of rows, each column against the oracle for its elements alone.

use crate::misuse::assert_refused;
use crate::probes::{HASH, hash_of};
use crate::support::{Guarded, Random, Setup, assert_same, gpu};
use wgpu_reduce::Profile;

fn hashes(values: &[u32], offsets: &[u32], width: usize) -> Vec<u32> {
    let rows: Vec<&[u32]> = values.chunks_exact(width).collect();
    let at = |offset: u32| rows.len().min(offset as usize);
    let segments = offsets.windows(2).map(|ends| &rows[at(ends[0])..at(ends[1])]);
    let column = |segment: &[&[u32]], c: usize| hash_of(&segment.iter().map(|row| row[c]).collect::<Vec<u32>>());
    segments.flat_map(|segment| (0..width).map(move |c| column(segment, c))).collect()
}

/// Empty, short and long segments, which begin after the first row and end before the last.
fn offsets(random: &mut Random, rows: u32) -> Vec<u32> {
    let next = |&offset: &u32| Some(offset + [0, 1, 2, 8, 9, 33, 700][random.below(7)]).filter(|&next| next < rows);
    std::iter::successors(Some(rows.min(1)), next).collect()
}

#[test]
fn each_column_of_each_segment_has_the_bits_of_its_elements_alone() {
    let mut random = Random(186);
    for setup in Setup::both_sizes() {
        for (rows, width) in [(0, 4), (3000, 1), (20_000, 3), (2000, 64), (900, 37), (40, 300)] {
            let (values, offsets) = (random.words(rows as usize * width), offsets(&mut random, rows));
            for offsets in [offsets, vec![0, rows]] {
                let got = setup.gpu().reduce_row_segments(HASH, &values, &offsets, width as u32).unwrap();
                assert_same(&got, &hashes(&values, &offsets, width), (rows, width, setup));
            }
        }
    }
}

#[test]
fn rows_may_be_strided_and_their_number_on_the_gpu() {
    let (gpu, mut random) = (Setup::tiny(Profile::Hardware).gpu(), Random(187));
    let (stored, offsets) = (random.words(2 * 5 * 3000), offsets(&mut random, 3000));
    let values: Vec<u32> = stored.iter().copied().step_by(2).collect();
    let reduce = gpu.context().reduce_row_segments::<u32, _>(HASH).compile_lazily().unwrap();
    for (len, stored_offsets) in [(15_000, offsets.len()), (7004, offsets.len()), (4, 3), (15_000, 9)] {
        let input = gpu.upload(&stored).unwrap().stride(8).len(15_000).len_from(gpu.upload(&[len as u32]).unwrap());
        let live = gpu.upload(&offsets).unwrap().len_from(gpu.upload(&[stored_offsets as u32]).unwrap());
        let output = Guarded::new(&gpu, 5 * (offsets.len() - 1), 1, 1);
        gpu.run(&reduce.bind(input, live, 5, &output.slice).unwrap()).unwrap();
        let expected = hashes(&values[..len], &offsets[..stored_offsets], 5);
        assert_same(&output.read_first(&gpu, expected.len()), &expected, (len, stored_offsets));
    }
}

#[test]
fn bad_rows_are_refused() {
    assert_refused(gpu().reduce_row_segments(HASH, &[1; 6], &[0, 1], 0), "Invalid", "at least 1");
    assert_refused(gpu().reduce_row_segments(HASH, &[1; 6], &[0, 1], 4), "Range", "whole rows");
    assert_refused(gpu().reduce_row_segments(HASH, &[1; 6], &[0, 4], 2), "Invalid", "3 rows");
}
