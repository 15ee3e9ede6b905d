//! A .npy file that is written as the results come, and takes its name once they are complete.

use super::Record;
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::input::npy::{MAGIC, type_code};
use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub struct NpyFile {
    path: PathBuf,
    draft: BufWriter<NamedTempFile>,
    descr: String,
    /// Room for any shape of the rank, since a stream's length is known only at its end.
    header_size: usize,
    /// NumPy has no bf16, so those values are written as the f32 that equal them.
    widens_bf16: bool,
}

impl NpyFile {
    pub fn create(path: &Path, record: &Record, rank: usize) -> Result<Self> {
        // Through a link, it is the file at the other end that gets replaced.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let existing = fs::metadata(&path).ok();
        if existing.as_ref().is_some_and(|about| !about.is_file()) || path.file_name().is_none() {
            refuse!("{} is not a regular file; name a .npy file to write", path.display());
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let directory = path.parent().unwrap_or(Path::new("."));
        let draft = builder.prefix(".wgpu-reduce-").tempfile_in(directory).map_err(|error| failure(&path, error))?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions()).map_err(|error| failure(&path, error))?;
        }

        let code = |dtype: Dtype| format!("'<{}'", type_code(dtype).unwrap_or_else(|| "f4".into()));
        let descr = match record {
            Record::Plain(dtype) => code(*dtype),
            Record::Fields(fields) => {
                let fields: Vec<String> =
                    fields.iter().map(|&(name, dtype)| format!("('{name}', {})", code(dtype))).collect();
                format!("[{}]", fields.join(", "))
            }
        };
        let header_size = (PREAMBLE + dictionary(&descr, &vec![u64::MAX; rank]).len() + 1).next_multiple_of(64);
        let widens_bf16 = matches!(record, Record::Plain(Dtype::Bf16));
        let mut file = Self { path, draft: BufWriter::new(draft), descr, header_size, widens_bf16 };
        file.draft.write_all(&vec![0; header_size]).map_err(|error| failure(&file.path, error))?;
        Ok(file)
    }

    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        let written = if self.widens_bf16 {
            records.chunks_exact(2).try_for_each(|half| self.draft.write_all(&[0, 0, half[0], half[1]]))
        } else {
            self.draft.write_all(records)
        };
        written.map_err(|error| failure(&self.path, error))
    }

    pub fn finish(self, shape: &[u64]) -> Result<()> {
        let Self { path, draft, descr, header_size, .. } = self;
        let length = header_size - PREAMBLE;
        let text = format!("{:1$}\n", dictionary(&descr, shape), length - 1);
        let header = [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), text.as_bytes()].concat();
        let complete = || -> io::Result<()> {
            let mut draft = draft.into_inner()?;
            draft.rewind()?;
            draft.write_all(&header)?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            Ok(())
        };
        complete().map_err(|error| failure(&path, error))
    }
}

/// The bytes of the magic, the version and the header's length.
const PREAMBLE: usize = 10;

fn dictionary(descr: &str, shape: &[u64]) -> String {
    let lengths: Vec<String> = shape.iter().map(|len| format!("{len},")).collect();
    format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({}), }}", lengths.join(" "))
}

fn failure(path: &Path, error: io::Error) -> Failure {
    Failure::Usage(format!(
        "cannot write {}: {}; choose a directory that exists and has room",
        path.display(),
        error.kind()
    ))
}
