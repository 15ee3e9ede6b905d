//! `histogram`.

use crate::support::{Sandbox, run};

fn histogram(options: &str, values: &str) -> String {
    run(&format!("histogram --cpu {options}"), values).rows()
}

#[test]
fn the_default_bins_are_numpys() {
    assert_eq!(histogram("--bins 2", "1 2 nan 3 5"), "1.0:3.0:2 3.0:5.0:2");
    assert_eq!(histogram("--bins 2", "7 7"), "6.5:7.0:0 7.0:7.5:2");
    assert_eq!(histogram("--bins 1 --range -2,-2", "-2"), "-2.5:-1.5:1");
    assert_eq!(histogram("--bins 1", ""), "0.0:1.0:0");
    assert_eq!(histogram("--bins 1", "nan"), "0.0:1.0:0");
    assert_eq!(histogram("--bins 2 --raw --dtype u8 --batch 2", "abcde"), "97.0:99.0:2 99.0:101.0:3");
    assert_eq!(histogram("--bins 1", "0 9007199254740993"), "0.0:9007199254740994.0:2");
    let outcome = run("histogram --cpu --json --range 0,1", "0 1 1.5 -1 nan");
    assert!(outcome.stderr.contains("3 value(s)"), "{outcome:?}");
    assert_eq!(outcome.json()["value"], serde_json::json!([1, 0, 0, 0, 0, 0, 0, 0, 0, 1]));
    assert_eq!(outcome.json()["edges"][3], 0.30000000000000004);
}

#[test]
fn values_beside_each_edge_land_where_edges_of_their_own_type_put_them() {
    let (sandbox, edges) = (Sandbox::new(), [-0.7f64, -0.1, 0.0, 0.3, 0.5, 0.9]);
    let values: Vec<f32> =
        edges.iter().map(|&edge| edge as f32).flat_map(|x| [x.next_down(), x, x.next_up()]).collect();
    let near = edges.map(|edge| edge as f32);
    let holds = |bin: usize, x: f32| near[bin] <= x && (x < near[bin + 1] || bin == 4 && x == near[5]);
    let counts: Vec<i64> = (0..5).map(|bin| values.iter().filter(|&&x| holds(bin, x)).count() as i64).collect();
    sandbox.save("edges.npy", &[6], &edges);
    sandbox.save("in.npy", &[18], &values);
    for device in ["--cpu", "--check"] {
        sandbox.run(&format!("histogram in.npy --edges edges.npy -o out.npy --batch 7 {device}"), "").values();
        assert_eq!(sandbox.load("out.npy"), (vec![5], counts.clone()));
    }
}

#[test]
fn integers_that_round_to_an_edge_stay_on_their_side_of_it() {
    let values = "9007199254740991 9007199254740995 9007199254740996 9007199254741001";
    let counts = run("histogram --cpu --json --bins 2 --range 9007199254740992,9007199254741000", values).json();
    assert_eq!((&counts["value"], &counts["left_out"]), (&serde_json::json!([1, 1]), &2.into()));
}

#[test]
fn weights_are_summed_exactly() {
    let sandbox = Sandbox::new();
    sandbox.save("floats.npy", &[5], &[1e8f32, 5.0, 1.0, -1e8, 1.0]);
    sandbox.write("wholes.txt", "1 2 4 8 -16");
    sandbox.write("gaps.txt", "w\n1\n2\nNA\n8\n16\n");
    let sums = |options| sandbox.run(&format!("histogram --bins 2 --batch 2 --weights {options}"), "0 4 1 0 1").rows();
    assert_eq!(sums("floats.npy --cpu"), "0.0:2.0:2.0 2.0:4.0:5.0");
    assert_eq!(sums("floats.npy --check"), "0.0:2.0:2.0 2.0:4.0:5.0");
    assert_eq!(sums("wholes.txt --cpu --range 0,2"), "0.0:1.0:9 1.0:2.0:-12");
    assert_eq!(sums("gaps.txt --cpu --skip-nan"), "0.0:2.0:25 2.0:4.0:2");
}

#[test]
fn the_chart_takes_any_text_and_any_range() {
    let sandbox = Sandbox::new();
    sandbox.write("edges.txt", "-inf 0 inf");
    sandbox.write("huge.txt", "1.7e308 -1.7e308");
    let table = "name,<b>&\u{1}\nfirst,-1\nsecond,1\n";
    for options in ["", "--edges edges.txt", "--range -1e308,1e308", "--bins 5000", "--weights huge.txt", "--range 5,6"]
    {
        sandbox.run(&format!("histogram --cpu --column <b>&\u{1} --svg out.svg {options}"), table).values();
        let svg = std::fs::read_to_string(sandbox.path("out.svg")).unwrap();
        assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains(['\u{1}']) && svg.ends_with("</svg>\n"), "{svg}");
        assert_eq!(svg.matches("#2F6FDE").count(), if options == "--range 5,6" { 0 } else { 2 }, "{options}");
    }
}

#[test]
fn what_makes_no_histogram_is_refused_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("falling.txt", "1 3 2");
    sandbox.write("table.txt", "a,b\n1,2\n3,4\n");
    for (options, stdin, words) in [
        ("", "1 inf", "--range"),
        ("", "1e300", "--range"),
        ("--bins 0", "1", "--bins"),
        ("--range 2,1", "1", "the lower first"),
        ("--range 0,inf", "1", "finite"),
        ("--edges falling.txt", "1", "must not descend"),
        ("--edges falling.txt --bins 2", "1", "cannot be used with"),
        ("--edges table.txt", "1", "--edges-text"),
        ("--weights falling.txt", "1 2", "3 weights for 2 values"),
        ("--weights falling.txt --raw --dtype u8", "abcd", "more values"),
        ("--weights falling.txt -o falling.txt", "1 2 3", "would replace"),
        ("-o out.svg", "1", "the same file"),
    ] {
        sandbox.run(&format!("histogram --cpu --svg out.svg {options}"), stdin).assert_fails(2, words);
        assert!(!sandbox.path("out.svg").exists());
    }
}
