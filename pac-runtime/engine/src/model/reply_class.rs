//! Groups replies into classes: the outcome, with as much of the output as seems to name something.
//!
//! A system that is too large to close has no end of outputs either, so the approximate claim is
//! about reply classes. A kind of action with few outputs, such as status codes, keeps them whole.
//! Other kinds keep only the first word, so that `Some(7)` and `Some(8)` are in one class.

use super::{Interner, Kind, Kinds, Label, Outcome, Reply, Symbol, Tree, Vocabulary};
use crate::collections::{CollectVec, SortedSet};

/// The outputs of a kind that starts them with more words than this are data, and are left out.
const MOST_WORDS: usize = 16;
const MOST_WHOLE: usize = 32;
/// A shorter run of letters is more likely data than a name.
const SHORTEST_WORD: usize = 3;

/// Gives the class of each reply. A class is a [`Label`] whose outputs are numbered here, and not
/// by the vocabulary.
#[derive(Clone, Default)]
pub struct ReplyClasses {
    words: Interner,
    /// For each output seen so far, the number of its first word; 0 for none.
    word_of_output: Vec<u32>,
    /// By action.
    kinds: Vec<Kind>,
    /// By kind, like `kept`.
    seen: Vec<Seen>,
    kept: Vec<Kept>,
}

/// The outputs and first words that one kind of action has given, up to one more than can be kept.
#[derive(Clone, Default)]
struct Seen {
    outputs: SortedSet<u32>,
    words: SortedSet<u32>,
}

/// How much of its outputs a kind of action keeps in its reply classes.
#[derive(Clone, Copy, PartialEq)]
enum Kept {
    Whole,
    FirstWord,
    Nothing,
}

impl ReplyClasses {
    pub fn new(tree: &Tree, vocabulary: &Vocabulary, kinds: &Kinds) -> Self {
        let mut this = Self {
            kinds: Symbol::all(vocabulary.actions().len()).map(|it| kinds.of(it)).collect_vec(),
            seen: vec![Seen::default(); kinds.count()],
            ..Self::default()
        };
        for node in tree.answered().filter(|&node| tree.label(node).output() != 0) {
            this.note(vocabulary, tree.symbol(node), tree.label(node));
        }
        this.reconsider();
        this
    }

    /// Keeps less of the outputs that have turned out to be data, which voids their earlier reply classes.
    pub fn reconsider(&mut self) {
        self.kept = self.fitting();
    }

    /// Whether [`Self::reconsider`] would change anything.
    pub fn is_outgrown(&self) -> bool {
        self.fitting() != self.kept
    }

    fn fitting(&self) -> Vec<Kept> {
        let has_data = self.seen.iter().any(|seen| seen.outputs.len() > MOST_WHOLE);
        let kept = |Seen { outputs, words }: &Seen| match (outputs.len(), words.len()) {
            // Beside outputs that are data, a few with a first word may only be the first of many.
            (..=MOST_WHOLE, _) if !has_data || words.iter().all(|&word| word == 0) => Kept::Whole,
            (_, ..=MOST_WORDS) => Kept::FirstWord,
            _ => Kept::Nothing,
        };
        self.seen.iter().map(kept).collect_vec()
    }

    /// Returns the output's first word.
    fn note(&mut self, vocabulary: &Vocabulary, symbol: Symbol, label: Label) -> u32 {
        let word = self.word(vocabulary, label);
        let Seen { outputs, words } = &mut self.seen[self.kinds[symbol.index()].index()];
        if outputs.len() <= MOST_WHOLE {
            outputs.insert(label.output());
        }
        if words.len() <= MOST_WORDS {
            words.insert(word);
        }
        word
    }

    fn word(&mut self, vocabulary: &Vocabulary, label: Label) -> u32 {
        for output in &vocabulary.outputs()[self.word_of_output.len()..] {
            let first = output
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .find(|word| word.starts_with(char::is_alphabetic))
                .filter(|word| word.len() >= SHORTEST_WORD);
            self.word_of_output
                .push(first.map_or(0, |word| self.words.intern(&format!("{word}…")) + 1));
        }
        self.word_of_output[label.output() as usize - 1]
    }

    /// `symbol` is the action that got `label`.
    pub fn of(&mut self, vocabulary: &Vocabulary, symbol: Symbol, label: Label) -> Label {
        let Some(outcome) = label.outcome().filter(|_| label.output() != 0) else { return label };
        let first = self.note(vocabulary, symbol, label);
        let word = match self.kept[self.kinds[symbol.index()].index()] {
            Kept::Whole => self.words.intern(label.output_text(vocabulary.outputs())) + 1,
            Kept::FirstWord => first,
            Kept::Nothing => 0,
        };
        Label::new(outcome, label.ends(), word)
    }

    pub fn reply(&self, reply_class: Label) -> Reply {
        reply_class.reply(self.words.texts()).unwrap_or(Reply::new(Outcome::Skipped))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Form;

    #[test]
    fn values_are_dropped_and_names_are_kept_unless_they_are_many() {
        let mut vocabulary = Vocabulary::with_actions(["Name", "Read", "Status"]);
        let mut label = |text: &str| vocabulary.label(&Reply::new(Outcome::Ok).with_output(text));
        let mut tree = Tree::new(Form::Steps);
        let names: Vec<Label> = (0..40).map(|nth| label(&format!("name{nth}"))).collect();
        tree.insert(&[Symbol(0); 40], &names).unwrap();
        let values: Vec<Label> = (0..40).map(|nth| label(&format!("Some({nth})"))).collect();
        tree.insert(&[Symbol(1); 40], &values).unwrap();
        let status = label("503");
        tree.insert(&[Symbol(2)], &[status]).unwrap();
        let counts: Vec<Label> = (0..40).map(|nth| label(&nth.to_string())).collect();
        let read = ["Some(7)", "[\"print 'a'\"]", "7", "'a'", "100ms"].map(label);

        let mut reply_classes =
            ReplyClasses::new(&tree, &vocabulary, &Kinds::new(vocabulary.actions()));
        let mut said = |action, label| {
            let reply_class = reply_classes.of(&vocabulary, Symbol(action), label);
            reply_classes.reply(reply_class).to_string()
        };
        assert_eq!(read.map(|label| said(1, label)), ["ok: Some…", "ok: print…", "ok", "ok", "ok"]);
        assert_eq!(said(0, names[0]), "ok");
        assert_eq!(said(2, status), "ok: 503");

        assert!(!reply_classes.is_outgrown());
        counts.iter().for_each(|&count| _ = reply_classes.of(&vocabulary, Symbol(2), count));
        assert!(reply_classes.is_outgrown());
        reply_classes.reconsider();
        let reply_class = reply_classes.of(&vocabulary, Symbol(2), status);
        assert_eq!(reply_classes.reply(reply_class).to_string(), "ok");
    }
}
