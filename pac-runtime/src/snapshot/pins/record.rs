//! Makes the pins of a new snapshot.

use super::walks::Generator;
use super::{Pins, Sequence, examples};
use crate::Error;
use crate::explore::Effort;
use crate::lab::{Halt, Lab};
use crate::model::{Machine, Reply};
use crate::snapshot::Snapshot;
use crate::system::{Answers, Transcript, Twin, TwinCommand};
use crate::values::Asked;
use std::collections::BTreeMap;

/// One walk in this many is first run to choose examples from.
const SCOUTED: usize = 8;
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

        let mut opinion = Opinion(twin.cloned().map(Twin::new));
        let mut run = |lab: &mut Lab, pins: &mut Self, sequences: &[Sequence]| {
            let answers = answer(lab, sequences)?;
            opinion.teach(lab, pins, sequences, &answers).map_err(Halt::Error)?;
            Ok::<_, Halt>(answers)
        };
        let mut answers = Vec::new();
        for sequences in [&kept, &common, &rare] {
            answers.push(run(lab, &mut pins, sequences)?);
        }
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
        let count = count.max(2 * generator.transitions().min(MOST_TRANSITIONS));
        let walks: Vec<Sequence> = (0..count).map(|nth| generator.walk(nth)).collect();
        let answers = run(lab, &mut pins, &walks)?;
        // The blur may have grown since the examples were chosen.
        let shown: Vec<Sequence> =
            pins.examples.iter().map(|example| example.actions.clone()).collect();
        let replies = answer(lab, &shown)?;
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

    /// Whether the system gives values, as far as a few executions show.
    pub fn would_have_values(lab: &mut Lab) -> Result<bool, Halt> {
        let sequences = if lab.may_give_values() { examples::explored(lab) } else { Vec::new() };
        Ok(answer(lab, &sequences)?.iter().flatten().any(|reply| reply.telling_value().is_some()))
    }
}

pub(super) fn answer(lab: &mut Lab, sequences: &[Sequence]) -> Result<Vec<Vec<Reply>>, Halt> {
    let words: Result<Vec<_>, _> = sequences.iter().map(|names| lab.word(names)).collect();
    let words = words.map_err(|cause| Halt::Error(Error::Driver(cause)))?;
    lab.unmetered(|lab| lab.transcribe(&words))
}

/// Runs sequences a second time: in another process if the test can start one, and else on another thread.
struct Opinion(Option<Twin>);

impl Opinion {
    fn teach(
        &mut self,
        lab: &Lab,
        pins: &mut Pins,
        sequences: &[Sequence],
        answers: &[Vec<Reply>],
    ) -> Result<(), Error> {
        if answers.iter().flatten().all(|reply| reply.telling_value().is_none()) {
            return Ok(());
        }
        let is_whole =
            |all: &Vec<Transcript>| all.iter().all(|transcript| transcript.trouble.is_none());
        let again =
            match self.0.as_mut().and_then(|twin| twin.transcribe(sequences).ok()).filter(is_whole)
            {
                Some(again) => again,
                None => lab.second_opinion()?.transcribe(sequences)?,
            };
        let asked = || sequences.iter().map(|names| Asked(lab.form(), names));
        asked().zip(answers).for_each(|(asked, first)| pins.blur.suspect_all(asked, first));
        for ((asked, first), second) in asked().zip(answers).zip(again) {
            pins.blur.learn_all(asked, first, &second.replies);
        }
        Ok(())
    }
}
