//! Quantiles in constant memory, by radix select.

use super::method::Method;
use super::values::{Values, layout_of};
use crate::numeric::fingerprint::Fingerprint;
use crate::quantile::check_fractions;
use crate::reference::{Ordinals, neighbours};
use crate::{Error, Result, Scalar};
use std::collections::BTreeMap;

const DIGIT_BITS: u32 = 11;

/// The CPU's twin of [`QuantileStream`](crate::QuantileStream): exact quantiles of values that can be fed more than
/// once, at most once for each byte of their type. A pass may bring them in any order, and is an error if it brings
/// others.
#[derive(Clone, Debug)]
pub struct QuantileStream {
    element: Scalar,
    method: Method,
    fractions: Vec<f64>,
    /// Two for each fraction, once the first pass has counted the values. Each pass finds their next digit.
    sought: Vec<Sought>,
    /// How many low bits of their ordinals are still unknown.
    open_bits: u32,
    /// For each prefix that is sought, a histogram of the next digit of the values that begin with it.
    histograms: BTreeMap<u64, Vec<u64>>,
    /// The count and the hash of this pass's values, and of the pass before.
    pass: (u64, Fingerprint),
    previous: Option<(u64, Fingerprint)>,
}

#[derive(Clone, Debug)]
struct Sought {
    /// The known bits of its ordinal.
    prefix: u64,
    /// Its place in the sorted order of the values that have that prefix.
    place: u64,
    /// How far the quantile lies from the first of its two values to the second.
    share: f64,
}

impl QuantileStream {
    /// Opens a stream for the quantile of such elements at each of `fractions`.
    pub fn new(element: Scalar, method: Method, fractions: &[f64]) -> Result<Self> {
        check_fractions(fractions)?;
        Ok(Self {
            element,
            method,
            fractions: fractions.to_vec(),
            sought: Vec::new(),
            open_bits: 8 * layout_of(element)?.size,
            histograms: [(0, vec![0; 1 << DIGIT_BITS])].into(),
            pass: Default::default(),
            previous: None,
        })
    }

    /// Adds `values` to this pass.
    pub fn feed(&mut self, values: Values) -> Result<()> {
        let (open, ordinals) = (u64::MAX >> (64 - self.check_open()?), Ordinals::new(self.element));
        let (bytes, below_digit) = (values.only(self.element)?, self.open_bits.saturating_sub(DIGIT_BITS));
        self.pass.0 += values.len() as u64;
        for bytes in bytes.chunks(1 << 12) {
            self.pass.1.add(bytes, self.element.size());
            for ordinal in ordinals.of_values(bytes).into_iter().filter(|&ordinal| Some(ordinal) != ordinals.nan()) {
                if let Some(histogram) = self.histograms.get_mut(&(ordinal & !open)) {
                    histogram[((ordinal & open) >> below_digit) as usize] += 1;
                }
            }
        }
        Ok(())
    }

    /// The quantiles, in the type that [`Method::result`] gives, or `None` if the values must be fed again.
    pub fn end_pass(&mut self) -> Result<Option<Vec<u8>>> {
        let (open_bits, pass) = (self.check_open()?, std::mem::take(&mut self.pass));
        let changed = || Error::Invalid("this pass had other values than the first; feed the same each time".into());
        // Unless a further pass is asked for below, the stream is closed.
        self.open_bits = 0;
        match self.previous.replace(pass) {
            Some(previous) if previous != pass => return Err(changed()),
            Some(_) => {}
            None => {
                let numbers: u64 = self.histograms[&0].iter().sum();
                if numbers == 0 || numbers < pass.0 && !self.method.0.skips_nan {
                    return self.among(Ordinals::new(self.element).nan().as_slice(), &self.fractions).map(Some);
                }
                for (places, share) in self.fractions.iter().map(|&q| neighbours(self.method.0, q, numbers)) {
                    self.sought.extend(places.map(|place| Sought { prefix: 0, place, share }));
                }
            }
        }
        let open_bits = open_bits.saturating_sub(DIGIT_BITS);
        for Sought { prefix, place, .. } in &mut self.sought {
            let mut is_beyond = |&count: &u64| place.checked_sub(count).map(|rest| *place = rest).is_some();
            let digit = self.histograms[prefix].iter().position(|count| !is_beyond(count)).ok_or_else(changed)?;
            *prefix |= (digit as u64) << open_bits;
        }
        if open_bits > 0 {
            self.histograms = self.sought.iter().map(|sought| (sought.prefix, vec![0; 1 << DIGIT_BITS])).collect();
            self.open_bits = open_bits;
            return Ok(None);
        }
        let results = self.sought.chunks(2).map(|two| self.among(&[two[0].prefix, two[1].prefix], &[two[0].share]));
        Ok(Some(results.collect::<Result<Vec<_>>>()?.concat()))
    }

    fn check_open(&self) -> Result<u32> {
        let closed = || Error::Invalid("this stream has given its quantiles or failed; start a new one".into());
        Some(self.open_bits).filter(|&bits| bits > 0).ok_or_else(closed)
    }

    /// The quantiles of the few values that have these ordinals.
    fn among(&self, ordinals: &[u64], fractions: &[f64]) -> Result<Vec<u8>> {
        let values = Ordinals::new(self.element).to_values(ordinals);
        self.method.quantiles(Values::new(self.element, &values), &[ordinals.len() as u64], &[0], fractions)
    }
}
