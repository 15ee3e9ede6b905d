//! Several axes at once, and segments of rows, with batches small enough that every way of cutting them occurs.

use crate::support::Sandbox;
use std::collections::BTreeMap;

const SHAPE: [u64; 5] = [3, 4, 2, 5, 3];

/// Their sums depend on the order, and the greatest of a line is rarely alone.
fn values(count: u64) -> Vec<f32> {
    (0..count).map(|index| (index * index % 37) as f32 / 7.0 * [1e4, -1.0, 1e-3][(index % 7 % 3) as usize]).collect()
}

/// The elements that share their coordinates on the other axes.
fn lines(axes: &[usize], values: &[f32]) -> Vec<Vec<f32>> {
    let mut lines = BTreeMap::<Vec<u64>, Vec<f32>>::new();
    for (index, &value) in (0..).zip(values) {
        let coordinate = |axis: usize| index / SHAPE[axis + 1..].iter().product::<u64>() % SHAPE[axis];
        lines.entry((0..5).filter(|axis| !axes.contains(axis)).map(coordinate).collect()).or_default().push(value);
    }
    lines.into_values().collect()
}

fn tree_sum(line: &[f32]) -> f32 {
    if line.len() < 2 {
        return line.first().copied().unwrap_or(0.0);
    }
    let (left, right) = line.split_at(line.len().next_power_of_two() / 2);
    tree_sum(left) + tree_sum(right)
}

fn first_greatest(line: &[f32]) -> i64 {
    line.iter().position(|value| line.iter().all(|other| other <= value)).map_or(-1, |position| position as i64)
}

fn lower_median(line: &[f32]) -> f32 {
    let mut sorted = line.to_vec();
    sorted.sort_by(f32::total_cmp);
    sorted[(line.len() - 1) / 2]
}

fn check_axes<T>(command: &str, axes: &[usize], oracle: fn(&[f32]) -> T)
where
    T: npyz::Deserialize + PartialEq + std::fmt::Debug,
{
    let (sandbox, values) = (Sandbox::new(), values(SHAPE.iter().product()));
    sandbox.save("in.npy", &SHAPE, &values);
    sandbox.run(&format!("{command} in.npy -o out.npy"), "").values();
    let shape = (0..5).filter(|axis| !axes.contains(axis)).map(|axis| SHAPE[axis]).collect();
    let expected = lines(axes, &values).iter().map(|line| oracle(line)).collect();
    assert_eq!(sandbox.load("out.npy"), (shape, expected), "{command}");
}

#[test]
fn several_axes_in_batches_of_any_size() {
    for (list, axes) in [
        ("0,2", &[0, 2][..]),
        ("-2,1", &[1, 3]),
        ("4,0,-3", &[0, 2, 4]),
        ("0,1,4", &[0, 1, 4]),
        ("2,1", &[1, 2]),
        ("0,1,2,3,4", &[0, 1, 2, 3, 4]),
    ] {
        for batch in [1, 7, 50, 200, 1000] {
            check_axes(&format!("sum --cpu --axis {list} --batch {batch}"), axes, tree_sum);
        }
        for batch in [11, 1000] {
            let options = format!("--cpu --axis {list} --batch {batch}");
            check_axes(&format!("argmax {options}"), axes, first_greatest);
            check_axes(&format!("quantile --q 0.5 --method lower {options}"), axes, lower_median);
        }
    }
}

#[test]
fn several_axes_on_the_gpu() {
    check_axes("sum --check --axis 0,2,4 --batch 300", &[0, 2, 4], tree_sum);
    check_axes("quantile --q 0.5 --method lower --check --axis 1,3", &[1, 3], lower_median);
}

#[test]
fn several_axes_of_an_empty_array() {
    let sandbox = Sandbox::new();
    sandbox.save::<f32>("in.npy", &[2, 3, 0], &[]);
    assert_eq!(sandbox.run("sum --cpu in.npy --axis 0,2", "").values(), "0.0 0.0 0.0");
    assert_eq!(sandbox.run("mean --cpu in.npy --axis 2,0", "").values(), "NaN NaN NaN");
    assert_eq!(sandbox.run("max --cpu in.npy --axis 0,1 --json", "").json()["shape"], serde_json::json!([0]));
    sandbox.run("max --cpu in.npy --axis 0,2", "").assert_fails(2, "no values");
}

fn check_rows<T>(command: &str, oracle: fn(&[f32]) -> T)
where
    T: npyz::Deserialize + PartialEq + std::fmt::Debug,
{
    let (sandbox, values, offsets) = (Sandbox::new(), values(40 * 6), [1u32, 1, 4, 5, 5, 30, 32, 38]);
    sandbox.save("in.npy", &[40, 2, 3], &values);
    sandbox.save("offsets.npy", &[8], &offsets);
    let outcome = sandbox.run(&format!("{command} in.npy -o out.npy --offsets offsets.npy"), "");
    assert!(outcome.values().is_empty() && outcome.stderr.contains("3 row(s) lie outside"), "{outcome:?}");
    let mut expected = Vec::new();
    for ends in offsets.windows(2) {
        for column in 0..6 {
            expected.push(oracle(&(ends[0]..ends[1]).map(|row| values[row as usize * 6 + column]).collect::<Vec<_>>()));
        }
    }
    assert_eq!(sandbox.load("out.npy"), (vec![7, 2, 3], expected), "{command}");
}

#[test]
fn segments_of_rows_in_batches_of_any_size() {
    for batch in [1, 5, 20, 48, 100, 150, 1000] {
        check_rows(&format!("sum --cpu --axis 0 --batch {batch}"), tree_sum);
        check_rows(&format!("argmax --cpu --axis -3 --batch {batch}"), first_greatest);
    }
}

#[test]
fn segments_of_rows_on_the_gpu() {
    check_rows("sum --check --axis 0 --batch 160", tree_sum);
}

#[test]
fn offsets_count_rows_only_along_an_axis() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", &[3, 2], &[1, 2, 3, 4, 5, 6]);
    assert_eq!(sandbox.run("sum --cpu in.npy --offsets -", "0 1 3").values(), "1 5");
    assert_eq!(sandbox.run("sum --cpu in.npy --offsets - --axis 0", "0 1 3").values(), "1 2 8 10");
    sandbox.save::<f32>("none.npy", &[3, 0], &[]);
    let empty = sandbox.run("sum --cpu none.npy --offsets - --axis 0 --json", "0 1 3");
    assert_eq!(empty.json()["shape"], serde_json::json!([2, 0]));
}

#[test]
fn axes_that_do_not_apply_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", &[3, 2, 1], &[1, 2, 3, 4, 5, 6]);
    for (arguments, offsets, words) in [
        ("sum --axis 0,0", "", "axis 0 twice"),
        ("median --axis -1,2", "", "axis 2 twice"),
        ("sum --axis 0,3", "", "no axis 3"),
        ("sum --axis 0,", "", "whole numbers"),
        ("sum --axis 0 --axis 1", "", "multiple times"),
        ("scan sum --axis 0,1", "", "takes one axis"),
        ("top --k 1 --axis 0,1", "", "takes one axis"),
        ("sort --axis 0,1", "", "one axis"),
        ("sum --axis 1 --offsets -", "0 2", "--axis 0 alone"),
        ("sum --axis 0,1 --offsets -", "0 2", "--axis 0 alone"),
        ("scan sum --axis 0 --offsets -", "0 3", "does not take segments of rows"),
        ("sum --axis 0 --offsets -", "0 4", "past the 3 rows"),
        ("sum --axis 0 --offsets -", "9223372036854775807", "past the 3 rows"),
        ("sum --axis 0 --keys -", "1 1 1", "cannot be used with"),
        ("sum --axis 0 --by-file -", "1 1 1", "cannot be used with"),
    ] {
        sandbox.run(&format!("{arguments} in.npy --cpu"), offsets).assert_fails(2, words);
    }
}
