//! The folder that holds the other revision's files, and how its paths answer to today's.

use super::Revision;
use crate::paths::{folder_of, real, tidy};
use crate::workspace::folders::{clear, lock};
use crate::workspace::stamps;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// No other run touches the folder while this lives.
pub struct Tree {
    pub root: PathBuf,
    /// Submodules whose commits are not on this machine. Their folders are empty.
    pub missing: Vec<PathBuf>,
    repository: PathBuf,
    /// Holds the root, and all else that is kept between runs.
    home: PathBuf,
    /// The folder of each of today's packages, and the one that it had.
    packages: Vec<(PathBuf, PathBuf)>,
    _lock: File,
}

impl Tree {
    pub fn export(revision: &Revision, home: &Path) -> Result<Self> {
        let lock = lock(home).with_context(|| format!("could not lock {}", home.display()))?;
        let home = dunce::canonicalize(home)?;
        let root = home.join("tree");
        clear(&root).with_context(|| format!("could not clear {}", root.display()))?;
        // In a new folder, since a git that was killed leaves a lock beside its index.
        let index = home.join("index");
        clear(&index)?;
        let missing = revision.export(&root, &index.join("index"))?;
        let repository = revision.repository.clone();
        let tree = Self { root, missing, repository, home, packages: Vec::new(), _lock: lock };
        tree.mend_links()?;
        Ok(tree)
    }

    pub fn target_directory(&self) -> PathBuf {
        self.home.join("target")
    }

    pub fn entries(&self) -> impl Iterator<Item = DirEntry> {
        WalkDir::new(&self.root).sort_by_file_name().into_iter().flatten()
    }

    pub fn pair(&mut self, today: PathBuf, old: PathBuf) {
        self.packages.push((today, old));
    }

    /// Whether a real path is in the user's working tree.
    pub fn is_todays(&self, path: &Path) -> bool {
        path.starts_with(&self.repository) && !path.starts_with(&self.home)
    }

    /// Where one of today's paths belongs, also if its package has moved. `None` outside the repository.
    pub fn counterpart(&self, today: &Path) -> Option<PathBuf> {
        let today = real(today);
        let pairs = self.packages.iter().map(|(today, old)| (today, old));
        let (rest, old) = (pairs.chain([(&self.repository, &self.root)]))
            .filter_map(|(folder, old)| Some((today.strip_prefix(folder).ok()?, old)))
            .min_by_key(|(rest, _)| rest.components().count())?;
        Some(tidy(&old.join(rest)))
    }

    /// Where a path of this tree was when the revision was checked out.
    pub fn original(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.root).map_or(path.to_owned(), |rest| self.repository.join(rest))
    }

    /// What `path`, written in `folder`, led to: in this tree if that was in the repository.
    pub fn destination(&self, folder: &Path, path: &Path) -> PathBuf {
        let here = tidy(&folder.join(path));
        if here.starts_with(&self.root) {
            return here;
        }
        let there = real(self.original(folder).join(path));
        there.strip_prefix(&self.repository).map_or(there.clone(), |rest| self.root.join(rest))
    }

    /// The folder of a file that may be changed. A link could lead to the user's own files.
    fn folder_within(&self, file: &Path) -> Result<PathBuf> {
        let folder = real(folder_of(file));
        ensure!(folder.starts_with(&self.root), "{} is outside the repository", folder.display());
        Ok(folder)
    }

    pub fn remove(&self, file: &Path) -> Result<()> {
        self.folder_within(file)?;
        fs::remove_file(file).with_context(|| format!("could not remove {}", file.display()))
    }

    pub fn write(&self, path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
        let folder = self.folder_within(path)?;
        let write = || {
            fs::create_dir_all(&folder)?;
            if path.is_symlink() {
                fs::remove_file(path)?;
            }
            fs::write(path, content)
        };
        write().with_context(|| format!("could not write {}", path.display()))
    }

    pub fn copy(&self, today: &Path, to: &Path) -> Result<()> {
        let unreadable = || format!("could not read {}", today.display());
        self.write(to, fs::read(today).with_context(unreadable)?)?;
        // A script must stay executable.
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = fs::metadata(today)?.permissions().mode();
            fs::set_permissions(to, fs::Permissions::from_mode(mode | 0o200))?;
        }
        Ok(())
    }

    /// Comes between the last edit and each build.
    pub fn settle(&self) -> Result<()> {
        stamps::restore(self.entries(), &self.home.join("stamps.json"))
            .with_context(|| format!("could not date the files in {}", self.root.display()))
    }

    /// A link out of the repository would lead nowhere from here, and an absolute one to today's code.
    fn mend_links(&self) -> Result<()> {
        #[cfg(unix)]
        for link in self.entries().filter(DirEntry::path_is_symlink).map(DirEntry::into_path) {
            let written = fs::read_link(&link)?;
            let destination = self.destination(folder_of(&link), &written);
            if destination != tidy(&folder_of(&link).join(written)) {
                fs::remove_file(&link)?;
                std::os::unix::fs::symlink(destination, &link)?;
            }
        }
        Ok(())
    }
}
