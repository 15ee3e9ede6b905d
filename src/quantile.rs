//! The methods of a quantile, which are NumPy's.
//!
//! The quantile `q` of `n` elements lies at the place `q * (n - 1)`, worked out in `f64`, of their sorted order. A
//! method says what a place between two elements gives. Any NaN makes every quantile NaN, unless the method is
//! wrapped in [`SkipNan`]. A result of zero is 0, never −0.
//!
//! ```
//! use wgpu_reduce::{op::SkipNan, quantile::{Linear, Rounded}, reference::quantiles};
//!
//! assert_eq!(quantiles(Linear, &[4u32, 1, 9, 2], &[0.5, 1.0])?, [3.0, 9.0]);
//! assert_eq!(quantiles(SkipNan(Rounded::Lower), &[4.0, f32::NAN, 2.0], &[0.5])?, [2.0]);
//! # Ok::<(), wgpu_reduce::Error>(())
//! ```

use crate::op::{Number, SkipNan, Word};
use crate::{Error, Result};

/// Gives the true interpolation between the two elements, rounded once to the [type of a mean](Word::Real).
/// Between an infinity and a number it gives the infinity. No elements give NaN.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear;

/// Takes one of the two elements, in its [wide type](Number::Wide). No floats give NaN. No integers are an error, or
/// give 0 where their number is on the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounded {
    /// The lower one.
    Lower,
    /// The higher one.
    Higher,
    /// The nearer one, and from half-way the one at the even place.
    Nearest,
}

/// [`Linear`], [`Rounded`], or [`SkipNan`] around either.
pub trait Method<T: Number>: sealed::Method {
    /// The type of a quantile.
    type Output: Word;
}

impl<T: Number> Method<T> for Linear {
    type Output = <T::Wide as Word>::Real;
}

impl<T: Number> Method<T> for Rounded {
    type Output = T::Wide;
}

impl<T: Number, M: Method<T>> Method<T> for SkipNan<M> {
    type Output = M::Output;
}

pub(crate) mod sealed {
    use super::{Linear, Rounded, SkipNan};

    /// A method with its type erased.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Rule {
        /// Absent if it interpolates.
        pub(crate) rounded: Option<Rounded>,
        pub(crate) skips_nan: bool,
    }

    pub trait Method {
        #[doc(hidden)]
        fn rule(&self) -> Rule;
    }

    impl Method for Linear {
        fn rule(&self) -> Rule {
            Rule::default()
        }
    }

    impl Method for Rounded {
        fn rule(&self) -> Rule {
            Rule { rounded: Some(*self), skips_nan: false }
        }
    }

    impl<M: Method> Method for SkipNan<M> {
        fn rule(&self) -> Rule {
            Rule { skips_nan: true, ..self.0.rule() }
        }
    }
}

pub(crate) fn check_fractions(fractions: &[f64]) -> Result<()> {
    let Some(q) = fractions.iter().find(|q| !(0.0..=1.0).contains(*q)) else { return Ok(()) };
    Err(Error::Invalid(format!("there is no quantile {q}; give fractions from 0 to 1, such as 0.99 for 99%")))
}

/// The error for an element of no integers, which have no NaN to stand in.
pub(crate) fn no_integers() -> Error {
    Error::Invalid(
        "a line, segment or group has no elements to take a quantile from, and integers have no NaN; give it some, or \
         interpolate by the linear method, which gives NaN"
            .into(),
    )
}
