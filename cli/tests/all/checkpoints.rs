//! .safetensors and .npz files as the input of the other commands, and those that must be refused.

use crate::support::Sandbox;
use crate::tensor_files::{f32s, npy, safetensors, with_header, zip};

fn model() -> Vec<u8> {
    safetensors(&[
        ("w", "F32", &[2, 3], &f32s(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.5])),
        ("half", "BF16", &[2], &[0xc0, 0x3f, 0x40, 0xc0]),
        ("mask", "BOOL", &[3], &[1, 0, 1]),
        ("step", "I64", &[], &(-7i64).to_le_bytes()),
        ("none", "F16", &[0, 4], &[]),
        ("keys", "U8", &[6], &[9, 9, 4, 4, 9, 4]),
        ("tiny", "F8_E4M3", &[2], &[1, 2]),
    ])
}

#[test]
fn a_tensor_is_read_by_name_from_a_file_of_any_name_or_a_pipe() {
    let sandbox = Sandbox::new();
    for name in ["m.SafeTensors", "m.bin", "m"] {
        sandbox.write(name, model());
        assert_eq!(sandbox.run(&format!("sum {name} --tensor w --axis 0 --cpu"), "").values(), "5.0 7.0 9.5");
    }
    for (tensor, sum) in [("half", "-1.5"), ("mask", "2"), ("step", "-7"), ("none", "0.0")] {
        assert_eq!(sandbox.run(&format!("sum --tensor {tensor} --cpu"), model()).values(), sum);
    }
    assert_eq!(sandbox.run("max --cpu", safetensors(&[("only", "I8", &[2], &[255, 253])])).values(), "-1");
    assert_eq!(sandbox.run("sum m --tensor w --by-file m --index-tensor keys --cpu", "").rows(), "4:13.5 9:8.0");
}

#[test]
fn a_signature_outranks_the_name_and_raw_outranks_both() {
    let sandbox = Sandbox::new();
    let ones = safetensors(&[("w", "F32", &[100], &f32s(&[1.0; 100]))]);
    let packed = zip(&[("w.npy", npy("<f4", false, "(100,)", &f32s(&[1.0; 100])))], false, false);
    for (name, bytes) in [("model.bin", &ones), ("model.raw", &packed), ("model.safetensors", &ones)] {
        sandbox.write(name, bytes);
        assert_eq!(sandbox.run(&format!("sum {name} --dtype f32 --cpu"), "").values(), "100.0");
        let sum: u64 = bytes.iter().map(|&byte| u64::from(byte)).sum();
        assert_eq!(sandbox.run(&format!("sum {name} --raw --dtype u8 --cpu"), "").values(), sum.to_string());
    }
    for bytes in [&ones[..ones.len() - 4], b"GGUF\x03\0\0\0"] {
        sandbox.write("model.bin", bytes);
        sandbox.run("sum model.bin --dtype f32 --cpu", "").assert_fails(2, "add --raw");
    }
    // 123 is a brace.
    sandbox.write("values.bin", [5i64, 123].map(i64::to_le_bytes).concat());
    assert_eq!(sandbox.run("sum values.bin --dtype i64 --cpu", "").values(), "128");
}

#[test]
fn shards_make_one_checkpoint_and_stay_in_their_folder() {
    let (sandbox, index) = (Sandbox::new(), "m/model.safetensors.index.json");
    std::fs::create_dir(sandbox.path("m")).unwrap();
    let tensor = |name, value: &'static [u8]| (name, "U8", &[2u64][..], value);
    sandbox.write("m/1.safetensors", safetensors(&[tensor("a", &[1, 2]), tensor("b", &[0, 0])]));
    for name in ["m/2.safetensors", "outside.safetensors"] {
        sandbox.write(name, safetensors(&[tensor("b", &[3, 4])]));
    }
    let write_index = |name: &str, shard: &str| {
        let map = serde_json::json!({"metadata": {}, "weight_map": {"a": "1.safetensors", name: shard}});
        sandbox.write(index, map.to_string());
    };
    write_index("b", "2.safetensors");
    assert_eq!(sandbox.run(&format!("sum {index} --tensor b --cpu"), "").values(), "7");
    let described = sandbox.run(&format!("describe {index} --json --cpu"), "").json();
    assert_eq!([&described["value"]["a"]["max"], &described["value"]["b"]["max"]], [2, 4]);
    sandbox.run(&format!("sum {index} --tensor b --cpu -o m/1.safetensors"), "").assert_fails(2, "would replace");
    let absolute = sandbox.path("outside.safetensors").display().to_string();
    for (name, shard, words) in [
        ("b", "../outside.safetensors", "own folder"),
        ("b", "..\\outside.safetensors", "own folder"),
        ("b", &absolute, "own folder"),
        ("b", "3.safetensors", "download all the shards"),
        ("c", "1.safetensors", r#"lacks the tensor "c""#),
    ] {
        write_index(name, shard);
        sandbox.run(&format!("describe {index} --cpu"), "").assert_fails(2, words);
    }
}

#[test]
fn a_wrong_choice_of_tensor_gets_the_names() {
    let sandbox = Sandbox::new();
    sandbox.write("m", model());
    for (arguments, words) in [
        ("sum m", r#"m: it holds 7 tensors; give --tensor one of "w", "half""#),
        ("sum m --tensor MAS", r#"no tensor "MAS"; give --tensor one of "mask""#),
        ("sum m --tensor tiny", r#"m: tensor "tiny": its type "F8_E4M3" is not supported"#),
        ("sum m --tensor w --dtype f64", "holds f32, not f64"),
        ("sum m --column w", "see --tensor"),
        ("sum m --tensor w --keys m", "give --index-tensor one of"),
        ("sum --tensor w", "--tensor does not apply"),
    ] {
        sandbox.run(&format!("{arguments} --cpu"), "1 2").assert_fails(2, words);
    }
}

#[test]
fn npz_members_are_read_however_they_are_packed_and_again_if_need_be() {
    // The squares of 0 to 100, out of order.
    let squares: Vec<u8> = (0..101i32).flat_map(|at| (at * 37 % 101).pow(2).to_be_bytes()).collect();
    let members = [
        ("squares.npy", npy(">i4", false, "(101,)", &squares)),
        ("deep/columns.npy", npy("|u1", true, "(2, 3)", &[1, 4, 2, 5, 3, 6])),
        ("half.npy", npy("|V2", false, "()", &[0xc0, 0x3f])),
    ];
    let sandbox = Sandbox::new();
    for (is_deflated, is_zip64) in [(false, false), (false, true), (true, false), (true, true)] {
        sandbox.write("a.NPZ", zip(&members, is_deflated, is_zip64));
        let run = |arguments: &str| sandbox.run(&format!("{arguments} a.NPZ --cpu"), "");
        assert_eq!(run("median --tensor squares --batch 10").values(), "2500.0");
        assert_eq!(run("histogram --tensor squares.npy --bins 2").rows(), "0.0:5000.0:71 5000.0:10000.0:30");
        assert_eq!(run("scan sum --tensor deep/columns").values(), "1 3 6 10 15 21");
        assert_eq!(run("sum --tensor half --dtype bf16").values(), "1.5");
    }
    assert_eq!(sandbox.run("min --cpu", zip(&members[1..2], true, false)).values(), "1");
}

#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], words: &str) {
    let sandbox = Sandbox::new();
    sandbox.write(name, bytes);
    let outcome = sandbox.run_capped(2048, &format!("describe {name} --cpu"));
    outcome.assert_fails(2, &format!("error: {name}: "));
    outcome.assert_fails(2, words);
}

#[test]
fn a_damaged_safetensors_file_is_refused_by_name() {
    let entry = |shape: &str, offsets: &str| format!(r#"{{"dtype":"F32","shape":{shape},"data_offsets":{offsets}}}"#);
    let one = |shape, offsets| with_header(&format!(r#"{{"w":{}}}"#, entry(shape, offsets)), &[0; 8]);
    let overlapping = format!(r#"{{"a":{},"b":{}}}"#, entry("[2]", "[0,8]"), entry("[1]", "[4,8]"));
    let sound = model();
    for (bytes, words) in [
        (vec![], "ends inside"),
        (sound[..40].to_vec(), "ends inside"),
        (sound[..sound.len() - 1].to_vec(), r#"tensor "tiny": it ends at byte"#),
        ([&sound[..], &[0]].concat(), "more bytes follow"),
        ([&u64::MAX.to_le_bytes()[..], b"{}"].concat(), "limit of 32 MiB"),
        (b"version 1\noid sha256:0\n".to_vec(), "git lfs pull"),
        (with_header(&"[".repeat(100_000), &[]), "not a JSON object"),
        (with_header(r#"{"w":3}"#, &[]), r#"tensor "w": it has no valid dtype"#),
        (with_header(&overlapping, &[0; 8]), r#"tensor "b" does not begin where"#),
        (one("[1000000000000]", "[0,4000000000000]"), "the file holds 8"),
        (one("[1000000000000]", "[0,8]"), "does not fit the 8 bytes"),
        (one("[4294967296,4294967296,0]", "[0,0]"), "too large"),
        (one("[2]", "[8,0]"), "no valid"),
    ] {
        assert_refused("bad.safetensors", &bytes, words);
    }
}

#[test]
fn a_damaged_npz_file_is_refused_by_name() {
    let find = |bytes: &[u8], mark: &[u8]| bytes.windows(mark.len()).rposition(|bytes| bytes == mark).unwrap();
    // Sets a field of the directory's last entry.
    let patched = |mut bytes: Vec<u8>, field: usize, value: usize| {
        let at = find(&bytes, b"PK\x01\x02") + field;
        bytes[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
        bytes
    };
    let (checksum, size, offset) = (16, 24, 42);
    let member = |shape: &str, len: usize| npy("|u1", false, shape, &vec![0; len]);
    let archive = |bytes: Vec<u8>, is_deflated| zip(&[("w.npy", bytes)], is_deflated, false);
    let sound = archive(member("(8,)", 8), false);
    let twins = zip(&[("a.npy", member("(8,)", 8)), ("b.npy", member("(8,)", 8))], true, false);

    // Noise keeps its declared size within what deflate could reach.
    let noise: Vec<u8> =
        (0..100_000u64).flat_map(|at| at.pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes()).collect();
    let reordered = |data: &[u8]| npy("|u1", true, "(20000, 20000)", data);
    let held_whole = patched(archive(reordered(&noise), true), size, reordered(&[]).len() + 400_000_000);
    let padded = {
        let header = format!("{:65000}", "{'descr': '|u1', 'fortran_order': False, 'shape': (0,), }");
        [b"\x93NUMPY\x01\0", &65_000u16.to_le_bytes()[..], header.as_bytes()].concat()
    };
    let names: Vec<String> = (0..40).map(|index| format!("{index}.npy")).collect();
    let wordy = zip(&Vec::from_iter(names.iter().map(|name| (&**name, padded.clone()))), true, false);
    let crowd = [&sound[..], b"PK\x06\x06", &[0; 28], &(1u64 << 30).to_le_bytes(), &[0; 58]].concat();
    for (bytes, words) in [
        (b"1 2 3".to_vec(), "does not begin as a .npz"),
        (sound[..sound.len() - 30].to_vec(), "not a whole .npz"),
        (zip(&[], false, false), "no tensors"),
        (zip(&[("sheet.xml", vec![1])], false, false), "no .npy files"),
        (archive(b"not an array".to_vec(), false), r#"tensor "w": it does not begin as a .npy"#),
        (archive(member("(1000000000000,)", 8), true), r#"tensor "w": its shape [1000000000000] needs"#),
        (archive(member("(4294967296, 4294967296)", 8), true), "too large"),
        (archive(member("(8,)", 1 << 20), true), "more bytes follow"),
        (patched(sound.clone(), checksum, 1), r#"tensor "w": cannot be read: its checksum"#),
        (patched(archive(member("(8,)", 8), true), size, 4_000_000_000), "more than the archive holds"),
        (patched(archive(member("(8,)", 1 << 20), true), size, member("(8,)", 8).len()), "cannot be read"),
        (patched(twins, offset, 0), "overlap"),
        (held_whole, "zip bomb"),
        (wordy, "headers unpack to over the limit"),
        (crowd, "over the limit"),
    ] {
        assert_refused("bad.npz", &bytes, words);
    }
}
