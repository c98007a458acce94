//! A copy of the user's source under `target/pac`, which `--against` and `--existing-tests` edit
//! and build in place of the user's own files.

mod stamps;

pub use stamps::hash;

use crate::paths::{folder_of, ignore_missing, real};
use crate::terminal;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// A folder that each run fills anew. No other run touches it while this value lives.
pub struct SourceCopy {
    pub root: PathBuf,
    /// Holds the root, and all that is kept between runs.
    pub home: PathBuf,
    _lock: File,
}

impl SourceCopy {
    /// An empty copy in `pac/NAME` under cargo's `target` folder.
    pub fn empty(target: &Path, name: &str) -> Result<Self> {
        let home = real(target.join("pac").join(name));
        let (lock, root) = (lock(&home)?, home.join("tree"));
        ignore_missing(fs::remove_dir_all(&root))
            .and_then(|()| fs::create_dir(&root))
            .with_context(|| format!("could not clear {}", root.display()))?;
        Ok(Self { root, home, _lock: lock })
    }

    pub fn entries(&self) -> impl Iterator<Item = DirEntry> {
        WalkDir::new(&self.root).sort_by_file_name().into_iter().flatten()
    }

    /// Removes a file, if it is there.
    pub fn remove(&self, file: &Path) -> Result<()> {
        // A link could lead to the user's own files.
        let folder = real(folder_of(file));
        ensure!(folder.starts_with(&self.root), "{} is outside the repository", folder.display());
        ignore_missing(fs::remove_file(file))
            .with_context(|| format!("could not remove {}", file.display()))
    }

    /// Makes a new file in place of any old one, which may be a link or read-only.
    pub fn write(&self, file: &Path, content: impl AsRef<[u8]>) -> Result<()> {
        self.remove(file)?;
        (fs::create_dir_all(real(folder_of(file))).and_then(|()| fs::write(file, content)))
            .with_context(|| format!("could not write {}", file.display()))
    }

    /// Copies in one of the user's files, as a new file. A script stays executable.
    pub fn import(&self, from: &Path, to: &Path) -> Result<()> {
        let unreadable = || format!("could not read {}", from.display());
        self.write(to, fs::read(from).with_context(unreadable)?)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = fs::metadata(from)?.permissions().mode();
            fs::set_permissions(to, fs::Permissions::from_mode(mode | 0o200))?;
        }
        Ok(())
    }

    /// Call it between the last edit and each build, so that cargo rebuilds only what has changed.
    pub fn restore_times(&self) -> Result<()> {
        stamps::restore(self.entries(), &self.home.join("stamps.json"))
            .with_context(|| format!("could not date the files in {}", self.root.display()))
    }
}

/// Waits until no other process holds `folder`, and holds it while the file lives.
pub fn lock(folder: &Path) -> Result<File> {
    let lock = || -> io::Result<File> {
        fs::create_dir_all(folder)?;
        let file = File::create(folder.join("lock"))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                let why = format!("for another run to leave {}", folder.display());
                terminal::status("Waiting", &why);
                file.lock()?;
            }
            other => other?,
        }
        Ok(file)
    };
    lock().with_context(|| format!("could not lock {}", folder.display()))
}
