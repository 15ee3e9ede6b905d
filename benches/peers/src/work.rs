//! What is compared, on which data, and its right answers.

use wgpu_reduce::op::{Exact, Sum};
use wgpu_reduce::{Binned, Order, reference};
use wgpu_reduce_workloads::data;

pub const CUBEK: &str = "cubek-reduce";
pub const LAMPSHADE: &str = "lampshade";

/// The select keeps values from this one up.
pub const THRESHOLD: u32 = 1 << 31;
pub const BINS: u32 = 256;

pub struct Data {
    pub side: usize,
    pub words: Vec<u32>,
    /// Small whole numbers, so that every grouping of a sum gives the same bits and all crates are checked exactly.
    pub floats: Vec<f32>,
    /// Each is below `BINS`.
    pub keys: Vec<u32>,
    /// What is summed by key. No peer does that, so these need not be whole.
    pub normal: Vec<f32>,
}

impl Data {
    pub fn new(side: usize) -> Self {
        let len = side * side;
        let (words, floats) = (data::words(len), data::whole_numbers(len));
        Self { side, words, floats, keys: data::keys(len, BINS), normal: data::normal(len) }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    SumU32,
    SumF32,
    Rows,
    Columns,
    ShortRows,
    Scan,
    Select,
    Histogram,
    ExactSumByKey,
    TreeSumByKey,
    /// Of `words`, each with its position as its value.
    SortPairs,
}

/// What we aim at on lavapipe.
#[derive(Clone, Copy)]
pub enum Goal {
    /// To be this many times as fast as that crate.
    Beat(&'static str, f64),
    /// For work that no peer does: to take at most this many times as long as our histogram of the same keys.
    Histograms(f64),
}

impl Work {
    pub const ALL: [Self; 11] = [
        Self::SumU32,
        Self::SumF32,
        Self::Rows,
        Self::Columns,
        Self::ShortRows,
        Self::Scan,
        Self::Select,
        Self::Histogram,
        Self::ExactSumByKey,
        Self::TreeSumByKey,
        Self::SortPairs,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::SumU32 => "u32 sum",
            Self::SumF32 => "f32 sum",
            Self::Rows => "rows of a square",
            Self::Columns => "columns of a square",
            Self::ShortRows => "rows of 16",
            Self::Scan => "u32 inclusive scan",
            Self::Select => "select half",
            Self::Histogram => "histogram of 256 keys",
            Self::ExactSumByKey => "exact sum by 256 keys",
            Self::TreeSumByKey => "tree-order sum by 256 keys",
            Self::SortPairs => "sort of u32 keys and values",
        }
    }

    /// The work on keys has fewer elements, since a peer's sort of more takes minutes on a software adapter.
    pub fn default_side(self) -> usize {
        match self {
            Self::Histogram | Self::ExactSumByKey | Self::TreeSumByKey | Self::SortPairs => 2048,
            _ => 4096,
        }
    }

    pub fn goal(self) -> Goal {
        match self {
            Self::SumU32 => Goal::Beat(LAMPSHADE, 3.5),
            Self::SumF32 => Goal::Beat(CUBEK, 1.8),
            Self::Rows => Goal::Beat(CUBEK, 1.0),
            Self::Columns => Goal::Beat(CUBEK, 1.5),
            Self::ShortRows => Goal::Beat(CUBEK, 1.4),
            Self::Scan | Self::Select => Goal::Beat(LAMPSHADE, 4.0),
            Self::Histogram => Goal::Beat(LAMPSHADE, 1.3),
            Self::ExactSumByKey => Goal::Histograms(2.5),
            Self::TreeSumByKey => Goal::Histograms(5.0),
            Self::SortPairs => Goal::Beat(LAMPSHADE, 5.0),
        }
    }

    /// For work on a matrix: its shape, and the axis that is summed.
    pub fn matrix(self, data: &Data) -> Option<([usize; 2], usize)> {
        match self {
            Self::Rows => Some(([data.side, data.side], 1)),
            Self::Columns => Some(([data.side, data.side], 0)),
            Self::ShortRows => Some(([data.len() / 16, 16], 1)),
            _ => None,
        }
    }

    /// The bits of every output.
    pub fn expected(self, data: &Data) -> Vec<u32> {
        let words = data.words.iter().copied();
        let running_sum = |sum: &mut u32, word: u32| {
            *sum = sum.wrapping_add(word);
            Some(*sum)
        };
        let bits = |sums: wgpu_reduce::Result<Binned<f32>>| {
            bytemuck::cast_vec(sums.expect("there is a key for each value").results)
        };
        match self {
            Self::Histogram => {
                let mut counts = vec![0; BINS as usize];
                data.keys.iter().for_each(|&key| counts[key as usize] += 1);
                counts
            }
            Self::ExactSumByKey => bits(reference::reduce_bins(Exact(Sum), &data.normal, &data.keys, BINS)),
            Self::TreeSumByKey => bits(reference::reduce_bins(Sum, &data.normal, &data.keys, BINS)),
            Self::SortPairs => {
                let positions = reference::argsort(&data.words, Order::Ascending);
                positions.into_iter().flat_map(|position| [data.words[position as usize], position]).collect()
            }
            Self::SumU32 => vec![words.fold(0, u32::wrapping_add)],
            Self::Scan => words.scan(0, running_sum).collect(),
            Self::Select => words.filter(|&word| word >= THRESHOLD).collect(),
            Self::SumF32 | Self::Rows | Self::Columns | Self::ShortRows => {
                let (shape, axis) = self.matrix(data).unwrap_or(([1, data.len()], 1));
                let mut sums = vec![0i64; shape[1 - axis]];
                for (index, &value) in data.floats.iter().enumerate() {
                    sums[if axis == 0 { index % shape[1] } else { index / shape[1] }] += value as i64;
                }
                sums.into_iter().map(|sum| (sum as f32).to_bits()).collect()
            }
        }
    }
}
