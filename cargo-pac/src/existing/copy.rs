//! The copy of the workspace, in which files are marked and tests run.

use super::compiler::Setting;
use crate::paths::real;
use crate::workspace::folders::{clear, lock};
use crate::workspace::stamps;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const HISTORIES: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

/// No other run touches the folder while this lives.
pub struct Copy {
    pub setting: Setting,
    home: PathBuf,
    _lock: File,
}

impl Copy {
    /// `target` is cargo's folder, which is left out wherever it is.
    pub fn make(root: &Path, target: &Path, recorder: PathBuf, macros: PathBuf) -> Result<Self> {
        let home = target.join("pac").join("existing");
        let lock = lock(&home).with_context(|| format!("could not lock {}", home.display()))?;
        let (home, original, target) = (real(home), real(root), real(target));
        let (copy, built) = (home.join("tree"), home.join("recorder"));
        clear(&copy).with_context(|| format!("could not clear {}", copy.display()))?;
        let is_source = |entry: &DirEntry| {
            entry.path() != target
                && !HISTORIES.iter().any(|name| entry.file_name() == *name)
                && !entry.path().join("CACHEDIR.TAG").exists()
        };
        let setting = Setting { original, copy, recorder, built, macros };
        let entries =
            WalkDir::new(&setting.original).min_depth(1).into_iter().filter_entry(is_source);
        // What can't be listed, no test can read.
        for entry in entries.flatten() {
            let shown = entry.path().display();
            duplicate(&entry, &setting).with_context(|| format!("could not copy {shown}"))?;
        }
        Ok(Self { setting, home, _lock: lock })
    }

    /// `file` is the user's.
    pub fn write(&self, file: &Path, text: &str) -> Result<()> {
        let path = real(self.setting.moved(file));
        ensure!(
            path.starts_with(&self.setting.copy),
            "{} is outside the workspace",
            file.display()
        );
        // It may be read-only.
        let written = fs::remove_file(&path).and_then(|()| fs::write(&path, text));
        written.with_context(|| format!("could not write {}", path.display()))
    }

    pub fn holds(&self, file: &Path) -> bool {
        self.setting.moved(file).starts_with(&self.setting.copy)
    }

    /// Comes between the last edit and each build.
    pub fn settle(&self) -> Result<()> {
        let entries = WalkDir::new(&self.setting.copy).sort_by_file_name().into_iter().flatten();
        stamps::restore(entries, &self.home.join("stamps.json"))
            .with_context(|| format!("could not date the files in {}", self.setting.copy.display()))
    }
}

fn duplicate(entry: &DirEntry, Setting { original, copy, .. }: &Setting) -> Result<()> {
    let (from, kind) = (entry.path(), entry.file_type());
    let to = copy.join(from.strip_prefix(original)?);
    if kind.is_dir() {
        fs::create_dir(to)?;
    } else if kind.is_file() || cfg!(not(unix)) && from.is_file() {
        fs::copy(from, to)?;
    } else if kind.is_symlink() {
        // Within the workspace it must lead to the copy's file, or a test could write to the user's.
        #[cfg(unix)]
        {
            let end = real(from);
            let moved = end.strip_prefix(original).map(|rest| copy.join(rest));
            std::os::unix::fs::symlink(moved.unwrap_or(end.clone()), to)?;
        }
    }
    Ok(())
}
