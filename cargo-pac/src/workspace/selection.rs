//! Which tests are meant, in cargo's own flags, and the cargo commands that follow from them.

use super::runners::Runners;
use crate::gate::TestId;
use anyhow::{Result, anyhow};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use pac_engine::text::shell_word;
use pac_runtime::__tooling::store::read_text;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Cargo refuses a cycle of profiles, but only after we have followed it.
const MOST_INHERITED: usize = 32;
const ENGINE_NAME: &str = "pac-engine";
/// How `pac-engine` is built: as for a release, which shortens its one optimised build.
/// Level 3 runs no faster. The user's own code keeps its checks.
const ENGINE: [&str; 5] = [
    "opt-level=2",
    "debug=false",
    "debug-assertions=false",
    "overflow-checks=false",
    "incremental=false",
];

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Test selection")]
pub struct Selection {
    /// Only tests whose names contain this
    pub filter: Option<String>,

    /// The filter is a whole name
    #[arg(long)]
    pub exact: bool,

    /// Run `#[ignore]`d tests too
    #[arg(long)]
    pub include_ignored: bool,

    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Cargo's flags")]
pub struct CargoFlags {
    /// Only this package
    #[arg(short, long, value_name = "SPEC")]
    package: Vec<String>,
    /// All packages of the workspace
    #[arg(long, alias = "all")]
    workspace: bool,
    /// Leave this package out
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    exclude: Vec<String>,
    /// Only the library's unit tests
    #[arg(long)]
    lib: bool,
    /// Only this binary's unit tests
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// Only this integration test
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// Features to turn on, separated by spaces or commas
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Turn on all features
    #[arg(long)]
    all_features: bool,
    /// Don't turn on the default features
    #[arg(long)]
    no_default_features: bool,
    /// Build with the release profile
    #[arg(short, long, conflicts_with = "profile")]
    release: bool,
    /// Build with this profile
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Build for this target
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// Where built files go
    #[arg(long, value_name = "DIR")]
    target_dir: Option<PathBuf>,
    /// The Cargo.toml to start from
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    locked: bool,
    /// Don't use the network
    #[arg(long)]
    offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    frozen: bool,
    /// For cargo's environment.
    #[arg(skip)]
    variables: Vec<(&'static str, OsString)>,
}

#[derive(Default)]
struct Flags(Vec<String>);

impl Flags {
    fn switch(mut self, flag: &str, is_on: bool) -> Self {
        self.0.extend(is_on.then(|| flag.to_owned()));
        self
    }

    fn each(mut self, flag: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        self.0.extend(values.into_iter().flat_map(|value| [flag.to_owned(), value.to_string()]));
        self
    }
}

/// A package's name is the last part of its spec, but for a version.
fn names_engine(spec: &str) -> bool {
    let mut parts = spec.rsplit(['/', '#', '@', ':']);
    parts.find(|part| !part.starts_with(|it: char| it.is_ascii_digit())) == Some(ENGINE_NAME)
}

fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

impl CargoFlags {
    fn manifest(&self) -> Flags {
        Flags::default()
            .each("--manifest-path", self.manifest_path.iter().map(|path| path.display()))
            .switch("--locked", self.locked)
            .switch("--offline", self.offline)
            .switch("--frozen", self.frozen)
    }

    /// What shapes the build, as against what is chosen from it.
    fn build(&self) -> Flags {
        Flags([self.manifest().0, self.variant().0].concat())
    }

    /// Whether these flags plainly select the package. Cargo alone knows what a pattern does.
    pub fn names(&self, package: &Package, metadata: &Metadata) -> bool {
        match (self.workspace, &self.package[..]) {
            (true, _) => self.exclude.iter().all(|spec| {
                package.name != *spec && metadata.packages.iter().any(|it| it.name == *spec)
            }),
            (false, []) => metadata.workspace_default_members.contains(&package.id),
            (false, specs) => specs.contains(&package.name),
        }
    }

    pub fn names_targets(&self) -> bool {
        self.lib || !self.bin.is_empty() || !self.test.is_empty()
    }

    /// The flags that can change what a test does.
    pub fn shaping(&self) -> Vec<String> {
        self.variant().each("--profile", &self.profile).0
    }

    /// Tells a fault in the project from one in the flags, when cargo stops before it builds.
    pub fn dependencies_resolve(&self) -> bool {
        let mut tree = cargo();
        tree.args(["tree", "--workspace", "--depth=0"]).args(self.manifest().0);
        tree.output().is_ok_and(|output| output.status.success())
    }

    fn variant(&self) -> Flags {
        Flags::default()
            .each("--features", &self.features)
            .switch("--all-features", self.all_features)
            .switch("--no-default-features", self.no_default_features)
            .switch("--release", self.release)
            .each("--target", &self.target)
    }

    /// `cargo test` or `cargo nextest run`, with the engine optimised. They differ in the name of
    /// the profile's flag.
    pub fn command(&self, subcommand: &[&str], profile_flag: &str) -> Command {
        let profile =
            self.profile.as_deref().unwrap_or(if self.release { "release" } else { "test" });
        let engine = self.engine_spec(profile);
        let color = match anstream::ColorChoice::global() {
            anstream::ColorChoice::Auto => None,
            anstream::ColorChoice::Never => Some("never"),
            _ => Some("always"),
        };
        let flags = self
            .build()
            .each(profile_flag, &self.profile)
            .each("--target-dir", self.target_dir.iter().map(|path| path.display()))
            .each("--package", &self.package)
            .switch("--workspace", self.workspace)
            .each("--exclude", &self.exclude)
            .switch("--lib", self.lib)
            .each("--bin", &self.bin)
            .each("--test", &self.test)
            .switch("--tests", !self.names_targets())
            .each("--color", color)
            .each(
                "--config",
                ENGINE.map(|it| format!("profile.{profile}.package.{engine:?}.{it}")),
            );
        let mut command = cargo();
        command.args(subcommand).args(flags.0).envs(self.variables.iter().cloned());
        command
    }

    /// The engine as `profile` names it, or one that it inherits from, such as `pac-engine@0.1.0`. Cargo refuses two names for it.
    fn engine_spec(&self, profile: &str) -> String {
        let own = || {
            let located = self
                .on_manifest(&["locate-project", "--workspace", "--message-format=plain"])
                .output()
                .ok()?;
            let path = String::from_utf8(located.stdout).ok()?;
            let manifest: toml::Table = read_text(path.trim_end().as_ref()).ok()?.parse().ok()?;
            let configured = Runners::load().ok()?;
            let settings = |profile: &str, key: &str| -> Vec<&toml::Value> {
                let tables = configured.tables().chain([&manifest]);
                tables.filter_map(|it| it.get("profile")?.get(profile)?.get(key)).collect()
            };
            let parent = |&profile: &&str| match profile {
                "test" => Some("dev"),
                "bench" => Some("release"),
                _ => settings(profile, "inherits").first()?.as_str(),
            };
            let lineage = std::iter::successors(Some(profile), parent).take(MOST_INHERITED);
            let overrides = lineage.flat_map(|profile| settings(profile, "package"));
            let mut specs = overrides.filter_map(toml::Value::as_table).flat_map(toml::Table::keys);
            specs.find(|spec| names_engine(spec)).cloned()
        };
        own().unwrap_or(ENGINE_NAME.to_owned())
    }

    /// A command that takes no flags but those about the manifest.
    pub fn on_manifest(&self, subcommand: &[&str]) -> Command {
        let mut command = cargo();
        command.args(subcommand).args(self.manifest().0);
        command
    }

    /// `cargo check` or `cargo clippy` of one package, with its messages in JSON.
    pub fn checking(&self, tool: &str, package: &Package) -> Command {
        let flags = self
            .build()
            .each("--target-dir", self.target_dir.iter().map(|it| it.display()))
            .each("--package", [&package.id]);
        let mut command = cargo();
        command.args([tool, "--message-format=json"]).args(flags.0);
        command
    }

    /// Those of its own features that these flags turn on.
    pub fn own_features(&self, package: &Package) -> Vec<String> {
        let named = self.features.iter().flat_map(|list| list.split([' ', ','])).map(str::to_owned);
        let all =
            package.features.keys().filter(|name| self.all_features && *name != "default").cloned();
        named.chain(all).filter(|name| package.features.contains_key(name)).collect()
    }

    /// Every test target of one package, with those of its features and of `more` that apply to it.
    pub fn for_recording(&self, package: &Package, more: Option<&str>) -> Self {
        let applies = |feature: &&str| match feature.split_once('/') {
            None => package.features.contains_key(*feature),
            Some((owner, _)) => {
                let owner = owner.trim_end_matches('?');
                let mut dependencies = package.dependencies.iter();
                package.name == owner
                    || dependencies.any(|it| it.rename.as_ref().unwrap_or(&it.name) == owner)
            }
        };
        let features = self.features.iter().flat_map(|list| list.split([' ', ',']));
        Self {
            package: vec![package.id.repr.clone()],
            workspace: false,
            exclude: Vec::new(),
            lib: false,
            bin: Vec::new(),
            test: Vec::new(),
            features: features.chain(more).filter(applies).map(str::to_owned).collect(),
            ..self.clone()
        }
    }

    pub fn target_directory(&self, metadata: &Metadata) -> PathBuf {
        self.target_dir.clone().unwrap_or_else(|| metadata.target_directory.clone().into())
    }

    /// The same variant of another revision, whose lock file is ours to change.
    pub fn for_revision(&self, manifest: &Path, target: &Path, rustflags: String) -> Self {
        Self {
            package: Vec::new(),
            workspace: false,
            exclude: Vec::new(),
            lib: false,
            bin: Vec::new(),
            test: Vec::new(),
            target_dir: Some(target.to_owned()),
            manifest_path: Some(manifest.to_owned()),
            locked: false,
            offline: self.offline || self.frozen,
            frozen: false,
            variables: vec![
                // Cargo would take the two revisions' packages for the same, were this shared.
                ("CARGO_BUILD_BUILD_DIR", target.into()),
                ("CARGO_ENCODED_RUSTFLAGS", rustflags.into()),
            ],
            ..self.clone()
        }
    }

    pub fn with_variables(self, variables: Vec<(&'static str, OsString)>) -> Self {
        Self { variables, ..self }
    }

    pub fn with_packages(self, package: Vec<String>) -> Self {
        Self { package, ..self }
    }

    /// Completes the lock file and builds nothing. `cargo update` would hold to it less strictly.
    pub fn locking(&self) -> Command {
        let mut tree = cargo();
        tree.args(["tree", "--depth=0", "--edges=normal", "--quiet"]).args(self.manifest().0);
        tree
    }

    /// The flags with which one test is built the same way again, for a shell.
    pub fn again(&self, test: &TestId) -> String {
        let flags = self
            .build()
            .each("--profile", &self.profile)
            .each("-p", [&test.package])
            .switch("--lib", test.target == "lib")
            .each("--bin", test.target.strip_prefix("bin/"))
            .each("--test", test.target.strip_prefix("test/"));
        flags.0.iter().map(|flag| shell_word(flag)).collect::<Vec<_>>().join(" ")
    }
}

impl Selection {
    pub fn metadata(&self) -> Result<Metadata> {
        MetadataCommand::new().no_deps().other_options(self.cargo.manifest().0).exec().map_err(
            |error| match error {
                cargo_metadata::Error::CargoMetadata { stderr } => {
                    anyhow!("{}", stderr.trim().trim_start_matches("error: "))
                }
                other => anyhow!("could not run `cargo metadata`: {other}"),
            },
        )
    }

    pub fn matches(&self, name: &str) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|filter| if self.exact { name == filter } else { name.contains(filter) })
    }

    pub fn explain_none(&self, ignored: usize) -> String {
        match (&self.filter, ignored) {
            (_, 1..) => format!("no adequacy test ran: {ignored} ignored; pass --include-ignored to run them"),
            (Some(filter), 0) => format!("no adequacy test matches `{filter}`; `cargo pac --list` shows them all"),
            (None, 0) => "no adequacy test found; put `#[pac_adequate]` on a function in a test target, or try --workspace".to_owned(),
        }
    }
}

#[test]
fn only_the_engines_own_name_is_taken_for_it() {
    for spec in ["pac-engine", "pac-engine@0.1", "pac-engine:0.1.0", "file:///a/b#pac-engine@0.1.0"]
    {
        assert!(names_engine(spec), "{spec}");
    }
    for spec in ["proxy-pac-engine", "pac-engine-ext@0.1.0", "file:///pac-engine/app#0.1.0", "*"] {
        assert!(!names_engine(spec), "{spec}");
    }
}
