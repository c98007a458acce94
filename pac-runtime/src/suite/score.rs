//! The suite's figures: how well a model of it alone predicts, what it reaches, and what to add.

use super::strength::Strength;
use super::suggest::{Idea, Suggester};
use super::{Baseline, Observed, Recorded, Suite, SuiteReport, Untested, gaps};
use crate::exec::{Executor, Stop};
use crate::explore::{Effort, Walks};
use crate::holdout::{Distribution, Metric, Score};
use crate::infer::{self, Known};
use crate::model::{Machine, Paths, StateId, Tree, Word};
use crate::order::Order;
use crate::random::Random;
use crate::text;
use std::collections::BTreeSet;

/// A suite's score is seldom near 1, where few cases would do.
const FEWEST_CASES: usize = 2_000;
/// The share of the calls that must be listed actions, if the user has mapped them and if not.
const LEAST_MAPPED: f64 = 0.5;
const LEAST_MATCHED: f64 = 0.8;
/// Sets this stage's draws apart from exploration's, whose number depends on the scenarios.
const STREAM: u64 = 0x0073_7569_7465;

/// `learned` is the driver's full model.
pub fn assess(
    executor: &mut Executor,
    learned: &Machine,
    metric: Metric,
    suite: &Suite,
    baseline: Option<Baseline>,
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
    let recorded = suite.recorded.clone().unwrap_or_default();
    let mut observed = Observed::new(executor, &[&suite.tests[..], &recorded.tests].concat())?;
    let score = scorer.score(executor, &observed.tree)?;

    let mut strength = Strength::new(machine);
    let (useful, mut redundant) = weigh(&observed, &mut strength);
    let cut_short = [recorded.cut_short.clone(), observed.cut_short.clone()].concat();
    // What was not scored may be just what such a test is for.
    let unseen: BTreeSet<_> =
        cut_short.iter().chain(&observed.set_aside).map(|it| &it.name).collect();
    redundant.retain(|name| !unseen.contains(name));
    let coverage = |strength: &Strength| {
        1.0 - strength.untaken().len() as f64 / strength.transitions().max(1) as f64
    };
    let is_mispredicted = |word: &Word| {
        word.len() <= executor.max_len()
            && executor.tree.answer(word) != Some(machine.predict(word))
    };
    let mut report = SuiteReport {
        tests: observed.tests.iter().map(|(name, _)| name).collect::<BTreeSet<_>>().len(),
        steps: observed.tests.iter().flat_map(|(_, words)| words).map(Vec::len).sum(),
        calls: recorded.calls,
        calls_used: recorded.builds + observed.calls,
        unused: unused(&recorded, &observed),
        is_thin: is_thin(&recorded, &observed),
        gaps: gaps::describe(machine, &executor.vocabulary, &strength.untaken()),
        bcr: score.estimate,
        bcr_lower: score.lower,
        bcr_upper: score.upper,
        state_coverage: 1.0 - strength.unvisited().len() as f64 / machine.reported_states() as f64,
        transition_coverage: coverage(&strength),
        redundant,
        set_aside: observed.set_aside.clone(),
        cut_short,
        beyond_model: observed
            .tests
            .iter()
            .find(|(_, words)| words.iter().any(is_mispredicted))
            .map(|(name, _)| name.clone()),
        untested: Untested {
            states: strength.unvisited().iter().map(|state| state.0).collect(),
            transitions: strength
                .untaken()
                .iter()
                .map(|&(state, symbol)| (state.0, executor.vocabulary.name(symbol).to_owned()))
                .collect(),
        },
        ratchet: baseline
            .map(|baseline| baseline.settle(machine, &executor.vocabulary, &useful, &strength))
            .transpose()
            .map_err(Stop::Error)?,
        ..SuiteReport::default()
    };

    let mut suggester = Suggester::new(machine, executor.max_len(), random.fork());
    while report.suggestions.len() < suite.most_suggestions {
        let Some(Idea { mut word, step }) = suggester
            .idea(&strength)
            .or_else(|| suggester.correction(&observed.tree, &scorer.walks))
        else {
            break;
        };
        strength.add(&word);
        let labels = executor.execute(std::slice::from_ref(&word))?.concat();
        word.truncate(executor.form().answered(&word, labels.len()).len());
        let actions = executor.vocabulary.names(&word);
        let steps = if labels.len() == word.len() { word.len().min(step + 1) } else { word.len() };
        let outcome = labels.get(steps.saturating_sub(1)).or(labels.last());
        let name = gaps::name(&actions[..steps], outcome.and_then(|label| label.outcome()));
        report.names.push(gaps::name_apart(name, &report.names));
        report.suggestions.push(actions);
        report.replies.push(
            labels
                .iter()
                .filter_map(|&label| executor.vocabulary.reply(label))
                .map(|reply| reply.to_string())
                .collect(),
        );
        observed.add("suggested", vec![(word, labels)]);
    }
    report.transition_coverage_with_suggestions = coverage(&strength);
    report.bcr_with_suggestions = if report.suggestions.is_empty() {
        report.bcr
    } else {
        scorer.score(executor, &observed.tree)?.estimate
    };
    Ok(report)
}

fn unused(recorded: &Recorded, observed: &Observed) -> Vec<String> {
    let reasons = [
        (recorded.passed_over, "to getters that are no action"),
        (observed.calls_set_aside, "in traces that are set aside"),
    ];
    let reasons = reasons.into_iter().filter(|&(calls, _)| calls > 0);
    reasons.map(|(calls, why)| format!("{} {why}", text::grouped(calls))).collect()
}

fn is_thin(recorded: &Recorded, observed: &Observed) -> bool {
    let others = recorded.calls - recorded.builds - recorded.passed_over;
    if observed.calls == 0 {
        return others + recorded.passed_over > 0;
    }
    let (listed, least) = if recorded.is_mapped {
        // A mapped trace that disagrees with the driver is for the user to mend, and is warned of.
        (observed.calls + observed.calls_set_aside, LEAST_MAPPED)
    } else {
        (observed.calls, LEAST_MATCHED)
    };
    (listed as f64) < least * others as f64
}

/// Adds the tests, longest first. Returns the sequences that added something, and the tests that did not.
fn weigh(observed: &Observed, strength: &mut Strength) -> (Vec<Word>, Vec<String>) {
    let mut tests: Vec<&(String, Vec<Word>)> = observed.tests.iter().collect();
    tests.order_by_key(|(_, words)| std::cmp::Reverse(words.iter().map(Vec::len).sum::<usize>()));
    let (mut useful, mut needed) = (Vec::new(), BTreeSet::new());
    for (name, words) in tests {
        for word in words.iter().filter(|word| strength.add(word)) {
            useful.push(word.clone());
            needed.insert(name);
        }
    }
    let redundant = observed.tests.iter().map(|(name, _)| name).filter(|&name| needed.insert(name));
    (useful, redundant.cloned().collect())
}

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
