//! Checks of the other ways in: lengths read on the GPU, textures and streams.

use super::super::runtime::guarded;
use super::super::{Slice, Texture, wgpu};
use super::trial::{Stop, Trial};
use crate::op::{Sum, Twin};
use crate::reference::{self, Grouping};
use crate::verify::data::Random;
use crate::verify::probes::Hash;
use crate::{Element, Result, f16};

const TEXTURE_SIZE: [u32; 2] = [301, 233];

/// An origin and a size, in texels.
type Rectangle = ([u32; 2], [u32; 2]);

pub(super) const RECTANGLES: [Rectangle; 3] = [([0, 0], TEXTURE_SIZE), ([7, 3], [129, 65]), ([300, 1], [1, 9])];

/// Those of a whole texture's `elements` that lie in the rectangle.
pub(super) fn inside<T: Copy>(elements: &[T], ([x, y], [across, down]): Rectangle) -> Vec<T> {
    let rows = (y..y + down).map(|row| &elements[(row * TEXTURE_SIZE[0] + x) as usize..][..across as usize]);
    rows.flatten().copied().collect()
}

pub(super) fn describe_rectangle(([x, y], [across, down]): Rectangle) -> String {
    format!("{across} × {down} texels at ({x}, {y})")
}

impl Trial {
    pub(super) fn set_length(&self, len: &Slice<u32>, live: u32) -> Result<()> {
        guarded(self.gpu.device(), || {
            self.gpu.queue().write_buffer(len.buffer(), 0, &live.to_le_bytes());
            Ok(())
        })
    }

    pub(super) async fn live_length(&mut self) -> Result<(), Stop> {
        let values = self.values(Random::word);
        let (len, output) = (self.gpu.allocate::<u32>(1)?, self.gpu.allocate(1)?);
        let reduce = self.gpu.context().reduce(Hash).compile_lazily()?;
        let plan = reduce.bind(self.gpu.upload(&values)?.len_from(&len), &output)?;
        for live in self.spans(1).into_iter().map(|span| span.1 as u32).chain([u32::MAX, 0]) {
            self.set_length(&len, live)?;
            self.gpu.run(&plan).await?;
            let got = self.gpu.read(&output).await?;
            let expected = reference::reduce(Hash, &values[..values.len().min(live as usize)]);
            self.same(&format!("a length of {live}"), &got, &[expected])?;
        }
        Ok(())
    }

    pub(super) async fn integer_texture(&mut self) -> Result<(), Stop> {
        let texels = self.random.many((TEXTURE_SIZE[0] * TEXTURE_SIZE[1]) as usize, Random::word);
        let texture = self.create_texture(wgpu::TextureFormat::R32Uint, bytemuck::cast_slice(&texels))?;
        self.texture(Hash, &texture, &texels).await
    }

    pub(super) async fn float_texture(&mut self) -> Result<(), Stop> {
        let (texture, texels) = self.half_float_texture()?;
        let elements: Vec<[f32; 2]> = texels.iter().map(|&[red, green, ..]| [red, green]).collect();
        self.texture(Sum, &texture, &elements).await
    }

    /// A texture of four channels of random `f16`, and its texels as a shader sees them.
    pub(super) fn half_float_texture(&mut self) -> Result<(wgpu::Texture, Vec<[f32; 4]>), Stop> {
        let texel = |random: &mut Random| [(); 4].map(|()| f16::from_f32(random.float()));
        let texels = self.random.many((TEXTURE_SIZE[0] * TEXTURE_SIZE[1]) as usize, texel);
        let texture = self.create_texture(wgpu::TextureFormat::Rgba16Float, bytemuck::cast_slice(&texels))?;
        Ok((texture, texels.iter().map(|texel| texel.map(f32::from)).collect()))
    }

    fn create_texture(&self, format: wgpu::TextureFormat, bytes: &[u8]) -> Result<wgpu::Texture, Stop> {
        if self.gpu.device().limits().max_sampled_textures_per_shader_stage == 0 {
            return Err(Stop::Skipped("the device has no textures"));
        }
        let [width, height] = TEXTURE_SIZE;
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        guarded(self.gpu.device(), || {
            let texture = self.gpu.device().create_texture(&texture_descriptor! {
                label: Some("wgpu-reduce verify"),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                view_formats: &[],
            });
            let bytes_per_row = Some(bytes.len() as u32 / height);
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
            self.gpu.queue().write_texture(texture.as_image_copy(), bytes, layout, size);
            Ok(texture)
        })
        .map_err(Stop::Error)
    }

    /// `elements` are what the operator should see of the texels.
    async fn texture<T: Element, O: Twin<T>>(
        &mut self,
        op: O,
        texture: &wgpu::Texture,
        elements: &[T],
    ) -> Result<(), Stop> {
        let reduce = self.gpu.context().reduce(&op).texture().compile_lazily()?;
        for rectangle @ (origin, size) in RECTANGLES {
            let output = self.gpu.allocate(1)?;
            self.gpu.run(&reduce.bind(Texture::new(texture).rect(origin, size), &output)?).await?;
            let got = self.gpu.read(output).await?;
            let verdict = reference::check(&op, &inside(elements, rectangle), &got[0], self.tolerance, Grouping::Tree)?;
            self.accept(&describe_rectangle(rectangle), &got, verdict)?;
        }
        Ok(())
    }

    /// Two streams take a part each, in portions, and one merges the other's state.
    pub(super) async fn reduce_stream(&mut self) -> Result<(), Stop> {
        let values = self.values(Random::word);
        let reduce = self.gpu.context().reduce(Hash).compile_lazily()?;
        let (head, tail) = values.split_at(1234);
        let (mut first, mut second) = (self.gpu.reduce_stream(&reduce)?, self.gpu.reduce_stream_at(&reduce, 1234)?);
        first.feed(head).await?;
        for portion in tail.chunks(9973) {
            second.feed(portion).await?;
        }
        first.merge(&second.state().await?).await?;
        self.same("two merged streams", &[first.finish().await?], &[reference::reduce(Hash, &values)])
    }

    pub(super) async fn scan_stream(&mut self) -> Result<(), Stop> {
        let values = self.values(Random::word);
        let mut stream = self.gpu.scan_stream(&self.gpu.context().scan(Hash).compile_lazily()?)?;
        let mut got = Vec::new();
        for portion in values.chunks(9973) {
            got.extend(stream.feed(portion).await?);
        }
        got.extend(stream.finish().await?);
        self.same("a stream", &got, &reference::scan(Hash, &values))
    }
}
