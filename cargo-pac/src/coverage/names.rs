//! The name that a function has in the source, from the symbol that it has in a binary.

use std::fmt;

/// A function's path, without generic arguments. A closure has the name of the function that holds it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionName {
    /// For a method, the path of its type. That is `_` for a type parameter.
    pub owner: Vec<String>,
    /// The rest of its path. For a method, this starts with the method's own name.
    pub path: Vec<String>,
}

impl FunctionName {
    /// The name, and whether it is that of a closure or an `async` block in the function.
    pub fn of(symbol: &str) -> (Self, bool) {
        // The symbol of a private function may come after its file's name.
        let symbol = symbol.rsplit([';', ':']).next().unwrap_or(symbol);
        let name = format!("{:#}", rustc_demangle::demangle(symbol));
        (Self::parse(&name), name.ends_with('}'))
    }

    /// `name` is like `<a::Slab<T> as b::Trait>::get::{closure#0}`, or like `a::parse::<u8>`.
    fn parse(name: &str) -> Self {
        let (mut parts, mut depth) = ([String::new(), String::new()], 0_usize);
        let mut is_in_owner = name.starts_with('<');
        for letter in name.replace("->", "").chars() {
            match letter {
                '<' => depth += 1,
                '>' => depth = depth.saturating_sub(1),
                _ if depth == usize::from(is_in_owner) => {
                    parts[usize::from(!is_in_owner)].push(letter)
                }
                _ => {}
            }
            is_in_owner &= depth > 0;
        }
        let segments = |path: &str| {
            path.split("::")
                .filter(|it| !it.is_empty() && !it.starts_with('{'))
                .map(str::to_owned)
                .collect()
        };
        let owner = parts[0].split(" as ").next().unwrap_or_default();
        Self {
            owner: segments(owner.rsplit(['&', ' ']).next().unwrap_or_default()),
            path: segments(&parts[1]),
        }
    }

    /// The name of its type, and its own; or `None` if it is no method and is in none.
    pub fn as_method(&self) -> Option<(&str, &str)> {
        Some((self.owner.last()?, self.path.first()?))
    }
}

impl fmt::Display for FunctionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_method() {
            Some(("_", name)) => f.write_str(name),
            Some((owner, name)) => write!(f, "{owner}::{name}"),
            None => f.write_str(self.path.last().map_or("", String::as_str)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_named_as_its_source_names_it() {
        let names = [
            ("<slab::Slab<u16>>::insert", "Slab::insert"),
            (
                "<&mut a::B<fn() -> u8, (u8, a::C)> as core::iter::IntoIterator>::into_iter::{closure#0}",
                "B::into_iter",
            ),
            ("<_ as a::Ext>::total::<a::B>", "total"),
            ("a::text::parse::<<a::B as a::T>::Item>::{closure#1}", "parse"),
        ];
        for (demangled, name) in names {
            assert_eq!(FunctionName::parse(demangled).to_string(), name);
        }
        assert_eq!(FunctionName::of("_RNvMCs1a_4slabNtB2_4Slab3len").0.to_string(), "Slab::len");
    }
}
