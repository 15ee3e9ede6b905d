//! Checks of each family of operators, on data that suits its promise.

use super::check::*;
use super::trial::{Stop, Trial, describe, sub_slice};
use crate::op::*;
use crate::reference::{self, Grouping};
use crate::verify::data::{LAST_START, Random};
use crate::verify::probes::{Affine, Aliases};
use crate::{Element, Grid, Tolerance, f16};
use std::convert::identity;

pub(super) fn checks() -> Vec<Check> {
    vec![
        fixed_tree("sum/f32", OWN, BOTH).run(|t| Box::pin(on_random(t, Sum, Random::float))),
        fixed_tree("sum/f32/compensated", OWN, BOTH).run(|t| Box::pin(on_random(t, Compensated(Sum), Random::float))),
        // Terms of like size take the exact sum's fast path, and the others its general one.
        exact("sum/f32/exact", OWN, BOTH)
            .run(|t| Box::pin(on_random(t, Exact(Sum), Random::float)))
            .run(|t| Box::pin(on_hostile_floats(t, Exact(Sum)))),
        exact("sum/f64/exact", OWN, OWN)
            .emulating_f64()
            .run(|t| Box::pin(on_random(t, Exact(Sum), Random::double)))
            .run(|t| Box::pin(on_hostile_doubles(t, Exact(Sum)))),
        fixed_tree("mean/f64/emulated", OWN, OWN).emulating_f64().run(|t| Box::pin(on_random(t, Mean, Random::double))),
        fixed_tree("sum-product/f64/native", OWN, OWN)
            .needs(Need::F64)
            .varies_by_device()
            .run(|t| Box::pin(on_random(t, (Sum, Product), |random| 1.0 + random.double() / 65536.0))),
        fixed_tree("dot/f32", OWN, OWN).run(|t| Box::pin(dot(t))),
        exact("extremes/f32", OWN, OWN).run(|t| Box::pin(on_hostile_floats(t, (MinMax, ArgMin, SkipNan(ArgMax))))),
        exact("sum-logic/u8", OWN, OWN)
            .run(|t| Box::pin(on_random(t, (Wide(Sum), BitXor, All), |random| random.word() as u8))),
        // Short spans fit, and long ones overflow.
        exact("checked/i64", OWN, OWN).run(|t| Box::pin(on_random(t, (CheckedSum, Product), odd_below_2_to_56))),
        bounded("statistics/f32", OWN, OWN)
            .run(|t| Box::pin(on_random(t, (Stats::default(), LogSumExp), |random| random.float() / 16.0))),
        fixed_tree("user/affine", OWN, OWN)
            .needs(Need::RoundingToNearest)
            .run(|t| Box::pin(on_random(t, Affine, |random| [random.near_one(), random.float()]))),
        exact("user/types", OWN, BOTH).run(|t| Box::pin(on_random(t, Aliases, Random::word))),
        // Values far from zero, and then so large and so small that their squares do not fit f32.
        bounded("std-dev/f32", OWN, OWN)
            .run(|t| Box::pin(on_random(t, StdDev::new(1), |random| 10_000.0 + random.below(21) as f32 / 1024.0)))
            .run(|t| Box::pin(on_random(t, StdDev::new(1), |random| random.float() * 1e35)))
            .run(|t| Box::pin(on_random(t, StdDev::new(1), |random| random.float() * 1e-30))),
        // The sum of the first values overflows f32, and their mean does not.
        exact("mean/f32/exact", OWN, OWN)
            .run(|t| Box::pin(on_random(t, Exact(Mean), |random| random.float().abs() * 1e36)))
            .run(|t| Box::pin(on_hostile_floats(t, Exact(Mean)))),
        fixed_tree("overflow/f32", OWN, OWN).run(|t| Box::pin(overflow(t))),
        fixed_tree("scan/f32", BOTH, MOST).run(|t| Box::pin(sum_scan(t))),
        bounded("sum/f32/atomic", NONE, OWN).run(|t| Box::pin(atomic_sum(t))),
        fixed_tree("sum/f16", NONE, OWN)
            .run(|t| Box::pin(on_random(t, Sum, |random| f16::from_bits(random.word() as u16 & 0xbfff)))),
        exact("results/f16", NONE, OWN)
            .run(|t| Box::pin(scan_to_f16(t)))
            .run(|t| Box::pin(on_random(t, ToBf16(Exact(Sum)), Random::float))),
        fixed_tree("product-squares/f32", NONE, OWN)
            .run(|t| Box::pin(on_random(t, (Product, SumOfSquares), Random::near_one))),
        exact("extremes/vec3", NONE, OWN)
            .run(|t| Box::pin(on_random(t, MinMax, |random| [random.float(), random.float(), random.float()]))),
        bounded("std-dev/i64", NONE, OWN)
            .needs(Need::F64)
            .run(|t| Box::pin(on_random(t, StdDev::new(1), |random| i64::MIN + random.below(1000) as i64))),
        exact("mean/i64", NONE, OWN).run(|t| Box::pin(on_random(t, Mean, |random| random.long() as i64))),
    ]
}

fn odd_below_2_to_56(random: &mut Random) -> i64 {
    (random.long() as i64 >> 7) >> random.below(56) | 1
}

async fn on<T: Element, O: Twin<T>>(trial: &mut Trial, op: O, values: &[T]) -> Result<(), Stop> {
    trial.reduce(op, values, &trial.spans(2), identity, Grouping::Tree).await
}

async fn on_random<T: Element, O: Twin<T>>(trial: &mut Trial, op: O, make: fn(&mut Random) -> T) -> Result<(), Stop> {
    let values = trial.values(make);
    on(trial, op, &values).await
}

async fn on_hostile_floats<O: Twin<f32>>(trial: &mut Trial, op: O) -> Result<(), Stop> {
    let bits = trial.random.hostile(trial.longest + LAST_START, 23, 8);
    on(trial, op, &bits.into_iter().map(|bits| f32::from_bits(bits as u32)).collect::<Vec<_>>()).await
}

async fn on_hostile_doubles<O: Twin<f64>>(trial: &mut Trial, op: O) -> Result<(), Stop> {
    let bits = trial.random.hostile(trial.longest + LAST_START, 52, 11);
    on(trial, op, &bits.into_iter().map(f64::from_bits).collect::<Vec<_>>()).await
}

async fn dot(trial: &mut Trial) -> Result<(), Stop> {
    let (a, b) = (trial.values(Random::float), trial.values(Random::float));
    let pairs: Vec<(f32, f32)> = a.iter().copied().zip(b.iter().copied()).collect();
    let (a, b, dot) = (trial.gpu.upload(&a)?, trial.gpu.upload(&b)?, trial.gpu.context().reduce(Dot).compile_lazily()?);
    for span in trial.spans(2) {
        let output = trial.gpu.allocate::<f32>(1)?;
        trial.gpu.run(&dot.bind(sub_slice(&a, span).zip(sub_slice(&b, span)), &output)?).await?;
        let got = trial.gpu.read(output).await?;
        let verdict = reference::check(Dot, &pairs[span.0..][..span.1], &got[0], trial.tolerance, Grouping::Tree)?;
        trial.accept(&describe(span), &got, verdict)?;
    }
    Ok(())
}

/// Partial sums and products leave the range of f32, and come back into it.
async fn overflow(trial: &mut Trial) -> Result<(), Stop> {
    let mut values = trial.values(Random::near_one);
    let (huge, tiny) = (2f32.powi(127), 2f32.powi(-101));
    let sizes = [huge, huge, -huge, -huge, tiny / 8.0, tiny, tiny, tiny, tiny];
    values.iter_mut().zip(sizes.iter().cycle()).for_each(|(value, size)| *value *= size);
    on(trial, (Mean, Compensated(ScaledSum), Product), &values).await
}

async fn sum_scan(trial: &mut Trial) -> Result<(), Stop> {
    let values = trial.values(Random::float);
    trial.scan(Sum, &values, false, identity).await
}

/// Small whole numbers sum exactly in any order. On other values the error bound would pass nearly any result.
async fn atomic_sum(trial: &mut Trial) -> Result<(), Stop> {
    let values = trial.values(|random| random.below(32) as f32);
    trial.tolerance = Tolerance::Bits;
    trial.reduce(Sum, &values, &trial.spans(2), |builder| builder.grid(Grid::Atomic), Grouping::Any).await
}

/// The running maximum rises from f16's subnormals to its overflow, and neighbouring results share a word.
async fn scan_to_f16(trial: &mut Trial) -> Result<(), Stop> {
    let scaled = |(i, x): (usize, f32)| x * (1u64 << (i / 64).min(44)) as f32 / 2e9;
    let rising: Vec<f32> = trial.values(Random::float).into_iter().enumerate().map(scaled).collect();
    trial.scan(ToF16(Max), &rising, false, identity).await
}
