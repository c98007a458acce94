//! Chooses plain types for generic parameters.

use super::names::is_drawn;
use super::{Reason, Writer};
use crate::api::{Block, Bound, DefId, Generics, Method, Name, Param, Substitution, Ty};

const COMPARING: [&str; 5] = ["Hash", "Eq", "PartialEq", "Ord", "PartialOrd"];
pub const CLOSURES: [&str; 3] = ["Fn", "FnMut", "FnOnce"];
pub const OUTSIDE: &str = "takes a path, an address or a command";

/// For what is compared or hashed, and so must not be changed in place.
fn key() -> Ty {
    Ty::foreign("u8", [])
}

/// For anything else. The driver writes through references to these.
pub fn value() -> Ty {
    Ty::foreign("u16", [])
}

fn list(item: Ty) -> Ty {
    Ty::foreign("Vec", [item])
}

fn owned(borrowed: &Ty) -> Ty {
    match borrowed {
        Ty::Slice(item) => list((**item).clone()),
        _ if borrowed.standard().0 == "str" => Ty::foreign("String", []),
        _ => borrowed.clone(),
    }
}

/// A standard type that meets the bound, if the bound calls for a particular one.
fn standard(bound: &Bound, all: &[Bound]) -> Option<Ty> {
    let item = || bound.assoc("Item").cloned().unwrap_or_else(key);
    let has = |names: &[&str]| all.iter().any(|it| names.contains(&it.name.word()));
    let is_text = matches!(&bound.name, Name::Foreign(path) if path.contains("fmt"));
    Some(match (bound.name.word(), &bound.args[..]) {
        (name, _) if CLOSURES.contains(&name) => Ty::Any(vec![bound.clone()]),
        ("IntoIterator", _) => list(item()),
        ("Iterator" | "ExactSizeIterator" | "DoubleEndedIterator", _) => {
            Ty::foreign("std::vec::IntoIter", [item()])
        }
        ("RangeBounds", [end]) => {
            Ty::foreign("std::ops::Range", [if is_drawn(end) { end.clone() } else { key() }])
        }
        ("Into" | "AsRef" | "AsMut" | "Borrow" | "Equivalent" | "Comparable", [target]) => {
            owned(target)
        }
        ("PartialEq" | "PartialOrd", [other]) if is_drawn(other) => other.clone(),
        ("ToSocketAddrs", _) => Ty::foreign("std::net::SocketAddr", []),
        ("Write", _) if is_text => Ty::foreign("String", []),
        ("Write", _) if !has(&["Read", "BufRead", "Seek"]) => list(key()),
        ("Write" | "Read" | "BufRead" | "Seek", _) => Ty::foreign("std::io::Cursor", [list(key())]),
        ("BuildHasher", _) => Ty::foreign("std::collections::hash_map::RandomState", []),
        ("Hasher", _) => Ty::foreign("std::collections::hash_map::DefaultHasher", []),
        ("Error", []) => Ty::foreign("std::fmt::Error", []),
        _ => return None,
    })
}

/// Makes a default of each argument that an alias gives, such as `Cells<T>` in `Grid<T, Cells<T>>`.
fn settle(generics: &mut Generics, aliased: &Ty) {
    let Ty::Named(_, args) = aliased else { return };
    let names = Vec::from_iter(generics.params.iter().map(|it| it.name.clone()));
    let renamed = |part: Ty| match args.iter().zip(&names).find(|(arg, _)| **arg == part) {
        _ if !matches!(part, Ty::Param(_)) => part,
        Some((_, name)) => Ty::Param(name.clone()),
        None => value(),
    };
    for (param, arg) in generics.params.iter_mut().zip(args) {
        if !matches!(arg, Ty::Param(_)) {
            param.default = Some(arg.map(&renamed));
        }
    }
}

impl Writer<'_> {
    /// The `attempt`th type that may meet `bounds`, or the last.
    pub(super) fn meeting(&mut self, bounds: &[Bound], attempt: usize) -> Ty {
        let is_key = bounds.iter().any(|it| COMPARING.contains(&it.name.word()));
        let own = bounds.iter().filter_map(|it| it.name.def());
        let (looking_up, own): (Vec<DefId>, Vec<DefId>) =
            own.partition(|&it| ["Equivalent", "Comparable"].contains(&self.index.name(it)));
        let mut choices = Vec::from_iter(bounds.iter().find_map(|bound| standard(bound, bounds)));
        if let Some(&of_trait) = own.first().filter(|_| choices.is_empty()) {
            choices = self.implementing(of_trait);
        }
        let plain = if is_key || !looking_up.is_empty() { key() } else { value() };
        choices.get(attempt).or(choices.last()).cloned().unwrap_or(plain)
    }

    /// A trait of callbacks gets a stub that logs them, and a clock trait gets the test's clock. Any other is tried with the crate's own
    /// types, and with those that a macro may have implemented it for.
    fn implementing(&mut self, of_trait: DefId) -> Vec<Ty> {
        let (stub, mut choices) = (Ty::Named(Name::Stub(of_trait), Vec::new()), Vec::new());
        let mut blocks = self.index.implementors(of_trait);
        blocks.retain(|block| !self.is_harmful(&block.self_ty, of_trait));
        // A crate's own `RangeBounds`. Its parameter, if it has one, is taken to be an index.
        if blocks.iter().any(|it| it.self_ty.standard().0 == "Range") {
            choices.push(Ty::foreign("std::ops::Range", [Ty::foreign("usize", [])]));
        }
        let is_callback =
            |(method, is_required): &(Method, bool)| !is_required || method.output == Ty::unit();
        let methods = self.index.methods_of_trait(of_trait);
        let has_types = blocks.iter().any(|it| !it.types.is_empty());
        // A trait whose methods all give something, as a key's `encode` does, is of values.
        let is_told = methods.iter().any(|(method, _)| method.output == Ty::unit());
        if (is_told && methods.iter().all(is_callback) && !has_types)
            || self.index.is_clock_trait(of_trait)
        {
            choices.push(stub.clone());
        }
        let mut generic = None;
        for Block { self_ty, generics, .. } in &blocks {
            let plain = |it: &Param| {
                (
                    it.name.clone(),
                    if it.constant.is_some() { Ty::Const("4".to_owned()) } else { value() },
                )
            };
            let ty = self_ty.substitute(&generics.params.iter().map(plain).collect());
            let is_own = ty.def().is_some_and(|def| self.exports.contains_key(&def));
            if is_own && !generics.params.is_empty() {
                generic.get_or_insert(ty);
            } else if (is_own || is_drawn(&ty)) && ty != Ty::unit() && choices.len() < 2 {
                choices.push(ty);
            }
        }
        if choices.is_empty() {
            let array = Ty::Array(Box::new(value()), Box::new(Ty::Const("4".to_owned())));
            // A trait with parameters, such as a store's `Core<T>`, is for the crate's generic types.
            let has_params = !self.index.generics(of_trait).params.is_empty();
            choices.extend([key(), generic.filter(|_| has_params).unwrap_or(array)]);
        }
        choices.extend((!choices.contains(&stub)).then_some(stub));
        choices
    }

    /// Types for the parameters of `generics`, whose bounds are `bounds`.
    pub(super) fn choose(
        &mut self,
        generics: &Generics,
        bounds: &[(Ty, Bound)],
        attempt: usize,
    ) -> Substitution {
        let mut chosen = Substitution::new();
        for Param { name, default, constant } in &generics.params {
            let param = Ty::Param(name.clone());
            let own: Vec<Bound> =
                bounds.iter().filter(|(ty, _)| *ty == param).map(|(_, it)| it.clone()).collect();
            let lends = |(ty, it): &&(Ty, Bound)| {
                it.name.word() == "Borrow" && it.args == [param.clone()] && is_drawn(ty)
            };
            let is_clock =
                own.iter().filter_map(|it| it.name.def()).any(|it| self.index.is_clock_trait(it));
            let ty = match (default, constant, bounds.iter().find(lends)) {
                _ if is_clock && attempt == 0 => self.meeting(&own, attempt),
                (Some(default), ..) => default.clone(),
                (_, Some(ty), _) => {
                    Ty::Const(if ty.standard().0 == "bool" { "true" } else { "4" }.to_owned())
                }
                (.., Some((owner, _))) => owner.clone(),
                _ => self.meeting(&own, attempt),
            };
            chosen.insert(name.clone(), ty);
        }
        // One may be bounded in terms of another.
        for _ in 0..2 {
            chosen =
                chosen.iter().map(|(name, ty)| (name.clone(), ty.substitute(&chosen))).collect();
        }
        chosen
    }

    /// `def`, with types that its own methods are likeliest to take.
    pub(super) fn instantiate(&mut self, def: DefId, attempt: usize) -> Result<Ty, Reason> {
        let mut generics = self.index.generics(def);
        let params: Vec<Ty> = generics.params.iter().map(|it| Ty::Param(it.name.clone())).collect();
        let (open, mut bounds) = (Ty::Named(Name::Def(def), params), generics.bounds.clone());
        if let Some(aliased) = self.aliased.as_ref().filter(|it| it.def() == Some(def)) {
            settle(&mut generics, aliased);
        }
        let blocks = self.blocks(def);
        // Where `new` is only for one argument, such as a default key, that is as good as a default.
        let builds =
            |it: &&Block| it.of_trait.is_none() && it.methods.iter().any(|it| it.name == "new");
        if let Some(Ty::Named(_, args)) =
            blocks.iter().find(builds).map(|block| &block.self_ty).filter(|_| attempt == 0)
        {
            for (param, arg) in generics
                .params
                .iter_mut()
                .zip(args)
                .filter(|(_, arg)| !arg.has(&|it| matches!(it, Ty::Param(_))))
            {
                param.default.get_or_insert(arg.clone());
            }
        }
        // One of the crate's traits may ask more than the type needs, so it counts only on a retry.
        let is_telling = |it: &&Block| {
            it.of_trait.as_ref().is_none_or(|it| attempt > 0 && it.name.def().is_some())
                || ["Read", "Write", "Iterator"].iter().any(|name| it.is(name))
        };
        for block in blocks.iter().filter(is_telling).filter(|it| it.is_present) {
            let given = block.given(&open);
            let of_methods = block.methods.iter().flat_map(|it| &it.generics.bounds);
            let is_of_block = |(ty, it): &&(Ty, Bound)| matches!(ty, Ty::Param(name) if given.contains_key(name) && COMPARING.contains(&it.name.word()));
            for (ty, bound) in block.generics.bounds.iter().chain(of_methods.filter(is_of_block)) {
                bounds.push((ty.substitute(&given), bound.map_types(&|it| it.substitute(&given))));
            }
        }
        let ty = open.substitute(&self.choose(&generics, &bounds, attempt));
        match ty.has(&|part| matches!(part, Ty::Any(_))) {
            true => Err("one of its parameters is a closure, whose type has no name".to_owned()),
            false => Ok(ty),
        }
    }

    /// By the parameter's name. In `impl<K> Limit<K> for ByLength`, only that name says what `K` is.
    fn subjects_arguments(&self) -> Substitution {
        match self.parts.first().map(|part| &part.ty) {
            Some(Ty::Named(Name::Def(def), args)) => self.index.generics(*def).given(args),
            _ => Substitution::new(),
        }
    }

    /// With each associated type that can be told replaced.
    pub(super) fn normalise(&self, ty: &Ty) -> Ty {
        ty.map(&|part| {
            let Ty::Assoc(base, name) = &part else { return part };
            let declared = |block: &Block| {
                let (_, ty) = block.types.iter().find(|(own, _)| own == name)?;
                let mut given = self.subjects_arguments();
                given.extend(block.given(base));
                Some(ty.substitute(&given))
            };
            let found = match (&**base, base.standard()) {
                (Ty::Named(Name::Def(def), _), _) => {
                    self.index.blocks(*def).iter().find_map(declared)
                }
                (Ty::Named(Name::Stub(_), _), _) => Some(value()),
                (Ty::Array(item, _), _) => Some((**item).clone()),
                (_, ("Vec" | "IntoIter", [item])) if name == "Item" => Some(item.clone()),
                _ => None,
            };
            found.unwrap_or(part)
        })
    }
}
