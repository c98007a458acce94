//! An expression of a driver, with the values of one action in it, and without the driver's devices.

use quote::{ToTokens, quote};
use std::collections::BTreeMap;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericArgument, Ident, Pat, PathArguments, Stmt, Type, UnOp, parse_quote};

/// What a name of the driver stands for in the test.
#[derive(Clone)]
pub enum Bound {
    /// An argument, as the action's name spells it, and its type.
    Value(Box<(Expr, Type)>),
    /// The driver has a `&mut` to it, and the test a variable.
    Place(Ident),
}

/// The driver's names that are in scope.
pub type Names = BTreeMap<String, Bound>;

pub fn name_of(expr: &Expr) -> Option<String> {
    if let Expr::Path(it) = expr { Some(it.path.get_ident()?.to_string()) } else { None }
}

/// The name and the arguments of a call of a plain function.
pub fn as_call(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Call(call) = expr else { return None };
    let Expr::Path(function) = &*call.func else { return None };
    let only = function.path.segments.first().filter(|_| function.path.segments.len() == 1)?;
    Some((only.ident.to_string(), call.args.iter().collect()))
}

/// The last segment of its path, and the type arguments of that.
pub fn parts(ty: &Type) -> (String, Vec<&Type>) {
    let Some(last) = (if let Type::Path(it) = ty { it.path.segments.last() } else { None }) else {
        return Default::default();
    };
    let given = match &last.arguments {
        PathArguments::AngleBracketed(it) => it.args.iter().collect(),
        _ => Vec::new(),
    };
    let types = given
        .into_iter()
        .filter_map(|it| if let GenericArgument::Type(it) = it { Some(it) } else { None });
    (last.ident.to_string(), types.collect())
}

/// `Debug` text as an expression of the type.
fn typed(value: &Expr, ty: &Type) -> Expr {
    let (name, given) = parts(ty);
    match (value, ty, name.as_str(), &given[..]) {
        (Expr::Lit(_), _, "String", _) => parse_quote!(#value.to_string()),
        (Expr::Array(items), _, "Vec", [item]) => {
            let items = items.elems.iter().map(|it| typed(it, item));
            parse_quote!(vec![#(#items),*])
        }
        (Expr::Call(some), _, "Option", [inner]) if some.args.len() == 1 => {
            let inner = typed(&some.args[0], inner);
            parse_quote!(Some(#inner))
        }
        (Expr::Call(call), _, "Result", [ok, error]) if call.args.len() == 1 => {
            let variant = &call.func;
            let inner = typed(
                &call.args[0],
                if name_of(variant).is_some_and(|it| it == "Ok") { ok } else { error },
            );
            parse_quote!(#variant::<#ok, #error>(#inner))
        }
        (Expr::Tuple(values), Type::Tuple(types), ..) if values.elems.len() > 1 => {
            let items = values.elems.iter().zip(&types.elems).map(|(it, ty)| typed(it, ty));
            parse_quote!((#(#items),*))
        }
        _ => value.clone(),
    }
}

/// Rewrites an expression of the driver into the one that a person would put in a test.
pub struct Substitution<'s> {
    pub names: &'s Names,
    /// What a closure answers in place of `choose`, with `_` for its first argument.
    pub choice: &'s str,
}

impl Substitution<'_> {
    pub fn of(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        self.operand(&mut expr);
        expr
    }

    fn place(&self, expr: &Expr) -> Option<Expr> {
        let Bound::Place(name) = self.names.get(&name_of(expr)?)? else { return None };
        Some(parse_quote!(#name))
    }

    /// Where a variable will do for a reference to it.
    fn operand(&mut self, expr: &mut Expr) {
        match self.place(expr) {
            Some(variable) => *expr = variable,
            None => self.visit_expr_mut(expr),
        }
    }

    fn simpler(&self, expr: &Expr) -> Option<Expr> {
        let bumps = |tokens: &dyn ToTokens| tokens.to_token_stream().to_string().contains("bump");
        match expr {
            Expr::Call(call) if call.func.to_token_stream().to_string().ends_with("into_iter") => {
                let variable = self.place(call.args.first()?)?;
                Some(parse_quote!((&mut *#variable).into_iter()))
            }
            Expr::Call(call) if name_of(&call.func)? == "bump" => call.args.first().cloned(),
            Expr::MethodCall(call) if call.method == "map" && bumps(&call.args) => {
                Some((*call.receiver).clone())
            }
            Expr::Block(it) => match &it.block.stmts[..] {
                [Stmt::Local(taken), rest] if bumps(rest) => {
                    Some((*taken.init.as_ref()?.expr).clone())
                }
                _ => None,
            },
            Expr::Closure(closure) if as_call(&closure.body)?.0 == "choose" => {
                let is_read =
                    self.choice.contains('_') && matches!(closure.inputs.first()?, Pat::Ident(_));
                let name = |nth| if nth == 0 && is_read { quote!(it) } else { quote!(_) };
                let names = (0..closure.inputs.len()).map(name);
                let answer: Expr = syn::parse_str(&self.choice.replace('_', "it")).ok()?;
                Some(parse_quote!(|#(#names),*| #answer))
            }
            _ => None,
        }
    }
}

impl VisitMut for Substitution<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Some(simpler) = self.simpler(expr) {
            *expr = simpler;
        }
        match (name_of(expr).and_then(|name| self.names.get(&name)), &mut *expr) {
            (Some(Bound::Value(value)), _) => *expr = typed(&value.0, &value.1),
            (Some(Bound::Place(name)), _) => *expr = parse_quote!(&mut #name),
            (_, Expr::Unary(it))
                if matches!(it.op, UnOp::Deref(_)) && self.place(&it.expr).is_some() =>
            {
                *expr = self.of(&it.expr);
            }
            (_, Expr::MethodCall(call)) => {
                self.operand(&mut call.receiver);
                call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            }
            (_, Expr::Index(it)) => {
                self.operand(&mut it.expr);
                self.visit_expr_mut(&mut it.index);
            }
            (_, Expr::Field(it)) => self.operand(&mut it.base),
            (_, Expr::Binary(it)) => {
                [&mut it.left, &mut it.right].into_iter().for_each(|it| self.operand(it))
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
