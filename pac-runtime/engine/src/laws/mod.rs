//! Laws: what must hold of any type of some kind, such as that its length counts its items.
//!
//! A law of a *state* is code in the driver's attribute. The worker runs it, and it reports to a
//! [`Check`]. A law of *sequences* says that two sequences get the same answers. The executor makes
//! the second sequence, as its [`Relation`] says.

mod check;
mod counted;
mod iterator;
mod relation;

pub use check::{Check, Holds};
pub use counted::Counted;
pub(crate) use counted::{begin_counting, check_drops};
pub use iterator::{Backwards, Items};
pub use relation::{Relation, Twin, are_alike, joined_lists};

use crate::rules::Pattern;

/// One line of `laws = [..]`, or the invariant.
#[derive(Clone, Debug)]
pub struct Law {
    /// Such as `length`.
    pub name: &'static str,
    /// The whole line, as the user wrote it.
    pub text: String,
    /// It fails no test. `explain` says whether it held.
    pub is_offer: bool,
    pub of_sequences: Option<SequenceLaw>,
}

/// A law that relates two sequences.
#[derive(Clone, Debug)]
pub struct SequenceLaw {
    pub relation: Relation,
    /// The steps that it is about.
    pub action: Pattern,
    /// It speaks only of sequences that have none of these steps.
    pub without: Option<Pattern>,
}

/// How a law was broken.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Violation {
    /// The two things that should agree, in words.
    pub sides: String,
    /// Plain Rust that fails after the witness, with the names of the law's own line.
    pub assertion: String,
    /// For a law of sequences, the one that should end as the witness does.
    pub twin: Option<Vec<String>>,
    /// The place of the panic, if the law's line panicked.
    pub panic_place: Option<String>,
}

/// What one check of a law found.
#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    /// The law's place among the test's.
    pub law: usize,
    /// How many steps came before it.
    pub steps: usize,
    /// About how many calls it took.
    pub cost: usize,
    pub violation: Option<Violation>,
}

/// Which laws an execution checks. The invariant is checked in all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Checking {
    #[default]
    Nothing,
    /// Each law that is enforced, in some of the ways that it can be.
    Sample,
    /// Each law that is enforced, in every way.
    Enforced,
    /// The law at this place, in every way.
    Only(usize),
    Offers,
}

impl Checking {
    pub fn includes(self, law: usize, is_offer: bool) -> bool {
        match self {
            Self::Nothing => false,
            Self::Sample | Self::Enforced => !is_offer,
            Self::Only(only) => only == law,
            Self::Offers => is_offer,
        }
    }

    pub fn is_thorough(self) -> bool {
        matches!(self, Self::Enforced | Self::Only(_))
    }
}
