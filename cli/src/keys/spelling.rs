//! Decides whether keys that were read as text are numbers, and puts them in order.

use super::Distinct;
use crate::dtype::Dtype;
use crate::input::InputArgs;
use crate::input::text::{plain, show};
use crate::ordinal::Ordinals;
use crate::output;

/// The distinct keys, and the place of each of `seen` among them.
pub fn arrange(seen: Vec<String>, args: &InputArgs) -> (Distinct, Vec<u32>) {
    let as_numbers = |dtype| {
        let ordinal = |key: &String| Some(Ordinals::new(dtype).of_bits(number_bits(key, dtype)?));
        Some(Distinct::of_ordinals(dtype, &seen.iter().map(ordinal).collect::<Option<Vec<u64>>>()?))
    };
    let Some((distinct, places)) = [Dtype::I64, Dtype::U64, Dtype::F64].into_iter().find_map(as_numbers) else {
        return as_texts(seen, args);
    };
    let mut spellings = vec![None; distinct.count() as usize];
    let twins = seen.iter().zip(&places).find_map(|(key, &place)| Some((spellings[place as usize].replace(key)?, key)));
    if let Some((first, second)) = twins {
        let (name, first, second) = (args.name(), show(first), show(second));
        output::note(&format!("note: {name}: keys that are equal as numbers, as {first} and {second}, share a group"));
    }
    (distinct, places)
}

/// The key as a `dtype`, unless that would lose something of it, as of a postcode or a long serial number.
fn number_bits(key: &str, dtype: Dtype) -> Option<u64> {
    let digits = key.strip_prefix('-').unwrap_or(key).as_bytes();
    if matches!(digits, [b'+', ..] | [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    match dtype {
        Dtype::I64 => key.parse::<i64>().ok().map(i64::cast_unsigned),
        Dtype::U64 => key.parse().ok(),
        _ => {
            let number = key.parse::<f64>().ok()?;
            let may_be_rounded = digits.iter().all(u8::is_ascii_digit) && number.abs() >= 2f64.powi(53);
            let is_too_large = number.is_infinite() && digits.iter().any(u8::is_ascii_digit);
            (!may_be_rounded && !is_too_large).then_some(number.to_bits())
        }
    }
}

/// Keys that keep their spelling still order as numbers if all are numbers or missing. The missing ones come last.
fn as_texts(seen: Vec<String>, args: &InputArgs) -> (Distinct, Vec<u32>) {
    let magnitude = |key: &String| match plain(key).parse::<f64>() {
        // Long whole numbers may round to one f64.
        Ok(number) => Some((Ordinals::new(Dtype::F64).of_bits(number.to_bits()), key.parse::<i128>().ok())),
        Err(_) => (key.is_empty() || args.text.spells_missing(key)).then_some((u64::MAX, None)),
    };
    let magnitudes: Vec<_> = seen.iter().map(magnitude).collect::<Option<_>>().unwrap_or_default();
    let mut sorted: Vec<(String, usize)> = seen.into_iter().zip(0..).collect();
    sorted.sort_unstable_by(|a, b| magnitudes.get(a.1).cmp(&magnitudes.get(b.1)).then_with(|| a.cmp(b)));
    let mut places = vec![0; sorted.len()];
    sorted.iter().zip(0..).for_each(|((_, id), place)| places[*id] = place);
    (Distinct::Texts(sorted.into_iter().map(|(key, _)| key).collect()), places)
}
