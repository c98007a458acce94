//! The crates of a build, as the reader of source needs them: where each one's source is, and how it
//! was configured.

use super::{Build, CargoFlags, Config, name_and_version};
use crate::api::{CrateKind, CrateSource, Externs, Index};
use crate::source::Conditions;
use cargo_metadata::{Artifact, DependencyKind, Edition, Package};

/// The crates that one build compiled.
pub struct Crates<'b> {
    build: &'b Build,
    /// The `cfg` options that they all have.
    platform: Conditions,
}

impl<'b> Crates<'b> {
    pub fn new(build: &'b Build, flags: &CargoFlags) -> Self {
        let platform = Config::load()
            .and_then(|config| Ok(config.conditions(&config.target(flags.target.as_deref())?)));
        Self { build, platform: platform.unwrap_or_default() }
    }

    fn library_artifacts(&self) -> impl Iterator<Item = &'b Artifact> + use<'b> {
        self.build
            .artifacts
            .iter()
            .filter(|it| (it.target.is_lib() || it.target.is_rlib()) && !it.profile.test)
    }

    /// Every library. One that was built twice, as for a build script too, comes with most features first.
    pub fn libraries(&self) -> Vec<CrateSource> {
        let mut libraries = Vec::from_iter(self.library_artifacts());
        libraries.sort_by_key(|it| (std::cmp::Reverse(it.features.len()), &it.package_id));
        libraries.dedup_by_key(|it| &it.package_id);
        libraries.into_iter().map(|library| self.source(library)).collect()
    }

    /// An index of the libraries' source as it is written, with no macro expanded.
    pub fn index(&self) -> Index {
        Index::new(self.libraries(), None)
    }

    /// A target of `package` as its own tests see it, with its private items.
    pub fn test_target(&self, artifact: &Artifact, package: &Package) -> CrateSource {
        let kind = match &artifact.target {
            it if it.is_test() || it.is_example() || it.is_bench() => CrateKind::Test,
            it if it.is_bin() => CrateKind::BinaryTests,
            _ => CrateKind::LibraryTests,
        };
        CrateSource { kind, externs: Some(self.externs(package)), ..self.source(artifact) }
    }

    /// An integration test of `package` that is yet to be written.
    pub fn planned_test(&self, package: &Package) -> CrateSource {
        CrateSource {
            name: String::new(),
            root: Default::default(),
            kind: CrateKind::Test,
            is_2015: package.edition == Edition::E2015,
            conditions: self.platform.clone(),
            externs: Some(self.externs(package)),
            is_expanded: false,
        }
    }

    fn source(&self, artifact: &Artifact) -> CrateSource {
        let target = &artifact.target;
        let scripts = self.build.scripts.iter().filter(|it| it.package_id == artifact.package_id);
        let features = artifact.features.iter().map(|name| format!("feature = \"{name}\""));
        let set = scripts
            .flat_map(|script| script.cfgs.clone())
            .chain(features)
            .chain(artifact.profile.test.then(|| "test".to_owned()));
        CrateSource {
            name: target.name.replace('-', "_"),
            root: target.src_path.clone().into(),
            kind: CrateKind::Library,
            is_2015: target.edition == Edition::E2015,
            conditions: self.platform.with(set),
            externs: None,
            is_expanded: false,
        }
    }

    /// The package's own library and its dependencies, by the names that its tests use.
    fn externs(&self, package: &Package) -> Externs {
        let mut externs = Externs::new();
        for library in self.library_artifacts() {
            let (own, root) = (&library.target.name, &library.target.src_path);
            let (name, version) = name_and_version(library);
            let wanting = package.dependencies.iter().filter(|dependency| {
                let fits = |version| {
                    dependency.req.matches(&version) || dependency.req.comparators.is_empty()
                };
                dependency.kind != DependencyKind::Build
                    && dependency.name == name
                    && version.parse().is_ok_and(fits)
            });
            let names = wanting.map(|dependency| dependency.rename.as_ref().unwrap_or(own));
            for name in names.chain((library.package_id == package.id).then_some(own)) {
                externs.insert(name.replace('-', "_"), root.clone().into());
            }
        }
        externs
    }
}
