//! Writes a snapshot in the latest version.

use super::HEADER;
use super::tokens::{all_quoted, quoted, reply_text};
use crate::model::{Form, Label, Paths, StateId, Transition};
use crate::order::Order;
use crate::snapshot::{Automaton, Snapshot, Version};
use crate::text::{self, stable_hash};
use std::fmt::{self, Display};

const PREFACE: &str = "# Observed behaviour, which need not be correct. Update it with `cargo pac accept`, not by hand.";
/// An automaton that would take more lines has each state on one.
const MOST_STATE_LINES: usize = 400;
const MOST_BESIDE_PINS: usize = 250;

impl Snapshot {
    /// Covers all the behaviour in it, so that a file which was edited, or merged line by line, is
    /// not taken for one that was observed.
    pub(super) fn fingerprint(&self) -> u64 {
        let automaton = self.automaton.as_ref().map_or(0, Automaton::fingerprint);
        match (self.version, &self.pins) {
            (Version::First, None) => automaton,
            (_, pins) => {
                let pins = pins.as_ref().map_or(String::new(), ToString::to_string);
                stable_hash(&format!(
                    "{automaton}\n{}{}{pins}",
                    self.settings(),
                    self.action_lines()
                ))
            }
        }
    }

    fn settings(&self) -> String {
        let form = self.form.name();
        format!(
            "form {form}\n{}",
            self.depth.map_or(String::new(), |depth| format!("depth {depth}\n"))
        )
    }

    fn action_lines(&self) -> String {
        self.actions.0.iter().map(|names| format!("action {}\n", all_quoted(names))).collect()
    }
}

/// Of a snapshot of the latest version.
impl Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{PREFACE}\n{HEADER}\n{}checks {:016x}\n\n{}",
            self.settings(),
            self.fingerprint(),
            self.action_lines()
        )?;
        let room = if self.pins.is_some() { MOST_BESIDE_PINS } else { MOST_STATE_LINES };
        self.automaton.iter().try_for_each(|automaton| automaton.write(f, room))?;
        self.pins.iter().try_for_each(|pins| write!(f, "\n{pins}"))
    }
}

impl Automaton {
    fn write(&self, f: &mut fmt::Formatter<'_>, room: usize) -> fmt::Result {
        writeln!(f)?;
        self.repeats.iter().try_for_each(|repeats| writeln!(f, "repeats {repeats}"))?;
        writeln!(f, "start {}", self.numbers[0])?;
        let machine = &self.model.machine;
        let (mut states, paths): (Vec<StateId>, _) =
            (machine.states().collect(), Paths::new(machine, StateId::START));
        states.order_by_key(|state| self.numbers[state.index()]);
        let blocks: Vec<Vec<String>> =
            states.iter().map(|&state| self.lines(state, &paths)).collect();
        match blocks.iter().map(|lines| lines.len() + 1).sum::<usize>() <= room {
            true => blocks.iter().try_for_each(|lines| writeln!(f, "\n{}", lines.join("\n  "))),
            false => blocks.iter().try_for_each(|lines| writeln!(f, "{}", lines.join(" ; "))),
        }
    }

    /// The state's own, and one for each group of actions that do the same in it.
    fn lines(&self, state: StateId, paths: &Paths) -> Vec<String> {
        let (machine, vocabulary) = (&self.model.machine, &self.model.vocabulary);
        let mut heading = format!("state {}", self.numbers[state.index()]);
        if machine.form().labels_states() {
            heading += &format!(" {}", reply_text(self.model.verdict(state).as_ref()));
        }
        if let Some(way) = paths.to(state).filter(|way| !way.is_empty()) {
            heading += &format!(
                " via {}",
                quoted(text::sequence(&vocabulary.names(&way)).trim_matches('`'))
            );
        }
        let usual = self.usual_refusal(state);
        let mut groups: Vec<(Transition, Vec<&str>)> = Vec::new();
        for symbol in machine.symbols().filter(|&symbol| Some(machine.step(state, symbol)) != usual)
        {
            let (step, name) = (machine.step(state, symbol), vocabulary.name(symbol));
            match groups.iter_mut().find(|(other, _)| *other == step) {
                Some((_, names)) => names.push(name),
                None => groups.push((step, vec![name])),
            }
        }
        let steps = groups.iter().map(|(step, names)| (all_quoted(names), *step));
        let steps = steps.chain(usual.map(|step| ("otherwise".to_owned(), step)));
        [heading]
            .into_iter()
            .chain(steps.map(|(names, step)| format!("{names} {}", self.transition_text(step))))
            .collect()
    }

    fn transition_text(&self, Transition { target, label }: Transition) -> String {
        let target = self.numbers.get(target.index()).map_or("end".to_owned(), u32::to_string);
        match self.model.machine.form() {
            Form::Steps => {
                format!("-> {target} {}", reply_text(self.model.vocabulary.reply(label).as_ref()))
            }
            Form::Sequences => format!("-> {target}"),
        }
    }

    /// The commonest plain refusal, which is written once for all the actions that get it.
    fn usual_refusal(&self, state: StateId) -> Option<Transition> {
        let machine = &self.model.machine;
        let is_plain = |label: Label| label.is_refused() && label.output() == 0;
        let refusals: Vec<Transition> = machine
            .symbols()
            .map(|symbol| machine.step(state, symbol))
            .filter(|step| is_plain(step.label))
            .collect();
        refusals
            .iter()
            .copied()
            .max_by_key(|step| refusals.iter().filter(|other| *other == step).count())
    }
}
