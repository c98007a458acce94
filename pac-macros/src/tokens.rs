//! Small tools for reading and writing tokens, which all the macros share.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Error, Expr, ExprLit, Ident, Lit, LitStr, Path};

/// The expression without the invisible group that `macro_rules!` puts around it.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare(&group.expr),
        _ => expr,
    }
}

pub fn string_literal(expr: &Expr) -> Option<&LitStr> {
    match bare(expr) {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text),
        _ => None,
    }
}

/// A lone identifier, quoted or not.
pub fn word(expr: &Expr) -> Option<String> {
    match bare(expr) {
        Expr::Path(path) => path.path.get_ident().map(Ident::to_string),
        _ => string_literal(expr).map(LitStr::value),
    }
}

pub fn ends_in(path: &Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

pub fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

pub fn given_twice(key: &Ident) -> Error {
    Error::new(key.span(), format!("`{key}` is given twice"))
}

/// A name that can't clash with the user's, though a driver may well be called `run`.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__pac_{name}"), Span::mixed_site())
}

/// A [`local`] name whose errors point at `span`.
pub fn local_at(name: &str, span: Span) -> Ident {
    Ident::new(&format!("__pac_{name}"), Span::mixed_site().located_at(span))
}

/// The expression `Some(value)` or `None`.
pub fn optional(value: Option<TokenStream>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// A group with the delimiter and the span of `group`, around other `contents`.
pub fn regrouped(group: &Group, contents: TokenStream) -> TokenTree {
    let mut rebuilt = Group::new(group.delimiter(), contents);
    rebuilt.set_span(group.span());
    rebuilt.into()
}
