//! Puts a user's files back, when a command that changes them fails or is stopped.

use crate::paths::ignore_missing;
use anyhow::{Context, Result};
use pac_engine::sync::lock;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

/// The former content of each changed file, or `None` for what did not exist. A folder comes before the
/// file in it.
type Saved = Vec<(PathBuf, Option<Vec<u8>>)>;

static SAVED: Mutex<Saved> = Mutex::new(Vec::new());

/// Puts the user's files back when it is dropped or a signal comes, unless the changes are kept.
pub struct Backup(pub(super) ());

impl Backup {
    /// Saves a file's content, before it is changed. Later calls for the same file do nothing.
    pub fn add(&self, path: &Path) -> Result<()> {
        let mut saved = lock(&SAVED);
        if saved.iter().all(|(known, _)| known != path) {
            let folders = Vec::from_iter(path.ancestors().skip(1).take_while(|it| !it.exists()));
            saved.extend(folders.into_iter().rev().map(|it| (it.to_owned(), None)));
            let content = match fs::read(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                other => Some(other.with_context(|| format!("could not read {}", path.display()))?),
            };
            saved.push((path.to_owned(), content));
        }
        Ok(())
    }

    pub fn keep(&self) {
        lock(&SAVED).clear();
    }
}

impl Drop for Backup {
    fn drop(&mut self) {
        drop(restore());
    }
}

/// Puts the files back. No other file can be added while the guard lives.
pub(super) fn restore() -> MutexGuard<'static, Saved> {
    let mut saved = lock(&SAVED);
    for (path, content) in saved.drain(..).rev() {
        let restored = match content {
            Some(content) if fs::read(&path).is_ok_and(|now| now == content) => Ok(()),
            Some(content) => fs::write(&path, content),
            None if path.is_dir() => fs::remove_dir(&path),
            None => fs::remove_file(&path),
        };
        if let Err(error) = ignore_missing(restored) {
            crate::terminal::error(&format!("could not restore {}: {error}", path.display()));
        }
    }
    saved
}
