//! Parses a file so that spans are places in its text, and reads attributes.

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Item, Lit, Meta, Token};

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
