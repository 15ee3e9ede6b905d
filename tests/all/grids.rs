//! The strategies by which workgroups come together in one dispatch.

use crate::ladder::reduce_prefixes;
use crate::probes::{HASH, Intervals, hash_of, interval_prefixes};
use crate::support::{Random, Setup, around, gpu, write};
use wgpu_reduce::op::{ArgMax, BitAnd, BitOr, BitXor, CheckedSum, Map, Max, Min, Operator, Product, Sum, Wgsl, Wide};
use wgpu_reduce::reference::{self, Grouping};
use wgpu_reduce::{Error, Grid, Kernel, Profile, Tolerance};

const LAST_BLOCK: (Kernel, Grid) = (Kernel::Tuned, Grid::LastBlock);
const ATOMIC: (Kernel, Grid) = (Kernel::Tuned, Grid::Atomic);

#[test]
fn last_block_recomputes_what_is_withheld() {
    let values = Random(20).words(200_000);
    let lengths: Vec<usize> = around([256, 4096, 8192, 16_384, 65_536]).into_iter().chain([0, 200_000]).collect();
    let expected: Vec<u32> = lengths.iter().map(|&len| hash_of(&values[..len])).collect();
    for (setup, every) in Setup::both_sizes().into_iter().flat_map(|setup| [1, 2, 7].map(|every| (setup, every))) {
        let gpu = setup.with(|switches| switches.withhold = every).gpu();
        assert_eq!(
            reduce_prefixes(&gpu, HASH, LAST_BLOCK, &values, &lengths).0,
            expected,
            "every {every} with {setup:?}"
        );
    }
}

#[test]
fn last_block_can_recompute_its_largest_window_within_the_loop_limit() {
    let values: Vec<u32> = Random(21).words(1 << 23);
    let gpu = Setup::full(Profile::Software).with(|switches| switches.withhold = 1).gpu();
    assert_eq!(reduce_prefixes(&gpu, HASH, LAST_BLOCK, &values, &[values.len()]).0, [hash_of(&values)]);
}

/// Eight of these pairs fill 63 vectors, too many for a loop that is written out.
#[test]
fn last_block_can_recompute_wide_pairs_within_the_loop_limit() {
    let len = 3 << 17;
    let (narrow, wide): (Vec<u16>, Vec<[u32; 31]>) = Random(23).words(len).iter().map(|&x| (x as u16, [x; 31])).unzip();
    let expected = narrow.iter().zip(&wide).fold(0u32, |sum, (&a, b)| sum.wrapping_add(u32::from(a) ^ b[30]));
    let mixed = Map::<u32, _>::new(Wgsl::new("mix", "fn map(x: array<u32, 32>) -> u32 { return x[0] ^ x[31]; }"), Sum);
    let gpu = Setup::full(Profile::Software).with(|switches| switches.withhold = 1).gpu();
    let (input, sum) = (gpu.upload(&narrow).unwrap().zip(gpu.upload(&wide).unwrap()), gpu.allocate(1).unwrap());
    let reduce = gpu.context().reduce::<(u16, [u32; 31]), _>(mixed).grid(Grid::LastBlock).compile_lazily().unwrap();
    gpu.run(&reduce.bind(input, &sum).unwrap()).unwrap();
    assert_eq!(gpu.read(&sum).unwrap(), [expected]);
}

#[test]
fn last_block_reads_what_is_published() {
    let (values, setup) = (Random(22).words(1024), Setup::tiny(Profile::Hardware));
    // A tile's total that is still on its way may be recomputed, so one run in several has to show the poison.
    let poisoned = reduce_prefixes(&setup.with(|s| s.poison = 1).gpu(), HASH, LAST_BLOCK, &values, &[1024; 8]).0;
    assert!(poisoned.iter().any(|&got| got != hash_of(&values)));
    let withheld_too = setup.with(|s| (s.poison, s.withhold) = (1, 2)).gpu();
    assert_eq!(reduce_prefixes(&withheld_too, HASH, LAST_BLOCK, &values, &[1024]).0, [hash_of(&values)]);
}

/// A lone tile publishes nothing. Equal totals at the start of the scratch buffer look like a published one.
#[test]
fn last_block_takes_no_other_total_for_a_lone_tiles() {
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    let sum = gpu.context().reduce::<f32, _>(Sum).grid(Grid::LastBlock).compile_lazily().unwrap();
    let mut stream = gpu.reduce_stream(&sum).unwrap();
    stream.feed(&[1.0, 1.0, 2.0]).unwrap();
    stream.state().unwrap();
    stream.feed(&[5.0]).unwrap();
    assert_eq!(stream.finish(), Ok(9.0));

    let (ones, total) = (gpu.upload(&vec![1.0f32; (1 << 20) + 1]).unwrap(), gpu.allocate(1).unwrap());
    for len in (12..=20).map(|bits| (1 << bits) + 1) {
        gpu.run(&sum.bind(ones.clone().len(len), &total).unwrap()).unwrap();
        assert_eq!(gpu.read(&total).unwrap(), [len as f32]);
    }
}

/// Twenty words, each of which must pass through the protocol whole.
struct WideHash;

impl Operator<u32> for WideHash {
    type Output = [u32; 20];

    fn wgsl(&self) -> Wgsl {
        let source = "
            alias Acc = array<vec4<u32>, 5>;
            const ODD = vec4(1u, 3u, 5u, 7u);
            fn identity() -> Acc { return Acc(); }
            fn lift(x: u32) -> Acc { return Acc(x * ODD, x * (ODD + 8), x * (ODD + 16), x * (ODD + 24), x * (ODD + 32)); }
            fn one(a: vec4<u32>, b: vec4<u32>) -> vec4<u32> { return a * 3u + b * 5u; }
            fn combine(a: Acc, b: Acc) -> Acc {
                return Acc(one(a[0], b[0]), one(a[1], b[1]), one(a[2], b[2]), one(a[3], b[3]), one(a[4], b[4]));
            }";
        Wgsl::new("wide hash", source)
    }
}

#[test]
fn last_block_carries_accumulators_of_any_size() {
    let values = Random(23).words(5001);
    let scalar = crate::probes::tree(&values, |a, b| a.wrapping_mul(3).wrapping_add(b.wrapping_mul(5))).unwrap();
    let expected: [u32; 20] = std::array::from_fn(|word| scalar.wrapping_mul(2 * word as u32 + 1));
    let gpu = Setup::tiny(Profile::Hardware).with(|switches| switches.withhold = 3).gpu();
    assert_eq!(reduce_prefixes(&gpu, WideHash, LAST_BLOCK, &values, &[5001]).0, [expected]);

    let values: Vec<u32> = (1..30_000).collect();
    let gpu = Setup::tiny(Profile::Software).with(|switches| switches.withhold = 3).gpu();
    assert_eq!(
        reduce_prefixes(&gpu, Intervals, LAST_BLOCK, &values, &[values.len()]).0,
        [interval_prefixes(&values, None)[values.len()]]
    );
}

#[test]
fn one_last_block_plan_replays_a_thousand_times() {
    let (gpu, mut random) = (Setup::tiny(Profile::Hardware).gpu(), Random(24));
    let (input, len, output) = (gpu.allocate::<u32>(6000).unwrap(), gpu.allocate(1).unwrap(), gpu.allocate(1).unwrap());
    let reduce = gpu.context().reduce::<u32, _>(HASH).grid(Grid::LastBlock).compile_lazily().unwrap();
    let plan = reduce.bind(input.clone().len_from(&len), &output).unwrap();
    for replay in 0..1000 {
        let count = random.below(6001);
        let values = random.words(count);
        write(&gpu, &input, &values);
        write(&gpu, &len, &[count as u32]);
        gpu.run(&plan).unwrap();
        assert_eq!(gpu.read(&output).unwrap(), [hash_of(&values)], "replay {replay}, of {count}");
    }
}

#[test]
fn auto_takes_last_block_on_hardware_where_it_saves_a_dispatch() {
    let dispatches = |profile, len| {
        let gpu = Setup::tiny(profile).gpu();
        let reduce = gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
        reduce.bind(gpu.allocate(len).unwrap(), gpu.allocate(1).unwrap()).unwrap().dispatch_count()
    };
    assert_eq!([256, 8192, 16_384].map(|len| dispatches(Profile::Hardware, len)), [1, 2, 2]);
    // This profile leaves a total for each run rather than each tile, so its second level fills sooner.
    assert_eq!([256, 512, 8192, 16_384].map(|len| dispatches(Profile::Software, len)), [1, 2, 3, 3]);
}

#[test]
fn atomics_merge_integers_exactly() {
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    // All share some set and some clear bits, or `and` and `or` would say little.
    let values: Vec<i32> = Random(25).words(40_000).into_iter().map(|word| (word & !0x110 | 0x1001) as i32).collect();
    let got =
        reduce_prefixes(&gpu, ((Min, Max, Wide(Sum)), (BitAnd, BitOr, BitXor)), ATOMIC, &values, &[values.len()]).0[0];
    let fold = |combine: fn(i32, i32) -> i32| values.iter().copied().reduce(combine).unwrap();
    let (numbers, bits) = got.split();
    assert_eq!(numbers.split(), (fold(i32::min), fold(i32::max), values.iter().map(|&value| i64::from(value)).sum()));
    assert_eq!(bits.split(), (fold(|a, b| a & b), fold(|a, b| a | b), fold(|a, b| a ^ b)));

    // Each low word carries, and the running total leaves 64 bits before it comes back.
    let values = [vec![i64::MAX; 3000], vec![-i64::MAX; 3000], vec![-1; 1000]].concat();
    let sums = reduce_prefixes(&gpu, CheckedSum, ATOMIC, &values, &[0, 3000, 7000]).0;
    assert_eq!(sums.iter().map(|sum| sum.value()).collect::<Vec<_>>(), [Some(0), None, Some(-1000)]);
}

#[test]
fn atomics_keep_nan_and_the_float_sums_bound() {
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    let mut values = Random(26).floats(40_000);
    values[39_999] = f32::NAN;
    let results = reduce_prefixes(&gpu, (Sum, Min, Max), ATOMIC, &values, &[39_999, 40_000]).0;
    let ((sum, min, max), finite) = (results[0].split(), &values[..39_999]);
    assert_eq!(
        (min, max),
        (finite.iter().copied().fold(f32::MAX, f32::min), finite.iter().copied().fold(f32::MIN, f32::max))
    );
    assert!(reference::check(Sum, finite, &sum, Tolerance::Bound, Grouping::Any).unwrap().passed());
    assert!(results[1].split().1.is_nan() && results[1].split().2.is_nan());

    // Whole numbers this small add exactly in any order, so a lost addition cannot hide in the bound.
    let whole: Vec<f32> = (0..40_000).map(|i| (i % 101) as f32).collect();
    let sum = reduce_prefixes(&gpu, (Sum, Min, Max), ATOMIC, &whole, &[40_000]).0[0].split().0;
    assert_eq!(sum, (0..40_000).map(|i| i % 101).sum::<i32>() as f32);
}

#[test]
fn atomics_refuse_what_they_cannot_merge() {
    fn refused<T: wgpu_reduce::Item, O: Operator<T>>(op: O) {
        let refusal = gpu().context().reduce::<T, O>(op).grid(Grid::Atomic).compile().unwrap_err();
        assert!(matches!(&refusal, Error::Refused(why) if why.contains("use multi-pass")), "{refusal}");
    }
    refused::<u32, _>(HASH);
    refused::<f32, _>(Product);
    refused::<f32, _>(ArgMax);
    refused::<f64, _>(Sum);
    refused::<i64, _>(Max);
}

#[test]
fn results_stand_when_workgroup_memory_is_zeroed_as_on_metal() {
    let (values, gpu) =
        (Random(24).words(20_001), Setup::full(Profile::Hardware).with(|s| s.clear_workgroup_memory = true).gpu());
    assert_eq!(gpu.reduce(HASH, &values).unwrap(), hash_of(&values));
    assert_eq!(gpu.scan(Sum, &values).unwrap(), reference::scan(Sum, &values));
    let mut sorted = values.clone();
    sorted.sort_unstable();
    assert_eq!(gpu.sort(&values, wgpu_reduce::Order::Ascending).unwrap(), sorted);
    let odd = "// var<workgroup> tile: array<f32, 256>;\nfn keep(x: u32) -> bool { return x % 2u == 1u; }";
    assert_eq!(gpu.select(wgpu_reduce::op::Wgsl::new("odd", odd), &[1u32, 2, 3]).unwrap(), [1, 3]);
}
