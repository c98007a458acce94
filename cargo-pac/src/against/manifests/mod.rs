//! Makes the other revision's workspace one that builds today's test targets.

mod additions;
mod lockfile;
mod manifest;
mod packages;
mod relocation;
mod targets;

pub use manifest::RUNTIME;
pub use targets::{is_taken_whole, product_targets};

use super::job::Job;
use super::tree::Tree;
use crate::cargo::{self, CargoFlags, Mark};
use crate::paths::{folder_of, real};
use additions::ExtendedManifest;
use anyhow::{Context, Result, bail};
use cargo_metadata::semver::Version;
use cargo_metadata::{Metadata, Package};
use lockfile::Lockfile;
use manifest::Manifest;
use relocation::Relocation;
use std::path::{Path, PathBuf};

/// The other revision's workspace, once its manifests can build today's test targets.
pub struct OldWorkspace {
    pub metadata: Metadata,
    /// They build the wanted targets, and no others.
    pub flags: CargoFlags,
    /// Folders of the tree that hold one of today's packages.
    pub borrowed: Vec<PathBuf>,
    /// The packages that could not stay at their old version: the name, that version, and the new.
    pub moved: Vec<(String, Version, Version)>,
}

impl OldWorkspace {
    pub fn package(&self, name: &str) -> Option<&Package> {
        self.metadata.packages.iter().find(|package| package.name == name)
    }
}

pub fn prepare(job: &Job, tree: &mut Tree) -> Result<OldWorkspace> {
    let manifests = packages::all(tree);
    packages::pair(tree, job.metadata, &manifests);
    let tree = &*tree;
    let first = former(job, tree, job.packages().first().context("no test is selected")?)?;
    let flags = job.flags.for_revision(&first.path, &tree.target_directory(), job.metadata);
    let root = packages::enclose(tree, first, &manifests)?;
    let old_lock = Lockfile::read(folder_of(&root))?;

    let workspace = Manifest::read(&root)?;
    let mut relocation = Relocation { tree, workspace, borrowed: Vec::new() };
    let extended = extend(job, &manifests, old_lock.as_ref(), &mut relocation)?;
    let unusable = || format!("cargo can't use the manifests of {}", job.revision);
    lock(job, tree, &flags, &root, &extended, old_lock.as_ref()).with_context(unusable)?;
    let resolved = Lockfile::read(folder_of(&root))?.unwrap_or_default();
    let moved = old_lock.map_or(Vec::new(), |old| old.moved_in(&resolved));

    let metadata = cargo::metadata(&flags).with_context(unusable)?;
    let in_tree = packages::all(tree);
    let own =
        in_tree.iter().filter_map(Manifest::package_name).filter(|it| resolved.has_by_path(it));
    let flags = flags
        .with_packages(select(job, tree, &metadata)?)
        .marking(Mark::OfRevision, own.map(str::to_owned).collect())?;
    Ok(OldWorkspace { metadata, flags, borrowed: relocation.borrowed, moved })
}

fn former(job: &Job, tree: &Tree, package: &Package) -> Result<Manifest> {
    let (name, revision) = (&package.name, job.revision);
    if !tree.is_todays(&real(&package.manifest_path)) {
        bail!("the package `{name}` is outside the git repository, so {revision} does not hold it");
    }
    packages::former(tree, package).with_context(|| {
        format!("the package `{name}` did not exist at {revision}; leave it out with -p, or with --workspace --exclude {name}")
    })
}

/// Saves all that is settled, and returns the manifests of the packages that hold the drivers.
fn extend(
    job: &Job,
    manifests: &[Manifest],
    lock: Option<&Lockfile>,
    relocation: &mut Relocation,
) -> Result<Vec<ExtendedManifest>> {
    let tree = relocation.tree;
    let today_root = job.metadata.workspace_root.join(manifest::FILE_NAME);
    let today_root = Manifest::read(today_root.as_std_path())?;
    let for_tests = |package: &Package| -> Result<_> {
        Ok(additions::for_tests(&Manifest::of(package)?, &today_root))
    };
    let holders = job.packages();
    let olds: Vec<_> = holders.iter().map(|it| former(job, tree, it)).collect::<Result<_>>()?;

    let members = holders.iter().copied().chain(&job.metadata.packages);
    let mut declared = members.filter_map(|package| for_tests(package).ok()).flatten();
    let runtime = declared.find(|it| it.package() == RUNTIME[0]);
    let runtime = runtime.map(|it| relocation.adopt(it)).transpose()?;
    for manifest in manifests {
        relocation.relocate(Manifest::read(&manifest.path)?, runtime.as_ref())?;
    }
    relocation.workspace = Manifest::read(&relocation.workspace.path)?;
    for package in &job.selected {
        if let Some(mut old) = packages::former(tree, package) {
            additions::features(&mut old, &Manifest::of(package)?);
            old.save(tree)?;
        }
    }

    let extend_all = |relocation: &mut Relocation| -> Result<Vec<ExtendedManifest>> {
        let to_one = |(package, old): (&&Package, &Manifest)| {
            let old = Manifest::read(&old.path)?;
            additions::dev_dependencies(old, for_tests(package)?, lock, relocation)
        };
        holders.iter().zip(&olds).map(to_one).collect()
    };
    let added: Vec<String> = extend_all(relocation)?.into_iter().flat_map(|it| it.added).collect();
    let mut root = Manifest::read(&relocation.workspace.path)?;
    additions::workspace_settings(&mut root, &today_root, &added, relocation)?;
    root.save(tree)?;
    // Anew, since the root may be one of them.
    extend_all(relocation)
}

/// Leaves the first manifests and lock file that cargo can resolve, of those that are tried in turn.
fn lock(
    job: &Job,
    tree: &Tree,
    flags: &CargoFlags,
    root: &Path,
    extended: &[ExtendedManifest],
    old: Option<&Lockfile>,
) -> Result<()> {
    let today = Lockfile::read(job.metadata.workspace_root.as_std_path())?.unwrap_or_default();
    let added = extended.iter().flat_map(|it| it.added.clone()).chain([RUNTIME[0].to_owned()]);
    let locks = match old {
        // Today's version of what is new may need more than the old versions give.
        Some(old) => vec![old.extended(&today, &Vec::from_iter(added)), old.extended(&today, &[])],
        None => vec![today],
    };
    let mut first_failure = Ok(());
    for (lock, is_full) in locks.iter().flat_map(|lock| [(lock, true), (lock, false)]) {
        for ExtendedManifest { full, modest, .. } in extended {
            if is_full { full } else { modest }.save(tree)?;
        }
        tree.files.write(&root.with_file_name(lockfile::FILE_NAME), toml::to_string(lock)?)?;
        match cargo::resolve(flags, "--edges=normal") {
            Ok(()) => return Ok(()),
            failure => first_failure = first_failure.and(failure),
        }
    }
    first_failure
}

/// Narrows the packages that today's flags select, and returns their ids.
fn select(job: &Job, tree: &Tree, old: &Metadata) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for package in &job.selected {
        let wanted = job.wanted.iter().filter(|it| it.package.id == package.id);
        let wanted: Vec<_> = wanted.map(|it| &it.binary.artifact.target).collect();
        match old.packages.iter().find(|it| it.name == package.name) {
            Some(old) => {
                let today = Manifest::of(package)?;
                targets::narrow(tree, old, &today, &wanted)?;
                ids.push(old.id.repr.clone());
            }
            None if wanted.is_empty() => {}
            None => bail!(
                "at {}, `{name}` was not in one workspace with the other packages; compare it alone, with -p {name}",
                job.revision,
                name = package.name
            ),
        }
    }
    Ok(ids)
}
