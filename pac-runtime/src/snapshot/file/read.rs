//! Reads a snapshot of any version.

use super::states::States;
use super::tokens::Token::{self, Bare, Quoted};
use super::tokens::{line_text, names, number, tokens};
use super::{HEADER, checks, pins};
use crate::Error;
use crate::collections::{CollectVec, Order};
use crate::model::{Form, Model, Paths, StateId, variant_of};
use crate::snapshot::pins::WalkDigests;
use crate::snapshot::pool::Kind;
use crate::snapshot::{Automaton, Pins, Pool, Search, Snapshot, Version};
use crate::store::read_text;
use crate::text::printable;
use pac_engine::secrets;
use std::path::Path;

const MOST_REPEATS: usize = 256;

/// A line, with its number.
type Line<'t> = (usize, Vec<Token<'t>>);

/// What the lines that were read so far have said.
#[derive(Default)]
struct Draft {
    /// The file is of a version before sections.
    is_old: bool,
    form: Option<Form>,
    rustc: Option<String>,
    repeats: Option<usize>,
    depth: Option<usize>,
    search: Search,
    last_search: Search,
    start: Option<u32>,
    /// The kinds that the file began with.
    first: Vec<String>,
    actions: Pool,
    states: States,
    pins: Option<Pins>,
}

/// The number and the hash of a section's `checks` line, and its other lines.
fn checked<'l, 't>(
    lines: &'l [Line<'t>],
    path: &Path,
) -> Result<((usize, u64), Vec<&'l Line<'t>>), Error> {
    let (checks, others): (Vec<_>, Vec<_>) =
        lines.iter().partition(|it| it.1.first() == Some(&Bare("checks")));
    let [(line, tokens)] = checks[..] else {
        return Err(Error::line(
            path,
            lines.first().map_or(1, |it| it.0),
            "there must be one `checks` line in the section that starts here",
        ));
    };
    let hash =
        if let [_, Bare(hash)] = &tokens[..] { u64::from_str_radix(hash, 16).ok() } else { None };
    Ok(((*line, hash.ok_or_else(|| Error::line(path, *line, "expected a hash"))?), others))
}

fn mismatch(path: &Path, line: usize) -> Error {
    Error::line(
        path,
        line,
        "the behaviour does not match this `checks` line, so the file was edited, cut short or merged by hand",
    )
}

fn search(word: &str) -> Result<Search, &'static str> {
    let found = [Search::Limited, Search::Active].into_iter().find(|it| it.name() == word);
    found.ok_or("expected `limited` or `active`")
}

impl Draft {
    /// Reads the head of the file, or the section of a kind. An old file is all head.
    fn take_section(&mut self, mut lines: Vec<&Line>, path: &Path) -> Result<(), Error> {
        let kind = match lines.first().map(|it| &it.1[..]) {
            Some([Bare("kind"), Quoted(name)]) => Some(name.as_str()),
            _ => None,
        };
        // Steps refer to the actions.
        lines.order_by_key(|it| it.1.first() != Some(&Bare("action")));
        for (line, tokens) in lines {
            let mut parts = tokens.split(|token| *token == Bare(";"));
            parts
                .try_for_each(|it| self.take(*line, kind, it))
                .map_err(|cause| Error::line(path, *line, cause))?;
        }
        Ok(())
    }

    fn take(&mut self, line: usize, kind: Option<&str>, tokens: &[Token]) -> Result<(), String> {
        let own = self.actions.0.last().filter(|it| Some(&*it.name) == kind);
        let are_names =
            |all: &[Token]| !all.is_empty() && all.iter().all(|it| matches!(it, Quoted(_)));
        match tokens {
            [Bare("form"), Bare("steps")] => self.form = Some(Form::Steps),
            [Bare("form"), Bare("sequences")] => self.form = Some(Form::Sequences),
            [Bare("rustc"), Quoted(version)] => self.rustc = Some(version.clone()),
            [Bare("repeats"), Bare(count)] => {
                self.repeats = Some(number::<usize>(count)?.min(MOST_REPEATS))
            }
            [Bare("depth"), Bare(steps)] => self.depth = Some(number(steps)?),
            [Bare("search"), Bare(word)] => self.search = search(word)?,
            [Bare("updated"), Bare(word)] => self.last_search = search(word)?,
            [Bare("start"), Bare(state)] => self.start = Some(number(state)?),
            [Bare("first"), all @ ..] => self.first = names(all).0,
            [Bare("action"), Quoted(variant), Bare("with"), all @ ..] if are_names(all) => {
                let actions = names(all).0.into_iter().map(|it| format!("{variant}({it})"));
                self.add_kind(kind, actions.collect_vec())?
            }
            [Bare("action"), all @ ..] if are_names(all) => self.add_kind(kind, names(all).0)?,
            [Bare("kind"), Quoted(_)] if own.is_none() => {
                return Err("this section has no `action` line".to_owned());
            }
            [Bare("kind"), Quoted(_)] => {}
            [Bare("resets")] if own.is_some() => {
                let last = self.actions.0.len() - 1;
                self.actions.0[last].resets = true
            }
            [Bare("state"), Bare(state), rest @ ..] => self.states.begin(line, state, rest)?,
            [Bare(keyword), ..] if pins::KEYWORDS.contains(keyword) => {
                let second = self.is_old.then(WalkDigests::default);
                self.pins.get_or_insert(Pins { second, ..Pins::default() }).take(kind, tokens)?
            }
            _ => self.states.step(line, own.map(|it| &it.actions[..]), tokens)?,
        }
        Ok(())
    }

    fn add_kind(&mut self, name: Option<&str>, actions: Vec<String>) -> Result<(), String> {
        if !self.is_old && name.is_none_or(|name| self.actions.has_kind(name)) {
            return Err("each `action` line must have a section of its own".to_owned());
        }
        actions.iter().for_each(|it| _ = self.states.vocabulary.add_action(it));
        let name = name.unwrap_or(variant_of(&actions[0])).to_owned();
        self.actions.0.push(Kind {
            is_added: !self.is_old && !self.first.contains(&name),
            name,
            actions,
            resets: false,
        });
        Ok(())
    }

    /// A kind that one section speaks of, and that has none itself.
    fn lost_kind(&self) -> Option<&String> {
        let sets = self.pins.iter().flat_map(|it| &it.sets);
        let mut named = self
            .first
            .iter()
            .chain(sets.flat_map(|it| it.owner.iter().chain(it.first_digests.keys())));
        named.find(|name| !self.actions.has_kind(name))
    }

    fn finish(mut self, version: Version, text: &str, path: &Path) -> Result<Snapshot, Error> {
        if let Some(kind) = self.lost_kind() {
            return Err(Error::file(
                path,
                format!("the section of `{}` is missing", printable(kind)),
            ));
        }
        let Some(form) = self.form.filter(|_| self.actions.0.iter().any(|it| !it.is_added)) else {
            return Err(Error::file(
                path,
                "one of the lines `form`, `first` and `action` is missing",
            ));
        };
        let automaton = self.automaton(form, path)?;
        if !self.is_old {
            self.actions.0.order_by(|a, b| a.name.cmp(&b.name));
        }
        if let Some(pins) = &mut self.pins {
            pins.masks.sorts_braces = self.is_old;
            let owners = self.actions.owners();
            pins.examples.order_by_key(|it| owners.of_last(&it.actions).filter(|_| !self.is_old));
        }
        let Self { rustc, depth, search, actions, pins, is_old, .. } = self;
        let last_search = search.min(self.last_search);
        let holds_secret = is_old && secrets::conceal(text) != text;
        Ok(Snapshot {
            version,
            rustc,
            form,
            depth,
            search,
            last_search,
            actions,
            automaton,
            pins,
            holds_secret,
        })
    }

    fn automaton(&mut self, form: Form, path: &Path) -> Result<Option<Automaton>, Error> {
        if self.start.is_none() && self.states.is_empty() && self.pins.is_some() {
            return Ok(None);
        }
        let start = self.start.ok_or_else(|| Error::file(path, "the line `start` is missing"))?;
        if !self.is_old {
            self.states.forget_partial_actions();
        }
        let (machine, numbers) = self.states.machine(form, start, path)?;
        let paths = Paths::new(&machine, StateId::START);
        Ok(Some(Automaton {
            model: Model::new(&machine, &self.states.vocabulary),
            numbers: paths.order().iter().map(|state| numbers[state.index()]).collect_vec(),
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
        let (version, lines) = HEADER.version_and_body(text, path)?;
        let version = [Version::First, Version::Second, Version::Third][version as usize - 1];
        let line = |(line, text)| {
            Ok((line, tokens(text).map_err(|cause| Error::line(path, line, cause))?))
        };
        let lines = lines.into_iter().map(line).collect::<Result<Vec<Line>, Error>>()?;
        let mut draft = Draft { is_old: version < Version::Third, ..Draft::default() };
        if draft.is_old {
            let ((line, hash), lines) = checked(&lines, path)?;
            draft.take_section(lines.clone(), path)?;
            let snapshot = draft.finish(version, text, path)?;
            let is_whole =
                checks::of_old_file(&snapshot, &lines.iter().map(|it| &it.1[..]).collect_vec())
                    == hash;
            return if is_whole { Ok(snapshot) } else { Err(mismatch(path, line)) };
        }
        for section in lines.chunk_by(|_, next| next.1.first() != Some(&Bare("kind"))) {
            let ((line, hash), lines) = checked(section, path)?;
            draft.take_section(lines.clone(), path)?;
            if checks::of_section(lines.iter().map(|it| line_text(&it.1))) != hash {
                return Err(mismatch(path, line));
            }
        }
        draft.finish(version, text, path)
    }
}
