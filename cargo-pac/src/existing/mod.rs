//! `--existing-tests`: records a package's ordinary tests from a copy of the workspace, in which
//! each driver's type is marked.

mod compiler;
mod copy;
mod insertion;
mod marks;
mod test_bed;

pub use compiler::compile_copy;
pub use test_bed::TestBed;

use crate::api::{CrateId, Index};
use crate::cargo::{self, CargoFlags, name_and_version};
use crate::gate::TestId;
use crate::recording::{MOST_CALLS, Recording, Source, Subject};
use crate::terminal;
use crate::workspace::{Session, Test};
use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Package};
use copy::WorkspaceCopy;
use marks::Marks;
use pac_engine::text;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The root of the recorder's source, from the root of `pac-engine`'s.
const RECORDER_SOURCE: &str = "recorder/mod.rs";

/// A copy of the workspace, in which types can be marked for recording and tests can be tried.
pub struct ExistingTests {
    index: Index,
    /// The crate of each driver.
    crates: BTreeMap<TestId, CrateId>,
    marks: Marks,
    /// The flags that build the copy, for any package.
    flags: CargoFlags,
    /// The packages with programs, which a build of the copy puts in place of the user's.
    with_programs: Vec<Package>,
    copy: WorkspaceCopy,
}

impl ExistingTests {
    pub fn new(session: &Session) -> Result<Self> {
        let (copy, flags) = (Self::copy(session)?, &session.selection.cargo);
        Ok(Self {
            index: session.crates().index(),
            crates: BTreeMap::new(),
            marks: Marks::default(),
            flags: flags.with_variables(copy.settings.variables()?),
            with_programs: Vec::new(),
            copy,
        })
    }

    fn copy(session: &Session) -> Result<WorkspaceCopy> {
        let Session { selection, metadata, build, .. } = session;
        let library = |name: &str| {
            let is_library = |it: &&Artifact| !it.profile.test && !it.target.is_custom_build();
            let found =
                build.artifacts.iter().filter(is_library).find(|it| name_and_version(it).0 == name);
            found.with_context(|| format!("the tests were built without {name}"))
        };
        let recorder =
            library("pac-engine")?.target.src_path.with_file_name("").join(RECORDER_SOURCE);
        let macros = library("pac-macros")?.filenames.first();
        let macros = macros.context("cargo built no file for pac-macros")?;
        let root = metadata.workspace_root.as_std_path();
        let target = selection.cargo.target_directory(metadata);
        WorkspaceCopy::make(root, &target, recorder.into(), macros.into())
    }

    /// Finds the type that a driver tests, and marks it. `Err` says why it can't be recorded.
    fn mark_subject(
        &mut self,
        session: &Session,
        package: &Package,
        test: &Test,
    ) -> Result<Subject, String> {
        let Self { index, crates, marks, copy, .. } = self;
        let krate = index.add(session.crates().test_target(&test.binary.artifact, package));
        crates.insert(test.id.clone(), krate);
        let def = (index.driver(krate, &test.id.name).and_then(|it| it.subject()))
            .ok_or("there is no telling which type it tests; name that with `api = Type`")?;
        if !copy.holds(index.file(def)) {
            return Err(format!("`{}` is defined outside this workspace", index.name(def)));
        }
        let mut family = index.family(def)?;
        let (id, name) = (family.subject.clone(), family.name.clone());
        let subject = Subject { id, name, is_shared: family.is_shared };
        family.sites.retain(|site| copy.holds(&site.file));
        marks.add(family);
        Ok(subject)
    }

    /// Records the package's ordinary tests. Gives, for each of the adequacy `tests`, the calls on
    /// its type, or the reason that there are none.
    pub fn record(
        &mut self,
        session: &Session,
        package: &Package,
        tests: &[&Test],
    ) -> Result<Vec<Result<Source, String>>> {
        let subjects = tests.iter().map(|test| self.mark_subject(session, package, test));
        let mut subjects = Vec::from_iter(subjects);
        if subjects.iter().all(Result::is_err) {
            return Ok(subjects.into_iter().filter_map(Result::err).map(Err).collect());
        }
        terminal::status("Building", &format!("a copy of {} that records", package.name));
        let flags = self.flags.for_recording(package, None);
        let artifacts = self.marks.build(&self.copy, &flags)?;
        let has_program = artifacts.iter().any(|it| it.executable.is_some() && !it.profile.test);
        self.with_programs.extend(has_program.then(|| package.clone()));
        let folder = session.request.recordings.join("existing");
        let mut recording = Recording::new(package, &flags, artifacts, &folder)?;
        for binary in &mut recording.binaries {
            binary.launch.relocate(|path| self.copy.settings.moved(path), &compiler::VARIABLES);
        }
        for subject in &mut subjects {
            if let Some(why) = subject.as_ref().ok().and_then(|it| self.marks.refused.get(&it.id)) {
                *subject = Err(why.clone());
            }
        }
        if subjects.iter().any(Result::is_ok) {
            recording = recording.run_tests(Some(MOST_CALLS))?;
        }
        // Tests are rerun now, while any programs that they start are still the copy's.
        recording.tests.iter().try_for_each(|test| recording.is_repeatable(test).map(drop))?;
        let recording = Rc::new(recording);
        let source = |subject| Source { subject, recording: Rc::clone(&recording) };
        Ok(subjects.into_iter().map(|subject| subject.map(source)).collect())
    }

    /// Builds the user's own programs again, in place of those of the copy.
    pub fn put_programs_back(&self) -> Result<()> {
        let plain = self.flags.with_variables(Vec::new());
        let build = |package| cargo::try_build_tests(&plain.for_recording(package, None)).map(drop);
        self.with_programs.iter().try_for_each(build)
    }

    /// A note that names the methods whose calls went unseen, if there are any.
    pub fn unrecorded_methods(&self, subject: &Subject) -> Option<String> {
        let names = self.marks.unmarked.get(&subject.id)?;
        let names = text::list(&Vec::from_iter(names), 12);
        Some(format!(
            "calls of {names} are not recorded: with the recording added, the code would not compile"
        ))
    }
}
