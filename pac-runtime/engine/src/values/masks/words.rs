//! A quoted string as its words, so that a mask can cover one word and leave the others.

use crate::text::stable_hash;
use crate::values::{Node, Sort};
use std::ops::Range;

/// What parts two words, beside white space and escapes. A date, a duration or a uuid has none of these.
const SEPARATORS: &[u8] = b"\"',;=&?/|()[]{}<>";
/// A longer pattern is named by its hash.
const LONGEST_PATTERN: usize = 40;

pub(super) struct Words {
    /// Within the whole value.
    pub spans: Vec<Range<usize>>,
    /// The string with `_` for each word, such as `_ _/_`. Strings of one pattern share their masks.
    pub pattern: String,
}

impl Words {
    /// `None` if `node` is no string.
    pub fn of(node: &Node) -> Option<Self> {
        let is_string = node.sort == Sort::Leaf && node.head.len() >= 2 && node.head.ends_with('"');
        let inner = node.head.strip_prefix('"').filter(|_| is_string)?;
        let (mut words, mut is_escaped) =
            (Self { spans: Vec::new(), pattern: String::new() }, false);
        for (at, letter) in inner[..inner.len() - 1].char_indices() {
            let start = node.span.start + 1 + at;
            let is_separator = is_escaped
                || letter == '\\'
                || letter.is_whitespace()
                || u8::try_from(letter).is_ok_and(|it| SEPARATORS.contains(&it));
            is_escaped = letter == '\\' && !is_escaped;
            match words.spans.last_mut() {
                // Padding depends on the width of what it pads.
                _ if letter == ' ' && words.pattern.ends_with(' ') => {}
                _ if is_separator => words.pattern.push(letter),
                Some(word) if word.end == start => word.end += letter.len_utf8(),
                _ => {
                    words.spans.push(start..start + letter.len_utf8());
                    words.pattern.push('_');
                }
            }
        }
        Some(words)
    }

    /// The path of each word of the string at `path`, such as `.Some"_ _/_"2`.
    pub fn paths(&self, path: &str) -> impl Iterator<Item = String> + use<> {
        let start = match self.pattern.len() <= LONGEST_PATTERN {
            true => format!("{path}\"{}\"", self.pattern),
            false => format!("{path}\"#{:016x}\"", stable_hash(&self.pattern)),
        };
        (0..self.spans.len()).map(move |nth| format!("{start}{nth}"))
    }
}
