//! Stands between cargo and rustc, and has the workspace's crates compiled from the copy.
//!
//! Cargo still reads the user's manifests, so no path in them needs changing, and every dependency
//! that it has built is used again. It keeps the files of a wrapped build apart from the others.

use crate::cargo::{Invocation, exit_status};
use crate::interrupt::Interruptible;
use crate::paths::{folder_of, real};
use crate::source_copy::{hash, lock};
use crate::workspace::launch::PLACES;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const SETTINGS_VARIABLE: &str = "__PAC_COPY";
const WRAPPER_VARIABLE: &str = "RUSTC_WORKSPACE_WRAPPER";
/// A cache in front of us would know the user's files, and not the copy's.
const CACHE_VARIABLE: &str = "RUSTC_WRAPPER";
pub const VARIABLES: [&str; 3] = [SETTINGS_VARIABLE, WRAPPER_VARIABLE, CACHE_VARIABLE];

/// What this program must know to stand in for rustc. Cargo passes it on in an environment variable.
#[derive(Serialize, Deserialize)]
pub struct WrapperSettings {
    pub original: PathBuf,
    pub copy: PathBuf,
    /// The root of the recorder's source, and where it is built.
    pub recorder: PathBuf,
    pub built: PathBuf,
    pub macros: PathBuf,
}

/// `Some` exit status if this process is to compile from a copy.
pub fn compile_copy(invocation: &mut Invocation) -> Option<Result<i32>> {
    let settings: WrapperSettings =
        serde_json::from_str(&env::var(SETTINGS_VARIABLE).ok()?).ok()?;
    Some(settings.compile(invocation))
}

impl WrapperSettings {
    pub fn variables(&self) -> Result<Vec<(&'static str, OsString)>> {
        let values =
            [serde_json::to_string(self)?.into(), env::current_exe()?.into(), OsString::new()];
        Ok(VARIABLES.into_iter().zip(values).collect())
    }

    /// The counterpart of `path` in the copy. A path that has none stays as it is.
    pub fn moved(&self, path: &Path) -> PathBuf {
        let there = real(path).strip_prefix(&self.original).ok().map(|rest| self.copy.join(rest));
        there.filter(|it| it.exists()).unwrap_or_else(|| path.to_owned())
    }

    /// A hash of the recorder and the macros. Cargo can't see that the marked files depend on them, so
    /// each of those files ends in this hash.
    pub fn stamp(&self) -> Result<u64> {
        Ok(hash((self.recorder_hash()?, fs::metadata(&self.macros)?.modified()?)))
    }

    fn recorder_source(&self) -> String {
        let secrets = self.recorder.with_file_name("../secrets/mod.rs");
        include_str!("recorder.rs.in")
            .replace("= RECORDER]", &format!("= {:?}]", self.recorder))
            .replace("= SECRETS]", &format!("= {secrets:?}]"))
    }

    fn recorder_hash(&self) -> Result<u64> {
        let files = ["", "../secrets"].into_iter().flat_map(|folder| {
            walkdir::WalkDir::new(self.recorder.with_file_name(folder)).sort_by_file_name()
        });
        let texts: Vec<_> = files.flatten().map(|it| fs::read(it.path()).ok()).collect();
        Ok(hash((self.recorder_source(), texts)))
    }

    fn compile(&self, Invocation { rustc, arguments }: &mut Invocation) -> Result<i32> {
        let mut command = Command::new(&rustc);
        let is_source = |it: &OsString| Path::new(it).extension().is_some_and(|it| it == "rs");
        if let Some(at) = arguments.iter().position(is_source)
            && let source = self.moved(&std::path::absolute(&arguments[at])?)
            && source.starts_with(&self.copy)
        {
            arguments[at] = source.into();
            let target = arguments.windows(2).find(|pair| pair[0] == "--target");
            let recorder = self.build_recorder(rustc, target.unwrap_or_default())?;
            arguments.extend(
                [
                    format!("--extern=__pac={}", recorder.display()),
                    format!("-Ldependency={}", folder_of(&recorder).display()),
                    format!("--extern=__pac_macros={}", self.macros.display()),
                    format!("--remap-path-prefix={}=", self.copy.display()),
                    "--cap-lints=warn".to_owned(),
                ]
                .map(OsString::from),
            );
            let place = |name| Some((name, self.moved(Path::new(&env::var_os(name)?))));
            command.envs(PLACES.into_iter().filter_map(place));
        }
        exit_status(command.args(arguments))
    }

    /// Builds the recorder once for each compiler and target, and gives the library's path.
    fn build_recorder(&self, rustc: &OsString, target: &[OsString]) -> Result<PathBuf> {
        let version = Command::new(rustc).arg("-vV").read_output()?;
        let key = hash((version, target, self.recorder_hash()?));
        let folder = self.built.join(format!("{key:016x}"));
        let (source, library) = (folder.join("recorder.rs"), folder.join("lib__pac.rlib"));
        let _lock = lock(&folder)?;
        if !library.exists() {
            fs::write(&source, self.recorder_source())?;
            let mut command = Command::new(rustc);
            command.args([
                "--crate-name=__pac",
                "--crate-type=rlib",
                "--edition=2024",
                "--cap-lints=allow",
            ]);
            command.args(target).arg("--out-dir").arg(&folder).arg(&source);
            command.read_output().context("could not build the recorder")?;
        }
        Ok(library)
    }
}
