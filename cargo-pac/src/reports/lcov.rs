//! `--lcov`: the lines of all the tests' types, in the tracefile format that coverage services read.

use crate::coverage::{self, FileCoverage};
use crate::gate::Summary;
use pac_engine::text::printable;

pub const OPENING: &str = "TN:cargo_pac\n";

pub fn render(summary: &Summary) -> String {
    let files = coverage::merged(summary.results.iter().filter_map(|it| it.code.as_ref()));
    OPENING.to_owned() + &String::from_iter(files.iter().map(record))
}

fn record(FileCoverage { path, counts, functions, .. }: &FileCoverage) -> String {
    // Functions are told apart by name, and two `impl` blocks may each have one of the same.
    let name = |line: u32, name: &str| match functions.values().filter(|it| it.0 == name).count() {
        1 => name.to_owned(),
        _ => format!("{name}@{line}"),
    };
    let calls = Vec::from_iter(
        functions
            .iter()
            .map(|(&line, it)| (line, name(line, &it.0), counts.get(&line).map_or(0, |&it| it))),
    );
    let mut lines = vec![format!("SF:{}", printable(&path.to_string_lossy()))];
    lines.extend(calls.iter().map(|(line, name, _)| format!("FN:{line},{name}")));
    lines.extend(calls.iter().map(|(_, name, count)| format!("FNDA:{count},{name}")));
    lines.push(format!("FNF:{}\nFNH:{}", calls.len(), calls.iter().filter(|it| it.2 > 0).count()));
    lines.extend(counts.iter().map(|(line, count)| format!("DA:{line},{count}")));
    let run = counts.values().filter(|&&it| it > 0).count();
    lines.push(format!("LF:{}\nLH:{run}", counts.len()));
    lines.join("\n") + "\nend_of_record\n"
}
