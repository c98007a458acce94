//! Runs cargo's commands, and turns their output into values and errors.

use super::{Build, CargoFlags, Config, TestRunner, read_toml};
use crate::exit::NothingRan;
use crate::interrupt::Interruptible;
use anyhow::{Context, Result, bail};
use cargo_metadata::{Metadata, MetadataCommand};
use std::process::{Command, Stdio};

/// Describes the workspace's own packages, and not their dependencies.
pub fn metadata(flags: &CargoFlags) -> Result<Metadata> {
    let mut cargo = flags.manifest_command(&["metadata", "--format-version=1", "--no-deps"]);
    let output = cargo.read_output()?;
    // A wrapper around cargo may print lines of its own.
    let json = output.lines().find(|line| line.starts_with('{')).unwrap_or_default();
    MetadataCommand::parse(json).context("could not read the output of `cargo metadata`")
}

/// Completes the lock file and builds nothing. `cargo update` would hold to it less strictly.
/// `scope` is the flag of `cargo tree` that says how much to resolve.
pub fn resolve(flags: &CargoFlags, scope: &str) -> Result<()> {
    flags.manifest_command(&["tree", "--depth=0", "--quiet", scope]).read_output().map(drop)
}

/// Builds the selected tests where the user can watch. A failure is an error.
pub fn build_tests(flags: &CargoFlags) -> Result<Build> {
    let mut cargo = test_command(flags, TestRunner::Cargo);
    let build = Build::run(cargo.args(["--no-run", "--message-format=json-render-diagnostics"]))?;
    if build.has_succeeded {
        Ok(build)
    } else if !build.has_begun && resolve(flags, "--workspace").is_ok() {
        bail!("cargo refused these flags")
    } else {
        bail!(NothingRan("the build failed".to_owned()))
    }
}

/// Builds the selected tests in silence. A failure is for the caller to judge.
pub fn try_build_tests(flags: &CargoFlags) -> Result<Build> {
    let mut cargo = test_command(flags, TestRunner::Cargo);
    Build::run(cargo.args(["--no-run", "--quiet", "--message-format=json"]).stderr(Stdio::piped()))
}

/// The command that builds and runs the selected tests.
pub fn test_command(flags: &CargoFlags, runner: TestRunner) -> Command {
    flags.test_command(runner, &overridden_packages(flags).unwrap_or_default())
}

/// The user's own spellings of the packages that have settings in this profile, such as `pac-engine@0.1.0`.
fn overridden_packages(flags: &CargoFlags) -> Option<Vec<String>> {
    let locate = ["locate-project", "--workspace", "--message-format=plain"];
    let root = flags.manifest_command(&locate).read_output().ok()?;
    let manifest = read_toml(root.as_ref()).ok()?;
    Some(Config::load().ok()?.overridden_packages(flags.profile_name(), &manifest))
}

#[test]
fn only_the_engines_own_name_is_taken_for_it() {
    let names_engine = |spec| super::config::package_in(spec) == Some("pac-engine");
    for spec in ["pac-engine", "pac-engine@0.1", "pac-engine:0.1.0", "file:///a/b#pac-engine@0.1.0"]
    {
        assert!(names_engine(spec), "{spec}");
    }
    for spec in ["proxy-pac-engine", "pac-engine-ext@0.1.0", "file:///pac-engine/app#0.1.0", "*"] {
        assert!(!names_engine(spec), "{spec}");
    }
}
