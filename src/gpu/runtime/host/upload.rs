//! Copies host data to the device.

use super::super::errors::{guarded, is_lost};
use super::super::plan::create_filled;
use super::submit::Submitter;
use super::{Gpu, Input, Slice, usage_for, wgpu};
use crate::types::{Bytes, Layout};
use crate::{Element, Error, Result};

/// The most bytes that travel at once. Each chunk needs a staging copy, and wgpu loses the device if it cannot
/// allocate one. Larger chunks are no faster.
pub(crate) const CHUNK_BYTES: u64 = 32 << 20;

impl Gpu {
    /// Copies `values` to a new buffer, which can be storage or a uniform, and can be read and written.
    /// If they do not fill whole words the buffer ends in padding, and is then read only through a slice with a `len`.
    ///
    /// More than 32 MiB travel in chunks, each a submission of its own. This call does not wait for them, so their
    /// staging copies pile up while the device is busy. The blocking twin waits, and holds no more than two.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Slice<T>> {
        let (buffer, rest) = self.begin_upload(Layout::of::<T>()?, bytemuck::cast_slice(values))?;
        for (offset, chunk) in rest {
            self.write(&buffer, offset, chunk)?;
            guarded(self.device(), || Ok(self.queue.submit([])))?;
            if is_lost(self.device()) {
                return Err(Error::DeviceLost("during an upload".into()));
            }
        }
        Ok(Slice::new(&buffer).len(values.len() as u64))
    }

    /// As [`upload`](Self::upload), with no more than two chunks under way.
    pub(crate) async fn upload_paced<T: Element>(&self, values: &[T]) -> Result<Slice<T>> {
        let buffer = self.upload_bytes(Layout::of::<T>()?, bytemuck::cast_slice(values)).await?;
        Ok(Slice::new(&buffer).len(values.len() as u64))
    }

    pub(crate) async fn upload_input<T>(&self, input: &Bytes<'_>) -> Result<Input<T>> {
        let mut slices = Vec::new();
        for range in 0..input.ranges.len() {
            slices.push(self.upload_range::<T>(input, range).await?.raw);
        }
        Ok(Input::of_slices(slices))
    }

    pub(crate) async fn upload_range<T>(&self, input: &Bytes<'_>, range: usize) -> Result<Slice<T>> {
        Ok(Slice::new(&self.upload_bytes(input.layouts[range], input.ranges[range]).await?).len(input.len_of(range)))
    }

    async fn upload_bytes(&self, layout: Layout, bytes: &[u8]) -> Result<wgpu::Buffer> {
        let (buffer, rest) = self.begin_upload(layout, bytes)?;
        if !rest.is_empty() {
            let mut submitter = Submitter::new(self)?;
            for (offset, chunk) in rest {
                self.write(&buffer, offset, chunk)?;
                submitter.enqueue_writes().await?;
            }
            submitter.collect::<u32>(None, None).await?;
        }
        Ok(buffer)
    }

    /// A buffer for `bytes`, and the chunks that it still lacks.
    fn begin_upload<'a>(&self, layout: Layout, bytes: &'a [u8]) -> Result<(wgpu::Buffer, Vec<Chunk<'a>>)> {
        let size = self.buffer_size(layout.size as usize, bytes.len() as u64 / u64::from(layout.size))?;
        let chunk = CHUNK_BYTES as usize;
        if bytes.len() <= chunk {
            return Ok((
                guarded(self.device(), || create_filled(self.device(), "upload", bytes, usage_for(size)))?,
                vec![],
            ));
        }
        Ok((self.create_exact("upload", size)?, (0..).step_by(chunk).zip(bytes.chunks(chunk)).collect()))
    }

    /// Queues a write of at most one chunk. A ragged end is padded with zeros.
    pub(crate) fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let (words, ragged) = bytes.split_at(bytes.len() / 4 * 4);
        let mut last = [0; 4];
        last[..ragged.len()].copy_from_slice(ragged);
        guarded(self.device(), || {
            self.queue.write_buffer(buffer, offset, words);
            if !ragged.is_empty() {
                self.queue.write_buffer(buffer, offset + words.len() as u64, &last);
            }
            Ok(())
        })
    }
}

/// An offset, and the bytes that go there.
type Chunk<'a> = (u64, &'a [u8]);
