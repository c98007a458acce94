//! The type that a driver tests, and which functions count as its code.

use super::mapping::Function;
use crate::api::{CallGraph, DefId, Driver, Index};
use crate::cargo::{Build, name_and_version};
use crate::paths::{folder_of, real};
use cargo_metadata::{Artifact, Package};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// What the source says about the type of one driver.
pub struct Subject {
    pub name: String,
    /// The packages of its `owners`. A method is seen to run only if its package is instrumented.
    pub packages: BTreeSet<String>,
    krate: String,
    /// Its compiled library, unless it is of the driver's own crate.
    pub(super) rlib: Option<PathBuf>,
    /// The folders of its package, of its crate's root, and of the workspace.
    package_folder: PathBuf,
    crate_folder: PathBuf,
    workspace: PathBuf,
    pub(super) driver_file: PathBuf,
    /// The methods that a driver is expected to call. It is empty if they could not all be read.
    pub(super) methods: BTreeSet<String>,
    /// Calling any method of one of these names only makes a future.
    pub(super) async_methods: BTreeSet<String>,
    /// It and the types whose methods it has through `DerefMut`, each by the name of its crate and its own.
    owners: BTreeSet<(String, String)>,
    /// The other types of its crate, by their paths, each with whether its methods can reach that type. A name alone
    /// may stand for two.
    other_types: BTreeMap<Vec<String>, bool>,
    test_methods: Vec<String>,
    /// It exists only for tests, so its code is test code.
    is_for_tests: bool,
    /// The functions that its methods can reach, each by the name of its type or module, and its own.
    functions: BTreeSet<(String, String)>,
}

impl Subject {
    /// `None` if there is no telling which type the driver tests. `member` is the driver's package.
    pub fn of(
        index: &Index,
        driver: &Driver,
        member: &Package,
        build: &Build,
        workspace: &Path,
    ) -> Option<Self> {
        let def = driver.subject()?;
        let source = index.source(def.0);
        let artifact_of = |def: DefId| {
            let is_its = |it: &&Artifact| it.target.src_path == index.source(def.0).root;
            let is_for_driver = |it: &&Artifact| it.profile.test == (def.0 == driver.def.0);
            let artifacts = build.artifacts.iter().filter(is_its).filter(is_for_driver);
            artifacts.max_by_key(|it| it.features.len())
        };
        let artifact = artifact_of(def)?;
        let owners = BTreeSet::from_iter(
            index.methods(def).into_iter().filter_map(|it| it.owner()).chain([def]),
        );
        let mut graph = CallGraph::new(index, def);
        let functions = graph.functions();
        let path = |other| [vec![source.name.clone()], index.def_path(other)].concat();
        let others = index.defs(def.0).filter(|it| !owners.contains(it));
        let names = |is_async| {
            let methods = index.methods(def).into_iter().filter(|it| it.is_async == is_async);
            BTreeSet::from_iter(methods.map(|it| it.name.trim_start_matches("r#").to_owned()))
        };
        let is_whole = index.problems(def.0).is_empty();
        let package = |artifact: &Artifact| match artifact.package_id == member.id {
            true => member.name.to_string(),
            false => name_and_version(artifact).0.to_owned(),
        };
        let with_crate = |&it: &DefId| (index.source(it.0).name.clone(), index.name(it).to_owned());
        Some(Self {
            name: index.name(def).to_owned(),
            packages: owners.iter().filter_map(|&it| artifact_of(it)).map(package).collect(),
            krate: source.name.clone(),
            rlib: artifact
                .filenames
                .iter()
                .find(|it| it.extension() == Some("rlib"))
                .map(Into::into),
            package_folder: real(folder_of(artifact.manifest_path.as_std_path())),
            crate_folder: real(folder_of(&source.root)),
            workspace: real(workspace),
            driver_file: real(index.file(driver.def)),
            methods: if is_whole { index.owed_methods(def) } else { BTreeSet::new() },
            async_methods: &names(true) - &names(false),
            owners: owners.iter().map(with_crate).collect(),
            other_types: others.map(|it| (path(it), graph.has_type(it))).collect(),
            test_methods: index.test_methods(def),
            is_for_tests: path(def).iter().any(|it| is_for_tests(it)),
            functions,
        })
    }

    /// The name of `function`, if it is a method of the type.
    pub(super) fn own_method<'f>(&self, Function { name, .. }: &'f Function) -> Option<&'f str> {
        let (owner, method) = name.as_method()?;
        let is_owner = self.owners.iter().any(|it| it.0 == name.owner[0] && it.1 == owner);
        (is_owner && !self.other_types.contains_key(&name.owner)).then_some(method)
    }

    fn is_test_code(&self, function: &Function) -> bool {
        let tests = self.package_folder.join("tests");
        let is_among_tests =
            function.file.starts_with(&tests) && !self.crate_folder.starts_with(&tests);
        let mut names = function.name.owner.iter().chain(&function.name.path);
        let is_test_method = self
            .own_method(function)
            .is_some_and(|name| self.test_methods.iter().any(|it| it == name));
        is_among_tests || is_test_method || names.any(|it| is_for_tests(it))
    }

    /// Whether the type's methods can reach `function`. The source shows no method that a macro makes, so all the
    /// type's own count. Nor does it show which types stand behind a `dyn`, so `is_used` tells those that ran.
    pub(super) fn can_reach(
        &self,
        function @ Function { name, file, .. }: &Function,
        is_used: impl Fn(&str) -> bool,
    ) -> bool {
        let has =
            |owner: &str, name: &str| self.functions.contains(&(owner.to_owned(), name.to_owned()));
        let is_own = name.owner.first() == Some(&self.krate);
        let is_called = match name.as_method() {
            Some((owner, method))
                if is_own && owner == self.name && self.own_method(function).is_some() =>
            {
                !self.test_methods.iter().any(|it| it == method)
            }
            Some((owner, method)) => {
                let is_namesake = self.is_namesake(&name.owner, owner);
                has(owner, method) && !is_namesake
                    || has("_", method) && (!is_own || is_used(owner) && !is_namesake)
            }
            None => name.path.windows(2).any(|it| has(&it[0], &it[1])),
        };
        is_called
            && (is_own || file.starts_with(&self.crate_folder))
            && (self.is_for_tests || !self.is_test_code(function))
    }

    /// Whether the type at `path` is out of the methods' reach, and only shares its `name` with one that is not.
    fn is_namesake(&self, path: &[String], name: &str) -> bool {
        let mut reached = self.other_types.iter().filter(|(_, is_reached)| **is_reached);
        self.other_types.get(path) == Some(&false)
            && (self.owners.iter().any(|it| it.1 == name)
                || reached.any(|(other, _)| other.last() == path.last()))
    }

    /// Whether `function` is of the type's crate, and is no test code. The source does not show every call, so such
    /// a function counts too if it ran.
    pub(super) fn is_beside(&self, function: &Function) -> bool {
        let file = &function.file;
        file.starts_with(&self.crate_folder)
            && *file != self.driver_file
            && !self.is_test_code(function)
    }

    /// Whether the regions of `function` guide the test's search. That must not depend on which other packages are
    /// instrumented.
    pub(super) fn is_guided_by(&self, function: &Function) -> bool {
        self.is_beside(function) || self.can_reach(function, |_| false)
    }

    /// A file as reports name it: from the workspace's root, or else from the folder that holds its package.
    pub(super) fn shown(&self, file: &Path) -> String {
        let from = [&self.workspace, folder_of(&self.package_folder)]
            .into_iter()
            .find_map(|it| file.strip_prefix(it).ok());
        from.unwrap_or(file).to_string_lossy().replace('\\', "/")
    }
}

/// Whether a module or a function of this name holds only test code.
fn is_for_tests(name: &str) -> bool {
    name == "tests" || name.starts_with("__pac_")
}
