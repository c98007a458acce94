use super::HEADER;
use crate::model::{Form, Label, Reply, StateId, Transition};
use crate::snapshot::Snapshot;
use std::fmt::{self, Display};

const PREFACE: &str = "# Observed behaviour, which need not be correct. Update it with `cargo pac accept`, not by hand.";

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn reply_text(reply: Option<Reply>) -> String {
    let Some(reply) = reply else { return "unknown".to_owned() };
    reply.output().map_or(reply.outcome().to_string(), |output| {
        format!("{} {}", reply.outcome(), quoted(output))
    })
}

impl Snapshot {
    fn transition_text(&self, Transition { target, label }: Transition) -> String {
        let target = self.numbers.get(target.index()).map_or("end".to_owned(), u32::to_string);
        match self.model.machine.form() {
            Form::Steps => {
                format!("-> {target} {}", reply_text(self.model.vocabulary.reply(label)))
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

impl Display for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (machine, vocabulary) = (&self.model.machine, &self.model.vocabulary);
        let form = if machine.form() == Form::Steps { "steps" } else { "sequences" };
        writeln!(f, "{PREFACE}\n{HEADER}\nform {form}\nrepeats {}", self.repeats)?;
        self.depth.map_or(Ok(()), |depth| writeln!(f, "depth {depth}"))?;
        writeln!(f, "start {}\nchecks {:016x}\n", self.numbers[0], self.fingerprint())?;
        vocabulary.actions().iter().try_for_each(|name| writeln!(f, "action {}", quoted(name)))?;
        let mut states: Vec<StateId> = machine.states().collect();
        states.sort_by_key(|state| self.numbers[state.index()]);
        for state in states {
            write!(f, "\nstate {}", self.numbers[state.index()])?;
            match machine.form() {
                Form::Steps => writeln!(f)?,
                Form::Sequences => writeln!(f, " {}", reply_text(self.model.verdict(state)))?,
            }
            let usual = self.usual_refusal(state);
            for symbol in
                machine.symbols().filter(|&symbol| Some(machine.step(state, symbol)) != usual)
            {
                writeln!(
                    f,
                    "  {} {}",
                    quoted(vocabulary.name(symbol)),
                    self.transition_text(machine.step(state, symbol))
                )?;
            }
            usual.map_or(Ok(()), |usual| {
                writeln!(f, "  otherwise {}", self.transition_text(usual))
            })?;
        }
        Ok(())
    }
}
