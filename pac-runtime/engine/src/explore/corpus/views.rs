//! The features of a view: the exact value of each field, and of all the fields together.

use super::store::{Corpus, Group, Interest, Sighting};
use crate::model::{Case, View};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

/// A field with more values than this is left out of the view as a whole, which it would make new at
/// every step.
const FEW_VALUES: usize = 16;

/// Adds the views of `case` to `corpus`. A sequence that gives a field a new value is a lead.
pub fn add_views(corpus: &mut Corpus, case: &Case) {
    let (word, mut before) = (Rc::from(&case.word[..]), None::<&View>);
    let live = case.word.len() - usize::from(case.answer.last().is_some_and(|it| it.ends()));
    for (steps, view) in (0..=live).filter_map(|steps| Some((steps, case.view(steps)?))) {
        if before.replace(view).is_some_and(|before| std::ptr::eq(before, view)) {
            continue;
        }
        let lead = |group, feature| Sighting { group, feature, steps, interest: Interest::Lead };
        let numbers = view.numbers.iter().map(|&(field, it)| (Group::Number(field), it as u64));
        let members = view.members.iter().map(|&(field, bits)| (Group::Members(field), bits));
        let mut whole = DefaultHasher::new();
        for (group, value) in numbers.chain(members) {
            corpus.add(&word, lead(group, value));
            if corpus.feature_count(group) <= FEW_VALUES {
                (group, value).hash(&mut whole);
            }
        }
        corpus.add(&word, lead(Group::View, whole.finish()));
    }
}
