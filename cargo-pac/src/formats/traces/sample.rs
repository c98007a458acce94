//! The traces of one file, as a prefix tree.

use pac_engine::model::{Case, Conflict, Form, Label, NodeId, Symbol, Tree, Vocabulary};
use pac_engine::text::{self, printable};
use pac_runtime::Reply;

/// About 12 GiB, with the learner's tables.
const MOST_NODES: usize = 200_000_000;
const LONGEST_SHOWN: usize = 20;

/// One trace, as it was just read.
pub(super) struct Record<'a> {
    pub form: Form,
    pub word: &'a [Symbol],
    /// One for each step, or one for the whole.
    pub labels: &'a [Label],
    /// The line of each step, or the one line of them all.
    pub lines: &'a [usize],
}

/// The line of a trace that a sample can't take, and the cause.
pub(super) type Rejection = (usize, String);

/// Traces to learn from or to score on, as a prefix tree. Two that contradict each other are refused.
pub struct Sample {
    pub tree: Tree,
    /// By node: how many traces end there.
    pub counts: Vec<u32>,
    /// By node: the line that gave it its label.
    lines: Vec<u32>,
}

impl Default for Sample {
    fn default() -> Self {
        Self { tree: Tree::new(Form::Sequences), counts: Vec::new(), lines: Vec::new() }
    }
}

impl Sample {
    /// Builds a sample from traces, each with how often it is given.
    pub fn of<'c>(
        form: Form,
        cases: impl Iterator<Item = (&'c Case, u32)>,
        vocabulary: &Vocabulary,
    ) -> anyhow::Result<Self> {
        let mut sample = Self::default();
        for (Case { word, answer, .. }, count) in cases {
            let record = Record { form, word, labels: answer, lines: &[0] };
            (0..count)
                .try_for_each(|_| sample.add(&record, vocabulary))
                .map_err(|(_, cause)| anyhow::anyhow!(cause))?;
        }
        Ok(sample)
    }

    pub fn traces(&self) -> usize {
        self.counts.iter().map(|&count| count as usize).sum()
    }

    /// Each different trace, and how often it was given.
    pub fn cases(&self) -> impl Iterator<Item = (Case, u32)> + '_ {
        NodeId::all(self.counts.len()).zip(&self.counts).filter(|&(_, &count)| count > 0).map(
            |(node, &count)| {
                let word = self.tree.word(node);
                let answer = self.tree.answer(&word).unwrap_or_default();
                (Case::new(word, answer), count)
            },
        )
    }

    /// Each trace, as often as it was given.
    pub fn cases_with_repeats(&self) -> impl Iterator<Item = Case> + '_ {
        self.cases().flat_map(|(case, count)| std::iter::repeat_n(case, count as usize))
    }

    fn contradiction(
        &self,
        Conflict { node, first, second }: Conflict,
        vocabulary: &Vocabulary,
    ) -> String {
        let word = self.tree.word(node);
        let shown = &word[word.len().saturating_sub(LONGEST_SHOWN)..];
        let cut = if shown.len() < word.len() { "the sequence that ends in " } else { "" };
        let (there, here) = Reply::describe_pair(
            vocabulary.reply(first).as_ref(),
            vocabulary.reply(second).as_ref(),
        );
        let (sequence, line) = (text::sequence(&vocabulary.names(shown)), self.lines[node.index()]);
        format!(
            "this contradicts line {line}: {cut}{sequence} is {} here and {} there",
            printable(&here),
            printable(&there)
        )
    }

    pub(super) fn add(
        &mut self,
        record: &Record,
        vocabulary: &Vocabulary,
    ) -> Result<(), Rejection> {
        if self.counts.is_empty() {
            self.tree = Tree::new(record.form);
        }
        if self.tree.node_count() + record.word.len() > MOST_NODES {
            let most = text::grouped(MOST_NODES);
            let cause = format!("the traces have more than {most} different prefixes");
            return Err((record.lines[0], cause));
        }
        let line_at =
            |depth: usize| *record.lines.get(depth.wrapping_sub(1)).unwrap_or(&record.lines[0]);
        let end = self.tree.insert(record.word, record.labels).map_err(|conflict| {
            (line_at(self.tree.depth(conflict.node)), self.contradiction(conflict, vocabulary))
        })?;
        let new = (self.lines.len()..self.tree.node_count()).map(NodeId::new);
        self.lines.extend(new.map(|node| line_at(self.tree.depth(node)) as u32));
        self.counts.resize(self.tree.node_count(), 0);
        if !record.form.answers_prefixes() && self.counts[end.index()] == 0 {
            self.lines[end.index()] = record.lines[0] as u32;
        }
        self.counts[end.index()] = self.counts[end.index()].saturating_add(1);
        Ok(())
    }
}
