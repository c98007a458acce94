//! Reduces what an explorer found, and how its hold-out went, to what the verdict depends on.

use super::Measured;
use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::exec::{Executor, Outcomes};
use crate::explore::{Effort, Findings, Size, Survey};
use crate::holdout::{self, Confusion, HoldOutResult, Metric};
use crate::model::{Case, Form, Kind, Machine, variant_of};
use crate::options::MOST_EXECUTIONS;
use crate::report::GuardScore;
use crate::values::kind_of;
use crate::verdict::{Demand, Evidence, Method, NamedGrowth, Surveyed};

/// The most that a survey takes beside its hold-outs, in walks.
const SURVEY_WALKS: usize = 100_000;
/// The executions that one walk takes in the sequence form, at most and on average.
const SEQUENCES_PER_WALK: usize = 12;
/// A guard that is right on less than this share, of at least so many cases, has learned little.
const POOR: f64 = 0.7;
const TELLING_CASES: usize = 50;
/// Where a hold-out has more copies of each case than this, training had nearly all of them too.
const MOST_COPIES: usize = 5;

pub(super) fn gather(executor: &Executor, measured: &Measured, demands: Vec<Demand>) -> Evidence {
    let (look, machine) = (measured.look.as_ref(), measured.machine());
    let unknown = Size::default();
    let (method, size) = match &measured.findings {
        &Findings::Hunted { is_finished } => (Method::Hunting { is_finished }, &unknown),
        Findings::Sampled(sampled) => (
            Method::Sampling { has_too_many_outputs: sampled.has_too_many_outputs },
            &Size { proven: sampled.proven_states, ..unknown },
        ),
        Findings::Closure(closure) => (Method::Closing(closure.stage), &closure.size),
        Findings::Survey(survey) => {
            let guards = look.map_or(Vec::new(), |look| guard_scores(executor, look));
            let is_poor =
                |guard: &&GuardScore| guard.cases >= TELLING_CASES && guard.share() < POOR;
            let unpredicted =
                guards.iter().filter(is_poor).map(|guard| guard.kind.clone()).collect_vec();
            let weakest = guards.into_iter().max_by_key(|guard| guard.cases - guard.right);
            let surveyed = Surveyed {
                is_finished: survey.is_finished,
                is_out_of_reach: survey.is_out_of_reach,
                have_samples_closed: survey.closed_samples.is_some(),
                has_guards: !survey.scored.is_empty(),
                novelty: look.and_then(|look| look.novelty),
                weakest: weakest.map(|guard| guard.kind),
                unpredicted,
                is_repetitive: look.is_some_and(|HoldOutResult { hold_out, .. }| {
                    let (positives, negatives) = hold_out.distinct();
                    MOST_COPIES * (positives + negatives) < hold_out.cases.len()
                }),
                has_view: executor.has_views(),
            };
            (Method::Surveying(surveyed), &survey.size)
        }
    };
    // A model that is not whole can't tell whether one of its states is a rejecting sink.
    let may_have_sink = machine.is_none_or(|machine| machine.rejecting_sink().is_some());
    let proven_states = match &measured.findings {
        Findings::Survey(Survey { closed_samples: Some(states), .. }) => *states,
        _ => size.proven.saturating_sub(may_have_sink.into()),
    };
    let is_partial = matches!(method, Method::Closing(stage) if stage.is_too_large());
    let states = machine.filter(|_| !is_partial).map_or(proven_states, Machine::reported_states);
    let metric = look
        .map_or(Metric::given(executor.statistics.any_refused), |look| look.hold_out_plan.metric);
    let last_steps = last_steps(executor);
    Evidence {
        ample_budget: ample_budget(executor, states, demands.is_empty()),
        method,
        demands,
        states,
        proven_states,
        metric,
        confusion: look.map_or(Confusion::default(), |look| look.confusion),
        score: look
            .map_or(Confusion::default().score(metric, executor.options.delta), |look| look.score),
        baseline: look.and_then(|look| baseline(executor, look)),
        actions: executor.action_count(),
        never_succeeded: never_succeeded_among(executor, last_steps.as_ref()),
        answers_last_step: last_steps.is_some(),
        fallible: fallible(executor, &last_steps.unwrap_or_else(|| executor.outcomes_by_kind())),
        banned: executor.banned(),
        open_arguments: (executor.drawn.iter().filter(|_| executor.has_open_sample_values()))
            .flat_map(|drawn| drawn.sample_values.telling_variants(&drawn.shape))
            .collect_vec(),
        most_made: executor.statistics.most_made,
        are_actions_alike: machine.is_some_and(are_actions_alike),
        outputs: executor.vocabulary.outputs().len(),
        growth: size.growth.as_ref().map(|growth| NamedGrowth {
            after: executor.vocabulary.names(&growth.after),
            repeating: executor.vocabulary.names(&growth.unit),
            checked_to: growth.states,
        }),
    }
}

/// Whether each variant wraps the same enum, as in `Alice(Op)` and `Bob(Op)`.
fn is_wrapper(by_kind: &SortedMap<String, Outcomes>) -> bool {
    let mut wrapped = SortedMap::<&str, SortedSet<&str>>::new();
    for kind in by_kind.keys() {
        wrapped.get_or_default(variant_of(kind)).insert(inner_variant(kind));
    }
    SortedSet::from_iter(wrapped.values()).len() == 1
}

/// How each kind has gone, if the driver seems to return only the result of a sequence's last step.
fn last_steps(executor: &Executor) -> Option<SortedMap<String, Outcomes>> {
    if executor.form().answers_prefixes() {
        return None;
    }
    let inner = || is_wrapper(&executor.outcomes_by_kind()).then_some(inner_variant);
    (executor.outcomes_of_last_steps(variant_of))
        .or_else(|| executor.outcomes_of_last_steps(inner()?))
}

/// Each call that can fail, with whether it ever succeeded.
///
/// A call is a variant. But where each variant wraps the same enum, the variants of that one are calls too. Then
/// those count of which more never succeed.
fn fallible(executor: &Executor, by_kind: &SortedMap<String, Outcomes>) -> Vec<(String, bool)> {
    // `true` and `false` are no calls, but the argument of one.
    if executor.action_type() == Some("bool") {
        return Vec::new();
    }
    let banned = executor.banned();
    let calls = |call_of: fn(&str) -> &str| {
        let allowed = executor.vocabulary.actions().iter().filter(|it| !banned.contains(it));
        let mut calls = SortedMap::from_iter(
            allowed.map(|it| (call_of(&kind_of(it)).to_owned(), Outcomes::default())),
        );
        for (kind, own) in by_kind.iter() {
            if let Some(call) = calls.get_mut(call_of(kind)) {
                call.add(*own);
            }
        }
        // A call that always ends in a known fault is excused, as long as some other call works.
        let is_excused = calls.values().any(|it| it.has_succeeded);
        let fallible = calls.into_iter().filter(|(call, it)| match it.has_faulted {
            true => !is_excused,
            false => it.has_failed && (it.has_succeeded || !is_question(call)),
        });
        fallible.map(|(call, it)| (call, it.has_succeeded)).collect_vec()
    };
    let failing = |calls: &[(String, bool)]| {
        calls.iter().filter(|it| !it.1).count() as f64 / calls.len().max(1) as f64
    };
    let (outer, inner) = (calls(variant_of), calls(inner_variant));
    if is_wrapper(by_kind) && failing(&inner) > failing(&outer) { inner } else { outer }
}

/// The `Lock` of the kind `Alice(Lock)`. A kind that wraps none is its own.
fn inner_variant(kind: &str) -> &str {
    kind.split_once('(').map_or(kind, |it| it.1.trim_end_matches(')'))
}

/// To `IsPoisoned`, `false` is an answer and no failure.
fn is_question(call: &str) -> bool {
    ["Is", "Has"]
        .iter()
        .filter_map(|it| call.strip_prefix(it))
        .any(|rest| rest.starts_with(char::is_uppercase))
}

fn baseline(
    executor: &Executor,
    HoldOutResult { hold_out, hold_out_plan, novelty, .. }: &HoldOutResult,
) -> Option<f64> {
    if novelty.is_none() {
        return holdout::baseline(&hold_out.cases, executor.form(), hold_out_plan.metric);
    }
    // Guards answer for the last step alone, as a model of whole sequences does.
    let last =
        |case: &Case| Case::new(case.word.clone(), case.answer.last().copied().collect_vec());
    holdout::baseline(
        &hold_out.cases.iter().map(last).collect_vec(),
        Form::Sequences,
        hold_out_plan.metric,
    )
}

fn are_actions_alike(machine: &Machine) -> bool {
    let is_alike = |state| {
        let mut steps = machine.symbols().map(|symbol| machine.step(state, symbol));
        steps.next().is_some_and(|first| steps.all(|step| step == first))
    };
    machine.action_count() > 1 && machine.state_count() > 1 && machine.states().all(is_alike)
}

/// How often the guards were right, for each kind of action that has cases in the hold-out.
pub(super) fn guard_scores(executor: &Executor, look: &HoldOutResult) -> Vec<GuardScore> {
    let score =
        |kind| GuardScore { kind: executor.kinds.name(kind).to_owned(), cases: 0, right: 0 };
    let mut scores: Vec<GuardScore> = Kind::all(executor.kinds.count()).map(score).collect_vec();
    for (case, mistake) in look.hold_out.cases.iter().zip(&look.wrong_steps) {
        let Some(&last) = case.word.last() else { continue };
        let score = &mut scores[executor.kinds.of(last).index()];
        score.cases += 1;
        score.right += usize::from(mistake.is_none());
    }
    scores.retain(|score| score.cases > 0);
    scores
}

/// Enough to close as many states as the test allows, and to survey a larger system if it may.
/// A budget is only a ceiling, so it does no harm to be generous.
fn ample_budget(executor: &Executor, states: usize, may_survey: bool) -> usize {
    let (options, actions, effort) =
        (executor.options, executor.action_count(), Effort::of(executor.options));
    let transitions = options.state_limit().max(states) * actions;
    let hold_outs = 8 * effort.cases(transitions, options.eps, options.delta / 64.0);
    let closing = transitions * (2 * actions + 40) + 4_000 + hold_outs;
    let walks = SURVEY_WALKS + 16 * effort.walks(options.eps, options.delta / 8.0);
    let surveying =
        if executor.form().answers_prefixes() { walks } else { walks * SEQUENCES_PER_WALK };
    let ample =
        (closing + if may_survey { surveying } else { 0 }).max(2 * options.execution_limit());
    ample.next_multiple_of(10usize.pow(ample.ilog10())).min(MOST_EXECUTIONS)
}

/// The model's actions that have not succeeded so far.
pub(super) fn never_succeeded(executor: &Executor) -> Vec<String> {
    never_succeeded_among(executor, last_steps(executor).as_ref())
}

fn never_succeeded_among(
    executor: &Executor,
    last_steps: Option<&SortedMap<String, Outcomes>>,
) -> Vec<String> {
    let Some(kinds) = last_steps else { return executor.never_succeeded() };
    let has_failed = |it: &&String| kinds.get(&*kind_of(it)).is_some_and(|it| !it.has_succeeded);
    executor.vocabulary.actions().iter().filter(has_failed).cloned().collect_vec()
}
