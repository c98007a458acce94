//! The calls that a driver makes on random walks, and how well a suite's guards predict them.

use super::gaps::Census;
use super::player::{Actions, Played, Player};
use super::traces::{Call, Subject, Trace};
use anyhow::Result;
use pac_engine::guards::{Guards, TrainingSet, Walk};
use pac_engine::holdout::{Confusion, Metric, Predictor, Score};
use pac_engine::model::{Case, Form, Kind, Kinds, Label, Machine, Symbol};
use pac_engine::random::Random;
use pac_runtime::__tooling::protocol::Material;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The walks of the pilot that must pass, in a row, with no new kind of call.
const QUIET_WALKS: usize = 800;
const LONGEST_BRANCH: usize = 12;
/// Stands for 1 in a call's weight.
const WHOLE: usize = 1 << 24;

pub struct HoldOutPlan {
    /// Of the pilot, which the hold-out is drawn by, and has no part in.
    pub census: Census,
    /// For each method and outcome, a short way to it.
    pub starts: Vec<Actions>,
    /// Each ends in the call to predict.
    cases: Vec<Vec<Call>>,
}

impl HoldOutPlan {
    pub fn set(player: &mut Player, material: &Material, random: &mut Random) -> Result<Self> {
        let (pilot, hold_out) = material.walks.split_at(material.walks.len() / 2);
        let mut hold_out_plan =
            Self { census: Census::default(), starts: Vec::new(), cases: Vec::new() };
        let given = material.given.iter().map(|(_, actions)| actions.clone());
        given
            .into_iter()
            .try_for_each(|actions| hold_out_plan.try_out(player, actions).map(drop))?;
        let mut quiet = 0;
        for walk in pilot {
            let is_new = hold_out_plan
                .try_out(player, hold_out_plan.steer(walk, material.max_len, random))?;
            quiet = if is_new { 0 } else { quiet + 1 };
            if quiet == QUIET_WALKS {
                break;
            }
        }
        for walk in hold_out {
            let played = player.play(&hold_out_plan.steer(walk, material.max_len, random))?;
            hold_out_plan.cases.extend(hold_out_plan.pick(&played, random));
        }
        Ok(hold_out_plan)
    }

    /// Half the walks go on from a start, so that what lies behind a rare success is reached.
    fn steer(&self, walk: &Actions, max_len: usize, random: &mut Random) -> Actions {
        match random.pick(&self.starts).filter(|_| random.one_in(2)) {
            Some(start) => start
                .iter()
                .chain(walk.iter().take(LONGEST_BRANCH))
                .take(max_len)
                .cloned()
                .collect(),
            None => walk.clone(),
        }
    }

    /// Says whether it showed something new.
    fn try_out(&mut self, player: &mut Player, actions: Actions) -> Result<bool> {
        let played = player.play(&actions)?;
        let unseen = played.calls().filter(|call| self.census.count(call.method, call.is_ok) == 0);
        let unseen: BTreeSet<_> = unseen.map(|call| (call.method, call.is_ok)).collect();
        for &class in &unseen {
            let has =
                |_: &Subject, it: &Played| it.calls().any(|it| (it.method, it.is_ok) == class);
            self.starts.push(player.shrink(actions.clone(), has)?);
        }
        played.traces.iter().for_each(|trace| self.census.add(&player.subject, trace));
        Ok(!unseen.is_empty())
    }

    /// One call that could have gone either way, with those before it. The rarer its method and
    /// outcome, the likelier.
    fn pick(&self, played: &Played, random: &mut Random) -> Option<Vec<Call>> {
        let weight = |call: &Call| match self.census.goes_both_ways(call.method) {
            true => (WHOLE / self.census.count(call.method, call.is_ok)).max(1),
            false => 0,
        };
        let mut left = random.below(played.calls().map(weight).sum::<usize>().max(1));
        for trace in &played.traces {
            for (step, call) in trace.calls.iter().enumerate().skip(trace.inherited) {
                match left.checked_sub(weight(call)) {
                    Some(rest) => left = rest,
                    None => return Some(trace.calls[..=step].to_vec()),
                }
            }
        }
        None
    }

    /// The guards' BCR, times the share of the driver's methods that `traces` call. Were the calls
    /// of a method with one outcome scored too, each such method would raise the score for nothing.
    pub fn score(
        &self,
        subject: &Subject,
        traces: &BTreeSet<&Trace>,
        seed: u64,
        delta: f64,
    ) -> Score {
        let called: BTreeSet<Kind> =
            traces.iter().flat_map(|it| it.own()).map(|it| it.method).collect();
        let owed = Vec::from_iter(
            Kind::all(subject.methods.texts().len()).filter(|&it| self.census.calls(it)),
        );
        let share =
            owed.iter().filter(|it| called.contains(it)).count() as f64 / owed.len().max(1) as f64;
        let Score { estimate, lower, upper } =
            self.sit(subject, traces, seed).score(Metric::Bcr, delta);
        Score {
            estimate: estimate.map(|it| it * share),
            lower: lower * share,
            upper: upper * share,
        }
    }

    /// A method that `traces` never call is mispredicted.
    fn sit(&self, subject: &Subject, traces: &BTreeSet<&Trace>, seed: u64) -> Confusion {
        let (mut symbols, mut named) = (BTreeMap::new(), Vec::new());
        let mut case = |calls: &[Call]| {
            let mut symbol = |call: &Call| {
                *symbols.entry((call.method, call.argument)).or_insert_with(|| {
                    named.push((call.method, call.argument));
                    Symbol::new(named.len() - 1)
                })
            };
            let label = |call: &Call| if call.is_ok { Label::OK } else { Label::REFUSED };
            Case::new(calls.iter().map(&mut symbol).collect(), calls.iter().map(label).collect())
        };
        let walk = |trace: &&Trace| Walk { case: case(&trace.calls), from: trace.inherited };
        let walks: Vec<Walk> = traces.iter().map(walk).collect();
        let cases: Vec<Case> = self.cases.iter().map(|calls| case(calls)).collect();

        let kinds = Rc::new(Kinds::of_calls(subject.methods.clone(), &named));
        let changes = |method| subject.effect(method).is_change();
        let blank = Machine::new(Form::Steps, 1, named.len());
        let training_set = TrainingSet {
            walks: &walks,
            is_scored: &Vec::from_iter(named.iter().map(|it| self.census.goes_both_ways(it.0))),
            is_picky: &Vec::from_iter(Kind::all(kinds.count()).map(changes)),
            kinds,
            control_model: &blank,
            partial: &blank,
            thoroughness: 1,
            is_foreign: true,
        };
        let guards = Guards::learn(&training_set, &mut Random::new(seed));
        Confusion::count(&cases, |case| guards.mistake(case).is_none())
    }
}
