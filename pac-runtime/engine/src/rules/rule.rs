//! A rule, and when it forbids its action.

use super::Pattern;

/// Which of the three forms a rule has: `never(..)`, `only(..)` or `possible(..)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleKind {
    Never,
    Only,
    Possible,
}

/// A temporal property that a user states, such as `never(Ship, after = Cancel)`. It speaks only of
/// steps that succeed.
#[derive(Clone, Debug)]
pub struct Rule {
    pub kind: RuleKind,
    pub action: Pattern,
    pub after: Option<Pattern>,
    pub until: Option<Pattern>,
    /// The name that its patterns give to one entity, if the rule holds for each apart.
    pub same: Option<String>,
}

impl Rule {
    /// Whether the action may not succeed at the start.
    pub fn starts_forbidden(&self) -> bool {
        self.kind == RuleKind::Only || (self.kind == RuleKind::Never && self.after.is_none())
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        [&self.action].into_iter().chain(&self.after).chain(&self.until)
    }

    /// It says that the action never succeeds, whatever came before.
    pub fn is_ban(&self) -> bool {
        self.kind == RuleKind::Never && self.after.is_none() && self.until.is_none()
    }

    /// Whether the action is forbidden once a step with these roles has succeeded. A step that is
    /// both `after` and `until` is `after`.
    pub fn is_forbidden_after(&self, roles: Roles, was_forbidden: bool) -> bool {
        match (roles.is_after, roles.is_until) {
            (true, _) => self.kind == RuleKind::Never,
            (_, true) => self.kind == RuleKind::Only,
            _ => was_forbidden,
        }
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let name = match self.kind {
            RuleKind::Never => "never",
            RuleKind::Only => "only",
            RuleKind::Possible => "possible",
        };
        write!(f, "{name}({}", self.action.text)?;
        for (key, pattern) in [("after", &self.after), ("until", &self.until)] {
            pattern.iter().try_for_each(|pattern| write!(f, ", {key} = {}", pattern.text))?;
        }
        self.same.iter().try_for_each(|name| write!(f, ", same = {name}"))?;
        f.write_str(")")
    }
}

/// Which parts of a rule a step matches, should it succeed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Roles {
    /// It is the rule's action, whatever its output.
    pub is_attempt: bool,
    pub is_action: bool,
    pub is_after: bool,
    pub is_until: bool,
    /// The guard of one of the patterns panicked on it.
    pub has_panicked: bool,
}
