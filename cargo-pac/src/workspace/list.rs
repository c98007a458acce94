//! Asks each binary for its adequacy tests. That list is what results are owed for.

use super::Session;
use super::build::Binary;
use crate::exit::NothingRan;
use crate::gate::TestId;
use crate::interrupt::Interruptible;
use anyhow::{Context, Result, bail};
use pac_runtime::__protocol::MARK;
use std::process::Stdio;
use std::sync::Arc;

/// An adequacy test that the flags select.
#[derive(Clone)]
pub struct Test {
    pub id: TestId,
    pub ignored: bool,
    pub binary: Arc<Binary>,
}

impl Session<'_> {
    /// The selected tests, sorted.
    pub fn tests(&self) -> Result<Vec<Test>> {
        let mut tests = Vec::new();
        for binary in &self.binaries {
            let ignored = if self.selection.include_ignored {
                Vec::new()
            } else {
                names(binary, &["--ignored"])?
            };
            for name in names(binary, &[])?.into_iter().filter(|name| self.selection.matches(name))
            {
                let ignored = ignored.contains(&name);
                let id =
                    TestId { package: binary.package.clone(), target: binary.target.clone(), name };
                tests.push(Test { id, ignored, binary: Arc::clone(binary) });
            }
        }
        tests.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(tests)
    }
}

/// The binary's adequacy tests, without their marks. `flags` go to libtest's `--list`.
pub fn names(binary: &Binary, flags: &[&str]) -> Result<Vec<String>> {
    let all = all_names(binary, flags)?;
    Ok(all.iter().filter_map(|name| Some(name.strip_suffix(MARK)?.to_owned())).collect())
}

/// Ordinary tests too, and with their marks.
pub fn all_names(binary: &Binary, flags: &[&str]) -> Result<Vec<String>> {
    let failure = || format!("could not list the tests of {} ({})", binary.package, binary.target);
    let mut command = binary.launch.command();
    command.args(["--list", "--format", "terse"]).args(flags).stderr(Stdio::piped());
    let output = command.capture().with_context(|| NothingRan(failure()))?;
    if !output.status.success() {
        bail!(NothingRan(format!(
            "{}: {}\n{}",
            failure(),
            output.status,
            String::from_utf8_lossy(&output.stderr).trim_end()
        )));
    }
    let name = |line: &str| Some(line.strip_suffix(": test")?.to_owned());
    Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(name).collect())
}
