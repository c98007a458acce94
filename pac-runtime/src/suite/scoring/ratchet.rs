//! A suite must stay as strong as a committed baseline.
//!
//! The baseline holds sequences, not a score, and both they and today's suite are measured on
//! today's model. So nothing but losing a test can trip it: not a new one, a seed, or the learner.

use super::coverage::FaultCoverage;
use crate::Error;
use crate::collections::{CollectVec, Order};
use crate::exec::Executor;
use crate::json;
use crate::model::{Machine, Word};
use crate::store::{Header, Stored, parse_sequences, read_text, write_atomically};
use crate::suite::report::Ratchet;
use crate::text::{self, counted};

const HEADER: Header = Header { kind: "baseline", version: 1 };
const PREFACE: &str =
    "# What the test suite once ran. It must stay as strong. Update this with `cargo pac accept`.";

/// Compares the suite with the baseline, or writes the baseline. `useful` are the suite's
/// sequences that add something, and `coverage` is theirs.
pub(super) fn compare(
    baseline: &Stored,
    machine: &Machine,
    executor: &Executor,
    useful: &[Word],
    coverage: &FaultCoverage,
) -> Result<Ratchet, Error> {
    let Stored { path, shown, accept, accept_command, may_create } = baseline;
    let vocabulary = &executor.vocabulary;
    let ratchet = |holds, written, reason: String| {
        Ok(Ratchet { path: shown.clone(), holds, written, reason })
    };
    let stored =
        if path.exists() { parse_sequences(HEADER, &read_text(path)?, path)? } else { Vec::new() };
    if *accept || (!path.exists() && *may_create) {
        let mut sequences: Vec<Vec<String>> =
            useful.iter().map(|word| vocabulary.names(word)).collect_vec();
        sequences.order();
        if path.exists() && stored.iter().map(|(_, names)| names).eq(&sequences) {
            return ratchet(true, false, format!("the suite is as strong as {shown}"));
        }
        let lines = String::from_iter(sequences.iter().map(|names| json::list(names) + "\n"));
        write_atomically(path, &format!("{PREFACE}\n{HEADER}\n{lines}"))?;
        return ratchet(true, true, format!("wrote the baseline {shown}; commit it"));
    }
    if !path.exists() {
        return ratchet(
            false,
            false,
            format!("the baseline {shown} is missing, and CI writes none; run {accept_command}"),
        );
    }
    // To drop a sequence that can no longer be run would drop a check unseen.
    let word = |(line, names): &(usize, Vec<String>)| {
        executor.modelled_word(names).map_err(|cause| {
            Error::line(path, *line, format!("{cause}. Edit this line, or run {accept_command}"))
        })
    };
    let words: Vec<Word> = stored.iter().map(word).collect::<Result<_, _>>()?;
    let mut before = FaultCoverage::new(machine);
    words.iter().for_each(|word| _ = before.add(word));
    let fewer = coverage.untaken().len().saturating_sub(before.untaken().len());
    let missed = coverage.surviving_targets().saturating_sub(before.surviving_targets());
    let Some(lost) = words
        .iter()
        .filter(|word| fewer + missed > 0 && coverage.gain(word) > 0.0)
        .min_by_key(|word| word.len())
    else {
        return ratchet(true, false, format!("the suite is at least as strong as {shown}"));
    };
    let loss = if fewer > 0 {
        format!("exercises {} fewer", counted(fewer, "transition"))
    } else {
        "checks less of where its steps lead".to_owned()
    };
    let lost = text::sequence(&vocabulary.names(lost));
    ratchet(
        false,
        false,
        format!(
            "the suite {loss} than its baseline: no test runs {lost} any more; restore it, or run {accept_command}"
        ),
    )
}
