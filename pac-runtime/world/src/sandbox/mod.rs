//! Has Linux refuse what could harm the machine. Landlock guards the contents of files, and seccomp
//! guards the rest. Both apply to one thread and its descendants, and neither needs privileges.
//!
//! This stops accidents, such as a drawn path. It is not meant to hold code that tries to get out.

mod landlock;
mod seccomp;
mod supervisor;

use landlock::Version;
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
    let version = landlock::version().map_err(|error| {
        format!(
            "it needs Landlock, which Linux has had since 5.13 unless it is turned off: {error}"
        )
    })?;
    enforce_with(version, writable)
}

/// Uses only what Landlock had in this `version`.
fn enforce_with(version: Version, writable: &[&Path]) -> Result<(), String> {
    let supervisor = supervisor::start(writable)
        .map_err(|error| format!("a thread could not be started: {error}"))?;
    let (on, unused): (libc::c_ulong, libc::c_ulong) = (1, 0);
    // SAFETY: this request takes no pointers. Both Landlock and seccomp ask for it.
    let status = unsafe { libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, unused, unused, unused) };
    checked(status.into()).map_err(|error| format!("`prctl` failed: {error}"))?;
    landlock::restrict(version, writable).map_err(|error| format!("Landlock failed: {error}"))?;
    let moves = if version.allows_moves() { &[] } else { supervisor::MOVES };
    match seccomp::restrict(version, &[supervisor::MODES_AND_TIMES, moves].concat()) {
        Ok(listener) => listener.into_iter().for_each(|it| _ = supervisor.send(it)),
        // A thread can have only one listener, and some containers have taken it. The sandbox holds without.
        Err(_) => {
            _ = seccomp::restrict(version, &[])
                .map_err(|error| format!("it needs seccomp filters: {error}"))?
        }
    }
    Ok(())
}

fn checked(status: libc::c_long) -> io::Result<libc::c_long> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) }
}

#[test]
fn the_first_landlock_moves_files_inside_the_sandbox_and_none_out_of_it() {
    use std::fs;
    if check().is_err() {
        return;
    }
    let [inside, outside] = [(); 2].map(|()| crate::Scratch::new(None).unwrap());
    let [inside, outside] = [inside.path(), outside.path()];
    fs::write(outside.join("kept"), "").unwrap();
    let work = || {
        enforce_with(Version(1), &[inside]).unwrap();
        fs::create_dir(inside.join("sub")).unwrap();
        fs::write(inside.join("a"), "text").unwrap();
        fs::rename(inside.join("a"), inside.join("sub/b")).unwrap();
        fs::hard_link(inside.join("sub/b"), inside.join("c")).unwrap();
        assert_eq!(fs::read(inside.join("c")).unwrap(), b"text");
        let missing = fs::rename(inside.join("a"), inside.join("sub/b"));
        assert_eq!(missing.unwrap_err().kind(), io::ErrorKind::NotFound);
        std::os::unix::fs::symlink(outside, inside.join("door")).unwrap();
        for folder in [outside.to_owned(), inside.join("door")] {
            assert!(fs::rename(inside.join("c"), folder.join("kept")).is_err());
            assert!(fs::rename(folder.join("kept"), inside.join("d")).is_err());
            assert!(fs::hard_link(folder.join("kept"), inside.join("d")).is_err());
        }
    };
    std::thread::scope(|scope| scope.spawn(work).join().unwrap());
}
