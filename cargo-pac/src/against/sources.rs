//! Which files the compiler read for an artifact.

use super::reader::read_crate;
use crate::paths::real;
use cargo_metadata::Artifact;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Whether its package comes from a path, and not from a registry or git.
pub fn is_local(artifact: &Artifact) -> bool {
    artifact.package_id.repr.contains("path+file:")
}

/// The artifact's source files, with links followed. `workspace` is the root that the compiler ran in.
pub fn of(artifact: &Artifact, workspace: &Path) -> BTreeSet<PathBuf> {
    let mut lists = artifact.filenames.iter().flat_map(|it| dep_info(artifact, it.as_std_path()));
    match lists.find_map(|list| fs::read_to_string(list).ok()) {
        Some(list) => listed(&list).map(|file| real(workspace.join(file))).collect(),
        None => {
            let root = artifact.target.src_path.as_std_path();
            read_crate(root).map_or_else(|_| [real(root)].into(), |module| module.files(false))
        }
    }
}

/// Where rustc's list of sources may be. A binary that is no test is known only by a link to it,
/// beside which is at most a list from some other build.
fn dep_info(artifact: &Artifact, built: &Path) -> Vec<PathBuf> {
    let name =
        |path: Option<&std::ffi::OsStr>| path.unwrap_or_default().to_string_lossy().into_owned();
    let (stem, folder) = (name(built.file_stem()), name(built.parent().and_then(Path::file_name)));
    let hash = |name: &str| {
        let (_, hash) = name.rsplit_once('-')?;
        (hash.len() == 16 && hash.chars().all(|it| it.is_ascii_hexdigit())).then(|| hash.to_owned())
    };
    let krate = artifact.target.name.replace('-', "_");
    let hashes = [hash(&stem), hash(&folder)].into_iter().flatten();
    hashes.map(|hash| built.with_file_name(format!("{krate}-{hash}.d"))).collect()
}

/// Each source is also a make target of its own, with nothing after the colon.
fn listed(dep_info: &str) -> impl Iterator<Item = String> {
    let lines = dep_info.lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_list_gives_its_sources_and_no_variable() {
        let list = "/t/a.d: main.rs my\\ door.rs\n\nmain.rs:\nmy\\ door.rs:\n\n# env-dep:A=b:\n";
        assert_eq!(Vec::from_iter(super::listed(list)), ["main.rs", "my door.rs"]);
    }
}
