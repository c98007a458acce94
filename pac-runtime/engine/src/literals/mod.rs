//! The strings, bytes, characters and numbers that are written in the code under test. Chance would never
//! draw a passphrase, a command's name or a limit of 86,400.

mod lexer;
mod sources;

pub use sources::SourceFiles;

use crate::collections::Order;
use crate::random::Random;
use lexer::Literal;
use std::cell::LazyCell;
use std::rc::Rc;

/// A longer text is a message or a table.
const LONGEST_TEXT: usize = 80;

/// The literals of one sort. Those that are near the type under test are likelier to matter.
#[derive(Debug)]
pub struct Ranked<T> {
    near: Vec<T>,
    others: Vec<T>,
}

impl<T> Default for Ranked<T> {
    fn default() -> Self {
        Self { near: Vec::new(), others: Vec::new() }
    }
}

impl<T: Ord> Ranked<T> {
    pub fn pick(&self, random: &mut Random) -> Option<&T> {
        let is_near = self.others.is_empty() || !self.near.is_empty() && random.one_in(2);
        random.pick(if is_near { &self.near } else { &self.others })
    }

    /// The near ones first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.near.iter().chain(&self.others)
    }

    fn is_empty(&self) -> bool {
        self.near.is_empty() && self.others.is_empty()
    }

    fn add(&mut self, value: T, is_near: bool) {
        if is_near { &mut self.near } else { &mut self.others }.push(value);
    }

    /// Sorts the literals, and keeps each once. One that is in both lists stays near.
    fn deduplicate(&mut self) {
        for list in [&mut self.near, &mut self.others] {
            list.order();
            list.dedup();
        }
        self.others.retain(|it| self.near.binary_search(it).is_err());
    }
}

/// The literals that a test may draw as arguments.
#[derive(Debug, Default)]
pub struct Literals {
    /// Characters and bytes are among them too.
    pub numbers: Ranked<i128>,
    /// Each is the bits of an `f64`.
    pub reals: Ranked<u64>,
    /// Strings and characters in UTF-8, and byte strings and bytes as they are.
    pub texts: Ranked<Vec<u8>>,
}

/// Literals that are read when they are first drawn. A replay needs none, nor do the walks that find most bugs.
pub type LazyLiterals = LazyCell<Rc<Literals>, Box<dyn FnOnce() -> Rc<Literals>>>;

impl Literals {
    /// Outside a sandbox, a text that may name a file or a server is left out, since the code may go there.
    pub fn read_lazily(files: SourceFiles, is_sandboxed: bool) -> LazyLiterals {
        LazyCell::new(Box::new(move || {
            let sources = files.read();
            let sources = sources.iter().map(|(text, is_near)| (text.as_str(), *is_near));
            Rc::new(Self::of(sources, is_sandboxed))
        }))
    }

    /// Each source comes with whether it is near the type under test.
    pub fn of<'s>(sources: impl IntoIterator<Item = (&'s str, bool)>, is_sandboxed: bool) -> Self {
        let mut all = Self::default();
        for (source, is_near) in sources {
            for literal in lexer::literals(source) {
                match literal {
                    Literal::Integer(number) => all.numbers.add(number, is_near),
                    Literal::Real(real) => all.reals.add(real.to_bits(), is_near),
                    Literal::Text(text) if text.is_empty() || text.len() > LONGEST_TEXT => {}
                    Literal::Text(text) if !is_sandboxed && may_name_a_place(&text) => {}
                    Literal::Text(text) => all.texts.add(text, is_near),
                    Literal::Letter(code, text) => {
                        all.numbers.add(code.into(), is_near);
                        all.texts.add(text, is_near);
                    }
                }
            }
        }
        all.numbers.deduplicate();
        all.reals.deduplicate();
        all.texts.deduplicate();
        all
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.reals.is_empty() && self.texts.is_empty()
    }
}

/// A path, a file's name, a host or an address has one of these marks beside a letter or a digit.
fn may_name_a_place(text: &[u8]) -> bool {
    let is_joined =
        |it: &[u8]| it[0] != b' ' && b".:".contains(&it[1]) && it[2].is_ascii_alphanumeric();
    let is_path = text.len() > 1 && text.iter().any(|it| b"/\\".contains(it));
    let is_hidden_file = text.len() > 1 && b".~".contains(&text[0]);
    is_path || is_hidden_file || text == b"localhost" || text.windows(3).any(is_joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(source: &str, is_sandboxed: bool) -> Vec<String> {
        let literals = Literals::of([(source, true)], is_sandboxed);
        literals.texts.iter().map(|it| String::from_utf8_lossy(it).into_owned()).collect()
    }

    #[test]
    fn only_a_sandboxed_test_draws_what_may_name_a_file_or_a_server() {
        let source = r#"["/etc/app", "app.db", "https://a.example", "db:5432", "..", ".git", "open now", '/']"#;
        assert_eq!(texts(source, false), ["/", "open now"]);
        assert_eq!(texts(source, true).len(), 8);
    }

    #[test]
    fn the_literals_near_the_type_come_first_and_once() {
        let literals = Literals::of([("1 + 7 + 7", false), ("9 + 1", true)], false);
        assert_eq!(Vec::from_iter(literals.numbers.iter().copied()), [1, 9, 7]);
    }
}
