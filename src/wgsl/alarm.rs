//! What `shaders/alarms.wgsl` tells the host, in the scratch buffer's last word.

use crate::op::wrapped_total;
use crate::{Error, Result};

const LOOPS_WERE_CUT: u32 = 1;

/// The error that `word` stands for, unless it is 0.
pub(crate) fn check(word: u32) -> Result<()> {
    match word {
        0 => Ok(()),
        LOOPS_WERE_CUT => Err(Error::Unsupported(
            "this driver cut the operator's loops short, so there is no result; declare the most iterations of one \
             call with `Wgsl::loop_steps`, shorten the loops, or use a GPU"
                .into(),
        )),
        _ => Err(wrapped_total()),
    }
}
