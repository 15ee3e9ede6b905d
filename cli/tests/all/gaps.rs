//! Integers stay integers beside missing cells, under every command.

use crate::support::{Sandbox, run};

#[test]
fn timestamps_in_nanoseconds_are_told_apart() {
    let table = "k,v\na,1577134800018226901\na,\nb,1577134800018226902\n";
    for (arguments, expected) in [
        ("argmax --cpu", "2"),
        ("argmax --check", "2"),
        ("argsort --descending --cpu", "2 0"),
        ("top --k 1 --indices --cpu", "2"),
        ("max --by k --cpu", "a:1577134800018226901 b:1577134800018226902"),
        ("sum --by k --check", "a:1577134800018226901 b:1577134800018226902"),
        ("scan max --cpu", "1577134800018226901 1577134800018226901 1577134800018226902"),
    ] {
        assert_eq!(run(&format!("{arguments} --skip-nan"), table).rows(), expected, "{arguments}");
    }
}

/// Small integers lose nothing as floats, whose NaN takes another way through the program.
#[test]
fn gaps_among_integers_give_what_nan_gives_among_floats() {
    let sandbox = Sandbox::new();
    sandbox.write("in.txt", "NA NA 5 2 NA 9 NA NA 1 7 NA 3 8 NA");
    sandbox.write("offsets.txt", "1 4 4 8 14");
    sandbox.write("starved.txt", "0 2 6 8 13");
    sandbox.write("keys.txt", "1 2 2 1 1 3 3 1 1 2 3 3 3 2");
    sandbox.write("runs.txt", "1 1 1 2 2 2 2 3 3 3 4 4 4 4");
    sandbox.write("lonely.txt", "0 0 2 1 1 3 3 1 1 2 3 3 3 2");
    let shapes = ["--offsets offsets.txt", "--by-file keys.txt", "--keys runs.txt"];
    let reductions =
        ["argmin", "argmax", "mean", "prod"].into_iter().flat_map(|op| shapes.map(|shape| format!("{op} {shape}")));
    let others = [
        "argmin",
        "argsort",
        "top --k 4 --indices --batch 3",
        "scan prod",
        "scan sum --exclusive --offsets whole.txt",
        "min --offsets starved.txt",
        "max --by-file lonely.txt --batch 3",
        "stats --by-file lonely.txt",
        "all --offsets starved.txt --batch 2",
        "argmax --offsets offsets.txt --batch 1",
        "histogram --bins 3 --weights runs.txt --batch 4",
    ];
    sandbox.write("whole.txt", "0 5 14");
    for arguments in reductions.chain(others.map(String::from)) {
        let [whole, float] =
            ["", "--dtype f64"].map(|dtype| sandbox.run(&format!("{arguments} in.txt --skip-nan --cpu {dtype}"), ""));
        let plain = |rows: String| (rows + " ").replace(".0 ", " ");
        assert_eq!((plain(whole.rows()), whole.stderr), (plain(float.rows()), float.stderr), "{arguments}");
    }
    for (arguments, words) in [
        ("argmax --offsets starved.txt", "to choose from"),
        ("argmax --by-file lonely.txt", "to choose from"),
        ("max --by-file lonely.txt -o out.npy", "--dtype f64"),
    ] {
        sandbox.run(&format!("{arguments} in.txt --skip-nan --cpu"), "").assert_fails(2, words);
    }
    sandbox.write("past.txt", "0 15");
    sandbox.run("sum --offsets past.txt in.txt --skip-nan --cpu", "").assert_fails(2, "go on past");
}
