//! The CPU reference, against the definitions of the carry tree and the scan order.

use wgpu_reduce::op::*;
use wgpu_reduce::reference::{self, Checker, Grouping, Reducer, ScanChecker, Scanner, carry_tree};
use wgpu_reduce::{Error, Tolerance, Verdict};

/// Spells out its grouping and positions, and returns a hash of that text.
struct Spelling;

fn digest(text: &str, count: u64) -> u64 {
    text.bytes().fold(count, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn join(left: String, right: String) -> String {
    format!("({left} {right})")
}

impl Operator<u32> for Spelling {
    type Output = u64;

    fn wgsl(&self) -> Wgsl {
        Wgsl::new("spelling", "")
    }
}

impl Twin<u32> for Spelling {
    type Acc = String;

    fn identity(&self) -> String {
        "identity".into()
    }

    fn lift(&self, value: u32, at: Position) -> String {
        format!("{value}@{}/{}", at.index, at.segment)
    }

    fn combine(&self, left: String, right: String) -> String {
        join(left, right)
    }

    fn finish(&self, text: String, at: Position) -> u64 {
        digest(&text, at.count)
    }
}

fn values(len: usize) -> Vec<u32> {
    (0..len as u32).map(|i| i * 7 + 1).collect()
}

fn leaves(len: usize, first: u64, segment: u32) -> Vec<String> {
    values(len).iter().zip(first..).map(|(value, index)| format!("{value}@{index}/{segment}")).collect()
}

/// The definition: pair neighbours, level by level.
fn by_levels(level: &[String]) -> String {
    match level {
        [] => "identity".into(),
        [root] => root.clone(),
        _ => by_levels(&level.chunks(2).filter_map(|pair| pair.iter().cloned().reduce(join)).collect::<Vec<_>>()),
    }
}

/// The definition: fold the aligned blocks of the prefix, largest first.
fn by_blocks(initial: Option<&str>, mut prefix: &[String]) -> String {
    let mut blocks: Vec<String> = initial.into_iter().map(String::from).collect();
    while !prefix.is_empty() {
        let (block, rest) = prefix.split_at(1 << prefix.len().ilog2());
        blocks.push(by_levels(block));
        prefix = rest;
    }
    blocks.into_iter().reduce(join).unwrap_or("identity".into())
}

#[test]
fn the_tree_pairs_neighbours_however_the_input_is_cut() {
    for len in 0..=140 {
        let expected = by_levels(&leaves(len, 1 << 33, 9));
        assert_eq!(carry_tree(leaves(len, 1 << 33, 9), join), (len > 0).then(|| expected.clone()));
        let (expected, base) = (digest(&expected, len as u64), Position::new(1 << 33, 9));
        let mut reducer = reference::Reducer::new(Spelling);
        reducer.restart(base);
        reducer.feed(&values(len));
        assert_eq!(reducer.result(), expected, "{len} values");
        let mut reducer = Reducer::new(Spelling);
        for chunk in [1, 3, 16, 37] {
            reducer.restart(base);
            values(len).chunks(chunk).for_each(|chunk| reducer.feed(chunk));
            assert_eq!(reducer.result(), expected, "{len} values in chunks of {chunk}");
        }
    }
}

#[test]
fn threads_evaluate_the_same_tree() {
    let len = 100_003;
    let expected = digest(&by_levels(&leaves(len, 0, 0)), len as u64);
    for threads in [1, 2, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| reference::reduce_threaded(Spelling, &values(len))), expected);
    }
    let mut reducer = Reducer::new(Spelling);
    values(len).chunks(70_001).for_each(|chunk| reducer.feed_threaded(chunk));
    assert_eq!(reducer.result(), expected);
}

#[test]
fn scans_follow_their_orders_at_every_output() {
    let (input, leaves) = (values(70), leaves(70, 0, 0));
    let leftmost = format!("5@{}/0", u64::MAX);
    for initial in [None, Some(leftmost.as_str())] {
        let count = |len| len as u64 + u64::from(initial.is_some());
        let fixed = |len: usize| digest(&by_blocks(initial, &leaves[..len]), count(len));
        let folded = |len: usize| {
            let terms = initial.map(String::from).into_iter().chain(leaves[..len].iter().cloned());
            digest(&terms.reduce(join).unwrap_or("identity".into()), count(len))
        };
        for exclusive in [false, true] {
            let orders: [(_, &dyn Fn(usize) -> u64); 2] =
                [(Scanner::new(Spelling), &fixed), (Scanner::sequential(Spelling), &folded)];
            for (scanner, prefix) in orders {
                let scanner = if exclusive { scanner.exclusive() } else { scanner };
                let mut scanner = if initial.is_some() { scanner.initial(5) } else { scanner };
                assert_eq!(scanner.total(), prefix(0));
                let got: Vec<u64> = input.chunks(11).flat_map(|chunk| scanner.feed(chunk)).collect();
                assert_eq!(got, (0..70).map(|i| prefix(i + usize::from(!exclusive))).collect::<Vec<_>>());
                assert_eq!(scanner.total(), prefix(70));
            }
        }
    }
}

#[test]
fn scans_give_known_answers() {
    assert_eq!(reference::scan_exclusive(Sum, &[3u32, 1, 7, 0, 4, 1, 6, 3]), [0, 3, 4, 11, 11, 15, 16, 22]);
    let values = [16777216f32, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0];
    assert_eq!(reference::reduce(Sum, &values), 16777218.0);
    assert_eq!(reference::scan(Sum, &values)[6], 16777218.0);
    assert_eq!(reference::Scanner::sequential(Sum).feed(&[1e16, 1.0, -1e16, 1.0])[3], 1.0);
}

#[test]
fn tolerances_read_back_and_refuse_nonsense() {
    for text in ["bits", "ulps:4", "abs:0.5", "rel:1e-6", "abs:1e-9,rel:0.001", "bound", "promised"] {
        assert_eq!(text.parse::<Tolerance>().unwrap().to_string(), text);
    }
    for text in ["", "ulps", "ulps:-1", "ulps:1.5", "abs:-1", "rel:NaN", "abs:inf", "abs:1,abs:2", "bits:0"] {
        assert!(matches!(text.parse::<Tolerance>(), Err(Error::Invalid(_))), "{text}");
    }
    assert!(reference::check(Sum, &[1f32], &1.0, Tolerance::Relative(-1.0), Grouping::Tree).is_err());
}

fn judge(expected: f32, got: f32, tolerance: &str) -> Verdict {
    reference::check(Sum, &[expected], &got, tolerance.parse().unwrap(), Grouping::Tree).unwrap()
}

#[test]
fn each_tolerance_passes_up_to_its_limit() {
    let tiny = f32::from_bits(1);
    for (tolerance, expected, inside, outside) in [
        ("bits", 0.0, 0.0, -0.0),
        ("ulps:2", 1.0, 1.0 + 2.0 * f32::EPSILON, 1.0 + 3.0 * f32::EPSILON),
        ("ulps:2", tiny, -tiny, -2.0 * tiny),
        ("ulps:2", f32::MAX, f32::MAX, f32::INFINITY),
        ("abs:0.5", 100.0, 100.5, 100.75),
        ("rel:0.25", 100.0, 75.0, 74.0),
        ("abs:2,rel:0.25", 1.0, 3.0, 3.5),
        ("abs:2,rel:0.25", 100.0, 75.0, 74.0),
    ] {
        assert!(judge(expected, inside, tolerance).passed(), "{tolerance}: {inside} for {expected}");
        assert!(!judge(expected, outside, tolerance).passed(), "{tolerance}: {outside} for {expected}");
    }
}

#[test]
fn nan_passes_only_where_it_is_expected() {
    for tolerance in ["bits", "ulps:4000000000", "abs:1e300", "rel:9", "bound", "promised"] {
        assert!(judge(f32::NAN, f32::from_bits(0xffc0_0123), tolerance).passed(), "{tolerance}");
        assert!(!judge(f32::NAN, 1.0, tolerance).passed(), "{tolerance}");
        assert!(!judge(1.0, f32::NAN, tolerance).passed(), "{tolerance}");
        assert!(!judge(f32::INFINITY, f32::NEG_INFINITY, tolerance).passed(), "{tolerance}");
    }
}

#[test]
fn exact_operators_and_integers_get_no_slack() {
    let passes = |verdict: Result<Verdict, Error>| verdict.unwrap().passed();
    assert!(!passes(reference::check(Sum, &[1u64 << 60], &((1 << 60) + 1), Tolerance::Relative(0.5), Grouping::Any)));
    for tolerance in [Tolerance::Bound, Tolerance::Promised] {
        assert!(passes(reference::check(Exact(Sum), &[1f32, 2.0], &3.0, tolerance, Grouping::Any)));
        assert!(!passes(reference::check(Exact(Sum), &[1f32, 2.0], &3f32.next_up(), tolerance, Grouping::Any)));
        assert!(passes(reference::check(Sum, &[1f32, 2.0], &3f32.next_up(), tolerance, Grouping::Any)));
    }
}

#[test]
fn an_operator_with_no_bound_is_held_to_its_bits() {
    let error = reference::check(Spelling, &[1], &0, Tolerance::Bound, Grouping::Tree).unwrap_err();
    assert!(error.to_string().contains("`spelling` has no a-priori error bound"), "{error}");
    assert!(!reference::check(Spelling, &[1], &0, Tolerance::Promised, Grouping::Tree).unwrap().passed());
}

#[test]
fn a_sums_bound_grows_with_the_depth_and_centres_on_the_exact_sum() {
    for (grouping, depth) in [(Grouping::Tree, 10.0), (Grouping::Scan, 20.0), (Grouping::Any, 1023.0)] {
        let mut checker = Checker::new(&Sum, Tolerance::Bound, grouping).unwrap();
        [1f32; 1024].chunks(100).for_each(|chunk| checker.feed(chunk));
        let textbook = depth * f32::EPSILON * 1024.0;
        assert!(checker.verdict(&(1024.0 + 0.9 * textbook)).passed(), "{grouping:?}");
        assert!(!checker.verdict(&(1024.0 + 1.2 * textbook)).passed(), "{grouping:?}");
    }
    let verdict = reference::check(Sum, &[1e8f32, 1.0, -1e8, 1.0], &0.0, Tolerance::Bound, Grouping::Tree).unwrap();
    assert!(verdict.passed() && verdict.bits_matched());
    assert_eq!(verdict.error(), 2.0);
    let flushed = reference::check(Sum, &[f32::from_bits(1); 1000], &0.0, Tolerance::Bound, Grouping::Tree);
    assert!(flushed.unwrap().passed());
}

#[test]
fn every_bound_admits_a_left_fold_and_refuses_a_wrong_result() {
    fn holds<T: Copy, O: Twin<T, Output = f32>>(op: O, values: &[T]) {
        let folded = reference::Scanner::sequential(&op).feed(values);
        let verdict = reference::check_scan(&op, values, &folded, Tolerance::Bound, Grouping::Any).unwrap();
        assert!(verdict.passed(), "{:?}: {verdict}", op.wgsl());
        let wrong = reference::reduce(&op, values) * 1.002;
        let verdict = reference::check(&op, values, &wrong, Tolerance::Bound, Grouping::Tree).unwrap();
        assert!(!verdict.passed(), "{:?}: {verdict}", op.wgsl());
    }
    let values: Vec<f32> = (0..1000).map(|i| 1.0 + (i as f32).sin() / 8.0).collect();
    holds(Sum, &values);
    holds(Compensated(Sum), &values);
    holds(Product, &values);
    holds(Mean, &values);
    holds(SumOfSquares, &values);
    holds(Variance::new(1), &values);
    holds(StdDev::default(), &values);
    holds(LogSumExp, &values);
    holds(SkipNan(Mean), &[&values[..], &[f32::NAN]].concat());
    holds(Dot, &values.iter().map(|&x| (x, 3.0 - x)).collect::<Vec<_>>());
}

#[test]
fn a_verdict_names_the_worst_output_across_batches() {
    let values = [1f32; 9];
    let mut got = reference::scan(Sum, &values);
    (got[1], got[6], got[8]) = (2.25, 9.0, 10.0);
    let mut checker = ScanChecker::new(&Sum, Tolerance::Absolute(0.5), Grouping::Scan).unwrap();
    let batches: Vec<_> = values.chunks(4).zip(got.chunks(4)).map(|(v, g)| checker.feed(v, g).unwrap()).collect();
    assert!(batches[0].passed() && !batches[0].bits_matched());
    let all = batches.into_iter().fold(Verdict::default(), Verdict::merge);
    assert_eq!((all.passed(), all.outputs(), all.index(), all.error(), all.allowed()), (false, 9, 6, 2.0, 0.5));
    assert!(all.to_string().contains("output 6 is 9.0 against 7.0"), "{all}");
    assert!(checker.total_verdict(&9.0).bits_matched());
    assert!(checker.feed(&values, &got[1..]).is_err());
}

#[test]
fn a_scans_bound_counts_its_initial_value_and_only_its_prefix() {
    let run = |got: [f32; 2]| {
        let checker = ScanChecker::new(&Sum, Tolerance::Bound, Grouping::Scan).unwrap().exclusive();
        checker.initial(10f32).feed(&[1.0, 1e9], &got).unwrap().passed()
    };
    assert!(run([10.0, 11.0]));
    assert!(!run([10.0, 11.5]));
}
