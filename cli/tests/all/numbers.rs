//! Results whose steps pass the range or the precision of their type.

use crate::support::{Sandbox, run};

const PROCESSORS: [&str; 2] = ["--cpu", "--check"];

#[test]
fn sums_and_means_of_finite_values_are_given_whenever_they_fit() {
    for on in PROCESSORS {
        assert_eq!(run(&format!("sum {on}"), "1e308 1e308 -1e308").values(), "1e308");
        assert_eq!(run(&format!("mean --dtype f32 {on}"), "2.5e38 2.5e38").values(), "2.5e38");
        let stats = run(&format!("stats --json {on}"), "1e308 1e308 -1e308").json();
        assert_eq!([&stats["value"]["sum"], &stats["value"]["mean"]], [1e308, 1e308 / 3.0]);
    }
    assert_eq!(run("describe --json --cpu", "x\n1e308\n1e308\n").json()["value"]["x"]["mean"], 1e308);
    assert_eq!(run("sum --accuracy compensated --cpu", "1e308 1e308 -1e308").values(), "1e308");
    assert_eq!(run("scan sum --cpu", "1e308 1e308 -1e308").values(), "1e308 inf 1e308");
    assert_eq!(run("sum --by k --cpu", "k,v\na,1e308\nb,1\na,1e308\na,-1e308\n").rows(), "a:1e308 b:1.0");
    let sandbox = Sandbox::new();
    sandbox.save("rows.npy", &[2, 3], &[3e38f32, 3e38, -3e38, 3e38, 3e38, 0.0]);
    assert_eq!(sandbox.run("sum rows.npy --axis 1 --check", "").values(), "3e38 inf");
}

#[test]
fn a_running_sum_stands_still_at_a_zero() {
    for on in PROCESSORS {
        let sums = run(&format!("scan sum {on}"), "0.3 0.1 0.2 0.2 0.7 0.2 0.1 0").values();
        assert!(sums.ends_with(" 1.7999999999999998 1.7999999999999998"), "{sums}");
    }
}

#[test]
fn products_quantiles_and_edges_round_once() {
    let from_zero: String = (0..64).map(|factor| format!("{factor} ")).collect();
    for on in PROCESSORS {
        assert_eq!(run(&format!("prod --dtype f32 {on}"), &from_zero).values(), "0.0");
        assert_eq!(run(&format!("median {on}"), format!("{} {}", i64::MIN, i64::MAX)).values(), "-0.5");
        let counts = run(&format!("histogram --dtype f32 --bins 2 --range 0,0.1 --json {on}"), "0 0.05 0.1").json();
        assert_eq!(counts["value"], serde_json::json!([1, 2]));
    }
    assert_eq!(run("scan prod --cpu", "0 1 1e200 1e200").values(), "0.0 0.0 0.0 0.0");
    assert_eq!(run("histogram --dtype f16 --bins 1 --range 0,0.3 --json --cpu", "0.3").json()["left_out"], 0);
}
