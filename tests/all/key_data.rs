//! Keys of every shape and number type, and their order by the standard library's comparisons.

use crate::support::Random;
use crate::textures::descriptor;
use bytemuck::Pod;
use std::cmp::Ordering;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::Number;
use wgpu_reduce::wgpu::{self, util::DeviceExt};
use wgpu_reduce::{Texture, bf16, f16};

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Uniform,
    /// One key holds nine tenths.
    Skewed,
    Equal,
    Distinct,
    Sorted,
}

pub const SHAPES: [Shape; 5] = [Shape::Uniform, Shape::Skewed, Shape::Equal, Shape::Distinct, Shape::Sorted];

impl Shape {
    /// Keys below `bound`. They are distinct only as far as that allows.
    pub fn keys(self, random: &mut Random, len: usize, bound: u64) -> Vec<u32> {
        let (common, len) = (random.next() % bound, len as u64);
        let key = |i: u64| match self {
            Self::Uniform => random.next() % bound,
            Self::Skewed if random.below(10) == 0 => random.next() % bound,
            Self::Skewed | Self::Equal => common,
            Self::Distinct => (common + i * 2_654_435_761) % bound,
            Self::Sorted => i * bound / len,
        };
        (0..len).map(key).map(|key| key as u32).collect()
    }
}

pub trait Key: Number + Pod + PartialOrd + std::fmt::Debug {
    /// The ends of its range, and for a float both zeros, subnormals, infinities and NaNs of both signs.
    fn specials() -> Vec<Self>;

    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    fn bits(self) -> u64 {
        bytemuck::bytes_of(&self).iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    fn of_bits(bits: u64) -> Self {
        bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<Self>()])
    }
}

macro_rules! keys {
    ($($integer:ty),*; $($float:ty),*) => {
        $(impl Key for $integer {
            fn specials() -> Vec<Self> {
                vec![Self::MIN, Self::MAX, 0, 1, Self::of_bits(u64::MAX)]
            }
        })*
        $(impl Key for $float {
            fn specials() -> Vec<Self> {
                let least_nan = Self::of_bits(Self::INFINITY.bits() + 1);
                let positive = [Self::of_bits(0), Self::of_bits(1), Self::MAX, Self::INFINITY, least_nan, Self::NAN];
                positive.into_iter().flat_map(|x| [x, -x]).collect()
            }
        })*
    };
}
keys!(u8, i8, u16, i16, u32, i32, u64, i64; f16, bf16, f32, f64);

/// Special values, values that recur, their neighbours, and any bits at all.
pub fn awkward<K: Key>(random: &mut Random, len: usize) -> Vec<K> {
    let (specials, recurring) = (K::specials(), [(); 5].map(|()| random.next()));
    let key = |_| match random.below(5) {
        0 => specials[random.below(specials.len())],
        1 => K::of_bits(recurring[random.below(5)]),
        2 => K::of_bits(recurring[random.below(5)] ^ 1 << random.below(8 * size_of::<K>())),
        _ => K::of_bits(random.next()),
    };
    (0..len).map(key).collect()
}

pub fn bits_of<K: Key>(keys: &[K]) -> Vec<u64> {
    keys.iter().map(|key| key.bits()).collect()
}

/// The positions of the numbers in a stable order, and then those of the NaNs.
pub fn stable_order<K: Key>(keys: &[K], descending: bool) -> Vec<u32> {
    let (mut numbers, nans): (Vec<u32>, Vec<u32>) = (0..keys.len() as u32).partition(|&i| !keys[i as usize].is_nan());
    let direction = if descending { Ordering::reverse } else { |ordering| ordering };
    numbers.sort_by(|&a, &b| direction(keys[a as usize].partial_cmp(&keys[b as usize]).unwrap()));
    [numbers, nans].concat()
}

pub fn picked<T: Copy>(values: &[T], positions: &[u32]) -> Vec<T> {
    positions.iter().map(|&i| values[i as usize]).collect()
}

pub fn image(gpu: &Gpu, width: u32, texels: &[[f32; 4]]) -> Texture {
    let descriptor = descriptor(wgpu::TextureFormat::Rgba32Float, [width, texels.len() as u32 / width]);
    let bytes = bytemuck::cast_slice(texels);
    Texture::new(&gpu.device().create_texture_with_data(gpu.queue(), &descriptor, Default::default(), bytes))
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: wgpu_reduce::Result<T>, names: &str) {
    assert!(matches!(&result, Err(error) if error.to_string().contains(names)), "{names}: {result:?}");
}
