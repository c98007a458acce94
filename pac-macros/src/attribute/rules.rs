//! `rules = [..]`. A pattern stays the user's own tokens, and goes to a `match`.

use super::expand::Context;
use crate::tokens::{given_twice, local, optional};
use proc_macro2::{TokenStream, TokenTree};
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
    same: Option<Ident>,
}

/// The tokens up to the next comma.
pub fn pattern(input: ParseStream) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    if tokens.is_empty() {
        return Err(input.error("expected a pattern, such as `Op::Send(_)`"));
    }
    input.parse::<Option<Token![,]>>()?;
    refuse_binding(&tokens).map(|()| tokens)
}

impl Parse for Rule {
    fn parse(input: ParseStream) -> Result<Self> {
        let name: Ident = input.parse().map_err(|error| Error::new(error.span(), FORMS))?;
        let inside;
        syn::parenthesized!(inside in input);
        let (action, mut after, mut until, mut same) =
            (pattern(&inside)?, None, None, None::<Ident>);
        while !inside.is_empty() {
            let key: Ident = inside.parse().map_err(|error| Error::new(error.span(), FORMS))?;
            if key == "same" && same.is_none() {
                inside.parse::<Token![=]>()?;
                same = Some(inside.parse()?);
                inside.parse::<Option<Token![,]>>()?;
                continue;
            }
            let slot = match key.to_string().as_str() {
                "after" => &mut after,
                "until" => &mut until,
                _ => return Err(Error::new(key.span(), FORMS)),
            };
            inside.parse::<Token![=]>()?;
            if slot.replace(pattern(&inside)?).is_some() {
                return Err(given_twice(&key));
            }
        }
        let kind = match (name.to_string().as_str(), &after, &until) {
            ("never", ..) => "Never",
            ("only", Some(_), _) => "Only",
            ("possible", None, None) => "Possible",
            _ => return Err(Error::new(name.span(), FORMS)),
        };
        if same.is_some() {
            [Some(&action), after.as_ref(), until.as_ref()]
                .into_iter()
                .flatten()
                .try_for_each(refuse_overlap)?;
        }
        match same.as_ref().filter(|name| kind == "Possible" || !binds(&action, name)) {
            Some(name) => Err(Error::new(
                name.span(),
                format!(
                    "`same` is for a `never` or an `only` whose action names the entity, as in `Op::Ship({name})`"
                ),
            )),
            None => Ok(Self { kind, action, after, until, same }),
        }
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

/// A `match` takes the first alternative that fits, so a second one for the same variant would name no entity.
fn refuse_overlap(pattern: &TokenStream) -> Result<()> {
    let Ok(syn::Pat::Or(all)) = syn::Pat::parse_multi_with_leading_vert.parse2(pattern.clone())
    else {
        return Ok(());
    };
    let mut variants = Vec::new();
    for case in &all.cases {
        let (syn::Pat::TupleStruct(syn::PatTupleStruct { path, .. })
        | syn::Pat::Struct(syn::PatStruct { path, .. })) = case
        else {
            continue;
        };
        let variant = quote!(#path).to_string();
        if variants.contains(&variant) {
            return Err(Error::new_spanned(
                case,
                "with `same`, a pattern can name each variant only once; write a rule of its own for this one",
            ));
        }
        variants.push(variant);
    }
    Ok(())
}

/// Whether `name` stands in `pattern`.
fn binds(pattern: &TokenStream, name: &Ident) -> bool {
    pattern.clone().into_iter().any(|token| match token {
        TokenTree::Ident(it) => it == *name,
        TokenTree::Group(group) => binds(&group.stream(), name),
        _ => false,
    })
}

impl Context<'_> {
    /// The runtime's `Matching` for `pattern`. It gives the entity that `same` names, if the pattern has that.
    pub fn matching(&self, pattern: &TokenStream, same: Option<&Ident>) -> TokenStream {
        let (action, input) = (self.form.action(), local("input"));
        let entity = match same.filter(|name| binds(pattern, name)) {
            Some(name) => quote!(::std::format!("{:?}", #name)),
            None => quote!(::std::string::String::new()),
        };
        // `Ship` for `Op::Ship` is a binding, which this lint alone would point out.
        quote!((::core::stringify!(#pattern), |#input: #action| {
            #[deny(non_snake_case)]
            let entity = match #input {
                #pattern => ::core::option::Option::Some(#entity),
                _ => ::core::option::Option::None,
            };
            entity
        }))
    }

    pub fn optional_matching(
        &self,
        pattern: &Option<TokenStream>,
        same: Option<&Ident>,
    ) -> TokenStream {
        optional(pattern.as_ref().map(|it| self.matching(it, same)))
    }

    pub fn rules(&self, mut adequacy: TokenStream, rules: &Expr) -> Result<TokenStream> {
        let (hidden, action) = (&self.hidden, self.form.action());
        for rule in Punctuated::<Rule, Token![,]>::parse_terminated.parse2(quote!(#rules))? {
            let (actions, kind, same) =
                (self.actions(), format_ident!("{}", rule.kind), rule.same.as_ref());
            let [after, until] =
                [&rule.after, &rule.until].map(|it| self.optional_matching(it, same));
            let (own, same) = (
                self.matching(&rule.action, same),
                optional(same.map(|it| quote!(::core::stringify!(#it)))),
            );
            adequacy = quote!(#hidden::rule::<#action>(#adequacy, #actions, #hidden::RuleKind::#kind, #own, #after, #until, #same));
        }
        Ok(adequacy)
    }
}
