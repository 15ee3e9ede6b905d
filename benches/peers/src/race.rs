//! Checks the entries for one piece of work, and times the best of them in turns.

use crate::work::{Data, Work};
use std::time::Instant;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROUNDS: usize = 9;
/// A configuration this many times slower in its trial than its crate's best is timed no further.
const HOPELESS: f64 = 1.5;

/// One crate's way to do the work, on buffers that are already resident.
pub struct Entry {
    pub crate_name: &'static str,
    pub configuration: String,
    /// Does the work, and waits until the device is idle.
    pub run: Box<dyn FnMut() -> Result<()>>,
    /// The bits of every output.
    pub read: Box<dyn Fn() -> Result<Vec<u32>>>,
}

pub struct Standing {
    pub crate_name: &'static str,
    pub configuration: String,
    pub median_ms: f64,
}

impl Entry {
    fn time_ms(&mut self) -> Result<f64> {
        let start = Instant::now();
        (self.run)()?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }

    /// Runs it once to compile it and once against the clock, and checks what that left.
    fn trial_ms(&mut self, expected: &[u32]) -> Result<f64> {
        (self.run)()?;
        let (time, got) = (self.time_ms()?, (self.read)()?);
        match (0..got.len().max(expected.len())).find(|&index| got.get(index) != expected.get(index)) {
            Some(index) => Err(format!("output {index} of {} is wrong", self.crate_name).into()),
            None => Ok(time),
        }
    }
}

/// Our median time, and the fastest correct configuration of each peer. Each side comes with the work that it does.
pub fn run(
    (work, mut ours): (Work, Entry),
    (peers_work, peers): (Work, Vec<Entry>),
    data: &Data,
) -> Result<(f64, Vec<Standing>)> {
    ours.trial_ms(&work.expected(data)).map_err(|error| format!("{}: {error}", work.name()))?;
    let (expected, mut correct) = (&peers_work.expected(data), Vec::new());
    for mut peer in peers {
        let label = format!("{}: {}, {}", work.name(), peer.crate_name, peer.configuration);
        match peer.trial_ms(expected) {
            Ok(time) => {
                eprintln!("{label}: {time:.1} ms in its trial");
                correct.push((time, peer));
            }
            Err(error) => eprintln!("{label}: left out: {error}"),
        }
    }
    if correct.is_empty() {
        return Err(format!("{}: no peer gave the right result, so there is nothing to compare", work.name()).into());
    }
    let trials: Vec<(&str, f64)> = correct.iter().map(|(time, peer)| (peer.crate_name, *time)).collect();
    correct.retain(|(time, peer)| {
        trials.iter().all(|&(other, best)| other != peer.crate_name || *time <= HOPELESS * best)
    });

    let entries = std::iter::once(ours).chain(correct.into_iter().map(|(_, peer)| peer));
    let mut field: Vec<(Entry, Vec<f64>)> = entries.map(|entry| (entry, Vec::new())).collect();
    for _ in 0..ROUNDS {
        for (entry, times) in &mut field {
            times.push(entry.time_ms()?);
        }
    }
    let mut standings: Vec<Standing> = (field.into_iter())
        .map(|(Entry { crate_name, configuration, .. }, mut times)| {
            times.sort_by(f64::total_cmp);
            Standing { crate_name, configuration, median_ms: times[ROUNDS / 2] }
        })
        .collect();
    let our_ms = standings.remove(0).median_ms;
    standings.sort_by(|a, b| a.crate_name.cmp(b.crate_name).then(a.median_ms.total_cmp(&b.median_ms)));
    standings.dedup_by_key(|standing| standing.crate_name);
    Ok((our_ms, standings))
}

/// Records, submits and waits, for the crates that leave those to the caller.
pub fn submit(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    record: impl FnOnce(&mut wgpu::CommandEncoder) -> Result<()>,
) -> Result<()> {
    let mut encoder = device.create_command_encoder(&Default::default());
    record(&mut encoder)?;
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}
