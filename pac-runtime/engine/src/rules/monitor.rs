//! Checks each execution against the rules, and counts those that put one to the test.

use super::pattern::{Fit, Matcher, Pattern};
use super::{Roles, Rule, RuleKind};
use crate::model::{Label, Symbol, Vocabulary};
use crate::{Error, text};
use std::collections::HashMap;

/// The rules of a test, and what executions have shown about each.
#[derive(Default)]
pub struct Monitor {
    pub rules: Vec<Watched>,
}

/// One rule, and how far it has been put to the test.
pub struct Watched {
    pub rule: Rule,
    /// The executions that made the action while it was forbidden.
    pub triggered: usize,
    pub has_succeeded: bool,
    pub is_broken: bool,
    /// A step that succeeded matched `after`; and `until`.
    pub has_begun: bool,
    pub has_ended: bool,
    /// The first action on which a pattern panicked.
    pub panicked_on: Option<String>,
    /// Of the action, `after` and `until`.
    matchers: [Option<Matcher>; 3],
    /// By action and output.
    known: HashMap<(Symbol, u32), Roles>,
}

impl Monitor {
    pub fn new(rules: Vec<Rule>) -> Self {
        let watched = |rule: Rule| Watched {
            matchers: [Some(&rule.action), rule.after.as_ref(), rule.until.as_ref()]
                .map(|pattern: Option<&Pattern>| pattern.map(|it| (it.open)())),
            rule,
            triggered: 0,
            has_succeeded: false,
            is_broken: false,
            has_begun: false,
            has_ended: false,
            panicked_on: None,
            known: HashMap::new(),
        };
        Self { rules: rules.into_iter().map(watched).collect() }
    }

    /// For when actions are numbered anew.
    pub fn forget_symbols(&mut self) {
        self.rules.iter_mut().for_each(|rule| rule.known.clear());
    }

    /// Fails if the guard of a pattern has panicked. That rule then says nothing of the action,
    /// which may be the very one that breaks it.
    pub fn check_patterns(&self) -> Result<(), Error> {
        match self.rules.iter().find_map(|it| Some((&it.rule, it.panicked_on.as_ref()?))) {
            Some((rule, action)) => Err(Error::Options(format!(
                "a guard in `{rule}` panics on `{}`",
                text::printable(action)
            ))),
            None => Ok(()),
        }
    }

    /// Those that one sequence can break, with their places.
    pub fn breakable(&mut self) -> impl Iterator<Item = (usize, &mut Watched)> {
        self.rules
            .iter_mut()
            .enumerate()
            .filter(|(_, watched)| watched.rule.kind != RuleKind::Possible)
    }

    /// For each rule that is broken, the steps up to the first that breaks it, and the rule's place. One label stands for
    /// every step of a sequence that is judged whole.
    pub fn check(
        &mut self,
        vocabulary: &Vocabulary,
        ran: &[Symbol],
        labels: &[Label],
        is_whole: bool,
    ) -> Vec<(usize, usize)> {
        let broken = |(nth, watched): (usize, &mut Watched)| {
            Some((watched.check(vocabulary, ran, labels, is_whole)?, nth))
        };
        self.breakable().filter_map(broken).collect()
    }
}

impl Watched {
    pub fn roles(&mut self, vocabulary: &Vocabulary, symbol: Symbol, label: Label) -> Roles {
        let number = if label.is_known() { label.output() } else { 0 };
        if let Some(&roles) = self.known.get(&(symbol, number)) {
            return roles;
        }
        let output = number.checked_sub(1).map_or("", |nth| &vocabulary.outputs()[nth as usize]);
        let roles = self.fit(vocabulary.name(symbol), output);
        if roles.has_panicked {
            self.panicked_on.get_or_insert_with(|| vocabulary.name(symbol).to_owned());
        }
        self.known.insert((symbol, number), roles);
        roles
    }

    pub fn fit(&self, name: &str, output: &str) -> Roles {
        let [action, after, until] =
            self.matchers.each_ref().map(|it| it.as_ref().map_or(Fit::No, |fit| fit(name, output)));
        Roles {
            is_attempt: action != Fit::No,
            is_action: action == Fit::Whole,
            is_after: after == Fit::Whole,
            is_until: until == Fit::Whole,
            has_panicked: [action, after, until].contains(&Fit::Panics),
        }
    }

    fn check(
        &mut self,
        vocabulary: &Vocabulary,
        ran: &[Symbol],
        labels: &[Label],
        is_whole: bool,
    ) -> Option<usize> {
        let (mut is_forbidden, mut is_triggered) = (self.rule.starts_forbidden(), false);
        for (step, &symbol) in ran.iter().enumerate() {
            let label = *if is_whole { labels.last() } else { labels.get(step) }?;
            let roles = self.roles(vocabulary, symbol, label);
            is_triggered |= roles.is_attempt && is_forbidden && label.is_scored();
            if label.is_ok() && roles.is_action {
                self.has_succeeded = true;
                if is_forbidden {
                    self.is_broken = true;
                    return Some(if is_whole { ran.len() } else { step + 1 });
                }
            }
            if label.is_ok() || is_whole {
                self.has_begun |= roles.is_after && label.is_ok();
                self.has_ended |= roles.is_until && label.is_ok();
                is_forbidden = self.rule.is_forbidden_after(roles, is_forbidden);
            }
        }
        self.triggered += usize::from(is_triggered);
        None
    }
}
