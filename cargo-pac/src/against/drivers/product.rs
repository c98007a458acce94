//! Which files are the code under test. None of today's may reach the old side.

use crate::against::job::Job;
use crate::against::manifests::{OldWorkspace, product_targets};
use crate::against::reader::read_crate;
use crate::against::sources;
use crate::against::tree::Tree;
use crate::paths::{folder_of, real};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The files whose code is under test on either side, by their paths in the tree.
pub struct CodeUnderTest {
    pub files: BTreeSet<PathBuf>,
    /// Those that a library or a binary has only under `cfg(test)`.
    test_files: BTreeSet<PathBuf>,
    /// The folders that hold the roots of libraries and binaries, such as `src`.
    folders: Vec<PathBuf>,
}

impl CodeUnderTest {
    pub fn find(job: &Job, old: &OldWorkspace, tree: &Tree) -> Self {
        let root = job.metadata.workspace_root.as_std_path();
        let compiled =
            (job.artifacts.iter().filter(|it| !it.profile.test && sources::is_local(it)))
                .flat_map(|artifact| sources::of(artifact, root));
        let mut files: BTreeSet<_> = compiled.filter_map(|it| tree.counterpart(&it)).collect();
        let (mut test_files, mut folders) = (BTreeSet::new(), Vec::new());
        let needed: Vec<&PathBuf> = job.wanted.iter().flat_map(|it| &it.sources).collect();
        for package in &job.metadata.packages {
            let folder = real(folder_of(package.manifest_path.as_std_path()));
            if !needed.iter().any(|file| file.starts_with(&folder)) {
                continue;
            }
            for target in product_targets(package) {
                let root = target.src_path.as_std_path();
                folders.extend(tree.counterpart(folder_of(root)));
                if let Ok(today) = read_crate(root) {
                    files.extend(today.files(false).iter().filter_map(|it| tree.counterpart(it)));
                    test_files
                        .extend(today.files(true).iter().filter_map(|it| tree.counterpart(it)));
                }
            }
            let targets = old.package(&package.name).into_iter().flat_map(product_targets);
            let modules = targets.filter_map(|it| read_crate(it.src_path.as_std_path()).ok());
            files.extend(modules.flat_map(|module| module.files(false)));
        }
        Self { files, test_files, folders }
    }

    /// Whether `file`, which the test with the root `test` includes, is code under test. Its folder
    /// counts too, for the files that only a macro or another feature brings in.
    pub fn holds(&self, file: &Path, test: &Path) -> bool {
        let is_beside = |folder: &PathBuf| file.starts_with(folder) && !test.starts_with(folder);
        self.files.contains(file)
            || self.folders.iter().any(is_beside) && !self.test_files.contains(file)
    }
}
