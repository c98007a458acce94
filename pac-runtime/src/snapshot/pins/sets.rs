//! The sets of walks that a snapshot pins, and which of their replies each kind's digest is of.
//!
//! A file begins with one set, over the kinds that it has then. A kind that is added later brings a set of its
//! own, so that no other walk changes. All of this is part of the file format.

use super::digest::{Digest, Hash, scattered};
use super::{PinnedWalks, Pins, Sequence};
use crate::collections::{CollectVec, Order, SortedMap, SortedSet};
use crate::model::{Form, Reply};
use crate::snapshot::{Pool, Snapshot};
use crate::text::{hash_on, stable_hash};
use rustc_hash::FxHashSet;

/// In the walks of an added kind, it comes up about as often as this part of all the others together.
const SHARE_OF_ADDED: usize = 4;

/// Some walks, and the digests of their replies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WalkSet {
    /// The kind that it was added with. The first set has none.
    pub owner: Option<String>,
    pub count: usize,
    /// The walks that go differently from run to run, and so are left out.
    pub unsteady: SortedSet<usize>,
    /// By kind. Each stands in the section of its kind.
    pub digests: SortedMap<String, Digest>,
    /// For each other kind that the walks of an added kind have. These stand in the added kind's section, and
    /// never change. So adding a kind touches no other section, and nor does a change of another kind.
    pub first_digests: SortedMap<String, FirstDigest>,
}

/// A kind's digest at the time when another kind was added.
#[derive(Clone, Debug, PartialEq)]
pub struct FirstDigest {
    /// The [`Pins::stamp`] that the kind had. Once it has another, the digest may be out of date.
    pub stamp: u32,
    pub digest: Digest,
}

/// One reply among those of several sequences.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    /// How many actions lead to it.
    pub length: usize,
    pub sequence: usize,
}

impl Step {
    /// The actions that lead to it.
    pub fn actions(self, sequences: &[Sequence]) -> &[String] {
        &sequences[self.sequence][..self.length]
    }

    /// `replies` are by sequence. `None` if its sequence ended before it.
    pub fn reply(self, form: Form, replies: &[Vec<Reply>]) -> Option<&Reply> {
        let nth = if form.answers_prefixes() { self.length.checked_sub(1)? } else { 0 };
        replies[self.sequence].get(nth)
    }
}

/// The hash of each step's reply. `replies` are by sequence.
pub fn hashes(form: Form, steps: &[Step], replies: &[Vec<Reply>]) -> Vec<Hash> {
    steps.iter().map(|it| Hash::of(it.reply(form, replies))).collect_vec()
}

impl WalkSet {
    pub fn walks(&self, snapshot: &Snapshot, pins: &Pins) -> Vec<Sequence> {
        let generator = self.generator(snapshot, pins);
        let random = (0..).map(|nth| generator.walk(nth));
        generator.follow_ups().into_iter().chain(random).take(self.count).collect_vec()
    }

    pub fn generator<'s>(&self, snapshot: &'s Snapshot, pins: &Pins) -> PinnedWalks<'s> {
        let is_own = |name: &String| self.owner.as_ref() == Some(name);
        let kinds = snapshot
            .actions
            .0
            .iter()
            .filter(|kind| match &self.owner {
                None => !kind.is_added,
                Some(_) => is_own(&kind.name) || self.first_digests.contains_key(&kind.name),
            })
            .collect_vec();
        let (owners, names) =
            (snapshot.actions.owners(), SortedSet::from_iter(kinds.iter().map(|it| &*it.name)));
        let has =
            |actions: &&Sequence| owners.of_last(actions).is_some_and(|it| names.contains(it));
        let starts = pins.starts().filter(has).cloned().collect_vec();
        let new = kinds.iter().filter(|it| self.owner.is_none() || is_own(&it.name)).collect_vec();
        let mut lines = kinds.clone();
        if let (Some(_), [own]) = (&self.owner, &new[..]) {
            lines.extend(vec![**own; kinds.len() / SHARE_OF_ADDED]);
        }
        // With an automaton, the starts lead to its states.
        let ways = [Vec::new()]
            .into_iter()
            .chain(starts.clone())
            .filter(|_| snapshot.automaton.is_some())
            .collect_vec();
        let actions = new.iter().flat_map(|it| it.actions.clone()).collect_vec();
        PinnedWalks::new(lines, starts, snapshot.depth).taking_each(&ways, &actions)
    }

    /// By kind, the steps that its digest is of. `first` is the number of the first of `walks`. Where walks begin
    /// alike, their common steps count once.
    ///
    /// The order is random, but that short sequences tend to come early. Changed replies lie close together in a walk,
    /// and a digest can tell one only if it is alone in its block.
    pub fn steps<'p>(
        &self,
        form: Form,
        pool: &'p Pool,
        walks: &[Sequence],
        first: usize,
    ) -> SortedMap<&'p str, Vec<Step>> {
        let (owners, mut seen, mut all) =
            (pool.owners(), FxHashSet::default(), SortedMap::<_, Vec<_>>::new());
        for (nth, walk) in walks.iter().enumerate().filter(|it| !self.unsteady.contains(&it.0)) {
            let mut beginning = stable_hash("");
            for (action, length) in walk.iter().zip(1..) {
                beginning = hash_on(hash_on(beginning, action.as_bytes()), &[0]);
                let is_new =
                    (form.answers_prefixes() || length == walk.len()) && seen.insert(beginning);
                if let Some(kind) = owners.of(action).filter(|_| is_new) {
                    all.get_or_default(kind).push((
                        scattered(beginning) * length as u64,
                        Step { length, sequence: first + nth },
                    ));
                }
            }
        }
        all.values_mut().for_each(|steps| steps.order());
        all.into_iter()
            .map(|(kind, steps)| (kind, steps.into_iter().map(|it| it.1).collect_vec()))
            .collect()
    }
}

impl Pins {
    /// A hash of the digests in a kind's own section.
    pub(super) fn stamp(&self, kind: &str) -> u32 {
        let texts = self.sets.iter().filter_map(|it| it.digests.get(kind)).map(Digest::text);
        (stable_hash(&String::from_iter(texts)) >> 32) as u32
    }

    /// `None` if the kind changed on one branch while the set was added on another.
    pub(super) fn digest<'s>(&self, set: &'s WalkSet, kind: &str) -> Option<&'s Digest> {
        let first = || set.first_digests.get(kind).filter(|it| it.stamp == self.stamp(kind));
        set.digests.get(kind).or_else(|| Some(&first()?.digest))
    }
}
