//! Scores a frozen predictor on executions that played no part in making it.

mod baseline;
mod binomial;
mod confusion;

pub use baseline::baseline;
pub use binomial::{Interval, clopper_pearson};
pub use confusion::{Confusion, Metric, Score};

use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, Stop};
use crate::model::{Case, Label, Machine, Word};
use crate::random::Random;
use std::collections::HashSet;

/// A model that can be scored: it says what the system will answer.
pub trait Predictor {
    /// The first scored step of `case` that it gets wrong.
    fn mistake(&self, case: &Case) -> Option<Mistake>;
}

/// Where the cases of a hold-out come from.
pub trait Distribution {
    /// Makes `size` independent draws, and executes them.
    fn hold_out(
        &self,
        executor: &mut Executor,
        size: usize,
        random: &mut Random,
    ) -> Result<HoldOut, Stop>;
}

/// A step whose reply a predictor got wrong.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mistake {
    /// Up to and including the step.
    pub word: Word,
    pub predicted: Label,
    pub got: Label,
}

/// A machine must get every step right.
impl Predictor for Machine {
    fn mistake(&self, case: &Case) -> Option<Mistake> {
        let predicted = self.predict(&case.word);
        let step = predicted.iter().zip(&case.answer).position(|(p, a)| p != a)?;
        let word = self.form().answered(&case.word, step + 1).to_vec();
        Some(Mistake { word, predicted: predicted[step], got: case.answer[step] })
    }
}

/// Everything that a score depends on. It is fixed before the first draw, which is why the bounds
/// hold.
pub struct HoldOutPlan {
    pub predictor: Box<dyn Predictor>,
    pub distribution: Box<dyn Distribution>,
    pub size: usize,
    pub metric: Metric,
}

/// Fresh executions, which played no part in making the predictor.
#[derive(Default)]
pub struct HoldOut {
    pub cases: Vec<Case>,
    /// Under the approximate claim, the whole walks that the cases were cut from.
    pub walks: Vec<Case>,
    /// How many of those showed something new.
    pub novel: usize,
}

/// A hold-out that has been executed, with the predictor's score on it.
pub struct HoldOutResult {
    pub hold_out_plan: HoldOutPlan,
    pub hold_out: HoldOut,
    /// For each case, the step that the predictor got wrong.
    pub wrong_steps: Vec<Option<Mistake>>,
    pub confusion: Confusion,
    pub score: Score,
    /// For the chance that a walk shows something new, if that was counted.
    pub novelty: Option<Interval>,
}

impl HoldOutResult {
    /// The lower bound on the score and the upper bound on novelty hold together, with confidence
    /// `1 - delta`.
    pub fn take(
        hold_out_plan: HoldOutPlan,
        executor: &mut Executor,
        delta: f64,
        random: &mut Random,
    ) -> Result<Self, Stop> {
        executor.announce("scoring the model", hold_out_plan.size);
        let hold_out = hold_out_plan.distribution.hold_out(executor, hold_out_plan.size, random)?;
        let wrong_steps = hold_out.wrong_steps(&*hold_out_plan.predictor);
        let mut steps = wrong_steps.iter();
        let confusion = Confusion::count(&hold_out.cases, |_| steps.next() == Some(&None));
        let delta = if hold_out.walks.is_empty() { delta } else { delta / 2.0 };
        let novelty = (!hold_out.walks.is_empty())
            .then(|| clopper_pearson(hold_out.novel, hold_out.walks.len(), delta));
        Ok(Self {
            score: confusion.score(hold_out_plan.metric, delta),
            wrong_steps,
            confusion,
            novelty,
            hold_out_plan,
            hold_out,
        })
    }

    /// The distinct mistakes of the predictor, shortest first.
    pub fn mistakes(&self) -> Vec<Mistake> {
        distinct(&self.wrong_steps)
    }
}

fn distinct(wrong_steps: &[Option<Mistake>]) -> Vec<Mistake> {
    let mut all = wrong_steps.iter().flatten().cloned().collect_vec();
    all.order_by(|a, b| a.word.len().cmp(&b.word.len()).then_with(|| a.cmp(b)));
    all.dedup();
    all
}

/// The cases that one class needs to clear the bound, if the predictor gets them all right.
pub fn fewest_cases(eps: f64, delta: f64) -> f64 {
    /// No run has so many, and sums of such counts don't overflow.
    const OUT_OF_REACH: f64 = 1e12;
    ((delta / 2.0).ln() / (-eps).ln_1p()).min(OUT_OF_REACH)
}

/// The part of `delta` that look number `look`, from 1, may spend. The parts sum to `delta`.
pub fn delta_of_look(delta: f64, look: u32) -> f64 {
    delta / 2f64.powf(f64::from(look))
}

impl HoldOut {
    /// Executes every word, known or not: a repeat is how non-determinism shows.
    pub fn execute(executor: &mut Executor, words: Vec<Word>) -> Result<Self, Stop> {
        let answers = executor.execute(&words)?;
        let cases = words.into_iter().zip(answers).map(|(word, answer)| Case::new(word, answer));
        Ok(Self { cases: cases.collect_vec(), ..Self::default() })
    }

    pub fn confusion(&self, predictor: &dyn Predictor) -> Confusion {
        Confusion::count(&self.cases, |case| predictor.mistake(case).is_none())
    }

    /// How many different positive and negative cases there are.
    pub fn distinct(&self) -> (usize, usize) {
        let mut seen = HashSet::new();
        let firsts = self.cases.iter().filter(|case| seen.insert(&case.word));
        let all = Confusion::count(firsts, |_| true);
        (all.positives(), all.negatives())
    }

    fn wrong_steps(&self, predictor: &dyn Predictor) -> Vec<Option<Mistake>> {
        self.cases.iter().map(|case| predictor.mistake(case)).collect_vec()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Form, StateId, Symbol, Transition};

    const OK: Label = Label::OK;
    const NO: Label = Label::REFUSED;

    #[test]
    fn a_mispredicted_case_is_cut_at_its_first_wrong_step_and_copies_count_once() {
        let mut accepts = Machine::new(Form::Steps, 1, 1);
        accepts.set(StateId::START, Symbol(0), Transition { target: StateId::START, label: OK });
        let case = |answer: &[Label]| Case::new(vec![Symbol(0); answer.len()], answer.into());
        let answers: [&[Label]; 5] = [&[OK], &[OK], &[OK, OK], &[OK, OK, NO], &[OK, OK, NO, OK]];
        let hold_out = HoldOut { cases: answers.map(case).into(), ..HoldOut::default() };
        let mistake = Mistake { word: vec![Symbol(0); 3], predicted: OK, got: NO };
        assert_eq!(distinct(&hold_out.wrong_steps(&accepts)), [mistake]);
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
