//! Checks of quantiles, against a full sort.

use super::super::{Axis, Texture};
use super::check::*;
use super::lines::{LONG_LINES, SHORT_LINES, Shape, elements};
use super::texture::{RECTANGLES, describe_rectangle, half_float_texture, inside};
use super::trial::{Stop, Trial};
use crate::op::{Number, SkipNan};
use crate::quantile::{Linear, Method, Rounded};
use crate::reference;
use crate::verify::data::Random;

pub(super) fn checks() -> Vec<Check> {
    // These differ only in their lowest digit, so only the last round of counting tells them apart.
    let close = |random: &mut Random| f32::from_bits(0xc2c8_0000 | random.word() >> 24);
    // Short inputs have no NaN, and in long ones it propagates.
    let rare_nan = |random: &mut Random| if random.below(5000) == 0 { f32::NAN } else { random.float() };
    vec![
        exact("quantiles/linear", OWN, MOST)
            .run(|t| Box::pin(quantiles(t, SkipNan(Linear), Random::awkward_float)))
            .run(move |t| Box::pin(quantiles(t, SkipNan(Linear), close))),
        exact("quantiles/rounded", NONE, BOTH)
            .run(|t| Box::pin(quantiles(t, Rounded::Lower, |random| random.word() as i32)))
            .run(|t| Box::pin(quantiles(t, Rounded::Higher, |random| random.word() as u8)))
            .run(move |t| Box::pin(quantiles(t, Rounded::Nearest, rare_nan))),
        exact("quantiles/64-bit", NONE, BOTH)
            .run(|t| Box::pin(quantiles(t, SkipNan(Linear), Random::awkward_double)))
            .run(|t| Box::pin(quantiles(t, Linear, Random::awkward_long))),
        exact("quantiles/short-rows", NONE, BOTH).run(|t| Box::pin(of_lines(t, SHORT_LINES))),
        exact("quantiles/long-rows", NONE, BOTH).run(|t| Box::pin(of_lines(t, LONG_LINES))),
        exact("quantiles/sorted", NONE, BOTH).run(|t| Box::pin(by_sorting(t))),
        exact("quantiles/texture", NONE, BOTH).needs(Need::Textures).run(|t| Box::pin(of_channels(t))),
    ]
}

const FRACTIONS: [f64; 5] = [0.5, 0.0, 0.313, 0.9, 1.0];

async fn quantiles<T: Number, M: Method<T> + Copy>(
    trial: &mut Trial,
    method: M,
    make: fn(&mut Random) -> T,
) -> Result<(), Stop> {
    // An empty input of integers has no quantile.
    for case in trial.cases().into_iter().filter(|case| case.len > 0) {
        let values = case.keys(&mut trial.random, make);
        let got = trial.gpu.quantiles(method, &values, &FRACTIONS).await?;
        trial.same_bits(&case.to_string(), &got, &reference::quantiles(method, &values, &FRACTIONS)?)?;
    }
    Ok(())
}

async fn of_lines(trial: &mut Trial, shapes: &[Shape]) -> Result<(), Stop> {
    for &shape in shapes {
        // Lines differ in their numbers of NaNs, so a fraction falls at a different place in each.
        let values = trial.random.many(elements(shape), Random::awkward_float);
        let got = trial.gpu.quantiles_axis(SkipNan(Linear), &values, &Axis::new(&shape, 1), &FRACTIONS).await?;
        let expected = reference::quantiles_axis(SkipNan(Linear), &values, &shape, &[1], &FRACTIONS)?;
        trial.same_bits(&format!("the middle axis of {shape:?}"), &got, &expected)?;
    }
    Ok(())
}

/// Those of segments, and many of one line.
async fn by_sorting(trial: &mut Trial) -> Result<(), Stop> {
    let (len, method) = (trial.longest / 2, SkipNan(Linear));
    let (values, offsets) = (trial.random.many(len, Random::awkward_float), trial.random.offsets(len));
    let got = trial.gpu.quantiles_segments(method, &values, &offsets, &FRACTIONS).await?;
    trial.same_bits("segments", &got, &reference::quantiles_segments(method, &values, &offsets, &FRACTIONS)?)?;
    let percentiles: Vec<f64> = (0..=100).map(|percent| f64::from(percent) / 100.0).collect();
    let got = trial.gpu.quantiles(method, &values, &percentiles).await?;
    trial.same_bits("all percentiles", &got, &reference::quantiles(method, &values, &percentiles)?)
}

async fn of_channels(trial: &mut Trial) -> Result<(), Stop> {
    let (texture, texels) = half_float_texture(trial)?;
    let quantiles = trial.gpu.context().quantiles::<f32, _>(Rounded::Nearest).texture().compile_lazily()?;
    for (rectangle @ (origin, size), channel) in RECTANGLES.into_iter().zip([2, 0, 3]) {
        let output = trial.gpu.allocate(FRACTIONS.len() as u64)?;
        let input = Texture::new(&texture).rect(origin, size).channel(channel);
        trial.gpu.run(&quantiles.bind(input, &FRACTIONS, &output)?).await?;
        let got = trial.gpu.read(output).await?;
        let values: Vec<f32> = inside(&texels, rectangle).iter().map(|texel| texel[channel as usize]).collect();
        let case = format!("channel {channel} of {}", describe_rectangle(rectangle));
        trial.same_bits(&case, &got, &reference::quantiles(Rounded::Nearest, &values, &FRACTIONS)?)?;
    }
    Ok(())
}
