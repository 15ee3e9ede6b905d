//! What a stream's state records, and the merges that it refuses by that.

use crate::streams::{merged, state_of};
use crate::support::{Random, gpu};
use wgpu_reduce::blocking::ReduceStream;
use wgpu_reduce::op::{Custom, Exact, StdDev, Sum, Wgsl};
use wgpu_reduce::{Element, Error, Scalar, StreamState};

fn sum_stream(start: Option<u64>) -> ReduceStream<u32, u32> {
    let sum = gpu().context().reduce(Sum).compile_lazily().unwrap();
    start.map_or_else(|| gpu().reduce_stream(&sum), |start| gpu().reduce_stream_at(&sum, start)).unwrap()
}

fn stored_state(stream: &mut ReduceStream<u32, u32>) -> StreamState {
    StreamState::from_bytes(&stream.state().unwrap().to_bytes()).unwrap()
}

#[track_caller]
fn assert_overlaps(outcome: Result<(), Error>, indices: &str) {
    let is_told = |why: &str| why.contains("overlap") && why.contains(indices);
    assert!(matches!(&outcome, Err(Error::Refused(why)) if is_told(why)), "{outcome:?}");
}

#[test]
fn a_state_merged_twice_is_refused() {
    let [first, second] = [(0, [1u32, 2]), (2, [3, 4])].map(|(start, values)| state_of(gpu(), Sum, start, &values));
    let mut stream = sum_stream(None);
    stream.merge(&first).unwrap();
    stream.merge(&second).unwrap();
    assert_overlaps(stream.merge(&second), "2..4");
    // A merged state goes on holding its parts' indices.
    let mut later = sum_stream(None);
    later.merge(&stored_state(&mut stream)).unwrap();
    assert_overlaps(later.merge(&first), "0..2");
    assert_eq!((stream.finish(), later.finish()), (Ok(10), Ok(10)));

    // These still wait on the host for a chunk to fill.
    let mut fed = sum_stream(Some(3));
    fed.feed(&[5, 6]).unwrap();
    assert_overlaps(fed.merge(&second), "3..4");
    fed.merge(&first).unwrap();
    assert_eq!(fed.finish(), Ok(14));
}

#[test]
fn streams_that_claim_no_place_always_merge() {
    let [first, second] = [[1, 2], [3, 4]].map(|values| {
        let mut stream = sum_stream(None);
        stream.feed(&values).unwrap();
        stored_state(&mut stream)
    });
    assert_eq!(merged::<u32, _>(Sum, &[first.clone(), second.clone()]), Ok(10));
    assert_eq!(merged::<u32, _>(Sum, &[first, state_of(gpu(), Sum, 0, &[20u32, 30]), second.clone(), second]), Ok(67));

    let mut fed = sum_stream(None);
    fed.feed(&[1, 2]).unwrap();
    fed.merge(&state_of(gpu(), Sum, 0, &[3u32, 4])).unwrap();
    assert_eq!(fed.finish(), Ok(10));
}

#[test]
fn a_range_is_refused_just_when_an_index_of_it_is_held() {
    let mut random = Random(131);
    for _ in 0..4 {
        let (mut stream, mut held) = (sum_stream(None), [false; 48]);
        for _ in 0..40 {
            let (start, len) = (random.below(44), random.below(5));
            let outcome = stream.merge(&state_of(gpu(), Sum, start as u64, &vec![1u32; len]));
            assert_eq!(outcome.is_err(), held[start..][..len].contains(&true), "{len} at {start} into {held:?}");
            if outcome.is_ok() {
                held[start..][..len].fill(true);
            }
        }
        let count = held.iter().filter(|&&is_held| is_held).count() as u32;
        assert_eq!(merged::<u32, _>(Sum, &[stored_state(&mut stream)]), Ok(count));
    }
}

#[test]
fn a_state_of_other_types_is_refused() {
    let adding = |ty: &str| {
        let source = "fn identity() -> T { return T(); } fn combine(a: T, b: T) -> T { return a + b; }";
        Wgsl::new("add", source.replace('T', ty)).raw_bits()
    };
    let floats = [state_of(gpu(), Custom::<f32>::new(adding("f32")), 0, &[1f32, 2.0])];
    assert_eq!(merged::<f32, _>(Custom::<f32>::new(adding("f32")), &floats), Ok(3.0));
    for (outcome, types) in [
        (merged::<u32, _>(Custom::<u32>::new(adding("u32")), &floats).err(), "from u32 to u32"),
        (merged::<f32, _>(Custom::<u32>::new(adding("f32")), &floats).err(), "from f32 to u32"),
        (merged::<u32, _>(Custom::<f32>::new(adding("f32")), &floats).err(), "from u32 to f32"),
    ] {
        let is_told = |why: &str| why.contains("from f32 to f32") && why.contains(types);
        assert!(matches!(&outcome, Some(Error::Invalid(why)) if is_told(why)), "{outcome:?}");
    }

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Mixed(u32, f32);
    impl Element for Mixed {
        fn scalars() -> Vec<Scalar> {
            vec![Scalar::U32, Scalar::F32]
        }
    }
    let pairs = Custom::<[u32; 2]>::new(adding("vec2u"));
    let outcome = merged::<Mixed, _>(&pairs, &[state_of(gpu(), &pairs, 0, &[[1u32, 2]])]);
    assert!(matches!(&outcome, Err(Error::Invalid(why)) if why.contains("from (u32, f32) to [u32; 2]")), "{outcome:?}");

    // An operator sees narrow elements widened, so this is the same one.
    assert_eq!(merged::<u32, _>(Sum, &[state_of(gpu(), Sum, 0, &[200u8, 100])]), Ok(300));
}

/// The fields of the stored format, as its documentation gives them.
#[derive(Clone)]
struct Stored {
    version: u32,
    order_free: u32,
    acc_words: u32,
    start_end_count: [u64; 3],
    name: &'static str,
    scalar: u8,
    ranges: Vec<[u64; 2]>,
    words: Vec<u32>,
}

impl Stored {
    /// Of three `f32` at index 0.
    fn new(version: u32, name: &'static str, acc_words: u32, words: &[u32]) -> Self {
        let words = words.to_vec();
        Self { version, order_free: 0, acc_words, start_end_count: [0, 3, 3], name, scalar: 10, ranges: vec![], words }
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = b"WRST".to_vec();
        let header = [self.version, self.order_free, self.acc_words, self.name.len() as u32];
        bytes.extend(header.into_iter().flat_map(u32::to_le_bytes));
        bytes.extend(self.start_end_count.into_iter().flat_map(u64::to_le_bytes).chain(self.name.bytes()));
        if self.version > 1 {
            bytes.extend([1, 0, 0, 0, self.scalar].repeat(2));
            bytes.extend((self.ranges.len() as u32).to_le_bytes());
            bytes.extend(self.ranges.concat().into_iter().flat_map(u64::to_le_bytes));
        }
        bytes.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        let sum = bytes.iter().fold(2_166_136_261u32, |sum, &byte| (sum ^ u32::from(byte)).wrapping_mul(16_777_619));
        [bytes, sum.to_le_bytes().to_vec()].concat()
    }

    fn state(&self) -> StreamState {
        StreamState::from_bytes(&self.bytes()).unwrap()
    }
}

/// The tree sum and the exact sum of 1, 2 and 4.
fn sevens(version: u32) -> [Stored; 2] {
    // Seven is 7 · 2¹⁴⁹ least subnormals, and the last word says that a positive term was seen.
    let exact = Stored::new(version, "exact-sum<f32>", 12, &[0, 0, 0, 0, 7 << 21, 0, 0, 0, 0, 0, 0, 1]);
    let tree = Stored::new(version, "sum<f32>", 1, &[3f32.to_bits(), 4f32.to_bits()]);
    [tree, Stored { order_free: 1, ranges: vec![[0, 3]], ..exact }]
}

/// Users keep these bytes, so they must open for good.
#[test]
fn the_format_is_as_documented() {
    for version in [1, 2, 3] {
        let [tree, exact] = sevens(version);
        assert_eq!(merged::<f32, _>(Sum, &[tree.state()]), Ok(7.0));
        assert_eq!(merged::<f32, _>(Exact(Sum), &[exact.state()]), Ok(7.0));
        assert_eq!([tree.state().to_bytes(), exact.state().to_bytes()], [tree.bytes(), exact.bytes()]);
    }
    let [tree, exact] = sevens(3);
    assert_eq!(state_of(gpu(), Sum, 0, &[1f32, 2.0, 4.0]).to_bytes(), tree.bytes());
    assert_eq!(state_of(gpu(), Exact(Sum), 0, &[1f32, 2.0, 4.0]).to_bytes(), exact.bytes());

    // Version 1 does not say whether its stream claimed a place.
    let [_, unplaced] = sevens(1);
    assert_eq!(merged::<f32, _>(Exact(Sum), &[unplaced.state(), exact.state(), unplaced.state()]), Ok(21.0));
}

#[test]
fn moments_of_version_1_keep_their_meaning_at_the_edges() {
    let deviation = |mean: f32, squares: f32| {
        let words = [4, 0, mean.to_bits(), squares.to_bits()];
        let old = Stored { start_end_count: [0, 4, 4], ..Stored::new(1, "std-dev<f32>", 4, &words) };
        merged::<f32, _>(StdDev::new(0), &[old.state(), state_of(gpu(), StdDev::new(0), 4, &[mean; 12])]).unwrap()
    };
    for (mean, squares) in [(0.0, 0.0), (3e38, 0.0), (0.0, 3e38), (1e-30, 1e30), (1e4, 1e-5), (-1e-15, 1e-36)] {
        let (got, expected) = (deviation(mean, squares), squares.sqrt() / 4.0);
        assert!((got - expected).abs() <= 1e-6 * expected, "{got} from {mean} and {squares}");
    }
    assert_eq!(deviation(0.0, f32::INFINITY), f32::INFINITY);
    assert!(deviation(f32::NAN, f32::NAN).is_nan() && deviation(f32::INFINITY, 0.0).is_nan());
}

#[test]
fn a_state_that_contradicts_itself_is_refused_whatever_its_checksum() {
    let [tree, exact] = sevens(2);
    let holding = |ranges: &[[u64; 2]]| Stored { ranges: ranges.to_vec(), ..exact.clone() };
    for (case, damaged) in [
        holding(&[[0, 2], [1, 2]]),
        holding(&[[2, 3], [0, 1]]),
        holding(&[[2, 1]]),
        holding(&[[2, 4]]),
        Stored { start_end_count: [0, 3, 2], ..exact.clone() },
        Stored { start_end_count: [3, 0, 3], ..holding(&[]) },
        Stored { start_end_count: [0, 3, 2], ..tree.clone() },
        Stored { ranges: vec![[0, 3]], ..tree.clone() },
        Stored { version: 0, ..tree.clone() },
        Stored { order_free: 2, ..tree.clone() },
        Stored { acc_words: u32::MAX, ..tree.clone() },
        Stored { scalar: 200, ..tree.clone() },
    ]
    .into_iter()
    .enumerate()
    {
        let outcome = StreamState::from_bytes(&damaged.bytes());
        assert!(matches!(&outcome, Err(Error::Invalid(why)) if why.contains("damaged")), "{case}: {outcome:?}");
    }
    let later = StreamState::from_bytes(&Stored { version: 4, ..tree }.bytes());
    assert!(matches!(later, Err(Error::Invalid(why)) if why.contains("version 4") && why.contains("upgrade")));

    // Each version's accumulator has its own size.
    for (version, acc_words) in [(1, 5), (2, 4)] {
        let state = Stored::new(version, "std-dev<f32>", acc_words, &vec![0; 2 * acc_words as usize]).state();
        assert!(matches!(merged::<f32, _>(StdDev::new(0), &[state]), Err(Error::Invalid(_))));
    }
}
