//! Makes path dependencies lead to the other revision's code, and `pac-runtime` to today's.

use super::manifest::{Dependency, FILE_NAME, Manifest};
use crate::against::tree::Tree;
use crate::paths::{own_files, tidy};
use anyhow::Result;
use std::path::{Path, PathBuf};
use toml::Value;

/// The keys that say where a dependency comes from.
const SOURCE: [&str; 7] = ["version", "path", "git", "branch", "tag", "rev", "registry"];

/// Rewrites the path dependencies of the other revision, and copies in the packages that it lacks.
pub struct Relocation<'a> {
    pub tree: &'a Tree,
    /// The root of the old workspace.
    pub workspace: Manifest,
    /// Folders of the tree that hold one of today's packages.
    pub borrowed: Vec<PathBuf>,
}

impl Relocation<'_> {
    /// Rewrites a manifest of the other revision, with `runtime` as the source of `pac-runtime`.
    pub fn relocate(&mut self, mut manifest: Manifest, runtime: Option<&Dependency>) -> Result<()> {
        let before = manifest.table.clone();
        for mut dependency in manifest.dependencies() {
            let is_replaced = dependency.package() == super::RUNTIME[0]
                && !dependency.keys.contains_key("workspace")
                && !dependency.is_patch();
            if let Some(runtime) = runtime.filter(|_| is_replaced) {
                dependency.keys.retain(|key, _| !SOURCE.contains(&key));
                let source = runtime.keys.iter().filter(|(key, _)| SOURCE.contains(&key.as_str()));
                dependency.keys.extend(source.map(|(key, value)| (key.clone(), value.clone())));
                manifest.declare(dependency);
            } else if let Some(path) = dependency.path() {
                let destination = self.tree.destination(manifest.folder(), &path);
                // Git may ignore it.
                self.supply(&self.tree.original(&destination), &destination, false)?;
                if destination != tidy(&manifest.folder().join(path)) {
                    dependency.set_path(&destination);
                    manifest.declare(dependency);
                }
            }
        }
        let is_borrowed = self.borrowed.iter().any(|folder| folder == manifest.folder());
        if manifest.table == before || is_borrowed { Ok(()) } else { manifest.save(self.tree) }
    }

    /// Makes one of today's dependencies, which must be spelt out, lead into the tree.
    pub fn adopt(&mut self, mut dependency: Dependency) -> Result<Dependency> {
        if let Some(today) = dependency.path()
            && let Some(old) = self.tree.counterpart(&today)
        {
            self.supply(&today, &old, dependency.is_of_runtime())?;
            dependency.set_path(&old);
        }
        Ok(dependency)
    }

    /// Copies a package that the revision lacks. Used where it lies, it would bring today's code
    /// along by its own path dependencies.
    fn supply(&mut self, today: &Path, old: &Path, is_runtime: bool) -> Result<()> {
        let is_wanted = (is_runtime || !old.join(FILE_NAME).exists())
            && old.starts_with(&self.tree.files.root)
            && today.join(FILE_NAME).exists()
            && !self.borrowed.iter().any(|folder| folder == old)
            && !self.tree.missing.iter().any(|submodule| old.starts_with(submodule));
        if !is_wanted {
            return Ok(());
        }
        self.borrowed.push(old.to_owned());
        if is_runtime {
            own_files(old).try_for_each(|file| self.tree.files.remove(&file))?;
        }
        for file in own_files(today) {
            let to = old.join(file.strip_prefix(today)?);
            if !to.exists() {
                self.tree.files.import(&file, &to)?;
            }
        }
        let manifest = self.standing_alone(&Manifest::read(&today.join(FILE_NAME))?, is_runtime)?;
        Manifest { path: old.join(FILE_NAME), ..manifest }.save(self.tree)
    }

    /// One of today's manifests, with no need of today's workspace.
    fn standing_alone(&mut self, today: &Manifest, is_runtime: bool) -> Result<Manifest> {
        let workspace = today.workspace(Path::new("")).unwrap_or_else(|| today.clone());
        let mut alone = today.clone();
        for dependency in today.dependencies() {
            let spelt_out = today.spelt_out(dependency.clone(), &workspace);
            let stays_old = !is_runtime && !spelt_out.is_of_runtime();
            if dependency.is_dev() {
                alone.withdraw(&dependency);
            } else if stays_old && self.workspace.offer(&dependency).is_some() {
                alone.declare(today.spelt_out(dependency, &self.workspace));
            } else {
                alone.declare(self.adopt(spelt_out)?);
            }
        }
        let mut package = today.entries(&["package"]);
        package.remove("workspace");
        for (key, value) in &mut package {
            let inherited = workspace.get(&["workspace", "package", key.as_str()]);
            if let Some(inherited) = inherited.filter(|_| value.get("workspace").is_some()) {
                *value = inherited.clone();
            }
        }
        alone.table.insert("package".to_owned(), Value::Table(package));
        alone.table.retain(|key, _| !["workspace", "lints", "profile", "patch"].contains(&key));
        Ok(alone)
    }
}
