//! How the bits of a number become the key that it is ordered by. `shaders/keys/order.wgsl` does it.

use super::Dispatch;
use crate::Scalar;
use crate::wgsl::NONE;

#[derive(Clone, Copy, Debug)]
pub(crate) struct KeyOrder {
    pub scalar: Scalar,
    pub descending: bool,
    pub nan_first: bool,
}

impl KeyOrder {
    /// Words that are keys already.
    pub const PLAIN: Self = Self::of(Scalar::U32, false);

    pub const fn of(scalar: Scalar, descending: bool) -> Self {
        Self { scalar, descending, nan_first: false }
    }

    pub fn bits(self) -> u32 {
        8 * self.scalar.size() as u32
    }
}

impl Dispatch {
    pub fn ordered(self, order: KeyOrder) -> Self {
        let infinity = match order.scalar {
            Scalar::F16 => 0x7c00_0000,
            Scalar::Bf16 | Scalar::F32 => 0x7f80_0000,
            Scalar::F64 => 0x7ff0_0000,
            _ => NONE,
        };
        self.set("order.sign", u32::from(order.scalar.is_signed()) << 31)
            .set("order.infinity", infinity)
            .set("order.reversal", if order.descending { NONE } else { 0 })
            .set("order.nan", if order.nan_first { 0 } else { NONE })
    }
}
