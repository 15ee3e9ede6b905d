//! The keys of `--by` and `--by-file`, as the number of each value's group.

use super::distinct::Distinct;
use super::interner::{NumberInterner, TextInterner};
use super::spelling::{self, Spellings};
use crate::command::options::{Format, InputArgs, Side};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::formats::text::{self, Blanks, TextArgs};
use crate::input::{Chunk, Input};
use wgpu_reduce::reference::Ordinals;

const KEYS_AT_ONCE: usize = 1 << 16;

pub struct Keys {
    /// A group's number is its place among these.
    pub distinct: Distinct,
    /// For each value, the number that its key was given when it was read.
    ids: Input,
    group_of_id: Vec<u32>,
}

impl Keys {
    /// The values of a table, and the keys in its `column`.
    pub fn beside_values(
        args: &InputArgs,
        column: &str,
        blanks: Blanks,
        spellings: Option<Spellings>,
    ) -> Result<(Input, Self)> {
        let args = InputArgs { text: TextArgs { by: Some(column.into()), ..args.text.clone() }, ..args.clone() };
        let mut interner = TextInterner::new();
        let values = args.open_keyed(blanks, &mut |key| interner.push(key))?;
        Ok((values, Self::of_texts(interner, &args, spellings)?))
    }

    /// One key for each of `values`, from a file of their own.
    pub fn from_file(file: &Side, values: &Input, spellings: Option<Spellings>) -> Result<Self> {
        let (args, name) = (InputArgs { takes_strings: true, ..file.args.clone() }, file.args.name());
        let read = || match args.format()? {
            Format::Text(source) if args.dtype.is_none() => {
                let mut interner = TextInterner::new();
                text::for_each_key(source, &args.text, &mut |key| interner.push(key))
                    .map_err(|failure| failure.in_file(&name))?;
                Ok((Self::of_texts(interner, &args, spellings)?, args.text.column.is_none()))
            }
            _ if spellings.is_some() => {
                refuse!("{name} is not read as text, so --spellings does not apply; leave it out")
            }
            Format::Text(source) => {
                let numbers = text::read(source, &args.text, args.dtype, Blanks::Refuse, &mut |_| Ok(()));
                Ok((Self::of_numbers(numbers.map_err(|failure| failure.in_file(&name))?)?, false))
            }
            Format::Binary(input) if input.string_len.is_some() => Ok((Self::of_strings(input, &args)?, false)),
            Format::Binary(input) => Ok((Self::of_numbers(input)?, false)),
        };
        let (keys, may_have_heading) = read().map_err(|failure| file.reworded(failure))?;
        match (keys.count(), values.cells()) {
            (given, Some(count)) if given != count => refuse!(
                "{name} has {given} keys for {count} values; give one key for each value{}",
                if may_have_heading && given == count + 1 { ", or name its heading with --index-column" } else { "" }
            ),
            _ => Ok(keys),
        }
    }

    fn of_numbers(mut input: Input) -> Result<Self> {
        let ordinals = Ordinals::new(input.dtype.scalar());
        let (mut interner, mut chunk) = (NumberInterner::new(ordinals.of_bits(0)), Chunk::default());
        while input.read(&mut chunk, KEYS_AT_ONCE)? > 0 {
            interner.push(&ordinals.of_values(chunk.bytes()))?;
        }
        let (seen, ids) = interner.finish()?;
        let (distinct, group_of_id) = Distinct::of_ordinals(input.dtype, seen);
        Ok(Self { distinct, ids, group_of_id })
    }

    /// NumPy's strings are padded with zeros. They were saved as text, so no spelling is taken for another.
    fn of_strings(mut input: Input, args: &InputArgs) -> Result<Self> {
        let (len, mut interner, mut chunk) = (input.string_len.unwrap_or(1), TextInterner::new(), Chunk::default());
        while input.read(&mut chunk, KEYS_AT_ONCE.next_multiple_of(len))? > 0 {
            for string in chunk.bytes().chunks_exact(len * input.dtype.size()) {
                let letter = |code: &[u8; 4]| char::from_u32(u32::from_le_bytes(*code));
                let decoded = (input.dtype == Dtype::U32).then(|| string.as_chunks().0.iter().map(letter).collect());
                let key = match &decoded {
                    Some::<Option<String>>(None) => {
                        refuse!("{}: a key is not Unicode; save the keys again", input.name)
                    }
                    Some(Some(text)) => text.as_bytes(),
                    None => string,
                };
                interner.push(&key[..key.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)])?;
            }
        }
        let (seen, ids) = interner.finish()?;
        let (texts, group_of_id) = spelling::arrange(&seen, &args.text, Some(Spellings::Apart))?;
        Ok(Self { distinct: Distinct::Texts(texts), ids, group_of_id })
    }

    fn of_texts(interner: TextInterner, args: &InputArgs, spellings: Option<Spellings>) -> Result<Self> {
        let (seen, ids) = interner.finish()?;
        let (texts, group_of_id) =
            spelling::arrange(&seen, &args.text, spellings).map_err(|failure| failure.in_file(&args.name()))?;
        drop(seen);
        Ok(Self { distinct: spelling::typed(texts), ids, group_of_id })
    }

    /// The error for `values` that are "fewer" or "more" than the keys.
    pub fn mismatch(&self, values: &Input, fewer: &str) -> Failure {
        Failure::Usage(format!(
            "{} has {fewer} values than the {} keys; give one key for each value",
            values.name,
            self.count()
        ))
    }

    /// Goes back to the first key.
    pub fn rewind(&mut self) -> Result<()> {
        self.ids.step_back(self.ids.position)
    }

    /// How many values they are for.
    pub fn count(&self) -> u64 {
        self.ids.count().expect("the keys have all been read")
    }

    /// Replaces the chunk with the groups of the next `most` values, as `u32`, and returns how many there are.
    pub fn read(&mut self, chunk: &mut Chunk, most: usize) -> Result<usize> {
        let count = self.ids.read(chunk, most)?;
        let ids: &mut [u32] = bytemuck::cast_slice_mut(chunk.resize(count * size_of::<u32>()));
        ids.iter_mut().for_each(|id| *id = self.group_of_id[*id as usize]);
        Ok(count)
    }
}
