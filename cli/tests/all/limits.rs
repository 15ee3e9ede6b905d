//! Within the limits there is a result, and past them or the memory a refusal that leaves nothing behind.

use crate::support::{Sandbox, run};
use crate::tensor_files::npy;
use std::fs::{self, File};

/// A file that takes no room on most systems.
fn write_sparse(sandbox: &Sandbox, name: &str, start: &[u8], zeros: u64) {
    sandbox.write(name, start);
    File::options().write(true).open(sandbox.path(name)).unwrap().set_len(start.len() as u64 + zeros).unwrap();
}

#[test]
fn the_most_bins_take_little_memory_and_can_be_checked() {
    let sandbox = Sandbox::new();
    let values: Vec<f32> = (0..600).map(|at| (at * 27_000) as f32 + 0.5).collect();
    sandbox.save("in.npy", &[600], &values);
    let arguments = "histogram in.npy --bins 16777216 --range 0,16777216 -o out.npy";
    let filled = |size: usize| {
        let bytes = fs::read(sandbox.path("out.npy")).unwrap();
        let bins = bytes[bytes.len() - (size << 24)..].chunks_exact(size).enumerate();
        bins.filter(|(_, bin)| bin.iter().any(|&byte| byte != 0))
            .map(|(at, bin)| (at, bin.to_vec()))
            .collect::<Vec<_>>()
    };
    sandbox.run_capped(900, &format!("{arguments} --weights in.npy --cpu")).values();
    assert_eq!(filled(4), Vec::from_iter(values.iter().map(|&value| (value as usize, value.to_le_bytes().into()))));
    sandbox.run(&format!("{arguments} --check --batch 400"), "").values();
    assert_eq!(filled(8), Vec::from_iter(values.iter().map(|&value| (value as usize, 1i64.to_le_bytes().into()))));
}

#[test]
fn a_key_takes_under_64_bytes() {
    let sandbox = Sandbox::new();
    let keys: Vec<u8> = (0..1u32 << 22).flat_map(|key| key.wrapping_mul(0x9e37_79b9).to_le_bytes()).collect();
    sandbox.write("keys.bin", keys);
    sandbox.run_capped(256, "sum keys.bin --dtype u32 --by-file keys.bin --index-dtype u32 --cpu -o out.npy").values();
    let sums = sandbox.load::<u64>("out.npy").1;
    assert!(sums.len() == 1 << 22 && sums.is_sorted());
}

/// Small keys take a short cut once they are known, and a new or large one leads back from it.
#[test]
fn keys_that_come_late_find_their_groups() {
    let sandbox = Sandbox::new();
    let key = |at: usize| if at == 2_300_000 { -1 } else { (at % 3) as i8 };
    sandbox.write("keys.bin", Vec::from_iter((0..2_400_000).map(|at| key(at) as u8)));
    let sums = sandbox.run("sum keys.bin --dtype i8 --by-file keys.bin --index-dtype i8 --cpu", "").rows();
    assert_eq!(sums, "-1:-1 0:0 1:800000 2:1599998");
}

#[cfg(target_os = "linux")]
#[test]
fn too_little_memory_is_a_refusal_that_leaves_no_draft() {
    let sandbox = Sandbox::new();
    write_sparse(&sandbox, "columns.npy", &npy("<f4", true, "(32768, 32768)", &[]), 4 << 30);
    for (mebibytes, arguments, words) in [
        (1000, "sort --random 268435456", "no memory"),
        (200, "argsort --random 20000000", "no memory"),
        (2048, "sum columns.npy", "save it in C order"),
    ] {
        sandbox.run_capped(mebibytes, &format!("{arguments} --cpu -o out.npy")).assert_fails(2, words);
        assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1, "{arguments}");
    }
}

#[test]
fn what_is_past_a_limit_is_refused_before_the_work() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.npy", npy("<f4", false, "(0, 1099511627776)", &[]));
    sandbox.write("offsets.txt", "0 0");
    write_sparse(&sandbox, "tuning.json", b"{", 1 << 30);
    let keys: String = (0..20_000).map(|key| format!("k{key},1\n")).collect();
    sandbox.write("keys.csv", format!("k,v\n{keys}{},1\n", "x".repeat(4000)));
    for (arguments, words) in [
        ("sum empty.npy --axis 0 --cpu", "limit of 268435456 values"),
        ("sum empty.npy --axis 0 --offsets offsets.txt --cpu", "limit of 268435456 values"),
        ("median empty.npy --axis 0 --cpu", "limit of 268435456 values"),
        ("sum --random 1 --tuning tuning.json", "limit of 1 MiB"),
        ("sum keys.csv --by k --cpu --keys-out keys.npy", "pads every key"),
    ] {
        sandbox.run(&format!("{arguments} -o out.npy"), "").assert_fails(2, words);
        assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 4, "{arguments}");
    }
    let wide = ["c,", "1,"].map(|cell| cell.repeat(1_100_000)).join("\n");
    run("sum --cpu", wide).assert_fails(2, "1,048,576 cells");
}
