//! Finds out what has changed since a snapshot was written, with no model and no score.
//!
//! The file has only digests of most answers. `cargo pac` therefore builds the commit that wrote it, which is
//! called its *author* here, and the test compares itself with that build.

use super::Plan;
use super::against::{self, Revision};
use super::snapshots::SnapshotFile;
use crate::Error;
use crate::collections::CollectVec;
use crate::exec::{Reference, Stop};
use crate::model::variant_of;
use crate::options::Options;
use crate::remote::RemoteDriver;
use crate::report::Difference;
use crate::snapshot::Comparison;
use crate::system::{Variation, rerun};
use crate::values::Aspect;
use serde::{Deserialize, Serialize};

/// The changes of a snapshot's pins, as far as the file itself tells them.
#[derive(Serialize, Deserialize)]
pub struct PinChanges {
    /// The file, relative to the package.
    pub path: String,
    pub changes: Vec<Difference>,
}

/// How today's code differs from a snapshot's author.
#[derive(Default, Serialize, Deserialize)]
pub struct AuthorChanges {
    changes: Vec<Difference>,
    /// The variants for which the author does not give the pinned answers either, as after an `accept` that is not
    /// committed yet. Its answers say nothing about those.
    outdated: Vec<String>,
    /// Today's variants that the snapshot lacks. One may be a new name, under which the author is never asked.
    new: Vec<String>,
}

impl AuthorChanges {
    /// Whether the author gives all the pinned answers, so that no change of one can have been missed.
    pub fn is_whole(&self) -> bool {
        self.outdated.is_empty()
    }

    /// The changes that were `found` in the file, each with the author's old value and short sequence if it has those.
    pub fn complete(self, mut found: Vec<Difference>) -> Vec<Difference> {
        let Self { mut changes, outdated, new } = self;
        let is_outdated = |change: &Difference| outdated.iter().any(|it| it == change.variant());
        changes.retain(|it| !is_outdated(it));
        if changes.is_empty() {
            return found;
        }
        // Once a step has gone another way, the later answers differ for that reason.
        let causes = Difference::with_new_outcomes(&changes);
        let is_consequence = |it: &Difference| it.follows(&causes) && !is_outdated(it);
        let is_new = |action: &String| new.iter().any(|it| it == variant_of(action));
        found.retain(|it| match it.aspect {
            Some(_) if it.id.is_none() => true,
            Some(_) => !is_consequence(it) && changes.iter().all(|other| other.id != it.id),
            None => is_outdated(it) || it.actions.iter().any(is_new),
        });
        // What an automaton has found has no id. It has the shortest sequences already.
        let is_exact = |it: &&Difference| it.id.is_none() && it.aspect == Some(Aspect::Outcome);
        changes.retain(|change| {
            found
                .iter()
                .filter(is_exact)
                .all(|it| (it.variant(), it.aspect) != (change.variant(), change.aspect))
        });
        found.extend(changes);
        Difference::rank(&mut found);
        found
    }
}

impl Plan {
    /// `None` if the test has no snapshot to compare.
    pub fn pin_changes(&self) -> Result<Option<PinChanges>, Error> {
        let (Some(stored), options) = (&self.snapshot, self.comparing_options()?) else {
            return Ok(None);
        };
        let snapshot = SnapshotFile::new(stored, None).read()?;
        let Some(snapshot) = snapshot.filter(|it| it.form == self.source.form()) else {
            return Ok(None);
        };
        let (mut executor, mut found) = (self.executor(&options)?, Comparison::default());
        executor.initialise_statics().map_err(Stop::into_error)?;
        snapshot.compare_pins(&mut executor, &mut found).map_err(Stop::into_error)?;
        Ok(Some(PinChanges { path: stored.shown.clone(), changes: found.changes }))
    }

    pub fn author_changes(&self, author: &Revision) -> Result<AuthorChanges, Error> {
        let (Some(stored), options) = (&self.snapshot, self.comparing_options()?) else {
            return Ok(AuthorChanges::default());
        };
        let Some(snapshot) = SnapshotFile::new(stored, None).read()? else {
            return Ok(AuthorChanges::default());
        };
        let (mut executor, mut remote) =
            (self.executor(&options)?, RemoteDriver::new(author.remote.clone(), &options));
        let outdated = snapshot.variants_that_differ(|sequences| {
            Ok(rerun(&mut remote, Variation::None, sequences)?
                .into_iter()
                .map(|it| it.replies)
                .collect_vec())
        })?;
        let reference = Reference::author(
            remote,
            snapshot.pins.as_ref().map(|it| it.masks.clone()).unwrap_or_default(),
        );
        let mut words = Vec::new();
        for sequence in snapshot.pinned_sequences(&executor) {
            words.push(executor.word(&sequence).map_err(Error::Driver)?);
        }
        executor.initialise_statics().map_err(Stop::into_error)?;
        let (changes, _) =
            against::differences(&mut executor, reference, words).map_err(Stop::into_error)?;
        let variants = executor.vocabulary.actions().iter().map(|it| variant_of(it));
        let new = variants.filter(|it| !snapshot.actions.has_kind(it)).map(str::to_owned);
        Ok(AuthorChanges { changes, outdated: outdated.collect_vec(), new: new.collect_vec() })
    }

    fn comparing_options(&self) -> Result<Options, Error> {
        self.options.validate()?;
        Ok(Options { avoided: self.avoided()?, max_faults: usize::MAX, ..self.options.clone() })
    }
}
