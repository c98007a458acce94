//! The distinct faults of a run, and which of them count.

use super::{Cause, Fault, FaultKind};
use crate::model::{Symbol, Vocabulary, variant_of};
use crate::order::Order;
use crate::panics::{Origin, Panic, wording};

/// One distinct fault, or one panic that the driver excuses.
#[derive(Clone, Debug)]
pub struct Found {
    pub cause: Cause,
    pub kind: FaultKind,
    /// The shortest sequence that has shown it. It is kept by name, since symbols are numbered anew
    /// when the model gets other sample values.
    pub witness: Vec<String>,
    pub is_shrunk: bool,
    /// How many executions of the search have shown it.
    pub return_types: usize,
}

/// A fault that the user has accepted.
struct Known {
    cause: Cause,
    /// For a fault that has no place, the kinds of action in its witness. A sequence that shows the
    /// same symptom without all of them has another cause.
    kinds: Vec<String>,
}

/// All that has gone wrong in a run.
#[derive(Default)]
pub struct Faults {
    found: Vec<Found>,
    known: Vec<Known>,
}

impl Faults {
    pub fn cause(&self, Fault { word, kind }: &Fault, vocabulary: &Vocabulary) -> Cause {
        let cause = Cause::of(kind, word.last().map_or("", |&last| vocabulary.name(last)));
        let has = |kind: &String| word.iter().any(|&it| variant_of(vocabulary.name(it)) == kind);
        let is_known = self.known.iter().any(|it| it.cause == cause && it.kinds.iter().all(has));
        Cause { is_known, ..cause }
    }

    /// Accepts the fault that `witness` shows. It is still met and gone past, but no longer counts.
    pub fn accept(&mut self, kind: &FaultKind, witness: &[String]) -> Cause {
        let cause = Cause::of(kind, witness.last().map_or("", String::as_str));
        let needed = witness.iter().filter(|_| kind.panic().is_none());
        self.found.retain(|it| it.cause != cause);
        let kinds = needed.map(|it| variant_of(it).to_owned()).collect();
        self.known.push(Known { cause: cause.clone(), kinds });
        Cause { is_known: true, ..cause }
    }

    /// Notes one more sighting. True if it is the first of its cause.
    pub(super) fn add(
        &mut self,
        cause: &Cause,
        fault: &Fault,
        vocabulary: &Vocabulary,
        is_counted: bool,
    ) -> bool {
        let Fault { word, kind } = fault;
        let Some(found) = self.found.iter_mut().find(|it| it.cause == *cause) else {
            let (cause, kind, witness) = (cause.clone(), kind.clone(), vocabulary.names(word));
            self.found.push(Found { cause, kind, witness, is_shrunk: false, return_types: 1 });
            return true;
        };
        found.return_types += usize::from(is_counted);
        let letters =
            |word: &[Symbol]| word.iter().map(|&it| vocabulary.name(it).len()).sum::<usize>();
        let is_shorter = word.len() <= found.witness.len()
            && (word.len(), letters(word))
                < (found.witness.len(), found.witness.iter().map(String::len).sum());
        // Only the first sighting of a difference was rerun, so a later one may be chance.
        let is_sure = !matches!(kind, FaultKind::Differs { .. } | FaultKind::Changed { .. });
        if is_shorter && is_sure && !found.is_shrunk {
            (found.kind, found.witness) = (kind.clone(), vocabulary.names(word));
        }
        false
    }

    /// How many causes there are, of any sort.
    pub(super) fn count(&self) -> usize {
        self.found.len()
    }

    pub fn get(&self, cause: &Cause) -> Option<&Found> {
        self.found.iter().find(|it| it.cause == *cause)
    }

    /// Takes out the fault with this cause, and puts `found` in its place if there is one.
    pub fn replace(&mut self, cause: &Cause, found: Option<Found>) {
        self.found.retain(|it| it.cause != *cause);
        self.found.extend(found);
    }

    /// The places of all panics so far, but for that of the one which is `sought`.
    pub(super) fn places(&self, sought: Option<&Cause>) -> Vec<String> {
        let others =
            self.found.iter().filter(|it| sought.is_none_or(|own| own.detail != it.cause.detail));
        others.filter_map(|it| Some(it.kind.panic()?.place.clone())).collect()
    }

    /// Those that fail the test, with the shortest witness first.
    pub fn unknown(&self) -> Vec<&Found> {
        self.sorted(|it| {
            !it.cause.is_known
                && !self.is_excused(it)
                && !matches!(it.kind, FaultKind::Changed { .. })
        })
    }

    /// The differences from another revision.
    pub fn changes(&self) -> Vec<&Found> {
        self.sorted(|it| matches!(it.kind, FaultKind::Changed { .. }))
    }

    /// The panics that `expect_panic` or `may_panic` excuses.
    pub fn excused(&self) -> Vec<&Found> {
        self.sorted(|it| self.is_excused(it))
    }

    fn sorted(&self, keep: impl Fn(&Found) -> bool) -> Vec<&Found> {
        let mut kept = Vec::from_iter(self.found.iter().filter(|it| keep(it)));
        kept.order_by(|a, b| (a.witness.len(), &a.witness).cmp(&(b.witness.len(), &b.witness)));
        kept
    }

    /// Of the panics in one action's `may_panic`, the documented ones are taken to be those that
    /// are deliberate, if any is; and among equals, those that come most often.
    fn is_excused(&self, found: &Found) -> bool {
        fn allowed(found: &Found) -> Option<(&Panic, usize)> {
            let panic = found.kind.panic().filter(|_| !found.cause.is_known)?;
            let Origin::Allowed { documented } = panic.origin else { return None };
            Some((panic, documented))
        }
        let Some((panic, documented)) = allowed(found) else {
            return found.kind.panic().is_some_and(|it| it.origin == Origin::Declared);
        };
        let mut rivals =
            Vec::from_iter(self.found.iter().filter(|it| it.cause.action == found.cause.action));
        rivals.order_by_key(|it| std::cmp::Reverse(it.return_types));
        let mut rivals = Vec::from_iter(rivals.into_iter().filter_map(|it| Some(allowed(it)?.0)));
        if rivals.iter().any(|it| !it.is_incidental()) {
            rivals.retain(|it| !it.is_incidental());
        }
        // One check may be written out in several places.
        let is_same = |a: &Panic, b: &Panic| {
            a.place == b.place || (!a.is_incidental() && wording(&a.message) == wording(&b.message))
        };
        let mut distinct = Vec::<&Panic>::new();
        for rival in rivals {
            distinct.extend((!distinct.iter().any(|it| is_same(it, rival))).then_some(rival));
        }
        distinct.iter().take(documented).any(|it| is_same(it, panic))
    }
}
