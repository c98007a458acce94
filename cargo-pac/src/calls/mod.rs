//! Scores recorded calls as they are, with whatever arguments and constructors the tests chose.
//!
//! Guards are learned from the tests' calls alone. The hold-out is the calls that the driver makes
//! in the same build, so no call has to be matched to an action.
//!
//! The `README.md` beside this file has the method.

mod gaps;
mod hold_out_plan;
mod ideas;
mod player;
mod steadiness;
mod suggestion;
#[cfg(test)]
mod tests;
mod traces;
mod usage;

pub use player::Player;
pub use steadiness::Fingerprint;
pub use suggestion::Suggestion;
pub use traces::Subject;
pub use usage::MOST_CALLS;

use anyhow::Result;
use gaps::Census;
use hold_out_plan::HoldOutPlan;
use ideas::{Idea, Inventor};
use pac_engine::holdout::Score;
use pac_engine::random::Random;
use pac_runtime::__tooling::protocol::Material;
use pac_runtime::__tooling::record::{RecordedTest, read_log};
use pac_runtime::__tooling::suite::{SuiteModel, SuiteReport};
use pac_runtime::Report;
use std::collections::BTreeSet;
use suggestion::Title;
use traces::{Trace, Tracer};
use usage::{Tested, Usage};

pub struct Scorer<'a> {
    player: Player,
    material: &'a Material,
    hold_out_plan: HoldOutPlan,
    usage: Usage,
    /// What all the tests do, steady or not.
    tested: Census,
    pub failed: Vec<String>,
    seed: u64,
    delta: f64,
}

impl<'a> Scorer<'a> {
    /// `report` is that of the driver's own test.
    pub fn new(
        mut player: Player,
        material: &'a Material,
        tests: &[RecordedTest],
        report: &Report,
    ) -> Result<Self> {
        // Methods are numbered as they are met, so what may vary from run to run comes last.
        let hold_out_plan = HoldOutPlan::set(&mut player, material, &mut Random::new(report.seed))?;
        let (mut recorded, mut failed, mut given) =
            (Vec::new(), Vec::new(), material.given.clone());
        let mut tests: Vec<_> = tests.iter().filter(|test| test.log.exists()).collect();
        tests.sort_by_key(|test| test.is_unsteady);
        for test in tests {
            let mut tracer = Tracer::new(&mut player.subject);
            read_log(&test.log, &mut |event| tracer.hear(event))?;
            let (name, log) = (test.name.clone(), tracer.finish());
            let own =
                log.replays.iter().filter(|it| report.name.rsplit("::").next() == Some(&it.0));
            given.extend(own.map(|(_, actions)| (name.clone(), actions.clone())));
            failed.extend((test.failed && !log.traces.is_empty()).then(|| name.clone()));
            recorded.push(Tested { name, log, is_unsteady: test.is_unsteady });
        }
        let mut usage = Usage::of(&player.subject, &hold_out_plan.census, &recorded);
        let mut tested = Census::of(&player.subject, recorded.iter().flat_map(|it| &it.log.traces));
        recorded.iter().flat_map(|it| &it.log.late).for_each(|call| tested.add_late(call));
        // These are learned from, but are no recorded calls, and so can't hide that there are none.
        for (name, actions) in given {
            for trace in player.play(&actions)?.traces {
                tested.add(&player.subject, &trace);
                usage.training_sets.push((name.clone(), trace));
            }
        }
        let (seed, delta) = (report.seed, report.details.delta);
        Ok(Self { player, material, hold_out_plan, usage, tested, failed, seed, delta })
    }

    /// Of the tests whose names pass `counts`.
    pub fn score(&self, counts: impl Fn(&str) -> bool) -> Score {
        let training_sets = self.usage.training_sets.iter().filter(|(name, _)| counts(name));
        let traces: BTreeSet<&Trace> = training_sets.map(|(_, trace)| trace).collect();
        self.hold_out_plan.score(&self.player.subject, &traces, self.seed, self.delta)
    }

    pub fn report(&self) -> SuiteReport {
        let (Self { usage, hold_out_plan, .. }, subject) = (self, &self.player.subject);
        let score = match usage.shortfall(subject) {
            _ if hold_out_plan.census.is_empty() => {
                Err(format!("the driver makes no call on `{}` that can be recorded", subject.name))
            }
            Some(why) => Err(why),
            None => Some(self.score(|_| true)).filter(|it| it.estimate.is_some()).ok_or(format!(
                "no method of `{}` is both refused and not in the driver's walks, so there is nothing to predict",
                subject.name
            )),
        };
        let Score { estimate, lower, upper } =
            score.clone().unwrap_or(Score { estimate: None, lower: 0.0, upper: 1.0 });
        SuiteReport {
            model: SuiteModel::Guards,
            tests: BTreeSet::from_iter(usage.training_sets.iter().map(|(name, _)| name)).len(),
            steps: usage.training_sets.iter().map(|(_, trace)| trace.own().len()).sum(),
            calls: usage.calls,
            calls_used: usage.used,
            unused: usage.unused(),
            unscored: score.err(),
            bcr: estimate,
            bcr_lower: lower,
            bcr_upper: upper,
            gaps: gaps::describe(subject, &hold_out_plan.census.gaps(&self.tested)),
            ..SuiteReport::default()
        }
    }

    pub fn suggestions(&mut self, most: usize) -> Result<Vec<Suggestion>> {
        let (gaps, simple) =
            (self.hold_out_plan.census.gaps(&self.tested), &self.material.simple_walks);
        let inventor =
            Inventor::new(&mut self.player, &gaps, simple, &self.hold_out_plan.starts, self.seed);
        let (ideas, subject) = (inventor.ideas(most)?, &self.player.subject);
        let suggestion = |Idea { gap, actions, step, played, changes, .. }| Suggestion {
            actions,
            replies: played.replies.iter().map(ToString::to_string).collect(),
            step,
            title: Title::Gap {
                method: subject.name_of(gap.method).to_owned(),
                when: gap.when(subject).replace("that was ", ""),
            },
            is_ok: gap.is_ok,
            panics: played.calls().any(|call| call.has_panicked),
            changes,
        };
        Ok(ideas.into_iter().map(suggestion).collect())
    }
}
