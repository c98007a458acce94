//! The attribute's options as flags, and the values that several commands take.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use pac_engine::options::Options;
use pac_engine::rules::RuleSource;
use pac_runtime::__protocol::Warning;
use pac_runtime::{Claim, Learner, Refusal, Sampler};
use std::time::Duration;

/// The options of `#[pac_adequate]`, as `assess` takes them on the command line.
#[derive(clap::Args)]
#[command(next_help_heading = "The attribute's options")]
pub struct OptionFlags {
    /// Pass when BCR is at least 1 - EPS
    #[arg(long, default_value_t = Options::default().eps, allow_negative_numbers = true)]
    eps: f64,
    /// With confidence 1 - DELTA
    #[arg(long, default_value_t = Options::default().delta, allow_negative_numbers = true)]
    delta: f64,
    /// The most states that the system is believed to have [default: no claim]
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,
    /// The fewest states that must be found
    #[arg(long, value_name = "N", default_value_t = Options::default().min_states)]
    min_states: usize,
    /// The most steps in a sequence [default: none; 13 under uniform and paper]
    #[arg(long, value_name = "N")]
    max_len: Option<usize>,
    /// The most sequences [default: as many as it takes; 84820 under uniform and paper]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// The seed of all random choices
    #[arg(long, value_name = "N|random", default_value = "0", value_parser = seed)]
    seed: u64,
    /// `closed` refuses the approximate claim, and `faults` only hunts
    #[arg(long, default_value = "approximate", value_parser = choice(&[("closed", Claim::Closed), ("approximate", Claim::Approximate), ("faults", Claim::Faults)]))]
    claim: Claim,
    /// Where sequences come from
    #[arg(long, default_value = "steered", value_parser = choice(&[("steered", Sampler::Steered), ("uniform", Sampler::Uniform), ("paper", Sampler::Paper)]))]
    sampler: Sampler,
    /// How hard to look for a mistake; `active` takes far fewer sequences
    #[arg(long, default_value = "thorough", value_parser = choice(&[("thorough", Learner::Thorough), ("active", Learner::Active)]))]
    learner: Learner,
    /// Whether a sequence goes on after a refused step
    #[arg(long, default_value = "continues", value_parser = choice(&[("continues", Refusal::Continues), ("ends", Refusal::Ends)]))]
    refusal: Refusal,
    /// A sequence of your own for the training set, as A,B,C; may be repeated
    #[arg(long, value_name = "ACTIONS")]
    scenario: Vec<String>,
    /// What must hold, such as 'only(Ship, after = Pay)'; may be repeated
    #[arg(long, value_name = "RULE")]
    rule: Vec<String>,
    /// Silence the warning of this name; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow: Vec<Warning>,
    /// How long one sequence, or 100 steps of it, may take: 500ms, 2s, 1m, or a number of seconds
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = duration)]
    timeout: Duration,
    /// Finish in about this time, and print the budget that repeats the run
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time: Option<Duration>,
    /// How many sequences run at once; the result is the same for any number
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// Repeat the experiment, and pass when 1 - DELTA of the trials are adequate
    #[arg(long, value_name = "N", default_value_t = 1)]
    trials: usize,
}

impl OptionFlags {
    pub fn options(&self) -> Options {
        let names =
            |scenario: &String| scenario.split(',').map(|name| name.trim().to_owned()).collect();
        Options {
            eps: self.eps,
            delta: self.delta,
            max_states: self.max_states,
            min_states: self.min_states,
            max_len: self.max_len,
            budget: self.budget,
            seed: self.seed,
            allowed: self.allow.iter().map(ToString::to_string).collect(),
            claim: self.claim,
            sampler: self.sampler,
            learner: self.learner,
            refusal: self.refusal,
            timeout: self.timeout,
            time: self.time,
            threads: self.threads,
            trials: self.trials,
            scenarios: self.scenario.iter().map(names).collect(),
            rules: self.rule.iter().cloned().map(RuleSource::Text).collect(),
            ..Options::default()
        }
    }
}

fn choice<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(|chosen| {
        let found = choices.iter().find(|(name, _)| *name == chosen);
        found.map(|&(_, value)| value).ok_or("no such choice")
    })
}

pub fn seed(text: &str) -> Result<u64, &'static str> {
    use std::hash::{BuildHasher, RandomState};
    match text {
        // 32 bits, which are short to type and which every JSON reader keeps exactly.
        "random" => Ok(RandomState::new().hash_one(()) >> 32),
        _ => text.parse().map_err(|_| "expected a whole number, or `random`"),
    }
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let in_unit = |(unit, scale): (&str, f64)| {
        Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * scale)
    };
    let seconds = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3_600.0), ("", 1.0)]
        .into_iter()
        .find_map(in_unit);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero())
        .ok_or("expected a time above zero, such as 500ms, 2s or 1m")
}

/// The output formats of the commands that print something other than test results.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
}
