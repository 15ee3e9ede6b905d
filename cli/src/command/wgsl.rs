//! `wgsl`: writes the complete shaders that ship, and lists the files.

use crate::failure::{Failure, Result};
use crate::output;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The directory to write to, which is created if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let failure = |path: &Path, error: std::io::Error| {
        Failure::Usage(format!(
            "cannot write {}: {error}; give --out a directory that you can write to",
            path.display()
        ))
    };
    fs::create_dir_all(&args.out).map_err(|error| failure(&args.out, error))?;
    let mut written = Vec::new();
    for shader in wgpu_reduce::unstable::shipped_shaders()? {
        let path = args.out.join(format!("{}.wgsl", shader.name));
        fs::write(&path, shader.source).map_err(|error| failure(&path, error))?;
        written.push(path.display().to_string());
    }
    output::print(&written.join("\n"))
}
