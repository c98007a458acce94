//! The old `Cargo.lock`, with today's versions of only those packages that it lacks.

use super::RUNTIME;
use crate::cargo::read_toml;
use anyhow::Result;
use cargo_metadata::semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const FILE_NAME: &str = "Cargo.lock";

/// A `Cargo.lock`. The keys that we don't use are kept as they are.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lockfile {
    #[serde(flatten)]
    rest: toml::Table,
    #[serde(default, rename = "package")]
    packages: Vec<LockedPackage>,
}

/// One package of a lock file.
#[derive(Clone, Serialize, Deserialize)]
struct LockedPackage {
    name: String,
    version: Version,
    /// `None` for a path.
    source: Option<String>,
    /// Each is a name, and then as much of the version and the source as it takes to tell it.
    #[serde(default)]
    dependencies: Vec<String>,
    #[serde(flatten)]
    rest: toml::Table,
}

/// Cargo allows one version of a package from each series.
fn series(major: u64, minor: u64, patch: u64) -> [u64; 3] {
    match (major, minor) {
        (0, 0) => [0, 0, patch],
        (0, _) => [0, minor, 0],
        _ => [major, 0, 0],
    }
}

impl LockedPackage {
    fn series(&self) -> [u64; 3] {
        series(self.version.major, self.version.minor, self.version.patch)
    }

    fn is_of_runtime(&self) -> bool {
        RUNTIME.contains(&self.name.as_str())
    }

    fn is(&self, other: &Self) -> bool {
        (&self.name, &self.version, &self.source) == (&other.name, &other.version, &other.source)
    }

    fn is_meant_by(&self, dependency: &str) -> bool {
        let mut words = dependency.split(' ');
        words.next() == Some(&self.name)
            && words.next().is_none_or(|version| version == self.version.to_string())
    }
}

impl Lockfile {
    /// `None` if the workspace in `folder` has none.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE_NAME);
        path.exists().then(|| read_toml(&path)).transpose()
    }

    pub fn has_by_path(&self, name: &str) -> bool {
        self.packages.iter().any(|it| it.name == name && it.source.is_none())
    }

    /// The locked version in the series that `required` starts from.
    pub fn compatible(&self, name: &str, required: &str) -> Option<&Version> {
        let least = VersionReq::parse(required).ok()?.comparators.into_iter().next()?;
        let wanted = series(least.major, least.minor.unwrap_or(0), least.patch.unwrap_or(0));
        let mut fetched = self.packages.iter().filter(|it| it.source.is_some());
        fetched.find(|it| it.name == name && it.series() == wanted).map(|it| &it.version)
    }

    /// With today's runtime in place of its own, and today's versions of `added` and all they need.
    pub fn extended(&self, today: &Self, added: &[String]) -> Self {
        let mut extended = self.clone();
        // A bare name would be ambiguous beside a second version.
        for dependency in extended.packages.iter_mut().flat_map(|it| &mut it.dependencies) {
            if let Some(only) = self.packages.iter().find(|it| it.name == *dependency) {
                *dependency = format!("{} {}", only.name, only.version);
            }
        }
        extended.packages.retain(|it| !it.is_of_runtime());
        let runtime = today.packages.iter().filter(|it| it.is_of_runtime());
        for package in today.needed_by(added).into_iter().chain(runtime) {
            let is_taken =
                |it: &LockedPackage| it.name == package.name && it.series() == package.series();
            if package.source.is_some() && !extended.packages.iter().any(is_taken) {
                // Cargo fills them in, from the versions that are locked.
                extended
                    .packages
                    .push(LockedPackage { dependencies: Vec::new(), ..package.clone() });
            }
        }
        extended
    }

    fn needed_by<'a>(&'a self, names: &'a [String]) -> Vec<&'a LockedPackage> {
        let (mut needed, mut open) = (Vec::<&LockedPackage>::new(), Vec::from_iter(names));
        while let Some(dependency) = open.pop() {
            for package in self.packages.iter().filter(|it| it.is_meant_by(dependency)) {
                if !needed.iter().any(|it| it.is(package)) {
                    needed.push(package);
                    open.extend(&package.dependencies);
                }
            }
        }
        needed
    }

    /// Each package that is at another version in `resolved`: its name, and the two versions.
    pub fn moved_in(&self, resolved: &Self) -> Vec<(String, Version, Version)> {
        let lacks =
            |lock: &Self, package: &LockedPackage| !lock.packages.iter().any(|it| it.is(package));
        let fetched = self.packages.iter().filter(|it| it.source.is_some() && !it.is_of_runtime());
        let gone = fetched.filter(|old| lacks(resolved, old));
        let successor = |old: &LockedPackage| {
            let new = resolved.packages.iter().filter(|it| it.name == old.name && lacks(self, it));
            let new = new.max_by_key(|it| it.series() == old.series())?;
            Some((old.name.clone(), old.version.clone(), new.version.clone()))
        };
        gone.filter_map(successor).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row is a name, a version, and the names of its dependencies.
    fn lock(rows: &[&str]) -> Lockfile {
        let entry = |row: &&str| {
            let words: Vec<&str> = row.split(' ').collect();
            let (name, version, needs) = (words[0], words[1], &words[2..]);
            format!(
                "[[package]]\nname = {name:?}\nversion = {version:?}\nsource = 'r'\ndependencies = {needs:?}\n"
            )
        };
        toml::from_str(&rows.iter().map(entry).collect::<String>()).unwrap()
    }

    #[test]
    fn only_what_is_new_comes_at_todays_version() {
        let old = lock(&["slab 0.4.3 syn", "syn 2.0.1", "serde 1.0.1", "pac-runtime 0.1.0"]);
        let today = lock(&[
            "slab 0.4.4",
            "syn 3.0.0",
            "serde 1.0.9",
            "pac-runtime 0.1.5 serde syn",
            "unasked 1.0.0",
        ]);
        let extended = old.extended(&today, &["pac-runtime".to_owned()]).packages;
        let all: Vec<_> = extended.iter().map(|it| format!("{} {}", it.name, it.version)).collect();
        assert_eq!(
            all,
            ["slab 0.4.3", "syn 2.0.1", "serde 1.0.1", "pac-runtime 0.1.5", "syn 3.0.0"]
        );
        assert_eq!(extended[0].dependencies, ["syn 2.0.1"]);
    }

    #[test]
    fn a_requirement_falls_back_within_its_series() {
        let old = lock(&["slab 0.4.3"]);
        assert_eq!(old.compatible("slab", "0.4.9"), Some(&Version::new(0, 4, 3)));
        assert_eq!(old.compatible("slab", "0.5"), None);
    }

    #[test]
    fn a_version_that_gave_way_is_found_and_one_that_was_joined_is_not() {
        let old = lock(&["serde 1.0.1", "syn 2.0.1", "unused 1.0.0"]);
        let moved = old.moved_in(&lock(&["serde 1.0.9", "syn 2.0.1", "syn 3.0.0"]));
        assert_eq!(moved, [("serde".to_owned(), Version::new(1, 0, 1), Version::new(1, 0, 9))]);
    }
}
