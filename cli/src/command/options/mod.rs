//! The options that several commands share.

mod axes;
mod common;
mod input;
mod shape;
mod side;

pub use axes::AxisArgs;
pub use common::{CommonArgs, Facts, facts_of, passed};
pub use input::{Format, InputArgs};
pub use shape::{BatchArgs, ShapeArgs};
pub use side::{IndexArgs, Side, text_options};
