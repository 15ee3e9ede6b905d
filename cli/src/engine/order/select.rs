//! Quantiles of a line that no batch holds, on the CPU. Each pass counts the next digit of the values that may still
//! be the wanted ones, which are two for each fraction.

use super::backend::{Backend, Passes};
use super::question::{Method, Quantiles};
use crate::dtype::Dtype;
use crate::ordinal::Ordinals;
use std::collections::BTreeMap;
use wgpu_reduce::{Error, Result};

const DIGIT_BITS: u32 = 11;

pub struct Select {
    ordinals: Ordinals,
    quantiles: Quantiles,
    /// Gives each result from its two values.
    reference: Backend,
    /// How many low bits of the wanted ordinals are not known yet.
    open_bits: u32,
    /// For the known bits of each wanted value, how many values with those bits have each next digit.
    counts: BTreeMap<u64, Vec<u64>>,
    has_nan: bool,
    /// Empty until the first pass has counted the values.
    wanted: Vec<Wanted>,
    /// How far each quantile lies from its first value to its second.
    shares: Vec<f64>,
}

struct Wanted {
    known: u64,
    /// Its place among the values that begin with those bits.
    rank: u64,
}

impl Select {
    pub fn new(dtype: Dtype, quantiles: Quantiles) -> Self {
        let (ordinals, open_bits) = (Ordinals::new(dtype), 8 * dtype.size() as u32);
        let counts = BTreeMap::from([(0, vec![0; 1 << DIGIT_BITS])]);
        Self {
            ordinals,
            quantiles,
            reference: Backend { gpu: None, dtype },
            open_bits,
            counts,
            has_nan: false,
            wanted: Vec::new(),
            shares: Vec::new(),
        }
    }

    fn choose_ranks(&mut self, count: u64) {
        for fraction in &self.quantiles.fractions {
            let place = fraction * (count - 1) as f64;
            let ranks = match self.quantiles.method {
                Method::Linear => [place.floor(), place.ceil()],
                Method::Lower => [place.floor(); 2],
                Method::Higher => [place.ceil(); 2],
                Method::Nearest => [place.round_ties_even(); 2],
            };
            self.wanted.extend(ranks.map(|rank| Wanted { known: 0, rank: rank as u64 }));
            self.shares.push(place.fract());
        }
    }

    /// The quantiles at `fractions` of a few values.
    fn among(&self, ordinals: &[u64], fractions: &[f64]) -> Result<Vec<u8>> {
        let quantiles = Quantiles { fractions: fractions.to_vec(), ..self.quantiles };
        self.reference.quantiles(&self.ordinals.to_values(ordinals), &[1, ordinals.len() as u64, 1], &quantiles)
    }
}

impl Passes for Select {
    fn feed(&mut self, values: &[u8]) -> Result<()> {
        let (below_digit, nan) = (self.open_bits.saturating_sub(DIGIT_BITS), self.ordinals.nan());
        let open = u64::MAX >> (64 - self.open_bits);
        for ordinal in values.chunks(1 << 12).flat_map(|values| self.ordinals.of_values(values)) {
            if Some(ordinal) == nan {
                self.has_nan = true;
            } else if let Some(counts) = self.counts.get_mut(&(ordinal & !open)) {
                counts[((ordinal & open) >> below_digit) as usize] += 1;
            }
        }
        Ok(())
    }

    fn end_pass(&mut self) -> Result<Option<Vec<u8>>> {
        if self.wanted.is_empty() {
            let count = self.counts[&0].iter().sum();
            if count == 0 || self.has_nan && !self.quantiles.skip_nan {
                return self.among(self.ordinals.nan().as_slice(), &self.quantiles.fractions).map(Some);
            }
            self.choose_ranks(count);
        }
        self.open_bits = self.open_bits.saturating_sub(DIGIT_BITS);
        for Wanted { known, rank } in &mut self.wanted {
            let mut passes = |&count: &u64| rank.checked_sub(count).map(|rest| *rank = rest).is_some();
            let digit = self.counts[known].iter().position(|count| !passes(count));
            let changed = || Error::Invalid("the input changed while it was being read; run this again".into());
            *known |= (digit.ok_or_else(changed)? as u64) << self.open_bits;
        }
        if self.open_bits > 0 {
            self.counts = self.wanted.iter().map(|wanted| (wanted.known, vec![0; 1 << DIGIT_BITS])).collect();
            return Ok(None);
        }
        let pairs = self.wanted.chunks_exact(2).zip(&self.shares);
        let results = pairs.map(|(pair, &share)| self.among(&[pair[0].known, pair[1].known], &[share]));
        Ok(Some(results.collect::<Result<Vec<_>>>()?.concat()))
    }
}
