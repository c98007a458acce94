//! Keeps executions away from the faults that a run can't go past: hangs, crashes, and answers that vary.

use crate::model::variant_of;

/// Steps that are not run. The last one is skipped in any sequence that has had the others, in
/// their order.
#[derive(Clone, Debug, PartialEq)]
struct Pattern {
    /// The kinds of the earlier steps.
    before: Vec<String>,
    last: String,
    /// The last step is matched by its kind, whatever its arguments.
    is_by_kind: bool,
}

/// What a run avoids.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Avoidance(Vec<Pattern>);

impl Avoidance {
    /// From the witnesses of faults, in the order in which they were found. Each further witness
    /// that ends in the same kind of action avoids more, since the earlier ones did not avoid enough.
    pub fn new(witnesses: &[Vec<String>]) -> Self {
        let mut patterns = Vec::<Pattern>::new();
        for (last, before) in witnesses.iter().filter_map(|it| it.split_last()) {
            let is_alike = |it: &&Pattern| variant_of(&it.last) == variant_of(last);
            let earlier = patterns.iter().filter(is_alike).count();
            let before = if earlier < 2 { before } else { &[] };
            patterns.push(Pattern {
                before: before.iter().map(|name| variant_of(name).to_owned()).collect(),
                last: last.clone(),
                is_by_kind: earlier > 0,
            });
        }
        Self(patterns)
    }

    /// The place of the first step that must not be run.
    pub fn first_in(&self, names: impl Iterator<Item = String>) -> Option<usize> {
        let mut matched = vec![0; self.0.len()];
        names.take_while(|_| !self.0.is_empty()).position(|name| {
            self.0.iter().zip(&mut matched).any(|(pattern, matched)| {
                let Some(kind) = pattern.before.get(*matched) else {
                    return name == pattern.last
                        || (pattern.is_by_kind && variant_of(&name) == variant_of(&pattern.last));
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

    #[test]
    fn each_further_witness_of_one_kind_avoids_more() {
        let names = |text: &str| Vec::from_iter(text.split(' ').map(str::to_owned));
        let witnesses = ["Open(1) Set(0)", "Open(1) Set(7)", "Shut Set(2)"].map(names);
        let first = |count: usize, text| {
            Avoidance::new(&witnesses[..count]).first_in(names(text).into_iter())
        };
        assert_eq!(first(1, "Set(0) Open(2) Set(5) Set(0)"), Some(3));
        assert_eq!(first(2, "Set(0) Open(2) Set(5) Set(0)"), Some(2));
        assert_eq!(first(3, "Set(0) Open(2) Set(5) Set(0)"), Some(0));
        assert_eq!(first(3, "Open(1) Shut"), None);
    }
}
