//! The features that executions have shown, and the shortest sequence that shows each.

use crate::collections::{CollectVec, Order, SortedMap};
use crate::model::{Field, Symbol, Word};
use crate::random::Random;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// A family of features. Each group gets an equal share of the search, so that one which keeps
/// growing, as a counter's does, can't starve the rest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Group {
    /// A kind of action, and the class of its reply.
    Reply,
    /// A kind that was ok, and the form of one of its drawn arguments.
    Argument,
    /// A kind and a reply class, in one state of the control model.
    State,
    /// A kind and a reply class, after the latest rare success.
    Context,
    /// A kind, and the order of magnitude of its successes so far.
    Count,
    /// A number in the view, and its order of magnitude.
    Magnitude,
    /// The view as a whole, for what takes several fields to show.
    View,
    /// The exact value of this number in the view.
    Number(Field),
    /// The members of this collection in the view.
    Members(Field),
    /// A region of the code under test, and roughly how often it ran.
    Code,
}

/// What a search should do with the sequence that shows a new feature.
#[derive(Clone, Copy, PartialEq)]
pub enum Interest {
    /// The feature counts as seen, but the sequence is not kept.
    None,
    /// Random walks may start from the sequence.
    Start,
    /// The sequence is also a *lead*: it may open the way to more, so every action should follow it.
    Lead,
}

/// One feature, as an execution showed it after `steps` steps.
pub struct Sighting {
    pub group: Group,
    /// Tells the feature from the others of its group. It is only compared, so it may be a hash.
    pub feature: u64,
    pub steps: usize,
    pub interest: Interest,
}

/// A kept sequence, which is the first `steps` steps of an execution. Entries share executions.
#[derive(Clone)]
struct Entry {
    word: Rc<[Symbol]>,
    steps: usize,
    is_lead: bool,
}

impl Entry {
    fn sequence(&self) -> &[Symbol] {
        &self.word[..self.steps]
    }
}

/// What the corpus holds for one group.
#[derive(Clone, Default)]
struct Entries {
    /// For each feature that was seen, its place in `kept`, if it has one.
    seen: FxHashMap<u64, Option<usize>>,
    /// In the order of first sight, so that no choice depends on a hash.
    kept: Vec<Entry>,
    /// How many leads [`Corpus::next_lead`] has taken from this group.
    turns: usize,
}

/// The features that a search has seen, each with the shortest sequence that is known to show it.
#[derive(Clone, Default)]
pub struct Corpus {
    groups: SortedMap<Group, Entries>,
    /// What [`Self::next_lead`] has given. One sequence is often a lead in several groups.
    followed: FxHashSet<Word>,
}

impl Corpus {
    pub fn has_seen(&self, sighting: &Sighting) -> bool {
        self.groups.get(&sighting.group).is_some_and(|it| it.seen.contains_key(&sighting.feature))
    }

    /// Takes in a sighting from an execution of `word`, and says whether its feature is new.
    pub fn add(&mut self, word: &Rc<[Symbol]>, sighting: Sighting) -> bool {
        let Sighting { group, feature, steps, interest } = sighting;
        let Entries { seen, kept, .. } = self.groups.get_or_default(group);
        let known = seen.len();
        match seen.entry(feature).or_default() {
            Some(at) if steps < kept[*at].steps => {
                kept[*at] = Entry { word: Rc::clone(word), steps, ..kept[*at] };
            }
            place @ None if interest != Interest::None => {
                *place = Some(kept.len());
                let is_lead = interest == Interest::Lead;
                kept.push(Entry { word: Rc::clone(word), steps, is_lead });
            }
            _ => {}
        }
        seen.len() > known
    }

    /// Keeps `word` as a lead in `group`, though no feature was seen in it.
    pub fn seed(&mut self, group: Group, word: Word) {
        let entry = Entry { steps: word.len(), word: word.into(), is_lead: true };
        self.groups.get_or_default(group).kept.push(entry);
    }

    pub fn groups(&self) -> impl Iterator<Item = Group> {
        self.groups.keys().copied()
    }

    pub fn feature_count(&self, group: Group) -> usize {
        self.groups.get(&group).map_or(0, |entries| entries.seen.len())
    }

    pub fn sequences_of(&self, group: Group) -> impl Iterator<Item = &[Symbol]> {
        self.groups.get(&group).into_iter().flat_map(|it| &it.kept).map(Entry::sequence)
    }

    pub fn sequences(&self) -> impl Iterator<Item = &[Symbol]> {
        self.groups.values().flat_map(|it| &it.kept).map(Entry::sequence)
    }

    /// A random sequence of a random group, or the empty sequence if none is kept.
    pub fn pick(&self, random: &mut Random) -> Word {
        let groups = self.groups.values().filter(|it| !it.kept.is_empty()).collect_vec();
        let entry = random.pick(&groups).and_then(|entries| random.pick(&entries.kept));
        entry.map_or(Word::new(), |entry| entry.sequence().to_vec())
    }

    pub fn has_leads(&self) -> bool {
        self.groups.values().flat_map(|it| &it.kept).any(|entry| entry.is_lead)
    }

    /// Takes every lead that has not been taken yet.
    pub fn take_leads(&mut self) -> Vec<Word> {
        let entries = self.groups.values_mut().flat_map(|it| &mut it.kept);
        let take = |it: &mut Entry| std::mem::take(&mut it.is_lead).then(|| it.sequence().to_vec());
        let mut leads: Vec<Word> = entries.filter_map(take).collect_vec();
        leads.order();
        leads.dedup();
        leads
    }

    /// Takes the shortest lead of the group that has had the fewest turns, and fewer than `most_turns`.
    pub fn next_lead(&mut self, most_turns: usize) -> Option<Word> {
        loop {
            let is_open =
                |it: &&mut Entries| it.turns < most_turns && it.kept.iter().any(|it| it.is_lead);
            let entries = self.groups.values_mut().filter(is_open).min_by_key(|it| it.turns)?;
            let entry =
                entries.kept.iter_mut().filter(|it| it.is_lead).min_by_key(|it| it.steps)?;
            entry.is_lead = false;
            let lead = entry.sequence().to_vec();
            if self.followed.insert(lead.clone()) {
                entries.turns += 1;
                return Some(lead);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds a feature that `steps` repeats of `action` show.
    fn add(corpus: &mut Corpus, group: Group, feature: u64, action: u32, steps: usize) -> bool {
        let word = Rc::from(vec![Symbol(action); steps + 1]);
        corpus.add(&word, Sighting { group, feature, steps, interest: Interest::Lead })
    }

    #[test]
    fn a_feature_is_new_once_and_keeps_its_shortest_sequence() {
        let mut corpus = Corpus::default();
        let news = [5, 2, 3].map(|steps| add(&mut corpus, Group::Reply, 7, 0, steps));
        assert_eq!(news, [true, false, false]);
        assert_eq!(corpus.take_leads(), [vec![Symbol(0); 2]]);
        add(&mut corpus, Group::Reply, 7, 0, 1);
        assert!(!corpus.has_leads());
        assert_eq!(corpus.pick(&mut Random::new(0)), [Symbol(0)]);
    }

    #[test]
    fn a_group_that_keeps_growing_does_not_starve_another() {
        let mut corpus = Corpus::default();
        for count in 1..100 {
            add(&mut corpus, Group::Number(Field(0)), count as u64, 0, count);
        }
        add(&mut corpus, Group::Number(Field(1)), 0, 1, 50);
        let leads = std::iter::from_fn(|| corpus.next_lead(3));
        assert_eq!(Vec::from_iter(leads.map(|lead| lead.len())), [1, 50, 2, 3]);
    }
}
