//! WGSL's meaning, where the library's own checks would not show a mistake.

use crate::support::{KERNEL, Kernel};
use wgpu_reduce_model::Lanes;

#[test]
fn lanes_leave_loops_switches_and_functions_one_by_one() {
    let declarations = "fn walk(n: u32) -> u32 {
        var sum = 0u;
        var k = 0u;
        loop {
            switch (n + k) % 5u {
                case 0u: { continue; }
                case 1u, 3u: { if k == 2u { break; } sum += k; }
                default: { if sum > 20u { return sum + 1000u; } }
            }
            sum += 2u;
            continuing { k++; break if k > n / 4u; }
        }
        return sum;
    }";
    let walk = |n: u32| {
        let mut sum = 0;
        for k in 0..=n / 4 {
            match (n + k) % 5 {
                0 => continue,
                1 | 3 if k != 2 => sum += k,
                2 | 4 if sum > 20 => return sum + 1000,
                _ => {}
            }
            sum += 2;
        }
        sum
    };
    for lanes in [Lanes::Narrow, Lanes::Wide] {
        let got = Kernel { declarations, body: "output[i] = walk(input[i]);", lanes, ..KERNEL }.output();
        assert_eq!(got, (0..64).map(walk).collect::<Vec<u32>>());
    }
}

#[test]
fn subgroup_operations_see_only_the_active_lanes() {
    for lanes in [Lanes::Narrow, Lanes::Wide] {
        let peers = |i: u32| (0..64).filter(move |other| other % 3 == 0 && other / lanes as u32 == i / lanes as u32);
        let expected: [(&str, &dyn Fn(u32) -> u32); 5] = [
            ("subgroupAdd(i)", &|i| peers(i).sum()),
            ("subgroupExclusiveAdd(i)", &|i| peers(i).filter(|&other| other < i).sum()),
            ("subgroupMin(i + 1u)", &|i| peers(i).min().unwrap() + 1),
            ("subgroupBroadcastFirst(i)", &|i| peers(i).next().unwrap()),
            ("countOneBits(subgroupBallot(i > 9u).x) + countOneBits(subgroupBallot(i > 9u).y)", &|i| {
                peers(i).filter(|&other| other > 9).count() as u32
            }),
        ];
        for (call, value) in expected {
            let got = Kernel { body: &format!("if i % 3u == 0u {{ output[i] = {call}; }}"), lanes, ..KERNEL }.output();
            assert_eq!(got, (0..64).map(|i| if i % 3 == 0 { value(i) } else { 0 }).collect::<Vec<u32>>(), "{call}");
        }
    }
}

#[test]
fn buffers_have_wgsls_padding() {
    let (declarations, body) = ("struct Padded { a: u32, b: vec3<u32> }", "output[i] = input[1];");
    let got = Kernel { declarations, body, element: "Padded", invocations: 1, words: 16, ..KERNEL }.output();
    assert_eq!(got[..8], [8, 0, 0, 0, 12, 13, 14, 0]);
}
