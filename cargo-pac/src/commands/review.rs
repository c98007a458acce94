//! `cargo pac review`: asks about each change of a snapshot, and accepts a file whose changes are all meant.

use crate::against;
use crate::gate::TestResult;
use crate::terminal::{self, DOUBTFUL};
use crate::workspace::{Session, Test};
use anyhow::{Context, Result};
use pac_engine::text::{counted, printable};
use pac_runtime::__protocol::{Difference, SnapshotStatus};
use pac_runtime::Verdict;

/// Each result of a test whose changes are accepted is replaced by that of the run which rewrites its snapshot.
pub fn run(session: &mut Session, tests: &[Test], results: &mut [TestResult]) -> Result<()> {
    session.request.accept = true;
    for result in results {
        let details = &result.report.details;
        let has_changed = result.report.verdict == Verdict::Changed;
        let snapshot = details
            .snapshot
            .as_ref()
            .filter(|it| has_changed && it.status == SnapshotStatus::Differs);
        let Some((test, snapshot)) = tests.iter().find(|it| it.id == result.id()).zip(snapshot)
        else {
            continue;
        };
        let count = counted(details.differences.len(), "change");
        terminal::note(&format!("\n{} has {count} from {}", test.id, printable(&snapshot.path)));
        details.notes.iter().for_each(|it| terminal::note(&format!("note: {}", printable(it))));
        if are_accepted(&details.differences)? {
            against::leave_changes(session, test, &details.differences)?;
            *result = session.run(std::slice::from_ref(test))?.remove(0);
        } else {
            terminal::note("The snapshot stays as it is, since it can only be accepted whole.");
        }
    }
    Ok(())
}

/// It asks until a change is rejected. With no more input, none is accepted.
fn are_accepted(changes: &[Difference]) -> Result<bool> {
    for (change, number) in changes.iter().zip(1..) {
        terminal::note(&format!("\n{DOUBTFUL}change {number} of {}{DOUBTFUL:#}", changes.len()));
        terminal::note(&format!("  {}", change.describe(Verdict::Changed)));
        loop {
            terminal::note("Is that meant? [a]ccept or [r]eject, then Enter");
            let answer =
                std::io::stdin().lines().next().transpose().context("could not read the answer")?;
            match answer.map(|it| it.trim().to_lowercase()).as_deref() {
                Some("a" | "accept" | "y" | "yes") => break,
                Some("r" | "reject" | "n" | "no") | None => return Ok(false),
                Some(_) => {}
            }
        }
    }
    Ok(true)
}
