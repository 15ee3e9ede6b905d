//! Starts programs under `mpiexec`. The variables `MPIEXEC` and `MPICC` choose another MPI than the default.

use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use std::ffi::OsStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, PoisonError};

pub const SIZES: [i32; 4] = [1, 2, 3, 7];
const TIMEOUT_SECONDS: &str = "240";
const IS_RANK: &str = "WGPU_REDUCE_TEST_IS_RANK";
const PASSED: &str = "this rank passed";

pub fn is_rank() -> bool {
    std::env::var_os(IS_RANK).is_some()
}

/// A path for a file of this run's own.
pub fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mpi-{}-{name}", std::process::id()))
}

/// The program that `variable` names, or else `default`.
pub fn tool(variable: &str, default: &str) -> Command {
    Command::new(std::env::var_os(variable).unwrap_or(default.into()))
}

pub fn output_of(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| {
        panic!(
            "cannot start {:?} ({error}); install MPI (Debian: mpich, libmpich-dev), or set MPIEXEC and MPICC",
            command.get_program()
        )
    })
}

/// Runs `program` on each rank, with `variables`, each `NAME=VALUE`, set for the ranks alone.
pub fn mpiexec(size: i32, variables: &[&str], program: &[&OsStr]) -> Output {
    // A rank spins while it waits, so jobs side by side would starve each other.
    static ONE_JOB: Mutex<()> = Mutex::new(());
    let _alone = ONE_JOB.lock().unwrap_or_else(PoisonError::into_inner);
    output_of(
        tool("MPIEXEC", "mpiexec")
            .args(["-host", "localhost", "-n", &size.to_string(), "env"])
            .args(variables)
            .args(program)
            .env("MPIEXEC_TIMEOUT", TIMEOUT_SECONDS)
            // Open MPI 4 and 5 would refuse more ranks than cores.
            .env("OMPI_MCA_rmaps_base_oversubscribe", "1")
            .env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
    )
}

pub fn describe(size: i32, output: &Output) -> String {
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    format!("{size} ranks, {} (a job is ended after {TIMEOUT_SECONDS} s)\n{stdout}\n{stderr}", output.status)
}

/// Starts the calling test, whose full name is `test`, on each number of ranks. There it runs `body`.
pub fn on_ranks(test: &str, sizes: &[i32], variables: &[&str], body: impl FnOnce(&SimpleCommunicator)) {
    if is_rank() {
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
        // Finalising would wait for ranks that wait for this one.
        if catch_unwind(AssertUnwindSafe(|| body(&universe.world()))).is_err() {
            universe.world().abort(1);
        }
        let line = format!("{PASSED} of {}\n", universe.world().size());
        eprint!("{line}");
        return;
    }
    let (program, is_rank) = (std::env::current_exe().unwrap(), format!("{IS_RANK}=1"));
    // Some ranks panic on purpose, and a backtrace is slow.
    let variables = [variables, &[&is_rank, "RUST_BACKTRACE=0"]].concat();
    for &size in sizes {
        let output =
            mpiexec(size, &variables, &[program.as_ref(), "--exact".as_ref(), test.as_ref(), "--nocapture".as_ref()]);
        // Another MPI's mpiexec would start that many worlds of one rank each.
        let passed = String::from_utf8_lossy(&output.stderr).matches(&format!("{PASSED} of {size}\n")).count();
        assert!(output.status.success() && passed == size as usize, "{passed} passed of {}", describe(size, &output));
    }
}
