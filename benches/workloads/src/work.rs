//! What is timed, and its size.

use wgpu_reduce::{Plan, wgpu};

pub(crate) enum Work {
    Cpu(Box<dyn Fn()>),
    Gpu(Box<dyn Fn(&mut wgpu::ComputePass<'_>)>),
}

/// Work that has run once and given the right result.
pub(crate) struct Checked {
    pub work: Work,
    pub elements: u64,
    /// The bytes that any implementation must read and write.
    pub bytes: u64,
    pub dispatches: usize,
    /// For a ceiling: which kernel it is.
    pub kernel: Option<String>,
}

impl Checked {
    /// Work on `elements` values that must also read or write `other_words` words.
    pub fn new(work: Work, elements: u64, other_words: u64) -> Self {
        Self { work, elements, bytes: 4 * (elements + other_words), dispatches: 0, kernel: None }
    }

    pub fn of_plan(plan: Plan, elements: u64, other_words: u64) -> Self {
        let dispatches = plan.dispatch_count();
        Self { dispatches, ..Self::new(Work::Gpu(Box::new(move |pass| plan.record(pass))), elements, other_words) }
    }
}
