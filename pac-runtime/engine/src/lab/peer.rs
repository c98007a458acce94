//! Another system that must answer each sequence as ours does: a reference, or another revision.

use super::{Fault, FaultKind, Halt, Lab};
use crate::Error;
use crate::model::{Case, Reply, Word};
use crate::system::{Answers, Local, Transcript, Trouble};
use crate::values::{Asked, Blur, Suspicion};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A value is steady if it is the same in this many runs, from each of as many fresh starts.
const RERUNS: usize = 12;
/// One that changes this often in a row of runs does not merely follow a clock.
const FLICKERING: usize = 24;

pub struct Peer {
    system: Box<dyn Answers>,
    /// It is our own driver, so a value that only one side gives is a difference too.
    is_twin: bool,
    /// How many sequences were compared.
    pub sequences: usize,
    /// Kinds for which only one side gave a value or an output.
    pub uncompared: BTreeSet<String>,
    /// A difference at one of these kinds is known already, and only ends the comparison.
    pub excused: Vec<String>,
    pub has_crashed: bool,
    /// A difference is believed with no rerun, as while one is being shrunk.
    pub is_trusting: bool,
}

impl Peer {
    pub fn reference(system: impl Answers + 'static) -> Self {
        let (uncompared, excused) = Default::default();
        Self {
            system: Box::new(system),
            is_twin: false,
            sequences: 0,
            uncompared,
            excused,
            has_crashed: false,
            is_trusting: false,
        }
    }

    pub fn twin(system: impl Answers + 'static) -> Self {
        Self { is_twin: true, ..Self::reference(system) }
    }

    fn agrees(&mut self, blur: &Blur, kind: &str, ours: &Reply, theirs: &Reply) -> bool {
        let mut is_alike = |texts: [Option<&str>; 2], blur: &Blur| match texts {
            [a, b] if a == b => true,
            [a, b] if self.is_twin || (a.is_some() && b.is_some()) => {
                blur.apply(kind, a.unwrap_or_default()) == blur.apply(kind, b.unwrap_or_default())
            }
            _ => {
                self.uncompared.insert(kind.to_owned());
                true
            }
        };
        (ours.outcome(), ours.ends()) == (theirs.outcome(), theirs.ends())
            && is_alike([ours, theirs].map(Reply::output), &Blur::default())
            && is_alike([ours, theirs].map(Reply::telling_value), blur)
    }

    /// The place of the first reply that differs.
    fn difference(
        &mut self,
        blur: &Blur,
        asked: Asked,
        ours: &[Reply],
        theirs: &Transcript,
    ) -> Option<usize> {
        let differs = |&nth: &usize| {
            !theirs
                .replies
                .get(nth)
                .is_some_and(|theirs| self.agrees(blur, &asked.kind(nth), &ours[nth], theirs))
        };
        // Where we ended the sequence, so has a peer that agrees.
        let at_the_end = theirs
            .trouble
            .as_ref()
            .filter(|_| !ours.last().is_some_and(Reply::ends))
            .map(|_| ours.len());
        let nth = match theirs.trouble {
            Some(Trouble::Hang(steps)) => steps.min(ours.len()).saturating_sub(1),
            Some(Trouble::Crash) => ours.len().saturating_sub(1),
            _ => (0..ours.len()).find(differs).or(at_the_end)?,
        };
        (!self.excused.iter().any(|kind| *kind == asked.kind(nth))).then_some(nth)
    }
}

/// The replies in many more runs of a sequence.
fn reruns(system: &mut dyn Answers, names: &[String]) -> Result<Vec<Vec<Reply>>, Error> {
    let mut all = Vec::new();
    for _ in 0..RERUNS {
        system.restart();
        all.extend(
            system.transcribe(&vec![names.to_vec(); RERUNS])?.into_iter().map(|it| it.replies),
        );
    }
    Ok(all)
}

impl Lab<'_> {
    /// Our own system, for reruns that are no part of the study.
    pub fn second_opinion(&self) -> Result<Local, Error> {
        Local::new(Arc::clone(&self.source), self.options)
    }

    /// With their values, if the case has any.
    pub fn replies(&self, case: &Case) -> Vec<Reply> {
        let reply = |(nth, &label)| {
            Some(self.vocabulary.reply(label)?.with_value(case.values.get(nth).cloned().flatten()))
        };
        case.answer.iter().enumerate().filter_map(reply).collect()
    }

    /// Halts at the first of `cases` that the peer answers otherwise.
    pub(super) fn consult_peer(&mut self, cases: &[Case]) -> Result<(), Halt> {
        let Some(mut peer) = self.peer.take() else { return Ok(()) };
        let consulted = self.consult(&mut peer, cases);
        self.peer = Some(peer);
        consulted
    }

    fn consult(&mut self, peer: &mut Peer, cases: &[Case]) -> Result<(), Halt> {
        let sequences: Vec<Vec<String>> =
            cases.iter().map(|case| self.vocabulary.names(&case.word)).collect();
        let mut done = 0;
        while done < cases.len() {
            for theirs in peer.system.transcribe(&sequences[done..]).map_err(Halt::Error)? {
                peer.sequences += 1;
                self.tally.hangs += usize::from(matches!(theirs.trouble, Some(Trouble::Hang(_))));
                peer.has_crashed |= theirs.trouble == Some(Trouble::Crash);
                let found = self
                    .settle(peer, &cases[done], &sequences[done], &theirs)
                    .map_err(Halt::Error)?;
                found.map_or(Ok(()), |fault| Err(Halt::Fault(fault)))?;
                done += 1;
            }
        }
        Ok(())
    }

    /// The difference that is left once what varies has joined the blur. But a value that was steady
    /// in another revision, and now varies, has changed.
    fn confirm(
        &mut self,
        peer: &mut Peer,
        asked: Asked,
        ours: &[Reply],
        theirs: &Transcript,
    ) -> Result<Option<usize>, Error> {
        let mut suspicion = Suspicion::default();
        [ours, &theirs.replies].iter().for_each(|replies| suspicion.hear(asked, replies));
        suspicion.add_sure(&mut self.blur);
        let (own, others) =
            (reruns(&mut self.second_opinion()?, asked.1)?, reruns(&mut *peer.system, asked.1)?);
        others.iter().for_each(|rerun| self.blur.learn_all(asked, &theirs.replies, rerun));
        let flickers = |&nth: &usize| {
            let blurred =
                |rerun: &Vec<Reply>| Some(self.blur.blurred(&asked.kind(nth), rerun.get(nth)?));
            let was_steady = others.iter().all(|rerun| rerun.get(nth) == theirs.replies.get(nth));
            was_steady
                && own.windows(2).filter(|pair| blurred(&pair[0]) != blurred(&pair[1])).count()
                    >= FLICKERING
        };
        if let Some(nth) = peer
            .difference(&self.blur, asked, ours, theirs)
            .filter(|_| peer.is_twin)
            .filter(flickers)
        {
            return Ok(Some(nth));
        }
        own.iter().for_each(|rerun| self.blur.learn_all(asked, ours, rerun));
        Ok(peer.difference(&self.blur, asked, ours, theirs))
    }

    fn settle(
        &mut self,
        peer: &mut Peer,
        case: &Case,
        names: &[String],
        theirs: &Transcript,
    ) -> Result<Option<Fault>, Error> {
        let (asked, ours) = (Asked(self.form(), names), self.replies(case));
        let mut found = peer.difference(&self.blur, asked, &ours, theirs);
        let is_of_values = |nth: usize| {
            ours.get(nth)
                .zip(theirs.replies.get(nth))
                .is_some_and(|(a, b)| a.outcome() == b.outcome())
        };
        if !peer.is_trusting && found.is_some_and(is_of_values) {
            found = self.confirm(peer, asked, &ours, theirs)?;
        }
        let Some(nth) = found else { return Ok(None) };
        let blurred = |replies: &[Reply]| {
            replies.get(nth).map(|reply| self.blur.blurred(&asked.kind(nth), reply))
        };
        let (ours, other) =
            Reply::describe_pair(blurred(&ours).as_ref(), blurred(&theirs.replies).as_ref());
        let trouble = theirs.trouble.as_ref().filter(|_| nth >= theirs.replies.len());
        let theirs = trouble.map_or(other, |trouble| trouble.describe().to_owned());
        let word = Word::from(&case.word[..asked.steps_to(nth)]);
        Ok(Some(Fault { word, kind: FaultKind::Differs { ours, theirs } }))
    }
}
