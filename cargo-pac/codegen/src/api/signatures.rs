//! Wraps each function's body in a call of a macro before a file is parsed, so that a body is parsed
//! only if it is needed. Bodies take most of the parsing, and hold most of the syntax that only old
//! editions allow.

use crate::source::is_mark;
use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::{format_ident, quote};

/// The name of that macro.
pub const BODY: &str = "__pac_body";

/// For each token, whether it is outside all angle brackets.
fn outside_angles(tokens: &[TokenTree]) -> Vec<bool> {
    let mut depth = 0usize;
    let each = |(nth, token): (usize, &TokenTree)| {
        let is_arrow = nth > 0 && is_mark(&tokens[nth - 1], '-');
        depth = (depth + usize::from(is_mark(token, '<')))
            .saturating_sub(usize::from(is_mark(token, '>') && !is_arrow));
        depth == 0
    };
    tokens.iter().enumerate().map(each).collect()
}

pub fn with_bodies_wrapped(tokens: TokenStream) -> TokenStream {
    let mut tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut signature = None;
    for nth in 0..tokens.len() {
        match &tokens[nth..] {
            [TokenTree::Ident(word), TokenTree::Ident(_), ..] if word == "fn" => {
                signature = Some(nth)
            }
            [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
                let inner = if signature.take().is_some() {
                    let name = format_ident!("{BODY}");
                    quote!(#name! #group)
                } else {
                    with_bodies_wrapped(group.stream())
                };
                tokens[nth] = refilled(group, inner);
            }
            [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Parenthesis => {
                let before = signature.map_or(&[][..], |start| &tokens[start..=nth]);
                let groups = before
                    .iter()
                    .zip(outside_angles(before))
                    .filter(|(it, is_outside)| *is_outside && matches!(it, TokenTree::Group(_)));
                if outside_angles(before).last() == Some(&true) && groups.count() == 1 {
                    tokens[nth] = refilled(group, named(group.stream()));
                }
            }
            [token, ..] if is_mark(token, ';') => signature = None,
            _ => {}
        }
    }
    tokens.into_iter().collect()
}

fn refilled(group: &Group, tokens: TokenStream) -> TokenTree {
    let mut refilled = Group::new(group.delimiter(), tokens);
    refilled.set_span(group.span());
    refilled.into()
}

/// In the 2015 edition, a trait's method may give only the types of its parameters.
fn named(parameters: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = parameters.into_iter().collect();
    let placed: Vec<(TokenTree, bool)> =
        tokens.iter().cloned().zip(outside_angles(&tokens)).collect();
    let each = |parameter: &[(TokenTree, bool)]| {
        let tokens = || parameter.iter().map(|(token, _)| token);
        let is_joint =
            |it: &&TokenTree| matches!(it, TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
        let colons =
            Vec::from_iter(tokens().zip(tokens().skip(1)).filter(|(it, _)| is_mark(it, ':')));
        let in_paths =
            colons.iter().filter(|(it, next)| is_joint(it) && is_mark(next, ':')).count();
        let is_named = colons.len() > 2 * in_paths
            || tokens().any(|it| it.to_string() == "self" || is_mark(it, '.'));
        let (name, tokens) = ((!is_named).then(|| quote!(_:)), tokens());
        quote!(#name #(#tokens)*)
    };
    placed
        .split_inclusive(|(token, is_outside)| *is_outside && is_mark(token, ','))
        .flat_map(each)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_signatures_parse_and_new_ones_are_kept() {
        let cut =
            |text: &str| with_bodies_wrapped(text.parse().unwrap()).to_string().replace(' ', "");
        assert_eq!(
            cut(
                "trait T { fn f<F: Fn(u8) -> u8>(&self, a::B<u8, u8>, x: &::C, F) -> (u8, u8) { let async = 1; } }"
            ),
            "traitT{fnf<F:Fn(u8)->u8>(&self,_:a::B<u8,u8>,x:&::C,_:F)->(u8,u8){__pac_body!{letasync=1;}}}"
        );
        assert_eq!(
            cut("struct S(u8); type F = fn(u8); const C: S = { S(1) };"),
            "structS(u8);typeF=fn(u8);constC:S={S(1)};"
        );
    }
}
