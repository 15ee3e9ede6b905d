//! Counts lampshade's work on the model, and prints the rows as JSON. `wgpu-reduce-model --peers` runs it.

use lampshade::{
    Compactor, Context, Histogram, KeyValueSorter, MaskGenerator, Reducer, Scanner, Sorter, U32Predicate, U32Reduction,
};
use regex_lite::Regex;
use wgpu_reduce_model::{Counts, Lanes, Model, Order, Row};
use wgpu_reduce_workloads::data;
use wgpu30::util::DeviceExt;
use wgpu30::{self as wgpu, Buffer, CommandEncoder};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const UPPER_HALF: u32 = 1 << 31;
const BINS: u32 = 256;

struct Peer {
    model: Model,
    context: Context,
    elements: u32,
    filter: Regex,
    rows: Vec<Row>,
}

fn main() -> Result<()> {
    let [_, elements, filter] = &std::env::args().collect::<Vec<String>>()[..] else {
        return Err("give the number of elements and a filter".into());
    };
    let model = Model::new(Lanes::Narrow, Order::Forward);
    let (device, queue) = wgpu_reduce_model::wgpu_30::open(&model);
    let context = Context { adapter_info: device.adapter_info(), device, queue };
    let mut peer = Peer { model, context, elements: elements.parse()?, filter: filter.parse()?, rows: Vec::new() };
    peer.count_all()?;
    println!("{}", serde_json::to_string(&peer.rows)?);
    Ok(())
}

impl Peer {
    /// The work and the data are those of our rows of the same names.
    fn count_all(&mut self) -> Result<()> {
        let (len, words) = (self.elements, data::words(self.elements as usize));
        let add = |sum: &mut u32, word: &u32| {
            *sum = sum.wrapping_add(*word);
            Some(*sum)
        };
        let sums: Vec<u32> = words.iter().scan(0, add).collect();
        let mut reducer = Reducer::from_context(&self.context);
        self.count("sum/u32", "Reduction", &words, &sums[sums.len() - 1..], |encoder, input, output| {
            reducer.record_reduce(encoder, input, output, len, U32Reduction::Sum)
        })?;
        let mut scanner = Scanner::from_context(&self.context);
        self.count("scan/u32", "Subgroup", &words, &sums, |encoder, input, output| {
            scanner.record_scan(encoder, input, output, len)
        })?;

        let kept: Vec<u32> = words.iter().copied().filter(|&word| word >= UPPER_HALF).collect();
        let (masker, mut compactor) =
            (MaskGenerator::from_context(&self.context), Compactor::from_context(&self.context));
        let (mask, count) = (self.upload(&vec![0; words.len()]), self.upload(&[0]));
        self.count("select/u32", "Subgroup", &words, &kept, |encoder, input, output| {
            masker.record_mask(encoder, input, &mask, len, U32Predicate::GreaterThanOrEqual(UPPER_HALF))?;
            compactor.record_compact(encoder, input, &mask, output, &count, len)
        })?;

        // It counts integers, so it gets the bins that our row's floats fall into.
        let bin = |value: f32| (((value + 4.0) / 8.0 * BINS as f32) as u32).min(BINS - 1);
        let bins: Vec<u32> = data::normal(words.len()).into_iter().map(bin).collect();
        let mut tally = vec![0; BINS as usize];
        bins.iter().for_each(|&bin| tally[bin as usize] += 1);
        let histogram = Histogram::from_context(&self.context);
        self.count("histogram/256", "Histogram", &bins, &tally, |encoder, input, output| {
            histogram.record_histogram(encoder, input, output, len, BINS)
        })?;

        let pairs: Vec<[u32; 2]> = words.iter().zip(0..).map(|(&key, position)| [key, position]).collect();
        let mut sorted = pairs.clone();
        sorted.sort_unstable();
        let keys: Vec<u32> = sorted.iter().map(|&[key, _]| key).collect();
        let mut sorter = Sorter::from_context(&self.context);
        self.count("sort/u32", "8-bit", &words, &keys, |encoder, input, output| {
            sorter.record_sort(encoder, input, output, len)
        })?;
        let mut sorter = KeyValueSorter::from_context(&self.context);
        self.count("sort/pairs", "8-bit", pairs.as_flattened(), sorted.as_flattened(), |encoder, input, output| {
            sorter.record_sort(encoder, input, output, len)
        })
    }

    /// `kernel` is a word from the label of the pipeline that lampshade picks for NVIDIA.
    fn count(
        &mut self,
        work: &str,
        kernel: &str,
        input: &[u32],
        expected: &[u32],
        record: impl FnOnce(&mut CommandEncoder, &Buffer, &Buffer) -> std::result::Result<(), lampshade::Error>,
    ) -> Result<()> {
        let name = format!("lampshade/{work}");
        if !self.filter.is_match(work) && !self.filter.is_match(&name) {
            return Ok(());
        }
        let (output, input) = (self.upload(&vec![0; input.len().max(expected.len())]), self.upload(input));
        let mut encoder = self.context.device.create_command_encoder(&Default::default());
        record(&mut encoder, &input, &output)?;
        let (_, steps) = self.model.count(|| self.context.queue.submit([encoder.finish()]))?;
        if !steps.iter().any(|step| step.label.contains(kernel)) {
            let labels: Vec<&str> = steps.iter().map(|step| step.label.as_str()).collect();
            return Err(format!("{name} ran {labels:?}, and not its kernel for NVIDIA").into());
        }
        output.map_async(wgpu::MapMode::Read, .., |_| {});
        if !output.get_mapped_range(..)?.starts_with(bytemuck::cast_slice(expected)) {
            return Err(format!("{name} gave a wrong result").into());
        }
        self.rows.push(Row::new(name, Counts::of(&steps), self.elements.into()));
        Ok(())
    }

    fn upload(&self, words: &[u32]) -> Buffer {
        use wgpu::BufferUsages as Usage;
        let (contents, usage) = (bytemuck::cast_slice(words), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        self.context.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }
}
