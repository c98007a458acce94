//! Runs walks so that each step has a reply class, whatever the form of the driver.

use super::{Executor, Stop};
use crate::collections::{CollectVec, Order};
use crate::model::{Case, Label, NodeId, Word};
use crate::system::Wants;

impl Executor<'_> {
    /// Runs each word. In the sequence form, a step's reply is the verdict on the steps so far.
    pub fn walk(&mut self, words: &[Word]) -> Result<Vec<Case>, Stop> {
        let mut cases = if self.form().answers_prefixes() {
            self.run(words, Wants::VIEWS)?
        } else {
            self.ask_each_prefix(words)?
        };
        for case in &mut cases {
            self.take_reply_classes(&case.word, &mut case.answer);
        }
        Ok(cases)
    }

    fn ask_each_prefix(&mut self, words: &[Word]) -> Result<Vec<Case>, Stop> {
        let refusal_ends = self.refuses_for_good();
        let mut cases = vec![Case::default(); words.len()];
        let mut nodes = vec![NodeId::ROOT; words.len()];
        let mut open: Vec<usize> =
            (0..words.len()).filter(|&at| !words[at].is_empty()).collect_vec();
        let mut steps = 0;
        while !open.is_empty() {
            let child = |executor: &Self, nodes: &[NodeId], at: usize| {
                let child = executor.tree.child(nodes[at], words[at][steps]);
                child.filter(|&child| executor.tree.label(child).is_known())
            };
            let unknown = open.iter().filter(|&&at| child(self, &nodes, at).is_none());
            let mut prefixes: Vec<Word> =
                unknown.map(|&at| words[at][..=steps].to_vec()).collect_vec();
            prefixes.order();
            prefixes.dedup();
            self.execute(&prefixes)?;
            open.retain(|&at| {
                let Some(node) = child(self, &nodes, at) else { return false };
                nodes[at] = node;
                let label = self.tree.label(node);
                let label = if refusal_ends && label.is_refused() { label.ending() } else { label };
                cases[at].word.push(words[at][steps]);
                cases[at].answer.push(label);
                !label.ends() && steps + 1 < words[at].len()
            });
            steps += 1;
        }
        Ok(cases)
    }

    /// No sequence was seen to be accepted after a part of it was refused. Nothing is then to be
    /// learned from the steps after a refusal, and to predict them would be a free score.
    fn refuses_for_good(&self) -> bool {
        let tree = &self.tree;
        let mut is_after_refusal = vec![tree.label(NodeId::ROOT) == Label::REFUSED];
        NodeId::all(tree.node_count()).skip(1).all(|node| {
            let is_after = is_after_refusal[tree.parent(node).index()];
            is_after_refusal.push(is_after || tree.label(node).is_refused());
            !(is_after && tree.label(node).is_ok())
        })
    }
}
