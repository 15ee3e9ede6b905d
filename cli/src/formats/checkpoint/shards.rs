//! A checkpoint in several .safetensors files, which an index such as `model.safetensors.index.json` names.

use super::safetensors;
use super::tensors::{Checkpoint, Storage, quoted};
use crate::failure::{Failure, Result, refuse};
use crate::input::window::{self, Shared};
use serde_json::value::RawValue;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MAX_INDEX: u64 = 64 << 20;

/// An index is known by its name. A pipe cannot be one, since the shards are looked up in its folder.
pub fn is_index(path: &Path) -> bool {
    path.as_os_str().to_string_lossy().to_lowercase().ends_with(".index.json")
}

/// The shards of the index at `path`. Any other file has none.
pub fn paths(path: &Path) -> Vec<PathBuf> {
    let index = (is_index(path) && path.is_file()).then(|| read_index(path).ok()).flatten().unwrap_or_default();
    BTreeSet::from_iter(index.values()).into_iter().map(|shard| path.with_file_name(shard)).collect()
}

/// The tensors are those of each shard in turn. No shard stays open, since there may be hundreds.
pub fn open(name: String, path: &Path, file: Shared) -> Result<Checkpoint> {
    let (index, mut tensors, mut found) = (read_index(path)?, Vec::new(), HashSet::new());
    for shard in BTreeSet::from_iter(index.values()) {
        let place: Rc<Path> = path.with_file_name(shard).into();
        let held = match place.metadata().ok().filter(|about| about.is_file()) {
            Some(about) => window::open(&place).and_then(|file| safetensors::open(String::new(), file, about.len())),
            None => Err(Failure::Usage("it is not beside the index; download all the shards into one folder".into())),
        };
        for mut tensor in held.map_err(|failure| failure.in_file(&format!("shard {}", quoted(shard))))?.tensors {
            // The index says which copy of a tensor counts.
            if index.get(&tensor.name).is_some_and(|home| home != shard) {
                continue;
            } else if !found.insert(tensor.name.clone()) {
                refuse!("two shards hold the tensor {}, which the index lacks; save it again", quoted(&tensor.name));
            }
            if let Storage::Plain(bytes) = tensor.storage {
                tensor.storage = Storage::Shard(place.clone(), bytes);
            }
            tensors.push(tensor);
        }
    }
    if let Some((lost, shard)) = index.iter().find(|(tensor, _)| !found.contains(*tensor)) {
        refuse!("shard {} lacks the tensor {}; download the checkpoint again", quoted(shard), quoted(lost));
    }
    Ok(Checkpoint { name, file, tensors })
}

/// Each tensor's shard, whose name is that of a file and no path.
fn read_index(path: &Path) -> Result<BTreeMap<String, String>> {
    let mut text = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_INDEX + 1).read_to_end(&mut text)).map_err(Failure::reading)?;
    if text.len() as u64 > MAX_INDEX {
        refuse!("it is over the limit of 64 MiB for an index; name one of its shards");
    }
    let members: Option<BTreeMap<String, &RawValue>> = serde_json::from_slice(&text).ok();
    let index = members.and_then(|members| serde_json::from_str(members.get("weight_map")?.get()).ok());
    let Some::<BTreeMap<String, String>>(index) = index else {
        refuse!("it has no \"weight_map\" from tensors to shards; download it again, or name one of its shards")
    };
    let is_path = |shard: &&String| shard.contains(['/', '\\', ':']) || matches!(shard.as_str(), "" | "." | "..");
    if let Some(shard) = index.values().find(is_path) {
        refuse!("the shard {} is not a file's name in the index's own folder; name a shard itself", quoted(shard));
    }
    Ok(index)
}
