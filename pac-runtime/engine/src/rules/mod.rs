//! Users' rules, such as `never(Ship, after = Cancel)`: how they are read, checked on each
//! execution, and decided on a model.

mod monitor;
mod pattern;
mod reader;
mod rule;
mod search;

pub use monitor::{Monitor, Watched};
pub use pattern::{Entity, Pattern, StepTest};
pub use rule::{Roles, Rule, RuleKind};
pub use search::{stuck_states, way_to_break};

use crate::Error;

/// A rule as it was given. Text is read once the actions are known.
#[derive(Clone, Debug)]
pub enum RuleSource {
    Typed(Rule),
    Text(String),
}

impl RuleSource {
    pub fn read(&self, actions: &[String], are_samples: bool) -> Result<Rule, Error> {
        match self {
            Self::Typed(rule) => Ok(rule.clone()),
            Self::Text(text) => reader::rule(text, actions, are_samples).map_err(|cause| {
                Error::Options(format!("in the rule `{}`, {cause}", crate::text::printable(text)))
            }),
        }
    }
}
