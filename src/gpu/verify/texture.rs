//! Checks of reduces over textures, and the textures that other operations' checks read.

use super::super::runtime::guarded;
use super::super::{Texture, wgpu};
use super::check::*;
use super::trial::{Stop, Trial};
use crate::op::{Sum, Twin};
use crate::reference::{self, Grouping};
use crate::verify::data::Random;
use crate::verify::probes::Hash;
use crate::{Element, Result, f16};

pub(super) fn checks() -> Vec<Check> {
    vec![
        fixed_tree("texture/u32", OWN, BOTH).needs(Need::Textures).run(|t| Box::pin(integers(t))),
        fixed_tree("texture/f16", NONE, OWN).needs(Need::Textures).run(|t| Box::pin(floats(t))),
    ]
}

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

async fn integers(trial: &mut Trial) -> Result<(), Stop> {
    let texels = trial.random.many((TEXTURE_SIZE[0] * TEXTURE_SIZE[1]) as usize, Random::word);
    let texture = create_texture(trial, wgpu::TextureFormat::R32Uint, bytemuck::cast_slice(&texels))?;
    reduce(trial, Hash, &texture, &texels).await
}

async fn floats(trial: &mut Trial) -> Result<(), Stop> {
    let (texture, texels) = half_float_texture(trial)?;
    let elements: Vec<[f32; 2]> = texels.iter().map(|&[red, green, ..]| [red, green]).collect();
    reduce(trial, Sum, &texture, &elements).await
}

/// A texture of four channels of random `f16`, and its texels as a shader sees them.
pub(super) fn half_float_texture(trial: &mut Trial) -> Result<(wgpu::Texture, Vec<[f32; 4]>), Stop> {
    let texel = |random: &mut Random| [(); 4].map(|()| f16::from_f32(random.float()));
    let texels = trial.random.many((TEXTURE_SIZE[0] * TEXTURE_SIZE[1]) as usize, texel);
    let texture = create_texture(trial, wgpu::TextureFormat::Rgba16Float, bytemuck::cast_slice(&texels))?;
    Ok((texture, texels.iter().map(|texel| texel.map(f32::from)).collect()))
}

fn create_texture(trial: &Trial, format: wgpu::TextureFormat, bytes: &[u8]) -> Result<wgpu::Texture> {
    let [width, height] = TEXTURE_SIZE;
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    guarded(trial.gpu.device(), || {
        let texture = trial.gpu.device().create_texture(&texture_descriptor! {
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
        trial.gpu.queue().write_texture(texture.as_image_copy(), bytes, layout, size);
        Ok(texture)
    })
}

/// `elements` are what the operator should see of the texels.
async fn reduce<T: Element, O: Twin<T>>(
    trial: &mut Trial,
    op: O,
    texture: &wgpu::Texture,
    elements: &[T],
) -> Result<(), Stop> {
    let reduce = trial.gpu.context().reduce(&op).texture().compile_lazily()?;
    for rectangle @ (origin, size) in RECTANGLES {
        let output = trial.gpu.allocate(1)?;
        trial.gpu.run(&reduce.bind(Texture::new(texture).rect(origin, size), &output)?).await?;
        let got = trial.gpu.read(output).await?;
        let verdict = reference::check(&op, &inside(elements, rectangle), &got[0], trial.tolerance, Grouping::Tree)?;
        trial.accept(&describe_rectangle(rectangle), &got, verdict)?;
    }
    Ok(())
}
