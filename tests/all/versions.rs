//! wgpu 30 runs the same kernels as wgpu 31, and beside it in one program.

use crate::probes::{HASH, hash_of, hash_prefixes, tree};
use crate::support::{Random, assert_same, gpu};
use std::sync::LazyLock;
use wgpu_reduce::op::{Max, Product, Sum};
use wgpu_reduce::verify::Suite;
use wgpu_reduce::wgpu_30::{self, wgpu};

mod waits {
    crate::waits::on_a_shared_queue!(wgpu_30);
}

static OLDER: LazyLock<wgpu_30::blocking::Gpu> =
    LazyLock::new(|| wgpu_30::blocking::Gpu::open().unwrap_or_else(|error| panic!("{error}")));

#[test]
fn the_crate_root_stays_on_wgpu_31() {
    use std::any::TypeId;
    assert_eq!(TypeId::of::<wgpu_reduce::Context>(), TypeId::of::<wgpu_reduce::wgpu_31::Context>());
    assert_ne!(TypeId::of::<wgpu_reduce::wgpu::Device>(), TypeId::of::<wgpu::Device>());
}

#[test]
fn wgpu_30_passes_the_conformance_checks_with_the_digests_of_wgpu_31() {
    let suite = Suite::quick();
    let (older, newer) = (OLDER.verify(&suite, |_| ()).unwrap(), gpu().verify(&suite, |_| ()).unwrap());
    for (older, newer) in older.outcomes().iter().zip(newer.outcomes()) {
        assert_eq!((older.failure(), older.skipped()), (None, newer.skipped()), "{}", older.name());
    }
    assert_eq!([older.exact_digest(), older.fixed_tree_digest()], [newer.exact_digest(), newer.fixed_tree_digest()]);
}

#[test]
fn an_application_on_wgpu_30_embeds_a_scan() {
    let (device, values) = (OLDER.device(), Random(30).words(5000));
    let (input, output) = (OLDER.upload(&values).unwrap(), OLDER.allocate(5000).unwrap());
    let scan = wgpu_30::Context::new(device).scan::<u32, _>(HASH).compile().unwrap();
    let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
    scan.bind(input, &output).unwrap().record(&mut encoder.begin_compute_pass(&Default::default()));
    OLDER.queue().submit([encoder.finish()]);
    assert_same(&OLDER.read(output).unwrap(), &hash_prefixes(&values, None)[1..], "wgpu 30");
}

#[test]
fn wgpu_30_computes_in_f64_where_the_device_can() {
    let values: Vec<f64> = Random(31).floats(70_001).into_iter().map(|x| 1.0 + f64::from(x) / 3e6).collect();
    assert_eq!(OLDER.reduce(Sum, &values).ok(), tree(&values, |a, b| a + b));
    assert_eq!(OLDER.reduce(Max, &values).ok(), values.iter().copied().reduce(f64::max));

    let has_f64 = OLDER.device().features().contains(wgpu::Features::SHADER_F64 | wgpu::Features::SHADER_INT64);
    match OLDER.reduce(Product, &values) {
        Ok(product) => assert_eq!((has_f64, Some(product)), (true, tree(&values, |a, b| a * b))),
        Err(error) => assert!(!has_f64 && matches!(error, wgpu_reduce::Error::Unsupported(_)), "{error}"),
    }
}

#[test]
fn a_state_passes_from_one_version_to_the_other() {
    let values = Random(32).words(9000);
    let older = OLDER.context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
    let mut tail = OLDER.reduce_stream_at(&older, 777).unwrap();
    tail.feed(&values[777..]).unwrap();

    let newer = gpu().context().reduce::<u32, _>(HASH).compile_lazily().unwrap();
    let mut whole = gpu().reduce_stream(&newer).unwrap();
    whole.feed(&values[..777]).unwrap();
    whole.merge(&tail.state().unwrap()).unwrap();
    assert_eq!(whole.finish().unwrap(), hash_of(&values));
}
