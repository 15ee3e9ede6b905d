//! The text reader: what it reads, what it refuses, and that nothing makes it panic.

use super::*;
use crate::formats::tests::{assert_refused, drain, is_orderly, pipe, seeded};
use proptest::prelude::*;

/// The values or the refusal.
fn read_with(blanks: Blanks, bytes: impl AsRef<[u8]>, options: &str) -> String {
    #[derive(clap::Parser)]
    struct Options {
        #[command(flatten)]
        text: TextArgs,
        #[arg(long)]
        dtype: Option<Dtype>,
    }
    let options: Options = clap::Parser::parse_from(["test"].into_iter().chain(options.split_whitespace()));
    drain(read(pipe(bytes), &options.text, options.dtype, blanks, &mut |_| Ok(())))
}

fn read_text(bytes: impl AsRef<[u8]>, options: &str) -> String {
    read_with(Blanks::Refuse, bytes, options)
}

#[test]
fn every_spelling_of_a_list_reads_alike() {
    for text in [
        "3 1 7",
        "3,1,7\n",
        "3, 1, 7,",
        "3;1;7",
        "3|1|7",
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
        "\"Title\"\n\n\"3\",\"a\"\n\"1\",\"b\"\n\"7\",\"c\"\n",
        "Sales, 2024\n\nname,value\nann,3\nbob,1\ncy,7\n",
        "My list,,\n,,\n3,1,7\n",
        "```\n3\n1\n7\n```\n",
        "name,value\nann,3\nbob,1\ncy,7\n",
        "name|value\nann|3\nbob|1\ncy|7\n",
        "| name | value |\n|---|--:|\n| ann | 3 |\n| bob | 1 |\n| cy | 7 |\n",
        "sep=;\nname;value\nann;3\n;\nbob;1\ncy;7\n",
        "name, value\n\"a, b\", 3\n\"Weird\" Al, 1\n12\" single, 7\n",
        "room,value\nRoom 1,3\nRoom 2,1\nRoom 3,7\n",
        "name,value\nTotal Recall,3\nTotalEnergies,1\nTotal War,7\n",
        "value,note\n3,\n1,late\n7,\n",
        "ann 3\nbob 1\ncy 7\n",
        "Sales, north\n\nname,value\n\"a, b\",3\n\"two\nlines\",1\nItem #4,7\n,\n",
        "Exported,2024,by me\nname,value\nann,3\nbob,1\ncy,7\n",
    ] {
        assert_eq!(read_text(text, ""), "i64 3 1 7", "{text:?}");
    }
    let units = |mark| format!("{mark}3\r\n1\r\n7\r\n").encode_utf16().collect::<Vec<u16>>().into_iter();
    let little = |mark| units(mark).flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    assert_eq!(read_text(little("\u{feff}"), ""), "i64 3 1 7");
    assert_eq!(read_text(units("\u{feff}").flat_map(u16::to_be_bytes).collect::<Vec<u8>>(), ""), "i64 3 1 7");
    assert_refused(&read_text(little(""), ""), &["--encoding utf-16le"]);
    assert_eq!(read_text(little(""), "--encoding utf-16le"), "i64 3 1 7");
}

#[test]
fn values_and_columns_are_the_right_ones() {
    for (text, options, expected) in [
        ("", "", "i64"),
        ("[]", "", "i64"),
        ("-5", "", "i64 -5"),
        ("10,20,300", "", "i64 10 20 300"),
        ("100, 200, 300", "", "i64 100 200 300"),
        ("100 200 300", "", "i64 100 200 300"),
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
        ("1.125;2.25", "", "f64 1.125 2.25"),
        ("a,12.500\nb,3.200\n", "", "f64 12.5 3.2"),
        ("1,5;2,25", "", "f64 1.5 2.25"),
        ("1,5\n2,25\n", "--decimal comma", "f64 1.5 2.25"),
        ("x;y\n-4,125;0,5\n2;1\n", "--column x", "f64 -4.125 2.0"),
        ("a;b;1,5\nc;d;2,5\n", "", "f64 1.5 2.5"),
        ("name x\nann 1,5\nbob 2,5\n", "", "f64 1.5 2.5"),
        ("name\tx\na b\t4,125\nc\t2,5\n", "", "f64 4.125 2.5"),
        ("a,b\n1,2\n3,4\n", "--column b", "i64 2 4"),
        ("a, B \n1,2\n3,4\n", "--column b", "i64 2 4"),
        ("a,b\n1,2\n3,4\n", "--column 0", "i64 1 3"),
        ("a,b\n", "--column b", "i64"),
        ("1 2\n3 4\n", "--column 1", "i64 2 4"),
        ("0,1\n2,3\n", "--column 1 --no-header", "i64 1 3"),
        ("a,1\nb,2\n", "--column 1", "i64 1 2"),
        ("x,0\n1,2\n3,4\n", "--column 0", "i64 2 4"),
        ("name,2019,2020\na,1,2\nb,3,4\n", "--column 2020", "i64 2 4"),
        (",a\n0,5\n1,6\n", "--column a", "i64 5 6"),
        ("Rows,2\n\nname,x\na,5\nb,6\n", "--column x", "i64 5 6"),
        ("alice,3\nbob,4\n", "", "i64 3 4"),
        ("k,n\na,1\nb,2\nc,3\n", "", "i64 1 2 3"),
        ("k,n\na,1\nb,2\n,7\n", "", "i64 1 2 7"),
        ("k,n\na,2000\nb,300\n", "", "i64 2000 300"),
        ("item,x\na,1\nItem # 4,2\n", "", "i64 1 2"),
        ("k,b\na,True\nb,FALSE\nc,true\n", "", "bool true false true"),
        ("n,b\n5,True\n6,FALSE\n", "", "i64 5 6"),
        ("n,b\n5,True\n6,FALSE\n", "--column b", "bool true false"),
        ("k,v\na,\"1,234.50\"\nb,\"2,000.50\"\n", "", "f64 1234.5 2000.5"),
        ("k;v\na;1.234,50\nb;2.000,50\n", "", "f64 1234.5 2000.5"),
        ("k;v\na;1.234\nb;2,5\n", "", "f64 1234.0 2.5"),
        ("k;v\na;1\u{a0}234,5 €\nb;-2 000 €\n", "", "f64 1234.5 -2000.0"),
        ("k\tv\na\t1,234\nb\t1,234,567\nc\t12,34,567\n", "", "i64 1234 1234567 1234567"),
        ("k;v\na;1'234.5\nb;1.5\n", "", "f64 1234.5 1.5"),
        ("k,v\na,$5\nb,-$7\nc,\"$1,200\"\nd,3\n", "", "i64 5 -7 1200 3"),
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
        ("1.2.3\n4\n5\n", "", 1, "not a number"),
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
        ("1,5 2,5", "", 1, "--separator space"),
        ("1,5\n2,5\n", "", 1, "--decimal comma"),
        ("5\n1,234\n6\n", "", 2, "--separator none"),
        ("1 234\n5\n6\n", "", 1, "thousands"),
        ("name,x\na,\"1,234\"\nb,5\n", "", 2, "--decimal comma"),
        ("name;x\na;1.5\nb;2,5\n", "", 3, "decimal mark"),
        ("name,x\na,\"1,23,4\"\nb,5\n", "", 2, "not a number"),
        ("name,x\na,$1\nb,€5\n", "", 3, "one currency"),
        ("name,x\na,True\nb,5\n", "", 2, "--dtype bool"),
        ("id,x\n1,5%\n2,6%\n", "", 2, "--column"),
        ("id,x\n1,NA\n2,NA\n", "", 2, "--column"),
        ("site,sales\nname,2024\na,1\nb,2\n", "--column sales", 2, "--header"),
        ("name,x\na,12kg\n", "", 2, "not a number"),
        ("k,v\na,1\n\nk,v\nb,2\n", "", 4, "not a number"),
        ("x\noops\n2\n", "", 2, "--skip-rows 1"),
        ("name,x\n,kg\na,2\n", "", 2, "--skip-lines 2"),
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
        ("id,x\n1,1,500\n2,2,500\n", "--column x", 2, "--decimal comma"),
        ("a b\nann 1 10\nbob 2 20\n", "--column b", 2, "even them out"),
        ("a,a\n1,2\n", "--column a", 1, "index"),
        ("[1, 2", "", 1, "closing"),
        ("[1,2]\n[3,4]", "", 2, "flat"),
        ("[[1,2],[3,4]]", "", 1, "not a number"),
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
fn a_list_may_be_longer_than_a_row_of_a_table() {
    let line = format!("{:999},", 1).repeat(18_000);
    assert_eq!(read_text(format!("{line}2.5"), ""), format!("f64{} 2.5", " 1.0".repeat(18_000)));
    assert_refused(&read_text(format!("{line}1\n1,2\n"), ""), &["line 2:", "16 MiB"]);
    assert_refused(&read_text(line.replace('1', "c"), ""), &["line 1:", "16 MiB"]);
}

#[test]
fn the_whole_text_decides_which_column_holds_numbers() {
    for gap in ["NA", ""] {
        let rows = |id: fn(u32) -> String| (0..2500).map(|at| format!("{},{gap}\n", id(at))).collect::<String>();
        let numbered = format!("id,v\n{}2500,7\n", rows(|at| at.to_string()));
        assert_refused(&read_with(Blanks::Drop, &numbered, ""), &["more than one column", "--column"]);
        assert_eq!(read_with(Blanks::Drop, &numbered, "--column v"), "i64 7");
        assert_eq!(read_with(Blanks::Drop, format!("id,v\n{}z,7\n", rows(|at| format!("k{at}"))), ""), "i64 7");
    }
    let late = format!("k;v\n{}b;2,5\n", "a;1.000\n".repeat(2500));
    assert_eq!(read_text(late, ""), format!("f64{} 2.5", " 1000.0".repeat(2500)));
}

#[test]
fn an_empty_row_is_in_doubt_only_where_its_position_counts() {
    for (text, options) in [("a,b\n1.5,2\n,\n9,3\n", "--column a"), ("a\n1.5\n\n9\n", "")] {
        assert_eq!([Blanks::Refuse, Blanks::Drop].map(|blanks| read_with(blanks, text, options)), ["f64 1.5 9.0"; 2]);
        assert_refused(&read_with(Blanks::Keep, text, options), &["line 3:", "--empty-rows keep", "--empty-rows skip"]);
        assert_eq!(read_with(Blanks::Keep, text, &format!("{options} --empty-rows keep")), "f64 1.5 NaN 9.0");
        assert_eq!(read_with(Blanks::Keep, text, &format!("{options} --empty-rows skip")), "f64 1.5 9.0");
    }
    assert_eq!(read_with(Blanks::Keep, "a,b\n1,x\n\n9,y\n,\n,\n", ""), "i64 1 9");
}

#[test]
fn tables_as_programs_save_them_are_read() {
    let world_bank = "\"Source\",\"Survey\",\n\n\"Updated\",\"2024-01-01\",\n\n\"Name\",\"Code\",\"2020\",\n\
                      \"A\",\"a\",\"1\",\n\"B\",\"b\",\"2\",\n";
    for (text, options, expected) in [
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
        assert_eq!(read_text(text, options), expected, "{text:?} {options}");
    }
}

#[test]
fn a_doubt_names_its_line_and_the_option_for_each_reading() {
    let heading = |as_data, as_heading| [("--no-header", as_data), ("--header", as_heading)];
    let total = |kept, skipped| [("--totals keep", kept), ("--totals skip", skipped)];
    let comment = |as_data, as_comment| [("--no-comments", as_data), ("--comments", as_comment)];
    let mark = |point, comma| [("--decimal point", point), ("--decimal comma", comma)];
    let list = |name, several, one| [(name, several), ("--separator none --decimal point", one)];
    for (text, options, line, readings) in [
        ("country,2020\nA,1\nB,2\nC,3\n", "", 1, heading("2020 1 2 3", "1 2 3")),
        ("Births,\n\ncountry,2020\nA,1\n", "", 3, heading("2020 1", "1")),
        ("2020\n1\n2\n", "", 1, heading("2020 1 2", "1 2")),
        ("sample,450\na,1\nb,2\nc,3\n", "", 1, heading("450 1 2 3", "1 2 3")),
        ("0,1\n10,1\n20,600\n", "--column 1", 1, heading("1 1 600", "1 600")),
        (",0.5,0.75\na,1,6\nb,2,9\n", "--column 2", 1, heading("0.75 6.0 9.0", "6 9")),
        ("alice,pending,5\nbob,3,4\ncarol,1,2\n", "--column 2", 1, heading("5 4 2", "4 2")),
        (",pending,5\nbob,3,4\ncarol,1,2\n", "--column 2", 1, heading("5 4 2", "4 2")),
        ("site,sales\nname,2024\na,1\nb,2\n", "", 2, [("--header", "2024 1 2"), ("--skip-rows 1 --header", "1 2")]),
        (
            "Source,Survey\n\nland,2020\nA,1\n",
            "",
            3,
            [("--skip-rows 2 --no-header", "2020 1"), ("--skip-rows 2 --header", "1")],
        ),
        ("Rows,2\nname,x\na,5\n", "--column x", 1, [("--skip-rows 1", "5"); 2]),
        ("order,amount\n#1001,10\n#1002,20\n", "--column amount", 2, comment("10 20", "")),
        ("order,amount\n#1001,10\n#1002,20\nA7,5\n", "", 2, comment("10 20 5", "5")),
        ("#1001,10\n#1002,20\n", "", 1, comment("10 20", "")),
        ("red 1\n#00ff00 2\nblue 3\n", "", 2, comment("1 2 3", "1 3")),
        ("k,n\nusers,1\n# of orders,2\n", "", 3, comment("1 2", "1")),
        ("k,n\na,1\nb,2\nTotal,3\nc,4\n", "", 4, total("1 2 3 4", "1 2 4")),
        ("k,n\na,1\nb,2\n,3\n", "", 4, total("1 2 3", "1 2")),
        ("k,n\na,1\nb,2\nAverage,1.5\n", "", 4, total("1.0 2.0 1.5", "1 2")),
        ("k,n\na,1\nb,2\nA Total,3\nc,4\nd,5\nB Total,9\nGRAND TOTAL:,12\n", "", 4, total("1 2 3 4 5 9 12", "1 2 4 5")),
        ("k,n\na,1\nb,3\n,2\n", "", 4, total("1 3 2", "1 3")),
        ("k;n\na;1.000,5\nb;2.000\n;3.000,5\n", "", 4, total("1000.5 2000.0 3000.5", "1000.5 2000.0")),
        (
            "k,x,y\nname,2023,2024\na,500,900\n",
            "--column 2",
            2,
            [("--header", "2024 900"), ("--skip-rows 1 --header", "900")],
        ),
        ("year,n\n2001,1\n2002,2\n,3\n", "--column n", 4, total("1 2 3", "1 2")),
        ("A;12.500\nB;3.200\nC;1.000\n", "", 1, mark("12.5 3.2 1.0", "12500 3200 1000")),
        ("A;12,500\nB;3\n", "", 1, mark("12500 3", "12.5 3.0")),
        ("k,v\na,\"1,234\"\nb,5\n", "", 2, mark("1234 5", "1.234 5.0")),
        ("1,234,567", "", 1, list("--separator comma", "1 234 567", "1234567")),
        ("1 000 000", "", 1, list("--separator space", "1 0 0", "1000000")),
        ("ann 1,5\nbob 2,5\n", "", 1, [("--separator comma", "5 5"), ("--separator space", "1.5 2.5")]),
        ("k\tv\n\"a\t1\nb\t2\n12\"\t4\nc\t8\n", "", 2, [("--quotes", "4 8"), ("--no-quotes", "1 2 4 8")]),
        ("name\tv\n\"Heroes\t1\nb\t2\n12\" single\t4\nc\t8\n", "--column v", 2, [("--no-quotes", "1 2 4 8"); 2]),
    ] {
        assert_refused(&read_text(text, options), &[&format!("line {line}:"), readings[0].0, readings[1].0]);
        for (remedy, expected) in readings {
            let values = read_text(text, &format!("{options} {remedy}"));
            assert_eq!(values[3..].trim(), expected, "{text:?} {remedy}");
        }
    }
}

#[test]
fn doubtful_rows_are_refused_wherever_they_stand() {
    let rows = "a,1\n".repeat(3000);
    for (row, remedy) in [("#7,2", "--no-comments"), ("Subtotal,3000", "--totals skip"), (",3000", "--totals skip")] {
        let text = format!("name,x\n{rows}{row}\nb,1\n");
        assert_refused(&read_text(&text, ""), &["line 3002:", remedy]);
        assert_eq!(read_text(&text, "--skip-lines 2,3002"), format!("i64{}", " 1".repeat(3000)));
    }
}

#[test]
fn skipped_lines_may_hold_anything() {
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(read_text(["\"open", "", "9,9,9", "3", "1"].join(end), "--skip-rows 3"), "i64 3 1");
    }
    assert_eq!(read_text("9".repeat(18 << 20) + "\n3 1", "--skip-rows 1"), "i64 3 1");
    assert_eq!(read_text("1\n2\n", &format!("--skip-rows {}", u64::MAX)), "i64");
}

#[test]
fn missing_values_are_empty_cells() {
    let with = |blanks, text: &str, options: &str| read_with(blanks, text, options);
    let spellings = ["NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "\"NA\""].map(|cell| (cell, ""));
    let named = [("-999", "--na -999"), ("-999.0", "--na -999"), (".", "--na x --na ."), ("unknown", "--na unknown")];
    for (cell, options) in spellings.into_iter().chain(named) {
        for text in [format!("x,y\na,1\nb,{cell}\nc,2\n"), format!("1\n{cell}\n2\n"), format!("1 {cell} 2")] {
            assert_eq!(with(Blanks::Drop, &text, options), "i64 1 2", "{text:?}");
            assert_eq!(with(Blanks::Fill(0), &text, options), "i64 1 0 2", "{text:?}");
            assert_refused(&with(Blanks::Refuse, &text, options), &["--skip-nan"]);
        }
        assert_eq!(with(Blanks::Keep, &format!("a,{cell}\nb,2.5\n"), options), "f64 NaN 2.5", "{cell}");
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
    let words = "1|20|000|-|.|e|,|,|;| |\t|\n|\n|\r|\"|#|[|]|a|b|nan|é|−|```|#N/A|NA|0|2020|$|Total|True|\0|\u{feff}"
        .split('|');
    let words = prop::collection::vec(prop::sample::select(words.collect::<Vec<&str>>()), 0..30);
    let bytes = prop_oneof![4 => words.prop_map(|words| words.concat().into_bytes()), 1 => any::<Vec<u8>>()];
    let options = "|--column a|--column 1|--column 20|--decimal comma|--dtype f16|--dtype i8|--header|--no-header|\
                   --header --column 1|--no-header --column 0|--skip-rows 1|--no-comments|--na 1 --na a|\
                   --no-quotes|--totals skip|--empty-rows keep|--separator none|--separator space";
    let options = prop::sample::select(options.split('|').collect::<Vec<&str>>());
    let test = |(bytes, options): (Vec<u8>, &str)| {
        prop_assert!(is_orderly(&read_with(Blanks::Keep, bytes, options)));
        Ok(())
    };
    seeded(6000).run(&(bytes, options), test).unwrap();
}

#[test]
fn a_table_reads_back_in_any_dialect() {
    let rows = prop::collection::vec((any::<i32>(), -1e9..1e9f64), 1..8);
    let dialect =
        (prop::sample::select(&[",", ", ", ";", "\t", " ", "|"]), prop::sample::select(&["\n", "\r\n"]), any::<bool>());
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
