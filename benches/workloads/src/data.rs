//! Seeded inputs, which the comparisons with other crates use too.

/// Marsaglia's xorshift, scrambled by a multiplication.
fn random(seed: u64) -> impl FnMut() -> u32 {
    let mut state = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
    move || {
        state ^= state >> 12;
        state ^= state << 25;
        state ^= state >> 27;
        (state.wrapping_mul(0x2545_f491_4f6c_dd1d) >> 32) as u32
    }
}

/// Strictly between 0 and 1.
fn fraction(bits: u32) -> f64 {
    (f64::from(bits) + 0.5) / 2f64.powi(32)
}

/// Uniform over all of `u32`.
pub fn words(len: usize) -> Vec<u32> {
    std::iter::repeat_with(random(1)).take(len).collect()
}

/// Uniform below `bound`, and independent of the other inputs.
pub fn keys(len: usize, bound: u32) -> Vec<u32> {
    std::iter::repeat_with(random(7)).map(|bits| bits % bound).take(len).collect()
}

/// Standard normal, by Box and Muller's transform.
pub fn normal(len: usize) -> Vec<f32> {
    let mut next = random(2);
    let pairs = std::iter::repeat_with(|| {
        let radius = (-2.0 * fraction(next()).ln()).sqrt();
        let (sin, cos) = (std::f64::consts::TAU * fraction(next())).sin_cos();
        [(radius * sin) as f32, (radius * cos) as f32]
    });
    pairs.flatten().take(len).collect()
}

/// ±1, ±2, ±3 and ±4. Their partial sums stay small whole numbers, so every grouping gives the same total.
pub fn whole_numbers(len: usize) -> Vec<f32> {
    const VALUES: [f32; 8] = [-4.0, -3.0, -2.0, -1.0, 1.0, 2.0, 3.0, 4.0];
    std::iter::repeat_with(random(3)).map(|bits| VALUES[bits as usize % 8]).take(len).collect()
}

/// From a half up to 2, and chosen so that their product stays near 1, where a lost one would show.
pub fn factors(len: usize) -> Vec<f32> {
    let (mut next, mut product) = (random(8), 1.0);
    let factor = move || {
        let factor = ((1.0 + fraction(next())) * if product > 1.0 { 0.5 } else { 1.0 }) as f32;
        product *= f64::from(factor);
        factor
    };
    std::iter::repeat_with(factor).take(len).collect()
}

/// Random signs, fractions and exponents, from the subnormals up to where the total still stays finite.
pub fn random_exponents(len: usize) -> Vec<f32> {
    let mut next = random(4);
    std::iter::repeat_with(|| f32::from_bits(next() & 0x807f_ffff | (next() % 236) << 23)).take(len).collect()
}

/// The offsets of segments of 0 to 8 elements.
pub fn tiny_segments(len: u32) -> Vec<u32> {
    let (mut offsets, mut next) = (vec![0], random(5));
    cut(&mut offsets, len, || next() % 9);
    offsets
}

/// The offsets of one segment of half the elements, amid others whose lengths are log-uniform over 1 to 4,096.
pub fn skewed_segments(len: u32) -> Vec<u32> {
    let (mut offsets, mut next) = (vec![0], random(6));
    let mut length = || 4096f64.powf(fraction(next())).round() as u32;
    // An odd start, since a real segment would not be aligned.
    let start = (len / 4) | 1;
    cut(&mut offsets, start, &mut length);
    offsets.push(start + len / 2);
    cut(&mut offsets, len, length);
    offsets
}

/// Adds segments until they reach `end`.
fn cut(offsets: &mut Vec<u32>, end: u32, mut length: impl FnMut() -> u32) {
    while let Some(&last) = offsets.last().filter(|&&last| last < end) {
        offsets.push(end.min(last + length()));
    }
}
