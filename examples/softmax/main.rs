//! The workgroup reduce inside a shader of your own: a softmax that finds each row's maximum and sum without
//! leaving its one dispatch.

use wgpu_reduce::op::{Max, Sum};
use wgpu_reduce::{Context, blocking::Gpu, wgpu};

/// As in softmax.wgsl.
const WORKGROUP_SIZE: u32 = 128;
const ROWS: u32 = 500;
const WIDTH: u32 = 100;

fn main() -> Result<(), wgpu_reduce::Error> {
    // This stands in for the application's own device and buffers.
    let gpu = Gpu::open()?;
    let device = gpu.device();
    // Scores this large would overflow `exp` unless each row's maximum were taken off first.
    let scores: Vec<f32> = (0..ROWS * WIDTH).map(|i| (i / WIDTH) as f32 + (i * 37 % 101) as f32 / 10.0).collect();
    let (width, matrix) = (gpu.upload(&[WIDTH])?, gpu.upload(&scores)?);

    let context = Context::new(device);
    let source = context.workgroup_wgsl::<f32, _>(Max, "peak", WORKGROUP_SIZE, include_str!("softmax.wgsl"))?;
    let source = context.workgroup_wgsl::<f32, _>(Sum, "total", WORKGROUP_SIZE, &source)?;

    let label = Some("softmax");
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[
            wgpu::BindGroupEntry { binding: 0, resource: width.buffer().as_entire_binding() },
            wgpu::BindGroupEntry { binding: 1, resource: matrix.buffer().as_entire_binding() },
        ],
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bind_group, &[]);
    pass.dispatch_workgroups(ROWS, 1, 1);
    drop(pass);
    gpu.queue().submit([encoder.finish()]);

    let probabilities = gpu.read(&matrix)?;
    for (row, got) in scores.chunks(WIDTH as usize).zip(probabilities.chunks(WIDTH as usize)) {
        let total: f64 = row.iter().map(|&score| f64::from(score).exp()).sum();
        for (&score, &got) in row.iter().zip(got) {
            let expected = f64::from(score).exp() / total;
            assert!((f64::from(got) / expected - 1.0).abs() < 1e-4, "{got} should be {expected}");
        }
    }
    println!("the softmax of {ROWS} rows of {WIDTH} agrees with f64 on the CPU");
    Ok(())
}
