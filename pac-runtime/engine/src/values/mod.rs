//! What calls return, as `Debug` text: how it is taken, and how two are compared when parts of them
//! differ from run to run.

mod asked;
mod capture;
mod format;
mod masks;
mod placeholders;
mod sightings;

pub use asked::Asked;
pub use capture::Probe;
pub use format::{excerpt, wanting};
pub use masks::{Mask, MaskLearner, Masks, Place, Rerun};
pub use placeholders::{conceal, placeholders_in, restore};
pub use sightings::Sightings;
