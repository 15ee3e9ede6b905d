//! Buffers, and their mappings.

use super::objects::own;
use super::wgpu::{self, custom::*};
use crate::Model;
use crate::command::{read, write};
use crate::run::{self, Range};
use std::sync::Mutex;

#[derive(Debug)]
pub struct Buffer {
    model: Model,
    whole: Range,
    #[allow(dead_code, reason = "wgpu 30 keeps it itself")]
    usage: wgpu::BufferUsages,
}

impl Buffer {
    pub fn new(model: &Model, size: u64, usage: wgpu::BufferUsages) -> Self {
        let buffer = run::Buffer::new(Mutex::new(vec![0; size.div_ceil(4) as usize]));
        Self { model: model.clone(), whole: Range { buffer, offset: 0, size }, usage }
    }

    /// Without a size it runs to the end.
    pub fn range(&self, offset: u64, size: Option<u64>) -> Range {
        Range { offset, size: size.unwrap_or(self.whole.size.saturating_sub(offset)), ..self.whole.clone() }
    }
}

pub fn range_of(buffer: &DispatchBuffer, offset: u64, size: Option<u64>) -> Range {
    own(buffer.as_custom::<Buffer>()).range(offset, size)
}

impl BufferInterface for Buffer {
    fn map_async(&self, _: wgpu::MapMode, _: std::ops::Range<u64>, callback: BufferMapCallback) {
        callback(Ok(()));
    }

    fn get_mapped_range(&self, bytes: std::ops::Range<u64>) -> Result<DispatchBufferMappedRange, wgpu::MapRangeError> {
        let range = self.range(bytes.start, Some(bytes.end - bytes.start));
        let copy = self.model.noting_faults(read(&range)).unwrap_or_default();
        Ok(DispatchBufferMappedRange::custom(Mapping { model: self.model.clone(), range, copy, is_written: false }))
    }

    fn unmap(&self) {}

    fn destroy(&self) {}

    by_version! { 30 => {} 31 => {
        fn size(&self) -> u64 {
            self.whole.size
        }

        fn usage(&self) -> wgpu::BufferUsages {
            self.usage
        }
    } }
}

/// A copy, which goes back into the buffer when it is dropped.
#[derive(Debug)]
struct Mapping {
    model: Model,
    range: Range,
    copy: Vec<u8>,
    is_written: bool,
}

impl BufferMappedRangeInterface for Mapping {
    unsafe fn read_slice(&self) -> &[u8] {
        &self.copy
    }

    unsafe fn write_slice(&mut self) -> wgpu::WriteOnly<'_, [u8]> {
        self.is_written = true;
        wgpu::WriteOnly::from_mut(&mut self.copy)
    }

    by_version! { 30 => { absent! { len() -> usize; } } 31 => {} }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        if self.is_written {
            self.model.noting_faults(write(&self.range, &self.copy));
        }
    }
}
