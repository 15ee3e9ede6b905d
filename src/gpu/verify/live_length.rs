//! The check of a reduce whose length is read on the GPU.

use super::super::Slice;
use super::super::runtime::guarded;
use super::check::*;
use super::trial::{Stop, Trial};
use crate::verify::data::Random;
use crate::verify::probes::Hash;
use crate::{Result, reference};

pub(super) fn checks() -> Vec<Check> {
    vec![fixed_tree("live-length", OWN, BOTH).run(|t| Box::pin(reduce(t)))]
}

pub(super) fn set_length(trial: &Trial, len: &Slice<u32>, live: u32) -> Result<()> {
    guarded(trial.gpu.device(), || {
        trial.gpu.queue().write_buffer(len.buffer(), 0, &live.to_le_bytes());
        Ok(())
    })
}

async fn reduce(trial: &mut Trial) -> Result<(), Stop> {
    let values = trial.values(Random::word);
    let (len, output) = (trial.gpu.allocate::<u32>(1)?, trial.gpu.allocate(1)?);
    let reduce = trial.gpu.context().reduce(Hash).compile_lazily()?;
    let plan = reduce.bind(trial.gpu.upload(&values)?.len_from(&len), &output)?;
    for live in trial.spans(1).into_iter().map(|span| span.1 as u32).chain([u32::MAX, 0]) {
        set_length(trial, &len, live)?;
        trial.gpu.run(&plan).await?;
        let got = trial.gpu.read(&output).await?;
        let expected = reference::reduce(Hash, &values[..values.len().min(live as usize)]);
        trial.same(&format!("a length of {live}"), &got, &[expected])?;
    }
    Ok(())
}
