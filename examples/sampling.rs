//! Token sampling for a language model, in one submission: softmax, top-k, top-p and the draws, for 8 rows of 128,256
//! logits. A running sum never falls and stands still at a zero, so no draw can land on a token of probability 0.

use wgpu_reduce::op::{LogSumExp, Sum, Wgsl};
use wgpu_reduce::{Axis, Extreme, blocking::Gpu, f16};

const ROWS: u64 = 8;
const TOKENS: u64 = 128_256;
const K: u64 = 50;
const TOP_P: f32 = 0.9;
/// For each row. A model needs one, and more make a better check.
const DRAWS: u64 = 256;

const PROBABILITY: &str = "
    @group(1) @binding(0) var<storage, read> log_totals: array<f32>;
    fn map(logit: f32, at: WrPosition) -> f32 {
        return select(0.0, exp(logit - log_totals[at.index.x / K]), wr_is_finite(logit));
    }";
const NUCLEUS_MASS: &str = "
    @group(1) @binding(0) var<storage, read> running: array<f32>;
    fn map(row: u32) -> f32 { return TOP_P * running[row * K + K - 1u]; }";
const DRAWN_MASS: &str = "
    @group(1) @binding(0) var<storage, read> running: array<f32>;
    @group(1) @binding(1) var<storage, read> last_kept: array<u32>;
    fn map(chance: f32, at: WrPosition) -> f32 {
        let row = at.index.x / DRAWS;
        return chance * running[row * K + last_kept[row]];
    }";
const TOKEN: &str = "
    @group(1) @binding(0) var<storage, read> candidates: array<u32>;
    fn map(place: u32, at: WrPosition) -> u32 { return candidates[at.index.x / DRAWS * K + place]; }";

fn main() -> Result<(), wgpu_reduce::Error> {
    // This stands in for the application's own device and buffers.
    let gpu = Gpu::open()?;
    let logits: Vec<f16> = (0..ROWS * TOKENS).map(|i| logit(i / TOKENS, i % TOKENS)).collect();
    // Above 0 and up to 1. They span that range, to try both ends.
    let chances: Vec<f32> =
        (0..ROWS * DRAWS).map(|i| ((i % DRAWS) as f32 / (DRAWS - 1) as f32).max(f32::EPSILON)).collect();
    let (input, chance) = (gpu.upload(&logits)?, gpu.upload(&chances)?);
    let (floats, words) = (|len| gpu.allocate::<f32>(len), |len| gpu.allocate::<u32>(len));
    let (log_totals, nucleus_mass, last_kept) = (floats(ROWS)?, floats(ROWS)?, words(ROWS)?);
    let (best, candidates, probabilities, running) =
        (floats(ROWS * K)?, words(ROWS * K)?, floats(ROWS * K)?, floats(ROWS * K)?);
    let (drawn_mass, places, tokens) = (floats(ROWS * DRAWS)?, words(ROWS * DRAWS)?, words(ROWS * DRAWS)?);

    let wgsl = |name, source| {
        Wgsl::new(name, format!("const K = {K}u; const DRAWS = {DRAWS}u; const TOP_P = {TOP_P};{source}"))
    };
    let (context, rows) = (gpu.context(), Axis::new(&[ROWS, TOKENS], 1));
    let probability = context.map::<f32, f32>(wgsl("probability", PROBABILITY)).compile_lazily()?;
    let nucleus = context.map_indices::<f32>(wgsl("nucleus-mass", NUCLEUS_MASS)).compile_lazily()?;
    let drawn = context.map::<f32, f32>(wgsl("drawn-mass", DRAWN_MASS)).compile_lazily()?;
    let token = context.map::<u32, u32>(wgsl("token", TOKEN)).compile_lazily()?;
    let search = context.bounds::<f32>().compile_lazily()?.rows(ROWS);
    let plans = [
        context.reduce_axis::<f16, _>(LogSumExp).compile_lazily()?.bind(&input, &rows, &log_totals)?,
        context.top::<f16>(Extreme::Greatest).compile_lazily()?.bind_axis(
            &input,
            &rows,
            K as u32,
            &best,
            &candidates,
        )?,
        probability.resource(0, &log_totals).bind(&best, &probabilities)?,
        context.scan_axis::<f32, _>(Sum).compile_lazily()?.bind(&probabilities, &Axis::new(&[ROWS, K], 1), &running)?,
        nucleus.resource(0, &running).bind(&nucleus_mass)?,
        search.bind_lower(&running, &nucleus_mass, &last_kept)?,
        drawn.resource(0, &running).resource(1, &last_kept).bind(&chance, &drawn_mass)?,
        search.bind_lower(&running, &drawn_mass, &places)?,
        token.resource(0, &candidates).bind(&places, &tokens)?,
    ];
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    plans.iter().for_each(|plan| plan.record(&mut pass));
    drop(pass);
    gpu.queue().submit([encoder.finish()]);

    let tokens = gpu.read(&tokens)?;
    for (row, (logits, tokens)) in logits.chunks(TOKENS as usize).zip(tokens.chunks(DRAWS as usize)).enumerate() {
        println!(
            "row {row}: the draws from a nucleus of {:2} tokens agree with f64 on the CPU",
            check(logits, &chances, tokens)
        );
    }
    Ok(())
}

/// Rows differ in how peaked they are. In every other one a grammar allows only 10 tokens, so most of the k have no chance.
fn logit(row: u64, token: u64) -> f16 {
    if row % 2 == 1 && token % 13_000 != row {
        return f16::NEG_INFINITY;
    }
    let uniform = (((token + 1) * (row + 3)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as f32 / (1 << 24) as f32;
    f16::from_f32(-(uniform + 1e-7).ln() * (0.5 + 0.25 * row as f32))
}

/// Returns the size of the nucleus.
fn check(logits: &[f16], chances: &[f32], tokens: &[u32]) -> usize {
    let weight = |token: u32| logits[token as usize].to_f64().exp();
    let mut ranked: Vec<u32> = (0..TOKENS as u32).collect();
    ranked.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
    let mass_of = |count: usize| ranked[..count].iter().map(|&token| weight(token)).sum::<f64>();
    let nucleus = (1..=K as usize).find(|&count| mass_of(count) >= f64::from(TOP_P) * mass_of(K as usize)).unwrap_or(0);
    for (&chance, &token) in chances.iter().zip(tokens) {
        assert!(weight(token) > 0.0, "token {token} cannot be");
        let place = ranked[..nucleus].iter().position(|&own| own == token).expect("it lies in the nucleus");
        let [low, high] = [place, place + 1].map(|count| mass_of(count) / mass_of(nucleus));
        assert!((low - 1e-4..high + 1e-4).contains(&chance.into()), "a chance of {chance} does not give token {token}");
    }
    nucleus
}
