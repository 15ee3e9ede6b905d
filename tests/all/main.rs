//! The library's integration tests, in one binary so that they share devices and pipelines.

mod reference;
mod trace;
