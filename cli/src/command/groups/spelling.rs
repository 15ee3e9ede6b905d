//! Puts keys that were read as text in order, and keeps their spelling.

use super::distinct::Distinct;
use super::texts::Texts;
use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use crate::formats::text::{Number, TextArgs, show};
use wgpu_reduce::reference::Ordinals;

/// What becomes of two spellings of one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Spellings {
    /// Each is a key, as versions and postcodes are
    Apart,
    /// They are one key, spelled as it first was
    Merged,
}

/// The distinct keys, and the place of each of `seen` among them.
pub fn arrange(seen: &Texts, args: &TextArgs, spellings: Option<Spellings>) -> Result<(Texts, Vec<u32>)> {
    let number = |id: u32| Number::guess(seen.get(id));
    // Keys that are all numbers or missing order as numbers, with the missing ones last.
    let magnitude = |id: u32| match number(id) {
        Some(number) => Some(Ordinals::new(Dtype::F64.scalar()).of_bits(number.value.to_bits()).min(u64::MAX - 1)),
        None => args.is_missing(seen.get(id)).then_some(u64::MAX),
    };
    let magnitudes: Vec<u64> = (0..seen.count()).map(magnitude).collect::<Option<_>>().unwrap_or_default();
    // Long whole numbers may round to one f64.
    let whole = |id: u32| magnitudes.first().and_then(|_| number(id)).map(|number| number.whole());
    let by_value = |a: u32, b: u32| {
        magnitudes.get(a as usize).cmp(&magnitudes.get(b as usize)).then_with(|| whole(a).cmp(&whole(b)))
    };
    let mut order: Vec<u32> = (0..seen.count()).collect();
    order.sort_unstable_by(|&a, &b| by_value(a, b).then_with(|| seen.get(a).cmp(seen.get(b))));

    let are_one = |&a: &u32, &b: &u32| {
        spellings != Some(Spellings::Apart) && !magnitudes.is_empty() && by_value(a, b).is_eq() && number(a).is_some()
    };
    let (mut distinct, mut places) = (Texts::default(), vec![0; order.len()]);
    for ids in order.chunk_by(are_one) {
        if let (None, &[a, b, ..]) = (spellings, ids) {
            let (a, b) = (show(seen.get(a)), show(seen.get(b)));
            refuse!("the keys {a} and {b} spell one number; add --spellings apart or --spellings merged");
        }
        ids.iter().for_each(|&id| places[id as usize] = distinct.count());
        distinct.push(seen.get(*ids.iter().min().expect("no chunk is empty")));
    }
    Ok((distinct, places))
}

/// Files and JSON hold the keys as numbers only if that loses nothing. So `3.10`, `007` and long serial numbers stay text.
pub fn typed(texts: Texts) -> Distinct {
    let bits = |key: &[u8], dtype| {
        let key = str::from_utf8(key).ok()?;
        match dtype {
            Dtype::I64 => key.parse::<i64>().ok().filter(|whole| whole.to_string() == key).map(i64::cast_unsigned),
            Dtype::U64 => key.parse::<u64>().ok().filter(|whole| whole.to_string() == key),
            _ => {
                let is_spelling = |value: &f64| {
                    [format!("{value}"), format!("{value:?}")].iter().any(|own| own.eq_ignore_ascii_case(key))
                };
                key.parse().ok().filter(is_spelling).map(f64::to_bits)
            }
        }
    };
    let as_numbers = |dtype| {
        let all: Option<Vec<[u8; 8]>> = texts.iter().map(|key| bits(key, dtype).map(u64::to_le_bytes)).collect();
        all.map(|all| (dtype, all.into_flattened()))
    };
    match [Dtype::I64, Dtype::U64, Dtype::F64].into_iter().find_map(as_numbers) {
        Some((dtype, bytes)) => Distinct::Numbers { dtype, bytes, spellings: Some(texts) },
        None => Distinct::Texts(texts),
    }
}
