//! Runs a package's ordinary tests in a build that records.
//!
//! Each gets a process, so whatever that records belongs to one test, on whichever thread it happens.

use super::build::Binary;
use super::launch::Launches;
use super::list;
use crate::calls::{Fingerprint, MOST_CALLS};
use crate::cargo::{CargoFlags, label};
use crate::interrupt::Interruptible;
use crate::terminal;
use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Package, Target};
use pac_engine::text;
use pac_runtime::__tooling::protocol::{MARK, REQUEST_VARIABLE, UNGATED_MARK};
use pac_runtime::__tooling::record::{
    FEATURE, LIMIT_VARIABLE, LOG_VARIABLE, RecordedTest, Recording,
};
use pac_runtime::__tooling::store;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, fs};

/// Unless the user sets it, proptest draws other cases in each run.
const PROPTEST_SEED: &str = "PROPTEST_RNG_SEED";
/// Of one test: the most, and the time after which no more is begun.
const RERUNS: (usize, Duration) = (20, Duration::from_millis(300));

pub struct Tape {
    pub package: Package,
    /// All of the package's, whichever were selected, so that a score does not depend on that.
    pub binaries: Vec<Binary>,
    pub recording: Recording,
    /// For each recorded test, a place in `binaries` and its name there.
    ordinary: Vec<(usize, String)>,
    /// Holds the recording, and a folder of logs.
    folder: PathBuf,
    is_limited: bool,
    is_rerun: bool,
}

impl Tape {
    /// `flags` built the `artifacts`.
    pub fn new(
        package: &Package,
        flags: &CargoFlags,
        artifacts: Vec<Artifact>,
        folder: &Path,
    ) -> Result<Self> {
        let has_feature = package.features.contains_key(FEATURE);
        let mut tape = Self {
            package: package.clone(),
            binaries: Vec::new(),
            recording: Recording { has_feature, tests: Vec::new(), subjects: Default::default() },
            ordinary: Vec::new(),
            folder: folder.to_owned(),
            is_limited: false,
            is_rerun: false,
        };
        fs::create_dir_all(tape.logs())?;
        let manifest: toml::Table =
            store::read_text(package.manifest_path.as_std_path())?.parse()?;
        let launches = Launches::note(flags, &tape.logs())?;
        for artifact in artifacts {
            if artifact.profile.test && has_harness(&manifest, &artifact.target) {
                tape.binaries.push(Binary::new(&artifact, &launches)?);
            }
        }
        tape.binaries.sort_by(|a, b| a.target.cmp(&b.target));
        Ok(tape)
    }

    pub fn logs(&self) -> PathBuf {
        self.folder.join(format!("{}.logs", self.package.name))
    }

    pub fn binary(&self, target: &str) -> Option<&Binary> {
        self.binaries.iter().find(|binary| binary.target == target)
    }

    /// One at a time: tests that take turns by a lock in their process would otherwise collide.
    pub fn record(&mut self, is_limited: bool) -> Result<()> {
        self.is_limited = is_limited;
        for (place, binary) in self.binaries.iter().enumerate() {
            let ignored = list::all_names(binary, &["--ignored"])?;
            let mut names = list::all_names(binary, &[])?;
            names.retain(|name| {
                !name.ends_with(MARK) && !name.ends_with(UNGATED_MARK) && !ignored.contains(name)
            });
            names.sort();
            self.ordinary.extend(names.into_iter().map(|name| (place, name)));
        }
        let count = text::counted(self.ordinary.len(), "test");
        terminal::note(&format!("{:>12} {count} of {}", "Recording", self.package.name));
        let run = |nth: usize| self.run(nth, self.logs().join(nth.to_string()));
        self.recording.tests = (0..self.ordinary.len()).map(run).collect::<Result<_>>()?;
        Ok(())
    }

    /// Runs each test that made calls again, to see whether it makes the same. One that has few
    /// ways to go, as through a small hash set, may well repeat itself once; but it is also quick.
    pub fn find_unsteady(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.is_rerun, true) {
            return Ok(());
        }
        for nth in 0..self.ordinary.len() {
            let log = &self.recording.tests[nth].log;
            if !log.exists() {
                continue;
            }
            let (first, again, started) =
                (Fingerprint::of(log)?, self.logs().join("again"), Instant::now());
            let (mut is_steady, mut runs) = (first.is_some(), 0);
            while is_steady && runs < RERUNS.0 && (runs == 0 || started.elapsed() < RERUNS.1) {
                fs::File::create(&again)?;
                is_steady = first == Fingerprint::of(&self.run(nth, again.clone())?.log)?;
                runs += 1;
            }
            self.recording.tests[nth].is_unsteady = !is_steady;
        }
        Ok(())
    }

    /// Where adequacy tests look for it.
    pub fn publish(&self) -> Result<()> {
        let path = Recording::path(&self.folder, &self.package.name);
        Ok(store::write_atomically(&path, &serde_json::to_string(&self.recording)?)?)
    }

    fn run(&self, nth: usize, log: PathBuf) -> Result<RecordedTest> {
        let (place, test) = &self.ordinary[nth];
        let binary = &self.binaries[*place];
        let name = match binary.target.as_str() {
            "lib" => test.to_owned(),
            target => format!("{test} ({target})"),
        };
        let status = (binary.launch.command().args(["--exact", test]))
            .env(LOG_VARIABLE, &log)
            .env(PROPTEST_SEED, env::var_os(PROPTEST_SEED).unwrap_or("1".into()))
            .envs(self.is_limited.then(|| (LIMIT_VARIABLE, MOST_CALLS.to_string())))
            .env_remove(REQUEST_VARIABLE)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .run()
            .with_context(|| format!("could not start {name}"))?;
        Ok(RecordedTest { name, failed: !status.success(), log, is_unsteady: false })
    }
}

/// Only the manifest says; `cargo metadata` does not.
fn has_harness(manifest: &toml::Table, target: &Target) -> bool {
    let label = label(target);
    let entry = match label.split_once('/') {
        None => manifest.get("lib"),
        Some((kind, name)) => (manifest.get(kind).and_then(toml::Value::as_array).into_iter())
            .flatten()
            .find(|entry| entry.get("name").and_then(toml::Value::as_str) == Some(name)),
    };
    entry.and_then(|entry| entry.get("harness")?.as_bool()).unwrap_or(true)
}
