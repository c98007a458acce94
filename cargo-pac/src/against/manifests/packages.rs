//! Finds today's packages in the other revision, and the workspace that they were in.

use super::manifest::{FILE_NAME, Manifest};
use crate::against::tree::Tree;
use crate::paths::{folder_of, real};
use anyhow::Result;
use cargo_metadata::{Metadata, Package};
use std::path::{Path, PathBuf};

/// The tree's manifests. One that can't be read is some test's data, or else cargo will name it.
pub fn all(tree: &Tree) -> Vec<Manifest> {
    let files = tree.files.entries().filter(|entry| entry.file_name() == FILE_NAME);
    files.filter_map(|file| Manifest::read(file.path()).ok()).collect()
}

/// Tells the tree where each package was: in the same folder, or else the only one of its name.
pub fn pair(tree: &mut Tree, today: &Metadata, manifests: &[Manifest]) {
    let former = |package: &Package| {
        let folder = real(folder_of(package.manifest_path.as_std_path()));
        let same = tree.counterpart(&folder)?;
        let named: Vec<&Path> = (manifests.iter())
            .filter(|manifest| manifest.package_name() == Some(package.name.as_str()))
            .map(Manifest::folder)
            .collect();
        match named[..] {
            [only] => Some((folder, only.to_owned())),
            _ => named.contains(&same.as_path()).then_some((folder, same)),
        }
    };
    let pairs: Vec<_> = today.packages.iter().filter_map(former).collect();
    pairs.into_iter().for_each(|(today, old)| tree.pair(today, old));
}

pub fn former(tree: &Tree, package: &Package) -> Option<Manifest> {
    let folder = tree.counterpart(folder_of(package.manifest_path.as_std_path()))?;
    let manifest = Manifest::read(&folder.join(FILE_NAME)).ok()?;
    (manifest.package_name() == Some(package.name.as_str())).then_some(manifest)
}

/// The root manifest of the package's workspace. A package that had none becomes one, or cargo
/// would look further up, and find the user's.
pub fn enclose(tree: &Tree, mut package: Manifest, manifests: &[Manifest]) -> Result<PathBuf> {
    if let Some(root) = package.workspace(&tree.files.root) {
        return Ok(root.path);
    }
    let inner = (manifests.iter())
        .filter_map(|manifest| manifest.folder().strip_prefix(package.folder()).ok()?.to_str())
        .filter(|folder| !folder.is_empty());
    package.set(&["workspace"], "exclude", inner.collect::<Vec<_>>());
    package.save(tree)?;
    Ok(package.path)
}
