//! Where results go: standard output as lines or JSON, or a .npy file.

use super::clash::Place;
use super::console::{print, stdout_failure};
use super::npy::NpyFile;
use super::record::Record;
use super::text::Printer;
use crate::dtype::Dtype;
use crate::failure::{Result, refuse};
use serde_json::{Map, Value as Json};
use std::path::{Path, PathBuf};

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write the result as an array, or with `-` to standard output. A file is replaced only once the result is complete
    #[arg(short, long = "output", value_name = "FILE.npy")]
    pub output: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

impl OutputArgs {
    pub fn places(&self) -> Vec<Place> {
        let printed = |role| Place::output(role, Path::new("-"));
        match &self.output {
            Some(path) if self.json => vec![Place::output("-o", path), printed("--json")],
            Some(path) => vec![Place::output("-o", path)],
            None => vec![printed("the result")],
        }
    }
}

/// Takes results in row-major order. Dropped unfinished, it leaves any file as it was.
pub struct Sink {
    destination: Destination,
    record: Record,
    json: bool,
    /// How many results it has taken.
    pub count: u64,
}

enum Destination {
    File(Box<NpyFile>),
    Stdout(Printer),
}

impl Sink {
    /// `rank` is the number of axes that the results will have.
    pub fn new(args: &OutputArgs, record: Record, rank: usize) -> Result<Self> {
        let destination = match &args.output {
            Some(path) => Destination::File(Box::new(NpyFile::create(path, record.clone(), rank)?)),
            None => Destination::Stdout(Printer::new(record.clone(), rank == 0, args.json)),
        };
        Ok(Self { destination, record, json: args.json, count: 0 })
    }

    /// A one-dimensional array beside the result.
    pub fn side_file(path: &Path, dtype: Dtype) -> Result<Self> {
        Self::new(&OutputArgs { output: Some(path.into()), json: false }, Record::Plain(dtype), 1)
    }

    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        self.write_labelled(records, &mut std::iter::empty())
    }

    /// Where results are printed as lines, each begins with its label and a tab.
    pub fn write_labelled(&mut self, records: &[u8], labels: &mut dyn Iterator<Item = Vec<u8>>) -> Result<()> {
        self.count += (records.len() / self.record.size()) as u64;
        match &mut self.destination {
            Destination::File(file) => file.write(records),
            Destination::Stdout(printer) => printer.write(records, labels, false).map_err(stdout_failure),
        }
    }

    /// Takes the result of integers that are all missing. Its extremes are printed as NaN, which their type lacks.
    pub fn write_without_extremes(&mut self, record: &[u8], labels: &mut dyn Iterator<Item = Vec<u8>>) -> Result<()> {
        self.count += 1;
        match &mut self.destination {
            Destination::File(_) => refuse!(
                "result {} has only missing values, and an array of integers cannot hold NaN; print it, or add --dtype f64",
                self.count - 1
            ),
            Destination::Stdout(printer) => printer.write(record, labels, true).map_err(stdout_failure),
        }
    }

    /// `facts` are the JSON object's other members.
    pub fn finish(self, shape: &[u64], mut facts: Map<String, Json>) -> Result<()> {
        assert_eq!(self.count, shape.iter().product::<u64>(), "the results fill their shape");
        facts.insert("shape".into(), shape.into());
        if let Record::Plain(dtype) = self.record {
            facts.insert("result_dtype".into(), dtype.to_string().into());
        }
        match self.destination {
            Destination::File(file) => {
                file.finish(shape)?;
                if self.json { print(&Json::Object(facts).to_string()) } else { Ok(()) }
            }
            Destination::Stdout(printer) => printer.finish(&facts).map_err(stdout_failure),
        }
    }
}

/// Refuses a result of this shape if it is out of all proportion to an input of `count` values, as an empty array's can be.
pub fn check_size(shape: &[u64], count: u64) -> Result<()> {
    let most = count.saturating_mul(16).max(1 << 28);
    if shape.iter().fold(1u64, |size, &len| size.saturating_mul(len)) > most {
        refuse!(
            "a result of shape {shape:?} is over the limit of {most} values for this input; check its shape and --axis"
        );
    }
    Ok(())
}
