//! Abbadingo's files: `COUNT ALPHABET`, then `LABEL LENGTH SYMBOL…` lines. FlexFringe adds
//! attributes after a `:` and data after a `/`, which play no part in a DFA.

use super::{Lines, Reader};
use pac_engine::text::printable;
use pac_runtime::Error;

fn bare(word: &str) -> &str {
    word.bytes().position(|byte| byte == b':' || byte == b'/').map_or(word, |end| &word[..end])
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
    let mut found = 0;
    while let Some((number, line)) = lines.next()? {
        found += 1;
        let mut words = line.split_whitespace().map(bare);
        let accepted = match words.next().unwrap_or_default() {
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
        let length = words.next().and_then(|length| length.parse::<usize>().ok());
        let length = length.ok_or_else(|| {
            reader.error(number, "expected the sequence's length after its label")
        })?;
        words.for_each(|name| reader.push(name));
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
    if found != promised {
        reader.warnings.push(format!(
            "{}:{first}: the header promises {promised} sequences, but there are {found}",
            reader.path.display()
        ));
    }
    Ok(())
}
