//! Checks of the map and the expansion.

use super::check::{Setup::*, *};
use super::trial::{Stop, Trial};
use crate::op::Position;
use crate::reference;
use crate::verify::data::Random;
use crate::verify::probes;

const SOME: Setups = &[Hardware, Software, SmallHardware];

pub(super) fn checks() -> Vec<Check> {
    vec![
        exact("map", OWN, SOME).run(|t| Box::pin(map(t))),
        exact("expand", HARDWARE, SOME).run(|t| Box::pin(expand(t))),
    ]
}

fn twin(x: u32, at: Position) -> [u32; 2] {
    [x.wrapping_mul(31).wrapping_add(at.index as u32), at.segment ^ (at.count as u32) << 16]
}

async fn map(trial: &mut Trial) -> Result<(), Stop> {
    for case in trial.cases() {
        let values = trial.random.many(case.len, Random::word);
        let got = trial.gpu.map::<u32, [u32; 2]>(probes::mixing(), &values).await?;
        trial.same(&format!("{} elements", case.len), &got, &reference::map(twin, &values))?;
    }
    let got = trial.gpu.map_indices::<[u32; 2]>(probes::mixing(), 5000).await?;
    trial.same("5000 indices", &got, &reference::map_indices(|i| twin(i, Position::new(i.into(), 0)), 5000))
}

async fn expand(trial: &mut Trial) -> Result<(), Stop> {
    // Even counts, one huge among small ones, and so many zeros that a workgroup cannot keep all its items' starts.
    for (items, rarity, huge) in [(1000, 1, 0), (3000, 2, 20_000), (30_000, 40, 0)] {
        let values = trial.random.many(items, Random::word);
        let mut counts = trial.random.many(items, |random| u32::from(random.below(rarity) == 0) * (random.word() % 8));
        counts[items / 3] = huge;
        let got = trial.gpu.expand::<u32, [u32; 2]>(probes::mixing(), &values, &counts).await?;
        trial.same(&format!("{items} items"), &got, &reference::expand(twin, &values, &counts)?)?;
    }
    Ok(())
}
