//! The folder that holds the other revision's files, and how its paths answer to today's.

use super::Revision;
use crate::paths::{real, tidy};
use crate::source_copy::SourceCopy;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The files of the other revision, and the map between their paths and today's.
pub struct Tree {
    pub files: SourceCopy,
    /// Submodules whose commits are not on this machine. Their folders are empty.
    pub missing: Vec<PathBuf>,
    repository: PathBuf,
    /// The folder of each of today's packages, and the one that it had.
    packages: Vec<(PathBuf, PathBuf)>,
}

impl Tree {
    /// `target` is cargo's folder.
    pub fn export(revision: &Revision, target: &Path, scratch: &Path) -> Result<Self> {
        let files = SourceCopy::empty(target, "against")?;
        let missing = revision.export(&files.root, &scratch.join("index"))?;
        let repository = revision.repository.clone();
        let tree = Self { files, missing, repository, packages: Vec::new() };
        tree.redirect_links()?;
        Ok(tree)
    }

    pub fn target_directory(&self) -> PathBuf {
        self.files.home.join("target")
    }

    pub fn pair(&mut self, today: PathBuf, old: PathBuf) {
        self.packages.push((today, old));
    }

    /// Whether a real path is in the user's working tree.
    pub fn is_todays(&self, path: &Path) -> bool {
        path.starts_with(&self.repository) && !path.starts_with(&self.files.home)
    }

    /// Where one of today's paths belongs, also if its package has moved. `None` outside the repository.
    pub fn counterpart(&self, today: &Path) -> Option<PathBuf> {
        let today = real(today);
        let pairs = self.packages.iter().map(|(today, old)| (today, old));
        let (rest, old) = (pairs.chain([(&self.repository, &self.files.root)]))
            .filter_map(|(folder, old)| Some((today.strip_prefix(folder).ok()?, old)))
            .min_by_key(|(rest, _)| rest.components().count())?;
        Some(tidy(&old.join(rest)))
    }

    /// Where a path of this tree was when the revision was checked out.
    pub fn original(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.files.root)
            .map_or(path.to_owned(), |rest| self.repository.join(rest))
    }

    /// What `path`, written in `folder`, led to: in this tree if that was in the repository.
    pub fn destination(&self, folder: &Path, path: &Path) -> PathBuf {
        let here = tidy(&folder.join(path));
        if here.starts_with(&self.files.root) {
            return here;
        }
        let there = real(self.original(folder).join(path));
        there
            .strip_prefix(&self.repository)
            .map_or(there.clone(), |rest| self.files.root.join(rest))
    }

    /// A link out of the repository would lead nowhere from here, and an absolute one to today's code.
    fn redirect_links(&self) -> Result<()> {
        #[cfg(unix)]
        for link in self.files.entries().filter(|it| it.path_is_symlink()).map(|it| it.into_path())
        {
            let (written, folder) = (std::fs::read_link(&link)?, crate::paths::folder_of(&link));
            let destination = self.destination(folder, &written);
            if destination != tidy(&folder.join(written)) {
                std::fs::remove_file(&link)?;
                std::os::unix::fs::symlink(destination, &link)?;
            }
        }
        Ok(())
    }
}
