//! Refuses the system calls that Landlock does not cover. See `man 2 seccomp`.

use super::{checked, landlock};
use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};
use std::io;

/// A pair of sockets, as between two threads, is still allowed.
const NETWORK: &[c_long] = &[libc::SYS_socket, libc::SYS_connect, libc::SYS_io_uring_setup];
/// These change a file's mode, owner, times or attributes. A filter can't read their path, so they
/// are refused in the scratch folder too.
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

fn answer(errno: i32) -> sock_filter {
    instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_ERRNO | errno as u32)
}

pub fn restrict() -> io::Result<()> {
    let load = |offset| instruction(BPF_LD | BPF_W | BPF_ABS, offset);
    let equals = |value| instruction(BPF_JMP | BPF_JEQ | BPF_K, value);
    let mut filter = vec![
        load(ARCHITECTURE_OFFSET),
        sock_filter { jt: 1, ..equals(ARCHITECTURE) },
        answer(libc::ENOSYS),
        load(NUMBER_OFFSET),
    ];
    let truncation = if landlock::guards_truncation() { &[][..] } else { &[libc::SYS_truncate] };
    let refused = [NETWORK, METADATA, OLDER_METADATA, truncation].concat();
    for (calls, errno) in [(&refused[..], libc::EACCES), (IGNORED, 0)] {
        for &call in calls {
            filter.extend([sock_filter { jf: 1, ..equals(call as u32) }, answer(errno)]);
        }
    }
    filter.push(instruction(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW));

    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // Without the flag, some kernels turn on a slow defence against speculation for this thread.
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW);
    // SAFETY: `program` points to as many instructions as it says, and the kernel copies them.
    checked(unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &program) }).map(drop)
}
