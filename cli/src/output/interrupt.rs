//! Removes unfinished files when a signal ends the program, which runs no destructors.

use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::NamedTempFile;

/// Every draft so far. Those that are finished no longer have these names.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Creates a temporary file that Ctrl-C and its like will remove.
pub fn removable(create: impl FnOnce() -> io::Result<NamedTempFile>) -> io::Result<NamedTempFile> {
    let mut drafts = drafts();
    if drafts.is_empty() {
        watch()?;
    }
    let file = create()?;
    drafts.push(file.path().into());
    Ok(file)
}

/// For a thread that cannot go on. It may be the one that holds the lock, so that is not waited for.
pub fn exit_without_drafts(code: i32) -> ! {
    DRAFTS.try_lock().iter().flat_map(|drafts| drafts.iter()).for_each(|path| drop(std::fs::remove_file(path)));
    std::process::exit(code)
}

fn remove_drafts_and(end: impl FnOnce()) {
    // The lock is held to the end, so that no further draft appears.
    let drafts = drafts();
    for path in drafts.iter() {
        let _ = std::fs::remove_file(path);
    }
    end();
}

#[cfg(unix)]
fn watch() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    // What `nohup` or a shell has made the program ignore stays ignored.
    let is_heeded = |&signal: &i32| {
        // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) != 0 || action.sa_sigaction != libc::SIG_IGN
        }
    };
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT].into_iter().filter(is_heeded))?;
    let wait = move || {
        for signal in signals.forever() {
            // Dying of the signal itself is what stops a shell's loop too.
            remove_drafts_and(|| drop(signal_hook::low_level::emulate_default_handler(signal)));
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

#[cfg(windows)]
fn watch() -> io::Result<()> {
    const STATUS_CONTROL_C_EXIT: i32 = 0xC000_013A_u32.cast_signed();
    ctrlc::set_handler(|| remove_drafts_and(|| std::process::exit(STATUS_CONTROL_C_EXIT))).map_err(io::Error::other)
}
