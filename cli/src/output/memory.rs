//! Makes running out of memory a refusal. Rust would abort, and leave the drafts behind.

use super::interrupt;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::{self, Write};

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

thread_local! {
    /// Whether this thread is ready for an allocation to fail.
    static MAY_FAIL: Cell<bool> = const { Cell::new(false) };
}

/// An empty vector with so much room, if there is that much.
pub fn try_with_capacity<T>(capacity: u64) -> Option<Vec<T>> {
    let (mut vector, capacity) = (Vec::new(), capacity.try_into().ok()?);
    MAY_FAIL.set(true);
    let outcome = vector.try_reserve_exact(capacity);
    MAY_FAIL.set(false);
    outcome.ok().map(|()| vector)
}

struct Refusing;

// SAFETY: each call is passed on to `System` as it came, and none unwinds.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(memory, layout, size) }, size)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
fn granted(memory: *mut u8, size: usize) -> *mut u8 {
    // The flag also keeps a failure on the way out from coming back here.
    if memory.is_null() && !MAY_FAIL.replace(true) {
        let _ = writeln!(
            io::stderr(),
            "error: there is no memory for a further {size} bytes; allow the program more, or give it less: a smaller --batch, \
             or fewer values to sort, keys or bins"
        );
        interrupt::exit_without_drafts(2);
    }
    memory
}
