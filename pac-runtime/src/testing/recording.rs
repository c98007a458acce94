//! Reads the logs of a package's tests into a suite for one driver.

use crate::assess::Plan;
use crate::lab::Lab;
use crate::record::{End, Event, FEATURE, Invocation, Keys, Match, Matcher, ObjectId};
use crate::report::Warning;
use crate::suite::{SetAside, SuiteTest};
use crate::{Error, Outcome, store, text};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Of one object. A stress test's later steps would cost much and show little.
const MOST_STEPS: usize = 10_000;
const MOST_NAMED: usize = 5;

/// What `cargo pac` leaves for one package.
#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub has_feature: bool,
    pub tests: Vec<RecordedTest>,
}

#[derive(Serialize, Deserialize)]
pub struct RecordedTest {
    pub name: String,
    pub failed: bool,
    /// It does not exist if the test recorded nothing.
    pub log: PathBuf,
}

impl Recording {
    pub fn path(folder: &Path, package: &str) -> PathBuf {
        folder.join(format!("{package}.json"))
    }
}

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
    tests: Vec<SuiteTest>,
    cut_short: Vec<SetAside>,
    /// These two explain an empty suite.
    methods: BTreeSet<String>,
    other_subjects: BTreeSet<String>,
}

/// Adds the recorded tests to the plan's suite, if it asks for them, and returns warnings.
pub(super) fn load(plan: &mut Plan, file: &Path) -> Result<Vec<(Warning, String)>, Error> {
    let Some(subject) = plan.recorded else { return Ok(Vec::new()) };
    let recording: Recording =
        serde_json::from_str(&store::read_text(file)?).map_err(|error| Error::file(file, error))?;
    plan.options.validate()?;
    let lab = Lab::new(Arc::clone(&plan.source), &plan.options, &plan.instruments)?;
    let actions = lab.vocabulary.actions();
    let mut reader = Reader {
        subject,
        driver: plan.name.rsplit("::").next().unwrap_or_default(),
        matcher: Matcher::new(actions),
        panics_refuse: !plan.options.expected_panics.is_empty(),
        tests: Vec::new(),
        cut_short: Vec::new(),
        methods: BTreeSet::new(),
        other_subjects: BTreeSet::new(),
    };
    let mut failed = Vec::new();
    for test in recording.tests.iter().filter(|test| test.log.exists()) {
        let before = reader.tests.len();
        reader.read(test)?;
        failed.extend((test.failed && reader.tests.len() > before).then_some(&test.name));
    }
    let mut warnings = Vec::new();
    // Replays have no outcomes of their own. They must not hide that recording is broken.
    if reader.tests.iter().all(|test| test.outcomes.is_none()) {
        let why = reader.why_nothing(&recording, actions);
        let nothing = format!("nothing was recorded for `{subject}`");
        if reader.tests.is_empty() {
            return Err(Error::Options(format!("{nothing}: {why}")));
        }
        warnings.push((
            Warning::NothingRecorded,
            format!("{nothing}, so the suite holds only replays: {why}"),
        ));
    }
    plan.suite.tests.extend(reader.tests);
    plan.suite.cut_short.extend(reader.cut_short);
    warnings.extend((!failed.is_empty()).then(|| {
        let count = text::counted(failed.len(), "recorded test");
        let names = text::list(&failed, MOST_NAMED);
        (Warning::FailedTest, format!("{count} failed: {names}; a trace counts as far as it got"))
    }));
    Ok(warnings)
}

impl<'a> Reader<'a> {
    fn read(&mut self, RecordedTest { name, log, .. }: &RecordedTest) -> Result<(), Error> {
        let mut traces = HashMap::<ObjectId, Trace>::new();
        let (mut found, mut cuts) = (Vec::new(), BTreeSet::new());
        let file = File::open(log).map_err(|error| Error::file(log, error))?;
        for line in BufReader::new(file).lines() {
            let line = line.map_err(|error| Error::file(log, error))?;
            let event = match serde_json::from_str(&line) {
                // The process ended while one of its threads was writing.
                Err(error) if error.is_eof() => break,
                parsed => parsed.map_err(|error| Error::file(log, error))?,
            };
            match event {
                Event::Called { subject, object, call, end } if subject == self.subject => {
                    cuts.extend(self.extend(traces.entry(object).or_default(), &call, end));
                    self.methods.insert(call.method.into_owned());
                }
                Event::Called { subject, .. } => {
                    self.other_subjects.insert(subject.into_owned());
                }
                Event::Cloned { original, clone } => {
                    if let Some(trace) = traces.get(&original).cloned() {
                        traces.insert(clone, Trace { inherited: trace.steps.len(), ..trace });
                    }
                }
                Event::Replayed { subject, driver, actions } => {
                    if subject == self.subject && driver == self.driver {
                        found.push((actions, None));
                    }
                }
            }
        }
        for trace in traces.into_values().filter(|trace| trace.steps.len() > trace.inherited) {
            let steps = trace.steps.into_iter().map(|(action, said)| (action.to_owned(), said));
            let (actions, outcomes) = steps.unzip();
            found.push((actions, Some(outcomes)));
        }
        // By content, since threads make their objects in any order.
        found.sort();
        let test = |(actions, outcomes)| SuiteTest { name: name.clone(), actions, outcomes };
        self.tests.extend(found.into_iter().map(test));
        self.cut_short.extend(cuts.into_iter().map(|why| SetAside { name: name.clone(), why }));
        Ok(())
    }

    /// `Some` reason if this call cuts the trace short.
    fn extend(&self, trace: &mut Trace<'a>, call: &Invocation, end: End) -> Option<String> {
        if trace.is_over {
            return None;
        }
        let method = &call.method;
        let cut = match (self.matcher.find(call, &mut trace.keys), end) {
            (Match::Harmless, _) => return None,
            (Match::Unknown(call), _) => Some(format!("`{call}`, which matches no action")),
            _ if trace.steps.len() == MOST_STEPS => {
                Some(format!("the limit of {} steps", text::grouped(MOST_STEPS)))
            }
            (Match::Action(action), End::Returned(outcome)) => {
                trace.steps.push((action, outcome));
                return None;
            }
            (Match::Action(action), End::Panicked) if self.panics_refuse => {
                trace.steps.push((action, Outcome::Refused));
                None
            }
            (_, End::Panicked) => Some(format!("`{method}`, which panicked")),
            (_, End::Cancelled) => Some(format!("`{method}`, whose future was dropped")),
        };
        trace.is_over = true;
        cut
    }

    fn why_nothing(&self, recording: &Recording, actions: &[String]) -> String {
        let list = |names: &BTreeSet<String>| text::list(&Vec::from_iter(names), MOST_NAMED);
        let attribute = format!("`#[cfg_attr(feature = \"{FEATURE}\", pac_runtime::record)]`");
        if !self.methods.is_empty() {
            let first =
                self.cut_short.first().map(|it| format!(" ({} stops at {})", it.name, it.why));
            let is_unread =
                self.cut_short.iter().any(|it| it.why.contains("(_") || it.why.contains(" _"));
            let hint = if is_unread {
                ". An argument is `_` if the method's bounds give it neither `Debug` nor `Hash`"
            } else {
                ""
            };
            format!(
                "tests call {}, but no trace starts with one of the actions {}{}; map a method with `record(method = \"Action\")` or `record(method = ignore)`{hint}",
                list(&self.methods),
                text::list(actions, MOST_NAMED),
                first.unwrap_or_default()
            )
        } else if recording.tests.is_empty() {
            "the package has no ordinary unit or integration test that is not ignored".to_owned()
        } else if !recording.has_feature {
            format!(
                "the package has no feature `{FEATURE}`; add `{FEATURE} = [\"dep:pac-runtime\"]`, with pac-runtime as an optional dependency"
            )
        } else if !self.other_subjects.is_empty() {
            format!(
                "tests call only {}; name that in `recorded`, or put {attribute} on this type and its `impl` blocks",
                list(&self.other_subjects)
            )
        } else {
            format!(
                "{} ran ({} failed), and none called a recorded method; put {attribute} on the struct and on its `impl` blocks",
                text::counted(recording.tests.len(), "test"),
                recording.tests.iter().filter(|test| test.failed).count()
            )
        }
    }
}
