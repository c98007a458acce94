//! Composes cargo's command lines from the user's flags. Nothing here runs a process or reads a file.

use super::CargoFlags;
use super::config::package_in;
use super::marks::{Checker, Marking};
use super::wrapper::Wrapper;
use cargo_metadata::Package;
use pac_engine::text::shell_word;
use std::process::Command;

/// How `pac-engine` is optimised: as for a release, which shortens that build.
/// Level 3 runs no faster. The user's own code keeps its checks.
const ENGINE_SETTINGS: [&str; 5] = [
    "opt-level=2",
    "debug=false",
    "debug-assertions=false",
    "overflow-checks=false",
    "incremental=false",
];

const ENGINE: &str = "pac-engine";

/// The program that starts the test binaries.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TestRunner {
    Cargo,
    Nextest,
}

/// The words of a command line, added flag by flag.
#[derive(Default)]
struct Arguments(Vec<String>);

impl Arguments {
    fn switch(mut self, flag: &str, is_on: bool) -> Self {
        self.0.extend(is_on.then(|| flag.to_owned()));
        self
    }

    fn each(mut self, flag: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        self.0.extend(values.into_iter().flat_map(|value| [flag.to_owned(), value.to_string()]));
        self
    }

    fn after(self, subcommand: &[&str]) -> Command {
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(subcommand).args(self.0);
        command
    }
}

impl CargoFlags {
    /// A command that builds nothing, such as `cargo add`.
    pub fn manifest_command(&self, subcommand: &[&str]) -> Command {
        self.manifest().after(subcommand)
    }

    /// `cargo check` of one package, with its messages in JSON. Nothing is run, so the profile does not matter.
    pub fn check_command(&self, package: &Package) -> Command {
        self.of_package(package).after(&["check", "--message-format=json"])
    }

    /// Builds what the test target that `selection` names depends on, and has `checker` read that target.
    pub fn check_test_command(
        &self,
        package: &Package,
        selection: &[&str],
        checker: Checker,
        wrapper: &Wrapper,
    ) -> Command {
        let mut command =
            self.of_package(package).after(&["rustc", "--profile=test", "--message-format=json"]);
        wrapper.install(command.args(selection));
        command.args(["--", checker.flag()]);
        command
    }

    fn of_package(&self, package: &Package) -> Arguments {
        Self { release: false, ..self.clone() }.build().each("--package", [&package.id])
    }

    /// `specs` are those of the packages that the user's profile has settings for. Cargo refuses a second
    /// spec for one package, so these are used where they apply.
    pub(super) fn test_command(&self, runner: TestRunner, specs: &[String]) -> Command {
        let (subcommand, profile_flag): (&[&str], _) = match runner {
            TestRunner::Cargo => (&["test"], "--profile"),
            TestRunner::Nextest => (&["nextest", "run"], "--cargo-profile"),
        };
        let color = match anstream::ColorChoice::global() {
            anstream::ColorChoice::Auto => None,
            anstream::ColorChoice::Never => Some("never"),
            _ => Some("always"),
        };
        let (profile, targets) = (self.profile_name(), &self.targets);
        let set = |package: &str, setting: &str| {
            let own = specs.iter().find(|spec| package_in(spec) == Some(package));
            format!("profile.{profile}.package.{:?}.{setting}", own.map_or(package, String::as_str))
        };
        let engine = ENGINE_SETTINGS.iter().filter(|_| self.optimises_engine);
        let mut settings = Vec::from_iter(engine.map(|it| set(ENGINE, it)));
        if let Some(Marking { mark, packages, .. }) = &self.marking {
            settings.extend(packages.iter().map(|package| set(package, mark.setting())));
        }
        let mut command = self
            .build()
            .each(profile_flag, &self.profile)
            .each("--package", &targets.package)
            .switch("--workspace", targets.workspace)
            .each("--exclude", &targets.exclude)
            .switch("--lib", targets.lib)
            .each("--bin", &targets.bin)
            .each("--test", &targets.test)
            .switch("--tests", !self.names_targets())
            .each("--color", color)
            .each("--config", settings)
            .after(subcommand);
        self.marking.iter().for_each(|it| it.wrapper.install(&mut command));
        command.envs(self.variables.iter().cloned());
        command
    }

    /// The flags that can change what a test does.
    pub fn affecting_results(&self) -> Vec<String> {
        self.variant(Arguments::default()).each("--profile", &self.profile).0
    }

    /// The flags with which one target is built the same way again, quoted for a shell.
    pub fn for_shell(&self, package: &str, target: &str) -> String {
        let arguments = self
            .variant(self.manifest())
            .each("--profile", &self.profile)
            .each("-p", [package])
            .switch("--lib", target == "lib")
            .each("--bin", target.strip_prefix("bin/"))
            .each("--test", target.strip_prefix("test/"));
        Vec::from_iter(arguments.0.iter().map(|word| shell_word(word))).join(" ")
    }

    fn manifest(&self) -> Arguments {
        Arguments::default()
            .each("--manifest-path", self.manifest_path.iter().map(|path| path.display()))
            .switch("--locked", self.locked)
            .switch("--offline", self.offline)
            .switch("--frozen", self.frozen)
    }

    fn variant(&self, before: Arguments) -> Arguments {
        before
            .each("--features", &self.features)
            .switch("--all-features", self.all_features)
            .switch("--no-default-features", self.no_default_features)
            .switch("--release", self.release)
            .each("--target", &self.target)
    }

    fn build(&self) -> Arguments {
        let folder = self.target_dir.iter().map(|path| path.display());
        self.variant(self.manifest()).each("--target-dir", folder)
    }
}
