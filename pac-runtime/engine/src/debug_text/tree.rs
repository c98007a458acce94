//! `Debug` text as a tree. Any text parses, and can be put back together from its nodes.

use super::tokens::{NodeKind, Token, Tokens};
use crate::collections::CollectVec;
use std::fmt::Write;
use std::ops::Range;

/// Deeper brackets are plain text, which bounds the recursion.
const DEEPEST: usize = 32;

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
        let parts = items(&mut Tokens::new(text), 0, false);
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

    /// Adds the step to the `nth` part to `path`.
    pub(crate) fn descend(&self, nth: usize, path: &mut String) {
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

/// Reads up to and including a closing bracket.
fn items<'t>(tokens: &mut Tokens<'t>, depth: usize, has_fields: bool) -> Vec<Node<'t>> {
    let (mut all, mut first_piece) = (Vec::new(), 0);
    while let Some(token) = tokens.next() {
        let start = tokens.start;
        let (kind, head, parts) = match token {
            Token::Close if depth > 0 => break,
            Token::Comma | Token::Close => {
                join_pieces(&mut all, first_piece, has_fields);
                first_piece = all.len();
                continue;
            }
            Token::Open { head, kind, has_fields } if depth < DEEPEST => {
                let parts = items(tokens, depth + 1, has_fields);
                // Such as `IndexSet {1, 2}`, which has a name but no fields.
                let is_set = has_fields && parts.iter().all(|part| part.field.is_none());
                (if is_set { NodeKind::Set } else { kind }, head, parts)
            }
            _ => (NodeKind::Leaf, &tokens.text[start..tokens.end], Vec::new()),
        };
        all.push(Node { span: start..tokens.end, kind, head, field: None, parts });
    }
    join_pieces(&mut all, first_piece, has_fields);
    all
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
        let pieces = items.drain(first..).collect_vec();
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
