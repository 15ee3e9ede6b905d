//! `bench`, on inputs too small to say anything of speed.

use crate::support::{Sandbox, run};
use serde_json::Value;

fn rows(report: &Value) -> &[Value] {
    report["rows"].as_array().unwrap()
}

fn names(report: &Value) -> Vec<&str> {
    rows(report).iter().map(|row| row["name"].as_str().unwrap()).collect()
}

#[test]
fn every_operation_passes_its_check_and_gets_consistent_figures() {
    let filter = "^[^l]|/interleaved/multi|subgroup/atomic";
    let report = run(&format!("bench {filter} --elements 40003 --rounds 2 --json"), "").json();
    let expected = "ceiling/read ceiling/copy cpu/sequential cpu/threads cpu/threads/exact \
        ladder/interleaved/multi-pass ladder/subgroup/atomic sum/f32 sum/u32 sum/f32/compensated sum/f32/exact sum/f32/exact/worst \
        mean/f32 product/f32 stats/f32 scan/u32 scan/f32 scan/f32/to-f16 select/u32 rows/square rows/16 columns/square axes/nchw axes/transposed \
        segments/tiny segments/skewed segments/scan segments/rows \
        histogram/256 group/256/u32 group/256/u32/equal group/256/f32/exact group/256/f32 group/256/f32/equal \
        group/many/f32 sort/u32 sort/u32/equal sort/u32/sorted sort/pairs sort/rows sort/segments \
        median/f32 median/f32/equal median/f32/sorted median/f32/last-bits median/rows \
        top/100 top/100/equal top/100/sorted top/100/last-bits top/rows top/long-rows \
        map bounds expand expand/skewed";
    assert_eq!(names(&report).join(" "), expected);
    assert!(!report["adapter"].as_str().unwrap().is_empty());

    let figure = |name: &str, key: &str| -> f64 {
        rows(&report).iter().find(|row| row["name"] == name).unwrap()[key].as_f64().unwrap()
    };
    let assert_close = |a: f64, b: f64| assert!((a / b - 1.0).abs() < 1e-9, "{a} and {b} in {report}");
    for (name, elements, bytes, ceiling) in [
        ("sum/f32", 40_003.0, 4.0 * 40_003.0, "ceiling/read"),
        ("scan/u32", 40_003.0, 8.0 * 40_003.0, "ceiling/copy"),
        ("rows/16", 40_000.0, 4.0 * 42_500.0, "ceiling/read"),
        ("group/256/f32", 40_003.0, 8.0 * 40_003.0 + 4.0 * 256.0, "ceiling/read"),
        ("sort/pairs", 40_003.0, 16.0 * 40_003.0, "ceiling/copy"),
        ("top/rows", 32_768.0, 4.0 * 32_768.0 + 8.0 * 50.0, "ceiling/read"),
    ] {
        assert_eq!(figure(name, "elements"), elements);
        assert_close(figure(name, "gb_per_s"), bytes / figure(name, "median_ms") / 1e6);
        assert_close(figure(name, "ceiling_fraction"), figure(name, "gb_per_s") / figure(ceiling, "gb_per_s"));
    }
    assert_eq!(["cpu/threads", "ceiling/copy", "rows/16"].map(|name| figure(name, "dispatches")), [0.0, 1.0, 1.0]);
    assert!(figure("ladder/interleaved/multi-pass", "dispatches") > 1.0);
    let first_rung = figure("ladder/interleaved/multi-pass", "median_ms");
    assert_close(figure("sum/f32", "speed_up"), first_rung / figure("sum/f32", "median_ms"));
}

#[test]
fn a_filter_leaves_its_rows_and_the_ceilings_in_the_table_and_the_chart() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.run("bench ^sum/u32$ --elements 16 --rounds 1 --profile hardware --svg chart.svg", "");
    let (table, chart) = (outcome.values(), std::fs::read_to_string(sandbox.path("chart.svg")).unwrap());
    for text in [&table, &chart] {
        for words in ["ceiling/read", "ceiling/copy", "sum/u32", "16 elements, hardware profile"] {
            assert!(text.contains(words), "{words}: {text}");
        }
        assert!(!text.contains("sum/f32"), "{text}");
        assert_eq!(text.contains("runs on the CPU"), outcome.stderr.contains("software]"));
    }
    assert!(chart.starts_with("<svg ") && chart.ends_with("</svg>\n"));
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1);
}

#[test]
fn a_row_that_cannot_run_at_this_size_is_shown_as_skipped() {
    let (sandbox, command) = (Sandbox::new(), "bench top/rows --elements 16 --rounds 1");
    let table = sandbox.run(&format!("{command} --svg chart.svg"), "").values();
    assert!(table.contains("skipped: 16 elements are too few"), "{table}");
    assert!(std::fs::read_to_string(sandbox.path("chart.svg")).unwrap().contains("Skipped at this size: top/rows"));
    let report = run(&format!("{command} --json"), "").json();
    assert_eq!(names(&report), ["ceiling/read", "ceiling/copy"]);
    assert_eq!(report["skipped"][0]["name"], "top/rows");
    assert!(report["skipped"][0]["reason"].as_str().unwrap().contains("32768 or more"));
}

#[test]
fn bad_requests_are_refused_with_a_remedy() {
    run("bench (", "").assert_fails(2, "not a regular expression");
    run("bench shuffle", "").assert_fails(2, "choose from ceiling/read");
    run("bench --elements 15", "").assert_fails(2, "give it 16 to");
    run("bench --elements 99999999999", "").assert_fails(2, "give it 16 to");
    run("bench --rounds 0", "").assert_fails(2, "--rounds");
    run("bench --svg missing/chart.svg", "").assert_fails(2, "choose another path");
    run("bench --svg -", "").assert_fails(2, "standard output");
    run("bench --svg .", "").assert_fails(2, "choose another path");
    run("bench --adapter no-such-adapter", "").assert_fails(3, "no-such-adapter");
}
