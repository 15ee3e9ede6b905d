//! Lists the modules in `shaders/`, so that a new file needs no line of Rust.

use std::io::Result;
use std::path::{Path, PathBuf};

/// Appends a row for each module in `folder`, whose names begin with `prefix`.
fn list(folder: &Path, prefix: &str, rows: &mut Vec<String>) -> Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let name = format!("{prefix}{}", path.file_stem().unwrap_or_default().display());
        if path.is_dir() {
            list(&path, &format!("{name}::"), rows)?;
        } else if path.extension().is_some_and(|extension| extension == "wgsl") {
            rows.push(format!("({name:?}, include_str!({path:?})),\n"));
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let folder = |variable| PathBuf::from(std::env::var_os(variable).unwrap_or_default());
    let mut rows = Vec::new();
    list(&folder("CARGO_MANIFEST_DIR").join("shaders"), "", &mut rows)?;
    rows.sort();
    std::fs::write(folder("OUT_DIR").join("modules.rs"), format!("[\n{}]", rows.concat()))
}
