//! What can go wrong in an execution, and when two such things are the same fault.

use crate::laws::Violation;
use crate::model::{Word, variant_of};
use crate::panics::{Origin, Panic};
use crate::system::Breach;
use crate::values::Change;

/// Something that went wrong in one execution.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Up to and including the step that went wrong.
    pub word: Word,
    pub kind: FaultKind,
}

/// What went wrong.
#[derive(Clone, Debug, PartialEq)]
pub enum FaultKind {
    Panic(Panic),
    Hang {
        in_reset: bool,
    },
    /// A program died, or broke the line protocol.
    Breach(Box<Breach>),
    /// One sequence got both of these answers.
    TwoAnswers {
        first: String,
        second: String,
    },
    /// The rule at this place among the test's, and its text.
    Broken(usize, String),
    /// The law or the invariant with this name and this text.
    Law {
        name: &'static str,
        text: String,
        violation: Box<Violation>,
    },
    /// The answers of our system and of its reference, in words.
    Differs {
        ours: String,
        theirs: String,
    },
    /// As `Differs`, where the reference is another revision. It is a change, and fails no test as a fault.
    Changed(Box<Change>),
}

impl FaultKind {
    /// Whether the run has to end at it. A hang leaves a thread running, a program that has failed
    /// must be started again, and no model can be learned from answers that vary.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Hang { .. } | Self::Breach(_) | Self::TwoAnswers { .. })
    }

    /// The text of the law that it breaks, and how.
    pub fn law(&self) -> Option<(&str, &Violation)> {
        if let Self::Law { text, violation, .. } = self { Some((text, violation)) } else { None }
    }

    /// Whether it breaks a law that any action may break by keeping a wrong record of the items. With the
    /// other laws of a state, the fault lies in the method that the law itself calls.
    pub(super) fn is_of_records(&self) -> bool {
        matches!(self, Self::Law { name: "length" | "emptiness" | "each" | "drops", violation, .. } if violation.panic_place.is_none())
    }

    /// The place of its panic, be that in a step or in a law's line.
    pub(super) fn panic_place(&self) -> Option<&str> {
        self.panic().map(Panic::place_in_crate).or_else(|| self.law()?.1.panic_place.as_deref())
    }

    /// Whether it is a difference between two runs, and so may be one by chance.
    pub fn is_difference(&self) -> bool {
        matches!(self, Self::Differs { .. } | Self::Changed { .. })
            || self.law().is_some_and(|it| it.1.twin.is_some())
    }

    pub fn is_in_may_panic(&self) -> bool {
        self.panic().is_some_and(|it| matches!(it.origin, Origin::Allowed { .. }))
    }

    pub fn panic(&self) -> Option<&Panic> {
        if let Self::Panic(panic) = self { Some(panic) } else { None }
    }
}

/// Faults with equal causes are one fault.
///
/// A panic is told by its place, whatever its message and whichever action led there. A broken law is
/// told by its line, and a wrong record of items also by the kind of action that made it. Anything else is
/// told by the kind of action at which it showed.
#[derive(Clone, Debug, PartialEq)]
pub struct Cause {
    pub(super) sort: std::mem::Discriminant<FaultKind>,
    /// The place of a panic, the text of a rule or a law, or the key of a change.
    pub(super) detail: String,
    /// Empty where it makes no difference.
    pub(super) action: String,
    /// The user has accepted this fault.
    pub(super) is_known: bool,
}

impl Cause {
    /// `last` is the name of the action at which it went wrong.
    pub(super) fn of(kind: &FaultKind, last: &str) -> Self {
        let (detail, is_by_action) = match kind {
            FaultKind::Panic(panic) => (
                panic.place_in_crate(),
                match panic.origin {
                    Origin::Step => panic.is_unlocated(),
                    Origin::Allowed { .. } | Origin::Declared => true,
                    Origin::View | Origin::Thread => false,
                },
            ),
            FaultKind::Broken(_, rule) => (&**rule, true),
            FaultKind::Changed(change) => (&*change.key, false),
            FaultKind::Law { text, .. } => (&**text, kind.is_of_records()),
            _ => ("", true),
        };
        let action = if is_by_action { variant_of(last) } else { "" };
        Self {
            sort: std::mem::discriminant(kind),
            detail: detail.to_owned(),
            action: action.to_owned(),
            is_known: false,
        }
    }
}
