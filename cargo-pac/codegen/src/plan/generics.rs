//! Chooses plain types for generic parameters.

use super::arguments::{is_drawn, owned};
use super::laws::counted;
use super::{Planner, Reason, is_same};
use crate::api::{Block, Bound, DefId, Generics, Name, Param, Substitution, Ty};

/// An associated type is followed through so many others.
const DEEPEST_ASSOCIATION: usize = 4;
const COMPARING: [&str; 5] = ["Hash", "Eq", "PartialEq", "Ord", "PartialOrd"];
pub const CLOSURES: [&str; 3] = ["Fn", "FnMut", "FnOnce"];
/// Traits of other crates for what a key can be looked up by.
const LOOKING_UP: [&str; 2] = ["Equivalent", "Comparable"];

/// The type for what is compared or hashed, and so must not be changed in place.
pub fn key() -> Ty {
    Ty::foreign("u8", [])
}

/// The type for anything else. The driver writes through references to these.
pub fn value() -> Ty {
    Ty::foreign("u16", [])
}

/// The value for a const parameter.
fn length() -> Ty {
    Ty::Const("4".to_owned())
}

/// A standard type that meets the bound, if the bound calls for a particular one.
fn standard(name: &str, bound: &Bound, all: &[Bound], range_type: &str) -> Option<Ty> {
    let item = || bound.assoc("Item").cloned().unwrap_or_else(key);
    let has = |names: &[&str]| all.iter().any(|it| names.contains(&it.name.word()));
    let is_text = matches!(&bound.name, Name::Foreign(path) if path.contains("fmt"));
    Some(match (name, &bound.args[..]) {
        (name, _) if CLOSURES.contains(&name) => Ty::Any(vec![bound.clone()]),
        ("IntoIterator", _) => Ty::vec(item()),
        ("Iterator" | "ExactSizeIterator" | "DoubleEndedIterator", _) => {
            Ty::foreign("std::vec::IntoIter", [item()])
        }
        ("RangeBounds", [end]) => Ty::foreign(
            &format!("std::ops::{range_type}"),
            [if is_drawn(end) || matches!(end, Ty::Param(_)) { end.clone() } else { key() }],
        ),
        (
            "Into" | "TryInto" | "AsRef" | "AsMut" | "Borrow" | "Equivalent" | "Comparable",
            [target],
        ) => {
            // What converts to a type is passed as that type, so that the planner need know no conversions.
            owned(target)
        }
        ("PartialEq" | "PartialOrd", [other]) if is_drawn(other) => other.clone(),
        ("ToSocketAddrs", _) => Ty::foreign("std::net::SocketAddr", []),
        ("Write", _) if is_text => Ty::foreign("String", []),
        ("Write", _) if !has(&["Read", "BufRead", "Seek"]) => Ty::vec(key()),
        ("Write" | "Read" | "BufRead" | "Seek", _) => {
            Ty::foreign("std::io::Cursor", [Ty::vec(key())])
        }
        ("BuildHasher", _) => Ty::foreign("std::collections::hash_map::RandomState", []),
        ("Hasher", _) => Ty::foreign("pac_runtime::drive::StableHasher", []),
        ("ToString" | "Display", _)
            if all
                .iter()
                .all(|it| it.name.is_standard() && !COMPARING.contains(&it.name.word())) =>
        {
            Ty::foreign("String", [])
        }
        ("Future", _) => Ty::foreign(
            "std::future::Ready",
            [bound.assoc("Output").cloned().unwrap_or_else(value)],
        ),
        ("Error", []) => Ty::foreign("std::fmt::Error", []),
        _ => return None,
    })
}

/// Makes a default of each argument that an alias gives, such as `Cells<T>` in `Grid<T, Cells<T>>`.
fn default_to_alias(generics: &mut Generics, aliased: &Ty) {
    let Ty::Named(_, args) = aliased else { return };
    let names = Vec::from_iter(generics.params.iter().map(|it| it.name.clone()));
    let renamed = |part: Ty| match args.iter().zip(&names).find(|(arg, _)| **arg == part) {
        _ if !matches!(part, Ty::Param(_)) => part,
        Some((_, name)) => Ty::Param(name.clone()),
        None => value(),
    };
    let sized = |part: Ty| match part {
        Ty::Array(item, len) if *len == value() => Ty::Array(item, Box::new(length())),
        other => other,
    };
    for (param, arg) in generics.params.iter_mut().zip(args) {
        if !matches!(arg, Ty::Param(_)) {
            param.default = Some(arg.map(&renamed).map(&sized));
        }
    }
}

impl Planner<'_> {
    /// The `attempt`th type that may meet `bounds`, or the last.
    pub(super) fn meeting(&mut self, bounds: &[Bound], attempt: usize) -> Ty {
        let index = self.index;
        let name = |bound: &Bound| match index.origin(&bound.name).1 {
            name if bound.name.def().is_none() || LOOKING_UP.contains(&name) => name.to_owned(),
            _ => String::new(),
        };
        if let Some(ty) =
            bounds.iter().find_map(|bound| standard(&name(bound), bound, bounds, self.range_type))
        {
            return ty;
        }
        // The storage of smallvec, tinyvec and their like, for which a macro implements the trait.
        let arrays = || bounds.iter().filter(|it| index.origin(&it.name).1 == "Array");
        if let Some(item) = arrays().find_map(|it| it.assoc("Item")) {
            return Ty::Array(Box::new(item.clone()), Box::new(length()));
        }
        let is_key = bounds
            .iter()
            .any(|it| COMPARING.contains(&it.name.word()) || LOOKING_UP.contains(&&*name(it)));
        let plain = if is_key { key() } else { value() };
        let own = Vec::from_iter(bounds.iter().filter(|it| name(it).is_empty()).cloned());
        let Some(of_trait) = own.first().and_then(|it| it.name.def()) else { return plain };
        let mut skipped = 0;
        let mut last = plain.clone();
        for choice in self.implementing(of_trait, &own[0].args, &plain) {
            let Some(ty) = choice.or_else(|| self.stub(&own).ok()) else { continue };
            last = ty;
            if skipped == attempt {
                break;
            }
            skipped += 1;
        }
        self.add_dependency(&last);
        last
    }

    /// The types to try for a trait with these `args`, the best first. `None` stands for a stub.
    fn implementing(&mut self, of_trait: DefId, args: &[Ty], plain: &Ty) -> Vec<Option<Ty>> {
        if self.index.is_clock_trait(of_trait) {
            return vec![None];
        }
        let (four, mut ranked) = (length(), vec![((2, 0), None)]);
        let blocks = self.index.implementors(of_trait, self.paths.home);
        let declared = self.index.generics(of_trait);
        // A trait with parameters, such as a store's `Core<T>`, is for the crate's generic types.
        let (has_params, wanted) = (!declared.params.is_empty(), declared.given(args));
        for Block { self_ty, generics, of_trait: implemented, .. } in &blocks {
            let filled = |it: &Param| {
                (it.name.clone(), if it.constant.is_some() { four.clone() } else { plain.clone() })
            };
            let mut given: Substitution = generics.params.iter().map(filled).collect();
            // The type's own defaults are likelier to meet its bounds.
            if let Ty::Named(Name::Def(def), _) = self_ty {
                let own = self.index.generics(*def);
                let (defaults, mut found) = (own.given(&[]), Substitution::new());
                let args = own
                    .params
                    .iter()
                    .map(|it| defaults.get(&it.name).cloned().unwrap_or(plain.clone()));
                self_ty.unify(&Ty::Named(Name::Def(*def), args.collect()), &mut found);
                given.extend(found.into_iter().filter(|it| it.1 != *plain && !it.1.is_open()));
            }
            given.extend(
                self.subjects_arguments
                    .clone()
                    .into_iter()
                    .filter(|it| generics.params.iter().any(|own| own.name == it.0)),
            );
            let mut asked = Substitution::new();
            for (own, param) in implemented.iter().flat_map(|it| &it.args).zip(&declared.params) {
                wanted.get(&param.name).iter().for_each(|it| own.unify(it, &mut asked));
            }
            // After `impl<K> Keyed<K> for K`, the bound `V: Keyed<K>` is met by whatever is chosen for `K`.
            if let Ty::Param(name) = self_ty
                && let Some(other @ Ty::Param(_)) = asked.get(name)
            {
                ranked.push(((1, 0), Some(other.clone())));
            }
            given.extend(asked.into_iter().filter(|it| !it.1.is_open()));
            let ty = self_ty.substitute(&given);
            let is_wrapper =
                !has_params && generics.bounds.iter().any(|it| it.1.name.def() == Some(of_trait));
            let rank = match &ty {
                _ if ty == *plain || matches!(&ty, Ty::Array(_, len) if **len == four) => {
                    Some((1, 0))
                }
                // A crate's own `RangeBounds`.
                _ if ty.is("Range") => Some((0, 0)),
                _ if is_drawn(&ty) && ty != Ty::unit() => {
                    Some((1, 2 + usize::from(matches!(ty, Ty::Array(..)))))
                }
                Ty::Ref { to, .. } if to.is("str") => Some((1, 2)),
                _ => self
                    .rank_as_dependency(&ty, of_trait)
                    .map(|rank| (if is_wrapper { 3 } else { rank }, 1)),
            };
            ranked.extend(rank.map(|rank| (rank, Some(ty))));
        }
        // In a crate that is not expanded, a macro may have implemented it for numbers.
        if !self.index.source(of_trait.0).is_expanded {
            let is_real = ["Float", "Real"].iter().any(|it| self.index.name(of_trait).contains(it));
            ranked
                .push(((1, 0), Some(if is_real { Ty::foreign("f64", []) } else { plain.clone() })));
        }
        ranked.sort_by_key(|it| it.0);
        ranked.dedup_by(|a, b| a.1 == b.1);
        ranked.into_iter().map(|it| it.1).collect()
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
                ["Borrow", "From"].contains(&it.name.word())
                    && it.args == [param.clone()]
                    && (is_drawn(ty) || *ty == counted())
            };
            let is_clock =
                own.iter().filter_map(|it| it.name.def()).any(|it| self.index.is_clock_trait(it));
            let ty = match (default, constant, bounds.iter().find(lends)) {
                _ if is_clock && attempt == 0 => self.meeting(&own, attempt),
                (Some(default), ..) => default.clone(),
                (_, Some(ty), _) if ty.is("bool") => Ty::Const("true".to_owned()),
                (_, Some(_), _) => length(),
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

    /// The subject, with types that its own methods are likeliest to take. `named` may give some.
    pub(super) fn instantiate(&mut self, named: &Ty, attempt: usize) -> Result<Ty, Reason> {
        let def = self.subject;
        let mut generics = self.index.generics(def);
        let params: Vec<Ty> = generics.params.iter().map(|it| Ty::Param(it.name.clone())).collect();
        let (open, mut bounds) = (Ty::Named(Name::Def(def), params), generics.bounds.clone());
        default_to_alias(&mut generics, named);
        let blocks = self.index.blocks(def);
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
            // A parameter of the block alone, such as `T` in `impl<A: Array<Item = T>, T>`, may be part of the type.
            let is_unknown = |it: &&Param| {
                !given.contains_key(&it.name)
                    && generics.params.iter().all(|own| own.name != it.name)
            };
            let unknown = Vec::from_iter(block.generics.params.iter().filter(is_unknown).cloned());
            generics.params.extend(unknown);
            let of_methods = block.methods.iter().flat_map(|it| &it.generics.bounds);
            let is_of_block = |(ty, it): &&(Ty, Bound)| matches!(ty, Ty::Param(name) if given.contains_key(name) && COMPARING.contains(&it.name.word()));
            for (ty, bound) in block.generics.bounds.iter().chain(of_methods.filter(is_of_block)) {
                bounds.push((ty.substitute(&given), bound.substitute(&given)));
            }
        }
        let ty = open.substitute(&self.choose(&generics, &bounds, attempt));
        // A closure's own type has no name.
        let ty = self.normalise(&ty).map(&|part| match part {
            Ty::Any(_) if !named.has(&|it| matches!(it, Ty::Any(_))) => Ty::foreign("Box", [part]),
            other => other,
        });
        match self.paths.can_name(&ty) {
            true => Ok(ty),
            false => {
                Err("no type that a test can name was found for one of its parameters".to_owned())
            }
        }
    }

    /// Notes the subject's type. In `impl<K> Limit<K> for ByLength`, only the name of the subject's own
    /// parameter says what `K` is.
    pub(super) fn note_subjects_arguments(&mut self, ty: &Ty) {
        if let Ty::Named(_, args) = ty {
            self.subjects_arguments = self.index.generics(self.subject).given(args);
        }
        self.hashed_arguments.clear();
        for block in self.index.blocks(self.subject).iter().filter(|it| it.of_trait.is_none()) {
            let hashed = block.generics.bounds.iter().filter(|it| it.1.name.word() == "Hash");
            self.hashed_arguments.extend(hashed.map(|it| it.0.substitute(&block.given(ty))));
        }
    }

    /// Replaces each associated type in `ty` with what it stands for, where that is known.
    pub(super) fn normalise(&self, ty: &Ty) -> Ty {
        self.normalise_within(ty, DEEPEST_ASSOCIATION)
    }

    fn normalise_within(&self, ty: &Ty, depth: usize) -> Ty {
        ty.map(&|part| {
            let Ty::Assoc(base, name) = &part else { return part };
            let declared = |block: &Block| {
                let (_, ty) = block.types.iter().find(|(own, _)| own == name)?;
                let mut given = self.subjects_arguments.clone();
                given.extend(block.given(base));
                Some(ty.substitute(&given))
            };
            let stubbed = |key| {
                let mut types = self.plan.stubs.get(key)?.impls.iter().flat_map(|it| &it.types);
                types.find(|it| it.0 == *name).map(|it| it.1.clone())
            };
            let found = match (&**base, base.standard()) {
                (Ty::Named(Name::Def(def), _), _) => {
                    self.index.blocks(*def).iter().find_map(declared)
                }
                (Ty::Named(Name::Stub(key), _), _) => Some(stubbed(key).unwrap_or_else(value)),
                (Ty::Array(item, _), _) if name == "Item" => Some((**item).clone()),
                (_, ("Vec" | "IntoIter", [item])) if name == "Item" => Some(item.clone()),
                (Ty::Param(_) | Ty::Assoc(..), _) => None,
                _ => {
                    let mut blocks = self
                        .index
                        .foreign_blocks(self.subject.0)
                        .filter(|it| is_same(&it.self_ty, base));
                    blocks.find_map(|block| declared(&block))
                }
            };
            match found {
                // It may be given in terms of another. One that is given in terms of itself would never end.
                Some(found) if !found.has(&|it| *it == part) && found.is_open() && depth > 0 => {
                    self.normalise_within(&found, depth - 1)
                }
                found => found.unwrap_or(part),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{driver, driver_of};

    #[test]
    fn a_key_of_the_crates_trait_is_drawn_though_a_macro_implements_it() {
        driver(
            "pub trait Key { fn code(&self) -> u8; }
            macro_rules! keys { ($($ty:ty)*) => { $(impl Key for $ty { fn code(&self) -> u8 { 0 } })* } } keys!(i64 u8 u16);
            #[derive(Default)] pub struct Subject<K>(Vec<K>);
            impl<K: Key + Eq> Subject<K> { pub fn add(&mut self, key: K) {} }",
        )
        .has(&["Add(u8)"]);
    }

    #[test]
    fn a_value_that_must_give_a_key_may_be_that_key() {
        driver(
            "pub trait Keyed<K> { fn key(&self) -> &K; } impl<K> Keyed<K> for K { fn key(&self) -> &K { self } }
            #[derive(Default)] pub struct Subject<K, V>(Vec<(K, V)>);
            impl<K: Eq, V: Keyed<K>> Subject<K, V> { pub fn add(&mut self, value: V) {} }",
        )
        .has(&["Subject<u8, u8>"]);
    }

    #[test]
    fn an_argument_may_come_from_a_module_that_is_named_core() {
        driver(
            "#![no_std] pub mod core { #[derive(Default)] pub struct Plain; }
            use crate::core::Plain;
            #[derive(Default)] pub struct Subject<C = Plain>(C);
            impl<C> Subject<C> { pub fn touch(&mut self) {} }",
        )
        .has(&["Op::Touch"])
        .lacks(&["std::Plain"]);
    }

    #[test]
    fn an_associated_type_may_name_the_key() {
        driver(
            "pub trait Policy<K> { type Given; } #[derive(Default)] pub struct Plain; impl<K> Policy<K> for Plain { type Given = K; }
            #[derive(Default)] pub struct Subject<K, P = Plain>(K, P);
            impl<K: Eq, P: Policy<K>> Subject<K, P> { pub fn add(&mut self, key: P::Given) {} }",
        )
        .has(&["Add(u8)"]);
    }

    #[test]
    fn an_alias_settles_the_parameters_that_it_gives() {
        let source = "pub trait Store<T>: Default {}
            #[derive(Default)] pub struct First<T>(Option<T>); #[derive(Default)] pub struct Last<T>(Option<T>);
            impl<T: Default> Store<T> for First<T> {} impl<T: Default> Store<T> for Last<T> {}
            pub struct Subject<T, S: Store<T>>(S, Option<T>);
            impl<T, S: Store<T>> Subject<T, S> { pub fn new() -> Self { Self(S::default(), None) } }
            pub type Latest<U> = Subject<U, Last<U>>;";
        driver_of(source, "Latest").has(&["Subject<u16, Last<u16>>"]);
        driver(source).has(&["Subject<u16, First<u16>>"]);
    }

    #[test]
    fn an_alias_names_a_type_whose_storage_has_no_name() {
        let source = "mod hidden { pub struct Cells<A>(pub A); }
            pub struct Subject<T, S>(T, S);
            pub type Ring<T, const N: usize, S = hidden::Cells<[T; N]>> = Subject<T, S>;
            impl<T, const N: usize> Ring<T, N> { pub fn new() -> Self { loop {} } }";
        driver_of(source, "Ring").has(&["fn fresh() -> Ring<u16, 4> { Ring::new() }"]);
    }

    #[test]
    fn the_crates_generic_type_for_a_trait_keeps_its_defaults() {
        driver(
            "pub trait Backend { fn put(&mut self); } pub trait Symbol {} pub struct Narrow; impl Symbol for Narrow {}
            #[derive(Default)] pub struct Buffer<S = Narrow>(Vec<S>); impl<S: Symbol> Backend for Buffer<S> { fn put(&mut self) {} }
            #[derive(Default)] pub struct Subject<B: Backend>(B); impl<B: Backend> Subject<B> { pub fn put(&mut self) {} }",
        )
        .has(&["Subject<Buffer>"]);
    }

    #[test]
    fn inline_storage_is_an_array_of_the_items_that_the_methods_ask_for() {
        driver(
            "pub struct Subject<A: smallvec::Array>(A);
            impl<A: smallvec::Array<Item = Option<T>>, T: Ord> Subject<A> { pub fn new() -> Self { loop {} } pub fn add(&mut self, item: T) {} }",
        )
        .has(&["Subject<[Option<u8>; 4]>", "Add(u8)"]);
    }

    #[test]
    fn a_hasher_is_one_that_no_toolchain_changes() {
        driver("#[derive(Default)] pub struct Subject<H>(H); impl<H: std::hash::Hasher> Subject<H> { pub fn get(&self) {} }")
            .has(&["Subject<StableHasher>"]);
    }

    #[test]
    fn a_crates_own_trait_for_ranges_gets_a_range_of_its_index() {
        driver(
            "pub trait Span<T = usize> {} impl<T> Span<T> for std::ops::RangeFull {} impl<T> Span<T> for std::ops::Range<T> {}
            #[derive(Default)] pub struct Subject; impl Subject { pub fn count<S: Span>(&self, span: S) {} }",
        )
        .has(&["Range<usize>)"]);
    }
}
