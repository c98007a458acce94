//! Folders under `target/pac`, which one run at a time fills anew.

use crate::terminal;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::Path;

pub fn lock(home: &Path) -> io::Result<File> {
    fs::create_dir_all(home)?;
    let file = File::create(home.join("lock"))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            terminal::note(&format!(
                "{:>12} for another run to leave {}",
                "Waiting",
                home.display()
            ));
            file.lock()?;
        }
        other => other?,
    }
    Ok(file)
}

pub fn clear(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => fs::create_dir(folder),
    }
}
