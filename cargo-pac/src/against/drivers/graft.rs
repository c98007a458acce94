//! Puts today's test code into the old source of a library or a binary, module by module.
//!
//! Nothing else of today's may cross, but for imports, or today's code would be compared with itself.

use crate::against::syntax::{Item, Kind, Module};
use crate::api::ATTRIBUTE;
use crate::source::Edits;
use anyhow::{Result, bail};
use proc_macro2::TokenStream;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub const ADVICE: &str = "move the driver to a plain `#[cfg(test)]` module, or to tests/";
const FOR_TESTS: &str = "#[cfg(test)] ";

/// The new text of each old file that has a counterpart today.
pub fn graft(today: &Module, old: &Module) -> Result<BTreeMap<PathBuf, String>> {
    let mut graft = Graft { test_words: today.words(true), files: BTreeMap::new() };
    graft.file(today, old)?;
    Ok(graft.files)
}

/// Collects the new text of each old file, as today's test code is put into it.
struct Graft {
    test_words: BTreeSet<String>,
    files: BTreeMap<PathBuf, String>,
}

impl Graft {
    fn file(&mut self, today: &Module, old: &Module) -> Result<()> {
        let mut edits = Edits::default();
        self.module(today, old, &mut edits)?;
        // Today's file then compiles to the same, and shows that nothing differs.
        let is_same = !today.is_inline && product(today).is_some_and(|it| Some(it) == product(old));
        // But not with a driver outside `cfg(test)`, where `pac-runtime` may be out of reach.
        let is_bare = |it: &Item| it.is_test_only && it.conditions.is_empty();
        let is_in_reach = old.text.contains(ATTRIBUTE) || !today.items.iter().any(is_bare);
        let text =
            if is_same && is_in_reach { today.text.to_string() } else { edits.apply(&old.text) };
        self.files.insert(old.file.clone(), text);
        Ok(())
    }

    fn module(&mut self, today: &Module, old: &Module, edits: &mut Edits) -> Result<()> {
        let (taken, added): (Vec<_>, Vec<_>) =
            today.items.iter().filter(|it| it.is_test_only).partition(|it| is_taken(it, old));
        if let Some(item) = taken.iter().find(|it| it.holds(is_driver)) {
            return refuse(today, item, "a module of this name was not test code there");
        }
        remove_old_tests(old, &added, edits);
        let start = old.items.first().map_or(old.end, |first| first.range.start);
        for item in &added {
            // A driver among the rest may have needed `pac-runtime` as a full dependency.
            let was_bare = old
                .items
                .iter()
                .any(|it| it.names == item.names && it.conditions.is_empty() && !it.is_test);
            let condition = if was_bare { "" } else { FOR_TESTS };
            let text = format!("\n{condition}{}\n", &today.text[item.range.clone()]);
            edits.insert(if item.defines_macros { start } else { old.end }, text);
        }
        for item in today.items.iter().filter(|item| !item.is_test_only) {
            match (item.module(), counterpart(item, today, old)) {
                (Some(inner), Some(Some(former))) if former.is_inline => {
                    self.module(inner, former, edits)?;
                }
                (Some(inner), Some(Some(former))) => self.file(inner, former)?,
                (Some(_), Some(None)) if item.holds(is_driver) => {
                    return refuse(today, item, "its module can't be read there");
                }
                (Some(_), Some(None)) => {}
                _ => edits.insert(old.end, self.test_part(item, today, Some(old))?),
            }
        }
        Ok(())
    }

    /// What the tests need of an item that is not theirs. `old` is its module, if there was one.
    fn test_part(&self, item: &Item, today: &Module, old: Option<&Module>) -> Result<String> {
        let text = |item: &Item| &today.text[item.range.clone()];
        let start = format!("\n{FOR_TESTS}{}", item.conditions);
        let mut olds = old.iter().flat_map(|old| old.items.iter().map(move |item| (old, item)));
        Ok(match &item.kind {
            Kind::Module(Some(inner)) if item.holds(|it| it.is_test_only) => {
                let part = |it: &Item| match it.is_test_only {
                    true => Ok(format!("\n{}\n", &inner.text[it.range.clone()])),
                    false => self.test_part(it, inner, None),
                };
                let body: String = inner.items.iter().map(part).collect::<Result<_>>()?;
                format!("{start}{} mod {} {{{body}}}\n", item.visibility, item.names.concat())
            }
            Kind::Impl { header, is_inherent: true, members } => {
                let members = members.iter().filter(|it| it.is_test_only).map(text);
                let header = &today.text[header.clone()];
                members.map(|member| format!("{start}{header}{{ {member} }}\n")).collect()
            }
            Kind::Use { imports, .. } => {
                // A name that the old code uses must go on meaning what it did.
                let is_free = |name: &String| {
                    !olds.clone().any(|(_, it)| {
                        !it.is_test_only && (it.names.contains(name) || it.words.contains(name))
                    })
                };
                let needed = imports.iter().filter(|import| match import.name.as_str() {
                    "*" => old.is_none() || import.text().starts_with("pac_runtime"),
                    _ => self.test_words.contains(&import.name) && is_free(&import.name),
                });
                let visibility = &item.visibility;
                needed
                    .map(|import| format!("{start}{visibility} use {};\n", import.text()))
                    .collect()
            }
            _ if is_driver(item)
                && !olds.any(|(old, it)| old.text[it.range.clone()] == *text(item)) =>
            {
                return refuse(today, item, "it is part of an item that is not test code");
            }
            _ => String::new(),
        })
    }
}

fn is_driver(item: &Item) -> bool {
    item.words.contains(ATTRIBUTE) && !matches!(item.kind, Kind::Use { .. })
}

fn refuse<T>(today: &Module, item: &Item, why: &str) -> Result<T> {
    let line = today.text[..item.range.start].matches('\n').count() + 1;
    bail!("{}:{line}: {why}; {ADVICE}", today.file.display())
}

/// Whether an item that is test code today was part of the old code itself, where it must stay.
fn is_taken(item: &Item, old: &Module) -> bool {
    let is_fixed = |it: &&Item| !it.is_test_only && it.conditions.is_empty();
    let is_alike =
        |it: &&Item| std::mem::discriminant(&it.kind) == std::mem::discriminant(&item.kind);
    !item.is_test
        && !item.names.is_empty()
        && old.items.iter().filter(is_fixed).filter(is_alike).any(|it| it.names == item.names)
}

/// The old module of this name: `Some(None)` if it can't be read. Each platform may have its own.
fn counterpart<'a>(item: &Item, today: &Module, old: &'a Module) -> Option<Option<&'a Module>> {
    let is_namesake = |it: &&Item| {
        matches!(it.kind, Kind::Module(_)) && !it.is_test_only && it.names == item.names
    };
    let place = today.items.iter().filter(is_namesake).position(|it| it.range == item.range)?;
    old.items.iter().filter(is_namesake).nth(place).map(Item::module)
}

/// Removes the old test code, but for the helpers that today's tests lack: the old code may use a
/// mock under `cfg(test)`.
fn remove_old_tests(old: &Module, added: &[&Item], edits: &mut Edits) {
    let is_kept = |item: &Item| {
        let is_replaced = |name| added.iter().any(|it| it.names.contains(name));
        !item.names.is_empty()
            && !item.names.iter().any(is_replaced)
            && !item.holds(|it| it.is_test || is_driver(it))
    };
    let kept_types = (old.items.iter())
        .filter(|it| it.is_test_only && matches!(it.kind, Kind::Type { .. }) && is_kept(it));
    let kept_types: Vec<&String> = kept_types.flat_map(|it| &it.names).collect();
    for item in &old.items {
        match &item.kind {
            Kind::Impl { .. } if kept_types.iter().any(|name| item.words.contains(*name)) => {}
            _ if item.is_test_only && !is_kept(item) => edits.remove(&item.range),
            Kind::Impl { members, is_inherent: true, .. } => {
                members.iter().filter(|it| it.is_test_only).for_each(|it| edits.remove(&it.range));
            }
            _ => {}
        }
    }
}

/// The tokens of the file, without its test code.
fn product(module: &Module) -> Option<String> {
    let mut edits = Edits::default();
    module.visit(false, &mut |owner, item, _| {
        if item.is_test_only && owner.file == module.file {
            edits.remove(&item.range);
        }
    });
    edits.apply(&module.text).parse::<TokenStream>().ok().map(|tokens| tokens.to_string())
}
