//! The gist of a reply: its outcome, and the first word of its output.
//!
//! A system too large to close has no end of outputs either, so the approximate claim is about
//! gists. `Some(7)` and `Some(8)` have one; `Err(Full)` and `Err(Closed)`, as `observe` shows them, two.

use super::{Interner, Kinds, Label, NodeId, Symbol, Tree, Vocabulary};
use crate::{Outcome, Reply};
use std::collections::BTreeSet;

/// The outputs of a kind that starts them with more words than this are data, and are left out.
const MOST_WORDS: usize = 16;
/// A shorter run of letters is more likely data than a name.
const SHORTEST_WORD: usize = 3;

/// Gists are labels whose outputs are numbered apart from the vocabulary's.
#[derive(Clone, Default)]
pub struct Gists {
    words: Interner,
    /// For each output seen so far, the number of its first word; 0 for none.
    word_of_output: Vec<u32>,
    /// By action.
    is_data: Vec<bool>,
}

impl Gists {
    pub fn new(tree: &Tree, vocabulary: &Vocabulary, kinds: &Kinds) -> Self {
        let mut this = Self::default();
        let mut words = vec![BTreeSet::new(); kinds.count()];
        for node in NodeId::all(tree.node_count()).skip(1) {
            if tree.label(node).output() != 0 {
                let word = this.word(vocabulary, tree.label(node));
                words[kinds.of(tree.symbol(node)).index()].insert(word);
            }
        }
        this.is_data = Symbol::all(vocabulary.actions().len())
            .map(|symbol| words[kinds.of(symbol).index()].len() > MOST_WORDS)
            .collect();
        this
    }

    fn word(&mut self, vocabulary: &Vocabulary, label: Label) -> u32 {
        for output in &vocabulary.outputs()[self.word_of_output.len()..] {
            let first = output
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .find(|word| word.starts_with(char::is_alphabetic))
                .filter(|word| word.len() >= SHORTEST_WORD);
            self.word_of_output.push(first.map_or(0, |word| self.words.intern(word) + 1));
        }
        self.word_of_output[label.output() as usize - 1]
    }

    /// `symbol` is the action that got `label`.
    pub fn of(&mut self, vocabulary: &Vocabulary, symbol: Symbol, label: Label) -> Label {
        let Some(outcome) = label.outcome().filter(|_| label.output() != 0) else { return label };
        let word = if self.is_data[symbol.index()] { 0 } else { self.word(vocabulary, label) };
        Label::new(outcome, label.ends(), word)
    }

    pub fn reply(&self, gist: Label) -> Reply {
        let reply = Reply::new(gist.outcome().unwrap_or(Outcome::Skipped)).ending(gist.ends());
        match gist.output() {
            0 => reply,
            word => reply.with_output(format!("{}…", self.words.texts()[word as usize - 1])),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Form;

    #[test]
    fn values_are_dropped_and_names_are_kept_unless_they_are_many() {
        let mut vocabulary = Vocabulary::with_actions(["Name", "Read"]);
        let mut label = |text: &str| vocabulary.label(&Reply::new(Outcome::Ok).with_output(text));
        let mut tree = Tree::new(Form::Steps);
        let names: Vec<Label> = (0..20).map(|nth| label(&format!("name{nth}"))).collect();
        tree.insert(&[Symbol(0); 20], &names).unwrap();
        let read = ["Some(7)", "[\"print 'a'\"]", "7", "'a'", "100ms"].map(label);

        let mut gists = Gists::new(&tree, &vocabulary, &Kinds::new(vocabulary.actions()));
        let mut said = |action, label| {
            let gist = gists.of(&vocabulary, Symbol(action), label);
            gists.reply(gist).to_string()
        };
        assert_eq!(read.map(|label| said(1, label)), ["ok: Some…", "ok: print…", "ok", "ok", "ok"]);
        assert_eq!(said(0, names[0]), "ok");
    }
}
