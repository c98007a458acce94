//! Writes a snapshot in the latest version: a head, and a section for each kind of action.
//!
//! Git merges two changes only if a line that neither has touched lies between them. So each section starts and ends
//! with a line that does not depend on any answer.

use super::states::Target;
use super::tokens::{all_quoted, quoted, reply_text};
use super::{HEADER, checks};
use crate::collections::{CollectVec, Order};
use crate::model::{Form, Label, Paths, StateId};
use crate::snapshot::pool::Kind;
use crate::snapshot::{Automaton, Search, Snapshot};
use crate::text;
use std::fmt::{self, Display};

const PREFACE: &str = "# Observed behaviour, which need not be correct. Update it with `cargo pac accept`, not by hand.\n\
    # A `run`, `show` or `exact` line is an example: some actions, and the answer to the last. A `changed` line under it\n\
    # says what was accepted. `Pick(n)` is id number n of those that earlier actions returned, counting round and round;\n\
    # `skipped` means that there was none yet. The other lines are for the tool, and hold hashes of many more answers.";
/// A kind whose steps would take more lines has them all on one.
const MOST_STEP_LINES: usize = 40;

/// Where a step leads, and what it answers.
type Move = (Target, Label);

/// `last` follows the `checks` line.
fn write_section(f: &mut fmt::Formatter<'_>, lines: Vec<String>, last: String) -> fmt::Result {
    let hash = checks::of_section(lines.iter().chain([&last]).cloned());
    writeln!(f, "{}\nchecks {hash:08x}\n{last}", lines.join("\n"))
}

/// Only a snapshot of the latest version can be written.
impl Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owners = self.actions.owners();
        let mut head = vec![format!("form {}", self.form.name())];
        head.extend(self.rustc.iter().map(|it| format!("rustc {}", quoted(it))));
        head.extend(self.depth.map(|it| format!("depth {it}")));
        let (search, last) = (self.search, self.last_search);
        head.extend((search < Search::Full).then(|| format!("search {}", search.name())));
        head.extend((last < search).then(|| format!("updated {}", last.name())));
        head.extend(self.automaton.iter().flat_map(Automaton::state_lines));
        head.extend(self.pins.iter().flat_map(|it| it.lines(None, &owners)));
        let first =
            self.actions.0.iter().filter(|it| !it.is_added).map(|it| &it.name).collect_vec();
        writeln!(f, "{PREFACE}\n{HEADER}")?;
        write_section(f, head, format!("first {}", all_quoted(&first)))?;
        for Kind { name, actions, is_added, resets } in &self.actions.0 {
            let mut lines = vec![format!("kind {}", quoted(name))];
            lines.extend(resets.then(|| "resets".to_owned()));
            lines.extend(self.automaton.iter().flat_map(|it| it.step_lines(actions, *is_added)));
            lines.extend(self.pins.iter().flat_map(|it| it.lines(Some(name), &owners)));
            writeln!(f)?;
            write_section(f, lines, action_line(name, actions))?;
        }
        Ok(())
    }
}

/// Where several actions differ only in their arguments, their variant is written once.
fn action_line(kind: &str, actions: &[String]) -> String {
    let arguments =
        actions.iter().map(|it| it.strip_prefix(kind)?.strip_prefix('(')?.strip_suffix(')'));
    match arguments.collect::<Option<Vec<_>>>().filter(|it| it.len() > 1) {
        Some(arguments) => format!("action {} with {}", quoted(kind), all_quoted(&arguments)),
        None => format!("action {}", all_quoted(actions)),
    }
}

/// Groups the values of equal keys, in the order in which the keys first come.
fn grouped<K: PartialEq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups = Vec::<(K, Vec<V>)>::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|it| it.0 == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

impl Automaton {
    /// In the order of their numbers in the file.
    fn states(&self) -> Vec<StateId> {
        let mut states = self.model.machine.states().collect_vec();
        states.order_by_key(|state| self.numbers[state.index()]);
        states
    }

    fn state_lines(&self) -> Vec<String> {
        let (model, paths) = (&self.model, Paths::new(&self.model.machine, StateId::START));
        let mut lines = self.repeats.map(|it| format!("repeats {it}")).collect_vec();
        lines.push(format!("start {}", self.numbers[0]));
        for state in self.states() {
            let mut line = format!("state {}", self.numbers[state.index()]);
            if model.machine.form().labels_states() {
                line += &format!(" {}", reply_text(model.verdict(state).as_ref()));
            }
            if let Some(way) = paths.to(state).filter(|way| !way.is_empty()) {
                line += &format!(
                    " via {}",
                    quoted(text::sequence(&model.vocabulary.names(&way)).trim_matches('`'))
                );
            }
            lines.push(line);
        }
        lines
    }

    fn move_of(&self, state: StateId, action: &str) -> Option<Move> {
        let machine = &self.model.machine;
        let step = machine.step(state, self.model.vocabulary.symbol(action)?);
        let target = match self.numbers.get(step.target.index()) {
            None => Target::End,
            Some(_) if step.target == state => Target::Same,
            Some(&number) => Target::State(number),
        };
        Some((target, if machine.form() == Form::Steps { step.label } else { Label::UNKNOWN }))
    }

    /// One for each group of states in which some of `actions` make the same move. The commonest move comes last,
    /// for all other states. But a kind that `is_added` names each state, since another branch may add one that it never met.
    fn step_lines(&self, actions: &[String], is_added: bool) -> Vec<String> {
        let in_state = |state: StateId| {
            let moves =
                grouped(actions.iter().filter_map(|it| Some((self.move_of(state, it)?, it))));
            moves.into_iter().map(move |group| (group, self.numbers[state.index()]))
        };
        let groups = grouped(self.states().into_iter().flat_map(in_state));
        let counts = grouped(
            groups.iter().map(|((step, names), states)| (*step, names.len() * states.len())),
        );
        // Of moves that are equally common, a refusal is the dullest.
        let usual = counts
            .iter()
            .max_by_key(|(step, it)| (it.iter().sum::<usize>(), !step.1.is_ok()))
            .filter(|_| !is_added)
            .map(|it| it.0);
        let line = |((step, names), states): &((Move, Vec<&String>), Vec<u32>)| {
            let names = if names.len() < actions.len() {
                format!(" {}", all_quoted(names))
            } else {
                String::new()
            };
            format!(
                "from{}{names} {}",
                String::from_iter(states.iter().map(|it| format!(" {it}"))),
                self.move_text(*step)
            )
        };
        let mut lines = groups.iter().filter(|it| Some(it.0.0) != usual).map(line).collect_vec();
        lines.extend(usual.map(|it| format!("otherwise {}", self.move_text(it))));
        if lines.len() > MOST_STEP_LINES { vec![lines.join(" ; ")] } else { lines }
    }

    fn move_text(&self, (target, label): Move) -> String {
        let target = match target {
            Target::State(number) => number.to_string(),
            Target::Same => "same".to_owned(),
            Target::End => "end".to_owned(),
        };
        match self.model.machine.form() {
            Form::Steps => {
                format!("-> {target} {}", reply_text(self.model.vocabulary.reply(label).as_ref()))
            }
            Form::Sequences => format!("-> {target}"),
        }
    }
}
