//! A sequence whose answer is not the one that a model, a snapshot or another revision gives.

use super::Verdict;
use crate::collections::{Order, SortedSet};
use crate::model::variant_of;
use crate::text::{counted, printable, sequence, stable_hash};
use crate::values::{Aspect, Change, NO_SUCH_FIELD};
use serde::{Deserialize, Serialize};

/// The `expected` of a change of which a snapshot has only a digest.
const UNKNOWN: &str = "something else";
const NO_SUCH_ACTION: &str = "no such action";

/// A sequence whose last reply is not the one that was expected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub actions: Vec<String>,
    pub expected: String,
    pub observed: String,
    /// The field that both values are of, such as `Order.total`. Without it, they are whole answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// Set for a change whose old answer is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aspect: Option<Aspect>,
    /// The same for one change, in whichever sequence it shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Set if all that is known is that some of so many sequences have changed. This one is the shortest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub among: Option<usize>,
}

impl Difference {
    pub fn new(actions: Vec<String>, (expected, observed): (String, String)) -> Self {
        let [expected, observed] =
            [expected, observed].map(pac_engine::encoded_secrets::conceal_encoded);
        Self { actions, expected, observed, ..Self::default() }
    }

    pub(crate) fn of_change(actions: Vec<String>, change: Change) -> Self {
        let Change { aspect, field, was, now, key } = change;
        Self {
            id: Some(format!("{:016x}", stable_hash(&key))),
            field,
            aspect: Some(aspect),
            ..Self::new(actions, (was, now))
        }
    }

    /// For a change whose old answer is not known.
    pub(crate) fn of_digest(actions: Vec<String>, observed: String) -> Self {
        Self::new(actions, (UNKNOWN.to_owned(), observed))
    }

    /// The last of `actions` can no longer be run.
    pub(crate) fn of_removal(actions: Vec<String>, expected: String) -> Self {
        Self {
            aspect: Some(Aspect::Outcome),
            ..Self::new(actions, (expected, NO_SUCH_ACTION.to_owned()))
        }
    }

    /// The variant of the last action.
    pub fn variant(&self) -> &str {
        self.actions.last().map_or("", |it| variant_of(it))
    }

    /// The variants that one of `changes` shows to have another outcome.
    pub(crate) fn with_new_outcomes(changes: &[Self]) -> SortedSet<String> {
        let outcomes = changes.iter().filter(|it| it.aspect == Some(Aspect::Outcome));
        outcomes.map(|it| it.variant().to_owned()).collect()
    }

    /// Whether a step of one of `variants` comes before its last step, and so may be its cause.
    pub(crate) fn follows(&self, variants: &SortedSet<String>) -> bool {
        self.actions.iter().rev().skip(1).any(|it| variants.contains(variant_of(it)))
    }

    /// Puts changes in the order in which a person should read them. Of those that read the same, one is kept.
    pub(crate) fn rank(changes: &mut Vec<Self>) {
        let causes = Self::with_new_outcomes(changes);
        changes.order_by_key(|it| {
            let vagueness = (it.aspect.is_none(), it.among.is_some());
            (it.aspect.unwrap_or(Aspect::Value), vagueness, it.follows(&causes), it.actions.len())
        });
        let mut told = SortedSet::new();
        changes.retain(|it| told.insert(it.describe(Verdict::Changed)));
    }

    /// "`Order.total` was 12, now 3".
    pub fn describe_values(&self) -> String {
        let Self { expected, observed, field, .. } = self;
        let told = match field.as_ref().and_then(|it| it.split_once('.')) {
            Some((owner, name)) if expected == NO_SUCH_FIELD => {
                format!("every `{owner}` has a new field `{name}`")
            }
            Some((owner, name)) if observed == NO_SUCH_FIELD => {
                format!("no `{owner}` has the field `{name}` any more")
            }
            Some((owner, name)) => format!("`{owner}.{name}` was {expected}, now {observed}"),
            None if self.aspect.is_none() && expected == UNKNOWN => {
                format!(
                    "now gives {observed}, which is not what it gave; the snapshot stores only a hash of the old answer"
                )
            }
            None => {
                let values =
                    value_that_tells_outcome(expected).zip(value_that_tells_outcome(observed));
                let (was, now) = values.filter(|it| it.0 != it.1).unwrap_or((expected, observed));
                format!("was {was}, now {now}")
            }
        };
        printable(&told).into_owned()
    }

    /// "`Close, Send`: was refused, now ok".
    pub fn describe(&self, verdict: Verdict) -> String {
        let actions = sequence(&self.actions);
        match (verdict, self.among) {
            (Verdict::Changed, None) => format!("{actions}: {}", self.describe_values()),
            (Verdict::Changed, Some(count)) => format!(
                "`{}` gives another answer in some of {}; the snapshot stores one hash for them all, so it can't say in which",
                printable(self.variant()),
                counted(count, "sequence")
            ),
            _ => format!(
                "{actions}: predicted {}, got {}",
                printable(&self.expected),
                printable(&self.observed)
            ),
        }
    }
}

/// The value in an answer such as "refused with Err(Full)", if that value tells the outcome by itself.
fn value_that_tells_outcome(answer: &str) -> Option<&str> {
    let value_after = |outcome, starts: [&str; 3]| {
        answer.strip_prefix(outcome).filter(|value| starts.iter().any(|it| value.starts_with(it)))
    };
    value_after("ok with ", ["Ok(", "Some(", "true"])
        .or(value_after("refused with ", ["Err(", "None", "false"]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(actions: &str, was: &str, now: &str) -> Difference {
        let actions = actions.split(' ').map(str::to_owned).collect();
        Difference::new(actions, (was.to_owned(), now.to_owned()))
    }

    #[test]
    fn an_outcome_is_named_only_if_the_values_do_not_tell_it() {
        let told = |was, now| change("Pay", was, now).describe_values();
        assert_eq!(told("refused with Err(Full)", "ok with Ok(1)"), "was Err(Full), now Ok(1)");
        assert_eq!(
            told("refused with 0", "ok with Ok(1)"),
            "was refused with 0, now ok with Ok(1)"
        );
        assert_eq!(
            told("ok with None", "refused with None"),
            "was ok with None, now refused with None"
        );
    }

    #[test]
    fn a_change_may_follow_from_an_earlier_step_of_its_own_variant() {
        let causes = SortedSet::from_iter(["Lend".to_owned()]);
        let follows = |actions| change(actions, "1", "2").follows(&causes);
        assert_eq!(["Join Lend(1)", "Lend(0) Lend(1)"].map(follows), [false, true]);
    }
}
