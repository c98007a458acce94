//! What a user says must hold, of the steps that succeed.

mod monitor;
mod pattern;
mod reader;
mod search;

pub use monitor::{Monitor, Watched};
pub use pattern::Pattern;
pub use search::{Roles, stuck_states, way_to_break};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Never,
    Only,
    Possible,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub sort: Sort,
    pub action: Pattern,
    pub after: Option<Pattern>,
    pub until: Option<Pattern>,
}

impl Rule {
    /// Whether the action may not succeed at the start.
    pub fn starts_forbidden(&self) -> bool {
        self.sort == Sort::Only || (self.sort == Sort::Never && self.after.is_none())
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        [&self.action].into_iter().chain(&self.after).chain(&self.until)
    }

    /// It says that the action never succeeds, whatever came before.
    pub fn is_ban(&self) -> bool {
        self.sort == Sort::Never && self.after.is_none() && self.until.is_none()
    }

    /// Whether the action is forbidden once a step with these roles has succeeded. A step that is
    /// both `after` and `until` is `after`.
    pub fn is_forbidden_after(&self, roles: Roles, was_forbidden: bool) -> bool {
        match (roles.is_after, roles.is_until) {
            (true, _) => self.sort == Sort::Never,
            (_, true) => self.sort == Sort::Only,
            _ => was_forbidden,
        }
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = match self.sort {
            Sort::Never => "never",
            Sort::Only => "only",
            Sort::Possible => "possible",
        };
        write!(f, "{name}({}", self.action.text)?;
        for (key, pattern) in [("after", &self.after), ("until", &self.until)] {
            pattern.iter().try_for_each(|pattern| write!(f, ", {key} = {}", pattern.text))?;
        }
        f.write_str(")")
    }
}

/// A rule as it was given. Text is read once the actions are known.
#[derive(Clone, Debug)]
pub enum Written {
    Typed(Rule),
    Text(String),
}

impl Written {
    pub fn read(&self, actions: &[String], are_samples: bool) -> Result<Rule, Error> {
        match self {
            Self::Typed(rule) => Ok(rule.clone()),
            Self::Text(text) => reader::rule(text, actions, are_samples).map_err(|cause| {
                Error::Options(format!("in the rule `{}`, {cause}", crate::text::printable(text)))
            }),
        }
    }
}
