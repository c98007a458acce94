//! Matches a snapshot's actions with today's: by name, or else by behaviour.

use crate::collections::CollectVec;
use crate::model::{Label, Machine, Model, Symbol, Vocabulary, Word};

/// Maps a snapshot's actions to today's, across renames and removals.
pub(super) struct Translation<'a> {
    old: &'a Model,
    new: Vocabulary,
    /// For each of the snapshot's actions, today's.
    symbols: Vec<Option<Symbol>>,
    max_len: usize,
}

impl<'a> Translation<'a> {
    pub fn new(
        old: &'a Model,
        checks: &[Word],
        current: &Machine,
        new: &Vocabulary,
        max_len: usize,
    ) -> Self {
        let symbols = old.vocabulary.actions().iter().map(|name| new.symbol(name)).collect_vec();
        let mut this = Self { old, new: new.clone(), symbols, max_len };
        // An action that is only seen to fail looks like many others, so those are matched last.
        while this.match_one(checks, current, true) || this.match_one(checks, current, false) {}
        this
    }

    /// Pairs a lost action with a new one that `current` answers alike wherever it can be checked.
    fn match_one(&mut self, checks: &[Word], current: &Machine, must_succeed: bool) -> bool {
        let lost: Vec<Symbol> =
            self.old.machine.symbols().filter(|&symbol| self.is_removed(symbol)).collect_vec();
        for (old, new) in
            lost.into_iter().flat_map(|old| current.symbols().map(move |new| (old, new)))
        {
            if self.symbols.contains(&Some(new)) {
                continue;
            }
            self.symbols[old.index()] = Some(new);
            let is_whole = |word: &&Word| {
                word.contains(&old) && !word.iter().any(|&symbol| self.is_removed(symbol))
            };
            let succeeds = |word: &Word| {
                word.last() == Some(&old)
                    && self.old.machine.predict(word).last().is_some_and(|label| label.is_ok())
            };
            let mut uses = checks.iter().filter(is_whole);
            if uses.clone().any(|word| !must_succeed || succeeds(word))
                && !uses.any(|word| self.disagrees(word, current))
            {
                return true;
            }
            self.symbols[old.index()] = None;
        }
        false
    }

    pub fn is_removed(&self, symbol: Symbol) -> bool {
        self.symbols[symbol.index()].is_none()
    }

    pub fn name(&self, symbol: Symbol) -> String {
        self.symbols[symbol.index()]
            .map_or(self.old.vocabulary.name(symbol), |new| self.new.name(new))
            .to_owned()
    }

    /// As much of a check as can be run today and still be compared.
    pub fn runnable(&self, word: &[Symbol]) -> Option<Word> {
        let new: Word = word
            .iter()
            .map_while(|symbol| self.symbols[symbol.index()])
            .take(self.max_len)
            .collect_vec();
        (new.len() == word.len() || self.old.machine.form().answers_prefixes()).then_some(new)
    }

    pub fn disagrees(&self, word: &[Symbol], current: &Machine) -> bool {
        let Some(new) = self.runnable(word) else { return false };
        let mut pairs = self.old.machine.predict(word).into_iter().zip(current.predict(&new));
        pairs.any(|(was, now)| !self.agrees(was, now))
    }

    pub fn agrees(&self, was: Label, now: Label) -> bool {
        self.old.vocabulary.reply(was) == self.new.reply(now)
    }

    /// Each of the snapshot's actions that still exists, with today's.
    pub fn shared(&self) -> impl Iterator<Item = (Symbol, Symbol)> {
        self.old.machine.symbols().filter_map(|old| Some((old, self.symbols[old.index()]?)))
    }

    pub fn added(&self) -> Vec<String> {
        let unmatched = Symbol::all(self.new.actions().len())
            .filter(|&symbol| !self.symbols.contains(&Some(symbol)));
        self.new.names(&unmatched.collect_vec())
    }

    pub fn renamed(&self) -> Vec<(String, String)> {
        let names = self
            .old
            .machine
            .symbols()
            .map(|symbol| (self.old.vocabulary.name(symbol).to_owned(), self.name(symbol)));
        names.filter(|(old, new)| old != new).collect_vec()
    }
}
