//! The source that a package's tests can reach: its own, and that of its dependencies.

use super::expand::expander;
use super::project::{Project, Targets, TestTarget, failure};
use crate::api::{CrateId, CrateKind, CrateSource, DefId, Expander, Index};
use crate::cargo::{Build, Crates};
use anyhow::{Context, Result};
use cargo_metadata::Artifact;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A package that cargo has checked, from which indexes of its source are made.
pub struct Sources {
    pub project: Rc<Project>,
    pub build: Rc<Build>,
    libraries: Vec<CrateSource>,
    /// An integration test that is yet to be written, and then the package's own test targets.
    tests: Vec<CrateSource>,
    expander: Expander,
}

/// An index of some [`Sources`]. A crate has the same id in each.
pub struct Reading {
    pub index: Index,
    /// An integration test that is yet to be written. It sees what the libraries export.
    pub outside: CrateId,
    /// The package's own targets, as they are compiled for tests.
    pub tests: Vec<CrateId>,
}

/// A definition, in a form that means the same in each [`Reading`].
#[derive(Clone, PartialEq)]
pub struct Location {
    pub krate: CrateId,
    path: Vec<String>,
}

impl Sources {
    pub fn check(project: &Rc<Project>, targets: Targets) -> Result<Self> {
        let build = Rc::new(Build::run(&mut project.check_command(targets))?);
        let (crates, package) = (Crates::new(&build, &project.flags), &project.package);
        let own = build
            .artifacts
            .iter()
            .filter(|it| it.package_id == package.id && !it.target.is_custom_build());
        // A test that does not compile is no obstacle, but the code under test must.
        let is_broken = build
            .errors()
            .any(|it| !it.target.is_test() && !own.clone().any(|own| own.target == it.target));
        if !build.has_succeeded && (is_broken || own.clone().next().is_none()) {
            return Err(failure(&build));
        }
        let is_read = |it: &&Artifact| it.profile.test == (targets == Targets::WithTests);
        let mut tests =
            Vec::from_iter(own.filter(is_read).map(|it| crates.test_target(it, package)));
        tests.sort_by(|a, b| a.root.cmp(&b.root));
        tests.insert(0, crates.planned_test(package));
        let (libraries, expander) = (crates.libraries(), expander(project, &build, targets));
        Ok(Self { project: Rc::clone(project), build, libraries, tests, expander })
    }

    /// The files as they are written.
    pub fn files(&self) -> Reading {
        self.reading(None, &|_| false)
    }

    /// With the crates of the user's own folders expanded, and those in `more`.
    pub fn expanded(&self, more: &[CrateId]) -> Reading {
        let roots =
            Vec::from_iter(more.iter().map(|&it| self.files().index.source(it).root.clone()));
        self.expanding(&roots)
    }

    /// With all that the package names expanded, to look for a type in.
    pub fn all_expanded(&self) -> Reading {
        self.expanding(&Vec::from_iter(
            self.tests[0].externs.iter().flat_map(|it| it.values().cloned()),
        ))
    }

    fn expanding(&self, roots: &[PathBuf]) -> Reading {
        let is_local = |source: &CrateSource| {
            self.artifact(&source.root).is_some_and(|it| it.package_id.repr.starts_with("path+"))
        };
        let is_expanded = |source: &CrateSource| {
            source.kind != CrateKind::Test
                && (is_local(source) && !is_ours(source) || roots.contains(&source.root))
        };
        self.reading(Some(Rc::clone(&self.expander)), &is_expanded)
    }

    fn reading(
        &self,
        expander: Option<Expander>,
        is_expanded: &dyn Fn(&CrateSource) -> bool,
    ) -> Reading {
        let marked = |source: &CrateSource| CrateSource {
            is_expanded: is_expanded(source),
            ..source.clone()
        };
        let mut index = Index::new(self.libraries.iter().map(marked).collect(), expander);
        let mut tests = Vec::from_iter(self.tests.iter().map(|it| index.add(marked(it))));
        Reading { index, outside: tests.remove(0), tests }
    }

    /// The target that has this root file.
    pub fn test_target(&self, root: &Path) -> Result<TestTarget> {
        Ok(TestTarget::of(&self.artifact(root).context("its target was not compiled")?.target))
    }

    /// What cargo said of the crate with this root file.
    pub fn artifact(&self, root: &Path) -> Option<&Artifact> {
        self.build.artifacts.iter().find(|it| it.target.src_path == root)
    }
}

/// Whether it is one of the runtime's crates, which may be a path dependency too.
fn is_ours(source: &CrateSource) -> bool {
    ["pac_runtime", "pac_engine", "pac_world"].contains(&source.name.as_str())
}

impl Location {
    pub fn of(index: &Index, def: DefId) -> Self {
        Self { krate: def.0, path: index.def_path(def) }
    }

    pub fn find(&self, index: &Index) -> Option<DefId> {
        index
            .defs(self.krate)
            .find(|&def| index.named_type(def).is_some() && index.def_path(def) == self.path)
    }
}
