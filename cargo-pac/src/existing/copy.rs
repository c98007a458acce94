//! The copy of the workspace, in which files are marked and tests run.

use super::compiler::WrapperSettings;
use crate::paths::{is_build_output, real};
use crate::source_copy::SourceCopy;
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const HISTORIES: [&str; 4] = [".git", ".hg", ".jj", ".svn"];

/// A copy of the whole workspace, and the settings that make cargo compile it in the original's place.
pub struct WorkspaceCopy {
    pub files: SourceCopy,
    pub settings: WrapperSettings,
}

impl WorkspaceCopy {
    /// `target` is cargo's folder, which is left out wherever it is.
    pub fn make(root: &Path, target: &Path, recorder: PathBuf, macros: PathBuf) -> Result<Self> {
        let (files, target) = (SourceCopy::empty(target, "existing")?, real(target));
        let is_source = |entry: &DirEntry| {
            entry.path() != target
                && !HISTORIES.iter().any(|name| entry.file_name() == *name)
                && !is_build_output(entry.path())
        };
        let (copy, built) = (files.root.clone(), files.home.join("recorder"));
        let settings = WrapperSettings { original: real(root), copy, recorder, built, macros };
        let entries =
            WalkDir::new(&settings.original).min_depth(1).into_iter().filter_entry(is_source);
        // What can't be listed, no test can read.
        for entry in entries.flatten() {
            let shown = entry.path().display();
            duplicate(&entry, &settings).with_context(|| format!("could not copy {shown}"))?;
        }
        Ok(Self { files, settings })
    }

    /// Writes the copy's counterpart of the user's `file`.
    pub fn write(&self, file: &Path, text: &str) -> Result<()> {
        self.files.write(&real(self.settings.moved(file)), text)
    }

    pub fn holds(&self, file: &Path) -> bool {
        self.settings.moved(file).starts_with(&self.settings.copy)
    }
}

fn duplicate(
    entry: &DirEntry,
    WrapperSettings { original, copy, .. }: &WrapperSettings,
) -> Result<()> {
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
