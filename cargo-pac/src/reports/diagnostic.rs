//! A failed test, laid out as the compiler lays out an error: what happened, where, the calls, and what to do.

use super::content;
use crate::gate::TestResult;
use crate::terminal::{BAD, style, wrapped};
use pac_engine::text::{list, printable, sequence, shell_word, shortened};
use pac_runtime::__protocol::{Difference, FaultNote, Topic};
use pac_runtime::{Report, Verdict};
use std::fmt::Display;

/// This many faults or changes of one test are shown with their calls. Each further one takes a line.
const MOST_IN_FULL: usize = 3;
/// A longer sequence is written with its repeats folded, if that makes it short.
const MOST_CALLS: usize = 24;
/// A longer one is cut, if folding does not make it short.
const MOST_UNFOLDED_CALLS: usize = 72;
const MOST_CHARACTERS: usize = 600;

/// The lines of one test's failure.
struct Diagnostic<'r> {
    result: &'r TestResult,
    lines: Vec<String>,
}

pub fn render(result: &TestResult) -> String {
    let (mut diagnostic, report) = (Diagnostic { result, lines: Vec::new() }, &result.report);
    let faults = Vec::from_iter(report.unknown_faults());
    match report.verdict {
        _ if report.passed() => diagnostic.stopped(),
        Verdict::Fault if !faults.is_empty() => diagnostic.faults(&faults),
        Verdict::Changed => diagnostic.changes(&report.details.differences),
        _ => diagnostic.shortfall(),
    }
    diagnostic.lines.join("\n")
}

/// The sequences that [`render`] shows as calls, if they have such a form.
pub fn sequences_in_full(report: &Report) -> Vec<&Vec<String>> {
    let faults = Vec::from_iter(report.unknown_faults());
    let changes = with_consequences(&report.details.differences);
    let faults = with_alike_laws(&faults).into_iter().map(|it| &it.0.witness);
    let changes = changes.iter().filter(|_| report.verdict == Verdict::Changed);
    let shown = faults.chain(changes.map(|it| &it.0.actions)).take(MOST_IN_FULL);
    // An annotation shows the witness.
    shown.chain(&report.witness).collect()
}

/// Whether a report gives each of `actions` a line of its own.
pub fn is_listed(actions: &[String]) -> bool {
    let folds_well = sequence(actions).len() <= MOST_CHARACTERS / 2;
    (1..=if folds_well { MOST_CALLS } else { MOST_UNFOLDED_CALLS }).contains(&actions.len())
}

impl Diagnostic<'_> {
    fn heading(&mut self, text: &str, place: Option<&str>) {
        let TestResult { report, file, line, .. } = self.result;
        let word = content::status(self.result);
        let style = if report.passed() { BAD } else { style(report.verdict) };
        if !self.lines.is_empty() {
            self.lines.push(String::new());
        }
        let heading =
            format!("{style}{word}{style:#} {}: {}", printable(&report.name), printable(text));
        self.lines.push(wrapped(&heading, "", "  "));
        let driver = file.as_ref().zip(*line).map(|(file, line)| format!("{file}:{line}"));
        self.lines.extend(place.or(driver.as_deref()).map(|it| format!("  --> {}", printable(it))));
    }

    fn calls(&mut self, actions: &[String]) {
        let lines = match self.result.calls.get(actions) {
            Some(calls) => calls.clone(),
            None if is_listed(actions) => actions.to_vec(),
            None => {
                let folded = sequence(actions);
                let count = format!("({} steps; `--verbose` shows them all)", actions.len());
                match shortened(&folded, MOST_CHARACTERS) {
                    all if all == folded => vec![folded],
                    start => vec![start.into_owned(), actions[actions.len() - 1].clone(), count],
                }
            }
        };
        self.lines.extend(lines.iter().map(|it| wrapped(&printable(it), "   | ", "   |     ")));
    }

    fn remark(&mut self, label: impl Display, text: &str) {
        self.lines.push(wrapped(&printable(text), &format!("   = {label}: "), "     "));
    }

    fn faults(&mut self, faults: &[&FaultNote]) {
        for (nth, (fault, laws)) in with_alike_laws(faults).into_iter().enumerate() {
            match nth < MOST_IN_FULL {
                true => self.fault(fault),
                false => self.remark("another fault", &shortened(&fault.reason, MOST_CHARACTERS)),
            }
            if !laws.is_empty() {
                self.remark(
                    "likewise",
                    &format!("the same calls break {}", list(&laws, laws.len())),
                );
            }
        }
        self.advice(if faults.len() > 1 { "help with the first" } else { "help" });
        let actions =
            String::from_iter(faults[0].witness.iter().map(|it| format!(" {}", shell_word(it))));
        let replay = content::replay_command(self.result) + &actions;
        match content::plain_command(self.result) {
            Some(command) => self.command("to get a plain test, run", &command),
            None if faults[0].witness.len() <= MOST_CALLS => {
                self.command("to see each step, run", &replay)
            }
            None => self.rerun(),
        }
    }

    fn fault(&mut self, fault: &FaultNote) {
        let calls = if fault.witness.is_empty() { "a new system" } else { "this sequence" };
        let place = fault.location.as_ref().map_or(String::new(), |it| format!(" at {it}"));
        let what =
            fault.reason.replacen(&sequence(&fault.witness), calls, 1).replacen(&place, "", 1);
        self.heading(&what, fault.location.as_deref());
        if !fault.witness.is_empty() {
            self.calls(&fault.witness);
        }
    }

    fn changes(&mut self, changes: &[Difference]) {
        let details = &self.result.report.details;
        let against = details.against.as_ref().filter(|it| it.differs);
        let against = against.map_or(String::new(), |it| format!(", against {}", it.revision));
        for (nth, (change, later)) in with_consequences(changes).into_iter().enumerate() {
            match change.among {
                _ if nth >= MOST_IN_FULL => {
                    self.remark("another change", &change.describe(Verdict::Changed))
                }
                Some(_) => self.heading(&change.describe(Verdict::Changed), None),
                None => self.change(change, &against),
            }
            for consequence in later {
                match consequence.actions.strip_prefix(&change.actions[..]) {
                    Some(rest) => {
                        let rest = Difference { actions: rest.to_vec(), ..consequence.clone() };
                        self.remark("then", &rest.describe(Verdict::Changed));
                    }
                    None => self.remark("likewise", &consequence.describe(Verdict::Changed)),
                }
            }
        }
        if changes.iter().any(|it| it.describe_values().contains("Pick(")) {
            self.remark("note", "`Pick(0)` is the first id that the calls returned, `Pick(1)` the second, and so on");
        }
        let is_masked = |it: &Difference| {
            it.observed.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == "_")
        };
        if changes.iter().any(is_masked) {
            self.remark(
                "note",
                "`_` stands for a value that the snapshot leaves out, since it may vary",
            );
        }
        self.advice("help");
    }

    fn change(&mut self, change: &Difference, against: &str) {
        let subject =
            if change.field.is_some() { "after these calls," } else { "the last of these calls" };
        let arm = self.result.arms.get(change.variant());
        let arm = self.result.file.as_ref().zip(arm).map(|(file, line)| format!("{file}:{line}"));
        self.heading(&format!("{subject} {}{against}", change.describe_values()), arm.as_deref());
        self.calls(&change.actions);
    }

    /// For a verdict that says too little was shown.
    fn shortfall(&mut self) {
        let report = &self.result.report;
        self.heading(&report.reason, None);
        let facts = report.facts().into_iter().chain(content::coverage(self.result));
        let shown = [Topic::Score(report.details.metric), Topic::Code, Topic::NeverRan];
        for (label, fact) in facts.filter(|it| shown.contains(&it.0)) {
            self.remark(label, &fact);
        }
        self.advice("help");
        if !self.result.is_error {
            self.rerun();
        }
    }

    /// For a test that passed, and does not meet the gate's thresholds.
    fn stopped(&mut self) {
        self.result.failures().iter().for_each(|reason| self.heading(reason, None));
    }

    /// Adds the warnings and notes, and then the next step under `label`.
    fn advice(&mut self, label: &str) {
        let report = &self.result.report;
        let details = &report.details;
        report.warnings.iter().for_each(|it| self.remark("warning", it));
        let facts =
            report.facts().into_iter().filter(|it| matches!(it.0, Topic::Fixed | Topic::Time));
        facts.for_each(|(label, fact)| self.remark(label, &fact));
        details.urgent_notes.iter().for_each(|it| self.remark("note", it));
        if let Some(file) = &details.saved {
            self.remark("note", &format!("saved in {file}; commit that file with your fix"));
        }
        details.next_step.iter().for_each(|it| self.remark(label, it));
    }

    fn rerun(&mut self) {
        if let Some(command) = &self.result.report.details.reproduce {
            self.command("to see more, run", &format!("{command} --verbose"));
        }
    }

    /// A command is never wrapped, so that it can be copied.
    fn command(&mut self, purpose: &str, command: &str) {
        self.lines.push(format!("   = {purpose}: {}", printable(command)));
    }
}

/// Gives each fault with the further laws that its witness breaks in the same way. One mistake in an iterator often
/// breaks the law of each method that returns it.
fn with_alike_laws<'f>(faults: &[&'f FaultNote]) -> Vec<(&'f FaultNote, Vec<&'f String>)> {
    let wording = |it: &FaultNote| it.law.as_ref().map(|_| it.reason.replacen(&it.message, "", 1));
    let mut groups = Vec::<(&FaultNote, Vec<_>)>::new();
    for &fault in faults {
        let is_alike = |other: &FaultNote| {
            fault.law.is_some()
                && (&other.witness, wording(other)) == (&fault.witness, wording(fault))
        };
        match groups.iter_mut().find(|it| is_alike(it.0)) {
            Some((_, laws)) => laws.push(&fault.message),
            None => groups.push((fault, Vec::new())),
        }
    }
    groups
}

/// Groups each change with those whose sequences go on from its own, since one edit often shows again in later calls;
/// and with those that read the same but for their arguments.
/// A group stands where the first of its changes did.
fn with_consequences(changes: &[Difference]) -> Vec<(&Difference, Vec<&Difference>)> {
    let mut groups = Vec::<(&Difference, Vec<_>)>::new();
    for change in changes {
        let leads_to_it = |it: &&Difference| {
            it.among.or(change.among).is_none()
                && it.actions.len() < change.actions.len()
                && change.actions.starts_with(&it.actions)
        };
        let earlier = changes.iter().filter(leads_to_it).min_by_key(|it| it.actions.len());
        let first = earlier.unwrap_or(change);
        let reads_alike = |it: &&Difference| {
            it.among.or(first.among).is_none()
                && (it.variant(), it.describe_values())
                    == (first.variant(), first.describe_values())
        };
        let first = groups.iter().map(|it| it.0).find(reads_alike).unwrap_or(first);
        let place = groups.iter().position(|it| it.0 == first).unwrap_or_else(|| {
            groups.push((first, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.extend((change != first).then_some(change));
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;
    use pac_runtime::__protocol::FaultSort;

    #[test]
    fn laws_that_one_sequence_breaks_in_the_same_way_are_told_together() {
        let broken = |(law, action, sides): (&str, &str, &str)| {
            let reason = format!("`{action}` breaks the law `{law}`: {sides}");
            let note = FaultNote::new(FaultSort::Law, law.into(), vec![action.into()], reason);
            FaultNote { law: Some("iterator".to_owned()), ..note }
        };
        let all = [
            ("iterator(keys)", "Put", "1 is not 0"),
            ("iterator(drain)", "Put", "0 is not 1"),
            ("iterator(values)", "Put", "1 is not 0"),
            ("iterator(iter)", "Pop", "1 is not 0"),
        ]
        .map(broken);
        assert_eq!(
            with_alike_laws(&all.each_ref()),
            [(&all[0], vec![&all[2].message]), (&all[1], vec![]), (&all[3], vec![])]
        );
    }

    #[test]
    fn a_long_sequence_is_listed_unless_it_repeats_itself() {
        let varied = |steps| Vec::from_iter((0..steps).map(|it| format!("Deposit({it})")));
        assert!(is_listed(&varied(30)) && !is_listed(&varied(100)));
        assert!(!is_listed(&vec!["Deposit(1)".to_owned(); 30]));
    }

    #[test]
    fn a_change_that_goes_on_from_another_or_reads_like_it_is_told_with_it() {
        let change = |actions: &str| {
            Difference::new(actions.split(' ').map(str::to_owned).collect(), Default::default())
        };
        let all = ["Pay Refund Ship", "Get", "Pay Refund", "Pay Refund Ship Get"].map(change);
        assert_eq!(with_consequences(&all), [(&all[2], vec![&all[0], &all[3]]), (&all[1], vec![])]);
        let all = ["Add(1) Lend(1)", "Get", "Add(2) Lend(2)"].map(change);
        assert_eq!(with_consequences(&all), [(&all[0], vec![&all[2]]), (&all[1], vec![])]);
    }
}
