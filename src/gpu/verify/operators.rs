//! Checks of each family of operators, on data that suits its promise.

use super::trial::{Stop, Trial, describe, part};
use crate::op::*;
use crate::reference::{self, Grouping};
use crate::verify::checks::Family;
use crate::verify::data::{LAST_START, Random};
use crate::verify::probes::Affine;
use crate::{Element, Grid, Result, f16};
use std::convert::identity;

impl Trial {
    pub(super) fn pinning(&mut self) -> Result<(), Stop> {
        let residues = self.floats.pinned_residues();
        self.same("a pinned sum and product less their rounded values", &residues, &[0.0; 2])
    }

    pub(super) async fn operator(&mut self, family: Family) -> Result<(), Stop> {
        match family {
            Family::Sum => self.on_random(Sum, Random::float).await,
            Family::SumScan => {
                let values = self.values(Random::float);
                self.scan(Sum, &values, false, identity).await
            }
            Family::AtomicSum => {
                // Whole numbers with exact sums: on others the bound for any order would pass nearly anything.
                let values = self.values(|random| random.below(32) as f32);
                self.tolerance = crate::Tolerance::Bits;
                self.reduce(Sum, &values, &self.spans(2), |builder| builder.grid(Grid::Atomic), Grouping::Any).await
            }
            Family::HalfSum => self.on_random(Sum, |random| f16::from_bits(random.word() as u16 & 0xbfff)).await,
            Family::HalfResults => {
                // From subnormals to overflow, with neighbouring results in one word.
                let rising: Vec<f32> = self
                    .values(Random::float)
                    .iter()
                    .zip(0..)
                    .map(|(x, i)| x * (1u64 << (i / 64).min(44)) as f32 / 2e9)
                    .collect();
                self.scan(ToF16(Max), &rising, false, identity).await?;
                self.on_random(ToBf16(Exact(Sum)), Random::float).await
            }
            Family::CompensatedSum => self.on_random(Compensated(Sum), Random::float).await,
            Family::ExactSum => {
                // Terms of like size take one path through it, and the others another.
                self.on_random(Exact(Sum), Random::float).await?;
                self.on_hostile_floats(Exact(Sum)).await
            }
            Family::ExactDoubleSum => {
                self.on_random(Exact(Sum), Random::double).await?;
                let bits = self.random.hostile(self.longest + LAST_START, 52, 11);
                self.on(Exact(Sum), &bits.into_iter().map(f64::from_bits).collect::<Vec<_>>()).await
            }
            Family::EmulatedDouble => self.on_random(Mean, Random::double).await,
            Family::NativeDouble | Family::IntegerDeviation if !self.gpu.context().has_f64() => {
                Err(Stop::Skipped("the device has no f64"))
            }
            Family::NativeDouble => self.on_random((Sum, Product), |random| 1.0 + random.double() / 65536.0).await,
            Family::Products => self.on_random((Product, SumOfSquares), Random::near_one).await,
            Family::Overflow => {
                // Partial sums and products pass the range of f32, and come back.
                let mut values = self.values(Random::near_one);
                let (huge, tiny) = (2f32.powi(127), 2f32.powi(-101));
                let sizes = [huge, huge, -huge, -huge, tiny / 8.0, tiny, tiny, tiny, tiny];
                values.iter_mut().zip(sizes.iter().cycle()).for_each(|(value, size)| *value *= size);
                self.on((Mean, Compensated(ScaledSum), Product), &values).await
            }
            Family::Dot => self.dot().await,
            Family::Order => self.on_hostile_floats((MinMax, ArgMin, SkipNan(ArgMax))).await,
            Family::Vectors => self.on_random(MinMax, |random| [random.float(), random.float(), random.float()]).await,
            Family::Bytes => self.on_random((Wide(Sum), BitXor, All), |random| random.word() as u8).await,
            Family::Checked => {
                // Short spans fit, and long ones overflow.
                let make = |random: &mut Random| (random.long() as i64 >> 7) >> random.below(56) | 1;
                self.on_random((CheckedSum, Product), make).await
            }
            Family::Statistics => self.on_random((Stats::default(), LogSumExp), |random| random.float() / 16.0).await,
            Family::Deviation => {
                // Far from zero, and then so large and so small that no square fits.
                self.on_random(StdDev::new(1), |random| 10_000.0 + random.below(21) as f32 / 1024.0).await?;
                self.on_random(StdDev::new(1), |random| random.float() * 1e35).await?;
                self.on_random(StdDev::new(1), |random| random.float() * 1e-30).await
            }
            Family::IntegerDeviation => {
                self.on_random(StdDev::new(1), |random| i64::MIN + random.below(1000) as i64).await
            }
            Family::ExactMean => {
                // The sum of these overflows.
                self.on_random(Exact(Mean), |random| random.float().abs() * 1e36).await?;
                self.on_hostile_floats(Exact(Mean)).await
            }
            Family::IntegerMean => self.on_random(Mean, |random| random.long() as i64).await,
            Family::Affine if !self.floats.rounds_to_nearest() => Err(Stop::Skipped("the CPU rounds otherwise")),
            Family::Affine => self.on_random(Affine, |random| [random.near_one(), random.float()]).await,
        }
    }

    async fn on<T: Element, O: Twin<T>>(&mut self, op: O, values: &[T]) -> Result<(), Stop> {
        self.reduce(op, values, &self.spans(2), identity, Grouping::Tree).await
    }

    async fn on_random<T: Element, O: Twin<T>>(&mut self, op: O, make: fn(&mut Random) -> T) -> Result<(), Stop> {
        let values = self.values(make);
        self.on(op, &values).await
    }

    async fn on_hostile_floats<O: Twin<f32>>(&mut self, op: O) -> Result<(), Stop> {
        let bits = self.random.hostile(self.longest + LAST_START, 23, 8);
        self.on(op, &bits.into_iter().map(|bits| f32::from_bits(bits as u32)).collect::<Vec<_>>()).await
    }

    async fn dot(&mut self) -> Result<(), Stop> {
        let (a, b) = (self.values(Random::float), self.values(Random::float));
        let pairs: Vec<(f32, f32)> = a.iter().copied().zip(b.iter().copied()).collect();
        let (a, b, dot) =
            (self.gpu.upload(&a)?, self.gpu.upload(&b)?, self.gpu.context().reduce(Dot).compile_lazily()?);
        for span in self.spans(2) {
            let output = self.gpu.allocate::<f32>(1)?;
            self.gpu.run(&dot.bind(part(&a, span).zip(part(&b, span)), &output)?).await?;
            let got = self.gpu.read(output).await?;
            let verdict = reference::check(Dot, &pairs[span.0..][..span.1], &got[0], self.tolerance, Grouping::Tree)?;
            self.accept(&describe(span), &got, verdict)?;
        }
        Ok(())
    }
}
