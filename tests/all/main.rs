//! The library's integration tests, in one binary so that they share devices and pipelines.

mod accuracy;
mod axis;
mod coalescing;
mod compose;
mod grids;
mod known_faults;
mod ladder;
mod operators;
mod operators_oracle;
mod probes;
mod reference;
mod scan;
mod segments;
mod select;
mod statistics;
mod streams;
mod support;
mod trace;
mod tree;
