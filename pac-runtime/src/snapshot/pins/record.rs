//! Makes the pins of a new snapshot.

use super::walks::PinnedWalks;
use super::{Example, Pins, Sequence, examples};
use crate::Error;
use crate::exec::{Executor, Stop};
use crate::explore::Effort;
use crate::model::{Form, Machine, Reply};
use crate::options::Randomness;
use crate::placeholders::{placeholders_in, restore};
use crate::snapshot::Snapshot;
use crate::system::{Variation, Wants, constants};
use crate::values::{MaskLearner, NamedSequence};
use std::collections::BTreeMap;

/// One walk in this many is first run to choose examples from.
const WALKS_PER_EXAMPLE_WALK: usize = 8;
/// Each sequence is rerun under this many variations.
const VARIATIONS: u32 = 2;
/// For where a few may agree by chance: on the order of a static set, or on a random outcome.
const MORE_VARIATIONS: u32 = 6;
const MOST_TRANSITIONS: usize = 2_048;

/// A sequence and its replies. `None` if they differ from run to run in a way that no mask covers.
type Run = Option<(Sequence, Vec<Reply>)>;

impl Pins {
    /// For `snapshot`, which has all but its pins. `closed` is the run's model, if it has one. Each
    /// sequence of `corpus` becomes an example, from which walks start too.
    /// `None` if they would say no more than the automaton does.
    pub fn record(
        executor: &mut Executor,
        snapshot: &Snapshot,
        closed: Option<&Machine>,
        previous: Option<&Self>,
        corpus: &[Sequence],
    ) -> Result<Option<Self>, Stop> {
        let Snapshot { form, depth, ref actions, .. } = *snapshot;
        let (mut pins, model) =
            (Self { has_values: executor.may_give_values(), ..Self::default() }, snapshot.model());
        let is_seeded = executor.options.random == Randomness::Seeded;
        if model.is_some() && !pins.has_values && !is_seeded {
            return Ok(None);
        }
        let count = Effort::of(executor.options).pinned_walks;
        executor.announce("pinning values", count);
        let first_walks = PinnedWalks::new(actions, &[], model, depth);
        let common: Vec<Sequence> =
            (0..count / WALKS_PER_EXAMPLE_WALK).map(|nth| first_walks.walk(nth)).collect();
        let rare = examples::explored(executor);
        let mut kept: Vec<Sequence> = match (previous, closed.filter(|_| model.is_none())) {
            (Some(previous), _) => previous.examples.iter().map(|it| it.actions.clone()).collect(),
            (None, closed) => {
                let ways =
                    closed.map_or(Vec::new(), |machine| examples::to_states(executor, machine));
                [ways, examples::to_rare_calls(executor)].concat()
            }
        };
        kept.retain(|names| names.len() <= executor.max_len() && executor.word(names).is_ok());

        let mut learner = MaskLearner::default();
        let mut run = |pins: &mut Self, sequences: Vec<Sequence>, variations| {
            let replies = answer(executor, &sequences)?;
            let variations = Variation::series(variations, executor.options);
            let is_unsteady =
                executor.learn_masks(&mut learner, &variations, &sequences, &replies)?;
            pins.masks.clone_from(&learner.masks);
            let runs = sequences.into_iter().zip(replies).zip(is_unsteady);
            Ok::<Vec<Run>, Stop>(
                runs.map(|(run, is_unsteady)| (!is_unsteady).then_some(run)).collect(),
            )
        };
        let kept = run(&mut pins, kept, VARIATIONS)?;
        let common = run(&mut pins, common, VARIATIONS)?;
        let rare = run(&mut pins, rare, VARIATIONS)?;
        let says_more = |run: &Run| {
            run.as_ref()
                .is_none_or(|(_, replies)| replies.iter().any(|it| it.telling_value().is_some()))
        };
        if model.is_some() && !kept.iter().chain(&common).chain(&rare).any(says_more) {
            return Ok(None);
        }
        let steps = common
            .iter()
            .flatten()
            .flat_map(|(names, it)| pins.candidates(NamedSequence(form, names), it));
        let chosen =
            examples::choose(pins.whole(form, &kept), steps.collect(), pins.whole(form, &rare));
        let mut chosen = Vec::from_iter(chosen.into_iter().map(|it| it.actions));
        chosen.extend_from_slice(corpus);
        examples::arrange(&mut chosen);
        let shown = run(&mut pins, chosen, MORE_VARIATIONS)?;
        pins.examples = pins.whole(form, &shown);

        let generator = PinnedWalks::new(actions, &pins.examples, model, depth);
        let count = generator.count(count).max(2 * generator.transitions().min(MOST_TRANSITIONS));
        let walks = (0..count).map(|nth| generator.walk(nth)).collect();
        let is_by_chance = common.iter().any(Option::is_none);
        let walks = run(&mut pins, walks, if is_by_chance { MORE_VARIATIONS } else { VARIATIONS })?;
        let [shown, walks] =
            with_constants_restored(executor, [shown, walks]).map_err(Stop::Error)?;
        // The masks may have grown since.
        pins.examples = pins.whole(form, &shown);
        let mut kinds = BTreeMap::new();
        let digest = |run: &Run| {
            run.as_ref().map(|(names, it)| pins.digest(NamedSequence(form, names), it, &mut kinds))
        };
        pins.digests = walks.iter().map(digest).collect();
        Ok(Some(Self { kinds, ..pins }))
    }

    /// Each run that reached its last step, as an example.
    fn whole(&self, form: Form, runs: &[Run]) -> Vec<Example> {
        runs.iter()
            .flatten()
            .filter_map(|(names, it)| self.example(NamedSequence(form, names), it))
            .collect()
    }
}

/// A constant that equals a secret here is written as it is, since it would not on another machine.
fn with_constants_restored(
    executor: &mut Executor,
    mut runs: [Vec<Run>; 2],
) -> Result<[Vec<Run>; 2], Error> {
    let all = || runs.iter().flatten().flatten();
    let placeholders = placeholders_in(all().flat_map(|(_, replies)| replies));
    if !placeholders.is_empty() {
        let sequences = Vec::from_iter(all().map(|(names, _)| names.clone()));
        let constants = constants(&mut executor.replica, placeholders, &sequences)?;
        runs.iter_mut()
            .flatten()
            .flatten()
            .for_each(|(_, replies)| *replies = restore(replies, &constants));
    }
    Ok(runs)
}

pub(super) fn answer(
    executor: &mut Executor,
    sequences: &[Sequence],
) -> Result<Vec<Vec<Reply>>, Stop> {
    let words: Result<Vec<_>, _> = sequences.iter().map(|names| executor.word(names)).collect();
    let words = words.map_err(|cause| Stop::Error(Error::Driver(cause)))?;
    let cases = executor.beside_budget(|executor| executor.run(&words, Wants::VALUES))?;
    Ok(cases.iter().map(|case| executor.replies(case)).collect())
}
