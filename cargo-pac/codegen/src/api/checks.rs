//! The checks that a function makes on each call, such as `assert!(size > 0)`.

use super::bodies::{Bodies, Function, is_panic};
use super::{Index, Method, ModuleId};
use crate::source::{bound_names, is_self, segments};
use std::collections::BTreeMap;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Pat, Stmt, UnOp, parse_quote};

/// A check is looked for in so many functions, each of which the one before it always calls.
const DEEPEST_CALL: usize = 3;

/// A condition that a method panics without.
pub struct Check {
    /// In terms of `self` and of the method's own parameters, as far as it can be.
    pub condition: Expr,
    /// Where its paths are written.
    pub module: ModuleId,
    /// Nothing has happened before it, so a caller can test the same thing beforehand.
    pub is_leading: bool,
}

impl Index {
    /// The checks that are in no branch and no loop. Only an expanded crate shows them.
    pub fn checks(&self, method: &Method) -> Vec<Check> {
        let Some((bodies, function)) = self.body(method) else { return Vec::new() };
        let own = function.params.iter().zip(&method.inputs);
        let given =
            own.filter_map(|(param, (name, _))| Some((param.clone(), syn::parse_str(name).ok()?)));
        let mut reader = Reader { bodies, checks: Vec::new(), is_leading: true };
        reader.function(function, given.collect(), DEEPEST_CALL);
        reader.checks
    }
}

/// What each variable stands for, in the terms of the outermost function.
struct Variables(BTreeMap<String, Expr>);

impl Variables {
    fn applied(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        self.visit_expr_mut(&mut expr);
        expr
    }
}

impl VisitMut for Variables {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let name = if let Expr::Path(it) = expr { it.path.get_ident() } else { None };
        match name.and_then(|name| self.0.get(&name.to_string())) {
            Some(
                value @ (Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) | Expr::Reference(_)),
            ) => *expr = parse_quote!((#value)),
            Some(value) => *expr = value.clone(),
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

/// Goes through a function, and those that it always calls.
struct Reader<'b> {
    bodies: &'b Bodies,
    checks: Vec<Check>,
    is_leading: bool,
}

impl Reader<'_> {
    fn function(&mut self, function: &Function, given: BTreeMap<String, Expr>, depth: usize) {
        let statements = function.statements.as_deref().unwrap_or_default();
        self.statements(statements, function, &mut Variables(given), depth);
    }

    fn statements(
        &mut self,
        statements: &[Stmt],
        within: &Function,
        variables: &mut Variables,
        depth: usize,
    ) {
        for statement in statements {
            match statement {
                Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                    let pat = if let Pat::Type(typed) = pat { &typed.pat } else { pat };
                    let mut value = variables.applied(&init.expr);
                    // A check on what the type has worked out is about its state, and may be an invariant.
                    let is_of_state = is_worked_out(&init.expr);
                    if is_of_state {
                        self.expr(&init.expr, within, variables, depth);
                    }
                    if is_of_state || !matches!(pat, Pat::Ident(_)) {
                        value = parse_quote!(self.__worked_out);
                    }
                    self.is_leading &= init.diverge.is_none();
                    // The parts of a pattern keep their names, unless those would be taken for earlier variables.
                    let mut names = bound_names(pat);
                    names.retain(|it| matches!(pat, Pat::Ident(_)) || variables.0.contains_key(it));
                    variables.0.extend(names.into_iter().map(|it| (it, value.clone())));
                }
                Stmt::Expr(expr, _) => match required(expr) {
                    // Further in, a `debug_assert!` is its author's check on their own code.
                    Some(_)
                        if !self.is_leading
                            && matches!(expr, Expr::If(it) if matches!(*it.cond, Expr::Lit(_))) => {
                    }
                    Some(condition) => {
                        let (condition, is_leading) =
                            (variables.applied(&condition), self.is_leading);
                        self.checks.push(Check { condition, module: within.module, is_leading });
                    }
                    None => self.expr(expr, within, variables, depth),
                },
                _ => {}
            }
        }
    }

    fn expr(&mut self, expr: &Expr, within: &Function, variables: &mut Variables, depth: usize) {
        let call = match expr {
            Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::Block(syn::ExprBlock { block, .. }) => {
                return self.statements(&block.stmts, within, variables, depth);
            }
            Expr::MethodCall(it) if is_self(&it.receiver) => self
                .bodies
                .find(within, &within.owner, &it.method.to_string(), it.args.len())
                .zip(Some(&it.args)),
            Expr::Call(syn::ExprCall { func, args, .. }) => {
                let path = if let Expr::Path(it) = &**func { Some(&it.path) } else { None };
                let callee = path
                    .map(|it| within.callee(it))
                    .and_then(|(owner, name)| self.bodies.find(within, &owner, &name, args.len()));
                callee.filter(|it| !it.has_receiver).zip(Some(args))
            }
            _ => None,
        };
        if let Some((callee, arguments)) = call.filter(|_| depth > 1) {
            let values = arguments.iter().map(|it| variables.applied(it));
            self.function(callee, callee.params.iter().cloned().zip(values).collect(), depth - 1);
        }
        self.is_leading = false;
    }
}

/// Whether it is the result of a function, or of a method of the type or of its fields, that takes arguments.
fn is_worked_out(expr: &Expr) -> bool {
    fn is_own(receiver: &Expr) -> bool {
        match receiver {
            Expr::Field(it) => is_own(&it.base),
            Expr::MethodCall(it) => is_own(&it.receiver),
            other => is_self(other),
        }
    }
    match expr {
        Expr::Call(_) | Expr::Index(_) => true,
        Expr::MethodCall(it) => {
            !it.args.is_empty() && is_own(&it.receiver) || is_worked_out(&it.receiver)
        }
        Expr::Reference(syn::ExprReference { expr, .. }) | Expr::Try(syn::ExprTry { expr, .. }) => {
            is_worked_out(expr)
        }
        _ => false,
    }
}

/// The one expression of a block.
fn only(block: &syn::Block) -> Option<&Expr> {
    if let [Stmt::Expr(expr, _)] = &block.stmts[..] { Some(expr) } else { None }
}

/// Whether all that it does is to panic. `todo!` and `unreachable!` say nothing about what a caller owes.
fn only_panics(statements: &[Stmt]) -> bool {
    match statements.last() {
        Some(Stmt::Expr(Expr::Block(inner), _)) => only_panics(&inner.block.stmts),
        Some(Stmt::Expr(Expr::Call(call), _)) => {
            let text = quote::ToTokens::to_token_stream(&call.args).to_string();
            matches!(&*call.func, Expr::Path(it) if is_panic(&segments(&it.path)))
                && !["not yet implemented", "not implemented", "unreachable code"]
                    .iter()
                    .any(|it| text.contains(it))
        }
        _ => false,
    }
}

/// The condition that `expr` asserts, if it is what an assertion expands to.
fn required(expr: &Expr) -> Option<Expr> {
    match expr {
        Expr::Block(it) => required(only(&it.block)?),
        // `debug_assert!`
        Expr::If(it) if matches!(&*it.cond, Expr::Lit(_)) => required(only(&it.then_branch)?),
        Expr::If(it) if it.else_branch.is_none() && only_panics(&it.then_branch.stmts) => {
            Some(negated(&it.cond))
        }
        // `assert_eq!` and `assert_ne!`
        Expr::Match(it) => {
            let (Expr::Tuple(sides), [arm]) = (&*it.expr, &it.arms[..]) else { return None };
            let [Expr::Reference(left), Expr::Reference(right)] = Vec::from_iter(&sides.elems)[..]
            else {
                return None;
            };
            let Expr::Binary(syn::ExprBinary { op, .. }) = required(&arm.body)? else {
                return None;
            };
            let (left, right) = (&left.expr, &right.expr);
            Some(parse_quote!(#left #op #right))
        }
        _ => None,
    }
}

fn negated(condition: &Expr) -> Expr {
    match condition {
        Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => match &*it.expr {
            Expr::Paren(inner) => (*inner.expr).clone(),
            inner => inner.clone(),
        },
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) => match op {
            BinOp::Eq(_) => parse_quote!(#left != #right),
            BinOp::Ne(_) => parse_quote!(#left == #right),
            _ => parse_quote!(!(#condition)),
        },
        _ => parse_quote!(!#condition),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Library;
    use quote::ToTokens;

    fn checks(body: &str) -> Vec<String> {
        let library = Library::of(&format!(
            "pub struct Subject; impl Subject {{
                pub fn call(&mut self, size: usize) {{ {body} }}
                fn inner(&self, wanted: usize) {{ assert!(wanted < 9) }} }}"
        ));
        let checks = library.index.checks(&library.method("call"));
        let later = |it: &super::Check| if it.is_leading { "" } else { "later " };
        checks.iter().map(|it| format!("{}{}", later(it), it.condition.to_token_stream())).collect()
    }

    #[test]
    fn each_form_of_assertion_is_read() {
        let body =
            "assert!(size > 0, \"no size\"); debug_assert_ne!(size, 3); assert_eq!(size % 2, 0);
            if size == 8 { panic!(\"eight\") } let twice = size * 2; self.inner(twice)";
        let expected = ["size > 0", "size != 3", "(size % 2) == 0", "size != 8", "(size * 2) < 9"];
        assert_eq!(checks(body), expected);
    }

    #[test]
    fn each_form_of_let_hides_the_argument_that_it_names() {
        assert_eq!(checks("let size: usize = size / 2; assert!(size > 0)"), ["(size / 2) > 0"]);
        assert!(!checks("let (size, _) = (1, 2); assert!(size > 0)")[0].contains("size"));
        assert_eq!(checks("let 1.. = size else { return }; assert!(size > 1)"), ["later size > 1"]);
    }

    #[test]
    fn a_method_that_a_trait_provides_has_the_traits_checks() {
        let library = Library::of(
            "pub struct Other; impl Other { fn fill(&self, size: u8) { assert!(size < 3) } }
            pub trait Fill { fn fill(&self, size: u8) { assert!(size > 0) } }
            pub struct Subject; impl Fill for Subject {}",
        );
        let checks = library.index.checks(&library.method("fill"));
        assert_eq!(checks[0].condition.to_token_stream().to_string(), "size > 0");
    }

    #[test]
    fn types_of_one_name_each_have_their_own_checks() {
        let module = |name: &str, most: u8| {
            format!(
                "pub mod {name} {{ pub struct Subject; impl Subject {{
                    pub fn call(&self, size: u8) {{ assert!(size != {most}); self.inner(size) }}
                    fn inner(&self, size: u8) {{ assert!(size < {most}) }} }} }}"
            )
        };
        let Library { index, krate, .. } = Library::of(&(module("small", 1) + &module("large", 9)));
        let checks = index.defs(krate).flat_map(|def| index.methods(def));
        let checks = checks.filter(|it| it.name == "call").flat_map(|it| index.checks(&it));
        let texts = Vec::from_iter(checks.map(|it| it.condition.to_token_stream().to_string()));
        assert_eq!(texts, ["size != 1", "size < 1", "size != 9", "size < 9"]);
    }

    #[test]
    fn a_check_after_other_work_is_not_a_leading_one_and_neither_is_a_todo() {
        assert_eq!(checks("drop(size); unsafe { assert!(size > 0) }"), ["later size > 0"]);
        assert!(checks("drop(size); debug_assert!(size > 0)").is_empty());
        assert!(!checks("let found = self.find(size); assert!(found)")[0].contains("size"));
        assert!(checks("if size > 0 { todo!() }").is_empty());
    }
}
