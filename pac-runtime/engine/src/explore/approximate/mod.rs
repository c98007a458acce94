//! The explorer of the approximate claim. It goes on into whatever is new until little is, and then
//! has guards learned from its walks.

mod distribution;

use super::corpus::{self, Atlas};
use super::learn::ControlModel;
use super::walk::{self, Swarm};
use super::{Closure, Effort, Explorer, Findings, Proposal, Size, finished};
use crate::exec::{Executor, Stop};
use crate::guards::{Guards, TrainingSet, Walk};
use crate::holdout::{HoldOutPlan, HoldOutResult};
use crate::model::{Kind, Machine, NodeId, Paths, StateId, Symbol, Word};
use crate::random::Random;
use distribution::{Scoring, Trails};
use std::collections::BTreeMap;
use std::rc::Rc;

const FEWEST_ROUNDS: usize = 4;
const MOST_ROUNDS: usize = 64;
/// Exploration stops when this share of `eps` of a round's walks showed something new.
const QUIET: f64 = 0.25;
/// A lead is followed by every action if there are at most this many, and else by one of each kind.
const MOST_FOLLOWERS: usize = 64;
/// Leads are followed, at most, by as many executions as this many rounds have.
const LEAD_ROUNDS: usize = 48;
const STEPS_AFTER_LEAD: usize = 6;
const MOST_CROSSING_ROUNDS: usize = 4;
const LONGEST_CROSSING: usize = 16;
/// A score this far below the threshold is not worth more training.
const HOPELESS: f64 = 0.04;
const MOST_THOROUGHNESS: usize = 4;

/// What a survey did.
#[derive(Clone)]
pub struct Survey {
    pub size: Size,
    /// Their states, if the samples of drawn arguments close, though the system does not.
    pub closed_samples: Option<usize>,
    /// It ended by itself, and not for want of budget.
    pub is_finished: bool,
    /// It is a protocol too large to close, of which random walks would see little.
    pub is_out_of_reach: bool,
    pub control_model: Option<Rc<Machine>>,
    pub outline_states: usize,
    pub set_aside: Vec<Word>,
    pub scored: Vec<Kind>,
    pub places: usize,
    pub longest_walk: usize,
}

pub struct NoveltySearch {
    effort: Effort,
    scenarios: Vec<Word>,
    random: Random,
    partial: Machine,
    survey: Survey,
    ground: Option<Ground>,
    /// Multiplies the walks, the hold-out, and the steps that guards learn from.
    thoroughness: usize,
}

/// What exists once the control model does.
struct Ground {
    control_model: Rc<Machine>,
    is_picky: Rc<[bool]>,
    swarm: Swarm,
    atlas: Atlas,
    walks: Vec<Walk>,
    rounds: usize,
    followers: usize,
}

impl Explorer for NoveltySearch {
    fn explore(&mut self, executor: &mut Executor, delta: f64) -> Result<Proposal, Stop> {
        let size = self.thoroughness * self.effort.walks(executor.options.eps, delta);
        let share = executor.remaining().saturating_sub(size);
        self.survey.is_finished =
            finished(executor.spending(share, |executor| self.roam(executor)))?;
        let hold_out_plan =
            self.ground.as_ref().filter(|_| self.survey.is_finished).and_then(|ground| {
                let scoring = Scoring::new(executor, &ground.walks);
                self.survey.places = ground.atlas.places().count();
                self.survey.scored = scoring.scored_kinds().collect();
                self.survey.scored.first()?;
                let training_set = TrainingSet {
                    walks: &ground.walks,
                    kinds: Rc::clone(&executor.kinds),
                    is_scored: &scoring.is_scored,
                    is_picky: &ground.is_picky,
                    control_model: &ground.control_model,
                    partial: &self.partial,
                    thoroughness: self.thoroughness,
                    is_foreign: false,
                };
                Some(HoldOutPlan {
                    predictor: Box::new(Guards::learn(&training_set, &mut self.random)),
                    metric: scoring.metric(),
                    distribution: Box::new(Trails { atlas: ground.atlas.clone(), scoring }),
                    size,
                })
            });
        Ok(Proposal { findings: Findings::Survey(self.survey.clone()), hold_out_plan })
    }

    /// A reply that only the hold-out saw must be followed up, however good the score.
    fn can_improve(&mut self, executor: &Executor, look: &HoldOutResult) -> bool {
        let Some(Ground { atlas, .. }) = &mut self.ground else { return false };
        let (replies, threshold) = (atlas.replies(), executor.options.threshold());
        look.hold_out.walks.iter().for_each(|walk| _ = atlas.add(walk));
        let is_short = look.score.lower < threshold
            || look.novelty.is_some_and(|novelty| novelty.upper > executor.options.eps);
        let can_catch_up = self.thoroughness < MOST_THOROUGHNESS
            && look.score.upper + HOPELESS >= threshold
            && executor.remaining() >= 6 * look.hold_out_plan.size;
        if is_short && can_catch_up {
            self.thoroughness *= 2;
        }
        executor.reply_classes.is_outgrown()
            || if is_short { can_catch_up } else { atlas.replies() > replies }
    }
}

impl NoveltySearch {
    /// `closure` is how far closing got.
    pub fn new(effort: Effort, scenarios: Vec<Word>, closure: &Closure, random: Random) -> Self {
        let survey = Survey {
            size: closure.size.clone(),
            closed_samples: (!closure.stage.is_too_large())
                .then(|| closure.machine.reported_states()),
            is_finished: false,
            is_out_of_reach: false,
            control_model: None,
            outline_states: 0,
            set_aside: Vec::new(),
            scored: Vec::new(),
            places: 0,
            longest_walk: 0,
        };
        let partial = closure.machine.clone();
        Self { effort, scenarios, random, partial, survey, ground: None, thoroughness: 1 }
    }

    fn roam(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        if self.ground.is_none() {
            executor.settle_reply_classes();
        }
        loop {
            // Outputs that seemed to be a few names may turn out to be data, such as a length.
            let ground = self.ground.take().filter(|_| !executor.reply_classes.is_outgrown());
            executor.reply_classes.reconsider();
            let Some(mut ground) =
                ground.map_or_else(|| self.break_ground(executor), |it| Ok(Some(it)))?
            else {
                return Ok(());
            };
            self.go_round(executor, &mut ground)?;
            self.ground = Some(ground);
            if !executor.reply_classes.is_outgrown() {
                return Ok(());
            }
        }
    }

    /// Walks until little is new, or the reply classes no longer fit.
    fn go_round(&mut self, executor: &mut Executor, ground: &mut Ground) -> Result<(), Stop> {
        let (round, quiet) = (self.effort.round, QUIET * executor.options.eps.min(0.1));
        let (fewest, most) = (FEWEST_ROUNDS * self.thoroughness, ground.rounds + MOST_ROUNDS);
        while !executor.reply_classes.is_outgrown() {
            executor.announce("surveying", fewest.saturating_sub(ground.rounds) * round);
            ground.follow_leads(executor, LEAD_ROUNDS * round, &mut self.random)?;
            let draw =
                |_| distribution::draw(executor, &ground.swarm, &ground.atlas, &mut self.random);
            let words = (0..round).map(draw).collect();
            let novel = ground.walk(executor, words)?;
            ground.rounds += 1;
            if ground.rounds == 1 {
                self.hunt(executor, ground)?;
            }
            let is_quiet = novel as f64 <= quiet * round as f64 && !ground.atlas.has_leads();
            if (is_quiet && ground.rounds >= fewest) || ground.rounds >= most {
                break;
            }
        }
        Ok(())
    }

    /// `None` if there is no control model.
    fn break_ground(&mut self, executor: &mut Executor) -> Result<Option<Ground>, Stop> {
        let steps = || {
            let tree = &executor.tree;
            NodeId::all(tree.node_count()).skip(1).map(|at| (tree.symbol(at), tree.label(at)))
        };
        let is_picky: Rc<[bool]> = corpus::picky_kinds(&executor.kinds, steps()).into();
        let common = corpus::common_replies(executor);
        let Self { effort, scenarios, survey, random, .. } = self;
        let size = survey.closed_samples.is_none().then_some(&survey.size);
        let Some(control_model) = ControlModel::draw(executor, *effort, scenarios, size, random)?
        else {
            survey.is_out_of_reach = true;
            return Ok(None);
        };
        let with_data = control_model.ways_with_data(executor, *effort, random)?;
        survey.outline_states = control_model.machine.reported_states();
        survey.set_aside = control_model.set_aside;
        let control_model = Rc::new(control_model.machine);
        survey.control_model = Some(Rc::clone(&control_model));
        let mut atlas = Atlas::new(Rc::clone(&executor.kinds), Rc::clone(&control_model), common);
        let (paths, sink) =
            (Paths::new(&control_model, StateId::START), control_model.implied_sink());
        let is_worthwhile = |state: &&StateId| Some(**state) != sink;
        let ways = paths.order().iter().filter(is_worthwhile).filter_map(|&state| paths.to(state));
        ways.chain(with_data).chain(scenarios.iter().cloned()).for_each(|way| atlas.add_lead(way));
        let swarm = Swarm::new(executor);
        let mut ground = Ground {
            control_model,
            is_picky,
            swarm,
            atlas,
            walks: Vec::new(),
            rounds: 0,
            followers: 0,
        };
        let found = first_replies(executor).into_iter().map(|word| (word.len() - 1, word));
        ground.walk(executor, found.map(|(from, word)| (word, from)).collect())?;
        Ok(Some(ground))
    }

    /// Long walks, repeated cycles, and walks that the control model keeps out of its traps.
    fn hunt(&mut self, executor: &mut Executor, ground: &mut Ground) -> Result<(), Stop> {
        executor.announce("hunting", 0);
        let Self { effort, random, .. } = self;
        let places: Vec<Word> = ground.atlas.places().cloned().collect();
        let mut words =
            walk::last_walks(executor, effort, Some(&ground.control_model), &places, random);
        self.survey.longest_walk = words.iter().map(Vec::len).max().unwrap_or(0);
        let live = ground.control_model.live_steps();
        for _ in 0..effort.round {
            let steps = Swarm::length(random).min(executor.max_len());
            words.push(ground.swarm.action_weights(random).walk_along(
                &ground.control_model,
                &live,
                steps,
                random,
            ));
        }
        words.extend(ground.crossings(
            MOST_CROSSING_ROUNDS * effort.round,
            executor.max_len(),
            random,
        ));
        if !executor.form().answers_prefixes() {
            return executor.execute(&words).map(drop);
        }
        executor.walk(&words)?.iter().for_each(|case| _ = ground.atlas.add(case));
        Ok(())
    }
}

impl Ground {
    /// Each word comes with the step from which it is random. Returns how many showed something new.
    fn walk(&mut self, executor: &mut Executor, words: Vec<(Word, usize)>) -> Result<usize, Stop> {
        let (words, froms): (Vec<Word>, Vec<usize>) = words.into_iter().unzip();
        let mut novel = 0;
        for (case, from) in executor.walk(&words)?.into_iter().zip(froms) {
            novel += usize::from(self.atlas.add(&case));
            self.walks.push(Walk { case, from });
        }
        Ok(novel)
    }

    /// What gave each reply, tried from each state of the control model. It is often as good there, and
    /// where a refusal ends the sequence, random steps would seldom get that far.
    fn crossings(&self, most: usize, max_len: usize, random: &mut Random) -> Vec<Word> {
        let paths = Paths::new(&self.control_model, StateId::START);
        let states: Vec<Word> = paths.order()[1..].iter().filter_map(|&to| paths.to(to)).collect();
        let is_aside =
            |symbol: &Symbol| !self.control_model.step(StateId::START, *symbol).label.is_known();
        let mut pairs: Vec<(&Word, &Word)> = (self.atlas.ways_to_replies().iter())
            .filter(|way| way.iter().any(is_aside) && way.len() <= LONGEST_CROSSING)
            .flat_map(|way| states.iter().map(move |state| (state, way)))
            .collect();
        random.shuffle(&mut pairs);
        let cross =
            |(state, way): (&Word, &Word)| state.iter().chain(way).copied().take(max_len).collect();
        pairs.into_iter().take(most).map(cross).collect()
    }

    /// Until they lead to no new ones.
    fn follow_leads(
        &mut self,
        executor: &mut Executor,
        most: usize,
        random: &mut Random,
    ) -> Result<(), Stop> {
        while self.atlas.has_leads() && !executor.reply_classes.is_outgrown() {
            let mut words = Vec::new();
            for lead in self.atlas.take_leads() {
                let followers: Word = match executor.action_count() {
                    all @ ..=MOST_FOLLOWERS => Symbol::all(all).collect(),
                    _ => Kind::all(executor.kinds.count())
                        .filter_map(|kind| random.pick(executor.kinds.actions(kind)).copied())
                        .collect(),
                };
                let is_affordable = self.followers + words.len() < most;
                for symbol in followers.into_iter().filter(|_| is_affordable) {
                    let (start, steps) =
                        ([&lead[..], &[symbol]].concat(), random.below(STEPS_AFTER_LEAD));
                    words.push((
                        distribution::go_on(executor, &self.swarm, start, steps, random).0,
                        lead.len(),
                    ));
                }
            }
            self.followers += words.len();
            self.walk(executor, words)?;
        }
        Ok(())
    }
}

/// For each action and reply class that any execution so far has shown, the shortest sequence that does.
fn first_replies(executor: &mut Executor) -> Vec<Word> {
    let Executor { tree, reply_classes, vocabulary, .. } = executor;
    let mut shortest = BTreeMap::new();
    for node in NodeId::all(tree.node_count()).skip(1).filter(|&node| tree.label(node).is_known()) {
        let reply_class = reply_classes.of(vocabulary, tree.symbol(node), tree.label(node));
        let best = shortest.entry((tree.symbol(node), reply_class)).or_insert(node);
        if tree.depth(node) < tree.depth(*best) {
            *best = node;
        }
    }
    shortest.into_values().map(|node| tree.word(node)).collect()
}
