//! Checks the arguments of a `bind`, and hands them to the planner as plain data.

use super::builder::{Compiled, Supplied};
use super::input::RawInput;
use super::plan::{Given, Plan};
use super::slice::RawSlice;
use super::{Context, wgpu};
use crate::plan::{BufferId, Count, Offsets, Planner, Program, Range, Source, View};
use crate::types::Layout;
use crate::wgsl::{LinkedSpec, SourceKind};
use crate::{Error, Result};
use std::collections::BTreeMap;

pub(crate) struct Binder<'a> {
    pub planner: Planner<'a>,
    pub given: Given,
    /// The most elements that one result may hold: all of the input, unless its shape says less.
    pub longest: u64,
    context: &'a Context,
    /// The resources that may be an output too, by their binding numbers.
    previous: Vec<(u32, View)>,
    /// Where the latest length on the GPU lies.
    last_length: Option<(BufferId, u64)>,
}

impl Context {
    pub(crate) fn bind(&self, describe: impl FnOnce(&mut Binder) -> Result<()>) -> Result<Plan> {
        let utilities = |utility| self.utility(utility);
        let planner = Planner::new(self.platform(), &utilities);
        let mut binder = Binder {
            planner,
            given: Given::default(),
            longest: 0,
            context: self,
            previous: Vec::new(),
            last_length: None,
        };
        describe(&mut binder)?;
        Plan::new(self, &binder.planner.finish()?, binder.given)
    }
}

impl<P: Program> Compiled<P> {
    pub fn bind(&self, describe: impl FnOnce(&mut Binder, &P) -> Result<()>) -> Result<Plan> {
        self.context.bind(|binder| {
            binder.resources(self.program.linked(), &self.resources)?;
            describe(binder, &self.program)?;
            if self.is_hosted { Ok(()) } else { self.program.linked().check_unwatched(binder.longest) }
        })
    }
}

fn require(what: &str, slice: &RawSlice, flag: wgpu::BufferUsages, usage: &'static str) -> Result<()> {
    if slice.buffer.usage().contains(flag) {
        Ok(())
    } else {
        Err(Error::MissingUsage { what: format!("{what}'s buffer"), usage })
    }
}

pub(crate) fn check_one_length(source: &Source) -> Result<()> {
    match source.views[..] {
        [a, b] if a.len != b.len => {
            Err(Error::Range(format!("the zipped slices have {} and {} elements; give them one `len`", a.len, b.len)))
        }
        _ => Ok(()),
    }
}

impl RawSlice {
    pub(crate) fn view(&self, what: &str, buffer: BufferId, layout: Layout) -> Result<View> {
        View::new(
            what,
            Range { buffer, offset: 0, size: self.buffer.size() },
            layout,
            self.offset,
            self.stride,
            self.len,
        )
    }
}

impl Binder<'_> {
    fn identify(&mut self, buffer: &wgpu::Buffer) -> BufferId {
        let buffers = &mut self.given.buffers;
        BufferId::Given(buffers.iter().position(|known| known == buffer).unwrap_or_else(|| {
            buffers.push(buffer.clone());
            buffers.len() - 1
        }))
    }

    /// A storage range whose live length, if it has one, the caller sees to.
    pub fn view(&mut self, what: &str, slice: &RawSlice, layout: Layout) -> Result<View> {
        require(what, slice, wgpu::BufferUsages::STORAGE, "STORAGE")?;
        slice.view(what, self.identify(&slice.buffer), layout)
    }

    /// A storage range that cannot have a live length.
    pub fn fixed(&mut self, what: &str, slice: &RawSlice, layout: Layout) -> Result<View> {
        if slice.live_len.is_some() {
            return Err(Error::Invalid(format!(
                "the {what} cannot take its length from the GPU; remove its `len_from`"
            )));
        }
        self.view(what, slice, layout)
    }

    /// The first `needed` elements of an output.
    pub fn output(&mut self, what: &str, slice: &RawSlice, layout: Layout, needed: u64, why: &str) -> Result<View> {
        let view = self.fixed(what, slice, layout)?.take(what, needed, why)?;
        self.planner.access.write(what, view);
        for (binding, _) in self.previous.extract_if(.., |(_, resource)| resource.overlaps(view)) {
            self.planner.keep_as_it_is(binding)?;
        }
        Ok(view)
    }

    /// A range that is read beside an input of `len` elements, with one for each. Its own `len_from` shortens `len`.
    pub fn beside(&mut self, what: &str, slice: &RawSlice, layout: Layout, len: &mut Count) -> Result<View> {
        slice.check_unpadded(what)?;
        let view = self.view(what, slice, layout)?.take(what, len.capacity, "one for each of the input")?;
        self.planner.access.read(what, view);
        *len = self.length(&format!("length of the {what}"), slice.live_len.as_deref(), *len)?;
        Ok(view)
    }

    /// An output of one element.
    pub fn single(&mut self, what: &str, slice: &RawSlice, layout: Layout) -> Result<View> {
        self.output(what, slice, layout, 1, "for the one result")
    }

    /// `most`, or what `slice` holds when the plan runs if that is less.
    pub fn length(&mut self, what: &str, slice: Option<&RawSlice>, most: impl Into<Count>) -> Result<Count> {
        let most = most.into();
        let Some(slice) = slice else { return Ok(most) };
        let view = self.fixed(what, slice, Layout::WORD)?.take(what, 1, "for the length")?;
        self.planner.access.read(what, view);
        // A live `most` is the length that was read last, and the same word need not be read again.
        let word = Some((view.buffer, view.offset));
        if std::mem::replace(&mut self.last_length, word) == word && most.is_live() {
            return Ok(most);
        }
        self.planner.live(view, most)
    }

    /// The offsets of segments, recorded as read. Those of the host layer `are_checked`.
    pub fn offsets(&mut self, slice: &RawSlice, are_checked: bool) -> Result<Offsets> {
        let view = self.view("slice of offsets", slice, Layout::WORD)?;
        let ends = u64::from(!slice.is_starts);
        view.take("slice of offsets", ends, "and one more for each segment")?;
        self.planner.access.read("slice of offsets", view);
        let stored = self.length("number of offsets", slice.live_len.as_deref(), view.len)?;
        Ok(Offsets { view, stored, segments: stored.window(ends, u64::MAX), are_checked })
    }

    /// The input, with its ranges recorded as read.
    pub fn source(&mut self, input: &RawInput, linked: &LinkedSpec) -> Result<Source> {
        let source = self.unrecorded_source("input", input, &linked.inputs, linked.source)?;
        source.views.iter().for_each(|&view| self.planner.access.read("input", view));
        Ok(source)
    }

    pub fn unrecorded_source(
        &mut self,
        what: &str,
        input: &RawInput,
        layouts: &[Layout],
        kind: SourceKind,
    ) -> Result<Source> {
        let source = self.ranges(what, input, layouts, kind)?;
        // A scan's initial value counts too.
        self.longest += source.len.capacity;
        check_one_length(&source).map(|()| source)
    }

    /// The same, with the length of the first range whatever a second has.
    pub fn ranges(&mut self, what: &str, input: &RawInput, layouts: &[Layout], kind: SourceKind) -> Result<Source> {
        match (input, kind) {
            (RawInput::Slices(slices), SourceKind::Buffers) if slices.len() != layouts.len() => {
                let remedy = if layouts.len() == 2 { "`zip` two" } else { "pass one" };
                Err(Error::Invalid(format!("the {what} has the wrong number of slices for its operator; {remedy}")))
            }
            (RawInput::Texture(texture), SourceKind::Texture { multisampled }) => {
                let (view, texels, len) = texture.resolve(self.context.device(), layouts[0], multisampled)?;
                self.given.texture = Some(view);
                Ok(Source { views: Vec::new(), texels: Some(texels), len: len.into(), index: 0 })
            }
            (RawInput::Slices(slices), SourceKind::Buffers) => {
                slices.iter().try_for_each(|slice| slice.check_unpadded(what))?;
                let views = slices.iter().zip(layouts).map(|(slice, &layout)| self.view(what, slice, layout));
                let views = views.collect::<Result<Vec<_>>>()?;
                let mut live = slices.iter().map(|slice| slice.live_len.as_deref());
                let len =
                    live.try_fold(Count::from(views[0].len), |len, own| self.length("input's length", own, len))?;
                Ok(Source { views, texels: None, len, index: 0 })
            }
            (RawInput::Texture(_), _) => Err(Error::Invalid(format!(
                "the {what} is a texture where a buffer is read; pass a slice, or compile with `texture()`"
            ))),
            _ => Err(Error::Invalid(format!(
                "the {what} is a buffer but the operation was compiled for textures; pass a `Texture`"
            ))),
        }
    }

    fn resources(&mut self, linked: &LinkedSpec, given: &BTreeMap<u32, Supplied>) -> Result<()> {
        let (name, declared) = (&linked.op.name, &linked.op.resources);
        if let Some(number) = given.keys().find(|&&number| declared.iter().all(|resource| resource.number != number)) {
            return Err(Error::Invalid(format!(
                "`{name}` declares no `@group(1) @binding({number})`; remove that resource"
            )));
        }
        for resource in declared {
            let number = resource.number;
            let (layout, kind, slice) = match (given.get(&number), resource.texture) {
                (Some(Supplied::Buffer { layout, kind, slice }), None) => (layout, kind, slice),
                (Some(Supplied::Texture(view)), Some(_)) => {
                    self.given.textures.push((resource.binding, view.clone()));
                    continue;
                }
                (_, texture) => {
                    let call = if texture.is_some() { "texture_resource" } else { "resource" };
                    return Err(Error::Invalid(format!(
                        "`{name}` declares `@group(1) @binding({number})`; supply it with `{call}`"
                    )));
                }
            };
            let what = format!("resource {number}");
            if !kind.suits(resource.kind) {
                return Err(Error::Refused(format!(
                    "the {what} has {} in Rust where `{name}` has {}, and nothing converts it; give both the same type, \
                     or call `Wgsl::raw_bits` if the bits are meant",
                    kind.name(),
                    resource.kind.name()
                )));
            }
            if resource.is_uniform {
                require(&what, slice, wgpu::BufferUsages::UNIFORM, "UNIFORM")?;
            }
            // What cannot be bound where it lies is copied by a dispatch, which reads it as storage.
            if !resource.is_uniform || !slice.offset.is_multiple_of(self.planner.limits.alignment) {
                require(&what, slice, wgpu::BufferUsages::STORAGE, "STORAGE")?;
            }
            let view = slice.view(&what, self.identify(&slice.buffer), *layout)?;
            if view.stride != view.size() || slice.live_len.is_some() || !view.offset.is_multiple_of(4) {
                return Err(Error::Invalid(format!(
                    "the {what} is bound as it lies; give it no stride or `len_from`, and an offset that is a multiple of 4"
                )));
            }
            let bytes = view.span(view.len).next_multiple_of(4);
            if bytes < resource.least_bytes {
                return Err(Error::Range(format!(
                    "the {what} has {bytes} bytes; make it hold the {} of its WGSL type",
                    resource.least_bytes
                )));
            }
            let size = if resource.is_fixed_size { resource.least_bytes } else { bytes };
            let words = View { stride: 4, layout: Layout::WORD, ..view }.part(0, size / 4);
            if resource.follows_result {
                self.previous.push((resource.binding, words));
            } else {
                self.planner.access.read(&what, words);
            }
            self.planner.resources.push((resource.binding, Range { buffer: view.buffer, offset: view.offset, size }));
        }
        Ok(())
    }
}
