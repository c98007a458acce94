//! Locking that outlives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Users' code may panic while a lock is held, which leaves our own data as sound as it was.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
