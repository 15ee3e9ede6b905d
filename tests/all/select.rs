//! Stream compaction.

use crate::support::{Guarded, Random, Setup, around, assert_same, gpu, powers_of_two, write};
use wgpu_reduce::op::{Sum, Wgsl};
use wgpu_reduce::{Profile, Slice};

/// Keeps what is below the uniform, except at every 97th index.
fn below() -> Wgsl {
    let source = "
        @group(1) @binding(0) var<uniform> bound: u32;
        fn keep(x: u32, at: WrPosition) -> bool { return x <= bound && at.index.x % 97u != 96u; }";
    Wgsl::new("below", source)
}

fn kept(values: &[u32], bound: u32) -> (Vec<u32>, Vec<u32>) {
    values.iter().zip(0u32..).filter(|&(&value, index)| value <= bound && index % 97 != 96).unzip()
}

#[test]
fn values_and_indices_keep_their_order_and_stop_at_the_capacity() {
    let mut random = Random(40);
    let values = random.words(70_004);
    let withheld = [1, 2, 7].map(|every| Setup::tiny(Profile::Hardware).with(|switches| switches.withhold = every));
    for setup in Setup::both_sizes().into_iter().chain(withheld) {
        let gpu = setup.gpu();
        let by_value = gpu.context().select::<u32>(below()).compile_lazily().unwrap();
        let by_index = gpu.context().select::<u32>(below()).indices().compile_lazily().unwrap();
        let input = gpu.upload(&values).unwrap();
        let longest = if setup.switches.withhold == 0 { 1 << 16 } else { 1 << 12 };
        for (turn, len) in (0..40).chain(around(powers_of_two(longest))).enumerate() {
            let (offset, bound) =
                (turn % 4 / 3, [u32::MAX / 2, u32::MAX, u32::MAX / 50, 0, u32::MAX / 4 * 3][turn % 5]);
            let expected = kept(&values[offset..][..len], bound);
            let matched = expected.0.len();
            let capacity = [len, matched, matched.saturating_sub(1), random.below(len + 1), len + 3, len, 0][turn % 7];
            for (select, expected) in [(&by_value, expected.0), (&by_index, expected.1)] {
                let (output, counts) =
                    (Guarded::new(&gpu, capacity, turn % 3, turn % 2), Guarded::<u32>::new(&gpu, 2, 1, 0));
                let select =
                    select.resource(0, gpu.upload(&[bound]).unwrap()).overflow(counts.slice.clone().offset(8).len(1));
                let input = input.clone().offset(4 * offset as u64).len(len as u64);
                gpu.run(&select.bind(input, &output.slice, &counts.slice).unwrap()).unwrap();
                let (written, case) = (matched.min(capacity), (len, capacity, bound, setup));
                assert_same(&counts.read(&gpu), &[written as u32, u32::from(matched > capacity)], case);
                assert_same(&output.read_first(&gpu, written), &expected[..written], case);
            }
        }
    }
}

#[test]
fn flags_select_structs_and_bytes() {
    let mut random = Random(41);
    let flags: Vec<bool> = (0..30_001).map(|_| random.below(3) == 0).collect();
    let triples: Vec<[u32; 3]> = bytemuck::cast_slice(&random.words(3 * flags.len())).to_vec();
    let bytes: Vec<u8> = triples.iter().map(|triple| triple[0] as u8).collect();
    fn flagged<T: Copy>(values: &[T], flags: &[bool]) -> Vec<T> {
        values.iter().zip(flags).filter(|(_, flag)| **flag).map(|(value, _)| *value).collect()
    }
    for setup in [Setup::tiny(Profile::Hardware), Setup::full(Profile::Software)] {
        let gpu = setup.gpu();
        let (marks, count) = (gpu.upload(&flags).unwrap(), gpu.allocate(1).unwrap());
        let (select, output) = (
            gpu.context().select_flagged::<[u32; 3], bool>().compile_lazily().unwrap(),
            Guarded::new(&gpu, flags.len(), 1, 0),
        );
        gpu.run(&select.bind(gpu.upload(&triples).unwrap().zip(&marks), &output.slice, &count).unwrap()).unwrap();
        assert_same(&output.read_first(&gpu, gpu.read(&count).unwrap()[0] as usize), &flagged(&triples, &flags), setup);

        let (select, whole) = (
            gpu.context().select_flagged::<u8, bool>().compile_lazily().unwrap(),
            gpu.upload(&[0xa5u8; 30_008]).unwrap(),
        );
        let output = Slice::new(whole.buffer()).offset(3);
        gpu.run(&select.bind(gpu.upload(&bytes).unwrap().zip(&marks), output, &count).unwrap()).unwrap();
        let mut expected = [vec![0xa5; 3], flagged(&bytes, &flags)].concat();
        expected.resize(30_008, 0xa5);
        assert_same(&gpu.read(&whole).unwrap(), &expected, setup);
    }
}

#[test]
fn what_was_kept_is_reduced_in_the_same_pass() {
    let (gpu, values) = (Setup::tiny(Profile::Hardware).gpu(), Random(42).words(50_000));
    let [len, bound, count, sum] = [(); 4].map(|()| gpu.allocate::<u32>(1).unwrap());
    let kept_values = gpu.allocate(50_000).unwrap();
    let select = gpu.context().select::<u32>(below()).compile_lazily().unwrap().resource(0, &bound);
    let select = select.bind(gpu.upload(&values).unwrap().len_from(&len), &kept_values, &count).unwrap();
    let reduce =
        gpu.context().reduce::<u32, _>(Sum).compile_lazily().unwrap().bind(kept_values.len_from(&count), &sum).unwrap();
    for (live, limit) in
        [(50_000, u32::MAX), (0, u32::MAX), (16_385, u32::MAX / 2), (70_000, 0), (1, u32::MAX), (33_000, 1 << 31)]
    {
        write(&gpu, &len, &[live]);
        write(&gpu, &bound, &[limit]);
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        select.record(&mut pass);
        reduce.record(&mut pass);
        drop(pass);
        gpu.queue().submit([encoder.finish()]);
        let expected = kept(&values[..50_000.min(live as usize)], limit).0.into_iter().fold(0, u32::wrapping_add);
        assert_eq!(gpu.read(&sum).unwrap(), [expected], "{live} below {limit}");
    }
}

#[test]
fn the_host_call_returns_only_what_was_kept() {
    let positive = || Wgsl::new("positive", "fn keep(x: f32) -> bool { return x > 0.0; }");
    assert_eq!(gpu().select(positive(), &[1.5f32, -2.0, 0.0, 4.0]).unwrap(), [1.5, 4.0]);
    assert!(gpu().select::<f32>(positive(), &[]).unwrap().is_empty());
}
