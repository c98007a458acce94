//! A test's corpus: a file of the sequences that reach its code, from which every run starts.

use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::exec::Executor;
use crate::model::{Word, variant_of};
use crate::store::{Header, Sequence, Stored, parse_sequences, read_text, write_atomically};
use crate::{Error, json, text};
use std::path::Path;

pub const EXTENSION: &str = "corpus";
const HEADER: Header = Header { kind: EXTENSION, version: 1 };
const PREFACE: &str =
    "# Sequences that reach the code under test. Every run starts from them. Commit this file.";

/// The sequences as the file has them. A missing file holds none.
fn written(path: &Path) -> Result<Vec<Sequence>, Error> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let lines = parse_sequences(HEADER, &read_text(path)?, path).map_err(|error| {
        error.with_remark("Each line is one sequence, so any line may be kept or deleted")
    })?;
    Ok(lines.into_iter().map(|(_, sequence)| sequence).collect_vec())
}

/// The sequences in the file, under today's names for their actions.
fn stored(path: &Path, executor: &Executor) -> Result<Vec<Sequence>, Error> {
    Ok(renamed(written(path)?, executor.vocabulary.actions(), |name| executor.has_action(name)))
}

/// The sequences in the file, without the steps that today's driver can't run.
pub(super) fn read(path: &Path, executor: &Executor) -> Result<Vec<Sequence>, Error> {
    let mut sequences = stored(path, executor)?;
    for steps in &mut sequences {
        steps.retain(|it| executor.has_action(it));
        steps.truncate(executor.max_len());
    }
    sequences.retain(|steps| !steps.is_empty());
    Ok(sequences)
}

/// What a report says if the file has variants that today's driver lacks.
pub(super) fn describe_lost_variants(file: &Stored, executor: &Executor) -> Option<String> {
    let sequences = stored(&file.path, executor).ok()?;
    let mut lost = SortedSet::from_iter(sequences.iter().flatten().map(|it| variant_of(it)));
    executor.vocabulary.actions().iter().for_each(|it| _ = lost.remove(&variant_of(it)));
    (!lost.is_empty()).then(|| {
        let lost = text::list(&lost.collect_vec(), 8);
        format!("{} has steps of {lost}, which the driver lacks, so they are left out; rename or delete them there", file.shown)
    })
}

/// Says whether the file changed. No sequence is ever taken out: today's code may only fail to reach what it leads to.
/// New names are written too, since a later action with the same arguments would make them ambiguous.
pub(super) fn add(path: &Path, executor: &Executor, new: &[Sequence]) -> Result<bool, Error> {
    let old = stored(path, executor)?;
    if new.iter().all(|it| old.contains(it)) && old == written(path)? {
        return Ok(false);
    }
    let text = if path.exists() { read_text(path)? } else { format!("{PREFACE}\n{HEADER}") };
    write_atomically(path, &rewritten(&text, &old, new)).map(|()| true)
}

/// `text` with its own sequences, which are `old`, and the `new` ones in order. A comment stays above its line.
fn rewritten(text: &str, old: &[Sequence], new: &[Sequence]) -> String {
    // The comments before the header, before each sequence, and after the last.
    let mut comments = vec![String::new()];
    for line in text.lines().map(str::trim).filter(|it| !it.is_empty()) {
        match comments.last_mut() {
            Some(last) if line.starts_with('#') => last.extend([line, "\n"]),
            _ => comments.push(String::new()),
        }
    }
    let (last, mut comments) = (comments.pop().unwrap_or_default(), comments.into_iter());
    let mut text = format!("{}{HEADER}\n", comments.next().unwrap_or_default());
    let mut lines = SortedMap::<String, String>::new();
    for sequence in old.iter().chain(new) {
        lines.get_or_default(json::list(sequence)).extend(comments.next());
    }
    lines.iter().for_each(|(line, comments)| text.extend([comments, line, "\n"]));
    text + &last
}

/// The names of the steps of `word`, with long repeats written briefly.
pub(super) fn sequence(executor: &Executor, word: &Word) -> Sequence {
    match &executor.drawn {
        Some(drawn) => word.iter().map(|&it| drawn.shape.short_name(drawn.datum(it))).collect_vec(),
        None => executor.vocabulary.names(word),
    }
}

/// A variant that is gone is taken to be renamed if just one that the corpus lacks takes its arguments.
fn renamed(
    mut sequences: Vec<Sequence>,
    actions: &[String],
    exists: impl Fn(&str) -> bool,
) -> Vec<Sequence> {
    let today = SortedSet::from_iter(actions.iter().map(|it| variant_of(it)));
    let mut stored = SortedMap::<String, Vec<String>>::new();
    sequences
        .iter()
        .flatten()
        .for_each(|it| stored.get_or_default(variant_of(it).to_owned()).push(it.clone()));
    let with_variant = |name: &str, variant: &str| name.replacen(variant_of(name), variant, 1);
    for (old, steps) in stored.iter().filter(|(old, _)| !today.contains(old.as_str())) {
        let fits = |new: &&&str| {
            !stored.contains_key(**new) && steps.iter().all(|it| exists(&with_variant(it, new)))
        };
        if let [new] = today.iter().filter(fits).collect_vec()[..] {
            sequences
                .iter_mut()
                .flatten()
                .filter(|it| variant_of(it) == old)
                .for_each(|it| *it = with_variant(it, new));
        }
    }
    sequences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_addition_leaves_each_comment_above_its_line() {
        let [a, b, c] = ["A", "B", "C"].map(|it| vec![it.to_owned()]);
        let text = "# Top.\npac corpus 1\n# The bug.\n[\"C\"]\n\n[\"A\"]\n# End.\n";
        assert_eq!(
            rewritten(text, &[c.clone(), a], &[b, c]),
            "# Top.\npac corpus 1\n[\"A\"]\n[\"B\"]\n# The bug.\n[\"C\"]\n# End.\n"
        );
    }

    #[test]
    fn a_renamed_action_is_followed_and_a_removed_one_is_kept_in_the_file() {
        let names = |text: &str| Vec::from_iter(text.split(' ').map(str::to_owned));
        let actions = names("On Open(7) Close");
        let stored = vec![names("On Beep(1) Unlock(7)"), names("Beep(1)"), names("Close")];
        let today = renamed(stored, &actions, |name| actions.iter().any(|it| it == name));
        assert_eq!(today, [names("On Beep(1) Open(7)"), names("Beep(1)"), names("Close")]);
    }
}
