//! Runs a suite's sequences on the driver, and keeps what they show apart from all else.

use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, Stop};
use crate::model::{Label, Outcome, Tree, Word};
use crate::suite::input::SuiteTest;
use crate::suite::report::Exclusion;
use crate::text;

/// The sequences of a suite that the driver has confirmed, and an account of the rest.
pub(super) struct Executions {
    /// The suite's executions and no others, so that its score borrows nothing.
    pub tree: Tree,
    /// Each test that counts, with what it ran.
    pub tests: Vec<(String, Vec<Word>)>,
    pub set_aside: Vec<Exclusion>,
    pub cut_short: Vec<Exclusion>,
    /// The recorded calls that are steps in the tree.
    pub calls: usize,
    /// The recorded calls in the traces that are set aside.
    pub calls_set_aside: usize,
}

/// A sequence to run, and the outcomes that its last steps should have.
type Expectation = (Word, Vec<Outcome>);

impl Executions {
    pub fn run(executor: &mut Executor, tests: &[SuiteTest]) -> Result<Self, Stop> {
        let expectations: Vec<Result<Vec<Expectation>, String>> =
            tests.iter().map(|test| expectations(executor, test)).collect_vec();
        let mut words: Vec<Word> =
            expectations.iter().flatten().flatten().map(|(word, _)| word.clone()).collect_vec();
        words.order();
        words.dedup();
        words.retain(|word| !executor.tree.knows(word));
        executor.announce("running the suite", words.len());
        words.chunks(crate::exec::BATCH).try_for_each(|batch| executor.execute(batch).map(drop))?;

        let mut suite = Self {
            tree: Tree::new(executor.form()),
            tests: Vec::new(),
            set_aside: Vec::new(),
            cut_short: Vec::new(),
            calls: 0,
            calls_set_aside: 0,
        };
        for (test, expectations) in tests.iter().zip(expectations) {
            let mut cut = None;
            let confirmed = expectations.and_then(|mut expectations| {
                cut = cut_at_skip(executor, &mut expectations);
                expectations
                    .into_iter()
                    .map(|expectation| confirm(executor, expectation))
                    .collect::<Result<Vec<_>, _>>()
            });
            let note = |why| Exclusion { name: test.name.clone(), why };
            let calls = |steps: usize| test.called_from.map_or(0, |it| steps.saturating_sub(it));
            match confirmed {
                Ok(executions) => {
                    suite.calls += calls(executions.last().map_or(0, |(word, _)| word.len()));
                    suite.add(&test.name, executions);
                    suite.cut_short.extend(cut.map(note));
                }
                Err(why) => {
                    suite.calls_set_aside += calls(test.actions.len());
                    suite.set_aside.push(note(why));
                }
            }
        }
        Ok(suite)
    }

    pub fn add(&mut self, name: &str, executions: Vec<(Word, Vec<Label>)>) {
        let mut words = Vec::new();
        for (word, labels) in executions {
            // These answers came out of one tree, so they can't conflict.
            let _ = self.tree.insert(&word, &labels);
            words.push(word);
        }
        match self.tests.last_mut() {
            Some((latest, earlier)) if latest == name => earlier.extend(words),
            _ => self.tests.push((name.to_owned(), words)),
        }
    }
}

/// What the driver must answer if the test is right about it.
fn expectations(executor: &Executor, test: &SuiteTest) -> Result<Vec<Expectation>, String> {
    let word = executor.modelled_word(&test.actions)?;
    let outcomes = test.outcomes.clone().unwrap_or_default();
    if outcomes.len() != word.len() {
        // At most a verdict on the whole, which says nothing of any one step.
        let expected = if executor.form().answers_prefixes() { Vec::new() } else { outcomes };
        return Ok(vec![(word, expected)]);
    }
    if executor.form().answers_prefixes() {
        return Ok(vec![(word, outcomes)]);
    }
    // Each prefix has been seen to succeed, up to the first that has not. What a driver of whole
    // sequences makes of the steps after that, only it knows.
    let steps = outcomes
        .iter()
        .position(|&outcome| outcome != Outcome::Ok)
        .map_or(word.len(), |step| step + 1);
    Ok((1..=steps)
        .map(|length| (word[..length].to_vec(), vec![outcomes[length - 1]]))
        .collect_vec())
}

/// A driver bounds a system by skipping steps that tests do take. That is no disagreement, so the
/// steps before it count. Returns the reason for the cut.
fn cut_at_skip(executor: &Executor, expectations: &mut [Expectation]) -> Option<String> {
    let ([(word, expected)], true) = (expectations, executor.form().answers_prefixes()) else {
        return None;
    };
    let step = first_disagreement(expected, &executor.tree.answer(word)?)
        .filter(|&(step, got)| step > 0 && got == Outcome::Skipped)?
        .0;
    let why = format!("`{}`, which the driver skips", executor.vocabulary.name(word[step]));
    word.truncate(step);
    expected.truncate(step);
    Some(why)
}

/// The first step whose outcome is not the expected one, and the driver's outcome there.
fn first_disagreement(expected: &[Outcome], labels: &[Label]) -> Option<(usize, Outcome)> {
    let got = labels.iter().map(|label| label.outcome().unwrap_or(Outcome::Skipped));
    got.take(expected.len()).enumerate().find(|&(step, got)| got != expected[step])
}

fn confirm(
    executor: &Executor,
    (word, expected): Expectation,
) -> Result<(Word, Vec<Label>), String> {
    let labels = executor.tree.answer(&word).unwrap_or_default();
    let Some((step, got)) = first_disagreement(&expected, &labels) else {
        return Ok((executor.form().answered(&word, labels.len()).to_vec(), labels));
    };
    let sequence =
        text::sequence(&executor.vocabulary.names(executor.form().answered(&word, step + 1)));
    Err(format!("{sequence} was {} in the test, but is {got} in the driver", expected[step]))
}
