//! What a device does with floats, where WGSL leaves it free.

use crate::op::{Operator, Wgsl};

pub(crate) struct Experiments;

impl Operator<[f32; 9]> for Experiments {
    type Output = [f32; 12];

    fn wgsl(&self) -> Wgsl {
        Wgsl::new("float-experiments", include_str!("wgsl/floats.wgsl"))
    }
}

const SUBNORMAL: f32 = f32::from_bits(0x1234);
const ULP: f32 = f32::EPSILON;
/// Its square is `SQUARE` and half an ulp.
const ROOT: f32 = 1.0 + 1.0 / 4096.0;
const SQUARE: f32 = 1.0 + 1.0 / 2048.0;

/// The shader's `Operands`.
pub(crate) const OPERANDS: [f32; 9] = [SUBNORMAL, f32::NAN, 1.0, ULP, 1e9, 1e9, ROOT, ROOT, SQUARE];

/// The results of the experiments, in the shader's order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Floats(pub [f32; 12]);

impl Floats {
    pub fn rounds_to_nearest(&self) -> bool {
        self.0[4..8] == [1.0, 1.0 + 2.0 * ULP, 1.0 + ULP, -1.0]
    }

    /// A pinned sum and a pinned product, less what they round to. Both should be 0.
    pub fn pinned_residues(&self) -> [f32; 2] {
        [self.0[10], self.0[11]]
    }

    /// Each topic, and the finding.
    pub fn findings(&self) -> [(&'static str, &'static str); 7] {
        let [doubled, nan_sum, nan_differs, nan_max, .., regrouped, fused, _, _] = self.0;
        let either = |topic, is_so: bool, yes, no| (topic, if is_so { yes } else { no });
        [
            either("rounding", self.rounds_to_nearest(), "to nearest even, as on the CPU", "not as on the CPU"),
            either("subnormals", doubled.to_bits() == 2 * SUBNORMAL.to_bits(), "kept", "flushed to zero"),
            either("NaN + 1", nan_sum.is_nan(), "NaN", "a number"),
            either("NaN != NaN", nan_differs == 1.0, "true", "false"),
            either("max(NaN, 1)", nan_max.is_nan(), "NaN", "a number"),
            either("unpinned sums", regrouped != 0.0, "regrouped", "no regrouping seen"),
            either("unpinned products", fused != 0.0, "fused with sums", "no fusing seen"),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn findings_tell_a_strict_device_from_a_loose_one() {
        let (nan, up) = (f32::NAN, 1.0 + ULP);
        let strict = Floats([2.0 * SUBNORMAL, nan, 1.0, nan, 1.0, up + ULP, up, -1.0, 0.0, 0.0, 0.0, 0.0]);
        let loose = Floats([0.0, 1.0, 0.0, 1.0, 1.0, up, 1.0, -1.0, 1.0, ROOT.mul_add(ROOT, -SQUARE), 0.0, 0.0]);
        assert!(strict.rounds_to_nearest() && !loose.rounds_to_nearest());
        assert_eq!(ROOT * ROOT, SQUARE);
        assert_eq!(strict.findings()[1], ("subnormals", "kept"));
        assert!(strict.findings().iter().zip(loose.findings()).all(|(strict, loose)| strict.1 != loose.1));
    }
}
