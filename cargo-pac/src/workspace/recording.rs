//! Records a package's ordinary tests for drivers that have `recorded = ..`.
//!
//! They get a build of their own, so that no verdict is about the altered type.

use super::tape::Tape;
use super::{Session, Test, build, process};
use crate::exit::NothingRan;
use anyhow::{Context, Result};
use cargo_metadata::{Metadata, Package};
use indicatif::ProgressBar;
use pac_runtime::__tooling::protocol::{Request, Task};
use pac_runtime::__tooling::record::{FEATURE, RECORDED_MARK};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Recorded {
    pub drivers: Vec<Test>,
    pub tapes: Vec<Tape>,
}

impl Session<'_> {
    /// Leaves a recording for each package where one of `tests` asks for it.
    pub fn record(&self, metadata: &Metadata, tests: &[Test]) -> Result<Recorded> {
        let drivers = self.wanting_a_recording(tests)?;
        let is_wanted = |package: &&Package| drivers.iter().any(|it| package.name == it.id.package);
        let packages = metadata.packages.iter().filter(is_wanted);
        let tapes = packages.map(|package| self.record_package(package)).collect::<Result<_>>()?;
        Ok(Recorded { drivers, tapes })
    }

    fn wanting_a_recording(&self, tests: &[Test]) -> Result<Vec<Test>> {
        let results = self.request.recordings.join("asked");
        let request = Request { task: Task::WantsRecording, results, ..self.request.clone() };
        let (mut marked, mut asking) = (BTreeMap::new(), Vec::new());
        for test in tests {
            let executable = &test.binary.executable;
            if !marked.contains_key(executable) {
                marked.insert(executable, build::holds(executable, RECORDED_MARK)?);
            }
            if marked[executable] {
                process::spawn(test, &request, &ProgressBar::hidden())?;
                asking
                    .extend((process::answer(test, &request)? == Some(true)).then(|| test.clone()));
            }
        }
        Ok(asking)
    }

    fn record_package(&self, package: &Package) -> Result<Tape> {
        let mut selection = self.selection.clone();
        selection.cargo = selection.cargo.for_recording(package, Some(FEATURE));
        let build = crate::cargo::build_tests(&selection.cargo).with_context(|| {
            NothingRan(format!(
                "could not build the tests of {} for recording; if `_pac_recorder` is missing above, put `record` above the struct's derives and on the `impl` block that builds it; or take `record` and `recorded` out, and run `cargo pac --existing-tests`, which needs no edit",
                package.name
            ))
        })?;
        let mut tape =
            Tape::new(package, &selection.cargo, build.artifacts, &self.request.recordings)?;
        tape.record(false)?;
        tape.publish()?;
        Ok(tape)
    }
}
