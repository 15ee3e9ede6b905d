//! Finds the fastest of each knob's candidates on this adapter.

use super::runtime::{Gpu, Plan, Slice, adapter_name, host_calls};
use super::wgpu;
use crate::config::tuning::{KNOBS, Knob, Picks};
use crate::op::{Sum, Wgsl};
use crate::quantile::Rounded;
use crate::verify::data::Random;
use crate::{Error, Options, Order, Result, Tuning, reference};
use std::time::{Duration, Instant};

/// A GPU's input must be well beyond its cache.
const ELEMENTS: u64 = 1 << 25;
const SOFTWARE_ELEMENTS: u64 = 1 << 23;
/// Work is repeated for about so long, so that the cost of a submission does not hide it.
const SAMPLE: Duration = Duration::from_millis(20);
/// The sort takes this fraction of the input, since it moves each key so often.
const SORTED_SHARE: u64 = 4;
const MOST_REPEATS: u32 = 256;
const ROUNDS: usize = 7;
/// A candidate must take less than this share of the table's own time, or it may have won by noise.
const CLEAR_WIN: f64 = 0.97;

/// The same words are also read as floats between ±1 and ±2, whose sums stay far from overflow and underflow.
struct Trials {
    words: Vec<u32>,
    input: Slice<u32>,
    output: Slice<u32>,
    offsets: (Vec<u32>, Slice<u32>),
}

impl Trials {
    /// The plan whose speed `knob` decides.
    fn plan(&self, gpu: &Gpu, knob: Knob) -> Result<Plan> {
        let (context, len) = (gpu.context(), self.words.len() as u64);
        let [floats, results] = [&self.input, &self.output].map(|words| Slice::<f32>::new(words.buffer()).len(len));
        match knob {
            Knob::ReduceWorkgroup | Knob::ReduceRun | Knob::LastBlock => {
                context.reduce::<f32, _>(Sum).compile_lazily()?.bind(floats, results.len(1))
            }
            Knob::OrderFreeRun => {
                context.reduce::<u32, _>(Sum).compile_lazily()?.bind(&self.input, self.output.clone().len(1))
            }
            Knob::LookBack | Knob::ScanWorkgroup | Knob::ScanRun => {
                context.scan::<f32, _>(Sum).compile_lazily()?.bind(floats, results)
            }
            Knob::SelectWorkgroup | Knob::SelectRun => {
                let odd = Wgsl::new("odd", "fn keep(x: u32) -> bool { return (x & 1u) == 1u; }");
                let (count, kept) = (self.output.clone().len(1), self.output.clone().offset(4).len(len));
                context.select::<u32>(odd).compile_lazily()?.bind(&self.input, kept, count)
            }
            Knob::SegmentRun => {
                context.reduce_segments::<f32, _>(Sum).compile_lazily()?.bind(floats, &self.offsets.1, results)
            }
            Knob::SortKeys => {
                context.sort::<u32>().compile_lazily()?.bind(self.input.clone().len(len / SORTED_SHARE), &self.output)
            }
            Knob::BinCopies => {
                let low_byte = Wgsl::new("low-byte", "fn key(x: u32) -> u32 { return x % 256u; }");
                context.reduce_bins_by::<u32, _>(low_byte, Sum).compile_lazily()?.bind(&self.input, 256, &self.output)
            }
            Knob::CountingGroups => {
                context.quantiles::<u32, _>(Rounded::Lower).compile_lazily()?.bind(&self.input, &[0.3], &self.output)
            }
        }
    }

    /// The words that its output must begin with.
    fn expected(&self, knob: Knob) -> Result<Vec<u32>> {
        let floats: &[f32] = bytemuck::cast_slice(&self.words);
        Ok(match knob {
            Knob::ReduceWorkgroup | Knob::ReduceRun | Knob::LastBlock => vec![reference::reduce(Sum, floats).to_bits()],
            Knob::OrderFreeRun => vec![reference::reduce(Sum, &self.words)],
            Knob::LookBack | Knob::ScanWorkgroup | Knob::ScanRun => bytemuck::cast_vec(reference::scan(Sum, floats)),
            Knob::SelectWorkgroup | Knob::SelectRun => {
                let kept = self.words.iter().copied().filter(|word| word & 1 == 1);
                [kept.clone().count() as u32].into_iter().chain(kept).collect()
            }
            Knob::SegmentRun => bytemuck::cast_vec(reference::reduce_segments(Sum, floats, &self.offsets.0)?),
            Knob::SortKeys => {
                reference::sort(&self.words[..self.words.len() / SORTED_SHARE as usize], Order::Ascending)
            }
            Knob::BinCopies => {
                let keys: Vec<u32> = self.words.iter().map(|word| word % 256).collect();
                reference::reduce_bins(Sum, &self.words, &keys, 256)?.results
            }
            Knob::CountingGroups => reference::quantiles(Rounded::Lower, &self.words, &[0.3])?,
        })
    }
}

host_calls! { Gpu;
    /// Times a few workgroup sizes, run lengths and algorithms on this adapter, and returns the fastest, for
    /// [`Options::tuning`]. Keep the device otherwise idle meanwhile. It is not there on the web.
    ///
    /// # Errors
    ///
    /// [`Error::Unsupported`] if any candidate's result differs from the CPU reference's, at any output.
    pub async fn tune[](&self) -> Result<Tuning> {
        self.try_knobs().await
    }
}

impl Gpu {
    async fn try_knobs(&self) -> Result<Tuning> {
        let (platform, profile) = (self.context().platform(), self.context().profile());
        let len = if platform.is_software { SOFTWARE_ELEMENTS } else { ELEMENTS }.min(platform.limits.buffer_bytes / 8);
        let mut random = Random::named("tune");
        let words = random.many(len as usize, |random| random.word() & 0x807f_ffff | 1f32.to_bits());
        // From empty segments to some of several tiles, most of them short.
        let mut length = || (random.word() % (2 << random.below(13))) as usize;
        let ends = std::iter::successors(Some(0), |&end| Some(end + length()).filter(|&end| end <= words.len()));
        let offsets: Vec<u32> = ends.map(|end| end as u32).collect();
        let resident = self.upload_paced(&offsets).await?;
        let trials = Trials {
            offsets: (offsets, resident),
            input: self.upload_paced(&words).await?,
            output: self.allocate(len + 1)?,
            words,
        };
        let tuning = |picks: Picks| Tuning::new(adapter_name(self.device()), profile, picks);
        let options = Options::new().profile(profile).subgroups(self.context().has_subgroups());

        let mut picks = KNOBS.map(|knob| knob.candidates(profile)[0]);
        for (index, knob) in KNOBS.into_iter().enumerate().filter(|(_, knob)| knob.candidates(profile).len() > 1) {
            let (expected, mut plans) = (trials.expected(knob)?, Vec::new());
            for &candidate in knob.candidates(profile) {
                picks[index] = candidate;
                // A context of its own, so that the losers' pipelines are not kept.
                let own = Self::from_device(self.device(), self.queue());
                let plan = trials.plan(&own.with_options(&options.clone().tuning(&tuning(picks))), knob)?;
                self.submit_recorded(|encoder| encoder.clear_buffer(trials.output.buffer(), 0, None))?;
                if self.run_and_read(Some(&plan), &trials.output.clone().len(expected.len() as u64)).await? != expected
                {
                    return Err(Error::Unsupported(format!(
                        "this adapter differs from the CPU reference when `{}` is {candidate}; do not tune for it, and \
                         run `verify` to see which promises it keeps",
                        knob.name()
                    )));
                }
                plans.push(plan);
            }
            picks[index] = knob.candidates(profile)[winner(&self.best_times(&plans).await?)];
        }
        Ok(tuning(picks))
    }

    /// The plans take turns, so that noise hits all alike.
    async fn best_times(&self, plans: &[Plan]) -> Result<Vec<Duration>> {
        let once = self.time(&plans[0], 1).await?;
        let repeats = (SAMPLE.div_duration_f64(once) as u32).clamp(1, MOST_REPEATS);
        let mut best = vec![Duration::MAX; plans.len()];
        for _ in 0..ROUNDS {
            for (plan, best) in plans.iter().zip(&mut best) {
                *best = self.time(plan, repeats).await?.min(*best);
            }
        }
        Ok(best)
    }

    async fn time(&self, plan: &Plan, repeats: u32) -> Result<Duration> {
        let start = Instant::now();
        self.submit_recorded(|encoder| {
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
            (1..repeats).for_each(|_| plan.record(&mut pass));
        })?;
        self.run(plan).await?;
        Ok(start.elapsed())
    }
}

/// The place of the shortest time, if that clearly beats the first.
fn winner(times: &[Duration]) -> usize {
    let clear_wins = (1..times.len()).filter(|&place| times[place] < times[0].mul_f64(CLEAR_WIN));
    clear_wins.min_by_key(|&place| times[place]).unwrap_or(0)
}

#[test]
fn only_a_clear_win_replaces_the_tables_value() {
    let winner = |times: [u64; 3]| winner(&times.map(Duration::from_micros));
    assert_eq!([[100, 99, 98], [100, 90, 80], [100, 80, 120]].map(winner), [0, 2, 1]);
}
