//! Tunings and their files, pipeline caches, and releasing what was compiled.

use crate::key_data::{picked, stable_order};
use crate::probes::{HASH, hash_of, running};
use crate::support::{Random, assert_same, gpu};
use serde_json::{Value, json};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Sum, Wgsl};
use wgpu_reduce::quantile::Rounded;
use wgpu_reduce::{Error, Options, Order, Profile, Tuning};

/// These files may never change.
const STORED: [&str; 2] = [include_str!("stored/tuning.v1.json"), include_str!("stored/tuning.v2.json")];

fn own_file() -> Value {
    as_own(STORED[1])
}

/// A stored file as if this release had written it on this adapter.
fn as_own(stored: &str) -> Value {
    let (mut file, info) = (serde_json::from_str::<Value>(stored).unwrap(), gpu().device().adapter_info());
    file["adapter"] = format!("{} [{}]", info.name, info.backend).into();
    file["release"] = env!("CARGO_PKG_VERSION").into();
    file
}

fn tuned(file: &Value, profile: Profile) -> Gpu {
    gpu().with_options(&Options::new().profile(profile).tuning(&Tuning::from_json(&file.to_string()).unwrap()))
}

fn tile(gpu: &Gpu) -> u64 {
    gpu.context().reduce::<f32, _>(Sum).compile_lazily().unwrap().tiles()[0]
}

#[test]
fn a_stored_tuning_opens_whole() {
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    for stored in STORED {
        for text in [stored.into(), format!("\u{feff}{}", stored.replace('\n', "\r\n"))] {
            assert_eq!(parsed(Tuning::from_json(&text).unwrap().to_json().as_str()), parsed(stored));
        }
        let gpu = tuned(&as_own(stored), Profile::Hardware);
        assert!(gpu.context().is_tuned());
        assert_eq!(tile(&gpu), 128 * 16);
    }
}

#[test]
fn a_tuning_from_elsewhere_is_passed_over() {
    let usual = tile(&gpu().with_options(&Options::new().profile(Profile::Hardware)));
    for (field, value) in
        [("adapter", json!("Another GPU [metal]")), ("release", json!("0.0.1")), ("version", json!(3))]
    {
        let mut file = own_file();
        file[field] = value;
        let gpu = tuned(&file, Profile::Hardware);
        assert_eq!((gpu.context().is_tuned(), tile(&gpu)), (false, usual), "{field}");
    }
    assert!(!tuned(&own_file(), Profile::Software).context().is_tuned());
}

#[test]
fn a_damaged_tuning_is_an_error() {
    let whole = own_file().to_string();
    let mut texts: Vec<String> = (0..whole.len()).map(|len| whole[..len].into()).collect();
    texts.extend(["[]", "{}", "3", r#"{"format": "other", "version": 2, "release": "9"}"#].map(String::from));
    for value in [json!(0), json!(3), json!(1 << 20), json!(-128), json!("128"), json!(null)] {
        let mut file = own_file();
        file["values"]["scan-workgroup"] = value;
        texts.push(file.to_string());
    }
    for text in texts {
        let refusal = Tuning::from_json(&text);
        assert!(matches!(&refusal, Err(Error::Invalid(why)) if why.contains("tune again")), "{text}: {refusal:?}");
    }
}

/// Between them, these and the tables' own are every value that a file may hold.
#[test]
fn no_tuning_changes_a_result() {
    let knobs = [
        "reduce-workgroup",
        "reduce-run",
        "last-block",
        "order-free-run",
        "look-back",
        "scan-workgroup",
        "scan-run",
        "select-workgroup",
        "select-run",
        "segment-run",
        "sort-keys",
        "bin-copies",
        "counting-groups",
    ];
    let (words, floats) = (Random(60).words(300_007), Random(61).floats(300_007));
    let sums: Vec<u32> = running(&floats, |a, b| a + b).into_iter().map(f32::to_bits).collect();
    let odd: Vec<u32> = words.iter().copied().filter(|word| word % 2 == 1).collect();
    let (few, offsets) = (&words[..40_000], [0, 3, 700, 701, 40_000]);
    let (sorted, hashes) = (picked(few, &stable_order(few, false)), offsets.windows(2));
    let hashes: Vec<u32> = hashes.map(|ends| hash_of(&few[ends[0] as usize..ends[1] as usize])).collect();
    let (bins, mut sums_by_bin): (Vec<u32>, _) = (few.iter().map(|word| word % 7).collect(), [0u32; 7]);
    few.iter().for_each(|&word| sums_by_bin[word as usize % 7] = sums_by_bin[word as usize % 7].wrapping_add(word));
    for (profile, values) in [
        (Profile::Hardware, [128, 16, 1, 64, 1, 512, 32, 128, 8, 4, 10, 2, 256]),
        (Profile::Hardware, [512, 32, 0, 128, 0, 128, 8, 128, 16, 8, 7, 1, 2048]),
        (Profile::Software, [16, 4096, 0, 2048, 0, 64, 512, 16, 256, 128, 8192, 1, 256]),
        (Profile::Software, [64, 1024, 0, 8192, 0, 16, 4096, 64, 512, 512, 4096, 1, 16]),
    ] {
        let mut file = own_file();
        file["profile"] = profile.name().into();
        knobs.iter().zip(values).for_each(|(&knob, value)| file["values"][knob] = value.into());
        let gpu = tuned(&file, profile);
        assert!(gpu.context().is_tuned());
        assert_eq!(gpu.reduce(HASH, &words).unwrap(), hash_of(&words), "{file}");
        assert_eq!(gpu.reduce(Sum, &words).unwrap(), words.iter().copied().fold(0, u32::wrapping_add), "{file}");
        assert_same(bytemuck::cast_slice(&gpu.scan(Sum, &floats).unwrap()), &sums, &file);
        let keep = Wgsl::new("odd", "fn keep(x: u32) -> bool { return x % 2u == 1u; }");
        assert_same(&gpu.select(keep, &words).unwrap(), &odd, &file);
        assert_same(&gpu.reduce_segments(HASH, few, &offsets).unwrap(), &hashes, &file);
        assert_same(&gpu.sort(few, Order::Ascending).unwrap(), &sorted, &file);
        assert_same(&gpu.reduce_bins(Sum, few, &bins, 7).unwrap().results, &sums_by_bin, &file);
        assert_eq!(gpu.quantiles(Rounded::Lower, few, &[0.5]).unwrap(), [sorted[19_999]], "{file}");
    }
}

#[test]
fn what_is_released_compiles_again_and_plans_go_on() {
    let gpu = Gpu::from_device(gpu().device(), gpu().queue());
    let (input, output) = (gpu.upload(&[3u32, 1, 7]).unwrap(), gpu.allocate(1).unwrap());
    let reduce = gpu.context().reduce::<u32, _>(Sum).compile_lazily().unwrap();
    let plan = reduce.bind(&input, &output).unwrap();
    assert!(gpu.context().pipeline_count() > 0);
    gpu.context().release_compiled();
    assert_eq!(gpu.context().pipeline_count(), 0);
    for (plan, sum) in [(plan, 11), (reduce.bind(input.len(2), &output).unwrap(), 4)] {
        gpu.run(&plan).unwrap();
        assert_eq!(gpu.read(&output).unwrap(), [sum]);
    }
}

#[test]
fn pipelines_go_through_the_applications_cache() {
    use wgpu_reduce::wgpu;
    let gpu = Gpu::from_device(gpu().device(), gpu().queue());
    let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: None, fallback: true };
    // Where the device has no caches, wgpu makes an invalid one.
    let scope = gpu.device().push_error_scope(wgpu::ErrorFilter::Validation);
    // SAFETY: there is no data that could be another device's.
    let cache = unsafe { gpu.device().create_pipeline_cache(&descriptor) };
    let is_valid = pollster::block_on(scope.pop()).is_none();
    assert_eq!(gpu.with_pipeline_cache(&cache).reduce(Sum, &[3u32, 1, 7]).ok(), is_valid.then_some(11));

    // Only a cache that is really passed on can be found to be another device's.
    let other = Gpu::open().unwrap().with_pipeline_cache(&cache);
    assert!(other.reduce(Sum, &[3u32, 1, 7]).is_err());
}
