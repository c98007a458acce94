//! Says what became of each rule, once exploration is over, and decides the `possible` ones.

use super::Measured;
use crate::Report;
use crate::collections::CollectVec;
use crate::exec::{Executor, Stop};
use crate::explore::ReachabilitySearch;
use crate::model::{Machine, Paths, StateId, Symbol};
use crate::report::{FaultNote, FaultSort, RuleNote, RuleStatus, Warning};
use crate::rules::{RuleKind, Watched, stuck_states};
use crate::text::{counted, grouped, sequence};

/// A rule's status, and the words that follow the rule in the report.
type Decision = (RuleStatus, String);

/// A closed model, with the real action for each of its own.
type Closed<'m> = Option<(&'m Machine, &'m [Symbol])>;

/// Gives the `possible` rules that are broken. The executor has the faults of the other rules.
pub(super) fn check(
    executor: &mut Executor,
    measured: &Measured,
    report: &mut Report,
) -> Result<Vec<FaultNote>, Stop> {
    let mut faults = Vec::new();
    if executor.monitor.rules.is_empty() {
        return Ok(faults);
    }
    executor.beside_budget(|executor| {
        let model = measured.machine().map(|machine| executor.with_drawn_roles(machine));
        let model = model.as_ref().map(|(machine, real)| (machine, &real[..]));
        let mut doubted = Vec::new();
        if let Some((machine, real)) = model {
            for (nth, way) in executor.ways_through(machine, real) {
                executor.execute(&[way.iter().map(|it| real[it.index()]).collect_vec()])?;
                // The system kept the rule, and so has shown the model to be wrong.
                doubted.push(nth);
            }
        }
        for nth in 0..executor.monitor.rules.len() {
            let closed = model.filter(|_| measured.closed().is_some() && !doubted.contains(&nth));
            let watched = &executor.monitor.rules[nth];
            if watched.is_broken {
                continue;
            }
            let (status, finding) = if let Some(why) = idleness(executor, watched) {
                let warning = format!("nothing triggered `{}`: {why}", watched.rule);
                report.warn(Warning::UntriggeredRule, &warning);
                (RuleStatus::Untriggered, "was never triggered".to_owned())
            } else if watched.rule.kind == RuleKind::Possible {
                possible(executor, nth, closed, report, &mut faults)?
            } else {
                kept(executor, watched, closed.filter(|_| watched.rule.same.is_none()))
            };
            report.details.rules.push(note(&executor.monitor.rules[nth], status, finding));
        }
        executor.monitor.check_patterns().map_err(Stop::Error)
    })?;
    Ok(faults)
}

/// Notes each rule that an execution broke, whether or not that fault is known.
pub(super) fn mention_broken(executor: &Executor, report: &mut Report) {
    let broken = executor.monitor.rules.iter().filter(|it| it.is_broken);
    report
        .details
        .rules
        .extend(broken.map(|it| note(it, RuleStatus::Broken, "is broken".to_owned())));
}

fn note(watched: &Watched, status: RuleStatus, finding: String) -> RuleNote {
    RuleNote { rule: watched.rule.to_string(), status, walks: watched.triggered, finding }
}

fn whole_of(executor: &Executor, machine: &Machine) -> String {
    format!(
        "holds on all of the model, in each of its {}{}{}",
        counted(machine.reported_states(), "state"),
        if executor.drawn.is_some() { ", with typical arguments" } else { "" },
        executor.options.max_len.map_or(String::new(), |most| format!(", up to {most} steps")),
    )
}

/// Why the rule, or a part of it, checked nothing.
fn idleness(executor: &Executor, watched: &Watched) -> Option<String> {
    let Watched { rule, triggered, has_succeeded, has_begun, has_ended, .. } = watched;
    let mut outputs = rule.patterns().flat_map(|pattern| &pattern.outputs);
    if let Some(output) = outputs.find(|output| !executor.vocabulary.outputs().contains(output)) {
        return Some(format!("no step was seen to give `{output}`"));
    }
    let action = &rule.action.text;
    match (&rule.after, &rule.until) {
        _ if rule.kind == RuleKind::Possible => None,
        (Some(after), _) if !has_begun => Some(format!("`{}` never succeeded", after.text)),
        (_, Some(until)) if !has_ended => Some(format!("`{}` never succeeded", until.text)),
        _ if *triggered == 0 => Some(format!("`{action}` was never called while it was forbidden")),
        _ if !has_succeeded && !rule.is_ban() => Some(format!("`{action}` never succeeded at all")),
        _ => None,
    }
}

/// Decides a `never` or an `only` rule that no execution broke.
fn kept(executor: &Executor, watched: &Watched, closed: Closed) -> Decision {
    let walks = counted(watched.triggered, "sequence");
    match closed {
        Some((machine, _)) => (
            RuleStatus::Holds,
            format!("{}; {walks} tried to break it", whole_of(executor, machine)),
        ),
        None => (RuleStatus::Tried, format!("held in the {walks} that tried to break it")),
    }
}

fn possible(
    executor: &mut Executor,
    nth: usize,
    closed: Closed,
    report: &mut Report,
    faults: &mut Vec<FaultNote>,
) -> Result<Decision, Stop> {
    let (mut reachability, rule) =
        (ReachabilitySearch::new(executor, nth), executor.monitor.rules[nth].rule.clone());
    let action = &rule.action.text;
    let mut undecided = |warning, why: &str| {
        report.warn(warning, &format!("`{rule}` could not be decided, since {why}"));
        Ok((RuleStatus::Undecided, "could not be decided".to_owned()))
    };
    let why = match closed {
        _ if !reachability.has_attempts() => {
            return undecided(Warning::UndecidedRule, "no action that was made matches it");
        }
        _ if executor.options.max_len.is_some() => {
            return undecided(Warning::UndecidedRule, "`max_len` cuts every way back short");
        }
        None => "the system has too many states to list",
        Some((machine, real)) => {
            let Executor { monitor, vocabulary, .. } = executor;
            let stuck = stuck_states(machine, &mut |symbol, label| {
                monitor.rules[nth].roles(vocabulary, real[symbol.index()], label).is_action
            });
            let Some(way) =
                stuck.first().and_then(|&it| Paths::new(machine, StateId::START).to(it))
            else {
                return Ok((RuleStatus::Holds, whole_of(executor, machine)));
            };
            if !reachability.recovers(executor, &way)? {
                let witness = executor.vocabulary.names(&way);
                let reason = format!(
                    "{} breaks `{rule}`: from there, neither the model nor any sequence that was tried has a way to `{action}`",
                    sequence(&witness)
                );
                faults.push(FaultNote::new(FaultSort::Rule, rule.to_string(), witness, reason));
                let (stuck, all) =
                    (grouped(stuck.len()), counted(machine.reported_states(), "state"));
                return Ok((RuleStatus::Stuck, format!("is broken in {stuck} of {all}")));
            }
            "the system found a way back that the model lacks"
        }
    };
    let (warning, seen) = match reachability.sample(executor)? {
        Ok(places) => (
            Warning::UndecidedRule,
            format!(
                "some sequence made `{action}` succeed from each of {} tried",
                counted(places, "state")
            ),
        ),
        Err(place) => (
            Warning::NoWayBack,
            format!(
                "no sequence made `{action}` succeed after {}",
                sequence(&executor.vocabulary.names(&place))
            ),
        ),
    };
    undecided(warning, &format!("{why}; {seen}"))
}
