//! Checks each execution against the rules, and counts those that put one to the test.

use super::pattern::{Entity, Fit, Matcher, NO_FIT, Pattern};
use super::{Roles, Rule, RuleKind};
use crate::collections::CollectVec;
use crate::model::{Label, Picked, Symbol, Vocabulary};
use crate::{Error, text};
use std::collections::HashMap;

/// The rules of a test, and what executions have shown about each.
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
    panicked_on: Option<String>,
    /// Of the action, `after` and `until`.
    matchers: [Option<Matcher>; 3],
    /// By action and output. The entities are those of the action, `after` and `until`.
    known: HashMap<(Symbol, u32), (Roles, [Entity; 3])>,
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
        Self { rules: rules.into_iter().map(watched).collect_vec() }
    }

    /// Empties what is kept by symbol. It must be called when the actions are numbered anew.
    pub fn forget_symbols(&mut self) {
        self.rules.iter_mut().for_each(|rule| rule.known.clear());
    }

    /// Fails if the guard of a pattern has panicked. That rule then says nothing of the action,
    /// which may be the very one that breaks it.
    pub fn check_patterns(&self) -> Result<(), Error> {
        match self.rules.iter().find_map(|it| Some((&it.rule, it.panicked_on.as_ref()?))) {
            Some((rule, action)) => Err(Error::Options(format!(
                "the `if` of a pattern in `{rule}` panics on `{}`",
                text::printable(action)
            ))),
            None => Ok(()),
        }
    }

    /// The rules that one sequence can break, with their places.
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
        picked: &[(usize, Picked)],
        is_whole: bool,
    ) -> Vec<(usize, usize)> {
        let broken = |(nth, watched): (usize, &mut Watched)| {
            Some((watched.check(vocabulary, ran, labels, picked, is_whole)?, nth))
        };
        self.breakable().filter_map(broken).collect_vec()
    }
}

impl Watched {
    pub fn roles(&mut self, vocabulary: &Vocabulary, symbol: Symbol, label: Label) -> Roles {
        self.matched(vocabulary, symbol, label).0
    }

    fn matched(
        &mut self,
        vocabulary: &Vocabulary,
        symbol: Symbol,
        label: Label,
    ) -> &(Roles, [Entity; 3]) {
        self.known.entry((symbol, label.output())).or_insert_with(|| {
            let output = label.output_text(vocabulary.outputs());
            let matched = fit(&self.matchers, vocabulary.name(symbol), output);
            if matched.0.has_panicked {
                self.panicked_on.get_or_insert_with(|| vocabulary.name(symbol).to_owned());
            }
            matched
        })
    }

    pub fn fit(&self, name: &str, output: &str) -> Roles {
        fit(&self.matchers, name, output).0
    }

    fn check(
        &mut self,
        vocabulary: &Vocabulary,
        ran: &[Symbol],
        labels: &[Label],
        picked: &[(usize, Picked)],
        is_whole: bool,
    ) -> Option<usize> {
        let (mut forbidden, mut is_triggered) =
            (Forbidden::new(self.rule.starts_forbidden()), false);
        for (step, &symbol) in ran.iter().enumerate() {
            let label = *if is_whole { labels.last() } else { labels.get(step) }?;
            let (roles, entities) = self.matched(vocabulary, symbol, label);
            if *roles == Roles::default() {
                continue;
            }
            // In a sequence that is run whole, any of its picks may be this step's.
            let own = picked.iter().filter(|it| is_whole || it.0 == step);
            let (roles, own) = (*roles, own.map(|it| it.1).collect_vec());
            // Where it can't be told which entity a step was about, nothing can be said of the later ones.
            let [Some(action), Some(after), Some(until)] =
                entities.each_ref().map(|it| Picked::resolve(it, &own))
            else {
                break;
            };
            let is_forbidden = forbidden.holds_for(&action);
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
                // A step that is both is `after`, so that comes last.
                if roles.is_until {
                    forbidden.set(until, self.rule.kind == RuleKind::Only);
                }
                if roles.is_after {
                    forbidden.set(after, self.rule.kind == RuleKind::Never);
                }
            }
        }
        self.triggered += usize::from(is_triggered);
        None
    }
}

fn fit(matchers: &[Option<Matcher>; 3], name: &str, output: &str) -> (Roles, [Entity; 3]) {
    let matched = matchers.each_ref().map(|it| it.as_ref().map_or(NO_FIT, |fit| fit(name, output)));
    let [action, after, until] = matched.each_ref().map(|it| it.0);
    let roles = Roles {
        is_attempt: action != Fit::No,
        is_action: action == Fit::Whole,
        is_after: after == Fit::Whole,
        is_until: until == Fit::Whole,
        has_panicked: [action, after, until].contains(&Fit::Panics),
    };
    (roles, matched.map(|it| it.1))
}

/// For which entities a rule forbids its action, at one point of a sequence.
struct Forbidden {
    usually: bool,
    exceptions: HashMap<Entity, bool>,
}

impl Forbidden {
    fn new(usually: bool) -> Self {
        Self { usually, exceptions: HashMap::new() }
    }

    fn holds_for(&self, entity: &Entity) -> bool {
        *self.exceptions.get(entity).unwrap_or(&self.usually)
    }

    /// A step that names no entity is about all of them.
    fn set(&mut self, entity: Entity, is_forbidden: bool) {
        match entity.is_empty() {
            true => *self = Self::new(is_forbidden),
            false => _ = self.exceptions.insert(entity, is_forbidden),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::RuleSource;

    #[test]
    fn a_pick_is_the_same_entity_at_each_step_of_a_sequence_that_is_run_whole() {
        let vocabulary = Vocabulary::with_actions(["Open(Pick(0))", "Read(Pick(0))"]);
        let rule = RuleSource::Text("only(Read(file), after = Open(file), same = file)".to_owned());
        let mut monitor = Monitor::new(vec![rule.read(vocabulary.actions(), false).unwrap()]);
        let picked = [(
            0,
            Picked {
                by: crate::model::PickedBy::Number(0),
                ty: "Id",
                serial: 0,
                place: std::panic::Location::caller(),
            },
        ); 2];
        let mut check = |word: [u32; 2]| {
            monitor.check(&vocabulary, &word.map(Symbol), &[Label::OK], &picked, true).len()
        };
        assert_eq!([check([0, 1]), check([1, 0])], [0, 1]);
    }
}
