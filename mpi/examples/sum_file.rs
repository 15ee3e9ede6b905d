//! `mpiexec -n 4 sum_file FILE` sums a file of raw little-endian f32. Each rank reads its own share, and reduces it on
//! a GPU if it finds one. Rank 0 prints the tree sum and then the exact sum.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Exact, Sum, Twin};
use wgpu_reduce_mpi::mpi::{self, topology::SimpleCommunicator, traits::Communicator};
use wgpu_reduce_mpi::{Part, open_gpu, reduce};

fn main() -> ExitCode {
    // Drivers start threads of their own, though only this one calls MPI.
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).expect("nothing else initialises MPI");
    let Err(error) = sum_file(&universe.world()) else { return ExitCode::SUCCESS };
    tell(&error.to_string());
    ExitCode::FAILURE
}

fn sum_file(world: &SimpleCommunicator) -> Result<(), Box<dyn std::error::Error>> {
    // No `?` yet: a rank that left now would leave the others waiting.
    let share = match &std::env::args_os().skip(1).map(PathBuf::from).collect::<Vec<_>>()[..] {
        [path] => read_share(path, world).map_err(|error| format!("cannot read {}: {error}", path.display())),
        _ => Err("name one file of raw little-endian f32, as in `mpiexec -n 4 sum_file FILE`".into()),
    };
    let gpu = open_gpu(world).inspect_err(|why| tell(&format!("rank {} uses its CPU: {why}", world.rank()))).ok();

    let tree = reduce(Sum, part(&share, gpu.as_ref()), 0, world)?;
    let exact = reduce(Exact(Sum), part(&share, gpu.as_ref()), 0, world)?;
    if let Some((tree, exact)) = tree.zip(exact) {
        writeln!(io::stdout(), "{tree}\n{exact}")?;
    }
    Ok(())
}

fn part<'a, O: Twin<f32> + 'a>(share: &'a Result<Vec<f32>, String>, gpu: Option<&'a Gpu>) -> Part<'a, f32, O> {
    match (share, gpu) {
        (Ok(values), Some(gpu)) => Part::host(gpu, values),
        (Ok(values), None) => Part::cpu(values),
        (Err(cause), _) => Part::failed(cause),
    }
}

fn read_share(path: &Path, world: &SimpleCommunicator) -> io::Result<Vec<f32>> {
    let metadata = path.metadata()?;
    let bytes = metadata.len();
    if !metadata.is_file() {
        return Err(io::Error::other("it is no regular file; name one in which each rank can seek"));
    }
    if bytes % 4 != 0 {
        return Err(io::Error::other(format!("its {bytes} bytes are no multiple of 4; name a file of raw f32")));
    }
    let first_of = |rank: mpi::Rank| (u128::from(bytes / 4) * rank as u128 / world.size() as u128) as u64;
    let first = first_of(world.rank());
    let len = usize::try_from(first_of(world.rank() + 1) - first).unwrap_or(usize::MAX);

    let mut words: Vec<u32> = Vec::new();
    words.try_reserve_exact(len).map_err(|_| io::Error::other("a share does not fit in memory; use more nodes"))?;
    words.resize(len, 0);
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(first * 4))?;
    file.read_exact(bytemuck::cast_slice_mut(&mut words))?;
    Ok(words.into_iter().map(|word| f32::from_bits(u32::from_le(word))).collect())
}

/// In one write, so that the ranks' lines do not mix.
fn tell(message: &str) {
    let line = format!("sum_file: {message}\n");
    eprint!("{line}");
}
