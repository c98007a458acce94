//! Test suites of several kinds for a known machine, and their scores.

use crate::black_box;
use pac_engine::explore::Walks;
use pac_engine::model::{Machine, Model, Paths, StateId, Symbol, Word};
use pac_engine::random::Random;
use pac_runtime::__protocol::{SuiteReport, SuiteTest};
use pac_runtime::Adequacy;

/// The shortest way to a random state, and then a few steps that succeed and lead on.
pub fn happy_paths(machine: &Machine, count: usize, random: &mut Random) -> Vec<Word> {
    let paths = Paths::new(machine, StateId::START);
    let path = |_| {
        let mut state = StateId::new(random.below(machine.state_count()));
        let mut word = paths.to(state).unwrap_or_default();
        for _ in 0..random.between(1, 3) {
            let leads_on = |&symbol: &Symbol| {
                machine.step(state, symbol).label.is_ok()
                    && machine.step(state, symbol).target != state
            };
            let Some(&symbol) = random.pick(&machine.symbols().filter(leads_on).collect::<Word>())
            else {
                break;
            };
            word.push(symbol);
            state = machine.step(state, symbol).target;
        }
        word
    };
    (0..count).map(path).collect()
}

/// Of 1 to 13 steps, as in the paper, cut where the machine ends them.
pub fn uniform(machine: &Machine, count: usize, random: &mut Random) -> Vec<Word> {
    let word = |_| {
        let mut word: Word = (0..random.between(1, 13))
            .map(|_| Symbol::new(random.below(machine.action_count())))
            .collect();
        word.truncate(machine.predict(&word).len());
        word
    };
    (0..count).map(word).collect()
}

pub fn steered(machine: &Machine, count: usize, random: &mut Random) -> Vec<Word> {
    let walks = Walks::new(machine, usize::MAX);
    (0..count).map(|_| walks.draw(random)).collect()
}

pub fn with_suite(truth: &Model, words: &[Word]) -> Adequacy {
    let test = |(place, word): (usize, &Word)| SuiteTest {
        name: format!("test {place}"),
        actions: truth.vocabulary.names(word),
        outcomes: None,
        called_from: None,
    };
    let mut adequacy = black_box(truth);
    adequacy.plan.suite.tests = words.iter().enumerate().map(test).collect();
    adequacy
}

pub fn score(truth: &Model, words: &[Word], suggestions: usize) -> SuiteReport {
    let mut adequacy = with_suite(truth, words);
    adequacy.plan.suite.most_suggestions = suggestions;
    adequacy.run().expect("the options are valid").details.suite.expect("the machine is learned")
}
