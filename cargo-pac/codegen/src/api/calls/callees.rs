//! The calls in the body of one function of a library.

use super::walk::Walk;
use crate::api::{CrateId, DefId, Index, Name, Ty};
use std::collections::BTreeSet;
use syn::{ImplItem, Item, TraitItem};

/// What a call may go to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Callee {
    Function(DefId),
    /// Each function of this name in the type's `impl` blocks.
    Method(DefId, String),
    /// A method of a `dyn` value or of a type parameter.
    Dynamic(CrateId, String),
    /// A method of the standard trait with this name, which `std` calls.
    OfTrait(CrateId, String, &'static str),
    /// A method of a receiver whose type is not plain from the source.
    Unknown(CrateId, String),
    /// A function of another crate, by its path.
    Foreign(Vec<String>),
}

impl Callee {
    /// `None` for a crate that is not read.
    pub fn krate(&self) -> Option<CrateId> {
        match self {
            Self::Function(def) | Self::Method(def, _) => Some(def.0),
            Self::Dynamic(krate, _) | Self::OfTrait(krate, ..) | Self::Unknown(krate, _) => {
                Some(*krate)
            }
            Self::Foreign(_) => None,
        }
    }

    /// The name of a method that may be that of any type.
    pub fn bare_name(&self) -> Option<&String> {
        match self {
            Self::Dynamic(_, name) | Self::OfTrait(_, name, _) | Self::Unknown(_, name) => {
                Some(name)
            }
            Self::Function(_) | Self::Method(..) | Self::Foreign(_) => None,
        }
    }
}

/// What the body of one function does itself.
#[derive(Default)]
pub struct Calls {
    pub callees: BTreeSet<Callee>,
    /// The crate's types that it names, and so may get a value of.
    pub named: BTreeSet<DefId>,
    /// Those of them that it builds from their fields.
    pub built: BTreeSet<DefId>,
    /// The types of any crate whose functions it calls by path, in order.
    pub owners: Vec<DefId>,
    /// The messages of its own panics.
    pub panics: BTreeSet<String>,
    /// It gives a file function a path that is written in the source.
    pub has_fixed_path: bool,
}

impl Index {
    /// For a method that is known only by its name, these are the calls of the bodies that belong to
    /// none of the crate's types: those that traits provide, and those for foreign types.
    pub fn calls_in(&self, callee: &Callee) -> Calls {
        let Some(krate) = callee.krate() else { return Calls::default() };
        let mut walk = Walk::new(self, krate);
        match callee {
            Callee::Function(def) => {
                if let Item::Fn(it) = self.item(*def) {
                    walk.read(self.scope(self.module_of(*def)), &it.sig, &it.block, None);
                }
            }
            Callee::Method(def, name) => {
                self.read_impls(&mut walk, krate, Some(*def), name);
                if !self.has_body(*def, name) {
                    // A trait provides it, or `Deref` leads to it.
                    walk.calls.callees.insert(Callee::Dynamic(krate, name.clone()));
                }
            }
            Callee::Dynamic(_, name) | Callee::OfTrait(_, name, _) | Callee::Unknown(_, name) => {
                self.read_impls(&mut walk, krate, None, name);
                self.read_provided(&mut walk, krate, name);
            }
            Callee::Foreign(_) => {}
        }
        walk.calls
    }

    fn read_impls<'i>(
        &'i self,
        walk: &mut Walk<'i>,
        krate: CrateId,
        owner: Option<DefId>,
        name: &str,
    ) {
        for (scope, it) in self.impls_of(krate, owner) {
            for member in &it.item.items {
                if let ImplItem::Fn(function) = member
                    && function.sig.ident == name
                    && walk.is_compiled(member)
                {
                    let own = scope.ty(&it.item.self_ty);
                    walk.read(scope.clone(), &function.sig, &function.block, Some(&own));
                }
            }
        }
    }

    fn read_provided<'i>(&'i self, walk: &mut Walk<'i>, krate: CrateId, name: &str) {
        for def in self.defs(krate) {
            let Item::Trait(declared) = self.item(def) else { continue };
            for member in &declared.items {
                if let TraitItem::Fn(function) = member
                    && let Some(block) =
                        function.default.as_ref().filter(|_| function.sig.ident == name)
                {
                    walk.read(
                        self.scope_in(def),
                        &function.sig,
                        block,
                        Some(&Ty::Param("Self".to_owned())),
                    );
                }
            }
        }
    }

    pub fn implemented_traits(&self, def: DefId) -> Vec<Name> {
        let impls = self.impls_of(def.0, Some(def));
        impls
            .filter_map(|(scope, it)| Some(scope.bound(&it.item.trait_.as_ref()?.0).name))
            .collect()
    }
}
