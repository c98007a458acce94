//! Finds a driver in its crate, the type that it tests, and the methods of it that it calls.

mod callees;
mod notes;
mod operators;
mod patterns;
mod tokens;
mod walk;

pub use callees::{Callee, Calls};

use super::{CrateId, CrateKind, DefId, Found, Index, Space, Ty};
use crate::source::{is_mark, segments};
use proc_macro2::{TokenStream, TokenTree};
use std::collections::BTreeSet;
use syn::{FnArg, Item, ItemFn};
use walk::Walk;

pub const ATTRIBUTE: &str = "pac_adequate";
/// How far into a system's fields its subject is looked for.
const DEEPEST_FIELD: usize = 4;

/// A function with `#[pac_adequate]`.
pub struct Driver<'i> {
    index: &'i Index,
    pub def: DefId,
    pub function: &'i ItemFn,
    options: Vec<(String, TokenStream)>,
}

impl Index {
    /// The function at this path, if it has the attribute.
    pub fn driver(&self, krate: CrateId, path: &str) -> Option<Driver<'_>> {
        let path: Vec<String> = path.split("::").map(str::to_owned).collect();
        match self.resolve(krate.root(), &path, Space::Values)? {
            Found::Def(def) => self.as_driver(def),
            _ => None,
        }
    }

    pub fn as_driver(&self, def: DefId) -> Option<Driver<'_>> {
        let Item::Fn(function) = self.item(def) else { return None };
        let attributes = self.source(def.0).conditions.effective(&function.attrs);
        let attribute =
            attributes.iter().find(|it| segments(it.path()).ends_with(&[ATTRIBUTE.to_owned()]))?;
        let options =
            attribute.require_list().map_or(Vec::new(), |list| options(list.tokens.clone()));
        Some(Driver { index: self, def, function, options })
    }
}

/// Each `key = value`. A comma in a closure's parameters or a type's arguments is followed by no such pair.
fn options(tokens: TokenStream) -> Vec<(String, TokenStream)> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |at: usize, mark| tokens.get(at).is_some_and(|it| is_mark(it, mark));
    let is_key = |at: usize| {
        let is_flag = ["snapshot", "sandbox"].contains(&&*tokens[at].to_string());
        (at == 0 || is(at - 1, ',')) && (is(at + 1, '=') || is_flag)
    };
    let starts: Vec<usize> =
        (0..tokens.len()).filter(|&at| is_key(at)).chain([tokens.len()]).collect();
    let option = |pair: &[usize]| {
        let end = pair[1] - usize::from(is(pair[1] - 1, ','));
        (tokens[pair[0]].to_string(), tokens[end.min(pair[0] + 2)..end].iter().cloned().collect())
    };
    starts.windows(2).map(option).collect()
}

impl Driver<'_> {
    /// The same driver in another index, where `krate` is its crate. Once that crate is expanded, the
    /// function no longer has its attribute.
    pub fn in_index<'o>(&self, index: &'o Index, krate: CrateId) -> Option<Driver<'o>> {
        let path = self.index.def_path(self.def);
        let Found::Def(def) = index.resolve(krate.root(), &path, Space::Values)? else {
            return None;
        };
        let Item::Fn(function) = index.item(def) else { return None };
        Some(Driver { index, def, function, options: self.options.clone() })
    }

    pub fn option<T: syn::parse::Parse>(&self, key: &str) -> Option<T> {
        syn::parse2(self.options.iter().find(|(own, _)| own == key)?.1.clone()).ok()
    }

    /// The type of its first parameter, in the step form.
    pub fn system(&self) -> Option<Ty> {
        match self.function.sig.inputs.first().filter(|_| self.function.sig.inputs.len() == 2)? {
            FnArg::Typed(it) => Some(self.index.type_in(self.def, &it.ty).without_refs().clone()),
            FnArg::Receiver(_) => None,
        }
    }

    /// The type that `api` names. Or else the first with public methods that is in its system; or
    /// that it builds. One that is defined beside the driver comes after those that it holds.
    pub fn subject(&self) -> Option<DefId> {
        if let Some(named) = self.option::<syn::Type>("api") {
            return self.index.type_in(self.def, &named).def();
        }
        self.system().and_then(|system| self.subject_in(&system)).or_else(|| {
            let mut built = self.calls(None).into_iter().flat_map(|it| it.owners);
            self.subject_in(&Ty::of(built.find(|&def| self.has_methods(def))?))
        })
    }

    /// A type in a module of tests is the subject only if `ty` holds none of the rest of that crate.
    fn subject_in(&self, ty: &Ty) -> Option<DefId> {
        let first = self.find_in(ty, 0, &|_| true)?;
        let is_product = |def: DefId| def.0 == self.def.0 && !self.index.is_of_tests(def);
        let product = self.index.is_of_tests(first).then(|| self.find_in(ty, 0, &is_product));
        product.flatten().or(Some(first))
    }

    fn has_methods(&self, def: DefId) -> bool {
        !self.index.owed_methods(def).is_empty()
    }

    fn find_in(&self, ty: &Ty, depth: usize, is_wanted: &dyn Fn(DefId) -> bool) -> Option<DefId> {
        let among =
            |parts: &[Ty]| parts.iter().find_map(|part| self.find_in(part, depth + 1, is_wanted));
        match (ty.without_refs(), ty.without_refs().def()) {
            _ if depth > DEEPEST_FIELD => None,
            (_, Some(def)) => {
                let own = || (is_wanted(def) && self.has_methods(def)).then_some(def);
                let fields = || {
                    among(&Vec::from_iter(
                        self.index.fields(ty.without_refs()).into_iter().map(|it| it.1),
                    ))
                };
                // In a unit test, the code under test is of the driver's crate too.
                let may_be_product =
                    def.0 != self.def.0 || self.index.source(def.0).kind != CrateKind::Test;
                if may_be_product {
                    own().or_else(|| (def.0 == self.def.0).then(fields)?)
                } else {
                    fields().or_else(own)
                }
            }
            (Ty::Tuple(parts), _) => among(parts),
            (Ty::Named(name, parts), _) if name.word() != "Handles" => among(parts),
            (Ty::Array(item, _), _) => self.find_in(item, depth + 1, is_wanted),
            _ => None,
        }
    }

    /// The calls in the driver and its options, and in the functions of its crate that those lead to. The
    /// methods of `subject` are not entered.
    fn calls(&self, subject: Option<DefId>) -> Vec<Calls> {
        let mut options = Walk::new(self.index, self.def.0);
        options.scope = self.index.scope(self.index.module_of(self.def));
        ["init", "view"]
            .into_iter()
            .filter_map(|key| self.option(key))
            .for_each(|it| _ = options.passed(&it, &self.system().unwrap_or_else(Ty::unknown)));
        let mut all = vec![self.index.calls_in(&Callee::Function(self.def)), options.calls];
        let (mut seen, mut next) = (BTreeSet::new(), 0);
        while let Some(calls) = all.get(next) {
            let is_helper = |it: &&Callee| matches!(it, Callee::Function(def) | Callee::Method(def, _) if def.0 == self.def.0 && Some(*def) != subject);
            let helpers = Vec::from_iter(
                calls
                    .callees
                    .iter()
                    .filter(is_helper)
                    .filter(|it| seen.insert((*it).clone()))
                    .cloned(),
            );
            all.extend(helpers.iter().map(|it| self.index.calls_in(it)));
            next += 1;
        }
        all
    }

    /// The methods of `subject` for which the driver has a call, whether or not that ever runs. `init --update`
    /// adds the others.
    pub fn written_calls(&self, subject: DefId) -> BTreeSet<String> {
        let own = |callee| {
            if let Callee::Method(def, name) = callee {
                (def == subject).then_some(name)
            } else {
                None
            }
        };
        self.calls(Some(subject)).into_iter().flat_map(|it| it.callees).filter_map(own).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::api::{CrateKind, CrateSource, Expansion, Index};
    use std::rc::Rc;

    #[test]
    fn the_fixtures_and_helpers_of_unit_tests_are_told_from_the_product() {
        let text = "pub struct Door; impl Door { pub fn open(&mut self) {} }
            #[cfg(test)] mod adequacy {
                struct Stub; impl Stub { pub fn reset(&mut self) {} }
                struct Fixture(Stub, super::Door); impl Fixture { pub fn new() -> Self { todo!() } }
                struct Toy(Stub); impl Toy { pub fn wind(&mut self) {} }
                #[pac_adequate] fn held(system: &mut Fixture, op: bool) {}
                #[pac_adequate] fn beside(system: &mut (Stub, super::Door), op: bool) {}
                #[pac_adequate] fn built(ops: &[bool]) { Fixture::new(); }
                #[pac_adequate] fn toy(system: &mut Toy, op: bool) {}
            }
            mod pac_file { pub struct Proxy; impl super::Door { pub fn resolve(&self) {} } }
            mod pac_door { fn door__pac_adequate() {} impl super::Door { fn peek(&self) {} } }";
        let expand =
            move |_: &CrateSource| Ok(Expansion { text: text.into(), externs: Default::default() });
        let mut index = Index::new(Vec::new(), Some(Rc::new(expand)));
        let krate = index.add(CrateSource {
            name: "library".to_owned(),
            root: "lib.rs".into(),
            kind: CrateKind::LibraryTests,
            is_2015: false,
            conditions: crate::source::Conditions::default().with(["test".to_owned()]),
            externs: None,
            is_expanded: true,
        });
        let subjects = ["held", "beside", "built", "toy"].map(|name| {
            index
                .name(index.driver(krate, &format!("adequacy::{name}")).unwrap().subject().unwrap())
        });
        assert_eq!(subjects, ["Door", "Door", "Door", "Toy"]);
        let door = index.defs(krate).find(|&def| index.name(def) == "Door").unwrap();
        assert_eq!(index.test_methods(door), ["peek"]);
    }
}
