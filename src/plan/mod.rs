//! Turns each operation into dispatches, as plain data. Nothing here needs a device.

mod bins;
mod bounds;
mod core;
mod expand;
mod groups;
mod lines;
mod map;
mod order_statistics;
mod program;
mod quantiles;
mod reduce;
mod scan;
mod select;
mod sort;
mod top;

pub(crate) use self::core::{
    BufferId, Count, Dispatch, Planner, Range, Source, Spec, Steps, Texels, Utility, View, Workgroups,
    power_of_two_floor,
};
pub(crate) use bins::{Binner, input::BinInput, kernels::Keying, thresholds::Thresholds};
pub(crate) use bounds::{Bounder, Queries};
pub(crate) use expand::Expander;
pub(crate) use groups::{Grouper, runs::RunOutputs, runs::RunReducer};
pub(crate) use lines::{LineTask, Lines, array::Array, array::Shaped, kernels::LineShape, segments::Offsets};
pub(crate) use map::Mapper;
pub(crate) use order_statistics::check_length;
pub(crate) use program::{Choices, Program};
pub(crate) use quantiles::Quantiler;
pub(crate) use reduce::{Destination, Reducer, stream::Blocks};
pub(crate) use scan::{Scanner, carry::Carry};
pub(crate) use select::{Matched, Selector, kernels::Kept};
pub(crate) use sort::lines::{LineSorter, Segments};
pub(crate) use sort::sorter::{Sorter, Sorting};
pub(crate) use sort::{keyed::Keyed, radix::check_sort_len};
pub(crate) use top::{Ranking, TopFinder};
