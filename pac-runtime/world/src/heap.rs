//! Keeps glibc from handing memory back to the kernel between two executions.

/// Has the allocator of this process keep up to 64 MiB that are free at the end of each heap.
///
/// A system with large buffers frees them at the end of each execution. Without this the next one takes a page
/// fault for each page of them, which can make a run ten times as slow.
pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the function takes two numbers, and locks the allocator while it sets one.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
    }
}
