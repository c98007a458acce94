//! Which types implement a trait, by a block of their own or by a blanket `impl`.

use super::calls::Callee;
use super::{Block, Bound, CrateId, DefId, Index, Name, Param, Substitution, Ty};
use std::collections::BTreeSet;

/// Almost every type has these, with no block to show it.
const AUTOMATIC: [&str; 5] = ["Sized", "Send", "Sync", "Unpin", "Any"];

impl Index {
    /// The blocks that implement a trait, in its own crate and in those that are expanded. A block in
    /// the crate `preferred` comes first.
    pub fn implementors(&self, of_trait: DefId, preferred: CrateId) -> Vec<Block> {
        let is_other =
            |it: &CrateId| self.source(*it).is_expanded && self.source(*it).externs.is_none();
        let mut crates = vec![preferred];
        for krate in self.crates().filter(is_other).chain([of_trait.0]) {
            crates.extend((!crates.contains(&krate)).then_some(krate));
        }
        let name = self.name(of_trait);
        let impls = crates.into_iter().flat_map(|krate| self.all_impls(krate));
        let blocks = impls.filter_map(|(scope, it)| {
            let (path, _) = it.item.trait_.as_ref()?;
            let is_its = path.segments.last()?.ident == name
                && scope.bound(path).name.def() == Some(of_trait);
            is_its.then(|| self.block(&scope, it))
        });
        blocks.filter(|block| block.is_present).collect()
    }

    /// The blocks of `krate` that are for types of other crates, such as arrays.
    pub fn foreign_blocks(&self, krate: CrateId) -> impl Iterator<Item = Block> {
        self.impls_of(krate, None).map(|(scope, it)| self.block(&scope, it))
    }

    /// The traits that a trait requires of the types that implement it.
    pub fn supertraits(&self, of_trait: DefId) -> Vec<Bound> {
        let syn::Item::Trait(declared) = self.item(of_trait) else { return Vec::new() };
        self.scope_in(of_trait).bounds(&declared.supertraits)
    }

    /// Adds each block such as `impl<T: Ends> Walk for T` whose bounds the type meets, of the traits
    /// that its crate defines or exports.
    pub(super) fn add_blanket_blocks(&self, def: DefId, blocks: &mut Vec<Block>) {
        let implemented = blocks.iter().filter_map(|it| it.of_trait.as_ref()?.name.def());
        let crates = BTreeSet::from_iter(implemented.map(|it| it.0).chain([def.0]));
        let is_blanket = |(scope, it): &(super::lower::Scope, &super::load::Impl)| {
            matches!(scope.ty(&it.item.self_ty), Ty::Param(_))
        };
        let impls =
            crates.into_iter().flat_map(|krate| self.impls_of(krate, None)).filter(is_blanket);
        let mut waiting = Vec::from_iter(impls.map(|(scope, it)| self.block(&scope, it)));
        let is_offered = |it: DefId| it.0 == def.0 || self.documented(def.0).contains(&it);
        waiting.retain(|block| {
            block.of_trait.as_ref().and_then(|it| it.name.def()).is_some_and(is_offered)
        });
        // One blanket `impl` may build on another.
        while let Some((nth, (given, params))) =
            waiting.iter().enumerate().find_map(|(nth, it)| Some((nth, meets(blocks, it)?)))
        {
            let mut block = waiting.remove(nth).substitute(&given);
            block.generics.params.retain(|param| !given.contains_key(&param.name));
            block.generics.params.extend(params);
            for method in &mut block.methods {
                method.callee = Some(Callee::Method(def, method.name.clone()));
            }
            blocks.push(block);
        }
    }
}

/// If the type with these `blocks` meets the bounds of a `blanket` block, gives what the parameters of
/// that block then stand for, and the parameters that this leaves open.
fn meets(blocks: &[Block], blanket: &Block) -> Option<(Substitution, Vec<Param>)> {
    let bounds = blanket.generics.bounds.iter().filter(|(ty, _)| *ty == blanket.self_ty);
    let needed = bounds.map(|it| &it.1).filter(|it| !AUTOMATIC.contains(&it.name.word()));
    let with_block = |bound| {
        let is_it = |name: &Name, bound: &Bound| {
            *name == bound.name || (name.is_standard() && name.word() == bound.name.word())
        };
        let meets = |it: &&Block| {
            it.is_present && it.of_trait.as_ref().is_some_and(|it| is_it(&it.name, bound))
        };
        Some((bound, blocks.iter().find(meets)?))
    };
    let needed: Vec<(&Bound, &Block)> = needed.map(with_block).collect::<Option<_>>()?;
    // The type is spelled as in a block that meets a bound, since another may be for other arguments.
    // A trait for all types has no such block, and says nothing about this one.
    let (_, own) = needed.first()?;
    let (ty, mut given) = (own.self_ty.without_refs(), Substitution::new());
    blanket.self_ty.unify(ty, &mut given);
    for (bound, found) in &needed {
        let theirs = found.given(ty);
        for (wanted, actual) in bound.args.iter().zip(&found.of_trait.as_ref()?.args) {
            wanted.unify(&actual.substitute(&theirs), &mut given);
        }
    }
    Some((given, own.generics.params.clone()))
}

impl Block {
    fn substitute(&self, given: &Substitution) -> Self {
        let change = |ty: &Ty| ty.substitute(given);
        let mut block = self.clone();
        block.self_ty = change(&self.self_ty);
        block.of_trait = self.of_trait.as_ref().map(|it| it.substitute(given));
        block.types.iter_mut().for_each(|(_, ty)| *ty = change(ty));
        block.methods.iter_mut().for_each(|method| *method = method.substitute(given));
        block.generics.bounds = self.generics.map_bounds(&change);
        block
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Library;

    #[test]
    fn a_blanket_impl_counts_where_its_bounds_are_met() {
        let library = Library::of(
            "pub trait Ends<T> {} pub trait Other {}
            pub trait Walk<T> { fn walk(&self, from: T) {} } impl<T, L: Ends<T> + Send> Walk<T> for L {}
            pub trait Run { fn run(&self) {} } impl<L: Walk<u8>> Run for L {}
            pub trait Fly { fn fly(&self) {} } impl<L: Other> Fly for L {}
            pub trait Any { fn any(&self) {} } impl<L> Any for L {}
            pub struct Subject; impl Ends<u8> for Subject {}",
        );
        let owed = library.index.owed_methods(library.def("Subject"));
        assert_eq!(Vec::from_iter(owed), ["run", "walk"]);
    }

    #[test]
    fn a_blanket_impl_is_for_the_arguments_that_meet_its_bounds() {
        crate::testing::driver(
            "pub trait Ends {} pub trait Walk { fn walk(&self) {} } impl<L: Ends> Walk for L {}
            pub struct Lazy; pub struct Eager; pub struct List<M>(M); pub type Subject = List<Eager>;
            impl List<Lazy> { pub fn reclaim(&self) {} } impl<M> List<M> { pub fn new() -> Self { loop {} } } impl<M> Ends for List<M> {}",
        )
        .has(&[".walk()"]);
    }
}
