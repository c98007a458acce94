//! Notes what each call that a [`Walk`] meets may go to.

use super::Callee;
use super::tokens::{self, Written};
use super::walk::Walk;
use crate::api::{Found, Name, Space, Ty};
use proc_macro2::TokenStream;

/// A method of one of these is its own, and never that of something inside it.
const COLLECTIONS: [&str; 8] =
    ["Vec", "VecDeque", "HashMap", "HashSet", "BTreeMap", "BTreeSet", "String", "str"];

impl Walk<'_> {
    /// A path that is called, or that stands for a value.
    pub(super) fn note_path(&mut self, written: &[String], is_called: bool) {
        if !self.is_shallow {
            return;
        }
        let imported = self.imports.iter().rfind(|(name, _)| Some(name) == written.first());
        let path = imported.map_or(written.to_vec(), |(_, start)| [start, &written[1..]].concat());
        let Some((name, owner)) = path.split_last() else { return };
        let (index, module) = (self.index, self.scope.module);
        let own = |path: &[String]| match path {
            [only] if only == "Self" => self.given.get("Self")?.def(),
            _ => self.scope.path(&syn::parse_str(&path.join("::")).ok()?).def(),
        };
        let callee = match (index.resolve(module, &path, Space::Values), own(&path), own(owner)) {
            (_, Some(def), _) => {
                return self.calls.built.extend((def.0 == self.krate).then_some(def));
            }
            (Some(Found::Def(def)), ..) => Callee::Function(def),
            (_, _, Some(def)) if def.0 != self.krate => Callee::Foreign(
                [&index.source(def.0).name, index.name(def), name].map(str::to_owned).into(),
            ),
            (_, _, Some(def)) if name.starts_with(char::is_uppercase) => {
                return self.calls.built.extend([def]);
            }
            (_, _, Some(def)) => Callee::Method(def, name.clone()),
            (Some(Found::Foreign(full)), ..) if is_called || name.ends_with("Rng") => match owner {
                [only] if only == "Default" => Callee::Unknown(self.krate, name.clone()),
                [only] if self.scope.has_param(only) => Callee::Dynamic(self.krate, name.clone()),
                _ => Callee::Foreign(full),
            },
            // Such as a method by its trait's name.
            _ if is_called => Callee::Dynamic(self.krate, name.clone()),
            _ => return,
        };
        self.calls.callees.insert(callee);
    }

    /// A call that is awaited gives a future, so its name says nothing about whether it blocks.
    pub(super) fn note_method(&mut self, receiver: &Ty, name: &str, is_awaited: bool) {
        let (krate, name) = (self.krate, name.to_owned());
        let by_name = match is_awaited {
            true => Callee::Dynamic(krate, name.clone()),
            false => Callee::Unknown(krate, name.clone()),
        };
        let callees = &mut self.calls.callees;
        match receiver {
            Ty::Named(Name::Def(def), _) if def.0 == krate => {
                _ = callees.insert(Callee::Method(*def, name))
            }
            Ty::Any(_) | Ty::Param(_) | Ty::Assoc(..) => {
                _ = callees.insert(Callee::Dynamic(krate, name))
            }
            Ty::Named(Name::Foreign(path), args) => {
                let path = path.split("::").map(str::to_owned).chain([name.clone()]).collect();
                callees.extend((!is_awaited).then_some(Callee::Foreign(path)));
                // One of the crate's traits may be for it; or it may be a guard, which lends what it holds.
                let is_own = COLLECTIONS.contains(&receiver.standard().0);
                let other = if args.is_empty() { Callee::Dynamic(krate, name) } else { by_name };
                callees.extend((!is_own).then_some(other));
            }
            _ => _ = callees.insert(by_name),
        }
    }

    /// The calls in the rules of the crate's macro of this name, if it has one.
    pub(super) fn note_macro(&mut self, name: &str) {
        if self.expanded.insert(name.to_owned()) {
            let rules = self.index.parsed(self.krate).macros.iter().filter(|(own, _)| own == name);
            rules.for_each(|(_, tokens)| self.note_tokens(tokens.clone()));
        }
    }

    pub(super) fn note_tokens(&mut self, tokens: TokenStream) {
        let mut found = Vec::new();
        tokens::calls(tokens, &mut found);
        for written in found {
            match written {
                Written::Function(path) => self.note_path(&path, true),
                Written::Method(name) => {
                    self.note_method(&Ty::Unknown(String::new()), &name, false)
                }
                Written::Macro(name) => self.note_macro(&name),
            }
        }
    }
}
