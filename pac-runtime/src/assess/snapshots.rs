//! What a test does about its snapshot: compare, write, or ask for one.

use super::corpus::Sequence;
use super::summary::MOST_DIFFERENCES;
use super::{Measured, Pipeline};
use crate::exec::{Executor, Stop};
use crate::explore::Effort;
use crate::model::Machine;
use crate::options::{Options, Randomness};
use crate::report::{SnapshotNote, SnapshotStatus, Warning};
use crate::snapshot::{Automaton, Comparison, Doubt, Pins, Pool, Snapshot, Version};
use crate::store::Stored;
use crate::text::{self, counted};
use crate::verdict::Finding;
use crate::{Error, Report, store};
use pac_engine::secrets;

/// A snapshot's status after a run, and what keeps the test from passing.
type Checked = (SnapshotStatus, Option<Finding>);

/// The place of a test's snapshot.
pub(super) struct SnapshotFile<'a> {
    pub stored: &'a Stored,
}

impl SnapshotFile<'_> {
    pub(super) fn read(&self) -> Result<Option<Snapshot>, Error> {
        let accept = self.stored.accept_command;
        Snapshot::read(&self.stored.path).map_err(|mut error| {
            if let Error::File { cause, .. } = &mut error {
                cause.push_str(&format!(
                    ". It is left as it is: restore it, or delete it and run {accept}"
                ));
            }
            error
        })
    }

    pub(super) fn wants_writing(&self, old: Option<&Snapshot>) -> bool {
        self.stored.accept || (old.is_none() && self.stored.may_create)
    }

    /// Compares the system with the `old` snapshot, or writes a new one, which pins the sequences of `corpus`.
    pub(super) fn check(
        &self,
        old: Option<&Snapshot>,
        corpus: &[Sequence],
        executor: &mut Executor,
        pipeline: &mut Pipeline,
        measured: &Measured,
        report: &mut Report,
    ) -> Result<Option<Finding>, Stop> {
        let comparable = old.filter(|old| old.form == executor.form());
        // Also before it is replaced, so that the new one keeps the states that it knew.
        let comparison =
            comparable.map(|old| compare_automaton(old, executor, measured)).transpose()?;
        // Only a test that passes knows the behaviour well enough to pin it.
        let (status, finding) = match comparable.zip(comparison) {
            _ if self.wants_writing(old) && report.passed() => {
                match self.write(comparable, corpus, executor, pipeline, measured, report) {
                    // Nothing was promised of a snapshot that did not exist, and that nobody asked for.
                    Err(Stop::Budget) if !self.stored.accept => {
                        report.note("there was no time to write the snapshot; run the test once without `--time`".to_owned());
                        (SnapshotStatus::Missing, None)
                    }
                    other => other?,
                }
            }
            Some((old, comparison)) => self.compare(old, comparison, executor, report)?,
            None => {
                let problem = if old.is_some() {
                    "is of the other form of driver"
                } else {
                    "is missing, and CI writes none"
                };
                let reason = format!("the snapshot {} {problem}", self.stored.shown);
                (SnapshotStatus::Missing, Some(self.ask_to_accept(reason)))
            }
        };
        report.details.snapshot = Some(SnapshotNote { path: self.stored.shown.clone(), status });
        Ok(finding)
    }

    fn ask_to_accept(&self, reason: String) -> Finding {
        Finding::unchecked(
            reason,
            format!("run {}, and commit the file", self.stored.accept_command),
        )
    }

    fn compare(
        &self,
        old: &Snapshot,
        mut found: Comparison,
        executor: &mut Executor,
        report: &mut Report,
    ) -> Result<Checked, Stop> {
        let accept = self.stored.accept_command;
        if found.changes.is_empty() {
            found.doubt = None;
            old.compare_pins(executor, &mut found)?;
        }
        mention_masks(old, report);
        if old.holds_secret || found.holds_secret {
            report.note(format!("the snapshot holds the value of a secret environment variable; run {accept}, and replace that secret if the file was ever shared"));
        }
        if !old.pins.as_ref().is_some_and(|pins| pins.has_values)
            && executor.may_give_values()
            && executor.statistics.has_value
        {
            report
                .note(format!("the driver gives values, and the snapshot pins none; run {accept}"));
        }
        mention(&found, accept, report);
        if !found.changes.is_empty() {
            return Ok((SnapshotStatus::Differs, Some(changes(found, accept, report))));
        }
        if old.depth == executor.options.max_len {
            return Ok((SnapshotStatus::Matches, None));
        }
        // One side knows nothing of the other's longer sequences, and a change may lie there.
        let [then, now] = [old.depth, executor.options.max_len].map(|depth| {
            depth.map_or("no `max_len`".to_owned(), |steps| format!("`max_len = {steps}`"))
        });
        let reason = format!(
            "the snapshot was taken with {then} and the test has {now}, so only the shorter sequences could be compared"
        );
        Ok((SnapshotStatus::Differs, Some(self.ask_to_accept(reason))))
    }

    fn write(
        &self,
        old: Option<&Snapshot>,
        corpus: &[Sequence],
        executor: &mut Executor,
        pipeline: &mut Pipeline,
        measured: &Measured,
        report: &mut Report,
    ) -> Result<Checked, Stop> {
        let mut snapshot = Snapshot {
            version: Version::LATEST,
            form: executor.form(),
            depth: executor.options.max_len,
            actions: Pool::of(executor, old.map(|old| &old.actions)),
            automaton: None,
            pins: None,
            holds_secret: false,
        };
        // The samples that stand for drawn arguments depend on the seed, so their model is not kept.
        if let Some(machine) = measured.closed().filter(|_| executor.drawn.is_none()) {
            snapshot.automaton =
                record(old.and_then(|old| old.automaton.as_ref()), machine, executor, pipeline)?;
            if snapshot.automaton.is_none() {
                return Ok((
                    SnapshotStatus::Missing,
                    Some(Finding::unchecked(
                        "no snapshot was written: a closer look found behaviour that the model could not settle on",
                        "run it without `snapshot` and with other seeds, to see how large the system is",
                    )),
                ));
            }
        }
        let previous = old.and_then(|old| old.pins.as_ref());
        let pin = |snapshot: &mut Snapshot, executor: &mut Executor, corpus: &[Sequence]| {
            snapshot.pins = Pins::record(executor, snapshot, measured.closed(), previous, corpus)?;
            // An automaton would pin what this seed's random numbers happened to decide.
            if executor.options.random == Randomness::Seeded
                && snapshot.pins.as_ref().is_some_and(Pins::has_unsteady_walks)
                && snapshot.automaton.take().is_some()
            {
                snapshot.pins =
                    Pins::record(executor, snapshot, measured.closed(), previous, corpus)?;
            }
            Ok::<(), Stop>(())
        };
        // What this run has found is added only to a file that changes anyway.
        let stored =
            if executor.corpus.is_empty() { corpus.to_vec() } else { executor.corpus.clone() };
        if old.is_some() {
            pin(&mut snapshot, executor, &stored)?;
        }
        let actions = snapshot.actions.with_findings(executor);
        if old.is_none()
            || old != Some(&snapshot) && (actions != snapshot.actions || corpus != stored)
        {
            snapshot.actions = actions;
            pin(&mut snapshot, executor, corpus)?;
        }
        if !executor.faults.unknown().is_empty() {
            return Err(Stop::Faults);
        }
        mention_masks(&snapshot, report);
        if old == Some(&snapshot) {
            return Ok((SnapshotStatus::Matches, None));
        }
        store::write_atomically(&self.stored.path, &snapshot.to_string()).map_err(Stop::Error)?;
        Ok((SnapshotStatus::Written, None))
    }
}

fn compare_automaton(
    old: &Snapshot,
    executor: &mut Executor,
    measured: &Measured,
) -> Result<Comparison, Stop> {
    let Some(automaton) = &old.automaton else { return Ok(Comparison::default()) };
    let has_tried_pairs =
        Effort::of(executor.options).is_exhaustive && measured.has_closed_every_pair();
    let unknown = Machine::new(executor.form(), 1, executor.action_count());
    automaton.compare(executor, measured.machine().unwrap_or(&unknown), has_tried_pairs)
}

/// A check that fails is in the tree, and so the next model is a better one.
fn record(
    old: Option<&Automaton>,
    machine: &Machine,
    executor: &mut Executor,
    pipeline: &mut Pipeline,
) -> Result<Option<Automaton>, Stop> {
    const MOST_ATTEMPTS: usize = 30;
    // The file must not depend on the budget, which `--time` chooses anew on each machine.
    let effort = Effort::of(&Options { budget: None, ..executor.options.clone() });
    let (repeats, mut machine) = (effort.is_exhaustive.then_some(effort.repeats), machine.clone());
    for _ in 0..MOST_ATTEMPTS {
        if let Some(automaton) = Automaton::record(executor, &machine, repeats, old)? {
            return Ok(Some(automaton));
        }
        let Some(better) = pipeline.close_again(executor)? else { break };
        machine = better;
    }
    Ok(None)
}

fn mention_masks(snapshot: &Snapshot, report: &mut Report) {
    snapshot
        .pins
        .iter()
        .filter_map(|pins| pins.masks.describe())
        .for_each(|note| report.note(note));
    if let Some(walks) = snapshot.pins.as_ref().and_then(Pins::describe_unsteady_walks) {
        report.note(walks);
    }
}

fn mention(
    Comparison { added, renamed, unsteady, .. }: &Comparison,
    accept: &str,
    report: &mut Report,
) {
    if !added.is_empty() {
        let added = text::list(added, 8);
        report.warn(
            Warning::AddedAction,
            &format!("the snapshot does not cover {added}; run {accept}"),
        );
    }
    for (old, new) in renamed {
        report.warn(
            Warning::RenamedAction,
            &format!(
                "`{old}` seems to be called `{new}` now, and was compared as that; run {accept}"
            ),
        );
    }
    if *unsteady > 0 {
        report.note(format!(
            "left out of the comparison, since a value in each differs from run to run: {} of the snapshot; run {accept}",
            counted(*unsteady, "sequence")
        ));
    }
}

fn changes(
    Comparison { mut changes, doubt, .. }: Comparison,
    accept: &str,
    report: &Report,
) -> Finding {
    let more = match changes.len() - 1 {
        0 => String::new(),
        others => format!(" (and {})", counted(others, "more change")),
    };
    let (remark, condition) = match doubt {
        Some(Doubt::Inferred) => (
            "; the old answer was inferred and not seen, so either the behaviour changed or the snapshot had missed it",
            format!("if today's answer is right, run {accept} with seed {}", report.seed),
        ),
        Some(Doubt::Digested) => (
            "; of this walk the snapshot has only a digest",
            format!(
                "`cargo pac --against REV` gives the shortest sequence, with both values; if the change is meant, run {accept}"
            ),
        ),
        None => ("", format!("if that is meant, run {accept}")),
    };
    let mut next_step = format!("{condition} and commit the snapshot");
    if let Some(name) = changes.iter().find_map(|it| secrets::unset_in(&it.expected)) {
        next_step = format!(
            "`{name}` was set when the snapshot was written, and is not now, so set it to any value; or, {next_step}"
        );
    }
    if !report.passed() {
        next_step =
            format!("{next_step}; but the test must first be adequate, and {}", report.reason);
    }
    changes.truncate(MOST_DIFFERENCES);
    Finding::Changes { differences: changes, remark: format!("{more}{remark}"), next_step }
}
