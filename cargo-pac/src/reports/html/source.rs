//! The source of the functions that a test did not run in full.

use crate::coverage::{CodeCoverage, ranges};

/// Of one test, functions are added until they have this many lines.
const MOST_LINES: usize = 3_000;

/// One function, with the lines that did not run marked.
pub(super) struct Listing<'c> {
    pub function: &'c str,
    pub place: String,
    /// Each with its number, and whether it is one that did not run.
    pub lines: Vec<(u32, &'c str, bool)>,
}

pub(super) fn listings(code: &CodeCoverage) -> Vec<Listing<'_>> {
    let mut room = MOST_LINES;
    let each = code.unreached.iter().map(|unreached| {
        let mut lines = Vec::new();
        if let Some(file) = code.files.iter().find(|it| it.name == unreached.file)
            && let Some((first, (_, last))) =
                unreached.lines.first().and_then(|it| file.functions.range(..=it).next_back())
        {
            let all = file.source.iter().flat_map(|it| it.lines()).zip(1..);
            for (text, number) in all.filter(|it| (first..=last).contains(&&it.1)).take(room) {
                lines.push((number, text, unreached.lines.contains(&number)));
            }
        }
        room -= lines.len();
        Listing {
            function: &unreached.function,
            place: format!("{}:{}", unreached.file, ranges(&unreached.lines)),
            lines,
        }
    });
    each.collect()
}
