//! `--by` and `--by-file`.

use crate::support::{Sandbox, run};
use crate::tensor_files::{npy, zip};
use std::collections::BTreeMap;

fn by(options: &str, table: &str) -> String {
    run(&format!("sum --cpu {options}"), table).rows()
}

#[test]
fn the_keys_and_the_values_are_found_in_any_table() {
    for (options, table) in [
        ("--by city", "city,sold\nOslo,3\nLima,4\nOslo,5\n"),
        ("--by CITY", "Sales\n\nsold;city\n3;Oslo\n4;\"Lima\"\n5; Oslo\n"),
        ("--by city", "# city sold\nOslo 3\nLima 4\nOslo 5\n"),
        ("--by city", "city,2020\nOslo,3\nLima,4\nOslo,5\n"),
        ("--by 0", "Oslo\t3\nLima\t4\nOslo\t5\n"),
        ("--by 1 --column sold", "id,city,sold\n1,Oslo,3\n2,Lima,4\n3,Oslo,5\n"),
        ("--by city --column 2", "id,city,sold\n1,Oslo,3\n2,Lima,4\n3,Oslo,5\n"),
    ] {
        assert_eq!(by(options, table), "Lima:4 Oslo:8", "{table:?}");
    }
    assert_eq!(by("--by 0", "a,0\nb,1\n"), "a:0 b:1");
    assert_eq!(by("--by 0", "a,3"), "a:3");
    assert_eq!(by("--by k", "k,v\n"), "");
    assert_eq!(by("--by k", ""), "");
    assert_eq!(by("--by v --column v", "v\n2\n3\n2\n"), "2:4 3:3");
    assert_eq!(by("--by k --skip-nan", "k,v\na,\nb,1\nsum,2\n"), "a:0 b:1 sum:2");
}

#[test]
fn keys_that_are_all_numbers_order_as_numbers() {
    for (keys, expected) in [
        (["10", "-3", "9", "10"], "-3:2 9:4 10:9"),
        (["nan", "3.10", "-0.5", "3"], "-0.5:4 3:8 3.10:2 nan:1"),
        (["18446744073709551615", "2", "2", "10"], "2:6 10:8 18446744073709551615:1"),
        (["007", "10", "+6", "9"], "+6:4 007:1 9:8 10:2"),
        (["10", "", "9", "NA"], "9:4 10:1 \"\":2 NA:8"),
        (["9007199254740993", "9007199254740992", "0.5", "0.5"], "0.5:12 9007199254740992:2 9007199254740993:1"),
        (["10", "9", "b", "B"], "10:1 9:2 B:8 b:4"),
    ] {
        let rows: String = keys.iter().zip([1, 2, 4, 8]).map(|(key, value)| format!("{key},{value}\n")).collect();
        assert_eq!(by("--by k", &format!("k,v\n{rows}")), expected);
    }
}

#[test]
fn keys_are_what_the_file_spells() {
    for (first, second) in [("3.1", "3.10"), ("007", "7"), ("1", "1.0"), ("-0", "0"), ("NaN", "nan"), ("1000", "1e3")] {
        let table = format!("py,v\n{second},1\n{first},2\n");
        run("sum --cpu --by py", &table).assert_fails(2, "--spellings apart or --spellings merged");
        assert_eq!(by("--by py --spellings apart", &table), format!("{first}:2 {second}:1"));
        assert_eq!(by("--by py --spellings merged", &table), format!("{second}:3"));
    }
    let json_keys = |table| run("sum --cpu --by py --json", table).json()["keys"].to_string();
    assert_eq!(by("--by py", "py,v\n3.10,2\n"), "3.10:2");
    assert_eq!([json_keys("py,v\n3.10,2\n"), json_keys("py,v\n3.1,2\n4,2\n")], [r#"["3.10"]"#, "[3.1,4.0]"]);
    assert_eq!(by("--by k", "v,k\n1,Store # 4\n2,Store # 5\n4,#fff\n"), "#fff:4 Store # 4:1 Store # 5:2");
    run("sum --cpu --by k", "v,k\n1,12 # 4\n2,12 # 5\n").assert_fails(2, "--no-comments");
}

#[test]
fn keys_need_no_decoding_and_what_was_saved_can_be_read_back() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", b"k,v\nZ\xfcrich,1\nZ\xe4rich,2\nZ\xfcrich,4\n");
    let printed = |arguments| sandbox.command(arguments).output().unwrap().stdout;
    assert_eq!(printed("sum t.csv --by k --cpu"), b"Z\xe4rich\t2\nZ\xfcrich\t5\n");
    sandbox.run("sum t.csv --by k --cpu --json", "").assert_fails(2, "--encoding");
    sandbox.run("sum t.csv --by k --cpu -o sums.npy --keys-out bytes.npy", "").values();
    assert_eq!(printed("sum sums.npy --by-file bytes.npy --cpu"), b"Z\xe4rich\t2\nZ\xfcrich\t5\n");
    let decoded = sandbox.run("sum t.csv --by k --cpu --encoding windows-1252 --keys-out text.npy", "").rows();
    assert_eq!([decoded, sandbox.run("sum sums.npy --by-file text.npy --cpu", "").rows()], ["Zärich:2 Zürich:5"; 2]);

    // The rows are ["ab", "c"] and ["é", "ab"].
    let letters: Vec<u8> = "abé\0c\0ab".chars().flat_map(|letter| u32::from(letter).to_be_bytes()).collect();
    sandbox.write("keys.npz", zip(&[("k.npy", npy(">U2", true, "(2, 2)", &letters))], true, false));
    assert_eq!(sandbox.run("sum --by-file keys.npz --cpu", "1 2 4 8").rows(), "ab:9 c:2 é:4");
}

#[test]
fn tens_of_thousands_of_groups_each_keep_their_order() {
    let sandbox = Sandbox::new();
    let (keys, values): (Vec<u32>, Vec<i16>) =
        (0..90_000u32).map(|i| (i * 7919 % 20_011, (i * 31 % 97) as i16)).unzip();
    let mut groups = BTreeMap::<u32, Vec<i16>>::new();
    keys.iter().zip(&values).for_each(|(&key, &value)| groups.entry(key).or_default().push(value));
    let argmin = |group: &Vec<i16>| (0..group.len()).min_by_key(|&at| group[at]).unwrap() as i64;
    sandbox.save("keys.npy", &[90_000], &keys);
    sandbox.save("in.npy", &[90_000], &values);
    for options in ["--cpu --batch 7000", "--check"] {
        sandbox.run(&format!("argmin in.npy --by-file keys.npy -o out.npy {options}"), "").values();
        assert_eq!(sandbox.load::<i64>("out.npy").1, groups.values().map(argmin).collect::<Vec<i64>>());
    }
}

#[test]
fn any_text_comes_out_as_the_key_that_it_is() {
    let (sandbox, keys) = (Sandbox::new(), ["", "\"\"", "a\tb", "a\nb", "a\\tb", "é\u{85}x"]);
    let rows: String = keys.iter().map(|key| format!("\"{}\",1\n", key.replace('"', "\"\""))).collect();
    sandbox.write("in.csv", format!("k,v\n{rows}"));
    let printed = sandbox.run("sum in.csv --by k --cpu", "").rows();
    assert_eq!(printed, r#""":1 "\"\"":1 "a\tb":1 "a\nb":1 a\tb:1 "é\u0085x":1"#);
    let json = sandbox.run("sum in.csv --by k --cpu --json -o sums.npy --keys-out keys.npy", "").json();
    assert_eq!(json["keys"], serde_json::json!(keys));
    assert_eq!(sandbox.load("keys.npy"), (vec![6], keys.map(String::from).to_vec()));
    assert_eq!(sandbox.load("sums.npy"), (vec![6], vec![1i64; 6]));
}

#[test]
fn a_file_of_keys_comes_in_any_form() {
    let sandbox = Sandbox::new();
    for (options, keys, expected) in [
        ("", "New York\n#fff\n\nNew York\n", "#fff:2 New York:5"),
        ("", "# labels\nb a b", "a:2 b:5"),
        ("", "[10, 9,\n 10]", "9:2 10:5"),
        ("", "id\n10\n9\n10\n", "9:2 10:5"),
        ("--index-dtype f32", "0.1 2 0.1", "0.1:5 2.0:2"),
        ("--index-column city", "City\nRoom 1\nRoom 2\nRoom 1\n", "Room 1:5 Room 2:2"),
        ("--index-column city", "name;city\nann;b\nbob;a\ncy;b\n", "a:2 b:5"),
    ] {
        sandbox.write("keys.txt", keys);
        assert_eq!(sandbox.run(&format!("sum --cpu --by-file keys.txt {options}"), "1 2 4").rows(), expected);
    }
    sandbox.save("keys.npy", &[5], &[f32::NAN, -0.0, -f32::NAN, 0.0, -2.5]);
    let json = sandbox.run("sum --cpu --by-file keys.npy --json", "1 2 4 8 16").json();
    assert_eq!(json["keys"], serde_json::json!([-2.5, 0.0, "NaN"]));
    assert_eq!(json["value"], serde_json::json!([16, 10, 5]));
}

#[test]
fn a_group_is_reduced_alone_and_in_input_order() {
    let table = "k,v\n0,1e8\n1,5\n0,1\n0,-1e8\n0,1\n";
    for options in ["--cpu", "--cpu --batch 1", "--check=bits --batch 2"] {
        let sums = |accuracy| run(&format!("sum --by k --dtype f32 --accuracy {accuracy} {options}"), table).rows();
        assert_eq!([sums("tree"), sums("exact")], ["0:0.0 1:5.0", "0:2.0 1:5.0"]);
    }
    assert_eq!(run("argmin --by k --cpu", table).rows(), "0:2 1:0");
}

#[test]
fn many_groups_stream_in_batches() {
    let sandbox = Sandbox::new();
    let (keys, values): (Vec<i16>, Vec<i8>) =
        (0..5000).map(|i: i32| ((i * i % 701 - 300) as i16, (i * 7) as i8)).unzip();
    let mut sums = BTreeMap::<i16, i64>::new();
    keys.iter().zip(&values).for_each(|(&key, &value)| *sums.entry(key).or_default() += i64::from(value));
    sandbox.save("keys.npy", &[5000], &keys);
    sandbox.save("in.npy", &[50, 100], &values);
    for device in ["--cpu", "--check"] {
        let options = "--by-file keys.npy --batch 1500 -o sums.npy --keys-out found.npy";
        sandbox.run(&format!("sum in.npy {options} {device}"), "").values();
        assert_eq!(sandbox.load::<i16>("found.npy").1, sums.keys().copied().collect::<Vec<i16>>());
        assert_eq!(sandbox.load::<i64>("sums.npy").1, sums.values().copied().collect::<Vec<i64>>());
    }
}

#[test]
fn what_cannot_be_grouped_is_refused_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("keys.txt", "city\na\nb\n");
    sandbox.write("quoted.txt", r#"["a", "b"]"#);
    for (options, stdin, words) in [
        ("--by town", &b"city,v\na,1\n"[..], "give --by one of"),
        ("--by a", b"city,v\na,1\nb,2\n", "give --by one of"),
        ("--by k", b"k,x,y\na,1,2\n", "choose one with --column"),
        ("--by k", b"k,v\na,\n", "--skip-nan"),
        ("--by k", b"k,v\na,9223372036854775807\na,1\n", "does not fit"),
        ("--by 0", b"[1, 2]", "--by-file"),
        ("--by 0 --random 3", b"", "--by-file"),
        ("--by 0 --axis 0", b"", "cannot be used with"),
        ("--by 0 --by-file keys.txt", b"", "cannot be used with"),
        ("--by 0 --index-column 0", b"", "cannot be used with"),
        ("--by-file keys.txt", b"1 2", "--index-column"),
        ("--by-file keys.txt --raw --dtype u8", b"ab", "fewer values"),
        ("--by-file keys.txt --raw --dtype u8", b"abcd", "more values"),
        ("--by-file quoted.txt", b"1 2", "one a line"),
        ("--by-file -", b"1 2", "standard input"),
        ("--by-file keys.txt -o keys.txt", b"1 2 3", "would replace"),
    ] {
        sandbox.run(&format!("sum --cpu --keys-out out.npy {options}"), stdin).assert_fails(2, words);
        assert!(!sandbox.path("out.npy").exists());
    }
    run("scan sum --by 0", "").assert_fails(2, "--by");
}

#[test]
fn a_sum_in_tree_order_that_is_too_long_for_the_gpu_falls_back() {
    let sandbox = Sandbox::new();
    sandbox.write("zeros.bin", vec![0; (1 << 25) + 1]);
    let arguments = "sum --random 33554433 --by-file zeros.bin --index-dtype u8";
    let (grouped, alone) = (sandbox.run(arguments, ""), run("sum --random 33554433 --cpu", "").values());
    assert!(grouped.rows() == format!("0:{alone}") && grouped.stderr.contains("running on the CPU"), "{grouped:?}");
}
