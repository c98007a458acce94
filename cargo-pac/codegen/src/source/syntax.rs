//! Parses a file so that spans are places in its text, and reads small pieces of syntax.

use proc_macro2::TokenTree;
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Attribute, Expr, FnArg, Item, Lit, Meta, Pat, PatType, Signature, Token};

/// `syn::parse_file` would cut off a byte-order mark or a shebang, and so shift every span.
pub fn parse(text: &str) -> syn::Result<syn::File> {
    let is_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let start = if is_shebang { text.find('\n').unwrap_or(text.len()) } else { 0 };
    syn::parse_str(&(" ".repeat(start) + &text[start..]))
}

pub fn attributes(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(it) => &it.attrs,
        Item::Enum(it) => &it.attrs,
        Item::ExternCrate(it) => &it.attrs,
        Item::Fn(it) => &it.attrs,
        Item::ForeignMod(it) => &it.attrs,
        Item::Impl(it) => &it.attrs,
        Item::Macro(it) => &it.attrs,
        Item::Mod(it) => &it.attrs,
        Item::Struct(it) => &it.attrs,
        Item::Static(it) => &it.attrs,
        Item::Trait(it) => &it.attrs,
        Item::Type(it) => &it.attrs,
        Item::Union(it) => &it.attrs,
        Item::Use(it) => &it.attrs,
        _ => &[],
    }
}

/// What stands in the parentheses of an attribute such as `derive(..)`.
pub fn arguments(meta: &Meta) -> Vec<Meta> {
    let parse = Punctuated::<Meta, Token![,]>::parse_terminated;
    meta.require_list().and_then(|list| list.parse_args_with(parse)).into_iter().flatten().collect()
}

/// The text of an attribute such as `path = "a.rs"`, if it has this key.
pub fn text_of(meta: &Meta, key: &str) -> Option<String> {
    match &meta.require_name_value().ok().filter(|it| it.path.is_ident(key))?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

/// Whether one of `attributes` has this name.
pub fn has_attribute(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|it| it.path().is_ident(name))
}

/// The names in `path`. A leading `::` is an empty first one.
pub fn segments(path: &syn::Path) -> Vec<String> {
    let names = path.segments.iter().map(|segment| segment.ident.to_string());
    path.leading_colon.map(|_| String::new()).into_iter().chain(names).collect()
}

pub fn is_self(expr: &Expr) -> bool {
    matches!(expr, Expr::Path(it) if it.path.is_ident("self"))
}

/// Whether `token` is this punctuation mark.
pub fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// The variables that `pattern` binds.
pub fn bound_names(pattern: &Pat) -> Vec<String> {
    struct Names(Vec<String>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, it: &syn::PatIdent) {
            self.0.push(it.ident.to_string());
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

/// The parameters of a function, without `self`.
pub fn parameters(signature: &Signature) -> impl Iterator<Item = &PatType> {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(it) => Some(it),
        FnArg::Receiver(_) => None,
    })
}

/// The name of `parameter`, which is empty if it is some other pattern.
pub fn parameter_name(parameter: &PatType) -> String {
    if let Pat::Ident(it) = &*parameter.pat { it.ident.to_string() } else { String::new() }
}
