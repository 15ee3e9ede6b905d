//! The `wgpu-reduce` command line.

mod command;
mod device;
mod dtype;
mod engine;
mod failure;
mod formats;
mod input;
mod output;
mod temp;

use clap::Parser;
use failure::Failure;
use std::process::ExitCode;

/// Reduce, scan, group and sort files on any GPU, and check the result against a CPU reference
#[derive(Parser, Debug)]
#[command(name = "wgpu-reduce", version)]
#[command(
    after_help = "Exit codes: 0 done, 1 a check failed, 2 bad usage or input, 3 no usable adapter or the device failed"
)]
struct Cli {
    #[command(subcommand)]
    command: command::Command,
}

/// Mesa has a Vulkan layer that looks for a display, and prints errors when there is no session to ask.
fn quiet_headless_mesa() {
    let wanted_by = ["XDG_RUNTIME_DIR", "DISPLAY", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"];
    if cfg!(target_os = "linux") && wanted_by.iter().all(|name| std::env::var_os(name).is_none()) {
        // SAFETY: `main` calls this first, while no other thread can be reading the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// wgpu panics when the device is lost during a wait. The library catches that and reports the loss.
fn quiet_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.payload().downcast_ref::<String>().is_some_and(|message| message.contains("in Device::poll")) {
            report(panic);
        }
    }));
}

fn main() -> ExitCode {
    quiet_headless_mesa();
    quiet_caught_panics();
    match Cli::parse().command.run() {
        Ok(()) | Err(Failure::PipeClosed) => ExitCode::SUCCESS,
        Err(failure) => {
            output::note(&failure.to_string());
            ExitCode::from(failure.exit_code())
        }
    }
}
