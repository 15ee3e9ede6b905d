//! lampshade, through its calls that record into an encoder. It works on u32 only.

use crate::ours::Outputs;
use crate::race::{Entry, Result, submit};
use crate::work::{BINS, Data, LAMPSHADE, THRESHOLD, Work};
use ::lampshade::{
    Compactor, Context, Histogram, KeyValueSorter, MaskGenerator, Reducer, Scanner, U32Predicate, U32Reduction,
};
use wgpu_reduce::wgpu_30::blocking::Gpu;

/// Records the work on the input, the output and the count.
type Record =
    Box<dyn FnMut(&mut wgpu::CommandEncoder, [&wgpu::Buffer; 3]) -> std::result::Result<(), ::lampshade::Error>>;

pub fn entries(gpu: &Gpu, work: Work, data: &Data) -> Result<Vec<Entry>> {
    let (device, queue, len) = (gpu.device(), gpu.queue(), data.len() as u32);
    // `from_context` takes the subgroup kernels where the adapter suits them, and `new` never does.
    let context = Context { adapter_info: device.adapter_info(), device: device.clone(), queue: queue.clone() };
    let scan = |mut scanner: Scanner| -> Record {
        Box::new(move |encoder, [input, output, _]| scanner.record_scan(encoder, input, output, len))
    };
    let select = |mut compactor: Compactor| -> Result<Record> {
        let (masker, mask) = (MaskGenerator::new(device, queue), gpu.allocate::<u32>(len.into())?);
        Ok(Box::new(move |encoder, [input, output, count]| {
            masker.record_mask(encoder, input, mask.buffer(), len, U32Predicate::GreaterThanOrEqual(THRESHOLD))?;
            compactor.record_compact(encoder, input, mask.buffer(), output, count, len)
        }))
    };
    let ways: Vec<(&str, Record)> = match work {
        Work::SumU32 => {
            let mut reducer = Reducer::new(device, queue);
            let record: Record = Box::new(move |encoder, [input, output, _]| {
                reducer.record_reduce(encoder, input, output, len, U32Reduction::Sum)
            });
            vec![("`Reducer::new`", record)]
        }
        Work::Scan => vec![
            ("`Scanner::new`", scan(Scanner::new(device, queue))),
            ("`Scanner::from_context`", scan(Scanner::from_context(&context))),
        ],
        Work::Select => vec![
            ("mask and `Compactor::new`", select(Compactor::new(device, queue))?),
            ("mask and `Compactor::from_context`", select(Compactor::from_context(&context))?),
        ],
        Work::Histogram => {
            let histogram = Histogram::new(device, queue);
            let record: Record = Box::new(move |encoder, [input, output, _]| {
                histogram.record_histogram(encoder, input, output, len, BINS)
            });
            vec![("`Histogram::new`", record)]
        }
        // Where the adapter has no faster kernel this is `new`, which is too slow to time twice.
        Work::SortPairs => {
            let mut sorter = KeyValueSorter::from_context(&context);
            let record: Record =
                Box::new(move |encoder, [input, output, _]| sorter.record_sort(encoder, input, output, len));
            vec![("`KeyValueSorter::from_context`", record)]
        }
        _ => return Ok(Vec::new()),
    };
    let input = match work {
        Work::Histogram => gpu.upload(&data.keys)?,
        Work::SortPairs => {
            gpu.upload(&data.words.iter().zip(0..).flat_map(|(&key, i)| [key, i]).collect::<Vec<u32>>())?
        }
        _ => gpu.upload(&data.words)?,
    };
    let entry = |(configuration, mut record): (&str, Record)| -> Result<Entry> {
        let outputs = Outputs::new(gpu, work, data)?;
        let (read, gpu, input) = (outputs.reader(gpu), gpu.clone(), input.clone());
        let run = Box::new(move || {
            let buffers = [input.buffer(), outputs.values.buffer(), outputs.count.buffer()];
            submit(gpu.device(), gpu.queue(), |encoder| Ok(record(encoder, buffers)?))
        });
        Ok(Entry { crate_name: LAMPSHADE, configuration: configuration.into(), run, read })
    };
    ways.into_iter().map(entry).collect()
}
