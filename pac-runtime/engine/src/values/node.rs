//! `Debug` text as a tree. Any text will do, and can be put back together from its nodes.

use std::fmt::Write;
use std::ops::Range;

/// Deeper brackets are plain text.
const DEEPEST: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Leaf,
    /// A struct, a tuple, or an entry of a map: each part has a meaning of its own.
    Record,
    /// Its parts are alike.
    List,
    /// A set or a map, in braces.
    Set,
}

pub struct Node<'t> {
    pub span: Range<usize>,
    pub sort: Sort,
    /// The name before its bracket, or the whole of a leaf.
    pub head: &'t str,
    /// The name of the field that it is in.
    pub field: Option<&'t str>,
    pub parts: Vec<Node<'t>>,
}

impl<'t> Node<'t> {
    pub fn parse(text: &'t str) -> Self {
        let parts = Reader { text, at: 0 }.items(0, false);
        match <[Self; 1]>::try_from(parts) {
            Ok([only]) if only.span == (0..text.len()) => only,
            Ok(only) => Self::record(0..text.len(), only.into()),
            Err(parts) => Self::record(0..text.len(), parts),
        }
    }

    fn record(span: Range<usize>, parts: Vec<Self>) -> Self {
        Self { span, sort: Sort::Record, head: "", field: None, parts }
    }

    /// Does `work` with the way to its `nth` part added to `path`.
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
        match (self.sort, self.parts[nth].field) {
            (Sort::List | Sort::Set, _) => path.push_str("[]"),
            (_, Some(field)) => path.extend([".", field]),
            (_, None) if self.parts.len() == 1 && !self.head.is_empty() => {
                path.extend([".", self.head])
            }
            (_, None) => _ = write!(path, ".{}{nth}", self.head),
        }
    }

    fn visit_leaves(&self, visit: &mut dyn FnMut(&'t str)) {
        if self.sort == Sort::Leaf {
            visit(self.head);
        }
        self.parts.iter().for_each(|part| part.visit_leaves(visit));
    }
}

/// Each number, word and quoted text in a value.
pub fn visit_leaves<'t>(value: &'t str, visit: &mut dyn FnMut(&'t str)) {
    Node::parse(value).visit_leaves(visit);
}

/// The names of an action's variants and structs, and its leaves, outside its lists.
pub(super) fn visit_names<'t>(name: &'t str, visit: &mut dyn FnMut(&'t str)) {
    fn descend<'t>(node: &Node<'t>, visit: &mut dyn FnMut(&'t str)) {
        visit(node.head);
        node.parts
            .iter()
            .filter(|_| node.sort == Sort::Record)
            .for_each(|part| descend(part, visit));
    }
    descend(&Node::parse(name), visit);
}

struct Reader<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Reader<'t> {
    fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Up to and including a closing bracket.
    fn items(&mut self, depth: usize, has_fields: bool) -> Vec<Node<'t>> {
        let (mut items, mut pieces) = (Vec::new(), Vec::new());
        loop {
            let next = self.rest().first().copied();
            match next {
                Some(b',' | b')' | b']' | b'}') | None => {
                    self.at += usize::from(next.is_some());
                    items.extend(item(std::mem::take(&mut pieces), has_fields));
                    if next.is_none() || (next != Some(b',') && depth > 0) {
                        return items;
                    }
                }
                Some(b':') => self.at += 1,
                Some(byte) if byte.is_ascii_whitespace() => self.at += 1,
                Some(_) => pieces.push(self.piece(depth)),
            }
        }
    }

    fn piece(&mut self, depth: usize) -> Node<'t> {
        let start = self.at;
        self.skip_word();
        let head = &self.text[start..self.at];
        let is_name = head.starts_with(char::is_alphabetic) && !self.rest().starts_with(b":");
        let (sort, width) = match self.rest() {
            [b'(', ..] => (Sort::Record, 1),
            [b' ', b'{', ..] if is_name => (Sort::Record, 2),
            [b'[', ..] => (Sort::List, 1),
            [b'{', ..] => (Sort::Set, 1),
            _ => (Sort::Leaf, 0),
        };
        self.at += width;
        if sort == Sort::Leaf || depth == DEEPEST {
            let head = &self.text[start..self.at];
            return Node {
                span: start..self.at,
                sort: Sort::Leaf,
                head,
                field: None,
                parts: Vec::new(),
            };
        }
        let parts = self.items(depth + 1, width == 2);
        // Such as `IndexSet {1, 2}`, which has a name but no fields.
        let has_no_fields = width == 2 && parts.iter().all(|part| part.field.is_none());
        let sort = if has_no_fields { Sort::Set } else { sort };
        Node { span: start..self.at, sort, head, field: None, parts }
    }

    /// A colon stays in a word unless a space follows, as in `12:30` and `io::Error`.
    fn skip_word(&mut self) {
        loop {
            self.at += match self.rest() {
                [] | [b':', b' ', ..] => return,
                [byte, ..] if byte.is_ascii_whitespace() || b",()[]{}".contains(byte) => return,
                [b'\'', b'\\', _, b'\'', ..] => 4,
                [b'\'', _, b'\'', ..] => 3,
                [b'"', ..] => quoted_bytes(self.rest()),
                _ => 1,
            };
        }
    }
}

fn quoted_bytes(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != b'"' {
        at += 1 + usize::from(text[at] == b'\\');
    }
    text.len().min(at + 1)
}

/// What stands between two commas.
fn item(mut pieces: Vec<Node>, has_fields: bool) -> Option<Node> {
    let is_named = has_fields
        && pieces.len() > 1
        && pieces[0].sort == Sort::Leaf
        && pieces[0].head.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let field = is_named.then(|| pieces.remove(0).head);
    let span = pieces.first()?.span.start..pieces.last()?.span.end;
    let node = if pieces.len() == 1 { pieces.pop()? } else { Node::record(span, pieces) };
    Some(Node { field, ..node })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_leave_out_names_and_keep_quotes_whole() {
        let mut leaves = Vec::new();
        let value = r#"Some(Job { id: -3, tags: {"a, \"b": ['(']}, at: 12:30 })"#;
        visit_leaves(value, &mut |leaf| leaves.push(leaf));
        assert_eq!(leaves, ["-3", r#""a, \"b""#, "'('", "12:30"]);
    }
}
