//! Values with their keys, and what is written of those keys beside the results.

use super::keys::Keys;
use super::spelling::Spellings;
use crate::command::options::{CommonArgs, Facts, ShapeArgs, Side};
use crate::command::order::MOST_HELD;
use crate::failure::{Result, refuse};
use crate::input::{Chunk, Input};
use crate::output::Draft;
use std::path::PathBuf;

const CELLS_AT_ONCE: usize = 1 << 16;

#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Shape")]
pub struct GroupArgs {
    /// Work on the values of each distinct key, text or number, in this column of the table
    #[arg(long, value_name = "NAME|INDEX", groups = ["keyed", "grouped"])]
    #[arg(conflicts_with_all = ["axis", "offsets", "index_dtype", "index_column", "index_text"])]
    by: Option<String>,
    /// The same, given one key for each value in FILE
    #[arg(long, value_name = "FILE", groups = ["keyed", "grouped", "index"], conflicts_with = "axis")]
    by_file: Option<PathBuf>,
    /// What becomes of keys that spell one number, as 3.1 and 3.10 do
    #[arg(long, value_name = "WHAT", requires = "grouped")]
    spellings: Option<Spellings>,
}

impl GroupArgs {
    pub fn are_asked_for(&self) -> bool {
        self.by.is_some() || self.by_file.is_some()
    }
}

pub struct Grouped {
    pub input: Input,
    pub keys: Keys,
    keys_out: Option<Draft>,
    json_keys: Option<serde_json::Value>,
}

impl Grouped {
    pub fn open(common: &CommonArgs, shape: &ShapeArgs, args: &GroupArgs) -> Result<Self> {
        common.keep_files_apart(&[("--by-file", &args.by_file)], &[("--keys-out", &shape.keys_out)])?;
        let mut keys_out = shape.keys_out.as_deref().map(Draft::create).transpose()?;
        let (values, blanks) = (&common.input, common.blanks(true));
        let (input, keys) = match &args.by_file {
            None => Keys::beside_values(values, args.by.as_deref().unwrap_or_default(), blanks, args.spellings)?,
            Some(path) => {
                let file = Side::index(values, path, &shape.index)?;
                let input = values.open(blanks)?;
                Keys::from_file(&file, &input, args.spellings).map(|keys| (input, keys))?
            }
        };
        // Either may be refused, and that should come before the work.
        keys_out.iter_mut().try_for_each(|draft| keys.distinct.write(draft))?;
        let json_keys = common.output.json.then(|| keys.distinct.to_json()).transpose()?;
        Ok(Self { input, keys, keys_out, json_keys })
    }

    /// Reads all values, and returns them group after group, with the offsets of the groups.
    pub fn as_segments(&mut self, op: &str) -> Result<(Chunk, Vec<u32>)> {
        if self.keys.count() > MOST_HELD.into() {
            refuse!(
                "{op} by key holds all its values at once, and takes at most {MOST_HELD}; sort them by key, and give --keys"
            );
        }
        let (size, mut offsets) = (self.input.dtype.size(), vec![0u32; self.keys.distinct.count() as usize + 1]);
        self.for_groups_of_values(|_, groups| {
            groups.iter().for_each(|&group| offsets[group as usize + 1] += 1);
            Ok(())
        })?;
        (1..offsets.len()).for_each(|end| offsets[end] += offsets[end - 1]);
        let (mut next, mut arranged, mut values) = (offsets.clone(), Chunk::default(), Chunk::default());
        let bytes = arranged.resize(offsets[offsets.len() - 1] as usize * size);
        self.for_groups_of_values(|this, groups| {
            if this.input.read(&mut values, groups.len())? < groups.len() {
                return Err(this.keys.mismatch(&this.input, "fewer"));
            }
            for (&group, value) in groups.iter().zip(values.bytes().chunks_exact(size)) {
                bytes[next[group as usize] as usize * size..][..size].copy_from_slice(value);
                next[group as usize] += 1;
            }
            Ok(())
        })?;
        if self.input.read(&mut values, 1)? > 0 {
            return Err(self.keys.mismatch(&self.input, "more"));
        }
        Ok((arranged, offsets))
    }

    /// Visits the groups of all cells that have values, a batch at a time.
    fn for_groups_of_values(&mut self, mut visit: impl FnMut(&mut Self, &[u32]) -> Result<()>) -> Result<()> {
        let (mut groups, mut first) = (Chunk::default(), 0);
        self.keys.rewind()?;
        while let cells @ 1.. = self.keys.read(&mut groups, CELLS_AT_ONCE)? {
            let bytes = groups.resize(cells * size_of::<u32>());
            let kept =
                self.input.gaps.as_ref().map_or(bytes.len(), |gaps| gaps.close_up(bytes, size_of::<u32>(), first));
            visit(self, bytemuck::cast_slice(&bytes[..kept]))?;
            first += cells as u64;
        }
        Ok(())
    }

    /// Gives the file of keys its name, once the result is known to be good.
    pub fn finish(self, facts: &mut Facts) -> Result<()> {
        facts.extend(self.json_keys.map(|keys| ("keys".into(), keys)));
        self.keys_out.map_or(Ok(()), Draft::finish)
    }
}
