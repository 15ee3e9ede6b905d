//! Each test starts itself, or the example, under `mpiexec` on this machine, with 1, 2, 3 and 7 ranks.

mod adapters;
mod example;
mod failures;
mod launch;
mod operators;
mod oracle;
mod parts;
mod results;
