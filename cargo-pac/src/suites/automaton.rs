//! Turns recorded calls into sequences of a driver's actions, which its test scores on its model.

use super::matching::{Keys, Matcher};
use crate::recording::{Call, FEATURE, MOST_CALLS, Recording, Source, Trace};
use anyhow::Result;
use pac_engine::recorder::{End, Meaning};
use pac_engine::text::{self, counted, grouped};
use pac_runtime::__protocol::{Description, Exclusion, RecordedSuite, SuiteTest, Warning};
use pac_runtime::{Outcome, Report};
use std::collections::BTreeSet;
use std::rc::Rc;

/// The most steps on one object. A stress test's later steps would cost much and show little.
const MOST_STEPS: usize = 10_000;
const MOST_NAMED: usize = 5;
/// For the automaton to speak for the tests, this share of their calls must be actions. The share
/// is lower under `recorded`, where the user has said which action each method is.
const LEAST_SHARE: f64 = 0.8;
const LEAST_SHARE_IF_MAPPED: f64 = 0.5;

/// What became of the recorded calls when they were matched to actions. The driver's test sees only
/// the sequences, so its report is completed from this.
#[derive(Default)]
pub struct Matched {
    is_mapped: bool,
    calls: usize,
    constructor_calls: usize,
    /// Calls of `&self` methods that no action is named for.
    getter_calls: usize,
    /// The tests that went on past their sequences.
    cut_short: Vec<Exclusion>,
    /// Says why nothing was recorded, where the suite still holds replays.
    warning: Option<String>,
}

/// Gives the suite for the adequacy test of this name, and the account of its calls.
pub fn sequences(
    driver: &str,
    description: &Description,
    source: &Source,
) -> Result<(RecordedSuite, Matched)> {
    let matcher = Matcher::new(&description.actions);
    let mut matched = Matched { is_mapped: description.recorded.is_some(), ..Matched::default() };
    let (mut suite, mut other_subjects) = (Vec::new(), BTreeSet::new());
    for test in &source.recording.tests {
        let mut log = source.log(test)?;
        other_subjects.append(&mut log.other_subjects);
        matched.calls += log.lost;
        log.traces.iter().flat_map(Trace::own).for_each(|call| matched.count(&matcher, call));
        let sequence = |actions, outcomes, called_from| SuiteTest {
            name: test.name.clone(),
            actions,
            outcomes,
            called_from,
        };
        let replays = log.replays_on(driver).map(|actions| sequence(actions.clone(), None, None));
        let mut sequences = Vec::from_iter(replays);
        let mut cuts = BTreeSet::new();
        cuts.extend(log.late.iter().map(|_| format!("the limit of {} calls", grouped(MOST_CALLS))));
        cuts.extend((log.lost > 0).then(|| "clones too many to follow".to_owned()));
        // `recorded` costs no reruns while the automaton serves, and so takes each test as it ran.
        let counts = matched.is_mapped || source.recording.is_repeatable(test)?;
        for trace in log.traces.iter().filter(|_| counts) {
            let Steps { actions, outcomes, inherited, cut } =
                Steps::of(trace, &matcher, description.panics_refuse);
            cuts.extend(cut);
            if actions.len() > inherited {
                sequences.push(sequence(actions, Some(outcomes), Some(inherited)));
            }
        }
        // Sorted by content, since threads make their objects in any order.
        sequences.sort();
        suite.append(&mut sequences);
        let exclusion = |why| Exclusion { name: test.name.clone(), why };
        matched.cut_short.extend(cuts.into_iter().map(exclusion));
    }
    // Replays must not hide that the recording is broken.
    if matched.is_mapped && matched.calls == matched.constructor_calls {
        let nothing = format!("nothing was recorded for `{}`", source.subject.id);
        let why = why_nothing(&source.recording, &other_subjects);
        if suite.is_empty() {
            return Ok((Err(format!("{nothing}: {why}")), matched));
        }
        matched.warning = Some(format!("{nothing}, so the suite holds only replays: {why}"));
    }
    Ok((Ok(suite), matched))
}

/// As much of one trace as the driver can repeat.
#[derive(Default)]
struct Steps {
    actions: Vec<String>,
    outcomes: Vec<Outcome>,
    /// How many of the first steps a clone took from its original.
    inherited: usize,
    /// The call before which the steps stop, if they do, and why.
    cut: Option<String>,
}

impl Steps {
    fn of(trace: &Trace<Rc<Call>>, matcher: &Matcher, panics_refuse: bool) -> Self {
        let (mut steps, mut keys) = (Self::default(), Keys::default());
        let calls = trace.calls.iter().enumerate();
        for (index, call) in calls.filter(|(_, call)| !matcher.passes_over(&call.invocation)) {
            let method = &call.invocation.method;
            let step = match (matcher.find(&call.invocation, &mut keys), call.end) {
                (Err(call), _) => Err(format!("`{call}`, which matches no action")),
                _ if steps.actions.len() == MOST_STEPS => {
                    Err(format!("the limit of {} steps", grouped(MOST_STEPS)))
                }
                (_, End::Panicked) if !panics_refuse => Err(format!("`{method}`, which panicked")),
                (_, End::Cancelled) => Err(format!("`{method}`, whose future was dropped")),
                (Ok(action), End::Ok) => Ok((action, Outcome::Ok)),
                (Ok(action), End::Refused | End::Panicked) => Ok((action, Outcome::Refused)),
                (Ok(action), End::Skipped) => Ok((action, Outcome::Skipped)),
            };
            let (action, outcome) = match step {
                Ok(step) => step,
                Err(why) => return Self { cut: Some(why), ..steps },
            };
            steps.actions.push(action.to_owned());
            steps.outcomes.push(outcome);
            steps.inherited += usize::from(index < trace.inherited);
            // An expected panic is the last step of a sequence.
            if call.end == End::Panicked {
                break;
            }
        }
        steps
    }
}

impl Matched {
    fn count(&mut self, matcher: &Matcher, Call { invocation, .. }: &Call) {
        self.calls += 1;
        if invocation.meaning == Meaning::Builds {
            self.constructor_calls += 1;
        } else if matcher.passes_over(invocation) {
            self.getter_calls += 1;
        }
    }

    /// Adds what the driver's test could not know to its report.
    pub fn complete(&self, report: &mut Report) {
        self.warning.iter().for_each(|text| report.warn(Warning::NothingRecorded, text));
        let Some(suite) = &mut report.details.suite else { return };
        suite.is_thin = self.is_thin(suite.calls_used, suite.calls_set_aside);
        suite.calls = self.calls;
        suite.calls_used += self.constructor_calls;
        let unused = [
            (self.getter_calls, "to getters that are no action"),
            (suite.calls_set_aside, "in traces that are set aside"),
        ];
        let unused = unused.into_iter().filter(|&(calls, _)| calls > 0);
        suite.unused = unused.map(|(calls, why)| format!("{} {why}", grouped(calls))).collect();
        // What was not scored may be just what such a test is for.
        suite.redundant.retain(|name| self.cut_short.iter().all(|cut| cut.name != *name));
        suite.cut_short.splice(..0, self.cut_short.iter().cloned());
    }

    /// Whether too few calls reached the automaton for its score to speak for the tests.
    fn is_thin(&self, scored: usize, set_aside: usize) -> bool {
        if scored == 0 {
            return self.calls > self.constructor_calls;
        }
        let (actions, least) = match self.is_mapped {
            // A mapped trace that disagrees with the driver gets a warning, for the user to mend it.
            true => (scored + set_aside, LEAST_SHARE_IF_MAPPED),
            false => (scored, LEAST_SHARE),
        };
        (actions as f64) < least * (self.calls - self.constructor_calls - self.getter_calls) as f64
    }
}

fn why_nothing(recording: &Recording, other_subjects: &BTreeSet<String>) -> String {
    let attribute = format!("`#[cfg_attr(feature = \"{FEATURE}\", pac_runtime::record)]`");
    if recording.tests.is_empty() {
        "the package has no ordinary unit or integration test that is not ignored".to_owned()
    } else if !recording.package.features.contains_key(FEATURE) {
        format!(
            "the package has no feature `{FEATURE}`; add `{FEATURE} = [\"dep:pac-runtime\"]`, with pac-runtime as an optional dependency; or take `recorded` out, and run `cargo pac --existing-tests`"
        )
    } else if !other_subjects.is_empty() {
        format!(
            "tests call only {}; name that in `recorded`, or put {attribute} on this type and its `impl` blocks",
            text::list(&Vec::from_iter(other_subjects), MOST_NAMED)
        )
    } else {
        format!(
            "{} ran ({} failed), and none called a recorded method; put {attribute} on the struct and on its `impl` blocks",
            counted(recording.tests.len(), "test"),
            recording.tests.iter().filter(|test| test.has_failed).count()
        )
    }
}
