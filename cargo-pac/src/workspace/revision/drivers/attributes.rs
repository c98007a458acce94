//! What an item's attributes say of it.

use super::syntax::ATTRIBUTE;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

fn arguments(meta: &Meta) -> Vec<Meta> {
    let parse = Punctuated::<Meta, Token![,]>::parse_terminated;
    meta.require_list().and_then(|list| list.parse_args_with(parse)).into_iter().flatten().collect()
}

pub fn needs_test(attribute: &Attribute) -> bool {
    fn implies_test(condition: &Meta) -> bool {
        let is = |name| condition.path().is_ident(name);
        is("test")
            || is("all") && arguments(condition).iter().any(implies_test)
            || is("any") && {
                let choices = arguments(condition);
                !choices.is_empty() && choices.iter().all(implies_test)
            }
    }
    attribute.path().is_ident("cfg") && arguments(&attribute.meta).iter().any(implies_test)
}

/// Not under `cfg_attr`, where the function is also there without it.
pub fn marks_a_test(meta: &Meta) -> bool {
    meta.path().segments.last().is_some_and(|last| last.ident == "test" || last.ident == ATTRIBUTE)
}

pub fn path_attribute(attribute: &Attribute) -> Option<String> {
    let pair = attribute.meta.require_name_value().ok().filter(|it| it.path.is_ident("path"))?;
    match &pair.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
        _ => None,
    }
}
