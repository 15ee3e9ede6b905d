//! Checks of the streams.

use super::check::{Setup::*, *};
use super::trial::{Stop, Trial};
use crate::reference;
use crate::verify::data::Random;
use crate::verify::probes::Hash;

pub(super) fn checks() -> Vec<Check> {
    let small = &[SmallHardware, SmallSoftware];
    vec![
        fixed_tree("stream/reduce", &[SmallHardware], small).run(|t| Box::pin(reduce(t))),
        fixed_tree("stream/scan", OWN, small).run(|t| Box::pin(scan(t))),
    ]
}

/// Two streams take a part each, in portions, and one merges the other's state.
async fn reduce(trial: &mut Trial) -> Result<(), Stop> {
    let values = trial.values(Random::word);
    let reduce = trial.gpu.context().reduce(Hash).compile_lazily()?;
    let (head, tail) = values.split_at(1234);
    let (mut first, mut second) = (trial.gpu.reduce_stream(&reduce)?, trial.gpu.reduce_stream_at(&reduce, 1234)?);
    first.feed(head).await?;
    for portion in tail.chunks(9973) {
        second.feed(portion).await?;
    }
    first.merge(&second.state().await?).await?;
    trial.same("two merged streams", &[first.finish().await?], &[reference::reduce(Hash, &values)])
}

async fn scan(trial: &mut Trial) -> Result<(), Stop> {
    let values = trial.values(Random::word);
    let mut stream = trial.gpu.scan_stream(&trial.gpu.context().scan(Hash).compile_lazily()?)?;
    let mut got = Vec::new();
    for portion in values.chunks(9973) {
        got.extend(stream.feed(portion).await?);
    }
    got.extend(stream.finish().await?);
    trial.same("a stream", &got, &reference::scan(Hash, &values))
}
