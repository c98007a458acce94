//! The files that one command names.

use anyhow::{Result, bail};
use std::path::{Path, PathBuf};

/// Refuses to write one file over another that the same command reads or writes.
pub fn keep_apart(paths: &[Option<&PathBuf>]) -> Result<()> {
    let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    let paths: Vec<&PathBuf> = paths.iter().flatten().copied().collect();
    for (place, path) in paths.iter().enumerate() {
        if paths[..place].iter().any(|earlier| resolved(earlier) == resolved(path)) {
            bail!("{} is named twice, so writing it would lose something", path.display());
        }
    }
    Ok(())
}
