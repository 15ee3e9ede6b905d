//! A module for each command.

mod trace;

use crate::failure::Result;

#[derive(clap::Subcommand, Debug)]
pub enum Command {
    /// Show the carry tree of a sum, job by job
    Trace(trace::Args),
}

impl Command {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Trace(args) => trace::run(args),
        }
    }
}
