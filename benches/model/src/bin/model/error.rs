//! Any error ends the program, and is only printed.

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
