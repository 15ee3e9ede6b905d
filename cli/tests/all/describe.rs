//! `describe`, on tensors and on tables.

use crate::support::{Sandbox, finish, run};
use crate::tensor_files::{f32s, npy, safetensors, zip};
use serde_json::{Value as Json, json};

fn names(object: &Json) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

/// Holds a row against the textbook's formulas. `values` has NaN for what is missing.
#[track_caller]
fn assert_describes(row: &Json, values: &[f64], tolerance: f64) {
    let numbers: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    assert_eq!([&row["count"], &row["missing"]], [numbers.len(), values.len() - numbers.len()], "{row}");
    let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
    let variance = numbers.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / numbers.len() as f64;
    let [min, max] = [f64::min, f64::max].map(|pick| numbers.iter().copied().reduce(pick).unwrap());
    for (field, expected) in [("min", min), ("max", max), ("mean", mean), ("std", variance.sqrt())] {
        assert!((row[field].as_f64().unwrap() - expected).abs() <= tolerance * expected.abs(), "{field}: {row}");
    }
}

#[test]
fn each_tensor_has_a_row_in_which_nan_and_infinities_show() {
    let wave: Vec<f32> = (0..5000).map(|at| if at % 97 == 0 { f32::NAN } else { (at as f32).sin() + 2.0 }).collect();
    let file = safetensors(&[
        ("z.wave", "F32", &[50, 100], &f32s(&wave)),
        ("blown", "F32", &[3], &f32s(&[1.0, f32::INFINITY, f32::NAN])),
        ("tiny", "F8_E5M2", &[1], &[0]),
        ("lost", "F32", &[2], &f32s(&[f32::NAN; 2])),
        ("empty", "F32", &[0, 3], &[]),
        ("newer", "Q3", &[8], &[0; 3]),
        ("a.scale", "F32", &[], &f32s(&[0.5])),
    ]);
    for device in ["--check", "--cpu --batch 999"] {
        let json = run(&format!("describe --json {device}"), &file).json();
        let value = &json["value"];
        assert_eq!(names(value), ["z.wave", "blown", "lost", "empty", "a.scale"]);
        assert_eq!(names(&json["skipped"]), ["tiny", "newer"]);
        assert_describes(&value["z.wave"], &wave.iter().map(|&value| value.into()).collect::<Vec<f64>>(), 1e-6);
        assert_describes(&value["a.scale"], &[0.5], 0.0);
        let fields = |name: &str| json!(["count", "missing", "min", "max", "mean"].map(|field| &value[name][field]));
        assert_eq!(fields("blown"), json!([2, 1, 1.0, "inf", "inf"]));
        assert_eq!(fields("lost"), json!([0, 2, "NaN", "NaN", "NaN"]));
        assert_eq!(fields("empty"), json!([0, 0, "NaN", "NaN", "NaN"]));
        assert_eq!(json["check"]["outputs"], if device == "--check" { json!(5) } else { json!(null) });
    }
    assert_eq!(names(&run("describe --tensor lost --json --cpu", &file).json()["value"]), ["lost"]);
}

#[test]
fn the_table_keeps_its_lines_whatever_the_names_hold() {
    let name = "a\tb\n\u{1b}[2J\u{9b}";
    let members = [
        (&*format!("{name}.npy"), npy(">i2", true, "(2, 2)", &[0, 1, 0, 1, 0, 3, 0, 3])),
        ("mask.npy", npy("|b1", false, "(2,)", &[0, 1])),
        ("words.npy", npy("<U1", false, "(1,)", &[65, 0, 0, 0])),
        ("notes.txt", vec![1]),
    ];
    let file = zip(&members, true, false);
    let table = run("describe --cpu", &file).stdout;
    let expected = [
        "name\tcount\tmissing\tmin\tmax\tmean\tstd\tdtype\tshape",
        "\"a\\tb\\n\\u001b[2J\\u009b\"\t4\t0\t1\t3\t2.0\t1.0\ti16\t[2,2]",
        "mask\t2\t0\tfalse\ttrue\t0.5\t0.5\tbool\t[2]",
        "words\tskipped: its type '<U1' is not supported; convert it to bool, an integer or float16, 32 or 64",
        "notes.txt\tskipped: it is not a .npy file; save it as an array",
    ];
    assert_eq!(table.lines().collect::<Vec<&str>>(), expected);
    let outcome = run("describe --cpu --json", &file);
    assert!(!outcome.stdout.trim_end().contains(char::is_control), "{outcome:?}");
    assert_eq!(names(&outcome.json()["value"]), [name, "mask"]);
}

#[test]
fn an_array_or_a_list_is_one_row_and_the_cpu_stands_in() {
    let sandbox = Sandbox::new();
    sandbox.save("ids.npy", &[3], &[u64::MAX, u64::MAX, 1]);
    let json = finish(sandbox.command("describe ids.npy --json").env("WGPU_BACKEND", "noop"), "").json();
    assert_eq!((&json["value"]["ids"]["max"], &json["adapter"]), (&json!(u64::MAX), &json!(null)));
    let json = run("describe --raw --dtype u8 --ddof 1 --json --cpu", [1, 3, 5]).json();
    assert_eq!(json["value"]["input"]["std"], 2.0);
    assert_describes(
        &run("describe --json --cpu", "[3, 1, NA, 7]").json()["value"]["0"],
        &[3.0, 1.0, f64::NAN, 7.0],
        1e-15,
    );
}

#[test]
fn each_numeric_column_has_a_row_however_the_table_is_written() {
    for (options, table) in [
        ("", "city,n,price\nOslo,3,1.5\nLima,,2.25\nPune,8,NA\n"),
        (
            "",
            "Sales;;;\r\n;;;\r\ncity;n;price;\r\nOslo;3;1,5;\r\nLima;;2,25;\r\n;;;\r\nPune;8;;\r\n#Total;11;3,75;\r\n",
        ),
        ("--na -99 --na ?", "# n price\n3 1.5\n-99.0 2.25\n8 ?\n"),
        ("", "\"n\" \"price\"\n\"a\" 3 1.5\n\"b\" NA 2.25\n\"c\" 8 NaN\n"),
    ] {
        let outcome = run(&format!("describe --json --cpu {options}"), table);
        let value = &outcome.json()["value"];
        assert_eq!((names(value), &*outcome.stderr), (vec!["n", "price"], ""), "{table}");
        assert_describes(&value["n"], &[3.0, f64::NAN, 8.0], 1e-15);
        assert_describes(&value["price"], &[1.5, 2.25, f64::NAN], 1e-15);
    }
    assert_eq!(names(&run("describe --json --cpu", "a,a,a.1,\n1,2,3,4\n").json()["value"]), ["a", "a.2", "a.1", "3"]);
    assert_eq!(names(&run("describe --json --cpu --column B", "a,b\n1,2\n").json()["value"]), ["b"]);
}

#[test]
fn long_columns_keep_their_own_values() {
    // More than a block of each waits in the file that they share.
    let column = |factor: u32| (0..140_000).map(move |row| f64::from(row % 1009 * factor));
    let rows: String = column(1).zip(column(3)).map(|(a, b)| format!("{a},{b}\n")).collect();
    let json = run("describe --json --cpu", format!("a,b\n{rows}")).json();
    assert_describes(&json["value"]["a"], &Vec::from_iter(column(1)), 1e-11);
    assert_describes(&json["value"]["b"], &Vec::from_iter(column(3)), 1e-11);
}

#[test]
fn what_is_in_doubt_is_never_passed_over_in_silence() {
    let outcome = run("describe --cpu", "id,kg,cost,city\n1,?,5%,Oslo\n2,7,6%,Lima\n");
    assert!(outcome.rows().contains(r#"kg:skipped: line 2: "?" is not a number"#), "{outcome:?}");
    assert!(outcome.stderr.contains(r#"column "kg" is skipped"#) && outcome.stderr.contains("\"cost\""), "{outcome:?}");
    assert!(!outcome.stdout.contains("city") && !outcome.stderr.contains("city"), "{outcome:?}");
    for (options, table, words) in [
        ("", "1,5\n2,5\n", "--decimal comma"),
        ("", "land,7,2020\nPeru,5,3\nChad,6,4\n", "--header"),
        ("", "city,a,b\nOslo,1,2\nLima,3,4\nTotal,4,6\n", "line 4: this row may be a total"),
        ("", "city,a,b\nOslo,1,2\nLima,3,4\n,4,6\n", "line 4: this row may be a total"),
        ("", "a,b\n1,2\n3,4,5\n6,7\n", "line 3: this row has 3 field(s)"),
        ("", "price\n1,5\n2,5\n", "--decimal comma"),
        ("", "a\n1\n?\n", "line 3"),
        ("", "", "no column holds numbers"),
        ("--column b", "a,b\n1,2\n3,x\n", "line 3"),
        ("--skip-nan", "1", "leave out --skip-nan"),
        ("-o out.npy", "1", "--json"),
        ("--axis 0", "1", "--axis"),
    ] {
        run(&format!("describe --cpu {options}"), table).assert_fails(2, words);
    }
}
