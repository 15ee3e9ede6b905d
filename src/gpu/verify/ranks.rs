//! Checks of quantiles and top-k, against a full sort.

use super::super::{Axis, Texture};
use super::sources::{RECTANGLES, describe_rectangle, inside};
use super::trial::{Stop, Trial};
use crate::op::{Number, SkipNan};
use crate::quantile::{Linear, Method, Rounded};
use crate::verify::data::Random;
use crate::{Extreme, reference};

const FRACTIONS: [f64; 5] = [0.5, 0.0, 0.313, 0.9, 1.0];

/// The axis is the middle one: rows where the last size is 1, and otherwise columns.
type Shape = [usize; 3];

pub(super) const SHORT_LINES: [Shape; 4] = [[150, 3, 1], [19, 100, 1], [3, 1025, 1], [2, 33, 9]];
pub(super) const LONG_LINES: [Shape; 2] = [[3, 33_001, 1], [1, 9001, 2]];

fn middle_axis(shape: Shape) -> Axis {
    Axis::new(&shape.map(|size| size as u64), 1)
}

/// The elements of each line along the middle axis.
fn lines<T: Copy>(values: &[T], [outer, len, inner]: Shape) -> impl Iterator<Item = Vec<T>> {
    (0..outer * inner)
        .map(move |line| (0..len).map(|i| values[(line / inner * len + i) * inner + line % inner]).collect())
}

impl Trial {
    pub(super) async fn quantiles<T: Number, M: Method<T> + Copy>(
        &mut self,
        method: M,
        make: fn(&mut Random) -> T,
    ) -> Result<(), Stop> {
        // No integers have no quantile.
        for case in self.cases().into_iter().filter(|case| case.len > 0) {
            let values = case.keys(&mut self.random, make);
            let got = self.gpu.quantiles(method, &values, &FRACTIONS).await?;
            self.same_bits(&case.to_string(), &got, &reference::quantiles(method, &values, &FRACTIONS)?)?;
        }
        Ok(())
    }

    pub(super) async fn quantiles_of_lines(&mut self, shapes: &[Shape]) -> Result<(), Stop> {
        for &shape in shapes {
            // Each line has another number of NaNs, and so other ranks.
            let values = self.random.many(shape.iter().product(), Random::awkward_float);
            let got = self.gpu.quantiles_axis(SkipNan(Linear), &values, &middle_axis(shape), &FRACTIONS).await?;
            let by_line = lines(&values, shape).map(|line| reference::quantiles(SkipNan(Linear), &line, &FRACTIONS));
            let by_line = by_line.collect::<crate::Result<Vec<Vec<f32>>>>()?;
            let expected: Vec<f32> =
                (0..FRACTIONS.len()).flat_map(|i| by_line.iter().map(move |line| line[i])).collect();
            self.same_bits(&format!("the middle axis of {shape:?}"), &got, &expected)?;
        }
        Ok(())
    }

    pub(super) async fn quantiles_of_channels(&mut self) -> Result<(), Stop> {
        let (texture, texels) = self.half_float_texture()?;
        let quantiles = self.gpu.context().quantiles::<f32, _>(Rounded::Nearest).texture().compile_lazily()?;
        for (rectangle @ (origin, size), channel) in RECTANGLES.into_iter().zip([2, 0, 3]) {
            let output = self.gpu.allocate(FRACTIONS.len() as u64)?;
            let input = Texture::new(&texture).rect(origin, size).channel(channel);
            self.gpu.run(&quantiles.bind(input, &FRACTIONS, &output)?).await?;
            let got = self.gpu.read(output).await?;
            let values: Vec<f32> = inside(&texels, rectangle).iter().map(|texel| texel[channel as usize]).collect();
            let case = format!("channel {channel} of {}", describe_rectangle(rectangle));
            self.same_bits(&case, &got, &reference::quantiles(Rounded::Nearest, &values, &FRACTIONS)?)?;
        }
        Ok(())
    }

    /// Takes `k`, or all of an input that is shorter.
    pub(super) async fn top<T: Number>(
        &mut self,
        extreme: Extreme,
        k: u32,
        make: fn(&mut Random) -> T,
    ) -> Result<(), Stop> {
        for case in self.cases() {
            let (values, k) = (case.keys(&mut self.random, make), k.min(case.len as u32));
            let (got, expected) = (self.gpu.top(extreme, &values, k).await?, reference::top(extreme, &values, k)?);
            self.same(&format!("the positions of the top {k} of {case}"), &got.positions, &expected.positions)?;
            self.same_bits(&format!("the top {k} of {case}"), &got.values, &expected.values)?;
        }
        Ok(())
    }

    pub(super) async fn top_of_lines(&mut self, shapes: &[Shape]) -> Result<(), Stop> {
        for &shape @ [outer, len, inner] in shapes {
            // Each value comes about four times in a line, so the cut falls among equals.
            let values = self.random.many(outer * len * inner, |random| random.below(len / 4 + 2) as f32 - 9.0);
            for k in [2, 50, 300].into_iter().filter(|&k| k <= len) {
                let got = self.gpu.top_axis(Extreme::Greatest, &values, &middle_axis(shape), k as u32).await?;
                let case = format!("the top {k} along the middle axis of {shape:?}");
                let (mut best, mut positions) = (vec![0.0; outer * k * inner], vec![0; outer * k * inner]);
                for (number, line) in lines(&values, shape).enumerate() {
                    let top = reference::top(Extreme::Greatest, &line, k as u32)?;
                    for i in 0..k {
                        let place = (number / inner * k + i) * inner + number % inner;
                        (best[place], positions[place]) = (top.values[i], top.positions[i]);
                    }
                }
                self.same(&format!("the positions of {case}"), &got.positions, &positions)?;
                self.same_bits(&case, &got.values, &best)?;
            }
        }
        Ok(())
    }
}
