//! Makes the calls that should work inside the sandbox's folder, but that Landlock can't allow only there.
//!
//! Those change a file's mode or times; and, before Linux 5.19, rename or link it from one folder to another.
//! Seccomp hands them to a thread outside the sandbox, which checks their paths. See `man 2 seccomp_unotify`.

use super::checked;
use libc::{AT_FDCWD, c_long};
use std::ffi::{CStr, CString, OsStr};
use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};

pub const MOVES: &[c_long] = &[libc::SYS_renameat2, libc::SYS_linkat, RENAMEAT, RENAME, LINK];
pub const MODES_AND_TIMES: &[c_long] =
    &[libc::SYS_fchmodat, libc::SYS_fchmod, CHMOD, libc::SYS_utimensat];
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
/// AArch64 lacks these three, so there they get numbers that no call has.
const RENAME: c_long = if cfg!(target_arch = "x86_64") { 82 } else { 0x7fff };
const LINK: c_long = if cfg!(target_arch = "x86_64") { 86 } else { 0x7ffe };
const CHMOD: c_long = if cfg!(target_arch = "x86_64") { 90 } else { 0x7ffd };
/// `SECCOMP_IOCTL_NOTIF_RECV`, `SECCOMP_IOCTL_NOTIF_SEND` and `SECCOMP_USER_NOTIF_FLAG_CONTINUE`.
const RECEIVE: u32 = 0xc050_2100;
const SEND: u32 = 0xc018_2101;
const LEAVE_TO_KERNEL: u32 = 1;
/// `RENAME_NOREPLACE` and `RENAME_EXCHANGE`.
const HARMLESS_RENAME_FLAGS: u64 = 0b11;

/// The kernel's `seccomp_notif`.
#[repr(C)]
#[derive(Default)]
struct Request {
    id: u64,
    thread: u32,
    flags: u32,
    call: i32,
    architecture: u32,
    instruction: u64,
    arguments: [u64; 6],
}

/// The kernel's `seccomp_notif_resp`.
#[repr(C)]
struct Response {
    id: u64,
    value: i64,
    error: i32,
    flags: u32,
}

/// Starts the thread, which must be done before the sandbox is entered. It is then sent the filter's listener, and ends
/// with the last thread in the sandbox.
pub fn start(writable: &[&Path]) -> std::io::Result<Sender<OwnedFd>> {
    let folders = Vec::from_iter(writable.iter().filter_map(|it| it.canonicalize().ok()));
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new()
        .spawn(move || receiver.iter().for_each(|it| serve(&it, &folders)))?;
    Ok(sender)
}

fn serve(listener: &OwnedFd, folders: &[PathBuf]) {
    let mut ready = libc::pollfd { fd: listener.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: each pointer is to the structure that its call takes, and the listener is open.
    unsafe {
        while libc::poll(&mut ready, 1, -1) < 0 || ready.revents & libc::POLLIN != 0 {
            let mut request = Request::default();
            if libc::ioctl(ready.fd, RECEIVE as _, &mut request) == 0 {
                let (error, flags) =
                    request.answer(folders).map_or((0, LEAVE_TO_KERNEL), |errno| (-errno, 0));
                libc::ioctl(
                    ready.fd,
                    SEND as _,
                    &Response { id: request.id, value: 0, error, flags },
                );
            }
        }
    }
}

/// A path that a call was given: the descriptor of the folder that it starts from, and the address of its text.
type Given = (u64, u64);

fn errno_of(status: c_long) -> i32 {
    checked(status).err().and_then(|it| it.raw_os_error()).unwrap_or(0)
}

fn c_path(path: &Path) -> Option<CString> {
    CString::new(path.as_os_str().as_bytes()).ok()
}

impl Request {
    /// The call's `errno`, or `None` to leave it to Landlock.
    fn answer(&self, folders: &[PathBuf]) -> Option<i32> {
        let is_inside = |path: &PathBuf| folders.iter().any(|it| path.starts_with(it));
        match self.call.into() {
            call if MOVES.contains(&call) => self.perform_move(&is_inside),
            // `fs::copy` fails if this does.
            libc::SYS_fchmod => self.perform_change(&is_inside).or(Some(0)),
            _ => self.perform_change(&is_inside).or(Some(libc::EACCES)),
        }
    }

    fn perform_move(&self, is_inside: &dyn Fn(&PathBuf) -> bool) -> Option<i32> {
        let ([a, b, c, d, flags, _], here, call) =
            (self.arguments, AT_FDCWD as u64, self.call.into());
        let flags = u64::from(flags as u32);
        let (from, to, flags) = match call {
            RENAME | LINK => ((here, a), (here, b), 0),
            RENAMEAT => ((a, b), (c, d), 0),
            libc::SYS_linkat if flags != 0 => return None,
            _ => ((a, b), (c, d), Some(flags).filter(|it| it & !HARMLESS_RENAME_FLAGS == 0)?),
        };
        let checked_path = |given| {
            let whole = self.path(given)?;
            // `Path` would drop a last `/` or `/.`, which matters to the kernel.
            let name = whole
                .file_name()
                .filter(|it| whole.as_os_str().as_bytes().ends_with(it.as_bytes()))?;
            c_path(&whole.parent()?.canonicalize().ok().filter(is_inside)?.join(name))
        };
        let (from, to) = (checked_path(from)?, checked_path(to)?);
        let call = if [LINK, libc::SYS_linkat].contains(&call) {
            libc::SYS_linkat
        } else {
            libc::SYS_renameat2
        };
        // SAFETY: both paths end in a zero.
        Some(errno_of(unsafe {
            libc::syscall(call, AT_FDCWD, from.as_ptr(), AT_FDCWD, to.as_ptr(), flags)
        }))
    }

    fn perform_change(&self, is_inside: &dyn Fn(&PathBuf) -> bool) -> Option<i32> {
        let ([a, b, c, flags, ..], call) = (self.arguments, self.call.into());
        let (given, value) = match call {
            CHMOD => ((AT_FDCWD as u64, a), b),
            libc::SYS_fchmod => ((a, 0), b),
            libc::SYS_utimensat if flags as u32 != 0 => return None,
            _ => ((a, b), c),
        };
        let path = self.path(given)?;
        // The file of a descriptor may have been deleted.
        match if given.1 == 0 { path.read_link() } else { path.canonicalize() } {
            Ok(real) if !is_inside(&real) => return None,
            Ok(_) => {}
            Err(error) => return error.raw_os_error(),
        }
        let text = c_path(&path)?;
        if call != libc::SYS_utimensat {
            // A folder that its owner can't enter could not be emptied for the next sequence.
            let mode = value as libc::mode_t | if path.is_dir() { 0o700 } else { 0 };
            // SAFETY: the path ends in a zero.
            return Some(errno_of(unsafe { libc::chmod(text.as_ptr(), mode) }.into()));
        }
        let mut times = [0; size_of::<[libc::timespec; 2]>()];
        let times =
            if value == 0 { std::ptr::null() } else { self.read(value, &mut times)?.as_ptr() };
        // SAFETY: the path ends in a zero, and the times are null, or as long as the two `timespec`s that are read.
        Some(errno_of(unsafe {
            libc::syscall(libc::SYS_utimensat, AT_FDCWD, text.as_ptr(), times, 0)
        }))
    }

    /// As much of the caller's memory from `address` on as there is, and as fits.
    fn read<'b>(&self, address: u64, bytes: &'b mut [u8]) -> Option<&'b [u8]> {
        let count =
            File::open(format!("/proc/{}/mem", self.thread)).ok()?.read_at(bytes, address).ok()?;
        Some(&bytes[..count])
    }

    /// The path as this thread can name it. With no text, it is that of the descriptor itself.
    fn path(&self, (folder, address): Given) -> Option<PathBuf> {
        let start = PathBuf::from(match folder as i32 {
            AT_FDCWD => format!("/proc/{}/cwd", self.thread),
            folder => format!("/proc/{}/fd/{folder}", self.thread),
        });
        if address == 0 {
            return Some(start);
        }
        let bytes = &mut [0; libc::PATH_MAX as usize];
        let text = CStr::from_bytes_until_nul(self.read(address, bytes)?).ok()?;
        Some(start.join(OsStr::from_bytes(text.to_bytes()))).filter(|_| !text.is_empty())
    }
}
