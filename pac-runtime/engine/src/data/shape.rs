//! Describes an action type as a `Shape`, and one of its values as a `Datum`.

use super::{Numbers, Reals, Unit};
use crate::collections::CollectVec;

fn names_a_size(name: &str) -> bool {
    const WORDS: [&str; 11] = [
        "reserve", "capacity", "cap", "size", "resize", "len", "length", "alloc", "allocate",
        "grow", "repeat",
    ];
    // A closure's answer is drawn by its shape on every call, and a tuple's pieces have no names.
    if name.len() < "cap".len() {
        return false;
    }
    let spaced =
        |letter: char| [letter.is_uppercase().then_some(' '), Some(letter.to_ascii_lowercase())];
    let words: String = name.chars().flat_map(spaced).flatten().collect();
    words.split(|letter: char| !letter.is_alphabetic()).any(|word| WORDS.contains(&word))
}

/// The values that an action type, or one of its fields, may have. The engine draws, names and
/// shrinks values by their shape, and never sees the Rust type.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A fixed list of values, by their `Debug` text.
    Listed(Vec<String>),
    Number(Numbers),
    Real(Reals),
    /// A vector, an array or a string.
    List {
        item: Box<Shape>,
        len: Numbers,
        style: ListStyle,
        /// The values that are likeliest to be accepted.
        examples: Vec<Datum>,
    },
    /// An enum; or, with one variant, a struct, a tuple or a range.
    Choice(Vec<Variant>),
}

/// How a [`Shape::List`] is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListStyle {
    Brackets,
    Text,
    /// As its one item. It stands for a field that is drawn whole, though its values could be listed.
    Single,
}

/// One variant of a [`Shape::Choice`].
#[derive(Clone, Debug)]
pub struct Variant {
    /// Its `Debug` text before, between and after the fields.
    pub pieces: &'static [&'static str],
    pub fields: Vec<Shape>,
    /// The fields are the ends of a range, and the first is never the greater.
    pub is_ordered: bool,
}

impl Variant {
    /// An integer is taken for a size if its variant or its field is named like one.
    pub fn new(pieces: &'static [&'static str], mut fields: Vec<Shape>) -> Self {
        let variant = pieces[0].split(['(', ' ']).next().unwrap_or_default();
        for (field, piece) in fields.iter_mut().zip(pieces) {
            if let Shape::Number(numbers @ Numbers { unit: Unit::Integer, .. }) = field
                && (names_a_size(variant) || names_a_size(piece))
            {
                numbers.unit = Unit::Size;
            }
        }
        Self { pieces, fields, is_ordered: false }
    }

    /// The value of this variant, which is number `index`, with a range's ends put in order.
    pub(super) fn datum(&self, index: usize, mut fields: Vec<Datum>) -> Datum {
        if self.is_ordered && fields[0].is_above(&fields[1]) {
            fields.swap(0, 1);
        }
        Datum::Variant(index, fields)
    }
}

/// One value of an action type, or of a field. It has a meaning only beside its [`Shape`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Datum {
    Listed(usize),
    Number(i128),
    /// The bits of an `f64`, so that a NaN equals itself.
    Real(u64),
    List(Vec<Datum>),
    Variant(usize, Vec<Datum>),
}

/// A sequence of actions with their arguments.
pub type Walk = Vec<Datum>;

impl Datum {
    pub fn real(value: f64) -> Self {
        Self::Real(value.to_bits())
    }

    /// The items of the list that stands for `text`.
    pub(crate) fn letters(text: &str) -> Vec<Self> {
        text.chars().map(|letter| Self::Number(letter as i128)).collect_vec()
    }

    /// Which of the listed values, or which variant.
    pub fn index(&self) -> usize {
        match self {
            Self::Listed(index) | Self::Variant(index, _) => *index,
            _ => 0,
        }
    }

    pub fn as_number(&self) -> i128 {
        if let Self::Number(number) = self { *number } else { 0 }
    }

    pub fn as_real(&self) -> f64 {
        if let Self::Real(bits) = self { f64::from_bits(*bits) } else { 0.0 }
    }

    pub fn as_char(&self) -> char {
        char::from_u32(self.as_number() as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
    }

    /// Items or fields.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::List(parts) | Self::Variant(_, parts) => parts,
            _ => &[],
        }
    }

    pub fn parts_mut(&mut self) -> &mut [Self] {
        match self {
            Self::List(parts) | Self::Variant(_, parts) => parts,
            _ => &mut [],
        }
    }

    /// With `new` wherever `old` is in it.
    pub fn replacing(&self, old: &Self, new: &Self) -> Self {
        if self == old {
            return new.clone();
        }
        let mut changed = self.clone();
        changed.parts_mut().iter_mut().for_each(|part| *part = part.replacing(old, new));
        changed
    }

    /// What thresholds are usually set on: a number itself, or a length.
    pub fn magnitude(&self) -> f64 {
        match self {
            Self::Listed(_) => 0.0,
            Self::Number(number) => *number as f64,
            Self::Real(_) => self.as_real(),
            Self::List(items) => items.len() as f64,
            Self::Variant(_, ends) => match &ends[..] {
                [start, end] => end.magnitude() - start.magnitude(),
                _ => 0.0,
            },
        }
    }

    fn is_above(&self, other: &Self) -> bool {
        match self {
            Self::Real(_) => self.as_real() > other.as_real(),
            _ => self > other,
        }
    }
}

impl Shape {
    pub fn list(item: Self, len: Numbers, style: ListStyle) -> Self {
        Self::List { item: Box::new(item), len, style, examples: Vec::new() }
    }

    /// Whether it is a `String` or a `Vec<u8>` that nothing narrows.
    pub(super) fn holds_bytes_or_text(&self) -> bool {
        let Self::List { item, len, .. } = self else { return false };
        let is_any = |it: &Numbers| {
            !it.is_asked && (it.unit == Unit::Letter || (it.low, it.high) == (0, 255))
        };
        !len.is_asked
            && len.low < len.high
            && matches!(&**item, Self::Number(numbers) if is_any(numbers))
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::List { style: ListStyle::Text, .. })
    }

    /// The shape of `datum.parts()[at]`.
    pub fn of_part(&self, datum: &Datum, at: usize) -> &Self {
        match self {
            Self::List { item, .. } => item,
            Self::Choice(variants) => &variants[datum.index()].fields[at],
            _ => self,
        }
    }

    /// Whether the driver may be given it.
    pub fn admits(&self, datum: &Datum) -> bool {
        let is_admitted = match (self, datum) {
            (Self::Listed(names), Datum::Listed(index)) => *index < names.len(),
            (Self::Number(numbers), Datum::Number(number)) => numbers.admits(*number),
            (Self::Real(reals), Datum::Real(_)) => reals.admits(datum.as_real()),
            (Self::List { len, .. }, Datum::List(items)) => len.admits(items.len() as i128),
            (Self::Choice(variants), Datum::Variant(index, fields)) => {
                variants.get(*index).is_some_and(|variant| {
                    variant.fields.len() == fields.len()
                        && !(variant.is_ordered && fields[0].is_above(&fields[1]))
                })
            }
            _ => false,
        };
        let mut parts = datum.parts().iter().enumerate();
        is_admitted && parts.all(|(at, part)| self.of_part(datum, at).admits(part))
    }

    /// Whether a search may make it up. A value that was copied from another argument may be far too large for a size.
    pub fn is_safe(&self, datum: &Datum) -> bool {
        let is_unsafe = |shape: &Self, part: &Datum| match shape {
            Self::Number(numbers) => !numbers.is_safe(part.as_number()),
            _ => false,
        };
        self.admits(datum) && !self.any(datum, &is_unsafe)
    }

    /// Whether `test` holds for `datum`, or for anything in it.
    fn any(&self, datum: &Datum, test: &dyn Fn(&Self, &Datum) -> bool) -> bool {
        let mut parts = datum.parts().iter().enumerate();
        test(self, datum) || parts.any(|(at, part)| self.of_part(datum, at).any(part, test))
    }

    /// Calls `visit` on `datum` and on all that is in it, the whole before its parts.
    pub fn visit(&self, datum: &Datum, visit: &mut dyn FnMut(&Self, &Datum)) {
        visit(self, datum);
        for (at, part) in datum.parts().iter().enumerate() {
            self.of_part(datum, at).visit(part, visit);
        }
    }

    /// `datum`, with each part replaced for which `change` gives another.
    pub fn map(&self, datum: &Datum, change: &dyn Fn(&Self, &Datum) -> Option<Datum>) -> Datum {
        if let Some(changed) = change(self, datum) {
            return changed;
        }
        let mut changed = datum.clone();
        for (at, part) in changed.parts_mut().iter_mut().enumerate() {
            *part = self.of_part(datum, at).map(part, change);
        }
        changed
    }

    /// Whether it holds an integer that no capacity can take, and which no `range` asked for.
    pub fn has_huge(&self, datum: &Datum) -> bool {
        self.any(datum, &|shape, part| {
            let number = part.as_number();
            matches!(shape, Self::Number(numbers) if numbers.is_extreme(number))
                && number.unsigned_abs() >= 1 << 30
        })
    }

    /// Whether it holds a number that is not modest, and which no `range` asked for.
    pub fn has_extreme(&self, datum: &Datum) -> bool {
        self.any(datum, &|shape, part| match shape {
            Self::Number(numbers) => numbers.is_extreme(part.as_number()),
            Self::Real(reals) => reals.is_extreme(part.as_real()),
            _ => false,
        })
    }

    /// Calls `narrow` on each number's shape, however deep it lies.
    pub fn narrow(&mut self, narrow: &dyn Fn(&mut Self)) {
        match self {
            Self::Listed(_) => {}
            Self::Number(_) | Self::Real(_) => narrow(self),
            Self::List { item, .. } => item.narrow(narrow),
            Self::Choice(variants) => (variants.iter_mut())
                .flat_map(|variant| &mut variant.fields)
                .for_each(|field| field.narrow(narrow)),
        }
    }
}
