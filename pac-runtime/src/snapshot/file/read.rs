use super::HEADER;
use crate::Error;
use crate::model::{
    Form, Label, Machine, Model, Outcome, Paths, Reply, StateId, Transition, Vocabulary,
};
use crate::snapshot::Snapshot;
use crate::store::read_text;
use std::collections::BTreeMap;
use std::path::Path;

/// Far above what `max_states` and the budget let a test learn, and quick to check.
const MOST_STATES: usize = 5_001;
const MOST_PAIRS: usize = 20_000_000;
const MOST_REPEATS: usize = 256;

#[derive(Debug, PartialEq)]
enum Token<'t> {
    Bare(&'t str),
    Quoted(String),
}
use Token::{Bare, Quoted};

fn tokens(mut line: &str) -> Result<Vec<Token<'_>>, String> {
    let mut tokens = Vec::new();
    while !line.is_empty() {
        let end = if line.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(line).into_iter::<String>();
            tokens.push(Quoted(
                strings.next().and_then(Result::ok).ok_or("this is not a whole JSON string")?,
            ));
            strings.byte_offset()
        } else {
            let end = line.find(char::is_whitespace).unwrap_or(line.len());
            tokens.push(Bare(&line[..end]));
            end
        };
        line = line[end..].trim_start();
    }
    Ok(tokens)
}

fn number<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("expected a number, not `{}`", crate::text::printable(text)))
}

/// `None` for `unknown`, and for the nothing that a DFA's transition has.
fn reply(tokens: &[Token]) -> Result<Option<Reply>, String> {
    let outcome =
        |name| Outcome::named(name).map(Reply::new).ok_or("expected `ok`, `refused` or `skipped`");
    match tokens {
        [] | [Bare("unknown")] => Ok(None),
        [Bare(name)] => Ok(Some(outcome(name)?)),
        [Bare(name), Quoted(output)] => Ok(Some(outcome(name)?.with_output(output))),
        _ => Err("expected an outcome, and at most one quoted output".to_owned()),
    }
}

struct Step {
    line: usize,
    target: Option<u32>,
    reply: Option<Reply>,
}

struct Row {
    line: usize,
    verdict: Option<Reply>,
    /// By action; `None` is `otherwise`.
    steps: BTreeMap<Option<String>, Step>,
}

#[derive(Default)]
struct Draft {
    form: Option<Form>,
    repeats: Option<usize>,
    depth: Option<usize>,
    start: Option<u32>,
    checks: Option<u64>,
    vocabulary: Vocabulary,
    rows: BTreeMap<u32, Row>,
    current: Option<u32>,
}

impl Draft {
    fn take(&mut self, line: usize, tokens: &[Token]) -> Result<(), String> {
        match tokens {
            [Bare("form"), Bare("steps")] => self.form = Some(Form::Steps),
            [Bare("form"), Bare("sequences")] => self.form = Some(Form::Sequences),
            [Bare("repeats"), Bare(count)] => {
                self.repeats = Some(number::<usize>(count)?.min(MOST_REPEATS))
            }
            [Bare("depth"), Bare(steps)] => self.depth = Some(number(steps)?),
            [Bare("start"), Bare(state)] => self.start = Some(number(state)?),
            [Bare("checks"), Bare(hash)] => {
                self.checks = Some(u64::from_str_radix(hash, 16).map_err(|_| "expected a hash")?)
            }
            [Bare("action"), Quoted(name)] => _ = self.vocabulary.add_action(name),
            [Bare("state"), Bare(state), verdict @ ..] => {
                let state = number::<u32>(state)
                    .ok()
                    .filter(|&state| state < 1 << 30)
                    .ok_or("expected a state's number")?;
                if let Some(first) = self
                    .rows
                    .insert(state, Row { line, verdict: reply(verdict)?, steps: BTreeMap::new() })
                {
                    return Err(format!("state {state} is also on line {}", first.line));
                }
                self.current = Some(state);
            }
            [action @ (Quoted(_) | Bare("otherwise")), Bare("->"), Bare(target), rest @ ..] => {
                let action = if let Quoted(name) = action { Some(name.clone()) } else { None };
                if let Some(name) =
                    action.as_ref().filter(|name| self.vocabulary.symbol(name).is_none())
                {
                    return Err(format!(
                        "`{}` is not among the file's actions",
                        crate::text::printable(name)
                    ));
                }
                let target = if *target == "end" { None } else { Some(number(target)?) };
                let row = self
                    .current
                    .and_then(|state| self.rows.get_mut(&state))
                    .ok_or("this step is in no state")?;
                if let Some(first) =
                    row.steps.insert(action, Step { line, target, reply: reply(rest)? })
                {
                    return Err(format!("this step is also on line {}", first.line));
                }
            }
            _ => return Err("this line is not part of a snapshot".to_owned()),
        }
        Ok(())
    }

    /// The machine with the start state first, and each state's number in the file.
    fn machine(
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
        let mut numbers: Vec<u32> = self.rows.keys().copied().collect();
        let first = numbers
            .binary_search(&start)
            .map_err(|_| Error::file(path, format!("there is no state {start} to start in")))?;
        numbers.swap(0, first);
        let ids: BTreeMap<u32, StateId> =
            numbers.iter().copied().zip(StateId::all(states)).collect();
        let mut machine = Machine::new(form, states, actions);
        for (number, row) in self.rows.iter().filter(|_| form == Form::Sequences) {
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
                let missing = || {
                    Error::line(
                        path,
                        row.line,
                        format!("this state says nothing of `{}`", crate::text::printable(&name)),
                    )
                };
                let step = row
                    .steps
                    .get(&Some(name.clone()))
                    .or(row.steps.get(&None))
                    .ok_or_else(missing)?;
                let known = |number| {
                    ids.get(&number).copied().ok_or_else(|| {
                        Error::line(path, step.line, format!("there is no state {number}"))
                    })
                };
                let target = step.target.map_or(Ok(StateId::DEAD), known)?;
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

impl Snapshot {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        path.exists().then(|| Self::parse(&read_text(path)?, path)).transpose()
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let mut draft = Draft::default();
        for (line, text) in HEADER.body(text, path)? {
            tokens(text)
                .and_then(|tokens| draft.take(line, &tokens))
                .map_err(|cause| Error::line(path, line, cause))?;
        }
        let (Some(form), Some(repeats), Some(start), Some(checks)) =
            (draft.form, draft.repeats, draft.start, draft.checks)
        else {
            return Err(Error::file(
                path,
                "one of the lines `form`, `repeats`, `start` and `checks` is missing",
            ));
        };
        let (machine, numbers) = draft.machine(form, start, path)?;
        let numbers = Paths::new(&machine, StateId::START)
            .order()
            .iter()
            .map(|state| numbers[state.index()])
            .collect();
        let snapshot = Self {
            model: Model::new(&machine, &draft.vocabulary),
            numbers,
            repeats,
            depth: draft.depth,
        };
        if snapshot.fingerprint() != checks {
            return Err(Error::file(
                path,
                "the behaviour in it does not match its `checks` line, so it was edited, cut short or merged",
            ));
        }
        Ok(snapshot)
    }
}
