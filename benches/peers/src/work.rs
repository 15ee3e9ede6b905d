//! What is compared, on which data, and its right answers.

use crate::{cubek, data, lampshade};

/// The select keeps values from this one up.
pub const THRESHOLD: u32 = 1 << 31;

pub struct Data {
    pub side: usize,
    pub words: Vec<u32>,
    /// Small whole numbers, so that every grouping of a sum gives the same bits and all crates are checked exactly.
    pub floats: Vec<f32>,
}

impl Data {
    pub fn new(side: usize) -> Self {
        Self { side, words: data::words(side * side), floats: data::whole_numbers(side * side) }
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
}

impl Work {
    pub const ALL: [Self; 7] =
        [Self::SumU32, Self::SumF32, Self::Rows, Self::Columns, Self::ShortRows, Self::Scan, Self::Select];

    pub fn name(self) -> &'static str {
        match self {
            Self::SumU32 => "u32 sum",
            Self::SumF32 => "f32 sum",
            Self::Rows => "rows of a square",
            Self::Columns => "columns of a square",
            Self::ShortRows => "rows of 16",
            Self::Scan => "u32 inclusive scan",
            Self::Select => "select half",
        }
    }

    /// The crate to beat on lavapipe, and by how many times.
    pub fn goal(self) -> (&'static str, f64) {
        match self {
            Self::SumU32 => (lampshade::NAME, 3.5),
            Self::SumF32 => (cubek::NAME, 1.8),
            Self::Rows => (cubek::NAME, 1.0),
            Self::Columns => (cubek::NAME, 1.5),
            Self::ShortRows => (cubek::NAME, 1.4),
            Self::Scan | Self::Select => (lampshade::NAME, 4.0),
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
        match self {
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
