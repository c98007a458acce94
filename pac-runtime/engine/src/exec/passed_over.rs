//! Finds the calls that always fail, in a driver of the sequence form that answers only for its last step.
//!
//! Such a call is a part of many accepted sequences, and so seems to succeed. An opening bracket does not end an
//! accepted sequence either, but it can't be added or left out at will.

use super::Executor;
use crate::collections::{CollectVec, SortedSet};
use crate::model::{Outcome, Symbol, Word, variant_of};
use crate::system::Wants;

/// The accepted sequences that are tried with and without a call.
const SAMPLES: usize = 24;

impl Executor<'_> {
    /// Takes back the success of each call that ends no accepted sequence, and makes no difference to any.
    pub fn discount_passed_over_calls(&mut self) {
        if self.form().answers_prefixes() {
            return;
        }
        let trees = [Some(&self.tree), self.drawn.as_ref().map(|it| &it.tree)];
        let nodes = trees.into_iter().flatten().flat_map(|tree| {
            let is_accepted = move |&it: &_| tree.label(it).is_ok() && tree.depth(it) > 0;
            tree.answered().filter(is_accepted).map(move |it| (tree, it))
        });
        let nodes = nodes.collect_vec();
        let call = |symbol| variant_of(self.vocabulary.name(symbol)).to_owned();
        let last = SortedSet::from_iter(nodes.iter().map(|(tree, it)| tree.symbol(*it)));
        let mut settled = SortedSet::from_iter(last.iter().map(|&it| call(it)));
        let samples = nodes.iter().step_by(nodes.len().div_ceil(SAMPLES).max(1));
        let accepted = samples.map(|(tree, it)| tree.word(*it)).collect_vec();
        let calls = Symbol::all(self.statistics.outcomes.len()).map(call).collect_vec();
        for (nth, call) in calls.iter().enumerate() {
            let is_own = |symbol: &Symbol| calls.get(symbol.index()) == Some(call);
            if settled.insert(call.clone())
                && self.is_passed_over(Symbol::new(nth), &is_own, &accepted)
            {
                let listed = self.statistics.outcomes.iter_mut().zip(&calls);
                listed.filter(|it| it.1 == call).for_each(|it| it.0.has_succeeded = false);
                let kinds = self.statistics.earlier.keys().cloned().collect_vec();
                for kind in kinds.into_iter().filter(|it| variant_of(it) == call) {
                    self.statistics.earlier.get_or_default(kind).has_succeeded = false;
                }
            }
        }
    }

    /// Whether each of `accepted` stays so without the call's steps, and with `step` before each other one.
    fn is_passed_over(
        &mut self,
        step: Symbol,
        is_own: &dyn Fn(&Symbol) -> bool,
        accepted: &[Word],
    ) -> bool {
        let mut words = Vec::new();
        for word in accepted {
            let without = word.iter().copied().filter(|it| !is_own(it)).collect_vec();
            words.push(without.iter().flat_map(|&it| [step, it]).collect_vec());
            words.push(without);
        }
        words.retain(|it| it.len() <= self.max_len());
        let executions = self.inspect(&words, Wants::REPLIES);
        let still_accepted = executions
            .iter()
            .filter(|it| it.replies.last().is_some_and(|it| it.outcome() == Outcome::Ok));
        !words.is_empty() && still_accepted.count() == words.len()
    }
}
