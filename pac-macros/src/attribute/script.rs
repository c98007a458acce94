//! Outputs and values in the script form. `Run::report` asks for no `Debug`, so each call in the
//! driver's body has its argument made a `Reply` where its type is known.

use crate::tokens::{is_punct, regrouped};
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

/// Wraps the argument of every `run.report(..)`, and counts them in `found`.
pub fn wrap_reports(
    body: TokenStream,
    run: &Ident,
    wrap: &dyn Fn(TokenStream) -> TokenStream,
    found: &mut usize,
) -> TokenStream {
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in body {
        let TokenTree::Group(group) = token else {
            tokens.push(token);
            continue;
        };
        let mut inner = wrap_reports(group.stream(), run, wrap, found);
        if let [.., TokenTree::Ident(receiver), dot, TokenTree::Ident(method)] = &tokens[..]
            && (receiver == run && is_punct(dot, '.') && method == "report")
            && group.delimiter() == Delimiter::Parenthesis
        {
            let mut argument: Vec<TokenTree> = inner.into_iter().collect();
            argument.pop_if(|last| is_punct(last, ','));
            inner = wrap(argument.into_iter().collect());
            *found += 1;
        }
        tokens.push(regrouped(&group, inner));
    }
    tokens.into_iter().collect()
}

/// The names that stand bare between a closure's bars. Their types may be unknown where they are reported.
pub fn untyped_parameters(body: TokenStream) -> Vec<Ident> {
    let (mut found, mut open): (_, Option<Vec<Ident>>) = (Vec::new(), None);
    for token in body {
        match token {
            TokenTree::Punct(bar) if bar.as_char() == '|' => {
                found.extend(open.replace(Vec::new()).into_iter().flatten())
            }
            TokenTree::Punct(comma) if comma.as_char() == ',' => {}
            TokenTree::Ident(name) => open.iter_mut().for_each(|names| names.push(name.clone())),
            TokenTree::Group(group) => {
                found.extend(untyped_parameters(group.stream()));
                open = None;
            }
            _ => open = None,
        }
    }
    found
}
