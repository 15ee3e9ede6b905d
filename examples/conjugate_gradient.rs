//! Solves A·x = b by conjugate gradients. All iterations go into one compute pass, with no readback between them, and
//! the solution has the same bits under both tuning profiles.

use wgpu_reduce::op::{Dot, Map, Sum, Then, Wgsl};
use wgpu_reduce::{Axis, Options, Plan, Profile, Result, Slice, blocking::Gpu};

const N: u64 = 192;
const ITERATIONS: usize = 24;

/// α = r·r / p·Ap.
const STEP: &str = "
    @group(1) @binding(0) var<uniform> last: vec2<f32>;
    fn then(curvature: f32) -> f32 { return select(0.0, last.x / curvature, curvature > 0.0); }";

/// r·r, and β: its ratio to that of the iteration before, which is still in this plan's own output.
const RATIO: &str = "
    @group(1) @binding(0) var<uniform> last: vec2<f32>;
    fn then(square: f32) -> vec2<f32> { return vec2(square, select(0.0, square / last.x, last.x > 0.0)); }";

/// The first of a pair, and a multiple of the second. The pins keep a compiler from fusing the two roundings.
fn add_multiple(sign: f32) -> Wgsl {
    let source = format!(
        "@group(1) @binding(0) var<uniform> factor: f32;
         fn map(pair: array<vec4<f32>, 2>) -> vec4<f32> {{
             return wr_pin_vec4(pair[0] + wr_pin_vec4({sign:?} * factor * pair[1]));
         }}"
    );
    Wgsl::new("add-multiple", source)
}

fn solve(gpu: &Gpu, matrix: &[f32], b: &[f32]) -> Result<Vec<f32>> {
    let (context, matrix) = (gpu.context(), gpu.upload(matrix)?);
    let (alpha, square_and_beta) = (gpu.allocate::<f32>(1)?, gpu.allocate::<[f32; 2]>(1)?);
    let beta = Slice::<f32>::new(square_and_beta.buffer()).offset(4);
    // An output may not be an input, so each vector has two copies that take turns.
    let twice = |values: &[f32]| Ok::<_, wgpu_reduce::Error>([gpu.upload(values)?, gpu.upload(values)?]);
    let (x, r, p, ap) = (twice(&[0.0; N as usize])?, twice(b)?, twice(b)?, gpu.allocate::<f32>(N)?);

    // A·p is a dot product along each row, with p broadcast beside the rows.
    let (multiply, rows) = (context.reduce_axis(Dot).compile_lazily()?, Axis::new(&[N, N], 1).second_strides(&[0, 1]));
    let step = context.reduce(Then::<f32, _>::new(Wgsl::new("step", STEP), Dot)).compile_lazily()?;
    let ratio = context.reduce(Then::<[f32; 2], _>::new(Wgsl::new("ratio", RATIO), Dot)).compile_lazily()?;
    let (step, ratio) = (step.resource(0, &square_and_beta), ratio.resource(0, &square_and_beta));
    // A reduce over no axes maps each element, here four floats at a time.
    let update = |sign: f32, factor: &Slice<f32>, [from, along, to]: [&Slice<f32>; 3]| {
        let map = context.reduce_axis(Map::<[f32; 4], _>::new(add_multiple(sign), Sum)).compile_lazily()?;
        let pairs = Slice::<[f32; 4]>::new(from.buffer()).zip::<[f32; 4]>(along.buffer());
        map.resource(0, factor).bind(pairs, &Axis::over(&[N / 4], &[]), to.buffer())
    };
    let measure = |r: &Slice<f32>| ratio.bind(r.clone().zip(r), &square_and_beta);
    let iteration = |old: usize, new: usize| -> Result<[Plan; 6]> {
        Ok([
            multiply.bind(matrix.clone().zip(&p[old]), &rows, &ap)?.label("A·p"),
            step.bind(p[old].clone().zip(&ap), &alpha)?.label("α"),
            update(1.0, &alpha, [&x[old], &p[old], &x[new]])?.label("x + α·p"),
            update(-1.0, &alpha, [&r[old], &ap, &r[new]])?.label("r − α·A·p"),
            measure(&r[new])?.label("β"),
            update(1.0, &beta, [&r[new], &p[old], &p[new]])?.label("r + β·p"),
        ])
    };
    let (first, turns) = (measure(&r[0])?, [iteration(0, 1)?, iteration(1, 0)?]);

    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    first.record(&mut pass);
    turns.iter().cycle().take(ITERATIONS).flatten().for_each(|plan| plan.record(&mut pass));
    drop(pass);
    gpu.queue().submit([encoder.finish()]);

    let dispatches: usize = turns[0].iter().map(Plan::dispatch_count).sum();
    let scratch: u64 = turns[0].iter().map(Plan::scratch_bytes).sum();
    println!("{}: {dispatches} dispatches and {scratch} bytes of scratch memory an iteration", context.profile());
    gpu.read(&x[ITERATIONS % 2])
}

fn main() -> Result<()> {
    // Symmetric and positive definite, with no zeros.
    let matrix: Vec<f32> = (0..N * N).map(|i| 1.0 / (1 + (i / N).abs_diff(i % N)) as f32).collect();
    let truth: Vec<f32> = (0..N).map(|i| (i as f32 * 0.37).sin()).collect();
    let b: Vec<f32> = matrix.chunks(N as usize).map(|row| row.iter().zip(&truth).map(|(a, x)| a * x).sum()).collect();

    let gpu = Gpu::open()?;
    let on = |profile| solve(&gpu.with_options(&Options::new().profile(profile)), &matrix, &b);
    let (hardware, software) = (on(Profile::Hardware)?, on(Profile::Software)?);
    assert!(hardware.iter().zip(&software).all(|(a, b)| a.to_bits() == b.to_bits()), "the profiles differ");

    let errors: Vec<f32> = hardware.iter().zip(&truth).map(|(got, wanted)| (got - wanted).abs()).collect();
    assert!(errors.iter().all(|&error| error < 1e-4), "the solution is wrong");
    let worst = errors.into_iter().fold(0.0, f32::max);
    println!("after {ITERATIONS} iterations x is within {worst:.1e} of the truth, with the same bits on both profiles");
    Ok(())
}
