//! The file of a test's faults: sequences to replay, and the faults that the user has accepted.
//!
//! It is edited line by line, so that people's comments stay.

use super::PassingWalks;
use crate::collections::CollectVec;
use crate::report::{FaultNote, FaultSort};
use crate::store::{Header, parse_sequence, read_text, write_atomically};
use crate::{Error, json, text};
use std::path::{Path, PathBuf};

/// Version 2 adds the lines of known faults. A file that has none stays at version 1.
const HEADER: Header = Header { kind: "faults", version: 2 };
const FIRST_HEADER: Header = Header { version: 1, ..HEADER };
const PREFACE: &str =
    "# Sequences that once showed a fault. The test replays them first. Commit this file.";
/// Stands above a sequence that was saved as soon as it was found.
const UNSHRUNK: &str = "# The next sequence is not shrunk yet.";

/// One line of the file that is no comment.
#[derive(Clone)]
pub enum Entry {
    Sequence(Vec<String>),
    Known(FaultNote),
    Passing(PassingWalks),
}

/// The file as it was read, with the edits since.
pub struct FaultFile {
    path: PathBuf,
    lines: Vec<(String, Option<Entry>)>,
}

impl Entry {
    pub fn actions(&self) -> &[String] {
        match self {
            Self::Sequence(actions) => actions,
            Self::Known(fault) => &fault.witness,
            Self::Passing(_) => &[],
        }
    }

    fn line(&self) -> String {
        let fault = match self {
            Self::Sequence(actions) => return json::list(actions),
            Self::Passing(walks) => return format!("passing {}", walks.text()),
            Self::Known(fault) => fault,
        };
        let place =
            fault.location.as_ref().map_or(String::new(), |it| format!(" at {}", json::quoted(it)));
        format!(
            "known {} {}{place} after {}",
            fault.kind.name(),
            json::quoted(&fault.message),
            json::list(&fault.witness)
        )
    }

    fn parse(line: &str) -> Result<Self, &'static str> {
        if let Some(rest) = line.strip_prefix("passing ") {
            return PassingWalks::parse(rest)
                .map(Self::Passing)
                .ok_or("this line is damaged; delete it, and run `cargo pac accept --faults`");
        }
        match line.strip_prefix("known") {
            None => parse_sequence(line).map(Self::Sequence),
            Some(rest) => parse_known(rest.trim_start()).map(Self::Known).ok_or(
                r#"expected a known fault, such as: known panic "message" at "src/lib.rs:1:1" after ["Open"]"#,
            ),
        }
    }
}

fn parse_known(line: &str) -> Option<FaultNote> {
    /// The JSON string that `text` starts with, and what follows it.
    fn string(text: &str) -> Option<(String, &str)> {
        let mut ends = text.match_indices('"').map(|(at, _)| text.split_at(at + 1));
        ends.find_map(|(start, rest)| Some((json::unquoted(start)?, rest.trim_start())))
    }
    let (name, rest) = line.split_once(char::is_whitespace)?;
    let kind = FaultSort::ALL.into_iter().find(|it| it.name() == name)?;
    let (message, rest) = string(rest)?;
    let (location, rest) = match rest.strip_prefix("at") {
        Some(rest) => string(rest).map(|(place, rest)| (Some(place), rest))?,
        None => (None, rest),
    };
    let witness = json::unlisted(rest.strip_prefix("after")?)?;
    let reason = format!("{} shows a known {name}: {message}", text::sequence(&witness));
    Some(FaultNote { location, known: true, ..FaultNote::new(kind, message, witness, reason) })
}

impl FaultFile {
    /// A missing file holds nothing.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text =
            if path.exists() { read_text(path)? } else { format!("{PREFACE}\n{FIRST_HEADER}") };
        let mut lines = text.trim_end().lines().map(|line| (line.to_owned(), None)).collect_vec();
        for (number, line) in HEADER.body(&text, path)? {
            lines[number - 1].1 =
                Some(Entry::parse(line).map_err(|cause| Error::line(path, number, cause))?);
        }
        Ok(Self { path: path.to_owned(), lines })
    }

    /// Reads the file, applies `edit`, and writes it if that changed anything.
    pub fn edit(path: &Path, edit: impl FnOnce(&mut Self)) -> Result<(), Error> {
        let mut file = Self::read(path)?;
        let before = file.text();
        edit(&mut file);
        if file.known().next().is_some()
            && let Some((header, _)) =
                file.lines.iter_mut().find(|(line, _)| line.trim_start().starts_with("pac"))
        {
            *header = HEADER.to_string();
        }
        if file.text() == before { Ok(()) } else { write_atomically(&file.path, &file.text()) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn write_to(&self, path: &Path) -> Result<(), Error> {
        write_atomically(path, &self.text())
    }

    fn text(&self) -> String {
        self.lines.iter().flat_map(|(line, _)| [line, "\n"]).collect()
    }

    /// Each with the number of its line.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.lines
            .iter()
            .zip(1..)
            .filter_map(|((_, entry), number)| Some((number, entry.as_ref()?)))
    }

    pub fn witnesses(&self) -> Vec<Vec<String>> {
        let own = self.entries().filter(|(_, it)| !matches!(it, Entry::Passing(_)));
        own.map(|(_, it)| it.actions().to_vec()).collect_vec()
    }

    pub fn known(&self) -> impl Iterator<Item = &FaultNote> {
        self.entries()
            .filter_map(|(_, it)| if let Entry::Known(fault) = it { Some(fault) } else { None })
    }

    /// The error for an entry that can no longer be run. To drop it would drop a check unseen.
    pub fn unusable(&self, line: usize, cause: &str) -> Error {
        Error::line(&self.path, line, format!("{cause}. Edit this line, or delete it"))
    }

    fn has(&self, actions: &[String]) -> bool {
        self.entries().any(|(_, it)| !matches!(it, Entry::Passing(_)) && it.actions() == actions)
    }

    fn push(&mut self, entry: Entry) {
        self.lines.push((entry.line(), Some(entry)));
    }

    /// Adds a sequence, unless the file has it.
    pub fn add(&mut self, actions: &[String]) {
        if !self.has(actions) {
            self.push(Entry::Sequence(actions.to_vec()));
        }
    }

    /// As [`Self::add`], until [`Self::remove_unshrunk`].
    pub fn add_unshrunk(&mut self, actions: &[String]) {
        if !self.has(actions) {
            self.lines.push((UNSHRUNK.to_owned(), None));
            self.add(actions);
        }
    }

    pub fn unshrunk(&self) -> impl Iterator<Item = &[String]> {
        let marked = self.lines.windows(2).filter(|it| it[0].0.trim() == UNSHRUNK);
        marked.filter_map(|it| Some(it[1].1.as_ref()?.actions()))
    }

    /// Makes an ordinary sequence of one that is not shrunk.
    pub fn keep_unshrunk(&mut self, actions: &[String]) {
        let is_its = |it: &[(String, Option<Entry>)]| {
            it[0].0.trim() == UNSHRUNK && it[1].1.as_ref().is_some_and(|it| it.actions() == actions)
        };
        if let Some(mark) = self.lines.windows(2).position(is_its) {
            self.lines.remove(mark);
        }
    }

    pub fn remove_unshrunk(&mut self) {
        let mut follows_mark = false;
        self.lines.retain(|(line, entry)| {
            let is_marked = std::mem::replace(&mut follows_mark, line.trim() == UNSHRUNK);
            !(follows_mark || (is_marked && matches!(entry, Some(Entry::Sequence(_)))))
        });
    }

    pub fn set_passing(&mut self, walks: Option<PassingWalks>) {
        self.lines.retain(|(_, it)| !matches!(it, Some(Entry::Passing(_))));
        if let Some(walks) = walks {
            self.push(Entry::Passing(walks));
        }
    }

    /// The fault may lie in a walk that passed, so the next run that accepts records those anew.
    pub fn accept(&mut self, fault: &FaultNote) {
        self.set_passing(None);
        self.lines
            .retain(|(_, it)| !matches!(it, Some(Entry::Sequence(own)) if *own == fault.witness));
        self.push(Entry::Known(fault.clone()));
    }

    /// Makes a plain sequence of a known fault, so that it fails the test if it comes back.
    pub fn retire(&mut self, fixed: &FaultNote) {
        let is_same = |known: &FaultNote| {
            known.is_fatal_like(fixed)
                || (known.kind, &known.witness, &known.message)
                    == (fixed.kind, &fixed.witness, &fixed.message)
        };
        self.lines.retain(|(_, it)| !matches!(it, Some(Entry::Known(known)) if is_same(known)));
        self.add(&fixed.witness);
        self.set_passing(None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_fault_reads_back_whatever_its_text_holds() {
        let witness = vec![r#"Say("] after \"")"#.to_owned()];
        for location in [None, Some(r#"C:\a "b".rs:1:2"#.to_owned())] {
            let message = "\" at \"x\" after [] \\".to_owned();
            let fault = FaultNote {
                location,
                ..FaultNote::new(FaultSort::Panic, message, witness.clone(), String::new())
            };
            let Ok(Entry::Known(read)) = Entry::parse(&Entry::Known(fault.clone()).line()) else {
                panic!("unreadable")
            };
            assert_eq!(FaultNote { known: false, reason: String::new(), ..read }, fault);
        }
        assert!(Entry::parse(r#"known oops "" after []"#).is_err());
    }
}
