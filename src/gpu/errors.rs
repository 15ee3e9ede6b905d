//! Keeps wgpu's errors from its panic handler.

use super::wgpu;
use crate::{Error, Result};
use std::task::{Context, Poll, Waker};

/// Runs `work`, and returns the first error that wgpu raised during it.
///
/// A browser reports only later, and this layer may not wait. There the error is dropped: the objects are
/// invalid, and the host layer finds that their work did not run.
pub(super) fn guarded<R>(device: &wgpu::Device, work: impl FnOnce() -> Result<R>) -> Result<R> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Internal, Validation, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let mut first = None;
    // Innermost first: a failed allocation also causes validation errors, which say less.
    for scope in scopes.into_iter().rev() {
        if let Poll::Ready(error) = std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
            first = first.or(error);
        }
    }
    match first {
        None => result,
        Some(error @ wgpu::Error::OutOfMemory { .. }) => Err(Error::OutOfMemory(one_line(&error))),
        Some(error) => Err(Error::Device(one_line(&error))),
    }
}

pub(super) fn one_line(error: &dyn std::fmt::Display) -> String {
    error.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}
