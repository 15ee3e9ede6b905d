//! The command line, and the library's own kernels on it.

use safetensors::{Dtype, tensor::TensorView};
use std::process::{Command, Output};
use wgpu_reduce_model::Rows;

fn run(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_wgpu-reduce-model")).args(arguments).output().unwrap()
}

fn rows(arguments: &[&str]) -> Rows {
    let output = run(&[arguments, &["--json"]].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_ceilings_are_exact() {
    for lanes in ["32", "64"] {
        let rows = rows(&["ceiling", "--lanes", lanes]).rows;
        let counts: Vec<_> =
            rows.iter().map(|row| (&*row.name, row.dispatches, row.bytes, row.requests, row.shared)).collect();
        assert_eq!(counts, [("ceiling/read", 1, 4.0, 1.0, 0.0), ("ceiling/copy", 1, 8.0, 2.0, 0.0)]);
    }
}

#[test]
fn the_ladder_shows_its_textbook_faults() {
    let rows = rows(&["ladder/(interleaved|interleaved-compact|sequential)/multi-pass", "--elements", "65536"]);
    let [interleaved, compact, sequential] = ["interleaved", "interleaved-compact", "sequential"]
        .map(|kernel| rows.find(&format!("ladder/{kernel}/multi-pass")).unwrap());
    // Any tree diverges in its last five levels, which fit one subgroup.
    assert!(interleaved.divergent > 5.0 * sequential.divergent && interleaved.conflicts == 0.0, "{interleaved:?}");
    assert!(compact.divergent == sequential.divergent && compact.conflicts > compact.shared / 2.0, "{compact:?}");
    assert!(sequential.divergent < 1.0 && sequential.conflicts == 0.0, "{sequential:?}");
}

#[test]
fn a_count_that_moves_by_over_two_percent_is_a_change() {
    let stored = rows(&["^sum/u32", "--elements", "4096"]);
    let changes = |factor: f64| {
        let mut moved = stored.clone();
        moved.rows[2].bytes *= factor;
        moved.changes_from(&stored)
    };
    assert_eq!([0.97, 0.99, 1.0, 1.01, 1.03].map(|factor| changes(factor).len()), [1, 0, 0, 0, 1]);
    assert!(changes(1.03)[0].starts_with("sum/u32: bytes went from"));
    let fewer = Rows { rows: stored.rows[..2].to_vec(), ..stored.clone() };
    assert_eq!([fewer.changes_from(&stored), stored.changes_from(&fewer)], [["sum/u32 is gone"], ["sum/u32 is new"]]);
}

#[test]
fn verify_leaves_out_only_textures_and_f64() {
    let output = run(&["verify", "--quick", "--lanes", "64"]);
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && text.contains("64 lanes") && text.contains("in reverse"), "{text}");
    let reasons: Vec<&str> = text.lines().filter_map(|line| Some(line.split_once("skipped: ")?.1)).collect();
    assert_eq!(reasons, ["the device has no textures", "the device has no f64"].repeat(2));
}

#[test]
fn a_tensor_is_summed_and_scanned() {
    let values: Vec<f32> = (0..50_000).map(|i| (i as f32).sin()).collect();
    let tensor = TensorView::new(Dtype::F32, vec![500, 100], bytemuck::cast_slice(&values)).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, safetensors::serialize([("weight", tensor)], None).unwrap()).unwrap();
    let path = file.path().to_str().unwrap();
    let rows = rows(&["tensor", path, "weight"]);
    assert_eq!((rows.elements, rows.rows[0].bytes.round(), rows.rows[1].bytes.round()), (50_000, 4.0, 8.0));
    assert!(String::from_utf8_lossy(&run(&["tensor", path, "bias"]).stderr).contains("choose from [weight]"));
}

#[test]
fn bad_arguments_are_refused_with_the_remedy() {
    for (arguments, remedy) in [
        (&["nothing"][..], "choose from ceiling/read"),
        (&["--lanes", "16"], "32, 64"),
        (&["--elements", "3"], "give it 16 to"),
        (&["--peers", "--lanes", "64"], "only at 32 lanes"),
    ] {
        let output = run(arguments);
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(remedy), "{output:?}");
    }
}
