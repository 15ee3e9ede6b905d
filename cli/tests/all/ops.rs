//! Known answers of every operation, and the options that each refuses.

use crate::support::{Sandbox, run};
use serde_json::json;

/// Arguments, input and output. These run on the GPU too.
const ON_BOTH: &[(&str, &str, &str)] = &[
    ("sum", "9223372036854775807 1 -1", "9223372036854775807"),
    ("sum --dtype u8", "255 255 255", "765"),
    ("sum", "1e16 1 -1e16 1", "0.0"),
    ("sum --dtype f32 --accuracy compensated", "1e8 1 -1e8 1", "2.0"),
    ("sum --dtype f32 --accuracy exact", "3e38 3e38 -3e38", "3e38"),
    ("sum --dtype f16 --skip-nan", "2048 nan 1", "2049.0"),
    ("prod", "4611686018427387904 4 0", "0"),
    ("max --dtype i8", "-5 -2", "-2"),
    ("min --dtype bf16", "1.5 -0.25", "-0.25"),
    ("argmax --dtype f32", "1 nan 3 nan", "1"),
    ("argmin --dtype i16", "3 -1 7 -1", "1"),
    ("all --dtype bool", "1 0 1", "false"),
    ("mean --dtype i32", "1 3 3 3", "2.5"),
    ("var --dtype f32 --ddof 1", "1 3 5", "4.0"),
    ("stats --dtype f32", "1 3", "count=2 sum=4.0 min=1.0 max=3.0 mean=2.0 std=1.0"),
    ("scan sum --exclusive", "3 1 7 0 4 1 6 3", "0 3 4 11 11 15 16 22"),
    ("scan max --dtype f32", "1 3 2 nan 5", "1.0 3.0 3.0 NaN NaN"),
    ("scan sum --dtype f32 --result-dtype f16", "2048 1 1 1 65504", "2048.0 2048.0 2050.0 2052.0 inf"),
];

const ON_CPU: &[(&str, &str, &str)] = &[
    // Rounded to f32 first, each of these would be a tie, and go down.
    ("sum --result-dtype f16", "2048 1 1e-9", "2050.0"),
    ("sum --dtype f32 --accuracy exact --result-dtype bf16", "256 1 1e-9", "258.0"),
    ("max --skip-nan --result-dtype f16", "nan 2049.000000001", "2050.0"),
    ("min --skip-nan --result-dtype bf16", "nan nan", "NaN"),
    ("min --skip-nan --result-dtype f16", "nan 1e9", "inf"),
    ("mean --result-dtype bf16", "1 0 0", "0.33398438"),
    ("sum --by 0 --column 1 --result-dtype f16", "7,2048.5\n7,1\n", "7\t2050.0"),
    ("sum", "", "0"),
    ("prod", "", "1"),
    ("any", "", "false"),
    ("all", "", "true"),
    ("sum --dtype f32", "", "0.0"),
    ("scan min", "", ""),
    ("sum", "0.1 0.2", "0.30000000000000004"),
    ("sum --dtype f32", "0.1", "0.1"),
    ("sum --accuracy exact", "1e16 1 -1e16 1", "2.0"),
    ("sum --accuracy exact", "inf -inf", "NaN"),
    ("sum --accuracy exact", "-0.0 -0.0", "-0.0"),
    ("sum --accuracy exact", "1 2", "3"),
    ("sum --dtype u64", "18446744073709551614 1", "18446744073709551615"),
    ("sum --dtype bool", "1 0 1", "2"),
    ("sum --skip-nan", "1,,3", "4"),
    ("prod --dtype i8", "-128 127 2", "-32512"),
    ("prod --skip-nan", "2 nan 1.5", "3.0"),
    ("max", "1 nan 3", "NaN"),
    ("max", "-inf -inf", "-inf"),
    ("max --dtype bool", "0 1", "true"),
    ("max --skip-nan", "1 nan 3", "3.0"),
    ("min --skip-nan", "nan inf", "inf"),
    ("min --skip-nan", "nan nan", "NaN"),
    ("argmax", "-inf -inf", "0"),
    ("argmax --skip-nan", "nan 1 3", "2"),
    ("argmax --skip-nan", "1,,3", "2"),
    ("any", "0 -0.0", "false"),
    ("any", "0 nan", "true"),
    ("any --skip-nan", "0 nan", "false"),
    ("mean", "inf 1", "inf"),
    ("mean", "9223372036854775807 9223372036854775807", "9.223372036854776e18"),
    ("mean --skip-nan", "1 nan 2", "1.5"),
    ("mean --accuracy exact", "1e16 1 -1e16 1", "0.5"),
    ("std", "2 4 4 4 5 5 7 9", "2.0"),
    ("std --ddof 1 --skip-nan", "1 nan 3 5", "2.0"),
    ("stats", "1 3", "count=2 sum=4 min=1 max=3 mean=2.0 std=1.0"),
    ("stats --skip-nan --ddof 1", "1 nan 3 5", "count=3 sum=9.0 min=1.0 max=5.0 mean=3.0 std=2.0"),
    (
        "scan sum --dtype f32",
        "16777216 0 0 0 1 0 1",
        "16777216.0 16777216.0 16777216.0 16777216.0 16777216.0 16777216.0 16777218.0",
    ),
    ("scan sum --skip-nan", "1,,3", "1 1 4"),
    ("scan sum --accuracy exact", "1e16 1 -1e16", "1e16 1e16 1.0"),
    ("scan prod", "2 -3 4", "2 -6 -24"),
    ("scan min --exclusive --dtype i8", "3 -1 7", "127 3 -1"),
];

#[test]
fn known_answers_on_the_cpu() {
    for (arguments, stdin, expected) in ON_BOTH.iter().chain(ON_CPU) {
        assert_eq!(run(&format!("{arguments} --cpu"), stdin).values(), *expected, "{arguments} of {stdin}");
    }
}

#[test]
fn known_answers_on_the_gpu() {
    for (arguments, stdin, expected) in ON_BOTH {
        let outcome = run(&format!("{arguments} --check"), stdin);
        assert_eq!(outcome.values(), *expected, "{arguments} of {stdin}");
        assert!(outcome.stderr.contains("passed"), "{outcome:?}");
    }
}

#[test]
fn every_type_reaches_the_gpu() {
    for dtype in ["bool", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "bf16", "f32", "f64"] {
        let is_signed = dtype.starts_with(['i', 'f']) || dtype == "bf16";
        let outcome = run(&format!("argmin --check --dtype {dtype}"), if is_signed { "1 0 -1" } else { "1 1 0" });
        assert_eq!(outcome.values(), "2", "{dtype}");
    }
}

#[test]
fn results_that_do_not_exist_are_refused() {
    for op in ["min", "max", "argmin", "argmax", "mean", "var", "std", "stats"] {
        run(&format!("{op} --cpu"), "").assert_fails(2, "no values");
    }
    run("argmin --skip-nan --cpu", "nan nan").assert_fails(2, "NaN");
    for (op, stdin) in [("sum", "9223372036854775807 1"), ("prod", "4611686018427387904 2")] {
        run(&format!("{op} --cpu"), stdin).assert_fails(2, "does not fit in i64");
    }
    run("scan sum --cpu --json", "9223372036854775807 1 -1").assert_fails(2, "does not fit in i64");
}

#[test]
fn options_that_do_not_apply_are_refused() {
    for (arguments, words) in [
        ("sum --exclusive", "--exclusive"),
        ("sum --algorithm blelloch", "--algorithm"),
        ("sum --ddof 1", "--ddof"),
        ("max --accuracy exact", "--accuracy"),
        ("sum --result-dtype f16", "gives i64; leave it out, or give the values as floats"),
        ("argmax --dtype f32 --result-dtype f16", "gives i64"),
        ("stats --dtype f32 --result-dtype bf16", "several values"),
        ("mean --result-dtype f32", "f16, bf16"),
        ("median --result-dtype f16", "--result-dtype"),
        ("scan sum --kernel unrolled", "--kernel"),
        ("scan sum --grid atomic", "--grid"),
        ("scan mean", "mean"),
        ("scan sum --axis 0 --algorithm blelloch", "--algorithm"),
        ("sum --axis 0 --kernel sequential", "--kernel"),
        ("sum --axis 0 --offsets a.txt", "--offsets"),
        ("sum --keys-out k.npy", "--keys"),
        ("sum --cpu --check", "--check"),
        ("sum --cpu --kernel tuned", "--kernel"),
        ("sum --cpu --no-subgroups", "--no-subgroups"),
        ("sum --check=abs:-1", "finite"),
        ("sum --random 4 --dtype u8", "--dtype"),
        ("sum --random 4 --column a", "--column"),
        ("sum --random 4 --header", "--header"),
        ("sum --header --no-header", "--no-header"),
        ("trace --workers 1 --json", "--json"),
    ] {
        run(arguments, "1 2").assert_fails(2, words);
    }
}

#[test]
fn results_of_16_bits_are_saved() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.run("scan sum --cpu --result-dtype bf16 -o out.npy --json", "256.0 3");
    assert_eq!(outcome.json()["result_dtype"], "bf16");
    assert_eq!(sandbox.load("out.npy"), (vec![2], vec![256f32, 260.0]));
    sandbox.run("scan sum --cpu --result-dtype f16 -o out.npy", "1.0 2").values();
    let file = std::fs::read(sandbox.path("out.npy")).unwrap();
    assert_eq!(npyz::NpyFile::new(&file[..]).unwrap().dtype().descr(), "'<f2'");
    assert!(file.ends_with(b"\n\x00\x3c\x00\x42"), "{file:?}");
}

#[test]
fn json_is_one_object() {
    let expected = json!({
        "value": 6, "op": "sum", "dtype": "u8", "count": 3, "adapter": null, "shape": [], "result_dtype": "u64"
    });
    assert_eq!(run("sum --cpu --json --dtype u8", "1 2 3").json(), expected);
    assert_eq!(run("scan min --cpu --json", "inf 0.1 -inf nan").json()["value"], json!(["inf", 0.1, "-inf", "NaN"]));
    assert_eq!(run("scan sum --cpu --json", "").json()["value"], json!([]));
    let stats = json!({"count": 2, "sum": 4, "min": 1, "max": 3, "mean": 2.0, "std": 1.0});
    assert_eq!(run("stats --cpu --json", "1 3").json()["value"], stats);
}

#[test]
fn random_values_are_seeded_and_uniform() {
    let stats = |batch: u32| run(&format!("stats --cpu --json --random 100000 --batch {batch}"), "").json();
    assert_eq!(stats(1000), stats(77_777));
    let value = |name: &str| stats(1000)["value"][name].as_f64().unwrap();
    assert!(value("min") >= 0.0 && value("max") < 1.0);
    assert!((value("mean") - 0.5).abs() < 0.005 && (value("std") - 12f64.sqrt().recip()).abs() < 0.005);
}
