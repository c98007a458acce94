//! Facts about all the executions so far.

use crate::collections::{SortedMap, SortedSet};
use crate::model::{Label, Symbol};
use crate::panics::Panic;

/// How an action, or a group of them, has gone. In the sequence form, each step goes as its sequence does.
#[derive(Clone, Copy, Default)]
pub struct Outcomes {
    pub has_succeeded: bool,
    /// It was refused or skipped.
    pub has_failed: bool,
    /// It ended at a panic that is a fault, or was avoided for the sake of one.
    pub has_faulted: bool,
}

impl Outcomes {
    pub fn add(&mut self, other: Self) {
        self.has_succeeded |= other.has_succeeded;
        self.has_failed |= other.has_failed;
        self.has_faulted |= other.has_faulted;
    }
}

/// How often the steps of one kind of action were ok.
#[derive(Clone, Copy, Default)]
pub struct SuccessRate {
    steps: usize,
    successes: usize,
}

impl SuccessRate {
    pub fn count(&mut self, label: Label) {
        self.steps += 1;
        self.successes += usize::from(label.is_ok());
    }

    /// Whether fewer than one step in 20 was ok.
    pub fn is_rare(self) -> bool {
        20 * self.successes < self.steps
    }

    /// Whether at least half of the steps were ok.
    pub fn is_easy(self) -> bool {
        2 * self.successes >= self.steps
    }

    /// Whether there are many kinds, of which at most a quarter are rare and at least half are easy. With few
    /// kinds, the search for a protocol costs little.
    pub fn suggest_container(rates: &[Self]) -> bool {
        const FEWEST_KINDS: usize = 12;
        let count = |is: fn(Self) -> bool| rates.iter().filter(|&&it| is(it)).count();
        rates.len() >= FEWEST_KINDS
            && 4 * count(Self::is_rare) <= rates.len()
            && 2 * count(Self::is_easy) >= rates.len()
    }
}

/// Counts and first sightings, for the verdict and the report.
#[derive(Default)]
pub struct Statistics {
    pub executions: usize,
    pub steps: usize,
    /// The hangs so far, confirmed or not. Each has left a thread behind.
    pub hangs: usize,
    pub any_refused: bool,
    /// By action.
    pub outcomes: Vec<Outcomes>,
    /// By kind, from before the actions were last numbered anew.
    pub(super) earlier: SortedMap<String, Outcomes>,
    /// The most steps that one execution made and did not skip.
    pub most_made: usize,
    /// The first sequence in which an extreme argument asked for more memory than there can be.
    pub overflowed: Option<Vec<String>>,
    /// Something was returned that says more than its outcome.
    pub has_value: bool,
    /// The types that were returned and gave no value.
    pub valueless: SortedSet<&'static str>,
    /// The steps of the executions that formatted any value, and the text that they made.
    pub(super) valued_steps: usize,
    pub(super) value_bytes: usize,
    /// The arguments that the driver says it never varies.
    pub constant_arguments: SortedSet<&'static str>,
    /// The first sequence in which the system caught a panic of its own.
    pub swallowed: Option<(Vec<String>, Panic)>,
}

impl Statistics {
    pub(super) fn new(actions: usize) -> Self {
        Self { outcomes: vec![Outcomes::default(); actions], ..Self::default() }
    }

    /// Work that takes values is divided by this. It is 1 unless the values so far were so large that formatting and
    /// keeping them would outweigh all else. It moves in large steps, so that an id of another length changes nothing.
    pub fn weight_of_values(&self) -> usize {
        const USUAL_BYTES: usize = 256;
        let weight = self.value_bytes / self.valued_steps.max(1) / USUAL_BYTES;
        1 << weight.checked_ilog2().unwrap_or(0)
    }

    pub(super) fn count(&mut self, ran: &[Symbol], labels: &[Label]) {
        self.steps += ran.len();
        let Some(&last) = labels.last() else { return };
        let mut made = 0;
        for (step, symbol) in ran.iter().enumerate() {
            // A verdict on a whole sequence stands for each of its steps.
            let label = if step < labels.len() { labels[step] } else { last };
            let outcomes = &mut self.outcomes[symbol.index()];
            outcomes.has_succeeded |= label.is_ok();
            outcomes.has_failed |= !label.is_ok();
            self.any_refused |= label.is_refused();
            made += usize::from(label.is_scored());
        }
        self.any_refused |= last.is_refused();
        self.most_made = self.most_made.max(made);
    }
}
