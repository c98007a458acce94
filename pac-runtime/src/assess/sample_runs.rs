//! Gathers what `cargo pac` makes an explanation of, after the verdict and apart from it.

use super::{Pipeline, Plan, laws};
use crate::collections::CollectVec;
use crate::exec::Executor;
use crate::explore::{Effort, WalkGenerator};
use crate::model::{Interner, Label, Model, Paths, Reply, Word};
use crate::panics::Origin;
use crate::random::Random;
use crate::report::{FaultSort, SampleRun, WitnessStep};
use crate::system::{Execution, Wants};
use crate::{Outcome, Report, Verdict};

/// As many walks as this many rounds have, each from the start or from a state of the model.
const ROUNDS: usize = 3;
const LONGEST_WALK: usize = 48;

impl Plan {
    pub(super) fn add_sample_runs(
        &self,
        executor: &mut Executor,
        pipeline: &Pipeline,
        report: &mut Report,
    ) {
        let first = report.details.faults.first().filter(|it| !it.known).map(|it| it.kind);
        // The witness would hang, or end a program.
        let may_run = !matches!(first, Some(FaultSort::Hang | FaultSort::Crash));
        if first == Some(FaultSort::Rule) && report.details.model.is_none() {
            let closure = pipeline.sketch(executor, Vec::new()).filter(|it| it.stage.is_closed());
            report.details.sample_runs.get_or_insert_default().sketch =
                closure.map(|it| Model::new(&it.machine, &executor.vocabulary));
        }
        let words = walks(executor, report);
        let mut sample_runs = report.details.sample_runs.take().unwrap_or_default();
        sample_runs.action_type = executor.action_type().map(str::to_owned);
        sample_runs.never_succeeded = executor.never_succeeded();
        sample_runs.view_names.clone_from(&self.view_names);
        if let Some(Ok(word)) =
            report.witness.as_ref().filter(|_| may_run).map(|it| executor.word(it))
        {
            sample_runs.witness = steps(executor, word);
        }
        let (mut actions, mut views) = (Interner::default(), Interner::default());
        for (word, execution) in words.iter().zip(executor.inspect(&words, Wants::VIEWS)) {
            let outcomes: Vec<Outcome> = execution.replies.iter().map(Reply::outcome).collect_vec();
            let names = executor.vocabulary.names(&word[..outcomes.len().min(word.len())]);
            let labels: Vec<Label> =
                execution.replies.iter().map(|it| executor.vocabulary.label(it)).collect_vec();
            let broken = executor.monitor.check(
                &executor.vocabulary,
                &word[..labels.len()],
                &labels,
                &execution.picked,
                false,
            );
            let has_panicked = execution
                .panics
                .iter()
                .any(|(_, it)| it.origin == Origin::Step && !it.is_capacity_overflow());
            // The run has not looked for it in these walks, so it may be a fault that nobody knows of.
            let is_news = report.details.faults.is_empty();
            if let Some(&(steps, _)) = broken.iter().min().filter(|_| is_news) {
                sample_runs.trouble = Some(names[..steps].to_vec());
            } else if execution.failure.is_some() || (has_panicked && is_news) {
                sample_runs.trouble = Some(names);
                continue;
            }
            sample_runs.walks.push(SampleRun {
                actions: names.iter().map(|name| actions.intern(name)).collect_vec(),
                views: (0..=names.len())
                    .map(|it| view(&execution, it).map(|it| views.intern(it)))
                    .collect_vec(),
                outcomes,
            });
        }
        if may_run && executor.form().answers_prefixes() {
            let mut words = random_walks(executor, &[], true);
            words.truncate(Effort::of(executor.options).round);
            sample_runs.offers = laws::try_offers(executor, &words);
        }
        (sample_runs.actions, sample_runs.views) =
            (actions.texts().to_vec(), views.texts().to_vec());
        report.details.sample_runs = Some(sample_runs);
    }
}

fn view(execution: &Execution, steps: usize) -> Option<&str> {
    let at = execution.views.binary_search_by_key(&steps, |(before, _)| *before).ok()?;
    Some(&execution.views[at].1)
}

fn steps(executor: &mut Executor, word: Word) -> Vec<WitnessStep> {
    let executions = executor.inspect(std::slice::from_ref(&word), Wants::ALL);
    let Some(execution) = executions.first() else { return Vec::new() };
    let first = executor.form().first_replied(word.len());
    let step = |(nth, action): (usize, String)| WitnessStep {
        action,
        reply: nth
            .checked_sub(first)
            .and_then(|it| execution.replies.get(it))
            .filter(|&it| *it != executor.form().panicked())
            .map(Reply::in_full),
        view: view(execution, nth + 1).map(str::to_owned),
    };
    executor.vocabulary.names(&word).into_iter().enumerate().map(step).collect_vec()
}

/// The walks to send along. There are none where a closed model says all that they could, or where a fault came
/// before any model.
fn walks(executor: &mut Executor, report: &Report) -> Vec<Word> {
    let details = &report.details;
    let closed =
        details.model.as_ref().filter(|_| details.reach.as_ref().is_some_and(|it| it.closed));
    let closed = closed.or(details.sample_runs.as_ref().and_then(|it| it.sketch.as_ref()));
    let is_wanted = match closed {
        Some(_) => executor.has_views() == Some(true),
        None => report.verdict != Verdict::Fault,
    };
    if !is_wanted || !executor.form().answers_prefixes() {
        return Vec::new();
    }
    let guide = closed.or(details.sample_runs.as_ref().and_then(|it| it.control_model.as_ref()));
    let mut places = guide.map_or(Vec::new(), |model| Paths::access_sequences(&model.machine));
    let mut words = random_walks(executor, &places, closed.is_none());
    places.append(&mut words);
    places
}

/// They start from `places`, of which the last is the furthest. If it `draws`, half have drawn arguments.
fn random_walks(executor: &mut Executor, places: &[Word], draws: bool) -> Vec<Word> {
    let (count, mut random) =
        (ROUNDS * Effort::of(executor.options).round, Random::new(executor.options.seed));
    let listed = WalkGenerator::listed(executor);
    let mut words = (0..count).map(|_| listed.walk(places, &mut random)).collect_vec();
    if let Some(drawn) = WalkGenerator::drawn(executor).filter(|_| draws) {
        for word in words.iter_mut().step_by(2) {
            *word = executor.word_of(&drawn.simple_walk(&mut random));
        }
    }
    let longest = executor.max_len().min(LONGEST_WALK + places.last().map_or(0, Vec::len));
    words.iter_mut().for_each(|word| word.truncate(longest));
    words
}
