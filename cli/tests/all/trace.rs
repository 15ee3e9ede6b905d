//! `trace`.

use crate::support::run;

#[test]
fn five_values_on_two_workers() {
    let expected = "\
input=[3,1,7,0,4] processors=2
level=1 before=[3,1,7,0,4]
  job=0 worker=0 wave=0 sources=0,1 range=[0,2) value=4
  job=1 worker=1 wave=0 sources=2,3 range=[2,4) value=7
  job=2 worker=0 wave=1 sources=4 range=[4,5) value=4
  after=[4,7,4] rounds=2 combines=2 carries=1
level=2 before=[4,7,4]
  job=0 worker=0 wave=0 sources=0,1 range=[0,4) value=11
  job=1 worker=1 wave=0 sources=2 range=[4,5) value=4
  after=[11,4] rounds=1 combines=1 carries=1
level=3 before=[11,4]
  job=0 worker=0 wave=0 sources=0,1 range=[0,5) value=15
  after=[15] rounds=1 combines=1 carries=0
result=15 levels=3 combines=4 carries=2 model_rounds=4
";
    assert_eq!(run("trace --workers 2", "3 1 7 0 4\n").stdout, expected);
}

#[test]
fn the_limits_are_inclusive() {
    let tail = "levels=0 combines=0 carries=0 model_rounds=0";
    assert_eq!(run("trace --workers 1", "").values(), format!("input=[] processors=1 result=0 {tail}"));
    assert_eq!(
        run("trace --workers 1", "-1000000").values(),
        format!("input=[-1000000] processors=1 result=-1000000 {tail}")
    );
    let largest = run("trace --workers 64", "1000000 ".repeat(256)).values();
    assert!(largest.ends_with("result=256000000 levels=8 combines=255 carries=0 model_rounds=9"), "{largest}");
}

#[test]
fn refusals_come_in_order_and_begin_with_their_code() {
    let too_many = format!("0.5 x {}", "1 ".repeat(255));
    for (workers, stdin, code) in [
        ("0", too_many.as_str(), "PROCESSORS"),
        ("65", "1", "PROCESSORS"),
        ("-1", "1", "PROCESSORS"),
        ("1.5", "1", "PROCESSORS"),
        ("2", &too_many, "SIZE"),
        ("2", "1 1000001", "VALUE"),
        ("2", "1 99999999999999999999999", "VALUE"),
        ("2", "1 0.5", "VALUE"),
        ("2", "1 nan", "VALUE"),
        ("2", "1 x", "VALUE"),
    ] {
        let outcome = run(&format!("trace --workers {workers}"), stdin);
        outcome.assert_fails(2, code);
        assert!(outcome.stderr.starts_with(code), "{outcome:?}");
    }
}
