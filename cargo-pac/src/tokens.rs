//! Finds names in Rust tokens, inside macro calls too.

use proc_macro2::TokenTree;
use quote::ToTokens;
use std::collections::BTreeSet;

/// Every identifier in `code`, keywords included.
pub fn identifiers(code: impl ToTokens) -> BTreeSet<String> {
    let of_token = |token| match token {
        TokenTree::Ident(word) => BTreeSet::from([word.to_string()]),
        TokenTree::Group(group) => identifiers(group.stream()),
        _ => BTreeSet::new(),
    };
    code.into_token_stream().into_iter().flat_map(of_token).collect()
}

/// Whether `code` names this helper of a driver, and not just a method or a field of the same name.
pub fn names_helper(code: impl ToTokens, name: &str) -> bool {
    let tokens = Vec::from_iter(code.into_token_stream());
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Ident(word) => word == name && !is_member(&tokens[..at]),
        TokenTree::Group(group) => names_helper(group.stream(), name),
        _ => false,
    })
}

/// Whether the name that follows these tokens belongs to a value, a type or a module. The runtime's
/// module of helpers, `drive`, does not count.
pub fn is_member(before: &[TokenTree]) -> bool {
    let is =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    match before {
        [.., owner, first, second] if is(first, ':') && is(second, ':') => {
            !matches!(owner, TokenTree::Ident(module) if module == "drive")
        }
        [.., first, second] => is(second, '.') && !is(first, '.'),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use quote::quote;

    #[test]
    fn a_users_method_is_no_helper_whatever_its_name() {
        let helpers = [quote!(bump), quote!(|(a, b)| (a, bump(b))), quote!(map(drive::bump))];
        assert!(helpers.iter().all(|code| names_helper(code, "bump")));
        let others = [quote!(it.bump()), quote!(Counter::bump), quote!(bumper), quote!(f("bump"))];
        assert!(!others.iter().any(|code| names_helper(code, "bump")));
    }
}
