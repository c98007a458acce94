//! Cargo rebuilds by the times of files, and each run writes all the files of the copy anew.
//! So a file that is as it was at the last build gets its time back, and any other stays new.

use anyhow::Result;
use pac_engine::files;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use walkdir::DirEntry;

/// What the files of the copy were at the last build.
#[derive(Default, Serialize, Deserialize)]
struct Stamps {
    /// A hash of where all links lead. If a link comes to lead to another file, no file's time shows it.
    links: u64,
    /// A hash of the content, and the time that it had.
    files: BTreeMap<String, (u64, SystemTime)>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn restore(entries: impl Iterator<Item = DirEntry>, record: &Path) -> Result<()> {
    let (links, others): (Vec<_>, Vec<_>) = entries.partition(DirEntry::path_is_symlink);
    let links: Vec<_> = links.iter().map(|it| (it.path(), fs::read_link(it.path()).ok())).collect();
    let mut now = Stamps { links: hash(links), files: BTreeMap::new() };
    let earlier = (fs::read(record).ok())
        .and_then(|json| serde_json::from_slice::<Stamps>(&json).ok())
        .filter(|earlier| earlier.links == now.links)
        .unwrap_or_default();
    for entry in others {
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        // A build script may watch a folder.
        let content = if is_folder { hash(listing(path)?) } else { hash(fs::read(path)?) };
        let name = path.to_string_lossy().into_owned();
        if let Some((_, time)) = earlier.files.get(&name).filter(|(was, _)| *was == content) {
            // Failing only costs a rebuild.
            let _ = File::options()
                .read(true)
                .write(!is_folder)
                .open(path)
                .and_then(|file| file.set_modified(*time));
        }
        now.files.insert(name, (content, fs::metadata(path)?.modified()?));
    }
    Ok(files::write_atomically(record, &serde_json::to_string(&now)?)?)
}

fn listing(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn only_a_file_that_is_as_at_the_last_build_gets_its_time_back() {
        let folder = tempfile::tempdir().unwrap();
        let (file, record) = (folder.path().join("lib.rs"), folder.path().join("stamps"));
        let time = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        for (text, written, expected) in
            [("a", 10, 10), ("a", 20, 10), ("b", 30, 30), ("a", 40, 40)]
        {
            fs::write(&file, text).unwrap();
            File::options().write(true).open(&file).unwrap().set_modified(time(written)).unwrap();
            restore(walkdir::WalkDir::new(&file).into_iter().flatten(), &record).unwrap();
            assert_eq!(fs::metadata(&file).unwrap().modified().unwrap(), time(expected));
        }
    }
}
