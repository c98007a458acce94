//! A sequence to add as a test, before it is written as Rust.

use pac_runtime::__protocol::{SuiteReport, snake_case};

/// A sequence of the driver's actions that fills a gap in the suite, from either scorer.
pub struct Suggestion {
    pub actions: Vec<String>,
    pub replies: Vec<String>,
    /// The index of the step that the test is about. Any later steps show what that one did.
    pub step: usize,
    /// Whether that step succeeds, whether it panics, and whether it visibly changes the object.
    pub is_ok: bool,
    pub panics: bool,
    pub changes: bool,
    pub title: Title,
}

/// What a suggested test is named after.
pub enum Title {
    /// The method, and the situation in which no test calls it. The name also says what the call does.
    Gap { method: String, when: String },
    /// The finished name, which the automaton's scorer gave.
    Whole(String),
}

impl Suggestion {
    /// The suggestions that an adequacy test made from its model.
    pub fn of_automaton(suite: &SuiteReport) -> Vec<Self> {
        let suggestion = |(name, actions, replies): (&str, &[String], &[String])| Self {
            actions: actions.to_vec(),
            replies: replies.to_vec(),
            step: actions.len().saturating_sub(1),
            is_ok: true,
            panics: false,
            changes: false,
            title: Title::Whole(name.to_owned()),
        };
        suite.named_suggestions().map(suggestion).collect()
    }

    /// Whether the gap is in the method of this name.
    pub fn is_about(&self, name: &str) -> bool {
        matches!(&self.title, Title::Gap { method, .. } if method.rsplit(':').next() == Some(name))
    }

    pub fn outcome(&self) -> &'static str {
        if self.is_ok { "succeeds" } else { "is refused" }
    }

    /// The test's name in snake case. `claim` says what the call does, as in "returns None".
    pub fn name(&self, claim: &str) -> String {
        match &self.title {
            Title::Whole(name) => name.clone(),
            Title::Gap { method, when } => {
                // A method of an `impl` for a reference is named like `(&mut Slab)::into_iter`.
                let method = match method.strip_prefix("(&").and_then(|it| it.split_once(")::")) {
                    Some((ty, own)) if ty.starts_with("mut ") => format!("{own} by mut"),
                    Some((_, own)) => format!("{own} by ref"),
                    None => method.clone(),
                };
                snake_case(&format!("{method} {claim} {when}"))
            }
        }
    }
}
