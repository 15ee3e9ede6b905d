//! The `wgpu-reduce` command line.

mod command;
mod device;
mod dtype;
mod engine;
mod failure;
mod input;
mod output;
mod shape;

use clap::Parser;
use failure::Failure;
use std::process::ExitCode;

/// Reduce and scan files on any GPU, and check the result against a CPU reference
#[derive(Parser, Debug)]
#[command(name = "wgpu-reduce", version)]
#[command(
    after_help = "Exit codes: 0 done, 1 a check failed, 2 bad usage or input, 3 no usable adapter or the device failed"
)]
struct Cli {
    #[command(subcommand)]
    command: command::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(()) | Err(Failure::PipeClosed) => ExitCode::SUCCESS,
        Err(failure) => {
            output::note(&failure.to_string());
            ExitCode::from(failure.exit_code())
        }
    }
}
