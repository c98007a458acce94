//! When a worker checks the laws of a state, and what it keeps of those checks.
//!
//! A law is checked where the sequence ends, so it can have no effect on a reply. One that is about a
//! kind of step is checked at such steps, near the end.

use crate::laws::{Check, Checked, Checking, check_drops};

/// A law about a kind of step is checked in this many last steps of a sequence.
const CHECKED_STEPS: usize = 8;

/// One law of a state, as the attribute describes it.
#[derive(Clone, Copy)]
pub struct Line {
    /// Its place among the test's laws.
    pub law: usize,
    pub name: &'static str,
    pub is_offer: bool,
    pub when: When,
    /// The source of each of its expressions.
    pub source: &'static [&'static str],
}

/// At which points of a sequence a law is checked.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    /// Before the first step and after each, in every execution.
    Always,
    AtTheEnd,
    /// After a step that succeeded. The line is given that action.
    AfterStep,
    /// As `AfterStep`, and before that step too.
    AroundStep,
    /// As `AroundStep`, whether or not the step succeeds.
    AroundAnyStep,
    /// Once the system has been dropped.
    AfterDrop,
}

/// Which action a line is given.
#[derive(Clone, Copy)]
pub(super) enum Given {
    None,
    Last,
    Next,
}

/// A point between two steps.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub steps: usize,
    pub steps_left: usize,
    pub has_succeeded: bool,
}

/// The checks of one execution.
#[derive(Default)]
pub(super) struct Checks {
    checking: Checking,
    /// Chooses among the ways to check a law, in a sample.
    turn: usize,
    done: Vec<Checked>,
    /// Those that have seen the state before the coming step.
    begun: Vec<(usize, Check)>,
    drops: Option<usize>,
}

impl Checks {
    pub fn new(checking: Checking, turn: usize) -> Self {
        Self { checking, turn, ..Self::default() }
    }

    pub fn is_due(&self, steps_left: usize) -> bool {
        self.checking != Checking::Nothing && steps_left <= CHECKED_STEPS
    }

    pub fn check(&mut self, line: &Line, point: Point, run: &mut dyn FnMut(&mut Check, Given)) {
        let is_wanted =
            line.when == When::Always || self.checking.includes(line.law, line.is_offer);
        if !is_wanted || self.done.iter().any(|it| it.law == line.law && it.violation.is_some()) {
            return;
        }
        let turn = (!self.checking.is_thorough()).then_some(self.turn + point.steps);
        let new = || Check::new(line.source, turn);
        match line.when {
            When::Always => self.finish(line, point, ran(new(), line, Given::None, run)),
            When::AtTheEnd if point.steps_left == 0 => {
                self.finish(line, point, ran(new(), line, Given::None, run))
            }
            When::AfterStep if point.has_succeeded => {
                self.finish(line, point, ran(new(), line, Given::Last, run))
            }
            When::AroundStep | When::AroundAnyStep => {
                if let Some(place) = self.begun.iter().position(|it| it.0 == line.law) {
                    let (_, check) = self.begun.remove(place);
                    if point.has_succeeded || line.when == When::AroundAnyStep {
                        self.finish(line, point, ran(check, line, Given::Last, run));
                    }
                }
                let before = (point.steps_left > 0).then(|| ran(new(), line, Given::Next, run));
                self.begun.extend(before.filter(Check::has_kept).map(|it| (line.law, it)));
            }
            When::AfterDrop if point.steps_left == 0 => self.drops = Some(line.law),
            _ => {}
        }
    }

    fn finish(&mut self, line: &Line, Point { steps, .. }: Point, check: Check) {
        let Some((cost, violation)) = check.finish() else { return };
        // An invariant that holds is noted once, and not for each step.
        if line.when != When::Always || steps == 0 || violation.is_some() {
            self.done.push(Checked { law: line.law, steps, cost, violation });
        }
    }

    /// Gives the results of all the checks. It is called once the system has been dropped, after so
    /// many `steps`.
    pub fn take(&mut self, steps: usize, has_panicked: bool) -> Vec<Checked> {
        let Self { mut done, drops, .. } = std::mem::take(self);
        if let Some(law) = drops {
            let mut check = Check::default();
            check_drops(&mut check, has_panicked);
            if let Some((cost, violation)) = check.finish() {
                done.push(Checked { law, steps, cost, violation });
            }
        }
        done
    }
}

/// `check`, after the law's line has reported to it.
fn ran(
    mut check: Check,
    line: &Line,
    given: Given,
    run: &mut dyn FnMut(&mut Check, Given),
) -> Check {
    let mut passes = || {
        run(&mut check, given);
        while check.wants_another_pass() {
            run(&mut check, given);
        }
    };
    if let Err(panic) = super::run_unobserved(&mut passes) {
        check.panicked(line.name, &panic);
    }
    check
}
