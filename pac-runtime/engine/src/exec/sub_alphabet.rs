//! A smaller system, seen within the real one: some of its actions, and the reply classes of its replies.

use super::{Executor, Stop};
use crate::collections::CollectVec;
use crate::model::{Label, ReplyClasses, Symbol, Tree, Word};
use crate::system::Wants;

/// A few of the system's actions, which a learner sees as if they were all.
pub(super) struct SubAlphabet {
    /// The real action for each of the smaller system's.
    symbols: Word,
    /// The real steps that come before each of its sequences.
    start: Word,
    /// The tree that is not in use: the real one, except while executing.
    other: Tree,
}

impl SubAlphabet {
    pub(super) fn action_count(&self) -> usize {
        self.symbols.len()
    }
}

impl Executor<'_> {
    /// Decides, from what has been seen, which outputs are only data.
    pub fn settle_reply_classes(&mut self) {
        self.reply_classes = ReplyClasses::new(&self.tree, &self.vocabulary, &self.kinds);
    }

    /// Does `work` on a system that has only these actions, numbered from 0, and a tree of its own.
    /// It begins where `start` leaves off, which must not end the sequence. A fault is still given
    /// in the real system's actions.
    pub fn narrowed<T>(
        &mut self,
        start: &[Symbol],
        symbols: &[Symbol],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let empty = Tree::new(self.form());
        let other = std::mem::replace(&mut self.tree, empty);
        self.sub_alphabet =
            Some(SubAlphabet { symbols: symbols.to_vec(), start: start.to_vec(), other });
        let result = work(self);
        if let Some(sub_alphabet) = self.sub_alphabet.take() {
            self.tree = sub_alphabet.other;
        }
        result
    }

    /// The real system's action for one of the sub-alphabet's. Without a sub-alphabet, it is `symbol`.
    pub fn real(&self, symbol: Symbol) -> Symbol {
        self.sub_alphabet
            .as_ref()
            .map_or(symbol, |sub_alphabet| sub_alphabet.symbols[symbol.index()])
    }

    fn swap_trees(&mut self) {
        if let Some(sub_alphabet) = &mut self.sub_alphabet {
            std::mem::swap(&mut self.tree, &mut sub_alphabet.other);
        }
    }

    pub(super) fn execute_through_sub_alphabet(
        &mut self,
        words: &[Word],
    ) -> Result<Vec<Vec<Label>>, Stop> {
        let start = self
            .sub_alphabet
            .as_ref()
            .map_or(Word::new(), |sub_alphabet| sub_alphabet.start.clone());
        let real = |word: &Word| {
            start.iter().copied().chain(word.iter().map(|&it| self.real(it))).collect_vec()
        };
        let real: Vec<Word> = words.iter().map(real).collect_vec();
        self.swap_trees();
        let cases = self.run(&real, Wants::REPLIES);
        self.swap_trees();
        let mut answers = Vec::with_capacity(words.len());
        for (word, mut case) in words.iter().zip(cases?) {
            // The empty sequence may have a verdict too.
            let replied =
                if case.word.is_empty() { &[Symbol(0)] } else { self.form().replied(&case.word) };
            self.take_reply_classes(replied, &mut case.answer);
            if self.form().answers_prefixes() {
                case.answer.drain(..start.len().min(case.answer.len()));
            }
            // The real tree has taken these answers, so they can't conflict.
            let _ = self.tree.insert(word, &case.answer);
            answers.push(case.answer);
        }
        Ok(answers)
    }

    pub(super) fn take_reply_classes(&mut self, word: &[Symbol], labels: &mut [Label]) {
        if !self.vocabulary.outputs().is_empty() {
            for (label, &symbol) in labels.iter_mut().zip(word) {
                *label = self.reply_classes.of(&self.vocabulary, symbol, *label);
            }
        }
    }
}
