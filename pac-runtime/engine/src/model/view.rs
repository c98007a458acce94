//! A view of a system's inside, reduced from its `Debug` text to numbers that guards can test.

use crate::debug_text::{Atom, NodeKind, Token, Tokens, atoms, quoted_length};
use crate::text::stable_hash;

/// What lies deeper is counted with what lies at this depth, so that a linked list has few fields.
const MOST_DEPTH: usize = 8;
/// A string outside any collection is also known by one of this many hashes, as it may name a state.
const STRING_CLASSES: u64 = 16;

/// A place in a view, as a hash of the path to it. The elements of a collection share one field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field(pub u64);

impl Field {
    #[inline(always)]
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

/// A pair of brackets that is being read.
#[derive(Clone, Copy, Default)]
struct Brackets {
    field: Field,
    /// How many items have begun, and how many pieces the latest has, such as a key and its value.
    items: u64,
    pieces: u64,
    is_collection: bool,
    is_in_collection: bool,
}

impl View {
    /// Reads the tokens of a `Debug` text as they come. Building their tree would double its time.
    pub fn parse(text: &str) -> Self {
        let (mut tokens, mut view) = (Tokens::new(text), Self::default());
        let (mut outer, mut here) = (Vec::<Brackets>::new(), Brackets::default());
        while let Some(token) = tokens.next() {
            match token {
                Token::Comma => here.pieces = 0,
                Token::Close => here = outer.pop().unwrap_or(here),
                Token::Leaf(leaf) => {
                    let field = view.next_piece(&mut here);
                    if here.is_collection || !tokens.is_before_colon() {
                        atoms(leaf, |atom| view.add(atom, field, here.is_in_collection));
                    }
                }
                Token::Open { head, kind, .. } => {
                    let field = view.next_piece(&mut here);
                    if !head.is_empty() {
                        view.add(Atom::Word(head), field, here.is_in_collection);
                    }
                    // A hand-written `Debug` may give a struct as `Name{a: 1}`.
                    let is_collection =
                        kind == NodeKind::List || (kind == NodeKind::Set && head.is_empty());
                    outer.push(here);
                    here = Brackets {
                        field: if outer.len() > MOST_DEPTH { here.field } else { field },
                        is_collection,
                        is_in_collection: is_collection || here.is_in_collection,
                        ..Brackets::default()
                    };
                }
            }
        }
        merge(&mut view.numbers, i32::saturating_add);
        merge(&mut view.members, |a, b| a | b);
        view
    }

    /// The field of the next piece within `here`. A collection's own field counts its items.
    #[inline(always)]
    fn next_piece(&mut self, here: &mut Brackets) -> Field {
        if here.pieces == 0 {
            here.items += 1;
            if here.is_collection {
                self.numbers.push((here.field, 1));
            }
        }
        here.pieces += 1;
        here.field.then(if here.is_collection { 0 } else { here.items }).then(here.pieces)
    }

    #[inline(always)]
    fn add(&mut self, atom: Atom, field: Field, is_in_collection: bool) {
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
        assert_eq!(nested(20), nested(2_000));
    }

    #[test]
    fn a_field_after_a_long_linked_list_keeps_its_place() {
        let list =
            |len| format!("S {{ list: {}Nil{}, cap: 777 }}", "Link(".repeat(len), ")".repeat(len));
        let cap = |len| View::parse(&list(len)).numbers.into_iter().find(|it| it.1 == 777);
        assert!(cap(1).is_some() && cap(1) == cap(100));
    }
}
