//! Choosing and opening an adapter.

use crate::failure::{Failure, Result, refuse};
use crate::output::{self, Place};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::{Error, Options, Profile, Tuning, wgpu};

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// Use the adapter whose name contains NAME
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Use workgroup memory even where the adapter has subgroups
    #[arg(long)]
    pub no_subgroups: bool,
    /// Use this tuning profile, whatever kind of adapter it is
    #[arg(long, value_parser = one_of(Profile::ALL, Profile::name))]
    pub profile: Option<Profile>,
    /// Use the sizes and algorithms that `tune` wrote to FILE
    #[arg(long, value_name = "FILE")]
    pub tuning: Option<PathBuf>,
}

impl DeviceArgs {
    /// Opens the adapter, and names it on standard error.
    pub fn open(&self) -> Result<Gpu> {
        let tuning = self.tuning.as_deref().map(read_tuning).transpose()?;
        let gpu = self.adapter.as_deref().map_or_else(Gpu::open, Gpu::open_named)?;
        output::note(&format!("adapter: {}", describe(&gpu.device().adapter_info())));
        let options = self.profile.into_iter().fold(Options::new().subgroups(!self.no_subgroups), Options::profile);
        let gpu = gpu.with_options(&tuning.iter().fold(options, Options::tuning));
        if let Some(path) = self.tuning.as_ref().filter(|_| !gpu.context().is_tuned()) {
            output::note(&format!(
                "note: {} is for another adapter, profile or release, and is passed over; run `tune` again",
                path.display()
            ));
        }
        Ok(gpu)
    }

    /// The file that it reads.
    pub fn place(&self) -> Option<Place> {
        self.tuning.as_deref().map(|path| Place::input("--tuning", path))
    }
}

fn read_tuning(path: &Path) -> Result<Tuning> {
    const MOST_BYTES: u64 = 1 << 20;
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
            .map_err(Failure::reading)?;
        if bytes.len() as u64 > MOST_BYTES {
            refuse!("it is over the limit of 1 MiB for a tuning; give --tuning the file that `tune` wrote");
        }
        Ok(Tuning::from_json(&String::from_utf8_lossy(&bytes))?)
    };
    read().map_err(|failure| failure.in_file(&path.display().to_string()))
}

pub fn describe(info: &wgpu::AdapterInfo) -> String {
    let kind = match info.device_type {
        wgpu::DeviceType::Cpu => "software",
        wgpu::DeviceType::DiscreteGpu => "discrete GPU",
        wgpu::DeviceType::IntegratedGpu => "integrated GPU",
        wgpu::DeviceType::VirtualGpu => "virtual GPU",
        wgpu::DeviceType::Other => "unknown kind",
    };
    format!("{} [{}, {kind}]", info.name, info.backend)
}

/// Parses one of the library's named choices, and lists them in the help.
pub fn one_of<T>(all: &[T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Copy + FromStr<Err = Error> + Send + Sync + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|name| name.parse())
}
