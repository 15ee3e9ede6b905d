//! A rectangle of a texture as an input.

use super::errors::guarded;
use super::wgpu;
use crate::plan::Texels;
use crate::types::Layout;
use crate::{Error, Result, Scalar};

/// A rectangle of one mip level and layer of a 2D texture, read in row-major order with no copy.
///
/// The operation must be compiled with [`texture`](super::Builder::texture) or
/// [`multisampled_texture`](super::Builder::multisampled_texture). Its element is the first one to four
/// channels: of `f32` for float, normalised and depth formats, else of `u32` or `i32`. Each sample of a
/// multisampled texel is an element. The texture needs the `TEXTURE_BINDING` usage.
///
/// ```
/// use wgpu_reduce::{Texture, blocking::Gpu, op::Sum, wgpu::{self, util::DeviceExt}};
///
/// let gpu = Gpu::open()?;
/// # let descriptor = wgpu::TextureDescriptor {
/// #     label: None,
/// #     size: wgpu::Extent3d { width: 2, height: 2, depth_or_array_layers: 1 },
/// #     mip_level_count: 1,
/// #     sample_count: 1,
/// #     dimension: wgpu::TextureDimension::D2,
/// #     format: wgpu::TextureFormat::R8Uint,
/// #     usage: wgpu::TextureUsages::TEXTURE_BINDING,
/// #     view_formats: &[],
/// #     texture_binding_view_dimension: None,
/// # };
/// // Two texels square, of the format `R8Uint`.
/// let image = gpu.device().create_texture_with_data(gpu.queue(), &descriptor, Default::default(), &[1, 2, 3, 4]);
/// let (right_half, sum) = (Texture::new(&image).rect([1, 0], [1, 2]), gpu.allocate(1)?);
/// gpu.run(&gpu.context().reduce::<u32, _>(Sum).texture().compile()?.bind(right_half, &sum)?)?;
/// assert_eq!(gpu.read(&sum)?, [6]);
/// # Ok::<(), wgpu_reduce::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Texture {
    texture: wgpu::Texture,
    mip_level: u32,
    layer: u32,
    channel: u32,
    rect: Option<([u32; 2], [u32; 2])>,
}

impl Texture {
    /// All of mip level 0 and layer 0.
    pub fn new(texture: &wgpu::Texture) -> Self {
        Self { texture: texture.clone(), mip_level: 0, layer: 0, channel: 0, rect: None }
    }

    /// Reads this mip level.
    #[must_use]
    pub fn mip_level(self, mip_level: u32) -> Self {
        Self { mip_level, ..self }
    }

    /// Reads this array layer.
    #[must_use]
    pub fn layer(self, layer: u32) -> Self {
        Self { layer, ..self }
    }

    /// Reads this channel, from 0, as an element of one scalar.
    #[must_use]
    pub fn channel(self, channel: u32) -> Self {
        Self { channel, ..self }
    }

    /// Reads only this rectangle, in texels of the mip level.
    #[must_use]
    pub fn rect(self, origin: [u32; 2], size: [u32; 2]) -> Self {
        Self { rect: Some((origin, size)), ..self }
    }

    /// Checks it, and gives its view, its rectangle and its number of elements.
    pub(crate) fn resolve(
        &self,
        device: &wgpu::Device,
        layout: Layout,
        multisampled: bool,
    ) -> Result<(wgpu::TextureView, Texels, u64)> {
        let Self { texture, mip_level, layer, channel, rect } = self;
        let (format, samples) = (texture.format(), texture.sample_count());
        if !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
            return Err(Error::MissingUsage { what: "input texture".into(), usage: "TEXTURE_BINDING" });
        }
        if texture.dimension() != wgpu::TextureDimension::D2 {
            return Err(Error::Invalid(
                "only 2D textures and their arrays can be read; copy this one to a buffer".into(),
            ));
        }
        if multisampled != (samples > 1) {
            let remedy = if multisampled { "texture" } else { "multisampled_texture" };
            return Err(Error::Invalid(format!(
                "the texture has {samples} sample(s) a texel; compile with `{remedy}()`"
            )));
        }
        let aspect = if format.has_depth_aspect() { wgpu::TextureAspect::DepthOnly } else { wgpu::TextureAspect::All };
        let (scalar, name) = match format.sample_type(Some(aspect), None) {
            Some(wgpu::TextureSampleType::Uint) => (Scalar::U32, "u32"),
            Some(wgpu::TextureSampleType::Sint) => (Scalar::I32, "i32"),
            Some(_) => (Scalar::F32, "f32"),
            None => {
                return Err(Error::Invalid(format!("{format:?} has several planes; convert it to one that has one")));
            }
        };
        let channels = u32::from(format.components_with_aspect(aspect));
        if scalar != layout.scalar || (format.has_depth_aspect() && layout.words() > 1) {
            return Err(Error::Invalid(format!(
                "{format:?} reads as {channels} of {name}; make that the element type"
            )));
        }
        if *channel > 0 && (*channel >= channels || layout.words() > 1) {
            return Err(Error::Range(format!(
                "channel {channel} cannot be read; make the element one {name}, and the channel one of the {channels} of {format:?}, from 0"
            )));
        }
        let (levels, layers) = (texture.mip_level_count(), texture.depth_or_array_layers());
        if *mip_level >= levels || *layer >= layers {
            return Err(Error::Range(format!(
                "the texture has {levels} mip level(s) and {layers} layer(s), so no level {mip_level} of layer {layer}; both count from 0"
            )));
        }
        if layers > 1 && device.adapter_info().backend == wgpu::Backend::Gl {
            return Err(Error::Unsupported(
                "OpenGL cannot bind one layer of an array; copy it to a texture of its own".into(),
            ));
        }
        let extent = texture.size().mip_level_size(*mip_level, wgpu::TextureDimension::D2);
        let ([x, y], [width, height]) = rect.unwrap_or(([0, 0], [extent.width, extent.height]));
        if x.saturating_add(width) > extent.width || y.saturating_add(height) > extent.height {
            return Err(Error::Range(format!(
                "the rectangle of {width} × {height} at ({x}, {y}) leaves a mip level of {} × {}; shrink it",
                extent.width, extent.height
            )));
        }
        let len = u64::from(width) * u64::from(height) * u64::from(samples);
        if len >= u32::MAX.into() {
            return Err(Error::Unsupported("a rectangle must have fewer than 2³² - 1 samples; split it".into()));
        }
        let descriptor = wgpu::TextureViewDescriptor {
            label: Some("wgpu-reduce input"),
            dimension: Some(wgpu::TextureViewDimension::D2),
            usage: Some(wgpu::TextureUsages::TEXTURE_BINDING),
            aspect,
            base_mip_level: *mip_level,
            mip_level_count: Some(1),
            base_array_layer: *layer,
            array_layer_count: Some(1),
            ..Default::default()
        };
        let view = guarded(device, || Ok(texture.create_view(&descriptor)))?;
        Ok((view, Texels { x, y, width, samples, channel: *channel, first: 0 }, len))
    }
}
