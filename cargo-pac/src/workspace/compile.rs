//! Builds the selected tests, with the code that their drivers test instrumented.

use super::Selection;
use super::build::with_drivers;
use crate::cargo::{self, Build, CargoFlags, Crates, label};
use crate::coverage::{Instrumentation, Measurement, Subject};
use crate::gate::TestId;
use anyhow::Result;
use cargo_metadata::Metadata;
use std::collections::BTreeMap;
use std::path::Path;

/// Builds until each package that a driver tests is instrumented, and gives the flags of the last
/// build with it. `scratch` is a folder that lasts as long as the run.
pub fn measured(
    selection: &Selection,
    metadata: &Metadata,
    scratch: &Path,
) -> Result<(CargoFlags, Build, Measurement)> {
    let profiles = match selection.no_coverage {
        true => Err("--no-coverage is set".to_owned()),
        false => Instrumentation::check(&selection.cargo).map(|()| scratch.join("profiles")),
    };
    let mut instrumentation = Instrumentation::remembered(metadata, &selection.cargo);
    loop {
        let flags = match &profiles {
            Ok(folder) => instrumentation.flags(&selection.cargo, folder)?,
            Err(_) => selection.cargo.clone(),
        };
        let build = cargo::build_tests(&flags)?;
        instrumentation.keep_those_in(&build);
        let subjects = subjects(selection, metadata, &build)?;
        let lacking = subjects
            .iter()
            .flat_map(|(test, it)| it.packages.iter().map(move |package| (test, package)))
            .filter(|(test, package)| instrumentation.add(&test.package, package))
            .count();
        if lacking == 0 || profiles.is_err() {
            return Ok((flags, build, Measurement::new(profiles, subjects)));
        }
    }
}

/// The type of each selected driver, as far as the source tells.
fn subjects(
    selection: &Selection,
    metadata: &Metadata,
    build: &Build,
) -> Result<BTreeMap<TestId, Subject>> {
    let root = metadata.workspace_root.as_std_path();
    let crates = Crates::new(build, &selection.cargo);
    let (mut index, mut subjects) = (crates.index(), BTreeMap::new());
    for artifact in with_drivers(build)? {
        let Some(member) = metadata.packages.iter().find(|it| it.id == artifact.package_id) else {
            continue;
        };
        let krate = index.add(crates.test_target(artifact, member));
        for driver in index.defs(krate).filter_map(|def| index.as_driver(def)) {
            let mut path = index.def_path(driver.def);
            if let Some(own) = path.last_mut() {
                *own = own.trim_start_matches("r#").to_owned();
            }
            let test = TestId::new(&member.name, &label(&artifact.target), &path.join("::"));
            if selection.matches(&test.name)
                && let Some(subject) = Subject::of(&index, &driver, member, build, root)
            {
                subjects.insert(test, subject);
            }
        }
    }
    Ok(subjects)
}
