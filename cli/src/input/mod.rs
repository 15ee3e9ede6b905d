//! A stream of values, whatever file it comes from. `formats` opens these.

mod buckets;
pub mod gaps;
mod reader;
mod source;
pub mod window;

pub use buckets::TempBuckets;
pub use reader::{Chunk, Input, ragged_end};
pub use source::{Reread, Source};
