//! Makes the pins of a new snapshot, or brings those of an old one up to date.
//!
//! An update keeps the old sequences and takes today's answers to them. So the lines of a kind change only if its
//! answers have.

mod masks;
mod secrets;

use super::digest::Digest;
use super::examples::{self, Answered, Candidate};
use super::sets::{FirstDigest, WalkSet, hashes};
use super::{Example, Pins, Sequence, answer, hashed, resets, seek_two_answers, successes};
use crate::collections::{CollectVec, Order, SortedMap, SortedSet};
use crate::exec::{Executor, Stop};
use crate::explore::{Effort, vary_deep_calls};
use crate::model::{Form, Machine, Reply};
use crate::options::Randomness;
use crate::report::Difference;
use crate::snapshot::Snapshot;
use crate::system::Variation;
use crate::values::{MaskLearner, NamedSequence, kind_of};
use masks::{has_more_places, updated};
use secrets::{restore_constants, unchecked_for_secrets};

/// Up to this many walks are first run to choose examples from.
const MOST_EXAMPLE_WALKS: usize = 128;
const FEWEST_WALKS: usize = 8;
/// An added kind gets this part of the walks that a file begins with.
const SHARE_OF_ADDED_WALKS: usize = 8;
/// Each sequence is rerun under this many variations.
const VARIATIONS: u32 = 2;
/// More variations are used where a few may agree by chance: on the order of a static set, or on a random outcome.
const MORE_VARIATIONS: u32 = 6;
/// An example that shows a new change keeps the words of so many earlier ones.
const MOST_EARLIER_CHANGES: usize = 3;
/// A set grows until its walks take each transition of the automaton, up to this many.
const MOST_TRANSITIONS: usize = 2_048;

/// What a run has found that a snapshot should pin.
pub struct Findings<'f> {
    /// The run's model, if it closed.
    pub closed: Option<&'f Machine>,
    /// The sequences that reach the code.
    pub corpus: &'f [Sequence],
    /// Each gets an example, so that the file's diff shows it.
    pub changes: &'f [Difference],
}

/// The replies to some sequences, and for each whether they differ from run to run in a way that no mask covers.
struct Runs {
    sequences: Vec<Sequence>,
    replies: Vec<Vec<Reply>>,
    is_unsteady: Vec<bool>,
}

/// One recording under way.
struct Recorder<'r, 'o> {
    executor: &'r mut Executor<'o>,
    learner: MaskLearner,
    pins: Pins,
    /// The kinds that have no pins yet.
    new: SortedSet<String>,
    /// The random numbers decide how some walks go.
    is_by_chance: bool,
}

impl Pins {
    /// For `snapshot`, which has all but its pins. `old` is the file that it replaces, and `is_update` says that its
    /// pins can be kept. `None` if pins would say no more than the automaton does.
    pub(crate) fn record(
        executor: &mut Executor,
        snapshot: &mut Snapshot,
        old: Option<&Snapshot>,
        is_update: bool,
        findings: &Findings,
    ) -> Result<Option<Self>, Stop> {
        let has_values = executor.may_give_values();
        if snapshot.automaton.is_some()
            && !has_values
            && executor.options.random != Randomness::Seeded
        {
            return Ok(None);
        }
        executor.announce(
            "recording answers for the snapshot",
            Effort::of(executor.options).pinned_walks,
        );
        let old_pins = old.and_then(|it| it.pins.as_ref());
        let kept = old_pins.filter(|_| is_update);
        let is_new = |name: &String| kept.and(old).is_none_or(|old| !old.actions.has_kind(name));
        let new = snapshot.actions.0.iter().map(|it| it.name.clone()).filter(is_new).collect();
        let pins = kept.cloned().unwrap_or(Self { has_values, ..Self::default() });
        let mut recorder =
            Recorder { executor, learner: MaskLearner::default(), pins, new, is_by_chance: false };
        if !recorder.new.is_empty() {
            let earlier = old_pins.filter(|_| !is_update).map_or(&[][..], |it| &it.examples);
            if !recorder.add_starts(snapshot, findings, earlier)?
                && kept.is_none()
                && snapshot.automaton.is_some()
            {
                return Ok(None);
            }
        }
        recorder.add_examples(snapshot, findings);
        recorder.add_sets(snapshot);
        recorder.take_answers(snapshot, kept, findings.changes).map(Some)
    }
}

impl Runs {
    fn answered(&self, form: Form) -> impl Iterator<Item = Answered<'_>> {
        self.steady().map(move |(names, replies)| (NamedSequence(form, names), &replies[..]))
    }

    fn append(&mut self, Self { sequences, replies, is_unsteady }: Self) {
        self.sequences.extend(sequences);
        self.replies.extend(replies);
        self.is_unsteady.extend(is_unsteady);
    }

    fn steady(&self) -> impl Iterator<Item = (&Sequence, &Vec<Reply>)> {
        self.sequences
            .iter()
            .zip(&self.replies)
            .zip(&self.is_unsteady)
            .filter(|it| !it.1)
            .map(|it| it.0)
    }
}

impl Recorder<'_, '_> {
    fn run(&mut self, sequences: Vec<Sequence>, variations: u32) -> Result<Runs, Stop> {
        let replies = answer(self.executor, &sequences)?;
        let variations = Variation::series(variations, self.executor.options);
        let is_unsteady =
            self.executor.learn_masks(&mut self.learner, &variations, &sequences, &replies)?;
        let varying = sequences.iter().zip(&is_unsteady).filter(|it| *it.1);
        seek_two_answers(self.executor, varying.map(|it| it.0))?;
        self.pins.masks.clone_from(&self.learner.masks);
        Ok(Runs { sequences, replies, is_unsteady })
    }

    /// So many walks, or fewer if their values are very large.
    fn affordable(&self, walks: usize) -> usize {
        walks.min(FEWEST_WALKS.max(walks / self.executor.statistics.weight_of_values()))
    }

    fn can_run(&self, actions: &Sequence) -> bool {
        actions.len() <= self.executor.max_len()
            && actions.iter().all(|it| self.executor.has_action(it))
    }

    /// Chooses the examples of the new kinds, from which walks start too. `earlier` are those of a file that is
    /// written anew. False if no reply says more than its outcome and its output.
    fn add_starts(
        &mut self,
        snapshot: &mut Snapshot,
        findings: &Findings,
        earlier: &[Example],
    ) -> Result<bool, Stop> {
        // The search for new code may have been the first to get to the end of a workflow.
        let effort = Effort::of(self.executor.options);
        vary_deep_calls(self.executor, effort)?;
        let (executor, form) = (&*self.executor, snapshot.form);
        let mut deep = findings.closed.map_or(Vec::new(), |it| examples::to_states(executor, it));
        deep.extend(
            examples::to_rare_calls(executor).into_iter().chain(findings.corpus.iter().cloned()),
        );
        deep.retain(|it| self.can_run(it));
        let rare = examples::explored(executor);
        if executor.drawn.is_some() {
            resets::mark(self.executor, snapshot, &self.new)?;
            successes::favour(self.executor, snapshot, &self.new, &[&deep[..], &rare].concat())?;
        }
        let count = self.affordable(effort.pinned_walks.min(MOST_EXAMPLE_WALKS));
        let common =
            self.run(snapshot.actions.walks(Vec::new(), snapshot.depth).walks(count), VARIATIONS)?;
        let (rare, deep) = (self.run(rare, VARIATIONS)?, self.run(deep, VARIATIONS)?);
        self.is_by_chance = common.is_unsteady.contains(&true);
        let (pins, owners) = (&self.pins, snapshot.actions.owners());
        let is_new =
            |actions: &Sequence| owners.of_last(actions).is_some_and(|it| self.new.contains(it));
        let whole = |runs: &Runs| {
            let candidate = |(names, it): (&Sequence, &Vec<_>)| {
                Some((names.clone(), pins.last_reply(NamedSequence(form, names), it)?))
            };
            Vec::<Candidate>::from_iter(runs.steady().filter_map(candidate))
        };
        let steps =
            common.steady().flat_map(|(names, it)| pins.candidates(NamedSequence(form, names), it));
        let mut chosen = examples::choose(steps.collect_vec(), whole(&rare));
        chosen.retain(|it| is_new(&it.0));
        pins.shorten(self.executor, &mut chosen, examples::LONGEST)?;
        // An error that comes halfway through a deep sequence may mark a state of its own, as a lockout does.
        let mut errors = pins.unshown_refusals(deep.answered(form), deep.answered(form));
        let is_chosen = |error: &Candidate| {
            let owner = owners.of_last(&error.0);
            chosen.iter().any(|it| it.1 == error.1 && owners.of_last(&it.0) == owner)
        };
        errors.retain(|it| is_new(&it.0) && !is_chosen(it));
        pins.shorten(self.executor, &mut errors, examples::LONGEST_REFUSAL)?;
        let chosen = SortedMap::from_iter(chosen.into_iter().chain(errors).chain(whole(&deep)));
        let example =
            |(actions, reply): (&Sequence, &Reply)| Example::new(actions.clone(), !reply.ends());
        let mut added = chosen.iter().filter(|it| is_new(it.0)).map(example).collect_vec();
        // So that the diff of a file which is written anew shows the changes of its short examples.
        let is_kept = |it: &&Example| {
            it.actions.len() <= 3
                && !it.is_exact
                && !chosen.contains_key(&it.actions)
                && self.can_run(&it.actions)
        };
        added.extend(earlier.iter().filter(is_kept).map(|it| Example {
            is_start: false,
            changes: Vec::new(),
            ..it.clone()
        }));
        // A new limit may end an example that the file shows already.
        for example in added {
            match self.pins.examples.iter_mut().find(|it| it.actions == example.actions) {
                Some(shown) => shown.is_start |= example.is_start && !shown.is_exact,
                None => self.pins.examples.push(example),
            }
        }
        let says_more = |runs: &Runs| {
            runs.is_unsteady.contains(&true)
                || runs.replies.iter().flatten().any(|it| it.telling_value().is_some())
        };
        Ok([common, rare, deep].iter().any(says_more))
    }

    /// Adds the sequences of the corpus and of the changes, and puts all in the order of the file.
    fn add_examples(&mut self, snapshot: &Snapshot, findings: &Findings) {
        let owners = snapshot.actions.owners();
        let changes = findings.changes.iter().filter(|it| it.among.is_none()).map(|it| &it.actions);
        for actions in findings.corpus.iter().chain(changes) {
            if self.can_run(actions) && self.pins.examples.iter().all(|it| it.actions != *actions) {
                self.pins.examples.push(Example::new(actions.clone(), false));
            }
        }
        let mut examples = std::mem::take(&mut self.pins.examples);
        examples.retain(|it| owners.of_last(&it.actions).is_some() && self.can_run(&it.actions));
        examples.order_by_key(|it| (owners.of_last(&it.actions), examples::place(&it.actions)));
        self.pins.examples = examples;
    }

    /// Adds the first set of walks if there is none, and one for each new kind that the first set leaves out.
    fn add_sets(&mut self, snapshot: &Snapshot) {
        let count = self.affordable(Effort::of(self.executor.options).pinned_walks);
        let unknown = FirstDigest { stamp: 0, digest: Digest::of(&[], 1) };
        let added = |owner: &String| {
            let others =
                snapshot.actions.0.iter().map(|it| it.name.clone()).filter(|it| it != owner);
            let first_digests = others.map(|it| (it, unknown.clone())).collect();
            WalkSet {
                owner: Some(owner.clone()),
                count: count.div_ceil(SHARE_OF_ADDED_WALKS),
                first_digests,
                ..WalkSet::default()
            }
        };
        let first = self.pins.sets.is_empty().then(|| WalkSet { count, ..WalkSet::default() });
        let kinds =
            snapshot.actions.0.iter().filter(|it| it.is_added && self.new.contains(&it.name));
        let mut sets = first.into_iter().chain(kinds.map(|it| added(&it.name))).collect_vec();
        for set in &mut sets {
            let generator = set.generator(snapshot, &self.pins);
            set.count =
                generator.count(set.count).max(2 * generator.transitions().min(MOST_TRANSITIONS));
            set.count += generator.follow_ups().len();
        }
        self.pins.sets.extend(sets);
        self.pins.sets.order_by(|a, b| a.owner.cmp(&b.owner));
    }

    /// Runs all the sequences, and pins their replies. `kept` are the pins that are updated.
    fn take_answers(
        mut self,
        snapshot: &Snapshot,
        kept: Option<&Pins>,
        changes: &[Difference],
    ) -> Result<Pins, Stop> {
        let shown = self.pins.examples.iter().map(|it| it.actions.clone()).collect_vec();
        let mut runs = vec![self.run(shown, MORE_VARIATIONS)?];
        let variations = if self.is_by_chance || self.pins.has_unsteady_walks() {
            MORE_VARIATIONS
        } else {
            VARIATIONS
        };
        for set in self.pins.sets.clone() {
            runs.push(self.run(set.walks(snapshot, &self.pins), variations)?);
        }
        self.add_refusals(snapshot, &mut runs)?;
        let settled = kept.map(|it| self.settle(&it.masks, &runs)).transpose()?.unwrap_or_default();
        let (form, owners) = (snapshot.form, snapshot.actions.owners());
        let changed =
            SortedSet::from_iter(changes.iter().filter_map(|it| owners.of_last(&it.actions)));
        let (new, learned) = (self.new.clone(), self.pins.masks.clone());
        // Which parts an experiment sees to move is in part a matter of chance. So a kind keeps its old masks unless
        // it is new, has changed, or needs other masks now.
        let is_anew = |action: &str| {
            let kind = kind_of(action);
            owners.of(action).is_some_and(|it| changed.contains(it) || new.contains(it))
                || settled.contains(&*kind)
                || kept.is_some_and(|it| has_more_places(&learned, &it.masks, &kind))
        };
        if let Some(kept) = kept {
            self.pins.masks = updated(&learned, &kept.masks, &is_anew);
        }
        self.choose_exact_examples(&is_anew, &mut runs, changes)?;
        restore_constants(self.executor, &mut runs)?;
        let may_hold_secret = unchecked_for_secrets(self.executor, &runs[0])?;
        let (unmasked, mut pins) = (self.pins.unmasked(), self.pins);
        let mut examples = std::mem::take(&mut pins.examples);
        for (nth, example) in examples.iter_mut().enumerate() {
            let named = NamedSequence(form, &example.actions);
            let reply = if example.is_exact { &unmasked } else { &pins }
                .last_reply(named, &runs[0].replies[nth]);
            example.reply = reply.filter(|_| !runs[0].is_unsteady[nth]);
            if may_hold_secret[nth] {
                example.reply = example.reply.as_ref().map(hashed);
                continue;
            }
            // A pull request may take several runs of `accept`, and its diff must show the changes of each.
            let own =
                changes.iter().filter(|it| it.actions == example.actions && it.among.is_none());
            if own.clone().next().is_some() {
                example.changes.drain(..example.changes.len().saturating_sub(MOST_EARLIER_CHANGES));
            }
            example.changes.extend(own.map(Difference::describe_values));
        }
        examples.retain(|it| it.is_start || it.reply.is_some());
        examples.order_by_key(|it| (owners.of_last(&it.actions), examples::place(&it.actions)));
        pins.examples = examples;
        pins.take_digests(snapshot, &runs[1..], &new);
        Ok(pins)
    }

    /// Adds examples of the new kinds' refusals that only walks have shown. `runs` are those of the examples, which
    /// gain the new ones, and then those of each set.
    fn add_refusals(&mut self, snapshot: &Snapshot, runs: &mut [Runs]) -> Result<(), Stop> {
        let (owners, form) = (snapshot.actions.owners(), snapshot.form);
        let walks = runs[1..].iter().flat_map(|it| it.answered(form));
        let mut added = self.pins.unshown_refusals(runs[0].answered(form), walks);
        added.retain(|it| owners.of_last(&it.0).is_some_and(|it| self.new.contains(it)));
        self.pins.shorten(self.executor, &mut added, examples::LONGEST_REFUSAL)?;
        added.retain(|it| !runs[0].sequences.contains(&it.0));
        if !added.is_empty() {
            let more = self.run(added.into_iter().map(|it| it.0).collect_vec(), MORE_VARIATIONS)?;
            self.pins
                .examples
                .extend(more.sequences.iter().map(|it| Example::new(it.clone(), false)));
            runs[0].append(more);
        }
        Ok(())
    }
}

impl Pins {
    /// `runs` are by set. A kind whose digests all still hold keeps them where they stand.
    fn take_digests(&mut self, snapshot: &Snapshot, runs: &[Runs], new: &SortedSet<String>) {
        let (form, mut today) = (snapshot.form, Vec::new());
        for (nth, Runs { sequences, replies, is_unsteady }) in runs.iter().enumerate() {
            self.sets[nth].unsteady.extend((0..sequences.len()).filter(|&it| is_unsteady[it]));
            let set = &self.sets[nth];
            let pinned = sequences
                .iter()
                .zip(replies)
                .map(|(names, it)| self.pinned(NamedSequence(form, names), it));
            let (pinned, steps) =
                (pinned.collect_vec(), set.steps(form, &snapshot.actions, sequences, 0));
            let digest = |(kind, steps): (&str, Vec<_>)| {
                let is_own = set.owner.as_ref().is_none_or(|it| it == kind);
                (
                    kind.to_owned(),
                    Digest::of(&hashes(form, &steps, &pinned), if is_own { usize::MAX } else { 1 }),
                )
            };
            today.push(SortedMap::from_iter(steps.into_iter().map(digest)));
        }
        let is_new = |set: &WalkSet| set.owner.as_ref().is_some_and(|it| new.contains(it));
        let mut rewritten = new.clone();
        for (set, digests) in self.sets.iter().zip(&today).filter(|it| !is_new(it.0)) {
            let differing = digests.iter().filter(|(kind, it)| self.digest(set, kind) != Some(it));
            rewritten.extend(differing.map(|it| it.0.clone()));
        }
        for (set, digests) in self.sets.iter_mut().zip(&today) {
            set.digests.retain_keys(|kind| !rewritten.contains(kind));
            set.digests.extend(digests.clone().into_iter().filter(|it| rewritten.contains(&it.0)));
        }
        let stamps = SortedMap::from_iter(
            snapshot.actions.0.iter().map(|it| (&it.name, self.stamp(&it.name))),
        );
        for (set, digests) in self.sets.iter_mut().zip(&today).filter(|it| is_new(it.0)) {
            for (kind, first) in set.first_digests.iter_mut() {
                first.stamp = stamps[kind];
                digests.get(kind).into_iter().for_each(|it| first.digest.clone_from(it));
            }
        }
    }
}
