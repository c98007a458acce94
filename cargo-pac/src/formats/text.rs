//! The one place where files that people save, such as traces, logs and DOT, become text.

use encoding_rs_io::DecodeReaderBytesBuilder;
use pac_engine::files::read_text_from;
use pac_runtime::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The input as UTF-8, from UTF-8 or UTF-16. Bytes that are not valid UTF-8 pass through, so that
/// the reader can name their line.
pub fn decoded(input: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)
}

/// The whole file, with every line ending as `\n`.
pub fn read(path: &Path) -> Result<String, Error> {
    let file = File::open(path).map_err(|error| Error::file(path, error))?;
    read_text_from(&mut decoded(file), path)
}
