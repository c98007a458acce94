//! Reads the calls in one body, and the types of its variables as far as those are plain.

use super::{Calls, operators};
use crate::api::lower::Scope;
use crate::api::signatures::BODY;
use crate::api::{CrateId, Found, Index, ModuleId, Space, Substitution, Ty};
use crate::source::{Import, Presence, imports, segments};
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Block, Expr, FnArg, Item, Signature, Stmt, Token};

/// A method of one of these is that of what it holds, unless it is the wrapper's own.
const POINTERS: [&str; 4] = ["Box", "Rc", "Arc", "Pin"];
/// These give the same wrapper again, as far as it matters here.
const KEEPING: [&str; 17] = [
    "as_mut",
    "as_ref",
    "as_deref",
    "as_deref_mut",
    "take",
    "clone",
    "cloned",
    "ok",
    "ok_or",
    "ok_or_else",
    "map_err",
    "filter",
    "iter",
    "iter_mut",
    "into_iter",
    "pop",
    "take_if",
];
const UNWRAPPING: [&str; 9] = [
    "unwrap",
    "expect",
    "unwrap_or_default",
    "unwrap_or_else",
    "get_or_insert_with",
    "get_or_insert_default",
    "insert",
    "borrow",
    "borrow_mut",
];
/// These give an `Option` or a `Result` of what is held.
const REACHING: [&str; 9] =
    ["lock", "read", "write", "get", "get_mut", "first", "first_mut", "last", "last_mut"];

type Variables = BTreeMap<String, Ty>;

pub(super) struct Walk<'i> {
    pub index: &'i Index,
    pub krate: CrateId,
    pub calls: Calls,
    /// The names that the body's own `use` statements bind, with their paths.
    pub imports: Vec<Import>,
    /// The statics and constants whose values have been read.
    pub initialised: BTreeSet<String>,
    pub scope: Scope<'i>,
    pub variables: Variables,
    /// What `Self` stands for.
    pub given: Substitution,
    /// What `?` converts an error into.
    error: Ty,
}

/// What a standard wrapper or collection holds.
pub(super) fn held(ty: &Ty) -> Ty {
    match ty.without_refs() {
        Ty::Named(name, args) if name.def().is_none() => {
            args.first().cloned().unwrap_or_else(Ty::unknown)
        }
        Ty::Array(item, _) | Ty::Slice(item) => (**item).clone(),
        _ => Ty::unknown(),
    }
}

pub(super) fn through_pointers(ty: &Ty) -> Ty {
    let ty = ty.without_refs();
    if POINTERS.contains(&ty.standard().0) { through_pointers(&held(ty)) } else { ty.clone() }
}

/// Makes `Self` stand for `own`, if there is one.
fn self_as(own: Option<&Ty>) -> Substitution {
    Substitution::from_iter(own.map(|own| ("Self".to_owned(), own.clone())))
}

impl<'i> Walk<'i> {
    pub fn new(index: &'i Index, krate: CrateId) -> Self {
        let (variables, given, calls, imports, initialised) = Default::default();
        Self {
            index,
            krate,
            calls,
            imports,
            initialised,
            scope: index.scope(krate.root()),
            variables,
            given,
            error: Ty::unknown(),
        }
    }

    /// What a function returns. `own` is the type of its `self`.
    fn output(&self, module: ModuleId, signature: &Signature, own: Option<&Ty>) -> Ty {
        self.index
            .scope(module)
            .with(&signature.generics)
            .output(&signature.output)
            .substitute(&self_as(own))
    }

    /// Notes the calls of one function. `own` is the type of its `self`.
    pub fn read(
        &mut self,
        scope: Scope<'i>,
        signature: &Signature,
        block: &Block,
        own: Option<&Ty>,
    ) {
        let scope = scope.with(&signature.generics);
        let outer = (
            std::mem::replace(&mut self.scope, scope),
            std::mem::take(&mut self.variables),
            std::mem::replace(&mut self.given, self_as(own)),
        );
        for input in &signature.inputs {
            let FnArg::Typed(input) = input else {
                self.variables.extend(own.map(|own| ("self".to_owned(), own.clone())));
                continue;
            };
            self.bind(&input.pat, &self.written(&input.ty));
        }
        let output = self.scope.output(&signature.output).substitute(&self.given);
        self.error = output.standard().1.get(1).cloned().unwrap_or_else(Ty::unknown);
        self.block(block);
        (self.scope, self.variables, self.given) = outer;
    }

    pub fn written(&self, ty: &syn::Type) -> Ty {
        self.scope.ty(ty).substitute(&self.given)
    }

    /// A closure or a function that may be called with `argument`; or any other expression.
    pub fn passed(&mut self, value: &Expr, argument: &Ty) -> Ty {
        match value {
            Expr::Closure(closure) => self.scoped(|walk| {
                closure.inputs.iter().for_each(|input| walk.bind(input, &Ty::unknown()));
                closure.inputs.first().into_iter().for_each(|first| walk.bind(first, argument));
                walk.expr(&closure.body);
                Ty::unknown()
            }),
            Expr::Path(path)
                if !self.variables.contains_key(&path.to_token_stream().to_string()) =>
            {
                self.call(path, std::slice::from_ref(argument));
                Ty::unknown()
            }
            other => self.expr(other),
        }
    }

    fn scoped(&mut self, work: impl FnOnce(&mut Self) -> Ty) -> Ty {
        let outer = self.variables.clone();
        let ty = work(self);
        self.variables = outer;
        ty
    }

    fn block(&mut self, block: &Block) -> Ty {
        self.statements(&block.stmts)
    }

    fn statements(&mut self, statements: &[Stmt]) -> Ty {
        self.scoped(|walk| {
            let compiled: Vec<_> = statements.iter().filter(|it| walk.is_compiled(it)).collect();
            for statement in &compiled {
                if let Stmt::Item(Item::Use(it)) = statement {
                    walk.imports.extend(imports(it));
                }
            }
            compiled.into_iter().fold(Ty::unknown(), |_, statement| walk.statement(statement))
        })
    }

    /// Whether the `cfg` attributes that a statement or an arm starts with let it be compiled.
    pub fn is_compiled(&self, code: &impl ToTokens) -> bool {
        let attributes = |input: ParseStream| {
            let attributes = input.call(syn::Attribute::parse_outer)?;
            input.parse::<proc_macro2::TokenStream>().map(|_| attributes)
        };
        let attributes = attributes.parse2(code.to_token_stream()).unwrap_or_default();
        self.index.source(self.krate).conditions.presence(&attributes) == Presence::Present
    }

    fn statement(&mut self, statement: &Stmt) -> Ty {
        match statement {
            Stmt::Local(local) => {
                let ty = local.init.as_ref().map_or_else(Ty::unknown, |init| self.expr(&init.expr));
                local.init.iter().flat_map(|it| &it.diverge).for_each(|(_, it)| _ = self.expr(it));
                self.bind(&local.pat, &ty);
            }
            Stmt::Expr(expr, _) => return self.expr(expr),
            Stmt::Macro(it) => self.visit_macro(&it.mac),
            Stmt::Item(Item::Use(_)) => {}
            Stmt::Item(it) => self.note_tokens(it.to_token_stream()),
        }
        Ty::unknown()
    }

    pub fn expr(&mut self, expr: &Expr) -> Ty {
        match expr {
            Expr::Path(it) => match self.variables.get(&it.to_token_stream().to_string()) {
                Some(ty) => ty.clone(),
                None => {
                    self.note_path(&segments(&it.path), false);
                    Ty::unknown()
                }
            },
            Expr::Struct(it) => {
                self.note_path(&segments(&it.path), false);
                visit::visit_expr_struct(self, it);
                Ty::unknown()
            }
            Expr::Reference(it) => self.expr(&it.expr),
            Expr::Paren(it) => self.expr(&it.expr),
            Expr::Unary(it) => {
                let operand = self.expr(&it.expr);
                self.note_operator(&operand, operators::unary(it.op));
                operand
            }
            Expr::Binary(it) => self.scoped(|walk| {
                let operands = [&it.left, &it.right].map(|side| walk.expr(side));
                operands
                    .iter()
                    .for_each(|operand| walk.note_operator(operand, operators::binary(it.op)));
                Ty::unknown()
            }),
            Expr::Await(it) => match &*it.base {
                Expr::MethodCall(call) => self.method_call(call, true),
                other => self.expr(other),
            },
            Expr::Try(it) => {
                self.note_operator(&self.error.clone(), &["from"]);
                held(&self.expr(&it.expr))
            }
            Expr::Block(it) => self.block(&it.block),
            Expr::Tuple(it) => Ty::Tuple(it.elems.iter().map(|part| self.expr(part)).collect()),
            Expr::Field(it) => {
                let base = self.expr(&it.base);
                self.field(&base, &it.member)
            }
            Expr::Index(it) => {
                self.expr(&it.index);
                let base = self.expr(&it.expr);
                self.note_operator(&base, &["index", "index_mut"]);
                held(&base)
            }
            Expr::Let(it) => {
                let ty = self.expr(&it.expr);
                self.bind(&it.pat, &ty);
                Ty::unknown()
            }
            Expr::ForLoop(it) => self.scoped(|walk| {
                let ty = walk.expr(&it.expr);
                walk.bind(&it.pat, &held(&ty));
                walk.block(&it.body)
            }),
            Expr::Match(it) => {
                let ty = self.expr(&it.expr);
                let arms: Vec<_> = it.arms.iter().filter(|arm| self.is_compiled(arm)).collect();
                let arm = |arm: &syn::Arm| {
                    self.scoped(|walk| {
                        walk.bind(&arm.pat, &ty);
                        walk.expr(&arm.body)
                    })
                };
                let types: Vec<Ty> = arms.into_iter().map(arm).collect();
                types.into_iter().find(|ty| *ty != Ty::unknown()).unwrap_or_else(Ty::unknown)
            }
            Expr::Closure(_) => self.passed(expr, &Ty::unknown()),
            Expr::Call(it) => {
                let arguments: Vec<Ty> =
                    it.args.iter().map(|it| self.passed(it, &Ty::unknown())).collect();
                if let Expr::Path(path) = &*it.func {
                    self.note_arguments(&segments(&path.path), it);
                    self.call(path, &arguments)
                } else {
                    self.expr(&it.func)
                }
            }
            Expr::MethodCall(it) => self.method_call(it, false),
            other => self.scoped(|walk| {
                visit::visit_expr(walk, other);
                Ty::unknown()
            }),
        }
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall, is_awaited: bool) -> Ty {
        let (receiver, name) =
            (through_pointers(&self.expr(&call.receiver)), call.method.to_string());
        self.note_method(&receiver, &name, is_awaited);
        call.turbofish.iter().for_each(|it| self.visit_angle_bracketed_generic_arguments(it));
        call.args.iter().for_each(|it| _ = self.passed(it, &held(&receiver)));
        self.method(&receiver, &name)
    }

    fn call(&mut self, function: &syn::ExprPath, arguments: &[Ty]) -> Ty {
        self.visit_path(&function.path);
        let written = segments(&function.path);
        match (&function.qself, written.last()) {
            (Some(it), Some(name)) => self.note_method(&self.written(&it.ty), name, false),
            _ if written.len() == 1 && self.variables.contains_key(&written[0]) => {}
            _ => self.note_path(&written, true),
        }
        let (mut path, first) =
            (function.path.clone(), arguments.first().cloned().unwrap_or_else(Ty::unknown));
        if let Some(Found::Def(def)) =
            self.index.resolve(self.scope.module, &segments(&path), Space::Values)
        {
            let Item::Fn(it) = self.index.item(def) else { return Ty::unknown() };
            return self.output(self.index.module_of(def), &it.sig, None);
        }
        let name = segments(&path).pop().unwrap_or_default();
        path.segments = path.segments.iter().take(path.segments.len() - 1).cloned().collect();
        let owner = match &function.qself {
            Some(it) => self.written(&it.ty),
            None => self.scope.path(&path).substitute(&self.given),
        };
        match (&owner, name.as_str()) {
            (Ty::Any(_), _) => self.method(&first, &name),
            (Ty::Named(owner_name, _), _) if owner_name.def().is_some() => {
                self.calls.owners.extend(owner.def());
                self.method(&owner, &name)
            }
            (_, "take" | "replace") => first,
            (_, "Some" | "Ok") => Ty::foreign("Option", [first]),
            (Ty::Named(..), "now") => owner,
            (Ty::Named(wrapper, _), "new" | "pin") => Ty::Named(wrapper.clone(), vec![first]),
            _ => Ty::unknown(),
        }
    }

    /// What the method of this name returns.
    fn method(&self, receiver: &Ty, name: &str) -> Ty {
        let receiver = receiver.without_refs();
        let Some(def) = receiver.def() else {
            return match name {
                _ if KEEPING.contains(&name) => receiver.clone(),
                _ if UNWRAPPING.contains(&name) => held(receiver),
                _ if REACHING.contains(&name) => Ty::foreign("Option", [held(receiver)]),
                _ => Ty::unknown(),
            };
        };
        match [self.krate, def.0]
            .into_iter()
            .find_map(|krate| self.index.method_bodies(krate, def, name).into_iter().next())
        {
            Some((module, it)) => self.output(module, &it.sig, Some(receiver)),
            None if ["clone", "default"].contains(&name) => receiver.clone(),
            None => Ty::unknown(),
        }
    }
}

impl Visit<'_> for Walk<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.expr(expr);
    }

    fn visit_type(&mut self, ty: &syn::Type) {
        self.note_type(&self.written(ty));
    }

    fn visit_block(&mut self, block: &Block) {
        self.block(block);
    }

    /// Its arguments, as far as they are expressions; or the body that it wraps.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = segments(&call.path).pop().unwrap_or_default();
        if name == BODY {
            return match call.parse_body_with(Block::parse_within) {
                Ok(statements) => _ = self.statements(&statements),
                Err(_) => self.note_tokens(call.tokens.clone()),
            };
        }
        self.note_macro(&name);
        let all = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let first = |input: ParseStream| {
            let first = input.parse::<Expr>()?;
            input.parse::<proc_macro2::TokenStream>().map(|_| Punctuated::from_iter([first]))
        };
        if all.is_err() {
            self.note_tokens(call.tokens.clone());
        }
        all.or_else(|_| call.parse_body_with(first))
            .iter()
            .flatten()
            .for_each(|it| _ = self.expr(it));
    }
}
