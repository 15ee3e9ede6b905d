//! Runs a reduce inside Bevy's renderer, on Bevy's device and with no window, and reads the result back.

use bevy::prelude::*;
use bevy::render::render_resource::{BufferInitDescriptor, BufferUsages};
use bevy::render::renderer::{FlushCommands, RenderContext, RenderDevice, RenderGraph, RenderGraphSystems};
use bevy::render::{RenderApp, RenderStartup};
use bevy::window::ExitCondition;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};
use wgpu_reduce::op::MinMax;
use wgpu_reduce::{Context, Plan, Readback, Slice};

/// The least x, y and z of the points, and then the greatest.
type Corners = [[f32; 3]; 2];

#[derive(Resource)]
struct Bounding {
    plan: Plan,
    readback: Mutex<Readback<Corners>>,
}

/// Carries results from the render world to the program.
#[derive(Resource)]
struct Results(mpsc::Sender<Corners>);

fn points() -> Vec<[f32; 3]> {
    (0..100_000).map(|i| [i as f32, (i % 777) as f32 - 300.0, -0.5 * i as f32]).collect()
}

fn prepare(mut commands: Commands, device: Res<RenderDevice>) -> Result {
    let create = |contents: &[u8]| {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        device.create_buffer_with_data(&BufferInitDescriptor { label: None, contents, usage })
    };
    let (points, corners) = (create(bytemuck::cast_slice(&points())), create(&[0; size_of::<Corners>()]));
    let context = Context::new(device.wgpu_device());
    let plan = context.reduce::<[f32; 3], _>(MinMax).compile()?.bind(&*points, &*corners)?;
    let readback = Readback::new(&context, Slice::new(&corners), 3)?.into();
    commands.insert_resource(Bounding { plan, readback });
    Ok(())
}

fn record(mut render: RenderContext, mut bounding: ResMut<Bounding>, results: Res<Results>) -> Result {
    let encoder = render.command_encoder();
    bounding.plan.record(&mut encoder.begin_compute_pass(&default()));
    let readback = bounding.readback.get_mut().expect("no system has panicked");
    readback.record(encoder);
    while let Some(snapshot) = readback.try_take()? {
        results.0.send(snapshot.values[0])?;
    }
    Ok(())
}

/// Bevy's core pipeline does this in an application that draws.
fn submit(mut commands: FlushCommands) {
    commands.flush();
}

fn main() {
    let (mut app, (sender, results)) = (App::new(), mpsc::channel());
    app.add_plugins(DefaultPlugins.set(WindowPlugin {
        primary_window: None,
        exit_condition: ExitCondition::DontExit,
        ..default()
    }));
    app.sub_app_mut(RenderApp).insert_resource(Results(sender)).add_systems(RenderStartup, prepare).add_systems(
        RenderGraph,
        (record.in_set(RenderGraphSystems::Render), submit.in_set(RenderGraphSystems::Submit)),
    );
    app.finish();
    app.cleanup();

    let start = Instant::now();
    let corners = loop {
        app.update();
        if let Ok(corners) = results.try_recv() {
            break corners;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "no result came back");
    };
    assert_eq!(corners, [[0.0, -300.0, -49_999.5], [99_999.0, 476.0, 0.0]]);
    println!("in Bevy's renderer, the points lie within {corners:?}");
}
