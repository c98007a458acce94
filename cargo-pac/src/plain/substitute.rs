//! Puts the values of one action into an expression of a driver, and takes the driver's helpers out.

use super::inline::as_rust;
use super::mirrors::Mirrors;
use crate::tokens::names_helper;
use quote::{ToTokens, quote};
use std::collections::BTreeMap;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericArgument, Ident, Pat, PathArguments, Stmt, Type, UnOp, parse_quote};

/// What a name of the driver stands for in the test.
#[derive(Clone)]
pub enum Binding {
    /// An argument, as the action's name spells it, and its type.
    Value(Box<(Expr, Type)>),
    /// The driver has a `&mut` to it, and the test a variable.
    Place(Ident),
}

impl Binding {
    pub fn value(value: &Expr, ty: &Type) -> Self {
        Self::Value(Box::new((value.clone(), ty.clone())))
    }
}

/// The driver's names that are in scope.
pub type Names = BTreeMap<String, Binding>;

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

/// The name of the struct or variant that `value` is printed with, and the values of its fields.
pub fn name_and_fields(value: &Expr) -> Option<(String, Vec<&Expr>)> {
    match value {
        Expr::Struct(it) => {
            Some((it.path.get_ident()?.to_string(), it.fields.iter().map(|it| &it.expr).collect()))
        }
        other => as_call(other).or_else(|| Some((name_of(other)?, Vec::new()))),
    }
}

/// A type's name and its type arguments. Both are empty for a type that is not a path.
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
        (Expr::Repeat(list), _, "Vec", [item]) => {
            let (item, len) = (typed(&list.expr, item), &list.len);
            parse_quote!(vec![#item; #len])
        }
        (Expr::Binary(syn::ExprBinary { left, right, .. }), _, "String", _) => {
            parse_quote!(#left.repeat(#right))
        }
        // A variant of the user's enum prints without that enum's name.
        (Expr::Path(variant), Type::Path(ty), _, [])
            if name.starts_with(char::is_uppercase)
                && variant.path.get_ident().is_some_and(|it| *it != name) =>
        {
            // In an expression, `Mode<3>` would be read as two comparisons.
            let mut ty = ty.clone();
            ty.path.segments.iter_mut().for_each(|it| it.arguments = PathArguments::None);
            parse_quote!(#ty::#variant)
        }
        (Expr::Call(some), _, "Option", [inner]) if some.args.len() == 1 => {
            let inner = typed(&some.args[0], inner);
            parse_quote!(Some(#inner))
        }
        (Expr::Call(call), _, "Result", [ok, error]) if call.args.len() == 1 => {
            let variant = &call.func;
            let is_ok = name_of(variant).is_some_and(|it| it == "Ok");
            let inner = typed(&call.args[0], if is_ok { ok } else { error });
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
    pub choice: Option<&'s str>,
    pub mirrors: &'s Mirrors,
    pub examples: &'s super::Examples,
}

impl Substitution<'_> {
    pub fn of(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        self.operand(&mut expr);
        expr
    }

    fn place(&self, expr: &Expr) -> Option<Expr> {
        let Binding::Place(name) = self.names.get(&name_of(expr)?)? else { return None };
        Some(parse_quote!(#name))
    }

    /// Rewrites an expression in a position where a variable will do for a reference to it.
    fn operand(&mut self, expr: &mut Expr) {
        match self.place(expr) {
            Some(variable) => *expr = variable,
            None => self.visit_expr_mut(expr),
        }
    }

    /// The argument that `expr` names, and its type.
    fn value(&self, expr: &Expr) -> Option<&(Expr, Type)> {
        let Binding::Value(value) = self.names.get(&name_of(expr)?)? else { return None };
        Some(value)
    }

    /// `expr` with `more` names in scope.
    fn with(&self, more: Names, expr: &Expr) -> Expr {
        let names = self.names.clone().into_iter().chain(more).collect();
        Substitution { names: &names, ..*self }.of(expr)
    }

    /// The value that a mirror's `build` gives, or the list or the option of such values.
    fn built(&self, expr: &Expr) -> Option<Expr> {
        if let Expr::Match(choice) = expr {
            return self.matched(choice);
        }
        let Expr::MethodCall(call) = expr else { return None };
        if call.method == "build" {
            let (value, ty) = self.value(&call.receiver)?;
            let (names, body) = self.mirrors.build(value, ty)?;
            return Some(self.with(names, &body));
        }
        if call.method == "fold" || call.method == "try_fold" {
            // A builder that gets no settings.
            let Expr::MethodCall(list) = &*call.receiver else { return None };
            let is_empty =
                matches!(&self.value(&list.receiver)?.0, Expr::Array(it) if it.elems.is_empty());
            let start = call.args.first().filter(|_| is_empty)?;
            return Some(if call.method == "fold" {
                start.clone()
            } else {
                parse_quote!(Some(#start))
            });
        }
        let Expr::Closure(closure) = call.args.first()? else { return None };
        if call.method != "map" || !closure.to_token_stream().to_string().contains(". build (") {
            return None;
        }
        let mapped =
            if let Expr::MethodCall(it) = &*call.receiver { &it.receiver } else { &call.receiver };
        let (value, ty) = self.value(mapped)?;
        let (Some(Pat::Ident(name)), [item]) = (closure.inputs.first(), &parts(ty).1[..]) else {
            return None;
        };
        let each = |value: &Expr| {
            self.with([(name.ident.to_string(), Binding::value(value, item))].into(), &closure.body)
        };
        Some(match value {
            Expr::Array(list) => {
                let items = list.elems.iter().map(each);
                parse_quote!([#(#items),*].into_iter())
            }
            Expr::Call(some) => {
                let held = each(some.args.first()?);
                parse_quote!(Some(#held))
            }
            none => none.clone(),
        })
    }

    /// The arm that is taken, if `choice` is a `match` on an argument that is an `Option`.
    fn matched(&self, choice: &syn::ExprMatch) -> Option<Expr> {
        let (value, ty) = self.value(&choice.expr).filter(|it| parts(&it.1).0 == "Option")?;
        let [some, none] = &choice.arms[..] else { return None };
        let Pat::TupleStruct(pattern) = &some.pat else { return None };
        let Pat::Ident(name) = pattern.elems.first()? else { return None };
        Some(match as_call(value) {
            Some((_, held)) => {
                let held = Binding::value(held.first()?, parts(ty).1.first()?);
                self.with([(name.ident.to_string(), held)].into(), &some.body)
            }
            None => self.with(Names::new(), &none.body),
        })
    }

    /// What a call of `first_valid` gave.
    fn first_valid(&self, expr: &Expr) -> Option<Expr> {
        let (_, given) = as_call(expr).filter(|it| it.0 == "first_valid")?;
        let [Expr::Closure(closure)] = given[..] else { return None };
        let Pat::Type(parameter) = closure.inputs.first()? else { return None };
        let start = expr.to_token_stream().into_iter().next()?.span().start();
        let line = format!("{}:", start.line);
        // The compiler counts a tab as four columns, so the column is used only where it has to be.
        let example =
            match Vec::from_iter(self.examples.iter().filter(|it| it.0.starts_with(&line)))[..] {
                [(_, only)] => only,
                _ => self.examples.get(&format!("{line}{}", start.column + 1))?,
            };
        let value: Expr = syn::parse_str(&as_rust(example)).ok()?;
        let each: Vec<(&Pat, (&Expr, &Type))> = match (&*parameter.pat, &value, &*parameter.ty) {
            (Pat::Tuple(names), Expr::Tuple(values), Type::Tuple(types)) => {
                names.elems.iter().zip(values.elems.iter().zip(&types.elems)).collect()
            }
            (name, value, ty) => vec![(name, (value, ty))],
        };
        let bound = |(name, (value, ty)): (&Pat, (&Expr, &Type))| {
            (name.to_token_stream().to_string(), Binding::value(value, ty))
        };
        // The example has met the preconditions, which come before the last expression.
        let last = match &*closure.body {
            Expr::Block(it) => match it.block.stmts.last()? {
                Stmt::Expr(last, None) => last,
                _ => return None,
            },
            only => only,
        };
        let made = match as_call(last) {
            Some((name, held)) if name == "Some" => (*held.first()?).clone(),
            _ => parse_quote!(#last?),
        };
        Some(self.with(each.into_iter().map(bound).collect(), &made))
    }

    /// A call on `Handles`, as one on a `Vec`.
    fn handle(&self, expr: &Expr) -> Option<Expr> {
        let (is_copied, expr) =
            if let Expr::Unary(it) = expr { (true, &*it.expr) } else { (false, expr) };
        let tried = if let Expr::Try(it) = expr { &*it.expr } else { expr };
        let Expr::MethodCall(call) = tried else { return None };
        let (list, argument) = (&call.receiver, call.args.first()?);
        if (call.method == "add" || call.method == "find_or_add")
            && name_of(list)?.ends_with('s')
            && self.place(list).is_some()
            && self.mirrors.has_handles
        {
            let kept = |it: &Expr| parse_quote!(if !#list.contains(&#it) { #list.push(#it) });
            return Some(match argument {
                _ if call.method == "add" => parse_quote!(#list.push(#argument)),
                Expr::Path(_) => kept(argument),
                _ => {
                    let kept: Expr = kept(&parse_quote!(it));
                    parse_quote!({ let it = #argument; #kept })
                }
            });
        }
        let (name, number) = as_call(&self.value(argument)?.0)?;
        let number = number.first().filter(|_| name == "Pick" && matches!(expr, Expr::Try(_)))?;
        let place: Expr = if number.to_token_stream().to_string() == "0" {
            parse_quote!(0)
        } else {
            parse_quote!(#number % #list.len())
        };
        Some(match call.method.to_string().as_str() {
            "take" => parse_quote!(#list.remove(#place)),
            "get" if is_copied => parse_quote!(#list[#place]),
            "get" => parse_quote!((&#list[#place])),
            _ => parse_quote!((&mut #list[#place])),
        })
    }

    /// `expr` with one of the driver's helpers taken out, if it is a use of one.
    fn simpler(&self, expr: &Expr) -> Option<Expr> {
        let bumps = |code: &dyn ToTokens| names_helper(code, "bump");
        if let Some(built) = self
            .built(expr)
            .or_else(|| self.first_valid(expr))
            .or_else(|| self.handle(expr))
            .or_else(|| without_helper(expr))
        {
            return Some(built);
        }
        match expr {
            Expr::Try(syn::ExprTry { expr, .. }) => {
                Some(match &self.built(expr).unwrap_or(*expr.clone()) {
                    Expr::Call(it) if name_of(&it.func).is_some_and(|it| it == "Some") => {
                        it.args.first()?.clone()
                    }
                    Expr::MethodCall(it) if it.method == "ok" => {
                        Expr::MethodCall(syn::ExprMethodCall {
                            method: parse_quote!(unwrap),
                            ..it.clone()
                        })
                    }
                    other => parse_quote!(#other.unwrap()),
                })
            }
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
                let choice = self.choice?;
                let is_read =
                    choice.contains('_') && matches!(closure.inputs.first()?, Pat::Ident(_));
                let name = |nth| if nth == 0 && is_read { quote!(it) } else { quote!(_) };
                let names = (0..closure.inputs.len()).map(name);
                let answer: Expr = syn::parse_str(&choice.replace('_', "it")).ok()?;
                Some(parse_quote!(|#(#names),*| #answer))
            }
            _ => None,
        }
    }
}

/// A call of one of the runtime's helpers, without it.
fn without_helper(expr: &Expr) -> Option<Expr> {
    let (name, given) = as_call(expr)?;
    let last = given.last()?;
    Some(match name.as_str() {
        "constant" => (*last).clone(),
        "to_json" => parse_quote!(serde_json::to_string(#last)),
        "through_json" => {
            parse_quote!(serde_json::to_string(#last).and_then(|json| serde_json::from_str(&json)))
        }
        "hash" => {
            parse_quote!(std::hash::BuildHasher::hash_one(&std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default(), #last))
        }
        _ => return None,
    })
}

impl VisitMut for Substitution<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Some(simpler) = self.simpler(expr) {
            *expr = simpler;
        }
        match (name_of(expr).and_then(|name| self.names.get(&name)), &mut *expr) {
            (Some(Binding::Value(value)), _) => *expr = typed(&value.0, &value.1),
            (Some(Binding::Place(name)), _) => *expr = parse_quote!(&mut #name),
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
            (_, Expr::Macro(it))
                if it.mac.path.segments.last().is_some_and(|it| it.ident != "vec") =>
            {
                let parser = syn::punctuated::Punctuated::<Expr, syn::Token![,]>::parse_terminated;
                if let Ok(mut arguments) = it.mac.parse_body_with(parser) {
                    arguments.iter_mut().for_each(|it| self.visit_expr_mut(it));
                    it.mac.tokens = arguments.into_token_stream();
                }
            }
            (_, Expr::Field(it)) => self.operand(&mut it.base),
            (_, Expr::Binary(it)) => {
                [&mut it.left, &mut it.right].into_iter().for_each(|it| self.operand(it))
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        if let Stmt::Macro(syn::StmtMacro { attrs, mac, semi_token }) = statement.clone() {
            *statement = Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs, mac }), semi_token);
        }
        visit_mut::visit_stmt_mut(self, statement);
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        // `Line { price }` is short for `Line { price: price }`, and only the second is replaced.
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }
}

#[test]
fn a_variant_of_an_enum_with_a_lifetime_or_a_constant_is_an_expression() {
    for ty in [parse_quote!(Mode), parse_quote!(Mode<'static>), parse_quote!(Mode<3>)] {
        assert_eq!(typed(&parse_quote!(On), &ty).to_token_stream().to_string(), "Mode :: On");
    }
}

#[test]
fn an_optional_id_is_written_as_the_id_or_as_none() {
    let written = |value: Expr| {
        let names =
            [("parent".to_owned(), Binding::value(&value, &parse_quote!(Option<Pick>)))].into();
        let (mirrors, examples) = (Mirrors::default(), super::Examples::new());
        let code = parse_quote!(match parent {
            Some(item) => Some(*ids.get(item)?),
            None => None,
        });
        let plain =
            Substitution { names: &names, choice: None, mirrors: &mirrors, examples: &examples }
                .of(&code);
        plain.to_token_stream().to_string().replace(' ', "")
    };
    assert_eq!(
        [parse_quote!(Some(Pick(0))), parse_quote!(None)].map(written),
        ["Some(ids[0])", "None"]
    );
}
