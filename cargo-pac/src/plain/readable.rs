//! Takes out of a report's calls what only the compiler needs.

use super::name_of;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Stmt, parse_quote};

/// Writes `"a"` for `&"a".to_string()`, and `ids.insert(it)` for the keeping of an id that may be kept already. The
/// last call does without that keeping, since no later one could pick the id.
pub fn tidy(call: &mut Expr, is_last: bool) {
    Tidier { is_last }.visit_expr_mut(call);
}

struct Tidier {
    is_last: bool,
}

/// The list, if `expr` is the plain form of `Handles::find_or_add` for an id that is called `it`.
fn keeping_list(expr: &Expr) -> Option<&Expr> {
    let Expr::If(keeping) = expr else { return None };
    let [Stmt::Expr(push, None)] = &keeping.then_branch.stmts[..] else { return None };
    let is_it =
        |it: &ExprMethodCall| it.args.first().and_then(name_of).is_some_and(|it| it == "it");
    Some(&call_of(push, "push").filter(|it| is_it(it))?.receiver)
}

fn call_of<'e>(expr: &'e Expr, method: &str) -> Option<&'e ExprMethodCall> {
    if let Expr::MethodCall(call) = expr {
        Some(call).filter(|it| it.method == method)
    } else {
        None
    }
}

/// The receiver of a call of `map`, and the body of its closure.
fn as_map(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let call = call_of(expr, "map")?;
    let Expr::Closure(closure) = call.args.first()? else { return None };
    Some((&call.receiver, &closure.body))
}

impl Tidier {
    /// `expr` in plainer words, going by its outer layers alone.
    fn plainer(&self, expr: &Expr) -> Option<Expr> {
        let keeping = |list: &Expr, method: TokenStream, kept: &Expr| match self.is_last {
            true => kept.clone(),
            false => parse_quote!(#list.#method(#kept)),
        };
        if let Some(list) = keeping_list(expr) {
            return Some(keeping(list, quote!(insert), &parse_quote!(it)));
        }
        if let Some((items, body)) = call_of(expr, "collect").and_then(|it| as_map(&it.receiver)) {
            let all = &call_of(items, "into_iter")?.receiver;
            return Some(keeping(keeping_list(body)?, quote!(extend), all));
        }
        match expr {
            Expr::Reference(it) if it.mutability.is_none() => {
                let text = &*call_of(&it.expr, "to_string")?.receiver;
                matches!(text, Expr::Lit(_)).then(|| text.clone())
            }
            Expr::Block(it) => {
                let [Stmt::Local(id), Stmt::Expr(rest, None)] = &it.block.stmts[..] else {
                    return None;
                };
                Some(keeping(keeping_list(rest)?, quote!(insert), &id.init.as_ref()?.expr))
            }
            _ => None,
        }
    }
}

impl VisitMut for Tidier {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(plainer) = self.plainer(expr) {
            *expr = plainer;
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Some((mapped, _)) =
            as_map(expr).filter(|it| name_of(it.1).is_some_and(|it| it == "it"))
        {
            *expr = mapped.clone();
        }
    }
}

#[test]
fn only_the_last_call_loses_the_keeping_of_its_id() {
    let tidied = |code: &str, is_last| {
        let mut call: Expr = syn::parse_str(code).unwrap();
        tidy(&mut call, is_last);
        quote!(#call).to_string().replace(' ', "")
    };
    let keep = "if !ids.contains(&it) { ids.push(it) }";
    let mapped = format!(r#"desk.newest(&"a".to_string()).map(|it| {keep})"#);
    assert_eq!(tidied(&mapped, true), r#"desk.newest("a")"#);
    assert_eq!(tidied(&mapped, false), r#"desk.newest("a").map(|it|ids.insert(it))"#);
    assert_eq!(tidied(&format!("{{ let it = desk.root(); {keep} }}"), true), "desk.root()");
    let listed =
        format!("desk.open().map(|it| it.into_iter().map(|it| {keep}).collect::<Vec<_>>())");
    assert_eq!(tidied(&listed, false), "desk.open().map(|it|ids.extend(it))");
    assert_eq!(tidied(&listed, true), "desk.open()");
}
