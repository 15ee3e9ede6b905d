//! Checks of the binary searches.

use super::check::*;
use super::trial::{Stop, Trial};
use crate::op::Number;
use crate::verify::data::Random;
use crate::{Order, reference};
use bytemuck::Pod;

pub(super) fn checks() -> Vec<Check> {
    vec![
        exact("bounds/f32", OWN, BOTH).run(|t| Box::pin(queries(t, Random::awkward_float))),
        exact("bounds/i64", NONE, BOTH).run(|t| Box::pin(queries(t, Random::awkward_long))),
        exact("bounds/offsets", OWN, BOTH).run(|t| Box::pin(offsets(t))),
    ]
}

async fn queries<K: Number + Pod>(trial: &mut Trial, make: fn(&mut Random) -> K) -> Result<(), Stop> {
    for len in [0, 1, 1000, 20_001] {
        let keys = reference::sort(&trial.random.many(len, make), Order::Ascending);
        let queries = [&trial.random.many(700, make), &keys[len / 2..]].concat();
        let (lower, upper) =
            (trial.gpu.lower_bounds(&keys, &queries).await?, trial.gpu.upper_bounds(&keys, &queries).await?);
        trial.same(&format!("lower bounds in {len} keys"), &lower, &reference::lower_bounds(&keys, &queries))?;
        trial.same(&format!("upper bounds in {len} keys"), &upper, &reference::upper_bounds(&keys, &queries))?;
    }
    Ok(())
}

async fn offsets(trial: &mut Trial) -> Result<(), Stop> {
    for (len, count) in [(0, 3), (20_000, 100), (300, 5000)] {
        let keys = trial.random.many(len, |random| random.below(count + 20) as i32 - 10);
        let keys = reference::sort(&keys, Order::Ascending);
        let got = trial.gpu.key_offsets(&keys, count as u32).await?;
        trial.same(&format!("{count} offsets in {len} keys"), &got, &reference::key_offsets(&keys, count as u32))?;
    }
    Ok(())
}
