//! Reads the logs of a package's tests into a suite for one driver.

use crate::assess::Plan;
use crate::exec::Executor;
use crate::order::Order;
use crate::record::{
    Called, End, Event, FEATURE, Invocation, Keys, Match, Matcher, Meaning, ObjectId, RecordedTest,
    Recording, read_log,
};
use crate::report::Warning;
use crate::suite::{Recorded, SetAside, SuiteTest};
use crate::{Error, Outcome, store, text};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

/// Of one object. A stress test's later steps would cost much and show little.
const MOST_STEPS: usize = 10_000;
const MOST_NAMED: usize = 5;

#[derive(Clone, Default)]
struct Trace<'a> {
    steps: Vec<(&'a str, Outcome)>,
    /// The steps that a clone took from its original.
    inherited: usize,
    keys: Keys<'a>,
    is_over: bool,
}

struct Reader<'a> {
    subject: &'a str,
    driver: &'a str,
    matcher: Matcher<'a>,
    panics_refuse: bool,
    found: Recorded,
    /// It explains an empty suite.
    other_subjects: BTreeSet<String>,
}

fn open(file: &Path) -> Result<Recording, Error> {
    crate::message::decode(store::read_text(file)?).map_err(|error| Error::file(file, error))
}

/// Gives the plan the tests that its `recorded` asks for, and returns warnings.
pub(super) fn load(plan: &mut Plan, file: &Path) -> Result<Vec<(Warning, String)>, Error> {
    let Some(subject) = plan.recorded else { return Ok(Vec::new()) };
    let recording = open(file)?;
    let (found, other_subjects) = read(plan, subject, &recording.tests)?;
    let mut warnings = Vec::new();
    // Replays have no outcomes of their own. They must not hide that recording is broken.
    if found.calls == found.builds {
        let nothing = format!("nothing was recorded for `{subject}`");
        let why = why_nothing(&recording, &other_subjects);
        if found.tests.is_empty() {
            return Err(Error::Options(format!("{nothing}: {why}")));
        }
        let text = format!("{nothing}, so the suite holds only replays: {why}");
        warnings.push((Warning::NothingRecorded, text));
    }
    plan.suite.recorded = Some(Recorded { is_mapped: true, ..found });
    Ok(warnings)
}

/// As [`load`], under `--existing-tests`. A call is seldom equal to a sample of drawn arguments.
pub(super) fn load_existing(plan: &mut Plan, file: &Path, test: &str) -> Result<(), Error> {
    if plan.recorded.is_some() || plan.source.shape().is_some() || !file.exists() {
        return Ok(());
    }
    let (mut recording, binary) = (open(file)?, super::site::binary());
    if let Some(subject) = recording.subjects.remove(&Recording::key(&binary, test)) {
        plan.suite.recorded = Some(read(plan, &subject, &recording.tests)?.0);
    }
    Ok(())
}

fn read(
    plan: &Plan,
    subject: &str,
    tests: &[RecordedTest],
) -> Result<(Recorded, BTreeSet<String>), Error> {
    plan.options.validate()?;
    let executor = Executor::new(Arc::clone(&plan.source), &plan.options, &plan.instruments)?;
    let mut reader = Reader {
        subject,
        driver: plan.name.rsplit("::").next().unwrap_or_default(),
        matcher: Matcher::new(executor.vocabulary.actions()),
        panics_refuse: !plan.options.expected_panics.is_empty(),
        found: Recorded::default(),
        other_subjects: BTreeSet::new(),
    };
    tests.iter().filter(|test| test.log.exists()).try_for_each(|test| reader.read(test))?;
    Ok((reader.found, reader.other_subjects))
}

impl<'a> Reader<'a> {
    fn read(&mut self, test: &RecordedTest) -> Result<(), Error> {
        let mut traces = HashMap::<ObjectId, Trace>::new();
        let (mut found, mut cuts) = (Vec::new(), BTreeSet::new());
        read_log(&test.log, &mut |event| match event {
            Event::Called(Called { subject, .. }) if subject != self.subject => {
                self.other_subjects.insert(subject.into_owned());
            }
            Event::Called(Called { object, call, end, .. }) => {
                let trace = traces.entry(object).or_default();
                self.found.calls += 1;
                match self.matcher.find(&call, &mut trace.keys) {
                    Match::Harmless if call.meaning == Meaning::Builds => self.found.builds += 1,
                    Match::Harmless => self.found.passed_over += 1,
                    _ if test.is_unsteady => {}
                    matched => cuts.extend(self.extend(trace, matched, &call, end)),
                }
            }
            Event::Cloned { original, clone } => {
                if let Some(trace) = traces.get(&original).cloned() {
                    traces.insert(clone, Trace { inherited: trace.steps.len(), ..trace });
                }
            }
            Event::Replayed { subject, driver, actions } => {
                if (subject.is_empty() || subject == self.subject) && driver == self.driver {
                    found.push((actions, None, None));
                }
            }
            Event::Full { .. } => {}
        })?;
        for trace in traces.into_values().filter(|trace| trace.steps.len() > trace.inherited) {
            let steps = trace.steps.into_iter().map(|(action, said)| (action.to_owned(), said));
            let (actions, outcomes) = steps.unzip();
            found.push((actions, Some(outcomes), Some(trace.inherited)));
        }
        // By content, since threads make their objects in any order.
        found.order();
        let name = || test.name.clone();
        self.found.failed.extend((test.failed && !found.is_empty()).then(name));
        let own = |(actions, outcomes, called_from)| SuiteTest {
            name: name(),
            actions,
            outcomes,
            called_from,
        };
        self.found.tests.extend(found.into_iter().map(own));
        self.found.cut_short.extend(cuts.into_iter().map(|why| SetAside { name: name(), why }));
        Ok(())
    }

    /// `Some` reason if this call cuts the trace short.
    fn extend(
        &self,
        trace: &mut Trace<'a>,
        matched: Match<'a>,
        Invocation { method, .. }: &Invocation,
        end: End,
    ) -> Option<String> {
        if trace.is_over {
            return None;
        }
        let cut = match (matched, end) {
            (Match::Harmless, _) => return None,
            (Match::Unknown(call), _) => Some(format!("`{call}`, which matches no action")),
            _ if trace.steps.len() == MOST_STEPS => {
                Some(format!("the limit of {} steps", text::grouped(MOST_STEPS)))
            }
            (Match::Action(action), End::Panicked) if self.panics_refuse => {
                trace.steps.push((action, Outcome::Refused));
                None
            }
            (_, End::Panicked) => Some(format!("`{method}`, which panicked")),
            (_, End::Cancelled) => Some(format!("`{method}`, whose future was dropped")),
            (Match::Action(action), returned) => {
                let outcome = match returned {
                    End::Ok => Outcome::Ok,
                    End::Refused => Outcome::Refused,
                    _ => Outcome::Skipped,
                };
                trace.steps.push((action, outcome));
                return None;
            }
        };
        trace.is_over = true;
        cut
    }
}

fn why_nothing(recording: &Recording, other_subjects: &BTreeSet<String>) -> String {
    let attribute = format!("`#[cfg_attr(feature = \"{FEATURE}\", pac_runtime::record)]`");
    if recording.tests.is_empty() {
        "the package has no ordinary unit or integration test that is not ignored".to_owned()
    } else if !recording.has_feature {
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
            text::counted(recording.tests.len(), "test"),
            recording.tests.iter().filter(|test| test.failed).count()
        )
    }
}
