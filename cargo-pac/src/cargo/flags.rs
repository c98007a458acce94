//! Cargo's own flags, as the user gave them, and the variants of them that other builds need.

use super::marks::{Mark, Marking};
use super::wrapper::Wrapper;
use cargo_metadata::{Dependency, DependencyKind, Metadata, Package};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The flags that are passed on to cargo: what to build, and how.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Cargo's flags")]
pub struct CargoFlags {
    #[command(flatten)]
    pub(super) targets: TargetFlags,
    /// Features to turn on, separated by spaces or commas
    #[arg(short = 'F', long)]
    pub(super) features: Vec<String>,
    /// Turn on all features
    #[arg(long)]
    pub(super) all_features: bool,
    /// Don't turn on the default features
    #[arg(long)]
    pub(super) no_default_features: bool,
    /// Build with the release profile
    #[arg(short, long, conflicts_with = "profile")]
    pub(super) release: bool,
    /// Build with this profile
    #[arg(long, value_name = "NAME")]
    pub(super) profile: Option<String>,
    /// Build for this target
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// Where built files go
    #[arg(long, value_name = "DIR")]
    pub(super) target_dir: Option<PathBuf>,
    /// The Cargo.toml to start from
    #[arg(long, value_name = "PATH")]
    pub(super) manifest_path: Option<PathBuf>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    pub(super) locked: bool,
    /// Don't use the network
    #[arg(long)]
    pub(super) offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    pub(super) frozen: bool,
    /// Variables that are added to cargo's environment.
    #[arg(skip)]
    pub(super) variables: Vec<(&'static str, OsString)>,
    /// Whether `pac-engine` is optimised. That takes a build of its own, which only a long search
    /// makes up for.
    #[arg(skip)]
    pub optimises_engine: bool,
    #[arg(skip)]
    pub(super) marking: Option<Marking>,
}

/// The flags that choose packages, and targets within them.
#[derive(clap::Args, Clone, Default)]
pub(super) struct TargetFlags {
    /// Only this package
    #[arg(short, long, value_name = "SPEC")]
    pub package: Vec<String>,
    /// All packages of the workspace
    #[arg(long, alias = "all")]
    pub workspace: bool,
    /// Leave this package out
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    pub exclude: Vec<String>,
    /// Only the library's unit tests
    #[arg(long)]
    pub lib: bool,
    /// Only this binary's unit tests
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// Only this integration test
    #[arg(long, value_name = "NAME")]
    pub test: Vec<String>,
}

impl CargoFlags {
    /// Whether these flags plainly select the package. Cargo alone knows what a pattern does.
    pub fn names(&self, package: &Package, metadata: &Metadata) -> bool {
        match (self.targets.workspace, &self.targets.package[..]) {
            (true, _) => self.targets.exclude.iter().all(|spec| {
                package.name != *spec && metadata.packages.iter().any(|it| it.name == *spec)
            }),
            (false, []) => metadata.workspace_default_members.contains(&package.id),
            (false, specs) => specs.contains(&package.name),
        }
    }

    pub fn names_targets(&self) -> bool {
        self.targets.lib || !self.targets.bin.is_empty() || !self.targets.test.is_empty()
    }

    /// The profile that tests are built with.
    pub(super) fn profile_name(&self) -> &str {
        self.profile.as_deref().unwrap_or(if self.release { "release" } else { "test" })
    }

    pub fn target_directory(&self, metadata: &Metadata) -> PathBuf {
        self.target_dir.clone().unwrap_or_else(|| metadata.target_directory.clone().into())
    }

    fn named_features(&self) -> impl Iterator<Item = &str> {
        self.features.iter().flat_map(|list| list.split([' ', ',']))
    }

    /// The name of a feature of `package` itself, which may be written `package/name`.
    fn own_feature<'f>(package: &Package, written: &'f str) -> Option<&'f str> {
        let name = written.strip_prefix(&format!("{}/", package.name)).unwrap_or(written);
        package.features.contains_key(name).then_some(name)
    }

    /// Those of the package's own features that these flags turn on.
    pub fn own_features(&self, package: &Package) -> Vec<String> {
        let all = package.features.keys().filter(|name| self.all_features && *name != "default");
        let named = self.named_features().filter_map(|it| Self::own_feature(package, it));
        BTreeSet::from_iter(named.chain(all.map(String::as_str)))
            .into_iter()
            .map(str::to_owned)
            .collect()
    }

    /// The features of its dependencies that these flags turn on, each after its dependency's name.
    pub fn dependency_features(&self, package: &Package) -> impl Iterator<Item = (&str, &str)> {
        let others = self.named_features().filter(|it| Self::own_feature(package, it).is_none());
        others.filter_map(|it| it.split_once('/'))
    }

    /// With only these of the package's own features, beside its defaults.
    pub fn with_own_features(&self, package: &Package, features: &[String]) -> Self {
        let others =
            self.dependency_features(package).map(|(owner, name)| format!("{owner}/{name}"));
        Self {
            features: others.chain(features.iter().cloned()).collect(),
            all_features: false,
            ..self.clone()
        }
    }

    /// With the runtime's feature `suites` too, if a selected package has left it off.
    pub fn scoring_suites(&self, metadata: &Metadata) -> Self {
        let members = metadata.workspace_packages();
        // Cargo alone knows what a pattern selects. It gives the feature to those that have the dependency.
        let mut specs = self.targets.package.iter().chain(&self.targets.exclude);
        let has_pattern = specs.any(|spec| members.iter().all(|it| it.name != *spec));
        let lacking = (members.iter().filter(|it| has_pattern || self.names(it, metadata)))
            .flat_map(|it| &it.dependencies)
            .filter(|it| it.name == "pac-runtime" && it.kind != DependencyKind::Build)
            .filter(|it| !it.uses_default_features && !it.optional);
        let feature =
            |it: &Dependency| format!("{}/suites", it.rename.as_ref().unwrap_or(&it.name));
        let added = BTreeSet::from_iter(lacking.map(feature));
        Self { features: self.features.iter().cloned().chain(added).collect(), ..self.clone() }
    }

    /// Every test target of one package, with those of these features and of `more` that apply to it.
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
        let features = self.named_features().chain(more).filter(applies).map(str::to_owned);
        Self { features: features.collect(), ..self.with_packages(vec![package.id.repr.clone()]) }
    }

    /// The same variant of another revision, whose lock file is ours to change. Its programs go to `target`. All else
    /// goes where it does for `today`, so that the engine and the other dependencies are not built again.
    pub fn for_revision(&self, manifest: &Path, target: &Path, today: &Metadata) -> Self {
        let own = today.build_directory.clone().filter(|it| *it != today.target_directory);
        let shared = crate::paths::real(own.map_or(self.target_directory(today), Into::into));
        Self {
            target_dir: Some(target.to_owned()),
            manifest_path: Some(manifest.to_owned()),
            locked: false,
            offline: self.offline || self.frozen,
            frozen: false,
            variables: vec![("CARGO_BUILD_BUILD_DIR", shared.into())],
            ..self.clone()
        }
    }

    pub fn with_variables(&self, variables: Vec<(&'static str, OsString)>) -> Self {
        Self { variables, ..self.clone() }
    }

    pub fn marking(self, mark: Mark, packages: BTreeSet<String>) -> anyhow::Result<Self> {
        Ok(Self { marking: Some(Marking { mark, packages, wrapper: Wrapper::new()? }), ..self })
    }

    /// Every test target of these packages, in place of what the flags select.
    pub fn with_packages(&self, package: Vec<String>) -> Self {
        Self { targets: TargetFlags { package, ..TargetFlags::default() }, ..self.clone() }
    }
}
