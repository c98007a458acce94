//! Refuses to create, change or remove files outside some paths. See `man 7 landlock`.

use super::checked;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

const WRITE_FILE: u64 = 1 << 1;
/// Bits 4 to 12: removing files and folders, and making each kind of them.
const CHANGE_FOLDER: u64 = 0b1_1111_1111 << 4;
/// Making a character device or a block device, through which a disk could be written.
const MAKE_DEVICE: u64 = 1 << 6 | 1 << 11;
/// Moving a file from one folder to another.
const REFER: u64 = 1 << 13;
const TRUNCATE: u64 = 1 << 14;
const CONTROL_DEVICE: u64 = 1 << 15;
/// Sending a signal to a process outside the sandbox.
const SCOPE_SIGNAL: u64 = 1 << 1;
const ASK_VERSION: u32 = 1;
const RULE_PATH_BENEATH: u32 = 1;
/// Writing to these changes nothing, and `Stdio::null()` needs the first.
const HARMLESS: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];

/// An older kernel takes the fields that it does not know, as long as they are zero.
#[repr(C)]
struct Ruleset {
    files: u64,
    network: u64,
    scopes: u64,
}

/// The kernel's `landlock_path_beneath_attr`.
#[repr(C, packed)]
struct PathBeneath {
    allowed: u64,
    path: i32,
}

/// Which of Landlock's abilities a kernel has.
#[derive(Clone, Copy)]
pub struct Version(pub libc::c_long);

impl Version {
    /// `bits` if this version is at least the `first` that knows them, and else none.
    fn since(self, first: libc::c_long, bits: u64) -> u64 {
        if self.0 >= first { bits } else { 0 }
    }

    /// The rights over files that it can refuse.
    fn rights(self) -> u64 {
        let later = self.since(2, REFER) | self.since(3, TRUNCATE) | self.since(5, CONTROL_DEVICE);
        WRITE_FILE | CHANGE_FOLDER | later
    }

    /// Whether a file may go from one folder of the sandbox to another.
    pub fn allows_moves(self) -> bool {
        self.rights() & REFER != 0
    }

    /// Whether it can tell a truncation inside the sandbox from one outside it.
    pub fn guards_truncation(self) -> bool {
        self.rights() & TRUNCATE != 0
    }
}

pub fn version() -> io::Result<Version> {
    let nothing = std::ptr::null::<Ruleset>();
    // SAFETY: with this flag, the call reads no memory.
    checked(unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, nothing, 0usize, ASK_VERSION)
    })
    .map(Version)
}

pub fn restrict(version: Version, writable: &[&Path]) -> io::Result<()> {
    let files = version.rights();
    let on_files = files & !(CHANGE_FOLDER | REFER);
    let wanted = Ruleset { files, network: 0, scopes: version.since(6, SCOPE_SIGNAL) };
    // SAFETY: the pointer and the size are those of `wanted`.
    let ruleset = checked(unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, &wanted, size_of_val(&wanted), 0u32)
    })?;
    // SAFETY: the kernel has just opened this descriptor, and nothing else owns it.
    let ruleset = unsafe { OwnedFd::from_raw_fd(ruleset as i32) };

    let harmless = HARMLESS.iter().map(Path::new).filter(|path| path.exists());
    for path in writable.iter().copied().chain(harmless) {
        let opened = File::options().read(true).custom_flags(libc::O_PATH).open(path)?;
        let allowed = if path.is_dir() { files & !MAKE_DEVICE } else { on_files };
        let (rule, ruleset) =
            (PathBeneath { allowed, path: opened.as_raw_fd() }, ruleset.as_raw_fd());
        // SAFETY: `rule` is what this type of rule points to, and both descriptors are open.
        checked(unsafe {
            libc::syscall(libc::SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0u32)
        })?;
    }
    // SAFETY: this call takes no pointers.
    checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0u32) })
        .map(drop)
}
