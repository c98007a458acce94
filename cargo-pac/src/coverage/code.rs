//! Which lines of its type's code a test ran.

use super::Subject;
use super::mapping::{Counts, Function, Mapping, Place};
use pac_engine::text::{counted, grouped, whole_percent};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// A line of a report names this many functions or files, and this many runs of lines in each.
const MOST_NAMED: usize = 6;
const MOST_RANGES: usize = 4;

/// The lines that a type's methods can reach, by whether a test ran them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeCoverage {
    #[serde(rename = "type")]
    pub type_name: String,
    pub lines: usize,
    pub reached: usize,
    /// The function with the most such lines comes first.
    pub unreached: Vec<Unreached>,
    /// For `--lcov`, the page and `--against`.
    #[serde(default)]
    pub files: Vec<FileCoverage>,
}

/// The lines of one function that did not run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unreached {
    pub file: String,
    pub function: String,
    pub lines: Vec<u32>,
}

/// The part of one file that is a type's code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileCoverage {
    /// As reports name it.
    pub name: String,
    pub path: PathBuf,
    /// By line, how often it ran.
    pub counts: BTreeMap<u32, u64>,
    /// By first line, the name and the last line of each function, with its closures.
    pub functions: BTreeMap<u32, (String, u32)>,
    /// Kept only for a page.
    pub source: Option<String>,
    /// Under `--against`, those of the lines that differ from the other revision's.
    pub changed: BTreeSet<u32>,
}

/// By start and end, how often each region ran in all the instances of its function.
type Regions = BTreeMap<(Place, Place), u64>;

impl CodeCoverage {
    /// `None` if the binary has none of the type's code.
    pub(super) fn of(
        subject: &Subject,
        mapping: &Mapping,
        counts: &Counts,
        shows_source: bool,
    ) -> Option<Self> {
        // The instances of a generic function, and those that one macro makes, share their source.
        let mut instances = BTreeMap::<_, Vec<&Function>>::new();
        for function in &mapping.functions {
            let Some(start) = function.regions.iter().map(|it| it.start).min() else { continue };
            instances.entry((&function.file, start)).or_default().push(function);
        }
        let mut files = BTreeMap::<&PathBuf, (Regions, BTreeMap<u32, (String, u32)>)>::new();
        let ran = BTreeSet::from_iter(
            mapping.functions.iter().filter(|it| counts.has_run(it)).map(|it| &it.name),
        );
        let used =
            mapping.functions.iter().filter(|it| ran.contains(&it.name) && subject.is_beside(it));
        let used = BTreeSet::from_iter(used.filter_map(|it| Some(it.name.as_method()?.0)));
        for ((file, (first, _)), instances) in instances {
            let counts_too = |it: &&&Function| {
                subject.can_reach(it, |owner| used.contains(owner))
                    || ran.contains(&it.name) && subject.is_beside(it)
            };
            let Some(name) =
                instances.iter().filter(counts_too).map(|it| it.name.to_string()).min()
            else {
                continue;
            };
            let (regions, functions) = files.entry(file).or_default();
            let mut last = first;
            for function in &instances {
                for region in &function.regions {
                    let sum = regions.entry((region.start, region.end)).or_default();
                    *sum = sum.saturating_add(counts.of(function, region));
                    last = last.max(region.end.0);
                }
            }
            match functions.last_entry().map(|it| it.into_mut()).filter(|(_, end)| *end >= first) {
                Some((_, end)) => *end = last.max(*end),
                None => _ = functions.insert(first, (name, last)),
            }
        }
        let file = |(path, (regions, functions)): (&PathBuf, _)| FileCoverage {
            name: subject.shown(path),
            path: path.clone(),
            counts: by_line(&regions),
            functions,
            source: shows_source.then(|| std::fs::read_to_string(path).ok()).flatten(),
            changed: BTreeSet::new(),
        };
        let files = Vec::from_iter(files.into_iter().map(file));
        let mut unreached = Vec::from_iter(files.iter().flat_map(FileCoverage::unreached));
        unreached.sort_by_key(|it| std::cmp::Reverse(it.lines.len()));
        let lines = files.iter().map(|it| it.counts.len()).sum();
        let reached = files.iter().flat_map(|it| it.counts.values()).filter(|&&it| it > 0).count();
        (lines > 0).then(|| Self {
            type_name: subject.name.clone(),
            lines,
            reached,
            unreached,
            files,
        })
    }

    pub fn share(&self) -> f64 {
        self.reached as f64 / self.lines.max(1) as f64
    }

    /// "ran 90 of the 100 lines that the methods of `Door` can reach (90%)".
    pub fn describe(&self) -> String {
        let (reached, lines, share) =
            (grouped(self.reached), counted(self.lines, "line"), whole_percent(self.share()));
        format!(
            "ran {reached} of the {lines} that the methods of `{}` can reach ({share})",
            self.type_name
        )
    }

    /// The functions with the most lines that did not run.
    pub fn describe_unreached(&self) -> Option<String> {
        let each =
            |it: &Unreached| format!("`{}` at {}:{}", it.function, it.file, ranges(&it.lines));
        some_of(Vec::from_iter(self.unreached.iter().map(each)), "function")
    }
}

impl FileCoverage {
    fn unreached(&self) -> impl Iterator<Item = Unreached> {
        self.functions.iter().filter_map(|(&first, (function, last))| {
            let lines = Vec::from_iter(
                self.counts.range(first..=*last).filter(|it| *it.1 == 0).map(|it| *it.0),
            );
            (!lines.is_empty()).then(|| Unreached {
                file: self.name.clone(),
                function: function.clone(),
                lines,
            })
        })
    }
}

/// As `llvm-cov` counts: the most of the regions that start on a line, and of the innermost that runs into it.
fn by_line(regions: &Regions) -> BTreeMap<u32, u64> {
    let mut sorted = Vec::from_iter(regions);
    sorted.sort_by_key(|((start, end), _)| (*start, std::cmp::Reverse(*end)));
    let mut lines = BTreeMap::new();
    for (((first, _), (last, _)), count) in &sorted {
        lines.extend((first + 1..=*last).map(|line| (line, **count)));
    }
    for (((first, _), _), count) in sorted {
        lines.entry(*first).and_modify(|it| *it = *count.max(it)).or_insert(*count);
    }
    lines
}

/// "3, 7-9".
pub fn ranges(lines: &[u32]) -> String {
    let runs = Vec::from_iter(lines.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    }));
    let more = if runs.len() > MOST_RANGES { ", …" } else { "" };
    runs[..runs.len().min(MOST_RANGES)].join(", ") + more
}

fn some_of(mut all: Vec<String>, noun: &str) -> Option<String> {
    let more = all.split_off(all.len().min(MOST_NAMED)).len();
    all.extend((more > 0).then(|| format!("and {}", counted(more, &format!("more {noun}")))));
    (!all.is_empty()).then(|| all.join("; "))
}

/// Each file once, with the counts of all the tests added up.
pub fn merged<'c>(all: impl IntoIterator<Item = &'c CodeCoverage>) -> Vec<FileCoverage> {
    let mut merged = BTreeMap::<&str, FileCoverage>::new();
    for file in all.into_iter().flat_map(|it| &it.files) {
        let sum = merged
            .entry(&file.name)
            .or_insert_with(|| FileCoverage { counts: BTreeMap::new(), ..file.clone() });
        for (&line, &count) in &file.counts {
            let own = sum.counts.entry(line).or_default();
            *own = own.saturating_add(count);
        }
        sum.functions.extend(file.functions.clone());
        sum.changed.extend(&file.changed);
    }
    merged.into_values().collect()
}

/// Names the lines that differ from the other revision's, and that no test ran.
pub fn unreached_changes<'c>(all: impl IntoIterator<Item = &'c CodeCoverage>) -> Option<String> {
    let (mut count, mut places) = (0, Vec::new());
    for file in merged(all) {
        let missed = file.changed.iter().copied().filter(|it| file.counts.get(it) == Some(&0));
        let missed = Vec::from_iter(missed);
        if !missed.is_empty() {
            count += missed.len();
            places.push(format!("{}:{}", file.name, ranges(&missed)));
        }
    }
    Some(format!("no test ran {}: {}", counted(count, "changed line"), some_of(places, "file")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_has_run_if_any_region_on_it_has() {
        // `if a { b } else {`, a body that holds a closure which never ran, and a line that no region is on.
        let regions = [
            ((1, 4), (1, 5), 9),
            ((1, 8), (1, 9), 0),
            ((2, 1), (6, 2), 4),
            ((3, 9), (5, 2), 0),
            ((8, 1), (8, 2), 0),
        ];
        let lines = by_line(&regions.map(|(start, end, count)| ((start, end), count)).into());
        assert_eq!(Vec::from_iter(lines), [(1, 9), (2, 4), (3, 4), (4, 0), (5, 0), (6, 4), (8, 0)]);
        assert_eq!(ranges(&[4, 5, 8]), "4-5, 8");
    }
}
