//! The text reader: what it reads, what it notes, what it refuses, and that nothing makes it panic.

use super::*;
use crate::input::tests::{assert_refused, drain, is_orderly, pipe, seeded};
use proptest::prelude::*;

/// The values or the refusal, and the notes.
fn read_noting(bytes: impl AsRef<[u8]>, options: &str, blanks: Blanks) -> (String, Vec<String>) {
    #[derive(clap::Parser)]
    struct Options {
        #[command(flatten)]
        input: InputArgs,
    }
    let options: Options = clap::Parser::parse_from(["test"].into_iter().chain(options.split_whitespace()));
    let mut guesses = Vec::new();
    let outcome = drain(read(pipe(bytes), &options.input, blanks, &mut guesses, &mut |_, _| Ok(())));
    (outcome, guesses.iter().map(|guess| format!("{}; {}", guess.decision, guess.remedy)).collect())
}

fn read_text(bytes: impl AsRef<[u8]>, options: &str) -> String {
    read_noting(bytes, options, Blanks::Refuse).0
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
        ("n/a\n4\n5\n", "", 1, "--skip-nan"),
        ("1\n#N/A\n3\n", "", 2, "--skip-nan"),
        ("1\n#DIV/0!\n3\n", "", 2, "--na"),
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
        ("region,n\nnorth,1\nsouth,2\nAll,3\n", "", 4, "total"),
        ("x,y\na,1\nb,NA\n", "--column y", 3, "--skip-nan"),
        ("name,x\na,1\n", "--no-header", 1, "not a number"),
        ("3 1 7\n", "--header", 1, "leave out --header"),
        ("\"Notes\n\nx\n1\noops\n", "--skip-rows 2", 5, "not a number"),
        ("name,x\na,1,5\nb,2,5\n", "--column x", 2, "--decimal comma"),
        ("id,x\n1,1,500\n2,2,500\n", "--column x", 2, "thousands"),
        ("a b\nann 1 10\nbob 2 20\n", "--column b", 2, "index"),
        ("item,x\na,1\nItem # 4,2\nb,3\n", "", 3, "--no-comments"),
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
    let with = |blanks| read_noting("name,x\na,1\nb,\nc,3\n", "", blanks).0;
    assert_eq!([with(Blanks::Drop), with(Blanks::Nan)], ["i64 1 3", "f64 1.0 NaN 3.0"]);
}

#[test]
fn tables_as_programs_save_them_draw_no_note() {
    let world_bank = "\"Source\",\"Survey\",\n\n\"Updated\",\"2024-01-01\",\n\n\"Name\",\"Code\",\"2020\",\n\
                      \"A\",\"a\",\"1\",\n\"B\",\"b\",\"2\",\n";
    for (text, options, expected) in [
        ("alice,3\nbob,4\n", "", "i64 3 4"),
        ("alice,1984\nbob,1990\n", "", "i64 1984 1990"),
        ("2000\n1500\n2500\n", "", "i64 2000 1500 2500"),
        ("Sales, north\n\nname,x\na,1\n# checked\nb,2\n#Total,3\n", "", "i64 1 2"),
        ("name,scope,x\na,some,1\nb,all,2\n", "", "i64 1 2"),
        (world_bank, "--column 2020", "i64 1 2"),
        (world_bank, "--header", "i64 1 2"),
        // pandas
        (",0,1\n0,10,1\n1,20,600\n", "--column 1", "i64 1 600"),
        (",0,1\n0,10,1\n1,20,600\n", "--column 0", "i64 10 20"),
        ("\t0\na\t10\nb\t20\n", "--column 0", "i64 10 20"),
        // NumPy, and other headers with a #
        ("# x y\n1 10\n2 20\n", "--column y", "i64 10 20"),
        ("# x y\n1 10\n2 20\n", "--column y --header", "i64 10 20"),
        ("# x y\n1 10\n2 20\n", "--column 1", "i64 10 20"),
        ("# Run of today\n# x,y\n# m,s\n1,10\n2,20\n", "--column X", "i64 1 2"),
        ("#x\ty\n1\t10\n2\t20\n", "--column x", "i64 1 2"),
        ("# x\n1\n2\n", "--column x", "i64 1 2"),
        ("#,name,hp\n1,a,40\n2,b,2\n", "--column hp", "i64 40 2"),
        ("#,name,hp\n1,a,40\n2,b,2\n", "--column #", "i64 1 2"),
        ("name,# of items,hp\na,1,40\nb,2,2\n", "--column hp", "i64 40 2"),
        // R
        ("\"a\" \"b\"\n\"1\" 1 10\n\"2\" 2 20\n", "--column b", "i64 10 20"),
        ("\"a\",\"b\"\n\"ann\",1,10\n\"bob\",2,20\n", "--column a", "i64 1 2"),
        ("a\tb\n1\t5\t10\n2\t6\t20\n", "--column a", "i64 5 6"),
    ] {
        assert_eq!(read_noting(text, options, Blanks::Refuse), (expected.into(), vec![]), "{text:?} {options}");
    }
}

#[test]
fn a_guess_names_its_line_and_the_option_that_decides_otherwise() {
    for (text, options, guessed, line, remedy, decided) in [
        ("country,2020\nA,1\nB,2\nC,3\n", "", "i64 2020 1 2 3", 1, "--header", "i64 1 2 3"),
        ("country,2020\nA,1\n", "", "i64 2020 1", 1, "--no-header", "i64 2020 1"),
        ("Births,\n\ncountry,2020\nA,1\n", "", "i64 2020 1", 3, "--header", "i64 1"),
        ("2020\n1\n2\n", "", "i64 2020 1 2", 1, "--header", "i64 1 2"),
        ("sample,450\na,1\nb,2\nc,3\n", "", "i64 450 1 2 3", 1, "--header", "i64 1 2 3"),
        ("0,1\n10,1\n20,600\n", "--column 1", "i64 1 1 600", 1, "--header", "i64 1 600"),
        (",0.5,0.75\na,1,6\nb,2,9\n", "--column 2", "f64 0.75 6.0 9.0", 1, "--header", "i64 6 9"),
        ("oops,5\n2,6\n3,7\n", "--column 1", "i64 6 7", 1, "--no-header", "i64 5 6 7"),
        ("order,amount\n#1001,10\n#1002,20\n", "--column amount", "i64", 2, "--no-comments", "i64 10 20"),
        ("#1001,10\n#1002,20\n", "", "i64", 1, "--no-comments", "i64 10 20"),
        ("red 1\n#00ff00 2\nblue 3\n", "", "i64 1 3", 2, "--no-comments", "i64 1 2 3"),
        ("Rows,2\nname,x\na,5\n", "--column x", "i64 5", 1, "--skip-rows=1", "i64 5"),
        ("x\nmean\n2\n", "", "i64 2", 2, "--column=mean", "i64 2"),
        ("Source,Survey\n\ncountry,2020\nA,1\n", "--header", "i64 2020 1", 3, "--skip-rows=2", "i64 1"),
    ] {
        let (values, notes) = read_noting(text, options, Blanks::Refuse);
        let names_both = |note: &String| {
            note.starts_with(&format!("line {line}")) && note.contains(remedy.split('=').next().unwrap())
        };
        assert!(values == guessed && notes.len() == 1 && names_both(&notes[0]), "{text:?}: {values} {notes:?}");
        let outcome = read_noting(text, &format!("{options} {remedy}"), Blanks::Refuse);
        assert_eq!(outcome, (decided.into(), vec![]), "{text:?} {remedy}");
    }
}

#[test]
fn doubtful_rows_are_noted_wherever_they_stand() {
    let rows = "a,1\n".repeat(3000);
    for (row, words) in [("#7,2", "line 3002 looks like a row"), ("Subtotal,3000", "line 3002 is labelled as a total")]
    {
        let (_, notes) = read_noting(format!("name,x\n{rows}{row}\nb,1\n"), "", Blanks::Refuse);
        assert!(notes.len() == 1 && notes[0].starts_with(words), "{notes:?}");
    }
}

#[test]
fn a_table_whose_rows_all_pass_for_comments_says_so() {
    let (outcome, notes) = read_noting("order,amount\n#1001,10\n#1002,20\n", "", Blanks::Refuse);
    assert_refused(&outcome, &["line 1:"]);
    assert!(notes.len() == 1 && notes[0].starts_with("line 2") && notes[0].contains("--no-comments"), "{notes:?}");
}

#[test]
fn skipped_lines_may_hold_anything() {
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(read_text(["\"open", "", "9,9,9", "3", "1"].join(end), "--skip-rows 3"), "i64 3 1");
    }
    assert_eq!(read_text("9".repeat(SAMPLE) + "\n3 1", "--skip-rows 1"), "i64 3 1");
    let (values, notes) = read_noting("1\n2\n", &format!("--skip-rows {}", u64::MAX), Blanks::Refuse);
    assert!(values == "i64" && notes[0].contains("--skip-rows"), "{values} {notes:?}");
}

#[test]
fn missing_values_are_empty_cells() {
    let with = |blanks, text: &str, options: &str| read_noting(text, options, blanks).0;
    let spellings = ["NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\"NA\""].map(|cell| (cell, ""));
    let named = [("-999", "--na -999"), ("-999.0", "--na -999"), (".", "--na x --na ."), ("unknown", "--na unknown")];
    for (cell, options) in spellings.into_iter().chain(named) {
        for text in [format!("x,y\na,1\nb,{cell}\nc,2\n"), format!("1\n{cell}\n2\n"), format!("1 {cell} 2")] {
            assert_eq!(with(Blanks::Drop, &text, options), "i64 1 2", "{text:?}");
            assert_eq!(with(Blanks::Nan, &text, options), "f64 1.0 NaN 2.0", "{text:?}");
            assert_refused(&with(Blanks::Refuse, &text, options), &["--skip-nan"]);
        }
        assert_eq!(with(Blanks::Nan, &format!("a,{cell}\nb,2\n"), options), "f64 NaN 2.0", "{cell}");
    }
    assert_eq!(with(Blanks::Drop, "a;-9,5\nb;2,5\n", "--na -9.5"), "f64 2.5");
    assert_eq!(
        with(Blanks::Drop, "9007199254740993 9007199254740992", "--na 9007199254740992"),
        "i64 9007199254740993"
    );
    assert_eq!(with(Blanks::Drop, "x\ty\na\tNA\nb\tNA\n", "--column y"), "i64");
    assert_eq!(with(Blanks::Refuse, "Na,K\n1,2\n", "--column Na"), "i64 1");
}

#[test]
fn random_text_gives_values_or_one_clear_line() {
    let words = "1|20|000|-|.|e|,|,|;| |\t|\n|\n|\r|\"|#|[|]|a|b|nan|é|−|```|#N/A|NA|0|2020|\0|\u{feff}".split('|');
    let words = prop::collection::vec(prop::sample::select(words.collect::<Vec<&str>>()), 0..30);
    let bytes = prop_oneof![4 => words.prop_map(|words| words.concat().into_bytes()), 1 => any::<Vec<u8>>()];
    let options = "|--column a|--column 1|--column 20|--decimal comma|--dtype f16|--dtype i8|--header|--no-header|\
                   --header --column 1|--no-header --column 0|--skip-rows 1|--no-comments|--na 1 --na a";
    let options = prop::sample::select(options.split('|').collect::<Vec<&str>>());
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
