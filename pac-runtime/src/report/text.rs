//! A report as a person reads it.

use super::{
    CacheNote, Fact, FailedTrial, FaultNote, FaultSort, HoldOutSummary, Reach, Report,
    SnapshotNote, SnapshotStatus, TimeNote, Topic, Trials,
};
use crate::collections::CollectVec;
use crate::model::variant_of;
use crate::text::{self, counted, grouped, percent, printable, rate, whole_percent};
use crate::{Claim, Learner, Sampler, Verdict};
use std::fmt;

impl TimeNote {
    fn describe(&self) -> String {
        let time =
            format!("{:?}", std::time::Duration::from_millis((self.seconds * 1e3).round() as u64));
        match (self.budget, self.is_cut) {
            (Some(budget), false) => {
                format!("to keep to {time} it ran with `budget = {budget}`, which repeats this run")
            }
            (Some(budget), true) => {
                format!("it ran with `budget = {budget}`, and was cut short to keep to {time}")
            }
            (None, false) => format!("the whole run fitted in {time}, with no `budget`"),
            (None, true) => format!("it was cut short to keep to {time}"),
        }
    }
}

impl Trials {
    fn describe(&self, delta: f64) -> String {
        let [share, lower, upper] = [self.share, self.lower, self.upper].map(rate);
        let confidence = percent(1.0 - delta);
        let seed = self.shown_seed.map_or(String::new(), |seed| format!(", with seed {seed},"));
        let shown = match &self.weakest {
            None => "the weakest".to_owned(),
            Some(FailedTrial { seed, verdict, reason, .. }) => format!(
                "the weakest, with seed {seed}, was {verdict}: {reason}. The weakest that passed"
            ),
        };
        format!(
            "{share} adequate, between {lower} and {upper} with {confidence} confidence; {shown}{seed} follows"
        )
    }
}

impl HoldOutSummary {
    fn describe(&self) -> String {
        let class = |name: &str, counts: [usize; 3]| {
            let [all, distinct, right] = counts.map(grouped);
            format!(
                "{all} new sequences whose last step was {name} ({distinct} distinct), of which {right} were predicted"
            )
        };
        let Self { confusion, distinct_positives, distinct_negatives } = self;
        let ok = [confusion.positives(), *distinct_positives, confusion.true_positives];
        let refused = [confusion.negatives(), *distinct_negatives, confusion.true_negatives];
        match confusion.negatives() {
            0 => class("ok", ok),
            _ => format!("{}; and {}", class("ok", ok), class("refused", refused)),
        }
    }
}

impl SnapshotNote {
    fn describe(&self) -> String {
        let status = match self.status {
            SnapshotStatus::Matches => "matches",
            SnapshotStatus::Differs => "differs",
            SnapshotStatus::Written => "was written; read it and commit it",
            SnapshotStatus::Missing => "was not written",
        };
        format!("{} {status}", self.path)
    }
}

impl CacheNote {
    fn describe(&self) -> String {
        match self.was_stale {
            true => "the system has changed, so its old answers were not used".to_owned(),
            false => format!("{} came from earlier runs", counted(self.recalled, "further answer")),
        }
    }
}

impl Reach {
    fn describe(&self, learner: Learner) -> String {
        if !self.closed {
            return "the search ended before it had listed every state".to_owned();
        }
        let mut checks = vec![match (learner, self.triples) {
            (Learner::Active, _) => "each transition checked by the active learner".to_owned(),
            (_, None) => "all pairs of actions from each state".to_owned(),
            (_, Some(1.0)) => "all pairs and triples of actions from each state".to_owned(),
            (_, Some(share)) => format!(
                "all pairs and {} of the triples of actions from each state",
                whole_percent(share)
            ),
        }];
        if self.spares_trap && learner != Learner::Active {
            checks[0] += " that do not start with a step into a dead end";
        }
        checks.push(format!("loops repeated {} times", self.repeats));
        checks.extend(
            self.cycle_repeats.map(|times| format!("cycles of up to 4 steps {times} times")),
        );
        checks.push(format!("sequences of up to {} steps", grouped(self.longest_walk)));
        let cut = self.max_len.map_or(String::new(), |depth| format!("; all cut at {depth} steps"));
        format!("the search tried {}{cut}", checks.join(", "))
    }
}

impl Report {
    /// "adequate (closed)".
    #[doc(hidden)]
    pub fn beside_claim(&self, verdict: impl fmt::Display) -> String {
        match self.claim {
            Some(claim) => format!("{verdict} ({claim})"),
            None => verdict.to_string(),
        }
    }

    /// Whether the score, read alone, looks like a pass.
    #[doc(hidden)]
    pub fn has_passing_score(&self) -> bool {
        self.bcr.is_some_and(|estimate| estimate >= 1.0 - self.details.eps)
    }

    /// One line about all the known faults, if there are any.
    fn known_faults(&self) -> Option<String> {
        const MOST_NAMED: usize = 4;
        let known = self.details.faults.iter().filter(|it| it.known).collect_vec();
        let name = |fault: &&FaultNote| {
            let last = fault
                .witness
                .last()
                .map_or(String::new(), |it| format!(" in `{}`", variant_of(it)));
            let place = fault.location.as_ref().map_or(String::new(), |it| format!(" at {it}"));
            let skipped = if fault.kind.is_fatal() { ", whose steps are skipped" } else { "" };
            let is_broken = matches!(fault.kind, FaultSort::Rule | FaultSort::Law);
            let broken = if is_broken { "broken " } else { "" };
            let last = fault.law.as_ref().map_or(last, |name| format!(" `{name}`"));
            format!("{broken}{}{last}{place}{skipped}", fault.kind.name())
        };
        let mut names = known.iter().take(MOST_NAMED).map(name).collect_vec();
        names.extend(
            known.get(MOST_NAMED).map(|_| format!("and {} more", known.len() - MOST_NAMED)),
        );
        known
            .first()
            .map(|_| format!("{}: {}", counted(known.len(), "known fault"), names.join("; ")))
    }

    fn explain_claim(&self) -> Option<String> {
        let explanation = match (self.claim?, &self.details.survey) {
            (_, Some(survey)) => return Some(survey.explain(self.states)),
            (Claim::Faults, _) => {
                "faults: random sequences looked for faults, and no model was learned"
            }
            _ if self.details.reach.as_ref()?.closed => {
                "closed: one automaton has every state that was found, and predicts whole sequences"
            }
            _ => return None,
        };
        Some(explanation.to_owned())
    }

    fn describe_score(&self) -> Option<String> {
        let (estimate, details) = (rate(self.bcr?), &self.details);
        let bound = self.bcr_lower.map_or("no bound under this sampler".to_owned(), |lower| {
            format!("at least {} with {} confidence", rate(lower), percent(1.0 - details.delta))
        });
        let baseline = details.baseline.map_or(String::new(), |score| {
            format!("; a model with no states scores {}", rate(score))
        });
        let threshold = 1.0 - details.eps;
        let caveat = if self.passed() || !self.has_passing_score() {
            String::new()
        } else if self.bcr_lower.is_some_and(|lower| lower < threshold) {
            format!("; but it is the bound that must reach {}", rate(threshold))
        } else if self.verdict == Verdict::Changed {
            "; but no pass, as behaviour changed".to_owned()
        } else {
            format!("; but no pass, as {}", self.reason)
        };
        Some(format!("{estimate}, {bound}{baseline}{caveat}"))
    }

    fn describe_run(&self) -> String {
        let mut line = counted(self.executions, "sequence");
        if self.states > 0 && self.details.survey.is_none() {
            line = format!("{} from {line}", counted(self.states, "state"));
        }
        if self.details.sampler != Sampler::Steered {
            line += &format!(", `sampler = {}`", self.details.sampler);
        }
        line += &format!(", seed {}", self.seed);
        if self.details.is_recheck {
            line += "; the search was short, since a snapshot exists";
        }
        line
    }

    /// The labelled lines under the verdict, each free of control characters. Every format that
    /// people read shows these, so that none can leave a caveat out.
    #[doc(hidden)]
    pub fn facts(&self) -> Vec<Fact> {
        let details = &self.details;
        let mut facts =
            self.unknown_faults().skip(1).map(|it| (Topic::Fault, it.reason.clone())).collect_vec();
        facts.extend(details.trials.iter().map(|it| (Topic::Trials, it.describe(details.delta))));
        facts.extend(self.explain_claim().map(|explanation| (Topic::Claim, explanation)));
        facts.extend(self.describe_score().map(|line| (Topic::Score(details.metric), line)));
        facts.extend(
            details.survey.iter().flat_map(|survey| survey.facts(self.novelty_upper, details.eps)),
        );
        facts.extend((self.executions > 0).then(|| (Topic::Run, self.describe_run())));
        facts.extend(details.hold_out.iter().map(|it| (Topic::ScoredOn, it.describe())));
        // The bound assumes independent training draws, which steering gives up.
        if let Some(tests) = details.counting_bound.filter(|_| details.sampler != Sampler::Steered)
        {
            facts.push((Topic::Theory, format!("{} independent tests bound the plain error of a model of this size, but not its BCR", grouped(tests.ceil() as usize))));
        }
        facts.extend(
            details.reach.iter().map(|reach| (Topic::Reach, reach.describe(details.learner))),
        );
        facts.extend(
            details.rules.iter().map(|it| (Topic::Rule, format!("`{}` {}", it.rule, it.finding))),
        );
        facts.extend(super::describe_laws(&details.laws).map(|line| (Topic::Laws, line)));
        facts.extend(
            details.arguments.iter().map(|arguments| (Topic::Arguments, arguments.describe())),
        );
        facts.extend(details.reference.iter().map(|note| {
            (
                Topic::Reference,
                format!("gave the same answers to {}", counted(note.sequences, "sequence")),
            )
        }));
        facts.extend(details.against.iter().map(|note| (Topic::Against, note.describe())));
        if details.suite_is_unscored {
            facts.push((
                Topic::Suite,
                "your own tests were not scored, since the system has too many states to list"
                    .to_owned(),
            ));
        }
        if let Some(suite) = &details.suite {
            facts.extend(
                suite.describe(details.metric).into_iter().map(|line| (Topic::Suite, line)),
            );
            facts.extend(
                suite.ratchet.iter().map(|ratchet| (Topic::Ratchet, ratchet.reason.clone())),
            );
        }
        // The first change is the verdict's reason. Guards are expected to make some mistakes.
        let (kind, skipped) = match self.verdict {
            Verdict::Changed => (Topic::Change, 1),
            _ if details.survey.is_some() && self.passed() => (Topic::Wrong, usize::MAX),
            _ => (Topic::Wrong, 0),
        };
        let differences = details.differences.iter().skip(skipped);
        facts.extend(differences.map(|difference| (kind, difference.describe(self.verdict))));
        facts.extend(
            details.accepted.iter().map(|it| (Topic::Accepted, it.describe(Verdict::Changed))),
        );
        facts.extend(self.known_faults().map(|line| (Topic::Known, line)));
        facts.extend(details.fixed.iter().map(|it| {
            let line = format!(
                "the known {} at {} no longer happens",
                it.kind.name(),
                text::sequence(&it.witness)
            );
            (Topic::Fixed, format!("{line}; `cargo pac accept --faults` takes it off the list"))
        }));
        facts.extend(details.time.iter().map(|time| (Topic::Time, time.describe())));
        facts.extend(self.warnings.iter().map(|warning| (Topic::Warning, warning.clone())));
        let is_about_code = matches!(self.verdict, Verdict::Fault | Verdict::Changed);
        let notes = if is_about_code { &details.urgent_notes } else { &details.notes };
        facts.extend(notes.iter().map(|note| (Topic::Note, note.clone())));
        facts.extend(details.snapshot.iter().map(|it| (Topic::Snapshot, it.describe())));
        facts.extend(details.cache.iter().map(|it| (Topic::Cache, it.describe())));
        facts.extend(details.saved.iter().map(|path| (Topic::Saved, format!("{path}; commit it"))));
        facts.extend(details.next_step.iter().map(|step| (Topic::Next, step.clone())));
        facts.extend(
            details
                .reproduce
                .iter()
                .filter(|_| !self.passed())
                .map(|command| (Topic::Rerun, command.clone())),
        );
        facts.into_iter().map(|(label, fact)| (label, printable(&fact).into_owned())).collect_vec()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, self.facts())
    }
}

impl Report {
    /// What a test prints under plain `cargo test`. A change fails it whatever its score, so that is then left out.
    pub(crate) fn test_output(&self) -> String {
        const OF_A_CHANGE: [Topic; 8] = [
            Topic::Change,
            Topic::Known,
            Topic::Fixed,
            Topic::Warning,
            Topic::Note,
            Topic::Snapshot,
            Topic::Next,
            Topic::Rerun,
        ];
        let (mut text, mut facts) = (String::new(), self.facts());
        if self.verdict == Verdict::Changed {
            facts.retain(|it| OF_A_CHANGE.contains(&it.0));
            facts.push((
                Topic::Note,
                "`cargo pac` shows more old values, and shorter sequences".to_owned(),
            ));
        }
        // Writing to a string can't fail.
        _ = self.write(&mut text, facts);
        text
    }

    fn write(&self, f: &mut dyn fmt::Write, facts: Vec<Fact>) -> fmt::Result {
        write!(
            f,
            "{} {}: {}",
            self.beside_claim(self.verdict),
            printable(&self.name),
            printable(&self.reason)
        )?;
        for (label, fact) in facts {
            write!(f, "\n  {label:<9} {fact}")?;
        }
        if let Some(test) = &self.details.test {
            write!(f, "\n\nPaste this beside the driver to run the sequence alone:\n\n{test}")?;
        }
        if self.verdict == Verdict::Adequate {
            write!(
                f,
                "\n  {:<9} a pass says that the behaviour is well explored, not that it is correct",
                Topic::Note
            )?;
        }
        Ok(())
    }
}
