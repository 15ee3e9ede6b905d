//! The keys by which `shaders/order_statistics/key.wgsl` compares elements.

use crate::Scalar;
use crate::plan::core::{Dispatch, KeyOrder};
use crate::plan::lines::line_array::LineGroup;
use crate::wgsl::NONE;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Widened {
    pub scalar: Scalar,
    /// The bits of its key that can differ.
    pub bits: u32,
    /// Those by which an integer is first shifted.
    spare_bits: u32,
}

pub(crate) fn widened(scalar: Scalar) -> Widened {
    let (scalar, bits, spare_bits) = match scalar {
        Scalar::Bool | Scalar::U8 => (Scalar::U32, 8, 24),
        Scalar::I8 => (Scalar::I32, 8, 24),
        Scalar::U16 => (Scalar::U32, 16, 16),
        Scalar::I16 => (Scalar::I32, 16, 16),
        Scalar::Bf16 => (Scalar::F32, 16, 0),
        Scalar::F16 => (Scalar::F32, 24, 0),
        wide => (wide, 8 * wide.size() as u32, 0),
    };
    Widened { scalar, bits, spare_bits }
}

impl Dispatch {
    /// Says how elements of `scalar` become keys. `order` is that of the widened elements.
    pub fn keyed(self, scalar: Scalar, order: KeyOrder) -> Self {
        let Widened { bits, spare_bits, .. } = widened(scalar);
        self.ordered(order).set("spare_bits", spare_bits).set("significant", NONE << 32u32.saturating_sub(bits))
    }

    pub fn shaped_as(self, group: &LineGroup) -> Self {
        self.set("lines", group.lines).set("axis.length", group.length).set("axis.width", group.width)
    }
}
