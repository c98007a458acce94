//! Scores a frozen model on executions that played no part in making it.

mod baseline;
mod binomial;
mod confusion;

pub use baseline::baseline;
pub use binomial::{Interval, clopper_pearson};
pub use confusion::{Confusion, Metric, Score};

use crate::Learner;
use crate::lab::{BATCH, Halt, Lab};
use crate::model::{Label, Machine, Word};
use std::collections::HashSet;

/// A sequence, and what the system answered.
#[derive(Clone, Debug)]
pub struct Case {
    pub word: Word,
    pub answer: Vec<Label>,
}

#[derive(Default)]
pub struct HoldOut {
    pub cases: Vec<Case>,
}

/// The size of a hold-out: enough for a good model to clear the bound even if one class is
/// scarce, and for each transition to be met. A few dozen easy cases would show nothing.
pub fn size(transitions: usize, eps: f64, delta: f64, learner: Learner) -> usize {
    let (margin, for_transitions) = match learner {
        Learner::Edsm => (16.0, 2 * transitions),
        Learner::Active => (4.0, transitions / 2),
    };
    let fewest_per_class = (delta / 2.0).ln() / (-eps).ln_1p();
    ((margin * fewest_per_class).ceil() as usize).max(for_transitions)
}

/// The part of `delta` that look number `look`, from 1, may spend. The parts sum to `delta`.
pub fn delta_of_look(delta: f64, look: u32) -> f64 {
    delta / 2f64.powf(f64::from(look))
}

impl HoldOut {
    /// Executes every word, known or not: a repeat is how non-determinism shows.
    pub fn execute(lab: &mut Lab, words: Vec<Word>) -> Result<Self, Halt> {
        lab.announce("holding out", words.len());
        let mut answers = Vec::with_capacity(words.len());
        for batch in words.chunks(BATCH) {
            answers.extend(lab.execute(batch)?);
        }
        Ok(Self {
            cases: words
                .into_iter()
                .zip(answers)
                .map(|(word, answer)| Case { word, answer })
                .collect(),
        })
    }

    pub fn confusion(&self, machine: &Machine) -> Confusion {
        Confusion::count(&self.cases, |case| machine.predict(&case.word) == case.answer)
    }

    /// How many different positive and negative cases there are.
    pub fn distinct(&self) -> (usize, usize) {
        let mut seen = HashSet::new();
        let firsts: Vec<&Case> = self.cases.iter().filter(|case| seen.insert(&case.word)).collect();
        let all = Confusion::count(firsts, |_| true);
        (all.positives(), all.negatives())
    }

    /// The mispredicted cases, each cut after its first wrong step, shortest first.
    pub fn mispredicted(&self, machine: &Machine) -> Vec<(Word, Label, Label)> {
        let first_wrong = |case: &Case| {
            let predicted = machine.predict(&case.word);
            let step = predicted.iter().zip(&case.answer).position(|(p, a)| p != a)?;
            let steps = if machine.form() == crate::model::Form::Steps {
                step + 1
            } else {
                case.word.len()
            };
            Some((case.word[..steps].to_vec(), predicted[step], case.answer[step]))
        };
        let mut wrong: Vec<_> = self.cases.iter().filter_map(first_wrong).collect();
        wrong.sort_by(|a, b| a.0.len().cmp(&b.0.len()).then_with(|| a.cmp(b)));
        wrong.dedup();
        wrong
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Form, StateId, Symbol, Transition};

    const OK: Label = Label::OK;
    const NO: Label = Label::REFUSED;

    #[test]
    fn a_hold_out_grows_with_the_model_and_with_the_demand() {
        assert_eq!(size(10, 0.1, 0.05, Learner::Edsm), 561);
        assert_eq!(size(1_000, 0.1, 0.05, Learner::Edsm), 2_000);
        assert_eq!(size(10, 0.01, 0.05, Learner::Edsm), 5_873);
        assert_eq!(
            [10, 1_000].map(|transitions| size(transitions, 0.1, 0.05, Learner::Active)),
            [141, 500]
        );
    }

    #[test]
    fn a_mispredicted_case_is_cut_at_its_first_wrong_step_and_copies_count_once() {
        let mut accepts = Machine::new(Form::Steps, 1, 1);
        accepts.set(StateId::START, Symbol(0), Transition { target: StateId::START, label: OK });
        let case =
            |answer: &[Label]| Case { word: vec![Symbol(0); answer.len()], answer: answer.into() };
        let answers: [&[Label]; 5] = [&[OK], &[OK], &[OK, OK], &[OK, OK, NO], &[OK, OK, NO, OK]];
        let hold_out = HoldOut { cases: answers.map(case).into() };
        assert_eq!(hold_out.mispredicted(&accepts), [(vec![Symbol(0); 3], OK, NO)]);
        assert_eq!(hold_out.distinct(), (3, 1));
        let counts = hold_out.confusion(&accepts);
        assert_eq!(
            [counts.true_positives, counts.false_negatives, counts.false_positives],
            [3, 1, 1]
        );
    }

    #[test]
    fn each_look_spends_half_of_what_is_left() {
        assert_eq!([1, 2, 3].map(|look| delta_of_look(0.1, look)), [0.05, 0.025, 0.0125]);
    }
}
