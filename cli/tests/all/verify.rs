//! `verify`: its table, its exit codes, and the commands that it gives for failures.

use crate::support::run;

#[test]
fn a_sound_adapter_gets_a_table_and_digests() {
    let report = run("verify --quick --only pinning", "").values();
    for words in ["pinning/own", " ok ", "subnormals", "exact digest", "fixed-tree digest", "1 passed, 0 failed"] {
        assert!(report.contains(words), "{words}: {report}");
    }
}

#[test]
fn a_wrong_kernel_fails_and_the_command_given_reproduces_it() {
    let first = run("verify --quick --only load/last --no-subgroups --plant-fault", "");
    let command = first.stderr.lines().last().unwrap().trim().strip_prefix("wgpu-reduce ").unwrap();
    assert!(command.starts_with("verify --only load/last-block/hardware --quick --no-subgroups"), "{command}");
    let again = run(command, "");
    assert_eq!((first.code, again.code), (Some(1), Some(1)));
    assert!(first.stdout.contains("FAILED"), "{first:?}");
    assert_eq!(first.stdout, again.stdout);
}

#[test]
fn checks_are_listed_and_an_unknown_one_is_refused() {
    let listed = run("verify --list --only select/rounded", "");
    assert_eq!(listed.values(), "select/rounded/hardware select/rounded/software select/rounded/stalled");
    run("verify --only nothing", "").assert_fails(2, "no check");
}
