//! Which steps a part of a rule is about.

use crate::action::{Actions, Resolved, name_of};
use crate::debug_text::Node;
use crate::panics::catch_panic;
use std::collections::HashMap;
use std::fmt::{self, Debug};
use std::sync::Arc;

/// How well a step matches a pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// The action fits, and its output does not.
    Action,
    Whole,
    Panics,
}

pub(super) const NO_FIT: (Fit, Entity) = (Fit::No, Entity::new());

/// Matches a step, given by its action's name and its output. It may hold actions, and so stays on
/// one thread.
pub(super) type Matcher = Box<dyn Fn(&str, &str) -> (Fit, Entity)>;

/// The `Debug` text of the argument that a rule's `same` names. It is empty if the pattern has none.
pub type Entity = String;

/// Whether the action of this name matches a pattern.
pub type StepTest = Box<dyn Fn(&str) -> bool>;

/// The steps that one part of a rule is about, such as `Op::Put(1, _)`.
#[derive(Clone)]
pub struct Pattern {
    pub text: String,
    /// The outputs that it asks for.
    pub outputs: Vec<String>,
    pub(super) open: Arc<dyn Fn() -> Matcher + Send + Sync>,
}

impl Pattern {
    /// A pattern for those of `actions`, drawn ones too, for which `test` gives an entity.
    pub fn typed<A: Debug + 'static>(
        text: &str,
        actions: Actions<A>,
        test: fn(A) -> Option<Entity>,
    ) -> Self {
        let fit = move |mut action: Option<A>| {
            let mut entity = None;
            match (catch_panic(&mut || entity = action.take().and_then(test)), entity) {
                (Err(_), _) => (Fit::Panics, Entity::new()),
                (Ok(_), Some(entity)) => (Fit::Whole, entity),
                (Ok(_), None) => NO_FIT,
            }
        };
        let open = move || -> Matcher {
            match actions.resolve() {
                Resolved::Drawn(drawn) => Box::new(move |name, _| {
                    // An action that panics as it is built is the fault of the step that takes it.
                    let mut action = None;
                    _ = catch_panic(&mut || {
                        action = drawn.shape.parse(name).as_ref().map(drawn.build)
                    });
                    fit(action)
                }),
                Resolved::Listed(listed) => {
                    let fits: HashMap<String, (Fit, Entity)> =
                        listed.into_iter().map(|it| (name_of(&it), fit(Some(it)))).collect();
                    Box::new(move |name, _| fits.get(name).cloned().unwrap_or(NO_FIT))
                }
            }
        };
        let text = text.replace('\n', " ").replace(" :: ", "::");
        Self { text, outputs: Vec::new(), open: Arc::new(open) }
    }

    pub fn test(&self) -> StepTest {
        let matcher = (self.open)();
        Box::new(move |name| matcher(name, "").0 == Fit::Whole)
    }

    /// The values that the pattern spells out, and the neighbours of each number. Chance would
    /// seldom draw them.
    pub fn literals(&self) -> Vec<String> {
        let mut literals = Vec::new();
        let text = self.text.replace("..=", " ").replace("..", " ");
        Node::parse(&text).visit_leaves(&mut |&Node { head: leaf, .. }| {
            let digits = leaf.split(['u', 'i']).next().unwrap_or(leaf).replace('_', "");
            let number = match digits.strip_prefix("0x") {
                Some(hex) => i128::from_str_radix(hex, 16),
                None => digits.parse(),
            };
            match number {
                Ok(number) => {
                    literals.extend([0, 1, -1].map(|by| number.saturating_add(by).to_string()))
                }
                Err(_) => literals.push(leaf.to_owned()),
            }
        });
        literals
    }
}

impl Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::placeholders::with_made_up_secret;

    #[test]
    fn a_pattern_matches_an_action_whose_name_hides_a_secret() {
        with_made_up_secret("a_pattern_matches_an_action_whose_name_hides_a_secret", |secret| {
            let secret = secret.to_owned();
            let actions = Actions::listed(move || vec![secret.clone()]);
            let pattern = Pattern::typed("_", actions, |_| Some(Entity::new()));
            assert!(pattern.test()("\"${MADE_UP_TOKEN}\""));
        });
    }
}
