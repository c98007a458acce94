//! Turns the checks that a function starts with into conditions that a driver can test before it calls.

use super::{Planner, Target};
use crate::api::{Check, Found, Method, Receiver, Space, Ty};
use crate::source::is_self;
use quote::ToTokens;
use syn::{BinOp, Expr};

impl Planner<'_> {
    /// The checks on the arguments of `method` that the driver can state, as templates. If there is one
    /// that it can't state, the second result is a comment that quotes it.
    pub(super) fn preconditions(
        &mut self,
        method: &Method,
        target: &Target,
    ) -> (Vec<String>, Option<String>) {
        let receiver = target.part().map(|it| self.plan.part(it).clone());
        let members = receiver.as_ref().map(|part| self.members(part.ty.without_refs()));
        let all = members.iter().flat_map(|it| it.iter()).filter(|it| it.of_trait.is_none());
        let getters = Vec::from_iter(
            all.map(|it| &it.method).filter(|it| it.receiver == Receiver::Shared && !it.is_async),
        );
        let (mut stated, mut unstated) = (Vec::new(), None);
        for check in self.index.checks(method) {
            let receiver = receiver.as_ref().map_or("", |it| &it.name);
            let writer =
                Condition { planner: self, method, check: &check, receiver, getters: &getters };
            // A check on the state alone may be an invariant, whose failure is a fault.
            let is_on_argument = match check.is_leading {
                true => writer.mentions_argument(check.condition.to_token_stream()),
                false => writer.bounds_argument(&check.condition),
            };
            if !is_on_argument {
                continue;
            }
            match writer.write(&check.condition).filter(|_| check.is_leading) {
                Some(condition) => stated.push(condition),
                None => {
                    let text = check
                        .condition
                        .to_token_stream()
                        .to_string()
                        .replace(" . ", ".")
                        .replace(" ()", "()");
                    unstated.get_or_insert(format!("It asserts that `{text}`."));
                }
            }
        }
        (stated, unstated)
    }
}

/// Writes one check in the driver's terms.
struct Condition<'c> {
    planner: &'c Planner<'c>,
    method: &'c Method,
    check: &'c Check,
    /// What the driver calls `self`.
    receiver: &'c str,
    getters: &'c [&'c Method],
}

impl Condition<'_> {
    fn argument(&self, name: &syn::Ident) -> Option<usize> {
        self.method.inputs.iter().position(|it| *name == it.0)
    }

    /// Whether it compares an argument itself with something, as `index <= len` does.
    fn bounds_argument(&self, condition: &Expr) -> bool {
        let is_argument = |side: &Expr| matches!(side, Expr::Path(it) if it.path.get_ident().is_some_and(|it| self.argument(it).is_some()));
        match condition {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => {
                self.bounds_argument(expr)
            }
            Expr::Binary(it) if matches!(it.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.bounds_argument(&it.left) || self.bounds_argument(&it.right)
            }
            Expr::Binary(it) => is_argument(&it.left) || is_argument(&it.right),
            _ => false,
        }
    }

    fn mentions_argument(&self, tokens: proc_macro2::TokenStream) -> bool {
        let mut is_member = false;
        tokens.into_iter().any(|token| {
            let was_member = std::mem::replace(&mut is_member, token.to_string() == ".");
            match token {
                proc_macro2::TokenTree::Ident(name) => {
                    !was_member && self.argument(&name).is_some()
                }
                proc_macro2::TokenTree::Group(group) => self.mentions_argument(group.stream()),
                _ => false,
            }
        })
    }

    /// `None` if it speaks of something that the driver can't see.
    fn write(&self, expr: &Expr) -> Option<String> {
        let getter = |name: String| {
            self.getters
                .iter()
                .any(|it| it.name == name)
                .then(|| format!("{}.{name}", self.receiver))
        };
        let text = |tokens: &dyn ToTokens| tokens.to_token_stream().to_string();
        Some(match expr {
            Expr::Lit(it) => Some(text(it)).filter(|it| !it.contains(['$', '@']))?,
            Expr::Paren(it) => format!("({})", self.write(&it.expr)?),
            Expr::Unary(it) => format!("{}{}", text(&it.op), self.write(&it.expr)?),
            Expr::Reference(it) if it.mutability.is_none() => format!("&{}", self.write(&it.expr)?),
            Expr::Cast(it) if text(&it.ty).starts_with(['u', 'i', 'f']) => {
                format!("{} as {}", self.write(&it.expr)?, text(&it.ty))
            }
            Expr::Range(it) => format!(
                "{}{}{}",
                self.write(it.start.as_ref()?)?,
                text(&it.limits),
                self.write(it.end.as_ref()?)?
            ),
            // Arithmetic on arguments could overflow in the driver, before the call is made.
            Expr::Binary(it)
                if matches!(it.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_))
                    && self.mentions_argument(it.to_token_stream()) =>
            {
                return None;
            }
            Expr::Binary(it) => {
                format!("{} {} {}", self.write(&it.left)?, text(&it.op), self.write(&it.right)?)
            }
            // A private field often has a getter of its name.
            Expr::Field(it) if is_self(&it.base) => format!("{}()", getter(text(&it.member))?),
            Expr::Field(it) => format!("{}.{}", self.write(&it.base)?, text(&it.member)),
            Expr::MethodCall(it) => {
                let arguments =
                    it.args.iter().map(|it| self.write(it)).collect::<Option<Vec<_>>>()?.join(", ");
                match is_self(&it.receiver) {
                    true => format!("{}({arguments})", getter(it.method.to_string())?),
                    false => format!("{}.{}({arguments})", self.write(&it.receiver)?, it.method),
                }
            }
            Expr::Path(it) => self.path(expr, &it.path)?,
            _ => return None,
        })
    }

    /// An argument, or a constant.
    fn path(&self, expr: &Expr, path: &syn::Path) -> Option<String> {
        if let Some(nth) = path.get_ident().and_then(|name| self.argument(name)) {
            return Some(format!("${nth}"));
        }
        let Planner { index, paths, .. } = self.planner;
        if let Some(literal) = index.constant_value(self.check.module, expr) {
            return self.write(&syn::parse_quote!(#literal));
        }
        let segments = Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string()));
        match index.resolve(self.check.module, &segments, Space::Values)? {
            Found::Def(def) => Some(format!("@[{}]", paths.of_def(def)?)),
            // Such as `std::u16::MAX`, or `u16::MAX`.
            Found::Foreign(full) => match &full[..] {
                [.., ty, name] if Ty::foreign(ty, []).is_integer() || ty.starts_with('f') => {
                    Some(format!("{ty}::{name}"))
                }
                _ => None,
            },
            Found::Module(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn a_leading_check_on_an_argument_is_a_precondition() {
        driver(
            "const MOST: usize = 9;
            pub struct Subject { len: usize, hidden: usize }
            impl Subject {
                pub fn new(size: usize) -> Self { assert!(size > 0 && size <= MOST); Self { len: size, hidden: 0 } }
                pub fn len(&self) -> usize { self.len }
                pub fn get(&self, at: usize) { assert!(at < self.len); }
                pub fn peek(&self, at: usize) { assert!(at < self.hidden); }
                pub fn pop(&mut self) { assert!(self.len > 0); }
            }",
        )
        .has(&[
            "require(size > 0 && size <= 9)?;",
            "require(at < subject.len())?;",
            "// It asserts that `at < self.hidden`. Op::Peek(at) => may_panic(",
            "Op::Pop => reply!(subject.pop())",
            "first_valid(|size: usize|",
        ]);
    }
}
