//! Maps, expansions and the arguments of a dispatch.

use crate::key_data::{assert_refused, image};
use crate::support::{GUARD, Guarded, Random, Setup, TINY_BINDING, around, assert_same, gpu, write};
use wgpu_reduce::op::Wgsl;
use wgpu_reduce::{Profile, Slice, f16, reference};

const MOST: usize = TINY_BINDING as usize / 4;

fn placed() -> Wgsl {
    Wgsl::new("placed", "fn map(x: u32, at: WrPosition) -> vec2<u32> { return vec2(~x, at.index.x); }")
}

#[test]
fn each_element_is_mapped_at_lengths_around_each_share_and_binding() {
    let mut random = Random(210);
    for setup in Setup::both_sizes() {
        let gpu = setup.gpu();
        let map = gpu.context().map::<u32, [u32; 2]>(placed()).compile_lazily().unwrap();
        for (turn, len) in [vec![0, 1, 40_000], around([256, 4096, MOST])].concat().into_iter().enumerate() {
            let (values, step) = (random.words(2 * len + 1), 1 + turn % 2);
            let input = gpu.upload(&values).unwrap().offset(4).stride(4 * step as u64).len(len as u64);
            let output = Guarded::new(&gpu, len, turn % 3, turn % 4 / 2);
            gpu.run(&map.bind(input, &output.slice).unwrap()).unwrap();
            let expected: Vec<[u32; 2]> = (0..len).map(|i| [!values[1 + i * step], i as u32]).collect();
            assert_same(&output.read(&gpu), &expected, (len, setup));
        }
    }
}

#[test]
fn a_map_takes_pairs_texels_and_narrow_floats() {
    let (gpu, bytes) = (gpu(), [3u8, 200, 7]);
    let scale = Wgsl::new("scale", "struct Pair { n: u32, x: f32 } fn map(p: Pair) -> f32 { return f32(p.n) * p.x; }");
    let halves = gpu.map::<(u8, f16), f16>(scale, (&bytes, &[0.5, -2.0, 1e4].map(f16::from_f32))).unwrap();
    assert_eq!(halves, [1.5, -400.0, f32::INFINITY].map(f16::from_f32));

    let texels: Vec<[f32; 4]> = (0..6).map(|i| [0.0, i as f32, 0.0, 0.0]).collect();
    let green =
        Wgsl::new("green", "fn map(c: vec4<f32>, at: WrPosition) -> f32 { return c.g + f32(10u * at.texel.y); }");
    let (map, output) = (gpu.context().map::<[f32; 4], f32>(green).texture(), gpu.allocate(6).unwrap());
    gpu.run(&map.compile_lazily().unwrap().bind(image(gpu, 3, &texels), &output).unwrap()).unwrap();
    assert_eq!(gpu.read(&output).unwrap(), [0.0, 1.0, 2.0, 13.0, 14.0, 15.0]);

    let wide =
        Wgsl::new("wide", "fn map(i: u32) -> array<u32, 70> { var all: array<u32, 70>; all[i] = i + 1u; return all; }");
    let expected = reference::map_indices(|i| std::array::from_fn(|j| u32::from(j as u32 == i) * (i + 1)), 70);
    assert_eq!(gpu.map_indices::<[u32; 70]>(wide, 70).unwrap(), expected);
    assert_refused(gpu.map::<f32, [u32; 2]>(placed(), &[1.0]), "nothing converts it");
    assert_refused(gpu.map::<u32, u8>(Wgsl::new("same", "fn map(x: u32) -> u32 { return x; }"), &[1]), "under 4 bytes");
}

#[test]
fn a_map_of_indices_follows_a_length_on_the_gpu() {
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    let (output, live) = (Guarded::<[u32; 2]>::new(&gpu, 20_000, 1, 0), gpu.allocate(1).unwrap());
    let map = gpu.context().map_indices(placed()).compile_lazily().unwrap();
    let plan = map.bind(output.slice.clone().len_from(&live)).unwrap();
    for len in [0, 5, 17_000] {
        write(&gpu, &live, &[len]);
        gpu.run(&plan).unwrap();
        assert_same(&output.read_first(&gpu, len as usize), &Vec::from_iter((0..len).map(|i| [!i, i])), len);
    }
}

fn ranked() -> Wgsl {
    Wgsl::new(
        "ranked",
        "fn map(x: u32, at: WrPosition) -> vec4<u32> { return vec4(x, at.segment, at.index.x, at.count.x); }",
    )
}

fn expanded(items: &[u32], counts: &[u32]) -> impl Iterator<Item = [u32; 4]> {
    let numbered = items.iter().zip(counts).zip(0..);
    numbered.flat_map(|((&item, &count), number)| (0..count).map(move |rank| [item, number, rank, count]))
}

#[test]
fn each_item_has_as_many_outputs_as_its_count() {
    let mut random = Random(211);
    for setup in Setup::both_sizes() {
        for (len, rarity, huge) in [(1, 1, 0), (1, 1, 9000), (3000, 1, 0), (5000, 3, 30_000), (16_000, 300, 1)] {
            let items = random.words(len);
            let mut counts: Vec<u32> =
                (0..len).map(|_| (usize::from(random.below(rarity) == 0) * random.below(9)) as u32).collect();
            counts[len / 2] = huge;
            let expected: Vec<[u32; 4]> = expanded(&items, &counts).collect();
            assert_same(&setup.gpu().expand(ranked(), &items, &counts).unwrap(), &expected, (len, huge, setup));
            let twin = |x, at: wgpu_reduce::op::Position| [x, at.segment, at.index as u32, at.count as u32];
            assert_same(&reference::expand(twin, &items, &counts).unwrap(), &expected, (len, huge));
        }
    }
    assert_eq!(gpu().expand::<u32, [u32; 4]>(ranked(), &[0u32; 0], &[]).unwrap(), [[0; 4]; 0]);
    assert_refused(gpu().expand::<u32, [u32; 4]>(ranked(), &[1, 2], &[1]), "1 counts for 2 elements");
}

#[test]
fn an_expansion_stops_at_its_outputs_end_and_says_so() {
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    // All counts together wrap 32 bits to 9.
    let (items, counts) = ([7, 8, 9, 10, 11], [4, 996, 1 << 31, (1 << 31) - 1000, 9]);
    let (words, output) = (gpu.upload(&[GUARD; 3]).unwrap(), Guarded::new(&gpu, 1000, 1, 1));
    let word = |index: u64| words.clone().offset(4 * index).len(1);
    let expand = gpu.context().expand::<u32, [u32; 4]>(ranked()).compile_lazily().unwrap();
    let live_counts = gpu.upload(&counts).unwrap().len_from(word(0));
    let plan = expand.bind(gpu.upload(&items).unwrap(), live_counts, &output.slice, word(1), word(2)).unwrap();
    for (live, written, overflow) in [(0, 0, 0), (1, 4, 0), (2, 1000, 0), (3, 1000, 1), (5, 1000, 1)] {
        write(&gpu, &words, &[live]);
        gpu.run(&plan).unwrap();
        assert_eq!(gpu.read(&words).unwrap(), [live, written, overflow]);
        let expected: Vec<[u32; 4]> = expanded(&items, &counts).take(written as usize).collect();
        assert_same(&output.read_first(&gpu, written as usize), &expected, live);
    }
}

#[test]
fn a_dispatchs_arguments_cover_the_count_within_the_limit() {
    let gpu = gpu();
    let (most, words) = (gpu.device().limits().max_compute_workgroups_per_dimension, gpu.allocate::<u32>(4).unwrap());
    let arguments = Slice::<[u32; 3]>::new(words.buffer()).offset(4).len(1);
    for (count, each) in [(0, 64), (1, 64), (65, 64), (most, 1), (most + 1, 1), (u32::MAX, 256), (u32::MAX, 1)] {
        write(gpu, &words, &[count]);
        gpu.run(&gpu.context().dispatch_arguments(&words, each, &arguments).unwrap()).unwrap();
        let [x, y, z] = gpu.read(&arguments).unwrap()[0].map(u64::from);
        let (needed, case) = (u64::from(count.div_ceil(each)), (count, each, [x, y, z]));
        assert!(x.max(y).max(z) <= most.into() && (needed..needed + y * z).contains(&(x * y * z)), "{case:?}");
        assert_eq!(y * z == 1, needed <= most.into(), "{case:?}");
    }
    assert_refused(gpu.context().dispatch_arguments(&words, 0, &arguments), "1 or more");
}
