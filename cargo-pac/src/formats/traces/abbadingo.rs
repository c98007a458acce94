//! Abbadingo's files: `COUNT ALPHABET`, then `LABEL LENGTH SYMBOL…` lines. FlexFringe adds
//! attributes after a `:`, which the header declares, and data after a `/`. They play no part in a DFA.

use super::{Lines, Reader};
use pac_engine::model::Symbol;
use pac_engine::text::{list, printable};
use pac_runtime::Error;
use std::collections::BTreeMap;

fn bare(word: &str) -> &str {
    word.bytes().position(|byte| byte == b':' || byte == b'/').map_or(word, |end| &word[..end])
}

/// Turns a file's words into actions, and notes where dropping their data merges two words.
#[derive(Default)]
struct Symbols {
    has_attributes: bool,
    /// For each symbol, its first word that had data, and how many of its words had data.
    with_data: BTreeMap<Symbol, (String, usize)>,
    /// How many words gave each symbol.
    counts: Vec<usize>,
    /// Two words that were taken for one action.
    merged: Option<[String; 2]>,
}

impl Symbols {
    fn push(&mut self, word: &str, reader: &mut Reader) {
        let data = if word.len() == 1 { None } else { word.split_once('/') };
        let stem = data.map(|it| it.0).filter(|stem| !stem.is_empty());
        let name = stem.unwrap_or(word);
        let attributes =
            if self.has_attributes && word.len() > 1 { name.split_once(':') } else { None };
        let symbol = reader.push(attributes.map_or(name, |it| it.0));
        if self.counts.len() <= symbol.index() {
            self.counts.resize(symbol.index() + 1, 0);
        }
        self.counts[symbol.index()] += 1;
        if stem.is_some() && self.merged.is_none() {
            let (first, count) =
                self.with_data.entry(symbol).or_insert_with(|| (word.to_owned(), 0));
            *count += 1;
            self.merged = (first != word).then(|| [first.clone(), word.to_owned()]);
        }
    }

    fn merged(self, reader: &Reader) -> Option<[String; 2]> {
        let mut with_data = self.with_data.into_iter();
        let also_bare = with_data.find(|(symbol, (_, count))| *count < self.counts[symbol.index()]);
        let bare = |symbol| reader.vocabulary.name(symbol).to_owned();
        self.merged.or(also_bare.map(|(symbol, (word, _))| [bare(symbol), word]))
    }
}

pub(super) fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
    let Some((first, header)) = lines.next()? else { return Ok(()) };
    let numbers = header.split_whitespace().take(3).map(|word| bare(word).parse::<usize>());
    let [Ok(promised), Ok(_)] = Vec::from_iter(numbers)[..] else {
        let cause = "expected the header: the number of sequences, and the size of the alphabet";
        return Err(reader.error(first, cause));
    };
    let (mut found, mut symbols) =
        (0, Symbols { has_attributes: header.contains(':'), ..Symbols::default() });
    while let Some((number, line)) = lines.next()? {
        found += 1;
        let mut words = line.split_whitespace();
        let accepted = match bare(words.next().unwrap_or_default()) {
            "1" => Some(true),
            "0" => Some(false),
            "-1" | "?" => None,
            label => {
                let label = printable(label);
                let cause = format!("the label must be 1, 0, or -1 for none, but is `{label:.40}`");
                return Err(reader.error(number, cause));
            }
        };
        let length = words.next().and_then(|length| bare(length).parse::<usize>().ok());
        let length = length.ok_or_else(|| {
            reader.error(number, "expected the sequence's length after its label")
        })?;
        words.for_each(|word| symbols.push(word, reader));
        let count = reader.word.len();
        if count != length {
            let cause = format!("the length is given as {length}, but {count} symbols follow");
            return Err(reader.error(number, cause));
        }
        reader.finish_whole(accepted, number)?;
    }
    if symbols.has_attributes {
        reader
            .note("the header declares attributes, so what follows a `:` in a symbol is left out");
    }
    if let Some(words) = symbols.merged(reader) {
        let words = list(&words, 2);
        reader.doubt(first, &format!("{words} are taken for one action, since FlexFringe's data follows a `/` (StaMInA's format keeps names whole)"))?;
    }
    if found != promised {
        reader.remarks.warnings.push(format!(
            "{}:{first}: the header promises {promised} sequences, but there are {found}",
            reader.path.display()
        ));
    }
    Ok(())
}
