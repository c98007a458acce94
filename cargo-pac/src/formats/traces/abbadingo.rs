//! Abbadingo's files: `COUNT ALPHABET`, then `LABEL LENGTH SYMBOL…` lines. FlexFringe adds
//! attributes after a `:`, which the header declares, and data after a `/`. They play no part in a DFA.

use super::{Lines, Reader};
use pac_engine::text::{list, printable};
use pac_runtime::Error;
use std::collections::HashMap;

fn bare(word: &str) -> &str {
    word.bytes().position(|byte| byte == b':' || byte == b'/').map_or(word, |end| &word[..end])
}

#[derive(Default)]
struct Symbols {
    has_attributes: bool,
    /// By name, the first word for it that had data.
    words: HashMap<String, String>,
    /// Two words that were taken for one action.
    merged: Option<[String; 2]>,
}

impl Symbols {
    fn name<'w>(&mut self, word: &'w str) -> &'w str {
        let name = match word.split_once('/') {
            _ if word.len() == 1 => return word,
            Some(("", _)) | None => word,
            Some((name, _)) => name,
        };
        let has_data = name.len() < word.len();
        let name = name.split_once(':').filter(|_| self.has_attributes).map_or(name, |it| it.0);
        if has_data && self.merged.is_none() {
            let first = self.words.entry(name.to_owned()).or_insert_with(|| word.to_owned());
            self.merged = (first != word).then(|| [first.clone(), word.to_owned()]);
        }
        name
    }
}

pub(super) fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
    let Some((first, header)) = lines.next()? else { return Ok(()) };
    let promised = match header
        .split_whitespace()
        .take(3)
        .map(|word| bare(word).parse::<usize>())
        .collect::<Vec<_>>()[..]
    {
        [Ok(count), Ok(_)] => count,
        _ => {
            return Err(reader.error(
                first,
                "expected the header: the number of sequences, and the size of the alphabet",
            ));
        }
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
                return Err(reader.error(
                    number,
                    format!(
                        "the label must be 1, 0, or -1 for none, but is `{:.40}`",
                        printable(label)
                    ),
                ));
            }
        };
        let length = words.next().and_then(|length| bare(length).parse::<usize>().ok());
        let length = length.ok_or_else(|| {
            reader.error(number, "expected the sequence's length after its label")
        })?;
        words.for_each(|name| reader.push(symbols.name(name)));
        if reader.word.len() != length {
            return Err(reader.error(
                number,
                format!(
                    "the length is given as {length}, but {} symbols follow",
                    reader.word.len()
                ),
            ));
        }
        reader.finish_whole(accepted, number)?;
    }
    if let Some(words) = symbols.merged {
        let words = list(&words, 2);
        reader.warn(format!("{words} are taken for one action, since FlexFringe's data follows a `/`; StaMInA's format keeps names whole"));
    }
    if found != promised {
        reader.remarks.warnings.push(format!(
            "{}:{first}: the header promises {promised} sequences, but there are {found}",
            reader.path.display()
        ));
    }
    Ok(())
}
