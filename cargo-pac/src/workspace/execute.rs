//! Runs each test in a process of its own, and accounts for every one.

use super::{Selection, Session, Test, origin};
use crate::cargo::CargoFlags;
use crate::gate::{TestId, TestResult};
use crate::terminal;
use anyhow::Result;
use indicatif::ProgressBar;
use pac_engine::parallel;
use pac_engine::text::shell_word;
use pac_runtime::__protocol::{Request, Response};
use std::path::Path;
use std::time::Instant;

impl Session<'_> {
    /// Runs the tests side by side, and gives their results in the same order.
    pub fn run(&self, tests: &[Test]) -> Result<Vec<TestResult>> {
        let bar = ProgressBar::new(tests.len() as u64).with_prefix("Assessing");
        let template = "{prefix:>12.cyan.bold} [{bar:25}] {pos}/{len} {elapsed} {wide_msg}";
        terminal::animate(&bar, template)?;
        let idle_cores = (parallel::jobs() / tests.len().max(1)).saturating_sub(1);
        let results = parallel::map(parallel::jobs(), Vec::from_iter(tests), |test| {
            let result = self.run_one(test, None, idle_cores, &bar)?;
            bar.inc(1);
            // A log has no bar, so a run of several tests notes each one.
            if bar.is_hidden() && tests.len() > 1 {
                let count = format!("[{}/{}] {}", bar.position(), tests.len(), test.id);
                terminal::status(&result.report.verdict.to_string(), &count);
            }
            Ok(result)
        });
        bar.finish_and_clear();
        results.into_iter().collect()
    }

    /// `first` is the response that the test left under another runner, if it left one.
    pub fn run_one(
        &self,
        test: &Test,
        first: Option<Response>,
        idle_cores: usize,
        bar: &ProgressBar,
    ) -> Result<TestResult> {
        let (started, earlier) = (Instant::now(), first.as_ref().map_or(0.0, |it| it.seconds));
        let request = Request { idle_cores, ..self.request.clone() };
        let response = self.assess(test, request, first, bar)?;
        let seconds = earlier + started.elapsed().as_secs_f64();
        let mut result = self.result_of(test, Response { seconds, ..response });
        self.measurement.complete(&mut result, &test.binary.executable, self.request.explains);
        Ok(result)
    }

    pub fn result_of(&self, test: &Test, response: Response) -> TestResult {
        let Response { mut report, is_error, place, seconds, .. } = response;
        let root = self.metadata.workspace_root.as_std_path();
        let rerun = rerun_command(&test.id, self.selection, &self.request, self.suite.as_deref());
        // Without `--full`, the command could make a short run, which may miss what the full search found.
        let is_full = self.request.tightening.searched_in_full.contains(&test.id.package);
        let full = if is_full && !report.passed() { " --full" } else { "" };
        report.details.reproduce = Some(rerun + full);
        let (file, line) = place
            .and_then(|(file, line)| Some((origin::in_repository(root, &file)?, line)))
            .unzip();
        let result = TestResult::new(&test.id.package, &test.id.target, report);
        let [build, plain] = [&self.selection.cargo, &CargoFlags::default()]
            .map(|it| it.for_shell(&test.id.package, &test.id.target));
        let is_needed = build != plain || self.metadata.workspace_members.len() > 1;
        let build_flags = is_needed.then_some(build);
        TestResult { file, line, build_flags, is_error, seconds, ..result }
    }
}

/// Runs one test again as it ran now, with its share of a suite-wide delta.
fn rerun_command(
    test: &TestId,
    selection: &Selection,
    request: &Request,
    suite: Option<&Path>,
) -> String {
    let Request { seed, trials, tightening, against, existing_tests, time, .. } = request;
    let flags = [
        against.as_ref().map(|against| format!(" --against {}", shell_word(&against.revision))),
        existing_tests.then(|| " --existing-tests".to_owned()),
        suite.map(|path| format!(" --suite {}", shell_word(&path.to_string_lossy()))),
        seed.map(|seed| format!(" --seed {seed}")),
        time.map(|time| format!(" --time {}s", time.as_secs_f64())),
        trials.map(|trials| format!(" --trials {trials}")),
        tightening.min_bcr.get(&test.package).map(|bcr| format!(" --min-bcr {bcr}")),
        tightening.closed.contains(&test.package).then(|| " --claim closed".to_owned()),
        tightening.ratcheted.contains(&test.package).then(|| " --ratchet".to_owned()),
        tightening
            .allowing_failure
            .contains(&test.package)
            .then(|| " --allow never-succeeded".to_owned()),
        tightening.delta.map(|delta| format!(" --suite-delta {delta}")),
        selection.no_coverage.then(|| " --no-coverage".to_owned()),
        selection.include_ignored.then(|| " --include-ignored".to_owned()),
    ];
    let flags: String = flags.into_iter().flatten().collect();
    let build = selection.cargo.for_shell(&test.package, &test.target);
    format!("cargo pac {build} --exact {}{flags}", shell_word(&test.name))
}

#[test]
fn a_rerun_has_the_flags_that_the_verdict_rests_on() {
    let mut request = Request::default();
    request.tightening.closed.push("doors".to_owned());
    request.tightening.ratcheted.push("doors".to_owned());
    let command = |package: &str, suite| {
        let test = TestId::new(package, "lib", "door");
        rerun_command(&test, &Selection::default(), &request, suite)
    };
    assert_eq!(
        command("doors", Some(Path::new("my suite"))),
        "cargo pac -p doors --lib --exact door --suite 'my suite' --claim closed --ratchet"
    );
    assert_eq!(command("other", None), "cargo pac -p other --lib --exact door");
}
