//! States made, merged and finished with no device, against those of the GPU.

use crate::misuse::assert_refused;
use crate::operators_oracle::small_tiles;
use crate::probes::{EMPTY_HASH, HASH, Hash, finish, hash_of, lift, mix};
use crate::streams::state_of;
use crate::support::Random;
use wgpu_reduce::op::*;
use wgpu_reduce::reference::{self, ReduceStream};
use wgpu_reduce::{Element, StreamState};

impl Twin<u32> for Hash {
    type Acc = u32;

    fn identity(&self) -> u32 {
        EMPTY_HASH
    }

    fn lift(&self, value: u32, at: Position) -> u32 {
        lift(value, at.index)
    }

    fn combine(&self, left: u32, right: u32) -> u32 {
        mix(left, right)
    }

    fn finish(&self, acc: u32, at: Position) -> u32 {
        finish(Some(acc), at.count as usize)
    }

    // The copy that claims to commute stands for a twin that was written without these.
    fn acc_to_words(&self, &acc: &u32) -> Option<Vec<u32>> {
        (!self.claims_to_commute).then(|| vec![acc])
    }

    fn acc_from_words(&self, words: &[u32]) -> Option<u32> {
        Some(words[0])
    }
}

fn on_cpu<T: Element, O: Twin<T>>(op: O, start: usize, values: &[T]) -> StreamState {
    let mut stream = ReduceStream::at(op, start as u64).unwrap();
    stream.feed(values).unwrap();
    stream.state().unwrap()
}

#[test]
fn any_cuts_merged_in_any_order_give_the_carry_tree() {
    let mut random = Random(194);
    for len in [0, 1, 2, 7, 64, 1000, 4097] {
        let values = random.words(len);
        let mut cuts: Vec<usize> = (0..6).map(|_| random.below(len + 1)).chain([0, len]).collect();
        cuts.sort_unstable();
        let mut states: Vec<_> = cuts.windows(2).map(|cut| on_cpu(HASH, cut[0], &values[cut[0]..cut[1]])).collect();
        while states.len() > 1 {
            let (place, mut stream) = (random.below(states.len() - 1), ReduceStream::new(HASH).unwrap());
            let mut pair = [states.remove(place), states[place].clone()];
            pair.rotate_left(random.below(2));
            pair.iter().for_each(|state| stream.merge(state).unwrap());
            states[place] = stream.state().unwrap();
        }
        let mut stream = ReduceStream::new(HASH).unwrap();
        stream.merge(&states[0]).unwrap();
        assert_eq!(stream.finish(), Ok(hash_of(&values)), "{cuts:?}");
    }
}

/// The CPU writes the GPU's very bytes, and finishes the GPU's state to the reference's bits.
fn agrees<T: Element, O: Twin<T> + Copy>(op: O, inputs: &[&[T]]) {
    for values in inputs {
        let (head, tail) = values.split_at(values.len().min(3));
        let theirs = state_of(&small_tiles(), op, head.len() as u64, tail);
        assert_eq!(on_cpu(op, head.len(), tail), theirs);
        let mut stream = ReduceStream::new(op).unwrap();
        stream.feed(head).unwrap();
        stream.merge(&theirs).unwrap();
        assert_eq!(bytemuck::bytes_of(&stream.finish().unwrap()), bytemuck::bytes_of(&reference::reduce(op, values)));
    }
}

#[test]
fn the_states_of_float_operators_are_the_gpus() {
    let plain = Random(195).floats(700);
    let signs = [1.0, 2.0, 3.0, -0.0, 0.0, -0.0];
    let (nan, infinite) = ([1.0, 2.0, 3.0, -4.0, f32::NAN, 5.0], [1.0, 2.0, 3.0, f32::NEG_INFINITY]);
    agrees(
        ((MinMax, MaxMagnitude), (ArgMin, ArgMax), (Any, All, Count), Exact(Mean)),
        &[&plain, &signs, &nan, &infinite, &[]],
    );
    agrees((Summary, Compensated(Sum), SumOfSquares), &[&plain, &signs]);
    agrees(SkipNan((Mean, ArgMin)), &[&plain, &nan, &[1.0, 2.0, 3.0, f32::NAN]]);
    let doubles: Vec<f64> = plain.iter().map(|&x| f64::from(x).powi(9)).collect();
    agrees((Exact(Sum), MinMax, ArgMax), &[&doubles, &nan.map(f64::from), &[-0.0; 5]]);
}

#[test]
fn the_states_of_integer_operators_are_the_gpus() {
    let plain: Vec<i32> = Random(196).words(300).into_iter().map(|word| word as i32).collect();
    let inputs: [&[i32]; 4] = [&plain, &[1, 1, -1, -65_536, 32_768], &[5, 5, 5, -3, 0, -2, -9], &[1, 1, 1, i32::MAX]];
    agrees(((Summary, SkipNan(Mean)), (CheckedProduct, Wide(CheckedProduct)), (ArgMin, MaxMagnitude), BitXor), &inputs);
    let pairs: Vec<[u64; 2]> = plain.iter().map(|&x| [x as u64, u64::from(x as u32)]).collect();
    agrees((MinMax, ArgMax, CheckedProduct), &[&pairs]);
}

#[test]
fn what_cannot_merge_is_refused_as_on_the_gpu() {
    let (first, second) = (on_cpu(Sum, 0, &[1u32, 2]), on_cpu(Sum, 2, &[3u32, 4]));
    let mut sum = ReduceStream::<u32, _>::new(Sum).unwrap();
    [&second, &first].into_iter().for_each(|state| sum.merge(state).unwrap());
    assert_refused(sum.merge(&second), "Refused", "merge each state once");
    assert_refused(sum.merge(&on_cpu(Max, 4, &[5u32])), "Invalid", "the operator that made it");
    assert_eq!(sum.finish(), Ok(10));

    let mut later = ReduceStream::at(HASH, 5).unwrap();
    later.feed(&[1]).unwrap();
    assert_refused(later.merge(&on_cpu(HASH, 0, &[1])), "Refused", "merge neighbours first");
    assert_refused(later.finish(), "Refused", "merge the states before it");
    assert_refused(ReduceStream::at(HASH, u64::MAX).unwrap().feed(&[1]), "Invalid", "a lower start");
    assert_refused(ReduceStream::new(Hash { claims_to_commute: true }), "Invalid", "`Twin::acc_to_words`");
}
