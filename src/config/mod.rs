//! What decides how work runs: options, schedules, tunings, and what a device allows.

pub(crate) mod options;
pub(crate) mod platform;
pub(crate) mod schedule;
pub(crate) mod table;
pub(crate) mod tuning;
