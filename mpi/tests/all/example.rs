//! The example `sum_file`.

use crate::launch::{SIZES, describe, mpiexec, scratch};
use crate::oracle::{exact_sum, floats, tree_sum};
use std::ffi::OsStr;
use std::path::PathBuf;

/// No build of this crate has a browser's backend.
const NO_ADAPTER: &str = "WGPU_BACKEND=webgpu";

fn example() -> PathBuf {
    let path = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join("sum_file");
    assert!(path.exists(), "{} is missing; run `cargo test` with no `--test`, which builds it", path.display());
    path
}

fn prints_both_sums(values: &[f32], size: i32, has_adapter: bool) {
    let path = scratch(&format!("{}-{has_adapter}.f32", values.len()));
    std::fs::write(&path, values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    let output = mpiexec(size, if has_adapter { &[] } else { &[NO_ADAPTER] }, &[example().as_ref(), path.as_ref()]);
    std::fs::remove_file(path).unwrap();

    let on_cpu = String::from_utf8_lossy(&output.stderr).matches("uses its CPU").count();
    let sums = format!("{}\n{}\n", tree_sum(values), exact_sum(values));
    assert!(output.status.success() && output.stdout == sums.as_bytes(), "not {sums}: {}", describe(size, &output));
    assert_eq!(on_cpu, if has_adapter { 0 } else { size as usize }, "{}", describe(size, &output));
}

#[test]
fn prints_the_same_sums_on_any_number_of_ranks() {
    let values = floats(50_003);
    assert_ne!(tree_sum(&values), exact_sum(&values));
    SIZES.into_iter().for_each(|size| prints_both_sums(&values, size, true));
}

#[test]
fn needs_no_adapter_and_no_element() {
    for len in [50_003, 2, 0] {
        prints_both_sums(&floats(len), 3, false);
    }
}

#[test]
fn every_rank_refuses_a_bad_file() {
    let (ragged, missing, example) = (scratch("ragged.f32"), scratch("missing.f32"), example());
    std::fs::write(&ragged, [0; 41]).unwrap();
    let cases: [(&[&OsStr], &str); 4] = [
        (&[ragged.as_ref()], "41 bytes are no multiple of 4"),
        (&[missing.as_ref()], "missing.f32: No such file"),
        (&[env!("CARGO_TARGET_TMPDIR").as_ref()], "no regular file"),
        (&[], "name one file"),
    ];
    // mpiexec gives one status for all, so a shell reports each rank's.
    let shell = ["sh", "-c", r#""$0" "$@"; echo "status $?" >&2"#].map(OsStr::new);
    for (arguments, cause) in cases {
        let output = mpiexec(3, &[NO_ADAPTER], &[&shell[..], &[example.as_ref()], arguments].concat());
        let count = |text| String::from_utf8_lossy(&output.stderr).matches(text).count();
        assert_eq!((count(cause), count("status 1\n"), output.stdout.len()), (3, 3, 0), "{}", describe(3, &output));
    }
    std::fs::remove_file(ragged).unwrap();
}
