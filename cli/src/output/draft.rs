//! An output that is whole or absent: it reaches its place only once it is complete.

use super::console::{is_stdout, stdout_failure};
use super::interrupt;
use crate::failure::{Failure, Result, refuse};
use crate::temp::TempBuffer;
use std::fs;
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Dropped unfinished, it leaves everything as it was.
pub enum Draft {
    /// A hidden file beside the path whose place it will take.
    File(BufWriter<NamedTempFile>, PathBuf),
    Stdout(TempBuffer),
}

impl Draft {
    /// `-` stands for standard output.
    pub fn create(path: &Path) -> Result<Self> {
        if is_stdout(path) {
            if io::stdout().is_terminal() {
                refuse!("- would write a file's bytes to the terminal; redirect standard output, or name a file");
            }
            return Ok(Self::Stdout(TempBuffer::new()));
        }
        // Through a link, it is the file at the other end that gets replaced.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let existing = fs::metadata(&path).ok();
        if existing.as_ref().is_some_and(|about| !about.is_file()) || path.file_name().is_none() {
            refuse!("{} is not a regular file; choose another path", path.display());
        }
        let mut builder = tempfile::Builder::new();
        builder.prefix(".wgpu-reduce-");
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let directory = path.parent().unwrap_or(Path::new("."));
        let file = interrupt::removable(|| builder.tempfile_in(directory)).map_err(|error| unwritable(&path, error))?;
        if let Some(existing) = existing {
            file.as_file().set_permissions(existing.permissions()).map_err(|error| unwritable(&path, error))?;
        }
        Ok(Self::File(BufWriter::new(file), path))
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::File(file, path) => file.write_all(bytes).map_err(|error| unwritable(path, error)),
            Self::Stdout(buffer) => buffer.write(bytes),
        }
    }

    /// Goes back to the start, so that the next write overwrites it.
    pub fn rewind(&mut self) -> Result<()> {
        match self {
            Self::File(file, path) => file.rewind().map_err(|error| unwritable(path, error)),
            Self::Stdout(buffer) => buffer.rewind(),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::File(file, path) => {
                let complete = || -> io::Result<()> {
                    let file = file.into_inner()?;
                    file.as_file().sync_all()?;
                    file.persist(&path)?;
                    Ok(())
                };
                complete().map_err(|error| unwritable(&path, error))
            }
            Self::Stdout(buffer) => {
                let mut stdout = io::stdout().lock();
                io::copy(&mut buffer.into_reader()?, &mut stdout).and_then(|_| stdout.flush()).map_err(stdout_failure)
            }
        }
    }

    /// Finishes with `text` as the whole of it.
    pub fn save(mut self, text: &str) -> Result<()> {
        self.write(text.as_bytes())?;
        self.finish()
    }
}

fn unwritable(path: &Path, error: io::Error) -> Failure {
    Failure::Usage(format!(
        "cannot write {}: {}; choose another path, in a directory that exists and has room",
        path.display(),
        error.kind()
    ))
}
