//! Small kernels whose counts are known.

use crate::support::{KERNEL, Kernel};
use wgpu_reduce_model::Lanes;

#[test]
fn a_stride_costs_its_sectors_and_its_lines() {
    for (stride, bytes, requests) in
        [(1, 128, 1), (2, 256, 2), (8, 1024, 8), (16, 1024, 16), (32, 1024, 32), (0, 32, 1)]
    {
        for access in ["_ = input[i * STRIDE];", "output[i * STRIDE] = 1u;"] {
            let body = &access.replace("STRIDE", &format!("{stride}u"));
            let counts = Kernel { body, invocations: 32, words: 1024, ..KERNEL }.counts();
            assert_eq!((counts.bytes, counts.requests), (bytes, requests), "{body}");
        }
    }
}

#[test]
fn a_vector_is_one_access_and_a_shifted_load_straddles_two_lines() {
    let vectors = Kernel { body: "output[i] = input[i];", element: "vec4<u32>", words: 256, ..KERNEL };
    for lanes in [Lanes::Narrow, Lanes::Wide] {
        let counts = Kernel { lanes, ..vectors }.counts();
        assert_eq!((counts.bytes, counts.requests), (2048, 16));
    }
    let counts = Kernel { body: "_ = input[i + 1u];", invocations: 32, ..KERNEL }.counts();
    assert_eq!((counts.bytes, counts.requests), (160, 2));
}

#[test]
fn the_cache_holds_one_mebibyte() {
    let twice = "for (var at = i; at < 2u * arrayLength(&input); at += 32u) { _ = input[at % arrayLength(&input)]; }";
    let bytes = |words| Kernel { body: twice, words, invocations: 32, ..KERNEL }.counts().bytes;
    assert_eq!([bytes(1 << 18), bytes(1 << 19)], [1 << 20, 2 << 21]);
}

#[test]
fn a_sector_that_is_read_and_written_passes_twice() {
    assert_eq!(Kernel { body: "output[i] += 1u; output[i] += 1u;", ..KERNEL }.counts().bytes, 2 * 256);
}

#[test]
fn banks_take_turns() {
    let declarations = "var<workgroup> plain: array<u32, 1056>; var<workgroup> atomics: array<atomic<u32>, 32>;
        var<workgroup> vectors: array<vec4<u32>, 32>;";
    for (body, cycles, conflicts) in [
        ("plain[i] = 1u;", 1, 0),
        ("plain[2u * i] = 1u;", 2, 1),
        ("_ = plain[8u * i];", 8, 7),
        ("_ = plain[32u * i];", 32, 31),
        ("_ = plain[33u * i];", 1, 0),
        ("_ = plain[i / 32u];", 1, 0),
        ("_ = vectors[i];", 4, 0),
        ("atomicAdd(&atomics[i], 1u);", 1, 0),
        ("atomicAdd(&atomics[i / 4u], 1u);", 4, 3),
        ("atomicAdd(&atomics[0], 1u);", 32, 31),
    ] {
        let counts = Kernel { declarations, body, invocations: 32, zeroes: true, ..KERNEL }.counts();
        assert_eq!((counts.shared, counts.conflicts), (cycles, conflicts), "{body}");
    }
}

#[test]
fn a_divergent_subgroup_runs_both_sides() {
    // A comparison and a branch, and then an index and a store, with one multiplication or two.
    let sides = "if i < LIMIT { output[i] = i * i; } else { output[i] = i * i * i; }";
    for (limit, instructions, path, divergent) in [("64u", 10, 5, 0), ("32u", 11, 6, 0), ("48u", 14, 9, 1)] {
        let counts = Kernel { body: &sides.replace("LIMIT", limit), ..KERNEL }.counts();
        assert_eq!((counts.instructions, counts.path, counts.divergent), (instructions, path, divergent), "{limit}");
    }
}
