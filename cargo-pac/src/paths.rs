//! Puts paths in a form that can be compared, and finds the files that belong to a package.

use std::io;
use std::path::{Component, Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// Without `.` and `..`, which cargo too removes without a look at the disk.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}

/// With links followed, as far as the path exists.
pub fn real(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let from = |start: &Path| {
        Some(tidy(&dunce::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?)))
    };
    path.ancestors().find_map(from).unwrap_or_else(|| tidy(path))
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Takes the removal of something that was not there for a success.
pub fn ignore_missing(removal: io::Result<()>) -> io::Result<()> {
    match removal {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

/// Whether this is a folder that a tool such as cargo has marked as its cache.
pub fn is_build_output(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

/// Whether this folder, inside a package, is another package or build output.
pub fn is_foreign(folder: &Path) -> bool {
    folder.join("Cargo.toml").exists() || is_build_output(folder)
}

/// The files under `folder`, but for other packages, repositories and build output.
pub fn own_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_own =
        |it: &DirEntry| it.depth() == 0 || it.file_name() != ".git" && !is_foreign(it.path());
    let entries = WalkDir::new(folder).into_iter().filter_entry(is_own).flatten();
    entries.map(DirEntry::into_path).filter(|path| path.is_file())
}
