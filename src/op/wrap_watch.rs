//! How a twin reports a total of narrow integers that does not fit. `Twin::finish` cannot fail, and may be called through
//! any combinator, a user's too. So it leaves word on its thread, as a shader does in a private variable.

use super::number::Word;
use crate::{Error, Result};
use std::cell::Cell;

thread_local! {
    /// `None` while no call is under way that could return the error.
    static HAS_WRAPPED: Cell<Option<bool>> = const { Cell::new(None) };
}

pub(crate) fn wrapped_total() -> Error {
    Error::Refused(
        "a total of 8- or 16-bit integers does not fit 32 bits; put `Wide` around the operator, which gives 64, or use \
         `Wide(CheckedProduct)` for a product"
            .into(),
    )
}

/// The result of `work`, unless it finishes a total that does not fit.
pub(crate) fn unless_wrapped<R>(work: impl FnOnce() -> R) -> Result<R> {
    struct Restore(Option<bool>);
    impl Drop for Restore {
        fn drop(&mut self) {
            HAS_WRAPPED.set(self.0);
        }
    }
    let _outer = Restore(HAS_WRAPPED.replace(Some(false)));
    let result = work();
    if HAS_WRAPPED.get() == Some(true) { Err(wrapped_total()) } else { Ok(result) }
}

/// `total` as a `W`. If it does not fit, and the call has no error to return, that leaves only a panic.
pub(super) fn fitting<W: Word>(total: i128) -> W {
    let result = W::from_i128(total);
    if result.to_i128() != total {
        assert!(HAS_WRAPPED.get().is_some(), "{}", wrapped_total());
        HAS_WRAPPED.set(Some(true));
    }
    result
}
