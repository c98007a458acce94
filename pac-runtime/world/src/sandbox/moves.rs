//! Renames and links files between the folders of the sandbox, which Landlock refuses to do before Linux 5.19.
//!
//! Seccomp hands those calls to a thread outside the sandbox. See `man 2 seccomp_unotify`.

use super::checked;
use libc::{AT_FDCWD, c_long};
use std::ffi::{CString, OsStr};
use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};

pub const CALLS: &[c_long] = &[libc::SYS_renameat2, libc::SYS_linkat, RENAMEAT, RENAME, LINK];
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") { 264 } else { 38 };
/// AArch64 lacks these two, so there they get numbers that no call has.
const RENAME: c_long = if cfg!(target_arch = "x86_64") { 82 } else { 0x7fff };
const LINK: c_long = if cfg!(target_arch = "x86_64") { 86 } else { 0x7ffe };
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
                    request.perform(folders).map_or((0, LEAVE_TO_KERNEL), |errno| (-errno, 0));
                libc::ioctl(
                    ready.fd,
                    SEND as _,
                    &Response { id: request.id, value: 0, error, flags },
                );
            }
        }
    }
}

impl Request {
    /// Makes the call, and gives its `errno`. `None` unless both paths are inside one of `folders`.
    fn perform(&self, folders: &[PathBuf]) -> Option<i32> {
        let ([a, b, c, d, flags, _], here, call) =
            (self.arguments, AT_FDCWD as u64, self.call.into());
        let flags = u64::from(flags as u32);
        let (from, to, flags) = match call {
            RENAME | LINK => ((here, a), (here, b), 0),
            RENAMEAT => ((a, b), (c, d), 0),
            libc::SYS_linkat if flags != 0 => return None,
            _ => ((a, b), (c, d), Some(flags).filter(|it| it & !HARMLESS_RENAME_FLAGS == 0)?),
        };
        let [from, to] = [self.path(from, folders)?, self.path(to, folders)?];
        let call = if [LINK, libc::SYS_linkat].contains(&call) {
            libc::SYS_linkat
        } else {
            libc::SYS_renameat2
        };
        // SAFETY: both paths end in a zero.
        let status =
            unsafe { libc::syscall(call, AT_FDCWD, from.as_ptr(), AT_FDCWD, to.as_ptr(), flags) };
        Some(checked(status).err().and_then(|it| it.raw_os_error()).unwrap_or(0))
    }

    /// The path at `address` in the caller's memory, from its `folder`, with no link before its last part.
    fn path(&self, (folder, address): (u64, u64), folders: &[PathBuf]) -> Option<CString> {
        let (caller, mut bytes) = (format!("/proc/{}", self.thread), [0; libc::PATH_MAX as usize]);
        let count = File::open(format!("{caller}/mem")).ok()?.read_at(&mut bytes, address).ok()?;
        let given = OsStr::from_bytes(
            std::ffi::CStr::from_bytes_until_nul(&bytes[..count]).ok()?.to_bytes(),
        );
        let start = match folder as i32 {
            AT_FDCWD => format!("{caller}/cwd"),
            folder => format!("{caller}/fd/{folder}"),
        };
        let whole = Path::new(&start).join(given);
        let parent = whole.parent()?.canonicalize().ok()?;
        let is_inside = folders.iter().any(|it| parent.starts_with(it));
        CString::new(parent.join(whole.file_name()?).as_os_str().as_bytes())
            .ok()
            .filter(|_| is_inside)
    }
}
