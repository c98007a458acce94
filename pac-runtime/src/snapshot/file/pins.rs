//! The lines of a snapshot's pins. The `checks` line covers this very text.

use super::tokens::Token::{self, Bare, Quoted};
use super::tokens::{all_quoted, names, quoted, reply, reply_text};
use crate::model::Reply;
use crate::snapshot::pins::{Example, Pins};
use crate::values::{Mask, Place};
use std::fmt::{self, Display};

const DIGESTS_PER_LINE: usize = 32;
const NO_DIGEST: &str = "----";
const MOST_WALKS: usize = 65_536;

impl Pins {
    pub(super) fn take(&mut self, tokens: &[Token]) -> Result<(), String> {
        let hex = |text: &str| u32::from_str_radix(text, 16).map_err(|_| "expected a digest");
        match tokens {
            [Bare("values"), Bare(word @ ("on" | "off"))] => self.has_values = *word == "on",
            [Bare("varies"), Quoted(kind), Quoted(path), rest @ ..] => {
                self.masks.add(kind, path, place(rest)?)
            }
            [Bare("kind"), Quoted(kind), Bare(digest)] => {
                _ = self.kinds.insert(kind.clone(), hex(digest)?)
            }
            [Bare("walks"), Bare(digests)] => {
                for start in (0..digests.len()).step_by(4) {
                    self.digests.push(match digests.get(start..start + 4).unwrap_or_default() {
                        NO_DIGEST => None,
                        digest => Some(hex(digest)? as u16),
                    });
                }
                if self.digests.len() > MOST_WALKS {
                    return Err(format!("a snapshot has at most {MOST_WALKS} walks"));
                }
            }
            [Bare("run"), rest @ ..] => {
                let (actions, rest) = names(rest);
                self.examples.push(Example { actions, reply: answer(rest)? });
            }
            _ => return Err("this line is not part of a snapshot".to_owned()),
        }
        Ok(())
    }
}

fn place(tokens: &[Token]) -> Result<Place, String> {
    let (mask, rest) = match tokens {
        [Bare("in-order"), rest @ ..] => (Mask::Order, rest),
        [Bare("as-id"), rest @ ..] => (Mask::Id, rest),
        rest => (Mask::Whole, rest),
    };
    match names(rest.strip_prefix(&[Bare("except")]).unwrap_or(rest)) {
        (steady, []) => Ok(Place { mask, steady: steady.into_iter().collect() }),
        _ => Err("expected `in-order`, `as-id` or `except`".to_owned()),
    }
}

fn answer(tokens: &[Token]) -> Result<Reply, String> {
    let [Bare("="), tokens @ ..] = tokens else {
        return Err("expected `=` and a reply".to_owned());
    };
    let (tokens, ends) =
        tokens.strip_suffix(&[Bare("end")]).map_or((tokens, false), |rest| (rest, true));
    let (tokens, value) = match tokens {
        [rest @ .., Bare("with"), Quoted(value)] => (rest, Some(value.as_str().into())),
        _ => (tokens, None),
    };
    Ok(reply(tokens)?.ok_or("expected a reply")?.ending(ends).with_value(value))
}

impl Display for Pins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "values {}", if self.has_values { "on" } else { "off" })?;
        for (kind, path, Place { mask, steady }) in self.masks.places() {
            let how = match mask {
                Mask::Order => " in-order",
                Mask::Id => " as-id",
                Mask::Whole => "",
            };
            write!(f, "varies {}{how}", all_quoted(&[kind, path]))?;
            match steady.is_empty() {
                true => writeln!(f)?,
                false => writeln!(f, " except {}", all_quoted(&Vec::from_iter(steady)))?,
            }
        }
        writeln!(f)?;
        for Example { actions, reply } in &self.examples {
            let value =
                reply.value().map_or(String::new(), |value| format!(" with {}", quoted(value)));
            let end = if reply.ends() { " end" } else { "" };
            writeln!(f, "run {} = {}{value}{end}", all_quoted(actions), reply_text(Some(reply)))?;
        }
        writeln!(f)?;
        self.kinds
            .iter()
            .try_for_each(|(kind, digest)| writeln!(f, "kind {} {digest:08x}", quoted(kind)))?;
        self.digests.chunks(DIGESTS_PER_LINE).try_for_each(|digests| {
            write!(f, "walks ")?;
            digests.iter().try_for_each(|digest| match digest {
                Some(digest) => write!(f, "{digest:04x}"),
                None => f.write_str(NO_DIGEST),
            })?;
            writeln!(f)
        })
    }
}
