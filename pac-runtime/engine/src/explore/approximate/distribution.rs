//! The distribution of the approximate claim: random walks, half of them from sequences in the
//! corpus. The guards have no say in it.

use crate::collections::{CollectVec, SortedMap};
use crate::exec::{Executor, Stop};
use crate::explore::corpus::{Corpus, ReplyFeatures};
use crate::explore::search::NoveltySearch;
use crate::explore::walk::WalkGenerator;
use crate::guards::Walk;
use crate::holdout::{Distribution, HoldOut, Metric};
use crate::model::{Case, Kind, Kinds, Label, Symbol, Word};
use crate::random::Random;
use std::sync::Arc;

/// Which steps can earn a score, and how common each reply is.
#[derive(Clone)]
pub struct Scoring {
    kinds: Arc<Kinds>,
    /// By action: it was seen to give two different replies, not counting a skip.
    pub is_scored: Vec<bool>,
    /// By kind, how often its scored actions gave each reply class.
    counts: Vec<SortedMap<Label, usize>>,
}

impl Scoring {
    pub fn new(executor: &Executor, walks: &[Walk]) -> Self {
        let mut by_action = vec![SortedMap::<Label, usize>::new(); executor.action_count()];
        for Walk { case, from } in walks {
            let steps = case.word.iter().zip(&case.answer).skip(*from);
            for (symbol, &reply_class) in steps.filter(|(_, reply_class)| reply_class.is_scored()) {
                *by_action[symbol.index()].get_or_default(reply_class) += 1;
            }
        }
        let is_scored = by_action.iter().map(|counts| counts.len() > 1).collect_vec();
        let (kinds, mut counts) =
            (Arc::clone(&executor.kinds), vec![SortedMap::new(); executor.kinds.count()]);
        for symbol in Symbol::all(by_action.len()).filter(|symbol| is_scored[symbol.index()]) {
            for (&reply_class, times) in &by_action[symbol.index()] {
                *counts[kinds.of(symbol).index()].get_or_default(reply_class) += times;
            }
        }
        Self { kinds, is_scored, counts }
    }

    pub fn scored_kinds(&self) -> impl Iterator<Item = Kind> {
        Kind::all(self.counts.len()).filter(|kind| !self.counts[kind.index()].is_empty())
    }

    pub fn metric(&self) -> Metric {
        let any = |is: fn(Label) -> bool| self.counts.iter().flatten().any(|(&class, _)| is(class));
        Metric::given(any(Label::is_ok) && any(Label::is_refused))
    }

    /// One of the random steps of a walk. The rarer its kind and reply were in training, the
    /// likelier, so that a common and easy step can't carry the score.
    fn choose(&self, case: &Case, from: usize, random: &mut Random) -> Option<usize> {
        const SCALE: usize = 1 << 30;
        let weight = |step: usize| {
            let (symbol, reply_class) = (case.word[step], case.answer[step]);
            let counts = &self.counts[self.kinds.of(symbol).index()];
            let count = counts.get(&reply_class).unwrap_or(&1);
            if self.is_scored[symbol.index()] && reply_class.is_scored() {
                (SCALE / count) as u64
            } else {
                0
            }
        };
        let weights: Vec<u64> = (from..case.word.len()).map(weight).collect_vec();
        let mut left = random.bits().checked_rem(weights.iter().sum())?;
        let is_chosen = |&weight: &u64| left.checked_sub(weight).map(|rest| left = rest).is_none();
        Some(from + weights.iter().position(is_chosen)?)
    }
}

/// The walks of a hold-out, which are drawn as those of the search were, from a frozen corpus.
/// Nothing here changes once it is built, so draws are independent and identically distributed.
pub struct CorpusWalks {
    pub features: ReplyFeatures,
    pub corpus: Corpus,
    pub scoring: Scoring,
}

/// Each walk gives at most one case, which ends at the chosen step.
impl Distribution for CorpusWalks {
    fn hold_out(
        &self,
        executor: &mut Executor,
        size: usize,
        random: &mut Random,
    ) -> Result<HoldOut, Stop> {
        let generator = WalkGenerator::listed(executor);
        let (words, froms): (Vec<Word>, Vec<usize>) = (0..size)
            .map(|_| NoveltySearch::draw(executor, &generator, &self.corpus, random))
            .unzip();
        let walks = executor.walk(&words)?;
        let case =
            |(walk, from)| Some(Case::cut(walk, self.scoring.choose(walk, from, random)? + 1));
        Ok(HoldOut {
            cases: walks.iter().zip(froms).filter_map(case).collect_vec(),
            novel: walks.iter().filter(|walk| self.features.is_novel(&self.corpus, walk)).count(),
            walks,
        })
    }
}
