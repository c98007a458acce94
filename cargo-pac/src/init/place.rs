//! Where a new driver's file goes: in `tests/`, or in a module beside a private type.

use super::project::TestTarget;
use super::sources::{Reading, Sources};
use super::subject::Subject;
use super::with_line_ends_of;
use crate::api::{CrateKind, DefId, Found, Index, ModuleFile, ModuleId, Paths, Space};
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

/// A new driver's file, which exists and is empty.
pub struct Place {
    pub path: PathBuf,
    pub target: TestTarget,
    /// The module whose items the driver can use.
    pub module: ModuleId,
    /// The user's file that got a `mod` line for it.
    pub declared_in: Option<PathBuf>,
}

impl Sources {
    /// Makes the file `name` for a driver of `named`, and whatever makes cargo compile it.
    pub fn make_place(
        &self,
        reading: &Reading,
        subject: &Subject,
        named: DefId,
        name: &str,
    ) -> Result<Place> {
        let (index, project) = (&reading.index, &self.project);
        let home = index.source(subject.home);
        if home.kind == CrateKind::Library {
            let path = project.add_test(name)?;
            return Ok(Place {
                target: TestTarget::integration(name, &path),
                path,
                module: reading.outside.root(),
                declared_in: None,
            });
        }
        if is_no_std(&home.root) {
            bail!(
                "`{}` is private, so its driver must be in the same crate, and a driver needs `std`; in {}, change `#![no_std]` to `#![cfg_attr(not(test), no_std)]`",
                subject.path,
                home.root.display()
            );
        }
        let (module, files) = (outermost_module(index, named), self.files().index);
        let written = match &index.module_path(module)[..] {
            [] => Some(Found::Module(subject.home.root())),
            path => files.resolve(subject.home.root(), path, Space::Types),
        };
        let Some(Found::Module(written)) = written else {
            bail!(
                "`{}` is private to a module that a macro makes, so there is no place for its driver; make it `pub(crate)`",
                subject.path
            )
        };
        let file = files.module_file(written);
        let (path, attribute) = file_for(file, name);
        if path.symlink_metadata().is_ok() {
            bail!(
                "{} exists, and is left as it is; `cargo pac init --update` adds what it lacks",
                path.display()
            );
        }
        let text = std::fs::read_to_string(&file.path)
            .with_context(|| format!("could not read {}", file.path.display()))?;
        project.write(
            &file.path,
            &with_module(&text, file, &format!("#[cfg(test)]\n{attribute}mod {name};\n")),
        )?;
        project.write(&path, "")?;
        let target = self.test_target(&home.root)?;
        Ok(Place { path, target, module, declared_in: Some(file.path.clone()) })
    }
}

/// Whether the crate with this `root` does without `std` even in its unit tests.
fn is_no_std(root: &Path) -> bool {
    let file = std::fs::read_to_string(root).ok().and_then(|text| syn::parse_file(&text).ok());
    file.is_some_and(|file| file.attrs.iter().any(|it| it.path().is_ident("no_std")))
}

/// The outermost module that can use the type and all the methods that it offers.
fn outermost_module(index: &Index, named: DefId) -> ModuleId {
    let (own, def) = (index.module_of(named), index.unaliased(named).unwrap_or(named));
    let methods = index.methods(def);
    let sees_all = |module: &ModuleId| {
        let paths = Paths::new(index, *module, module.0);
        paths.of_def(named).is_some() && methods.iter().all(|it| paths.sees(it.visibility))
    };
    index.ancestors(own).filter(sees_all).last().unwrap_or(own)
}

/// The file of a new module `name` in `parent`, and the attribute that its `mod` line needs.
fn file_for(parent: &ModuleFile, name: &str) -> (PathBuf, String) {
    let (folder, file) = (&parent.folders.by_name, format!("{name}.rs"));
    // Cargo would take a file in `src/bin` for a program.
    match parent.path.file_stem().filter(|_| folder.ends_with("src/bin")) {
        Some(stem) => (
            folder.join(stem).join(&file),
            format!("#[path = {:?}]\n", format!("{}/{file}", Path::new(stem).display())),
        ),
        None => (folder.join(file), String::new()),
    }
}

/// `text` with `declaration` at the end of the module that `file` describes.
fn with_module(text: &str, file: &ModuleFile, declaration: &str) -> String {
    let at = file.end.map_or(text.len(), |end| {
        let line: usize = text.split_inclusive('\n').take(end.line - 1).map(str::len).sum();
        let line = line + text[line..].len() - text[line..].trim_start_matches('\u{feff}').len();
        line + text[line..].chars().take(end.column).map(char::len_utf8).sum::<usize>()
    });
    let gap = if text[..at].ends_with('\n') { "\n" } else { "\n\n" };
    let added = with_line_ends_of(text, format!("{gap}{declaration}"));
    [&text[..at], &added, &text[at..]].concat()
}
