//! The library's integration tests, in one binary so that they share devices and pipelines.

mod probes;
mod reference;
mod support;
mod trace;
mod tree;
