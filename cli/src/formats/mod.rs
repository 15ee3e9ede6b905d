//! A reader for each format of file. Each gives an [`Input`](crate::input::Input).

mod array;
pub mod checkpoint;
mod detect;
mod fortran;
mod npy;
pub mod random;
mod raw;
#[cfg(test)]
mod tests;
pub mod text;

pub use array::Array;
pub use detect::{Content, detect};
