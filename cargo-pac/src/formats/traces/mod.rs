//! Reads trace files in six formats. `docs/formats.md` describes them.

mod abbadingo;
mod dialect;
mod json_lines;
mod lines;
mod log;
mod lookalikes;
mod reader;
mod sample;
mod sorting;
mod stamina;
#[cfg(test)]
mod tests;

pub use dialect::Dialect;
pub use lookalikes::lookalikes;
pub use reader::Remarks;
pub use sample::Sample;

use dialect::TraceFormat;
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
) -> Result<(Sample, Remarks), Error> {
    if path == Path::new("-") {
        let mut input = std::io::stdin().lock();
        return parse(&mut input, Path::new("standard input"), dialect, vocabulary);
    }
    let mut file = File::open(path).map_err(|error| Error::file(path, error))?;
    parse(&mut file, path, dialect, vocabulary)
}

fn parse(
    input: &mut dyn Read,
    path: &Path,
    dialect: &Dialect,
    vocabulary: &mut Vocabulary,
) -> Result<(Sample, Remarks), Error> {
    let mut lines = Lines::new(input, path);
    let guess = lines.peek()?.map(TraceFormat::guess);
    // Rows whose ids start with `#` look like comments.
    let guess =
        guess.unwrap_or(if lines.has_comments() { TraceFormat::Csv } else { TraceFormat::Jsonl });
    let format = dialect.input_format.unwrap_or(guess);
    let is_log = [TraceFormat::Csv, TraceFormat::JsonEvents, TraceFormat::Xes].contains(&format);
    if dialect.columns.are_given() && !is_log {
        return Err(Error::file(path, "this is no event log, so it has no columns to name"));
    }
    let mut reader = Reader::new(path, &dialect.columns, vocabulary);
    match format {
        TraceFormat::Jsonl => json_lines::read(&mut lines, &mut reader)?,
        TraceFormat::Abbadingo => abbadingo::read(&mut lines, &mut reader)?,
        TraceFormat::Stamina => stamina::read(&mut lines, &mut reader)?,
        TraceFormat::Csv => log::csv::read(&mut lines, &mut reader)?,
        TraceFormat::JsonEvents => log::json::read(&mut lines, &mut reader)?,
        TraceFormat::Xes => log::xes::read(&mut lines, &mut reader)?,
    }
    reader.close()
}
