//! A string as the items of the lists that are written in it, so that their order can be left out
//! while each item stays whole.

use crate::collections::{CollectVec, Order};

/// Sorts texts, with numbers in their natural order.
pub(super) fn sort(texts: &mut [String]) {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    texts.order_by(|a, b| (digits(a), a).cmp(&(digits(b), b)));
}

/// A way to find the lists that are written in a string. An experiment tries these in turn, since a
/// later one leaves out more.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ListSyntax {
    /// The whole string is a list, as in `a=1&b=2`. So is what stands in braces, as in JSON.
    Plain,
    /// So is what stands in any brackets, and a list may have words around it, as in `tags: a, b`.
    Inner,
}

const SEPARATORS: [char; 5] = [',', ';', '&', '|', '\n'];

impl ListSyntax {
    pub const ALL: [Self; 2] = [Self::Plain, Self::Inner];

    /// The path of this mask on the string at `path`.
    pub fn path(self, path: &str) -> String {
        format!("{path}\"{}\"", if self == Self::Plain { "items" } else { "inner items" })
    }

    /// A quoted string with each of its lists sorted.
    pub fn sorted(self, string: &str) -> String {
        // The items so far of each list that is open, with the bracket that opened it.
        let mut open = vec![('{', vec![String::new()])];
        let close = |open: &mut Vec<(char, Vec<String>)>| {
            open.pop().map(|(bracket, items)| self.joined(items, bracket)).unwrap_or_default()
        };
        for letter in string.trim_matches('"').replace("\\n", "\n").chars() {
            let closed = (open.len() > 1 && ")]}".contains(letter)).then(|| close(&mut open));
            let Some((_, items)) = open.last_mut() else { break };
            match items.last_mut() {
                Some(item) if !SEPARATORS.contains(&letter) => {
                    item.extend(closed.unwrap_or_default().chars().chain([letter]))
                }
                _ => items.push(String::new()),
            }
            open.extend("([{".contains(letter).then(|| (letter, vec![String::new()])));
        }
        let lists = open.into_iter().map(|(bracket, items)| self.joined(items, bracket));
        format!("\"{}\"", String::from_iter(lists))
    }

    fn joined(self, items: Vec<String>, bracket: char) -> String {
        let mut items = items.iter().map(|it| it.split_whitespace().collect_vec()).collect_vec();
        let (mut before, mut after) = (Vec::new(), Vec::new());
        // Items are taken to be alike, so the extra words of the first and the last are around the list.
        let length = items.iter().map(Vec::len).min().filter(|_| self == Self::Inner);
        if let (Some(length), [first, .., last]) = (length, &mut items[..]) {
            before.extend(first.drain(..first.len() - length));
            after = last.split_off(length);
        }
        let mut items = items.iter().map(|words| words.join(" ")).collect_vec();
        if bracket == '{' || self == Self::Inner {
            sort(&mut items);
        }
        [before, vec![&items.join(", ")], after].concat().join(" ")
    }
}
