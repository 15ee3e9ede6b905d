//! The data that workloads share, made and uploaded when the first one needs it.

use crate::data;
use bytemuck::cast;
use std::cell::OnceCell;
use std::rc::Rc;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::Word;
use wgpu_reduce::{Error, Result, Slice};

/// Enough for one row of 16, and few enough for `u32` offsets.
const ELEMENTS: std::ops::RangeInclusive<u64> = 16..=1 << 30;
/// The bins of the rows that have a fixed number of them.
pub(crate) const BINS: u32 = 256;

fn most_elements(gpu: &Gpu) -> u64 {
    (gpu.device().limits().max_buffer_size / 16 * 4).min(*ELEMENTS.end())
}

/// 256 MiB, which outgrows a GPU's cache, or on a software adapter 64 MiB, which keeps the run short.
pub fn default_elements(gpu: &Gpu) -> u64 {
    most_elements(gpu).min(if gpu.context().is_software() { 1 << 24 } else { 1 << 26 })
}

/// How keys or values are distributed. All but `Random` provoke contention or slow paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Independent draws.
    Random,
    /// One value throughout.
    Equal,
    /// Random, in ascending order.
    Sorted,
    /// Random in the last 8 bits, and otherwise equal.
    LastBits,
}

/// The same values on the host and on the device.
#[derive(Clone)]
pub(crate) struct Resident<T> {
    pub host: Rc<Vec<T>>,
    pub device: Slice<T>,
}

/// A device, and inputs of one length on it.
pub struct Inputs {
    pub(crate) gpu: Gpu,
    pub(crate) elements: u64,
    words: OnceCell<Resident<u32>>,
    normal: OnceCell<Resident<f32>>,
    whole_numbers: OnceCell<Resident<f32>>,
    bin_keys: OnceCell<Resident<u32>>,
}

impl Inputs {
    /// Inputs of `elements` 32-bit values each.
    pub fn new(gpu: &Gpu, elements: u64) -> Result<Self> {
        let (least, most) = (*ELEMENTS.start(), most_elements(gpu));
        if !(least..=most).contains(&elements) {
            return Err(Error::Invalid(format!(
                "a benchmark cannot have {elements} elements; on this adapter give it {least} to {most}"
            )));
        }
        let (words, normal, whole_numbers, bin_keys) = Default::default();
        Ok(Self { gpu: gpu.clone(), elements, words, normal, whole_numbers, bin_keys })
    }

    pub(crate) fn words(&self) -> Result<&Resident<u32>> {
        self.shared(&self.words, data::words)
    }

    pub(crate) fn normal(&self) -> Result<&Resident<f32>> {
        self.shared(&self.normal, data::normal)
    }

    pub(crate) fn whole_numbers(&self) -> Result<&Resident<f32>> {
        self.shared(&self.whole_numbers, data::whole_numbers)
    }

    pub(crate) fn bin_keys(&self) -> Result<&Resident<u32>> {
        self.shared(&self.bin_keys, |len| data::keys(len, BINS))
    }

    /// Values of `pattern`, made from the 32-bit numbers in `random`.
    pub(crate) fn patterned<T: Word>(&self, random: &Resident<T>, pattern: Pattern) -> Result<Resident<T>> {
        let first = random.host[0];
        let near_first = |&value: &T| cast::<u32, T>(cast::<T, u32>(first) & !0xff | cast::<T, u32>(value) & 0xff);
        match pattern {
            Pattern::Random => Ok(random.clone()),
            Pattern::Equal => self.resident(|len| vec![first; len]),
            Pattern::LastBits => self.resident(|_| random.host.iter().map(near_first).collect()),
            Pattern::Sorted => self.resident(|_| {
                let mut values = random.host.to_vec();
                values.sort_unstable_by(|a, b| a.partial_cmp(b).expect("no input holds a NaN"));
                values
            }),
        }
    }

    pub(crate) fn resident<T: Word>(&self, make: impl FnOnce(usize) -> Vec<T>) -> Result<Resident<T>> {
        // The ceilings read whole vectors.
        let mut host = make(self.elements as usize);
        host.resize(host.len().next_multiple_of(4), T::zeroed());
        let device = self.gpu.upload(&host)?.len(self.elements);
        host.truncate(self.elements as usize);
        Ok(Resident { device, host: Rc::new(host) })
    }

    fn shared<'a, T: Word>(
        &self,
        cell: &'a OnceCell<Resident<T>>,
        make: fn(usize) -> Vec<T>,
    ) -> Result<&'a Resident<T>> {
        match cell.get() {
            Some(resident) => Ok(resident),
            None => self.resident(make).map(|resident| cell.get_or_init(|| resident)),
        }
    }
}
