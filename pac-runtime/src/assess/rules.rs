//! Says what became of each rule, once exploration is over, and decides the `possible` ones.

use super::Measured;
use crate::explore::Rescuer;
use crate::lab::{Halt, Lab};
use crate::model::{Machine, Paths, StateId, Symbol};
use crate::report::{RuleNote, RuleStatus, Warning};
use crate::rules::{Sort, Watched, stuck_states};
use crate::text::{counted, grouped, sequence};
use crate::verdict::Judgement;
use crate::{Report, Verdict};

type Finding = (RuleStatus, String);

/// A closed model, with the real action for each of its own.
type Closed<'m> = Option<(&'m Machine, &'m [Symbol])>;

pub(super) fn settle(lab: &mut Lab, measured: &Measured, report: &mut Report) -> Result<(), Halt> {
    if lab.monitor.rules.is_empty() {
        return Ok(());
    }
    lab.beside_budget(|lab| {
        let model = measured.machine().map(|machine| lab.with_drawn_roles(machine));
        let model = model.as_ref().map(|(machine, real)| (machine, &real[..]));
        let mut doubted = Vec::new();
        if let Some((machine, real)) = model {
            for (nth, way) in lab.ways_through(machine, real) {
                lab.execute(&[way.iter().map(|it| real[it.index()]).collect()])?;
                // The system kept the rule, and so has shown the model to be wrong.
                doubted.push(nth);
            }
        }
        for nth in 0..lab.monitor.rules.len() {
            let closed = model.filter(|_| measured.closed().is_some() && !doubted.contains(&nth));
            let (status, finding) =
                match (idleness(lab, &lab.monitor.rules[nth]), &lab.monitor.rules[nth]) {
                    (Some(why), Watched { rule, .. }) => {
                        report.warn(
                            Warning::UntriggeredRule,
                            &format!("nothing triggered `{rule}`: {why}"),
                        );
                        (RuleStatus::Untriggered, "was never triggered".to_owned())
                    }
                    (None, watched) if watched.rule.sort == Sort::Possible => {
                        possible(lab, nth, closed, report)?
                    }
                    (None, watched) => kept(lab, watched, closed),
                };
            report.details.rules.push(note(&lab.monitor.rules[nth], status, finding));
        }
        lab.monitor.check_patterns().map_err(Halt::Error)
    })
}

pub(super) fn note(watched: &Watched, status: RuleStatus, finding: String) -> RuleNote {
    RuleNote { rule: watched.rule.to_string(), status, walks: watched.triggered, finding }
}

fn whole_of(lab: &Lab, machine: &Machine) -> String {
    format!(
        "holds on all of the model, in each of its {}{}{}",
        counted(machine.reported_states(), "state"),
        if lab.drawn.is_some() { ", with its samples of arguments" } else { "" },
        lab.options.max_len.map_or(String::new(), |most| format!(", up to {most} steps")),
    )
}

/// Why the rule, or a part of it, checked nothing.
fn idleness(lab: &Lab, watched: &Watched) -> Option<String> {
    let Watched { rule, triggered, has_succeeded, has_begun, has_ended, .. } = watched;
    let mut outputs = rule.patterns().flat_map(|pattern| &pattern.outputs);
    if let Some(output) = outputs.find(|output| !lab.vocabulary.outputs().contains(output)) {
        return Some(format!("no step was seen to give `{output}`"));
    }
    let action = &rule.action.text;
    match (&rule.after, &rule.until) {
        _ if rule.sort == Sort::Possible => None,
        (Some(after), _) if !has_begun => Some(format!("`{}` never succeeded", after.text)),
        (_, Some(until)) if !has_ended => Some(format!("`{}` never succeeded", until.text)),
        _ if *triggered == 0 => Some(format!("`{action}` was never called while it was forbidden")),
        _ if !has_succeeded && !rule.is_ban() => Some(format!("`{action}` never succeeded at all")),
        _ => None,
    }
}

/// Of a `never` or an `only` that no execution broke.
fn kept(lab: &Lab, watched: &Watched, closed: Closed) -> Finding {
    let walks = counted(watched.triggered, "walk");
    match closed {
        Some((machine, _)) => {
            (RuleStatus::Holds, format!("{}; {walks} tried to break it", whole_of(lab, machine)))
        }
        None => (RuleStatus::Tried, format!("held on the {walks} that tried to break it")),
    }
}

fn possible(
    lab: &mut Lab,
    nth: usize,
    closed: Closed,
    report: &mut Report,
) -> Result<Finding, Halt> {
    let (mut rescuer, rule) = (Rescuer::new(lab, nth), lab.monitor.rules[nth].rule.clone());
    let action = &rule.action.text;
    let mut undecided = |warning, why: &str| {
        report.warn(warning, &format!("`{rule}` could not be decided, since {why}"));
        Ok((RuleStatus::Undecided, "could not be decided".to_owned()))
    };
    let why = match closed {
        _ if !rescuer.has_attempts() => {
            return undecided(Warning::UndecidedRule, "no action that was made matches it");
        }
        _ if lab.options.max_len.is_some() => {
            return undecided(Warning::UndecidedRule, "`max_len` cuts every way back short");
        }
        None => "that takes a closed model",
        Some((machine, real)) => {
            let Lab { monitor, vocabulary, .. } = lab;
            let stuck = stuck_states(machine, &mut |symbol, label| {
                monitor.rules[nth].roles(vocabulary, real[symbol.index()], label).is_action
            });
            let Some(way) =
                stuck.first().and_then(|&it| Paths::new(machine, StateId::START).to(it))
            else {
                return Ok((RuleStatus::Holds, whole_of(lab, machine)));
            };
            if !rescuer.recovers(lab, &way)? {
                let witness = lab.vocabulary.names(&way);
                if report.verdict != Verdict::Fault {
                    report.overrule(Judgement::new(
                        Verdict::Fault,
                        format!("{} breaks `{rule}`: from there, neither the model nor any walk has a way to `{action}`", sequence(&witness)),
                        "give the system a way back; or show the one that it has, in `scenarios`; or, if it is meant to end there, drop the rule",
                    ));
                    report.witness = Some(witness);
                }
                let (stuck, all) =
                    (grouped(stuck.len()), counted(machine.reported_states(), "state"));
                return Ok((RuleStatus::Stuck, format!("is broken in {stuck} of {all}")));
            }
            "the system found a way back that the model lacks"
        }
    };
    let (warning, seen) = match rescuer.sample(lab)? {
        Ok(places) => (
            Warning::UndecidedRule,
            format!(
                "a walk made `{action}` succeed from each of {} tried",
                counted(places, "place")
            ),
        ),
        Err(place) => (
            Warning::NoWayBack,
            format!(
                "no walk made `{action}` succeed after {}",
                sequence(&lab.vocabulary.names(&place))
            ),
        ),
    };
    undecided(warning, &format!("{why}; {seen}"))
}
