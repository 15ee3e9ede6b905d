//! Operators that expose a wrong order or grouping. Their files in `wgsl/` say how.

use crate::op::{Operator, Position, Twin, Wgsl};
use std::num::Wrapping;

pub(crate) struct Hash;

impl Operator<u32> for Hash {
    type Output = u32;

    fn wgsl(&self) -> Wgsl {
        Wgsl::new("hash", include_str!("wgsl/hash.wgsl"))
    }
}

impl Twin<u32> for Hash {
    type Acc = u32;

    fn identity(&self) -> u32 {
        0x2545_f491
    }

    fn lift(&self, x: u32, at: Position) -> u32 {
        x.wrapping_add((at.index as u32).wrapping_mul(3)).wrapping_add(at.segment.wrapping_mul(5))
    }

    fn combine(&self, left: u32, right: u32) -> u32 {
        let right = (right ^ (right >> 12)).wrapping_mul(0x297a_2d39);
        let mixed = left.wrapping_mul(0x2c1b_3c6d).wrapping_add(right).wrapping_add(1);
        mixed ^ (mixed >> 15)
    }

    fn finish(&self, acc: u32, at: Position) -> u32 {
        acc.wrapping_add((at.count as u32).wrapping_mul(7))
    }
}

pub(crate) struct Chain;

impl Operator<u32> for Chain {
    type Output = [u32; 2];

    fn wgsl(&self) -> Wgsl {
        Wgsl::new("chain", include_str!("wgsl/chain.wgsl")).exact()
    }
}

impl Twin<u32> for Chain {
    type Acc = [u32; 2];

    fn identity(&self) -> [u32; 2] {
        [1, 0]
    }

    fn lift(&self, x: u32, _: Position) -> [u32; 2] {
        [x | 1, x >> 7]
    }

    fn combine(&self, left: [u32; 2], right: [u32; 2]) -> [u32; 2] {
        [left[0].wrapping_mul(right[0]), left[1].wrapping_mul(right[0]).wrapping_add(right[1])]
    }

    fn finish(&self, acc: [u32; 2], _: Position) -> [u32; 2] {
        acc
    }
}

pub(crate) struct Affine;

impl Operator<[f32; 2]> for Affine {
    type Output = [f32; 2];

    fn wgsl(&self) -> Wgsl {
        Wgsl::new("affine", include_str!("wgsl/affine.wgsl"))
    }
}

impl Twin<[f32; 2]> for Affine {
    type Acc = [f32; 2];

    fn identity(&self) -> [f32; 2] {
        [1.0, 0.0]
    }

    fn lift(&self, x: [f32; 2], _: Position) -> [f32; 2] {
        x
    }

    fn combine(&self, left: [f32; 2], right: [f32; 2]) -> [f32; 2] {
        [left[0] * right[0], left[1] * right[0] + right[1]]
    }

    fn finish(&self, acc: [f32; 2], _: Position) -> [f32; 2] {
        acc
    }
}

pub(crate) struct Aliases;

impl Operator<u32> for Aliases {
    type Output = [u32; 3];

    fn wgsl(&self) -> Wgsl {
        Wgsl::new("aliases", include_str!("wgsl/aliases.wgsl")).exact().loop_steps(9)
    }
}

impl Twin<u32> for Aliases {
    /// The matrix row by row, and the sum.
    type Acc = [Wrapping<u32>; 5];

    fn identity(&self) -> [Wrapping<u32>; 5] {
        [1, 0, 0, 1, 0].map(Wrapping)
    }

    fn lift(&self, x: u32, _: Position) -> [Wrapping<u32>; 5] {
        [x, 1, 1, 0, x].map(Wrapping)
    }

    fn combine(&self, [a, b, c, d, left]: Self::Acc, [e, f, g, h, right]: Self::Acc) -> [Wrapping<u32>; 5] {
        [a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h, left + right]
    }

    fn finish(&self, acc: Self::Acc, _: Position) -> [u32; 3] {
        [acc[0].0, acc[1].0, acc[4].0]
    }
}

/// Keeps multiples of 3.
pub(crate) fn keep() -> Predicate {
    (Wgsl::new("every-third", "fn keep(x: u32) -> bool { return x % 3u == 0u; }"), |x| x % 3 == 0)
}

/// A predicate that does float arithmetic, all of it exact.
pub(crate) fn keep_by_floats() -> Predicate {
    let source = "fn keep(x: u32) -> bool { return f32(x & 255u) * 2.0 > f32(x >> 24u); }";
    (Wgsl::new("by-floats", source), |x| (x & 255) * 2 > x >> 24)
}

/// A predicate in WGSL, and the same in Rust.
pub(crate) type Predicate = (Wgsl, fn(&u32) -> bool);

/// A key function of the element and its index, whose keys reach 312, and its twin.
pub(crate) fn key() -> (Wgsl, fn(u32, u32) -> u32) {
    let source = "fn key(x: u32, at: WrPosition) -> u32 { return x % 311u + at.index.x % 3u; }";
    (Wgsl::new("remainders", source), |x, index| x % 311 + index % 3)
}

/// A map whose result shows the element and all of its position.
pub fn mixing() -> Wgsl {
    let source = "fn map(x: u32, at: WrPosition) -> vec2<u32> { return vec2(x * 31u + at.index.x, at.segment ^ (at.count.x << 16u)); }";
    Wgsl::new("mixing", source)
}
