//! Makes the pins of a new snapshot.

use super::walks::Generator;
use super::{Pins, Sequence, examples};
use crate::Error;
use crate::explore::Effort;
use crate::lab::{Halt, Lab};
use crate::model::{Machine, Reply};
use crate::snapshot::Snapshot;
use crate::system::{Answers, Transcript};
use crate::twin::{Twin, TwinCommand};
use crate::values::{Asked, Suspicion};
use std::collections::BTreeMap;

/// One walk in this many is first run to choose examples from.
const SCOUTED: usize = 8;
/// The examples are run in this many, since two may agree by chance on the order of a static set.
const PROCESSES: usize = 6;
const MOST_TRANSITIONS: usize = 2_048;

impl Pins {
    /// For `snapshot`, which has all but its pins. `closed` is the run's model, if it has one.
    /// `None` if they would say no more than the automaton does.
    pub fn record(
        lab: &mut Lab,
        snapshot: &Snapshot,
        closed: Option<&Machine>,
        previous: Option<&Self>,
        twin: Option<&TwinCommand>,
    ) -> Result<Option<Self>, Halt> {
        let Snapshot { form, depth, ref actions, .. } = *snapshot;
        let (mut pins, model) =
            (Self { has_values: lab.may_give_values(), ..Self::default() }, snapshot.model());
        if model.is_some() && !pins.has_values {
            return Ok(None);
        }
        let count = Effort::of(lab.options).pinned_walks;
        lab.announce("pinning values", count);
        let scout = Generator::new(actions, &[], model, depth);
        let common: Vec<Sequence> = (0..count / SCOUTED).map(|nth| scout.walk(nth)).collect();
        let rare = examples::explored(lab);
        let mut kept: Vec<Sequence> = match (previous, closed.filter(|_| model.is_none())) {
            (Some(previous), _) => previous.examples.iter().map(|it| it.actions.clone()).collect(),
            (None, closed) => {
                closed.map_or(Vec::new(), |machine| examples::to_states(lab, machine))
            }
        };
        kept.retain(|names| names.len() <= lab.max_len() && lab.word(names).is_ok());

        let mut opinion =
            Opinion { twin: twin.cloned().map(Twin::new), suspicion: Suspicion::default() };
        let mut answers = Vec::new();
        for sequences in [&kept, &common, &rare] {
            answers.push(opinion.ask(lab, &mut pins, sequences, 1)?);
        }
        opinion.suspicion.add_all(&mut pins.blur);
        if model.is_some()
            && !answers.iter().flatten().flatten().any(|reply| reply.telling_value().is_some())
        {
            return Ok(None);
        }
        let whole = |sequences: &[Sequence], answers: &[Vec<Reply>]| {
            sequences
                .iter()
                .zip(answers)
                .filter_map(|(names, replies)| pins.example(Asked(form, names), replies))
                .collect()
        };
        let steps = common
            .iter()
            .zip(&answers[1])
            .flat_map(|(names, replies)| pins.candidates(Asked(form, names), replies));
        pins.examples =
            examples::choose(whole(&kept, &answers[0]), steps.collect(), whole(&rare, &answers[2]));

        let generator = Generator::new(actions, &pins.examples, model, depth);
        let count = generator.count(count).max(2 * generator.transitions().min(MOST_TRANSITIONS));
        let walks: Vec<Sequence> = (0..count).map(|nth| generator.walk(nth)).collect();
        let answers = opinion.ask(lab, &mut pins, &walks, 1)?;
        // The blur may have grown since the examples were chosen.
        let shown: Vec<Sequence> =
            pins.examples.iter().map(|example| example.actions.clone()).collect();
        let replies = opinion.ask(lab, &mut pins, &shown, PROCESSES)?;
        opinion.suspicion.add_all(&mut pins.blur);
        pins.examples = shown
            .iter()
            .zip(&replies)
            .filter_map(|(names, replies)| pins.example(Asked(form, names), replies))
            .collect();
        let mut kinds = BTreeMap::new();
        pins.digests = walks
            .iter()
            .zip(&answers)
            .map(|(names, replies)| pins.digest(Asked(form, names), replies, &mut kinds))
            .collect();
        Ok(Some(Self { kinds, ..pins }))
    }
}

pub(super) fn answer(lab: &mut Lab, sequences: &[Sequence]) -> Result<Vec<Vec<Reply>>, Halt> {
    let words: Result<Vec<_>, _> = sequences.iter().map(|names| lab.word(names)).collect();
    let words = words.map_err(|cause| Halt::Error(Error::Driver(cause)))?;
    lab.unmetered(|lab| lab.transcribe(&words))
}

/// Runs sequences a second time: in another process if the test can start one, and else on another thread.
struct Opinion {
    twin: Option<Twin>,
    suspicion: Suspicion,
}

impl Opinion {
    /// The first answers. What differs in so many `others` joins the blur.
    fn ask(
        &mut self,
        lab: &mut Lab,
        pins: &mut Pins,
        sequences: &[Sequence],
        others: usize,
    ) -> Result<Vec<Vec<Reply>>, Halt> {
        let answers = answer(lab, sequences)?;
        if answers.iter().flatten().all(|reply| reply.telling_value().is_none()) {
            return Ok(answers);
        }
        let asked = || sequences.iter().map(|names| Asked(lab.form(), names)).zip(&answers);
        asked().for_each(|(asked, first)| self.suspicion.hear(asked, first));
        for _ in 0..others {
            for ((asked, first), second) in
                asked().zip(self.again(lab, sequences).map_err(Halt::Error)?)
            {
                pins.blur.learn_all(asked, first, &second.replies);
            }
        }
        Ok(answers)
    }

    fn again(&mut self, lab: &Lab, sequences: &[Sequence]) -> Result<Vec<Transcript>, Error> {
        let is_whole =
            |all: &Vec<Transcript>| all.iter().all(|transcript| transcript.trouble.is_none());
        self.twin.iter_mut().for_each(Twin::restart);
        let elsewhere = self.twin.as_mut().and_then(|twin| twin.transcribe(sequences).ok());
        elsewhere.filter(is_whole).map_or_else(|| lab.second_opinion()?.transcribe(sequences), Ok)
    }
}
