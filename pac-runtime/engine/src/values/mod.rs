//! What calls return, as `Debug` text: how it is taken, and how two are compared when parts of them
//! differ from run to run.

mod capture;
mod changes;
mod format;
mod masks;
mod named_sequence;
mod return_types;

pub use capture::Probe;
pub use changes::{Aspect, Change, NO_SUCH_FIELD, reason};
pub use format::{digested, excerpt, is_wanted, wanting};
pub use masks::{Mask, MaskLearner, Masks, Place, Rerun};
pub use named_sequence::{NamedSequence, kind_of};
pub use return_types::ReturnTypes;
