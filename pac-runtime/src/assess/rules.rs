//! Says what became of each rule, once exploration is over, and decides the `possible` ones.

use super::Measured;
use crate::explore::Rescuer;
use crate::lab::{Halt, Lab};
use crate::model::{Machine, Paths, StateId};
use crate::report::{RuleNote, RuleStatus, Warning};
use crate::rules::{Sort, Watched, stuck_states};
use crate::text::{counted, grouped, sequence};
use crate::verdict::Judgement;
use crate::{Report, Verdict};

type Finding = (RuleStatus, String);

pub(super) fn settle(lab: &mut Lab, measured: &Measured, report: &mut Report) -> Result<(), Halt> {
    lab.beside_budget(|lab| {
        measured.machine().map_or(Ok(()), |machine| lab.challenge(machine))?;
        // If the model still breaks a rule, the system has shown it to be wrong.
        let doubted = measured.closed().map_or(Vec::new(), |machine| lab.ways_to_break(machine));
        for nth in 0..lab.monitor.rules.len() {
            let closed = measured.closed().filter(|_| doubted.iter().all(|(it, _)| *it != nth));
            let (status, finding) = match lab.monitor.rules[nth].rule.sort {
                Sort::Possible => possible(lab, nth, closed, report)?,
                _ => kept(lab, &lab.monitor.rules[nth], closed, report),
            };
            report.details.rules.push(note(&lab.monitor.rules[nth], status, finding));
        }
        Ok(())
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

/// Of a `never` or an `only` that no execution broke.
fn kept(lab: &Lab, watched: &Watched, closed: Option<&Machine>, report: &mut Report) -> Finding {
    let Watched { rule, triggered, has_succeeded, has_begun, .. } = watched;
    let (action, walks) = (&rule.action.text, counted(*triggered, "walk"));
    let idle = match &rule.after {
        Some(after) if !has_begun => Some(format!("`{}` never succeeded", after.text)),
        _ if *triggered == 0 => Some(format!("`{action}` was never called while it was forbidden")),
        _ if !has_succeeded && !rule.is_ban() => Some(format!("`{action}` never succeeded at all")),
        _ => None,
    };
    match (idle, closed) {
        (Some(why), _) => {
            report.warn(Warning::UntriggeredRule, &format!("nothing triggered `{rule}`: {why}"));
            (RuleStatus::Untriggered, "was never triggered".to_owned())
        }
        (None, Some(machine)) => {
            (RuleStatus::Holds, format!("{}; {walks} tried to break it", whole_of(lab, machine)))
        }
        (None, None) => (RuleStatus::Tried, format!("held on the {walks} that tried to break it")),
    }
}

fn possible(
    lab: &mut Lab,
    nth: usize,
    closed: Option<&Machine>,
    report: &mut Report,
) -> Result<Finding, Halt> {
    let (mut rescuer, rule) = (Rescuer::new(lab, nth), lab.monitor.rules[nth].rule.clone());
    let action = &rule.action.text;
    let why = match closed {
        _ if !rescuer.has_attempts() => "none of the model's actions matches it",
        None => "that takes a closed model",
        Some(_) if lab.options.max_len.is_some() => "`max_len` cuts the model short",
        Some(machine) => {
            let Lab { monitor, vocabulary, .. } = lab;
            let stuck = stuck_states(machine, &mut |symbol, label| {
                monitor.rules[nth].roles(vocabulary, symbol, label).is_action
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
                        format!("{} breaks `{rule}`: nothing that follows makes `{action}` succeed", sequence(&witness)),
                        "give the system a way back; or, if it is meant to end there, drop the rule",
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
    report.warn(warning, &format!("`{rule}` could not be decided, since {why}; {seen}"));
    Ok((RuleStatus::Undecided, "could not be decided".to_owned()))
}
