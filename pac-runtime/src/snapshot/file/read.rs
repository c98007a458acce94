//! Reads a snapshot of any version.

use super::HEADER;
use super::states::States;
use super::tokens::Token::{self, Bare, Quoted};
use super::tokens::{names, number, tokens};
use crate::Error;
use crate::model::{Form, Model, Paths, StateId};
use crate::snapshot::{Automaton, Pins, Pool, Snapshot, Version};
use crate::store::read_text;
use pac_engine::secrets;
use std::path::Path;

const MOST_REPEATS: usize = 256;

/// What the lines that were read so far have said.
#[derive(Default)]
struct Draft {
    form: Option<Form>,
    repeats: Option<usize>,
    depth: Option<usize>,
    start: Option<u32>,
    checks: Option<u64>,
    actions: Pool,
    states: States,
    pins: Option<Pins>,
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
            [Bare("action"), all @ ..]
                if matches!(all, [Quoted(_), ..]) && names(all).1.is_empty() =>
            {
                let (names, _) = names(all);
                names.iter().for_each(|name| _ = self.states.vocabulary.add_action(name));
                self.actions.0.push(names);
            }
            [Bare("state"), Bare(state), rest @ ..] => self.states.begin(line, state, rest)?,
            [Bare("values" | "varies" | "run" | "kind" | "walks"), ..] => {
                self.pins.get_or_insert_default().take(tokens)?
            }
            _ => self.states.step(line, tokens)?,
        }
        Ok(())
    }

    fn automaton(&mut self, form: Form, path: &Path) -> Result<Option<Automaton>, Error> {
        if self.start.is_none() && self.states.is_empty() && self.pins.is_some() {
            return Ok(None);
        }
        let start = self.start.ok_or_else(|| Error::file(path, "the line `start` is missing"))?;
        let (machine, numbers) = self.states.machine(form, start, path)?;
        let paths = Paths::new(&machine, StateId::START);
        Ok(Some(Automaton {
            model: Model::new(&machine, &self.states.vocabulary),
            numbers: paths.order().iter().map(|state| numbers[state.index()]).collect(),
            repeats: self.repeats,
            depth: self.depth,
        }))
    }
}

impl Snapshot {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        path.exists().then(|| Self::parse(&read_text(path)?, path)).transpose()
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let (mut draft, (version, lines)) =
            (Draft::default(), HEADER.version_and_body(text, path)?);
        for (line, text) in lines {
            let take = |tokens: Vec<Token>| {
                tokens
                    .split(|token| *token == Bare(";"))
                    .try_for_each(|part| draft.take(line, part))
            };
            tokens(text).and_then(take).map_err(|cause| Error::line(path, line, cause))?;
        }
        let (Some(form), Some(checks), false) =
            (draft.form, draft.checks, draft.actions.0.is_empty())
        else {
            return Err(Error::file(
                path,
                "one of the lines `form`, `checks` and `action` is missing",
            ));
        };
        let version = match version {
            1 => Version::First,
            2 => Version::Second,
            _ => Version::Third,
        };
        draft.pins.iter_mut().for_each(|pins| pins.masks.sorts_braces = version < Version::Third);
        let snapshot = Self {
            version,
            holds_secret: version < Version::Third && secrets::conceal(text) != text,
            form,
            depth: draft.depth,
            automaton: draft.automaton(form, path)?,
            actions: draft.actions,
            pins: draft.pins,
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
