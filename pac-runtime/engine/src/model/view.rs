//! A view of a system's inside, reduced from its `Debug` text to numbers that guards can test.

use crate::debug_text::{Atom, Node, NodeKind, atoms, quoted_length};
use crate::text::stable_hash;

/// What lies deeper is counted with what lies at this depth, so that a linked list has few fields.
const MOST_DEPTH: usize = 8;
/// A linked list of up to this length leaves the fields after it in their places.
const DEEPEST_PARSED: usize = 256;
/// A string outside any collection is also known by one of this many hashes, as it may name a state.
const STRING_CLASSES: u64 = 16;

/// A place in a view, as a hash of the path to it. The elements of a collection share one field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field(pub u64);

impl Field {
    fn then(self, part: u64) -> Self {
        Self((self.0.rotate_left(17) ^ part).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}

/// What a driver showed of its system at one moment, as numbers by field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// Numbers, sizes, and how often each variant occurs. Sorted.
    pub numbers: Vec<(Field, i32)>,
    /// For the collections, a bit for each number or length that occurs, modulo 64. Sorted.
    pub members: Vec<(Field, u64)>,
}

/// Where in the view a node stands.
#[derive(Clone, Copy)]
struct Position {
    field: Field,
    /// The field of the brackets around it.
    parent: Field,
    depth: usize,
    is_in_collection: bool,
}

impl View {
    pub fn parse(text: &str) -> Self {
        let (mut view, parent) = (Self::default(), Field::default());
        let root = Position { field: parent.then(1), parent, depth: 0, is_in_collection: false };
        view.add(&Node::parse_to_depth(text, DEEPEST_PARSED), root);
        merge(&mut view.numbers, i32::saturating_add);
        merge(&mut view.members, |a, b| a | b);
        view
    }

    fn add(&mut self, node: &Node, at: Position) {
        let is_collection = match node.kind {
            NodeKind::Leaf => return atoms(node.head, &mut |atom| self.add_atom(atom, at)),
            NodeKind::Record => false,
            NodeKind::List => true,
            // A hand-written `Debug` may give a struct as `Name{a: 1}`.
            NodeKind::Set => node.head.is_empty(),
        };
        if !node.head.is_empty() {
            self.add_atom(Atom::Word(node.head), at);
        }
        let (parent, parts) =
            (if at.depth < MOST_DEPTH { at.field } else { at.parent }, &node.parts[..]);
        if is_collection && !parts.is_empty() {
            self.numbers.push((parent, parts.len() as i32));
        }
        let (depth, is_in_collection) = (at.depth + 1, at.is_in_collection || is_collection);
        for (part, nth) in parts.iter().zip(1..) {
            let field = parent.then(if is_collection { 0 } else { nth });
            self.add(part, Position { field, parent, depth, is_in_collection });
        }
    }

    fn add_atom(&mut self, atom: Atom, Position { field, is_in_collection, .. }: Position) {
        match atom {
            Atom::Word(word) => self.numbers.push((field.then(stable_hash(word)), 1)),
            Atom::Number(number) if is_in_collection => self.members.push((field, bit(number))),
            Atom::Number(number) => self.numbers.push((field, number)),
            Atom::Quoted(text) if is_in_collection => {
                self.members.push((field, bit(quoted_length(text))))
            }
            Atom::Quoted(text) => {
                let class = field.then(stable_hash(text) % STRING_CLASSES);
                self.numbers.extend([(field, quoted_length(text)), (class, 1)]);
            }
        }
    }

    /// 0 if the view has no such field.
    pub fn number(&self, field: Field) -> i32 {
        find(&self.numbers, field)
    }

    pub fn holds(&self, field: Field, number: i32) -> bool {
        find(&self.members, field) & bit(number) != 0
    }
}

fn bit(number: i32) -> u64 {
    1 << number.rem_euclid(64)
}

fn find<T: Copy + Default>(sorted: &[(Field, T)], field: Field) -> T {
    sorted.binary_search_by_key(&field, |entry| entry.0).map_or(T::default(), |at| sorted[at].1)
}

/// Leaves one entry for each field, in order. There are few fields, and often many entries.
fn merge<T: Copy>(entries: &mut Vec<(Field, T)>, join: fn(T, T) -> T) {
    let mut merged: Vec<(Field, T)> = Vec::new();
    for &(field, value) in &*entries {
        match merged.binary_search_by_key(&field.0, |(known, _)| known.0) {
            Ok(at) => merged[at].1 = join(merged[at].1, value),
            Err(at) => merged.insert(at, (field, value)),
        }
    }
    *entries = merged;
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers that differ, as pairs.
    fn changes(before: &str, after: &str) -> Vec<(i32, i32)> {
        let (before, after) = (View::parse(before), View::parse(after));
        let mut pairs: Vec<_> =
            after.numbers.iter().map(|&(field, now)| (before.number(field), now)).collect();
        pairs.retain(|(was, now)| was != now);
        pairs.sort_unstable();
        pairs
    }

    #[test]
    fn fields_sizes_and_variants_are_numbers() {
        assert_eq!(changes("S { len: 2, cap: 4 }", "S { len: 3, cap: 4 }"), [(2, 3)]);
        assert_eq!(changes("([], 7)", "([5, 5, 6], 7)"), [(0, 3)]);
        assert_eq!(changes("[Some(1), None]", "[Some(1), Some(2)]"), [(1, 2)]);
        assert_eq!(changes("Open", "Closed"), [(0, 1)]);
    }

    #[test]
    fn a_maps_keys_are_apart_from_its_values() {
        let view = View::parse("{1: 7, 2: 7}");
        let holders = |number| view.members.iter().filter(|m| view.holds(m.0, number)).count();
        assert_eq!((view.members.len(), holders(2), holders(7), holders(3)), (2, 1, 1, 0));
    }

    #[test]
    fn deep_nesting_adds_no_fields() {
        let nested = |depth| View::parse(&"Cons(1, ".repeat(depth)).numbers.len();
        assert_eq!([nested(20), nested(300)], [nested(200), nested(2_000)]);
    }

    #[test]
    fn a_field_after_a_long_linked_list_keeps_its_place() {
        let list =
            |len| format!("S {{ list: {}Nil{}, cap: 777 }}", "Link(".repeat(len), ")".repeat(len));
        let cap = |len| View::parse(&list(len)).numbers.into_iter().find(|it| it.1 == 777);
        assert!(cap(1).is_some() && cap(1) == cap(100));
    }
}
