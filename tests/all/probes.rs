//! Operators that expose a wrong order or grouping, and oracles for them that share nothing with the kernels
//! or with the library's reference.

use wgpu_reduce::op::{Operator, Wgsl};

/// Neither associative nor commutative, and its identity is none: the result is a digest of the very tree.
#[derive(Clone, Copy, Default)]
pub struct Hash {
    pub claims_to_commute: bool,
}

pub const HASH: Hash = Hash { claims_to_commute: false };
pub const EMPTY_HASH: u32 = 0x1234_5678;

impl Operator<u32> for Hash {
    type Output = u32;

    fn wgsl(&self) -> Wgsl {
        let source = "
            fn identity() -> u32 { return 0x12345678u; }
            fn lift(x: u32, at: WrPosition) -> u32 { return x + 3u * at.index.x + 5u * at.index.y; }
            fn combine(a: u32, b: u32) -> u32 {
                let mixed = a * 0x9e3779b1u + (b ^ (b >> 15u)) * 0x85ebca6bu + 1u;
                return mixed ^ (mixed >> 13u);
            }
            fn finish(acc: u32, at: WrPosition) -> u32 { return acc + 7u * at.count.x; }";
        let wgsl = Wgsl::new("hash", source);
        if self.claims_to_commute { wgsl.commutative() } else { wgsl }
    }
}

pub fn mix(a: u32, b: u32) -> u32 {
    let mixed = a.wrapping_mul(0x9e37_79b1).wrapping_add((b ^ (b >> 15)).wrapping_mul(0x85eb_ca6b)).wrapping_add(1);
    mixed ^ (mixed >> 13)
}

pub fn lift(value: u32, index: u64) -> u32 {
    value.wrapping_add((index as u32).wrapping_mul(3)).wrapping_add(((index >> 32) as u32).wrapping_mul(5))
}

pub fn lifted(values: &[u32]) -> Vec<u32> {
    values.iter().zip(0..).map(|(&value, index)| lift(value, index)).collect()
}

pub fn finish(acc: Option<u32>, count: usize) -> u32 {
    acc.unwrap_or(EMPTY_HASH).wrapping_add((count as u32).wrapping_mul(7))
}

/// The levels of the carry tree, straight from its definition.
pub fn levels<T: Copy>(values: &[T], combine: impl Fn(T, T) -> T) -> Vec<Vec<T>> {
    let next =
        |level: &Vec<T>| level.chunks(2).map(|pair| pair[1..].iter().fold(pair[0], |a, &b| combine(a, b))).collect();
    std::iter::successors(Some(values.to_vec()), |level| (level.len() > 1).then(|| next(level))).collect()
}

pub fn tree<T: Copy>(values: &[T], combine: impl Fn(T, T) -> T) -> Option<T> {
    levels(values, combine).last()?.first().copied()
}

/// All `n + 1` exclusive results of the fixed scan order, straight from its definition.
pub fn fixed_order<T: Copy>(values: &[T], initial: Option<T>, combine: impl Fn(T, T) -> T) -> Vec<Option<T>> {
    let levels = levels(values, &combine);
    let prefix = |end: usize| {
        let blocks = (0..levels.len())
            .rev()
            .filter(|level| end >> level & 1 == 1)
            .map(|level| levels[level][(end >> level) - 1]);
        initial.into_iter().chain(blocks).reduce(&combine)
    };
    (0..=values.len()).map(prefix).collect()
}

/// The inclusive results in the order of float sums, by Sklansky's network.
pub fn running<T: Copy>(values: &[T], combine: impl Fn(T, T) -> T) -> Vec<T> {
    let mut results = values.to_vec();
    for width in (0..values.len().next_power_of_two().ilog2()).map(|level| 1 << level) {
        for i in (0..values.len()).filter(|i| i & width != 0) {
            results[i] = combine(results[i / width * width - 1], results[i]);
        }
    }
    results
}

pub fn hash_of(values: &[u32]) -> u32 {
    finish(tree(&lifted(values), mix), values.len())
}

/// All `n + 1` exclusive results.
pub fn hash_prefixes(values: &[u32], initial: Option<u32>) -> Vec<u32> {
    let prefixes = fixed_order(&lifted(values), initial.map(|value| lift(value, u64::MAX)), mix);
    prefixes.into_iter().enumerate().map(|(i, acc)| finish(acc, i + usize::from(initial.is_some()))).collect()
}

/// Element `x` is the interval `x..x + 1`, and neighbours merge only if they meet. It is exact, and any lost,
/// doubled or swapped element breaks it for good. The result is start, end and a count of breaks.
#[derive(Clone, Copy)]
pub struct Intervals;

impl Operator<u32> for Intervals {
    type Output = [u32; 3];

    fn wgsl(&self) -> Wgsl {
        let source = "
            fn identity() -> vec3<u32> { return vec3(0u); }
            fn lift(x: u32) -> vec3<u32> { return vec3(x, x + 1u, 0u); }
            fn combine(a: vec3<u32>, b: vec3<u32>) -> vec3<u32> {
                if a.y == 0u { return b; }
                if b.y == 0u { return a; }
                return vec3(a.x, b.y, a.z + b.z + u32(a.y != b.x));
            }";
        Wgsl::new("intervals", source).exact()
    }
}

/// All `n + 1` exclusive results, by a plain loop.
pub fn interval_prefixes(values: &[u32], initial: Option<u32>) -> Vec<[u32; 3]> {
    let mut prefixes = vec![initial.map_or([0; 3], |x| [x, x + 1, 0])];
    for &x in values {
        let [start, end, breaks] = prefixes[prefixes.len() - 1];
        prefixes.push(if end == 0 { [x, x + 1, 0] } else { [start, x + 1, breaks + u32::from(end != x)] });
    }
    prefixes
}
