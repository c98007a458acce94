//! Where a test was written, and so where its files live and how to call it again.

use super::files::{EXTENSIONS, Files};
use super::paste::DriverName;
use crate::message;
use serde::Deserialize;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The name of a test, its package, and the files that are its own.
pub struct Site {
    pub package: String,
    pub files: Files,
    pub manifest_dir: PathBuf,
    /// The test's name as libtest knows it, less the mark.
    pub name: String,
    pub source: Option<DriverName>,
    /// The driver's `file!()` and `line!()`.
    pub place: Option<(String, u32)>,
    /// A `#[should_panic]` test is outside the gate. It owes no result, and saves no fault.
    pub gated: bool,
}

/// Cargo and nextest say where the package is now, which after a move is not where it was built.
pub fn manifest_dir(package: &str, built_in: &str) -> PathBuf {
    let is_ours = env::var("CARGO_PKG_NAME").is_ok_and(|name| name == package);
    env::var_os("CARGO_MANIFEST_DIR").filter(|_| is_ours).unwrap_or(built_in.into()).into()
}

/// The path of this test binary. Cargo and nextest start it by its whole path. `current_exe` is only the
/// fallback, since under a runner that loads the binary, such as `ld.so`, it names that runner.
pub(super) fn binary() -> PathBuf {
    let started = env::args_os().next().map(PathBuf::from).filter(|path| path.is_absolute());
    started.or_else(|| env::current_exe().ok()).unwrap_or_default()
}

/// The files of a test in this process. `kind` is what the compiler or the harness takes its target
/// for, and neither can tell an example.
pub fn files(root: &Path, kind: &str, target: &str, name: &str) -> Files {
    if !binary().parent().is_some_and(|folder| folder.ends_with("examples")) {
        return Files::new(kind, target, name);
    }
    let own = Files::new("example", target, name);
    let adopting = own.clone().formerly(kind, target);
    let would_adopt = EXTENSIONS.iter().any(|it| own.locate(root, it) != adopting.locate(root, it));
    if would_adopt && !has_target(root, kind, target) { adopting } else { own }
}

/// As much of `cargo metadata` as names the targets.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
    name: String,
}

fn has_target(root: &Path, kind: &str, name: &str) -> bool {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    let output =
        cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(root).output();
    let Ok(Metadata { packages }) = output.and_then(|it| message::decode(it.stdout)) else {
        return false;
    };
    let ours = packages.iter().filter(|package| package.manifest_path.parent() == Some(root));
    ours.flat_map(|package| &package.targets).any(|target| {
        target.kind.first().is_some_and(|it| it == kind) && target.name.replace('-', "_") == name
    })
}

impl Site {
    pub fn file(&self, extension: &str) -> PathBuf {
        self.manifest_dir.join(self.shown(extension))
    }

    /// The file as reports name it: relative to the package, and alike on every system.
    pub fn shown(&self, extension: &str) -> String {
        self.files.locate(&self.manifest_dir, extension)
    }
}
