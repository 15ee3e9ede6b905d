//! Refuses outputs that would replace an input, or each other.

use super::console::is_stdout;
use crate::failure::{Result, refuse};
use same_file::Handle;
use std::path::{Path, PathBuf};

/// A file or a standard stream that a command uses.
pub struct Place {
    /// What a message calls it.
    role: &'static str,
    /// With links resolved. A standard stream has none.
    path: Option<PathBuf>,
    /// The file that is there now, which may have other names too.
    file: Option<Handle>,
}

impl Place {
    /// `-` stands for standard input.
    pub fn input(role: &'static str, path: &Path) -> Self {
        if path.as_os_str() == "-" {
            Self { role, path: None, file: Handle::stdin().ok() }
        } else {
            Self::at(role, path)
        }
    }

    /// `-` stands for standard output.
    pub fn output(role: &'static str, path: &Path) -> Self {
        if is_stdout(path) { Self { role, path: None, file: Handle::stdout().ok() } } else { Self::at(role, path) }
    }

    fn at(role: &'static str, path: &Path) -> Self {
        let in_directory = || {
            let path = std::path::absolute(path).ok()?;
            Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
        };
        let path = path.canonicalize().ok().or_else(in_directory).unwrap_or_else(|| path.into());
        // Opening a named pipe would wait for its writer.
        let file = path.is_file().then(|| Handle::from_path(&path).ok()).flatten();
        Self { role, path: Some(path), file }
    }

    /// Any two standard streams count as one.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.file, &other.file, &self.path, &other.path) {
            (.., None, None) => true,
            (Some(file), Some(other), ..) => file == other,
            // Their usual file systems ignore letter case.
            (.., Some(path), Some(other)) if cfg!(any(windows, target_os = "macos")) => {
                path.as_os_str().eq_ignore_ascii_case(other)
            }
            _ => self.path == other.path,
        }
    }
}

pub fn keep_apart(inputs: &[Place], outputs: &[Place]) -> Result<()> {
    for (index, output) in outputs.iter().enumerate() {
        let role = output.role;
        if let Some(other) = outputs[..index].iter().find(|other| other.is_same(output)) {
            let place = if output.path.is_none() { "standard output" } else { "the same file" };
            refuse!("{} and {role} would both go to {place}; give each its own", other.role);
        }
        let Some(path) = &output.path else {
            // Standard output may well be the terminal that is standard input.
            let file = output.file.as_ref().filter(|file| file.as_file().metadata().is_ok_and(|about| about.is_file()));
            if let Some(input) = inputs.iter().find(|input| file.is_some() && input.file.as_ref() == file) {
                refuse!("{role} would go to standard output, the same file as {}; redirect it elsewhere", input.role);
            }
            continue;
        };
        if let Some(input) = inputs.iter().find(|input| input.is_same(output)) {
            refuse!("{role} would replace {}, the same file as {}; choose another path", path.display(), input.role);
        }
    }
    Ok(())
}
