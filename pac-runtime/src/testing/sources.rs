//! Finds the source of the code that a driver tests, from what the attribute knew when it was compiled.

use super::site;
use crate::Adequacy;
use crate::collections::CollectVec;
use pac_engine::literals::SourceFiles;
use std::path::{Path, PathBuf};

/// What the attribute knows of the code around a driver.
pub struct Sources {
    /// The name of the driver's system, or of the type that `api` names. It is empty if there is neither.
    pub subject: &'static str,
    /// The driver's own module, and its file from the `workspace`'s root.
    pub module: &'static str,
    pub file: &'static str,
    pub workspace: &'static str,
    pub package: &'static str,
    pub manifest_dir: &'static str,
    /// The name of each library that its crate uses, and the folder of that library's root.
    pub libraries: &'static [(&'static str, &'static str)],
}

impl Sources {
    pub fn add_to(self, mut adequacy: Adequacy) -> Adequacy {
        adequacy.plan.options.sources = self.files();
        adequacy
    }

    /// The source files of the first type in the system that is neither std's nor ours. With none, the package's own.
    fn files(&self) -> SourceFiles {
        let own = self.module.split(':').next().unwrap_or_default();
        let library = |name: &str| {
            self.libraries.iter().find(|it| it.0 == name && !name.starts_with("pac_runtime"))
        };
        let paths = self.subject.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
        let mut paths = paths.map(|path| path.split("::").collect_vec());
        let path = paths
            .find(|path| path.len() > 1 && (path[0] == own || library(path[0]).is_some()))
            .unwrap_or_default();
        let type_module = path.split_last().map_or(&[][..], |it| it.1);
        let modules = type_module.iter().skip(1).map(|&it| it.to_owned()).collect_vec();
        let package = site::manifest_dir(self.package, self.manifest_dir);
        // A checkout may have moved since it was built.
        let today = |path: PathBuf| {
            path.strip_prefix(self.manifest_dir).map_or(path.clone(), |rest| package.join(rest))
        };
        // A type that is defined beside the driver may be a fixture, around the one that matters.
        let is_unknown = path.is_empty() || type_module.join("::") == self.module;
        let libraries = self.libraries.iter().filter(|it| is_unknown && library(it.0).is_some());
        let folders = self.libraries.iter().filter(|it| library(it.0).is_some());
        let surrounding = [package.clone()].into_iter().chain(folders.map(|it| today(it.1.into())));
        let surrounding = surrounding.collect_vec();
        match path.first().and_then(|name| library(name)) {
            Some((_, folder)) => SourceFiles {
                folder: Some(today(folder.into())),
                modules,
                surrounding,
                ..SourceFiles::default()
            },
            None => SourceFiles {
                folder: Some(package.join("src")),
                modules,
                libraries: libraries.map(|it| (it.0.to_owned(), today(it.1.into()))).collect_vec(),
                surrounding,
                driver: Some(today(Path::new(self.workspace).join(self.file))),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_under_test_is_that_of_the_first_type_with_a_source() {
        let files = |subject| {
            let libraries = &[("pac_runtime", "/r"), ("slab", "/s/src"), ("chrono", "/c")];
            let (module, file) = ("app::tests", "app/src/tests.rs");
            Sources {
                subject,
                module,
                file,
                workspace: "/w",
                package: "app",
                manifest_dir: "/w/app",
                libraries,
            }
            .files()
        };
        let held =
            files("(pac_runtime::Handles<u8>, alloc::boxed::Box<slab::raw::Slab<chrono::Utc>>)");
        assert_eq!(
            (held.folder, held.modules, held.driver),
            (Some("/s/src".into()), vec!["raw".to_owned()], None)
        );
        for own in [files("(app::Shop, chrono::Utc)"), files("")] {
            assert_eq!(
                (own.folder, own.driver),
                (Some("/w/app/src".into()), Some("/w/app/src/tests.rs".into()))
            );
        }
    }
}
