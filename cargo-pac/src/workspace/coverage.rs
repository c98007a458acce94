//! Says of each result how much of its type's API the driver calls.

use super::{Session, build};
use crate::api::Index;
use crate::gate::TestResult;
use cargo_metadata::Metadata;

impl Session<'_> {
    pub fn add_coverage(&self, metadata: &Metadata, results: &mut [TestResult]) {
        let mut index = Index::new(&self.build, self.selection.cargo.target.as_deref());
        for artifact in self.build.artifacts.iter().filter(|it| it.profile.test) {
            let Some(package) = metadata.packages.iter().find(|it| it.id == artifact.package_id)
            else {
                continue;
            };
            let (krate, label) =
                (index.add_target(&self.build, artifact, package), build::label(&artifact.target));
            for result in
                results.iter_mut().filter(|it| package.name == it.package && it.target == label)
            {
                result.api =
                    index.driver(krate, &result.report.name).and_then(|driver| driver.coverage());
            }
        }
    }
}
