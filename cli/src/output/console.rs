//! Standard output and standard error.

use crate::failure::{Failure, Result};
use std::io::{self, Write};
use std::path::Path;

pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Prints a line to standard output. Unlike `println!`, it does not panic when the pipe is closed.
pub fn print(line: &str) -> Result<()> {
    writeln!(io::stdout(), "{line}").map_err(stdout_failure)
}

/// Prints a line to standard error, if anyone is listening.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub(super) fn stdout_failure(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::PipeClosed,
        _ => Failure::Usage(format!("cannot write to standard output: {error}")),
    }
}
