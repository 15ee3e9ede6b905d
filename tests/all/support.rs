//! Devices that all tests share, seeded data, and ways to see what a plan wrote and what it left alone.

use bytemuck::Pod;
use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::Mutex;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::unstable::Switches;
use wgpu_reduce::wgpu::Backend;
use wgpu_reduce::{Element, Options, Profile, Slice};

struct Device {
    plain: Gpu,
    without_f64: Gpu,
    setups: Mutex<HashMap<Setup, Gpu>>,
}

/// A test borrows a device while it runs, and later tests inherit its pipelines. Software adapters compile on
/// their one queue, so tests that shared a device at the same time would wait for each other.
struct Loan(&'static Device);

static IDLE: Mutex<Vec<&'static Device>> = Mutex::new(Vec::new());

impl Loan {
    fn new() -> Self {
        let idle = IDLE.lock().unwrap().pop();
        Self(idle.unwrap_or_else(|| {
            // With no adapter this fails, and the error names the remedy.
            let plain = Gpu::open().unwrap_or_else(|error| panic!("{error}"));
            let without_f64 =
                plain.with_options(&Options::new().switches(Switches { no_f64: true, ..Switches::default() }));
            Box::leak(Box::new(Device { plain, without_f64, setups: Mutex::default() }))
        }))
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        IDLE.lock().unwrap().push(self.0);
    }
}

fn device() -> &'static Device {
    thread_local!(static LOAN: Loan = Loan::new());
    LOAN.with(|loan| loan.0)
}

/// This thread's device, with the adapter's own defaults.
pub fn gpu() -> &'static Gpu {
    &device().plain
}

pub fn gpu_without_f64() -> &'static Gpu {
    &device().without_f64
}

/// One way to run the kernels on this thread's device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Setup {
    pub profile: Profile,
    pub subgroups: bool,
    pub switches: Switches,
}

/// Bindings this small give the tiny setups several windows within 100,000 elements.
pub const TINY_BINDING: u64 = 64 << 10;

impl Setup {
    pub fn full(profile: Profile) -> Self {
        Self { profile, subgroups: true, switches: Switches::default() }
    }

    pub fn tiny(profile: Profile) -> Self {
        let switches = Switches { tiny_tiles: true, binding_limit: Some(TINY_BINDING), ..Switches::default() };
        Self { switches, ..Self::full(profile) }
    }

    /// Both profiles, at full size and shrunk.
    pub fn both_sizes() -> [Self; 4] {
        [
            Self::tiny(Profile::Hardware),
            Self::tiny(Profile::Software),
            Self::full(Profile::Hardware),
            Self::full(Profile::Software),
        ]
    }

    /// Those, with and without subgroups.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::both_sizes().into_iter().flat_map(|setup| [setup, Self { subgroups: false, ..setup }])
    }

    pub fn with(mut self, change: impl FnOnce(&mut Switches)) -> Self {
        change(&mut self.switches);
        self
    }

    /// Only OpenGL, and DirectX 12 with FXC, are excused from having subgroups.
    pub fn uses_subgroups(self) -> bool {
        let is_excused = matches!(gpu().device().adapter_info().backend, Backend::Gl | Backend::Dx12);
        self.switches.emulated_lanes.is_some() || self.subgroups && (!is_excused || gpu().context().has_subgroups())
    }

    pub fn gpu(self) -> Gpu {
        let options = Options::new().profile(self.profile).subgroups(self.subgroups).switches(self.switches);
        let gpu = device().setups.lock().unwrap().entry(self).or_insert_with(|| gpu().with_options(&options)).clone();
        let remedy = "the tests need an adapter with subgroups, such as lavapipe";
        assert_eq!(gpu.context().has_subgroups(), self.uses_subgroups(), "{remedy}: {self:?}");
        gpu
    }
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    pub fn words(&mut self, count: usize) -> Vec<u32> {
        (0..count).map(|_| self.next() as u32).collect()
    }

    /// Of both signs and many sizes, so that nearly every regrouping changes a sum's bits.
    pub fn floats(&mut self, count: usize) -> Vec<f32> {
        (0..count).map(|_| (self.next() as i32) as f32 / (1u64 << (20 + self.below(16))) as f32).collect()
    }
}

/// Each of `sizes`, less one, itself and plus one.
pub fn around(sizes: impl IntoIterator<Item = usize>) -> Vec<usize> {
    sizes.into_iter().flat_map(|size| [size - 1, size, size + 1]).collect()
}

/// Every power of two from 2 up to `most`, which takes in every run, tile and window.
pub fn powers_of_two(most: usize) -> impl Iterator<Item = usize> {
    (1..=most.ilog2()).map(|power| 1 << power)
}

/// Compares at every place, and names the first that differs.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(got: &[T], expected: &[T], case: impl Debug) {
    assert_eq!(got.len(), expected.len(), "lengths, for {case:?}");
    if let Some(i) = (0..got.len()).find(|&i| got[i] != expected[i]) {
        panic!("output {i} of {} is {:?} and should be {:?}, for {case:?}", got.len(), got[i], expected[i]);
    }
}

pub const GUARD: u32 = 0xdead_beef;

/// An output with guard words before it, after it and between its elements.
pub struct Guarded<T> {
    pub slice: Slice<T>,
    whole: Slice<u32>,
    len: usize,
    offset: usize,
    step: usize,
}

impl<T: Element + Pod> Guarded<T> {
    /// `offset` and `gap` are in words.
    pub fn new(gpu: &Gpu, len: usize, offset: usize, gap: usize) -> Self {
        let step = size_of::<T>() / 4 + gap;
        let whole = gpu.upload(&vec![GUARD; offset + len * step + 4]).unwrap();
        let slice = Slice::new(whole.buffer()).offset(offset as u64 * 4).stride(step as u64 * 4).len(len as u64);
        Self { slice, whole, len, offset, step }
    }

    /// The first `written` elements. Every other word must still be a guard.
    #[track_caller]
    pub fn read_first(&self, gpu: &Gpu, written: usize) -> Vec<T> {
        let mut words = gpu.read(&self.whole).unwrap();
        let mut take = |i: usize| {
            let own = &mut words[self.offset + i * self.step..][..size_of::<T>() / 4];
            let element = bytemuck::pod_read_unaligned(bytemuck::cast_slice(own));
            own.fill(GUARD);
            element
        };
        let elements = (0..written).map(&mut take).collect();
        assert_eq!(words.iter().position(|&word| word != GUARD), None, "a word outside the output was written");
        elements
    }

    #[track_caller]
    pub fn read(&self, gpu: &Gpu) -> Vec<T> {
        self.read_first(gpu, self.len)
    }
}

/// Overwrites the start of a slice's buffer.
pub fn write<T: Element>(gpu: &Gpu, slice: &Slice<T>, values: &[T]) {
    gpu.queue().write_buffer(slice.buffer(), 0, bytemuck::cast_slice(values));
}
