//! Reads and writes the lines of a snapshot's pins.

use super::FOREIGN_LINE;
use super::tokens::Token::{self, Bare, Quoted};
use super::tokens::{all_quoted, names, number, quoted, reply, reply_text};
use crate::collections::CollectVec;
use crate::model::Reply;
use crate::snapshot::pins::{Digest, Example, FirstDigest, Pins, WalkSet};
use crate::snapshot::pool::Owners;
use crate::values::{Mask, Place};

pub(super) const KEYWORDS: [&str; 11] = [
    "values", "varies", "run", "show", "exact", "changed", "walks", "unsteady", "digest", "others",
    "kind",
];
const MOST_WALKS: usize = 262_144;

fn hex(text: &str) -> Result<u32, String> {
    u32::from_str_radix(text, 16).map_err(|_| "expected a digest".to_owned())
}

fn digest(text: &str) -> Result<Digest, String> {
    Digest::parse(text).ok_or("expected a digest".to_owned())
}

impl Pins {
    /// Takes in a line of the section of `kind`, or else of the file's head.
    pub(super) fn take(&mut self, kind: Option<&str>, tokens: &[Token]) -> Result<(), String> {
        match (tokens, &mut self.second) {
            ([Bare("values"), Bare(word @ ("on" | "off"))], _) => self.has_values = *word == "on",
            ([Bare("varies"), Quoted(kind), Quoted(path), rest @ ..], _) => {
                self.masks.add(kind, path, place(rest)?)
            }
            ([Bare(keyword @ ("run" | "show")), rest @ ..], second) => {
                let (actions, rest) = names(rest);
                let reply = rest.first().map(|_| answer(rest)).transpose()?;
                let has_ended = second.is_some() && reply.as_ref().is_some_and(Reply::ends);
                let is_start = *keyword == "run" && !has_ended;
                self.examples.push(Example { reply, ..Example::new(actions, is_start) });
            }
            ([Bare("kind"), Quoted(kind), Bare(digest)], Some(second)) => {
                _ = second.kinds.insert(kind.clone(), hex(digest)?)
            }
            ([Bare("walks"), Bare(digests)], Some(second)) => {
                for start in (0..digests.len()).step_by(4) {
                    second
                        .walks
                        .push(hex(digests.get(start..start + 4).unwrap_or_default())? as u16);
                }
            }
            (_, Some(_)) => return Err(FOREIGN_LINE.to_owned()),
            _ => self.take_latest(kind, tokens)?,
        }
        let old = self.second.as_ref().map_or(0, |it| it.walks.len());
        match self.sets.iter().fold(old, |sum, it| sum.saturating_add(it.count)) {
            ..=MOST_WALKS => Ok(()),
            _ => Err(format!("a snapshot has at most {MOST_WALKS} walks")),
        }
    }

    fn take_latest(&mut self, kind: Option<&str>, tokens: &[Token]) -> Result<(), String> {
        match (tokens, kind) {
            ([Bare("exact"), rest @ ..], Some(_)) => {
                let (actions, rest) = names(rest);
                let reply = Some(answer(rest)?);
                self.examples.push(Example {
                    reply,
                    is_exact: true,
                    ..Example::new(actions, false)
                })
            }
            ([Bare("changed"), Quoted(change)], _) => {
                self.examples.last_mut().ok_or(FOREIGN_LINE)?.changes.push(change.clone())
            }
            ([Bare("walks"), Bare(count)], _) => self.set(kind).count = number(count)?,
            ([Bare("unsteady"), walks @ ..], _) => {
                for walk in walks {
                    let Bare(walk) = walk else { return Err(FOREIGN_LINE.to_owned()) };
                    self.set(kind).unsteady.insert(number(walk)?);
                }
            }
            ([Bare("digest"), Bare(text)], Some(kind)) => {
                _ = self.set(None).digests.insert(kind.to_owned(), digest(text)?)
            }
            ([Bare("digest"), Bare(text), Bare("with"), Quoted(owner)], Some(kind)) => {
                self.set(Some(owner)).digests.insert(kind.to_owned(), digest(text)?);
            }
            ([Bare("others"), all @ ..], Some(_)) => {
                for other in all.chunks(3) {
                    let [Quoted(name), Bare(stamp), Bare(text)] = other else {
                        return Err(FOREIGN_LINE.to_owned());
                    };
                    let first = FirstDigest { stamp: hex(stamp)?, digest: digest(text)? };
                    self.set(kind).first_digests.insert(name.clone(), first);
                }
            }
            _ => return Err(FOREIGN_LINE.to_owned()),
        }
        Ok(())
    }

    /// The set of this owner. Sets are kept in the order of their owners.
    fn set(&mut self, owner: Option<&str>) -> &mut WalkSet {
        let place = self
            .sets
            .binary_search_by_key(&owner, |it| it.owner.as_deref())
            .unwrap_or_else(|place| {
                self.sets.insert(
                    place,
                    WalkSet { owner: owner.map(str::to_owned), ..WalkSet::default() },
                );
                place
            });
        &mut self.sets[place]
    }

    /// The lines of the pins in the section of `kind`, or else in the file's head.
    pub(super) fn lines(&self, kind: Option<&str>, owners: &Owners) -> Vec<String> {
        let values = format!("values {}", if self.has_values { "on" } else { "off" });
        let mut lines = kind.is_none().then_some(values).collect_vec();
        for (masked, path, Place { mask, steady }) in
            self.masks.places().filter(|it| owners.of(it.0) == kind)
        {
            let how = match mask {
                Mask::Order => " in-order",
                Mask::Rounded => " rounded",
                Mask::Id => " as-id",
                Mask::Whole => "",
            };
            let except = (!steady.is_empty())
                .then(|| format!(" except {}", all_quoted(&steady.collect_vec())));
            lines.push(format!(
                "varies {}{how}{}",
                all_quoted(&[masked, path]),
                except.unwrap_or_default()
            ));
        }
        for example in self.examples.iter().filter(|it| owners.of_last(&it.actions) == kind) {
            let keyword = match example {
                Example { is_start: true, .. } => "run",
                Example { is_exact: true, .. } => "exact",
                _ => "show",
            };
            let actions = all_quoted(&example.actions);
            lines.push(format!(
                "{keyword} {actions}{}",
                example.reply.as_ref().map_or(String::new(), answer_text)
            ));
            lines.extend(example.changes.iter().map(|it| format!("  changed {}", quoted(it))));
        }
        for WalkSet { owner, count, unsteady, digests, first_digests } in &self.sets {
            if owner.as_deref() == kind {
                let unsteady = String::from_iter(unsteady.iter().map(|it| format!(" {it}")));
                let other = |(name, it): (&String, &FirstDigest)| {
                    format!(" {} {:08x} {}", quoted(name), it.stamp, it.digest.text())
                };
                lines.push(format!("walks {count}"));
                lines.extend((!unsteady.is_empty()).then(|| format!("unsteady{unsteady}")));
                lines.extend(owner.as_ref().map(|_| {
                    format!("others{}", String::from_iter(first_digests.iter().map(other)))
                }));
            }
            let with = owner.as_ref().map_or(String::new(), |it| format!(" with {}", quoted(it)));
            lines.extend(
                kind.and_then(|it| digests.get(it)).map(|it| format!("digest {}{with}", it.text())),
            );
        }
        lines
    }
}

fn place(tokens: &[Token]) -> Result<Place, String> {
    let (mask, rest) = match tokens {
        [Bare("in-order"), rest @ ..] => (Mask::Order, rest),
        [Bare("rounded"), rest @ ..] => (Mask::Rounded, rest),
        [Bare("as-id"), rest @ ..] => (Mask::Id, rest),
        rest => (Mask::Whole, rest),
    };
    match names(rest.strip_prefix(&[Bare("except")]).unwrap_or(rest)) {
        (steady, []) => Ok(Place { mask, steady: steady.into_iter().collect() }),
        _ => Err("expected `in-order`, `rounded`, `as-id` or `except`".to_owned()),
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

fn answer_text(reply: &Reply) -> String {
    let value = reply.value().map_or(String::new(), |value| format!(" with {}", quoted(value)));
    format!(" = {}{value}{}", reply_text(Some(reply)), if reply.ends() { " end" } else { "" })
}
