//! Notices when the process is told to exit.

unsafe extern "C" {
    // SAFETY: this is the signature in the C standard, and any such function may be passed.
    safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
}

/// Has `handler` called on the thread that calls `process::exit`. Windows ends the process without that.
pub fn at_exit(handler: extern "C" fn()) {
    // It fails only for want of memory.
    atexit(handler);
}
