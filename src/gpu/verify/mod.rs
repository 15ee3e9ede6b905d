//! Runs the conformance checks. This part names wgpu, so it is compiled once for each supported version.

mod bins;
mod histograms;
mod kernels;
mod keyed;
mod operators;
mod ranks;
mod shapes;
mod sorts;
mod sources;
mod trial;

use super::runtime::adapter_name;
use super::{Gpu, wgpu};
use crate::config::options::Switches;
use crate::verify::checks::{Check, Family, Setup, Task};
use crate::verify::floats::{Experiments, Floats, OPERANDS};
use crate::verify::probes;
use crate::verify::report::Status;
use crate::verify::{Outcome, Report, Suite};
use crate::{Error, Options, Profile, Result, Tuning};
use trial::{Stop, Trial};

impl Gpu {
    /// Checks that this device keeps every promise, and tells `progress` of each check as it ends. See
    /// [`verify`](crate::verify).
    ///
    /// A wrong result or an error within a check is in the report. The call itself fails only when the device
    /// is lost or runs nothing at all.
    pub async fn verify(&self, suite: &Suite, mut progress: impl FnMut(&Outcome)) -> Result<Report> {
        let floats = Floats(self.reduce(Experiments, &[OPERANDS]).await?);
        let lanes = if self.context().has_subgroups() { Some(self.lanes().await?) } else { None };
        let mut outcomes = Vec::new();
        for check in &suite.checks {
            let mut trial =
                Trial::new(self.with_options(&self.options_for(suite, check)), check, suite.is_quick, floats);
            let status = match trial.run(check.task).await {
                Ok(()) => Status::Passed,
                Err(Stop::Skipped(reason)) => Status::Skipped(reason),
                Err(Stop::Wrong(cause)) => Status::Failed(cause),
                Err(Stop::Error(error @ Error::DeviceLost(_))) => return Err(error),
                Err(Stop::Error(error)) => Status::Failed(error.to_string()),
            };
            let outcome = Outcome { check: check.clone(), status, outputs: trial.outputs, digest: trial.digest };
            progress(&outcome);
            outcomes.push(outcome);
        }
        Ok(Report { outcomes, floats, lanes })
    }

    /// This handle's own options, with what the check changes.
    fn options_for(&self, suite: &Suite, check: &Check) -> Options {
        let own = self.context().platform();
        let no_f64 = matches!(check.task, Task::Operator(Family::EmulatedDouble | Family::ExactDoubleSum));
        let poison = own.switches.poison.max(suite.has_planted_fault.into());
        let usual = Switches { no_f64: no_f64 || own.switches.no_f64, poison, ..own.switches };
        let small = Switches { tiny_tiles: true, binding_limit: Some(256 << 10), ..usual };
        let (profile, switches) = match check.setup {
            Setup::Own => (own.profile, usual),
            Setup::Hardware | Setup::NoSubgroups => (Profile::Hardware, usual),
            Setup::Software => (Profile::Software, usual),
            Setup::SmallHardware => (Profile::Hardware, small),
            Setup::SmallSoftware => (Profile::Software, small),
            Setup::Stalled => (Profile::Hardware, Switches { withhold: 3, ..small }),
        };
        let picks = own.picks.filter(|_| profile == own.profile && !switches.tiny_tiles);
        let tuning = picks.map(|picks| Tuning::new(adapter_name(self.device()), profile, picks));
        let no_subgroups = !own.subgroups || check.setup == Setup::NoSubgroups;
        Options { profile: Some(profile), no_subgroups, tuning, switches }
    }

    /// Adapters state only a range of subgroup sizes, and browsers may state none, so a shader is asked.
    async fn lanes(&self) -> Result<u32> {
        if let Some(lanes) = self.context().platform().switches.emulated_lanes {
            return Ok(lanes);
        }
        let (device, output, label) = (self.device(), self.allocate::<u32>(1)?, Some("wgpu-reduce lanes"));
        let directive = if self.context().platform().is_browser { "enable subgroups;\n" } else { "" };
        let source = directive.to_owned() + include_str!("../../verify/wgsl/lanes.wgsl");
        self.submit_recorded(|encoder| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: None,
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            });
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource: output.buffer().as_entire_binding() }];
            let layout = &pipeline.get_bind_group_layout(0);
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label, timestamp_writes: None });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(
                0,
                &device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries }),
                &[],
            );
            pass.dispatch_workgroups(1, 1, 1);
        })?;
        Ok(self.read(output).await?[0])
    }
}

impl Trial {
    async fn run(&mut self, task: Task) -> Result<(), Stop> {
        match task {
            Task::Pinning => self.pinning(),
            Task::Broadcast => self.broadcast().await,
            Task::UserTypes => self.user_types().await,
            Task::Reduce(kernel, grid) => self.kernel(kernel, grid).await,
            Task::Scan(algorithm) => self.algorithm(algorithm).await,
            Task::ScanInPlace => self.scan_in_place().await,
            Task::LoadedReduce(grid) => self.loaded_reduce(grid).await,
            Task::LoadedLookBack => self.loaded_look_back().await,
            Task::LoadedFloatScan => self.loaded_float_scan().await,
            Task::LiveLength => self.live_length().await,
            Task::Select => self.select(probes::keep()).await,
            Task::SelectRounded => self.select(probes::keep_by_floats()).await,
            Task::ReduceAxis => self.axis(false).await,
            Task::ScanAxis => self.axis(true).await,
            Task::Views => self.views().await,
            Task::RowSegments => self.row_segments().await,
            Task::ReduceSegments => self.segments(false).await,
            Task::ScanSegments => self.segments(true).await,
            Task::Runs => self.runs().await,
            Task::IntegerTexture => self.integer_texture().await,
            Task::FloatTexture => self.float_texture().await,
            Task::ReduceStream => self.reduce_stream().await,
            Task::ScanStream => self.scan_stream().await,
            Task::Operator(family) => self.operator(family).await,
            Task::Keyed(check) => self.keyed(check).await,
        }
    }
}

#[cfg(not(target_family = "wasm"))]
impl super::blocking::Gpu {
    /// Waits for [`Gpu::verify`].
    pub fn verify(&self, suite: &Suite, progress: impl FnMut(&Outcome)) -> Result<Report> {
        pollster::block_on(self.0.verify(suite, progress))
    }
}
