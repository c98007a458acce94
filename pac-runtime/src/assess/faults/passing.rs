//! The fixed walks that tell a new difference or broken rule from a known one.
//!
//! Such a fault has no place in the source, and no sequence shows whether it has the known cause or a
//! second one. So the file stores how far each of some walks got when the known faults were accepted.
//! A fault within those steps is new.

use crate::collections::{CollectVec, SortedSet};
use crate::exec::{Executor, Stop};
use crate::explore::Effort;
use crate::json;
use crate::model::Word;
use crate::snapshot::Pool;
use crate::system::Wants;

const MOST_OF_A_KIND: usize = 12;
/// The walks are checked to each of these depths in turn, so that a fault is met in a short one.
const DEPTHS: [usize; 7] = [2, 3, 4, 6, 10, 24, usize::MAX];

/// How many steps of each pinned walk showed no fault.
#[derive(Clone, Debug, PartialEq)]
pub struct PassingWalks {
    /// What the walks choose from.
    actions: Vec<String>,
    steps: Vec<u8>,
}

impl PassingWalks {
    pub fn record(executor: &mut Executor) -> Result<Self, Stop> {
        let kinds = Pool::of(executor).0.into_iter().map(|it| it.actions);
        let most = if executor.drawn.is_some() { MOST_OF_A_KIND } else { usize::MAX };
        let actions = kinds.flat_map(|names| names.into_iter().take(most)).collect_vec();
        let pool = Pool::listing(&actions);
        let generator = pool.walks(Vec::new(), None);
        let count = generator.count(Effort::of(executor.options).pinned_walks);
        let mut steps = Vec::new();
        for nth in 0..count {
            let mut word = executor.word(&generator.walk(nth)).unwrap_or_default();
            word.truncate(executor.max_len());
            steps.push(u8::try_from(passing_steps(executor, word)?).unwrap_or(u8::MAX));
        }
        Ok(Self { actions, steps })
    }

    /// Runs the steps that passed, up to the first action that is gone. Their faults count as new.
    pub fn check(&self, executor: &mut Executor) -> Result<(), Stop> {
        let pool = Pool::listing(&self.actions);
        let generator = pool.walks(Vec::new(), None);
        let mut words = Vec::<Word>::new();
        for (nth, &steps) in self.steps.iter().enumerate() {
            let (mut walk, max_len) = (generator.walk(nth), executor.max_len());
            walk.truncate(steps.into());
            let symbols = walk.iter().map_while(|name| executor.word(&[name]).ok());
            let word = Word::from_iter(symbols.flatten().take(max_len));
            if executor.form().answers_prefixes() || word.len() == walk.len() {
                words.extend((!word.is_empty()).then_some(word));
            }
        }
        executor.faults.expect_to_pass(words.iter().map(|it| executor.vocabulary.names(it)));
        let skipped = if executor.form().answers_prefixes() { 0 } else { DEPTHS.len() - 1 };
        for &depth in &DEPTHS[skipped..] {
            let cut =
                SortedSet::from_iter(words.iter().map(|it| it[..depth.min(it.len())].to_vec()));
            executor.beside_budget(|it| it.run(&cut.collect_vec(), Wants::REPLIES))?;
        }
        Ok(())
    }

    /// The part of its line that follows the keyword.
    pub fn text(&self) -> String {
        let steps = String::from_iter(self.steps.iter().map(|it| format!("{it:02x}")));
        format!("{steps} over {}", json::list(&self.actions))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (digits, actions) = text.split_once(" over ")?;
        let pair = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
        let steps = (0..digits.len()).step_by(2).map(pair).collect::<Option<_>>()?;
        Some(Self { actions: json::unlisted(actions).filter(|it| !it.is_empty())?, steps })
    }
}

/// How many steps of `word` run before its first fault.
fn passing_steps(executor: &mut Executor, word: Word) -> Result<usize, Stop> {
    let (words, form) = ([word], executor.form());
    let executed = executor.probe(&words, Wants::REPLIES, executor.options.timeout, None)?.pop();
    let Some(executed) = executed else { return Ok(0) };
    if executed.has_fatal_fault() {
        // If it comes again, this reports it and ends the run.
        executor.beside_budget(|it| it.run(&words, Wants::REPLIES))?;
    }
    let faults =
        executed.faults.iter().filter(|it| !it.kind.is_in_may_panic() && it.kind.law().is_none());
    Ok(match faults.map(|it| it.word.len()).min() {
        Some(steps) if form.answers_prefixes() => steps.saturating_sub(1),
        Some(_) => 0,
        None => executed.case.word.len(),
    })
}
