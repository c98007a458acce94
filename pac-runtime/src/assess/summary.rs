//! Judges a measurement, and writes it up.

use super::{Measured, evidence};
use crate::collections::CollectVec;
use crate::exec::Executor;
use crate::explore::{Closure, Findings, LONG_WALK, Survey};
use crate::holdout::{HoldOutResult, Mistake};
use crate::model::{Kind, Machine, Model, Reply, Word};
use crate::report::{Arguments, CurvePoint, Difference, HoldOutSummary, Reach, SurveySummary};
use crate::verdict::{self, Demand, Evidence};
use crate::{Claim, Report, Sampler, Verdict, bounds};

const MOST_DIFFERENCES: usize = 3;
const MOST_CURVE_POINTS: usize = 24;

pub(super) fn report(
    name: &str,
    executor: &Executor,
    measured: &Measured,
    demands: Vec<Demand>,
) -> Report {
    let (options, look) = (executor.options, measured.look.as_ref());
    let evidence = evidence::gather(executor, measured, demands);
    let mut report = Report::new(name, options, verdict::judge(&evidence, options));
    report.claim = evidence.method.claim();
    for (warning, text) in verdict::warnings(&evidence, options) {
        report.warn(warning, &text);
    }
    report.details.has_too_many_states = report.verdict == Verdict::Inadequate
        && verdict::too_many_states(&evidence, options).is_some();
    report.states = evidence.states;
    (report.details.looks, report.details.metric) = (measured.looks, evidence.metric);
    report.details.baseline = evidence.baseline;
    if let Some(look) = look.filter(|look| !look.hold_out.cases.is_empty()) {
        add_score(&mut report, executor, look);
    }
    if matches!(&measured.findings, Findings::Closure(it) if it.depth.is_cut) {
        report.note("the budget ran out before the longer sequences were tried, so a state that takes several steps to show may be missing".to_owned());
    }
    let details = &mut report.details;
    match &measured.findings {
        Findings::Closure(closure) => {
            details.reach = Some(reach(executor, closure));
            details.curve = look.map_or(Vec::new(), |look| curve(executor, closure, look));
        }
        Findings::Survey(survey) => {
            details.survey = Some(summarise(executor, survey, look, &evidence))
        }
        Findings::Sampled(_) | Findings::Hunted { .. } => {}
    }
    details.arguments = executor.drawn.as_ref().map(|_| Arguments {
        walks: measured.drawn_walks,
        samples: if report.claim == Some(Claim::Faults) { 0 } else { executor.action_count() },
        open: evidence.open_arguments.clone(),
    });
    details.model = measured.machine().map(|machine| Model::new(machine, &executor.vocabulary));
    details.counting_bound = (details.model.as_ref())
        .map(|model| bounds::counting_for(model, options.eps, options.delta))
        .filter(|tests| tests.is_finite());
    report
}

fn add_score(report: &mut Report, executor: &Executor, look: &HoldOutResult) {
    report.bcr = look.score.estimate;
    if executor.options.sampler != Sampler::Paper {
        (report.bcr_lower, report.bcr_upper) = (Some(look.score.lower), Some(look.score.upper));
    }
    report.novelty_upper = look.novelty.map(|novelty| novelty.upper);
    let (distinct_positives, distinct_negatives) = look.hold_out.distinct();
    report.details.hold_out =
        Some(HoldOutSummary { confusion: look.confusion, distinct_positives, distinct_negatives });
    // Guards predict the class of a reply, and an automaton the reply itself.
    let reply = |label| match look.novelty {
        Some(_) => Some(executor.reply_classes.reply(label)),
        None => executor.vocabulary.reply(label),
    };
    let describe = |Mistake { word, predicted, got }: Mistake| {
        let pair = Reply::describe_pair(reply(predicted).as_ref(), reply(got).as_ref());
        Difference::new(executor.vocabulary.names(&word), pair)
    };
    report.details.differences =
        look.mistakes().into_iter().take(MOST_DIFFERENCES).map(describe).collect_vec();
}

fn reach(executor: &Executor, Closure { stage, depth, repeats, .. }: &Closure) -> Reach {
    Reach {
        closed: stage.is_closed(),
        repeats: *repeats,
        longest_walk: LONG_WALK.max(depth.longest_walk),
        max_len: executor.options.max_len,
        spares_trap: depth.spares_trap,
        triples: depth.triples,
        cycle_repeats: depth.cycle_repeats,
    }
}

fn summarise(
    executor: &Executor,
    survey: &Survey,
    look: Option<&HoldOutResult>,
    evidence: &Evidence,
) -> SurveySummary {
    let name = |kind: Kind| executor.kinds.name(kind).to_owned();
    let group = |actions: &Word| match actions[..] {
        [only] => executor.vocabulary.name(only).to_owned(),
        _ => name(executor.kinds.of(actions[0])),
    };
    let unscored = Kind::all(executor.kinds.count()).filter(|kind| !survey.scored.contains(kind));
    SurveySummary {
        growth: evidence.growth.as_ref().map(ToString::to_string),
        walks: look.map_or(0, |look| look.hold_out.walks.len()),
        novel: look.map_or(0, |look| look.hold_out.novel),
        places: survey.places,
        longest_walk: survey.longest_walk,
        outline_states: survey.outline_states,
        set_aside: survey.set_aside.iter().map(group).collect_vec(),
        has_view: executor.has_views() == Some(true),
        has_outputs: evidence.outputs > 0,
        guards: look.map_or(Vec::new(), |look| evidence::guard_scores(executor, look)),
        unscored: unscored.filter(|_| look.is_some()).map(name).collect_vec(),
    }
}

/// Earlier models are scored on the final hold-out, which costs no executions.
fn curve(
    executor: &Executor,
    Closure { history, machine, .. }: &Closure,
    look: &HoldOutResult,
) -> Vec<CurvePoint> {
    let training = executor.statistics.executions - look.hold_out.cases.len();
    let earlier = history.iter().step_by(history.len().div_ceil(MOST_CURVE_POINTS).max(1));
    let models =
        earlier.map(|(executions, machine)| (*executions, machine)).chain([(training, machine)]);
    let point = |(executions, machine): (usize, &Machine)| {
        let bcr = look.hold_out.confusion(machine).estimate(look.hold_out_plan.metric)?;
        Some(CurvePoint { executions, states: machine.reported_states(), bcr })
    };
    models.filter_map(point).collect_vec()
}
