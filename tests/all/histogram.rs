//! Histograms.

use crate::key_data::{Key, assert_refused, awkward, image};
use crate::probes::{HASH, hash_of};
use crate::support::{Guarded, Random, Setup, assert_same, gpu};
use num_bigint::BigInt;
use wgpu_reduce::op::{Exact, Sum};
use wgpu_reduce::{Edges, Profile, f16, reference};

/// A number times 2¹⁰⁷⁴, with the infinities beyond all others.
fn scaled(x: f64) -> BigInt {
    let (exponent, fraction) = (x.to_bits() >> 52 & 0x7ff, x.to_bits() & ((1 << 52) - 1));
    let magnitude = BigInt::from(fraction | u64::from(exponent > 0) << 52) << exponent.saturating_sub(1);
    if x < 0.0 { -magnitude } else { magnitude }
}

trait Value: Key {
    fn near(edge: f64) -> Self;
    fn scaled(self) -> BigInt;

    /// What its values are compared with.
    fn edge(edge: f64) -> f64 {
        edge
    }
}

macro_rules! values {
    ($($integer:ty),*; $($float:ty: $near:expr),*) => {
        $(impl Value for $integer {
            fn near(edge: f64) -> Self {
                edge as Self
            }

            fn scaled(self) -> BigInt {
                BigInt::from(self) << 1074
            }
        })*
        $(impl Value for $float {
            fn near(edge: f64) -> Self {
                $near(edge)
            }

            fn scaled(self) -> BigInt {
                scaled(self.into())
            }

            fn edge(edge: f64) -> f64 {
                Some(f64::from(Self::near(edge))).filter(|near| near.is_finite()).unwrap_or(edge)
            }
        })*
    };
}
values!(u8, i32, u64, i64; f16: f16::from_f64, f32: |x| x as f32, f64: |x| x);

/// Each value's bin, by comparing it with every edge in integers.
fn bins_of<V: Value>(values: &[V], edges: &Edges) -> Vec<Option<usize>> {
    let edges: Vec<BigInt> = edges.values().iter().map(|&edge| scaled(V::edge(edge))).collect();
    let last = edges.len() - 2;
    let bin = |x: BigInt| {
        (0..=last).find(|&bin| edges[bin] <= x && (x < edges[bin + 1] || (bin == last && x == edges[bin + 1])))
    };
    values.iter().map(|value| bin(value.scaled()).filter(|_| !value.is_nan())).collect()
}

fn counts_of(bins: &[Option<usize>], edges: &Edges) -> (Vec<u64>, u64) {
    let count = |wanted: Option<usize>| bins.iter().filter(|&&bin| bin == wanted).count() as u64;
    ((0..edges.bins() as usize).map(|bin| count(Some(bin))).collect(), count(None))
}

fn lands_as_compared<V: Value>(profile: Profile) {
    let even = |bins, low, high| Edges::even(bins, low, high).unwrap();
    let all_edges = [
        even(10, 0.0, 1.0),
        even(256, 0.0, 255.0),
        even(77, -3.3, 1e4),
        // Integers fill these evenly, though not always the first or last bin, and some lie beyond f32's precision.
        even(40, -60.0, 60.0),
        even(30, 261_933.0, 262_143.0),
        even(30, 2e9, 2e9 + 210.0),
        even(16, -4e18, 4e18),
        Edges::new(&[-5.0, 3.0, 6.0, 8.5, 12.0, 1e4]).unwrap(),
        even(50, 1e6, 1e6 + 1.0),
        even(9, -1e-40, 2e-39),
        even(5, -1e308, 1.7e308),
        even(31, -9.3e18, 1.9e19),
        even(4, 3e38, 4e38),
        even(3, -7.0, -1e-50),
        Edges::new(&[
            f64::NEG_INFINITY,
            -1.0,
            -0.0,
            0.0,
            0.1,
            0.1,
            9007199254740992.0,
            9007199254740994.0,
            f64::INFINITY,
        ])
        .unwrap(),
        Edges::new(&[2.0, 2.0]).unwrap(),
    ];
    let (gpu, mut random) = (Setup::tiny(profile).gpu(), Random(180));
    for edges in all_edges {
        let neighbours = |&edge: &f64| [0, 1, u64::MAX].map(|step| V::of_bits(V::near(edge).bits().wrapping_add(step)));
        let middles = edges.values().windows(2).map(|pair| V::near(pair[0] * 0.3 + pair[1] * 0.7));
        let values: Vec<V> =
            edges.values().iter().flat_map(neighbours).chain(middles).chain(awkward(&mut random, 200)).collect();
        let expected = counts_of(&bins_of(&values, &edges), &edges);
        for got in [gpu.histogram(&values, &edges).unwrap(), reference::histogram(&values, &edges).unwrap()] {
            assert_eq!((got.results, got.left_out), expected, "{} in {edges:?}", std::any::type_name::<V>());
        }
    }
}

#[test]
fn each_edge_and_its_neighbours_land_where_comparison_in_their_type_puts_them() {
    lands_as_compared::<f32>(Profile::Hardware);
    lands_as_compared::<f64>(Profile::Software);
    lands_as_compared::<f16>(Profile::Software);
    lands_as_compared::<u8>(Profile::Hardware);
    lands_as_compared::<i32>(Profile::Software);
    lands_as_compared::<i64>(Profile::Hardware);
    lands_as_compared::<u64>(Profile::Software);
}

#[test]
fn even_edges_are_those_of_numpy() {
    assert_eq!(Edges::even(3, 0.1, 0.7).unwrap().values(), [0.1, 0.3, 0.5, 0.7]);
    assert_eq!(
        Edges::even(10, 0.0, 1.0).unwrap().values()[3..8],
        [0.30000000000000004, 0.4, 0.5, 0.6000000000000001, 0.7000000000000001]
    );
    assert_eq!(Edges::even(2, -1e308, 1e308).unwrap().values(), [-1e308, 0.0, 1e308]);
    assert_refused(Edges::even(0, 0.0, 1.0), "cannot have 0 bins");
    assert_refused(Edges::even(2, 1.0, 1.0), "the lower first");
    assert_refused(Edges::even(2, 0.0, f64::INFINITY), "finite");
    assert_refused(Edges::new(&[0.0, f64::NAN]), "edge 1 is NaN");
    assert_refused(Edges::new(&[0.0, 2.0, 1.0]), "must not descend");
    assert_refused(gpu().histogram(&[[0u8; 5]], &Edges::even(1, 0.0, 1.0).unwrap()), "array of up to 4");
}

#[test]
fn a_long_input_is_counted_in_chunks() {
    let (values, edges) = (Random(181).floats(50_001), Edges::even(16, -1.0, 1.0).unwrap());
    let got = Setup::tiny(Profile::Hardware).gpu().histogram(&values, &edges).unwrap();
    assert_eq!((got.results, got.left_out), counts_of(&bins_of(&values, &edges), &edges));
}

#[test]
fn each_channel_of_a_texture_has_its_own_counts_and_weights() {
    let (gpu, mut random, edges) = (gpu(), Random(182), Edges::even(70, -2.0, 2.0).unwrap());
    let (texels, weights): (Vec<[f32; 4]>, _) =
        (bytemuck::cast_slice(&random.floats(4 * 600)).to_vec(), random.words(600));
    let channels = (0..4).map(|c| bins_of(&texels.iter().map(|texel| texel[c]).collect::<Vec<_>>(), &edges));
    let (channels, image): (Vec<_>, _) = (channels.collect(), image(gpu, 30, &texels));
    let (output, left_out) = (Guarded::<u32>::new(gpu, 4 * 70, 1, 0), gpu.allocate(1).unwrap());
    let missing = channels.iter().flatten().filter(|bin| bin.is_none()).count() as u32;
    let expected = |fold: fn(&[u32]) -> u32| {
        let bin = |bins: &[Option<usize>], bin| {
            fold(&weights.iter().zip(bins).filter(|pair| *pair.1 == Some(bin)).map(|pair| *pair.0).collect::<Vec<_>>())
        };
        (channels.iter().flat_map(|bins| (0..70).map(|i| bin(bins, i))).collect::<Vec<_>>(), vec![missing])
    };

    let counts = gpu.context().histogram::<[f32; 4]>().texture().compile_lazily().unwrap();
    gpu.run(&counts.left_out(&left_out).bind(&image, &edges, &output.slice).unwrap()).unwrap();
    assert_eq!((output.read(gpu), gpu.read(&left_out).unwrap()), expected(|weights| weights.len() as u32));

    let hashes = gpu.context().weighted_histogram::<[f32; 4], u32, _>(HASH).texture().compile_lazily().unwrap();
    gpu.run(&hashes.left_out(&left_out).bind(&image, gpu.upload(&weights).unwrap(), &edges, &output.slice).unwrap())
        .unwrap();
    assert_eq!((output.read(gpu), gpu.read(&left_out).unwrap()), expected(hash_of));

    let sums = reference::weighted_histogram(Sum, &texels, &weights, &edges).unwrap().results;
    assert_same(&sums, &expected(|weights| weights.iter().copied().fold(0, u32::wrapping_add)).0, "the reference");
}

#[test]
fn float_weights_are_summed_exactly() {
    let (values, weights, edges) =
        ([0u8, 9, 1, 2, 3, 10], [1e8f32, 5.0, 1.0, -1e8, 1.0, 7.0], Edges::even(2, 0.0, 9.0).unwrap());
    let mut stream = gpu().weighted_histogram_stream::<u8, f32, _>(Exact(Sum), &edges).unwrap();
    stream.feed((&values, &weights)).unwrap();
    for got in [stream.finish().unwrap(), gpu().weighted_histogram(Exact(Sum), &values, &weights, &edges).unwrap()] {
        assert_eq!((got.results, got.left_out), (vec![2.0, 5.0], 1));
    }
}
