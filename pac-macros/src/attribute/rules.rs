//! `rules = [..]`. A pattern stays the user's own tokens, and goes to `matches!`.

use super::expand::{Context, local};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Ident, Result, Token};

const FORMS: &str = "write `never(X, after = A, until = B)`, `only(X, after = A, until = B)` or `possible(X)`; `until` is optional, and so is the `after` of `never`";

/// One rule as it is written, such as `never(X, after = A)`.
struct Rule {
    kind: &'static str,
    action: TokenStream,
    after: Option<TokenStream>,
    until: Option<TokenStream>,
}

/// The tokens between the brackets, which are no expression.
pub fn bracketed(input: ParseStream) -> Result<Expr> {
    match input.parse::<Group>() {
        Ok(group) if group.delimiter() == Delimiter::Bracket => Ok(Expr::Verbatim(group.stream())),
        _ => Err(input.error("write `rules = [never(..), only(..), possible(..)]`")),
    }
}

fn pattern(input: ParseStream) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    if tokens.is_empty() {
        return Err(input.error("expected a pattern, such as `Op::Send(_)`"));
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(tokens)
}

impl Parse for Rule {
    fn parse(input: ParseStream) -> Result<Self> {
        let name: Ident = input.parse().map_err(|error| Error::new(error.span(), FORMS))?;
        let inside;
        syn::parenthesized!(inside in input);
        let (action, mut after, mut until) = (pattern(&inside)?, None, None);
        while !inside.is_empty() {
            let key: Ident = inside.parse().map_err(|error| Error::new(error.span(), FORMS))?;
            let slot = match key.to_string().as_str() {
                "after" => &mut after,
                "until" => &mut until,
                _ => return Err(Error::new(key.span(), FORMS)),
            };
            inside.parse::<Token![=]>()?;
            if slot.replace(pattern(&inside)?).is_some() {
                return Err(Error::new(key.span(), format!("`{key}` is given twice")));
            }
        }
        let kind = match (name.to_string().as_str(), &after, &until) {
            ("never", ..) => "Never",
            ("only", Some(_), _) => "Only",
            ("possible", None, None) => "Possible",
            _ => return Err(Error::new(name.span(), FORMS)),
        };
        for pattern in [Some(&action), after.as_ref(), until.as_ref()].into_iter().flatten() {
            refuse_binding(pattern)?;
        }
        Ok(Self { kind, action, after, until })
    }
}

/// A lone name that is not in scope would match every action, and say nothing.
fn refuse_binding(pattern: &TokenStream) -> Result<()> {
    let names = Punctuated::<syn::Path, Token![|]>::parse_terminated.parse2(pattern.clone());
    match names
        .iter()
        .flatten()
        .find_map(syn::Path::get_ident)
        .filter(|it| !it.to_string().starts_with(char::is_uppercase))
    {
        Some(name) => Err(Error::new(
            name.span(),
            format!("`{name}` would match any action; write a path, such as `Op::Close`, or `_`"),
        )),
        None => Ok(()),
    }
}

impl Context<'_> {
    pub fn rules(&self, mut adequacy: TokenStream, rules: &Expr) -> Result<TokenStream> {
        let (hidden, action, input) = (&self.hidden, self.form.action(), local("input"));
        let matching = |pattern: &TokenStream| {
            // `Ship` for `Op::Ship` is a binding, which this lint alone would point out.
            quote!((::core::stringify!(#pattern), |#input: #action| {
                #[deny(non_snake_case)]
                let fits = ::core::matches!(#input, #pattern);
                fits
            }))
        };
        let optional = |pattern: &Option<TokenStream>| match pattern.as_ref().map(matching) {
            Some(matching) => quote!(::core::option::Option::Some(#matching)),
            None => quote!(::core::option::Option::None),
        };
        for rule in Punctuated::<Rule, Token![,]>::parse_terminated.parse2(quote!(#rules))? {
            let (actions, kind) = (self.actions(), format_ident!("{}", rule.kind));
            let (own, after, until) =
                (matching(&rule.action), optional(&rule.after), optional(&rule.until));
            adequacy = quote!(#hidden::rule::<#action>(#adequacy, #actions, #hidden::RuleKind::#kind, #own, #after, #until));
        }
        Ok(adequacy)
    }
}
