//! The explorer of the approximate claim, which is the one place that joins `learn` and `search`.

mod container;
mod distribution;

pub use container::Container;

use super::corpus::{Group, ReplyFeatures, common_replies};
use super::effort::Effort;
use super::explorer::{Explorer, Proposal, finished};
use super::findings::{Closure, Findings, Survey};
use super::learn::{ControlModel, MealyLearner};
use super::search::NoveltySearch;
use crate::collections::CollectVec;
use crate::exec::{Executor, Stop};
use crate::guards::{Guards, TrainingSet};
use crate::holdout::{HoldOutPlan, HoldOutResult};
use crate::model::{Machine, Paths, StateId, Word};
use crate::random::Random;
use distribution::{CorpusWalks, Scoring};
use std::rc::Rc;
use std::sync::Arc;

/// A score this far below the threshold is not worth more training.
const HOPELESS: f64 = 0.04;

/// Explores a system that is too large for one automaton. It learns a control model, runs a novelty
/// search from that model's states, and learns guards from the walks of the search.
pub struct GuardLearner {
    effort: Effort,
    scenarios: Vec<Word>,
    random: Random,
    /// The automaton that closing had when it gave up. Guards may read its state.
    partial: Machine,
    survey: Survey,
    container: Option<Container>,
    /// `None` until there is a control model.
    search: Option<NoveltySearch>,
    /// By kind, whether it failed more often than not before the search.
    is_picky: Vec<bool>,
    /// Multiplies the walks, the hold-out, and the steps that guards learn from.
    thoroughness: usize,
}

impl Explorer for GuardLearner {
    fn explore(&mut self, executor: &mut Executor, delta: f64) -> Result<Proposal, Stop> {
        let size = self.thoroughness * self.effort.walks(executor.options.eps, delta);
        let share = executor.remaining().saturating_sub(size);
        self.survey.is_finished =
            finished(executor.spending(share, |executor| self.search(executor)))?;
        let hold_out_plan = self.learn_guards(executor, size);
        Ok(Proposal { findings: Findings::Survey(self.survey.clone()), hold_out_plan })
    }

    /// A reply that only the hold-out saw must be followed up, however good the score.
    fn can_improve(&mut self, executor: &Executor, look: &HoldOutResult) -> bool {
        let Some(NoveltySearch { features, corpus, .. }) = &mut self.search else { return false };
        let (replies, threshold) =
            (corpus.feature_count(Group::Reply), executor.options.threshold());
        look.hold_out.walks.iter().for_each(|walk| _ = features.add(corpus, walk));
        let is_short = look.score.lower < threshold
            || look.novelty.is_some_and(|novelty| novelty.upper > executor.options.eps);
        let can_catch_up = self.thoroughness < self.effort.most_thoroughness
            && look.score.upper + HOPELESS >= threshold
            && executor.remaining() >= 6 * look.hold_out_plan.size;
        if is_short && can_catch_up {
            self.thoroughness *= 2;
        }
        executor.reply_classes.is_outgrown()
            || if is_short { can_catch_up } else { corpus.feature_count(Group::Reply) > replies }
    }
}

impl GuardLearner {
    /// For a system whose arguments are data, and which therefore can't close. It first learns as much of an
    /// automaton as shows which actions build up the data.
    pub fn for_data(
        executor: &mut Executor,
        effort: Effort,
        scenarios: Vec<Word>,
        container: Option<Container>,
        random: &mut Random,
    ) -> Result<Self, Stop> {
        let mut learner = match container {
            Some(_) => MealyLearner::for_few_states(executor, effort, random.fork()),
            None => {
                MealyLearner::for_control_model(executor, effort, scenarios.clone(), random.fork())
            }
        };
        let closure = learner.close_unscored(executor)?;
        Ok(Self { container, ..Self::new(effort, scenarios, &closure, random.fork()) })
    }

    /// `closure` is how far closing got.
    pub fn new(effort: Effort, scenarios: Vec<Word>, closure: &Closure, random: Random) -> Self {
        let survey = Survey {
            size: closure.size.clone(),
            closed_samples: (!closure.stage.is_too_large())
                .then(|| closure.machine.reported_states()),
            ..Survey::default()
        };
        let partial = closure.machine.clone();
        Self {
            effort,
            scenarios,
            random,
            partial,
            survey,
            container: None,
            search: None,
            is_picky: Vec::new(),
            thoroughness: 1,
        }
    }

    /// Starts or resumes the novelty search.
    fn search(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        if self.search.is_none() {
            executor.settle_reply_classes();
        }
        loop {
            // Outputs that seemed to be a few names may turn out to be data, such as a length.
            let resumed = self.search.take().filter(|_| !executor.reply_classes.is_outgrown());
            executor.reply_classes.reconsider();
            let Some(mut search) =
                resumed.map_or_else(|| self.start(executor), |it| Ok(Some(it)))?
            else {
                return Ok(());
            };
            search.run(executor, self.thoroughness, &mut self.random)?;
            self.survey.longest_walk = search.longest_walk;
            self.search = Some(search);
            if !executor.reply_classes.is_outgrown() {
                return Ok(());
            }
        }
    }

    /// Learns the control model, and seeds a search with its states. `None` if there is no such model.
    fn start(&mut self, executor: &mut Executor) -> Result<Option<NoveltySearch>, Stop> {
        self.is_picky = executor.success_rates().iter().map(|it| !it.is_easy()).collect_vec();
        let common = common_replies(executor);
        let Self { effort, scenarios, survey, container, random, .. } = self;
        let (set_aside, size) = match container {
            _ if survey.closed_samples.is_some() => (Vec::new(), None),
            Some(container) => (container.data_actions.clone(), None),
            None => (Vec::new(), Some(&survey.size)),
        };
        let Some(control_model) =
            ControlModel::learn(executor, *effort, scenarios, set_aside, size, random)?
        else {
            survey.is_out_of_reach = true;
            return Ok(None);
        };
        let mut with_data = control_model.ways_with_data(executor, *effort, random)?;
        with_data.extend(control_model.ways_in_parts);
        survey.outline_states = control_model.machine.reported_states();
        survey.set_aside = control_model.set_aside;
        let control_model = Rc::new(control_model.machine);
        survey.control_model = Some(Rc::clone(&control_model));
        let (paths, sink) =
            (Paths::new(&control_model, StateId::START), control_model.implied_sink());
        let is_worthwhile = |state: &&StateId| Some(**state) != sink;
        let ways = paths.order().iter().filter(is_worthwhile).filter_map(|&state| paths.to(state));
        let seeds = ways.chain(with_data).chain(scenarios.iter().cloned());
        let features = ReplyFeatures { kinds: Arc::clone(&executor.kinds), control_model, common };
        NoveltySearch::start(executor, *effort, features, seeds).map(Some)
    }

    /// Learns guards from a finished search, and plans their hold-out of `size` walks. `None` if no
    /// step can earn a score.
    fn learn_guards(&mut self, executor: &Executor, size: usize) -> Option<HoldOutPlan> {
        let NoveltySearch { features, corpus, walks, .. } =
            self.search.as_ref().filter(|_| self.survey.is_finished)?;
        let scoring = Scoring::new(executor, walks);
        self.survey.places = corpus.sequences().count();
        self.survey.scored = scoring.scored_kinds().collect_vec();
        if self.survey.scored.is_empty() {
            return None;
        }
        let training_set = TrainingSet {
            walks,
            kinds: Arc::clone(&executor.kinds),
            is_scored: &scoring.is_scored,
            is_picky: &self.is_picky,
            control_model: &features.control_model,
            partial: &self.partial,
            steps: self.thoroughness * self.effort.training_steps,
            is_foreign: false,
            cores: executor.options.cores,
        };
        let predictor = Box::new(Guards::learn(&training_set, &mut self.random));
        let (metric, features, corpus) = (scoring.metric(), features.clone(), corpus.clone());
        let distribution = Box::new(CorpusWalks { features, corpus, scoring });
        Some(HoldOutPlan { predictor, metric, distribution, size })
    }
}
