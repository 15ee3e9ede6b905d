//! The threads that wait for the device on behalf of futures.

use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};

/// Dropping it joins them. Each holds the device, and one that outlived its `Gpu` would unload the driver while the
/// process exits, which crashes.
#[derive(Debug, Default)]
pub(super) struct Waiters(Mutex<Vec<JoinHandle<()>>>);

impl Waiters {
    pub fn spawn(&self, wait: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
        let waiter = thread::Builder::new().name("wgpu-reduce wait".into()).spawn(wait)?;
        let mut waiters = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        waiters.retain(|waiter| !waiter.is_finished());
        waiters.push(waiter);
        Ok(())
    }
}

impl Drop for Waiters {
    fn drop(&mut self) {
        for waiter in self.0.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
            // An executor may finish a future on the thread that wakes it.
            if waiter.thread().id() != thread::current().id() {
                let _already_reported = waiter.join();
            }
        }
    }
}

#[test]
fn no_waiter_outlives_the_last_gpu() {
    let (gpu, held) = (pollster::block_on(super::Gpu::open()).unwrap(), std::sync::Arc::new(()));
    let copy = held.clone();
    let linger = move || {
        thread::sleep(std::time::Duration::from_millis(300));
        drop(copy);
    };
    gpu.clone().waiters.spawn(linger).unwrap();
    drop(gpu);
    assert_eq!(std::sync::Arc::strong_count(&held), 1);
}
