//! What a test does about its snapshot: compare, write, or ask for one.

use super::Study;
use super::summary::{MOST_DIFFERENCES, describe_pair};
use crate::explore::Effort;
use crate::lab::{Halt, Lab};
use crate::model::Machine;
use crate::report::{Difference, SnapshotNote, SnapshotStatus, Warning};
use crate::snapshot::{Change, Comparison, Snapshot};
use crate::store::Stored;
use crate::text::{self, counted};
use crate::verdict::Judgement;
use crate::{Error, Report, Verdict, store};

pub(super) struct SnapshotFile<'a>(pub &'a Stored);

impl SnapshotFile<'_> {
    pub(super) fn read(&self) -> Result<Option<Snapshot>, Error> {
        let accept = self.0.accept_command;
        Snapshot::read(&self.0.path).map_err(|mut error| {
            if let Error::File { cause, .. } = &mut error {
                cause.push_str(&format!(
                    ". It is left as it is: restore it, or delete it and run {accept}"
                ));
            }
            error
        })
    }

    pub(super) fn settle(
        &self,
        stored: Option<&Snapshot>,
        lab: &mut Lab,
        study: &mut Study,
        current: &Machine,
        report: &mut Report,
    ) -> Result<(), Halt> {
        let accept = self.0.accept_command;
        let comparable = stored.filter(|stored| stored.model().machine.form() == lab.form());
        let has_tried_pairs = Effort::of(lab.options).is_exhaustive
            && report.details.reach.as_ref().is_some_and(|reach| reach.closed);
        let comparison =
            comparable.map(|stored| stored.compare(lab, current, has_tried_pairs)).transpose()?;
        let wants_writing = self.0.accept || (stored.is_none() && self.0.may_create);
        // Only an adequate test knows the behaviour well enough to pin it.
        let status = match comparison {
            _ if wants_writing && report.passed() => self.write(stored, lab, study, report)?,
            Some(comparison) => {
                match (compared(comparison, accept, report), stored.and_then(Snapshot::depth)) {
                    (SnapshotStatus::Matches, depth) if depth != lab.options.max_len => {
                        self.refuse_other_depth(depth, lab.options.max_len, report)
                    }
                    (status, _) => status,
                }
            }
            None => {
                if report.passed() {
                    let problem = if stored.is_some() {
                        "is of the other form of driver"
                    } else {
                        "is missing, and CI writes none"
                    };
                    let reason = format!("the snapshot {} {problem}", self.0.shown);
                    report.overrule(Judgement::new(
                        Verdict::Inconclusive,
                        reason,
                        format!("run {accept}, and commit the file"),
                    ));
                }
                SnapshotStatus::Missing
            }
        };
        report.details.snapshot = Some(SnapshotNote { path: self.0.shown.clone(), status });
        Ok(())
    }

    /// One side knows nothing of the other's longer sequences, and a change may lie there.
    fn refuse_other_depth(
        &self,
        then: Option<usize>,
        now: Option<usize>,
        report: &mut Report,
    ) -> SnapshotStatus {
        let [then, now] = [then, now].map(|depth| {
            depth.map_or("no `max_len`".to_owned(), |steps| format!("`max_len = {steps}`"))
        });
        if report.passed() {
            report.overrule(Judgement::new(
                Verdict::Inconclusive,
                format!("the snapshot was taken with {then} and the test has {now}, so only the shorter sequences could be compared"),
                format!("run {}, and commit the file", self.0.accept_command),
            ));
        }
        SnapshotStatus::Differs
    }

    fn write(
        &self,
        stored: Option<&Snapshot>,
        lab: &mut Lab,
        study: &mut Study,
        report: &mut Report,
    ) -> Result<SnapshotStatus, Halt> {
        let Some(snapshot) = record(stored, lab, study)? else {
            let reason = "no snapshot was written: a closer look found behaviour that the model could not settle on";
            report.overrule(Judgement::new(
                Verdict::Inconclusive,
                reason,
                "run it without `snapshot` and with other seeds, to see how large the system is",
            ));
            return Ok(SnapshotStatus::Missing);
        };
        if stored == Some(&snapshot) {
            return Ok(SnapshotStatus::Matches);
        }
        store::write_atomically(&self.0.path, &snapshot.to_string()).map_err(Halt::Error)?;
        Ok(SnapshotStatus::Written)
    }
}

/// A check that fails is in the tree, and so the next model is a better one.
fn record(
    stored: Option<&Snapshot>,
    lab: &mut Lab,
    study: &mut Study,
) -> Result<Option<Snapshot>, Halt> {
    const MOST_ATTEMPTS: usize = 30;
    let repeats = Effort::of(lab.options).repeats;
    for _ in 0..MOST_ATTEMPTS {
        let Some(machine) = study.confirm(lab)? else { break };
        if let Some(snapshot) = Snapshot::record(lab, &machine, repeats, stored)? {
            return Ok(Some(snapshot));
        }
    }
    Ok(None)
}

fn compared(
    Comparison { changes, is_inferred, added, renamed }: Comparison,
    accept: &str,
    report: &mut Report,
) -> SnapshotStatus {
    if !added.is_empty() {
        let added = text::list(&added, 8);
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
    let difference = |Change { actions, was, now }: &Change| {
        let (expected, observed) = describe_pair(Some(was), now.as_ref());
        Difference {
            actions: actions.clone(),
            expected,
            observed: if now.is_some() { observed } else { "no such action".to_owned() },
        }
    };
    let differences: Vec<Difference> =
        changes.iter().take(MOST_DIFFERENCES).map(difference).collect();
    let Some(first) = differences.first() else { return SnapshotStatus::Matches };
    let more = if changes.len() > 1 {
        format!(" (and {})", counted(changes.len() - 1, "more change"))
    } else {
        String::new()
    };
    let (doubt, condition) = match is_inferred {
        true => (
            "; the old answer was inferred and not seen, so either the behaviour changed or the snapshot had missed it",
            format!("if today's answer is right, run {accept} with seed {}", report.seed),
        ),
        false => ("", format!("if that is meant, run {accept}")),
    };
    let mut next_step = format!("{condition} and commit the snapshot");
    if !report.passed() {
        next_step =
            format!("{next_step}; but the test must first be adequate, and {}", report.reason);
    }
    report.overrule(Judgement::new(
        Verdict::Changed,
        format!("{}{more}{doubt}", first.describe(Verdict::Changed)),
        next_step,
    ));
    report.witness = Some(first.actions.clone());
    report.details.differences = differences;
    SnapshotStatus::Differs
}
