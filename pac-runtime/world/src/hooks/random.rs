//! Asking the operating system for random bytes.

use crate::{random, thread};
use libc::{c_long, c_void};
use std::sync::atomic::Ordering::Relaxed;

/// Answers a `getrandom` call. `None` if the real one should.
///
/// `std` draws the keys of its hash tables with `GRND_INSECURE`, once for each thread, and adds one for each table.
/// Those keys do not start anew with each execution, as the other bytes do. So hash order keeps varying, and code
/// that depends on it is still found out.
///
/// # Safety
/// `buffer` must have room for `length` bytes.
pub unsafe fn fill(buffer: *mut u8, length: usize, flags: u32) -> Option<c_long> {
    let write = |bytes: &mut dyn Iterator<Item = u8>| {
        for (place, byte) in (0..length).zip(bytes) {
            // SAFETY: the place is within the buffer. It is only written, so it may be uninitialised.
            unsafe { buffer.add(place).write(byte) };
        }
        length as c_long
    };
    thread::current(|thread| {
        let world = &thread.world;
        if flags == libc::GRND_INSECURE {
            let seed = world.settings.hash_seed?;
            return Some(write(&mut random::bytes(seed, world.hash_keys.fetch_add(1, Relaxed))));
        }
        world.settings.random_seed.filter(|_| flags == 0 && !thread.is_unobserved.get())?;
        Some(write(&mut thread.random.request(length)))
    })
}

/// With the feature, this hook is also a symbol of the binary. getrandom 0.3 and later look the
/// function up by name and keep its address, perhaps before any test of ours has begun.
// SAFETY: it replaces the C library's function of this name, whose signature and contract it has.
#[cfg_attr(feature = "seeded-random", unsafe(no_mangle))]
pub unsafe extern "C" fn getrandom(buffer: *mut c_void, length: usize, flags: u32) -> isize {
    // SAFETY: the caller gives a buffer of this length, which is all that either call needs.
    unsafe {
        fill(buffer.cast(), length, flags)
            .unwrap_or_else(|| libc::syscall(libc::SYS_getrandom, buffer, length, flags))
            as isize
    }
}
