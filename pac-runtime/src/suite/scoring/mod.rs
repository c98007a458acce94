//! The suite's figures: how well a model of it alone predicts, what it reaches, and what to add.

mod coverage;
mod executions;
mod gaps;
mod names;
mod ratchet;
mod suggest;
#[cfg(feature = "__tooling")]
mod tour;

pub use gaps::{Omission, describe_gaps};
pub use names::{name_apart, snake_case};
#[cfg(feature = "__tooling")]
pub use tour::tour;

use super::input::Suite;
use super::report::{SuiteReport, Untested};
use crate::collections::{CollectVec, Order, SortedSet};
use crate::exec::{Executor, Stop};
use crate::explore::{Effort, Walks};
use crate::holdout::{Distribution, Metric, Score};
use crate::model::{Machine, Paths, StateId, Tree, Word};
use crate::random::Random;
use coverage::FaultCoverage;
use executions::Executions;
use pac_engine::infer::{self, Known};
use suggest::{Candidate, Suggester};

/// A suite's score is seldom near 1, where few cases would do.
const FEWEST_CASES: usize = 2_000;
/// Sets this stage's draws apart from exploration's, whose number depends on the scenarios.
const STREAM: u64 = 0x0073_7569_7465;

/// Scores a suite, and suggests tests to add. `learned` is the driver's full model.
pub fn assess(
    executor: &mut Executor,
    learned: &Machine,
    metric: Metric,
    suite: &Suite,
) -> Result<SuiteReport, Stop> {
    // Numbered by behaviour, so that the draws don't depend on the order in which states were found.
    let machine = &learned.renumbered(Paths::new(learned, StateId::START).order());
    let mut random = Random::new(executor.options.seed ^ STREAM);
    let mut scorer = Scorer {
        walks: Walks::new(machine, executor.max_len()),
        transitions: machine.state_count() * machine.action_count(),
        metric,
        random: random.fork(),
    };
    let recorded = suite.recorded.as_deref().unwrap_or_default();
    let mut executions = Executions::run(executor, &[&suite.tests[..], recorded].concat())?;
    let score = scorer.score(executor, &executions.tree)?;

    let mut coverage = FaultCoverage::new(machine);
    let (useful, mut redundant) = weigh(&executions, &mut coverage);
    // What was not scored may be just what such a test is for.
    let unseen: SortedSet<_> =
        executions.cut_short.iter().chain(&executions.set_aside).map(|it| &it.name).collect();
    redundant.retain(|name| !unseen.contains(name));
    let is_mispredicted = |word: &Word| {
        word.len() <= executor.max_len()
            && executor.tree.answer(word) != Some(machine.predict(word))
    };
    let mut report = SuiteReport {
        tests: executions.tests.iter().map(|(name, _)| name).collect::<SortedSet<_>>().len(),
        steps: executions.tests.iter().flat_map(|(_, words)| words).map(Vec::len).sum(),
        calls_used: executions.calls,
        calls_set_aside: executions.calls_set_aside,
        gaps: gaps::describe_untaken(machine, &executor.vocabulary, &coverage.untaken()),
        bcr: score.estimate,
        bcr_lower: score.lower,
        bcr_upper: score.upper,
        state_coverage: 1.0 - coverage.unvisited().len() as f64 / machine.reported_states() as f64,
        transition_coverage: coverage.share_taken(),
        redundant,
        set_aside: executions.set_aside.clone(),
        cut_short: executions.cut_short.clone(),
        beyond_model: executions
            .tests
            .iter()
            .find(|(_, words)| words.iter().any(is_mispredicted))
            .map(|(name, _)| name.clone()),
        untested: Untested {
            states: coverage.unvisited().iter().map(|state| state.0).collect_vec(),
            transitions: coverage
                .untaken()
                .iter()
                .map(|&(state, symbol)| (state.0, executor.vocabulary.name(symbol).to_owned()))
                .collect_vec(),
        },
        ratchet: (suite.baseline.as_ref())
            .map(|file| ratchet::compare(file, machine, executor, &useful, &coverage))
            .transpose()
            .map_err(Stop::Error)?,
        ..SuiteReport::default()
    };

    let mut suggester = Suggester::new(machine, executor.max_len(), random.fork());
    while report.suggestions.len() < suite.most_suggestions {
        let Some(Candidate { mut word, step }) = suggester
            .best(&coverage)
            .or_else(|| suggester.correction(&executions.tree, &scorer.walks))
        else {
            break;
        };
        coverage.add(&word);
        let labels = executor.execute(std::slice::from_ref(&word))?.concat();
        word.truncate(executor.form().answered(&word, labels.len()).len());
        let actions = executor.vocabulary.names(&word);
        let steps = if labels.len() == word.len() { word.len().min(step + 1) } else { word.len() };
        let outcome = labels.get(steps.saturating_sub(1)).or(labels.last());
        let name = names::name(&actions[..steps], outcome.and_then(|label| label.outcome()));
        let replies = labels.iter().filter_map(|&label| executor.vocabulary.reply(label));
        report.add_suggestion(name, actions, replies.map(|reply| reply.to_string()).collect_vec());
        executions.add("suggested", vec![(word, labels)]);
    }
    report.transition_coverage_with_suggestions = coverage.share_taken();
    report.bcr_with_suggestions = if report.suggestions.is_empty() {
        report.bcr
    } else {
        scorer.score(executor, &executions.tree)?.estimate
    };
    Ok(report)
}

impl SuiteReport {
    pub fn add_suggestion(&mut self, name: String, actions: Vec<String>, replies: Vec<String>) {
        self.names.push(name_apart(name, &self.names));
        self.suggestions.push(actions);
        self.replies.push(replies);
    }
}

/// Adds the tests, longest first. Returns the sequences that added something, and the tests that did not.
fn weigh(executions: &Executions, coverage: &mut FaultCoverage) -> (Vec<Word>, Vec<String>) {
    let mut tests: Vec<&(String, Vec<Word>)> = executions.tests.iter().collect_vec();
    tests.order_by_key(|(_, words)| std::cmp::Reverse(words.iter().map(Vec::len).sum::<usize>()));
    let (mut useful, mut needed) = (Vec::new(), SortedSet::new());
    for (name, words) in tests {
        for word in words.iter().filter(|word| coverage.add(word)) {
            useful.push(word.clone());
            needed.insert(name);
        }
    }
    let redundant =
        executions.tests.iter().map(|(name, _)| name).filter(|&name| needed.insert(name));
    (useful, redundant.cloned().collect_vec())
}

/// Draws hold-outs from the driver's full model, to score the models that a suite gives.
struct Scorer {
    walks: Walks,
    transitions: usize,
    metric: Metric,
    random: Random,
}

impl Scorer {
    /// Infers a model from `tree` alone, and scores it on a hold-out drawn for this one use.
    fn score(&mut self, executor: &mut Executor, tree: &Tree) -> Result<Score, Stop> {
        let model = infer::edsm(tree, executor.action_count(), &Known::default());
        let cases = Effort::of(executor.options).cases(
            self.transitions,
            executor.options.eps,
            executor.options.delta,
        );
        let hold_out = self.walks.hold_out(executor, cases.max(FEWEST_CASES), &mut self.random)?;
        Ok(hold_out.confusion(&model.machine).score(self.metric, executor.options.delta))
    }
}
