//! What a test does about its snapshot: compare, write, or ask for one.

use super::guidance::Guidance;
use super::{Measured, Pipeline};
use crate::exec::{Executor, Stop};
use crate::explore::Effort;
use crate::model::{Machine, variant_of};
use crate::options::{Options, Randomness};
use crate::report::{Difference, SnapshotNote, SnapshotStatus, Warning};
use crate::snapshot::{
    Automaton, Comparison, Findings, Pins, Pool, RUSTC, Search, Snapshot, Version,
};
use crate::store::Stored;
use crate::text::{self, counted};
use crate::values::Mask;
use crate::verdict::Finding;
use crate::{Error, Report, store};
use pac_engine::secrets;

/// A snapshot's status after a run, and what keeps the test from passing.
type Checked = (SnapshotStatus, Option<Finding>);

/// The place of a test's snapshot.
pub(super) struct SnapshotFile<'a> {
    pub stored: &'a Stored,
    /// The changes of its pins, if `cargo pac` has found them out beforehand.
    known_changes: Option<&'a [Difference]>,
    /// What [`Self::compare_early`] found.
    compared: Option<Comparison>,
}

impl<'a> SnapshotFile<'a> {
    pub(super) fn new(stored: &'a Stored, known_changes: Option<&'a [Difference]>) -> Self {
        Self { stored, known_changes, compared: None }
    }

    /// Makes the comparison now that [`Self::check`] will judge.
    pub(super) fn compare_early(
        &mut self,
        old: &Snapshot,
        executor: &mut Executor,
        measured: &Measured,
    ) -> Result<(), Stop> {
        self.compared = Some(self.differences(old, false, executor, measured)?);
        Ok(())
    }

    pub(super) fn has_changes(&self) -> bool {
        self.compared.as_ref().is_some_and(|it| !it.changes.is_empty())
    }

    pub(super) fn read(&self) -> Result<Option<Snapshot>, Error> {
        let accept = self.stored.accept_command;
        Snapshot::read(&self.stored.path).map_err(|error| {
            error.with_remark(&format!(
                "It is left as it is: restore it, or delete it and run {accept}"
            ))
        })
    }

    pub(super) fn wants_writing(&self, old: Option<&Snapshot>) -> bool {
        self.stored.accept || (old.is_none() && self.stored.may_create)
    }

    /// Compares the system with the `old` snapshot, or writes a new one, which pins the corpus and what `guidance` found.
    pub(super) fn check(
        mut self,
        old: Option<&Snapshot>,
        guidance: Option<&Guidance>,
        executor: &mut Executor,
        pipeline: &mut Pipeline,
        measured: &Measured,
        report: &mut Report,
    ) -> Result<Option<Finding>, Stop> {
        let comparable = old.filter(|old| old.form == executor.form());
        let is_writing = self.wants_writing(old) && report.passed();
        // Also before it is replaced, so that the new one keeps the states that it knew.
        let found = match self.compared.take() {
            Some(found) => Some(found),
            None => comparable
                .map(|old| self.differences(old, is_writing, executor, measured))
                .transpose()?,
        };
        let has_changed_pins = !is_writing && found.as_ref().is_some_and(|it| it.has_changed_pins);
        // Only a test that passes knows the behaviour well enough to pin it.
        let (status, finding) = match (comparable, found) {
            (_, found) if is_writing => {
                let changes = found.map_or(Vec::new(), |it| it.changes);
                let mut corpus = executor.corpus.clone();
                corpus.extend(guidance.iter().flat_map(|it| it.to_pin(&changes)));
                let findings =
                    Findings { closed: measured.closed(), corpus: &corpus, changes: &changes };
                match self.write(comparable, &findings, executor, pipeline, report) {
                    // Nothing was promised of a snapshot that did not exist, and that nobody asked for.
                    Err(Stop::Budget) if !self.stored.accept => {
                        report.note("there was no time to write the snapshot; run the test once without `--time`".to_owned());
                        (SnapshotStatus::Missing, None)
                    }
                    other => other?,
                }
            }
            (Some(old), Some(found)) => self.judge(old, found, executor, report),
            _ => {
                let problem = if old.is_some() {
                    "is of the other form of driver"
                } else {
                    "is missing, and CI writes none"
                };
                let reason = format!("the snapshot {} {problem}", self.stored.shown);
                (SnapshotStatus::Missing, Some(self.ask_to_accept(reason)))
            }
        };
        report.details.snapshot =
            Some(SnapshotNote { path: self.stored.shown.clone(), status, has_changed_pins });
        Ok(finding)
    }

    fn differences(
        &self,
        old: &Snapshot,
        is_writing: bool,
        executor: &mut Executor,
        measured: &Measured,
    ) -> Result<Comparison, Stop> {
        let mut found = compare_automaton(old, executor, measured)?;
        // They were found with no model, so a renamed action counts as removed in them, and was never run.
        match self.known_changes.filter(|_| is_writing && found.renamed.is_empty()) {
            Some(changes) => found.add_changed_pins(changes.to_vec()),
            None => old.compare_pins(executor, &mut found)?,
        }
        Difference::rank(&mut found.changes);
        Ok(found)
    }

    fn ask_to_accept(&self, reason: String) -> Finding {
        Finding::unchecked(
            reason,
            format!("run {}, and commit the file", self.stored.accept_command),
        )
    }

    fn judge(
        &self,
        old: &Snapshot,
        found: Comparison,
        executor: &Executor,
        report: &mut Report,
    ) -> Checked {
        let accept = self.stored.accept_command;
        mention_masks(old, Some(old), report);
        if old.holds_secret || found.holds_secret {
            report.note(format!("the snapshot holds the value of a secret environment variable; run {accept}, and replace that secret if the file was ever shared"));
        }
        if !old.pins.as_ref().is_some_and(|pins| pins.has_values)
            && executor.may_give_values()
            && executor.statistics.has_value
        {
            report.note(format!(
                "the driver gives values, and the snapshot holds none; run {accept}"
            ));
        }
        if old.last_search < Search::of(executor) && executor.drawn.is_some() {
            report.note(format!(
                "a smaller search than this one wrote the snapshot, so every run searches in full; run {accept}"
            ));
        }
        mention(&found, accept, report);
        if !found.changes.is_empty() {
            return (SnapshotStatus::Differs, Some(changes(old, found, accept, report)));
        }
        if old.depth == executor.options.max_len {
            return (SnapshotStatus::Matches, None);
        }
        // One side knows nothing of the other's longer sequences, and a change may lie there.
        let [then, now] = [old.depth, executor.options.max_len].map(|depth| {
            depth.map_or("no `max_len`".to_owned(), |steps| format!("`max_len = {steps}`"))
        });
        let reason = format!(
            "the snapshot was taken with {then} and the test has {now}, so only the shorter sequences could be compared"
        );
        (SnapshotStatus::Differs, Some(self.ask_to_accept(reason)))
    }

    fn write(
        &self,
        old: Option<&Snapshot>,
        findings: &Findings,
        executor: &mut Executor,
        pipeline: &mut Pipeline,
        report: &mut Report,
    ) -> Result<Checked, Stop> {
        let mut automaton = None;
        // The samples that stand for drawn arguments depend on the seed, so their model is not kept.
        if let Some(machine) = findings.closed.filter(|_| executor.drawn.is_none()) {
            automaton =
                record(old.and_then(|old| old.automaton.as_ref()), machine, executor, pipeline)?;
            if automaton.is_none() {
                return Ok((
                    SnapshotStatus::Missing,
                    Some(Finding::unchecked(
                        "no snapshot was written: a closer look found behaviour that the model could not settle on",
                        "run it without `snapshot` and with other seeds, to see how large the system is",
                    )),
                ));
            }
        }
        let mut snapshot = pinned(old, automaton, findings, executor)?;
        // An automaton would pin what this seed's random numbers happened to decide.
        let is_by_chance = executor.options.random == Randomness::Seeded
            && snapshot.pins.as_ref().is_some_and(Pins::has_unsteady_walks);
        if is_by_chance && snapshot.automaton.is_some() {
            snapshot = pinned(old, None, findings, executor)?;
        }
        if !executor.faults.unknown().is_empty() {
            return Err(Stop::Faults);
        }
        mention_masks(&snapshot, old, report);
        if let weight @ 2.. = executor.statistics.weight_of_values() {
            report.note(format!(
                "the values that the driver returns are large, so the snapshot covers up to {weight} times fewer sequences than usual; return smaller values to cover more"
            ));
        }
        if old == Some(&snapshot) {
            return Ok((SnapshotStatus::Matches, None));
        }
        (snapshot.rustc, snapshot.last_search) = (Some(RUSTC.to_owned()), Search::of(executor));
        store::write_atomically(&self.stored.path, &snapshot.to_string())?;
        report.details.accepted = findings.changes.to_vec();
        Ok((SnapshotStatus::Written, None))
    }
}

/// Whether `old` is in the latest format, and was taken with today's form of driver and `max_len`.
pub(super) fn is_current(old: &Snapshot, executor: &Executor) -> bool {
    (old.version, old.form, old.depth)
        == (Version::LATEST, executor.form(), executor.options.max_len)
}

/// Whether the run that made `report` wrote its snapshot.
pub(super) fn was_written(report: &Report) -> bool {
    report.details.snapshot.as_ref().is_some_and(|it| it.status == SnapshotStatus::Written)
}

/// `old`, if it can keep its sections, so that only those are rewritten whose answers have changed.
pub(super) fn updatable<'s>(
    old: Option<&'s Snapshot>,
    executor: &mut Executor,
) -> Result<Option<&'s Snapshot>, Stop> {
    let Some(old) = old else { return Ok(None) };
    let examples = old.pins.iter().flat_map(Pins::starts).flatten();
    let can_update = is_current(old, executor)
        && old.search >= Search::of(executor)
        && old.pins.as_ref().is_none_or(|it| it.has_values == executor.may_give_values())
        && old.actions.names().chain(examples).all(|it| executor.has_action(it))
        && !old.pins.as_ref().map_or(Ok(false), |it| it.has_stale_starts(executor))?;
    Ok(can_update.then_some(old))
}

/// A snapshot with this `automaton`, and with today's pins.
fn pinned(
    old: Option<&Snapshot>,
    automaton: Option<Automaton>,
    findings: &Findings,
    executor: &mut Executor,
) -> Result<Snapshot, Stop> {
    let updated =
        updatable(old.filter(|it| it.automaton.is_some() == automaton.is_some()), executor)?;
    let search = Search::of(executor);
    let mut snapshot = Snapshot {
        version: Version::LATEST,
        rustc: old.and_then(|it| it.rustc.clone()),
        form: executor.form(),
        depth: executor.options.max_len,
        search: updated.map_or(search, |it| it.search),
        // A smaller search is recorded only if the file changes otherwise too.
        last_search: updated.map_or(search, |it| it.last_search.max(search)),
        actions: updated.map_or_else(
            || Pool::of(executor),
            |it| it.extended_actions(executor, findings.changes),
        ),
        automaton,
        pins: None,
        holds_secret: false,
    };
    snapshot.pins = Pins::record(executor, &mut snapshot, old, updated.is_some(), findings)?;
    Ok(snapshot)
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

/// Makes the automaton to store, if a model passes its checks. A check that fails is in the tree, and so the next
/// model is a better one.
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

/// Every report tells of a tie, or of a part that is left out wholly, if the `old` file still compared it. A bug may be what makes it vary.
fn mention_masks(snapshot: &Snapshot, old: Option<&Snapshot>, report: &mut Report) {
    let Some(pins) = &snapshot.pins else { return };
    let earlier = old.and_then(|it| it.pins.as_ref()).map(|it| &it.masks);
    let tied = pins.tied_variants();
    let is_news = pins.masks.places().any(|place| {
        (place.2.mask == Mask::Whole || tied.contains(&variant_of(place.0)))
            && earlier.is_none_or(|it| it.places().all(|it| it != place))
    });
    let with_ties = |note: String| match tied[..] {
        [] => note,
        _ => format!(
            "{note}. The same calls can get different answers from {}, as when the order of a `HashMap` breaks a tie, \
             which may be a bug. Those answers are still compared in some sequences with no tie",
            text::list(&tied, 4)
        ),
    };
    match pins.masks.describe().map(with_ties) {
        Some(note) if is_news => report.note(note),
        Some(note) => report.note_detail(note),
        None => {}
    }
    if let Some(note) = pins.describe_unsteady_walks() {
        report.note_detail(note);
    }
}

fn mention(
    Comparison { added, renamed, unsteady, unpinned, changes, .. }: &Comparison,
    accept: &str,
    report: &mut Report,
) {
    if !added.is_empty() {
        let added = text::list(added, 8);
        report.warn(
            Warning::AddedAction,
            &format!("the snapshot does not cover {added} yet, so a change there would pass; run {accept}"),
        );
    }
    if !unpinned.is_empty() {
        report.note(format!(
            "{} changed on one branch while an action was added on another, so the snapshot does not cover the two together; run {accept}",
            text::list(unpinned, 8)
        ));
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
        let sequences = counted(*unsteady, "sequence");
        let news = format!("the answers to {sequences} of the snapshot now differ from run to run");
        report.note(match changes[..] {
            [] => format!("{news}. They may always have, so they were left out of the comparison; `cargo pac --against REV` tells if that is new, and {accept} ends this note"),
            _ => format!("{news}, as they do when the order of a `HashMap` decides them"),
        });
    }
}

fn changes(
    old: &Snapshot,
    Comparison { changes, is_inferred, .. }: Comparison,
    accept: &str,
    report: &mut Report,
) -> Finding {
    if let Some(then) = old.rustc.as_ref().filter(|it| *it != RUSTC) {
        report.note(format!(
            "the snapshot was written with Rust {then}, and this is Rust {RUSTC}; the standard library's `Debug` text, messages and hashes may differ between the two"
        ));
    }
    let (remark, condition) = match is_inferred {
        true => (
            "; the old answer was inferred and not seen, so either the behaviour changed or the snapshot had missed it",
            format!("if today's answer is right, run {accept} with seed {}", report.seed),
        ),
        false => ("", format!("if that is meant, run {accept}")),
    };
    let mut next_step = format!("{condition} and commit the snapshot");
    if let Some(name) = changes.iter().find_map(|it| secrets::unset_in(&it.expected)) {
        next_step = format!(
            "`{name}` was set when the snapshot was written, and is not now, so set it to any value; or, {next_step}"
        );
    }
    if !report.passed() && !report.details.is_recheck {
        next_step =
            format!("{next_step}; but the test must first be adequate, and {}", report.reason);
    }
    Finding::Changes { differences: changes, remark: remark.to_owned(), next_step }
}
