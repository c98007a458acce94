//! Reads trace files of five kinds, one trace at a time. `docs/formats.md` describes them.

mod abbadingo;
mod dialect;
mod json_lines;
mod lines;
mod log;
mod lookalikes;
mod reader;
mod sample;
mod sink;
mod sorting;
mod stamina;
#[cfg(test)]
mod tests;

pub use dialect::{ColumnFlags, Dialect};
pub use lookalikes::lookalikes;
pub use reader::Remarks;
pub use sample::{Cases, Sample};
pub use sink::{Record, Sink};
pub use sorting::SortingSink;

use dialect::Kind;
use lines::Lines;
use pac_engine::model::Vocabulary;
use pac_runtime::Error;
use reader::Reader;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Reads a file, or standard input for `-`.
pub fn read(
    path: &Path,
    dialect: &Dialect,
    vocabulary: &mut Vocabulary,
    sink: &mut dyn Sink,
) -> Result<Remarks, Error> {
    if path == Path::new("-") {
        return parse(
            &mut std::io::stdin().lock(),
            Path::new("standard input"),
            dialect,
            vocabulary,
            sink,
        );
    }
    parse(
        &mut File::open(path).map_err(|error| Error::file(path, error))?,
        path,
        dialect,
        vocabulary,
        sink,
    )
}

pub fn parse(
    input: &mut dyn Read,
    path: &Path,
    dialect: &Dialect,
    vocabulary: &mut Vocabulary,
    sink: &mut dyn Sink,
) -> Result<Remarks, Error> {
    let mut lines = Lines::new(input, path);
    let guess = lines.peek()?.map(Kind::guess);
    // Rows whose ids start with `#` look like comments.
    let guess = guess.unwrap_or(if lines.has_comments() { Kind::Csv } else { Kind::Jsonl });
    let kind = dialect.input_format.unwrap_or(guess);
    if dialect.columns.are_given() && ![Kind::Csv, Kind::Xes].contains(&kind) {
        return Err(Error::file(path, "this is no event log, so it has no columns to name"));
    }
    let mut reader = Reader::new(path, &dialect.columns, vocabulary, sink);
    match kind {
        Kind::Jsonl => json_lines::read(&mut lines, &mut reader)?,
        Kind::Abbadingo => abbadingo::read(&mut lines, &mut reader)?,
        Kind::Stamina => stamina::read(&mut lines, &mut reader)?,
        Kind::Csv => log::csv::read(&mut lines, &mut reader)?,
        Kind::Xes => log::xes::read(&mut lines, &mut reader)?,
    }
    reader.close()
}
