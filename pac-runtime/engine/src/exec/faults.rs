//! The distinct faults of a run, and which of them count.

use super::{Cause, Fault, FaultKind, documented};
use crate::collections::{CollectVec, Order, SortedSet};
use crate::model::{Symbol, Vocabulary, variant_of};
use crate::panics::Origin;

/// One bug may break a law through many kinds of action, so no more than this many count apart.
const MOST_ACTIONS_OF_A_LAW: usize = 3;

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
    pub sightings: usize,
}

/// A fault that the user has accepted.
struct KnownFault {
    cause: Cause,
    /// For a fault that has no place, the kinds of action in its witness. A sequence that shows the
    /// same symptom without all of them has another cause.
    kinds: Vec<String>,
    /// For a panic, the kind of action that was seen to reach its place.
    caller: Option<String>,
    panic_place: Option<String>,
}

/// The kind of `last`, if `kind` is a panic in that action's own step.
fn caller<'n>(kind: &FaultKind, last: &'n str) -> Option<&'n str> {
    kind.panic().filter(|it| it.is_in_step).map(|_| variant_of(last))
}

/// All that has gone wrong in a run.
#[derive(Default)]
pub struct Faults {
    found: Vec<Found>,
    known: Vec<KnownFault>,
    /// Sequences that showed no fault when the known ones were accepted.
    passing: SortedSet<Vec<String>>,
}

impl Faults {
    /// At the place of a known panic, each kind of action counts apart, so that a new caller fails.
    pub fn cause(&self, fault: &Fault, vocabulary: &Vocabulary) -> Cause {
        let Fault { word, kind } = fault;
        let last = word.last().map_or("", |&last| vocabulary.name(last));
        let last = self.blamed_action(fault, vocabulary).unwrap_or(last);
        let (cause, caller) = (Cause::of(kind, last), caller(kind, last));
        if !self.known.iter().any(|it| it.cause == cause) {
            return cause;
        }
        let has = |kind: &String| word.iter().any(|&it| variant_of(vocabulary.name(it)) == kind);
        let covers = |it: &KnownFault| {
            // A law's line may panic in several places, and may also be broken with no panic.
            let is_alike = it.cause == cause && it.panic_place.as_deref() == kind.panic_place();
            is_alike && it.caller.as_deref() == caller && it.kinds.iter().all(has)
        };
        // A law is checked where a sequence ends, so one that passed says nothing of its beginnings.
        let is_known = self.known.iter().any(covers)
            && (kind.panic().is_some()
                || kind.law().is_some()
                || !self.has_passed(vocabulary.names(word)));
        Cause { is_known, action: caller.map_or(cause.action, str::to_owned), ..cause }
    }

    /// A wrong record stays wrong, so it is put down to a kind of action in the sequence that is known to
    /// make one.
    fn blamed_action(&self, Fault { word, kind }: &Fault, vocabulary: &Vocabulary) -> Option<&str> {
        let (law, _) = kind.law().filter(|_| kind.is_of_records())?;
        let is_of_law = |it: &&Cause| it.detail == law;
        let found = self.found.iter().map(|it| &it.cause);
        let found = found.filter(|it| is_of_law(it) && !it.is_known).collect_vec();
        let known = self.known.iter().map(|it| &it.cause).filter(is_of_law);
        // A law that the empty sequence breaks has no action to blame.
        let is_in_word = |it: &&Cause| {
            it.action.is_empty()
                || word.iter().any(|&step| variant_of(vocabulary.name(step)) == it.action)
        };
        let blamed = known.chain(found.iter().copied()).find(is_in_word);
        let first = found.first().copied().filter(|_| found.len() >= MOST_ACTIONS_OF_A_LAW);
        Some(&blamed.or(first)?.action)
    }

    /// Whether it is a wrong record, and no action in its sequence is known to make one.
    pub(super) fn is_by_new_action(&self, fault: &Fault, vocabulary: &Vocabulary) -> bool {
        fault.kind.is_of_records() && self.blamed_action(fault, vocabulary).is_none()
    }

    /// Accepts the fault that `witness` shows. It is still met and gone past, but no longer counts.
    pub fn accept(&mut self, kind: &FaultKind, witness: &[String]) -> Cause {
        let last = witness.last().map_or("", String::as_str);
        let (cause, caller) = (Cause::of(kind, last), caller(kind, last).map(str::to_owned));
        let own = Cause { action: caller.clone().unwrap_or(cause.action.clone()), ..cause.clone() };
        self.found.retain(|it| it.cause != cause && it.cause != own);
        let needed =
            witness.iter().filter(|_| kind.panic_place().is_none() && !kind.is_of_records());
        let kinds = needed.map(|it| variant_of(it).to_owned()).collect_vec();
        self.known.push(KnownFault {
            cause,
            kinds,
            caller,
            panic_place: kind.panic_place().map(str::to_owned),
        });
        Cause { is_known: true, ..own }
    }

    /// From now on, no known difference or broken rule covers a fault in one of `sequences`.
    pub fn expect_to_pass(&mut self, sequences: impl IntoIterator<Item = Vec<String>>) {
        self.passing.extend(sequences);
    }

    fn has_passed(&self, names: Vec<String>) -> bool {
        self.passing.starting_at(&names).iter().next().is_some_and(|it| it.starts_with(&names))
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
            self.found.push(Found { cause, kind, witness, is_shrunk: false, sightings: 1 });
            return true;
        };
        found.sightings += usize::from(is_counted);
        let letters =
            |word: &[Symbol]| word.iter().map(|&it| vocabulary.name(it).len()).sum::<usize>();
        let is_shorter = word.len() <= found.witness.len()
            && (word.len(), letters(word))
                < (found.witness.len(), found.witness.iter().map(String::len).sum());
        // Only the first sighting of a difference was rerun, so a later one may be chance.
        if is_shorter && !kind.is_difference() && !found.is_shrunk {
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
        others.filter_map(|it| Some(it.kind.panic()?.place.clone())).collect_vec()
    }

    /// The faults that fail the test, with the shortest witness first.
    pub fn unknown(&self) -> Vec<&Found> {
        self.sorted(|it| {
            !it.cause.is_known
                && !self.is_excused(it)
                && !self.repeats_panic(it)
                && !matches!(it.kind, FaultKind::Changed { .. })
        })
    }

    /// A fault that is not shrunk yet, and that fails the test or may do so once it is shrunk.
    pub fn next_to_shrink(&self) -> Option<&Found> {
        let in_doubt = self.sorted(|it| !it.is_shrunk && documented::is_in_doubt(it));
        in_doubt.first().copied().or_else(|| self.unknown().into_iter().find(|it| !it.is_shrunk))
    }

    /// How many faults are sure to fail the test. Whether `may_panic` excuses a panic is known only
    /// at the end.
    pub(super) fn sure_count(&self) -> usize {
        self.unknown().iter().filter(|it| !it.kind.is_in_may_panic()).count()
    }

    /// The differences from another revision.
    pub fn changes(&self) -> Vec<&Found> {
        self.sorted(|it| matches!(it.kind, FaultKind::Changed { .. }))
    }

    /// The panics that `expect_panic` or `may_panic` excuses.
    pub fn excused(&self) -> Vec<&Found> {
        self.sorted(|it| self.is_excused(it))
    }

    /// The panic that the `may_panic` around `found` excuses in its place.
    pub fn excused_instead_of(&self, found: &Found) -> Option<&Found> {
        let origin = |it: &Found| it.kind.panic().map(|it| it.origin);
        let is_rival =
            |it: &&Found| it.cause.action == found.cause.action && origin(it) == origin(found);
        self.excused().into_iter().find(is_rival).filter(|_| found.kind.is_in_may_panic())
    }

    fn sorted(&self, keep: impl Fn(&Found) -> bool) -> Vec<&Found> {
        let mut kept = self.found.iter().filter(|it| keep(it)).collect_vec();
        kept.order_by(|a, b| (a.witness.len(), &a.witness).cmp(&(b.witness.len(), &b.witness)));
        kept
    }

    /// Whether a law's line met a panic that another fault has too. A step's comes first.
    fn repeats_panic(&self, found: &Found) -> bool {
        let Some(place) = found.kind.law().and_then(|it| it.1.panic_place.as_deref()) else {
            return false;
        };
        let is_earlier = |it: &Found| match it.kind.law() {
            Some((law, _)) => *law < *found.cause.detail,
            None => !self.is_excused(it),
        };
        self.known.iter().any(|it| it.panic_place.as_deref() == Some(place))
            || self.found.iter().any(|it| it.kind.panic_place() == Some(place) && is_earlier(it))
    }

    fn is_excused(&self, found: &Found) -> bool {
        found.kind.panic().is_some_and(|it| it.origin == Origin::Declared)
            || documented::is_documented(found, &self.found)
    }
}
