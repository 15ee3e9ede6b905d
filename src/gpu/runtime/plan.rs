//! Steps as GPU objects, ready to record.

use super::errors::{guarded, one_line};
use super::{Context, wgpu};
use crate::plan::{BufferId, Dispatch, Steps, Workgroups};
use crate::wgsl::Binding;
use crate::{Error, Result};
use wgpu::BufferUsages as Usage;

/// An operation bound to its buffers. It owns its scratch memory and keeps the buffers alive.
///
/// It can be recorded any number of times, also within one submission, and many plans can share a pass.
#[derive(Clone)]
pub struct Plan {
    commands: Vec<Command>,
    /// The parameters that hold the workgroup counts of indirect dispatches.
    params: wgpu::Buffer,
    /// The scratch buffer, if the plan may raise an alarm in its last word.
    pub(crate) watched: Option<wgpu::Buffer>,
    scratch_bytes: u64,
    label: Option<String>,
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (f.debug_struct("Plan").field("label", &self.label))
            .field("dispatches", &self.dispatch_count())
            .field("scratch_bytes", &self.scratch_bytes)
            .finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct Command {
    pipeline: wgpu::ComputePipeline,
    bind_groups: Vec<wgpu::BindGroup>,
    groups: Workgroups,
}

/// The GPU objects that the caller brought.
#[derive(Default)]
pub(crate) struct Given {
    pub buffers: Vec<wgpu::Buffer>,
    pub texture: Option<wgpu::TextureView>,
    /// The operator's own, by their binding numbers.
    pub textures: Vec<(u32, wgpu::TextureView)>,
    /// A stream's scratch buffer, which outlasts the plan and may be as large as a binding.
    pub scratch: Option<wgpu::Buffer>,
}

pub(crate) fn create_buffer(device: &wgpu::Device, name: &str, size: u64, usage: Usage) -> wgpu::Buffer {
    let label = format!("wgpu-reduce {name}");
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(&label), size, usage, mapped_at_creation: false })
}

/// `bytes` are padded to a whole number of words.
pub(crate) fn create_filled(device: &wgpu::Device, name: &str, bytes: &[u8], usage: Usage) -> Result<wgpu::Buffer> {
    let (label, size) = (format!("wgpu-reduce {name}"), (bytes.len() as u64).max(1).next_multiple_of(4));
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: Some(&label), size, usage, mapped_at_creation: true });
    // A lost device raises no error, and this is the first sign of it.
    let mut mapped = buffer.get_mapped_range_mut(..).map_err(|error| Error::DeviceLost(one_line(&error)))?;
    mapped.slice(..bytes.len()).copy_from_slice(bytes);
    drop(mapped);
    buffer.unmap();
    Ok(buffer)
}

/// Every buffer that a plan's dispatches bind.
struct Buffers {
    given: Given,
    params: wgpu::Buffer,
    live_params: wgpu::Buffer,
    scratch: wgpu::Buffer,
    temporaries: Vec<wgpu::Buffer>,
    constants: Vec<wgpu::Buffer>,
    /// Zero-size bindings are errors, so a binding with nothing to read or write gets one of these.
    unread: std::cell::OnceCell<wgpu::Buffer>,
    unwritten: [std::cell::OnceCell<wgpu::Buffer>; 2],
}

impl Buffers {
    fn new(device: &wgpu::Device, steps: &Steps, given: Given) -> Result<Self> {
        let bytes = bytemuck::cast_slice(&steps.params);
        let params = create_filled(device, "parameters", bytes, Usage::UNIFORM)?;
        let live_params = match steps.is_live {
            true => create_filled(device, "live parameters", bytes, Usage::UNIFORM | Usage::STORAGE | Usage::INDIRECT)?,
            false => params.clone(),
        };
        let usage = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
        let scratch = given.scratch.clone();
        let scratch = scratch.unwrap_or_else(|| create_buffer(device, "scratch", steps.scratch_bytes.max(16), usage));
        let temporary = |&size: &u64| create_buffer(device, "temporary", size, Usage::STORAGE | Usage::UNIFORM);
        let (temporaries, (unread, unwritten)) =
            (steps.temporaries.iter().map(temporary).collect(), Default::default());
        let constant =
            |words: &Vec<u32>| create_filled(device, "constants", bytemuck::cast_slice(words), Usage::STORAGE);
        let constants = steps.constants.iter().map(constant).collect::<Result<_>>()?;
        Ok(Self { given, params, live_params, scratch, temporaries, constants, unread, unwritten })
    }

    fn resource(&self, device: &wgpu::Device, dispatch: &Dispatch, binding: Binding) -> wgpu::BindingResource<'_> {
        if let Some((_, view)) = self.given.textures.iter().find(|(number, _)| binding.place() == (1, *number)) {
            return wgpu::BindingResource::TextureView(view);
        }
        let Some((_, range)) = dispatch.bindings.iter().find(|(bound, _)| *bound == binding) else {
            let placeholder = || create_buffer(device, "placeholder", 16, Usage::STORAGE);
            return match (binding, &self.given.texture) {
                (Binding::Texture { .. }, Some(view)) => wgpu::BindingResource::TextureView(view),
                (Binding::Scratch, _) => self.scratch.as_entire_binding(),
                (Binding::Output, _) => self.unwritten[0].get_or_init(placeholder).as_entire_binding(),
                (Binding::SecondOutput, _) => self.unwritten[1].get_or_init(placeholder).as_entire_binding(),
                _ => self.unread.get_or_init(placeholder).as_entire_binding(),
            };
        };
        let buffer = match range.buffer {
            BufferId::Given(index) => &self.given.buffers[index],
            BufferId::Temporary(index) => &self.temporaries[index],
            BufferId::Constant(index) => &self.constants[index],
            BufferId::LiveParams => &self.live_params,
        };
        part(buffer, range.offset, range.size)
    }
}

fn part(buffer: &wgpu::Buffer, offset: u64, size: u64) -> wgpu::BindingResource<'_> {
    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size: wgpu::BufferSize::new(size) })
}

impl Plan {
    pub(crate) fn new(context: &Context, steps: &Steps, given: Given) -> Result<Self> {
        let device = context.device();
        guarded(device, || {
            let buffers = Buffers::new(device, steps, given)?;
            let mut commands = Vec::new();
            for ((dispatch, groups), index) in steps.dispatches.iter().zip(0..) {
                let writes_params = dispatch.bindings.iter().any(|(_, range)| range.buffer == BufferId::LiveParams);
                let params = if writes_params { &buffers.params } else { &buffers.live_params };
                let resource = part(params, index * steps.params_stride, Steps::PARAMS_BYTES);
                let mut entries = [vec![wgpu::BindGroupEntry { binding: 0, resource }], vec![]];
                for &binding in &dispatch.shader.bindings {
                    let (group, number) = binding.place();
                    entries[group as usize].push(wgpu::BindGroupEntry {
                        binding: number,
                        resource: buffers.resource(device, dispatch, binding),
                    });
                }
                let compiled = context.pipeline(&dispatch.shader)?;
                let label = Some(dispatch.shader.label.as_str());
                let bind_groups = (compiled.layouts.iter().zip(&entries))
                    .map(|(layout, entries)| {
                        device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries })
                    })
                    .collect();
                commands.push(Command { pipeline: compiled.pipeline, bind_groups, groups: *groups });
            }
            let own = buffers.temporaries.iter().chain(&buffers.constants).chain([&buffers.scratch]);
            let scratch_bytes = own.map(wgpu::Buffer::size).sum();
            let watched = steps.has_alarms.then_some(buffers.scratch);
            Ok(Self { commands, params: buffers.live_params, watched, scratch_bytes, label: None })
        })
    }

    /// The same plan, whose dispatches debuggers and profilers show as a group of this name.
    #[must_use]
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Adds the work to `pass`. It creates no GPU object, and replaces the pass's pipeline and its bind
    /// groups 0 and 1.
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        if let Some(label) = &self.label {
            pass.push_debug_group(label);
        }
        for command in &self.commands {
            pass.set_pipeline(&command.pipeline);
            for (bind_group, index) in command.bind_groups.iter().zip(0..) {
                pass.set_bind_group(index, bind_group, &[]);
            }
            match command.groups {
                Workgroups::Direct(groups) => pass.dispatch_workgroups(groups, 1, 1),
                Workgroups::Indirect(offset) => pass.dispatch_workgroups_indirect(&self.params, offset),
            }
        }
        if self.label.is_some() {
            pass.pop_debug_group();
        }
    }

    /// How many dispatches [`record`](Self::record) adds.
    pub fn dispatch_count(&self) -> usize {
        self.commands.len()
    }

    /// The device memory that it owns, beside a few hundred bytes of parameters for each dispatch.
    pub fn scratch_bytes(&self) -> u64 {
        self.scratch_bytes
    }
}
