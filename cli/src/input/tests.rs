//! The readers on bytes in memory: what they read, what they refuse, and that nothing makes them panic.

use super::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// The type and the values, or the refusal. Chunks of three put an edge into most inputs.
fn drain(input: Result<Input>) -> String {
    let read = || -> Result<String> {
        let (mut input, mut chunk) = (input?, Chunk::default());
        let mut text = input.dtype.to_string();
        while input.read(&mut chunk, 3)? > 0 {
            input.dtype.values(chunk.bytes()).for_each(|value| text += &format!(" {value}"));
        }
        Ok(text)
    };
    read().unwrap_or_else(|failure| failure.to_string())
}

fn pipe(bytes: impl AsRef<[u8]>) -> Box<dyn Read> {
    Box::new(Cursor::new(bytes.as_ref().to_vec()))
}

fn read_text(bytes: impl AsRef<[u8]>, options: &str) -> String {
    #[derive(clap::Parser)]
    struct Options {
        #[command(flatten)]
        input: InputArgs,
    }
    let options: Options = clap::Parser::parse_from(["test"].into_iter().chain(options.split_whitespace()));
    drain(text::read(pipe(bytes), &options.input, Blanks::Refuse))
}

fn npy_bytes(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32).to_le_bytes();
    [npy::MAGIC, &[version, 0], &length[..if version == 1 { 2 } else { 4 }], header.as_bytes(), data].concat()
}

fn read_npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> String {
    let header = format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n");
    drain(npy::open(pipe(npy_bytes(1, &header, data)), None))
}

#[track_caller]
fn assert_refused(outcome: &str, words: &[&str]) {
    assert!(outcome.starts_with("error: ") && words.iter().all(|word| outcome.contains(word)), "{words:?}: {outcome}");
}

#[test]
fn every_spelling_of_a_list_reads_alike() {
    for text in [
        "3 1 7",
        "3,1,7\n",
        "3, 1, 7,",
        "3;1;7",
        "3\t1  7 \n",
        "[3,1,7]",
        "[ 3 1\n  7 ]\n",
        "[\n  3,\n  1,\n  7\n]\n",
        "3\n1\n7",
        "3,\n1,\n7\n",
        "\u{feff}3\r\n\r\n1\r\n  \r\n+7\r\n",
        "3\r1\r7\r",
        "# made today\n3 # three\n1\n#4\n7\n",
        "3 1 7 # values\n",
        "\"3\",\"1\",\"7\"",
        "Run 4 of 5\nvalue\n3\n1\n7\n",
        "My list\n3 1 7\n",
        "My list,,\n,,\n3,1,7\n",
        "```\n3\n1\n7\n```\n",
        "name,value\nann,3\nbob,1\ncy,7\n",
        "ann 3\nbob 1\ncy 7\n",
        "Sales, north\n\nname,value\n\"a, b\",3\n\"two\nlines\",1\nItem #4,7\n,\n",
        "Exported,2024,by me\nname,value\nann,3\nbob,1\ncy,7\n",
    ] {
        assert_eq!(read_text(text, ""), "i64 3 1 7", "{text:?}");
    }
    for mark in ["\u{feff}", ""] {
        let units = || format!("{mark}3\r\n1\r\n7\r\n").encode_utf16().collect::<Vec<u16>>().into_iter();
        assert_eq!(read_text(units().flat_map(u16::to_le_bytes).collect::<Vec<u8>>(), ""), "i64 3 1 7");
        assert_eq!(read_text(units().flat_map(u16::to_be_bytes).collect::<Vec<u8>>(), ""), "i64 3 1 7");
    }
}

#[test]
fn values_and_columns_are_the_right_ones() {
    for (text, options, expected) in [
        ("", "", "i64"),
        ("[]", "", "i64"),
        ("-5", "", "i64 -5"),
        ("100,200,300", "", "i64 100 200 300"),
        ("[1,234]", "", "i64 1 234"),
        ("-0 2 0.5", "", "f64 -0.0 2.0 0.5"),
        ("nan -inf Infinity −1e3", "", "f64 NaN -inf inf -1000.0"),
        ("9223372036854775807 -9223372036854775808", "", "i64 9223372036854775807 -9223372036854775808"),
        ("18446744073709551615", "--dtype u64", "u64 18446744073709551615"),
        ("100000000000000000000 0.5", "", "f64 1e20 0.5"),
        ("255 2.0 1e2", "--dtype u8", "u8 255 2 100"),
        ("16777217.0000000001", "--dtype f32", "f32 16777218.0"),
        ("2049.0000001 2049", "--dtype f16", "f16 2050.0 2048.0"),
        ("257.0000001", "--dtype bf16", "bf16 258.0"),
        ("1.125;2.250", "", "f64 1.125 2.25"),
        ("1,5;2,25", "", "f64 1.5 2.25"),
        ("1,5\n2,25\n", "--decimal comma", "f64 1.5 2.25"),
        ("name;x\na;-4,125\nb;2\n", "", "f64 -4.125 2.0"),
        ("name\tx\na b\t4,125\nc\t2,5\n", "", "f64 4.125 2.5"),
        ("a,b\n1,2\n3,4\n", "--column b", "i64 2 4"),
        ("a, B \n1,2\n3,4\n", "--column b", "i64 2 4"),
        ("a,b\n1,2\n3,4\n", "--column 0", "i64 1 3"),
        ("a,b\n", "--column b", "i64"),
        ("1 2\n3 4\n", "--column 1", "i64 2 4"),
        ("0,1\n2,3\n", "--column 1", "i64 1 3"),
        ("a,1\nb,2\n", "--column 1", "i64 1 2"),
        ("x,0\n1,2\n3,4\n", "--column 0", "i64 2 4"),
        ("name,2019,2020\na,1,2\nb,3,4\n", "--column 2020", "i64 2 4"),
        (",a\n0,5\n1,6\n", "--column a", "i64 5 6"),
        ("Rows,2\nname,x\na,5\nb,6\n", "--column x", "i64 5 6"),
    ] {
        assert_eq!(read_text(text, options), expected, "{text:?} {options}");
    }
}

#[test]
fn doubtful_text_is_refused_with_its_line_and_a_remedy() {
    for (text, options, line, remedy) in [
        ("1 abc 3", "", 1, "not a number"),
        ("abc", "", 1, "not a number"),
        ("1\n2\nx\n4\n", "", 3, "not a number"),
        ("1.2.3\n4\n5\n", "", 1, "separators"),
        ("n/a\n4\n5\n", "", 1, "write nan"),
        ("1\n#N/A\n3\n", "", 2, "write nan"),
        ("name,x\na,oops\nb,2\n", "", 2, "not a number"),
        ("name,x\na,\nb,2\n", "", 2, "--skip-nan"),
        ("a,\nb,2\nc,3\n", "", 1, "--skip-nan"),
        ("x\noops\n2\n", "--column x", 2, "not a number"),
        ("x\n1\n\"\"\n2\n", "", 3, "--skip-nan"),
        ("1,,3", "", 1, "--skip-nan"),
        ("1,234", "", 1, "thousands"),
        ("1,000,000", "", 1, "thousands"),
        ("1 000 000", "", 1, "thousands"),
        ("1,5 2,5", "", 1, "one kind of separator"),
        ("1,5\n2,5\n", "", 1, "--decimal comma"),
        ("5\n1,234\n6\n", "", 2, "thousands"),
        ("1 234\n5\n6\n", "", 1, "thousands"),
        ("name,x\na,\"1,234\"\nb,5\n", "", 2, "--decimal comma"),
        ("name,x\na,\"1,234.5\"\nb,5\n", "", 2, "thousands"),
        ("name;x\na;1.234\nb;2,5\n", "", 3, "decimal mark"),
        ("x;y\n1.200;2,5\n3;4\n", "--column x", 2, "--decimal point"),
        ("3;15;7.000", "", 1, "--decimal point"),
        ("a,b\n1,2\n", "", 2, "--column"),
        ("1 2\n3 4\n", "", 1, "--column"),
        ("a,b\n1,2\n3\n4,5\n", "--column a", 3, "even them out"),
        ("name,x\na,1\nb,2\nTotal,3\n", "", 4, "total"),
        ("a,a\n1,2\n", "--column a", 1, "index"),
        ("[1, 2", "", 1, "closing"),
        ("[[1,2],[3,4]]", "", 1, "flat"),
        ("1\n\"2\n3\n", "", 2, "quote"),
        ("1\n9223372036854775808\n", "", 2, "--dtype u64"),
        ("1\n1e999\n", "", 2, "too large"),
        ("1\n256\n", "--dtype u8", 2, "0 to 255"),
        ("1\n-1\n", "--dtype u64", 2, "whole"),
        ("1\n1.5\n", "--dtype i32", 2, "whole"),
        ("1\nnan\n", "--dtype i32", 2, "whole"),
        ("1\n70000\n", "--dtype f16", 2, "too large"),
    ] {
        assert_refused(&read_text(text, options), &[&format!("line {line}:"), remedy]);
    }
    assert_refused(&read_text("a,b\n1,2\n", "--column c"), &["\"a\", \"b\""]);
    assert_refused(&read_text([0, 0, 128, 63, 0, 0, 0, 64], ""), &["--raw"]);
}

#[test]
fn text_longer_than_the_sample_is_read_to_its_end() {
    let line = "1,".repeat(600_000);
    let outcome = read_text(format!("{line}2.5"), "");
    assert_eq!(outcome, format!("f64{} 2.5", " 1.0".repeat(600_000)));
    assert_refused(&read_text(format!("{line}1\n1,2\n"), ""), &["line 2:", "--column"]);
    assert_refused(&read_text(format!("1\n{}", "7".repeat(5000)), ""), &["line 2:", "4 KiB"]);
}

#[test]
fn empty_cells_are_dropped_or_keep_their_place() {
    let read = |blanks| drain(text::read(pipe("name,x\na,1\nb,\nc,3\n"), &InputArgs::default(), blanks));
    assert_eq!([read(Blanks::Drop), read(Blanks::Nan)], ["i64 1 3", "f64 1.0 NaN 3.0"]);
}

#[test]
fn npy_values_come_in_row_major_order() {
    assert_eq!(read_npy("'>i2'", "False", "(2,)", &[255, 254, 1, 0]), "i16 -2 256");
    assert_eq!(read_npy("'<f2'", "False", "()", &[0, 0x3c]), "f16 1.0");
    assert_eq!(read_npy("'|b1'", "False", "(3L,)", &[0, 1, 200]), "bool false true true");
    assert_eq!(read_npy("'<f8'", "True", "(3, 0, 2)", &[]), "f64");
    let column_major: Vec<u8> = (0..12).collect();
    assert_eq!(read_npy("'|u1'", "True", "(2, 3, 2)", &column_major), "u8 0 6 2 8 4 10 1 7 3 9 5 11");
    for version in [2, 3] {
        let bytes = npy_bytes(version, r#"{"shape":(1,),"fortran_order":False,"descr":"|i1"}"#, &[255]);
        assert_eq!(drain(npy::open(pipe(bytes), None)), "i8 -1");
    }
}

#[test]
fn damaged_binary_input_is_refused() {
    assert_refused(&read_npy("'<u2'", "False", "(3,)", &[0; 5]), &["ends after 2 of its 3"]);
    assert_refused(&read_npy("'<u2'", "False", "(3,)", &[0; 7]), &["more bytes follow"]);
    assert_refused(&read_npy("'<u2'", "True", "(99999999, 99999999)", &[0; 7]), &["holds 7"]);
    assert_refused(&read_npy("'<u2'", "False", "(4294967296, 4294967296)", &[]), &["too large"]);
    assert_refused(&read_npy("'<u2'", "False", "(-1,)", &[]), &["'shape'"]);
    assert_refused(&read_npy("'<u2'", "False", &"(".repeat(60_000), &[]), &["'shape'"]);
    assert_refused(&read_npy("'<c8'", "False", "(0,)", &[]), &["'<c8' is not supported"]);
    assert_refused(&read_npy("[('a', '<f4')]", "False", "(0,)", &[]), &["records"]);
    assert_refused(&drain(npy::open(pipe(b"\x93NUMPY\x02\0\x01\0\x10\0"), None)), &["1 MiB"]);
    assert_refused(&drain(raw::open(pipe([0; 18]), None, Some(Dtype::F32))), &["2 of 4 bytes"]);
    assert_refused(&drain(raw::open(pipe([0; 4]), None, None)), &["--dtype"]);
}

fn seeded(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// Values, or a refusal on one line.
fn is_orderly(outcome: &str) -> bool {
    !outcome.is_empty() && !outcome.contains(['\n', '\r'])
}

#[test]
fn random_text_gives_values_or_one_clear_line() {
    let pieces = "1|20|000|-|.|e|,|,|;| |\t|\n|\n|\r|\"|#|[|]|a|b|nan|é|−|```|#N/A|\0|\u{feff}".split('|');
    let pieces = prop::collection::vec(prop::sample::select(pieces.collect::<Vec<&str>>()), 0..30);
    let bytes = prop_oneof![4 => pieces.prop_map(|pieces| pieces.concat().into_bytes()), 1 => any::<Vec<u8>>()];
    let options =
        prop::sample::select(&["", "--column a", "--column 1", "--decimal comma", "--dtype f16", "--dtype i8"]);
    let test = |(bytes, options): (Vec<u8>, &str)| {
        prop_assert!(is_orderly(&read_text(bytes, options)));
        Ok(())
    };
    seeded(20_000).run(&(bytes, options), test).unwrap();
}

#[test]
fn a_table_reads_back_in_any_dialect() {
    let rows = prop::collection::vec((any::<i32>(), -1e9..1e9f64), 1..8);
    let dialect =
        (prop::sample::select(&[",", ", ", ";", "\t", " "]), prop::sample::select(&["\n", "\r\n"]), any::<bool>());
    type Dialect = (&'static str, &'static str, bool);
    let test = |(rows, (separator, end, titled)): (Vec<(i32, f64)>, Dialect)| {
        let mut text = if titled { format!("Readings{end}{end}") } else { String::new() };
        text += &(["label", "n", "x"].join(separator) + end);
        for (n, x) in &rows {
            let x = format!("{x:?}").replace('.', if separator == ";" { "," } else { "." });
            text += &(["\"a b\"", &n.to_string(), &x].join(separator) + end);
        }
        let expected = rows.iter().fold("f64".to_string(), |all, (_, x)| format!("{all} {x:?}"));
        prop_assert_eq!(&read_text(&text, "--column x"), &expected);
        prop_assert_eq!(&read_text(&text, "--column 2"), &expected);
        Ok(())
    };
    seeded(300).run(&(rows, dialect), test).unwrap();
}

#[test]
fn a_corrupted_npy_gives_values_or_one_clear_line() {
    let sound = npy_bytes(1, "{'descr': '<u2', 'fortran_order': True, 'shape': (2, 3), }\n", &[7; 12]);
    let edits = prop::collection::vec((6..sound.len(), prop_oneof![any::<u8>(), b'0'..=b'9']), 0..4);
    let test = |(edits, cut, is_file): (Vec<(usize, u8)>, usize, bool)| {
        let mut bytes = sound.clone();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes.truncate(cut);
        let size = is_file.then_some(bytes.len() as u64);
        prop_assert!(is_orderly(&drain(npy::open(pipe(bytes), size))));
        Ok(())
    };
    seeded(3000).run(&(edits, 0..4 * sound.len(), any::<bool>()), test).unwrap();
}
