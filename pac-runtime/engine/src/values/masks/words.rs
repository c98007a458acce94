//! A quoted string as its words, so that a mask can cover one word and leave the others.

use crate::collections::CollectVec;
use crate::debug_text::{Node, NodeKind};
use crate::text::stable_hash;
use std::ops::Range;

/// What always parts two words, beside white space and escapes.
const SEPARATORS: &str = "\"',;=&?/|()[]{}<>";
/// These part two words if one is a name or an id, as in `order:7`. They stay inside `1.5ms` and `12:30`.
/// A `-` after a digit always parts two words, as in `2026-0001`.
const JOINERS: [char; 6] = [':', '-', '_', '.', '#', '@'];
const SHORTEST_TOKEN: usize = 20;
const UUID_LENGTH: usize = 36;
/// The path of every uuid in a string ends in this.
const UUIDS: &str = "\"uuid\"";
/// A longer pattern is named by its hash.
const LONGEST_PATTERN: usize = 40;

/// A quoted string, divided into words and the gaps between them.
pub(super) struct Words {
    /// What is between the quotes, and each word, by their places in the whole value.
    pub inner: Range<usize>,
    pub spans: Vec<Range<usize>>,
    /// The string with `*` for each word, such as `* */*`. Strings of one pattern share their masks.
    pub pattern: String,
}

fn is_uuid(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| {
        if [8, 13, 18, 23].contains(&at) { byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.len() == UUID_LENGTH && text.bytes().enumerate().all(fits)
}

/// Whether this looks like random letters, among which a `-` or a `_` is there by chance.
fn is_token(text: &str) -> bool {
    let is_jumbled = |piece: &[u8]| {
        piece.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            || (piece.len() > 3
                && piece.iter().any(u8::is_ascii_digit)
                && !piece.iter().all(u8::is_ascii_hexdigit))
    };
    // Either sign alone misses some tokens in a million, and an experiment sees nearly that many.
    let has_many_capitals =
        || text.matches(char::is_uppercase).count() > 3 && text.contains(char::is_lowercase);
    text.len() >= SHORTEST_TOKEN
        && (has_many_capitals() || text.split(JOINERS).any(|it| is_jumbled(it.as_bytes())))
        && !(0..text.len()).any(|at| text.get(at..at + UUID_LENGTH).is_some_and(is_uuid))
}

/// The words of a run of text that has no separator, by their places in it.
fn words_in(run: &str) -> Vec<Range<usize>> {
    let (mut words, mut at, mut follows_name) = (Vec::<Range<usize>>::new(), 0, false);
    while at < run.len() {
        let uuid = run.get(at..at + UUID_LENGTH).filter(|it| {
            is_uuid(it) && run[at + UUID_LENGTH..].chars().take(1).all(|it| JOINERS.contains(&it))
        });
        let id =
            uuid.or_else(|| run[at..].split([':', '.', '#', '@']).next().filter(|it| is_token(it)));
        let piece = id.unwrap_or_else(|| run[at..].split(JOINERS).next().unwrap_or_default());
        let is_name = id.is_some() || (piece.len() > 1 && piece.chars().all(char::is_alphabetic));
        let is_parted =
            run[..at].strip_suffix('-').is_some_and(|it| it.ends_with(char::is_numeric));
        match words.last_mut() {
            // A leading dot, as in `.tmp4Xq`, belongs to its word.
            Some(word) if (!is_name && !follows_name && !is_parted) || Range::is_empty(word) => {
                word.end = at + piece.len()
            }
            _ => words.push(at..at + piece.len()),
        }
        (at, follows_name) =
            (at + piece.len() + 1, is_name && words.last().is_some_and(|it| it.start == at));
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The first word of a string that has more, written as in `"total …"`. It tells one message from
/// another that can stand in the same place.
pub(super) fn opening(node: &Node) -> Option<String> {
    let inner = node.head.strip_prefix('"').filter(|_| node.kind == NodeKind::Leaf)?;
    let (word, _) = inner.split_once([' ', ':', '='])?;
    (word.len() > 1 && word.chars().all(char::is_alphabetic)).then(|| format!("\"{word} …\""))
}

impl Words {
    /// `None` if `node` is no string.
    pub fn of(node: &Node) -> Option<Self> {
        let is_string =
            node.kind == NodeKind::Leaf && node.head.len() >= 2 && node.head.ends_with('"');
        let inner = node.head.strip_prefix('"').filter(|_| is_string)?;
        let (inner, mut is_escaped) = (&inner[..inner.len() - 1], false);
        let is_separator = |letter: char| {
            let is_one = is_escaped
                || letter == '\\'
                || letter.is_whitespace()
                || SEPARATORS.contains(letter);
            is_escaped = letter == '\\' && !is_escaped;
            is_one
        };
        let within = node.span.start + 1..node.span.start + 1 + inner.len();
        let (mut words, mut done) =
            (Self { inner: within, spans: Vec::new(), pattern: String::new() }, 0);
        for run in inner.split(is_separator) {
            let start = run.as_ptr().addr() - inner.as_ptr().addr();
            for word in words_in(run) {
                words.add_gap(&inner[done..start + word.start]);
                words.pattern.push('*');
                done = start + word.end;
                words
                    .spans
                    .push(node.span.start + 1 + start + word.start..node.span.start + 1 + done);
            }
        }
        words.add_gap(&inner[done..]);
        Some(words)
    }

    /// Spaces count as one, since padding depends on the width of what it pads.
    fn add_gap(&mut self, gap: &str) {
        for letter in gap.chars() {
            if letter != ' ' || !self.pattern.ends_with(' ') {
                self.pattern.push(letter);
            }
        }
    }

    /// Each word of `value`'s string at `path`, with its own path, such as `.Some"* */*"2`.
    pub fn each<'v>(&self, value: &'v str, path: &str) -> Vec<(&'v str, String)> {
        let start = match self.pattern.len() <= LONGEST_PATTERN {
            true => format!("{path}\"{}\"", self.pattern),
            false => format!("{path}\"#{:016x}\"", stable_hash(&self.pattern)),
        };
        let word = |(nth, span): (usize, &Range<usize>)| match &value[span.clone()] {
            uuid if is_uuid(uuid) => (uuid, format!("{path}{UUIDS}")),
            word => (word, format!("{start}{nth}")),
        };
        self.spans.iter().enumerate().map(word).collect_vec()
    }
}
