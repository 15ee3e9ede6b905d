//! Checks of the reduces by bin and by key.

use super::check::*;
use super::trial::{Stop, Trial};
use crate::op::{Exact, MinMax, Number, Sum, Twin, Wide};
use crate::verify::data::Random;
use crate::verify::probes::{self, Hash};
use crate::{Element, reference};
use bytemuck::Pod;
use std::fmt::Debug;

pub(super) fn checks() -> Vec<Check> {
    vec![
        fixed_tree("bins/hash", OWN, BOTH).run(|t| Box::pin(bins(t, Hash, Random::word))),
        // Terms of like size and either sign carry and borrow between the accumulator's words. Those of any size reach
        // every word.
        exact("bins/f32/exact", HARDWARE, MOST)
            .run(|t| Box::pin(bins(t, Exact(Sum), Random::float)))
            .run(|t| Box::pin(bins(t, Exact(Sum), Random::float_of_any_size))),
        fixed_tree("bins/f32", NONE, BOTH)
            .needs(Need::RoundingToNearest)
            .run(|t| Box::pin(bins(t, Sum, Random::float))),
        exact("bins/integers", NONE, BOTH)
            .run(|t| Box::pin(bins(t, Wide(Sum), |random| random.word() as i32)))
            .run(|t| Box::pin(bins(t, MinMax, |random| random.word() as i32))),
        // The sum is binned by atomics, and the hash through a sort.
        fixed_tree("bins/key-function", NONE, BOTH)
            .run(|t| Box::pin(by_function(t, Sum)))
            .run(|t| Box::pin(by_function(t, Hash))),
        fixed_tree("groups/32-bit", NONE, BOTH).run(|t| Box::pin(groups(t, Random::awkward_float))),
        fixed_tree("groups/64-bit", NONE, BOTH).run(|t| Box::pin(groups(t, Random::awkward_long))),
    ]
}

/// The first number of bins fits workgroup memory with any accumulator, and the second with none.
const BIN_COUNTS: [u32; 2] = [7, 17_001];

async fn bins<T, O>(trial: &mut Trial, op: O, make: fn(&mut Random) -> T) -> Result<(), Stop>
where
    T: Element,
    O: Twin<T, Output: Debug>,
{
    for case in trial.cases() {
        let values = trial.random.many(case.len, make);
        for bins in BIN_COUNTS {
            // Some keys lie below the bins and some above.
            let keys = case.keys(&mut trial.random, |random| random.below(bins as usize + 2) as i32 - 1);
            let got = trial.gpu.reduce_bins(&op, &values, &keys, bins).await?;
            let expected = reference::reduce_bins(&op, &values, &keys, bins)?;
            trial.same_bins(&format!("{case} in {bins} bins"), &got, &expected)?;
        }
    }
    Ok(())
}

async fn by_function<O: Twin<u32, Output: Debug>>(trial: &mut Trial, op: O) -> Result<(), Stop> {
    let ((key, twin), bins) = (probes::key(), 300);
    for case in trial.cases() {
        let values = case.keys(&mut trial.random, Random::word);
        let got = trial.gpu.reduce_bins_by(key.clone(), &op, &values, bins).await?;
        let keys: Vec<u32> = values.iter().zip(0..).map(|(&value, index)| twin(value, index)).collect();
        trial.same_bins(&case.to_string(), &got, &reference::reduce_bins(&op, &values, &keys, bins)?)?;
    }
    Ok(())
}

async fn groups<K: Number + Pod + Debug>(trial: &mut Trial, make: fn(&mut Random) -> K) -> Result<(), Stop> {
    for case in trial.cases() {
        let (keys, values) = (case.keys(&mut trial.random, make), trial.random.many(case.len, Random::word));
        let got = trial.gpu.reduce_groups(Hash, &values, &keys).await?;
        let expected = reference::reduce_groups(Hash, &values, &keys)?;
        trial.same_bits(&format!("the distinct ones of {case}"), &got.keys, &expected.keys)?;
        trial.same(&format!("the groups of {case}"), &got.results, &expected.results)?;
    }
    Ok(())
}
