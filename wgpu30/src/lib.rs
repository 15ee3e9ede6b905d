//! wgpu-reduce with wgpu 30 at its root, so that its manual holds as written. It builds no part of wgpu 31, and its types
//! stay the same if another crate of the program uses that.
//!
//! ```
//! use wgpu_reduce::{blocking::Gpu, op::Sum};
//!
//! assert_eq!(Gpu::open()?.reduce(Sum, &[3u32, 1, 7])?, 11);
//! # Ok::<(), wgpu_reduce::Error>(())
//! ```

#![forbid(unsafe_code)]

pub use base::wgpu_30::*;
pub use base::{Binned, Edges, Element, Error, Extreme, Grid, Groups, HostInput, Item, Kernel, Options, Order};
pub use base::{Profile, Ranked, Result, Scalar, ScanAlgorithm, StreamState, Tolerance, Tuning, Verdict};
pub use base::{bf16, f16, op, quantile, reference, verify};

/// Types that are known only at run time.
#[cfg(feature = "dynamic")]
pub mod dynamic {
    pub use base::dynamic::{Field, Kind, Method, Op, Record, Untyped, Values, reference};
    pub use base::wgpu_30::dynamic::*;
}

/// Has the tests compile the Rust in the README and the manual on this wgpu.
#[cfg(all(doctest, feature = "dynamic"))]
mod manual {
    macro_rules! pages {
        ($($page:ident),*) => {$(
            #[doc = include_str!(concat!("../../docs/", stringify!($page), ".md"))]
            mod $page {}
        )*};
    }
    pages! { accuracy, dynamic, embedding, frames, kernels, keys, operators, scans, shapes }

    #[doc = include_str!("../../README.md")]
    mod readme {}
}
