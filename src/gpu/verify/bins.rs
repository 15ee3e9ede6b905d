//! Checks of the reduces by bin and by key.

use super::trial::{Stop, Trial};
use crate::op::{Number, Twin};
use crate::verify::data::Random;
use crate::verify::probes::{self, Hash};
use crate::{Element, reference};
use bytemuck::Pod;
use std::fmt::Debug;

/// So few that they fit workgroup memory with any accumulator, and so many that they fit it with none.
const BIN_COUNTS: [u32; 2] = [7, 17_001];

impl Trial {
    pub(super) async fn bins<T, O>(&mut self, op: O, make: fn(&mut Random) -> T) -> Result<(), Stop>
    where
        T: Element,
        O: Twin<T, Output: Debug>,
    {
        for case in self.cases() {
            let values = self.random.many(case.len, make);
            for bins in BIN_COUNTS {
                // Some keys lie below the bins and some above.
                let keys = case.keys(&mut self.random, |random| random.below(bins as usize + 2) as i32 - 1);
                let got = self.gpu.reduce_bins(&op, &values, &keys, bins).await?;
                let expected = reference::reduce_bins(&op, &values, &keys, bins)?;
                self.same_bins(&format!("{case} in {bins} bins"), &got, &expected)?;
            }
        }
        Ok(())
    }

    pub(super) async fn bins_by_function<O: Twin<u32, Output: Debug>>(&mut self, op: O) -> Result<(), Stop> {
        let ((key, twin), bins) = (probes::key(), 300);
        for case in self.cases() {
            let values = case.keys(&mut self.random, Random::word);
            let got = self.gpu.reduce_bins_by(key.clone(), &op, &values, bins).await?;
            let keys: Vec<u32> = values.iter().zip(0..).map(|(&value, index)| twin(value, index)).collect();
            self.same_bins(&case.to_string(), &got, &reference::reduce_bins(&op, &values, &keys, bins)?)?;
        }
        Ok(())
    }

    pub(super) async fn groups<K: Number + Pod + Debug>(&mut self, make: fn(&mut Random) -> K) -> Result<(), Stop> {
        for case in self.cases() {
            let (keys, values) = (case.keys(&mut self.random, make), self.random.many(case.len, Random::word));
            let got = self.gpu.reduce_groups(Hash, &values, &keys).await?;
            let expected = reference::reduce_groups(Hash, &values, &keys)?;
            self.same_bits(&format!("the distinct ones of {case}"), &got.keys, &expected.keys)?;
            self.same(&format!("the groups of {case}"), &got.results, &expected.results)?;
        }
        Ok(())
    }
}
