//! Says of each result how much of its type's API the driver calls.

use super::Session;
use crate::api::Index;
use crate::gate::TestResult;

impl Session<'_> {
    pub fn add_coverage(&self, results: &mut [TestResult]) {
        let mut index = Index::new(&self.build, self.selection.cargo.target.as_deref());
        for binary in &self.binaries {
            let Some(package) = self.package_of(&binary.artifact) else { continue };
            let krate = index.add_target(&self.build, &binary.artifact, package);
            for result in results.iter_mut() {
                if (&result.package, &result.target) == (&binary.package, &binary.target) {
                    let driver = index.driver(krate, &result.report.name);
                    result.api = driver.and_then(|driver| driver.coverage());
                }
            }
        }
    }
}
