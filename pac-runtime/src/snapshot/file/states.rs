//! Reads the states of a snapshot's automaton.

use super::FOREIGN_LINE;
use super::tokens::Token::{self, Bare, Quoted};
use super::tokens::{names, number, reply};
use crate::Error;
use crate::collections::{CollectVec, SortedMap};
use crate::model::{Form, Label, Machine, Reply, StateId, Transition, Vocabulary};
use crate::text::printable;
use std::path::Path;

/// Far above what `max_states` and the budget let a test learn, and quick to check.
const MOST_STATES: usize = 5_001;
const MOST_PAIRS: usize = 20_000_000;

/// Where a transition leads, as the file says it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    State(u32),
    /// The state that it starts from.
    Same,
    End,
}

/// A transition as the file gives it, with its line for error messages.
#[derive(Clone)]
struct Step {
    line: usize,
    target: Target,
    reply: Option<Reply>,
}

/// A state as the file gives it.
struct Row {
    line: usize,
    verdict: Option<Reply>,
    /// By action. `None` is the `otherwise` of a file before version 3.
    steps: SortedMap<Option<String>, Step>,
}

/// The states that were read so far, by their numbers in the file.
#[derive(Default)]
pub(super) struct States {
    pub vocabulary: Vocabulary,
    rows: SortedMap<u32, Row>,
    current: Option<u32>,
    /// By action, its step from each state that has none for it.
    otherwise: SortedMap<String, Step>,
}

impl States {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// `rest` follows the word `state` and its number.
    pub fn begin(&mut self, line: usize, state: &str, rest: &[Token]) -> Result<(), String> {
        let state = number::<u32>(state)
            .ok()
            .filter(|&state| state < 1 << 30)
            .ok_or("expected a state's number")?;
        // The way there is only for people.
        let verdict =
            if let [verdict @ .., Bare("via"), Quoted(_)] = rest { verdict } else { rest };
        if let Some(first) =
            self.rows.insert(state, Row { line, verdict: reply(verdict)?, steps: SortedMap::new() })
        {
            return Err(format!("state {state} is also on line {}", first.line));
        }
        self.current = Some(state);
        Ok(())
    }

    /// In the section of a kind, whose actions are `own`, a step names its states. In an old file it follows its state.
    pub fn step(
        &mut self,
        line: usize,
        own: Option<&[String]>,
        tokens: &[Token],
    ) -> Result<(), String> {
        let arrow = tokens.iter().position(|it| *it == Bare("->")).unwrap_or(tokens.len());
        let (start, [_, Bare(target), rest @ ..]) = tokens.split_at(arrow) else {
            return Err(FOREIGN_LINE.to_owned());
        };
        let target = match *target {
            "end" => Target::End,
            "same" => Target::Same,
            state => Target::State(number(state)?),
        };
        let step = Step { line, target, reply: reply(rest)? };
        let (states, actions) = match (start, own) {
            ([Bare("otherwise")], Some(own)) => {
                self.otherwise.extend(own.iter().map(|it| (it.clone(), step.clone())));
                return Ok(());
            }
            ([Bare("from"), rest @ ..], Some(own)) => {
                let states = rest
                    .iter()
                    .map_while(|it| if let Bare(state) = it { Some(number(state)) } else { None })
                    .collect_vec();
                let named = names(&rest[states.len()..]).0;
                let actions = if named.is_empty() { own.to_vec() } else { named };
                (
                    states.into_iter().collect::<Result<_, _>>()?,
                    actions.into_iter().map(Some).collect_vec(),
                )
            }
            ([Bare("otherwise")], None) => (self.current.collect_vec(), vec![None]),
            ([Quoted(_), ..], None) => {
                (self.current.collect_vec(), names(start).0.into_iter().map(Some).collect_vec())
            }
            _ => return Err(FOREIGN_LINE.to_owned()),
        };
        if let Some(name) =
            actions.iter().flatten().find(|name| self.vocabulary.symbol(name).is_none())
        {
            return Err(format!("`{}` is not among the file's actions", printable(name)));
        }
        states.first().ok_or("this step is in no state")?;
        for (state, action) in
            states.iter().flat_map(|state| actions.iter().map(move |it| (state, it)))
        {
            let row =
                self.rows.get_mut(state).ok_or_else(|| format!("there is no state {state}"))?;
            if let Some(first) = row.steps.insert(action.clone(), step.clone()) {
                return Err(format!("this step is also on line {}", first.line));
            }
        }
        Ok(())
    }

    /// After a merge, a kind that one branch added says nothing of a state that the other added. It then counts as new.
    pub fn forget_partial_actions(&mut self) {
        let is_whole = |name: &&String| {
            self.otherwise.contains_key(*name)
                || self.rows.values().all(|row| row.steps.contains_key(&Some((*name).clone())))
        };
        self.vocabulary =
            Vocabulary::with_actions(self.vocabulary.actions().iter().filter(is_whole));
    }

    /// The machine with the start state first, and each state's number in the file.
    pub fn machine(
        &mut self,
        form: Form,
        start: u32,
        path: &Path,
    ) -> Result<(Machine, Vec<u32>), Error> {
        let (states, actions) = (self.rows.len(), self.vocabulary.actions().len());
        if states > MOST_STATES
            || states.saturating_mul(actions).saturating_mul(actions) > MOST_PAIRS
        {
            return Err(Error::file(
                path,
                format!(
                    "a snapshot has at most {MOST_STATES} states, and {MOST_PAIRS} states × actions²"
                ),
            ));
        }
        let mut numbers: Vec<u32> = self.rows.keys().copied().collect_vec();
        let first = numbers
            .binary_search(&start)
            .map_err(|_| Error::file(path, format!("there is no state {start} to start in")))?;
        numbers.swap(0, first);
        let ids: SortedMap<u32, StateId> =
            numbers.iter().copied().zip(StateId::all(states)).collect();
        let mut machine = Machine::new(form, states, actions);
        for (number, row) in self.rows.iter().filter(|_| form.labels_states()) {
            machine.set_verdict(
                ids[number],
                row.verdict
                    .as_ref()
                    .map_or(Label::UNKNOWN, |verdict| self.vocabulary.label(verdict)),
            );
        }
        for (number, row) in &self.rows {
            for symbol in machine.symbols() {
                let name = self.vocabulary.name(symbol).to_owned();
                let own = row.steps.get(&Some(name.clone())).or(row.steps.get(&None));
                let Some(step) = own.or(self.otherwise.get(&name)) else {
                    let cause = format!("this state says nothing of `{}`", printable(&name));
                    return Err(Error::line(path, row.line, cause));
                };
                let target = match step.target {
                    Target::State(target) => *ids.get(&target).ok_or_else(|| {
                        Error::line(path, step.line, format!("there is no state {target}"))
                    })?,
                    Target::Same => ids[number],
                    Target::End => StateId::DEAD,
                };
                let label = match (form, &step.reply) {
                    (Form::Steps, Some(reply)) => {
                        self.vocabulary.label(&reply.clone().ending(target == StateId::DEAD))
                    }
                    _ => machine.verdict(target),
                };
                machine.set(ids[number], symbol, Transition { target, label });
            }
        }
        Ok((machine, numbers))
    }
}
