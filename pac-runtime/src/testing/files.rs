//! Which file under `pac/` is a test's.
//!
//! No two tests share a name, on any file system that git checks out to. A file under the name that
//! the first release gave it is still used, where it lies.

use crate::collections::CollectVec;
use crate::text::stable_hash;
use std::path::{Path, PathBuf};

/// Where a package keeps its tests' files, relative to its manifest.
pub const FOLDER: &str = "pac";
pub const BASELINE: &str = "baseline";
pub use crate::assess::CORPUS;
pub const FAULTS: &str = "faults";
/// Not `snap`, which insta would take for its own.
pub const SNAPSHOT: &str = "snapshot";
pub const EXTENSIONS: [&str; 4] = [BASELINE, CORPUS, FAULTS, SNAPSHOT];

/// In bytes. Windows allows a whole path only 260.
const LONGEST_STEM: usize = 100;
pub const LONGEST_SLUG: usize = 60;

/// The files of one test.
#[derive(Clone, Debug)]
pub struct Files {
    folder: String,
    name: String,
    /// Where the first release put this target's files, if elsewhere.
    former_folder: Option<String>,
    /// Its former name is another test's today.
    is_displaced: bool,
}

impl Files {
    /// `kind` is `lib`, `bin`, `test` or `example`; `target` has `_` for each `-`.
    pub fn new(kind: &str, target: &str, name: &str) -> Self {
        Self {
            folder: folder(kind, target),
            name: name.to_owned(),
            former_folder: None,
            is_displaced: false,
        }
    }

    /// For an example, whose files went where those of a target of this kind and its name would.
    /// There must be no such target.
    pub fn formerly(self, kind: &str, target: &str) -> Self {
        Self { former_folder: Some(folder(kind, target)), ..self }
    }

    /// `names` are all the tests of its target.
    pub fn among(self, names: &[String]) -> Self {
        let former = escaped(&self.name);
        let is_displaced = stem(&self.name) != former && names.iter().any(|it| stem(it) == former);
        Self { is_displaced, ..self }
    }

    /// Relative to the package, with `/` between folders.
    pub fn preferred(&self, extension: &str) -> String {
        format!("{FOLDER}/{}/{}.{extension}", self.folder, stem(&self.name))
    }

    /// As [`Self::preferred`], unless the package at `root` has the file only under a former name.
    pub fn locate(&self, root: &Path, extension: &str) -> String {
        let former_stem = if self.is_displaced { stem(&self.name) } else { escaped(&self.name) };
        let former = [Some(&self.folder), self.former_folder.as_ref()]
            .map(|folder| Some(format!("{FOLDER}/{}/{former_stem}.{extension}", folder?)));
        let mut paths = [self.preferred(extension)].into_iter().chain(former.into_iter().flatten());
        paths.find(|path| exists(root.join(path))).unwrap_or_else(|| self.preferred(extension))
    }
}

/// In this very case, so that `Door` never takes the file of `door`.
fn exists(path: PathBuf) -> bool {
    let siblings = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
    siblings.flatten().any(|entry| Some(&*entry.file_name()) == path.file_name())
}

fn folder(kind: &str, target: &str) -> String {
    if kind == "lib" { kind.to_owned() } else { format!("{kind}-{target}") }
}

/// The name with `::` as `.`, and `%XX` for what a file system might refuse.
fn escaped(name: &str) -> String {
    let safe = |c: char| {
        if c.is_alphanumeric() || "_-".contains(c) {
            c.to_string()
        } else {
            format!("%{:02X}", u32::from(c))
        }
    };
    let parts: Vec<String> =
        name.split("::").map(|part| part.chars().map(safe).collect()).collect();
    parts.join(".")
}

/// File systems fold case and Unicode forms, and Windows keeps some names for devices. A name that
/// is open to any of that, or is long, gets a hash after a `~`, which no escaped name has.
fn stem(name: &str) -> String {
    let escaped = escaped(name);
    let first = escaped.split('.').next().unwrap_or_default();
    let is_device = ["con", "prn", "aux", "nul"].contains(&first)
        || matches!(
            first.as_bytes(),
            [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
        );
    let is_plain = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_plain && !is_device && escaped.len() <= LONGEST_STEM {
        return escaped;
    }
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let mut slug = words.filter(|word| !word.is_empty()).collect_vec().join("-");
    slug.truncate(LONGEST_SLUG);
    format!("{slug}~{:016x}", stable_hash(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn a_plain_name_is_kept_and_leaves_no_folder() {
        let path = |name| Files::new("lib", "", name).preferred(SNAPSHOT);
        assert_eq!(path("tests::door"), "pac/lib/tests.door.snapshot");
        assert_eq!(path("../a.b c"), "pac/lib/%2E%2E%2Fa%2Eb%20c.snapshot");
    }

    #[test]
    fn no_names_share_a_file_or_are_refused_by_a_file_system() {
        let (long, longer) = ("a".repeat(300), "a".repeat(301));
        let names = [
            "Door", "door", "DOOR", "→", "!92", "é", "e\u{301}", "É", "aux::con", "Aux", "com1",
            "nul", &long, &longer,
        ];
        let stems: HashSet<String> = names.iter().map(|name| stem(name).to_lowercase()).collect();
        assert_eq!(stems.len(), names.len());
        for stem in stems {
            let first = stem.split('.').next().unwrap();
            assert!(stem.is_ascii() && stem.len() <= LONGEST_STEM, "{stem}");
            assert!(!["aux", "com1", "nul"].contains(&first), "{stem}");
        }
    }
}
