//! Maps, filters, `Then` and tuples.

use crate::operators_oracle::{
    assert_close, assert_same, bitwise, bounded, by_levels, for_all, small_tiles, true_quotient, true_sum,
};
use proptest::{collection::vec, prelude::*};
use wgpu_reduce::op::*;
use wgpu_reduce::{Error, Tolerance, reference};

/// Neither associative nor commutative, and changed by its identity, so every combine shows.
struct Mix;

fn mix(left: u32, right: u32) -> u32 {
    (left ^ (left >> 15)).wrapping_mul(0x2c1b_3c6d).wrapping_add(right.wrapping_mul(0x297a_2d39))
}

impl Operator<u32> for Mix {
    type Output = u32;

    fn wgsl(&self) -> Wgsl {
        let source = "fn identity() -> u32 { return 77u; }
            fn combine(a: u32, b: u32) -> u32 { return (a ^ (a >> 15u)) * 0x2c1b3c6du + b * 0x297a2d39u; }";
        Wgsl::new("mix", source)
    }
}

impl Twin<u32> for Mix {
    type Acc = u32;

    fn identity(&self) -> u32 {
        77
    }

    fn lift(&self, value: u32, _: Position) -> u32 {
        value
    }

    fn combine(&self, left: u32, right: u32) -> u32 {
        mix(left, right)
    }

    fn finish(&self, acc: u32, _: Position) -> u32 {
        acc
    }
}

fn odd<O: Twin<u32>>(op: O) -> impl Twin<u32, Output = O::Output> {
    Filter::new(Wgsl::new("odd", "fn keep(x: u32) -> bool { return x % 2u == 1u; }"), op).twin(|x: u32, _| x % 2 == 1)
}

#[test]
fn a_filter_leaves_kept_elements_in_their_places() {
    for_all(32, vec(any::<u32>(), 1..200), |values| {
        let (mixed, count, index) = bitwise(odd((Mix, Count, ArgMax)), &values).split();
        let kept: Vec<Option<u32>> = values.iter().map(|&x| Some(x).filter(|x| x % 2 == 1)).collect();
        let tree = by_levels(&kept, |a, b| a.into_iter().chain(b).reduce(mix));
        assert_eq!(mixed, tree.unwrap_or(77));
        assert_eq!(count, kept.iter().flatten().count() as u64);
        let greatest = kept.iter().flatten().max();
        assert_eq!(index, greatest.map_or(u64::MAX, |max| values.iter().position(|x| x == max).unwrap() as u64));
    });
    assert_eq!(bitwise(odd((Mix, Count, ArgMax)), &[2, 4, 6]).split(), (77, 0, u64::MAX));
}

#[test]
fn a_map_a_filter_and_a_then_nest_and_see_positions() {
    let weigh = Wgsl::new("weigh", "fn map(x: i32, at: WrPosition) -> f32 { return f32(x) * f32(at.index.x); }");
    let skip = Wgsl::new("not-third", "fn keep(x: i32, at: WrPosition) -> bool { return at.index.x % 3u != 2u; }");
    let label = Wgsl::new("label", "fn then(x: f32, at: WrPosition) -> vec2<f32> { return vec2(x, f32(at.count.x)); }");
    let labelled = Then::new(label, Sum).twin(|sum: f32, at| [sum, at.count as f32]);
    let weighed = Map::new(weigh, labelled).twin(|x: i16, at| f32::from(x) * at.index as f32);
    let op = Filter::new(skip, weighed).twin(|_: i16, at| at.index % 3 != 2);
    assert_eq!(bitwise(op, &[9i16, -1, 100, 2, 5, 100, -3]), [-1.0 + 6.0 + 20.0 - 18.0, 5.0]);
}

#[test]
fn functions_need_no_twin_on_the_gpu() {
    let difference = Wgsl::new("difference", "fn map(pair: vec2<f32>) -> f32 { return pair.x - pair.y; }");
    let root = Wgsl::new("root", "fn then(x: f32) -> f32 { return sqrt(x); }");
    let distance = Then::<f32, _>::new(root, Map::<f32, _>::new(difference, SumOfSquares));
    assert_close(small_tiles().reduce(distance, (&[4f32, 1.0], &[1f32, 5.0])).unwrap(), 5.0, 1e-6);
}

#[test]
fn skipping_nan_follows_numpy() {
    let op = SkipNan((Sum, Mean, Max, ArgMin));
    assert_eq!(bitwise(op, &[f32::NAN, 4.0, -f32::NAN, -1.0, 3.0]).split(), (6.0, 2.0, 4.0, 3));
    let (sum, mean, max, index) = bounded(op, &[f32::NAN; 3]).split();
    assert!(mean.is_nan());
    assert_eq!((sum, max, index), (0.0, f32::NEG_INFINITY, u64::MAX));
    assert_eq!(bitwise(SkipNan(Sum), &[1u32, 2]), 3);
}

#[test]
fn an_element_that_the_exact_sum_refuses_is_counted_once() {
    let flip = Wgsl::new("flip", "fn map(x: u32) -> u32 { return x ^ 0x80000000u; }").raw_bits();
    let negated = Map::new(flip, Exact(Sum)).twin(|x: f32, _| -x);
    let op = SkipNan((Count, Exact(Mean), negated));
    let element = prop_oneof![1.0..2f32, -1e20..1e20f32, Just(f32::NAN), Just(1e-40)];
    for_all(32, vec(element, 20..400), |values| {
        let kept: Vec<f64> = values.iter().filter(|x| !x.is_nan()).map(|&x| x.into()).collect();
        let sum: f32 = true_sum(kept.iter().copied());
        let (count, mean, negated) = bitwise(&op, &values).split();
        assert_eq!(count, kept.len() as u64);
        assert_same(mean, true_quotient::<f32>(kept.iter().copied(), kept.len() as u64));
        assert_same(negated, -sum);
    });
}

#[test]
fn combinators_promise_only_what_every_part_does() {
    fn promises<T>(op: impl Operator<T>) -> (bool, bool) {
        (op.wgsl().is_commutative(), op.wgsl().is_exact())
    }
    assert_eq!(promises::<u32>(odd((Sum, Max))), (true, true));
    assert_eq!(promises::<u32>(odd((Sum, Mix))), (false, false));
    assert_eq!(promises::<[f32; 3]>(SkipNan(Exact(Mean))), (true, true));
    assert_eq!(promises::<f32>((Exact(Sum), Sum)), (true, false));
    assert_eq!(promises::<f32>(Exact(Stats::default())), (true, false));
}

#[test]
fn a_tuples_bound_holds_each_field_to_its_own_operator() {
    let (op, values) = ((Max, Sum), [[1f32, 10.0], [2.0, 20.0]]);
    let passes = |got: [f32; 4]| {
        reference::check(&op, &values, &bytemuck::cast(got), Tolerance::Bound, Default::default()).unwrap().passed()
    };
    assert!(passes([2.0, 20.0, 3f32.next_up(), 30f32.next_up()]));
    assert!(!passes([2.0, 20f32.next_up(), 3.0, 30.0]));
    assert!(!passes([2.0, 20.0, 3.000003, 30.0]));
}

#[test]
fn a_faulty_function_is_named() {
    let gpu = &small_tiles();
    let outcome = gpu.reduce(Filter::new(Wgsl::new("typo", "fn kept(x: u32) -> bool { return true; }"), Sum), &[1u32]);
    assert!(matches!(&outcome, Err(Error::Wgsl { name, .. }) if name == "typo"), "{outcome:?}");
    let doubled = Wgsl::new("doubled", "fn map(x: u32) -> vec2<u32> { return vec2(x); }");
    let outcome = gpu.reduce(Map::<u32, _>::new(doubled, Sum), &[1u32]);
    assert!(matches!(outcome, Err(Error::Layout { rust: 4, wgsl: 8, .. })), "{outcome:?}");
}
