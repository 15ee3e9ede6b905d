//! What the host can check of a shape: the axes of an array, and the offsets of segments.

use crate::{Error, Result};

/// What the lines along some axes of an array come to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counts {
    pub elements: u64,
    pub lines: u64,
    pub length: u64,
}

impl Counts {
    pub fn of(shape: &[u64], axes: &[usize]) -> Result<Self> {
        if let Some(axis) = axes.iter().find(|&&axis| axis >= shape.len()) {
            return Err(Error::Invalid(format!("the shape {shape:?} has no axis {axis}; axes count from 0")));
        }
        if let Some(twice) = (0..axes.len()).find(|&i| axes[..i].contains(&axes[i])) {
            return Err(Error::Invalid(format!("axis {} is named twice; name each once", axes[twice])));
        }
        // With a 0 in the shape the other sizes must still multiply.
        let bounded =
            shape.iter().try_fold(1u64, |product, &size| product.checked_mul(size.max(1))).is_some_and(|n| n < 1 << 48);
        let product = |is_along| (0..shape.len()).filter(|d| axes.contains(d) == is_along).map(|d| shape[d]).product();
        match bounded.then(|| (product(false), product(true))) {
            Some((lines, length)) if u64::max(lines, length) < u32::MAX.into() => {
                Ok(Self { elements: lines * length, lines, length })
            }
            _ => Err(Error::Unsupported(format!(
                "the shape {shape:?} is too large; keep the lines, and the elements of each, below 2³² - 1"
            ))),
        }
    }

    /// The same, for an array that `len` host values are to fill.
    pub fn filled_by(shape: &[u64], axes: &[usize], len: u64) -> Result<Self> {
        let counts = Self::of(shape, axes)?;
        if counts.elements == len {
            return Ok(counts);
        }
        Err(Error::Range(format!(
            "the shape {shape:?} has {} elements but there are {len} values; make them agree",
            counts.elements
        )))
    }
}

pub(crate) fn check_offsets(offsets: &[u32], len: u64) -> Result<()> {
    check_ends(offsets, len, "elements")
}

/// The same, where they count rows of `width` elements.
pub(crate) fn check_row_offsets(offsets: &[u32], width: u32, len: u64) -> Result<()> {
    check_width(width)?;
    if !len.is_multiple_of(width.into()) {
        return Err(Error::Range(format!("{len} values do not fill rows of {width}; give whole rows")));
    }
    check_ends(offsets, len / u64::from(width), "rows")
}

/// Refuses valid offsets that leave some elements out of a scan or a sort.
pub(crate) fn check_covering(offsets: &[u32], len: u64) -> Result<()> {
    if offsets[0] == 0 && u64::from(offsets[offsets.len() - 1]) == len {
        return Ok(());
    }
    Err(Error::Invalid(format!("there is a result for every element; let the offsets run from 0 to {len}")))
}

pub(crate) fn check_width(width: u32) -> Result<()> {
    if width > 0 { Ok(()) } else { Err(Error::Invalid("rows cannot have a width of 0; give at least 1".into())) }
}

fn check_ends(offsets: &[u32], len: u64, units: &str) -> Result<()> {
    let Some(&last) = offsets.last() else {
        return Err(Error::Invalid("there are no offsets; give one more than there are segments".into()));
    };
    if let Some(i) = offsets.windows(2).position(|pair| pair[0] > pair[1]) {
        let (high, low) = (offsets[i], offsets[i + 1]);
        return Err(Error::Invalid(format!("offset {i} is {high} and the next is {low}; offsets must not descend")));
    }
    if u64::from(last) > len {
        return Err(Error::Invalid(format!("the last offset is {last} but the input has {len} {units}; lower it")));
    }
    Ok(())
}

pub(crate) fn check_one_each(what: &str, given: usize, len: u64) -> Result<()> {
    if given as u64 == len {
        return Ok(());
    }
    Err(Error::Range(format!("there are {given} {what} for {len} elements; give one for each")))
}

pub(crate) fn check_k(k: u32, len: u64) -> Result<()> {
    if u64::from(k) <= len {
        return Ok(());
    }
    Err(Error::Range(format!("the top {k} cannot be taken from {len} elements; lower k to {len} or less")))
}

/// For keys of `size` bytes.
pub(crate) fn check_key_bits(bits: &std::ops::Range<u32>, size: u32) -> Result<()> {
    if bits.start <= bits.end && bits.end <= 8 * size {
        return Ok(());
    }
    Err(Error::Invalid(format!("the keys have no bits {bits:?}; give a range within 0..{}", 8 * size)))
}
