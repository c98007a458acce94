//! What calls return, as `Debug` text: how it is taken, and how two are compared when parts of them
//! differ from run to run.

mod blur;
mod capture;
mod format;
mod node;
mod replies;
mod sightings;
mod signs;
mod suspicion;

pub use blur::{Blur, Haze};
pub use capture::Probe;
pub use format::{excerpt, wanting};
pub use node::{Node, Sort, visit_leaves};
pub use replies::Asked;
pub use sightings::Sightings;
pub use suspicion::Suspicion;
