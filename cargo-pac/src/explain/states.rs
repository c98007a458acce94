//! Names for a model's states: from the view where it tells them apart, or from the way there.

use super::observations::Observations;
use pac_engine::model::{Model, Paths, StateId};
use pac_engine::text::sequence;
use std::collections::{BTreeMap, BTreeSet};

const MOST_FIELDS: usize = 3;
const MOST_VALUES: usize = 2;
const LONGEST_WAY: usize = 40;

/// The values that each field was seen to have in a state.
type Seen<'w> = BTreeMap<&'w str, BTreeSet<String>>;

/// A name for each state. No two are the same.
pub fn names(model: &Model, walks: &Observations) -> Vec<String> {
    let seen = seen(model, walks);
    let fields = telling_fields(&seen);
    let viewed: Vec<String> = seen.iter().map(|seen| by_view(seen, &fields)).collect();
    let paths = Paths::new(&model.machine, StateId::START);
    let name = |(state, own): (StateId, &String)| {
        let way = || by_way(&model.vocabulary.names(&paths.to(state).unwrap_or_default()), state);
        match viewed.iter().filter(|&other| other == own).count() {
            _ if Some(state) == model.machine.implied_sink() => "rejected for good".to_owned(),
            _ if own.is_empty() => way(),
            1 => own.clone(),
            _ => format!("{own} ({})", way()),
        }
    };
    model.machine.states().zip(&viewed).map(name).collect()
}

fn by_way(way: &[String], state: StateId) -> String {
    let whole = sequence(way).trim_matches('`').to_owned();
    match way.last() {
        None => "start".to_owned(),
        Some(_) if whole.chars().count() <= LONGEST_WAY => format!("after {whole}"),
        Some(last) => format!("after …, {last} (state {})", state.0),
    }
}

fn seen<'w>(model: &Model, walks: &'w Observations) -> Vec<Seen<'w>> {
    let mut views = BTreeSet::new();
    let symbols: Vec<_> =
        walks.sample_runs.actions.iter().map(|it| model.vocabulary.symbol(it)).collect();
    for walk in &walks.sample_runs.walks {
        let next = |state: &mut StateId, action: &u32| {
            *state = model.machine.step(*state, symbols[*action as usize]?).target;
            Some(*state).filter(|&state| state != StateId::DEAD)
        };
        let states =
            [StateId::START].into_iter().chain(walk.actions.iter().scan(StateId::START, next));
        views.extend(states.zip(&walk.views).filter_map(|(state, view)| Some((state, (*view)?))));
    }
    let mut seen = vec![Seen::new(); model.machine.state_count()];
    for (state, view) in views {
        let facts = &walks.facts[view as usize];
        let words = facts.words.iter().filter(|(name, _)| !facts.numbers.contains_key(*name));
        let numbers = facts.numbers.iter().map(|(name, number)| (name, number.to_string()));
        for (name, value) in words.map(|(name, word)| (name, word.clone())).chain(numbers) {
            seen[state.index()].entry(name).or_default().insert(value);
        }
    }
    seen
}

/// Chooses fields one by one, each time the field that tells the most further states apart.
fn telling_fields<'w>(seen: &[Seen<'w>]) -> Vec<&'w str> {
    let all = BTreeSet::from_iter(seen.iter().flat_map(|it| it.keys().copied()));
    let is_steady = |field: &&str| {
        let steady = seen.iter().filter(|it| it.get(field).is_none_or(|it| it.len() == 1));
        2 * steady.count() > seen.len()
    };
    let steady: Vec<&str> = all.into_iter().filter(is_steady).collect();
    let distinct =
        |fields: &[&str]| BTreeSet::from_iter(seen.iter().map(|it| by_view(it, fields))).len();
    let mut chosen = Vec::new();
    while chosen.len() < MOST_FIELDS {
        let with = |field| distinct(&[&chosen[..], &[field]].concat());
        let best = steady.iter().copied().rev().max_by_key(|&field| with(field));
        let Some(field) = best.filter(|&field| with(field) > distinct(&chosen)) else { break };
        chosen.push(field);
    }
    chosen
}

/// A variant speaks for itself. A number or a flag needs the name of its field.
fn by_view(seen: &Seen, fields: &[&str]) -> String {
    let part = |field: &&str| {
        let values = seen.get(field).filter(|values| values.len() <= MOST_VALUES)?;
        let is_variant = |it: &String| {
            it.starts_with(char::is_uppercase) && it != "None" && !it.starts_with("Some")
        };
        let text = values.iter().map(String::as_str).collect::<Vec<_>>().join(" or ");
        Some(if values.iter().all(is_variant) { text } else { format!("{field} = {text}") })
    };
    fields.iter().filter_map(part).collect::<Vec<_>>().join(", ")
}
