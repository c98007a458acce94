//! Notes what each call that a [`Walk`] meets may go to.

use super::Callee;
use super::tokens::{self, Written};
use super::walk::Walk;
use crate::api::{Found, ModuleId, Name, Space, Ty};
use proc_macro2::TokenStream;

/// A method of one of these is its own, and never that of something inside it.
const COLLECTIONS: [&str; 8] =
    ["Vec", "VecDeque", "HashMap", "HashSet", "BTreeMap", "BTreeSet", "String", "str"];

/// Methods of `std` that call a method which the crate may implement.
const FORWARDED: [(&[&str], &[&str]); 5] = [
    (&["write_all", "write_fmt"], &["write", "write_str"]),
    (&["read_exact", "read_to_end", "read_to_string", "read_line"], &["read"]),
    (&["into"], &["from"]),
    (&["try_into"], &["try_from"]),
    (&["parse"], &["from_str"]),
];

impl Walk<'_> {
    /// A path that is called, or that stands for a value.
    pub(super) fn note_path(&mut self, written: &[String], is_called: bool) {
        if !self.is_shallow {
            return;
        }
        let imported = self.imports.iter().rfind(|it| Some(&it.name) == written.first());
        let path = imported.map_or(written.to_vec(), |it| [&it.path, &written[1..]].concat());
        let Some((name, owner)) = path.split_last() else { return };
        let (index, module) = (self.index, self.scope.module);
        let ty = |path: &[String]| Some(self.written(&syn::parse_str(&path.join("::")).ok()?));
        let (own, owner_type) = (ty(&path).and_then(|it| it.def()), ty(owner));
        let found = index.resolve(module, &path, Space::Values);
        let is_function = matches!(found, Some(Found::Def(def)) if index.function(def).is_some());
        if !is_function
            && (owner.is_empty()
                || (owner_type.as_ref().and_then(Ty::def).is_none()
                    && *name == name.to_uppercase()))
        {
            self.note_unparsed(name, is_called);
        }
        let callee = match (found, own, owner_type.as_ref().and_then(Ty::def)) {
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
            _ if is_called => match owner_type {
                // Through an alias.
                Some(ty @ Ty::Named(Name::Foreign(_), _)) => {
                    return self.note_method(&ty, name, false);
                }
                _ => Callee::Dynamic(self.krate, name.clone()),
            },
            _ => return,
        };
        self.calls.callees.insert(callee);
    }

    /// A call that is awaited gives a future, so its name says nothing about whether it blocks.
    pub(super) fn note_method(&mut self, receiver: &Ty, name: &str, is_awaited: bool) {
        for (_, called) in FORWARDED.iter().filter(|(names, _)| names.contains(&name)) {
            self.calls
                .callees
                .extend(called.iter().map(|&it| Callee::Dynamic(self.krate, it.to_owned())));
        }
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

    /// A type that a body names may be one whose functions it calls, as in `text.parse::<Config>()`.
    pub(super) fn note_type(&mut self, ty: &Ty) {
        self.calls.built.extend(ty.defs().into_iter().filter(|def| def.0 == self.krate));
    }

    /// The calls in the crate's macros, statics and constants of this name. Any other name that is
    /// not called is a variable.
    pub(super) fn note_unparsed(&mut self, name: &str, is_called: bool) {
        let is_item = is_called || name == name.to_uppercase();
        if self.is_shallow && is_item && self.expanded.insert(name.to_owned()) {
            for it in self.index.parsed(self.krate).unparsed.iter().filter(|it| it.name == name) {
                // A macro's paths may be meant for where it is defined, or for where it is used.
                self.note_tokens(it.tokens.clone());
                let outer =
                    std::mem::replace(&mut self.scope.module, ModuleId(self.krate, it.module));
                self.note_tokens(it.tokens.clone());
                self.scope.module = outer;
            }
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
                Written::Value(path) => self.note_path(&path, false),
                Written::Macro(name) => self.note_unparsed(&name, true),
            }
        }
    }
}
