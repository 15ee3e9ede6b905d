//! The conformance checks pass a sound kernel and catch a wrong one. `scripts/verify-adapters` runs them all.

use crate::support::{Setup, gpu};
use std::collections::HashSet;
use wgpu_reduce::verify::{Report, Suite};
use wgpu_reduce::{Error, Grid, Kernel, Profile, ScanAlgorithm, blocking::Gpu};

fn run(gpu: &Gpu, name: &str) -> Report {
    let mut told = Vec::new();
    let report = gpu.verify(&Suite::quick().only(name).unwrap(), |outcome| told.push(outcome.to_string())).unwrap();
    assert_eq!(told, report.outcomes().iter().map(ToString::to_string).collect::<Vec<_>>());
    report
}

fn digests(report: &Report) -> [u64; 2] {
    [report.exact_digest(), report.fixed_tree_digest()]
}

#[test]
fn a_planted_fault_fails_its_check_and_changes_the_digest() {
    let spoiled = Setup::full(Profile::Hardware).with(|switches| switches.poison = 1).gpu();
    for name in ["reduce/tuned/last-block/hardware", "scan/look-back/hardware"] {
        let (sound, wrong) = (run(gpu(), name), run(&spoiled, name));
        assert!(sound.passed(), "{}", sound.outcomes()[0]);
        assert!(!wrong.passed());
        let failure = wrong.outcomes()[0].failure().unwrap();
        assert!(failure.contains("elements from element") && failure.contains("against"), "{failure}");
        assert_ne!(digests(&sound), digests(&wrong));
        assert!(wrong.to_string().ends_with("0 passed, 1 failed, 0 skipped"));
    }
    for name in ["load/last-block", "broadcast"] {
        assert!(run(gpu(), name).passed());
        assert!(run(&spoiled, name).outcomes()[0].failure().unwrap().contains("should be"));
    }
}

#[test]
fn digests_do_not_depend_on_the_profile() {
    // With each name, which of the two digests its results go into.
    for (name, digest) in
        [("sum/f32/own", 1), ("bins/hash/own", 1), ("histogram/edges/own", 0), ("quantiles/linear/own", 0)]
    {
        let [hardware, software] =
            [Profile::Hardware, Profile::Software].map(|profile| run(&Setup::full(profile).gpu(), name));
        assert!(hardware.passed() && software.passed(), "{name}");
        assert_eq!(digests(&hardware), digests(&software), "{name}");
        assert_ne!(digests(&hardware)[digest], digests(&run(gpu(), "pinning"))[digest], "{name}");
    }
}

#[test]
fn a_check_that_does_not_apply_says_so() {
    let gpu = Setup::full(Profile::Software).with(|switches| switches.no_f64 = true).gpu();
    let report = run(&gpu, "f64/native");
    assert_eq!(report.outcomes()[0].skipped(), Some("the device has no f64"));
    assert!(report.passed() && report.to_string().ends_with("0 passed, 0 failed, 1 skipped"));
}

#[test]
fn every_named_schedule_has_a_check_that_can_run_alone() {
    let kernels = Kernel::ALL.iter().map(|kernel| format!("reduce/{kernel}/"));
    let grids = Grid::ALL.iter().map(|grid| format!("/{grid}/"));
    let algorithms = ScanAlgorithm::ALL.iter().map(|algorithm| format!("scan/{algorithm}/"));
    let parts: Vec<String> = kernels.chain(grids).chain(algorithms).filter(|part| !part.contains("auto")).collect();
    for suite in [Suite::quick(), Suite::full()] {
        assert_eq!(suite.names().collect::<HashSet<_>>().len(), suite.names().count());
        for name in suite.names() {
            assert!(suite.clone().only(name).unwrap().names().eq([name]));
        }
        for part in &parts {
            assert!(suite.clone().only(part).is_ok(), "{part}");
        }
        assert!(matches!(suite.only("no such check"), Err(Error::Invalid(_))));
    }
}

#[test]
fn a_destroyed_device_is_an_error_and_no_verdict() {
    let gpu = Gpu::open().unwrap();
    let result = gpu.verify(&Suite::quick(), |_| gpu.device().destroy());
    assert!(matches!(result, Err(Error::DeviceLost(_))), "{result:?}");
}

#[test]
fn either_suite_takes_every_name_that_one_of_them_lists() {
    let suites = [Suite::quick(), Suite::full()];
    for name in suites.iter().flat_map(Suite::names) {
        for suite in &suites {
            assert_eq!(suite.clone().only(name).unwrap().names().collect::<Vec<_>>(), [name]);
        }
    }
}
