//! A .npy file of results.

use super::draft::Draft;
use super::record::{Member, Record, present};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::temp::TempBuffer;
use std::io::{BufReader, Read};
use std::path::Path;

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// The bytes of the magic, the version and the header's length.
const PREAMBLE: usize = 10;

pub struct NpyFile {
    draft: Draft,
    record: Record,
    /// Room for any shape of the rank, since a stream's length is known only at its end.
    header_size: usize,
    /// Every record of an array must have the same fields. So records are held back until the end, and only the
    /// fields that all of them have, `shared`, are written.
    records: TempBuffer,
    shared: Vec<Member>,
}

impl NpyFile {
    pub fn create(path: &Path, record: Record, rank: usize) -> Result<Self> {
        let mut draft = Draft::create(path)?;
        let header_size = header_size(&dictionary(&describe(&record), &vec![u64::MAX; rank]));
        draft.write(&vec![0; header_size])?;
        let shared = if let Record::Fields(members) = &record { members.clone() } else { Vec::new() };
        Ok(Self { draft, record, header_size, records: TempBuffer::new(), shared })
    }

    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        match &self.record {
            Record::Plain(dtype) => write_values(&mut self.draft, *dtype, records),
            Record::Fields(members) => {
                for record in records.chunks_exact(self.record.size()) {
                    let has = |name: &str| present(members, record).any(|(member, _)| member.name == name);
                    self.shared.retain(|member| !member.is_optional || has(member.name));
                }
                self.records.write(records)
            }
        }
    }

    pub fn finish(self, shape: &[u64]) -> Result<()> {
        let Self { mut draft, mut record, header_size, records, shared } = self;
        if let Record::Fields(members) = &record {
            let (mut records, mut bytes) = (BufReader::new(records.into_reader()?), vec![0; record.size()]);
            for _ in 0..shape.iter().product::<u64>() {
                records.read_exact(&mut bytes).map_err(Failure::spooling)?;
                present(members, &bytes)
                    .filter(|(member, _)| shared.iter().any(|kept| kept.name == member.name))
                    .try_for_each(|(member, value)| write_values(&mut draft, member.dtype, value))?;
            }
            record = Record::Fields(shared);
        }
        draft.rewind()?;
        write_header(&mut draft, &dictionary(&describe(&record), shape), header_size)?;
        draft.finish()
    }
}

/// Writes a whole one-dimensional array.
pub fn write_numbers(draft: &mut Draft, dtype: Dtype, values: &[u8]) -> Result<()> {
    let dictionary = dictionary(&describe(&Record::Plain(dtype)), &[(values.len() / dtype.size()) as u64]);
    write_header(draft, &dictionary, header_size(&dictionary))?;
    write_values(draft, dtype, values)
}

/// Writes a whole array of NumPy's strings, padded with zeros to one width: UTF-32, or bytes if any is not UTF-8.
pub fn write_texts<'a>(draft: &mut Draft, mut texts: impl Iterator<Item = &'a [u8]> + Clone) -> Result<()> {
    /// Padding is refused where it makes a file of over this size, and over so many times that of its letters.
    const MOST_PADDED: (usize, usize) = (256 << 20, 16);
    let is_unicode = texts.clone().all(|text| str::from_utf8(text).is_ok());
    let (kind, size) = if is_unicode { ("<U", 4) } else { ("|S", 1) };
    let encoded = |text: &[u8]| match str::from_utf8(text) {
        Ok(text) if is_unicode => text.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
        _ => text.to_vec(),
    };
    let lengths = texts.clone().map(|text| encoded(text).len());
    let (count, widest, bare) =
        lengths.fold((0, size, 0), |(count, widest, sum), len| (count + 1, len.max(widest), sum + len));
    if count * widest > MOST_PADDED.0.max(MOST_PADDED.1 * bare) {
        refuse!(
            "--keys-out pads every key to the longest, of {} letters, and that makes {} bytes; leave it out, and take \
             the keys from the printed result or --json",
            widest / size,
            count * widest
        );
    }
    let dictionary = dictionary(&format!("'{kind}{}'", widest / size), &[count as u64]);
    write_header(draft, &dictionary, header_size(&dictionary))?;
    texts.try_for_each(|text| {
        let mut bytes = encoded(text);
        bytes.resize(widest, 0);
        draft.write(&bytes)
    })
}

fn header_size(dictionary: &str) -> usize {
    (PREAMBLE + dictionary.len() + 1).next_multiple_of(64)
}

fn write_header(draft: &mut Draft, dictionary: &str, size: usize) -> Result<()> {
    let length = size - PREAMBLE;
    let text = format!("{dictionary:0$}\n", length - 1);
    draft.write(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes(), text.as_bytes()].concat())
}

/// NumPy has no bf16, so those values are written as the f32 that equal them.
fn write_values(draft: &mut Draft, dtype: Dtype, values: &[u8]) -> Result<()> {
    if dtype == Dtype::Bf16 {
        values.chunks_exact(2).try_for_each(|half| draft.write(&[0, 0, half[0], half[1]]))
    } else {
        draft.write(values)
    }
}

fn describe(record: &Record) -> String {
    let code = |dtype: Dtype| format!("'<{}'", dtype.npy_code().unwrap_or_else(|| "f4".into()));
    match record {
        Record::Plain(dtype) => code(*dtype),
        Record::Fields(members) => {
            let fields: Vec<String> =
                members.iter().map(|member| format!("('{}', {})", member.name, code(member.dtype))).collect();
            format!("[{}]", fields.join(", "))
        }
    }
}

fn dictionary(descr: &str, shape: &[u64]) -> String {
    let lengths: Vec<String> = shape.iter().map(|len| format!("{len},")).collect();
    format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({}), }}", lengths.join(" "))
}
