//! `--existing-tests`: records a package's ordinary tests from a copy of the workspace, in which
//! each driver's type is marked.

mod compiler;
mod copy;
mod marks;
mod mend;
mod trial;

pub use compiler::as_compiler;

use crate::api::{CrateId, Index};
use crate::calls::Subject;
use crate::cargo::{self, CargoFlags, name_and_version};
use crate::gate::TestId;
use crate::terminal;
use crate::workspace::recording::Recorded;
use crate::workspace::tape::Tape;
use crate::workspace::{Session, Test};
use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Package};
use copy::Copy;
use marks::Marks;
use pac_engine::text;
use pac_runtime::__tooling::record::{RECORDER_SOURCE, Recording};
use std::collections::BTreeMap;

/// The recordings of the packages' ordinary tests, and the copy of the workspace that made them.
pub struct Existing {
    /// Each driver's type, or why its calls can't be recorded.
    pub subjects: BTreeMap<TestId, Result<Subject, String>>,
    pub tapes: Vec<Tape>,
    index: Index,
    crates: BTreeMap<TestId, CrateId>,
    marks: Marks,
    /// The flags that build the copy, for any package.
    flags: CargoFlags,
    /// The packages with programs, which a build of the copy puts in place of the user's.
    with_programs: Vec<Package>,
    copy: Copy,
}

impl Session<'_> {
    /// For those of `tests` that don't say how to record them.
    pub fn record_existing(&mut self, tests: &[Test], recorded: &Recorded) -> Result<Existing> {
        let copy = self.copy()?;
        let mut existing = Existing {
            subjects: BTreeMap::new(),
            tapes: Vec::new(),
            index: Index::new(&self.build, self.selection.cargo.target.as_deref()),
            crates: BTreeMap::new(),
            marks: Marks::default(),
            flags: self.selection.cargo.with_variables(copy.setting.variables()?),
            with_programs: Vec::new(),
            copy,
        };
        let folder = self.request.recordings.join("existing");
        for package in &self.metadata.packages {
            let is_its = |test: &&Test| {
                package.name == test.id.package
                    && recorded.drivers.iter().all(|it| it.id != test.id)
            };
            let tests: Vec<&Test> = tests.iter().filter(is_its).collect();
            tests.iter().for_each(|test| self.find_subject(&mut existing, package, test));
            existing.record(package, &tests, &folder)?;
        }
        self.request.existing = Some(folder);
        existing.put_programs_back()?;
        Ok(existing)
    }

    fn copy(&self) -> Result<Copy> {
        let library = |name: &str| {
            let is_library = |it: &&Artifact| !it.profile.test && !it.target.is_custom_build();
            self.build.artifacts.iter().filter(is_library).find(|it| name_and_version(it).0 == name)
        };
        let too_old =
            "the tests' pac-runtime is older than --existing-tests; run `cargo update pac-runtime`";
        let recorder = library("pac-engine")
            .map(|it| it.target.src_path.with_file_name("").join(RECORDER_SOURCE));
        let recorder = recorder.filter(|path| path.exists()).context(too_old)?;
        let macros = library("pac-macros").and_then(|it| it.filenames.first()).context(too_old)?;
        let target = self.selection.cargo.target_directory(self.metadata);
        Copy::make(
            self.metadata.workspace_root.as_std_path(),
            &target,
            recorder.into(),
            macros.into(),
        )
    }

    fn find_subject(&self, existing: &mut Existing, package: &Package, test: &Test) {
        let Existing { index, crates, marks, copy, .. } = existing;
        let krate = index.add_target(&self.build, &test.binary.artifact, package);
        crates.insert(test.id.clone(), krate);
        let family =
            match index.driver(krate, &test.id.name).and_then(|it| it.subject()) {
                None => Err("there is no telling which type it tests; name that with `api = Type`"
                    .to_owned()),
                Some(def) if !copy.holds(index.file(def)) => {
                    Err(format!("`{}` is defined outside this workspace", index.name(def)))
                }
                Some(def) => index.family(def),
            };
        let subject = family.map(|mut family| {
            let subject = Subject::new(&family.subject, &family.name, family.is_shared);
            family.sites.retain(|site| copy.holds(&site.file));
            marks.add(family);
            subject
        });
        existing.subjects.insert(test.id.clone(), subject);
    }
}

impl Existing {
    fn record(
        &mut self,
        package: &Package,
        tests: &[&Test],
        folder: &std::path::Path,
    ) -> Result<()> {
        if tests.iter().all(|test| self.subjects[&test.id].is_err()) {
            return Ok(());
        }
        terminal::status("Building", &format!("a copy of {} that records", package.name));
        let flags = self.flags.for_recording(package, None);
        let artifacts = self.marks.build(&self.copy, &flags)?;
        let has_program = artifacts.iter().any(|it| it.executable.is_some() && !it.profile.test);
        self.with_programs.extend(has_program.then(|| package.clone()));
        let mut tape = Tape::new(package, &flags, artifacts, folder)?;
        for binary in &mut tape.binaries {
            binary.launch.relocate(|path| self.copy.setting.moved(path), &compiler::VARIABLES);
        }
        for test in tests {
            let Some(Ok(Subject { id, .. })) = self.subjects.get(&test.id) else { continue };
            if let Some(why) = self.marks.refused.get(id) {
                self.subjects.insert(test.id.clone(), Err(why.clone()));
            } else {
                let key = Recording::key(&test.binary.executable, &test.id.name);
                tape.recording.subjects.insert(key, id.clone());
            }
        }
        if !tape.recording.subjects.is_empty() {
            tape.record(true)?;
            tape.find_unsteady()?;
            tape.publish()?;
            self.tapes.push(tape);
        }
        Ok(())
    }

    fn put_programs_back(&self) -> Result<()> {
        let plain = self.flags.with_variables(Vec::new());
        let build = |package| cargo::try_build_tests(&plain.for_recording(package, None)).map(drop);
        self.with_programs.iter().try_for_each(build)
    }

    /// Names the methods of a driver's type whose calls went unseen.
    pub fn note(&self, test: &TestId) -> Option<String> {
        let names = self.marks.unmarked.get(&self.subjects.get(test)?.as_ref().ok()?.id)?;
        let names = text::list(&Vec::from_iter(names), 12);
        Some(format!(
            "calls of {names} are not recorded: with the recording added, the code would not compile"
        ))
    }
}
