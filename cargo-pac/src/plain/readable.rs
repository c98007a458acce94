//! Takes out of a report's calls what only the compiler needs.

use super::{Line, name_of};
use crate::tokens::identifiers;
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprMethodCall, Ident, Stmt, parse_quote};

/// The first `start` of `lines` make the system. Those that the calls can be understood without are taken out.
pub fn tidy_lines(lines: &mut Vec<Line>, start: usize) {
    let calls = lines.split_off(start);
    let mut nth = 0;
    lines.retain(|line| {
        nth += 1;
        matches!(line, Line::Let { names, value, .. } if is_shown(names, value, nth == 1, &calls))
    });
    lines.extend(calls);
    let count = lines.len();
    for (line, number) in lines.iter_mut().zip(1..) {
        if let Line::Check(call) = line {
            tidy(call, number == count);
        }
    }
}

/// The type under test is shown unless the `calls` begin by replacing it. Another part, such as a spare copy, is shown
/// if a call uses it. An empty list of ids never is.
fn is_shown(names: &[Ident], value: &Expr, is_tested: bool, calls: &[Line]) -> bool {
    let uses = |line: &Line| {
        let used = identifiers(line.value());
        names.iter().any(|it| used.contains(&it.to_string()))
    };
    let replaces = |line: &Line| matches!(line, Line::Let { names: new, .. } if new == names);
    let is_empty = quote!(#value).to_string() == quote!(Default::default()).to_string();
    match calls.iter().find(|it| uses(it) || replaces(it)) {
        Some(first) => uses(first) && (is_tested || !is_empty),
        None => is_tested,
    }
}

/// Writes `"a"` for `&"a".to_string()`, and `ids.insert(it)` for the keeping of an id that may be kept already. The
/// last call does without that keeping, since no later one could pick the id.
fn tidy(call: &mut Expr, is_last: bool) {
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
        if let Expr::MethodCall(call) = expr {
            for argument in &mut call.args {
                if let Expr::Paren(it) = argument {
                    *argument = (*it.expr).clone();
                }
            }
        }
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

#[test]
fn a_part_of_the_system_is_shown_only_if_the_calls_need_it() {
    let made = |name: Ident, value: Expr| Line::Let { names: vec![name], ty: None, value };
    let shown = |calls: Vec<Line>| {
        let mut lines = vec![
            made(parse_quote!(set), parse_quote!(fresh())),
            made(parse_quote!(spare), parse_quote!(fresh())),
            made(parse_quote!(ids), parse_quote!(Default::default())),
        ];
        lines.extend(calls);
        tidy_lines(&mut lines, 3);
        let code = |it: &Line| {
            it.binding().unwrap_or(quote::ToTokens::to_token_stream(it.value())).to_string()
        };
        String::from_iter(lines.iter().map(code)).replace(' ', "")
    };
    let has = Line::Check(parse_quote!(set.has((&ids[0]))));
    assert_eq!(shown(vec![has]), "letmutset=fresh();set.has(&ids[0])");
    let calls = vec![
        made(parse_quote!(set), parse_quote!(new(5))),
        Line::Check(parse_quote!(set == spare)),
    ];
    assert_eq!(shown(calls), "letmutspare=fresh();letmutset=new(5);set==spare");
}
