//! Leaves an old package no test targets but those that hold the selected tests.
//!
//! Flags can't do that: `--lib` means every selected package's, and to select fewer packages than
//! today's build did would turn features off on one side.

use super::manifest::Manifest;
use crate::against::tree::Tree;
use crate::cargo::{self, label};
use anyhow::{Context, Result};
use cargo_metadata::{Package, Target};
use toml::Table;

/// The kinds of target that are all today's, each with the key that lets cargo find more.
const TAKEN_WHOLE: [(&str, &str); 3] =
    [("test", "autotests"), ("example", "autoexamples"), ("bench", "autobenches")];

/// Whether all of the target is test code, so that today's takes the place of the old one.
pub fn is_taken_whole(target: &Target) -> bool {
    target.is_test() || target.is_example() || target.is_bench()
}

/// The package's library and binaries, which hold the code under test.
pub fn product_targets(package: &Package) -> impl Iterator<Item = &Target> {
    package.targets.iter().filter(|it| !is_taken_whole(it) && !it.is_custom_build())
}

/// `wanted` are targets of the package whose manifest is `today`.
pub fn narrow(tree: &Tree, old: &Package, today: &Manifest, wanted: &[&Target]) -> Result<()> {
    let mut manifest = Manifest::of(old)?;
    let is_wanted = |target: &Target| wanted.iter().any(|it| label(it) == label(target));
    let mut bins = Vec::new();
    for target in product_targets(old) {
        if target.is_bin() {
            let mut entry = entry(&manifest, target);
            entry.insert("path".to_owned(), target.src_path.as_str().into());
            entry.insert("test".to_owned(), is_wanted(target).into());
            bins.push(entry);
        } else {
            manifest.set(&["lib"], "test", is_wanted(target));
        }
    }
    manifest.table.insert("bin".to_owned(), bins.into());

    for (kind, discovery) in TAKEN_WHOLE {
        let mut entries = Vec::new();
        for target in wanted.iter().filter(|it| cargo::kind(it) == kind) {
            let root = (tree.counterpart(target.src_path.as_std_path()))
                .with_context(|| format!("{} is outside the repository", target.src_path))?;
            let mut entry = entry(today, target);
            entry.remove("required-features");
            entry.insert("path".to_owned(), root.to_string_lossy().as_ref().into());
            entry.insert("test".to_owned(), true.into());
            if target.edition != old.edition {
                entry.insert("edition".to_owned(), target.edition.as_str().into());
            }
            entries.push(entry);
        }
        manifest.table.insert(kind.to_owned(), entries.into());
        manifest.set(&["package"], discovery, false);
    }
    manifest.save(tree)
}

/// A copy of the target's table, or a new table for a target that cargo found by itself.
fn entry(manifest: &Manifest, target: &Target) -> Table {
    let new = || Table::from_iter([("name".to_owned(), target.name.as_str().into())]);
    cargo::target_entry(&manifest.table, target).cloned().unwrap_or_else(new)
}
