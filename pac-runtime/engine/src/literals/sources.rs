//! The files whose literals a test draws.

use crate::collections::{CollectVec, Order};
use std::path::{Path, PathBuf};

/// Of all the files together. Those that are near the type are read first.
const MOST_BYTES: u64 = 4 << 20;
const DEEPEST_FOLDER: usize = 16;

/// Where the source of the code under test is. The default names none.
#[derive(Clone, Debug, Default)]
pub struct SourceFiles {
    /// The folder of its crate's root.
    pub folder: Option<PathBuf>,
    /// The modules that lead to the type, from that root.
    pub modules: Vec<String>,
    /// The driver's own file, if the type is of the same crate, and so may be defined there.
    pub driver: Option<PathBuf>,
    /// The name and the folder of each library that may hold the type, because the driver's system only wraps it, or
    /// because there is no system. Those that the driver's file names are read.
    pub libraries: Vec<(String, PathBuf)>,
    /// The folders of the driver's package and of all its libraries. No literals are drawn from these.
    pub surrounding: Vec<PathBuf>,
}

impl SourceFiles {
    /// The text of each file, and whether it is near the type: in its module, or inside that.
    pub(super) fn read(&self) -> Vec<(String, bool)> {
        let driver = self
            .driver
            .as_ref()
            .and_then(|it| std::fs::read_to_string(it).ok())
            .unwrap_or_default();
        let mut roots = self.folder.as_deref().collect_vec();
        for (name, folder) in &self.libraries {
            if driver.contains(&format!("{name}::")) && Some(folder) != self.folder.as_ref() {
                roots.push(folder);
            }
        }
        let mut files = Vec::new();
        roots.iter().for_each(|folder| list(folder, 0, &mut files));
        let home = self.home();
        let is_near = |file: &Path| match &home {
            Some(home) => file.with_extension("").starts_with(home),
            None => {
                file.parent().is_some_and(|it| roots.contains(&it))
                    && (file.ends_with("lib.rs") || file.ends_with("main.rs"))
            }
        };
        let mut files = files.into_iter().map(|file| (!is_near(&file), file)).collect_vec();
        files.extend(self.driver.clone().map(|file| (false, file)));
        files.order();
        let mut room = MOST_BYTES;
        let read = |(is_far, file): (bool, PathBuf)| {
            room = room.checked_sub(file.metadata().ok()?.len())?;
            Some((std::fs::read_to_string(file).ok()?, !is_far))
        };
        files.into_iter().filter_map(read).collect_vec()
    }

    /// Whether `text` is written anywhere in the surrounding source.
    pub(crate) fn has_text(&self, text: &str) -> bool {
        let mut files = Vec::new();
        self.surrounding.iter().for_each(|folder| list(folder, 0, &mut files));
        files.iter().any(|it| std::fs::read_to_string(it).is_ok_and(|it| it.contains(text)))
    }

    /// The innermost of the type's modules that has a file, as a path with no extension.
    fn home(&self) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        let mut paths = (1..=self.modules.len())
            .rev()
            .map(|depth| folder.join(PathBuf::from_iter(&self.modules[..depth])));
        paths.find(|it| it.is_dir() || it.with_extension("rs").is_file())
    }
}

/// Adds the Rust files under `folder`, but for other packages and build output.
fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    for path in folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()) {
        let is_foreign = || ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|it| path.join(it).exists());
        if path.extension().is_some_and(|it| it == "rs") {
            files.push(path);
        } else if depth < DEEPEST_FOLDER && !path.is_symlink() && !is_foreign() {
            list(&path, depth + 1, files);
        }
    }
}
