//! Refuses the system calls that Landlock does not cover. See `man 2 seccomp`.

use super::checked;
use super::landlock::Version;
use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};
use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

/// A pair of sockets, as between two threads, is still allowed.
const NETWORK: &[c_long] = &[libc::SYS_socket, libc::SYS_connect, libc::SYS_io_uring_setup];
/// These change a file's mode, owner, times or attributes. A filter can't read their path, so those
/// that are not supervised are refused in the scratch folder too.
const METADATA: &[c_long] = &[
    libc::SYS_fchmodat,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    // `fchmodat2`, `setxattrat`, `removexattrat` and `file_setattr`, which `libc` may not name yet.
    452,
    463,
    466,
    469,
];
#[cfg(target_arch = "x86_64")]
const OLDER_METADATA: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_METADATA: &[c_long] = &[];
/// These succeed and do nothing. Even a file that is open only for reading can be changed by them,
/// but `fs::copy` fails if they do.
const IGNORED: &[c_long] = &[libc::SYS_fchmod, libc::SYS_fchown];

/// `AUDIT_ARCH_X86_64` or `AUDIT_ARCH_AARCH64`. Another architecture numbers its calls otherwise.
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
/// Places in `struct seccomp_data`.
const NUMBER_OFFSET: u32 = 0;
const ARCHITECTURE_OFFSET: u32 = 4;

fn instruction(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn failure(errno: i32) -> u32 {
    libc::SECCOMP_RET_ERRNO | errno as u32
}

/// Each of the `supervised` calls waits for an answer through the descriptor that this gives, if there are any.
pub fn restrict(landlock: Version, supervised: &[c_long]) -> io::Result<Option<OwnedFd>> {
    /// `SECCOMP_RET_USER_NOTIF` and `SECCOMP_FILTER_FLAG_NEW_LISTENER`.
    const ASK: u32 = 0x7fc0_0000;
    const NEW_LISTENER: libc::c_ulong = 1 << 3;
    let truncation = if landlock.guards_truncation() { &[][..] } else { &[libc::SYS_truncate] };
    let refused = [NETWORK, METADATA, OLDER_METADATA, truncation].concat();
    let answers = [(supervised, ASK), (&refused, failure(libc::EACCES)), (IGNORED, failure(0))];
    let listener = add_filter(&answers, if supervised.is_empty() { 0 } else { NEW_LISTENER })?;
    // SAFETY: with that flag the kernel has just opened this descriptor, and nothing else owns it.
    Ok((!supervised.is_empty()).then(|| unsafe { OwnedFd::from_raw_fd(listener as i32) }))
}

/// Gives each call the answer of the first list that has it, and allows all others.
fn add_filter(answers: &[(&[c_long], u32)], flags: libc::c_ulong) -> io::Result<c_long> {
    let load = |offset| instruction(BPF_LD | BPF_W | BPF_ABS, offset);
    let equals = |value| instruction(BPF_JMP | BPF_JEQ | BPF_K, value);
    let give = |answer| instruction(BPF_RET | BPF_K, answer);
    let mut filter = vec![
        load(ARCHITECTURE_OFFSET),
        sock_filter { jt: 1, ..equals(ARCHITECTURE) },
        give(failure(libc::ENOSYS)),
        load(NUMBER_OFFSET),
    ];
    for &(calls, answer) in answers {
        for &call in calls {
            filter.extend([sock_filter { jf: 1, ..equals(call as u32) }, give(answer)]);
        }
    }
    filter.push(give(libc::SECCOMP_RET_ALLOW));

    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // Without this flag, some kernels turn on a slow defence against speculation for this thread.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: `program` points to as many instructions as it says, and the kernel copies them.
    checked(unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
    })
}
