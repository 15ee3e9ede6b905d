//! Axes, segments and runs, with batches small enough that every way of cutting them occurs.

use crate::support::Sandbox;

const SHAPE: [u64; 3] = [3, 7, 11];

fn values(count: u64) -> Vec<i32> {
    (0..count as i32).map(|index| index * index % 1009 - 500).collect()
}

/// The sums and the running sums along an axis, by plain indexing.
fn along(axis: usize, values: &[i32]) -> (Vec<i64>, Vec<i64>) {
    let (len, step) = (SHAPE[axis] as usize, SHAPE[axis + 1..].iter().product::<u64>() as usize);
    let (mut sums, mut running) = (Vec::new(), Vec::new());
    for (index, &value) in values.iter().enumerate() {
        let place = index / step % len;
        running.push(i64::from(value) + if place > 0 { running[index - step] } else { 0 });
        if place == len - 1 {
            sums.push(running[index]);
        }
    }
    (sums, running)
}

fn check_axis(axis: usize, options: &str) {
    let (sandbox, values) = (Sandbox::new(), values(SHAPE.iter().product()));
    sandbox.save("in.npy", &SHAPE, &values);
    let (sums, running) = along(axis, &values);
    sandbox.run(&format!("sum in.npy -o out.npy --axis {axis} {options}"), "").values();
    assert_eq!(sandbox.load("out.npy"), ([&SHAPE[..axis], &SHAPE[axis + 1..]].concat(), sums), "{axis} {options}");
    sandbox.run(&format!("scan sum in.npy -o out.npy --axis {} {options}", axis as i32 - 3), "").values();
    assert_eq!(sandbox.load("out.npy"), (SHAPE.to_vec(), running), "{axis} {options}");
}

#[test]
fn every_axis_in_batches_of_any_size() {
    for axis in 0..3 {
        for batch in [1, 2, 5, 10, 23, 30, 76, 100, 200, 1000] {
            check_axis(axis, &format!("--cpu --batch {batch}"));
        }
    }
}

#[test]
fn an_axis_on_the_gpu() {
    check_axis(1, "--check --batch 200");
    check_axis(1, "--check --batch 5");
}

fn check_segments(options: &str) {
    let (sandbox, values) = (Sandbox::new(), values(100));
    let offsets = [0u32, 0, 3, 4, 4, 4, 60, 61, 70, 100, 100];
    sandbox.save("in.npy", &[100], &values);
    sandbox.save("offsets.npy", &[11], &offsets);
    let segments = || offsets.windows(2).map(|ends| &values[ends[0] as usize..ends[1] as usize]);
    sandbox.run(&format!("min in.npy -o out.npy --offsets offsets.npy {options}"), "").values();
    let least = segments().map(|segment| segment.iter().copied().min().unwrap_or(i32::MAX));
    assert_eq!(sandbox.load("out.npy"), (vec![10], least.collect()), "{options}");

    sandbox.run(&format!("scan max in.npy -o out.npy --offsets offsets.npy --exclusive {options}"), "").values();
    let prefixes = segments().flat_map(|segment| (0..segment.len()).map(|end| &segment[..end]));
    let greatest = prefixes.map(|prefix| prefix.iter().copied().max().unwrap_or(i32::MIN));
    assert_eq!(sandbox.load("out.npy"), (vec![100], greatest.collect()), "{options}");
}

#[test]
fn segments_in_batches_of_any_size() {
    for batch in [1, 3, 9, 30, 56, 57, 1000] {
        check_segments(&format!("--cpu --batch {batch}"));
    }
}

#[test]
fn segments_on_the_gpu() {
    check_segments("--check --batch 40");
}

#[test]
fn runs_of_equal_keys() {
    let sandbox = Sandbox::new();
    sandbox.save("keys.npy", &[7], &[5u16, 5, 9, 5, 5, 5, 2]);
    for options in ["--cpu --batch 2", "--check"] {
        let outcome = sandbox.run(&format!("argmax --keys keys.npy --keys-out out.npy {options}"), "1 2 3 6 4 5 7");
        assert_eq!(outcome.values(), "1 0 0 0");
        assert_eq!(sandbox.load::<u16>("out.npy"), (vec![4], vec![5, 9, 5, 2]));
    }
    sandbox.write("table.csv", "day,rain\n1,0.5\n1,2\n2,4\n");
    let outcome = sandbox.run("stats --cpu table.csv --column rain --keys table.csv --index-column day --json", "");
    assert_eq!([&outcome.json()["value"][0]["sum"], &outcome.json()["value"][1]["sum"]], [2.5, 4.0]);
}

#[test]
fn empty_lines() {
    let sandbox = Sandbox::new();
    sandbox.save::<f32>("in.npy", &[2, 0, 3], &[]);
    assert_eq!(sandbox.run("prod --cpu in.npy --axis 1", "").values(), ["1.0"; 6].join(" "));
    assert_eq!(sandbox.run("max --cpu in.npy --axis 0 --json", "").json()["shape"], serde_json::json!([0, 3]));
    sandbox.run("max --cpu in.npy --axis 1", "").assert_fails(2, "no values");
    sandbox.save::<f32>("rows.npy", &[3, 0], &[]);
    for arguments in ["mean --check", "mean --cpu --accuracy exact", "var --cpu", "std --cpu --ddof 1"] {
        assert_eq!(sandbox.run(&format!("{arguments} rows.npy --axis 1"), "").values(), "NaN NaN NaN");
    }
    let stats = "count=0 sum=0.0 min=inf max=-inf mean=NaN std=NaN";
    assert_eq!(sandbox.run("stats --cpu rows.npy --axis 1", "").values(), [stats; 3].join(" "));
    assert_eq!(sandbox.run("mean --cpu --axis 0", "").values(), "NaN");
    sandbox.write("offsets.txt", "0 0 2");
    for (op, expected) in [("argmin", "-1 1"), ("mean", "NaN 1.5"), ("min --skip-nan", "inf 1.0"), ("all", "true true")]
    {
        assert_eq!(sandbox.run(&format!("{op} --cpu --offsets offsets.txt"), "2.0 1").values(), expected);
    }
}

#[test]
fn shapes_that_do_not_fit_are_refused() {
    let sandbox = Sandbox::new();
    for (arguments, side, words) in [
        ("sum --axis 1", "", "no axis 1"),
        ("sum --axis -2", "", "no axis -2"),
        ("sum --offsets side", "", "no offsets"),
        ("sum --offsets side", "0 2 1", "index 2"),
        ("sum --offsets side", "-1 2", "index 0"),
        ("sum --offsets side", "0 1.5", "whole numbers"),
        ("sum --offsets side", "0 4", "past the 3 values"),
        ("sum --offsets side", "0 9223372036854775807", "past the 3 values"),
        ("sum --offsets side", "4 4", "past the 3 values"),
        ("scan sum --offsets side", "1 3", "from 0 to 3"),
        ("sum --offsets -", "", "both"),
        ("sum --keys side", "1 1", "2 keys for 3 values"),
        ("sum --keys side --raw --dtype u8", "1 1", "no keys"),
        ("sum --keys side --raw --dtype u8", "1 1 1 1 1 1", "past the 5 values"),
        ("sum --keys side --keys-out a.npy -o a.npy", "1 1 1", "same file"),
    ] {
        sandbox.write("side", side);
        sandbox.run(&format!("{arguments} --cpu"), "1 2 3").assert_fails(2, words);
    }
    sandbox.write("side", "1 2");
    let outcome = sandbox.run("sum --cpu --offsets side", "1 2 3");
    assert!(outcome.values() == "2" && outcome.stderr.contains("2 value(s) lie outside"), "{outcome:?}");
}
