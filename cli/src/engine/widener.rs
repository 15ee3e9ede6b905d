//! Between the input's type and the wide type that it is worked on in.

use crate::dtype::Dtype;
use crate::input::Chunk;
use bytemuck::{Pod, pod_read_unaligned};
use std::borrow::Cow;
use wgpu_reduce::op::Number;
use wgpu_reduce::{bf16, f16};

/// Turns the input's bytes into aligned wide values.
pub struct Widener {
    pub dtype: Dtype,
    wide: Chunk,
}

impl Widener {
    pub fn new(dtype: Dtype) -> Self {
        Self { dtype, wide: Chunk::default() }
    }

    pub fn widen<'a>(&'a mut self, values: &'a [u8]) -> &'a [u8] {
        match self.dtype {
            Dtype::Bool | Dtype::U8 => self.convert::<u8>(values),
            Dtype::I8 => self.convert::<i8>(values),
            Dtype::U16 => self.convert::<u16>(values),
            Dtype::I16 => self.convert::<i16>(values),
            Dtype::F16 => self.convert::<f16>(values),
            Dtype::Bf16 => self.convert::<bf16>(values),
            _ if values.as_ptr().addr().is_multiple_of(self.dtype.size()) => return values,
            _ => self.wide.resize(values.len()).copy_from_slice(values),
        }
        self.wide.bytes()
    }

    fn convert<T: Number + Pod>(&mut self, values: &[u8]) {
        let wide = self.wide.resize(values.len() / size_of::<T>() * size_of::<T::Wide>());
        let values = values.chunks_exact(size_of::<T>()).map(pod_read_unaligned::<T>);
        bytemuck::cast_slice_mut(wide).iter_mut().zip(values).for_each(|(wide, value)| *wide = value.widen());
    }
}

/// Wide values as the `dtype` that they were widened from.
pub fn narrow(wide: Vec<u8>, dtype: Dtype) -> Vec<u8> {
    if dtype == dtype.wide() {
        return wide;
    }
    let words = dtype.wide().bits(&wide).map(|bits| bits as u32);
    match dtype {
        Dtype::F16 => words.flat_map(|bits| f16::from_f32(f32::from_bits(bits)).to_le_bytes()).collect(),
        Dtype::Bf16 => words.flat_map(|bits| bf16::from_f32(f32::from_bits(bits)).to_le_bytes()).collect(),
        _ => words.flat_map(|bits| bits.to_le_bytes().into_iter().take(dtype.size())).collect(),
    }
}

/// The values that `bytes` hold, which are copied only if they are not aligned.
pub fn typed<W: Pod>(bytes: &[u8]) -> Cow<'_, [W]> {
    bytemuck::try_cast_slice(bytes).map_or_else(|_| bytemuck::pod_collect_to_vec(bytes).into(), Cow::Borrowed)
}
