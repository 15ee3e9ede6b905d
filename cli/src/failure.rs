//! Why a command stopped, and the exit code that says so.

use std::fmt;
use wgpu_reduce::Error;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// A check found a wrong result.
    Check(String),
    /// Bad usage or input, or a refused combination.
    Usage(String),
    /// Bad usage or input, with a code that scripts match at the start of the message.
    Coded(&'static str, String),
    /// No usable adapter, or the device failed.
    Device(String),
    /// Whoever read standard output has seen enough, as `head` does.
    PipeClosed,
}

/// Returns a [`Failure::Usage`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::failure::Failure::Usage(format!($($message)*))) };
}
pub(crate) use refuse;

impl Failure {
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::PipeClosed => 0,
            Self::Check(_) => 1,
            Self::Usage(_) | Self::Coded(..) => 2,
            Self::Device(_) => 3,
        }
    }

    pub fn message(&self) -> &str {
        match self {
            Self::Check(message) | Self::Usage(message) | Self::Coded(_, message) | Self::Device(message) => message,
            Self::PipeClosed => "",
        }
    }

    /// Names the file that bad input came from.
    pub fn in_file(self, name: &str) -> Self {
        match self {
            Self::Usage(message) => Self::Usage(format!("{name}: {message}")),
            other => other,
        }
    }

    pub fn reading(error: std::io::Error) -> Self {
        Self::Usage(format!("cannot be read: {error}"))
    }

    pub fn spooling(error: std::io::Error) -> Self {
        Self::Usage(format!("cannot use a temporary file: {error}; point TMPDIR at a directory with room"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(_) | Error::Refused(_) | Error::Range(_) | Error::OutOfMemory(_) => {
                Self::Usage(error.to_string())
            }
            _ => Self::Device(error.to_string()),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Check(message) | Self::Usage(message) | Self::Device(message) => write!(f, "error: {message}"),
            Self::Coded(code, message) => write!(f, "{code}: {message}"),
            Self::PipeClosed => Ok(()),
        }
    }
}
