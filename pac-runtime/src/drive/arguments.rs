//! Tools that make or check the arguments of a call.

use crate::data::ArgumentGenerator;
use crate::random::Random;
use crate::text::stable_hash;
use crate::{Action, IntoReply, Reply};
use pac_engine::sync::lock;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hash::Hasher;
use std::sync::Mutex;

const MOST_EXAMPLES: usize = 2_000;

/// For the `LINE:COLUMN` of each `first_valid`, the example that it took. A fault's plain form needs those.
static EXAMPLES: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

pub(crate) fn examples_taken() -> BTreeMap<String, String> {
    lock(&EXAMPLES).clone()
}

/// For a precondition of a call. With `?` after it, the step is skipped unless `condition` holds.
///
/// ```
/// use pac_runtime::{Outcome, drive, reply};
///
/// let (items, size) = ([1, 2], 0);
/// let reply = drive::may_skip(|| {
///     drive::require(size > 0)?;
///     Some(reply!(items.chunks(size).count()))
/// });
/// assert_eq!(reply.outcome(), Outcome::Skipped);
/// ```
pub fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// Lets one arm use `?` to skip its step, in a driver that returns a plain [`Reply`].
pub fn may_skip(step: impl FnOnce() -> Option<Reply>) -> Reply {
    step().into_reply()
}

/// A value that depends only on `salt`, and on how `seen` prints. A closure that gives it acts as an
/// arbitrary function of its arguments, whatever the order in which it is called.
///
/// ```
/// use pac_runtime::drive::choose;
///
/// let mut items = Vec::from_iter(0..20);
/// items.retain(|item| choose::<bool>(7, item));
/// assert!(items.len() < 20 && items.iter().all(|item| choose::<bool>(7, item)));
/// ```
pub fn choose<A: Action>(salt: u8, seen: impl Debug) -> A {
    let mut random = Random::new(stable_hash(&format!("{salt} {seen:?}")));
    if A::IS_DRAWN {
        return A::build(&ArgumentGenerator::plain().draw(&A::shape(), &mut random));
    }
    let mut all = A::all();
    all.swap_remove(random.below(all.len()))
}

/// What `make` gives for the first example that it accepts. The examples are small, not zero, and the
/// same in every run.
///
/// ```
/// let window = pac_runtime::drive::first_valid(|(low, high): (u8, u8)| (low < high).then_some(low..high));
/// assert!(!window.is_empty());
/// ```
///
/// # Panics
/// If it accepts none of 2,000 examples.
#[track_caller]
pub fn first_valid<A: Action, T>(mut make: impl FnMut(A) -> Option<T>) -> T {
    let shape = A::shape();
    let count = if A::IS_DRAWN { MOST_EXAMPLES } else { 2 * A::all().len() };
    let found = (0..count).find_map(|nth| Some((nth, make(A::build(&shape.example(nth)))?)));
    let (nth, made) = found.expect("no example of the arguments was accepted; write arguments that are, in place of `first_valid`");
    let text = || format!("{:?}", A::build(&shape.example(nth)));
    let caller = std::panic::Location::caller();
    lock(&EXAMPLES).entry(format!("{}:{}", caller.line(), caller.column())).or_insert_with(text);
    made
}

/// A hasher that gives the same hashes in every run and with every toolchain, as `DefaultHasher` does
/// not promise to. It is FNV-1a.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StableHasher(u64);

impl Default for StableHasher {
    fn default() -> Self {
        Self(stable_hash(""))
    }
}

impl Hasher for StableHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = crate::text::hash_on(self.0, bytes);
    }
}
