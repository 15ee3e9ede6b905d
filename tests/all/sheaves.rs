//! Segments that the hardware profile stages through workgroup memory, at the edges of its sheaves, pieces and shares.

use crate::custom::MIX;
use crate::probes::{fixed_order, mix, tree};
use crate::segments::{offsets_of, parts};
use crate::support::{GUARD, Guarded, Random, Setup, assert_same};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Custom, Wgsl};
use wgpu_reduce::{Profile, Slice};

/// A hash of the grouping and the segment's number, in the last of so many words.
fn numbered_hash(words: u32) -> Custom<u32> {
    let source = format!(
        "{MIX}
        alias Acc = array<u32, {words}>;
        fn holding(x: u32) -> Acc {{ var acc: Acc; acc[{words} - 1] = x; return acc; }}
        fn identity() -> Acc {{ return holding(9u); }}
        fn lift(x: u32, at: WrPosition) -> Acc {{ return holding(x + at.segment); }}
        fn combine(a: Acc, b: Acc) -> Acc {{ return holding(mixed(a[{words} - 1], b[{words} - 1])); }}
        fn finish(acc: Acc, at: WrPosition) -> u32 {{ return acc[{words} - 1] ^ at.segment; }}"
    );
    Custom::new(Wgsl::new("numbered", source))
}

/// `input` holds `values`. The offsets may descend.
fn check(
    gpu: &Gpu,
    words: u32,
    input: &Slice<u32>,
    values: &[u32],
    offsets: &[u32],
    case: impl std::fmt::Debug + Copy,
) {
    let last = offsets.windows(2).position(|ends| ends[0] > ends[1]).unwrap_or(usize::MAX);
    let stated: Vec<u32> = (0..offsets.len()).map(|i| offsets[i.min(last)].min(values.len() as u32)).collect();
    let (mut totals, mut prefixes) = (Vec::new(), vec![GUARD; stated[0] as usize]);
    for (part, number) in parts(values, &stated).zip(0..) {
        let lifted: Vec<u32> = part.iter().map(|value| value.wrapping_add(number)).collect();
        totals.push(tree(&lifted, mix).unwrap_or(9) ^ number);
        prefixes.extend(fixed_order(&lifted, None, mix).into_iter().flatten().map(|prefix| prefix ^ number));
    }
    prefixes.resize(values.len(), GUARD);

    let (context, marks) = (gpu.context(), gpu.upload(offsets).unwrap());
    let (reduced, scanned) = (Guarded::new(gpu, totals.len(), 1, 1), Guarded::new(gpu, values.len(), 1, 0));
    let reduce = context.reduce_segments::<u32, _>(numbered_hash(words)).compile_lazily().unwrap();
    let scan = context.scan_segments::<u32, _>(numbered_hash(words)).compile_lazily().unwrap();
    gpu.run(&reduce.bind(input, &marks, &reduced.slice).unwrap()).unwrap();
    gpu.run(&scan.bind(input, &marks, &scanned.slice).unwrap()).unwrap();
    assert_same(&reduced.read(gpu), &totals, ("reduce", words, case));
    assert_same(&scanned.read(gpu), &prefixes, ("scan", words, case));
}

/// Spells of empty, tiny, middling and long segments, and of lengths around `tile`.
fn spells(random: &mut Random, sheaf: usize, tile: usize) -> Vec<usize> {
    let mut lengths = Vec::new();
    for _ in 0..40 {
        let (count, least, spread) = [
            (3 * sheaf, 0, 1),
            (2 * sheaf, 0, 2 * tile / sheaf),
            (sheaf, tile / sheaf, 1),
            (20, 0, tile / 4),
            (5, tile - 1, 3),
            (3, 2 * tile, 2),
            (2, 0, 12 * tile),
        ][random.below(7)];
        lengths.extend((0..=random.below(count)).map(|_| least + random.below(spread)).collect::<Vec<_>>());
    }
    lengths
}

/// Each width has another tile, and five words take the kernels of other lines.
#[test]
fn any_mix_of_lengths_and_any_width() {
    let (tiny, full) = (Setup::tiny(Profile::Hardware), Setup::full(Profile::Hardware));
    let mut random = Random(270);
    for (setup, words, sheaf, tile, turns) in
        [(tiny, 1, 16, 64, 20), (tiny, 5, 16, 64, 2), (full, 1, 256, 2048, 3), (full, 4, 128, 512, 2)]
    {
        for turn in 0..turns {
            let mut offsets = offsets_of(random.below(40), &spells(&mut random, sheaf, tile));
            let values = random.words(offsets[offsets.len() - 1] as usize + turn % 3);
            if turn % 2 == 1 {
                // What follows the descent ascends again, over the same elements.
                let earlier = offsets[random.below(offsets.len() / 2)..].to_vec();
                offsets.truncate(offsets.len() / 2 + random.below(offsets.len() / 2));
                offsets.extend(earlier);
            }
            let gpu = setup.gpu();
            check(&gpu, words, &gpu.upload(&values).unwrap(), &values, &offsets, (turn, setup));
        }
    }
}

#[test]
fn a_descent_may_lie_anywhere_in_a_sheaf() {
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    // The first input takes one dispatch. Of the others, one has short sheaves and one long.
    for length in [1, 3, 70] {
        let values = Random(271).words(50 * length);
        let input = gpu.upload(&values).unwrap();
        for dip in [1, 2, 15, 16, 17, 31, 32, 33, 50] {
            let offsets: Vec<u32> = (0..=50).map(|i| if i == dip { 0 } else { 1 + (i * length) as u32 }).collect();
            check(&gpu, 1, &input, &values, &offsets, (length, dip));
        }
    }
}

#[test]
fn elements_may_lie_too_far_apart_for_a_binding_to_hold_a_share() {
    let gpu = Setup::tiny(Profile::Hardware).gpu();
    let offsets = offsets_of(2, &[0, 700, 3, 64, 65, 300]);
    for stride in [40, 100] {
        let stored = Random(272).words(1200 * stride);
        let values: Vec<u32> = stored.iter().step_by(stride).copied().collect();
        check(&gpu, 1, &gpu.upload(&stored).unwrap().stride(4 * stride as u64).len(1200), &values, &offsets, stride);
    }
}
