//! A test's corpus: a file of the sequences that reach its code, from which every run starts.

use crate::exec::Executor;
use crate::model::{Word, variant_of};
use crate::store::{Header, parse_sequence, read_text, write_atomically};
use crate::{Error, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub const EXTENSION: &str = "corpus";
const HEADER: Header = Header { kind: EXTENSION, version: 1 };
const PREFACE: &str =
    "# Sequences that reach the code under test. Every run starts from them. Commit this file.";

/// A sequence by the names of its actions.
pub(super) type Sequence = Vec<String>;

/// The sequences in the file, as today's driver can run them. A missing file holds none.
pub(super) fn read(path: &Path, executor: &Executor) -> Result<Vec<Sequence>, Error> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = read_text(path)?;
    let parse =
        |(number, line)| parse_sequence(line).map_err(|cause| Error::line(path, number, cause));
    let sequences = HEADER.body(&text, path)?.into_iter().map(parse).collect::<Result<_, _>>()?;
    let mut sequences =
        for_today(sequences, executor.vocabulary.actions(), |name| executor.has_action(name));
    sequences.iter_mut().for_each(|it| it.truncate(executor.max_len()));
    Ok(sequences)
}

/// Says whether the file changed. None is made for an empty corpus.
pub(super) fn write(path: &Path, sequences: &[Sequence]) -> Result<bool, Error> {
    let lines = BTreeSet::from_iter(sequences.iter().map(|it| json::list(it) + "\n"));
    let text = format!("{PREFACE}\n{HEADER}\n{}", String::from_iter(lines));
    let is_same = match path.exists() {
        true => read_text(path)?.lines().eq(text.lines()),
        false => sequences.is_empty(),
    };
    if is_same { Ok(false) } else { write_atomically(path, &text).map(|()| true) }
}

/// The names of the steps of `word`, with long repeats written briefly.
pub(super) fn sequence(executor: &Executor, word: &Word) -> Sequence {
    match &executor.drawn {
        Some(drawn) => word.iter().map(|&it| drawn.shape.short_name(drawn.datum(it))).collect(),
        None => executor.vocabulary.names(word),
    }
}

/// A variant that is gone is taken to be renamed if just one that the corpus lacks takes its arguments. Any other
/// step that can't be run is left out, and the rest of its sequence is kept.
fn for_today(
    mut sequences: Vec<Sequence>,
    actions: &[String],
    exists: impl Fn(&str) -> bool,
) -> Vec<Sequence> {
    let today = BTreeSet::from_iter(actions.iter().map(|it| variant_of(it)));
    let mut stored = BTreeMap::<String, Vec<String>>::new();
    sequences
        .iter()
        .flatten()
        .for_each(|it| stored.entry(variant_of(it).to_owned()).or_default().push(it.clone()));
    let renamed = |name: &str, variant: &str| name.replacen(variant_of(name), variant, 1);
    for (old, steps) in stored.iter().filter(|(old, _)| !today.contains(old.as_str())) {
        let fits = |new: &&&str| {
            !stored.contains_key(**new) && steps.iter().all(|it| exists(&renamed(it, new)))
        };
        if let [new] = Vec::from_iter(today.iter().filter(fits))[..] {
            sequences
                .iter_mut()
                .flatten()
                .filter(|it| variant_of(it) == old)
                .for_each(|it| *it = renamed(it, new));
        }
    }
    sequences.iter_mut().for_each(|steps| steps.retain(|it| exists(it)));
    sequences.retain(|steps| !steps.is_empty());
    sequences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sequence_outlives_a_renamed_or_removed_action() {
        let names = |text: &str| Vec::from_iter(text.split(' ').map(str::to_owned));
        let actions = names("On Open(7) Close");
        let stored = vec![names("On Beep(1) Unlock(7)"), names("Beep(1)"), names("Close")];
        let today = for_today(stored, &actions, |name| actions.iter().any(|it| it == name));
        assert_eq!(today, [names("On Open(7)"), names("Close")]);
    }
}
