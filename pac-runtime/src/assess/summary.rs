//! Judges a measurement, and writes it up.

use super::Measured;
use crate::explore::{self, Stage};
use crate::holdout;
use crate::lab::Lab;
use crate::model::{Label, Model, Reply, Symbol, Vocabulary};
use crate::report::{CurvePoint, Difference, HoldOutSummary, Reach};
use crate::verdict::{self, Evidence, Growth};
use crate::{Report, Sampler, bounds, text};

pub(super) const MOST_DIFFERENCES: usize = 3;
const MOST_CURVE_POINTS: usize = 24;

pub(super) fn report(name: &str, lab: &Lab, measured: &Measured) -> Report {
    let (options, machine) = (lab.options, &measured.model.machine);
    let evidence = evidence(lab, measured);
    let mut report = Report::new(name, options, verdict::judge(&evidence, options));
    report.warnings = verdict::warnings(&evidence, options);
    if let Some((word, panic)) = &lab.tally.swallowed {
        report.warnings.push(format!(
            "the system panicked and caught it, as an executor does for a task, in {}: {} at {}",
            text::sequence(&lab.vocabulary.names(word)),
            panic.message,
            panic.place
        ));
    }
    report.states = evidence.states;
    report.bcr = evidence.score.estimate;
    if options.sampler != Sampler::Paper && !measured.hold_out.cases.is_empty() {
        (report.bcr_lower, report.bcr_upper) =
            (Some(evidence.score.lower), Some(evidence.score.upper));
    }
    let (distinct_positives, distinct_negatives) = measured.hold_out.distinct();
    let wrong = measured.hold_out.mispredicted(machine).into_iter().take(MOST_DIFFERENCES);
    let details = &mut report.details;
    details.looks = measured.looks;
    details.metric = evidence.metric;
    details.baseline = evidence.baseline;
    details.hold_out = (!measured.hold_out.cases.is_empty()).then_some(HoldOutSummary {
        confusion: evidence.confusion,
        distinct_positives,
        distinct_negatives,
    });
    details.reach = measured.stage.map(|stage| Reach {
        closed: matches!(stage, Stage::Closed | Stage::Settled),
        repeats: explore::repeats(options),
        longest_walk: explore::LONG_WALK,
        max_len: options.max_len,
    });
    details.differences = wrong
        .map(|(word, predicted, got)| difference(&lab.vocabulary, &word, predicted, got))
        .collect();
    details.curve = curve(measured, lab.tally.executions - measured.hold_out.cases.len());
    let model = Model::new(machine, &lab.vocabulary);
    details.counting_bound = Some(bounds::counting_for(&model, options.eps, options.delta))
        .filter(|tests| tests.is_finite());
    details.model = Some(model);
    report
}

fn evidence(lab: &Lab, measured: &Measured) -> Evidence {
    let machine = &measured.model.machine;
    let has_sink = machine.rejecting_sink().is_some();
    let failed = lab
        .vocabulary
        .actions()
        .iter()
        .zip(&lab.tally.succeeded)
        .filter(|&(_, &succeeded)| !succeeded);
    Evidence {
        stage: measured.stage,
        states: machine.reported_states(),
        proven_states: measured.proven_states - usize::from(has_sink),
        metric: measured.metric,
        confusion: measured.hold_out.confusion(machine),
        score: measured.score(),
        baseline: holdout::baseline(&measured.hold_out.cases, lab.form(), measured.metric),
        actions: lab.action_count(),
        never_succeeded: failed.map(|(name, _)| name.clone()).collect(),
        outputs: lab.vocabulary.outputs().len(),
        growth: measured.growth.as_ref().map(|growth| Growth {
            after: lab.vocabulary.names(&growth.after),
            repeating: lab.vocabulary.names(&growth.unit),
            checked_to: growth.checked_to,
        }),
    }
}

pub(super) fn difference(
    vocabulary: &Vocabulary,
    word: &[Symbol],
    expected: Label,
    observed: Label,
) -> Difference {
    let (expected, observed) =
        describe_pair(vocabulary.reply(expected).as_ref(), vocabulary.reply(observed).as_ref());
    Difference { actions: vocabulary.names(word), expected, observed }
}

/// Two replies as text. Ending the sequence is mentioned only if nothing else sets them apart.
pub fn describe_pair(first: Option<&Reply>, second: Option<&Reply>) -> (String, String) {
    let plain = |reply: Option<&Reply>| reply.map_or("nothing".to_owned(), Reply::to_string);
    let say = |reply: Option<&Reply>| match plain(reply) {
        text if plain(first) == plain(second) && reply.is_some_and(Reply::ends) => {
            format!("{text} and the end of the sequence")
        }
        text => text,
    };
    (say(first), say(second))
}

/// Earlier models are scored on the final hold-out, which costs no executions.
fn curve(measured: &Measured, training: usize) -> Vec<CurvePoint> {
    let earlier =
        measured.history.iter().step_by(measured.history.len().div_ceil(MOST_CURVE_POINTS).max(1));
    let models = earlier
        .map(|(executions, machine)| (*executions, machine))
        .chain([(training, &measured.model.machine)]);
    let point = |(executions, machine)| {
        let bcr = measured.hold_out.confusion(machine).estimate(measured.metric)?;
        Some(CurvePoint { executions, states: machine.reported_states(), bcr })
    };
    models.filter_map(point).collect()
}
