//! Planted faults, each beside the kernel that is right.

use crate::support::{KERNEL, Kernel};
use wgpu_reduce::op::Wgsl;
use wgpu_reduce_model::{Fault, Lanes, Model, Order};

const SHARED: Kernel = Kernel { declarations: "var<workgroup> slots: array<u32, 64>;", ..KERNEL };

fn fault_of(kernel: Kernel) -> Fault {
    kernel.run().expect_err(kernel.body)
}

#[test]
fn an_access_out_of_bounds_fails_in_every_memory() {
    for access in [
        "output[i] = input[i + PAST];",
        "output[i + PAST] = 1u;",
        "slots[i + PAST] = 1u;",
        "var own: array<u32, 64>; own[i + PAST] = 1u;",
        "output[i] = vec2(i, i)[i % 2u + PAST];",
    ] {
        Kernel { body: &access.replace("PAST", "0u"), ..SHARED }.run().unwrap();
        let body = &access.replace("PAST", "1u");
        let fault = fault_of(Kernel { body, ..SHARED });
        assert!(matches!(&fault, Fault::OutOfBounds(place) if place.contains(body)), "{fault}");
    }
}

#[test]
fn a_read_of_unwritten_workgroup_memory_fails() {
    let body = "if local < 63u { slots[local] = local; } workgroupBarrier(); output[i] = slots[63u - local];";
    assert!(matches!(fault_of(Kernel { body, ..SHARED }), Fault::Unwritten(_)));
    assert_eq!(Kernel { body, zeroes: true, ..SHARED }.output()[..3], [0, 62, 61]);

    let leftovers = "if i < 64u { slots[local] = 1u; } _ = slots[local];";
    assert!(matches!(fault_of(Kernel { body: leftovers, workgroups: 2, ..SHARED }), Fault::Unwritten(_)));
    let (declarations, body) = ("var<workgroup> count: atomic<u32>;", "atomicAdd(&count, 1u);");
    assert!(matches!(fault_of(Kernel { declarations, body, ..KERNEL }), Fault::Unwritten(_)));
}

#[test]
fn a_barrier_that_part_of_a_workgroup_misses_fails() {
    Kernel { body: "if local < 64u { workgroupBarrier(); }", ..KERNEL }.run().unwrap();
    for body in [
        "if local != 5u { workgroupBarrier(); }",
        "if local < 32u { workgroupBarrier(); }",
        "if local == 63u { return; } workgroupBarrier();",
        "if local < 32u { workgroupBarrier(); } else { workgroupBarrier(); }",
        "for (var k = 0u; k <= local / 32u; k++) { workgroupBarrier(); }",
    ] {
        assert!(matches!(fault_of(Kernel { body, ..KERNEL }), Fault::MissedBarrier(_)), "{body}");
    }
}

#[test]
fn waiting_for_another_workgroup_fails_in_one_order() {
    let body = "if i == 0u { output[0] = 1u; } else { while output[0] == 0u {} }";
    let kernel = Kernel { body, invocations: 1, workgroups: 2, ..KERNEL };
    kernel.run().unwrap();
    assert!(matches!(fault_of(Kernel { order: Order::Reverse, ..kernel }), Fault::Endless(_)));
}

#[test]
fn a_fault_within_the_library_comes_back_as_its_error() {
    let gpu = wgpu_reduce_model::gpu(&Model::new(Lanes::Narrow, Order::Forward));
    let keep = Wgsl::new("table", "fn keep(x: u32) -> bool { var table = array(true, false); return table[x]; }");
    assert_eq!(gpu.select(keep.clone(), &[1u32, 0, 1]), Ok(vec![0]));
    let error = gpu.select(keep, &[1u32, 2]).unwrap_err().to_string();
    assert!(error.contains("out of bounds: index 2 into 2"), "{error}");
}
