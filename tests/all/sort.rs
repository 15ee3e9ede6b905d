//! The radix sort.

use crate::key_data::{Key, SHAPES, assert_refused, awkward, bits_of, image, picked, stable_order};
use crate::support::{Guarded, Random, Setup, TINY_BINDING, around, assert_same, gpu, write};
use wgpu_reduce::{Order, Profile, Slice, bf16, f16, reference};

const MOST: usize = TINY_BINDING as usize / 4;

fn order_of(descending: bool) -> Order {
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
            true => [vec![0, 1, 2, 5, MOST - 70], around([208, 256, 8 * 208, 2048])].concat(),
            false => [vec![1, 40_000], around([3328, 16_384])].concat(),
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
