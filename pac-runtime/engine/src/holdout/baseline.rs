//! What a model with no states would score. If that is high, the score says little about state.

use super::{Confusion, Metric};
use crate::collections::{CollectVec, Order, SortedMap};
use crate::model::{Case, Form, Label, Symbol};

/// The better of two rules: "each action always gets its commonest reply", and "sequences pass
/// up to some length". Both are fitted to the cases themselves, which can only flatter them.
pub fn baseline(cases: &[Case], form: Form, metric: Metric) -> Option<f64> {
    let by_action = by_action(cases, form).estimate(metric)?;
    Some(if metric == Metric::Bcr { by_action.max(by_length(cases)) } else { by_action })
}

fn steps(case: &Case, form: Form) -> impl Iterator<Item = (Option<Symbol>, Label)> {
    let actions = form.replied(&case.word);
    case.answer.iter().enumerate().map(move |(nth, &label)| (actions.get(nth).copied(), label))
}

fn by_action(cases: &[Case], form: Form) -> Confusion {
    let mut counts: SortedMap<(Option<Symbol>, Label), usize> = SortedMap::new();
    cases
        .iter()
        .flat_map(|case| steps(case, form))
        .for_each(|step| *counts.get_or_default(step) += 1);
    let mut commonest: SortedMap<Option<Symbol>, (usize, Label)> = SortedMap::new();
    for ((action, label), count) in counts {
        let best = commonest.get_or_insert(action, (count, label));
        *best = (*best).max((count, label));
    }
    Confusion::count(cases, |case| {
        steps(case, form).all(|(action, label)| commonest[&action].1 == label)
    })
}

fn by_length(cases: &[Case]) -> f64 {
    // A sequence is judged by the length that it was drawn with, however far it got.
    let mut scored: Vec<(usize, bool)> = cases
        .iter()
        .filter_map(|case| case.answer.last().map(|last| (case, last)))
        .filter(|(_, last)| last.is_scored())
        .map(|(case, last)| (case.word.len(), last.is_ok()))
        .collect_vec();
    scored.order();
    let all = Confusion::count(cases, |_| true);
    let mut rule = Confusion {
        false_negatives: all.positives(),
        true_negatives: all.negatives(),
        ..Confusion::default()
    };
    let mut best: f64 = 0.5;
    for same_length in scored.chunk_by(|a, b| a.0 == b.0) {
        let positives = same_length.iter().filter(|(_, is_ok)| *is_ok).count();
        let negatives = same_length.len() - positives;
        rule.true_positives += positives;
        rule.false_negatives -= positives;
        rule.false_positives += negatives;
        rule.true_negatives -= negatives;
        best = best.max(rule.estimate(Metric::Bcr).unwrap_or(0.0));
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cases(verdicts: &[(&[u32], bool)]) -> Vec<Case> {
        let case = |&(word, is_ok): &(&[u32], bool)| {
            let verdict = if is_ok { Label::OK } else { Label::REFUSED };
            Case::new(word.iter().copied().map(Symbol).collect(), vec![verdict])
        };
        verdicts.iter().map(case).collect()
    }

    #[test]
    fn short_sequences_pass_is_a_rule_without_states() {
        let cases =
            cases(&[(&[0], true), (&[0, 0], true), (&[0, 0, 0], false), (&[0, 0, 0, 0], false)]);
        assert_eq!(baseline(&cases, Form::Sequences, Metric::Bcr), Some(1.0));
    }

    #[test]
    fn so_is_the_last_action_decides() {
        let cases = cases(&[(&[1, 0], true), (&[0, 0], true), (&[0, 1], false), (&[1, 1], false)]);
        assert_eq!(baseline(&cases, Form::Sequences, Metric::Bcr), Some(1.0));
    }

    #[test]
    fn an_action_is_given_its_commonest_reply() {
        for common in [true, false] {
            let cases = cases(&[(&[0], common), (&[0], common), (&[0], !common)]);
            assert_eq!(baseline(&cases, Form::Sequences, Metric::Accuracy), Some(2.0 / 3.0));
        }
    }

    #[test]
    fn parity_needs_a_state() {
        let cases = cases(&[(&[1, 1], true), (&[0, 0], true), (&[0, 1], false), (&[1, 0], false)]);
        assert_eq!(baseline(&cases, Form::Sequences, Metric::Bcr), Some(0.5));
    }

    #[test]
    fn a_partly_right_length_rule_gets_its_share() {
        let cases = cases(&[
            (&[0], true),
            (&[0], false),
            (&[0, 0], false),
            (&[0, 0], false),
            (&[0, 0], false),
        ]);
        assert_eq!(baseline(&cases, Form::Sequences, Metric::Bcr), Some(0.875));
    }
}
