//! Streams give the bits of a single run, however they are cut and merged.

use crate::probes::{HASH, Intervals, hash_of, hash_prefixes, interval_prefixes};
use crate::support::{Random, Setup, assert_same, gpu};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{ArgMax, Dot, Exact, Operator, Sum, Wide};
use wgpu_reduce::{Element, Error, Profile, ScanAlgorithm, StreamState};

/// `0..len` cut at `cuts` random places, some of them the same.
fn cut(random: &mut Random, len: usize, cuts: usize) -> Vec<std::ops::Range<usize>> {
    let mut places: Vec<usize> = (0..cuts).map(|_| random.below(len + 1)).chain([0, len]).collect();
    places.sort_unstable();
    places.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

pub fn state_of<T: Element, O: Operator<T>>(gpu: &Gpu, op: O, start: u64, values: &[T]) -> StreamState {
    let mut stream = gpu.reduce_stream_at(&gpu.context().reduce(op).compile_lazily().unwrap(), start).unwrap();
    stream.feed(values).unwrap();
    StreamState::from_bytes(&stream.state().unwrap().to_bytes()).unwrap()
}

pub fn merged<T: Element, O: Operator<T>>(op: O, states: &[StreamState]) -> Result<O::Output, Error> {
    let mut stream = gpu().reduce_stream(&gpu().context().reduce::<T, _>(op).compile_lazily()?)?;
    states.iter().try_for_each(|state| stream.merge(state))?;
    stream.finish()
}

#[test]
fn a_reduce_does_not_depend_on_the_cuts() {
    let mut random = Random(70);
    let values = random.words(120_000);
    for setup in [Setup::tiny(Profile::Hardware), Setup::tiny(Profile::Software)] {
        let gpu = setup.gpu();
        let reduce = gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
        for (len, cuts) in
            [(0, 2), (1, 0), (16_383, 3), (16_384, 0), (16_385, 9), (49_152, 1), (65_536, 40), (120_000, 7)]
        {
            let mut stream = gpu.reduce_stream(&reduce).unwrap();
            for (turn, piece) in cut(&mut random, len, cuts).into_iter().enumerate() {
                stream.feed(&values[piece.clone()]).unwrap();
                if turn == 2 {
                    assert_eq!(stream.state().unwrap().range(), 0..piece.end as u64);
                }
            }
            let expected = hash_of(&values[..len]);
            assert_eq!(
                [stream.finish().unwrap(), gpu.reduce(HASH, &values[..len]).unwrap()],
                [expected; 2],
                "{len} with {setup:?}"
            );
        }
    }
}

#[test]
fn narrow_and_zipped_elements_are_cut_anywhere() {
    let (gpu, mut random) = (Setup::tiny(Profile::Software).gpu(), Random(71));
    let bytes: Vec<u8> = random.words(200_001).into_iter().map(|word| word as u8).collect();
    let (a, b): (Vec<f32>, Vec<f32>) = bytes.iter().map(|&byte| (f32::from(byte % 8), f32::from(byte / 32))).unzip();
    let mut sum = gpu.reduce_stream(&gpu.context().reduce::<u8, _>(Wide(Sum)).compile_lazily().unwrap()).unwrap();
    let mut dot = gpu.reduce_stream(&gpu.context().reduce::<(f32, f32), _>(Dot).compile_lazily().unwrap()).unwrap();
    for piece in cut(&mut random, bytes.len(), 30) {
        sum.feed(&bytes[piece.clone()]).unwrap();
        dot.feed((&a[piece.clone()], &b[piece])).unwrap();
    }
    assert_eq!(sum.finish().unwrap(), bytes.iter().map(|&byte| u64::from(byte)).sum::<u64>());
    assert_eq!(dot.finish().unwrap(), bytes.iter().map(|&byte| u32::from(byte % 8 * (byte / 32))).sum::<u32>() as f32);
}

#[test]
fn states_cut_anywhere_merge_to_the_single_runs_bits() {
    let mut random = Random(72);
    let (values, makers) = (random.words(90_001), Setup::both_sizes());
    for len in [1, 6, 1000, 65_536, 90_001] {
        let state = |(i, piece): (usize, std::ops::Range<usize>)| {
            state_of(&makers[i % 4].gpu(), HASH, piece.start as u64, &values[piece])
        };
        let mut states: Vec<StreamState> = cut(&mut random, len, 5).into_iter().enumerate().map(state).collect();
        // From the middle outwards, so that states join on both sides.
        states[..3].reverse();
        assert_eq!(merged(HASH, &states).unwrap(), hash_of(&values[..len]), "{len}");
    }
}

#[test]
fn order_free_states_merge_in_any_order_and_past_32_bits() {
    let far = (1 << 40) + 5;
    let states = [(far, &[1, 9, 9][..]), (0, &[3, 8]), (far + 900, &[9])]
        .map(|(start, values)| state_of(gpu(), ArgMax, start, values));
    assert_eq!(merged::<i32, _>(ArgMax, &states).unwrap(), far + 1);

    let states =
        [(7, [1e30f32, 1.0]), (0, [0.5, -1e30])].map(|(start, values)| state_of(gpu(), Exact(Sum), start, &values));
    assert_eq!(merged::<f32, _>(Exact(Sum), &states).unwrap(), 1.5);
}

#[test]
fn indices_pass_two_to_the_32_within_a_stream() {
    let (gpu, values, start) = (Setup::tiny(Profile::Software).gpu(), Random(73).words(40_000), (1u64 << 32) - 20_000);
    let whole = state_of(&gpu, HASH, start, &values);
    let mut halves = gpu.reduce_stream(&gpu.context().reduce::<u32, _>(HASH).compile_lazily().unwrap()).unwrap();
    halves.merge(&state_of(&gpu, HASH, start, &values[..777])).unwrap();
    halves.feed(&values[777..]).unwrap();
    assert_eq!((halves.state().unwrap(), whole.range(), whole.count()), (whole.clone(), start..start + 40_000, 40_000));
    let greatest = values[30_000..].iter().enumerate().max_by_key(|pair| pair.1).unwrap().0 + 30_000;
    let mut values = values;
    values[greatest] = u32::MAX;
    assert_eq!(merged::<u32, _>(ArgMax, &[state_of(&gpu, ArgMax, start, &values)]).unwrap(), start + greatest as u64);
}

#[test]
fn gaps_strangers_and_damage_are_refused() {
    let [first, later] = [0, 3].map(|start| state_of(gpu(), HASH, start, &[1, 2]));
    assert!(
        matches!(merged(HASH, &[first.clone(), later.clone()]), Err(Error::Refused(why)) if why.contains("not adjacent"))
    );
    assert!(matches!(merged(HASH, &[first.clone(), first.clone()]), Err(Error::Refused(_))));
    assert!(matches!(merged(HASH, &[later]), Err(Error::Refused(why)) if why.contains("begins at index 3")));
    assert!(matches!(merged::<u32, _>(Sum, std::slice::from_ref(&first)), Err(Error::Invalid(_))));

    let mut stream = gpu()
        .reduce_stream_at(&gpu().context().reduce::<u32, _>(HASH).compile_lazily().unwrap(), u64::MAX - 1)
        .unwrap();
    assert!(matches!(stream.feed(&[1, 2]), Err(Error::Invalid(_))));

    let bytes = first.to_bytes();
    for place in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x10;
        assert!(
            StreamState::from_bytes(&damaged).is_err() && StreamState::from_bytes(&bytes[..place]).is_err(),
            "byte {place}"
        );
    }
}

#[test]
fn a_scan_does_not_depend_on_the_cuts() {
    let mut random = Random(74);
    let (values, ascending) = (random.words(120_000), (2..40_002).collect::<Vec<u32>>());
    for setup in [Setup::tiny(Profile::Hardware), Setup::tiny(Profile::Software)] {
        let gpu = setup.gpu();
        for (len, initial) in
            [(0, None), (5, Some(9)), (16_384, None), (49_153, Some(9)), (65_536, None), (120_000, Some(9))]
        {
            let scan = gpu.context().scan::<u32, _>(HASH).compile_lazily().unwrap();
            let mut stream =
                gpu.scan_stream(&initial.map_or(scan.clone(), |x| scan.initial(gpu.upload(&[x]).unwrap()))).unwrap();
            let mut got: Vec<u32> =
                cut(&mut random, len, 6).into_iter().flat_map(|piece| stream.feed(&values[piece]).unwrap()).collect();
            got.extend(stream.finish().unwrap());
            assert_same(&got, &hash_prefixes(&values[..len], initial)[1..], (len, setup));
        }
        for algorithm in [ScanAlgorithm::LookBack, ScanAlgorithm::Propagate] {
            let scan =
                gpu.context().scan::<u32, _>(Intervals).algorithm(algorithm).exclusive().compile_lazily().unwrap();
            let mut stream = gpu.scan_stream(&scan).unwrap();
            let got = [stream.feed(&ascending).unwrap(), stream.finish().unwrap()].concat();
            assert_same(&got, &interval_prefixes(&ascending, None)[..40_000], (algorithm, setup));
        }
    }
}
