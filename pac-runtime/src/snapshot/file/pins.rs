//! The lines of a snapshot's pins. The `checks` line covers this very text.

use super::tokens::Token::{self, Bare, Quoted};
use super::tokens::{all_quoted, names, quoted, reply, reply_text};
use crate::model::Reply;
use crate::snapshot::pins::{Example, Pins};
use crate::values::Haze;
use std::fmt::{self, Display};

const DIGESTS_PER_LINE: usize = 32;
const MOST_WALKS: usize = 65_536;

impl Pins {
    pub(super) fn take(&mut self, tokens: &[Token]) -> Result<(), String> {
        let hex = |text: &str| u32::from_str_radix(text, 16).map_err(|_| "expected a digest");
        match tokens {
            [Bare("values"), Bare(word @ ("on" | "off"))] => self.has_values = *word == "on",
            [Bare("varies"), Quoted(kind), Quoted(path)] => self.blur.add(kind, path, Haze::Hidden),
            [Bare("varies"), Quoted(kind), Quoted(path), Bare("in-order")] => {
                self.blur.add(kind, path, Haze::Unordered)
            }
            [Bare("kind"), Quoted(kind), Bare(digest)] => {
                _ = self.kinds.insert(kind.clone(), hex(digest)?)
            }
            [Bare("walks"), Bare(digests)] => {
                for start in (0..digests.len()).step_by(4) {
                    self.digests
                        .push(hex(digests.get(start..start + 4).unwrap_or_default())? as u16);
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
        for (kind, path, haze) in self.blur.places() {
            let how = if haze == Haze::Unordered { " in-order" } else { "" };
            writeln!(f, "varies {}{how}", all_quoted(&[kind, path]))?;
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
            digests.iter().try_for_each(|digest| write!(f, "{digest:04x}"))?;
            writeln!(f)
        })
    }
}
