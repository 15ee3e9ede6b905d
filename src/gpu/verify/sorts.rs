//! Checks of the sort, against a stable sort by comparison.

use super::trial::{Stop, Trial};
use crate::op::Number;
use crate::verify::data::Random;
use crate::verify::keyed::gather;
use crate::{Order, reference};
use bytemuck::Pod;
use std::fmt::Debug;

impl Trial {
    pub(super) async fn sort_keys<K>(&mut self, make: fn(&mut Random) -> K, order: Order) -> Result<(), Stop>
    where
        K: Number + Pod + Debug,
    {
        for case in self.cases() {
            let keys = case.keys(&mut self.random, make);
            let got = self.gpu.sort(&keys, order).await?;
            self.same_bits(&case.to_string(), &got, &gather(&keys, &reference::argsort(&keys, order)))?;
        }
        Ok(())
    }

    pub(super) async fn sort_positions<K: Number>(
        &mut self,
        make: fn(&mut Random) -> K,
        order: Order,
    ) -> Result<(), Stop> {
        for case in self.cases() {
            let keys = case.keys(&mut self.random, make);
            let got = self.gpu.argsort(&keys, order).await?;
            self.same(&case.to_string(), &got, &reference::argsort(&keys, order))?;
        }
        Ok(())
    }

    /// Where bindings are small, the longest inputs are cut to the most that a sort can take.
    pub(super) async fn sort_pairs(&mut self) -> Result<(), Stop> {
        let most = self.gpu.context().platform().limits.binding_bytes / 4;
        for mut case in self.cases() {
            case.len = most.min(case.len as u64) as usize;
            let (keys, values) = (case.keys(&mut self.random, Random::word), self.random.many(case.len, Random::word));
            let (got_keys, got_values) = self.gpu.sort_pairs(&keys, &values, Order::Ascending).await?;
            let positions = reference::argsort(&keys, Order::Ascending);
            self.same(&case.to_string(), &got_keys, &gather(&keys, &positions))?;
            self.same(&format!("the values of {case}"), &got_values, &gather(&values, &positions))?;
        }
        Ok(())
    }

    /// The other bits are random, so they show whether keys that tie in the range keep their order.
    pub(super) async fn sort_bits(&mut self) -> Result<(), Stop> {
        let keys = self.random.many(self.longest / 4, Random::word);
        let (input, sort) = (self.gpu.upload(&keys)?, self.gpu.context().sort::<u32>().compile_lazily()?);
        for bits in [0..8, 5..6, 3..20, 21..32] {
            let output = self.gpu.allocate(keys.len() as u64)?;
            self.gpu.run(&sort.bits(bits.clone()).bind(&input, &output)?).await?;
            let (got, mut expected) = (self.gpu.read(output).await?, keys.clone());
            expected.sort_by_key(|key| key >> bits.start & ((1 << bits.len()) - 1));
            self.same(&format!("the bits {bits:?}"), &got, &expected)?;
        }
        Ok(())
    }

    /// One plan serves lengths that rise and fall, so whatever a longer run leaves behind would show.
    pub(super) async fn sort_live_length(&mut self) -> Result<(), Stop> {
        let keys = self.random.many(self.longest / 2, Random::word);
        let (len, positions) = (self.gpu.allocate::<u32>(1)?, self.gpu.allocate(keys.len() as u64)?);
        let sort = self.gpu.context().sort::<u32>().compile_lazily()?;
        let plan = sort.bind_positions(self.gpu.upload(&keys)?.len_from(&len), &positions)?;
        for live in [1000, u32::MAX, 0, 16_385, 1, 4095] {
            self.set_length(&len, live)?;
            self.gpu.run(&plan).await?;
            let keys = &keys[..keys.len().min(live as usize)];
            let got = self.gpu.read(positions.clone().len(keys.len() as u64)).await?;
            self.same(&format!("a length of {live}"), &got, &reference::argsort(keys, Order::Ascending))?;
        }
        Ok(())
    }
}
