//! The field that gives an object an identity, which moves with it.

use super::log::{self, Event, ObjectId};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no recorder",
    note = "put `#[cfg_attr(feature = \"pac\", pac_runtime::record)]` on the struct too, above its derives"
)]
pub trait Recorded {
    fn pac_recorder(&self) -> &Recorder;
}

/// All recorders are equal and hash to nothing, so derives give what they gave without one.
#[derive(Debug, Default)]
pub struct Recorder(AtomicU64);

/// Until the first call, so that `new` can be `const`.
const UNNAMED: u64 = 0;

fn fresh() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    (u64::from(std::process::id()) << 32) + COUNT.fetch_add(1, SeqCst)
}

impl Recorder {
    pub const fn new() -> Self {
        Self(AtomicU64::new(UNNAMED))
    }

    pub(super) fn id(&self) -> ObjectId {
        // It fails when there is an id already.
        let _ = self.0.fetch_update(SeqCst, SeqCst, |id| (id == UNNAMED).then(fresh));
        ObjectId(self.0.load(SeqCst))
    }

    pub(super) fn take_over(&self, object: ObjectId) {
        self.0.store(object.0, SeqCst);
    }
}

impl Clone for Recorder {
    fn clone(&self) -> Self {
        let clone = Self::new();
        if log::is_on() && self.0.load(SeqCst) != UNNAMED {
            log::write(&Event::Cloned { original: self.id(), clone: clone.id() });
        }
        clone
    }
}

impl PartialEq for Recorder {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Recorder {}

impl PartialOrd for Recorder {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Recorder {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Recorder {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
