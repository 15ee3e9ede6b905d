//! The library's integration tests, in one binary so that they share devices and pipelines.

mod accuracy;
mod arena;
mod axis;
mod coalescing;
mod compose;
mod custom;
mod faults;
mod grids;
mod known_faults;
mod ladder;
mod linking;
mod misuse;
mod operators;
mod operators_oracle;
mod probes;
mod protocol_models;
mod random_binds;
mod reference;
mod scan;
mod segments;
mod select;
mod states;
mod statistics;
mod stored_states;
mod streams;
mod support;
mod textures;
mod trace;
mod translate;
mod tree;
mod variance;
mod verify;
#[cfg(feature = "wgpu-30")]
mod versions;
mod workgroup;
