//! The options of sorts, top-k and quantiles.

use crate::dtype::Dtype;
use wgpu_reduce::quantile::Rounded;
use wgpu_reduce::{Error, Extreme, Result, dynamic};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Values,
    Positions,
}

#[derive(Clone, Copy, Debug)]
pub struct Top {
    pub k: u32,
    pub is_smallest: bool,
    pub answer: Answer,
    pub skip_nan: bool,
}

#[derive(Clone, Debug)]
pub struct Quantiles {
    pub fractions: Vec<f64>,
    pub method: Method,
    pub skip_nan: bool,
    /// Whether a line may have no values, as a segment may.
    pub allows_empty: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Method {
    /// Interpolate between the two values
    #[default]
    Linear,
    /// The lower one
    Lower,
    /// The higher one
    Higher,
    /// The nearer one, and from half-way the one at the even place
    Nearest,
}

impl Top {
    pub fn check_length(self, len: u64) -> Result<()> {
        match self.k {
            _ if len == 0 => {
                Err(Error::Range("there are no values, and top needs at least one; check the input".into()))
            }
            k if u64::from(k) > len => Err(Error::Range(format!(
                "the top {k} cannot be taken from {len} value(s); lower --k to {len} or less"
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn extreme(self) -> Extreme {
        match (self.is_smallest, self.skip_nan) {
            (true, _) => Extreme::Least,
            (false, true) => Extreme::GreatestSkipNan,
            (false, false) => Extreme::Greatest,
        }
    }
}

impl Quantiles {
    pub(super) fn method(&self) -> dynamic::Method {
        let method = match self.method {
            Method::Linear => dynamic::Method::linear(),
            Method::Lower => dynamic::Method::rounded(Rounded::Lower),
            Method::Higher => dynamic::Method::rounded(Rounded::Higher),
            Method::Nearest => dynamic::Method::rounded(Rounded::Nearest),
        };
        if self.skip_nan { method.skip_nan() } else { method }
    }

    pub(super) fn result_type(&self, input: Dtype) -> Dtype {
        if self.method == Method::Linear { Dtype::of(self.method().result(input.scalar())) } else { input }
    }
}
