//! Turns written types into [`Ty`]s.

use super::{Bound, DefId, Found, Generics, Index, ModuleId, Name, Param, Space, Ty};
use crate::source::segments;
use quote::ToTokens;
use syn::{GenericArgument, GenericParam, Item, PathArguments, ReturnType, Type, TypeParamBound};

/// Aliases that lead through more aliases than this are taken to lead in a circle.
const MOST_ALIASES: usize = 8;

/// Where a type is written.
#[derive(Clone)]
pub struct Scope<'i> {
    index: &'i Index,
    pub module: ModuleId,
    params: Vec<String>,
    aliases: usize,
}

fn written(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}

impl Index {
    pub(super) fn scope(&self, module: ModuleId) -> Scope<'_> {
        Scope { index: self, module, params: vec!["Self".to_owned()], aliases: 0 }
    }

    fn declared(&self, def: DefId) -> Option<&syn::Generics> {
        match self.item(def) {
            Item::Struct(it) => Some(&it.generics),
            Item::Enum(it) => Some(&it.generics),
            Item::Union(it) => Some(&it.generics),
            Item::Type(it) => Some(&it.generics),
            Item::Trait(it) => Some(&it.generics),
            _ => None,
        }
    }

    pub(super) fn scope_in(&self, def: DefId) -> Scope<'_> {
        self.declared(def).into_iter().fold(self.scope(self.module_of(def)), |it, own| it.with(own))
    }

    pub fn generics(&self, def: DefId) -> Generics {
        self.declared(def).map(|own| self.scope_in(def).generics(own)).unwrap_or_default()
    }

    pub fn has_lifetimes(&self, def: DefId) -> bool {
        self.declared(def).is_some_and(|own| own.lifetimes().next().is_some())
    }

    /// The literal that `expr` names, if it is the path of a constant that is one.
    pub fn constant_value(&self, module: ModuleId, expr: &syn::Expr) -> Option<syn::Lit> {
        let syn::Expr::Path(path) = expr else { return None };
        let Found::Def(def) = self.resolve(module, &segments(&path.path), Space::Values)? else {
            return None;
        };
        let Item::Const(constant) = self.item(def) else { return None };
        if let syn::Expr::Lit(it) = &*constant.expr { Some(it.lit.clone()) } else { None }
    }

    /// What a type's name stands for: its own definition, or what it is an alias of.
    pub fn named_type(&self, def: DefId) -> Option<Ty> {
        match self.item(def) {
            Item::Struct(_) | Item::Enum(_) => Some(Ty::of(def)),
            Item::Type(alias) => Some(self.type_in(def, &alias.ty)),
            _ => None,
        }
    }

    /// The definition of the type that `def` names, which is another if `def` is an alias.
    pub fn unaliased(&self, def: DefId) -> Option<DefId> {
        self.named_type(def)?.def()
    }

    /// A type that is written in the definition of `def`, such as a field's.
    pub fn type_in(&self, def: DefId, ty: &Type) -> Ty {
        self.scope_in(def).ty(ty)
    }
}

impl Scope<'_> {
    pub fn with(&self, generics: &syn::Generics) -> Self {
        let types = generics.type_params().map(|it| &it.ident);
        let own = types.chain(generics.const_params().map(|it| &it.ident)).map(ToString::to_string);
        Self { params: self.params.iter().cloned().chain(own).collect(), ..self.clone() }
    }

    pub fn has_param(&self, name: &str) -> bool {
        self.params.iter().any(|it| it == name)
    }

    pub fn generics(&self, generics: &syn::Generics) -> Generics {
        let mut lowered = Generics::default();
        let mut bound = |ty: Ty, bounds| {
            lowered.bounds.extend(self.bounds(bounds).into_iter().map(|it| (ty.clone(), it)))
        };
        generics.type_params().for_each(|it| bound(Ty::Param(it.ident.to_string()), &it.bounds));
        for predicate in generics.where_clause.iter().flat_map(|it| &it.predicates) {
            if let syn::WherePredicate::Type(it) = predicate {
                bound(self.ty(&it.bounded_ty), &it.bounds);
            }
        }
        for param in &generics.params {
            match param {
                GenericParam::Lifetime(it) => lowered.lifetimes.push(it.lifetime.to_string()),
                GenericParam::Type(it) => lowered.params.push(Param {
                    name: it.ident.to_string(),
                    default: it.default.as_ref().map(|(_, ty)| self.ty(ty)),
                    constant: None,
                }),
                GenericParam::Const(it) => lowered.params.push(Param {
                    name: it.ident.to_string(),
                    default: it.default.as_ref().map(|(_, value)| self.constant(value)),
                    constant: Some(self.ty(&it.ty)),
                }),
            }
        }
        lowered
    }

    pub fn bounds<'b>(&self, bounds: impl IntoIterator<Item = &'b TypeParamBound>) -> Vec<Bound> {
        let each = |bound: &TypeParamBound| match bound {
            TypeParamBound::Trait(it) if it.maybe.is_none() => Some(self.bound(&it.path)),
            _ => None,
        };
        bounds.into_iter().filter_map(each).collect()
    }

    pub fn bound(&self, path: &syn::Path) -> Bound {
        let segments = segments(path);
        let name = match self.index.resolve(self.module, &segments, Space::Types) {
            Some(Found::Def(def)) => Name::Def(def),
            // Runtimes re-export the standard one.
            Some(Found::Foreign(path)) if path.len() == 3 && path[1..] == ["time", "Duration"] => {
                Name::Foreign("std::time::Duration".to_owned())
            }
            Some(Found::Foreign(path)) => Name::Foreign(path.join("::")),
            _ => Name::Foreign(segments.join("::")),
        };
        let mut bound = Bound { name, args: Vec::new(), assoc: Vec::new() };
        match path.segments.last().map(|it| &it.arguments) {
            Some(PathArguments::AngleBracketed(list)) => {
                for argument in &list.args {
                    match argument {
                        GenericArgument::Type(ty) => bound.args.push(self.ty(ty)),
                        GenericArgument::Const(value) => bound.args.push(self.constant(value)),
                        GenericArgument::AssocType(it) => {
                            bound.assoc.push((it.ident.to_string(), self.ty(&it.ty)))
                        }
                        _ => {}
                    }
                }
            }
            Some(PathArguments::Parenthesized(list)) => {
                bound.args.extend(list.inputs.iter().map(|it| self.ty(&it.ty)));
                bound.assoc.push(("Output".to_owned(), self.output(&list.output)));
            }
            _ => {}
        }
        bound
    }

    /// `args`, and then the default of each further parameter of `def`, whose scope this is.
    fn with_defaults(&self, def: DefId, mut args: Vec<Ty>) -> Vec<Ty> {
        let params = self.index.declared(def).into_iter().flat_map(|it| &it.params);
        let mut given = super::Substitution::new();
        for param in params {
            let is_given = given.len() < args.len();
            let (name, default) = match param {
                GenericParam::Type(it) => {
                    (&it.ident, it.default.as_ref().filter(|_| !is_given).map(|it| self.ty(&it.1)))
                }
                GenericParam::Const(it) => (
                    &it.ident,
                    it.default.as_ref().filter(|_| !is_given).map(|it| self.constant(&it.1)),
                ),
                GenericParam::Lifetime(_) => continue,
            };
            args.extend(default.map(|it| it.substitute(&given)));
            let Some(arg) = args.get(given.len()) else { break };
            given.insert(name.to_string(), arg.clone());
        }
        args
    }

    pub fn output(&self, output: &ReturnType) -> Ty {
        if let ReturnType::Type(_, ty) = output { self.ty(ty) } else { Ty::unit() }
    }

    fn constant(&self, value: &syn::Expr) -> Ty {
        let text = written(value);
        if self.params.contains(&text) {
            return Ty::Param(text);
        }
        // A constant's name would mean nothing in a driver.
        let literal = self.index.constant_value(self.module, value).map(|it| written(&it));
        Ty::Const(literal.unwrap_or(text))
    }

    pub fn ty(&self, ty: &Type) -> Ty {
        let boxed = |inner: &Type| Box::new(self.ty(inner));
        match ty {
            Type::Array(it) => Ty::Array(boxed(&it.elem), Box::new(self.constant(&it.len))),
            Type::Group(it) => self.ty(&it.elem),
            Type::Paren(it) => self.ty(&it.elem),
            Type::ImplTrait(it) => Ty::Any(self.bounds(&it.bounds)),
            Type::TraitObject(it) => Ty::Any(self.bounds(&it.bounds)),
            Type::Ptr(_) => Ty::Pointer,
            Type::Reference(it) => Ty::Ref {
                is_mut: it.mutability.is_some(),
                lifetime: it.lifetime.as_ref().map(ToString::to_string),
                to: boxed(&it.elem),
            },
            Type::Slice(it) => Ty::Slice(boxed(&it.elem)),
            Type::Tuple(it) => Ty::Tuple(it.elems.iter().map(|it| self.ty(it)).collect()),
            Type::Path(syn::TypePath { qself: Some(base), path, .. }) => {
                Ty::Assoc(boxed(&base.ty), segments(path).pop().unwrap_or_default())
            }
            Type::Path(it) => self.path(&it.path),
            other => Ty::Unknown(written(other)),
        }
    }

    pub fn path(&self, path: &syn::Path) -> Ty {
        let segments = segments(path);
        if let Some((param, names)) =
            segments.split_first().filter(|(it, _)| self.params.contains(it))
        {
            return names.iter().fold(Ty::Param(param.clone()), |base, name| {
                Ty::Assoc(Box::new(base), name.clone())
            });
        }
        let bound = self.bound(path);
        match bound.name.def().map(|def| (def, self.index.item(def))) {
            Some((_, Item::Type(_))) if self.aliases == MOST_ALIASES => Ty::Unknown(written(path)),
            Some((def, Item::Type(alias))) => {
                let inner = Scope { aliases: self.aliases + 1, ..self.index.scope_in(def) };
                inner.ty(&alias.ty).substitute(&inner.generics(&alias.generics).given(&bound.args))
            }
            // The 2015 edition needs no `dyn`.
            Some((_, Item::Trait(_))) => Ty::Any(vec![bound]),
            // With its defaults filled in, one type is written in only one way.
            Some((def, _)) if self.aliases < MOST_ALIASES => {
                let inner = Scope { aliases: self.aliases + 1, ..self.index.scope_in(def) };
                Ty::Named(bound.name, inner.with_defaults(def, bound.args))
            }
            _ if !bound.assoc.is_empty() => Ty::Any(vec![bound]),
            _ => Ty::Named(bound.name, bound.args),
        }
    }
}
