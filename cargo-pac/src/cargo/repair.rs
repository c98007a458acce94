//! The one compile-and-repair loop, for code that we generate or transplant.

use super::Build;
use anyhow::Result;

/// Code that may not compile at first, and that can be changed to answer the compiler's errors.
pub trait Repairable {
    /// Writes the code as it now stands, and compiles it.
    fn compile(&mut self) -> Result<Build>;

    /// Changes the code to answer the errors of `build`, and returns whether it changed anything.
    /// Only a finite number of changes may be possible, as when each takes something out.
    fn repair(&mut self, build: &Build) -> Result<bool>;

    /// Returns the last build, which has failed if its errors were beyond repair.
    fn compile_and_repair(&mut self) -> Result<Build> {
        loop {
            let build = self.compile()?;
            if !self.repair(&build)? {
                return Ok(build);
            }
        }
    }
}
