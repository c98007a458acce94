//! Values that count their drops.

use super::Check;
use crate::text::counted;
use serde_core::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::{Borrow, BorrowMut};
use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt::{self, Debug, Display};
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The last number that was given to a sequence, on any thread.
static SEQUENCES: AtomicU32 = AtomicU32::new(0);

/// What has become of the values that one sequence made.
#[derive(Default)]
struct Ledger {
    sequence: u32,
    /// For each value, whether it has been dropped.
    are_dropped: Vec<bool>,
    /// How many times a value was dropped or cloned after it had been dropped.
    late_uses: usize,
}

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
}

/// A `u16` whose drops are counted. Give a collection these for its items, and the law `drops()` finds
/// one that it leaks or drops twice. It prints, compares and hashes as its number does.
///
/// Only the driver's own thread counts, so it does not suit a type that drops its items on another.
pub struct Counted {
    number: u16,
    sequence: u32,
    place: u32,
}

impl Counted {
    /// One with this number.
    pub fn new(number: u16) -> Self {
        LEDGER.with_borrow_mut(|ledger| {
            ledger.are_dropped.push(false);
            Self { number, sequence: ledger.sequence, place: ledger.are_dropped.len() as u32 - 1 }
        })
    }

    fn note_use(&self, is_drop: bool) {
        // The ledger is gone if this is dropped with another thread-local.
        _ = LEDGER.try_with(|ledger| {
            let Ledger { sequence, are_dropped, late_uses } = &mut *RefCell::borrow_mut(ledger);
            if let Some(is_dropped) =
                are_dropped.get_mut(self.place as usize).filter(|_| *sequence == self.sequence)
            {
                *late_uses += usize::from(*is_dropped);
                *is_dropped |= is_drop;
            }
        });
    }
}

/// Forgets the values of the sequences before this one.
pub(crate) fn begin_counting() {
    LEDGER.set(Ledger {
        sequence: SEQUENCES.fetch_add(1, Relaxed).wrapping_add(1),
        ..Ledger::default()
    });
}

/// For when the system has been dropped. Rust lets a call that `has_panicked` leak.
pub(crate) fn check_drops(check: &mut Check, has_panicked: bool) {
    let Ledger { are_dropped, late_uses, .. } = LEDGER.take();
    let (made, leaked) = (are_dropped.len(), are_dropped.iter().filter(|it| !**it).count());
    let broken = |what: String| {
        (
            format!("{} made, and {what}", counted(made, "item")),
            "assert_eq!(LIVE.get(), 0);".to_owned(),
        )
    };
    if made > 0 {
        check.expect(late_uses == 0, &|| {
            broken(format!("{late_uses} dropped or cloned after being dropped"))
        });
        check.expect(leaked == 0 || has_panicked, &|| broken(format!("{leaked} never dropped")));
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.note_use(true);
    }
}

impl Clone for Counted {
    fn clone(&self) -> Self {
        self.note_use(false);
        Self::new(self.number)
    }
}

impl Default for Counted {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Debug for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(&self.number, f)
    }
}

impl Display for Counted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.number, f)
    }
}

impl PartialEq for Counted {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Counted {}

impl PartialOrd for Counted {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Counted {
    fn cmp(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }
}

impl Hash for Counted {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.number.hash(hasher);
    }
}

impl Borrow<u16> for Counted {
    fn borrow(&self) -> &u16 {
        &self.number
    }
}

impl BorrowMut<u16> for Counted {
    fn borrow_mut(&mut self) -> &mut u16 {
        &mut self.number
    }
}

impl Serialize for Counted {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.number.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Counted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u16::deserialize(deserializer).map(Self::new)
    }
}
