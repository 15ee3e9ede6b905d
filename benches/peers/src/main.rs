//! Times wgpu-reduce beside lampshade and cubek-reduce, on one device and the same resident data.
//!
//! `cargo run --release -- [PART-OF-A-NAME] [SIDE]` works on SIDE² elements, by default 4,096², or 2,048² where the
//! name holds `keys`. Each crate enters several configurations. All are checked at every output, and each crate's
//! fastest correct ones are then timed in turns by the wall clock, from the call until the device is idle.

mod cubek;
mod lampshade;
mod ours;
mod race;
mod work;

use race::{Entry, Result, Standing};
use wgpu_reduce::wgpu_30::blocking::Gpu;
use work::{Data, Goal, Work};

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let filter = arguments.next().unwrap_or_default();
    let parse =
        |text: String| text.parse::<usize>().ok().filter(|side| side.is_power_of_two() && (4..=8192).contains(side));
    let side =
        arguments.next().map(|text| parse(text).ok_or("SIDE must be a power of two from 4 to 8192")).transpose()?;
    let side_of = |work: &Work| side.unwrap_or(work.default_side());
    let works: Vec<Work> = Work::ALL.into_iter().filter(|work| work.name().contains(&filter)).collect();
    if works.is_empty() {
        return Err(format!("no name holds `{filter}`; choose from {:?}", Work::ALL.map(Work::name)).into());
    }

    // CubeCL asks for every feature that the adapter has, so its device serves all three.
    let (client, setup) = cubek::open();
    let (gpu, info) = (Gpu::from_device(&setup.device, &setup.queue), setup.adapter.get_info());
    let kind = if info.device_type == wgpu::DeviceType::Cpu { ", software" } else { "" };
    for works in works.chunk_by(|a, b| side_of(a) == side_of(b)) {
        let data = Data::new(side_of(&works[0]));
        println!("{} [{}{kind}], {} resident elements\n", info.name, info.backend, data.len());
        println!("| Work | Peer | Its time | Ours | Speed-up | Goal |\n|---|---|--:|--:|--:|---|");
        for &work in works {
            let peers = match work.goal() {
                Goal::Beat(..) => {
                    let mut peers = lampshade::entries(&gpu, work, &data)?;
                    peers.extend(cubek::entries(&client, work, &data));
                    (work, peers)
                }
                Goal::Histograms(_) => {
                    let histogram = ours::entry(&gpu, Work::Histogram, &data)?;
                    (Work::Histogram, vec![Entry { configuration: "histogram".into(), ..histogram }])
                }
            };
            let (our_ms, peers) = race::run((work, ours::entry(&gpu, work, &data)?), peers, &data)?;
            for peer in peers {
                println!("{}", table_row(work, our_ms, &peer));
            }
        }
        println!();
    }
    Ok(())
}

fn table_row(work: Work, our_ms: f64, peer: &Standing) -> String {
    let (speed_up, slowdown) = (peer.median_ms / our_ms, our_ms / peer.median_ms);
    let verdict = |is_met: bool| if is_met { "met" } else { "missed" };
    let goal = match work.goal() {
        Goal::Beat(rival, goal) if rival == peer.crate_name => format!("{goal}×, {}", verdict(speed_up >= goal)),
        Goal::Beat(..) => String::new(),
        Goal::Histograms(most) => format!("{slowdown:.2}× its time, at most {most}×, {}", verdict(slowdown <= most)),
    };
    let Standing { crate_name, configuration, median_ms } = peer;
    let work = work.name();
    format!("| {work} | {crate_name}, {configuration} | {median_ms:.1} ms | {our_ms:.1} ms | {speed_up:.2}× | {goal} |")
}
