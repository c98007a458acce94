//! The edge where users' text becomes integers, and back.

use super::{Label, Reply, Symbol, Word};
use crate::collections::CollectVec;
use rustc_hash::FxHashMap;

/// Numbers strings in order of first sight.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Interner {
    texts: Vec<String>,
    numbers: FxHashMap<String, u32>,
}

impl Interner {
    pub fn intern(&mut self, text: &str) -> u32 {
        self.find(text).unwrap_or_else(|| {
            let number = self.texts.len() as u32;
            self.texts.push(text.to_owned());
            self.numbers.insert(text.to_owned(), number);
            number
        })
    }

    pub fn find(&self, text: &str) -> Option<u32> {
        self.numbers.get(text).copied()
    }

    pub fn texts(&self) -> &[String] {
        &self.texts
    }
}

/// The names of a system's actions, and the outputs seen so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vocabulary {
    actions: Interner,
    /// Actions with drawn arguments, which are in no model. Their symbols follow the others.
    drawn: Interner,
    outputs: Interner,
}

impl Vocabulary {
    pub fn with_actions<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let mut vocabulary = Self::default();
        for name in names {
            vocabulary.add_action(name.as_ref());
        }
        vocabulary
    }

    pub fn add_action(&mut self, name: &str) -> Symbol {
        Symbol(self.actions.intern(name))
    }

    /// The symbol of a drawn action. One that is among the [`actions`](Self::actions) has its symbol there.
    pub fn add_drawn(&mut self, name: &str) -> Symbol {
        self.symbol(name)
            .unwrap_or_else(|| Symbol::new(self.actions().len() + self.drawn.intern(name) as usize))
    }

    /// The symbol of any action that has one, drawn or not.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        let drawn = || Some(Symbol::new(self.actions().len() + self.drawn.find(name)? as usize));
        self.symbol(name).or_else(drawn)
    }

    pub fn is_drawn(&self, symbol: Symbol) -> bool {
        symbol.index() >= self.actions().len()
    }

    pub fn actions(&self) -> &[String] {
        self.actions.texts()
    }

    pub fn outputs(&self) -> &[String] {
        self.outputs.texts()
    }

    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.actions.find(name).map(Symbol)
    }

    pub fn name(&self, symbol: Symbol) -> &str {
        match symbol.index().checked_sub(self.actions().len()) {
            Some(nth) => &self.drawn.texts()[nth],
            None => &self.actions()[symbol.index()],
        }
    }

    pub fn names(&self, word: &[Symbol]) -> Vec<String> {
        word.iter().map(|&symbol| self.name(symbol).to_owned()).collect_vec()
    }

    /// The word with these names, or the first name that is no action.
    pub fn word<'a, S: AsRef<str>>(&self, names: &'a [S]) -> Result<Word, &'a str> {
        names.iter().map(|name| self.symbol(name.as_ref()).ok_or(name.as_ref())).collect()
    }

    pub fn label(&mut self, reply: &Reply) -> Label {
        let output = reply.output().map_or(0, |text| self.outputs.intern(text) + 1);
        Label::new(reply.outcome(), reply.ends(), output)
    }

    /// `None` for [`Label::UNKNOWN`].
    pub fn reply(&self, label: Label) -> Option<Reply> {
        label.reply(self.outputs())
    }
}
