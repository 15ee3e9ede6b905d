//! Checks of the sort, against a stable sort by comparison.

use super::super::Axis;
use super::check::{Setup::*, *};
use super::lines::{LONG_LINES, SHORT_LINES, elements};
use super::live_length::set_length;
use super::trial::{Stop, Trial};
use crate::Order::{self, Ascending, Descending};
use crate::op::{Number, Wgsl};
use crate::reference;
use crate::verify::cases::gather;
use crate::verify::data::Random;
use bytemuck::Pod;
use std::fmt::Debug;

const EVERY: Setups = &[Hardware, Software, NoSubgroups, SmallHardware, SmallSoftware, Stalled];

pub(super) fn checks() -> Vec<Check> {
    vec![
        exact("sort/pairs", HARDWARE, EVERY).run(|t| Box::pin(pairs(t))),
        exact("sort/keys", NONE, BOTH).run(|t| Box::pin(keys(t, |random| random.word() as i32, Ascending))),
        exact("sort/positions", NONE, BOTH).run(|t| Box::pin(positions(t, Random::awkward_float, Ascending))),
        exact("sort/descending", NONE, BOTH).run(|t| Box::pin(keys(t, Random::awkward_float, Descending))),
        exact("sort/64-bit", NONE, BOTH)
            .run(|t| Box::pin(keys(t, Random::awkward_long, Ascending)))
            .run(|t| Box::pin(positions(t, Random::awkward_double, Descending))),
        exact("sort/narrow", NONE, BOTH)
            .run(|t| Box::pin(keys(t, |random| random.word() as i8, Descending)))
            .run(|t| Box::pin(keys(t, Random::awkward_half, Ascending))),
        exact("sort/axis", HARDWARE, BOTH).run(|t| Box::pin(of_lines(t))),
        exact("sort/segments", NONE, BOTH).run(|t| Box::pin(of_segments(t))),
        exact("sort/in-place", NONE, BOTH).run(|t| Box::pin(in_place(t))),
        exact("sort/by-function", NONE, BOTH).run(|t| Box::pin(by_function(t))),
        exact("sort/bit-range", NONE, BOTH).run(|t| Box::pin(bit_ranges(t))),
        exact("sort/live-length", NONE, BOTH).run(|t| Box::pin(live_length(t))),
    ]
}

async fn keys<K>(trial: &mut Trial, make: fn(&mut Random) -> K, order: Order) -> Result<(), Stop>
where
    K: Number + Pod + Debug,
{
    for case in trial.cases() {
        let keys = case.keys(&mut trial.random, make);
        let got = trial.gpu.sort(&keys, order).await?;
        trial.same_bits(&case.to_string(), &got, &gather(&keys, &reference::argsort(&keys, order)))?;
    }
    Ok(())
}

async fn positions<K: Number>(trial: &mut Trial, make: fn(&mut Random) -> K, order: Order) -> Result<(), Stop> {
    for case in trial.cases() {
        let keys = case.keys(&mut trial.random, make);
        let got = trial.gpu.argsort(&keys, order).await?;
        trial.same(&case.to_string(), &got, &reference::argsort(&keys, order))?;
    }
    Ok(())
}

/// Where bindings are small, the longest inputs are cut to the most that a sort can take.
async fn pairs(trial: &mut Trial) -> Result<(), Stop> {
    let most = trial.gpu.context().platform().limits.binding_bytes / 4;
    for mut case in trial.cases() {
        case.len = most.min(case.len as u64) as usize;
        let (keys, values) = (case.keys(&mut trial.random, Random::word), trial.random.many(case.len, Random::word));
        let (got_keys, got_values) = trial.gpu.sort_pairs(&keys, &values, Ascending).await?;
        let positions = reference::argsort(&keys, Ascending);
        trial.same(&case.to_string(), &got_keys, &gather(&keys, &positions))?;
        trial.same(&format!("the values of {case}"), &got_values, &gather(&values, &positions))?;
    }
    Ok(())
}

async fn of_lines(trial: &mut Trial) -> Result<(), Stop> {
    for &shape in SHORT_LINES.iter().chain(LONG_LINES) {
        let keys = trial.random.many(elements(shape), |random| random.word() % 1000 * 0x0041_0101);
        let got = trial.gpu.argsort_axis(&keys, &Axis::new(&shape, 1), Descending).await?;
        trial.same(
            &format!("the middle axis of {shape:?}"),
            &got,
            &reference::argsort_axis(&keys, &shape, 1, Descending)?,
        )?;
    }
    Ok(())
}

async fn of_segments(trial: &mut Trial) -> Result<(), Stop> {
    for len in [10, 1000, trial.longest / 2] {
        let (keys, offsets) = (trial.random.many(len, Random::awkward_float), trial.random.offsets(len));
        let got = trial.gpu.argsort_segments(&keys, &offsets, Ascending).await?;
        let case = format!("{len} keys in {} segments", offsets.len() - 1);
        trial.same(&case, &got, &reference::argsort_segments(&keys, &offsets, Ascending)?)?;
    }
    Ok(())
}

/// These bits take an odd number of digits.
async fn in_place(trial: &mut Trial) -> Result<(), Stop> {
    let sort = trial.gpu.context().sort::<u64>().compile_lazily()?.bits(0..40);
    for len in [100, trial.longest / 2] {
        let (keys, values) =
            (trial.random.many(len, |random| random.long() >> 24), trial.random.many(len, Random::word));
        let slices = (trial.gpu.upload(&keys)?, trial.gpu.upload(&values)?);
        trial.gpu.run(&sort.bind_pairs_in_place::<u32>(&slices.0, &slices.1)?).await?;
        let (got, expected) = (
            (trial.gpu.read(slices.0).await?, trial.gpu.read(slices.1).await?),
            reference::sort_pairs(&keys, &values, Ascending)?,
        );
        trial.same(&format!("{len} keys"), &got.0, &expected.0)?;
        trial.same(&format!("{len} values"), &got.1, &expected.1)?;
    }
    Ok(())
}

async fn by_function(trial: &mut Trial) -> Result<(), Stop> {
    let words = trial.random.many(trial.longest / 2, Random::word);
    let key = Wgsl::new("bits", "fn key(x: u32) -> i32 { return i32(countOneBits(x)) - 16; }");
    let keys: Vec<i32> = words.iter().map(|word| word.count_ones() as i32 - 16).collect();
    let (got, expected) =
        (trial.gpu.sort_by(key, &words, Ascending).await?, reference::sort_pairs(&keys, &words, Ascending)?);
    trial.same("the keys", &got.0, &expected.0)?;
    trial.same("the elements", &got.1, &expected.1)
}

/// The other bits are random, so they show whether keys that tie in the range keep their order.
async fn bit_ranges(trial: &mut Trial) -> Result<(), Stop> {
    let keys = trial.random.many(trial.longest / 4, Random::word);
    let (input, sort) = (trial.gpu.upload(&keys)?, trial.gpu.context().sort::<u32>().compile_lazily()?);
    for bits in [0..8, 5..6, 3..20, 21..32] {
        let output = trial.gpu.allocate(keys.len() as u64)?;
        trial.gpu.run(&sort.bits(bits.clone()).bind(&input, &output)?).await?;
        let (got, mut expected) = (trial.gpu.read(output).await?, keys.clone());
        expected.sort_by_key(|key| key >> bits.start & ((1 << bits.len()) - 1));
        trial.same(&format!("the bits {bits:?}"), &got, &expected)?;
    }
    Ok(())
}

/// One plan serves lengths that rise and fall, so whatever a longer run leaves behind would show.
async fn live_length(trial: &mut Trial) -> Result<(), Stop> {
    let keys = trial.random.many(trial.longest / 2, Random::word);
    let (len, positions) = (trial.gpu.allocate::<u32>(1)?, trial.gpu.allocate(keys.len() as u64)?);
    let sort = trial.gpu.context().sort::<u32>().compile_lazily()?;
    let plan = sort.bind_positions(trial.gpu.upload(&keys)?.len_from(&len), &positions)?;
    for live in [1000, u32::MAX, 0, 16_385, 1, 4095] {
        set_length(trial, &len, live)?;
        trial.gpu.run(&plan).await?;
        let keys = &keys[..keys.len().min(live as usize)];
        let got = trial.gpu.read(positions.clone().len(keys.len() as u64)).await?;
        trial.same(&format!("a length of {live}"), &got, &reference::argsort(keys, Ascending))?;
    }
    Ok(())
}
