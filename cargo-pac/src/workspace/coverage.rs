//! Says of each result how much of its type's API the driver calls.

use super::Session;
use crate::api::Index;
use crate::cargo::Crates;
use crate::gate::{Coverage, TestResult};

impl Session<'_> {
    pub fn add_coverage(&self, results: &mut [TestResult]) {
        let crates = Crates::new(&self.build, &self.selection.cargo);
        let mut index = Index::new(crates.libraries(), None);
        for binary in &self.binaries {
            let Some(package) = self.package_of(&binary.artifact) else { continue };
            let krate = index.add(crates.test_target(&binary.artifact, package));
            for result in results.iter_mut() {
                if (&result.package, &result.target) == (&binary.package, &binary.target) {
                    let driver = index.driver(krate, &result.report.name);
                    result.api =
                        driver.and_then(|driver| driver.method_calls()).map(Coverage::from);
                }
            }
        }
    }
}
