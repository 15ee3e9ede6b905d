//! What all streams share: gathering host data into chunks, and a scratch buffer that lasts.

use super::super::binder::Binder;
use super::super::builder::Compiled;
use super::super::input::RawInput;
use super::submit::Submitter;
use super::upload::CHUNK_BYTES;
use super::{Gpu, Plan, Slice, wgpu};
use crate::plan::{Program, Source, power_of_two_floor};
use crate::types::{Bytes, Layout};
use crate::wgsl::SourceKind;
use crate::{Error, Result};

pub(crate) struct Feeder<P> {
    pub compiled: Compiled<P>,
    pub submitter: Submitter,
    /// The most elements of a chunk: a power of two.
    pub chunk: u64,
    pub scratch: wgpu::Buffer,
    kept_words: u64,
    /// Of each range that is fed.
    layouts: Vec<Layout>,
    /// For each of those, the bytes that do not yet fill a chunk.
    pending: Vec<Vec<u8>>,
    uploads: Vec<Option<wgpu::Buffer>>,
    /// Set while a call is under way, so that it stays set if the call fails or is dropped.
    is_broken: bool,
}

impl<P: Program> Feeder<P> {
    /// The first `kept_words` of the scratch buffer last between plans. A chunk's results are `result_bytes` each.
    pub fn new(gpu: &Gpu, compiled: &Compiled<P>, kept_words: u64, result_bytes: u32) -> Result<Self> {
        let linked = compiled.program.linked();
        if linked.source != SourceKind::Buffers {
            return Err(Error::Invalid(
                "a stream is fed host elements; compile its operation without `texture()`".into(),
            ));
        }
        let widest = linked.inputs.iter().map(|layout| layout.size).fold(result_bytes, u32::max);
        Ok(Self {
            compiled: compiled.clone(),
            submitter: Submitter::new(gpu)?,
            chunk: power_of_two_floor(CHUNK_BYTES.min(linked.platform.limits.binding_bytes) / u64::from(widest)),
            scratch: gpu.create("scratch", kept_words * 4)?,
            kept_words,
            layouts: linked.inputs.clone(),
            pending: vec![Vec::new(); linked.inputs.len()],
            uploads: vec![None; linked.inputs.len()],
            is_broken: false,
        })
    }

    /// With a further range after the input's.
    pub fn beside(mut self, side: Option<Layout>) -> Self {
        if let Some(side) = side {
            self.chunk = self.chunk.min(power_of_two_floor(CHUNK_BYTES / u64::from(side.size)));
            self.layouts.push(side);
            self.pending.push(Vec::new());
            self.uploads.push(None);
        }
        self
    }

    /// Opens a call. A stream whose last call did not `end` may have lost elements, and must give no result.
    pub fn begin(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_broken, true) {
            return Err(Error::Invalid(
                "an earlier call on this stream failed or was dropped half-way; start a new stream".into(),
            ));
        }
        Ok(())
    }

    pub fn end(&mut self) {
        self.is_broken = false;
    }

    fn size(&self, range: usize) -> usize {
        self.layouts[range].size as usize
    }

    /// The bytes of `input`, once they are known to be what it is fed.
    pub fn ranges<'a>(&self, input: Bytes<'a>) -> Result<Vec<&'a [u8]>> {
        if input.layouts != self.layouts {
            let [given, own] =
                [&input.layouts, &self.layouts].map(|all| all.iter().map(|layout| layout.scalar).collect::<Vec<_>>());
            return Err(Error::Invalid(format!("this stream was given {given:?}; feed it {own:?}")));
        }
        input.len().map(|_| input.ranges)
    }

    pub fn elements_in(&self, ranges: &[&[u8]]) -> u64 {
        (ranges[0].len() / self.size(0)) as u64
    }

    pub fn pending(&self) -> u64 {
        (self.pending[0].len() / self.size(0)) as u64
    }

    /// Uploads the next `length` elements, the pending ones first and then those cut off `fresh`. If there
    /// are too few, it keeps them all as pending.
    pub fn take(&mut self, fresh: &mut [&[u8]], length: u64) -> Result<Option<RawInput>> {
        let is_enough = self.pending() + fresh.first().map_or(0, |_| self.elements_in(fresh)) >= length;
        let mut slices = Vec::new();
        for range in 0..self.pending.len() {
            let wanted = length as usize * self.size(range);
            let mut pending = std::mem::take(&mut self.pending[range]);
            let all = fresh.get(range).copied().unwrap_or_default();
            let (head, rest) = all.split_at(wanted.saturating_sub(pending.len()).min(all.len()));
            if let Some(fresh) = fresh.get_mut(range) {
                *fresh = rest;
            }
            if is_enough && pending.is_empty() {
                slices.push(self.upload(range, head)?.len(length).raw);
            } else {
                pending.extend_from_slice(head);
                if is_enough {
                    slices.push(self.upload(range, &pending[..wanted])?.len(length).raw);
                    pending.drain(..wanted);
                }
            }
            self.pending[range] = pending;
        }
        Ok(is_enough.then_some(RawInput::Slices(slices)))
    }

    /// Uploads all that is pending, followed by `fresh`.
    pub fn take_rest(&mut self, fresh: &mut [&[u8]]) -> Result<RawInput> {
        let length = self.pending() + fresh.first().map_or(0, |_| self.elements_in(fresh));
        self.take(fresh, length)?.ok_or(Error::Incomplete)
    }

    /// One buffer serves every chunk, since the queue orders each write after the work before it.
    fn upload(&mut self, range: usize, bytes: &[u8]) -> Result<Slice<u8>> {
        let fitting = self.uploads[range].take().filter(|buffer| buffer.size() >= bytes.len() as u64);
        let buffer = fitting.map_or_else(|| self.submitter.gpu.create("chunk", bytes.len() as u64), Ok)?;
        self.write(&buffer, 0, bytes)?;
        Ok(Slice::new(self.uploads[range].insert(buffer)))
    }

    pub fn write(&self, buffer: &wgpu::Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        self.submitter.gpu.write(buffer, offset, bytes)
    }

    /// Plans one chunk of the stream over `input`, with the lasting scratch buffer.
    pub fn plan(
        &mut self,
        input: Option<&RawInput>,
        describe: impl FnOnce(&mut Binder, &P, Option<Source>) -> Result<()>,
    ) -> Result<Plan> {
        let Self { compiled, submitter, scratch, kept_words, .. } = self;
        compiled.bind(|binder, program| {
            binder.planner.scratch(*kept_words);
            let source = input.map(|input| binder.source(input, program.linked())).transpose()?;
            describe(binder, program, source)?;
            if binder.planner.scratch_bytes() > scratch.size() {
                let larger = submitter.gpu.create("scratch", binder.planner.scratch_bytes())?;
                submitter.copy_first(std::mem::replace(scratch, larger.clone()), larger, *kept_words * 4);
            }
            binder.given.scratch = Some(scratch.clone());
            Ok(())
        })
    }
}
