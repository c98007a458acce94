//! Puts an attribute on each site of the copy, and then does what the compiler asks until it builds.

use super::copy::WorkspaceCopy;
use super::insertion::{self, Insertion};
use crate::api::{Family, Role, Site};
use crate::cargo::{self, Build, CargoFlags, Repairable, call_site, primary_span};
use crate::paths::real;
use crate::source::Edits;
use anyhow::{Result, bail};
use cargo_metadata::Artifact;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use heck::ToSnakeCase;
use pac_engine::files::read_text;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A non-const call in a constant.
const NOT_CONST: &str = "E0015";

/// The edits that make the copy record calls, and the types and methods that could not take them.
#[derive(Default)]
pub struct Marks {
    pub families: Vec<Family>,
    /// By subject: why it was given up.
    pub refused: BTreeMap<String, String>,
    /// By subject: the methods that were given up.
    pub unmarked: BTreeMap<String, BTreeSet<String>>,
    fixes: BTreeMap<PathBuf, BTreeSet<Insertion>>,
    /// The user's text of each file that has been written.
    originals: BTreeMap<PathBuf, String>,
}

/// One package of the copy, as it is compiled with the marks.
struct MarkedCopy<'a> {
    marks: &'a mut Marks,
    copy: &'a WorkspaceCopy,
    flags: &'a CargoFlags,
}

impl Repairable for MarkedCopy<'_> {
    fn compile(&mut self) -> Result<Build> {
        let sites = self.marks.families.iter().flat_map(|family| &family.sites);
        let files = sites.map(|site| &site.file).chain(self.marks.originals.keys());
        for file in BTreeSet::from_iter(files.cloned()) {
            self.marks.write(self.copy, &file, None)?;
        }
        self.copy.files.restore_times()?;
        cargo::try_build_tests(self.flags)
    }

    fn repair(&mut self, build: &Build) -> Result<bool> {
        let errors = Vec::from_iter(build.errors().map(|it| &it.message));
        Ok(!build.has_succeeded
            && (self.marks.answer(&errors, self.copy)? || self.marks.give_up(&errors)))
    }
}

impl Marks {
    pub fn add(&mut self, mut family: Family) {
        family.sites.iter_mut().for_each(|site| site.file = real(&site.file));
        if self.families.iter().all(|it| it.subject != family.subject) {
            self.families.push(family);
        }
    }

    pub fn build(&mut self, copy: &WorkspaceCopy, flags: &CargoFlags) -> Result<Vec<Artifact>> {
        let last = MarkedCopy { marks: self, copy, flags }.compile_and_repair()?;
        if !last.has_succeeded {
            let first = last.errors().find_map(|it| it.message.rendered.as_ref());
            bail!(
                "a copy of the workspace does not build, even unchanged; --existing-tests can't take source that reaches outside the workspace by a relative path\n\n{}",
                first.unwrap_or(&last.stderr)
            );
        }
        Ok(last.artifacts)
    }

    /// Writes the file with its marks and `extra`, and says where that starts.
    pub fn write(
        &mut self,
        copy: &WorkspaceCopy,
        file: &Path,
        extra: Option<Insertion>,
    ) -> Result<usize> {
        let mut insertions = self.insertions(file);
        insertions.extend(extra.clone());
        let before =
            |extra: &Insertion| insertions.range(..extra).map(|it| it.text.len()).sum::<usize>();
        let start = extra.as_ref().map_or(0, |extra| extra.at + before(extra));
        let mut edits = Edits::default();
        insertions.into_iter().for_each(|it| edits.insert(it.at, it.text));
        let text = edits.apply(self.original(file)?);
        copy.write(file, &format!("{text}\n// {:x}\n", copy.settings.stamp()?))?;
        Ok(start)
    }

    fn original(&mut self, file: &Path) -> Result<&str> {
        if !self.originals.contains_key(file) {
            self.originals.insert(file.to_owned(), read_text(file)?);
        }
        Ok(&self.originals[file])
    }

    /// The marks and fixes of one file. None of them has a line break, so that messages and panics
    /// name the user's lines.
    fn insertions(&self, file: &Path) -> BTreeSet<Insertion> {
        let mut all = self.fixes.get(file).cloned().unwrap_or_default();
        for Family { subject, sites, .. } in &self.families {
            all.extend(sites.iter().filter(|site| site.file == file).map(|site| {
                let (role, name) = (format!("{:?}", site.role).to_snake_case(), &site.name);
                let text = format!("#[__pac_macros::instrument({role}, {subject:?}, {name:?})] ");
                Insertion { at: site.range.start, text }
            }));
        }
        all
    }

    /// The user's file that `span` lies in, and its place there without the insertions.
    fn locate(&self, span: &DiagnosticSpan, copy: &WorkspaceCopy) -> Option<(PathBuf, usize)> {
        let file = real(copy.settings.original.join(&span.file_name));
        let mut at = span.byte_start as usize;
        if !self.originals.contains_key(&file) {
            // It is not rewritten yet, so the compiler counted any BOM and CR in it.
            let text = read_text(&file).ok()?;
            let line: usize =
                text.split_inclusive('\n').take(span.line_start - 1).map(str::len).sum();
            at = line + text[line..].char_indices().nth(span.column_start - 1)?.0;
        }
        for insertion in self.insertions(&file) {
            if insertion.at < at {
                at = at.saturating_sub(insertion.text.len()).max(insertion.at);
            }
        }
        copy.holds(&file).then_some((file, at))
    }

    /// Fixes the errors that can be fixed, or else unmarks the methods that they lie in. It says
    /// whether anything has changed.
    fn answer(&mut self, errors: &[&Diagnostic], copy: &WorkspaceCopy) -> Result<bool> {
        // All are placed before any moves the others.
        let place = |error: &Diagnostic| {
            let span = primary_span(error)?;
            self.locate(span, copy).or_else(|| self.locate(call_site(span), copy))
        };
        let placed: Vec<_> = errors.iter().filter_map(|&it| Some((it, place(it)?))).collect();
        let (mut has_fixed, mut others) = (false, Vec::new());
        for (error, (file, at)) in placed {
            let code = cargo::code(error);
            match insertion::for_error(code, self.original(&file)?, at) {
                Some(fix) => has_fixed |= self.fixes.entry(file).or_default().insert(fix),
                None => others.push((error, code, file, at)),
            }
        }
        // The other errors may only follow from those.
        if has_fixed {
            return Ok(true);
        }
        let is_blamed = |site: &mut Site| {
            let mut blames = others.iter().filter(|_| site.role != Role::Object);
            blames.any(|(error, code, file, at)| match *code {
                NOT_CONST => {
                    let name = site.name.rsplit(':').next().unwrap_or_default();
                    let mut words =
                        error.message.split(|it: char| !it.is_alphanumeric() && it != '_');
                    site.is_const && words.any(|word| word == name)
                }
                _ => site.file == *file && site.range.contains(at),
            })
        };
        let mut has_unmarked = false;
        for family in &mut self.families {
            for site in family.sites.extract_if(.., is_blamed) {
                self.unmarked.entry(family.subject.clone()).or_default().insert(site.name);
                has_unmarked = true;
            }
        }
        Ok(has_unmarked)
    }

    /// Gives up the family that the errors speak of, or else any. `false` if none is left.
    fn give_up(&mut self, errors: &[&Diagnostic]) -> bool {
        let names = |error: &Diagnostic, family: &Family| {
            error.rendered.as_ref().is_some_and(|it| it.contains(&family.name))
        };
        let blamed = errors.iter().find_map(|error| {
            Some((self.families.iter().position(|family| names(error, family))?, Some(error)))
        });
        let any = self.families.len().checked_sub(1).map(|last| (last, errors.first()));
        let Some((place, error)) = blamed.or(any) else { return false };
        let Family { subject, name, .. } = self.families.remove(place);
        let said = error.map_or(String::new(), |error| {
            let span = primary_span(error).map(call_site);
            let place =
                span.map_or(String::new(), |it| format!("{}:{}: ", it.file_name, it.line_start));
            format!(" ({place}{})", error.message)
        });
        let why = format!("`{name}` does not compile with a field to follow it by{said}");
        self.refused.insert(subject, why);
        self.fixes.clear();
        true
    }
}
