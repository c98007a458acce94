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
    pub binary: Arc<Binary>,
}

impl Session<'_> {
    /// The selected tests that are to be run, and those that are ignored. Both lists are sorted.
    pub fn tests(&self) -> Result<(Vec<Test>, Vec<TestId>)> {
        let (mut tests, mut ignored) = (Vec::new(), Vec::new());
        for binary in &self.binaries {
            let ignored_names = match self.selection.include_ignored {
                true => Vec::new(),
                false => names(binary, &["--ignored"])?,
            };
            for name in names(binary, &[])?.iter().filter(|name| self.selection.matches(name)) {
                let id = TestId::new(&binary.package, &binary.target, name);
                match ignored_names.contains(name) {
                    true => ignored.push(id),
                    false => tests.push(Test { id, binary: Arc::clone(binary) }),
                }
            }
        }
        tests.sort_by(|a, b| a.id.cmp(&b.id));
        ignored.sort();
        Ok((tests, ignored))
    }
}

/// The binary's adequacy tests, without their marks. `flags` go to libtest's `--list`.
pub fn names(binary: &Binary, flags: &[&str]) -> Result<Vec<String>> {
    let all = all_names(binary, flags)?;
    Ok(all.iter().filter_map(|name| Some(name.strip_suffix(MARK)?.to_owned())).collect())
}

/// All the binary's tests, the ordinary ones too. An adequacy test's name ends in its mark.
pub fn all_names(binary: &Binary, flags: &[&str]) -> Result<Vec<String>> {
    let failure = || format!("could not list the tests of {} ({})", binary.package, binary.target);
    let mut command = binary.launch.command();
    command.args(["--list", "--format", "terse"]).args(flags).stderr(Stdio::piped());
    let output = command.capture().with_context(|| NothingRan(failure()))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        bail!(NothingRan(format!("{}: {}\n{}", failure(), output.status, said.trim_end())));
    }
    let name = |line: &str| Some(line.strip_suffix(": test")?.to_owned());
    Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(name).collect())
}
