//! `wgsl`: writes the complete shaders that ship, and lists the files.

use crate::failure::{Result, refuse};
use crate::output::{self, Draft};
use std::fs;
use std::path::PathBuf;

#[derive(clap::Args, Debug)]
pub struct Args {
    /// The directory to write to, which is created if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    if let Err(error) = fs::create_dir_all(&args.out) {
        refuse!("cannot write {}: {error}; give --out a directory that you can write to", args.out.display());
    }
    let mut written = Vec::new();
    for shader in wgpu_reduce::unstable::shipped_shaders()? {
        let path = args.out.join(format!("{}.wgsl", shader.name));
        Draft::create(&path)?.save(&shader.source)?;
        written.push(path.display().to_string());
    }
    output::print(&written.join("\n"))
}
