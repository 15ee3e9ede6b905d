//! Choosing an adapter and a schedule, checks, the fallback to the CPU, `info` and `wgsl`.

use crate::support::{Sandbox, finish, run};

#[test]
fn the_gpu_has_the_cpus_bits_under_either_profile() {
    let expected = run("sum --random 300001 --cpu", "").values();
    for options in ["", "--profile hardware --batch 70001", "--profile software --no-subgroups --grid last-block"] {
        let outcome = run(&format!("sum --random 300001 --check=bits --json {options}"), "");
        let json = outcome.json();
        assert_eq!(json["value"], expected.parse::<f64>().unwrap());
        assert!(outcome.stderr.contains(json["adapter"].as_str().unwrap()), "{outcome:?}");
        assert_eq!(json["check"]["bits_matched"], true);
    }
}

#[test]
fn a_reordering_kernel_keeps_its_bound_but_fails_a_check_of_bits() {
    // The carry tree loses both ones. A halving stride pairs the large values, and keeps them.
    let (sandbox, stdin) = (Sandbox::new(), "1e8 1 -1e8 1");
    let outcome = sandbox.run("sum --dtype f32 --kernel sequential --check", stdin);
    assert!(outcome.values() == "2.0" && outcome.stderr.contains("bits differ"), "{outcome:?}");
    let outcome = sandbox.run("sum --dtype f32 --kernel sequential --check=bits -o out.npy", stdin);
    outcome.assert_fails(1, "2.0 against 0.0");
    assert!(!sandbox.path("out.npy").exists());
}

#[test]
fn a_named_scan_algorithm_runs() {
    assert_eq!(run("scan max --dtype u32 --algorithm look-back --check --batch 2", "3 1 7 0 9").values(), "3 3 7 7 9");
}

#[test]
fn a_schedule_that_cannot_keep_its_promise_is_refused() {
    run("prod --random 10 --grid atomic", "").assert_fails(2, "atomic");
}

#[test]
fn with_no_adapter_the_cpu_stands_in_unless_the_gpu_was_asked_for() {
    let sandbox = Sandbox::new();
    // No build has this backend.
    let run = |arguments: &str| finish(sandbox.command(arguments).env("WGPU_BACKEND", "noop"), "1 2");
    let outcome = run("sum --json");
    assert_eq!((&outcome.json()["value"], &outcome.json()["adapter"]), (&3.into(), &().into()));
    assert!(outcome.stderr.contains("on the CPU"), "{outcome:?}");
    for arguments in ["sum --check", "sum --kernel tuned", "sum --grid auto", "scan sum --algorithm auto", "info"] {
        run(arguments).assert_fails(3, "adapter");
    }
    sandbox.write("keys.txt", "b a");
    for (arguments, expected) in [
        ("sum --by-file keys.txt", "a:2 b:1"),
        ("histogram --bins 1", "1.0:2.0:2"),
        ("argsort", "0 1"),
        ("median", "1.5"),
    ] {
        assert_eq!(run(arguments).rows(), expected);
        run(&format!("{arguments} --check")).assert_fails(3, "adapter");
    }
    sandbox.run("sum --adapter no-such-adapter", "1 2").assert_fails(3, "no-such-adapter");
}

#[test]
fn info_lists_the_adapter_that_runs() {
    let json = run("any --json --check", "1").json();
    let info = run("info", "").values();
    assert!(info.contains(json["adapter"].as_str().unwrap()) && info.contains("profile"), "{info}");
}

#[test]
fn wgsl_writes_shaders_for_both_profiles() {
    let sandbox = Sandbox::new();
    let listed = sandbox.run("wgsl --out shaders", "").values();
    assert!(listed.contains("hardware") && listed.contains("software"), "{listed}");
    for path in listed.split(' ') {
        assert!(std::fs::read_to_string(sandbox.path(path)).unwrap().contains("@compute"), "{path}");
    }
}
