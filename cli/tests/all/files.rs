//! Files in and out. The readers' own tests cover the formats in detail.

use crate::support::{Sandbox, run};
use std::io::Read;

#[test]
fn the_format_follows_the_magic_then_the_name() {
    let sandbox = Sandbox::new();
    sandbox.save("array.bin", &[2, 2], &[1i16, -2, 3, 40]);
    assert_eq!(sandbox.run("sum --cpu array.bin", "").values(), "42");
    assert_eq!(sandbox.run("sum --cpu -", std::fs::read(sandbox.path("array.bin")).unwrap()).values(), "42");
    sandbox.write("bytes.RAW", "12");
    assert_eq!(sandbox.run("sum --cpu bytes.RAW --dtype u8", "").values(), "99");
    assert_eq!(sandbox.run("sum --cpu --raw --dtype u16", "12").values(), "12849");
    assert_eq!(sandbox.run("sum --cpu --dtype u8", "12").values(), "12");
}

#[test]
fn bad_files_get_one_line() {
    let sandbox = Sandbox::new();
    sandbox.save("array.npy", &[4], &[1f32; 4]);
    let array = std::fs::read(sandbox.path("array.npy")).unwrap();
    sandbox.write("short.npy", &array[..array.len() - 1]);
    sandbox.write("empty.npy", "");
    sandbox.write("odd.bin", [0; 5]);
    for (arguments, words) in [
        ("missing.txt", "missing.txt: cannot be read"),
        (".", "directory"),
        ("short.npy", "needs 16 bytes"),
        ("empty.npy", "does not begin as a .npy"),
        ("odd.bin", "--dtype"),
        ("odd.bin --dtype f32", "1 of 4 bytes"),
        ("array.npy --dtype f64", "holds f32"),
        ("array.npy --raw --dtype f32", "leave out --raw"),
        ("array.npy --column 0", "--axis"),
        ("array.npy -o nowhere/sum.npy", "cannot write"),
        ("array.npy -o .", "not a regular file"),
    ] {
        let outcome = sandbox.run(&format!("sum --cpu {arguments}"), "");
        outcome.assert_fails(2, words);
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome:?}");
    }
}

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
    // The input may be the output.
    let json = sandbox.run("scan sum --cpu out.npy -o out.npy --json --batch 1", "").json();
    assert_eq!((json.get("value"), &json["count"]), (None, &2.into()));
    assert_eq!(sandbox.load::<f32>("out.npy"), (vec![2], vec![1.5, 4.5]));
}

#[test]
fn a_failure_leaves_the_old_file_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("out.npy", "old");
    sandbox.run("scan sum --cpu --raw --dtype u16 --batch 2 -o out.npy", [1; 9]).assert_fails(2, "1 of 2 bytes");
    assert_eq!(std::fs::read(sandbox.path("out.npy")).unwrap(), b"old");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("scan sum --cpu --random 100000").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn text_that_outgrows_memory_is_still_typed_by_its_last_value() {
    assert_eq!(run("sum --cpu", "1\n".repeat(2_200_000) + "0.5").values(), "2200000.5");
}
