//! Files out: each is whole or absent, and replaces no input.

use crate::support::{Sandbox, run};
use std::fs;
use std::io::Read;

#[test]
fn results_are_saved_with_their_type_and_shape() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("sum --cpu --dtype u8 -o out.npy", "200 100").values(), "");
    assert_eq!(sandbox.load::<u64>("out.npy"), (vec![], vec![300]));
    sandbox.run("sum --cpu --dtype bool -o out.npy", "1 0 1").values();
    assert_eq!(sandbox.load::<i64>("out.npy"), (vec![], vec![2]));
    sandbox.run("max --cpu --dtype i8 -o out.npy", "-7 -3").values();
    assert_eq!(sandbox.load::<i8>("out.npy"), (vec![], vec![-3]));
    sandbox.run("scan max --cpu --dtype bf16 -o out.npy", "1.5 3").values();
    assert_eq!(sandbox.load::<f32>("out.npy"), (vec![2], vec![1.5, 3.0]));
    let json = sandbox.run("scan sum --cpu out.npy -o sums.npy --json --batch 1", "").json();
    assert_eq!((json.get("value"), &json["count"]), (None, &2.into()));
    assert_eq!(sandbox.load::<f32>("sums.npy"), (vec![2], vec![1.5, 4.5]));
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("out.npy", "old");
    sandbox.run("scan sum --cpu --raw --dtype u16 --batch 2 -o out.npy", [1; 9]).assert_fails(2, "1 of 2 bytes");
    assert_eq!(fs::read(sandbox.path("out.npy")).unwrap(), b"old");
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("scan sum --cpu --random 100000").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

/// The names of a file's fields, and the bytes of its records.
fn load_records(sandbox: &Sandbox, name: &str) -> (String, Vec<u8>) {
    let bytes = fs::read(sandbox.path(name)).unwrap();
    let mut data = &bytes[..];
    let npyz::DType::Record(fields) = npyz::NpyHeader::from_reader(&mut data).unwrap().dtype() else {
        panic!("{name} holds no records")
    };
    (fields.iter().map(|field| field.name.as_str()).collect::<Vec<&str>>().join(" "), data.to_vec())
}

#[test]
fn stats_of_bf16_are_saved_as_f32() {
    let sandbox = Sandbox::new();
    sandbox.run("stats --cpu --dtype bf16 -o s.npy", "1 3").values();
    let values = [&2i64.to_le_bytes()[..], [4f32, 1.0, 3.0, 2.0, 1.0].map(f32::to_le_bytes).as_flattened()].concat();
    assert_eq!(load_records(&sandbox, "s.npy"), ("count sum min max mean std".into(), values));
}

#[test]
fn stats_leave_out_a_sum_that_does_not_fit() {
    let (sandbox, large) = (Sandbox::new(), 1i64 << 62);
    let five = format!("count=3 min={large} max={large} mean=4.611686018427388e18 std=0.0");
    for device in ["--cpu", "--check"] {
        let outcome = run(&format!("stats {device}"), format!("{large} {large} {large}"));
        assert!(outcome.values() == five && outcome.stderr.contains("the sum does not fit"), "{outcome:?}");
    }
    sandbox.save("in.npy", &[2, 3], &[1, 1, 1, large, large, large]);
    let rows = sandbox.run("stats --cpu in.npy --axis 1 --json", "").json();
    assert_eq!((&rows["value"][0]["sum"], rows["value"][1].get("sum")), (&3.into(), None));

    sandbox.run("stats --cpu in.npy --axis 1 -o s.npy --batch 3", "").values();
    let record = |value: i64| [3, value as u64, value as u64, (value as f64).to_bits(), 0].map(u64::to_le_bytes);
    let values = [record(1), record(large)].as_flattened().concat();
    assert_eq!(load_records(&sandbox, "s.npy"), ("count min max mean std".into(), values));
}

#[test]
fn a_dash_is_standard_output() {
    let sandbox = Sandbox::new();
    let piped = sandbox.command("scan sum --cpu --random 5 -o -").output().unwrap();
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
    sandbox.run("scan sum --cpu --random 5 -o out.npy", "").values();
    assert_eq!((piped.status.code(), piped.stdout), (Some(0), fs::read(sandbox.path("out.npy")).unwrap()));
    run("scan sum --cpu --raw --dtype u16 --batch 2 -o -", [1; 9]).assert_fails(2, "1 of 2 bytes");
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "0\n2\n");
    fs::create_dir(sandbox.path("dir")).unwrap();
    fs::hard_link(sandbox.path("t.csv"), sandbox.path("hard.csv")).unwrap();
    let mut cases = vec![
        ("t.csv -o t.csv", "would replace"),
        ("t.csv -o dir/../t.csv", "would replace"),
        ("t.csv -o hard.csv", "would replace"),
        ("--offsets t.csv -o t.csv", "would replace"),
        ("--keys t.csv -o t.csv", "would replace"),
        ("--keys t.csv --keys-out t.csv", "would replace"),
        ("--keys t.csv --keys-out new.npy -o dir/../new.npy", "same file"),
        ("--keys t.csv --keys-out -", "standard output"),
        ("-o - --json", "standard output"),
    ];
    #[cfg(unix)]
    std::os::unix::fs::symlink("t.csv", sandbox.path("link.csv")).unwrap();
    if cfg!(unix) {
        cases.extend([("t.csv -o link.csv", "would replace"), ("link.csv -o t.csv", "would replace")]);
    }
    for (arguments, words) in cases {
        sandbox.run(&format!("sum --cpu {arguments}"), "1 2").assert_fails(2, words);
    }
    let redirected =
        sandbox.command("sum --cpu -o t.csv").stdin(fs::File::open(sandbox.path("t.csv")).unwrap()).output();
    assert_eq!(redirected.unwrap().status.code(), Some(2));
    for arguments in
        ["sum --cpu t.csv -o -", "sum --cpu t.csv", "sum --cpu", "describe --cpu t.csv", "trace --workers 1"]
    {
        let open = || fs::File::options().read(true).append(true).open(sandbox.path("t.csv")).unwrap();
        let appended = sandbox.command(arguments).stdin(open()).stdout(open()).output();
        assert_eq!(appended.unwrap().status.code(), Some(2), "{arguments}");
    }
    assert_eq!(fs::read(sandbox.path("t.csv")).unwrap(), b"0\n2\n");
    assert!(!sandbox.path("new.npy").exists());
}

#[cfg(unix)]
mod signals {
    use super::*;
    use libc::{SIG_DFL, SIG_IGN, SIGHUP, SIGINT, SIGTERM};
    use std::io::Write;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::Child;
    use std::time::{Duration, Instant};

    /// Signals a run that has begun to replace `out.npy`, and waits for more input.
    fn signalled(sandbox: &Sandbox, signal: i32, disposition: libc::sighandler_t) -> Child {
        sandbox.write("out.npy", "old");
        let mut command = sandbox.command("scan sum --cpu --raw --dtype u8 -o out.npy");
        let inherit = move || {
            // SAFETY: neither disposition is a handler.
            unsafe { libc::signal(signal, disposition) };
            Ok(())
        };
        // SAFETY: `signal` may be called between `fork` and `exec`.
        let mut child = unsafe { command.pre_exec(inherit) }.spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(&[1; 8]).unwrap();
        let start = Instant::now();
        while fs::read_dir(sandbox.path("")).unwrap().count() < 2 {
            assert!(start.elapsed() < Duration::from_secs(60), "no draft appeared");
            std::thread::sleep(Duration::from_millis(5));
        }
        // SAFETY: the child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
        child
    }

    #[test]
    fn a_signal_leaves_the_old_file_and_nothing_else() {
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            let sandbox = Sandbox::new();
            let mut child = signalled(&sandbox, signal, SIG_DFL);
            // `wait` would end the input, and so the run.
            let _input = child.stdin.take();
            assert_eq!(child.wait().unwrap().signal(), Some(signal));
            assert_eq!(fs::read(sandbox.path("out.npy")).unwrap(), b"old");
            assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
        }
    }

    #[test]
    fn a_run_under_nohup_goes_on() {
        let sandbox = Sandbox::new();
        assert!(signalled(&sandbox, SIGHUP, SIG_IGN).wait().unwrap().success());
        assert_eq!(sandbox.load::<u64>("out.npy"), (vec![8], (1..=8).collect()));
    }
}
