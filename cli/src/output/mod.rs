//! Everything that the program writes: results, messages and progress.

mod clash;
mod console;
mod draft;
mod interrupt;
mod memory;
pub mod npy;
mod progress;
mod record;
mod sink;
mod text;

pub use clash::{Place, keep_apart};
pub use console::{is_stdout, note, print};
pub use draft::Draft;
pub use memory::try_with_capacity;
pub use progress::Progress;
pub use record::{Member, Record, present};
pub use sink::{OutputArgs, Sink, check_size};
pub use text::json_value;
