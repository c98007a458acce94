//! What a maintainer should look at first. Each may be just what they meant.

use super::graph::{Edge, StepGraph};
use super::observations::{Observations, Step};
use pac_engine::model::{Model, Paths, StateId, Symbol, variant_of};
use pac_engine::text::{counted, list, sequence};
use pac_runtime::Outcome;
use std::collections::{BTreeMap, BTreeSet};

const MOST_ORDERS: usize = 2;
const MOST_NAMED: usize = 5;
/// A kind is taken for a dead end only if it succeeded this often, and so many steps failed after it.
const FEWEST_SUCCESSES: usize = 20;
const FEWEST_LATER_STEPS: usize = 400;

pub fn find(graph: &StepGraph, model: Option<&Model>, walks: &Observations) -> Vec<String> {
    let sample_runs = walks.sample_runs;
    let mut found = Vec::from_iter(sample_runs.trouble.iter().map(|names| {
        format!(
            "{} shows a fault that the test itself did not meet; add that sequence to `scenarios`",
            sequence(names)
        )
    }));
    match (model, &sample_runs.control_model) {
        (Some(model), _) => {
            found.extend(orders(graph));
            found.extend(moving_refusals(model));
            found.extend(traps(model).filter(|_| graph.is_whole));
        }
        (None, control_model) => {
            if let Some(model) = control_model {
                let own = StepGraph::of_model(model, sample_runs.action_type.as_deref());
                found.extend(orders_in_control_model(&own, graph));
            }
            found.extend(refusals_in_view(walks));
            found.extend(dead_ends(walks));
        }
    }
    let has_explored = model.is_some() || !sample_runs.walks.is_empty();
    if has_explored && !sample_runs.never_succeeded.is_empty() {
        found.push(format!("{} never succeeded", list(&sample_runs.never_succeeded, MOST_NAMED)));
    }
    found
}

/// As [`orders`]. A control model lacks some actions, so it may show an order that the system does not
/// need. Nothing is said if the walks reach any success sooner than the model does.
fn orders_in_control_model(control_model: &StepGraph, walks: &StepGraph) -> Vec<String> {
    let (own, real) = (control_model.ways(&|_| true), walks.ways(&|_| true));
    let has_shortcut = |(name, way): (&String, &Option<Vec<Edge>>)| {
        let real = walks.names.iter().position(|it| it == name).and_then(|it| real[it].as_ref());
        way.as_ref().zip(real).is_some_and(|(own, real)| real.len() < own.len())
    };
    if control_model.names.iter().zip(&own).any(has_shortcut) {
        Vec::new()
    } else {
        orders(control_model)
    }
}

/// Finds where one action comes before another on every shortest way, and a single transition is all
/// that lets a longer way do without it.
fn orders(graph: &StepGraph) -> Vec<String> {
    let shortest = graph.ways(&|_| true);
    let on_a_way = shortest.iter().flatten().flat_map(|way| &way[..way.len() - 1]);
    let mut found = Vec::new();
    for first in BTreeSet::from_iter(on_a_way.filter_map(|edge| graph.success(edge))) {
        let avoids = |edge: &Edge| graph.success(edge) != Some(first);
        let mut exceptions: Vec<(usize, Vec<Edge>)> = (graph.ways(&avoids).into_iter().enumerate())
            .filter_map(|(group, way)| Some((group, way?)))
            .filter(|(group, way)| shortest[*group].as_ref().is_some_and(|it| it.len() < way.len()))
            .collect();
        exceptions.retain(|(group, way)| {
            let is_only_way =
                |cut: &Edge| graph.ways(&|edge| avoids(edge) && edge != cut)[*group].is_none();
            way[..way.len() - 1].iter().rev().any(is_only_way)
        });
        // Of equally short ways, show the one to the action that most others depend on.
        let depends = |group: usize| {
            let ways = graph.ways(&|edge| graph.success(edge) != Some(group));
            ways.iter().filter(|way| way.is_none()).count()
        };
        exceptions
            .sort_by_cached_key(|(group, way)| (way.len(), std::cmp::Reverse(depends(*group))));
        let Some((_, way)) = exceptions.first() else { continue };
        let later: Vec<&String> =
            exceptions.iter().map(|(group, _)| &graph.names[*group]).collect();
        let names: Vec<&String> = way.iter().map(|edge| &graph.actions[edge.action]).collect();
        let text = format!(
            "{} nearly always {} `{}` first, but {} succeeds without it",
            list(&later, MOST_NAMED),
            if later.len() == 1 { "needs" } else { "need" },
            graph.names[first],
            sequence(&names)
        );
        found.push((std::cmp::Reverse(later.len()), way.len(), text));
    }
    found.sort();
    found.into_iter().take(MOST_ORDERS).map(|(.., text)| text).collect()
}

fn way(model: &Model, paths: &Paths, state: StateId, last: Option<Symbol>) -> String {
    let word = paths.to(state).into_iter().flatten().chain(last);
    sequence(&model.vocabulary.names(&Vec::from_iter(word)))
}

fn moving_refusals(model: &Model) -> Option<String> {
    let (machine, paths) = (&model.machine, Paths::new(&model.machine, StateId::START));
    let moves = |&(state, symbol): &(StateId, Symbol)| {
        let step = machine.step(state, symbol);
        !machine.form().labels_states()
            && step.label.is_refused()
            && ![state, StateId::DEAD].contains(&step.target)
    };
    let steps =
        paths.order().iter().flat_map(|&state| machine.symbols().map(move |it| (state, it)));
    let moving: Vec<(StateId, Symbol)> = steps.filter(moves).collect();
    let &(state, symbol) = moving.first()?;
    let names =
        BTreeSet::from_iter(moving.iter().map(|&(_, symbol)| model.vocabulary.name(symbol)));
    Some(format!(
        "{} can be refused and yet change the state, as at the end of {}",
        list(&Vec::from_iter(names), MOST_NAMED),
        way(model, &paths, state, Some(symbol))
    ))
}

fn traps(model: &Model) -> Option<String> {
    let (machine, paths) = (&model.machine, Paths::new(&model.machine, StateId::START));
    let sink = model.machine.implied_sink();
    let is_trap = |&state: &StateId| machine.is_trap(state) && Some(state) != sink;
    let traps: Vec<StateId> = paths.order().iter().copied().skip(1).filter(is_trap).collect();
    let &first = traps.first()?;
    let is_dead = machine.symbols().all(|symbol| !machine.step(first, symbol).label.is_ok());
    let how = if is_dead { "succeeds again" } else { "changes the state again" };
    let count = match traps.len() {
        1 => String::new(),
        count => format!("; there are {}", counted(count, "dead end")),
    };
    let way = way(model, &paths, first, None);
    Some(format!("{way} leads to a dead end, where nothing {how}{count}"))
}

/// Names the field of the view that refused steps change most often. A field that every refusal
/// changes is passed over, since it only counts steps.
fn refusals_in_view(walks: &Observations) -> Option<String> {
    let (mut changes, mut refusals) = (BTreeMap::<&str, Vec<Step>>::new(), 0);
    for step in walks.steps().filter(|step| step.outcome() == Outcome::Refused) {
        let Some((before, after)) =
            walks.view(step.walk, step.nth).zip(walks.view(step.walk, step.nth + 1))
        else {
            continue;
        };
        refusals += 1;
        let numbers =
            after.numbers.iter().filter(|&(name, it)| before.numbers.get(name) != Some(it));
        let words = after.words.iter().filter(|&(name, it)| before.words.get(name) != Some(it));
        for name in numbers.map(|it| it.0).chain(words.map(|it| it.0)) {
            changes.entry(name).or_default().push(step);
        }
    }
    let (field, steps) = (changes.into_iter().filter(|(_, steps)| steps.len() < refusals))
        .max_by_key(|(_, steps)| steps.len())?;
    let kinds = BTreeSet::from_iter(
        steps.iter().map(|it| variant_of(&walks.sample_runs.actions[it.action()])),
    );
    Some(format!(
        "{} can be refused and yet change `{field}`, as at the end of {}",
        list(&Vec::from_iter(kinds), MOST_NAMED),
        sequence(&walks.way(*steps.iter().min_by_key(|step| step.nth)?))
    ))
}

/// Kinds after whose success no step of any walk succeeded.
fn dead_ends(walks: &Observations) -> Option<String> {
    let is_dead_end = |kind: &&String| {
        let successes =
            walks.steps_of(kind).into_iter().filter(|step| step.outcome() == Outcome::Ok);
        let rests: Vec<&[Outcome]> =
            successes.map(|step| &step.walk.outcomes[step.nth + 1..]).collect();
        let later = rests.concat();
        rests.len() >= FEWEST_SUCCESSES
            && later.len() >= FEWEST_LATER_STEPS
            && !later.contains(&Outcome::Ok)
    };
    let kinds: Vec<&String> = walks.kind_names.iter().filter(is_dead_end).collect();
    (!kinds.is_empty()).then(|| {
        format!("{} may lead to a dead end: nothing succeeded after it", list(&kinds, MOST_NAMED))
    })
}
