//! The radix sort.

use crate::key_data::{Key, SHAPES, assert_refused, awkward, bits_of, image, picked, stable_order};
use crate::support::{Guarded, Random, Setup, TINY_BINDING, around, assert_same, gpu, write};
use wgpu_reduce::op::{Sum, Wgsl};
use wgpu_reduce::{Extreme, Order, Profile, Slice, bf16, f16, reference};

const MOST: usize = TINY_BINDING as usize / 4;

pub fn order_of(descending: bool) -> Order {
    if descending { Order::Descending } else { Order::Ascending }
}

#[test]
fn pairs_are_sorted_stably_at_lengths_around_each_tile_and_span() {
    let mut random = Random(160);
    let least = Setup::full(Profile::Hardware).with(|switches| switches.emulated_lanes = Some(64));
    for setup in Setup::both_sizes().into_iter().chain([least]) {
        let gpu = setup.gpu();
        let sort = gpu.context().sort::<u32>().compile_lazily().unwrap();
        let lengths = match setup.switches.tiny_tiles {
            true => [vec![0, 1, 2, 5, MOST - 70], around([128, 256, 704, 4 * 704, 2048])].concat(),
            false => [vec![1, 40_000], around([2048, 2816, 16_384])].concat(),
        };
        for (turn, len) in lengths.into_iter().enumerate() {
            let (shape, descending, skip) = (SHAPES[turn % 5], turn % 3 == 1, turn % 4 / 3);
            let keys = shape.keys(&mut random, len + skip, [1 << 32, 1000][turn % 2]);
            let values = random.words(len);
            let gap = usize::from(turn % 4 == 1 && len < MOST / 2);
            let outputs = [Guarded::new(&gpu, len, turn % 3, gap), Guarded::new(&gpu, len, 1, turn % 2 * (1 - gap))];
            let input = gpu.upload(&keys).unwrap().offset(4 * skip as u64).len(len as u64);
            let sort = sort.order(order_of(descending));
            let plan = sort.bind_pairs(input, gpu.upload(&values).unwrap(), &outputs[0].slice, &outputs[1].slice);
            gpu.run(&plan.unwrap()).unwrap();
            let (order, case) = (stable_order(&keys[skip..], descending), (len, shape, setup));
            assert_same(&outputs[0].read(&gpu), &picked(&keys[skip..], &order), case);
            assert_same(&outputs[1].read(&gpu), &picked(&values, &order), case);
        }
    }
}

fn sorts_as_numbers<K: Key>(len: usize) {
    let keys = awkward::<K>(&mut Random(161), len);
    for (profile, descending) in [(Profile::Hardware, size_of::<K>() == 2), (Profile::Software, size_of::<K>() != 2)] {
        let (gpu, order) = (Setup::tiny(profile).gpu(), order_of(descending));
        let (expected, case) = (stable_order(&keys, descending), (std::any::type_name::<K>(), profile));
        assert_same(&reference::argsort(&keys, order), &expected, case);
        assert_same(&gpu.argsort(&keys, order).unwrap(), &expected, case);
        assert_same(&bits_of(&gpu.sort(&keys, order).unwrap()), &bits_of(&picked(&keys, &expected)), case);
    }
}

#[test]
fn every_number_type_sorts_by_value_and_keeps_its_bits() {
    sorts_as_numbers::<u8>(701);
    sorts_as_numbers::<i8>(702);
    sorts_as_numbers::<u16>(703);
    sorts_as_numbers::<i16>(701);
    sorts_as_numbers::<f16>(702);
    sorts_as_numbers::<bf16>(703);
    sorts_as_numbers::<i32>(701);
    sorts_as_numbers::<f32>(702);
    sorts_as_numbers::<u64>(703);
    sorts_as_numbers::<i64>(701);
    // These fill two bindings.
    sorts_as_numbers::<f64>(MOST);
    let keys = [0.0, -0.0, f32::NAN, f32::NEG_INFINITY, -f32::NAN, 0.0];
    assert_eq!(gpu().argsort(&keys, Order::Ascending).unwrap(), [3, 0, 1, 5, 2, 4]);
    assert_eq!(gpu().argsort(&keys, Order::Descending).unwrap(), [0, 1, 5, 3, 2, 4]);
    assert_eq!(gpu().argsort(&[true, false, true, false], Order::Ascending).unwrap(), [1, 3, 0, 2]);
}

#[test]
fn values_of_any_size_move_with_their_keys() {
    let (gpu, mut random) = (Setup::tiny(Profile::Software).gpu(), Random(162));
    let keys = awkward::<f32>(&mut random, 12_001);
    let order = stable_order(&keys, false);
    let triples: Vec<[u32; 3]> = bytemuck::cast_slice(&random.words(3 * keys.len())).to_vec();
    assert_same(&gpu.sort_pairs(&keys, &triples, Order::Ascending).unwrap().1, &picked(&triples, &order), "triples");
    let colours: Vec<[u8; 3]> = triples.iter().map(|triple| triple.map(|x| x as u8)).collect();
    assert_same(&gpu.sort_pairs(&keys, &colours, Order::Ascending).unwrap().1, &picked(&colours, &order), "colours");
}

#[test]
fn only_the_given_bits_count() {
    let (gpu, keys) = (Setup::tiny(Profile::Hardware).gpu(), awkward::<i64>(&mut Random(163), 900));
    let words: Vec<u32> = keys.iter().map(|&key| key as u32).collect();
    let positions = gpu.allocate(900).unwrap();
    let (long, short) =
        (gpu.context().sort::<i64>().compile_lazily().unwrap(), gpu.context().sort::<u32>().compile_lazily().unwrap());
    for bits in [0..0, 3..4, 0..8, 5..22, 32..32, 20..32, 29..37, 32..41, 55..64, 64..64] {
        let digit = |key: u64| (u128::from(key) >> bits.start & ((1 << bits.len()) - 1)) as u64;
        let expected = stable_order(&keys.iter().map(|&key| digit(key as u64 ^ 1 << 63)).collect::<Vec<_>>(), false);
        gpu.run(&long.bits(bits.clone()).bind_positions(gpu.upload(&keys).unwrap(), &positions).unwrap()).unwrap();
        assert_same(&gpu.read(&positions).unwrap(), &expected, &bits);
        if bits.end <= 32 {
            gpu.run(&short.bits(bits.clone()).bind_positions(gpu.upload(&words).unwrap(), &positions).unwrap())
                .unwrap();
            assert_same(&gpu.read(&positions).unwrap(), &expected, &bits);
        }
    }
}

#[test]
fn a_length_on_the_gpu_with_every_argument_in_one_buffer() {
    const CAPACITY: usize = 2500;
    for profile in [Profile::Hardware, Profile::Software] {
        let (gpu, mut words) = (Setup::tiny(profile).gpu(), Random(164).words(1 + 4 * CAPACITY));
        let whole = gpu.upload(&words).unwrap();
        let at = |word: usize| whole.clone().offset(4 * word as u64).len(CAPACITY as u64);
        // The keys and values are the fields of one array of structs.
        let (keys, values) = (at(1).stride(8).len_from(whole.clone().len(1)), at(2).stride(8));
        let (to_keys, to_values) = (1 + 2 * CAPACITY, 1 + 3 * CAPACITY);
        let sort = gpu.context().sort::<u32>().compile_lazily().unwrap();
        let plan = sort.bind_pairs(keys, values, at(to_keys), at(to_values)).unwrap();
        for live in [9999, 0, 1, 1777] {
            words[0] = live;
            write(&gpu, &whole, &[live]);
            gpu.run(&plan).unwrap();
            let mut pairs: Vec<[u32; 2]> =
                bytemuck::cast_slice(&words[1..][..2 * CAPACITY.min(live as usize)]).to_vec();
            pairs.sort_by_key(|pair| pair[0]);
            for (i, [key, value]) in pairs.into_iter().enumerate() {
                (words[to_keys + i], words[to_values + i]) = (key, value);
            }
            assert_same(&gpu.read(&whole).unwrap(), &words, (live, profile));
        }
    }
}

#[test]
fn no_pass_needs_another_workgroups_report_and_each_uses_those_that_come() {
    let keys = Random(166).words(5000);
    let is_right = |setup: Setup| setup.gpu().argsort(&keys, Order::Ascending).unwrap() == stable_order(&keys, false);
    let setup = Setup::tiny(Profile::Hardware);
    for withhold in [1, 2, 5] {
        assert!(is_right(setup.with(|switches| switches.withhold = withhold)), "every {withhold}");
    }
    assert!(!(0..8).all(|_| is_right(setup.with(|switches| switches.poison = 1))));
    assert!(is_right(setup.with(|switches| (switches.poison, switches.withhold) = (1, 2))));
}

#[test]
fn a_sort_in_place_takes_any_number_of_passes() {
    let mut random = Random(167);
    for profile in [Profile::Hardware, Profile::Software] {
        let gpu = Setup::tiny(profile).gpu();
        let sort = gpu.context().sort::<u64>().compile_lazily().unwrap();
        for (len, bits, gap) in [(3000, 45, 0), (3000, 8, 0), (3001, 17, 0), (2000, 64, 1), (30, 64, 0), (900, 0, 0)] {
            let (keys, values) = (awkward::<u64>(&mut random, len), random.words(len));
            let (held_keys, held_values) = (Guarded::new(&gpu, len, 2, 0), Guarded::new(&gpu, len, 1, gap));
            gpu.run(
                &sort
                    .bits(0..0)
                    .bind_pairs(
                        gpu.upload(&keys).unwrap(),
                        gpu.upload(&values).unwrap(),
                        &held_keys.slice,
                        &held_values.slice,
                    )
                    .unwrap(),
            )
            .unwrap();
            gpu.run(&sort.bits(0..bits).bind_pairs_in_place::<u32>(&held_keys.slice, &held_values.slice).unwrap())
                .unwrap();
            let low: Vec<u64> = keys.iter().map(|&key| (u128::from(key) % (1 << bits)) as u64).collect();
            let (order, case) = (stable_order(&low, false), (len, bits, profile));
            assert_same(&held_keys.read(&gpu), &picked(&keys, &order), case);
            assert_same(&held_values.read(&gpu), &picked(&values, &order), case);
        }
        let keys = awkward::<i16>(&mut random, 1001);
        let held = gpu.upload(&keys).unwrap();
        gpu.run(&gpu.context().sort::<i16>().compile_lazily().unwrap().bind_in_place(&held).unwrap()).unwrap();
        assert_same(&gpu.read(&held).unwrap(), &picked(&keys, &stable_order(&keys, false)), profile);
    }
}

#[test]
fn a_sort_in_place_holds_one_copy_and_under_a_byte_a_key() {
    let (gpu, len) = (Setup::full(Profile::Hardware).gpu(), 1 << 22);
    let (keys, values) = (gpu.allocate::<u64>(len).unwrap(), gpu.allocate::<u32>(len).unwrap());
    let sort = gpu.context().sort::<u64>().compile_lazily().unwrap().bits(0..45);
    let bytes = sort.bind_pairs_in_place::<u32>(&keys, &values).unwrap().scratch_bytes();
    assert!((12 * len..13 * len).contains(&bytes), "{bytes}");
}

#[test]
fn a_function_makes_the_keys() {
    let mut random = Random(168);
    let skew = || {
        Wgsl::new(
            "skew",
            "fn key(p: vec3<u32>, at: WrPosition) -> i32 { return i32(p.x % 50u) - i32(p.z % 7u + at.index.x % 2u); }",
        )
    };
    for (profile, len) in [(Profile::Hardware, 20), (Profile::Hardware, 6001), (Profile::Software, 6001)] {
        let (gpu, case) = (Setup::tiny(profile).gpu(), (profile, len));
        let points: Vec<[u32; 3]> = bytemuck::cast_slice(&random.words(3 * len)).to_vec();
        let keys: Vec<i32> =
            points.iter().zip(0..).map(|(p, i)| (p[0] % 50) as i32 - (p[2] % 7 + i % 2) as i32).collect();
        let order = stable_order(&keys, true);
        let (sorted_keys, sorted) = gpu.sort_by::<_, i32>(skew(), &points, Order::Descending).unwrap();
        assert_same(&sorted_keys, &picked(&keys, &order), case);
        assert_same(&sorted, &picked(&points, &order), case);
        let best = gpu.top_by::<[u32; 3], i32>(skew(), Extreme::Greatest, &points, 17).unwrap();
        assert_eq!((best.values, &best.positions[..]), (picked(&keys, &order[..17]), &order[..17]), "{case:?}");
    }
    assert_refused(gpu().sort_by::<u32, f32>(Wgsl::new("none", "fn other() {}"), &[1], Order::Ascending), "key");
}

#[test]
fn groups_go_by_the_given_bits() {
    let (gpu, mut random) = (Setup::tiny(Profile::Hardware).gpu(), Random(169));
    let groups = |bits| gpu.context().reduce_groups::<u32, u64, _>(Sum).bits(bits).compile_lazily();
    for len in [30, 3000] {
        let keys: Vec<u64> = (0..len).map(|_| random.next() & 0xff00_0003_0000_00f3).collect();
        let (values, mut expected) = (random.words(len), std::collections::BTreeMap::<u64, u32>::new());
        for (key, &value) in keys.iter().zip(&values) {
            let sum = expected.entry(key & 0x3_ffff_fff0).or_default();
            *sum = sum.wrapping_add(value);
        }
        let (sums, count) = (gpu.allocate(len as u64).unwrap(), gpu.allocate(1).unwrap());
        let bind = |bits| {
            groups(bits).unwrap().bind(gpu.upload(&values).unwrap(), gpu.upload(&keys).unwrap(), &sums, &count).unwrap()
        };
        gpu.run(&bind(4..34)).unwrap();
        assert_eq!(gpu.read(&count).unwrap(), [expected.len() as u32]);
        assert_same(&gpu.read(&sums).unwrap()[..expected.len()], &Vec::from_iter(expected.into_values()), len);
        assert!(len == 30 || bind(4..34).dispatch_count() < bind(0..64).dispatch_count());
    }
    assert_refused(groups(0..65), "within 0..64");
}

#[test]
fn a_textures_channel_is_sorted() {
    let texels: Vec<[f32; 4]> = bytemuck::cast_slice(&Random(165).floats(4 * 35)).to_vec();
    let (gpu, sorted) = (gpu(), gpu().allocate(35).unwrap());
    let (sort, image) = (gpu.context().sort::<f32>().texture().compile_lazily().unwrap(), image(gpu, 7, &texels));
    for channel in 0..4 {
        gpu.run(&sort.bind(image.clone().channel(channel), &sorted).unwrap()).unwrap();
        let keys: Vec<f32> = texels.iter().map(|texel| texel[channel as usize]).collect();
        assert_same(&gpu.read(&sorted).unwrap(), &picked(&keys, &stable_order(&keys, false)), channel);
    }
    assert_refused(sort.bind(image.channel(4), &sorted), "channel 4 cannot be read");
}

#[test]
fn misuse_is_refused_by_name() {
    let gpu = Setup::tiny(Profile::Software).gpu();
    let sort = gpu.context().sort::<u16>().compile_lazily().unwrap();
    let [keys, sorted] = [(); 2].map(|()| gpu.allocate::<u16>(MOST as u64 + 1).unwrap());
    let few = |slice: &Slice<u16>, len| slice.clone().len(len);
    assert_refused(sort.bind(&keys, &sorted), &format!("the device's bindings allow {MOST}"));
    assert_refused(sort.bind(few(&keys, 9), few(&sorted, 8)), "make it hold 9");
    assert_refused(sort.bind(few(&keys, 9), &keys), "overlaps the input");
    assert_refused(sort.bits(4..17).bind(few(&keys, 9), &sorted), "within 0..16");
    assert_refused(gpu.sort_pairs(&[1, 2], &[3], Order::Ascending), "1 values for 2 elements");
}
