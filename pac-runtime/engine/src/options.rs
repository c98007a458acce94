//! What a user can set, with the defaults and the limits.

use crate::coverage::Meter;
use crate::laws::Law;
use crate::literals::SourceFiles;
use crate::rules::RuleSource;
use crate::variants::serde_variants;
use crate::{Error, Warning};
pub use pac_world::Clock;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// Where test sequences come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Sampler {
    /// Close the model, then walk from each of its states. The only sampler that reaches deep states.
    #[default]
    Steered,
    /// Independent, uniformly random sequences.
    Uniform,
    /// Two disjoint sets of unique random sequences, as in Walkinshaw (2011). It gives no bound.
    Paper,
}

serde_variants!(Sampler { Steered = "steered", Uniform = "uniform", Paper = "paper" });

impl fmt::Display for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.spelling())
    }
}

/// What a result stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Claim {
    /// An automaton with every state that was found predicts the system.
    Closed,
    /// The system is too large for that. Guards predict its steps on fresh walks, and those walks
    /// have stopped showing anything new.
    Approximate,
    /// Only faults were hunted. There is no model, and no score.
    Faults,
}

serde_variants!(Claim { Closed = "closed", Approximate = "approximate", Faults = "faults" });

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.spelling())
    }
}

/// How hard the default sampler looks for a mistake in its model. Both learn it in the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Learner {
    /// Tries every pair of actions, and triples and short cycles where they are affordable.
    #[default]
    Thorough,
    /// Makes fewer checks and walks, for slow systems.
    Active,
}

// Stored results name the thorough learner `edsm`.
serde_variants!(Learner { Thorough = "edsm", Active = "active" });

/// What happens to a sequence after a refused step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Refusal {
    /// The next step runs on the same system.
    #[default]
    Continues,
    /// The sequence stops, because the system must not be used after an error.
    Ends,
}

/// Where the random numbers of the system under test come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Randomness {
    /// The operating system.
    #[default]
    Real,
    /// The test's seed, so that code which uses rand or uuid runs alike each time. This needs the
    /// feature `seeded-random`.
    Seeded,
}

pub const NO_SANDBOX: &str = "the sandbox can't be enforced here";
/// With no `max_states`, closing is always tried up to this many.
pub const ALWAYS_CLOSED_STATES: usize = 100;
/// With no `budget`, each explorer stops when it is done. This only keeps memory in bounds.
const UNBUDGETED_EXECUTIONS: usize = 2_000_000;
/// The size of each of the paper's two sets.
const PAPER_SET: usize = 42_410;
pub const MOST_STATES: usize = 5_000;
const LONGEST_TIME: Duration = Duration::from_secs(30 * 86_400);
const MOST_FAULTS: usize = 1_000;
const MOST_THREADS: usize = 256;
const MOST_TRIALS: usize = 100_000;
const MOST_EFFORT: usize = 100;
const MOST_STEPS: usize = 100_000;
/// The tree's ids are 32 bits, and an execution adds some tens of nodes.
pub const MOST_EXECUTIONS: usize = 20_000_000;

/// The settings of one test.
#[derive(Clone, Debug)]
pub struct Options {
    pub eps: f64,
    pub delta: f64,
    pub max_states: Option<usize>,
    pub min_states: usize,
    pub max_len: Option<usize>,
    pub budget: Option<usize>,
    pub seed: u64,
    /// Makes the system's hash orders repeat, so that a search goes the same way on every run. A replay and an
    /// experiment have none, since each should get another order.
    pub hash_seed: Option<u64>,
    /// The weakest claim that will do; or, if it is `Faults`, the only one to make.
    pub claim: Claim,
    pub sampler: Sampler,
    pub learner: Learner,
    pub refusal: Refusal,
    pub expected_panics: Vec<String>,
    /// The names of warnings.
    pub allowed: Vec<String>,
    pub scenarios: Vec<Vec<String>>,
    /// The driver runs on the user's async runtime, which catches the panics of its tasks.
    pub has_runtime: bool,
    /// What was wrong with an option when it was set. [`Self::validate`] reports it.
    pub problem: Option<String>,
    pub rules: Vec<RuleSource>,
    pub laws: Vec<Law>,
    /// No short run will do, since the gate has a minimum on the code that is reached.
    pub searches_in_full: bool,
    /// The run ends when it has found so many faults that are not known.
    pub max_faults: usize,
    /// The witnesses of hangs, crashes and varying answers, which executions keep away from.
    pub avoided: Vec<Vec<String>>,
    /// About how long the whole test may take.
    pub time: Option<Duration>,
    pub timeout: Duration,
    pub threads: usize,
    /// How many cores the test has to itself. It uses them for work that shares no state with the system.
    pub cores: usize,
    pub trials: usize,
    /// Whether the values that a driver returns are used.
    pub has_values: bool,
    /// Multiplies the random and pinned walks. Only a benchmark raises it, to see what more would find.
    pub effort: usize,
    pub sandbox: bool,
    pub clock: Clock,
    pub random: Randomness,
    /// Where scratch folders are made, if not in the temporary folder.
    pub scratch_parent: Option<PathBuf>,
    /// The source of the code under test, whose literals are drawn.
    pub sources: SourceFiles,
    /// Set where `cargo pac` has instrumented that code.
    pub meter: Option<Arc<Meter>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            eps: 0.1,
            delta: 0.1,
            max_states: None,
            min_states: 2,
            max_len: None,
            budget: None,
            seed: 0,
            hash_seed: None,
            claim: Claim::Approximate,
            sampler: Sampler::default(),
            learner: Learner::default(),
            refusal: Refusal::default(),
            expected_panics: Vec::new(),
            allowed: Vec::new(),
            scenarios: Vec::new(),
            has_runtime: false,
            problem: None,
            rules: Vec::new(),
            laws: Vec::new(),
            searches_in_full: false,
            max_faults: 50,
            avoided: Vec::new(),
            time: None,
            timeout: Duration::from_secs(5),
            threads: 1,
            cores: 1,
            trials: 1,
            has_values: true,
            effort: 1,
            sandbox: false,
            clock: Clock::default(),
            random: Randomness::default(),
            scratch_parent: None,
            sources: SourceFiles::default(),
            meter: None,
        }
    }
}

impl Options {
    pub fn state_limit(&self) -> usize {
        self.max_states.unwrap_or(ALWAYS_CLOSED_STATES.max(self.min_states))
    }

    pub fn execution_limit(&self) -> usize {
        self.budget.unwrap_or(if self.sampler == Sampler::Steered {
            UNBUDGETED_EXECUTIONS
        } else {
            2 * PAPER_SET
        })
    }

    /// A sequence that timed out is run again with this.
    pub fn retry_timeout(&self) -> Duration {
        self.timeout.saturating_mul(2)
    }

    pub fn threshold(&self) -> f64 {
        1.0 - self.eps
    }

    pub fn validate(&self) -> Result<(), Error> {
        if let Some(problem) = &self.problem {
            return Err(Error::Options(problem.clone()));
        }
        probability("eps", self.eps)?;
        probability("delta", self.delta)?;
        count("max_states", self.state_limit(), MOST_STATES)?;
        count("min_states", self.min_states, self.state_limit())?;
        count("max_len", self.max_len.unwrap_or(1), MOST_STEPS)?;
        count("budget", self.execution_limit(), MOST_EXECUTIONS)?;
        count("max_faults", self.max_faults, MOST_FAULTS)?;
        count("threads", self.threads, MOST_THREADS)?;
        count("trials", self.trials, MOST_TRIALS)?;
        count("effort", self.effort, MOST_EFFORT)?;
        if self.learner == Learner::Active && self.sampler != Sampler::Steered {
            return Err(Error::Options(format!(
                "`learner = active` chooses its own sequences, so it can't have `sampler = {}`",
                self.sampler
            )));
        }
        if self.claim != Claim::Approximate && self.sampler != Sampler::Steered {
            return Err(Error::Options(format!(
                "`claim = {}` chooses its own sequences, so it can't have `sampler = {}`",
                self.claim, self.sampler
            )));
        }
        if self.claim == Claim::Faults && self.min_states > Self::default().min_states {
            return Err(Error::Options(
                "`claim = faults` learns no model, which `min_states` needs".to_owned(),
            ));
        }
        for name in &self.allowed {
            name.parse::<Warning>()
                .map_err(|cause| Error::Options(format!("in `allow`, {cause}")))?;
        }
        if self.time.is_some_and(|time| time > LONGEST_TIME) {
            return Err(Error::Options("`--time` must be at most 30 days".to_owned()));
        }
        if self.timeout.is_zero() {
            return Err(Error::Options("`timeout` must be more than zero".to_owned()));
        }
        if self.expected_panics.iter().any(String::is_empty) {
            return Err(Error::Options(
                "an empty `expect_panic` would hide every panic".to_owned(),
            ));
        }
        let random_seed = (self.random == Randomness::Seeded).then_some(self.seed);
        let world = pac_world::Settings { clock: self.clock, random_seed, ..Default::default() };
        world.check().map_err(Error::Options)
    }

    /// What to tell the user, if a sandbox is asked for and nothing here can enforce it.
    pub fn missing_sandbox(&self) -> Option<String> {
        let why = self.sandbox.then(pac_world::check_sandbox)?.err()?;
        Some(format!(
            "{NO_SANDBOX}, so the calls can write files and use the network with your rights: {why}"
        ))
    }
}

pub fn probability(name: &str, value: f64) -> Result<(), Error> {
    if value > 0.0 && value < 1.0 {
        return Ok(());
    }
    Err(Error::Options(format!("`{name}` must be above 0 and below 1, but is {value}")))
}

fn count(name: &str, value: usize, most: usize) -> Result<(), Error> {
    if (1..=most).contains(&value) {
        return Ok(());
    }
    Err(Error::Options(format!("`{name}` must be from 1 to {most}, but is {value}")))
}
