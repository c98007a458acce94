//! `Debug` text as a tree. Any text parses, and can be put back together from its nodes.
//!
//! A snapshot stores paths into this tree, so how a text is divided is part of the file format.

use std::fmt::Write;
use std::ops::Range;

/// [`Node::parse`] takes deeper brackets for plain text.
const DEEPEST: usize = 32;

/// What a [`Node`] is, as its brackets show.
#[derive(Clone, Copy, PartialEq)]
pub enum NodeKind {
    /// A number, a word or a quoted text.
    Leaf,
    /// A struct, a tuple, or an entry of a map. Each part has a meaning of its own.
    Record,
    /// A collection in square brackets.
    List,
    /// A set or a map, in braces.
    Set,
}

/// One value in a `Debug` text, with the values inside it.
pub struct Node<'t> {
    /// Where it stands in the text.
    pub span: Range<usize>,
    pub kind: NodeKind,
    /// The name before its bracket, or the whole of a leaf.
    pub head: &'t str,
    /// Its name in the struct that holds it.
    pub field: Option<&'t str>,
    pub parts: Vec<Node<'t>>,
}

impl<'t> Node<'t> {
    pub fn parse(text: &'t str) -> Self {
        Self::parse_to_depth(text, DEEPEST)
    }

    /// Brackets that lie deeper than `deepest` are plain text. The limit bounds the recursion.
    pub fn parse_to_depth(text: &'t str, deepest: usize) -> Self {
        let parts = Reader { text, at: 0, deepest }.items(0, false);
        match <[Self; 1]>::try_from(parts) {
            Ok([only]) if only.span == (0..text.len()) => only,
            Ok(only) => Self::record(0..text.len(), only.into()),
            Err(parts) => Self::record(0..text.len(), parts),
        }
    }

    fn record(span: Range<usize>, parts: Vec<Self>) -> Self {
        Self { span, kind: NodeKind::Record, head: "", field: None, parts }
    }

    /// Does `work` with the step to the `nth` part, such as `.items` or `[]`, added to `path`.
    pub fn within<T>(
        &self,
        nth: usize,
        path: &mut String,
        work: impl FnOnce(&mut String) -> T,
    ) -> T {
        let outer = path.len();
        self.descend(nth, path);
        let result = work(path);
        path.truncate(outer);
        result
    }

    fn descend(&self, nth: usize, path: &mut String) {
        match (self.kind, self.parts[nth].field) {
            (NodeKind::List | NodeKind::Set, _) => path.push_str("[]"),
            (_, Some(field)) => path.extend([".", field]),
            (_, None) if self.parts.len() == 1 && !self.head.is_empty() => {
                path.extend([".", self.head])
            }
            (_, None) => _ = write!(path, ".{}{nth}", self.head),
        }
    }

    /// Calls `visit` on each number, word and quoted text, in order. The names of structs and fields are no leaves.
    pub fn visit_leaves(&self, visit: &mut dyn FnMut(&Self)) {
        if self.kind == NodeKind::Leaf {
            visit(self);
        }
        self.parts.iter().for_each(|part| part.visit_leaves(visit));
    }
}

/// A recursive-descent parser. It runs on every new view, in unoptimised builds too, so its loops are plain.
struct Reader<'t> {
    text: &'t str,
    at: usize,
    deepest: usize,
}

impl<'t> Reader<'t> {
    /// Reads up to and including a closing bracket.
    fn items(&mut self, depth: usize, has_fields: bool) -> Vec<Node<'t>> {
        let (bytes, mut items, mut first_piece) = (self.text.as_bytes(), Vec::new(), 0);
        while self.at < bytes.len() {
            match bytes[self.at] {
                b')' | b']' | b'}' if depth > 0 => {
                    self.at += 1;
                    break;
                }
                b',' | b')' | b']' | b'}' => {
                    self.at += 1;
                    join_pieces(&mut items, first_piece, has_fields);
                    first_piece = items.len();
                }
                b':' | b' ' | b'\t' | b'\n' | b'\x0c' | b'\r' => self.at += 1,
                _ => items.push(self.piece(depth)),
            }
        }
        join_pieces(&mut items, first_piece, has_fields);
        items
    }

    /// Reads a word, and the brackets that follow it.
    fn piece(&mut self, depth: usize) -> Node<'t> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let end = end_of_word(bytes, start);
        let head = &self.text[start..end];
        let (mut kind, width) = match bytes[end..] {
            [b'(', ..] => (NodeKind::Record, 1),
            [b' ', b'{', ..] if head.starts_with(char::is_alphabetic) => (NodeKind::Record, 2),
            [b'[', ..] => (NodeKind::List, 1),
            [b'{', ..] => (NodeKind::Set, 1),
            _ => (NodeKind::Leaf, 0),
        };
        self.at = end + width;
        if width == 0 || depth == self.deepest {
            let head = if width == 0 { head } else { &self.text[start..self.at] };
            let span = start..self.at;
            return Node { span, kind: NodeKind::Leaf, head, field: None, parts: Vec::new() };
        }
        let parts = self.items(depth + 1, width == 2);
        // Such as `IndexSet {1, 2}`, which has a name but no fields.
        if width == 2 && parts.iter().all(|part| part.field.is_none()) {
            kind = NodeKind::Set;
        }
        Node { span: start..self.at, kind, head, field: None, parts }
    }
}

/// A colon stays in a word unless a space follows, as in `12:30` and `io::Error`.
fn end_of_word(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() {
        at += match bytes[at] {
            b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}' => break,
            b' ' | b'\t' | b'\n' | b'\x0c' | b'\r' => break,
            b':' if matches!(bytes[at..], [_, b' ', ..]) => break,
            b'\'' if matches!(bytes[at..], [_, b'\\', _, b'\'', ..]) => 4,
            b'\'' if matches!(bytes[at..], [_, _, b'\'', ..]) => 3,
            b'"' => quoted_bytes(&bytes[at..]),
            _ => 1,
        };
    }
    at
}

fn quoted_bytes(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != b'"' {
        at += 1 + usize::from(text[at] == b'\\');
    }
    text.len().min(at + 1)
}

/// Makes one item of the pieces from `first` on, which stand between two commas: `name: value` in a
/// struct, or `key: value` in a map.
#[inline(always)]
fn join_pieces(items: &mut Vec<Node>, first: usize, has_fields: bool) {
    if items.len() < first + 2 {
        return;
    }
    let is_named = has_fields
        && items[first].kind == NodeKind::Leaf
        && items[first].head.starts_with(|it: char| it.is_alphabetic() || it == '_');
    let field = is_named.then(|| items.remove(first).head);
    if items.len() > first + 1 {
        let span = items[first].span.start..items[items.len() - 1].span.end;
        let pieces = items.drain(first..).collect();
        items.push(Node::record(span, pieces));
    }
    items[first].field = field;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_leave_out_names_and_keep_quotes_whole() {
        let mut leaves = Vec::new();
        let value = r#"Some(Job { id: -3, tags: {"a, \"b": ['(']}, at: 12:30 })"#;
        Node::parse(value).visit_leaves(&mut |leaf| leaves.push(leaf.head));
        assert_eq!(leaves, ["-3", r#""a, \"b""#, "'('", "12:30"]);
    }
}
