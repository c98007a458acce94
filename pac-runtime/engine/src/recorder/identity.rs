//! The field that gives an object an identity, which moves with it.

use super::{Event, ObjectId, log};
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

/// A type that has a [`Recorder`] field. `#[record]` implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no recorder",
    note = "put `#[cfg_attr(feature = \"pac\", pac_runtime::record)]` on the struct too, above its derives"
)]
pub trait Recorded {
    fn pac_recorder(&self) -> &Recorder;

    /// Types that belong together, as a sender and its receiver do, have the same.
    fn pac_subject() -> &'static str {
        super::subject::<Self>()
    }
}

/// All recorders are equal and hash to nothing, so derives give what they gave without one.
#[derive(Debug, Default)]
pub struct Recorder(AtomicU64);

/// Until the first call, so that `new` can be `const`.
const UNNAMED: u64 = 0;

/// Counted from a random start, since other processes, and another copy of this module, share the log.
pub(super) fn fresh() -> ObjectId {
    static NEXT: LazyLock<AtomicU64> =
        LazyLock::new(|| AtomicU64::new((RandomState::new().hash_one(()) >> 1) + 1));
    ObjectId(NEXT.fetch_add(1, SeqCst))
}

impl Recorder {
    pub const fn new() -> Self {
        Self(AtomicU64::new(UNNAMED))
    }

    pub(super) fn id(&self) -> ObjectId {
        // It fails when there is an id already.
        let _ = self.0.fetch_update(SeqCst, SeqCst, |id| (id == UNNAMED).then(|| fresh().0));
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
