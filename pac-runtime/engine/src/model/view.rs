//! A view of a system's inside, read from its `Debug` text.

use super::tokens::{Token, quoted_length, tokens};
use crate::text::stable_hash;

/// What lies deeper is counted with what lies at this depth, so that a linked list has few fields.
const MOST_DEPTH: usize = 8;
/// A string outside any collection is also known by one of this many hashes, as it may name a state.
const STRING_CLASSES: u64 = 16;

/// A place in the text. The elements of a collection share theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Field(pub u64);

impl Field {
    fn then(self, part: u64) -> Self {
        Self((self.0.rotate_left(17) ^ part).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    /// Numbers, sizes, and how often each variant occurs. Sorted.
    pub numbers: Vec<(Field, i32)>,
    /// For the collections, a bit for each number or length that occurs, modulo 64. Sorted.
    pub members: Vec<(Field, u64)>,
}

#[derive(Clone, Copy, Default)]
struct Brackets {
    field: Field,
    /// Where the value that is being read belongs.
    item: Field,
    items: i32,
    is_collection: bool,
    is_in_collection: bool,
}

impl View {
    pub fn parse(text: &str) -> Self {
        let (all, mut view) = (tokens(text), Self::default());
        let (mut outer, mut here) = (Vec::<Brackets>::new(), Brackets::default());
        let mut at = 0;
        while at < all.len() {
            let (token, previous) = (all[at], if at > 0 { all[at - 1] } else { Token::Comma });
            at += 1;
            if matches!(previous, Token::Open(_) | Token::Comma) && !matches!(token, Token::Close) {
                here.items += 1;
                if here.is_collection {
                    view.numbers.push((here.field, 1));
                }
                here.item = here.field.then(if here.is_collection { 0 } else { here.items as u64 });
            }
            match token {
                Token::Open(bracket) => {
                    let is_collection =
                        bracket == b'[' || (bracket == b'{' && !matches!(previous, Token::Word(_)));
                    outer.push(here);
                    here = Brackets {
                        field: if outer.len() > MOST_DEPTH { here.field } else { here.item },
                        is_collection,
                        is_in_collection: is_collection || here.is_in_collection,
                        ..Brackets::default()
                    };
                }
                Token::Close => here = outer.pop().unwrap_or(here),
                Token::Colon => here.item = here.item.then(0),
                Token::Comma => {}
                Token::Word(_) if !here.is_collection && all.get(at) == Some(&Token::Colon) => {}
                Token::Word(word) => view.numbers.push((here.item.then(stable_hash(word)), 1)),
                Token::Number(number) => view.note(&here, number),
                Token::Quoted(text) => {
                    view.note(&here, quoted_length(text));
                    if !here.is_in_collection {
                        view.numbers.push((here.item.then(stable_hash(text) % STRING_CLASSES), 1));
                    }
                }
            }
        }
        merge(&mut view.numbers, i32::saturating_add);
        merge(&mut view.members, |a, b| a | b);
        view
    }

    fn note(&mut self, here: &Brackets, number: i32) {
        if here.is_in_collection {
            self.members.push((here.item, bit(number)));
        } else {
            self.numbers.push((here.item, number));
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
}
