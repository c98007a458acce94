//! One `Cargo.toml`, and the dependencies that it declares.

use crate::against::tree::Tree;
use crate::cargo::read_toml;
use crate::paths::{folder_of, tidy};
use anyhow::Result;
use cargo_metadata::Package;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

/// Our own crates, which are today's on both sides.
pub const RUNTIME: [&str; 4] = ["pac-runtime", "pac-engine", "pac-macros", "pac-world"];
pub const FILE_NAME: &str = "Cargo.toml";
const KINDS: [&str; 5] = [
    "dependencies",
    "dev-dependencies",
    "dev_dependencies",
    "build-dependencies",
    "build_dependencies",
];

/// A `Cargo.toml` that is being read or edited.
#[derive(Clone)]
pub struct Manifest {
    pub path: PathBuf,
    pub table: Table,
}

/// One entry in any of a manifest's tables of dependencies.
#[derive(Clone)]
pub struct Dependency {
    /// The keys that lead to its table.
    pub section: Vec<String>,
    pub name: String,
    pub keys: Table,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), table: read_toml(path)? })
    }

    pub fn of(package: &Package) -> Result<Self> {
        Self::read(package.manifest_path.as_std_path())
    }

    pub fn save(&self, tree: &Tree) -> Result<()> {
        tree.files.write(&self.path, toml::to_string(&self.table)?)
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    pub fn get(&self, keys: &[impl AsRef<str>]) -> Option<&Value> {
        let (first, rest) = keys.split_first()?;
        rest.iter().try_fold(self.table.get(first.as_ref())?, |value, key| value.get(key.as_ref()))
    }

    /// The table that `keys` lead to. It is empty if there is no such table.
    pub fn entries(&self, keys: &[impl AsRef<str>]) -> Table {
        self.get(keys).and_then(Value::as_table).cloned().unwrap_or_default()
    }

    /// Sets `name` in the table that `keys` lead to, and makes any table that is missing on the way.
    pub fn set(&mut self, keys: &[impl AsRef<str>], name: &str, value: impl Into<Value>) {
        let table = keys.iter().try_fold(&mut self.table, |table, key| {
            table.entry(key.as_ref()).or_insert(Table::new().into()).as_table_mut()
        });
        // Cargo will refuse a manifest that has something else in the way.
        if let Some(table) = table {
            table.insert(name.to_owned(), value.into());
        }
    }

    pub fn package_name(&self) -> Option<&str> {
        self.get(&["package", "name"])?.as_str()
    }

    /// The root of its workspace, if there is one under `limit`.
    pub fn workspace(&self, limit: &Path) -> Option<Self> {
        if let Some(folder) = self.get(&["package", "workspace"]).and_then(Value::as_str) {
            let root = tidy(&self.folder().join(folder).join(FILE_NAME));
            return Self::read(&root).ok().filter(|_| root.starts_with(limit));
        }
        let folders = self.folder().ancestors().take_while(|folder| folder.starts_with(limit));
        let mut manifests = folders.filter_map(|folder| Self::read(&folder.join(FILE_NAME)).ok());
        manifests.find(|root| {
            let covers = |list| {
                strings(root.get(&["workspace", list]))
                    .any(|folder| self.path.starts_with(root.folder().join(folder)))
            };
            root.table.contains_key("workspace")
                && (root.path == self.path || covers("members") || !covers("exclude"))
        })
    }

    /// All its dependencies, with those that a workspace offers its members, and with patches.
    pub fn dependencies(&self) -> Vec<Dependency> {
        let (targets, patched) = (self.entries(&["target"]), self.entries(&["patch"]));
        let sections = (KINDS.map(|kind| vec![kind]).into_iter())
            .chain(targets.keys().flat_map(|target| KINDS.map(|kind| vec!["target", target, kind])))
            .chain([vec!["workspace", "dependencies"], vec!["replace"]])
            .chain(patched.keys().map(|source| vec!["patch", source]));
        let of_section = |section: Vec<&str>| {
            let section: Vec<String> = section.into_iter().map(str::to_owned).collect();
            self.entries(&section).into_iter().map(move |(name, value)| {
                let keys = match value {
                    Value::Table(keys) => keys,
                    version => Table::from_iter([("version".to_owned(), version)]),
                };
                Dependency { section: section.clone(), name, keys }
            })
        };
        sections.flat_map(of_section).collect()
    }

    /// One of its own dependencies, in a form that holds in any manifest.
    pub fn spelt_out(&self, mut dependency: Dependency, workspace: &Self) -> Dependency {
        let mut folder = self.folder();
        if let Some(offered) = workspace.offer(&dependency) {
            let own = dependency.clone();
            dependency.keys = offered.keys;
            dependency.add_features_of(&own);
            dependency.keys.extend(own.keys.into_iter().filter(|(key, _)| key == "optional"));
            folder = workspace.folder();
        }
        if let Some(path) = dependency.path().map(|path| tidy(&folder.join(path))) {
            dependency.set_path(&path);
        }
        dependency
    }

    /// What a member's dependency inherits from this workspace.
    pub fn offer(&self, dependency: &Dependency) -> Option<Dependency> {
        dependency.keys.get("workspace")?;
        let mut all = self.dependencies().into_iter();
        all.find(|it| it.section == ["workspace", "dependencies"] && it.name == dependency.name)
    }

    pub fn declare(&mut self, dependency: Dependency) {
        self.set(&dependency.section, &dependency.name, dependency.keys);
    }

    pub fn withdraw(&mut self, dependency: &Dependency) {
        let mut keys = dependency.section.iter();
        let table = keys.try_fold(&mut self.table, |table, key| table.get_mut(key)?.as_table_mut());
        if let Some(table) = table {
            table.remove(&dependency.name);
        }
    }
}

impl Dependency {
    pub fn package(&self) -> &str {
        self.keys.get("package").and_then(Value::as_str).unwrap_or(&self.name)
    }

    pub fn is_of_runtime(&self) -> bool {
        RUNTIME.contains(&self.package())
    }

    pub fn is_patch(&self) -> bool {
        self.section.first().is_some_and(|first| first == "patch")
    }

    pub fn is_normal(&self) -> bool {
        self.is_of_kind(&KINDS[..1]) && self.section != ["workspace", "dependencies"]
    }

    pub fn is_dev(&self) -> bool {
        self.is_of_kind(&KINDS[1..3])
    }

    fn is_of_kind(&self, kinds: &[&str]) -> bool {
        self.section.last().is_some_and(|kind| kinds.contains(&kind.as_str()))
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.keys.get("path")?.as_str().map(PathBuf::from)
    }

    /// Makes it lead to `path`, and accept whatever version is there.
    pub fn set_path(&mut self, path: &Path) {
        self.keys.insert("path".to_owned(), path.to_string_lossy().as_ref().into());
        self.keys.remove("version");
    }

    pub fn add_features_of(&mut self, other: &Self) {
        let both = [&*self, other].into_iter().flat_map(|it| strings(it.keys.get("features")));
        let features = Value::from(Vec::from_iter(BTreeSet::from_iter(both)));
        self.keys.insert("features".to_owned(), features);
        if other.keys.get("default-features").and_then(Value::as_bool) != Some(false) {
            self.keys.remove("default-features");
        }
    }
}

pub fn strings(array: Option<&Value>) -> impl Iterator<Item = &str> {
    array.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}
