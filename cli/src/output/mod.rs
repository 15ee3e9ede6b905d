//! Where results go: standard output as lines or JSON, or a .npy file.

mod clash;
mod draft;
mod interrupt;
mod memory;
pub mod npy;
mod record;
mod text;

pub use clash::{Place, keep_apart};
pub use draft::Draft;
pub use memory::try_with_capacity;
pub use record::{Member, Record, present};
pub use text::json_value;

use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use npy::NpyFile;
use serde_json::{Map, Value as Json};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use text::Printer;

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
    target: Target,
    record: Record,
    json: bool,
    /// How many results it has taken.
    pub count: u64,
}

enum Target {
    File(Box<NpyFile>),
    Stdout(Printer),
}

impl Sink {
    /// `rank` is the number of axes that the results will have.
    pub fn new(args: &OutputArgs, record: Record, rank: usize) -> Result<Self> {
        let target = match &args.output {
            Some(path) => Target::File(Box::new(NpyFile::create(path, record.clone(), rank)?)),
            None => Target::Stdout(Printer::new(record.clone(), rank == 0, args.json)),
        };
        Ok(Self { target, record, json: args.json, count: 0 })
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
        match &mut self.target {
            Target::File(file) => file.write(records),
            Target::Stdout(printer) => printer.write(records, labels, false).map_err(stdout_failure),
        }
    }

    /// Takes the result of integers that are all missing. Its extremes are printed as NaN, which their type lacks.
    pub fn write_without_extremes(&mut self, record: &[u8], labels: &mut dyn Iterator<Item = Vec<u8>>) -> Result<()> {
        self.count += 1;
        match &mut self.target {
            Target::File(_) => refuse!(
                "result {} has only missing values, and an array of integers cannot hold NaN; print it, or add --dtype f64",
                self.count - 1
            ),
            Target::Stdout(printer) => printer.write(record, labels, true).map_err(stdout_failure),
        }
    }

    /// `facts` are the JSON object's other members.
    pub fn finish(self, shape: &[u64], mut facts: Map<String, Json>) -> Result<()> {
        assert_eq!(self.count, shape.iter().product::<u64>(), "the results fill their shape");
        facts.insert("shape".into(), shape.into());
        if let Record::Plain(dtype) = self.record {
            facts.insert("result_dtype".into(), dtype.to_string().into());
        }
        match self.target {
            Target::File(file) => {
                file.finish(shape)?;
                if self.json { print(&Json::Object(facts).to_string()) } else { Ok(()) }
            }
            Target::Stdout(printer) => printer.finish(&facts).map_err(stdout_failure),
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

pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Prints a line to standard output. Unlike `println!`, it does not panic when the pipe is closed.
pub fn print(line: &str) -> Result<()> {
    writeln!(io::stdout(), "{line}").map_err(stdout_failure)
}

/// Prints a line to standard error, if anyone is listening.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

fn stdout_failure(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::PipeClosed,
        _ => Failure::Usage(format!("cannot write to standard output: {error}")),
    }
}
