//! What a driver does with each kind of result.

use super::laws::counted;
use super::{Handling, ItemOrder, Planner, Role, Usage};
use crate::api::{Method, Name, Ty};

/// An `IndexMap`'s order is steady.
const UNORDERED: [&str; 4] = ["HashMap", "HashSet", "HashTable", "RawTable"];

/// Gives the handling for the types that it knows. `method` is what returned the value.
type Rule = fn(&mut Planner, &Ty, &Method) -> Option<Handling>;

/// The first that applies is taken. A result that none applies to is shown as it is.
const RULES: [Rule; 6] = [
    |planner, ty, method| planner.within(ty, method),
    |planner, ty, method| planner.keeping(ty, method),
    |planner, ty, method| planner.draining(ty, method),
    |planner, ty, _| {
        planner
            .part(Role::Spare, ty)
            .filter(|_| planner.nesting == 0)
            .map(|it| Handling::Store { parts: vec![it], stale: Vec::new() })
    },
    |planner, ty, _| planner.through_reference(ty),
    |planner, ty, _| planner.taking_apart(ty),
];

impl Planner<'_> {
    /// What the driver does with the whole result of an action's call.
    pub(super) fn handling(&mut self, ty: &Ty, method: &Method) -> Handling {
        self.exploring(ty, method).unwrap_or_else(|| self.showing(ty, method))
    }

    fn showing(&mut self, ty: &Ty, method: &Method) -> Handling {
        RULES.iter().find_map(|rule| rule(self, ty, method)).unwrap_or_default()
    }

    /// Whether a step with this result may be refused.
    pub(super) fn can_refuse(&self, ty: &Ty, handling: &Handling) -> bool {
        if let Handling::Explore(set, None) = handling {
            let set = &self.plan.sets[set.0];
            return set.usage == Usage::Once && set.steps().any(|it| it.can_refuse);
        }
        let is_io = ty.has(&|it| matches!(it, Ty::Named(Name::Foreign(path), _) if path.contains("::io::") || path.contains("::fmt::")));
        let writes = self
            .plan
            .parts_in(Role::Core)
            .any(|it| self.implements(&self.plan.part(it).ty, "Write"));
        // Behind a glob import, `io::Result` has no path.
        let may_be_io = writes && ty.standard().1.len() == 1;
        // Writing to a vector never fails.
        let never_fails = ty.is("Result") && (is_io || may_be_io) && !self.has_folder;
        ["Option", "Result", "bool"].contains(&ty.standard().0) && !never_fails
    }

    /// The rule for a value that holds others.
    fn within(&mut self, ty: &Ty, method: &Method) -> Option<Handling> {
        let mut inner =
            |ty| Some(Box::new(self.showing(ty, method))).filter(|it| **it != Handling::Show);
        Some(match (ty, ty.standard()) {
            (_, ("Option" | "Result", [held, ..])) => {
                inner(held).map_or(Handling::Show, Handling::Map)
            }
            (_, ("Vec", [item])) => inner(item).map_or(Handling::Show, Handling::Collect),
            (Ty::Tuple(parts), _) => {
                let parts = Vec::from_iter(
                    parts.iter().map(|it| inner(it).map_or(Handling::Show, |it| *it)),
                );
                if parts.iter().all(|it| *it == Handling::Show) {
                    Handling::Show
                } else {
                    Handling::Tuple(parts)
                }
            }
            _ => return None,
        })
    }

    fn draining(&mut self, ty: &Ty, method: &Method) -> Option<Handling> {
        let (item, has_two_ends) = self.as_iterator(ty)?;
        // Only what it lends is changed. Its handles are shown, and not kept.
        let lends = self.attempt < 2 && item.has(&|it| matches!(it, Ty::Ref { is_mut: true, .. }));
        let parts = std::mem::take(&mut self.plan.parts);
        let item = if lends { self.showing(&item, method) } else { Handling::Show };
        self.plan.parts = parts;
        let order = match has_two_ends && self.attempt == 0 {
            true => ItemOrder::BothEnds,
            false
                if self
                    .plan
                    .parts_in(Role::Core)
                    .any(|it| self.is_hashed(&self.plan.part(it).ty)) =>
            {
                ItemOrder::All
            }
            false => ItemOrder::Front,
        };
        Some(Handling::Items { item: Box::new(item), order })
    }

    fn through_reference(&self, ty: &Ty) -> Option<Handling> {
        let is_known = |to: &Ty| {
            self.plan.parts.iter().any(|it| {
                matches!(it.role, Role::Core | Role::Local)
                    && to.def().is_some()
                    && it.ty.without_refs().def() == to.def()
            })
        };
        match ty {
            Ty::Ref { to, .. } if self.hashed_arguments.contains(to) => None,
            Ty::Ref { is_mut: true, to, .. }
                if to.is_integer() || self.changes_counted && **to == counted() =>
            {
                Some(Handling::Bump)
            }
            // Such as a builder's own `&mut self`, whose `Debug` would pin its inside.
            Ty::Ref { to, is_mut, .. }
                if self.part(Role::Core, to).is_some()
                    || *is_mut && is_known(to) && self.nesting > 0 =>
            {
                Some(Handling::Discard)
            }
            Ty::Pointer => Some(Handling::Discard),
            _ => None,
        }
    }

    /// Whether the order of its items may differ from run to run.
    pub(super) fn is_hashed(&self, ty: &Ty) -> bool {
        self.index.holds_any(ty, &UNORDERED)
    }

    /// Its item and whether it has two ends, if it is an iterator.
    pub(super) fn as_iterator(&self, ty: &Ty) -> Option<(Ty, bool)> {
        match (ty, ty.standard()) {
            (_, ("Box", [inner @ Ty::Any(_)])) => self.as_iterator(inner),
            (Ty::Any(bounds), _) => {
                let iterators =
                    Vec::from_iter(bounds.iter().filter(|it| it.name.word().ends_with("Iterator")));
                let item = iterators.iter().find_map(|it| it.assoc("Item")).cloned();
                let has_two_ends =
                    iterators.iter().any(|it| it.name.word() == "DoubleEndedIterator");
                (!iterators.is_empty()).then(|| (item.unwrap_or_else(Ty::unknown), has_two_ends))
            }
            (Ty::Named(Name::Def(_), _), _) => {
                let item = self.normalise(&Ty::Assoc(Box::new(ty.clone()), "Item".to_owned()));
                let is_one = self.implements(ty, "Iterator") && self.part(Role::Core, ty).is_none();
                is_one.then(|| (item, self.implements(ty, "DoubleEndedIterator")))
            }
            (Ty::Named(name, args), _) => {
                let is_one = ["Iter", "Drain", "Keys", "Values", "Chars"]
                    .iter()
                    .any(|it| name.word().contains(it));
                let lent = args
                    .last()
                    .filter(|_| name.word().ends_with("Mut"))
                    .map(|to| to.reference(true));
                let item = lent
                    .filter(|_| args.len() == 1 || name.word() == "ValuesMut")
                    .unwrap_or_else(Ty::unknown);
                (is_one || matches!(name, Name::Foreign(path) if path.contains("::iter::")))
                    .then_some((item, true))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn an_iterator_is_drained_and_what_it_lends_is_changed() {
        driver(
            "#[derive(Default)] pub struct Subject<V>(Vec<V>);
            impl<V> Subject<V> {
                pub fn iter(&self) -> impl DoubleEndedIterator<Item = &V> { self.0.iter() }
                pub fn pairs(&mut self) -> impl Iterator<Item = (usize, &mut V)> { self.0.iter_mut().enumerate() }
                pub fn first_mut(&mut self) -> Option<&mut V> { self.0.first_mut() }
            }",
        )
        .has(&["from_ends(subject.iter(), &ends)", "from_front(subject.pairs().map(|(a, b)| (a, bump(b))), first)", "subject.first_mut().map(bump)"]);
    }

    #[test]
    fn what_the_type_hashes_is_not_changed_in_place() {
        driver(
            "#[derive(Default)] pub struct Subject<K, V>(Vec<(K, V)>);
            impl<K: std::hash::Hash + Eq, V> Subject<K, V> { pub fn get(&mut self, key: &K) -> Option<(&mut K, &mut V)> { None } }
            impl<K, V> Subject<K, V> { pub fn keys(&mut self) -> impl Iterator<Item = &mut K> { self.0.iter_mut().map(|it| &mut it.0) } }",
        )
        .has(&["(a, bump(b))", "from_front(subject.keys(), "]);
    }

    #[test]
    fn a_writer_can_refuse_only_with_an_error_of_its_own() {
        let writer = "use std::io::{self, Write}; #[derive(Default)] pub struct Subject(Vec<u8>);
            impl Write for Subject { fn write(&mut self, bytes: &[u8]) -> io::Result<usize> { self.0.write(bytes) } fn flush(&mut self) -> io::Result<()> { Ok(()) } }";
        driver(writer).has(&["claim = faults"]);
        driver(&format!("{writer} #[derive(Debug)] pub struct Closed; impl Subject {{ pub fn close(&mut self) -> Result<(), Closed> {{ Err(Closed) }} }}"))
            .lacks(&["claim = faults"]);
    }

    #[test]
    fn items_in_a_hash_order_are_all_changed_or_none() {
        driver(
            "#[derive(Default)] pub struct Subject<V>(Inner<V>); #[derive(Default)] struct Inner<V>(std::collections::HashMap<u8, V>);
            impl<V> Subject<V> { pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> { self.0.0.values_mut() } }",
        )
        .has(&["from_front(subject.values_mut().map(bump), 0)"]);
    }
}
