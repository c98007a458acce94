//! The `checks` lines, by which a file that was edited or cut short is told from one that was observed.

use super::tokens::Token::{self, Bare};
use super::tokens::line_text;
use crate::collections::CollectVec;
use crate::snapshot::{Automaton, Snapshot, Version};
use crate::text::stable_hash;

/// The hash of the other lines of one section. A merge that takes each section whole from one side keeps them all right.
pub(super) fn of_section(lines: impl Iterator<Item = String>) -> u64 {
    stable_hash(&String::from_iter(lines.map(|it| it.trim_start().to_owned() + "\n"))) >> 32
}

/// The hash of a whole file before version 3, from which `snapshot` was read.
pub(super) fn of_old_file(snapshot: &Snapshot, lines: &[&[Token]]) -> u64 {
    let automaton = snapshot.automaton.as_ref().map_or(0, Automaton::fingerprint);
    if snapshot.version == Version::First && snapshot.pins.is_none() {
        return automaton;
    }
    let text = |keywords: &[&str]| {
        let starting = |keyword: &&str| {
            lines.iter().filter(|it| it.first() == Some(&Bare(keyword))).collect_vec()
        };
        String::from_iter(keywords.iter().flat_map(starting).map(|it| line_text(it) + "\n"))
    };
    let pins = snapshot.pins.as_ref().map(|_| {
        [text(&["values", "varies"]), text(&["run"]), text(&["kind", "walks"])].join("\n")
    });
    stable_hash(&format!(
        "{automaton}\n{}{}",
        text(&["form", "depth", "action"]),
        pins.unwrap_or_default()
    ))
}
