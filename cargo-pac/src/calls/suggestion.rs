//! A sequence to add as a test, before it is written as Rust.

use pac_runtime::__tooling::suite::{SuiteReport, snake_case};

pub struct Suggestion {
    pub actions: Vec<String>,
    pub replies: Vec<String>,
    /// The one that it is about. Any after it show what that did.
    pub step: usize,
    pub is_ok: bool,
    pub panics: bool,
    /// The object looks different after that step.
    pub changes: bool,
    pub(super) title: Title,
}

pub(super) enum Title {
    Gap { method: String, when: String },
    Whole(String),
}

impl Suggestion {
    pub fn of_automaton(suite: &SuiteReport) -> Vec<Self> {
        let each = |((name, actions), replies): ((&String, &Vec<String>), &Vec<String>)| Self {
            actions: actions.clone(),
            replies: replies.clone(),
            step: actions.len().saturating_sub(1),
            is_ok: true,
            panics: false,
            changes: false,
            title: Title::Whole(name.clone()),
        };
        suite.names.iter().zip(&suite.suggestions).zip(&suite.replies).map(each).collect()
    }

    pub fn is_about(&self, name: &str) -> bool {
        matches!(&self.title, Title::Gap { method, .. } if method.rsplit(':').next() == Some(name))
    }

    pub fn outcome(&self) -> &'static str {
        if self.is_ok { "succeeds" } else { "is refused" }
    }

    /// `claim` says what the call does.
    pub fn name(&self, claim: &str) -> String {
        match &self.title {
            Title::Whole(name) => name.clone(),
            Title::Gap { method, when } => {
                // `(&mut Slab)::into_iter`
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
