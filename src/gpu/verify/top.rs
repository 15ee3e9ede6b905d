//! Checks of top-k, against a full sort.

use super::super::Axis;
use super::check::*;
use super::lines::{LONG_LINES, SHORT_LINES, Shape, elements};
use super::trial::{Stop, Trial};
use crate::Extreme::{self, Greatest, GreatestSkipNan, Least};
use crate::op::Number;
use crate::reference;
use crate::verify::data::Random;

pub(super) fn checks() -> Vec<Check> {
    vec![
        // The greatest of the awkward floats are all NaNs, of either sign, which tie.
        exact("top/few", HARDWARE, MOST)
            .run(|t| Box::pin(top(t, Greatest, 100, Random::awkward_float)))
            .run(|t| Box::pin(top(t, Greatest, 100, Random::float))),
        exact("top/many", NONE, BOTH)
            .run(|t| Box::pin(top(t, GreatestSkipNan, 257, Random::float)))
            .run(|t| Box::pin(top(t, GreatestSkipNan, 15_000, Random::awkward_float))),
        exact("top/64-bit", NONE, BOTH).run(|t| Box::pin(top(t, Least, 100, Random::awkward_long))),
        exact("top/short-rows", NONE, BOTH).run(|t| Box::pin(of_lines(t, SHORT_LINES))),
        exact("top/long-rows", NONE, BOTH).run(|t| Box::pin(of_lines(t, LONG_LINES))),
    ]
}

/// Takes `k`, or all of an input that is shorter.
async fn top<T: Number>(trial: &mut Trial, extreme: Extreme, k: u32, make: fn(&mut Random) -> T) -> Result<(), Stop> {
    for case in trial.cases() {
        let (values, k) = (case.keys(&mut trial.random, make), k.min(case.len as u32));
        let (got, expected) = (trial.gpu.top(extreme, &values, k).await?, reference::top(extreme, &values, k)?);
        trial.same(&format!("the positions of the top {k} of {case}"), &got.positions, &expected.positions)?;
        trial.same_bits(&format!("the top {k} of {case}"), &got.values, &expected.values)?;
    }
    Ok(())
}

async fn of_lines(trial: &mut Trial, shapes: &[Shape]) -> Result<(), Stop> {
    for &shape @ [_, len, _] in shapes {
        // Each value comes about four times in a line, so the cut falls among equals.
        let values = trial.random.many(elements(shape), |random| random.below(len as usize / 4 + 2) as f32 - 9.0);
        for k in [2, 50, 300].into_iter().filter(|&k| k <= len) {
            let got = trial.gpu.top_axis(Greatest, &values, &Axis::new(&shape, 1), k as u32).await?;
            let case = format!("the top {k} along the middle axis of {shape:?}");
            let expected = reference::top_axis(Greatest, &values, &shape, 1, k as u32)?;
            trial.same(&format!("the positions of {case}"), &got.positions, &expected.positions)?;
            trial.same_bits(&case, &got.values, &expected.values)?;
        }
    }
    Ok(())
}
