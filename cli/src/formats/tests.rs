//! The binary readers on bytes in memory: what they read, what they refuse, and that nothing makes them panic.

use super::{npy, raw};
use crate::dtype::Dtype;
use crate::failure::Result;
use crate::input::{Chunk, Input, Source};
use crate::output::npy::MAGIC;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use std::io::Cursor;

/// The type and the values, or the refusal. Chunks of three put an edge into most inputs.
pub fn drain(input: Result<Input>) -> String {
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

pub fn pipe(bytes: impl AsRef<[u8]>) -> Source {
    Source::Once(Box::new(Cursor::new(bytes.as_ref().to_vec())))
}

fn open_npy(mut source: Source, size: Option<u64>, asked: Option<Dtype>) -> Result<Input> {
    npy::read_header(&mut source, size, asked)?.0.open(source, false)
}

fn npy_bytes(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32).to_le_bytes();
    [MAGIC, &[version, 0], &length[..if version == 1 { 2 } else { 4 }], header.as_bytes(), data].concat()
}

fn read_npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> String {
    let header = format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n");
    drain(open_npy(pipe(npy_bytes(1, &header, data)), None, None))
}

#[track_caller]
pub fn assert_refused(outcome: &str, words: &[&str]) {
    assert!(outcome.starts_with("error: ") && words.iter().all(|word| outcome.contains(word)), "{words:?}: {outcome}");
}

#[test]
fn npy_values_come_in_row_major_order() {
    assert_eq!(read_npy("'>i2'", "False", "(2,)", &[255, 254, 1, 0]), "i16 -2 256");
    assert_eq!(read_npy("'<f2'", "False", "()", &[0, 0x3c]), "f16 1.0");
    assert_eq!(read_npy("'|b1'", "False", "(3L,)", &[0, 1, 200]), "bool false true true");
    assert_eq!(read_npy("'?'", "False", "(2,)", &[0, 1]), "bool false true");
    assert_eq!(read_npy("'<f'", "False", "()", &1.5f32.to_le_bytes()), "f32 1.5");
    assert_eq!(read_npy("'>H'", "False", "()", &[1, 0]), "u16 256");
    assert_eq!(read_npy("'int8'", "False", "()", &[255]), "i8 -1");
    assert_eq!(read_npy("'<f8'", "True", "(3, 0, 2)", &[]), "f64");
    let column_major: Vec<u8> = (0..12).collect();
    assert_eq!(read_npy("'|u1'", "True", "(2, 3, 2)", &column_major), "u8 0 6 2 8 4 10 1 7 3 9 5 11");
    for version in [2, 3] {
        let bytes = npy_bytes(version, r#"{"shape":(1,),"fortran_order":False,"descr":"|i1"}"#, &[255]);
        assert_eq!(drain(open_npy(pipe(bytes), None, None)), "i8 -1");
    }
}

#[test]
fn two_bytes_of_no_type_are_bf16_if_the_user_says_so() {
    for descr in ["<V2", "|V2"] {
        let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': (2,), }}");
        let read = |asked| drain(open_npy(pipe(npy_bytes(1, &header, &[0xc0, 0x3f, 0x40, 0xc0])), None, asked));
        assert_eq!(read(Some(Dtype::Bf16)), "bf16 1.5 -3.0");
        assert_refused(&read(None), &["--dtype bf16"]);
        assert_refused(&read(Some(Dtype::F16)), &["--dtype bf16"]);
    }
}

#[test]
fn damaged_binary_input_is_refused() {
    assert_refused(&read_npy("'<u2'", "False", "(3,)", &[0; 5]), &["ends after 2 of its 3"]);
    assert_refused(&read_npy("'<u2'", "False", "(3,)", &[0; 7]), &["more bytes follow"]);
    assert_refused(&read_npy("'<u2'", "True", "(99, 99)", &[0; 7]), &["holds 7"]);
    assert_refused(&read_npy("'<u2'", "True", "(999999999, 999999999)", &[0; 7]), &["must fit in memory"]);
    assert_refused(&read_npy("'<u2'", "False", "(4294967296, 4294967296)", &[]), &["too large"]);
    assert_refused(&read_npy("'<u2'", "False", "(-1,)", &[]), &["'shape'"]);
    assert_refused(&read_npy("'<u2'", "False", &"(".repeat(60_000), &[]), &["'shape'"]);
    assert_refused(&read_npy("'<c8'", "False", "(0,)", &[]), &["'<c8' is not supported"]);
    assert_refused(&read_npy("[('a', '<f4')]", "False", "(0,)", &[]), &["records"]);
    assert_refused(&drain(open_npy(pipe(b"\x93NUMPY\x02\0\x01\0\x10\0"), None, None)), &["1 MiB"]);
    assert_refused(&drain(raw::open(pipe([0; 18]), None, Some(Dtype::F32))), &["2 of 4 bytes"]);
    assert_refused(&drain(raw::open(pipe([0; 4]), None, None)), &["--dtype"]);
}

pub fn seeded(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// Values, or a refusal on one line.
pub fn is_orderly(outcome: &str) -> bool {
    !outcome.is_empty() && !outcome.contains(['\n', '\r'])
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
        prop_assert!(is_orderly(&drain(open_npy(pipe(bytes), size, None))));
        Ok(())
    };
    seeded(3000).run(&(edits, 0..4 * sound.len(), any::<bool>()), test).unwrap();
}
