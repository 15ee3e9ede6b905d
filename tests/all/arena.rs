//! Everything that a plan reads and writes may lie in one buffer.

use crate::custom::MIX;
use crate::probes::{HASH, fixed_order, hash_of, hash_prefixes, mix, tree};
use crate::support::{Random, Setup, assert_same, gpu};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Custom, Sum, Wgsl};
use wgpu_reduce::{Error, Plan, Profile, Slice};

/// A buffer of random words, and what it should hold. Comparing the two shows any stray write.
struct Arena {
    gpu: Gpu,
    whole: Slice<u32>,
    words: Vec<u32>,
}

impl Arena {
    fn new(gpu: &Gpu, len: usize, change: impl FnOnce(&mut [u32])) -> Self {
        let mut words = Random(len as u64).words(len);
        change(&mut words);
        Self { gpu: gpu.clone(), whole: gpu.upload(&words).unwrap(), words }
    }

    fn at(&self, word: usize, len: usize) -> Slice<u32> {
        self.whole.clone().offset(word as u64 * 4).len(len as u64)
    }

    /// Records all `plans` in one pass.
    #[track_caller]
    fn run_and_check(&self, plans: &[&Plan]) {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        plans.iter().for_each(|plan| plan.record(&mut pass));
        drop(pass);
        self.gpu.queue().submit([encoder.finish()]);
        assert_same(&self.gpu.read(&self.whole).unwrap(), &self.words, self.gpu.context());
    }
}

/// Their small bindings cut these inputs into several windows.
fn tiny_gpus() -> [Gpu; 2] {
    [Profile::Hardware, Profile::Software].map(|profile| Setup::tiny(profile).gpu())
}

const CAPACITY: usize = 40_000;
const LIVE: usize = 33_333;
// The places of the scalars and the arrays, in words. None is aligned to a binding.
const LEN: usize = 1;
const UNIFORM: usize = 2;
const INITIAL: usize = 3;
const RESULT: usize = 4;
const COUNT: usize = 5;
const OVERFLOW: usize = 6;
const INPUT: usize = 7;
const OUTPUT: usize = INPUT + CAPACITY;

#[test]
fn reduce_and_scan_with_every_argument_in_one_buffer() {
    let source = "
        @group(1) @binding(0) var<uniform> salt: u32;
        fn identity() -> u32 { return 0u; }
        fn lift(x: u32) -> u32 { return x ^ salt; }
        fn combine(a: u32, b: u32) -> u32 { return mixed(a, b); }";
    let salted = Custom::<u32>::new(Wgsl::new("salted", [MIX, source].concat()));
    for gpu in tiny_gpus() {
        let mut arena = Arena::new(&gpu, OUTPUT + CAPACITY + 1, |words| words[LEN] = LIVE as u32);
        let (input, salt) = (arena.at(INPUT, CAPACITY).len_from(arena.at(LEN, 1)), arena.words[UNIFORM]);
        let lifted: Vec<u32> = arena.words[INPUT..][..LIVE].iter().map(|x| x ^ salt).collect();

        let reduce = gpu.context().reduce::<u32, _>(&salted).compile_lazily().unwrap();
        let plan = reduce.resource(0, arena.at(UNIFORM, 1)).bind(&input, arena.at(RESULT, 1)).unwrap();
        arena.words[RESULT] = tree(&lifted, mix).unwrap();
        arena.run_and_check(&[&plan]);

        let scan = gpu.context().scan::<u32, _>(&salted).compile_lazily().unwrap().resource(0, arena.at(UNIFORM, 1));
        let scan = scan.initial(arena.at(INITIAL, 1)).total(arena.at(RESULT, 1));
        let plan = scan.bind(&input, arena.at(OUTPUT, CAPACITY)).unwrap();
        let prefixes: Vec<u32> =
            fixed_order(&lifted, Some(arena.words[INITIAL] ^ salt), mix).into_iter().flatten().collect();
        arena.words[OUTPUT..][..LIVE].copy_from_slice(&prefixes[1..]);
        arena.words[RESULT] = prefixes[LIVE];
        arena.run_and_check(&[&plan]);
    }
}

#[test]
fn select_then_reduce_with_every_argument_in_one_buffer() {
    let above = "@group(1) @binding(0) var<uniform> least: u32; fn keep(x: u32) -> bool { return x > least; }";
    for (gpu, room) in tiny_gpus().into_iter().flat_map(|gpu| [(gpu.clone(), CAPACITY), (gpu, 17_001)]) {
        let mut arena =
            Arena::new(&gpu, OUTPUT + CAPACITY + 1, |words| (words[LEN], words[UNIFORM]) = (LIVE as u32, 1 << 30));
        let select = gpu.context().select::<u32>(Wgsl::new("above", above)).compile_lazily().unwrap();
        let select = select.resource(0, arena.at(UNIFORM, 1)).overflow(arena.at(OVERFLOW, 1));
        let (output, count) = (arena.at(OUTPUT, room), arena.at(COUNT, 1));
        let select = select.bind(arena.at(INPUT, CAPACITY).len_from(arena.at(LEN, 1)), &output, &count).unwrap();
        let reduce = gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
        let reduce = reduce.bind(output.len_from(count), arena.at(RESULT, 1)).unwrap();

        let mut kept: Vec<u32> = arena.words[INPUT..][..LIVE].iter().copied().filter(|&x| x > 1 << 30).collect();
        arena.words[OVERFLOW] = (kept.len() > room).into();
        kept.truncate(room);
        arena.words[OUTPUT..][..kept.len()].copy_from_slice(&kept);
        (arena.words[COUNT], arena.words[RESULT]) = (kept.len() as u32, hash_of(&kept));
        arena.run_and_check(&[&select, &reduce]);
    }
}

#[test]
fn one_field_of_an_array_of_structs_is_scanned_into_the_next() {
    for gpu in tiny_gpus() {
        let mut arena = Arena::new(&gpu, 3 * 12_345, |_| ());
        let field = |field: usize| arena.at(field, 12_345).stride(12);
        let scan = gpu.context().scan::<u32, _>(HASH).compile_lazily().unwrap();
        let plans = [scan.bind(field(1), field(2)).unwrap(), scan.bind(field(2), field(0)).unwrap()];
        for (from, to) in [(1, 2), (2, 0)] {
            let values: Vec<u32> = arena.words[from..].iter().copied().step_by(3).collect();
            let places = arena.words[to..].iter_mut().step_by(3);
            places.zip(&hash_prefixes(&values, None)[1..]).for_each(|(place, &prefix)| *place = prefix);
        }
        arena.run_and_check(&[&plans[0], &plans[1]]);
    }
}

#[test]
fn plans_share_a_pass_and_each_recording_sees_the_one_before() {
    for gpu in tiny_gpus() {
        let mut arena = Arena::new(&gpu, INPUT + CAPACITY, |_| ());
        let (values, carry) = (arena.at(INPUT, CAPACITY), arena.at(INITIAL, 1));
        let scan = gpu.context().scan::<u32, _>(Sum).in_place().compile_lazily().unwrap();
        let scan = scan.initial(&carry).total(&carry).bind(&values, &values).unwrap();
        let reduce = gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
        // The digest of the values replaces their neighbour, which the next digest takes in.
        let digest = reduce.bind(arena.at(OVERFLOW, CAPACITY + 1), arena.at(COUNT, 1)).unwrap();
        let back = reduce.bind(arena.at(COUNT, 1), arena.at(OVERFLOW, 1)).unwrap();
        for _ in 0..3 {
            for place in INPUT..INPUT + CAPACITY {
                arena.words[INITIAL] = arena.words[INITIAL].wrapping_add(arena.words[place]);
                arena.words[place] = arena.words[INITIAL];
            }
            arena.words[COUNT] = hash_of(&arena.words[OVERFLOW..]);
            arena.words[OVERFLOW] = hash_of(&[arena.words[COUNT]]);
        }
        arena.run_and_check(&[&scan, &digest, &back].repeat(3));
    }
}

#[test]
fn a_written_range_may_overlap_nothing() {
    let arena = Arena::new(gpu(), 1000, |_| ());
    let context = gpu().context();
    let reduce = context.reduce::<u32, _>(HASH).compile_lazily().unwrap();
    let scan = context.scan::<u32, _>(HASH).compile_lazily().unwrap();
    let above = "@group(1) @binding(0) var<uniform> least: u32; fn keep(x: u32) -> bool { return x > least; }";
    let select = context.select::<u32>(Wgsl::new("above", above)).compile_lazily().unwrap();
    let select = select.resource(0, arena.at(900, 1));
    let (input, output, word) = (arena.at(0, 100), arena.at(100, 100), |place| arena.at(place, 1));
    for (result, names) in [
        (reduce.bind(&input, word(99)), "output overlaps the input;"),
        (reduce.bind(input.clone().len_from(word(500)), word(500)), "output overlaps the input's length"),
        (scan.bind(&input, &input), "compile the scan with `in_place`"),
        (scan.bind(&input, arena.at(99, 100)), "output overlaps the input"),
        (scan.bind(input.clone().stride(8), arena.at(1, 100).stride(12)), "output overlaps the input"),
        (scan.total(word(199)).bind(&input, &output), "total overlaps the output"),
        (scan.total(word(0)).bind(&input, &output), "total overlaps the input"),
        (select.bind(&input, &output, word(150)), "count overlaps the output"),
        (select.bind(&input, &output, word(900)), "count overlaps the resource 0"),
        (select.overflow(word(500)).bind(&input, &output, word(500)), "overflow flag overlaps the count"),
    ] {
        assert!(matches!(&result, Err(Error::Overlap(message)) if message.contains(names)), "{names}: {result:?}");
    }
}
