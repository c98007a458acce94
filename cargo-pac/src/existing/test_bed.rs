//! Runs suggested tests where they would be pasted, in the copy.

use super::ExistingTests;
use super::copy::WorkspaceCopy;
use super::insertion::Insertion;
use super::marks::Marks;
use crate::api::{Driver, Index};
use crate::cargo::{self, Build, CargoFlags, Repairable, call_site};
use crate::gate::TestId;
use crate::interrupt::Interruptible;
use crate::paths::real;
use crate::recording::Recording;
use crate::workspace::build::Binary;
use anyhow::Result;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;
use std::process::Stdio;
use syn::spanned::Spanned;

/// The place in the copy where suggested tests are pasted, compiled and run.
pub struct TestBed<'a> {
    copy: &'a WorkspaceCopy,
    marks: &'a mut Marks,
    flags: CargoFlags,
    binary: &'a Binary,
    /// The driver's file, where the driver ends in it, and the start of its test's name.
    file: PathBuf,
    at: usize,
    module: &'a str,
}

/// How one run of a test went.
pub struct TestRun {
    pub has_passed: bool,
    pub printed: String,
}

impl ExistingTests {
    /// Lets `write` try out tests beside the driver of `test`, and formats those that it keeps.
    /// There are none if the driver's source is not in the copy.
    pub fn try_tests(
        &mut self,
        test: &TestId,
        recording: &Recording,
        write: impl FnOnce(&Index, &Driver, &mut TestBed) -> Result<Vec<Option<String>>>,
    ) -> Result<Vec<Option<String>>> {
        let driver = self.crates.get(test).and_then(|&krate| self.index.driver(krate, &test.name));
        let (Some(driver), Some(binary)) = (driver, recording.binary(&test.target)) else {
            return Ok(Vec::new());
        };
        let mut bed = TestBed {
            copy: &self.copy,
            marks: &mut self.marks,
            flags: self.flags.for_recording(&recording.package, None),
            binary,
            file: real(self.index.file(driver.def)),
            at: driver.function.span().byte_range().end,
            module: test.name.trim_end_matches(|letter| letter != ':'),
        };
        if !self.copy.holds(&bed.file) {
            return Ok(Vec::new());
        }
        let tests = write(&self.index, &driver, &mut bed)?;
        bed.marks.write(bed.copy, &bed.file, None)?;
        self.put_programs_back()?;
        let formatted = |text| crate::rustfmt::for_display(&recording.package, text);
        Ok(tests.into_iter().map(|it| it.map(formatted)).collect())
    }
}

impl TestBed<'_> {
    /// Which of the tests at `places` the span lies in, and where in that test.
    fn locate(
        &self,
        span: &DiagnosticSpan,
        places: &[Range<usize>],
    ) -> Option<(usize, Range<usize>)> {
        let (start, end) = (span.byte_start as usize, span.byte_end as usize);
        let nth = places.iter().position(|place| place.contains(&start))?;
        let is_here = real(self.copy.settings.original.join(&span.file_name)) == self.file;
        is_here.then(|| (nth, start - places[nth].start..end - places[nth].start))
    }

    /// Takes out the tests that don't compile, and tidies the others.
    pub fn compile(&mut self, tests: &mut [Option<String>]) -> Result<()> {
        if tests.iter().any(Option::is_some) {
            let mut pasted = Pasted { bed: self, tests, places: Vec::new() };
            let build = pasted.compile_and_repair()?;
            pasted.tidy(&build);
        }
        Ok(())
    }

    /// Runs one of the tests that were compiled last.
    pub fn run(&self, name: &str) -> Result<TestRun> {
        let mut command = self.binary.launch.command();
        command.args(["--exact", &format!("{}{name}", self.module), "--nocapture"]);
        let output = command.stderr(Stdio::null()).capture()?;
        let printed = String::from_utf8_lossy(&output.stdout).into_owned();
        Ok(TestRun {
            has_passed: output.status.success() && printed.contains(" 1 passed"),
            printed,
        })
    }
}

/// Suggested tests, pasted after the driver. One that does not compile becomes `None`.
struct Pasted<'a, 't> {
    bed: &'a mut TestBed<'t>,
    tests: &'a mut [Option<String>],
    /// Where each stands in the file.
    places: Vec<Range<usize>>,
}

impl Repairable for Pasted<'_, '_> {
    fn compile(&mut self) -> Result<Build> {
        let TestBed { marks, copy, file, at, flags, .. } = self.bed;
        let text = self.tests.iter().flatten().map(String::as_str).collect();
        let mut end = marks.write(copy, file, Some(Insertion { at: *at, text }))?;
        let place = |test: &Option<String>| {
            let start = end;
            end += test.as_ref().map_or(0, String::len);
            start..end
        };
        self.places = self.tests.iter().map(place).collect();
        copy.files.restore_times()?;
        cargo::try_build_tests(flags)
    }

    fn repair(&mut self, build: &Build) -> Result<bool> {
        if build.has_succeeded {
            return Ok(false);
        }
        let spans = build.errors().flat_map(|error| &error.message.spans);
        let blame = |span| Some(self.bed.locate(call_site(span), &self.places)?.0);
        let blamed = Vec::from_iter(spans.filter_map(blame));
        for (nth, test) in self.tests.iter_mut().enumerate() {
            test.take_if(|_| blamed.is_empty() || blamed.contains(&nth));
        }
        Ok(self.tests.iter().any(Option::is_some))
    }
}

impl Pasted<'_, '_> {
    /// Takes the compiler's advice on a `mut` or a name that is not needed.
    fn tidy(&mut self, build: &Build) {
        let is_plain =
            |it: &&Diagnostic| ["unused_mut", "unused_variables"].contains(&cargo::code(it));
        let notes = build.diagnostics().filter(is_plain).flat_map(|it| &it.children);
        let advice = |span: &DiagnosticSpan| {
            let (nth, range) = self.bed.locate(span, &self.places)?;
            Some((nth, range.start, range.end, span.suggested_replacement.clone()?))
        };
        let advice = BTreeSet::from_iter(notes.flat_map(|it| &it.spans).filter_map(advice));
        for (nth, start, end, text) in advice.into_iter().rev() {
            self.tests[nth].iter_mut().for_each(|test| test.replace_range(start..end, &text));
        }
    }
}
