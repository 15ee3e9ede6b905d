//! The keys of `--by` and `--by-file`, as the number of each value's group.

mod distinct;
mod interner;
mod spelling;

pub use distinct::{Distinct, escape_controls, label};

use crate::failure::{Result, refuse};
use crate::input::text::{self, Blanks, TextArgs};
use crate::input::{Chunk, Format, Input, InputArgs, Side};
use crate::ordinal::Ordinals;
use interner::Interner;

const KEYS_AT_ONCE: usize = 1 << 16;

pub struct Keys {
    /// A group's number is its place among these.
    pub distinct: Distinct,
    /// For each value, its key's place in the order of first appearance.
    ids: Input,
    group_of_id: Vec<u32>,
}

impl Keys {
    /// The values of a table, and the keys in its `column`. The table is read once, since it may be a pipe.
    pub fn beside_values(args: &InputArgs, column: &str, blanks: Blanks) -> Result<(Input, Self)> {
        let args = InputArgs { text: TextArgs { by: Some(column.into()), ..args.text.clone() }, ..args.clone() };
        let mut interner = Interner::new();
        let values = args.open_keyed(blanks, &mut |key, line| push_text(&mut interner, key, line))?;
        Ok((values, Self::of_texts(interner, &args)?))
    }

    /// One key for each of `values`, from a file of their own.
    pub fn from_file(file: &Side, values: &Input) -> Result<Self> {
        let (args, name) = (&file.args, file.args.name());
        let (keys, may_have_heading) = file.reading(|guesses| match args.format()? {
            Format::Binary(input) => Ok((Self::of_numbers(input)?, false)),
            Format::Text(source) if args.dtype.is_some() => {
                let numbers = text::read(source, args, Blanks::Refuse, guesses, &mut |_, _| Ok(()));
                Ok((Self::of_numbers(numbers.map_err(|failure| failure.in_file(&name))?)?, false))
            }
            Format::Text(source) => {
                let mut interner = Interner::new();
                text::for_each_key(source, &args.text, guesses, &mut |key, line| push_text(&mut interner, key, line))
                    .map_err(|failure| failure.in_file(&name))?;
                Ok((Self::of_texts(interner, args)?, args.text.column.is_none()))
            }
        })?;
        match (keys.count(), values.count()) {
            (given, Some(count)) if given != count => refuse!(
                "{name} has {given} keys for {count} values; give one key for each value{}",
                if may_have_heading && given == count + 1 { ", or name its heading with --index-column" } else { "" }
            ),
            _ => Ok(keys),
        }
    }

    fn of_numbers(mut input: Input) -> Result<Self> {
        let (ordinals, mut interner, mut chunk) = (Ordinals::new(input.dtype), Interner::new(), Chunk::default());
        while input.read(&mut chunk, KEYS_AT_ONCE)? > 0 {
            ordinals.of_values(chunk.bytes()).try_for_each(|ordinal| interner.push(&ordinal))?;
        }
        let (seen, ids) = interner.finish()?;
        let (distinct, group_of_id) = Distinct::of_ordinals(input.dtype, &seen);
        Ok(Self { distinct, ids, group_of_id })
    }

    fn of_texts(interner: Interner<String>, args: &InputArgs) -> Result<Self> {
        let (seen, ids) = interner.finish()?;
        let (distinct, group_of_id) = spelling::arrange(seen, args);
        Ok(Self { distinct, ids, group_of_id })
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

fn push_text(interner: &mut Interner<String>, key: &str, line: u64) -> Result<()> {
    // The reader puts this in place of any bytes that it cannot decode, so unlike keys could pass for one.
    if key.contains(char::REPLACEMENT_CHARACTER) {
        refuse!("line {line}: the key {} is not valid UTF-8; save the file as UTF-8", text::show(key));
    }
    interner.push(key)
}
