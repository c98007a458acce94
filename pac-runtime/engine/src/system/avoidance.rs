//! Keeps executions away from the faults that a run can't go past: hangs, crashes, and answers that vary.

use crate::collections::{CollectVec, SortedSet};
use crate::debug_text::{Node, NodeKind};
use crate::model::variant_of;

/// Once a kind of action has gone wrong after this many different starts, it is skipped after any.
const MOST_STARTS: usize = 3;

/// A step that is not run. `last` is skipped in any sequence that has had the kinds in `before`, in
/// their order.
#[derive(Clone, Debug, PartialEq)]
struct AvoidedStep {
    /// The kinds of the earlier steps.
    before: Vec<String>,
    last: String,
    /// Other actions of the last step's kind are skipped too, if their [`magnitude`] is at least this.
    least_magnitude: Option<u32>,
}

impl AvoidedStep {
    fn ends_with(&self, name: &str) -> bool {
        let is_large =
            |least| variant_of(name) == variant_of(&self.last) && magnitude(name) >= least;
        name == self.last || self.least_magnitude.is_some_and(is_large)
    }
}

/// How large the arguments of an action are: the bits of its largest number, or of the length of its
/// longest string or list.
fn magnitude(name: &str) -> u32 {
    fn size(node: &Node) -> u128 {
        let own = match node.head.strip_prefix('"') {
            Some(text) => text.len().saturating_sub(1) as u128,
            None => node.head.parse::<f64>().map_or(0, |it| it.abs() as u128),
        };
        let items = if node.kind == NodeKind::Record { 0 } else { node.parts.len() as u128 };
        node.parts.iter().map(size).fold(own.max(items), u128::max)
    }
    u128::BITS - size(&Node::parse(name)).leading_zeros()
}

/// What a run avoids.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Avoidance(Vec<AvoidedStep>);

impl Avoidance {
    /// From the witnesses of faults, in the order in which they were found.
    ///
    /// A further witness that ends in the same kind of action shows that too little was avoided. If it
    /// has other arguments, all that are as large as the smallest so far are skipped, and each witness
    /// after that halves the magnitude.
    pub fn new(witnesses: &[Vec<String>]) -> Self {
        let mut patterns = Vec::<AvoidedStep>::new();
        for (last, before) in witnesses.iter().filter_map(|it| it.split_last()) {
            let before = before.iter().map(|name| variant_of(name).to_owned()).collect_vec();
            let alike =
                patterns.iter().filter(|it| variant_of(&it.last) == variant_of(last)).collect_vec();
            let mut starts = SortedSet::from_iter(alike.iter().map(|it| &it.before));
            starts.insert(&before);
            let lasts = SortedSet::from_iter(alike.iter().map(|it| &it.last).chain([last]));
            // Zero and an empty string go wrong for reasons of their own, and say nothing of what is too large.
            let smallest =
                lasts.iter().map(|it| magnitude(it)).filter(|&it| it > 0).min().unwrap_or(0);
            let least_magnitude =
                (lasts.len() > 1).then(|| smallest.unbounded_shr(lasts.len() as u32 - 2));
            let before = if starts.len() < MOST_STARTS { before } else { Vec::new() };
            patterns.push(AvoidedStep { before, last: last.clone(), least_magnitude });
        }
        Self(patterns)
    }

    /// The place of the first step that must not be run.
    pub fn first_in(&self, names: impl Iterator<Item = String>) -> Option<usize> {
        let mut matched = vec![0; self.0.len()];
        names.take_while(|_| !self.0.is_empty()).position(|name| {
            self.0.iter().zip(&mut matched).any(|(pattern, matched)| {
                let Some(kind) = pattern.before.get(*matched) else {
                    return pattern.ends_with(&name);
                };
                *matched += usize::from(kind == variant_of(&name));
                false
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(witnesses: &[&str], sequence: &str) -> Option<usize> {
        let names = |text: &str| Vec::from_iter(text.split(' ').map(str::to_owned));
        let witnesses = Vec::from_iter(witnesses.iter().map(|it| names(it)));
        Avoidance::new(&witnesses).first_in(names(sequence).into_iter())
    }

    #[test]
    fn each_further_argument_that_goes_wrong_has_smaller_ones_skipped() {
        let witnesses = ["Open Set(900)", "Open Set(5000)", "Open Set(300)", "Open Set(0)"];
        let sequence = "Set(900) Open Set(3) Set(40) Set(600) Set(900)";
        let skipped = [1, 2, 3, 4].map(|count| first(&witnesses[..count], sequence));
        assert_eq!(skipped, [5, 4, 3, 2].map(Some));
    }

    #[test]
    fn a_fault_at_zero_and_one_at_a_large_number_leave_those_between() {
        assert_eq!(first(&["Set(0)", "Set(5000)"], "Set(1) Set(900) Set(6000)"), Some(2));
    }

    #[test]
    fn an_action_that_goes_wrong_after_three_starts_is_skipped_after_any() {
        let witnesses = ["Open Set(7)", "Shut Set(7)", "Lock Set(7)"];
        assert_eq!(first(&witnesses[..2], "Set(7) Shut Set(8) Set(7)"), Some(3));
        assert_eq!(first(&witnesses, "Set(8) Set(7)"), Some(1));
    }

    #[test]
    fn a_string_or_a_list_is_as_large_as_it_is_long() {
        let names = ["Go", "Go(-5, 1)", r#"Go("abcd")"#, "Go([0, 0])", "Go { at: Some(255) }"];
        assert_eq!(names.map(magnitude), [0, 3, 3, 2, 8]);
    }
}
