//! Files in. The readers' own tests cover the formats in detail.

use crate::support::{Sandbox, run};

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
        ("array.npy --column 0", "--axis"),
        ("array.npy --skip-rows 0", "is not text"),
        ("array.npy -o nowhere/sum.npy", "cannot write"),
        ("array.npy -o .", "not a regular file"),
    ] {
        let outcome = sandbox.run(&format!("sum --cpu {arguments}"), "");
        outcome.assert_fails(2, words);
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome:?}");
    }
}

#[test]
fn a_doubt_is_refused_and_its_option_leaves_nothing_to_say() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "country,2020\nA,1\nB,2\nC,3\n");
    sandbox.run("sum --cpu t.csv", "").assert_fails(2, "error: t.csv: line 1");
    let told = sandbox.run("sum --cpu t.csv --header", "");
    assert_eq!((told.values().as_str(), told.stderr.as_str()), ("6", ""));
    for (arguments, option, expected) in [
        ("sum --keys t.csv", "--index-text", "1 2 4"),
        ("histogram --bins 1 --weights t.csv", "--weights-text", "1.0:4.0:6"),
        ("histogram --edges t.csv", "--edges-text", "1.0:2.0:1 2.0:3.0:1"),
    ] {
        sandbox.run(&format!("{arguments} --cpu"), "1 2 4").assert_fails(2, option);
        assert_eq!(sandbox.run(&format!("{arguments} --cpu {option}=--header"), "1 2 4").rows(), expected);
    }
}

#[test]
fn keys_in_the_same_table_come_from_the_same_lines() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "9,9\n7,8\n1,10\n1,20\n2,NA\n2,5\n");
    let arguments = "sum --cpu t.csv --column 1 --keys ./t.csv --index-column 0 --skip-rows 1 --header --skip-nan";
    assert_eq!(sandbox.run(arguments, "").values(), "30 5");
}

#[test]
fn text_that_outgrows_memory_is_still_typed_by_its_last_value() {
    assert_eq!(run("sum --cpu", "1\n".repeat(2_200_000) + "0.5").values(), "2200000.5");
}
