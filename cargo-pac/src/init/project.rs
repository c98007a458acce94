//! The package that gets a driver: its files, its dependencies, and cargo's checks of it.

use super::origin::{self, RUNTIME};
use super::with_line_ends_of;
use crate::cargo::{self, Build, CargoFlags, Checker, Wrapper};
use crate::exit::NothingRan;
use crate::interrupt::{self, Backup, Interruptible};
use anyhow::{Context, Result, bail};
use cargo_metadata::{Artifact, CompilerMessage, Dependency, DependencyKind, Metadata, Package};
use pac_codegen::plan::{Plan, SEEDED_RANDOM};
use pac_engine::files::write_atomically;
use pac_engine::text;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Project {
    pub flags: CargoFlags,
    pub package: Package,
    pub workspace_manifest: PathBuf,
    pub wrapper: Wrapper,
    /// Everything that is written goes back to what it was, unless this is kept.
    pub backup: Backup,
}

/// Which of a package's targets are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Targets {
    /// Its library and its programs. That takes no dev-dependency, and so does not compile the engine.
    WithoutTests,
    WithTests,
}

fn only_package(flags: &CargoFlags, metadata: &Metadata) -> Result<Package> {
    let members = metadata.workspace_packages();
    let named: Vec<&Package> =
        members.iter().copied().filter(|it| flags.names(it, metadata)).collect();
    match named[..] {
        [only] => Ok(only.clone()),
        _ => {
            let names = Vec::from_iter(members.iter().map(|it| it.name.as_str()));
            bail!("name one package with -p: {}", text::list(&names, 12))
        }
    }
}

impl Project {
    pub fn open(flags: &CargoFlags) -> Result<Self> {
        let metadata = cargo::metadata(flags)?;
        let (package, backup) = (only_package(flags, &metadata)?, interrupt::backup()?);
        backup.add(package.manifest_path.as_std_path())?;
        backup.add(metadata.workspace_root.join("Cargo.lock").as_std_path())?;
        let workspace_manifest = metadata.workspace_root.join("Cargo.toml").into();
        Ok(Self {
            flags: flags.clone(),
            package,
            workspace_manifest,
            wrapper: Wrapper::new()?,
            backup,
        })
    }

    /// The package as its manifest is now, which may differ from when it was opened.
    fn current_package(&self) -> Result<Package> {
        only_package(&self.flags, &cargo::metadata(&self.flags)?)
    }

    pub fn folder(&self) -> &Path {
        self.package.manifest_path.parent().map_or(Path::new(""), |it| it.as_std_path())
    }

    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        self.backup.add(path)?;
        Ok(write_atomically(path, text)?)
    }

    /// Makes an empty test, and lists it in the manifest if cargo does not find it by itself.
    pub fn add_test(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder().join("tests").join(format!("{name}.rs"));
        let has_test =
            |package: &Package| package.targets.iter().any(|it| it.is_test() && it.name == name);
        if path.symlink_metadata().is_ok() || has_test(&self.package) {
            bail!(
                "the test `{name}` exists, and is left as it is; `cargo pac init --update` adds what it lacks"
            );
        }
        self.write(&path, "")?;
        if !has_test(&self.current_package()?) {
            let manifest = self.package.manifest_path.as_std_path();
            let text = std::fs::read_to_string(manifest)
                .with_context(|| format!("could not read {}", manifest.display()))?;
            let table = with_line_ends_of(&text, format!("\n[[test]]\nname = \"{name}\"\n"));
            self.write(manifest, &(text + &table))?;
        }
        Ok(path)
    }

    /// Its entry for the package `name`, if its tests can use that.
    fn dependency(&self, name: &str) -> Option<&Dependency> {
        self.package
            .dependencies
            .iter()
            .find(|it| it.name == name && it.kind != DependencyKind::Build)
    }

    /// The key under which the workspace offers the runtime to its members, if it does.
    fn inherited_runtime(&self) -> Option<String> {
        let manifest: toml::Table = cargo::read_toml(&self.workspace_manifest).ok()?;
        let offered = manifest.get("workspace")?.get("dependencies")?.as_table()?;
        let is_it = |(key, entry): &(&String, &toml::Value)| {
            entry.get("package").and_then(|it| it.as_str()).unwrap_or(key) == RUNTIME
        };
        offered.iter().find(is_it).map(|it| it.0.clone())
    }

    /// The key of the runtime in its manifest, once it is there.
    fn runtime_key(&self) -> String {
        let own =
            self.dependency(RUNTIME).map(|it| it.rename.clone().unwrap_or(RUNTIME.to_owned()));
        own.or_else(|| self.inherited_runtime()).unwrap_or(RUNTIME.to_owned())
    }

    /// The name by which its tests know the runtime.
    pub fn runtime_name(&self) -> String {
        self.runtime_key().replace('-', "_")
    }

    /// `cargo add` or `cargo remove`, for the package's dev-dependencies.
    fn dev_command(&self, verb: &str) -> Command {
        self.flags.manifest_command(&[verb, "--dev", "--quiet", "--package", &self.package.name])
    }

    /// Runs `cargo add --dev`, which keeps the source and the features of an entry that is there.
    fn add(&self, name: &str, arguments: &[String]) -> Result<()> {
        self.dev_command("add")
            .args(arguments)
            .read_output()
            .with_context(|| format!("could not add {name}"))?;
        Ok(())
    }

    /// Says what it added, unless the package has it already.
    pub fn add_runtime(&self) -> Result<Option<String>> {
        if self.dependency(RUNTIME).is_some() {
            return Ok(None);
        }
        // With no source, `cargo add` inherits the workspace's entry.
        let source = match self.inherited_runtime() {
            Some(key) => vec![key],
            // A Rust driver needs none of the default features.
            None => [origin::of_runtime(), vec!["--no-default-features".to_owned()]].concat(),
        };
        self.add(RUNTIME, &source)?;
        let is_local = source.iter().any(|it| it == "--path");
        let caveat = if is_local {
            ", from a folder on this machine; CI needs a `git` source or a version there"
        } else {
            ""
        };
        Ok(Some(format!("{RUNTIME} to the dev-dependencies{caveat}")))
    }

    /// Lets the tests name a library that the build has already, and gives its package's name. `None`
    /// if that is not from a registry or a folder.
    pub fn add_library(&self, library: &Artifact) -> Result<Option<String>> {
        let ((name, version), id) = (cargo::name_and_version(library), &library.package_id.repr);
        let source = match library.manifest_path.parent() {
            Some(folder) if id.starts_with("path+") => format!("--path={folder}"),
            _ if id.contains("crates.io") => {
                format!("{name}@{}", version.split('+').next().unwrap_or(version))
            }
            _ => return Ok(None),
        };
        self.add(name, &[source, "--no-default-features".to_owned()])?;
        Ok(Some(name.to_owned()))
    }

    pub fn remove_library(&self, name: &str) -> Result<()> {
        let output = self.dev_command("remove").arg(name).read_output();
        output.with_context(|| format!("could not remove {name} again")).map(drop)
    }

    /// Makes sure that the tests have the crate `name` with these features, and says what that added.
    pub fn add_features(&self, name: &str, features: &[&str]) -> Result<Option<String>> {
        if features.is_empty() {
            return Ok(None);
        }
        let package = self.current_package()?;
        let entries = package.dependencies.iter().filter(|it| {
            it.name == name
                && it.kind != DependencyKind::Build
                && !it.optional
                && it.target.is_none()
        });
        let has =
            |feature: &&str| entries.clone().any(|it| it.features.iter().any(|it| it == feature));
        let lacking = Vec::from_iter(features.iter().copied().filter(|it| !has(it)));
        if lacking.is_empty() {
            return Ok(None);
        }
        let key = entries.clone().find_map(|it| it.rename.clone()).unwrap_or(name.to_owned());
        let mut arguments = vec![key, format!("--features={}", lacking.join(","))];
        if let Err(error) = self.add(name, &arguments) {
            // `cargo add` takes a path that starts with `..` for one inside this workspace, and so
            // reads the wrong workspace's manifest for it.
            let path = entries.clone().find_map(|it| it.path.as_ref()).ok_or(error)?;
            arguments.push(format!("--path={path}"));
            self.add(name, &arguments)?;
        }
        let noun = if lacking.len() == 1 { "feature" } else { "features" };
        Ok(Some(format!(
            "the {noun} {} of {name} to the dev-dependencies",
            text::list(&lacking, 4)
        )))
    }

    /// Adds the features of the runtime that these options of a driver need.
    pub fn add_features_for(&self, options: &[&str]) -> Result<Option<String>> {
        self.add_features(
            RUNTIME,
            if options.contains(&SEEDED_RANDOM) { &["seeded-random"] } else { &[] },
        )
    }

    pub fn add_tokio_for(&self, plan: &Plan) -> Result<Option<String>> {
        self.add_features(
            "tokio",
            if plan.has_runtime { &["rt", "time", "test-util"] } else { &[] },
        )
    }

    /// Those of its own features that the flags turn on, and without which `target` does not compile.
    pub fn needed_features(&self, target: &TestTarget) -> Vec<String> {
        let compiles = |features: &[String]| {
            let flags = self.flags.with_own_features(&self.package, features);
            self.check(&flags, Checker::Rustc, target, true).is_ok_and(|build| build.has_succeeded)
        };
        let mut needed = self.flags.own_features(&self.package);
        if needed.is_empty() || compiles(&[]) {
            return Vec::new();
        }
        for nth in (0..needed.len()).rev() {
            let others = [&needed[..nth], &needed[nth + 1..]].concat();
            if !others.is_empty() && compiles(&others) {
                needed = others;
            }
        }
        needed
    }

    /// `cargo check` of these targets. One that fails does not stop the others.
    pub fn check_command(&self, targets: Targets) -> Command {
        let mut cargo = self.flags.check_command(&self.package);
        let has_library = self.package.targets.iter().any(|it| it.is_lib() || it.is_rlib());
        cargo.arg("--keep-going");
        if targets == Targets::WithTests {
            cargo.arg("--tests").args(has_library.then_some("--lib"));
        }
        cargo
    }

    /// Checks the target that has a driver. The messages are those about it.
    pub fn check(
        &self,
        flags: &CargoFlags,
        checker: Checker,
        target: &TestTarget,
        is_quiet: bool,
    ) -> Result<Build> {
        let selection =
            Vec::from_iter([&*target.flag].into_iter().chain(is_quiet.then_some("--quiet")));
        let mut cargo = flags.check_test_command(&self.package, &selection, checker, &self.wrapper);
        let stderr = if is_quiet { Stdio::piped() } else { Stdio::inherit() };
        let mut build = Build::run(cargo.stderr(stderr))?;
        let is_its = |it: &CompilerMessage| it.target.src_path == target.root;
        if !build.has_succeeded && !build.messages.iter().any(is_its) {
            return Err(failure(&build));
        }
        build.messages.retain(is_its);
        Ok(build)
    }
}

/// A target whose tests have a driver.
pub struct TestTarget {
    /// Its root file.
    root: PathBuf,
    /// The flag by which cargo selects it.
    flag: String,
}

impl TestTarget {
    pub fn integration(name: &str, root: &Path) -> Self {
        Self { root: root.to_owned(), flag: format!("--test={name}") }
    }

    pub fn of(target: &cargo_metadata::Target) -> Self {
        let flag = match () {
            () if target.is_test() => format!("--test={}", target.name),
            () if target.is_bin() => format!("--bin={}", target.name),
            () => "--lib".to_owned(),
        };
        Self { root: target.src_path.clone().into(), flag }
    }
}

/// The error for a build that failed, in the compiler's words.
pub fn failure(build: &Build) -> anyhow::Error {
    let errors = build.errors().filter(|it| !it.message.spans.is_empty());
    let errors =
        std::collections::BTreeSet::from_iter(errors.filter_map(|it| it.message.rendered.clone()));
    let said = format!("{}\n{}", build.stderr, String::from_iter(errors));
    NothingRan(format!("the build failed\n{}", said.trim())).into()
}
