//! What calls return, as `Debug` text: how it is taken, and how two are compared when parts of them
//! differ from run to run.

mod blur;
mod capture;
mod node;
mod replies;
mod signs;

pub use blur::{Blur, Haze};
pub use capture::{Probe, excerpt, wanting};
pub use node::visit_leaves;
pub use replies::Asked;
