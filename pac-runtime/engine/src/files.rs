//! Reading UTF-8 text, and writing so that no reader ever sees half a file.

use crate::{Error, text};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

const MOST_BYTES: u64 = 256 << 20;

/// The text of a UTF-8 file, with no byte-order mark, and with every line ending as `\n`.
pub fn read_text(path: &Path) -> Result<String, Error> {
    read_text_from(&mut File::open(path).map_err(|error| Error::file(path, error))?, path)
}

/// [`read_text`], for a file that is already open. `path` only names it in errors.
pub fn read_text_from(input: &mut dyn Read, path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = input.take(MOST_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Error::file(path, error))? as u64 > MOST_BYTES {
        let cause = format!("the file is over the limit of {} MiB", MOST_BYTES >> 20);
        return Err(Error::file(path, cause));
    }
    let bytes = text::without_bom(&bytes);
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
        Error::line(path, line, "this is not UTF-8; save the file as UTF-8")
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The absolute path that writing to `path` leads to, though the file, its folders or the target
/// of a link may not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    /// As on Linux. It ends a loop of links.
    const MOST_LINKS: usize = 40;
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut links_left = MOST_LINKS;
    resolve_within(&absolute, &mut links_left)
}

fn resolve_within(path: &Path, links_left: &mut usize) -> PathBuf {
    if let Ok(existing) = fs::canonicalize(path) {
        return existing;
    }
    let Some(parent) = path.parent() else { return path.to_owned() };
    let mut folder = resolve_within(parent, links_left);
    let Some(Component::Normal(name)) = path.components().next_back() else {
        folder.pop();
        return folder;
    };
    match fs::read_link(folder.join(name)) {
        Ok(target) if *links_left > 0 => {
            *links_left -= 1;
            resolve_within(&folder.join(target), links_left)
        }
        _ => folder.join(name),
    }
}

/// Whether the path names a stream that this process was started with, whatever is behind it.
pub fn is_own_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it))
}

/// Writes beside `path`, then renames. A stream such as `/dev/stdout`, or any other path that is no
/// regular file, is added to in place.
pub fn write_atomically(path: &Path, text: &str) -> Result<(), Error> {
    copy_atomically(path, &mut text.as_bytes())
}

/// [`write_atomically`], for content that may not fit in memory.
pub fn copy_atomically(path: &Path, content: &mut dyn Read) -> Result<(), Error> {
    static WRITES: AtomicUsize = AtomicUsize::new(0);
    let earlier = fs::metadata(path).ok();
    if is_own_stream(path) || earlier.as_ref().is_some_and(|found| !found.is_file()) {
        let opened = File::options().append(true).open(path);
        let copied = opened.and_then(|mut stream| io::copy(content, &mut stream));
        return copied.map(drop).map_err(|error| Error::file(path, error));
    }
    // Through a link, so that the link stays.
    let target = resolve(path);
    let unique =
        format!(".pac-{}-{}.tmp", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
    let draft = target.with_file_name(unique);
    let write = || -> io::Result<()> {
        if let Some(folder) = target.parent().filter(|folder| !folder.exists()) {
            fs::create_dir_all(folder)?;
        }
        let mut file = File::create(&draft)?;
        if let Some(earlier) = earlier {
            // A private file stays private, where the file system knows of such a thing.
            let _ = file.set_permissions(earlier.permissions());
        }
        io::copy(content, &mut file)?;
        drop(file);
        fs::rename(&draft, &target)
    };
    write().map_err(|error| {
        let _ = fs::remove_file(&draft);
        Error::file(path, error)
    })
}
