//! The options of `#[record]`: which action each method stands for.

use crate::runtime_path;
use crate::tokens::{bare, given_twice, string_literal, word};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, LitStr, Result, Token};

/// Which action a recorded method stands for.
pub enum Mapping {
    Ignore,
    /// The action that has the method's name.
    Namesake,
    Action(LitStr),
}

/// The mapping of each method, as `#[record(..)]` gives them.
pub struct Mappings {
    /// The path of the runtime's `record` module.
    pub hidden: TokenStream,
    pub methods: Vec<(Ident, Mapping)>,
    /// Methods whose result says nothing of success, as with a map's `insert`.
    pub always_ok: Vec<Ident>,
}

impl Mappings {
    pub fn of(&self, method: &Ident) -> Option<&Mapping> {
        let found = self.methods.iter().find(|(name, _)| name.unraw() == method.unraw());
        found.map(|(_, mapping)| mapping)
    }
}

impl Parse for Mappings {
    fn parse(input: ParseStream) -> Result<Self> {
        let pair = |input: ParseStream| {
            let key = input.call(Ident::parse_any)?;
            input.parse::<Token![=]>()?;
            Ok((key, input.parse::<Expr>()?))
        };
        let (mut krate, mut methods) = (None, Vec::<(Ident, Mapping)>::new());
        let mut always_ok = Vec::new();
        for (key, value) in input.parse_terminated(pair, Token![,])? {
            if methods.iter().any(|(name, _)| *name == key) {
                return Err(given_twice(&key));
            }
            if key == "crate" {
                krate = Some(value);
                continue;
            }
            let (mapping, is_always_ok) = mapping(&value).ok_or_else(|| {
                let advice = "write an action's name in quotes, `ok`, `ok(\"Action\")` or `ignore`";
                Error::new_spanned(&value, advice)
            })?;
            always_ok.extend(is_always_ok.then(|| key.unraw()));
            methods.push((key, mapping));
        }
        let krate = runtime_path(krate.as_ref())?;
        Ok(Self { hidden: quote!(#krate::__private::record), methods, always_ok })
    }
}

/// The mapping that `value` gives, and whether the call is always ok.
fn mapping(value: &Expr) -> Option<(Mapping, bool)> {
    let action = |value: &Expr| string_literal(value).cloned().map(Mapping::Action);
    let is = |value: &Expr, name: &str| word(value).is_some_and(|word| word == name);
    match bare(value) {
        _ if is(value, "ignore") => Some((Mapping::Ignore, false)),
        _ if is(value, "ok") => Some((Mapping::Namesake, true)),
        Expr::Call(call) if is(&call.func, "ok") && call.args.len() == 1 => {
            Some((action(&call.args[0])?, true))
        }
        _ => Some((action(value)?, false)),
    }
}

/// The text with each `{parameter}` as `{position}`. Other braces are the action's own.
pub fn numbered(template: &LitStr, parameters: &[Option<Ident>]) -> Result<String> {
    let text = template.value();
    let mut pieces = text.split('{');
    let mut numbered = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let placeholder = (piece.split_once('}'))
            .map(|(name, rest)| (name.trim_end_matches(":?"), rest))
            .filter(|(name, _)| !name.is_empty() && !name.contains(char::is_whitespace));
        let Some((name, rest)) = placeholder else {
            numbered += &format!("{{{piece}");
            continue;
        };
        let is_it = |ident: &Option<Ident>| ident.as_ref().is_some_and(|it| it.unraw() == name);
        let position = parameters.iter().position(is_it).ok_or_else(|| {
            Error::new(template.span(), format!("the method has no parameter `{name}`"))
        })?;
        numbered += &format!("{{{position}}}{rest}");
    }
    Ok(numbered)
}
