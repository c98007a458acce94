//! Has Linux refuse what could harm the machine. Landlock guards the contents of files, and seccomp
//! guards the rest. Both apply to one thread and its descendants, and neither needs privileges.
//!
//! This stops accidents, such as a drawn path. It is not meant to hold code that tries to get out.

mod landlock;
mod seccomp;

use std::io;
use std::path::Path;
use std::sync::OnceLock;

/// Tries it on a thread of its own, once.
pub fn check() -> Result<(), String> {
    static RESULT: OnceLock<Result<(), String>> = OnceLock::new();
    let attempt = || {
        let thread = std::thread::Builder::new().spawn(|| enforce(&[]));
        thread.map_err(|error| error.to_string())?.join().unwrap_or(Err("it panicked".to_owned()))
    };
    RESULT.get_or_init(attempt).clone()
}

/// From now on, this thread can write only to `writable`, which are folders or files.
pub fn enforce(writable: &[&Path]) -> Result<(), String> {
    let (on, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
    // SAFETY: this request takes no pointers. Both Landlock and seccomp ask for it.
    let status = unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, unused, unused, unused) };
    checked(status.into()).map_err(|error| format!("`prctl` failed: {error}"))?;
    landlock::restrict(writable).map_err(|error| {
        format!("it needs Landlock, which Linux has had since 5.13 unless it is turned off: {error}")
    })?;
    seccomp::restrict().map_err(|error| format!("it needs seccomp filters: {error}"))
}

fn checked(status: libc::c_long) -> io::Result<libc::c_long> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) }
}
