//! Asking the operating system for random bytes.

use crate::thread;
use libc::c_long;

/// Answers a `getrandom` call. `None` if the real one should.
///
/// `std` seeds its hash tables with a flag set, and gets real bytes. So hash order keeps varying,
/// and code that depends on it is still found out.
///
/// # Safety
/// `buffer` must have room for `length` bytes.
pub unsafe fn fill(buffer: *mut u8, length: usize, flags: u32) -> Option<c_long> {
    thread::current(|thread| {
        thread.world.settings.random_seed.filter(|_| flags == 0 && !thread.is_unobserved.get())?;
        for (place, byte) in (0..length).zip(thread.random.request(length)) {
            // SAFETY: the place is within the buffer. It is only written, so it may be uninitialised.
            unsafe { buffer.add(place).write(byte) };
        }
        Some(length as c_long)
    })
}

/// Unlike the other hooks, this one is a symbol of the binary. getrandom 0.3 and later look the
/// function up by name and keep its address, perhaps before any test of ours has begun.
// SAFETY: it replaces the C library's function of this name, whose signature and contract it has.
#[cfg(feature = "seeded-random")]
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(buffer: *mut libc::c_void, length: usize, flags: u32) -> isize {
    // SAFETY: the caller gives a buffer of this length, which is all that either call needs.
    unsafe {
        fill(buffer.cast(), length, flags)
            .unwrap_or_else(|| libc::syscall(libc::SYS_getrandom, buffer, length, flags))
            as isize
    }
}
