//! Texts that a crate's source suggests for an argument. Random letters seldom pass for an address or a code.

use super::bodies::{Function, strings_in};
use super::{CrateId, Index, Method};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lit};

const MOST_EXAMPLES: usize = 8;
const LONGEST_EXAMPLE: usize = 40;

impl Index {
    /// The texts that the code of `krate` compares with a variable or a field of this name.
    pub fn texts_compared_with(&self, krate: CrateId, name: &str) -> Vec<String> {
        let mut compared = Compared { name, texts: Vec::new() };
        self.bodies_of(krate).functions.iter().for_each(|it| it.visit(&mut compared));
        few(compared.texts)
    }

    /// Texts that a constructor may accept as its `nth` argument: those that the crate and its docs
    /// pass, and then some that are put together from the literals in its body.
    pub fn texts_accepted_by(&self, constructor: &Method, nth: usize) -> Vec<String> {
        let Some((bodies, function)) = self.body(constructor) else { return Vec::new() };
        let mut passed = Vec::new();
        for caller in &bodies.functions {
            caller.visit(&mut Passed { caller, callee: function, nth, texts: &mut passed });
        }
        let call = format!("{}(\"", function.name);
        let documented =
            constructor.docs.split(&call).skip(1).filter_map(|it| it.split('"').next());
        passed.extend(documented.filter(|_| nth == 0).map(str::to_owned));
        // Two that are sure to fit are enough for a test, and the rest would mostly be refused.
        if passed.len() < 2 {
            passed.extend(guesses(self, function));
        }
        few(passed)
    }
}

fn few(texts: Vec<String>) -> Vec<String> {
    let mut few = Vec::new();
    for text in texts.into_iter().filter(|it| !it.is_empty() && it.len() <= LONGEST_EXAMPLE) {
        few.extend((few.len() < MOST_EXAMPLES && !few.contains(&text)).then_some(text));
    }
    few
}

/// For a body that looks for `'@'` and `'.'`, these include `a@a.a`. For one that wants 3 letters, `AAA`.
fn guesses(index: &Index, function: &Function) -> Vec<String> {
    let mut literals = Literals { index, function, marks: Vec::new(), lengths: Vec::new() };
    function.visit(&mut literals);
    let Literals { marks, lengths, .. } = literals;
    let mut all = Vec::new();
    for filler in ["a", "1"].into_iter().filter(|_| !marks.is_empty()) {
        let parts = String::from_iter(marks.iter().flat_map(|mark| [mark, filler]));
        let is_prefix = marks[0].len() > 1;
        all.push(if is_prefix {
            format!("{}{filler}", marks[0])
        } else {
            format!("{filler}{parts}")
        });
    }
    all.extend(lengths.iter().flat_map(|&len| ["0", "1", "A", "a"].map(|it| it.repeat(len))));
    all.extend(marks.into_iter().filter(|it| it.len() > 1));
    all
}

/// The short texts that a function looks for, and the lengths that it asks for.
struct Literals<'f> {
    index: &'f Index,
    function: &'f Function,
    marks: Vec<String>,
    lengths: Vec<usize>,
}

impl Visit<'_> for Literals<'_> {
    fn visit_expr_binary(&mut self, it: &syn::ExprBinary) {
        let is_length =
            matches!(&*it.left, Expr::MethodCall(it) if it.method == "len" || it.method == "count");
        let literal = match &*it.right {
            Expr::Lit(it) => Some(it.lit.clone()),
            other => self.index.constant_value(self.function.module, other),
        };
        if let Some(Lit::Int(number)) =
            literal.filter(|_| is_length && !matches!(it.op, BinOp::Gt(_) | BinOp::Le(_)))
        {
            self.lengths
                .extend(number.base10_parse().ok().filter(|&it: &usize| it <= LONGEST_EXAMPLE));
        }
        visit::visit_expr_binary(self, it);
    }

    fn visit_lit(&mut self, literal: &Lit) {
        // A text with a space in it is a message.
        let marks = strings_in(literal.to_token_stream())
            .into_iter()
            .filter(|it| !it.is_empty() && !it.contains(char::is_whitespace));
        for mark in marks {
            self.marks.extend((!self.marks.contains(&mark)).then_some(mark));
        }
    }
}

/// Collects the literals that one function passes to another.
struct Passed<'f> {
    caller: &'f Function,
    callee: &'f Function,
    nth: usize,
    texts: &'f mut Vec<String>,
}

impl Visit<'_> for Passed<'_> {
    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let (Expr::Path(path), Some(argument)) = (&*call.func, call.args.iter().nth(self.nth))
            && self.caller.callee(&path.path)
                == (self.callee.owner.clone(), self.callee.name.clone())
        {
            self.texts.extend(strings_in(argument.to_token_stream()).into_iter().take(1));
        }
        visit::visit_expr_call(self, call);
    }
}

/// Collects the literals that a name is compared with.
struct Compared<'n> {
    name: &'n str,
    texts: Vec<String>,
}

impl Compared<'_> {
    fn is_named(&self, expr: &Expr) -> bool {
        match expr {
            Expr::Path(it) => it.path.is_ident(self.name),
            Expr::Field(it) => matches!(&it.member, syn::Member::Named(name) if name == self.name),
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => self.is_named(expr),
            Expr::MethodCall(it) => it.args.is_empty() && self.is_named(&it.receiver),
            _ => false,
        }
    }
}

impl<'e> Visit<'e> for Compared<'_> {
    fn visit_expr(&mut self, expr: &'e Expr) {
        let other = match expr {
            Expr::Binary(it)
                if matches!(it.op, BinOp::Eq(_) | BinOp::Ne(_)) && self.is_named(&it.left) =>
            {
                it.right.to_token_stream()
            }
            Expr::MethodCall(it)
                if it.method.to_string().ends_with("s_with") && self.is_named(&it.receiver) =>
            {
                it.args.to_token_stream()
            }
            Expr::Match(it) if self.is_named(&it.expr) => {
                it.arms.iter().map(|arm| arm.pat.to_token_stream()).collect()
            }
            _ => Default::default(),
        };
        self.texts.extend(strings_in(other));
        visit::visit_expr(self, expr);
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Library;

    fn accepted(body: &str, rest: &str) -> Vec<String> {
        let library = Library::of(&format!(
            "pub struct Subject; impl Subject {{ pub fn parse(text: &str) -> Option<Self> {{ ({body}).then_some(Self) }} }} {rest}"
        ));
        library.index.texts_accepted_by(&library.method("parse"), 0)
    }

    #[test]
    fn a_constructor_gets_the_texts_that_its_callers_pass_or_else_guesses() {
        let callers =
            "fn main() { Subject::parse(\"x-1\"); Subject::parse(\"y-2\"); Other::parse(\"z\"); }";
        assert_eq!(accepted("text.contains('-')", callers), ["x-1", "y-2"]);
        assert_eq!(accepted("text.contains('@') && text.contains('.')", ""), ["a@a.a", "1@1.1"]);
        assert_eq!(accepted("text.starts_with(\"ORD-\")", "")[..2], ["ORD-a", "ORD-1"]);
        assert_eq!(
            accepted("text.len() == LEN", "const LEN: usize = 3;"),
            ["000", "111", "AAA", "aaa"]
        );
    }

    #[test]
    fn a_text_that_a_name_is_compared_with_is_found() {
        let library = Library::of(
            "fn f(card: Card, mode: &str) { card.last4 == \"0002\"; match mode.trim() { \"on\" | \"off\" => {} _ => {} } }",
        );
        assert_eq!(library.index.texts_compared_with(library.krate, "last4"), ["0002"]);
        assert_eq!(library.index.texts_compared_with(library.krate, "mode"), ["on", "off"]);
    }
}
