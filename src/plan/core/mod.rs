//! What the plans of all operations are made of: views, dispatches, scratch memory, and lengths on the GPU.

mod count;
mod dispatch;
mod key_order;
mod planner;
mod source;
mod spec;
mod split;
mod steps;
mod utility;
mod view;

pub(crate) use count::Count;
pub(crate) use dispatch::Dispatch;
pub(crate) use key_order::KeyOrder;
pub(crate) use planner::{Planner, most_tiles};
pub(crate) use source::{STARTS, STEPS, Source, Texels};
pub(crate) use spec::Spec;
pub(crate) use split::{power_of_two_floor, split};
pub(crate) use steps::{Steps, Workgroups};
pub(crate) use utility::Utility;
pub(crate) use view::{Access, BufferId, Range, View};
