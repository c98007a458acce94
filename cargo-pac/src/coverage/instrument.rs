//! Chooses the packages of a build that are compiled with `-Cinstrument-coverage`.

use crate::cargo::{Build, CargoFlags, Config, Mark, name_and_version};
use anyhow::Result;
use cargo_metadata::Metadata;
use pac_engine::files::write_atomically;
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};

const PROFILE_VARIABLE: &str = "LLVM_PROFILE_FILE";

/// Which packages to instrument. Only a build shows which dependency a driver tests, so the answer is kept in the
/// target folder, and the next build need not be made twice. No result depends on what is kept there.
pub struct Instrumentation {
    file: PathBuf,
    /// By the name of each member that has drivers, the packages of their types.
    packages: BTreeMap<String, BTreeSet<String>>,
}

impl Instrumentation {
    pub fn remembered(metadata: &Metadata, flags: &CargoFlags) -> Self {
        let file = flags.target_directory(metadata).join("pac/instrumented.json");
        let stored = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let mut packages: BTreeMap<_, _> = stored.unwrap_or_default();
        packages.retain(|name: &String, _| metadata.packages.iter().any(|it| it.name == *name));
        for member in &metadata.packages {
            if member.dependencies.iter().any(|it| it.name == "pac-runtime") {
                packages.entry(member.name.to_string()).or_default();
            }
        }
        Self { file, packages }
    }

    /// Notes that a driver of `member` tests a type of `package`. True if that takes another build.
    pub fn add(&mut self, member: &str, package: &str) -> bool {
        let before = self.names();
        if self.packages.entry(member.to_owned()).or_default().insert(package.to_owned()) {
            self.save();
        }
        self.names() != before
    }

    /// Forgets what the members in `build` no longer depend on, since cargo would warn of a setting for it.
    pub fn keep_those_in(&mut self, build: &Build) {
        let before = self.names();
        let built = BTreeSet::from_iter(build.artifacts.iter().map(|it| name_and_version(it).0));
        for (_, others) in
            self.packages.iter_mut().filter(|(member, _)| built.contains(member.as_str()))
        {
            others.retain(|it| built.contains(it.as_str()));
        }
        if self.names() != before {
            self.save();
        }
    }

    /// A failure is ignored, since it only costs the next run a second build.
    fn save(&self) {
        let _ =
            serde_json::to_string(&self.packages).map(|json| write_atomically(&self.file, &json));
    }

    fn names(&self) -> BTreeSet<String> {
        self.packages
            .iter()
            .flat_map(|(member, others)| others.iter().chain([member]))
            .cloned()
            .collect()
    }

    /// `Err` says why coverage can't be measured in a build with these flags.
    pub fn check(flags: &CargoFlags) -> Result<(), String> {
        if env::var_os(PROFILE_VARIABLE).is_some() {
            return Err(format!("{PROFILE_VARIABLE} is set, so another tool is measuring it"));
        }
        let config = Config::load().map_err(|error| format!("{error:#}"))?;
        let target =
            config.target(flags.target.as_deref()).map_err(|error| format!("{error:#}"))?;
        let mut libraries =
            config.standard_libraries(&target).read_dir().into_iter().flatten().flatten();
        if libraries.any(|it| it.file_name().to_string_lossy().starts_with("libprofiler_builtins"))
        {
            return Ok(());
        }
        Err(format!("this Rust has no profiler runtime for {target}"))
    }

    /// `flags`, for a build whose processes each leave their counts in the folder `profiles`.
    pub fn flags(&self, flags: &CargoFlags, profiles: &Path) -> Result<CargoFlags> {
        let variables = vec![(PROFILE_VARIABLE, profile_of(profiles, "%p").into())];
        flags.with_variables(variables).marking(Mark::Instrumented, self.names())
    }
}

pub(super) fn profile_of(folder: &Path, process: &str) -> PathBuf {
    folder.join(format!("{process}.profraw"))
}
