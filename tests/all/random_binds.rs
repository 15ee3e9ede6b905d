//! Throws seeded random ranges, strides, usages, shapes and limits at every `bind`. A model of memory says
//! which must be refused, and what every word must hold after the rest have run.

use crate::probes::{HASH, hash_of, hash_prefixes};
use crate::support::{Random, Setup, assert_same, gpu};
use std::collections::HashSet;
use wgpu_reduce::op::Wgsl;
use wgpu_reduce::wgpu::{self, BufferUsages as Usage};
use wgpu_reduce::{Axis, Context, Error, Plan, Profile, Result, Slice};

/// In words. The last lacks the `STORAGE` usage.
const BUFFERS: [usize; 6] = [6000, 5001, 3000, 1, 0, 64];
const WILD: [u64; 12] =
    [0, 1, 2, 6, 1 << 31, (1 << 32) - 1, 1 << 32, (1 << 32) + 4, 1 << 62, 1 << 63, u64::MAX - 3, u64::MAX];

/// A buffer and a word of it.
type Place = (usize, usize);

/// A slice as plain data.
#[derive(Clone, Debug)]
struct Drawn {
    buffer: usize,
    offset: u64,
    stride: u64,
    len: Option<u64>,
    live: Option<Box<Drawn>>,
}

impl Drawn {
    /// `None` if it is no valid slice.
    fn places(&self) -> Option<Vec<Place>> {
        let size = BUFFERS[self.buffer] as u64 * 4;
        let is_sound = self.buffer != 5 && (self.offset | self.stride).is_multiple_of(4) && self.stride > 0;
        let starts = std::iter::successors(Some(self.offset), |start| start.checked_add(self.stride));
        (is_sound && self.offset <= size).then_some(())?;
        let fitting: Vec<_> =
            starts.take_while(|&start| start < size).map(|at| (self.buffer, at as usize / 4)).collect();
        Some(fitting.get(..self.len.map_or(fitting.len(), |len| len as usize))?.to_vec())
    }
}

struct Case<'a> {
    random: Random,
    buffers: &'a [wgpu::Buffer],
    memory: Vec<Vec<u32>>,
    drawn: Vec<String>,
    reads: HashSet<Place>,
    claims: Vec<Place>,
    writes: Vec<(Place, u32)>,
}

/// Drawing arguments.
impl Case<'_> {
    fn one_in(&mut self, chances: usize) -> bool {
        self.random.below(chances) == 0
    }

    fn or_wild(&mut self, tame: usize) -> u64 {
        if self.one_in(40) { WILD[self.random.below(WILD.len())] } else { tame as u64 }
    }

    fn size(&mut self) -> usize {
        let most = [3, 40, 300, 1500][self.random.below(4)];
        self.random.below(most)
    }

    fn slice(&mut self, len: usize) -> Drawn {
        let choices = if self.one_in(20) { BUFFERS.len() } else { 3 };
        let buffer = self.random.below(choices);
        let widest = if self.one_in(4) { BUFFERS[buffer] / len.max(1) } else { 1 };
        let step = 1 + self.random.below(widest.max(1));
        let first = self.random.below(BUFFERS[buffer].saturating_sub(step * len) + 2);
        let len = (!self.one_in(12)).then(|| self.or_wild(len));
        let drawn = Drawn { buffer, offset: self.or_wild(first * 4), stride: self.or_wild(step * 4), len, live: None };
        self.drawn.push(format!("{drawn:?}"));
        drawn
    }

    fn plant(&mut self, slice: &Drawn, mut value: impl FnMut(&mut Random) -> usize) {
        for (buffer, word) in slice.places().unwrap_or_default() {
            self.memory[buffer][word] = value(&mut self.random) as u32;
        }
    }

    /// Sometimes a word on the GPU, which holds a length of up to `most` or a little more.
    fn live(&mut self, most: usize) -> Option<Drawn> {
        let slice = self.one_in(3).then(|| self.slice(1))?;
        self.plant(&slice, |random| random.below(most + 3));
        Some(slice)
    }

    fn input(&mut self, len: usize) -> Drawn {
        Drawn { live: self.live(len).map(Box::new), ..self.slice(len) }
    }

    fn real(&self, drawn: &Drawn) -> Slice<u32> {
        let slice = Slice::new(&self.buffers[drawn.buffer]).offset(drawn.offset).stride(drawn.stride);
        let slice = drawn.len.into_iter().fold(slice, Slice::len);
        drawn.live.iter().fold(slice, |slice, live| slice.len_from(self.real(live)))
    }
}

/// The model. `None` means that `bind` must refuse.
impl Case<'_> {
    fn load(&mut self, places: &[Place]) -> Vec<u32> {
        self.reads.extend(places);
        places.iter().map(|&(buffer, word)| self.memory[buffer][word]).collect()
    }

    fn length(&mut self, live: Option<&Drawn>, most: usize) -> Option<usize> {
        live.map_or(Some(most), |live| Some(most.min(self.load(live.places()?.get(..1)?)[0] as usize)))
    }

    /// The live elements, and how many there could be.
    fn read(&mut self, slice: &Drawn) -> Option<(Vec<u32>, usize)> {
        let all = self.load(&slice.places()?);
        Some((all[..self.length(slice.live.as_deref(), all.len())?].to_vec(), all.len()))
    }

    fn write(&mut self, slice: &Drawn, needed: usize, values: impl IntoIterator<Item = (usize, u32)>) -> Option<()> {
        let places = slice.places()?.get(..needed)?.to_vec();
        self.writes.extend(values.into_iter().map(|(index, value)| (places[index], value)));
        self.claims.extend(places);
        let distinct: HashSet<_> = self.claims.iter().copied().collect();
        (distinct.len() == self.claims.len() && distinct.is_disjoint(&self.reads)).then_some(())
    }
}

/// `draw` binds random arguments, and then applies the model to them.
fn fuzz(seed: u64, draw: impl Fn(&mut Case, &Context) -> Result<(Result<Plan>, Option<()>)>) {
    let buffers = BUFFERS.map(|words| {
        let usage = Usage::COPY_SRC | Usage::COPY_DST | if words == 64 { Usage::UNIFORM } else { Usage::STORAGE };
        let size = words as u64 * 4;
        gpu().device().create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    });
    let (mut ran, mut refused) = (0, 0);
    for number in 0..400 {
        let mut random = Random(seed << 32 | number);
        let limit = [0, 4096, 4096, 5004, 5004, 65_536, u64::MAX][random.below(7)];
        let setup = Setup::tiny([Profile::Hardware, Profile::Software][random.below(2)]);
        let gpu = setup.with(|switches| switches.binding_limit = Some(limit)).gpu();
        let memory = BUFFERS.map(|words| random.words(words)).into();
        let (drawn, reads, claims, writes) = Default::default();
        let mut case = Case { random, buffers: &buffers, memory, drawn, reads, claims, writes };
        let outcome = draw(&mut case, gpu.context());
        let name = format!("case {number}, {:?}, limit {limit}: {:#?}", gpu.context(), case.drawn);
        match outcome {
            Ok((Ok(plan), Some(()))) => {
                for (buffer, words) in buffers.iter().zip(&case.memory) {
                    gpu.queue().write_buffer(buffer, 0, bytemuck::cast_slice(words));
                }
                gpu.run(&plan).unwrap_or_else(|error| panic!("{error}, in {name}"));
                case.writes.iter().for_each(|&((buffer, word), value)| case.memory[buffer][word] = value);
                for (buffer, words) in buffers.iter().zip(&case.memory).take(4) {
                    assert_same(&gpu.read(Slice::<u32>::new(buffer)).unwrap(), words, format_args!("{name}"));
                }
                ran += 1;
            }
            Ok((Ok(_), None)) => panic!("bind accepted {name}"),
            Ok((Err(Error::Range(_) | Error::Overlap(_) | Error::MissingUsage { .. } | Error::Invalid(_)), None)) => {
                refused += 1;
            }
            Ok((Err(Error::Unsupported(message)), _)) if limit < 65_536 || message.contains("shape") => {}
            Err(Error::Unsupported(_)) if limit == 0 => {}
            Ok((Err(error), _)) | Err(error) => panic!("{error:?}, in {name}"),
        }
    }
    assert!(ran >= 40 && refused >= 40, "{ran} cases ran and {refused} were refused");
}

#[test]
fn reduce() {
    fuzz(1, |case, context| {
        let len = case.size();
        let (input, output) = (case.input(len), case.slice(1));
        let plan = context.reduce::<u32, _>(HASH).compile_lazily()?.bind(case.real(&input), case.real(&output));
        Ok((plan, case.read(&input).and_then(|(values, _)| case.write(&output, 1, [(0, hash_of(&values))]))))
    });
}

#[test]
fn scan() {
    fuzz(2, |case, context| {
        let len = case.size();
        let (input, output, total) = (case.input(len), case.slice(len), case.slice(1));
        let scan = context.scan::<u32, _>(HASH).compile_lazily()?.total(case.real(&total));
        let plan = scan.bind(case.real(&input), case.real(&output));
        let mut model = || {
            let (values, capacity) = case.read(&input)?;
            let prefixes = hash_prefixes(&values, None);
            case.write(&output, capacity, prefixes[1..].iter().copied().enumerate())?;
            case.write(&total, 1, [(0, prefixes[values.len()])])
        };
        Ok((plan, model()))
    });
}

#[test]
fn select() {
    fuzz(3, |case, context| {
        let (len, room) = (case.size(), case.size());
        let (input, output, count) = (case.input(len), case.slice(room), case.slice(1));
        let odd = Wgsl::new("odd", "fn keep(x: u32) -> bool { return x % 2u == 1u; }");
        let (flag, select) = (case.slice(1), context.select::<u32>(odd).compile_lazily()?);
        let plan = select.overflow(case.real(&flag)).bind(case.real(&input), case.real(&output), case.real(&count));
        let mut model = || {
            let (values, capacity) = case.read(&input)?;
            let room = capacity.min(output.places()?.len());
            let kept: Vec<u32> = values.into_iter().filter(|x| x % 2 == 1).collect();
            case.write(&count, 1, [(0, kept.len().min(room) as u32)])?;
            case.write(&flag, 1, [(0, u32::from(kept.len() > room))])?;
            case.write(&output, room, kept.into_iter().take(room).enumerate())
        };
        Ok((plan, model()))
    });
}

#[test]
fn segments() {
    fuzz(4, |case, context| {
        let (len, segments, scans) = (case.size(), case.size() / 4, case.one_in(2));
        let (input, offsets) = (case.input(len), case.input(segments + 1));
        let output = case.slice(if scans { len } else { segments });
        let mut end = 0;
        case.plant(&offsets, |random| {
            end += random.below(2 * len / (segments + 1) + 2);
            end
        });
        let (from, by, to) = (case.real(&input), case.real(&offsets), case.real(&output));
        let plan = match scans {
            true => context.scan_segments::<u32, _>(HASH).compile_lazily()?.bind(from, by, to),
            false => context.reduce_segments::<u32, _>(HASH).compile_lazily()?.bind(from, by, to),
        };
        let mut model = || {
            let ((values, capacity), (offsets, stored)) = (case.read(&input)?, case.read(&offsets)?);
            let segments = stored.checked_sub(1)?;
            let ranges = offsets.windows(2).map(|ends| values.len().min(ends[0] as _)..values.len().min(ends[1] as _));
            if !scans {
                return case.write(&output, segments, ranges.map(|range| hash_of(&values[range])).enumerate());
            }
            let prefixes = ranges.flat_map(|range| range.clone().zip(hash_prefixes(&values[range], None).split_off(1)));
            case.write(&output, capacity, prefixes)
        };
        Ok((plan, model()))
    });
}

#[test]
fn runs() {
    fuzz(5, |case, context| {
        let (len, room) = (case.size() / 2, case.size() / 4);
        let (input, keys) = (case.input(len), case.slice(len));
        let [output, run_keys, count] = [room, room + 1, 1].map(|len| case.slice(len));
        case.plant(&keys, |random| random.below(9) / 7);
        let [a, b, c, d, e] = [&input, &keys, &output, &run_keys, &count].map(|slice| case.real(slice));
        let runs = context.reduce_runs::<u32, u32, _>(HASH).compile_lazily()?;
        let plan = runs.overflow(gpu().allocate(1)?).run_keys(d).bind(a, b, c, e);
        let mut model = || {
            let (values, capacity) = case.read(&input)?;
            let pairs: Vec<(u32, u32)> = case.load(keys.places()?.get(..capacity)?).into_iter().zip(values).collect();
            let room = capacity.min(output.places()?.len()).min(run_keys.places()?.len());
            let runs: Vec<_> = pairs.chunk_by(|a, b| a.0 == b.0).take(room).collect();
            let hashes = runs.iter().map(|run| hash_of(&run.iter().map(|pair| pair.1).collect::<Vec<_>>()));
            case.write(&output, room, hashes.enumerate())?;
            case.write(&run_keys, room, runs.iter().map(|run| run[0].0).enumerate())?;
            case.write(&count, 1, [(0, runs.len() as u32)])
        };
        Ok((plan, model()))
    });
}

/// The place of each element of an array of `elements` in `input`, whose rows are `width` long.
fn array_places(input: &Drawn, elements: usize, width: usize, pitch: Option<u64>) -> Option<Vec<Place>> {
    let places = input.places()?;
    let Some(pitch) = pitch.filter(|_| elements > 0) else { return Some(places.get(..elements)?.to_vec()) };
    let row = places.get(..width)?;
    let end = if input.len.is_some() { places.last()?.1 + 1 } else { BUFFERS[input.buffer] };
    (pitch % 4 == 0 && pitch / 4 > (row[width - 1].1 - row[0].1) as u64).then_some(())?;
    let word = |i: usize| (i / width).checked_mul(pitch as usize / 4)?.checked_add(row[i % width].1);
    (0..elements).map(|i| word(i).filter(|&word| word < end).map(|word| (input.buffer, word))).collect()
}

#[test]
fn axes() {
    fuzz(6, |case, context| {
        let dimensions = 1 + case.random.below(3);
        let tame: Vec<usize> = (0..dimensions).map(|_| case.random.below([700, 35, 11][dimensions - 1])).collect();
        let shape: Vec<u64> = tame.iter().map(|&size| case.or_wild(size)).collect();
        let (along, scans) = (case.random.below(dimensions), case.one_in(2));
        let (along, len) = (case.or_wild(along) as usize, tame.iter().product::<usize>());
        let (input, output) = (case.slice(2 * len), case.slice(len));
        let tight = tame[dimensions - 1] * (input.stride % 1024) as usize;
        let pitch = case.one_in(2).then(|| tight + 4 * case.random.below(3)).map(|pitch| case.or_wild(pitch));
        case.drawn.push(format!("{shape:?} along {along}, pitch {pitch:?}, scans: {scans}"));
        let axis = pitch.into_iter().fold(Axis::new(&shape, along), Axis::row_pitch);
        let (from, to) = (case.real(&input), case.real(&output));
        let plan = match scans {
            true => context.scan_axis::<u32, _>(HASH).compile_lazily()?.bind(from, &axis, to),
            false => context.reduce_axis::<u32, _>(HASH).compile_lazily()?.bind(from, &axis, to),
        };
        let mut model = || {
            let product = |sizes: &[u64]| sizes.iter().fold(1, |n: usize, &size| n.saturating_mul(size as usize));
            let length = *shape.get(along)? as usize;
            let (elements, inner, width) =
                (product(&shape), product(&shape[along + 1..]), shape[dimensions - 1] as usize);
            let lines = product(&shape[..along]).saturating_mul(inner);
            let places = array_places(&input, elements, width, pitch)?;
            let values = case.load(&places);
            // With a pitch, what lies between the elements of a row counts as read.
            for row in places.chunks(width.max(1)).filter(|_| pitch.is_some()) {
                case.reads.extend((row[0].1..row[width - 1].1).map(|word| (input.buffer, word)));
            }
            let indices = |line: usize| (0..length).map(move |i| (line / inner * length + i) * inner + line % inner);
            let line = |line: usize| indices(line).map(|i| values[i]).collect::<Vec<_>>();
            if !scans {
                return case.write(&output, lines, (0..lines).map(|n| (n, hash_of(&line(n)))));
            }
            let prefixes =
                (0..lines.min(elements)).flat_map(|n| indices(n).zip(hash_prefixes(&line(n), None).split_off(1)));
            case.write(&output, elements, prefixes)
        };
        Ok((plan, model()))
    });
}
