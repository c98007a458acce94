//! Which kind of action each reply to a sequence belongs to.

use crate::debug_text::{Node, NodeKind};
use crate::model::{Form, variant_of};
use std::borrow::Cow;

/// A sequence by the names of its actions, with the driver's form. Masks and digests are kept by
/// kind of action, and this says which kind each reply belongs to.
#[derive(Clone, Copy)]
pub struct NamedSequence<'n>(pub Form, pub &'n [String]);

impl<'n> NamedSequence<'n> {
    /// The kind of action that gave the `nth` reply.
    pub fn kind(self, nth: usize) -> Cow<'n, str> {
        if !self.0.answers_prefixes() {
            return "result".into();
        }
        self.1.get(nth).map_or("_".into(), |name| kind_of(name))
    }

    /// How many steps lead to the `nth` reply.
    pub fn steps_to(self, nth: usize) -> usize {
        self.0.answered(self.1, nth + 1).len()
    }
}

/// An action's variant, with the first variant of the user's own inside it, since `Ask(Len)` and
/// `Ask(Age)` return unlike things.
pub fn kind_of(name: &str) -> Cow<'_, str> {
    const STANDARD: [&str; 7] =
        ["Some", "None", "Pick", "NaN", "Included", "Excluded", "Unbounded"];
    let outer = variant_of(name);
    let mut words = Vec::new();
    if name.get(outer.len()..).is_some_and(|rest| rest.contains(char::is_uppercase)) {
        collect_names(&Node::parse(name), &mut words);
    }
    let is_own = |word: &&&str| word.starts_with(char::is_uppercase) && !STANDARD.contains(word);
    words
        .iter()
        .skip(1)
        .find(is_own)
        .map_or(outer.into(), |inner| format!("{outer}({inner})").into())
}

/// Collects the names of variants and structs, and the leaves, that lie outside any collection.
fn collect_names<'t>(node: &Node<'t>, names: &mut Vec<&'t str>) {
    names.push(node.head);
    if node.kind == NodeKind::Record {
        node.parts.iter().for_each(|part| collect_names(part, names));
    }
}
