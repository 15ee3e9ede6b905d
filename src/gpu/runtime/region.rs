//! A slice's way to the host, through a buffer that can be mapped.

use super::plan::create_buffer;
use super::slice::RawSlice;
use super::wgpu;
use crate::plan::{BufferId, View};
use crate::types::Layout;
use crate::{Error, Result};
use bytemuck::Pod;

/// The whole words of a buffer that hold a slice, and how to pick its elements out of a copy of them.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    buffer: wgpu::Buffer,
    view: View,
}

impl Region {
    pub fn new(slice: &RawSlice, layout: Layout) -> Result<Self> {
        if !slice.buffer.usage().contains(wgpu::BufferUsages::COPY_SRC) {
            return Err(Error::MissingUsage { what: "buffer that is read back".into(), usage: "COPY_SRC" });
        }
        if slice.live_len.is_some() {
            return Err(Error::Invalid(
                "a slice that is read back cannot have a `len_from`; read the length too, and cut there".into(),
            ));
        }
        slice.check_unpadded("slice that is read back")?;
        Ok(Self {
            buffer: slice.buffer.clone(),
            view: slice.view("slice that is read back", BufferId::Given(0), layout)?,
        })
    }

    pub fn bytes(&self) -> u64 {
        if self.view.len == 0 { 0 } else { (self.view.offset % 4 + self.view.span(self.view.len)).next_multiple_of(4) }
    }

    pub fn copy(&self, encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer) {
        encoder.copy_buffer_to_buffer(&self.buffer, self.view.offset / 4 * 4, staging, 0, self.bytes());
    }

    pub fn elements<T: Pod>(&self, copy: &[u8]) -> Vec<T> {
        let copy = copy.get(self.view.offset as usize % 4..).unwrap_or_default();
        if self.view.stride == self.view.size() {
            return bytemuck::pod_collect_to_vec(&copy[..self.view.span(self.view.len) as usize]);
        }
        let elements = copy.chunks(self.view.stride as usize).take(self.view.len as usize);
        elements.map(|element| bytemuck::pod_read_unaligned(&element[..size_of::<T>()])).collect()
    }
}

pub(crate) fn create_staging(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    create_buffer(device, "readback", size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)
}
