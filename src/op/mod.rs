//! Operators: the traits that define one, and the built-ins.
//!
//! A built-in takes any [`Number`] that suits it, and arrays of them component by component. [`Map`],
//! [`Filter`] and [`Then`] put a WGSL function around any operator, and a tuple of two to four operators
//! is an operator that reads the input once. For an operator of your own, see [`Custom`] and [`Operator`].
//!
//! Every result is `Pod` and packed: its scalars lie end to end with no padding, and a 64-bit number has
//! its low word first.
//!
//! ```
//! use wgpu_reduce::op::{ArgMax, Mean, MinMax, SkipNan};
//! use wgpu_reduce::reference::reduce;
//!
//! let bounds = reduce(MinMax, &[[1.0f32, 5.0], [2.0, 3.0]]);
//! assert_eq!((bounds.min(), bounds.max()), ([1.0, 3.0], [2.0, 5.0]));
//! assert_eq!(reduce(SkipNan((Mean, ArgMax)), &[1.0, f32::NAN, 5.0]).split(), (3.0, 2));
//! ```

mod accuracy;
mod adapters;
mod arithmetic;
mod bound;
mod checked;
mod componentwise;
mod compose;
mod custom;
mod filter;
mod fold;
mod lanes;
mod log_sum_exp;
mod logic;
mod migration;
mod module;
mod moments;
mod narrow;
mod number;
mod order;
mod packing;
mod partial;
pub(crate) mod predicates;
mod results;
mod revision;
mod scaled;
mod source;
mod statistics;
mod traits;
mod tuple;
mod variance;
mod wgsl;
mod wide;
mod words;
mod wrap_watch;

pub use accuracy::{Compensated, Exact, ScaledSum};
pub use adapters::{Map, Then};
pub use arithmetic::{Dot, Product, Sum, SumOfSquares};
pub(crate) use bound::bound_of;
pub use checked::{CheckedProduct, CheckedSum};
#[cfg(feature = "dynamic")]
pub(crate) use compose::Stage;
pub(crate) use compose::{FILTER, KEY_PART};
pub use custom::Custom;
pub use filter::{Filter, SkipNan};
pub use log_sum_exp::LogSumExp;
pub use logic::{All, Any, BitAnd, BitOr, BitXor, Count};
pub(crate) use module::{Constant, Overrides};
pub use narrow::{ToBf16, ToF16};
pub(crate) use number::sealed::Arithmetic;
pub use number::{Float, Integer, Number, Word};
pub use order::{ArgMax, ArgMin, Max, MaxMagnitude, Min, MinMax};
pub use results::{Checked, Extent, Statistics, Totals};
pub(crate) use revision::Revision;
pub use statistics::{Mean, Stats, Summary};
#[cfg(feature = "dynamic")]
pub(crate) use traits::same_accumulator;
pub use traits::{Allowance, Bound, Operator, Position, Twin};
pub use tuple::{Results2, Results3, Results4};
pub use variance::{StdDev, Variance};
pub use wgsl::Wgsl;
pub(crate) use wgsl::{Atomic, Code, Role, RustType};
pub use wide::{Wide, Wrapping};
pub(crate) use wrap_watch::{unless_wrapped, wrapped_total};
