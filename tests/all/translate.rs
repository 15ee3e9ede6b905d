//! Every shipped shader translates for Vulkan, Metal and DirectX 12, and the list of them leaves out no file.

use naga::TypeInner;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use wgpu_reduce::unstable::{ShippedShader, shipped_shaders};

pub static SHADERS: LazyLock<Vec<ShippedShader>> = LazyLock::new(|| shipped_shaders().unwrap());

fn translate(source: &str) -> Result<(), Box<dyn Error>> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let capabilities = Capabilities::default() | Capabilities::SUBGROUP;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
    let info = info.map_err(|error| error.emit_to_string(source))?;

    // naga takes an alias for a type of its own, and then writes SPIR-V and HLSL that compilers reject.
    let mut used = module.clone();
    naga::compact::compact(&mut used, naga::compact::KeepUnused::No);
    let mut types = used.types.iter().map(|(_, ty)| ty).filter(|ty| !matches!(ty.inner, TypeInner::Struct { .. }));
    if let Some(name) = types.find_map(|ty| ty.name.as_ref()) {
        return Err(format!("the alias {name} was not written out").into());
    }
    // Metal's compiler has moved a plain load of such a variable ahead of its barrier.
    let shared = used.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::WorkGroup);
    let is_plain = |ty: &TypeInner| !matches!(ty, TypeInner::Atomic(_) | TypeInner::Array { .. });
    if let Some((_, global)) = shared.into_iter().find(|(_, global)| is_plain(&used.types[global.ty].inner)) {
        return Err(format!("{:?} should be broadcast through an atomic", global.name).into());
    }
    spv::write_vec(&module, &info, &spv::Options { lang_version: (1, 3), ..Default::default() }, None)?;

    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default())?;
    metal.entry_point_names.into_iter().next().ok_or("MSL has no entry point")??;

    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let direct = hlsl::Writer::new(String::new(), &options, &Default::default()).write(&module, &info, None)?;
    direct.entry_point_names.into_iter().next().ok_or("HLSL has no entry point")??;
    Ok(())
}

#[test]
fn every_shipped_shader_translates() {
    assert!(translate("@compute @workgroup_size(1) fn main() { let x: u32 = 1.5; }").is_err());
    let complaint = |shader: &ShippedShader| Some(format!("{}: {}", shader.name, translate(&shader.source).err()?));
    let complaints: Vec<String> = SHADERS.par_iter().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

fn files_in(directory: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Interfaces, which others stand behind.
const NEVER_SHIPPED: [&str; 3] = ["function.wgsl", "kernel.wgsl", "operator.wgsl"];

#[test]
fn the_shipped_shaders_reach_every_module() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let name_of = |path: PathBuf| path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
    let is_reached = |name: &String| SHADERS.iter().any(|shader| shader.source.contains(&format!("// ---- {name}")));
    let mut unreached: Vec<String> =
        files_in(&root).into_iter().map(name_of).filter(|name| !is_reached(name)).collect();
    unreached.sort();
    assert_eq!(unreached, NEVER_SHIPPED, "remove the module, or extend the list in src/unstable/shipped.rs");
}

/// The loop budget allows for these, and for no other.
#[test]
fn only_loops_over_the_words_of_a_wide_accumulator_stay_rolled() {
    let mut rolled = BTreeSet::new();
    for shader in SHADERS.iter() {
        for rest in shader.source.split("/* too long to unroll: ").skip(1) {
            rolled.insert((
                shader.name.starts_with("software") && shader.name.contains("exact-sum-f64"),
                rest.split(' ').next(),
            ));
        }
    }
    assert_eq!(rolled, BTreeSet::from([(true, Some("ACC_WORDS"))]));
}

#[test]
fn shaders_for_metal_share_the_zeroing_of_workgroup_memory() {
    let cleared: Vec<_> = SHADERS.iter().filter(|shader| shader.name.contains("cleared")).collect();
    let mut variables = 0;
    for shader in cleared {
        let module = naga::front::wgsl::parse_str(&shader.source).unwrap();
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
        let metal = |zero_initialize_workgroup_memory| {
            let options = msl::Options { lang_version: (2, 4), zero_initialize_workgroup_memory, ..Default::default() };
            msl::write_string(&module, &info, &options, &Default::default()).unwrap().0
        };
        let ours = metal(false);
        let is_serial = |text: &str| text.split_once("kernel void").unwrap().1.contains("== 0u) {");
        let clearing = ours.split_once("void wr_clearing_clear(").unwrap().1.split_once("\n}").unwrap().0;
        let body = clearing.split_once(") {").unwrap().1;
        for (_, global) in module.global_variables.iter().filter(|(_, g)| g.space == naga::AddressSpace::WorkGroup) {
            let name = global.name.as_deref().unwrap().trim_end_matches('_');
            assert!(body.contains(name) && body.contains("threadgroup_barrier"), "{name} of {}", shader.name);
            assert!(is_serial(&metal(true)) && !is_serial(&ours), "{}", shader.name);
            variables += 1;
        }
    }
    assert!(variables >= 10, "{variables}");
}
