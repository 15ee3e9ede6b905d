//! Inputs, and the results that they must give. Nothing here uses the library.

/// Joins neighbours from the left and carries an unpaired last value up, until one is left.
pub fn carry_tree<A: Copy>(mut level: Vec<A>, join: impl Fn(A, A) -> A) -> Option<A> {
    while level.len() > 1 {
        level = level.chunks(2).map(|pair| pair.iter().copied().reduce(&join).unwrap()).collect();
    }
    level.pop()
}

pub fn words(len: usize) -> Vec<u32> {
    let mut state = 0x853c_49e6_748f_ea9b_u64;
    let next = |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 32) as u32
    };
    (0..len).map(next).collect()
}

/// Whole numbers of both signs and many sizes, so that nearly every addition rounds.
pub fn floats(len: usize) -> Vec<f32> {
    words(len).into_iter().map(|word| (i64::from(word as i32 >> 8) << (word % 24)) as f32).collect()
}

pub fn tree_sum(values: &[f32]) -> f32 {
    carry_tree(values.to_vec(), |left, right| left + right).unwrap_or(0.0)
}

/// Of whole numbers.
pub fn exact_sum(values: &[f32]) -> f32 {
    values.iter().map(|&value| value as i128).sum::<i128>() as f32
}

/// Neither commutative nor associative.
pub fn mix(left: u32, right: u32) -> u32 {
    left.wrapping_mul(0x9e37_79b1).rotate_left(13).wrapping_add(right.wrapping_mul(0x85eb_ca6b))
}

/// It changes if any element is lost, doubled, moved or given another index, or if the tree has another shape.
pub fn digest(values: &[u32]) -> u32 {
    let leaves = values.iter().zip(0..).map(|(&value, index)| mix(value, index)).collect();
    mix(carry_tree(leaves, mix).unwrap_or(1), values.len() as u32)
}
