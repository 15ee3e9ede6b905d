//! The model's command line.

mod error;
mod stored;
mod table;
mod tensor;
mod workloads;

use clap::{Parser, Subcommand};
use error::Result;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use wgpu_reduce::verify::{Outcome, Suite};
use wgpu_reduce_model::{Lanes, Model, Order, Rows};

/// Runs the benchmark's rows on a model of a GPU, checks their results, and counts what they ask of it.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    selection: workloads::Selection,
    /// The size of a subgroup
    #[arg(long, global = true, default_value = "32")]
    lanes: Lanes,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run the library's conformance checks, with workgroups in order and in reverse
    Verify {
        /// Run fewer combinations, on shorter inputs
        #[arg(long)]
        quick: bool,
        /// Run only the check called NAME, or else those whose names contain it
        #[arg(long, value_name = "NAME")]
        only: Option<String>,
    },
    /// Sum and scan an f32 tensor of a .safetensors file, and compare the bits with the CPU reference's
    Tensor { file: PathBuf, name: String },
    /// Fail if a count has moved by over 2% from counts.json
    Check,
    /// Write counts.json, and the tables that quote it
    Update,
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> Result<()> {
    let print =
        |rows: Rows| Ok(write!(std::io::stdout(), "{}", if args.json { rows.to_json() } else { table::of(&rows) })?);
    match &args.command {
        None => print(args.selection.count(args.lanes)?),
        Some(Command::Tensor { file, name }) => print(tensor::count(file, name, args.lanes)?),
        Some(Command::Check) => stored::check(),
        Some(Command::Update) => stored::update(),
        Some(Command::Verify { quick, only }) => {
            let suite = if *quick { Suite::quick() } else { Suite::full() };
            verify(&only.iter().try_fold(suite, |suite, name| suite.only(name))?, args.lanes)
        }
    }
}

fn verify(suite: &Suite, lanes: Lanes) -> Result<()> {
    let run = |order| wgpu_reduce_model::gpu(&Model::new(lanes, order)).verify(suite, |_| {});
    let (forward, reverse) = std::thread::scope(|scope| {
        let reverse = scope.spawn(|| run(Order::Reverse));
        (run(Order::Forward), reverse.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (reports, mut out) = ([forward?, reverse?], std::io::stdout());
    for (report, order) in reports.iter().zip(["in order", "in reverse"]) {
        writeln!(out, "workgroups {order}\n{}", Outcome::HEADING)?;
        report.outcomes().iter().try_for_each(|outcome| writeln!(out, "{outcome}"))?;
        writeln!(out, "\n{report}\n")?;
    }
    if !reports.iter().all(|report| report.passed()) {
        return Err("some checks failed; repeat one with --only NAME".into());
    }
    let [forward, reverse] = reports.map(|report| (report.exact_digest(), report.fixed_tree_digest()));
    if forward == reverse { Ok(()) } else { Err("the order of the workgroups changed the digests".into()) }
}
