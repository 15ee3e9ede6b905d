//! `sort`, `argsort`, `median`, `quantile` and `top`.

use crate::support::{Sandbox, finish, run};

const AWKWARD: &str = "0 -0.0 nan -inf -nan 0";
const SHAPE: [u64; 3] = [3, 7, 5];

fn on_cpu(arguments: &str, values: &str) -> String {
    run(&format!("{arguments} --cpu"), values).values()
}

#[test]
fn a_sort_is_stable_with_nan_last() {
    assert_eq!(on_cpu("argsort", AWKWARD), "3 0 1 5 2 4");
    assert_eq!(on_cpu("argsort --descending", AWKWARD), "0 1 5 3 2 4");
    assert_eq!(on_cpu("sort --dtype f16", AWKWARD), "-inf 0.0 -0.0 0.0 NaN NaN");
    assert_eq!(on_cpu("sort --descending", "-0.0 nan 2 0 -3 0 1"), "2.0 1.0 -0.0 0.0 0.0 -3.0 NaN");
    assert_eq!(on_cpu("sort --dtype i16", "3 -32768 0 32767 -1"), "-32768 -1 0 3 32767");
    assert_eq!(on_cpu("sort --descending --dtype u8", "3 255 0"), "255 3 0");
    assert_eq!(on_cpu("argsort --skip-nan", "3,,nan,1"), "3 0");
    assert_eq!(on_cpu("sort", ""), "");
    assert_eq!(run("argsort --dtype f32 --check", AWKWARD).values(), "3 0 1 5 2 4");
    assert_eq!(run("sort --descending --dtype i8 --check", "3 -128 127 3").values(), "127 3 3 -128");
}

#[test]
fn a_sort_keeps_every_bit_of_its_values() {
    let sandbox = Sandbox::new();
    // Any bits at all, and so NaN of many kinds, and then a crowd that differs in its low bits alone.
    let bits = |i: u32| i.wrapping_mul(0x9e37_79b9) * u32::from(!i.is_multiple_of(9));
    let values: Vec<f32> =
        (0..5000).map(|i| f32::from_bits(if i < 3000 { bits(i) } else { 0xc000_0000 | bits(i) >> 15 })).collect();
    let mut expected = values.clone();
    expected.sort_by(|a, b| a.partial_cmp(b).unwrap_or(a.is_nan().cmp(&b.is_nan())));
    sandbox.save("in.npy", &[5000], &values);
    sandbox.run("sort in.npy -o out.npy --cpu", "").values();
    assert!(sandbox.load::<f32>("out.npy").1.into_iter().map(f32::to_bits).eq(expected.into_iter().map(f32::to_bits)));
}

#[test]
fn quantiles_are_numpys_in_batches_of_any_size() {
    for (arguments, values, expected) in [
        ("median", "4 1 9 2", "3.0"),
        ("median --dtype f32", "3e38 3.2e38", "3.1e38"),
        ("median", "1 nan 2", "NaN"),
        ("median --skip-nan", "1,nan,,2", "1.5"),
        ("median --skip-nan", "nan nan", "NaN"),
        ("median --raw --dtype u8", "dab", "98.0"),
        ("quantile --q 1,0,0.25", "-0.0 inf -8 -1e-320 5", "inf -8.0 -1e-320"),
        ("quantile --q 0.1,0.5 --method lower --dtype i8", "4 -1 9 2", "-1 2"),
        ("quantile --q 0.1,0.5 --method higher", "4 -1 9223372036854775807 2", "2 4"),
        ("quantile --q 0.125,0.375 --method nearest --dtype u64", "1 2 3 4 5", "1 3"),
    ] {
        for batch in [1, 100] {
            assert_eq!(on_cpu(&format!("{arguments} --batch {batch}"), values), expected, "{arguments} {batch}");
        }
    }
}

#[test]
fn the_top_prefers_the_earlier_among_equals() {
    for (arguments, values, expected) in [
        ("--k 3 --indices", "7 9 7 7 9", "1 4 0"),
        ("--k 3 --indices --smallest", "7 9 7 7 9", "0 2 3"),
        ("--k 6 --indices", AWKWARD, "2 4 0 1 5 3"),
        ("--k 3 --skip-nan --dtype bf16", AWKWARD, "0.0 -0.0 0.0"),
        ("--k 1 --skip-nan --indices", "1,,5", "2"),
        ("--k 2 --raw --dtype u8", "adb", "100 98"),
    ] {
        for batch in [1, 2, 100] {
            assert_eq!(on_cpu(&format!("top {arguments} --batch {batch}"), values), expected, "{arguments} {batch}");
        }
    }
}

fn check_axis(axis: usize, options: &str) {
    let (sandbox, values) = (Sandbox::new(), (0..105).map(|i| i * i % 23 - 11).collect::<Vec<i32>>());
    sandbox.save("in.npy", &SHAPE, &values);
    let (len, step) = (SHAPE[axis] as usize, SHAPE[axis + 1..].iter().product::<u64>() as usize);
    let (mut least, mut medians, mut places) = (Vec::new(), Vec::new(), vec![0; 105 / len * 2]);
    for first in (0..105).filter(|index| index / step % len == 0) {
        let mut line: Vec<(i32, i64)> = (0..len).map(|place| (-values[first + place * step], place as i64)).collect();
        line.sort();
        least.push(f64::from(-line[len - 1].0));
        medians.push(f64::from(-line[len / 2].0));
        (0..2).for_each(|rank| places[(first / step / len * 2 + rank) * step + first % step] = line[rank].1);
    }
    let (before, after, options) =
        (&SHAPE[..axis], &SHAPE[axis + 1..], format!("in.npy -o out.npy --axis {axis} {options}"));
    sandbox.run(&format!("quantile --q 0.5,0 {options}"), "").values();
    assert_eq!(sandbox.load("out.npy"), ([&[2], before, after].concat(), [medians, least].concat()), "{options}");
    sandbox.run(&format!("top --k 2 --indices {options}"), "").values();
    assert_eq!(sandbox.load("out.npy"), ([before, &[2], after].concat(), places), "{options}");
}

#[test]
fn every_axis_in_batches_of_any_size() {
    for axis in 0..3 {
        for batch in [1, 4, 20, 80, 1000] {
            check_axis(axis, &format!("--cpu --batch {batch}"));
        }
    }
}

#[test]
fn an_axis_on_the_gpu() {
    check_axis(1, "--check --batch 80");
}

#[test]
fn a_long_line_on_the_gpu() {
    // Each of 0 to 1000 once, and 1000 at position 143.
    let values: String = (0..1001).map(|i| format!("{} ", (i * 3 + 571) % 1001)).collect();
    assert_eq!(run("quantile --q 0.5,0.0625 --dtype f32 --check --batch 300", &values).values(), "500.0 62.5");
    assert_eq!(run("top --k 2 --indices --dtype f32 --check --batch 300", &values).values(), "143 810");
}

#[test]
fn a_file_is_read_again_and_not_copied() {
    let sandbox = Sandbox::new();
    // Over what may wait in memory.
    sandbox.write("in.bin", [vec![0; 10 << 20], vec![0xff; 11 << 20]].concat());
    let mut command = sandbox.command("median in.bin --dtype i32 --cpu");
    assert_eq!(finish(command.env("TMPDIR", sandbox.path("absent")), "").values(), "-1.0");
}

#[test]
fn each_line_is_sorted_alone() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", &[2, 3, 2], &[5, 0, 3, 9, 5, -1, 7, 7, 2, 7, 4, 1]);
    sandbox.write("offsets.txt", "0 3 3 4 12");
    for (arguments, expected) in [
        ("sort --axis 1", "3 -1 5 0 5 9 2 1 4 7 7 7"),
        ("argsort --axis 1 --descending", "0 1 2 0 1 2 0 0 2 1 1 2"),
        ("argsort --axis -1", "1 0 0 1 1 0 0 1 0 1 1 0"),
        ("sort --offsets offsets.txt --descending", "5 3 0 9 7 7 7 5 4 2 1 -1"),
        ("argsort --offsets offsets.txt", "1 2 0 0 1 7 4 6 0 2 3 5"),
    ] {
        for device in ["--cpu", "--check"] {
            assert_eq!(sandbox.run(&format!("{arguments} in.npy {device}"), "").values(), expected, "{arguments}");
        }
    }
    sandbox.run("argsort in.npy --axis 0 -o out.npy --cpu", "").values();
    assert_eq!(sandbox.load::<i64>("out.npy"), (vec![2, 3, 2], vec![0, 0, 1, 1, 1, 0, 1, 1, 0, 0, 0, 1]));
    for (arguments, stdin, words) in [
        ("sort --offsets offsets.txt", "1 2 3 4 5", "from 0 to 5"),
        ("sort --offsets offsets.txt --random 13", "", "from 0 to 13"),
        ("sort in.npy --axis 0,1", "", "one axis"),
        ("sort in.npy --axis 0 --skip-nan", "", "comes last in its line"),
    ] {
        sandbox.run(&format!("{arguments} --cpu"), stdin).assert_fails(2, words);
    }
}

#[test]
fn each_group_or_segment_has_its_quantiles() {
    let sandbox = Sandbox::new();
    sandbox.write("sales.csv", "city,sold\nOslo,3\nLima,4\nOslo,\nOslo,10\nRome,\nLima,1\nOslo,5\nLima,2\nLima,9\n");
    sandbox.write("offsets.txt", "1 4 4 9");
    sandbox.write("keys.txt", "7 7 -2 7 -2");
    for device in ["--cpu", "--cpu --batch 2", "--check"] {
        let run = |arguments: &str, stdin: &str| sandbox.run(&format!("{arguments} {device}"), stdin).rows();
        assert_eq!(run("median sales.csv --by city --skip-nan", ""), "Lima:3.0 Oslo:5.0 Rome:NaN");
        assert_eq!(run("median sales.csv --column sold --offsets offsets.txt --skip-nan", ""), "7.0 NaN 3.5");
        assert_eq!(run("quantile --q 0,1 --method lower --by-file keys.txt", "4 8 1 6 3"), "-2:1 7:4 -2:3 7:8");
        assert_eq!(run("quantile --q 1,0.5 --keys keys.txt", "4 8 1 6 3"), "8.0 1.0 6.0 3.0 6.0 1.0 6.0 3.0");
    }
    let report = sandbox.run("quantile --q 0,1 --by-file keys.txt --cpu --json", "4 8 1 6 3").json();
    assert_eq!((report["shape"].to_string(), report["keys"].to_string()), ("[2,2]".into(), "[-2,7]".into()));
    sandbox.write("empty.txt", "0 0 0");
    assert_eq!(sandbox.run("median --offsets empty.txt --check", "").values(), "NaN NaN");
    sandbox.run("median --by-file keys.txt --raw --dtype u8 --cpu", "abcd").assert_fails(2, "fewer values");
    sandbox.run("quantile --q 0 --method lower --offsets empty.txt --cpu", "1").assert_fails(2, "no elements");
}

#[test]
fn a_question_with_no_answer_is_refused() {
    for (arguments, stdin, words) in [
        ("median", "", "no values"),
        ("median --raw --dtype f32", "", "no values"),
        ("median --axis 1", "1 2", "no axis 1"),
        ("quantile --q 99", "1", "from 0 to 1"),
        ("quantile --q -0.1", "1", "from 0 to 1"),
        ("quantile --q nan", "1", "from 0 to 1"),
        ("top --k 0", "1", "from 1"),
        ("top --k 1", "", "no values"),
        ("top --k 3", "1 2", "lower --k to 2"),
        ("top --k 3 --raw --dtype u8", "ab", "lower --k to 2"),
        ("top --k 2 --skip-nan", "1 nan", "not NaN"),
        ("sort --random 1000000000", "", "at most"),
    ] {
        run(&format!("{arguments} --cpu"), stdin).assert_fails(2, words);
    }
}
