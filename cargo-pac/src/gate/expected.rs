//! What is known of a run apart from its files. It shows shards that are all stale alike.

use super::{Hashes, Run, Shard, fingerprint};
use pac_engine::text::list;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// What `cargo pac report` can see of the run that it gates. A shard that disagrees with it is stale.
#[derive(Default)]
pub struct ExpectedRun {
    pub run_id: Option<String>,
    pub commit: Option<String>,
    /// The root of the git checkout that is here, and its edits.
    pub checkout: Option<(PathBuf, Hashes)>,
    pub workspace: Option<Workspace>,
    pub is_ci: bool,
}

/// The cargo workspace in which `cargo pac report` runs.
pub struct Workspace {
    pub root: PathBuf,
    pub packages: Vec<String>,
    pub sources: String,
}

/// How the files that are here differ from those that a shard tested.
pub(super) struct Drift {
    pub problem: Option<String>,
    pub note: Option<String>,
}

impl ExpectedRun {
    pub(super) fn mismatch(&self, shard: &Shard) -> Option<String> {
        let pairs = [
            ("run", &shard.run.id, &self.run_id),
            ("commit", &shard.run.origin.commit, &self.commit),
        ];
        pairs.into_iter().find_map(|(what, theirs, ours)| {
            let (theirs, ours) = (theirs.as_ref()?, ours.as_ref()?);
            (theirs != ours).then(|| format!("it is from {what} {theirs}, and this is {ours}"))
        })
    }

    /// `stored` are the files that some shard answers for, by their paths in the repository.
    pub(super) fn drift(&self, shard: &Shard, stored: &BTreeSet<String>) -> Drift {
        let run = &shard.run;
        let (mut changed, mut excused) = (self.changed_on_disk(shard), Vec::new());
        if let Some((_, now)) = &self.checkout {
            for path in run.origin.differences(now, stored) {
                let ends = [".rs", "Cargo.toml", ".snapshot", ".baseline"];
                // A build may rewrite a lock file, and a CI job's set-up data. A fresh checkout
                // lacks those edits.
                let is_set_up =
                    !now.contains_key(path) && !ends.iter().any(|it| path.ends_with(it));
                if is_set_up && path.ends_with("Cargo.lock") {
                    continue;
                } else if is_set_up && run.is_ci {
                    excused.push(path);
                } else {
                    changed.insert(path.clone());
                }
            }
        }
        let what = match Vec::from_iter(changed) {
            paths if paths.is_empty() => {
                self.has_other_sources(run).then(|| "the workspace's sources".to_owned())
            }
            paths => Some(list(&paths, 3)),
        };
        Drift {
            problem: what.map(|what| format!("{what} changed after it was written")),
            note: (!excused.is_empty()).then(|| {
                format!("the tests ran with edits of {} that are not here", list(&excused, 3))
            }),
        }
    }

    fn workspace_of(&self, run: &Run) -> Option<&Workspace> {
        let workspace = self.workspace.as_ref()?;
        run.selected.iter().all(|it| workspace.packages.contains(&it.package)).then_some(workspace)
    }

    /// Whether the workspace's sources differ from the run's. Where git tracks the workspace this is
    /// not asked, since git knows best which files count.
    fn has_other_sources(&self, run: &Run) -> bool {
        let is_tracked = self.checkout.is_some()
            && run.origin.edits.is_some()
            && !run.origin.untracked.contains_key("Cargo.toml");
        !is_tracked && self.workspace_of(run).is_some_and(|it| it.sources != run.origin.sources)
    }

    /// The files that have changed since the shard ran, among those that git can't answer for.
    fn changed_on_disk(&self, Shard { run, stored, .. }: &Shard) -> BTreeSet<String> {
        let in_checkout = || Some(self.checkout.as_ref()?.0.join(run.origin.folder.as_ref()?));
        let root = self.workspace_of(run).map(|it| it.root.clone()).or_else(in_checkout);
        let Some(root) = root.filter(|root| root.is_dir()) else { return BTreeSet::new() };
        // A missing source may be a generated one.
        let untracked = run.origin.untracked.iter().filter(|(path, _)| root.join(path).exists());
        (stored.iter().chain(untracked))
            .filter(|(path, hash)| fingerprint(&root.join(path)).as_ref() != Some(hash))
            .map(|(path, _)| run.origin.in_repository(path))
            .collect()
    }
}
