//! Which steps a part of a rule is about.

use crate::action::{List, listed_by};
use crate::system::catch_panic;
use std::collections::HashSet;
use std::fmt::{self, Debug};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// The action fits, and its output does not.
    Action,
    Whole,
}

/// Takes an action's name and its output. It may hold actions, and so stays on one thread.
pub(super) type Matcher = Box<dyn Fn(&str, &str) -> Fit>;

#[derive(Clone)]
pub struct Pattern {
    pub text: String,
    pub(super) open: Arc<dyn Fn() -> Matcher + Send + Sync>,
}

impl Pattern {
    /// Those of `actions`, drawn ones too, that pass `test`.
    pub fn typed<A: Debug + 'static>(text: &str, actions: List<A>, test: fn(A) -> bool) -> Self {
        let open = move || -> Matcher {
            let fit = |fits| if fits { Fit::Whole } else { Fit::No };
            // An action that panics as it is built is the fault of the step that takes it.
            let holds = move |action: &mut dyn FnMut() -> Option<A>| {
                let mut holds = false;
                _ = catch_panic(&mut || holds = action().is_some_and(test));
                holds
            };
            match listed_by(&actions) {
                (_, Some(drawing)) => Box::new(move |name, _| {
                    fit(holds(&mut || Some(drawing.build(&drawing.shape.parse(name)?))))
                }),
                (listed, None) => {
                    let named = listed.into_iter().map(|it| (format!("{it:?}"), Some(it)));
                    let names: HashSet<String> = named
                        .filter_map(|(name, mut it)| holds(&mut || it.take()).then_some(name))
                        .collect();
                    Box::new(move |name, _| fit(names.contains(name)))
                }
            }
        };
        let text = text.replace('\n', " ").replace(" :: ", "::");
        Self { text, open: Arc::new(open) }
    }
}

impl Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
