//! Where a test was written, and so where its files live and how to call it again.

use super::files::{EXTENSIONS, Files};
use super::paste::DriverName;
use serde_json::Value;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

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

/// The files of a test in this process. `kind` is what the compiler or the harness takes its target
/// for, and neither can tell an example.
pub fn files(root: &Path, kind: &str, target: &str, name: &str) -> Files {
    let binary = env::current_exe().unwrap_or_default();
    if !binary.parent().is_some_and(|folder| folder.ends_with("examples")) {
        return Files::new(kind, target, name);
    }
    let own = Files::new("example", target, name);
    let adopting = own.clone().formerly(kind, target);
    let would_adopt = EXTENSIONS.iter().any(|it| own.locate(root, it) != adopting.locate(root, it));
    if would_adopt && !has_target(root, kind, target) { adopting } else { own }
}

fn has_target(root: &Path, kind: &str, name: &str) -> bool {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    let output =
        cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(root).output();
    let metadata: Value = output
        .ok()
        .and_then(|output| serde_json::from_slice(&output.stdout).ok())
        .unwrap_or_default();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let is_ours = |package: &Value| {
        package["manifest_path"].as_str().is_some_and(|path| Path::new(path).parent() == Some(root))
    };
    let mut targets =
        list(&metadata["packages"]).into_iter().filter(is_ours).flat_map(|it| list(&it["targets"]));
    targets.any(|target| {
        target["kind"][0] == kind
            && target["name"].as_str().is_some_and(|it| it.replace('-', "_") == name)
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
