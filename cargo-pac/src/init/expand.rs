//! Gets the source of a crate from the compiler, with its macros expanded.
//!
//! Only cargo knows the flags and the environment that a crate is compiled with. So cargo is made to
//! check that crate again, with this program in front of rustc. The program asks rustc for the expansion
//! and then fails, so that cargo goes no further and remembers nothing.

use super::project::{Project, Targets};
use crate::api::{CrateKind, CrateSource, Expander, Expansion, Externs};
use crate::cargo::{Build, Config, Invocation};
use crate::interrupt::Interruptible;
use crate::paths::real;
use anyhow::{Context, Result, bail};
use cargo_metadata::Artifact;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;
use std::{env, fs};

const REQUEST_VARIABLE: &str = "__PAC_EXPAND";

/// What this program is to do when cargo starts it in rustc's place.
#[derive(Serialize, Deserialize)]
struct Request {
    root: PathBuf,
    is_test: bool,
    /// The file that gets the [`Answer`].
    answer: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Answer {
    /// The expansion, or the compiler's errors.
    text: Result<String, String>,
    /// The compiled file of each dependency, by the name that the crate uses.
    externs: BTreeMap<String, PathBuf>,
}

/// `Some` exit status if this process is to expand a crate.
pub fn expand_crate(invocation: &mut Invocation) -> Option<Result<i32>> {
    let request: Request = serde_json::from_str(&env::var(REQUEST_VARIABLE).ok()?).ok()?;
    Some(request.compile(invocation))
}

impl Request {
    fn compile(&self, invocation: &mut Invocation) -> Result<i32> {
        let mut words = invocation.arguments.iter().map(|it| it.to_string_lossy());
        let is_test = invocation.has(&["--test"]);
        // A copy that is linked is for a build script, and may have other features.
        let is_linked = words.clone().any(|it| it.starts_with("--emit") && it.contains("link"));
        let is_root = |word: &str| {
            word.ends_with(".rs")
                && std::path::absolute(word).is_ok_and(|it| real(it) == real(&self.root))
        };
        if is_linked || is_test != self.is_test || !words.any(|it| is_root(&it)) {
            // Nothing that is wanted depends on another test or program. If one were compiled, cargo would not ask again.
            let is_program = invocation.has(&["--crate-type", "bin", "--emit=dep-info,metadata"]);
            return if is_test || is_program { Ok(1) } else { invocation.run() };
        }
        let is_for_cargo = |word: &str| {
            ["--emit", "--error-format", "--json"].iter().any(|it| word.starts_with(it))
        };
        invocation.arguments.retain(|it| !is_for_cargo(&it.to_string_lossy()));
        // The flag is unstable, but what it prints is Rust. The variable is set for this one process.
        let output = (invocation.command().arg("-Zunpretty=expanded").env("RUSTC_BOOTSTRAP", "1"))
            .output()
            .context("could not run rustc")?;
        let [text, errors] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it).into_owned());
        let given = invocation.values("--extern").filter_map(|it| it.to_str()?.split_once('='));
        let externs = given
            .map(|(name, file)| (name.rsplit(':').next().unwrap_or(name).to_owned(), file.into()))
            .collect();
        let answer =
            Answer { text: if output.status.success() { Ok(text) } else { Err(errors) }, externs };
        fs::write(&self.answer, serde_json::to_vec(&answer)?)?;
        Ok(1)
    }
}

/// Expands the crates of `build`, each once.
pub fn expander(project: &Rc<Project>, build: &Rc<Build>, targets: Targets) -> Expander {
    let (project, build, known) =
        (Rc::clone(project), Rc::clone(build), RefCell::new(BTreeMap::new()));
    Rc::new(move |source: &CrateSource| {
        let is_test = targets == Targets::WithTests && source.kind != CrateKind::Library;
        let key = (source.root.clone(), is_test);
        let is_its = |it: &&Artifact| it.target.src_path == key.0 && it.profile.test == key.1;
        let artifact = build
            .artifacts
            .iter()
            .find(is_its)
            .ok_or(format!("`{}` was not compiled", source.name))?;
        let mut known = known.borrow_mut();
        let expanded = known.entry(key).or_insert_with(|| {
            expand(&project, &build, artifact, targets).map_err(|error| {
                format!("the macros of `{}` could not be expanded: {error:#}", source.name)
            })
        });
        expanded.clone().map(|(text, externs)| Expansion { text, externs })
    })
}

fn expand(
    project: &Project,
    build: &Build,
    artifact: &Artifact,
    targets: Targets,
) -> Result<(String, Externs)> {
    let folder = tempfile::tempdir().context("could not make a temporary folder")?;
    let request = Request {
        root: artifact.target.src_path.clone().into(),
        is_test: artifact.profile.test,
        answer: folder.path().join("answer"),
    };
    let spec =
        Config::load()?.spec_for(artifact, &crate::cargo::read_toml(&project.workspace_manifest)?);
    let mut cargo = project.check_command(targets);
    project.wrapper.install(cargo.arg("--quiet"));
    // No one has this setting, and it changes nothing about a check. With it, cargo takes the package for
    // one that it has not compiled. A test or a program gets another, since its library is compiled on the way to it.
    let units = if request.is_test || artifact.target.is_bin() { 253 } else { 252 };
    cargo.args(["--config", &format!("profile.dev.package.{spec:?}.codegen-units={units}")]);
    let output = cargo
        .env(REQUEST_VARIABLE, serde_json::to_string(&request)?)
        .stderr(Stdio::piped())
        .capture()?;
    let Ok(answer) = fs::read(&request.answer) else {
        bail!("{}", String::from_utf8_lossy(&output.stderr).trim())
    };
    let Answer { text, externs } = serde_json::from_slice(&answer)?;
    let root = |file: &Path| {
        let is_its = |it: &&Artifact| {
            it.filenames
                .iter()
                .any(|own| own.file_stem() == file.file_stem().and_then(|it| it.to_str()))
        };
        // The package's own library was compiled again, under another name.
        let is_own = |it: &&Artifact| {
            it.package_id == artifact.package_id && it.target.is_lib() && !it.profile.test
        };
        let known = build.artifacts.iter().find(is_its);
        Some(known.or_else(|| build.artifacts.iter().find(is_own))?.target.src_path.clone().into())
    };
    let externs =
        externs.into_iter().filter_map(|(name, file)| Some((name, root(&file)?))).collect();
    Ok((text.map_err(anyhow::Error::msg)?, externs))
}
