//! Takes out of a report's calls what only the compiler needs.

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Stmt};

/// Writes `"a"` for `&"a".to_string()`. In the last call it also leaves out the keeping of an id that may be kept
/// already, since no later call could pick it.
pub fn tidy(call: &mut Expr, is_last: bool) {
    Tidier { is_last }.visit_expr_mut(call);
}

struct Tidier {
    is_last: bool,
}

/// Whether `expr` is the plain form of `Handles::find_or_add`, for an id that is called `it`.
fn keeps_if_new(expr: &Expr) -> bool {
    let text = || expr.to_token_stream().to_string();
    matches!(expr, Expr::If(_)) && text().ends_with(". push (it) }")
}

impl Tidier {
    fn plainer(&self, expr: &Expr) -> Option<Expr> {
        match expr {
            Expr::Reference(it) if it.mutability.is_none() => {
                let Expr::MethodCall(call) = &*it.expr else { return None };
                let is_text = call.method == "to_string" && matches!(*call.receiver, Expr::Lit(_));
                is_text.then(|| (*call.receiver).clone())
            }
            Expr::MethodCall(call) if self.is_last && call.method == "map" => {
                let Expr::Closure(closure) = call.args.first()? else { return None };
                keeps_if_new(&closure.body).then(|| (*call.receiver).clone())
            }
            Expr::Block(it) if self.is_last => match &it.block.stmts[..] {
                [Stmt::Local(id), Stmt::Expr(rest, None)] if keeps_if_new(rest) => {
                    Some((*id.init.as_ref()?.expr).clone())
                }
                _ => None,
            },
            _ => None,
        }
    }
}

impl VisitMut for Tidier {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Some(plainer) = self.plainer(expr) {
            *expr = plainer;
        }
        visit_mut::visit_expr_mut(self, expr);
    }
}

#[test]
fn only_the_last_call_loses_the_keeping_of_its_id() {
    let tidied = |code: &str, is_last| {
        let mut call: Expr = syn::parse_str(code).unwrap();
        tidy(&mut call, is_last);
        call.to_token_stream().to_string().replace(' ', "")
    };
    let keep = "if !ids.contains(&it) { ids.push(it) }";
    let mapped = format!(r#"desk.newest(&"a".to_string()).map(|it| {keep})"#);
    assert_eq!(tidied(&mapped, true), r#"desk.newest("a")"#);
    assert!(tidied(&mapped, false).starts_with(r#"desk.newest("a").map("#));
    assert_eq!(tidied(&format!("{{ let it = desk.root(); {keep} }}"), true), "desk.root()");
}
