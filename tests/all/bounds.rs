//! Binary searches, against counting.

use crate::key_data::{Key, assert_refused, awkward, picked, stable_order};
use crate::support::{Guarded, Random, Setup, TINY_BINDING, assert_same, gpu, write};
use wgpu_reduce::{Profile, bf16, f16, reference};

fn is_less<K: Key>(a: K, b: K) -> bool {
    a < b || (b.is_nan() && !a.is_nan())
}

fn finds_bounds<K: Key>(profile: Profile) {
    let (gpu, mut random, case) = (Setup::tiny(profile).gpu(), Random(220), std::any::type_name::<K>());
    let queries = awkward::<K>(&mut random, 700);
    for len in [0, 1, 2, 511, 512] {
        let keys = picked(&queries, &stable_order(&queries[..len], false));
        let counted = |counts: fn(K, K) -> bool| -> Vec<u32> {
            queries.iter().map(|&query| keys.iter().filter(|&&key| counts(key, query)).count() as u32).collect()
        };
        let (lower, upper) = (counted(is_less), counted(|key, query| !is_less(query, key)));
        assert_same(&gpu.lower_bounds(&keys, &queries).unwrap(), &lower, (case, len));
        assert_same(&gpu.upper_bounds(&keys, &queries).unwrap(), &upper, (case, len));
        assert_eq!(
            (reference::lower_bounds(&keys, &queries), reference::upper_bounds(&keys, &queries)),
            (lower, upper)
        );
    }
}

#[test]
fn every_number_type_is_searched_in_the_sorts_order() {
    finds_bounds::<u8>(Profile::Hardware);
    finds_bounds::<i16>(Profile::Software);
    finds_bounds::<f16>(Profile::Hardware);
    finds_bounds::<bf16>(Profile::Software);
    finds_bounds::<i32>(Profile::Hardware);
    finds_bounds::<f32>(Profile::Software);
    finds_bounds::<u64>(Profile::Hardware);
    finds_bounds::<f64>(Profile::Software);
}

fn finds_offsets<K: Key + wgpu_reduce::op::Integer + Into<i128>>(shifts: &[u32]) {
    let (gpu, keys) = (Setup::tiny(Profile::Hardware).gpu(), awkward::<K>(&mut Random(221), 300));
    let keys = picked(&keys, &stable_order(&keys, false));
    let (bounds, input) = (gpu.context().bounds::<K>().compile_lazily().unwrap(), gpu.upload(&keys).unwrap());
    for &shift in shifts {
        let offsets = Guarded::new(&gpu, 20_001, 1, 0);
        gpu.run(&bounds.shift(shift).bind_offsets(&input, 20_000, &offsets.slice).unwrap()).unwrap();
        let below = |number: i128| keys.iter().filter(|&&key| key.into() >> shift < number).count() as u32;
        assert_same(&offsets.read(&gpu), &Vec::from_iter((0..=20_000).map(below)), (std::any::type_name::<K>(), shift));
    }
}

#[test]
fn offsets_count_the_keys_below_each_number() {
    finds_offsets::<i8>(&[0, 3]);
    finds_offsets::<u16>(&[0, 15]);
    finds_offsets::<u32>(&[0, 18, 31]);
    finds_offsets::<i64>(&[0, 20, 32, 50]);
    finds_offsets::<u64>(&[31, 50, 63]);
}

#[test]
fn keys_and_queries_take_rows_strides_and_lengths_on_the_gpu() {
    let (gpu, many) = (Setup::tiny(Profile::Software).gpu(), TINY_BINDING as u32 / 2);
    let bounds = gpu.context().bounds::<u32>().compile_lazily().unwrap();
    // Row 0 has the multiples of 2 below 200, and row 1 those of 3 below 300.
    let keys =
        gpu.upload(&Vec::from_iter((0..200).flat_map(|i| [i % 100 * (2 + i / 100), 0]))).unwrap().stride(8).len(200);
    let (queries, places) =
        (gpu.upload(&Vec::from_iter((0..many).map(|i| i % 311))).unwrap(), Guarded::new(&gpu, many as usize, 0, 1));
    let lengths = gpu.upload(&[40, 20_000]).unwrap();
    let (live_keys, live_queries) =
        (keys.clone().len_from(&lengths), queries.clone().len_from(lengths.clone().offset(4).len(1)));
    gpu.run(&bounds.bind_upper(&live_keys, live_queries, &places.slice).unwrap()).unwrap();
    assert_same(
        &places.read_first(&gpu, 20_000),
        &Vec::from_iter((0..20_000).map(|i| (i % 311 / 2 + 1).min(40))),
        "live",
    );
    write(&gpu, &lengths, &[0]);
    gpu.run(&bounds.bind_upper(&live_keys, &queries, &places.slice).unwrap()).unwrap();
    assert_same(&places.read(&gpu), &vec![0; many as usize], "no keys");
    gpu.run(&bounds.rows(2).bind_lower(&keys, &queries, &places.slice).unwrap()).unwrap();
    let expected = (0..many).map(|i| (i % 311).div_ceil(2 + i / (many / 2)).min(100));
    assert_same(&places.read(&gpu), &Vec::from_iter(expected), "rows");

    assert_refused(bounds.rows(3).bind_lower(&keys, &queries, &places.slice), "do not make 3 rows");
    assert_refused(bounds.rows(0).bind_lower(&keys, &queries, &places.slice), "do not make 0 rows");
    assert_refused(bounds.rows(2).bind_lower(&live_keys, &queries, &places.slice), "no `len_from`");
    assert_refused(bounds.bind_lower(&queries, &keys, &places.slice), "must hold all the keys");
    assert_refused(bounds.shift(32).bind_offsets(&keys, 1, &places.slice), "below 32");
}

#[test]
fn keys_out_of_order_give_places_within_them() {
    let keys = Random(222).words(1000);
    assert!(gpu().lower_bounds(&keys, &keys).unwrap().iter().all(|&place| place <= 1000));
}
