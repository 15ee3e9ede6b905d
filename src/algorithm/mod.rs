//! Turns each request into dispatches, as plain data. Nothing here needs a device.

pub(crate) mod axis;
mod batch;
pub(crate) mod carry;
mod count;
mod dispatch;
pub(crate) mod lines;
mod passes;
mod planner;
mod program;
pub(crate) mod reduce;
mod ring;
pub(crate) mod runs;
pub(crate) mod scan;
pub(crate) mod segments;
pub(crate) mod select;
mod source;
mod spec;
mod split;
pub(crate) mod state;
mod steps;
pub(crate) mod stream;
mod view;

pub(crate) use count::Count;
pub(crate) use dispatch::Dispatch;
pub(crate) use planner::Planner;
pub(crate) use program::{Choices, Program};
pub(crate) use source::{Source, Texels};
pub(crate) use spec::Spec;
pub(crate) use split::{power_of_two_floor, split};
pub(crate) use state::Types;
pub(crate) use steps::{Groups, Steps};
pub(crate) use view::{Access, BufferId, Range, View};
