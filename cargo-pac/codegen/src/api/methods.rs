//! A type's `impl` blocks, and the methods that it offers to other code.

use super::calls::Callee;
use super::load::{self, Impl, Parsed, is_only_for_tests};
use super::lower::Scope;
use super::{
    Bound, CrateId, CrateKind, DefId, Generics, Index, ModuleId, Substitution, Ty, Visibility,
};
use crate::source::{Presence, has_attribute, parameter_name, parameters, text_of};
use std::collections::BTreeSet;
use std::rc::Rc;
use syn::{Attribute, ImplItem, Item, ReceiverKind, Safety, Signature, TraitItem};

/// How a method takes `self`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Receiver {
    None,
    Shared,
    Mutable,
    Owned,
    Pinned,
    /// Such as `Rc<Self>`.
    Other,
}

/// A method or a function.
#[derive(Clone, Debug)]
pub struct Method {
    pub name: String,
    pub visibility: Visibility,
    pub receiver: Receiver,
    pub inputs: Vec<(String, Ty)>,
    pub output: Ty,
    pub generics: Generics,
    pub is_async: bool,
    pub is_unsafe: bool,
    pub is_deprecated: bool,
    pub docs: String,
    /// The feature that must be turned on for it to exist.
    pub needs: Option<String>,
    /// Where its body is. A method of a trait has none until a type implements it.
    pub callee: Option<Callee>,
}

/// An `impl` block.
#[derive(Clone, Debug)]
pub struct Block {
    /// It may be a reference to the type.
    pub self_ty: Ty,
    pub generics: Generics,
    pub of_trait: Option<Bound>,
    pub types: Vec<(String, Ty)>,
    /// The associated constants that have any `pub`.
    pub constants: Vec<(String, Ty, Visibility)>,
    pub methods: Vec<Method>,
    pub is_present: bool,
    pub is_derived: bool,
}

impl Method {
    /// The definition that it is a method of.
    pub fn owner(&self) -> Option<DefId> {
        if let Some(Callee::Method(def, _)) = self.callee { Some(def) } else { None }
    }

    /// Whether a driver is expected to call it.
    pub fn is_owed(&self) -> bool {
        !self.is_unsafe && !self.is_deprecated && self.needs.is_none()
    }

    /// Whether it takes `&self` and nothing else.
    pub fn is_getter(&self) -> bool {
        self.receiver == Receiver::Shared && self.inputs.is_empty()
    }

    /// Whether it returns an `Option` or a `Result`.
    pub fn can_fail(&self) -> bool {
        self.output.payload().is_some()
    }

    pub fn substitute(&self, given: &Substitution) -> Self {
        self.map_types(&|ty| ty.substitute(given))
    }

    pub fn map_types(&self, change: &dyn Fn(&Ty) -> Ty) -> Self {
        Self {
            inputs: self.inputs.iter().map(|(name, ty)| (name.clone(), change(ty))).collect(),
            output: change(&self.output),
            generics: Generics {
                bounds: self.generics.map_bounds(change),
                ..self.generics.clone()
            },
            ..self.clone()
        }
    }
}

impl Block {
    /// Whether it is of a standard trait with this name.
    pub fn is(&self, name: &str) -> bool {
        self.is_present
            && self
                .of_trait
                .as_ref()
                .is_some_and(|it| it.name.is_standard() && it.name.word() == name)
    }

    /// What its parameters and `Self` stand for, in the block for `actual`.
    pub fn given(&self, actual: &Ty) -> Substitution {
        let mut given = Substitution::new();
        self.self_ty.unify(actual, &mut given);
        let own = match &self.self_ty {
            Ty::Ref { is_mut, .. } => actual.reference(*is_mut),
            _ => actual.clone(),
        };
        given.insert("Self".to_owned(), own);
        given
    }
}

impl Index {
    /// The `impl` blocks of `krate`, each with the definition of its type, less any reference.
    fn impls(&self, krate: CrateId) -> impl Iterator<Item = (Option<DefId>, &Impl)> {
        let Parsed { impls, owners, .. } = self.parsed(krate);
        let owner = |it: &Impl| self.scope_of(krate, it).ty(&it.item.self_ty).without_refs().def();
        let owners = owners.get_or_init(|| impls.iter().map(owner).collect());
        owners.iter().copied().zip(impls).filter(|(_, it)| it.item.modifiers.polarity.is_none())
    }

    fn scope_of(&self, krate: CrateId, it: &Impl) -> Scope<'_> {
        self.scope(ModuleId(krate, it.module)).with(&it.item.generics)
    }

    /// The `impl` blocks for `owner`; or, with none, those for foreign types and for parameters.
    pub(super) fn impls_of(
        &self,
        krate: CrateId,
        owner: Option<DefId>,
    ) -> impl Iterator<Item = (Scope<'_>, &Impl)> {
        self.impls(krate)
            .filter(move |it| it.0 == owner)
            .map(move |(_, it)| (self.scope_of(krate, it), it))
    }

    /// The names of the type's methods that exist only for its tests.
    pub fn test_methods(&self, def: DefId) -> Vec<String> {
        let mut names = Vec::new();
        for (scope, it) in self.impls_of(def.0, Some(def)) {
            let is_all = is_only_for_tests(&it.item.attrs)
                || self.is_in_tests(scope.module) && !self.is_in_tests(self.module_of(def));
            for member in &it.item.items {
                let syn::ImplItem::Fn(method) = member else { continue };
                names.extend(
                    (is_all || is_only_for_tests(&method.attrs))
                        .then(|| method.sig.ident.to_string()),
                );
            }
        }
        names
    }

    pub(super) fn all_impls(&self, krate: CrateId) -> impl Iterator<Item = (Scope<'_>, &Impl)> {
        self.impls(krate).map(move |(_, it)| (self.scope_of(krate, it), it))
    }

    /// The `impl` blocks of a type: its own first, and then those of traits.
    pub fn blocks(&self, def: DefId) -> Rc<[Block]> {
        if let Some(known) = self.blocks.borrow().get(&def) {
            return Rc::clone(known);
        }
        let mut blocks = self.written_blocks(def);
        if !self.has_lifetimes(def) {
            blocks.extend(self.through_deref(&blocks).unwrap_or_default());
        }
        self.add_blanket_blocks(def, &mut blocks);
        blocks.sort_by_key(|block| block.of_trait.is_some());
        Rc::clone(self.blocks.borrow_mut().entry(def).or_insert(blocks.into()))
    }

    /// The methods of all the type's blocks.
    pub fn methods(&self, def: DefId) -> Vec<Method> {
        self.blocks(def).iter().flat_map(|block| block.methods.iter().cloned()).collect()
    }

    /// The type that `def` names. Each parameter of an alias is its default, if it has one.
    pub fn type_with_defaults(&self, def: DefId) -> Option<Ty> {
        let defaults =
            self.generics(def).params.into_iter().filter_map(|it| Some((it.name, it.default?)));
        Some(self.named_type(def)?.substitute(&defaults.collect()))
    }

    /// The doc comment of a struct or an enum.
    pub fn docs_of(&self, def: DefId) -> String {
        match self.item(def) {
            Item::Struct(syn::ItemStruct { attrs, .. })
            | Item::Enum(syn::ItemEnum { attrs, .. }) => docs_in(attrs.iter().map(|it| &it.meta)),
            _ => String::new(),
        }
    }

    pub fn has_standard_trait(&self, def: DefId, name: &str) -> bool {
        self.blocks(def).iter().any(|block| block.is(name) && block.self_ty.def().is_some())
    }

    /// Whether it lies in a module of tests, or in one that holds a driver.
    pub fn is_of_tests(&self, def: DefId) -> bool {
        self.source(def.0).kind != CrateKind::Library && self.is_in_tests(self.module_of(def))
    }

    fn is_in_tests(&self, module: ModuleId) -> bool {
        self.ancestors(module).any(|it| self.module(it).is_for_tests)
    }

    /// Whether code in other crates can use it.
    pub fn is_exported(&self, def: DefId) -> bool {
        self.source(def.0).kind != CrateKind::BinaryTests && self.documented(def.0).contains(&def)
    }

    /// The type's own blocks, with only the methods that it offers. An exported type offers its public
    /// methods, and another all that have any `pub`. If none has, as in a program of one file, it
    /// offers those that the code around it calls.
    fn written_blocks(&self, def: DefId) -> Vec<Block> {
        let impls = self.impls_of(def.0, Some(def));
        let mut blocks = Vec::from_iter(impls.map(|(scope, it)| self.block(&scope, it)));
        let is_private = |it: &Method| matches!(it.visibility, Visibility::Private(_));
        let own = blocks.iter().filter(|it| it.of_trait.is_none()).flat_map(|it| &it.methods);
        let is_all_private = own.clone().all(is_private);
        let is_offered = |method: &Method| match method.visibility {
            Visibility::Public => true,
            _ if self.is_exported(def) || self.source(def.0).kind == CrateKind::Test => false,
            Visibility::Restricted(_) => true,
            Visibility::Private(_) => is_all_private && !self.is_helper(def, &method.name),
        };
        blocks.iter_mut().for_each(|block| block.methods.retain(is_offered));
        blocks
    }

    /// An owner has the methods of what it lends by `DerefMut`, as a `Vec` has those of a slice.
    fn through_deref(&self, own: &[Block]) -> Option<Vec<Block>> {
        own.iter().find(|block| block.is("DerefMut"))?;
        let deref = own.iter().find(|block| block.is("Deref"))?;
        let (_, target) = deref.types.first()?;
        let is_reached = |method: &&Method| {
            matches!(method.receiver, Receiver::Shared | Receiver::Mutable)
                && own.iter().flat_map(|it| &it.methods).all(|it| it.name != method.name)
        };
        let as_own = |block: Block| {
            let (given, mut generics) = (block.given(target), deref.generics.clone());
            generics.bounds.extend(block.generics.map_bounds(&|it| it.substitute(&given)));
            let methods = block.methods.iter().filter(is_reached).map(|it| it.substitute(&given));
            Block { self_ty: deref.self_ty.clone(), generics, methods: methods.collect(), ..block }
        };
        let inherent = self.written_blocks(target.def()?).into_iter();
        Some(inherent.filter(|block| block.of_trait.is_none()).map(as_own).collect())
    }

    /// The bodies of the functions of this name in the blocks that `krate` has for `def`.
    pub(super) fn method_bodies(
        &self,
        krate: CrateId,
        def: DefId,
        name: &str,
    ) -> Vec<(ModuleId, &syn::ImplItemFn)> {
        let mut bodies = Vec::new();
        for (scope, it) in self.impls_of(krate, Some(def)) {
            bodies.extend(it.item.items.iter().filter_map(|member| match member {
                ImplItem::Fn(function) if function.sig.ident == name => {
                    Some((scope.module, function))
                }
                _ => None,
            }));
        }
        bodies
    }

    /// Whether a block in the type's own crate has a function of this name.
    pub(super) fn has_body(&self, def: DefId, name: &str) -> bool {
        !self.method_bodies(def.0, def, name).is_empty()
    }

    /// The names of the methods that a driver is expected to call: its own, and those of its crate's
    /// traits, as far as these are as public as it is.
    pub fn owed_methods(&self, def: DefId) -> BTreeSet<String> {
        let is_own_trait = |it: DefId| {
            self.documented(def.0).contains(&it) || (it.0 == def.0 && !self.is_exported(def))
        };
        let blocks = self.blocks(def);
        let owed = blocks.iter().filter(|block| {
            block.of_trait.as_ref().is_none_or(|it| it.name.def().is_some_and(is_own_trait))
        });
        let methods = owed.flat_map(|block| &block.methods).filter(|it| it.is_owed());
        methods.map(|method| method.name.clone()).collect()
    }

    pub(super) fn block(&self, scope: &Scope, Impl { item, presence, .. }: &Impl) -> Block {
        let of_trait = item.trait_.as_ref().map(|(path, _)| scope.bound(path));
        let (mut types, mut constants, mut methods) = (Vec::new(), Vec::new(), Vec::new());
        for member in
            item.items.iter().filter(|_| !load::is_hidden(&item.attrs) || of_trait.is_some())
        {
            match member {
                ImplItem::Type(it) => types.push((it.ident.to_string(), scope.ty(&it.ty))),
                ImplItem::Const(it) if !matches!(it.vis, syn::Visibility::Inherited) => {
                    let visibility = self.visibility(scope.module, &it.vis);
                    constants.push((it.ident.to_string(), scope.ty(&it.ty), visibility));
                }
                ImplItem::Fn(it) => {
                    let visibility = match of_trait {
                        Some(_) => Visibility::Public,
                        None => self.visibility(scope.module, &it.vis),
                    };
                    let method = self.method(scope, &it.attrs, &it.sig, presence);
                    // The docs of a trait's one method are often written above its block.
                    let above = || {
                        docs_in(item.attrs.iter().filter(|_| of_trait.is_some()).map(|it| &it.meta))
                    };
                    let docs = method
                        .as_ref()
                        .map(|it| it.docs.clone())
                        .filter(|it| !it.is_empty() || item.items.len() > 1)
                        .unwrap_or_else(above);
                    methods.extend(method.map(|method| Method { visibility, docs, ..method }));
                }
                _ => {}
            }
        }
        if let Some((def, bound)) = of_trait.as_ref().and_then(|it| Some((it.name.def()?, it))) {
            // The trait has the docs, and the methods that it provides.
            let (given, written) = (self.generics(def).given(&bound.args), methods);
            methods = self
                .trait_methods(def, presence)
                .into_iter()
                .map(|(it, _)| it.substitute(&given))
                .collect();
            for method in &mut methods {
                if let Some(own) = written.iter().find(|it| it.name == method.name) {
                    let docs = format!("{}{}", method.docs, own.docs);
                    *method = Method { docs, is_deprecated: method.is_deprecated, ..own.clone() };
                }
            }
        }
        let (self_ty, generics) = (scope.ty(&item.self_ty), scope.generics(&item.generics));
        for method in &mut methods {
            method.callee =
                self_ty.without_refs().def().map(|it| Callee::Method(it, method.name.clone()));
        }
        Block {
            self_ty,
            generics,
            of_trait,
            types,
            constants,
            methods,
            is_present: *presence == Presence::Present,
            is_derived: has_attribute(&item.attrs, "automatically_derived"),
        }
    }

    fn trait_methods(&self, def: DefId, presence: &Presence) -> Vec<(Method, bool)> {
        let Item::Trait(declared) = self.item(def) else { return Vec::new() };
        let each = |member: &TraitItem| match member {
            TraitItem::Fn(it) => Some((
                self.method(&self.scope_in(def), &it.attrs, &it.sig, presence)?,
                it.default.is_none(),
            )),
            _ => None,
        };
        declared.items.iter().filter_map(each).collect()
    }

    /// The methods of a trait, each with whether an `impl` must have it.
    pub fn methods_of_trait(&self, def: DefId) -> Vec<(Method, bool)> {
        self.trait_methods(def, &Presence::Present)
    }

    pub fn function(&self, def: DefId) -> Option<Method> {
        let Item::Fn(it) = self.item(def) else { return None };
        let function =
            self.method(&self.scope_in(def), &it.attrs, &it.sig, &self.def(def).presence)?;
        Some(Method { callee: Some(Callee::Function(def)), ..function })
    }

    /// `None` if it is hidden from the docs, or is not for this platform.
    fn method(
        &self,
        scope: &Scope,
        attributes: &[Attribute],
        signature: &Signature,
        outer: &Presence,
    ) -> Option<Method> {
        let (conditions, scope) =
            (&self.source(scope.module.0).conditions, scope.with(&signature.generics));
        let needs = match conditions.presence(attributes).within(outer) {
            _ if load::is_hidden(attributes) => return None,
            Presence::Absent => return None,
            Presence::Needs(feature) => Some(feature),
            Presence::Present => None,
        };
        let attributes = conditions.effective(attributes);
        Some(Method {
            name: signature.ident.to_string(),
            visibility: Visibility::Public,
            receiver: signature.receiver().map_or(Receiver::None, |it| receiver(&scope, &it.kind)),
            inputs: parameters(signature)
                .map(|it| (parameter_name(it), scope.ty(&it.ty)))
                .collect(),
            output: scope.output(&signature.output),
            generics: scope.generics(&signature.generics),
            is_async: signature.asyncness.is_some(),
            is_unsafe: matches!(signature.safety, Safety::Unsafe(_)),
            is_deprecated: attributes.iter().any(|it| it.path().is_ident("deprecated")),
            docs: docs_in(&attributes),
            needs,
            callee: None,
        })
    }
}

fn docs_in<'m>(attributes: impl IntoIterator<Item = &'m syn::Meta>) -> String {
    attributes.into_iter().filter_map(|it| text_of(it, "doc")).map(|line| line + "\n").collect()
}

fn receiver(scope: &Scope, kind: &ReceiverKind) -> Receiver {
    let borrowed = |is_mut| if is_mut { Receiver::Mutable } else { Receiver::Shared };
    match kind {
        ReceiverKind::Value => Receiver::Owned,
        ReceiverKind::Reference(_, _, mutability) => borrowed(mutability.is_some()),
        ReceiverKind::Typed(_, ty) => match scope.ty(ty) {
            Ty::Param(_) => Receiver::Owned,
            Ty::Ref { is_mut, .. } => borrowed(is_mut),
            other if other.is("Pin") => Receiver::Pinned,
            _ => Receiver::Other,
        },
        _ => Receiver::Other,
    }
}
