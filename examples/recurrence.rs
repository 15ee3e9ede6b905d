//! A linear recurrence, solved in parallel by a scan with an operator of your own that does not commute.
//!
//! `x[i] = scale[i] * x[i - 1] + shift[i]` looks sequential. But each step is an affine map, and maps compose
//! associatively, so a scan gives every `x[i]`. Here it smooths a signal that was sampled at uneven times.

use wgpu_reduce::op::{Operator, Position, Twin, Wgsl};
use wgpu_reduce::{Element, blocking::Gpu, reference};

/// The map from `x` to `scale * x + shift`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Affine {
    scale: f32,
    shift: f32,
}

impl Element for Affine {}

/// Applies the maps in order, starting from 0.
struct Recur;

impl Operator<Affine> for Recur {
    type Output = f32;

    fn wgsl(&self) -> Wgsl {
        // `wr_pin` keeps the shader compiler from fusing or regrouping, so the bits are those of the twin below.
        let source = "
            struct Affine { scale: f32, shift: f32 }

            fn identity() -> Affine { return Affine(1.0, 0.0); }

            fn combine(first: Affine, second: Affine) -> Affine {
                let shift = wr_pin(wr_pin(second.scale * first.shift) + second.shift);
                return Affine(wr_pin(second.scale * first.scale), shift);
            }

            fn finish(all: Affine) -> f32 { return all.shift; }";
        Wgsl::new("affine-recurrence", source)
    }
}

/// The same in Rust. Only the CPU reference needs it.
impl Twin<Affine> for Recur {
    type Acc = Affine;

    fn identity(&self) -> Affine {
        Affine { scale: 1.0, shift: 0.0 }
    }

    fn lift(&self, step: Affine, _: Position) -> Affine {
        step
    }

    fn combine(&self, first: Affine, second: Affine) -> Affine {
        Affine { scale: second.scale * first.scale, shift: second.scale * first.shift + second.shift }
    }

    fn finish(&self, all: Affine, _: Position) -> f32 {
        all.shift
    }
}

fn main() -> Result<(), wgpu_reduce::Error> {
    // The longer the gap before a sample, the more it counts.
    let steps: Vec<Affine> = (0..1_000_000u32)
        .map(|i| {
            let (gap, sample) = (1.0 + (i * 7 % 13) as f32, 2.0 + (i as f32 / 5000.0).sin() + (i % 5) as f32 / 10.0);
            let scale = (-gap / 400.0).exp();
            Affine { scale, shift: (1.0 - scale) * sample }
        })
        .collect();

    let smoothed = Gpu::open()?.scan(Recur, &steps)?;

    let (mut x, mut worst) = (0.0, 0.0f64);
    for (step, &got) in steps.iter().zip(&smoothed) {
        x = f64::from(step.scale) * x + f64::from(step.shift);
        worst = worst.max((f64::from(got) - x).abs());
    }
    assert!(worst < 1e-4, "the scan is {worst} away from the loop");
    assert!(smoothed == reference::scan(Recur, &steps), "the scan lacks the CPU reference's bits");
    println!("{} steps, all within {worst:.1e} of an f64 loop and equal to the CPU reference", smoothed.len());
    Ok(())
}
