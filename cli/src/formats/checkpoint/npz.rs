//! NumPy's .npz format: a zip archive of .npy files.

use super::member::Member;
use super::tensors::{Checkpoint, Storage, Tensor, in_tensor};
use crate::dtype::Dtype;
use crate::failure::{Failure, Result, refuse};
use crate::formats::array::Array;
use crate::input::window::{Shared, Window};
use std::io::{BufReader, Read};
use zip::ZipArchive;
use zip::result::ZipError;

const MAX_MEMBERS: u64 = 1 << 18;
/// The bytes that all the .npy headers may take: so many, and so many more for each member. Parsing them is slow.
const MAX_HEADERS: (u64, u64) = (2 << 20, 512);

pub fn is_start(start: &[u8]) -> bool {
    // The second is an archive with no members.
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

/// `asked` is the type that the user named, if any. Every header is read, so that damage shows before any work.
pub fn open(name: String, file: Shared, size: u64, asked: Option<Dtype>) -> Result<Checkpoint> {
    check_member_count(&file, size)?;
    let members = list(&file)?;
    if !members.is_empty() && members.iter().all(|(_, member)| member.is_none()) {
        refuse!(
            "this is an archive with no .npy files (.xlsx, .pt or .zip); export it as .npz, .safetensors, .npy or text"
        );
    }
    let (most, mut headers) = (MAX_HEADERS.0 + MAX_HEADERS.1 * members.len() as u64, 0);
    let tensor = |(name, member): (String, Option<Member>)| {
        let Some(mut member) = member else { return Ok(other_file(name)) };
        let array = member.read_header(&file, asked).map_err(in_tensor(&name))?;
        headers += member.header_size;
        if headers > most {
            refuse!("its members' headers unpack to over the limit of {most} bytes; save it again with numpy.savez");
        }
        Ok(Tensor { name, array, storage: Storage::Member(member) })
    };
    Ok(Checkpoint { name, tensors: members.into_iter().map(tensor).collect::<Result<_>>()?, file })
}

/// `zip` makes room for as many members as a zip64 archive claims, before it has read any.
fn check_member_count(file: &Shared, size: u64) -> Result<()> {
    // The zip64 end record, its locator and the plain end record.
    let mut end = [0; 56 + 20 + 22];
    let Some(start) = size.checked_sub(end.len() as u64) else { return Ok(()) };
    Window::new(file, start..size).read_exact(&mut end).map_err(Failure::reading)?;
    let count = u64::from_le(bytemuck::pod_read_unaligned(&end[32..40]));
    if end.starts_with(b"PK\x06\x06") && count > MAX_MEMBERS {
        refuse!("it claims {count} members, over the limit of {MAX_MEMBERS}; save fewer arrays to a file");
    }
    Ok(())
}

/// Each array's name and place, and the name of each other file.
fn list(file: &Shared) -> Result<Vec<(String, Option<Member>)>> {
    let damaged = |error: ZipError| {
        Failure::Usage(format!("this is not a whole .npz archive ({error}); copy or download it again"))
    };
    let mut file = file.borrow_mut();
    let mut archive = ZipArchive::new(BufReader::with_capacity(1 << 10, &mut *file)).map_err(damaged)?;
    if archive.has_duplicate_names() {
        refuse!("two of its members have one name; save it again with numpy.savez");
    }
    let (mut members, directory_start) = (Vec::new(), archive.central_directory_start());
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        let name = entry.name().map_err(damaged)?.into_owned();
        match name.rsplit_once('.') {
            // macOS adds files of its own under the names of those that it packs.
            _ if entry.is_dir() || name.starts_with("__MACOSX/") => {}
            Some((stem, extension)) if extension.eq_ignore_ascii_case("npy") => {
                members.push((stem.into(), Some(Member::of(&entry, directory_start).map_err(in_tensor(stem))?)));
            }
            _ => members.push((name, None)),
        }
    }
    if archive.has_overlapping_files().map_err(damaged)? {
        refuse!("its members overlap, as a zip bomb's do; save it again with numpy.savez");
    }
    Ok(members)
}

fn other_file(name: String) -> Tensor {
    let dtype = Err("it is not a .npy file; save it as an array".into());
    let array = Array { dtype, strings: None, shape: Vec::new(), big_endian: false, fortran_order: false };
    Tensor { name, array, storage: Storage::Other }
}
