//! Notes what each call that a [`Walk`] meets may go to.

use super::Callee;
use super::tokens::{self, Written};
use super::walk::Walk;
use crate::api::bodies::{is_panic, strings_in};
use crate::api::{DefId, Found, ModuleId, Name, Space, Ty};
use crate::source::segments;
use proc_macro2::TokenStream;
use quote::ToTokens;

/// A method of one of these is its own, and never that of something inside it.
const COLLECTIONS: [&str; 8] =
    ["Vec", "VecDeque", "HashMap", "HashSet", "BTreeMap", "BTreeSet", "String", "str"];

/// Methods of `std`, and the trait and its methods that they call. The crate may implement those.
const FORWARDED: [(&[&str], &str, &[&str]); 5] = [
    (&["write_all", "write_fmt"], "Write", &["write", "write_str"]),
    (&["read_exact", "read_to_end", "read_to_string", "read_line"], "Read", &["read"]),
    (&["into"], "From", &["from"]),
    (&["try_into"], "TryFrom", &["try_from"]),
    (&["parse"], "FromStr", &["from_str"]),
];

impl Walk<'_> {
    /// A path that is called, or that stands for a value.
    pub(super) fn note_path(&mut self, written: &[String], is_called: bool) {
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
            self.note_initialiser(name);
        }
        let is_followed = |def: DefId| index.follows(self.krate, def.0);
        let callee = match (found, own, owner_type.as_ref().and_then(Ty::def)) {
            (_, Some(def), _) => return self.note_built(def),
            (Some(Found::Def(def)), ..) if is_followed(def) => Callee::Function(def),
            (Some(Found::Def(def)), ..) => Callee::Foreign(index.full_path(def)),
            (_, _, Some(def)) if name.starts_with(char::is_uppercase) => {
                return self.note_built(def);
            }
            (_, _, Some(def)) if !is_followed(def) => {
                Callee::Foreign([index.full_path(def), vec![name.clone()]].concat())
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
        for (_, of_trait, called) in FORWARDED.iter().filter(|(names, ..)| names.contains(&name)) {
            self.calls.callees.extend(
                called.iter().map(|&it| Callee::OfTrait(self.krate, it.to_owned(), of_trait)),
            );
        }
        let (krate, name) = (self.krate, name.to_owned());
        let by_name = match is_awaited {
            true => Callee::Dynamic(krate, name.clone()),
            false => Callee::Unknown(krate, name.clone()),
        };
        let callees = &mut self.calls.callees;
        match receiver {
            Ty::Named(Name::Def(def), _) if self.index.follows(krate, def.0) => {
                _ = callees.insert(Callee::Method(*def, name))
            }
            Ty::Named(Name::Def(def), _) => {
                let path = [self.index.full_path(*def), vec![name]].concat();
                callees.extend([Callee::Foreign(path), by_name]);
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
        let own = ty.defs().into_iter().filter(|def| self.index.follows(self.krate, def.0));
        self.calls.named.extend(own);
    }

    fn note_built(&mut self, def: DefId) {
        self.note_type(&Ty::of(def));
        self.calls.built.insert(def);
    }

    /// What the arguments of a call of the function at `path` say about it.
    pub(super) fn note_arguments(&mut self, path: &[String], call: &syn::ExprCall) {
        let has = |names: &[&str]| path.iter().any(|it| names.contains(&it.as_str()));
        if is_panic(path) {
            self.calls.panics.extend(strings_in(call.args.to_token_stream()).into_iter().take(1));
        }
        let is_fixed = match call.args.first() {
            Some(syn::Expr::Path(it)) => {
                segments(&it.path).pop().is_some_and(|it| it == it.to_uppercase())
            }
            first => matches!(first, Some(syn::Expr::Lit(_))),
        };
        self.calls.has_fixed_path |= is_fixed && has(&["fs", "File", "Path", "PathBuf"]);
    }

    /// The calls in the value of the crate's statics and constants of this name.
    fn note_initialiser(&mut self, name: &str) {
        if name == name.to_uppercase() && self.initialised.insert(name.to_owned()) {
            let all = &self.index.parsed(self.krate).initialisers;
            for it in all.iter().filter(|it| it.name == name) {
                let outer =
                    std::mem::replace(&mut self.scope.module, ModuleId(self.krate, it.module));
                self.note_tokens(it.tokens.clone());
                self.scope.module = outer;
            }
        }
    }

    /// An operator runs code of the crate only on one of its own types.
    pub(super) fn note_operator(&mut self, operand: &Ty, methods: &[&str]) {
        let own = operand.without_refs().def().filter(|def| self.index.follows(self.krate, def.0));
        for (def, name) in own.into_iter().flat_map(|def| methods.iter().map(move |&it| (def, it)))
        {
            if self.index.has_body(def, name) {
                self.calls.callees.insert(Callee::Method(def, name.to_owned()));
            }
        }
    }

    /// The calls in the crate's own macro of this name, and in those that it uses. An expanded crate has none.
    pub(super) fn note_macro(&mut self, name: &str) {
        let (name, all) = (format!("{name}!"), &self.index.parsed(self.krate).initialisers);
        if !self.initialised.insert(name.clone()) {
            return;
        }
        for definition in all.iter().filter(|it| it.name == name) {
            self.note_tokens(definition.tokens.clone());
            let text = definition.tokens.to_string().replace(" !", "!");
            let used = all
                .iter()
                .filter(|it| text.contains(&it.name))
                .filter_map(|it| it.name.strip_suffix('!'));
            used.for_each(|it| self.note_macro(it));
        }
    }

    pub(super) fn note_tokens(&mut self, tokens: TokenStream) {
        let mut found = Vec::new();
        tokens::calls(tokens, &mut found);
        for written in found {
            match written {
                Written::Function(path) => self.note_path(&path, true),
                Written::Method(name) => self.note_method(&Ty::unknown(), &name, false),
                Written::Value(path) => self.note_path(&path, false),
            }
        }
    }
}
