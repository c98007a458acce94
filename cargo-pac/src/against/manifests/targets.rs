//! Leaves an old package no test targets but those that hold the selected tests.
//!
//! Flags can't do that: `--lib` means every selected package's, and to select fewer packages than
//! today's build did would turn features off on one side.

use super::manifest::Manifest;
use crate::against::tree::Tree;
use crate::cargo::label;
use anyhow::{Context, Result};
use cargo_metadata::{Package, Target};
use toml::{Table, Value};

/// The kinds of target that are all today's, each with the key that lets cargo find more.
const TAKEN_WHOLE: [(&str, &str); 3] =
    [("test", "autotests"), ("example", "autoexamples"), ("bench", "autobenches")];

pub fn is_taken_whole(target: &Target) -> bool {
    target.is_test() || target.is_example() || target.is_bench()
}

/// `wanted` are targets of the package whose manifest is `today`.
pub fn narrow(tree: &Tree, old: &Package, today: &Manifest, wanted: &[&Target]) -> Result<()> {
    let mut manifest = Manifest::read(old.manifest_path.as_std_path())?;
    let is_wanted = |target: &Target| wanted.iter().any(|it| label(it) == label(target));
    let mut bins = Vec::new();
    for target in old.targets.iter().filter(|it| !is_taken_whole(it) && !it.is_custom_build()) {
        if target.is_bin() {
            let mut entry = entry(&manifest, "bin", target);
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
        for target in wanted.iter().filter(|it| label(it) == format!("{kind}/{}", it.name)) {
            let root = (tree.counterpart(target.src_path.as_std_path()))
                .with_context(|| format!("{} is outside the repository", target.src_path))?;
            let mut entry = entry(today, kind, target);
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

/// As it is written, or a new one for a target that cargo found by itself.
fn entry(manifest: &Manifest, kind: &str, target: &Target) -> Table {
    let name = Value::from(target.name.as_str());
    let entries = manifest.get(&[kind]).and_then(Value::as_array).into_iter().flatten();
    let written = entries.filter_map(Value::as_table).find(|it| it.get("name") == Some(&name));
    written.cloned().unwrap_or_else(|| Table::from_iter([("name".to_owned(), name)]))
}
