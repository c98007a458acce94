//! Tells whether two runs of a test made the same calls.

use anyhow::Result;
use pac_engine::model::Interner;
use pac_runtime::__tooling::record::{Called, Event, read_log};
use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

#[derive(PartialEq)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// `None` if several threads made calls, whose order two runs may share by luck.
    pub fn of(log: &Path) -> Result<Option<Self>> {
        let (mut hasher, mut objects, mut threads) =
            (DefaultHasher::new(), HashMap::new(), BTreeSet::new());
        // An address, or the hash of one, differs in each run, and is as good a key in both.
        let mut texts = Interner::default();
        read_log(log, &mut |event| {
            let Event::Called(Called { object, thread, call, end, is_inner: false, .. }) = event
            else {
                return;
            };
            threads.insert(thread);
            let unused = objects.len();
            (objects.entry(object).or_insert(unused), call.method, end).hash(&mut hasher);
            if let Some(text) = call.arguments.into_iter().flatten().next() {
                text.parse::<i128>().map_err(|_| texts.intern(&text)).hash(&mut hasher);
            }
        })?;
        Ok((threads.len() <= 1).then(|| Self(hasher.finish())))
    }
}
