//! Turns a wrong output into a fault.

use super::Fault;
use crate::Verdict;
use bytemuck::{Pod, bytes_of};
use std::fmt::Debug;

pub(super) fn same_bits<T: Pod + Debug>(got: &[T], expected: &[T]) -> Result<(), Fault> {
    if got.len() != expected.len() {
        return Err(Fault::Wrong(format!("there are {} outputs, not {}", got.len(), expected.len())));
    }
    match got.iter().zip(expected).position(|(got, expected)| bytes_of(got) != bytes_of(expected)) {
        Some(i) => Err(Fault::Wrong(format!("output {i} is {:?}, not {:?}", got[i], expected[i]))),
        None => Ok(()),
    }
}

pub(super) fn passed(verdict: Verdict) -> Result<(), Fault> {
    if verdict.passed() { Ok(()) } else { Err(Fault::Wrong(verdict.to_string())) }
}
