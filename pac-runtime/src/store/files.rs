//! Reading text as people save it, and writing so that no reader ever sees half a file.

use crate::Error;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

const MOST_BYTES: u64 = 256 << 20;

/// The file's text, from UTF-8 or, after a byte-order mark, UTF-16, with every line ending as `\n`.
pub fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::file(path, error))? as u64 > MOST_BYTES {
        return Err(Error::file(
            path,
            format!("the file is over the limit of {} MiB", MOST_BYTES >> 20),
        ));
    }
    let text = decode(bytes, path)?;
    let text = text.trim_start_matches('\u{feff}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// UTF-8 or, after a byte-order mark, UTF-16.
pub fn decode(bytes: Vec<u8>, path: &Path) -> Result<String, Error> {
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|error| {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
                Error::line(path, line, "this is not UTF-8; save the file as UTF-8")
            });
        }
    };
    let units: Vec<u16> = bytes.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
    String::from_utf16(&units)
        .map_err(|_| Error::file(path, "the file starts as UTF-16, but is not"))
}

/// Writes beside `path`, then renames. A path that is no regular file, such as `/dev/stdout`, is
/// written in place.
pub fn write_atomically(path: &Path, text: &str) -> Result<(), Error> {
    static WRITES: AtomicUsize = AtomicUsize::new(0);
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, text).map_err(|error| Error::file(path, error));
    }
    // Through a link, so that the link stays.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let unique =
        format!(".pac-{}-{}.tmp", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
    let draft = target.with_file_name(unique);
    let write = || -> io::Result<()> {
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create(&draft)?.write_all(text.as_bytes())?;
        fs::rename(&draft, &target)
    };
    write().map_err(|error| {
        let _ = fs::remove_file(&draft);
        Error::file(path, error)
    })
}
