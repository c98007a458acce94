//! Finds a revision and copies its files out. Nothing here writes to a repository.

use crate::git;
use crate::interrupt::Interruptible;
use crate::paths::real;
use anyhow::{Context, Result, bail};
use pac_engine::text::printable;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

/// With these, filling an index of our own leaves no file out, and nothing in the repository.
const PLAIN_INDEX: [&str; 5] = [
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.splitIndex=false",
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
];
const SUBMODULE_MODE: &str = "160000 commit ";

/// The commit that `--against` names.
pub struct Revision {
    /// As the user wrote it.
    pub name: String,
    pub commit: String,
    /// The top of the working tree.
    pub(super) repository: PathBuf,
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", printable(&self.name))
    }
}

impl Revision {
    /// Those of `lines` in today's `file` that this revision lacks. A file outside the repository has none.
    pub fn changed_lines(
        &self,
        file: &Path,
        lines: impl Iterator<Item = u32>,
    ) -> Result<BTreeSet<u32>> {
        let Ok(path) = file.strip_prefix(real(&self.repository)) else {
            return Ok(BTreeSet::new());
        };
        let ask = |arguments: &[&str]| {
            git::command(&self.repository)
                .arg("--literal-pathspecs")
                .args(arguments)
                .arg("--")
                .arg(path)
                .read_output()
        };
        // A new file that is not added yet is in no diff.
        if !ask(&["ls-files", "--others", "--exclude-standard"])?.is_empty() {
            return Ok(lines.collect());
        }
        // Unlike `git diff`, this never writes the index.
        let diff = ask(&["diff-index", "--patch", "--unified=0", "--text", &self.commit])?;
        let added = |header: &str| {
            let range = header.strip_prefix("@@ ")?.split(' ').nth(1)?.strip_prefix('+')?;
            let (first, count) = range.split_once(',').unwrap_or((range, "1"));
            let (first, count) = (first.parse::<u32>().ok()?, count.parse::<u32>().ok()?);
            Some(first..first + count)
        };
        let hunks = Vec::from_iter(diff.lines().filter_map(added));
        Ok(lines.filter(|line| hunks.iter().any(|it| it.contains(line))).collect())
    }

    /// Looks `name` up in the repository that holds `folder`.
    pub fn find(name: &str, folder: &Path) -> Result<Self> {
        let ask = |arguments: &[&str]| {
            git::command(folder).arg("rev-parse").args(arguments).read_output()
        };
        let top = ask(&["--show-toplevel"]).with_context(|| {
            format!("--against needs a git repository, and found none at {}", folder.display())
        })?;
        let verify = |name: &str| ask(&["--verify", "--quiet", name]).ok();
        // In two steps, since a name such as `:/fix` would take the suffix for a part of itself.
        let commit = (!name.starts_with(['-', '^']))
            .then(|| verify(&format!("{}^{{commit}}", verify(name)?)))
            .flatten();
        let shown = printable(name);
        match commit {
            Some(commit) => {
                Ok(Self { name: name.to_owned(), commit, repository: dunce::canonicalize(top)? })
            }
            None if verify(&format!("refs/remotes/origin/{name}")).is_some() => {
                bail!("unknown revision `{shown}`; did you mean `origin/{shown}`?")
            }
            None if ask(&["--is-shallow-repository"])? == "true" => bail!(
                "`{shown}` is not in this shallow clone; run `git remote set-branches origin '*'` and \
                 `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`"
            ),
            None => bail!(
                "unknown revision `{shown}` in {top}; name one branch, tag or commit, and fetch it if it is only on a remote"
            ),
        }
    }

    /// Fills the folder `to`, by way of a new file `index`. Returns the submodules that it could not.
    pub(super) fn export(&self, to: &Path, index: &Path) -> Result<Vec<PathBuf>> {
        let exported = Repository::at(&self.repository)?.export(&self.commit, to, index);
        exported.with_context(|| format!("could not export {self}"))
    }
}

/// A repository, or one of its submodules.
struct Repository {
    git_folder: PathBuf,
    working_tree: PathBuf,
}

impl Repository {
    fn at(working_tree: &Path) -> Result<Self> {
        let git_folder = git::ask(working_tree, &["rev-parse", "--absolute-git-dir"])?;
        Ok(Self { git_folder: git_folder.into(), working_tree: working_tree.to_owned() })
    }

    fn git(&self, to: &Path) -> Command {
        let mut git = git::command(to);
        git.arg("--git-dir").arg(&self.git_folder).arg("--work-tree").arg(to);
        git
    }

    /// `git archive` would obey `export-ignore` and `export-subst`, which a checkout does not.
    fn export(&self, commit: &str, to: &Path, index: &Path) -> Result<Vec<PathBuf>> {
        // In a clone without blobs this fetches all that it lacks at once, and `checkout-index` each by itself.
        let checkout = ["read-tree", "--reset", "-u", "--no-recurse-submodules", commit];
        let settings = PLAIN_INDEX.iter().flat_map(|setting| ["-c", setting]);
        self.git(to).env("GIT_INDEX_FILE", index).args(settings).args(checkout).read_output()?;
        fs::remove_file(index)?;

        let mut missing = Vec::new();
        let entries = self.git(to).args(["ls-tree", "-r", "-z", commit]).read_output()?;
        let submodules =
            entries.split('\0').filter_map(|it| it.strip_prefix(SUBMODULE_MODE)?.split_once('\t'));
        for (commit, path) in submodules {
            let folder = to.join(path);
            let has_commit = |repository: &Self| {
                repository.git(to).args(["cat-file", "-e", commit]).read_output().is_ok()
            };
            match self.submodule(path, to).into_iter().find(has_commit) {
                Some(repository) => missing.extend(repository.export(commit, &folder, index)?),
                None => missing.push(folder),
            }
        }
        Ok(missing)
    }

    /// Where a submodule's commits may be: in today's checkout, or where git keeps one that was removed.
    fn submodule(&self, path: &str, exported: &Path) -> Vec<Self> {
        let working_tree = self.working_tree.join(path);
        let listing = ["config", "--file", ".gitmodules", "--null", "--list"];
        let settings = self.git(exported).args(listing).read_output().unwrap_or_default();
        let name = settings.split('\0').find_map(|setting| {
            setting.strip_prefix("submodule.")?.strip_suffix(path)?.strip_suffix(".path\n")
        });
        // A linked working tree may have left the submodule to the main one.
        let common = self.git(exported).args(["rev-parse", "--git-common-dir"]).read_output();
        let folders = [self.git_folder.clone()].into_iter().chain(common.map(PathBuf::from));
        let kept = folders.filter_map(|it| {
            Some(Self {
                git_folder: it.join("modules").join(name?),
                working_tree: working_tree.clone(),
            })
        });
        Self::at(&working_tree).into_iter().chain(kept).collect()
    }
}
