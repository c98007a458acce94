//! The calls that a driver makes on random walks, and how well a suite's guards predict them.

use super::gaps::CallCounts;
use super::methods::{Methods, Step};
use super::runner::{Actions, Execution, Runner};
use crate::recording::Trace;
use anyhow::Result;
use pac_engine::guards::{Guards, TrainingSet, Walk};
use pac_engine::holdout::{Confusion, Metric, Predictor, Score};
use pac_engine::model::{Case, Form, Kind, Kinds, Label, Machine, Symbol};
use pac_engine::random::Random;
use pac_runtime::__protocol::SampleWalks;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The pilot ends after this many walks in a row with no new method or outcome.
const QUIET_WALKS: usize = 800;
const LONGEST_BRANCH: usize = 12;
/// The weight of a call whose method and outcome the pilot met once.
const FULL_WEIGHT: usize = 1 << 24;

/// The driver's calls that a suite's guards must predict. A pilot of other walks comes first, and
/// fixes how these are drawn.
#[derive(Default)]
pub struct HoldOut {
    /// The calls that the driver made in the pilot.
    pub pilot: CallCounts,
    /// A short sequence to each method and outcome that the pilot met.
    pub starts: Vec<Actions>,
    /// Each case ends in the call to predict.
    cases: Vec<Vec<Step>>,
}

impl HoldOut {
    pub fn draw(runner: &mut Runner, walks: &SampleWalks, random: &mut Random) -> Result<Self> {
        let (pilot, held_out) = walks.random.split_at(walks.random.len() / 2);
        let mut hold_out = Self::default();
        for (_, actions) in &walks.given {
            hold_out.add_to_pilot(runner, actions)?;
        }
        let mut quiet = 0;
        for walk in pilot {
            let walk = hold_out.steer(walk, walks.max_len, random);
            quiet = if hold_out.add_to_pilot(runner, &walk)? { 0 } else { quiet + 1 };
            if quiet == QUIET_WALKS {
                break;
            }
        }
        for walk in held_out {
            let execution = runner.run(&hold_out.steer(walk, walks.max_len, random))?;
            hold_out.cases.extend(hold_out.pick_case(&execution, random));
        }
        Ok(hold_out)
    }

    /// Half the walks go on from a start, so that what lies behind a rare success is reached.
    fn steer(&self, walk: &Actions, max_len: usize, random: &mut Random) -> Actions {
        let branch = walk.iter().take(LONGEST_BRANCH);
        match random.pick(&self.starts).filter(|_| random.one_in(2)) {
            Some(start) => start.iter().chain(branch).take(max_len).cloned().collect(),
            None => walk.clone(),
        }
    }

    /// Runs the sequence, and says whether it showed a new method or outcome.
    fn add_to_pilot(&mut self, runner: &mut Runner, actions: &Actions) -> Result<bool> {
        let execution = runner.run(actions)?;
        let class = |call: &Step| (call.method, call.is_ok);
        let unseen =
            execution.calls().filter(|call| self.pilot.count(call.method, call.is_ok) == 0);
        let unseen: BTreeSet<_> = unseen.map(class).collect();
        for &new in &unseen {
            let has_it = |_: &Methods, it: &Execution| it.calls().any(|call| class(call) == new);
            self.starts.push(runner.shrink(actions.clone(), has_it)?);
        }
        execution.traces.iter().for_each(|trace| self.pilot.add(&runner.methods, trace));
        Ok(!unseen.is_empty())
    }

    /// Picks one call that could have gone either way, with the calls before it. The rarer its
    /// method and outcome, the likelier a call is picked.
    fn pick_case(&self, execution: &Execution, random: &mut Random) -> Option<Vec<Step>> {
        let weight = |call: &Step| match self.pilot.goes_both_ways(call.method) {
            true => (FULL_WEIGHT / self.pilot.count(call.method, call.is_ok)).max(1),
            false => 0,
        };
        let mut left = random.below(execution.calls().map(weight).sum::<usize>().max(1));
        for trace in &execution.traces {
            for (index, call) in trace.calls.iter().enumerate().skip(trace.inherited) {
                match left.checked_sub(weight(call)) {
                    Some(rest) => left = rest,
                    None => return Some(trace.calls[..=index].to_vec()),
                }
            }
        }
        None
    }

    /// The guards' BCR, times the share of the driver's methods that `traces` call. If methods with
    /// only one outcome were in the BCR too, each of them would raise the score for nothing.
    pub fn score(
        &self,
        methods: &Methods,
        traces: &BTreeSet<&Trace<Step>>,
        seed: u64,
        delta: f64,
    ) -> Score {
        let called: BTreeSet<Kind> =
            traces.iter().flat_map(|trace| trace.own()).map(|call| call.method).collect();
        let all = Kind::all(methods.names.texts().len());
        let owed = Vec::from_iter(all.filter(|&method| self.pilot.has(method)));
        let share =
            owed.iter().filter(|it| called.contains(it)).count() as f64 / owed.len().max(1) as f64;
        let Score { estimate, lower, upper } =
            self.confusion(methods, traces, seed).score(Metric::Bcr, delta);
        Score {
            estimate: estimate.map(|it| it * share),
            lower: lower * share,
            upper: upper * share,
        }
    }

    /// Learns guards from `traces`, and counts their predictions. A method that `traces` never call
    /// is mispredicted.
    fn confusion(
        &self,
        methods: &Methods,
        traces: &BTreeSet<&Trace<Step>>,
        seed: u64,
    ) -> Confusion {
        let (mut symbols, mut named) = (BTreeMap::new(), Vec::new());
        let mut case = |calls: &[Step]| {
            let mut symbol = |call: &Step| {
                *symbols.entry((call.method, call.argument)).or_insert_with(|| {
                    named.push((call.method, call.argument));
                    Symbol::new(named.len() - 1)
                })
            };
            let label = |call: &Step| if call.is_ok { Label::OK } else { Label::REFUSED };
            Case::new(calls.iter().map(&mut symbol).collect(), calls.iter().map(label).collect())
        };
        let walk = |trace: &&Trace<Step>| Walk { case: case(&trace.calls), from: trace.inherited };
        let walks: Vec<Walk> = traces.iter().map(walk).collect();
        let cases: Vec<Case> = self.cases.iter().map(|calls| case(calls)).collect();

        let kinds = Arc::new(Kinds::of_calls(methods.names.clone(), &named));
        let changes = |method| methods.effect(method).is_change();
        let blank = Machine::new(Form::Steps, 1, named.len());
        let training_set = TrainingSet {
            walks: &walks,
            is_scored: &Vec::from_iter(named.iter().map(|it| self.pilot.goes_both_ways(it.0))),
            is_picky: &Vec::from_iter(Kind::all(kinds.count()).map(changes)),
            kinds,
            control_model: &blank,
            partial: &blank,
            steps: TrainingSet::USUAL_STEPS,
            is_foreign: true,
            cores: 1,
        };
        let guards = Guards::learn(&training_set, &mut Random::new(seed));
        Confusion::count(&cases, |case| guards.mistake(case).is_none())
    }
}
