//! The crates of a build: where each one's source is, and how it was configured.

use crate::cargo::{Build, name_and_version};
use crate::source::Conditions;
use cargo_metadata::{Artifact, Edition, Package};
use std::collections::BTreeMap;
use std::path::PathBuf;

pub struct CrateSource {
    /// As code names it, unless it is renamed.
    pub name: String,
    pub root: PathBuf,
    pub is_2015: bool,
    /// It is an integration test or an example, so none of it is the code under test.
    pub(super) is_test: bool,
    pub(super) conditions: Conditions,
    /// The names by which it knows its dependencies, if it is one of the workspace's.
    pub(super) externs: Option<BTreeMap<String, PathBuf>>,
}

#[cfg(test)]
impl CrateSource {
    pub(super) fn of_file(root: PathBuf) -> Self {
        let (name, conditions) = ("library".to_owned(), Conditions::of_platform(None, &[]));
        Self { name, root, is_2015: false, is_test: false, conditions, externs: None }
    }
}

fn is_library(artifact: &&Artifact) -> bool {
    (artifact.target.is_lib() || artifact.target.is_rlib()) && !artifact.profile.test
}

impl Build {
    /// Every library. One that was built twice, as for a build script too, comes with most features first.
    pub(super) fn libraries(&self, platform: &Conditions) -> Vec<CrateSource> {
        let mut libraries: Vec<&Artifact> = self.artifacts.iter().filter(is_library).collect();
        libraries.sort_by_key(|it| (std::cmp::Reverse(it.features.len()), &it.package_id));
        libraries.into_iter().map(|library| self.source(library, platform)).collect()
    }

    pub(super) fn source(&self, artifact: &Artifact, platform: &Conditions) -> CrateSource {
        let scripts = self.scripts.iter().filter(|script| script.package_id == artifact.package_id);
        let features = artifact.features.iter().map(|name| format!("feature = \"{name}\""));
        let set = (scripts.flat_map(|script| script.cfgs.clone()))
            .chain(features)
            .chain(artifact.profile.test.then(|| "test".to_owned()));
        CrateSource {
            name: artifact.target.name.replace('-', "_"),
            root: artifact.target.src_path.clone().into(),
            is_2015: artifact.target.edition == Edition::E2015,
            is_test: artifact.target.is_test() || artifact.target.is_example(),
            conditions: platform.with(set),
            externs: None,
        }
    }

    /// The roots of `package`'s own library and of its dependencies, by the names that its tests use.
    pub(super) fn externs(&self, package: &Package) -> BTreeMap<String, PathBuf> {
        let mut externs = BTreeMap::new();
        for library in self.artifacts.iter().filter(is_library) {
            let (own, root) = (&library.target.name, &library.target.src_path);
            let (name, version) = name_and_version(library);
            let wanting = package.dependencies.iter().filter(|dependency| {
                let fits = |version| {
                    dependency.req.matches(&version) || dependency.req.comparators.is_empty()
                };
                dependency.name == name && version.parse().is_ok_and(fits)
            });
            let names = wanting.map(|dependency| dependency.rename.as_ref().unwrap_or(own));
            for name in names.chain((library.package_id == package.id).then_some(own)) {
                externs.insert(name.replace('-', "_"), root.clone().into());
            }
        }
        externs
    }
}
