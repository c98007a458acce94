//! The file in which one shard keeps its results, with all that is needed to gate on them later.

use super::{Hashes, Origin, Partition, Policy, TestId, TestResult, UnusedFile};
use crate::formats::versioned;
use crate::paths::ignore_missing;
use anyhow::{Context, Result};
use pac_engine::files;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

/// Fields may be added within a version.
const VERSION: u32 = 1;
const PREFIX: &str = "pac-results-";
/// Enough for a folder of downloaded artifacts, and an end to a loop of links.
const MOST_DEPTH: usize = 4;

/// What all the shards of one run have in common.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub id: Option<String>,
    #[serde(flatten)]
    pub origin: Origin,
    /// The commit that `--against` named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub against: Option<String>,
    /// The flags that shape the build or the results.
    pub flags: Vec<String>,
    pub policy: Policy,
    /// The tests of all shards, sorted.
    pub selected: Vec<TestId>,
    pub ignored: Vec<TestId>,
    #[serde(default)]
    pub is_filtered: bool,
    #[serde(default)]
    pub is_ci: bool,
}

impl Run {
    /// Stands among the `flags` of a run that scored the ordinary tests.
    pub const EXISTING_TESTS: &str = "--existing-tests";

    pub(super) fn has_existing_tests(&self) -> bool {
        self.flags.iter().any(|flag| flag == Self::EXISTING_TESTS)
    }
}

/// The content of one results file.
#[derive(Serialize, Deserialize)]
pub struct Shard {
    pub run: Run,
    pub partition: Partition,
    pub problems: Vec<String>,
    pub notes: Vec<String>,
    #[serde(default)]
    pub unused: Vec<UnusedFile>,
    /// The snapshots and baselines of its tests as the run left them, from the workspace's root.
    #[serde(default)]
    pub stored: Hashes,
    pub results: Vec<TestResult>,
}

fn path_in(folder: &Path, partition: Partition) -> PathBuf {
    folder.join(format!("{PREFIX}{}-of-{}.json", partition.index, partition.count))
}

impl Shard {
    /// Comes before the build, so that a run which fails leaves no earlier result in its place.
    pub fn clear(folder: &Path, partition: Partition) -> Result<()> {
        fs::create_dir_all(folder)
            .with_context(|| format!("could not make the folder {}", folder.display()))?;
        let path = path_in(folder, partition);
        ignore_missing(fs::remove_file(&path))
            .with_context(|| format!("could not replace {}", path.display()))
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_string(&versioned::wrap(VERSION, self))?;
        Ok(files::write_atomically(&path_in(folder, self.partition), &(json + "\n"))?)
    }

    pub(super) fn read(path: &Path) -> Result<Self> {
        let mut shard: Self = versioned::read(path, VERSION, "run its shard again")?;
        shard.results.iter_mut().for_each(|result| result.report.name_its_claim());
        Ok(shard)
    }

    /// The results files at or under `path`, sorted.
    pub(super) fn find(path: &Path, depth: usize) -> Result<Vec<PathBuf>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_file() {
            let is_ours = depth == 0 || name.starts_with(PREFIX) && name.ends_with(".json");
            return Ok(Vec::from_iter(is_ours.then(|| path.to_owned())));
        }
        let mut found = Vec::new();
        if path.is_dir() && depth < MOST_DEPTH {
            let unreadable = || format!("could not read {}", path.display());
            for entry in fs::read_dir(path).with_context(unreadable)? {
                found.extend(Self::find(&entry.with_context(unreadable)?.path(), depth + 1)?);
            }
        }
        found.sort();
        Ok(found)
    }
}
