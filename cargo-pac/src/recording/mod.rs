//! Runs a package's ordinary tests in a build that records, and reads the logs that they leave.
//!
//! Each test gets a process and a log of its own, so that a call on any thread belongs to one test.

mod log;

pub use log::{Call, Log, Subject, Trace};

use crate::cargo::{self, CargoFlags};
use crate::exit::NothingRan;
use crate::interrupt::Interruptible;
use crate::terminal;
use crate::workspace::build::Binary;
use crate::workspace::launch::Launches;
use crate::workspace::{Session, list};
use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Package, Target};
use pac_engine::recorder::{LIMIT_VARIABLE, LOG_VARIABLE};
use pac_engine::text;
use pac_runtime::__protocol::{MARK, REQUEST_VARIABLE, UNGATED_MARK};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{env, fs};

/// The feature behind which a package keeps its `#[record]` attributes.
pub const FEATURE: &str = "pac";
/// The most calls on one type that `--existing-tests` records of one test. It keeps the age of a
/// call within a guard's 16 bits.
pub const MOST_CALLS: usize = 30_000;
/// Unless the user sets this variable, proptest draws other cases in each run.
const PROPTEST_SEED: &str = "PROPTEST_RNG_SEED";
/// A test is run again at most this often, and no rerun begins after `RERUN_TIME`.
const MOST_RERUNS: usize = 20;
const RERUN_TIME: Duration = Duration::from_millis(300);

/// One package's build that records, and the logs of its ordinary tests.
pub struct Recording {
    pub package: Package,
    /// All of the package's test binaries, so that a score does not depend on which were selected.
    pub binaries: Vec<Binary>,
    pub tests: Vec<RecordedTest>,
    /// The folder of the logs.
    pub folder: PathBuf,
    call_limit: Option<usize>,
}

/// An ordinary `#[test]` that has been run once.
pub struct RecordedTest {
    /// Its name in reports, which includes its target.
    pub name: String,
    pub has_failed: bool,
    /// The file does not exist if the test recorded nothing.
    pub log: PathBuf,
    /// An index into the recording's binaries, and the test's name in that binary.
    origin: (usize, String),
    is_repeatable: Cell<Option<bool>>,
}

/// Where the calls on one driver's type are to be found.
pub struct Source {
    pub subject: Subject,
    pub recording: Rc<Recording>,
}

impl Source {
    /// What one of the recording's tests did to the subject.
    pub fn log(&self, test: &RecordedTest) -> Result<Log> {
        if test.log.exists() { Log::read(&test.log, &self.subject) } else { Ok(Log::default()) }
    }
}

impl Recording {
    /// Records a package whose types have `#[record]`. It gets a build of its own, with the feature
    /// on, so that no verdict is about the altered type.
    pub fn with_feature(session: &Session, package: &Package) -> Result<Self> {
        let flags = session.selection.cargo.for_recording(package, Some(FEATURE));
        let build = cargo::build_tests(&flags).with_context(|| {
            NothingRan(format!(
                "could not build the tests of {} for recording; if `_pac_recorder` is missing above, put `record` above the struct's derives and on the `impl` block that builds it; or take `record` and `recorded` out, and run `cargo pac --existing-tests`, which needs no edit",
                package.name
            ))
        })?;
        let folder = session.request.recordings.join("with-feature");
        Self::new(package, &flags, build.artifacts, &folder)?.run_tests(None)
    }

    /// Finds the test binaries among the `artifacts`, which `flags` built. No test is run yet.
    pub fn new(
        package: &Package,
        flags: &CargoFlags,
        artifacts: Vec<Artifact>,
        parent_folder: &Path,
    ) -> Result<Self> {
        let folder = parent_folder.join(package.name.as_str());
        fs::create_dir_all(&folder)?;
        let manifest: toml::Table = cargo::read_toml(package.manifest_path.as_std_path())?;
        let (launches, mut binaries) = (Launches::note(flags, &folder)?, Vec::new());
        for artifact in artifacts {
            if artifact.profile.test && has_harness(&manifest, &artifact.target) {
                binaries.push(Binary::new(&artifact, &launches)?);
            }
        }
        binaries.sort_by(|a, b| a.target.cmp(&b.target));
        Ok(Self { package: package.clone(), binaries, tests: Vec::new(), folder, call_limit: None })
    }

    pub fn binary(&self, target: &str) -> Option<&Binary> {
        self.binaries.iter().find(|binary| binary.target == target)
    }

    /// Runs the ordinary tests one at a time. Tests that take turns by a lock in their process
    /// would otherwise collide.
    pub fn run_tests(mut self, call_limit: Option<usize>) -> Result<Self> {
        self.call_limit = call_limit;
        let mut origins = Vec::new();
        for (index, binary) in self.binaries.iter().enumerate() {
            let ignored = list::all_names(binary, &["--ignored"])?;
            let mut names = list::all_names(binary, &[])?;
            names.retain(|name| {
                !name.ends_with(MARK) && !name.ends_with(UNGATED_MARK) && !ignored.contains(name)
            });
            names.sort();
            origins.extend(names.into_iter().map(|name| (index, name)));
        }
        let count = text::counted(origins.len(), "test");
        terminal::status("Recording", &format!("{count} of {}", self.package.name));
        for origin in origins {
            let name = match self.binaries[origin.0].target.as_str() {
                "lib" => origin.1.clone(),
                target => format!("{} ({target})", origin.1),
            };
            let log = self.folder.join(self.tests.len().to_string());
            let has_failed = !self.run(&origin, &log)?;
            let is_repeatable = Cell::new(None);
            self.tests.push(RecordedTest { name, has_failed, log, origin, is_repeatable });
        }
        Ok(self)
    }

    /// Whether the test makes the same calls each time. The first call of this function runs the
    /// test again to find out. A test with few ways to go, as through a small hash set, may well
    /// repeat itself once; but such a test is also quick, and so gets many reruns.
    pub fn is_repeatable(&self, test: &RecordedTest) -> Result<bool> {
        if let Some(known) = test.is_repeatable.get().or((!test.log.exists()).then_some(true)) {
            return Ok(known);
        }
        let (first, again) = (log::fingerprint(&test.log)?, self.folder.join("again"));
        let (mut is_repeatable, mut runs, started) = (first.is_some(), 0, Instant::now());
        while is_repeatable && runs < MOST_RERUNS && (runs == 0 || started.elapsed() < RERUN_TIME) {
            fs::File::create(&again)?;
            self.run(&test.origin, &again)?;
            is_repeatable = first == log::fingerprint(&again)?;
            runs += 1;
        }
        test.is_repeatable.set(Some(is_repeatable));
        Ok(is_repeatable)
    }

    /// Runs one test, and says whether it passed.
    fn run(&self, (binary, name): &(usize, String), log: &Path) -> Result<bool> {
        let status = (self.binaries[*binary].launch.command().args(["--exact", name]))
            .env(LOG_VARIABLE, log)
            .env(PROPTEST_SEED, env::var_os(PROPTEST_SEED).unwrap_or("1".into()))
            .envs(self.call_limit.map(|limit| (LIMIT_VARIABLE, limit.to_string())))
            .env_remove(REQUEST_VARIABLE)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .run()
            .with_context(|| format!("could not start the test {name}"))?;
        Ok(status.success())
    }
}

/// Only the manifest says whether a target uses libtest; `cargo metadata` does not.
fn has_harness(manifest: &toml::Table, target: &Target) -> bool {
    let entry = cargo::target_entry(manifest, target);
    entry.and_then(|entry| entry.get("harness")?.as_bool()).unwrap_or(true)
}
