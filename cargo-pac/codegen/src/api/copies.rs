//! Finds the methods that add a copy of a value's own data to that data, as `paste` does after `copy_all`.
//!
//! A sequence that repeats such a method uses up all memory, though the code is correct.

use super::bodies::{Bodies, Function};
use super::{Index, Method};
use crate::source::bound_names;
use std::collections::BTreeMap;
use syn::punctuated::Punctuated;
use syn::token::Comma;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Pat, Stmt};

const DEEPEST_CALL: usize = 3;
/// These add all the items of their last argument to their receiver.
const APPENDING: [&str; 7] =
    ["append", "extend", "extend_from_slice", "insert_str", "push_str", "splice", "write_all"];
/// These keep their last argument as one item, or in place of what was there.
const STORING: [&str; 5] = ["clone_from", "insert", "push", "push_back", "push_front"];
/// The results of these functions hold their one argument.
const WRAPPING: [&str; 3] = ["format", "from", "must_use"];
/// What these give is no copy of their receiver's data.
const NOT_COPYING: [&str; 10] = [
    "count",
    "drain",
    "len",
    "next",
    "pop",
    "pop_back",
    "pop_front",
    "remove",
    "split_off",
    "take",
];

/// How much larger one call can make the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    Doubles,
    /// By a factor that an argument gives, as `repeat` and `replace` do.
    Multiplies,
}

/// The fields that lead from `self` to some data. The items of a collection have the collection's place.
type Place = Vec<String>;

fn overlap(one: &Place, other: &Place) -> bool {
    one.iter().zip(other).all(|(one, other)| one == other)
}

/// A value that comes from a place, and whether it is that data many times over.
#[derive(Clone)]
struct Origin {
    place: Place,
    is_multiplied: bool,
}

/// Data that is copied from one place to another.
struct Flow {
    from: Place,
    to: Place,
    growth: Option<Growth>,
}

impl Index {
    /// Those of a type's `methods` whose data can flow back to where they copied it from, by name.
    pub fn self_copies<'m>(
        &self,
        methods: impl Iterator<Item = &'m Method>,
    ) -> BTreeMap<&'m str, Growth> {
        let flows = Vec::from_iter(methods.map(|it| (&*it.name, self.flows(it))));
        let leads_back = |flow: &Flow| {
            let (mut reached, mut next) = (vec![&flow.to], 0);
            while let Some(&place) = reached.get(next) {
                for it in flows.iter().flat_map(|it| &it.1).filter(|it| overlap(&it.from, place)) {
                    if !reached.contains(&&it.to) {
                        reached.push(&it.to);
                    }
                }
                next += 1;
            }
            reached.iter().any(|it| overlap(it, &flow.from))
        };
        let growth =
            |own: &[Flow]| own.iter().filter_map(|it| it.growth.filter(|_| leads_back(it))).max();
        flows.iter().filter_map(|(name, own)| Some((*name, growth(own)?))).collect()
    }

    fn flows(&self, method: &Method) -> Vec<Flow> {
        let mut flows = Vec::new();
        if let Some((bodies, function)) = self.body(method) {
            let own = Origin { place: Place::new(), is_multiplied: false };
            let variables = BTreeMap::from([("self".to_owned(), own)]);
            let iterated = Vec::new();
            Reader { bodies, function, variables, iterated, depth: 0, flows: &mut flows }.read();
        }
        flows
    }
}

/// Goes through one function, and the crate's methods that it calls.
struct Reader<'r> {
    bodies: &'r Bodies,
    function: &'r Function,
    variables: BTreeMap<String, Origin>,
    /// What the `for` loops around the current expression go through.
    iterated: Vec<Place>,
    depth: usize,
    flows: &'r mut Vec<Flow>,
}

impl Reader<'_> {
    /// Gives the origin of the function's result.
    fn read(&mut self) -> Option<Origin> {
        self.statements(self.function.statements.as_deref()?)
    }

    fn statements(&mut self, statements: &[Stmt]) -> Option<Origin> {
        let (last, others) = statements.split_last()?;
        others.iter().for_each(|it| self.visit_stmt(it));
        if let Stmt::Expr(result, _) = last { self.origin(result) } else { None }
    }

    fn bind(&mut self, pattern: &Pat, origin: Option<Origin>) {
        for name in bound_names(pattern) {
            match &origin {
                Some(origin) => self.variables.insert(name, origin.clone()),
                None => self.variables.remove(&name),
            };
        }
    }

    fn note(&mut self, from: Option<Origin>, to: Option<Origin>, is_added: bool) {
        if let (Some(from), Some(to)) = (from, to) {
            let growth = match from.is_multiplied {
                true => Some(Growth::Multiplies),
                false => is_added.then_some(Growth::Doubles),
            };
            self.flows.push(Flow { from: from.place, to: to.place, growth });
        }
    }

    /// Notes the flows in `expr`, and says where its own value comes from.
    fn origin(&mut self, expr: &Expr) -> Option<Origin> {
        match expr {
            Expr::Path(it) => {
                return self.variables.get(&it.path.get_ident()?.to_string()).cloned();
            }
            Expr::Field(it) => {
                let mut base = self.origin(&it.base)?;
                base.place.push(quote::ToTokens::to_token_stream(&it.member).to_string());
                return Some(base);
            }
            Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => return self.origin(expr),
            Expr::MethodCall(it) => return self.method_call(it),
            // `Some(text)` and `String::from(text)` wrap their argument, and `mem::take` moves it.
            Expr::Call(syn::ExprCall { func, args, .. }) if args.len() == 1 => {
                let Expr::Path(callee) = &**func else { return None };
                let name = callee.path.segments.last()?.ident.to_string();
                let wraps = WRAPPING.contains(&&*name) || name.starts_with(char::is_uppercase);
                return self.origin(&args[0]).filter(|_| wraps);
            }
            // An expanded `format!` is a block around a call with `format_args!`.
            Expr::Block(it) => return self.statements(&it.block.stmts),
            Expr::Macro(it) if it.mac.path.is_ident("format_args") => {
                let parts = it.mac.parse_body_with(Punctuated::<Expr, Comma>::parse_terminated);
                return self.joined(&parts.ok()?);
            }
            Expr::Assign(it) => {
                let (from, to) = (self.origin(&it.right), self.origin(&it.left));
                self.note(from, to, false);
            }
            // Only a text is added to with a reference.
            Expr::Binary(it)
                if matches!((it.op, &*it.right), (BinOp::AddAssign(_), Expr::Reference(_))) =>
            {
                let (from, to) = (self.origin(&it.right), self.origin(&it.left));
                self.note(from, to, true);
            }
            Expr::Binary(it)
                if matches!((it.op, &*it.right), (BinOp::Add(_), Expr::Reference(_))) =>
            {
                return self.joined([&*it.left, &*it.right]);
            }
            Expr::Let(it) => {
                let origin = self.origin(&it.expr);
                self.bind(&it.pat, origin);
            }
            Expr::Match(it) => {
                let origin = self.origin(&it.expr);
                for arm in &it.arms {
                    self.bind(&arm.pat, origin.clone());
                    self.visit_expr(&arm.body);
                }
            }
            Expr::ForLoop(it) => {
                let (origin, outer) = (self.origin(&it.expr), self.iterated.len());
                self.iterated.extend(origin.clone().map(|it| it.place));
                self.bind(&it.pat, origin);
                self.visit_block(&it.body);
                self.iterated.truncate(outer);
            }
            _ => visit::visit_expr(self, expr),
        }
        None
    }

    /// The origin of a text that is made of `parts`. Each is taken to be added to the first, since the result is
    /// mostly kept there.
    fn joined<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>) -> Option<Origin> {
        let origins = Vec::from_iter(parts.into_iter().filter_map(|it| self.origin(it)));
        let (first, others) = origins.split_first()?;
        others.iter().for_each(|it| self.note(Some(it.clone()), Some(first.clone()), true));
        Some(first.clone())
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall) -> Option<Origin> {
        let (name, receiver) = (call.method.to_string(), self.origin(&call.receiver));
        let arguments = Vec::from_iter(call.args.iter().map(|it| self.origin(it)));
        let (name, last) = (name.as_str(), arguments.last().cloned().flatten());
        let is_moved = matches!(call.args.last(), Some(Expr::Reference(it)) if it.mutability.is_some() && matches!(*it.expr, Expr::Field(_)));
        if name == "extend_from_within" {
            self.note(receiver.clone(), receiver.clone(), true);
        } else if APPENDING.contains(&name) && !is_moved {
            self.note(last, receiver.clone(), true);
        } else if STORING.contains(&name) {
            let is_each = last.as_ref().is_some_and(|it| self.iterated.contains(&it.place));
            self.note(last, receiver.clone(), is_each && name.starts_with("push"));
        }
        let callee = self.bodies.find_method(self.function, call);
        let result = callee.filter(|_| self.depth < DEEPEST_CALL).and_then(|callee| {
            let own = [("self".to_owned(), receiver.clone())];
            let given = callee.params.iter().cloned().zip(arguments.clone()).chain(own);
            let variables = given.filter_map(|(name, origin)| Some((name, origin?))).collect();
            let (bodies, iterated, depth) = (self.bodies, self.iterated.clone(), self.depth + 1);
            Reader { bodies, function: callee, variables, iterated, depth, flows: self.flows }
                .read()
        });
        // On a field, the name may as well be that of a method of `std`.
        let mut origin = match receiver? {
            own if own.place.is_empty() => return result,
            _ if NOT_COPYING.contains(&name) => return None,
            field => field,
        };
        origin.is_multiplied |= matches!((name, arguments.len()), ("repeat", 1) | ("replace", 2))
            && !matches!(call.args.last(), Some(Expr::Lit(_)));
        Some(origin)
    }
}

impl Visit<'_> for Reader<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.origin(expr);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let origin = local.init.as_ref().and_then(|it| self.origin(&it.expr));
        self.bind(&local.pat, origin);
    }
}

#[cfg(test)]
mod tests {
    use super::Growth::{self, Doubles, Multiplies};
    use crate::testing::Library;

    fn growth(body: &str) -> Option<Growth> {
        let library = Library::of(&format!(
            "pub struct Log; impl Log {{ fn type_in(&mut self, text: &str) {{}} }}
            pub struct Subject {{ text: String, clipboard: String, out: String, rows: Vec<String> }}
            impl Subject {{
                pub fn call(&mut self, at: usize, given: &str) {{ {body} }}
                pub fn copy(&mut self) {{ self.clipboard = self.selection().to_owned(); }}
                fn selection(&self) -> &str {{ &self.text[1..] }}
                fn header(&self) -> String {{ String::new() }}
                fn type_in(&mut self, text: &str) {{ self.text.insert_str(0, text) }}
            }}"
        ));
        let methods = ["call", "copy"].map(|it| library.method(it));
        library.index.self_copies(methods.iter()).get("call").copied()
    }

    #[test]
    fn a_copy_that_is_added_to_its_own_source_grows_the_data() {
        for body in [
            "self.text.push_str(&self.clipboard)",
            "self.text += &self.clipboard;",
            "self.text = self.text.clone() + &self.clipboard",
            "self.text = format!(\"{}{}\", self.text, self.clipboard)",
            "let text = self.clipboard.clone(); self.type_in(&text);",
            "if let Some(row) = self.rows.get(at).cloned() { self.rows[0].push_str(&row) }",
            "for row in self.rows.clone() { self.rows.push(row) }",
            "self.rows.extend_from_within(..at)",
        ] {
            assert_eq!(growth(body), Some(Doubles), "{body}");
        }
        for body in ["self.out = self.out.repeat(at)", "self.out = self.out.replace(' ', given);"] {
            assert_eq!(growth(body), Some(Multiplies), "{body}");
        }
    }

    #[test]
    fn a_method_may_pass_the_work_on_to_its_namesake() {
        let library = Library::of(
            "pub struct Subject(Buffer); impl Subject { pub fn double(&mut self) { self.0.double() } }
            struct Buffer(String); impl Buffer { fn double(&mut self) { self.0.push_str(&self.0.clone()) } }",
        );
        assert_eq!(library.index.self_copies([library.method("double")].iter())["double"], Doubles);
    }

    #[test]
    fn data_that_is_given_or_moved_or_never_flows_back_does_not() {
        for body in [
            "self.text.push_str(given)",
            "self.out.push_str(&self.text)",
            "self.text = format!(\"{}{given}\", self.text)",
            "self.text.push_str(&self.header())",
            "self.text.extend(self.clipboard.drain(..))",
            "self.text.push_str(&std::mem::take(&mut self.clipboard))",
            "self.rows.push(self.rows[at].clone())",
            "self.out = self.out.replace('a', \"b\");",
        ] {
            assert_eq!(growth(body), None, "{body}");
        }
    }
}
