//! The package that gets a driver: its files, and cargo's and rustfmt's work on them.

use super::origin;
use crate::cargo::{self, Build, CargoFlags};
use crate::exit::NothingRan;
use crate::interrupt::{self, Backup, Interruptible};
use anyhow::{Context, Result, bail};
use cargo_metadata::{CompilerMessage, DependencyKind, Metadata, Package};
use pac_engine::text;
use pac_runtime::__tooling::store::write_atomically;
use std::path::{Path, PathBuf};
use std::process::Stdio;

pub const RUNTIME: &str = "pac-runtime";

pub struct Project {
    pub flags: CargoFlags,
    pub package: Package,
    /// Everything that is written goes back to what it was, unless this is kept.
    pub backup: Backup,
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
        Ok(Self { flags: flags.clone(), package, backup })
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
        if path.symlink_metadata().is_ok()
            || self.package.targets.iter().any(|it| it.is_test() && it.name == name)
        {
            bail!(
                "the test `{name}` exists, and is left as it is; `cargo pac init --update` adds what it lacks"
            );
        }
        self.write(&path, "")?;
        let metadata = cargo::metadata(&self.flags)?;
        if !only_package(&self.flags, &metadata)?
            .targets
            .iter()
            .any(|it| it.is_test() && it.name == name)
        {
            let manifest = self.package.manifest_path.as_std_path();
            let text = std::fs::read_to_string(manifest)
                .with_context(|| format!("could not read {}", manifest.display()))?;
            let table = format!("\n[[test]]\nname = \"{name}\"\n")
                .replace('\n', if text.contains("\r\n") { "\r\n" } else { "\n" });
            self.write(manifest, &(text + &table))?;
        }
        Ok(path)
    }

    fn depends_on(&self, name: &str) -> bool {
        self.package
            .dependencies
            .iter()
            .any(|it| it.name == name && it.kind != DependencyKind::Build)
    }

    /// Runs `cargo add --dev`, which keeps the source and the features of an entry that is there.
    fn add(&self, name: &str, arguments: &[String]) -> Result<()> {
        let mut add = self.flags.manifest_command(&[
            "add",
            "--dev",
            "--quiet",
            "--package",
            &self.package.name,
        ]);
        add.args(arguments).read_output().with_context(|| format!("could not add {name}"))?;
        Ok(())
    }

    /// Says what it added, unless the package has it already.
    pub fn add_runtime(&self) -> Result<Option<String>> {
        if self.depends_on(RUNTIME) {
            return Ok(None);
        }
        self.add(RUNTIME, &origin::of_runtime())?;
        Ok(Some(format!("{RUNTIME} to the dev-dependencies")))
    }

    /// Makes sure that the tests have the crate `name` with these features, and says what that added.
    pub fn add_features(&self, name: &str, features: &[&str]) -> Result<Option<String>> {
        // The manifest may have changed since it was read.
        let metadata = cargo::metadata(&self.flags)?;
        let package = only_package(&self.flags, &metadata)?;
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
        let mut arguments = vec![name.to_owned(), format!("--features={}", lacking.join(","))];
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

    /// `cargo check` or `cargo clippy` of one test. The messages are those about that test.
    pub fn check(&self, tool: &str, test: &str, is_quiet: bool) -> Result<Build> {
        let mut cargo = self.flags.check_command(tool, &self.package);
        cargo.arg(format!("--test={test}")).args(is_quiet.then_some("--quiet"));
        if tool == "clippy" {
            cargo.args(["--no-deps", "--", "--cap-lints=warn"]);
        }
        let stderr = if is_quiet { Stdio::piped() } else { Stdio::inherit() };
        let mut build = Build::run(cargo.stderr(stderr))?;
        let is_its = |it: &CompilerMessage| it.target.is_test() && it.target.name == test;
        if !build.has_succeeded && !build.messages.iter().any(is_its) {
            let errors = build.errors().filter(|it| !it.message.spans.is_empty());
            let errors = String::from_iter(errors.filter_map(|it| it.message.rendered.clone()));
            let said = format!("{}\n{errors}", build.stderr);
            bail!(NothingRan(format!("the build failed\n{}", said.trim())));
        }
        build.messages.retain(is_its);
        Ok(build)
    }
}
