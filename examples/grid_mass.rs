//! Bins particles into the cells of a grid, and finds each cell's exact mass. The cell comes from a WGSL function, so
//! there is no buffer of keys, and the masses have the same bits in whatever order the particles lie.

use bytemuck::{Pod, Zeroable};
use wgpu_reduce::op::{Exact, Map, Sum, Wgsl};
use wgpu_reduce::{Context, Element, blocking::Gpu};

const PARTICLES: u32 = 200_000;
/// The cells along each side of the grid. A cell is one unit wide.
const SIDE: u32 = 32;
const CELLS: u32 = SIDE * SIDE;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    position: [f32; 2],
    mass: f32,
    padding: f32,
}

impl Element for Particle {}

const PARTICLE: &str = "struct Particle { position: vec2<f32>, mass: f32 }";
const MASS: &str = "fn map(particle: Particle) -> f32 { return particle.mass; }";
/// A key beyond the last cell leaves the particle out.
const CELL: &str = "fn key(particle: Particle) -> u32 {
    let cell = vec2<u32>(vec2<i32>(floor(particle.position)));
    return select(SIDE * SIDE, cell.y * SIDE + cell.x, all(cell < vec2(SIDE)));
}";

fn main() -> Result<(), wgpu_reduce::Error> {
    // This stands in for the application's own device and buffers.
    let gpu = Gpu::open()?;
    let mut particles: Vec<Particle> = (0..PARTICLES).map(spawn).collect();
    let (input, masses, escaped) = (gpu.upload(&particles)?, gpu.allocate(CELLS.into())?, gpu.allocate(1)?);

    let cell = Wgsl::new("cell", format!("const SIDE = {SIDE}u; {PARTICLE} {CELL}"));
    let mass = Map::<f32, _>::new(Wgsl::new("mass", [PARTICLE, MASS].concat()), Exact(Sum));
    let deposit = Context::new(gpu.device()).reduce_bins_by::<Particle, _>(cell, mass).compile()?;
    let deposit = deposit.left_out(&escaped).bind(&input, CELLS, &masses)?;

    let (exact_masses, outside) = deposit_on_cpu(&particles);
    for _ in 0..2 {
        gpu.queue().write_buffer(input.buffer(), 0, bytemuck::cast_slice(&particles));
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        deposit.record(&mut encoder.begin_compute_pass(&Default::default()));
        gpu.queue().submit([encoder.finish()]);

        assert_eq!(gpu.read(&masses)?, exact_masses);
        assert_eq!(gpu.read(&escaped)?, [outside]);
        particles.reverse();
    }
    println!("all {CELLS} masses are exact, in either order of {PARTICLES} particles; {outside} lie outside the grid");
    Ok(())
}

/// A spiral that reaches past the grid's sides. Masses run from 2⁻²⁰ to 2²⁰, so a plain `f32` sum would lose the dust.
fn spawn(index: u32) -> Particle {
    let radius = 0.6 * SIDE as f32 * index as f32 / PARTICLES as f32;
    let (sin, cos) = (2.4 * index as f32).sin_cos();
    let mass = (index.wrapping_mul(0x9e37_79b9) as f32 / u32::MAX as f32 * 40.0 - 20.0).exp2();
    Particle { position: [cos, sin].map(|along| SIDE as f32 / 2.0 + radius * along), mass, padding: 0.0 }
}

/// Each cell's mass, summed in integers and rounded once, and the number of particles in no cell.
fn deposit_on_cpu(particles: &[Particle]) -> (Vec<f32>, u32) {
    /// Every mass is a whole multiple of this.
    const UNIT: f32 = 1.0 / (1u64 << 44) as f32;
    let (mut units, mut outside) = (vec![0u128; CELLS as usize], 0);
    for &Particle { position: [x, y], mass, .. } in particles {
        if [x, y].iter().all(|along| (0.0..SIDE as f32).contains(along)) {
            units[(y as u32 * SIDE + x as u32) as usize] += (mass / UNIT) as u128;
        } else {
            outside += 1;
        }
    }
    (units.into_iter().map(|sum| sum as f32 * UNIT).collect(), outside)
}
