//! That the model computes, counts and fails rightly.

mod command;
mod counts;
mod faults;
mod language;
mod support;
