//! Another system that must answer each sequence as ours does: a reference, or another revision.

use super::{Executed, Executor, Fault, FaultKind};
use crate::Error;
use crate::collections::{CollectVec, SortedSet};
use crate::model::{Case, Reply, Word};
use crate::options::Randomness;
use crate::panics::Origin;
use crate::system::{Answers, Transcript, Trouble, Variation, experiment};
use crate::text::stable_hash;
use crate::values::{Change, MaskLearner, Masks, NamedSequence, Rerun};
use rustc_hash::FxHashMap;

/// A difference is believed after this many reruns, under each of as many variations.
const RERUNS: u32 = 12;
/// Once one change is sure, the verdict no longer rests on the others.
const FURTHER_VARIATIONS: u32 = 2;
/// So many times in a run, a difference that a mask covers is looked into all the same.
const MOST_DOUBTS: usize = 16;

/// The system that ours is compared with, and what the comparison has left out.
pub struct Reference {
    system: Box<dyn Answers>,
    /// It is another revision, so a value that only one side gives is a difference too.
    is_remote: bool,
    /// That revision has a driver of its own, which may lack an action.
    has_own_driver: bool,
    /// How many sequences were compared.
    pub sequences: usize,
    /// What was seen to move, as values were compared.
    learner: MaskLearner,
    /// Kinds for which only one side gave a value or an output.
    uncompared: SortedSet<String>,
    /// Kinds whose outcome the random numbers decide. A difference at one only ends the comparison.
    random: SortedSet<String>,
    /// It has hung or crashed. That would take as long each time, so the comparison ends.
    pub(super) has_failed: bool,
    /// How often each pair of values has differed only under a mask, by its hash.
    masked_pairs: FxHashMap<u64, usize>,
    doubts: usize,
}

impl Reference {
    pub fn new(system: impl Answers + 'static) -> Self {
        Self {
            system: Box::new(system),
            is_remote: false,
            has_own_driver: false,
            sequences: 0,
            learner: MaskLearner::default(),
            uncompared: SortedSet::new(),
            random: SortedSet::new(),
            has_failed: false,
            masked_pairs: FxHashMap::default(),
            doubts: 0,
        }
    }

    pub fn remote(system: impl Answers + 'static) -> Self {
        Self { is_remote: true, ..Self::new(system) }
    }

    /// The revision that wrote a snapshot, which has these `masks`.
    pub fn author(system: impl Answers + 'static, masks: Masks) -> Self {
        let mut author = Self { has_own_driver: true, ..Self::remote(system) };
        author.learner.masks = masks;
        author
    }

    /// What reports say of the parts that were not compared.
    pub fn notes(&self) -> Vec<String> {
        let note = |kinds: &SortedSet<String>, start: &str| {
            (!kinds.is_empty())
                .then(|| format!("{start}: {}", crate::text::list(&kinds.collect_vec(), 6)))
        };
        let notes = [
            self.learner.masks.describe(),
            note(
                &self.uncompared,
                "only outcomes were compared where just one of the driver and the reference gave a value",
            ),
            note(
                &self.random,
                "a sequence was compared only up to a step whose outcome the random numbers decide",
            ),
        ];
        notes.into_iter().flatten().collect_vec()
    }

    fn agrees(&mut self, kind: &str, ours: &Reply, theirs: &Reply) -> bool {
        let mut is_alike = |texts: [Option<&str>; 2]| match texts {
            [a, b] if a == b => true,
            [a, b] if self.is_remote || (a.is_some() && b.is_some()) => false,
            _ => {
                self.uncompared.insert(kind.to_owned());
                true
            }
        };
        (ours.outcome(), ours.ends()) == (theirs.outcome(), theirs.ends())
            && is_alike([ours, theirs].map(Reply::output))
            && is_alike([ours, theirs].map(Reply::telling_value))
    }

    fn masked(&self, asked: NamedSequence, sides: [&[Reply]; 2]) -> [Vec<Reply>; 2] {
        sides.map(|replies| self.learner.masks.apply(asked, replies))
    }

    /// The places of the replies that differ. Against a reference only the first counts. Against another revision
    /// all do, so that a new wording hides nothing, up to the first step that goes another way.
    fn differences(
        &mut self,
        asked: NamedSequence,
        ours: &[Reply],
        theirs: &Transcript,
    ) -> Vec<usize> {
        let lacks_action =
            self.has_own_driver && matches!(theirs.trouble, Some(Trouble::NoSuchAction(_)));
        if ours == theirs.replies && theirs.trouble.is_none() || lacks_action {
            return Vec::new();
        }
        let [ours, others] = self.masked(asked, [ours, &theirs.replies]);
        let other = |nth: usize| others.get(nth).filter(|&it| *it != asked.0.panicked());
        let mut places = match theirs.trouble {
            Some(Trouble::Hang(steps)) => vec![steps.min(ours.len()).saturating_sub(1)],
            Some(Trouble::Crash) => vec![ours.len().saturating_sub(1)],
            _ => {
                let way = |reply: &Reply| (reply.outcome(), reply.ends());
                let parting =
                    (0..ours.len()).find(|&nth| other(nth).map(way) != Some(way(&ours[nth])));
                // Where we ended the sequence, so has a reference that agrees.
                let has_trouble = theirs.trouble.is_some() && !ours.last().is_some_and(Reply::ends);
                let differs =
                    |&nth: &usize| !self.agrees(&asked.kind(nth), &ours[nth], &others[nth]);
                let before = (0..parting.unwrap_or(ours.len())).filter(differs).collect_vec();
                [before, parting.or(has_trouble.then_some(ours.len())).collect_vec()].concat()
            }
        };
        let is_random = |&nth: &usize| self.random.contains(&*asked.kind(nth));
        places.truncate(places.iter().position(is_random).unwrap_or(usize::MAX));
        places.truncate(if self.is_remote { usize::MAX } else { 1 });
        places
    }

    /// What is wrong at each of `places`, with that place.
    fn faults(
        &self,
        asked: NamedSequence,
        ours: &[Reply],
        theirs: &Transcript,
        places: &[usize],
    ) -> Vec<(usize, FaultKind)> {
        let [own, others] =
            places.first().map(|_| self.masked(asked, [ours, &theirs.replies])).unwrap_or_default();
        let (mut faults, mut keys) = (Vec::new(), SortedSet::new());
        for &nth in places {
            let (now, was) = (own.get(nth), others.get(nth));
            let has_reply = was.is_some_and(|it| *it != asked.0.panicked());
            let trouble =
                theirs.trouble.as_ref().filter(|_| !has_reply).map(|it| it.describe().to_owned());
            let words = || Reply::describe_pair(now, was);
            if !self.is_remote {
                let (ours, theirs) = words();
                return vec![(nth, FaultKind::Differs { ours, theirs: trouble.unwrap_or(theirs) })];
            }
            let changes = match trouble {
                Some(trouble) => {
                    vec![Change::of_outcome(&asked.kind(nth), [None, now], [trouble, words().0])]
                }
                None => Change::between(&asked.kind(nth), was, now),
            };
            let new = changes.into_iter().filter(|it| keys.insert(it.key.clone()));
            faults.extend(new.map(|it| (nth, FaultKind::Changed(Box::new(it)))));
        }
        faults
    }

    /// Whether two values that differ only under a mask have differed in just that way before. A
    /// place that holds a time in one state may hold a constant in another, and that one counts.
    fn doubts_a_mask(&mut self, ours: &[Reply], theirs: &[Reply]) -> bool {
        const SUSPICIOUS_REPEATS: usize = 3;
        let mut is_doubted = false;
        for (ours, theirs) in ours.iter().zip(theirs).filter(|_| self.doubts < MOST_DOUBTS) {
            if let Some((a, b)) = ours.value().zip(theirs.value()).filter(|(a, b)| a != b) {
                let count = self
                    .masked_pairs
                    .entry(stable_hash(a) ^ stable_hash(b).rotate_left(1))
                    .or_default();
                *count += 1;
                is_doubted |= *count == SUSPICIOUS_REPEATS;
            }
        }
        self.doubts += usize::from(is_doubted);
        is_doubted
    }
}

/// Those of many reruns of a sequence that differ from its `first` replies.
fn reruns(
    system: &mut dyn Answers,
    variations: &[Variation],
    names: &[String],
    first: &[Reply],
) -> Result<Vec<Rerun>, Error> {
    let count = RERUNS as usize;
    let all =
        experiment(system, variations, &vec![names.to_vec(); count], &vec![first.to_vec(); count]);
    system.restart(Variation::None);
    Ok(all?.into_iter().flatten().collect_vec())
}

impl Executor<'_> {
    /// The replies in `case`, with their values if it has any.
    pub fn replies(&self, case: &Case) -> Vec<Reply> {
        let reply = |(nth, &label)| {
            Some(self.vocabulary.reply(label)?.with_value(case.values.get(nth).cloned().flatten()))
        };
        case.answer.iter().enumerate().filter_map(reply).collect_vec()
    }

    /// Adds a fault to each of `all` that the reference answers otherwise.
    pub(super) fn consult_reference(&mut self, all: &mut [Executed]) -> Result<(), Error> {
        let Some(mut reference) = self.reference.take() else { return Ok(()) };
        let consulted = self.consult(&mut reference, all);
        self.reference = Some(reference);
        consulted
    }

    fn consult(&mut self, reference: &mut Reference, all: &mut [Executed]) -> Result<(), Error> {
        let mut all = all.iter_mut().filter(|it| !it.has_fatal_fault()).collect_vec();
        let sequences = all.iter().map(|it| self.vocabulary.names(&it.case.word)).collect_vec();
        let mut done = 0;
        while done < all.len() {
            for theirs in reference.system.transcribe(&sequences[done..])? {
                reference.sequences += 1;
                let has_failed = matches!(theirs.trouble, Some(Trouble::Hang(_) | Trouble::Crash));
                self.statistics.hangs +=
                    usize::from(matches!(theirs.trouble, Some(Trouble::Hang(_))));
                let faults = self.compare(reference, all[done], &sequences[done], theirs)?;
                // It is noted at once, so that the next one like it is not rerun.
                faults.iter().for_each(|fault| self.note_fault(fault, false));
                all[done].faults.extend(faults);
                done += 1;
                if has_failed {
                    reference.has_failed = true;
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// The differences that are left once what moves in an experiment is masked.
    ///
    /// Against another revision, only what moved there is masked: a value that was steady, and now
    /// moves, has changed.
    fn confirm(
        &mut self,
        reference: &mut Reference,
        asked: NamedSequence,
        ours: &[Reply],
        theirs: &Transcript,
    ) -> Result<Vec<usize>, Error> {
        let count = if self.faults.changes().is_empty() { RERUNS } else { FURTHER_VARIATIONS };
        let variations = Variation::series(count, self.options);
        let others = reruns(&mut *reference.system, &variations, asked.1, &theirs.replies)?;
        let own = reruns(&mut self.replica, &variations, asked.1, ours)?;
        let runs = [(asked, &theirs.replies[..], &others[..]), (asked, ours, &own[..])];
        let runs = &runs[..if reference.is_remote { 1 } else { 2 }];
        reference.learner.learn(runs);
        let mut places = reference.differences(asked, ours, theirs);
        let mut random_steps: Vec<usize> = Vec::new();
        for (_, first, reruns) in runs {
            let diverging = reruns.iter().filter(|it| it.shows_random_outcome(first));
            random_steps.extend(diverging.map(|it| it.alike(first)));
        }
        if let Some(&nth) = places.iter().find(|nth| random_steps.contains(nth)) {
            reference.random.insert(asked.kind(nth).into_owned());
        }
        // After a random outcome, few reruns get as far as the difference, so nothing is known of it.
        places.retain(|nth| random_steps.iter().all(|step| step > nth));
        // Where the date can't be varied, a second may have ended between our run and theirs.
        if own.len() == variations.len() * RERUNS as usize {
            places.retain(|nth| {
                own.iter().any(|it| reference.differences(asked, &it.replies, theirs).contains(nth))
            });
        }
        Ok(places)
    }

    fn compare(
        &mut self,
        reference: &mut Reference,
        executed: &Executed,
        names: &[String],
        mut theirs: Transcript,
    ) -> Result<Vec<Fault>, Error> {
        let (asked, mut ours) = (NamedSequence(self.form(), names), self.replies(&executed.case));
        let panics = || executed.faults.iter().filter_map(|it| it.kind.panic());
        // Our own panic is a fault already, so only the steps before it are compared.
        if panics().any(|it| matches!(it.origin, Origin::Step | Origin::Thread)) {
            ours.pop_if(|last| *last == self.form().panicked());
            theirs.trouble.take_if(|it| {
                matches!(it, Trouble::Panic(_)) && theirs.replies.len() >= ours.len()
            });
            theirs.replies.truncate(ours.len());
        }
        let fault = |(nth, kind)| Fault {
            word: Word::from(&executed.case.word[..asked.steps_to(nth)]),
            kind,
        };
        let places = reference.differences(asked, &ours, &theirs);
        let mut found = reference.faults(asked, &ours, &theirs, &places);
        let may_be_chance = |it: &(usize, FaultKind)| {
            self.faults.get(&self.faults.cause(&fault(it.clone()), &self.vocabulary)).is_none()
                && ours.get(it.0).zip(theirs.replies.get(it.0)).is_some_and(|(a, b)| {
                    a.outcome() == b.outcome() || self.options.random == Randomness::Seeded
                })
        };
        if found.iter().any(may_be_chance)
            || found.is_empty() && reference.doubts_a_mask(&ours, &theirs.replies)
        {
            let places = self.confirm(reference, asked, &ours, &theirs)?;
            found = reference.faults(asked, &ours, &theirs, &places);
        }
        Ok(found.into_iter().map(fault).collect_vec())
    }
}
