//! Chooses the sequences that a snapshot shows in full.

use super::{Pins, Sequence, answer};
use crate::collections::{CollectVec, Order, SortedMap, SortedSet};
use crate::exec::{Drawn, Executor, Stop};
use crate::explore::shrink::shorten_way;
use crate::model::{Form, Machine, Outcome, Paths, Reply, variant_of};
use crate::values::{NamedSequence, reason};

const MOST_EXAMPLES: usize = 200;
const MOST_OF_A_GROUP: usize = 6;
const MOST_GROWING: usize = 3;
/// A group gets no further example once its values have this many letters.
const MOST_LETTERS_OF_A_GROUP: usize = 600;
const MOST_STATES: usize = 100;
/// Only the first example of a group may be longer.
pub(super) const LONGEST: usize = 12;
/// A refusal that only a longer sequence shows gets no example.
pub(super) const LONGEST_REFUSAL: usize = 60;
/// How many executions may go into making an example of [`LONGEST`] steps shorter.
const MOST_TRIES: usize = 40;
/// A longer way to a rare outcome is of no use, even as the start of a walk.
const LONGEST_RARE: usize = 300;

/// A sequence and its last reply.
pub(super) type Candidate = (Sequence, Reply);

/// A sequence, and the replies to it.
pub(super) type Answered<'w> = (NamedSequence<'w>, &'w [Reply]);

/// A kind of action and an outcome. Each group gets a few examples.
type Group = (String, Outcome);

fn kind(actions: &[String]) -> String {
    NamedSequence(Form::Steps, actions).kind(actions.len().saturating_sub(1)).into_owned()
}

fn group((actions, reply): &Candidate) -> Group {
    (kind(actions), reply.outcome())
}

/// The shortest way that the run found to each outcome of each kind. Random walks miss those that
/// lie deep in a protocol.
pub(super) fn explored(executor: &Executor) -> Vec<Sequence> {
    let ways = executor.shortest_ways(LONGEST_RARE);
    ways.iter().map(|(_, way)| executor.vocabulary.names(way)).collect_vec()
}

/// The ways to the calls that random walks seldom get right. Those of one step are met anyway.
pub(super) fn to_rare_calls(executor: &Executor) -> Vec<Sequence> {
    let Some(Drawn { shape, rare_calls, varied_calls, .. }) = &executor.drawn else {
        return Vec::new();
    };
    let deep = rare_calls.iter().chain(varied_calls).filter(|walk| walk.len() > 1);
    deep.map(|walk| walk.iter().map(|action| shape.short_name(action)).collect_vec()).collect_vec()
}

/// The way to each state of a model.
pub(super) fn to_states(executor: &Executor, machine: &Machine) -> Vec<Sequence> {
    let ways = Paths::access_sequences(machine).into_iter().skip(1);
    let stride = machine.state_count().div_ceil(MOST_STATES);
    ways.rev().step_by(stride).map(|way| executor.vocabulary.names(&way)).collect_vec()
}

impl Pins {
    /// The last reply of a sequence. `None` if the sequence ended before its last step.
    pub(super) fn last_reply(&self, sequence: NamedSequence, replies: &[Reply]) -> Option<Reply> {
        replies.len().checked_sub(1).filter(|&nth| sequence.steps_to(nth) == sequence.1.len())?;
        Some(self.cut(self.masked(sequence, replies).pop()?))
    }

    /// Deletes from each example of up to `longest` steps those that its reply does not need. That can't be done once the reply has changed.
    pub(super) fn shorten(
        &self,
        executor: &mut Executor,
        examples: &mut [Candidate],
        longest: usize,
    ) -> Result<(), Stop> {
        for (actions, reply) in examples.iter_mut().filter(|it| (2..=longest).contains(&it.0.len()))
        {
            *actions = shorten_way(actions, MOST_TRIES * longest / LONGEST, |shorter| {
                let answers = answer(executor, std::slice::from_ref(&shorter))?;
                let got = self.last_reply(NamedSequence(executor.form(), &shorter), &answers[0]);
                Ok::<_, Stop>(got.as_ref() == Some(reply))
            })?;
        }
        Ok(())
    }

    /// Each step of a walk that an example could end at.
    pub(super) fn candidates(&self, sequence: NamedSequence, replies: &[Reply]) -> Vec<Candidate> {
        let pinned = self.pinned(sequence, &replies[..replies.len().min(LONGEST)]);
        let candidate = |(nth, reply)| (sequence.1[..sequence.steps_to(nth)].to_vec(), reply);
        pinned.into_iter().enumerate().map(candidate).collect_vec()
    }

    /// For each variant, the shortest beginning of one of `walks` that it refuses for a reason which none of the `shown`
    /// examples has. So a reader finds the errors of a method in the file.
    pub(super) fn unshown_refusals<'w>(
        &self,
        shown: impl Iterator<Item = Answered<'w>>,
        walks: impl Iterator<Item = Answered<'w>>,
    ) -> Vec<Candidate> {
        let refusal = |sequence: NamedSequence<'w>, nth: usize, reply: &Reply| {
            let action = sequence.1[..sequence.steps_to(nth)].last()?;
            let is_told = reply.outcome() == Outcome::Refused && reply.value().is_some();
            // A message may quote an argument, as in "pens is out of stock".
            let is_own = |word: &&str| !word.is_empty() && !action.contains(&format!("\"{word}\""));
            let own_words =
                |reason: String| reason.split(' ').filter(is_own).collect_vec().join(" ");
            is_told.then(|| (variant_of(action), own_words(reason(reply))))
        };
        let steps = |(sequence, _): &Answered| sequence.1.len();
        let last =
            |(sequence, it): (_, &[Reply])| refusal(sequence, it.len().checked_sub(1)?, it.last()?);
        let (shown, mut shortest) =
            (SortedSet::from_iter(shown.filter_map(last)), SortedMap::new());
        for (sequence, replies) in walks {
            for (nth, reply) in replies.iter().enumerate().take(LONGEST_REFUSAL) {
                let Some(key) = refusal(sequence, nth, reply).filter(|it| !shown.contains(it))
                else {
                    continue;
                };
                let actions = &sequence.1[..sequence.steps_to(nth)];
                let way: Answered = (NamedSequence(sequence.0, actions), &replies[..=nth]);
                let best = shortest.get_or_insert(key, way);
                *best = if steps(&way) < steps(best) { way } else { *best };
            }
        }
        let mut all = shortest.into_iter().map(|((variant, _), way)| (variant, way)).collect_vec();
        all.order_by_key(|(variant, way)| (*variant, steps(way)));
        // A reason may still hold data, and so be new without end.
        let few = all.chunk_by(|a, b| a.0 == b.0).flat_map(|it| it.iter().take(MOST_OF_A_GROUP));
        let candidate = |&(_, (sequence, replies)): &(_, Answered)| {
            Some((sequence.1.to_vec(), self.last_reply(sequence, replies)?))
        };
        few.filter_map(candidate).collect_vec()
    }
}

/// For each outcome of each kind, a few `common` examples with different replies, or else one that is `rare`.
pub(super) fn choose(mut common: Vec<Candidate>, rare: Vec<Candidate>) -> Vec<Candidate> {
    common.order_by(|a, b| (a.0.len(), &a.0).cmp(&(b.0.len(), &b.0)));
    let mut groups = SortedMap::<Group, Vec<Candidate>>::new();
    let letters = |it: &Candidate| it.1.value().map_or(0, str::len);
    // The shortest sequences all leave the system nearly empty. So the first few examples each have a much longer value.
    for (most, must_grow) in [(MOST_GROWING, true), (MOST_OF_A_GROUP, false)] {
        for example in &common {
            let alike = groups.get_or_default(group(example));
            let has_room = alike.len() < most
                && alike.iter().map(letters).sum::<usize>() < MOST_LETTERS_OF_A_GROUP;
            let has_grown =
                alike.last().is_none_or(|last| 2 * letters(example) >= 3 * letters(last));
            if has_room
                && (has_grown || !must_grow)
                && alike.iter().all(|other| other.1 != example.1)
            {
                alike.push(example.clone());
            }
        }
    }
    for example in rare {
        groups.get_or_insert_with(group(&example), || vec![example]);
    }
    let each = (MOST_EXAMPLES / groups.len().max(1)).max(1);
    groups.into_values().flat_map(|alike| alike.into_iter().take(each)).collect_vec()
}

/// Where an example stands among the others of its section.
pub(super) fn place(actions: &Sequence) -> (String, usize, Sequence) {
    (kind(actions), actions.len(), actions.clone())
}
