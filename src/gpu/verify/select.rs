//! Checks of the select.

use super::check::{Setup::*, *};
use super::trial::{Stop, Trial, describe};
use crate::verify::data::Random;
use crate::verify::probes;

pub(super) fn checks() -> Vec<Check> {
    let full = &[Hardware, Software, Stalled];
    vec![
        exact("select", &[Own, Hardware], full).run(|t| Box::pin(select(t, probes::keep()))),
        exact("select/rounded", &[Stalled], full).run(|t| Box::pin(select(t, probes::keep_by_floats()))),
    ]
}

async fn select(trial: &mut Trial, (keep, twin): probes::Predicate) -> Result<(), Stop> {
    let values = trial.values(Random::word);
    for span in trial.spans(2) {
        let values = &values[span.0..][..span.1];
        let got = trial.gpu.select(keep.clone(), values).await?;
        trial.same(&describe(span), &got, &values.iter().copied().filter(twin).collect::<Vec<_>>())?;
    }
    Ok(())
}
