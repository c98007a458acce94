//! A temporary folder.

use std::ffi::{CStr, CString};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs, io};

/// A new, empty folder, which is removed when this is dropped.
pub struct Scratch {
    path: PathBuf,
    /// Leaked on first use, since C code may keep what `getenv` gives it.
    c_path: OnceLock<&'static CStr>,
}

impl Scratch {
    /// Makes one in `parent`, or else in the temporary folder.
    pub fn new(parent: Option<&Path>) -> io::Result<Self> {
        let parent = std::path::absolute(parent.map_or_else(env::temp_dir, Path::to_owned))?;
        let path = parent.join(format!("pac-{:016x}", RandomState::new().hash_one(())));
        let builder = &mut fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
        builder.create(&path).map_err(|error| {
            let parent = parent.display();
            io::Error::other(format!("could not make a scratch folder in {parent}: {error}"))
        })?;
        Ok(Self { path, c_path: OnceLock::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its path, as the system gets it.
    pub(crate) fn reveal(&self) -> &'static CStr {
        // A folder of this path exists, so it holds no zero.
        let text = || CString::new(self.path.as_os_str().as_encoded_bytes()).unwrap_or_default();
        self.c_path.get_or_init(|| Box::leak(text().into_boxed_c_str()))
    }

    /// Whether the system has asked for its path. Until then it stays empty, and costs an execution nothing.
    pub(crate) fn is_known(&self) -> bool {
        self.c_path.get().is_some()
    }

    /// What can't be removed stays. If it matters, two runs of one sequence differ, and that is reported.
    pub(crate) fn empty(&self) {
        let entries = self.is_known().then(|| fs::read_dir(&self.path).ok()).flatten();
        for entry in entries.into_iter().flatten().flatten() {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }

    pub(crate) fn remove(&self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.remove();
    }
}
