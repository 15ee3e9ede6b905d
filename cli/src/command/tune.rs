//! `tune`: finds the sizes and algorithms that are fastest on this adapter.

use crate::device::DeviceArgs;
use crate::failure::{Result, refuse};
use crate::output::{self, Draft};
use std::path::PathBuf;

#[derive(clap::Args, Debug)]
#[command(mut_arg("tuning", |arg| arg.hide(true)))]
pub struct Args {
    /// Write the JSON here, for --tuning [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: &Args) -> Result<()> {
    if args.device.tuning.is_some() {
        refuse!("tune starts afresh and reads no --tuning; to name the file that it writes, use -o");
    }
    // A file that cannot be written is better found out before the run than after it.
    let file = args.output.as_deref().filter(|path| !output::is_stdout(path)).map(Draft::create).transpose()?;
    let json = args.device.open()?.tune()?.to_json();
    match file {
        Some(file) => file.save(&json),
        None => output::print(json.trim_end()),
    }
}
