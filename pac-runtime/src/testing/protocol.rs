//! What `cargo pac` asks of a test process, and what it gets back.

use super::paste::DriverName;
use crate::assess::{Fuzzing, Restart};
use crate::options::Options;
use crate::remote::{REMOTE_VARIABLE, RemoteCommand};
use crate::report::{FaultNote, Warning};
use crate::suite::SuiteTest;
use crate::{Claim, Report, Sampler, message, text};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Ends the name of every adequacy test. `pac-macros` writes it.
pub const MARK: &str = "__pac_adequate";
/// In place of [`MARK`], for an adequacy test that is meant to fail.
pub const UNGATED_MARK: &str = "__pac_should_panic";
/// A test binary holds this text if one of its drivers has `recorded = ..`.
pub const RECORDED_MARK: &str = "__pac_wants_recording";
pub const REQUEST_VARIABLE: &str = "PAC_REQUEST";
/// Rises whenever an older side would misread, or silently ignore, what a newer one sends.
const PROTOCOL: u32 = 3;
/// In every version's refusal of another, which is how `cargo pac` knows one in a test's output.
pub const INCOMPATIBLE: &str = "are incompatible (protocols";
const RUNTIME_VERSION: &str = env!("CARGO_PKG_VERSION");

/// The fields that every version of both messages starts with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sender {
    pub protocol: u32,
    pub version: String,
}

impl Default for Sender {
    fn default() -> Self {
        Self { protocol: PROTOCOL, version: RUNTIME_VERSION.to_owned() }
    }
}

/// Reads a message, unless it comes from a `peer` of another protocol.
pub fn parse<T: serde::de::DeserializeOwned>(
    json: &str,
    peer: &str,
    us: &str,
) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Envelope {
        sender: Sender,
    }
    let unreadable = |error| format!("a message from {peer} is unreadable: {error}");
    let Envelope { sender } = message::decode(json).map_err(unreadable)?;
    if sender.protocol != PROTOCOL {
        return Err(format!(
            "{peer} {} and {us} {RUNTIME_VERSION} {INCOMPATIBLE} {} and {PROTOCOL}); use the same version of both",
            sender.version, sender.protocol
        ));
    }
    message::decode(json).map_err(unreadable)
}

/// What `cargo pac` tells a test process.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub sender: Sender,
    /// Made afresh for each run, so that a stale result can't be counted.
    pub results: PathBuf,
    /// The folder of what `cargo pac` leaves for the tests to read. Unlike `results`, it is the same in a rerun.
    pub recordings: PathBuf,
    pub task: Task,
    /// Rewrite snapshots that differ.
    pub accept: bool,
    pub seed: Option<u64>,
    pub trials: Option<usize>,
    /// A trace file of tests to score.
    pub suite: Option<PathBuf>,
    /// Suggest this many tests, even where there is no suite.
    pub suggestions: Option<usize>,
    pub tightening: Tightening,
    pub journal: Option<PathBuf>,
    /// Mark the faults that are found as known, and take those that are fixed off the list.
    pub accepts_faults: bool,
    pub restart: Restart,
    pub time: Option<Duration>,
    /// The cores that no other test needs, which this one may use beside its own.
    pub idle_cores: usize,
    pub against: Option<Against>,
    /// Whether the run has `--existing-tests`.
    pub existing_tests: bool,
    /// Gather what an explanation is made of.
    pub explains: bool,
    pub fuzzing: Option<Fuzzing>,
}

/// A build of another revision, for each test to compare itself with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Against {
    /// As reports name it.
    pub revision: String,
    /// How to start its build of each test binary, by the file name of today's. A command has only the
    /// variables that differ from today's, since the rest are inherited.
    pub remotes: BTreeMap<String, RemoteCommand>,
}

/// The arguments with which a test binary runs `test` and no other.
pub fn running_only(test: &str) -> [String; 4] {
    [&format!("{test}{MARK}"), "--exact", "--include-ignored", "--nocapture"].map(str::to_owned)
}

/// Makes the command of a test binary run `test` as a remote driver.
pub fn answering(test: &str, mut remote: RemoteCommand) -> RemoteCommand {
    remote.arguments.extend(running_only(test));
    remote.variables.insert(REMOTE_VARIABLE.to_owned(), Some(test.to_owned()));
    remote.variables.insert(REQUEST_VARIABLE.to_owned(), None);
    remote
}

/// The gate's thresholds. A test needs them beforehand, to size its hold-out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tightening {
    /// By package.
    pub min_bcr: BTreeMap<String, f64>,
    /// The packages whose suites are compared with their baselines.
    pub ratcheted: Vec<String>,
    /// The packages whose gates refuse the approximate claim.
    pub closed: Vec<String>,
    /// The packages whose gates allow calls that never succeed.
    pub allowing_failure: Vec<String>,
    /// The packages whose tests make no short run, as when their gates have a minimum on the code that runs.
    pub searched_in_full: Vec<String>,
    /// Each test's share of the suite's delta, which its trials share in turn.
    pub delta: Option<f64>,
}

impl Tightening {
    /// Invalid options are left as they are, to be refused as they would be without a gate.
    pub(super) fn apply(&self, package: &str, options: &mut Options) {
        if options.validate().is_err() {
            return;
        }
        if let Some(bcr) = self.min_bcr.get(package).filter(|&&bcr| bcr > options.threshold()) {
            options.eps = 1.0 - bcr;
        }
        // Any other test runs as it is, and the gate then says why it won't do.
        let could_close =
            options.claim == Claim::Approximate && options.sampler == Sampler::Steered;
        if could_close && self.closed.iter().any(|name| name == package) {
            options.claim = Claim::Closed;
        }
        if self.allowing_failure.iter().any(|name| name == package) {
            options.allowed.push(Warning::NeverSucceeded.to_string());
        }
        options.searches_in_full |= self.searched_in_full.iter().any(|name| name == package);
        if let Some(delta) = self.delta {
            options.delta = options.delta.min(delta / options.trials as f64);
        }
    }
}

/// What the test process is to do.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Task {
    /// Answered by a [`Response`].
    #[default]
    Assess,
    /// Run these actions and no others. Answered by a `Result<Replay, String>`.
    Replay(Vec<String>),
    /// Save the witness of a crash, which is not shrunk yet. Answered by a `bool`: whether it is saved.
    Remember(Vec<String>),
    /// Answered by a `Vec<String>`: this action with simpler arguments, the simplest first.
    Simplify(String),
    /// Answered by a `Result<Vec<Vec<String>>, String>`: the witnesses in the file of faults.
    SavedFaults,
    /// Has this fatal fault gone? Answered by a `bool`, unless it still takes the process down.
    IsFixed(Box<FaultNote>),
    /// Compare the pins of the snapshot, and nothing else. Answered by a `Result<Option<PinChanges>, String>`.
    ComparePins,
    /// Compare with this build of the commit that wrote the snapshot. Answered by a `Result<AuthorChanges, String>`.
    CompareWithAuthor(Against),
    /// Answered by a [`Description`].
    Describe,
    /// Answered by a `Result<SampleWalks, String>`.
    DrawWalks,
}

/// What `cargo pac` must know of a driver to match recorded calls to its actions.
#[derive(Clone, Serialize, Deserialize)]
pub struct Description {
    /// The type that its option `recorded` names.
    pub recorded: Option<String>,
    /// Its actions. If it draws arguments, they are only samples.
    pub actions: Vec<String>,
    pub draws_arguments: bool,
    /// Whether it has `expect_panic`, under which a panic is a refusal.
    pub panics_refuse: bool,
    /// `None` if it is no function that a pasted test could name.
    pub name: Option<DriverName>,
}

/// The sequences that a package's ordinary tests ran on a driver's type, or the reason that the
/// recording is broken. `cargo pac` leaves it at [`Request::recorded_path`].
pub type RecordedSuite = Result<Vec<SuiteTest>, String>;

/// Sequences of a driver's actions, by name, for `cargo pac` to run. None has been run yet.
#[derive(Serialize, Deserialize)]
pub struct SampleWalks {
    /// Walks that were drawn independently.
    pub random: Vec<Vec<String>>,
    /// Walks with no large or extreme argument.
    pub simple: Vec<Vec<String>>,
    /// The driver's scenarios and the tests of a trace file, each with its name.
    pub given: Vec<(String, Vec<String>)>,
    pub max_len: usize,
}

/// What a test process leaves for `cargo pac`.
#[derive(Serialize, Deserialize)]
pub struct Message<T> {
    pub sender: Sender,
    pub body: T,
}

impl Request {
    pub(super) fn from_environment() -> Result<Option<Self>, String> {
        env::var(REQUEST_VARIABLE)
            .ok()
            .map(|json| parse(&json, "cargo-pac", "pac-runtime"))
            .transpose()
    }

    /// The file in which the test leaves its answer.
    pub fn result_path(&self, binary: &Path, test: &str) -> PathBuf {
        self.results.join(file_name(binary, test))
    }

    /// The file of the test's [`RecordedSuite`], which exists only if its type was recorded.
    pub fn recorded_path(&self, binary: &Path, test: &str) -> PathBuf {
        self.recordings.join(file_name(binary, test))
    }

    /// The file of the changes that the test is to accept, which exists only if they were found out beforehand.
    pub fn changes_path(&self, binary: &Path, test: &str) -> PathBuf {
        self.recorded_path(binary, test).with_extension("changes")
    }

    /// The file of the regions that guide the test, which exists only if its code is instrumented.
    pub fn regions_path(&self, binary: &Path, test: &str) -> PathBuf {
        self.recorded_path(binary, test).with_extension("regions")
    }
}

/// Cargo puts a hash in each test binary's name, so equal test names in two targets don't clash.
fn file_name(binary: &Path, test: &str) -> String {
    let binary = binary.file_stem().unwrap_or_default().to_string_lossy();
    format!("{binary}-{:016x}.json", text::stable_hash(test))
}

/// The result of a test, with what `cargo pac` needs to know beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Response {
    pub report: Report,
    /// The test could not be run, because of its options, its driver or a file.
    pub is_error: bool,
    /// The driver's `file!()` and `line!()`.
    pub place: Option<(String, u32)>,
    pub seconds: f64,
    /// The fatal fault at which the run ended, which another run could avoid.
    pub ended_at: Option<FaultNote>,
    /// The id of the test's process, which names the file of its coverage counts.
    pub process: u32,
}

impl Response {
    pub fn of(report: Report) -> Self {
        let ended_at = report.details.ended_at.clone();
        Self {
            report,
            is_error: false,
            place: None,
            seconds: 0.0,
            ended_at,
            process: std::process::id(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_protocol_is_named_before_its_fields_are_read() {
        let json = r#"{"sender": {"protocol": 99, "version": "9.0.0"}, "results": 7}"#;
        let error = parse::<Request>(json, "cargo-pac", "pac-runtime").unwrap_err();
        assert!(
            error.starts_with("cargo-pac 9.0.0 and pac-runtime") && error.contains("incompatible"),
            "{error}"
        );
    }
}
