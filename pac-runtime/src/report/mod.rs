//! The result of one assessment, as data and as text.

mod data;
mod difference;
mod faults;
mod laws;
mod rules;
mod sample_runs;
mod survey;
mod text;
mod topic;
mod verdict;
mod warning;

pub use data::{AgainstNote, Arguments, ReferenceNote};
pub use difference::Difference;
pub use faults::{FaultNote, FaultSort};
pub use laws::{LawNote, Offer, describe_laws};
pub use pac_engine::Warning;
pub use rules::{RuleNote, RuleStatus};
pub use sample_runs::{SampleRun, SampleRuns, WitnessStep};
pub use survey::{GuardScore, SurveySummary};
pub use topic::{Fact, Topic};
pub use verdict::{Judgement, Verdict};

use crate::holdout::{Confusion, Metric};
use crate::model::Model;
use crate::options::Options;
use crate::suite::SuiteReport;
use crate::{Claim, Learner, Sampler};
use serde::{Deserialize, Serialize};

/// The version of the JSON form. Fields may be added within a version.
pub const RESULT_VERSION: u32 = 1;

/// What an assessment found. It displays as the text that a test prints, and serialises as one
/// result of `cargo pac --format json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[warn(missing_docs)]
pub struct Report {
    #[doc(hidden)]
    pub version: u32,
    /// The driver's path, or the name given to [`Adequacy::name`](crate::Adequacy::name).
    pub name: String,
    /// See [`Self::passed`].
    pub verdict: Verdict,
    /// What the verdict is about. `None` if a fault came first, or under a sampler other than the default.
    #[serde(default)]
    pub claim: Option<Claim>,
    /// Why, in one sentence.
    pub reason: String,
    /// The model's balanced classification rate on fresh sequences, or its accuracy if the system
    /// never refused anything. `None` if it could not be measured.
    pub bcr: Option<f64>,
    /// The true rate is at least this, with confidence `1 - delta`.
    pub bcr_lower: Option<f64>,
    /// The true rate is at most this, with confidence `1 - delta`.
    pub bcr_upper: Option<f64>,
    /// Under the approximate claim, the chance that a fresh walk shows something new is at most
    /// this. It holds together with `bcr_lower`, with confidence `1 - delta`.
    #[serde(default)]
    pub novelty_upper: Option<f64>,
    /// The states of the model. In the sequence form, a rejecting sink is not counted. Under the
    /// approximate claim, those that were told apart before closing was given up.
    pub states: usize,
    /// How many sequences were run, for whatever purpose.
    pub executions: usize,
    /// The seed of all random choices.
    pub seed: u64,
    /// For a fault or a change, the actions that show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Vec<String>>,
    /// Reasons to trust the result less than its number suggests. Each ends in its name, in
    /// brackets, which [`Adequacy::allow`](crate::Adequacy::allow) takes.
    pub warnings: Vec<String>,
    #[doc(hidden)]
    #[serde(flatten)]
    pub details: Details,
}

/// The rest of a result. It is promised as JSON, but not as Rust.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    /// One for each distinct fault. Those that are not known come first.
    pub faults: Vec<FaultNote>,
    /// The known faults that no longer happen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixed: Vec<FaultNote>,
    /// The fatal fault at which the run ended. `faults` may hold an earlier one like it in its place.
    #[serde(skip)]
    pub ended_at: Option<FaultNote>,
    /// The snapshot stood in for most of the search.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_recheck: bool,
    /// Set under `--time`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<TimeNote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_step: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproduce: Option<String>,
    /// A Rust test that replays the witness.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The file that was written, relative to the package.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<SnapshotNote>,
    /// Set once the system has been compared with another revision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<AgainstNote>,
    /// Set if a reference agreed throughout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<ReferenceNote>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<RuleNote>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub laws: Vec<LawNote>,
    /// Set if arguments are drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Arguments>,
    /// Advice, and what was left out. Unlike a warning, a note fails no gate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Those of the notes that the user should see or act on, even where a report is brief.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub urgent_notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suite: Option<SuiteReport>,
    /// There are tests of the user's own, but no closed model to score them by.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub suite_is_unscored: bool,
    /// The names of the warnings that are silenced.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<String>,
    /// Observations tell more states apart than the test admits.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_too_many_states: bool,
    pub eps: f64,
    pub delta: f64,
    pub sampler: Sampler,
    pub learner: Learner,
    /// Hold-outs drawn. Each but the last showed a mistake, and became training data.
    pub looks: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache: Option<CacheNote>,
    pub metric: Metric,
    pub steps: usize,
    pub baseline: Option<f64>,
    /// Independent tests that would bound the plain error of a model of this size, whatever the learner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counting_bound: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold_out: Option<HoldOutSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reach: Option<Reach>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub survey: Option<SurveySummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<Trials>,
    /// The shortest mispredicted sequences, or one for each distinct change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differences: Vec<Difference>,
    /// The changes that this run has written into the snapshot.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Difference>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub curve: Vec<CurvePoint>,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "crate::store::model")]
    pub model: Option<Model>,
    /// Only on the way from a test to `cargo pac`, and only if it asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample_runs: Option<Box<SampleRuns>>,
    /// Only on the way from a test to `cargo pac fuzz`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuzz: Option<FuzzNote>,
}

/// What one stretch of `cargo pac fuzz` did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FuzzNote {
    /// How long before its end it last reached new code, if it did.
    pub seconds_since_find: Option<f64>,
    /// How many sequences it added to the committed corpus, and that file if it changed.
    pub added: usize,
    pub written: Option<String>,
}

/// How a time limit was kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeNote {
    pub seconds: f64,
    /// The `budget` that was chosen to fit the time. `None` if the run needed none.
    pub budget: Option<usize>,
    /// The clock stopped some work, so a run with that budget does more than this one did.
    pub is_cut: bool,
}

/// The counts of the last hold-out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HoldOutSummary {
    #[serde(flatten, with = "StoredConfusion")]
    pub confusion: Confusion,
    pub distinct_positives: usize,
    pub distinct_negatives: usize,
}

/// The JSON form of a [`Confusion`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "Confusion")]
pub struct StoredConfusion {
    true_positives: usize,
    false_negatives: usize,
    true_negatives: usize,
    false_positives: usize,
}

/// `lower` and `upper` bound the share of adequate trials, together with confidence `1 - delta`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trials {
    pub count: usize,
    pub adequate: usize,
    pub share: f64,
    pub lower: f64,
    pub upper: f64,
    /// The seed of the trial whose figures the report gives.
    #[serde(default)]
    pub shown_seed: Option<u64>,
    /// The weakest of all, where that one failed and the test passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weakest: Option<FailedTrial>,
}

/// A trial that did not pass, in a test that did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedTrial {
    pub seed: u64,
    pub verdict: Verdict,
    pub reason: String,
    pub bcr_lower: Option<f64>,
}

/// Where the test's snapshot is, and what became of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SnapshotNote {
    pub path: String,
    pub status: SnapshotStatus,
    /// Pinned answers have changed, of which the file may hold only a digest.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_changed_pins: bool,
}

/// How a run compared with its snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SnapshotStatus {
    Matches,
    Differs,
    Written,
    Missing,
}

/// How many answers came from a cache, and whether the cache had to be thrown away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CacheNote {
    pub recalled: usize,
    pub was_stale: bool,
}

/// How far exploration looked. What lies beyond is not covered by the verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    pub closed: bool,
    pub repeats: usize,
    pub longest_walk: usize,
    pub max_len: Option<usize>,
    /// The share of the triples of actions that were tried, if they were affordable.
    #[serde(default)]
    pub triples: Option<f64>,
    /// How often each cycle of up to four steps was repeated, if they all were.
    #[serde(default)]
    pub cycle_repeats: Option<usize>,
    /// Pairs were not tried whose first step enters the trap of a wide machine.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub spares_trap: bool,
}

/// An earlier model, scored on the final hold-out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    pub executions: usize,
    pub states: usize,
    pub bcr: f64,
}

#[warn(missing_docs)]
impl Report {
    /// Whether the verdict is [`Verdict::Adequate`]; or [`Verdict::Unscored`], which only
    /// `claim = faults` gives.
    pub fn passed(&self) -> bool {
        matches!(self.verdict, Verdict::Adequate | Verdict::Unscored)
    }

    /// The faults that fail the test, which are those that are not marked as known.
    #[doc(hidden)]
    pub fn unknown_faults(&self) -> impl Iterator<Item = &FaultNote> {
        self.details.faults.iter().filter(|it| !it.known)
    }

    /// A report with a verdict and no measurements yet.
    #[doc(hidden)]
    pub fn new(name: &str, options: &Options, judgement: Judgement) -> Self {
        let Options { eps, delta, sampler, learner, seed, .. } = *options;
        Self {
            version: RESULT_VERSION,
            name: name.to_owned(),
            verdict: judgement.verdict,
            claim: None,
            reason: judgement.reason,
            novelty_upper: None,
            bcr: None,
            bcr_lower: None,
            bcr_upper: None,
            states: 0,
            executions: 0,
            seed,
            witness: None,
            warnings: Vec::new(),
            details: Details {
                next_step: judgement.next_step,
                allow: options.allowed.clone(),
                eps,
                delta,
                sampler,
                learner,
                ..Details::default()
            },
        }
    }

    /// A result that was written before claims had names made the closed one, if it tried to close.
    #[doc(hidden)]
    pub fn name_its_claim(&mut self) {
        self.claim = self.claim.or(self.details.reach.as_ref().map(|_| Claim::Closed));
    }

    /// Adds a note that every report shows.
    #[doc(hidden)]
    pub fn note(&mut self, note: String) {
        if !self.details.notes.contains(&note) {
            self.details.urgent_notes.push(note.clone());
        }
        self.note_detail(note);
    }

    /// Adds a note that only a full report shows.
    #[doc(hidden)]
    pub fn note_detail(&mut self, note: String) {
        if !self.details.notes.contains(&note) {
            self.details.notes.push(note);
        }
    }
}
