//! The faults of one run: those that were saved or accepted before it, and those that it finds.

mod advice;
mod caught;
mod file;
mod known;
mod passing;

pub(super) use caught::shorten_caught_panic;
pub use file::FaultFile;

use super::{Extent, Pipeline, Plan};
use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, FaultKind, Found, Stop, fault_news};
use crate::explore::shrink::shrink;
use crate::panics::{Origin, Panic, owns_the_process};
use crate::report::{FaultNote, FaultSort, Warning};
use crate::store::Stored;
use crate::system::Wants;
use crate::verdict::Finding;
use crate::{Report, text};
use advice::{STUCK_ADVICE, advice, fatal_advice};
use file::Entry;
use known::{Known, Status, recognise};
use pac_engine::laws::Checking;
use passing::PassingWalks;

/// A saved sequence is run this many times, in case its fault does not come each time.
const REPLAYS: usize = 4;

/// Sorts a run's faults into new, known and fixed ones, and holds those that the executor can't see.
#[derive(Default)]
pub(super) struct FaultReview {
    known: Vec<Known>,
    /// `possible` rules that are broken. No one execution shows that.
    stuck: Vec<FaultNote>,
    /// Panics on threads that may not be the system's.
    unexplained: Vec<Panic>,
}

pub(super) fn note(executor: &Executor, kind: &FaultKind, witness: &[String]) -> FaultNote {
    FaultNote::of(kind, witness, executor.options, executor.form())
}

/// Has each new fault saved and told as soon as it is seen, since the run may be long or be interrupted.
fn save_as_found(executor: &mut Executor, stored: Option<&Stored>) {
    let (path, options, form) =
        (stored.map(|it| it.path.clone()), executor.options, executor.form());
    executor.on_new_fault = Some(Box::new(move |Found { kind, witness, .. }| {
        // A failure to save is reported at the end.
        let save = |path| FaultFile::edit(path, |file| file.add_unshrunk(witness)).is_ok();
        fault_news(
            &FaultNote::of(kind, witness, options, form).reason,
            witness,
            path.as_deref().is_some_and(save),
        )
    }));
}

/// An interrupted run leaves sequences that are not shrunk. No shorter witness will take the place of one whose fault
/// does not come again, so that becomes an ordinary sequence.
fn keep_passing_unshrunk(executor: &mut Executor, file: &FaultFile) -> Result<(), Stop> {
    for actions in file.unshrunk() {
        let words = executor.word(actions).into_iter().collect_vec();
        let executed = executor.probe(&words, Wants::VIEWS, executor.options.timeout, None)?;
        let mut has_fault = false;
        for fault in executed.iter().flat_map(|it| &it.faults) {
            // It may not come again in the replays.
            if !fault.kind.is_fatal() {
                executor.note_fault(fault, false);
            }
            let cause = executor.faults.cause(fault, &executor.vocabulary);
            has_fault |= executor.faults.unknown().iter().any(|it| it.cause == cause);
        }
        if !has_fault {
            // A failure to save is reported at the end.
            let _ = FaultFile::edit(file.path(), |file| file.keep_unshrunk(actions));
        }
    }
    Ok(())
}

impl FaultReview {
    /// Finds out where each known fault is today, by running its witness. Then runs the other saved
    /// sequences. From then on, each new fault is saved as soon as it is seen.
    pub fn replay(&mut self, executor: &mut Executor, plan: &Plan) -> Result<(), Stop> {
        let stored = plan.saved_faults.as_ref();
        let file = stored.map(|it| FaultFile::read(&it.path)).transpose()?;
        let (mut sequences, mut passing) = (Vec::new(), None);
        for (file, (line, entry)) in
            file.iter().flat_map(|file| file.entries().map(move |it| (file, it)))
        {
            let word =
                executor.word(entry.actions()).map_err(|cause| file.unusable(line, &cause))?;
            match entry {
                Entry::Sequence(_) => sequences.push(word),
                Entry::Passing(walks) => {
                    passing = (plan.restart.extent == Extent::Whole).then_some(walks)
                }
                Entry::Known(note) if plan.restart.has_fixed(note) => {
                    sequences.push(word);
                    self.known.push(Known { note: note.clone(), status: Status::Absent });
                }
                Entry::Known(note) => self.known.push(recognise(executor, note, word)?),
            }
        }
        // An earlier run of this test has told of these already.
        if plan.restart.earlier.is_empty() && plan.instruments.journal.is_none() {
            file.iter().try_for_each(|file| keep_passing_unshrunk(executor, file))?;
            save_as_found(executor, stored);
        }
        let replayed = (passing.map_or(Ok(()), |walks| walks.check(executor))).and_then(|()| {
            (0..REPLAYS).try_for_each(|_| {
                executor
                    .run(&sequences, Wants { laws: Checking::Enforced, ..Wants::VIEWS })
                    .map(drop)
            })
        });
        save_as_found(executor, stored);
        match (replayed, stored.filter(|it| it.accept)) {
            (Ok(()), Some(stored)) => self.record_passing_walks(executor, stored),
            (Err(Stop::Budget), _) => Ok(()),
            (other, _) => other,
        }
    }

    /// Stores how far fixed walks get today, if a known fault has no place to tell it by.
    fn record_passing_walks(&self, executor: &mut Executor, stored: &Stored) -> Result<(), Stop> {
        let has_no_place = |it: &Known| {
            matches!(it.note.kind, FaultSort::Difference | FaultSort::Rule)
                && it.is_present(executor)
        };
        if self.known.iter().any(has_no_place) {
            let walks = PassingWalks::record(executor)?;
            FaultFile::edit(&stored.path, |file| file.set_passing(Some(walks)))?;
        }
        Ok(())
    }

    /// Hears that a `possible` rule is broken.
    pub fn add_stuck(&mut self, fault: FaultNote) {
        let is_same =
            |it: &&mut Known| it.note.kind == FaultSort::Rule && it.note.message == fault.message;
        match self.known.iter_mut().find(is_same) {
            Some(known) => known.status = Status::Present,
            None => self.stuck.push(FaultNote { replays: false, ..fault }),
        }
    }

    /// Shrinks each fault that is not known. True if any of them holds up.
    pub fn confirm(&mut self, executor: &mut Executor, pipeline: &Pipeline) -> bool {
        while let Some(found) = executor.faults.next_to_shrink().cloned() {
            if shrink(executor, &found, &|executor, fault| pipeline.shortcuts(executor, fault)) {
                continue;
            }
            match &found.kind {
                kind if kind.is_difference() => executor.faults.replace(&found.cause, None),
                // The thread panicked long after its sequence, or it works for another test too.
                FaultKind::Panic(panic) if panic.origin == Origin::Thread => {
                    let unplaced = Found { witness: Vec::new(), is_shrunk: true, ..found.clone() };
                    executor.faults.replace(&found.cause, Some(unplaced));
                    if !owns_the_process() {
                        executor.faults.accept(&found.kind, &[]);
                        self.unexplained.push(panic.clone());
                    }
                }
                _ => {}
            }
        }
        !(executor.faults.unknown().is_empty() && self.stuck.is_empty())
    }

    /// All the faults. `earlier` are the fatal ones that ended earlier runs of the same test.
    pub fn finding(&self, executor: &Executor, earlier: &[FaultNote]) -> Finding {
        let found = executor.faults.unknown();
        let described =
            found.iter().map(|it| (note(executor, &it.kind, &it.witness), advice(executor, it)));
        let stuck = self.stuck.iter().map(|it| (it.clone(), STUCK_ADVICE.to_owned()));
        let earlier =
            earlier.iter().map(|it| (it.clone(), fatal_advice(it.kind, &it.message).to_owned()));
        let known = self
            .known
            .iter()
            .filter(|it| it.is_present(executor))
            .map(|it| (it.note.clone(), String::new()));
        distinct(earlier.chain(described).chain(stuck).chain(known))
    }

    /// Adds what is no fault, but worth knowing. `is_whole` says that the run got to its end.
    pub fn mention(&self, executor: &Executor, is_whole: bool, report: &mut Report) {
        let fatal = executor.faults.unknown().into_iter().find(|it| it.kind.is_fatal());
        report.details.ended_at = fatal.map(|it| note(executor, &it.kind, &it.witness));
        let fixed = self.known.iter().filter(|it| is_whole && !it.is_present(executor));
        report.details.fixed = fixed.map(|it| it.note.clone()).collect_vec();
        if let Some((word, panic)) = &executor.statistics.swallowed {
            let (message, place) = (panic.said(), &panic.place);
            report.warn(
                Warning::CaughtPanic,
                &format!(
                    "the system caught its own panic at {place}: {message}; that was in {}",
                    text::sequence(word)
                ),
            );
        }
        for panic in &self.unexplained {
            report.warn(Warning::ThreadPanic, &format!(
                "a thread that the system started panicked at {}, but no one sequence makes it: {}",
                panic.place, panic.said()
            ));
        }
        let mut shown = Vec::new();
        for Found { kind, witness, .. } in executor.faults.excused() {
            // Many actions may lead on to the same call.
            let Some(panic) = kind.panic() else { continue };
            if shown.contains(&(&panic.place, panic.origin)) {
                continue;
            }
            shown.push((&panic.place, panic.origin));
            let (sequence, place) = (text::sequence(witness), panic.place_in_crate());
            report.note_detail(format!(
                "{sequence} panics at {place}, which the driver allows: {}",
                panic.said()
            ));
        }
        if let Some(names) = &executor.statistics.overflowed {
            report.note_detail(format!(
                "a \"capacity overflow\" after an argument of a billion or more was taken for a refusal, as at {}; with a `range`, it is a fault",
                text::list(names.last().map(String::as_str).as_slice(), 1)
            ));
        }
    }
}

/// Each fault comes with the advice for it.
fn distinct(faults: impl Iterator<Item = (FaultNote, String)>) -> Finding {
    let mut all = Vec::<(FaultNote, String)>::new();
    for (note, advice) in faults {
        let is_same = |other: &FaultNote| {
            let is_same_panic = note.location.is_some()
                && (&note.location, &note.witness) == (&other.location, &other.witness);
            note.known == other.known && (note.is_fatal_like(other) || is_same_panic)
        };
        if !all.iter().any(|(other, _)| is_same(other)) {
            all.push((note, advice));
        }
    }
    all.order_by_key(|(note, _)| (note.known, note.witness.len()));
    let next_step = all.first().map(|it| it.1.clone()).unwrap_or_default();
    Finding::Faults { faults: all.into_iter().map(|it| it.0).collect_vec(), next_step }
}

impl Plan {
    /// Writes the report's faults to the test's file: as sequences to replay, or as known if the
    /// user has asked for that.
    pub(super) fn save_faults(&self, report: &mut Report) {
        let Some(stored) = &self.saved_faults else { return };
        let unknown = report.unknown_faults().collect_vec();
        let saved = FaultFile::edit(&stored.path, |file| {
            file.remove_unshrunk();
            if !stored.accept {
                return unknown
                    .iter()
                    .filter(|it| it.kind != FaultSort::Rule || it.replays)
                    .for_each(|it| file.add(&it.witness));
            }
            report.details.fixed.iter().for_each(|fixed| file.retire(fixed));
            // The report names only one of the witnesses that it took to avoid a fatal fault.
            let fatal = self.restart.earlier.iter().chain(&report.details.ended_at);
            let others = unknown.iter().copied().filter(|it| !it.kind.is_fatal());
            fatal.chain(others).for_each(|fault| file.accept(fault));
        });
        match saved {
            Ok(()) if unknown.is_empty() => {}
            Ok(()) => report.details.saved = stored.path.exists().then(|| stored.shown.clone()),
            Err(error) => report
                .warn(Warning::UnsavedFault, &format!("the sequence could not be saved: {error}")),
        }
    }
}
