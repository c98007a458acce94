//! Tells a driver's form from its parameters, and refuses what does not fit it.

use super::options::Options;
use crate::tokens::{ends_in, is_punct, regrouped};
use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{
    Attribute, Error, FnArg, GenericArgument, Generics, ItemFn, Pat, PatType, PathArguments,
    Result, ReturnType, Safety, Type,
};

/// Which of the three forms a driver has, with the types in its parameters.
pub enum DriverForm {
    /// `names` is the pattern of its first parameter.
    Step {
        names: Box<Pat>,
        system: Box<Type>,
        action: Type,
    },
    Sequence {
        action: Type,
    },
    Script {
        run: Box<Pat>,
        action: Type,
    },
}

impl DriverForm {
    pub fn action(&self) -> &Type {
        match self {
            Self::Step { action, .. } | Self::Sequence { action } | Self::Script { action, .. } => {
                action
            }
        }
    }
}

const FORMS: &str =
    "a driver takes `(system: &mut S, action: A)`, `(actions: &[A])` or `(run: &mut Run<A>)`";

const NOT_GENERIC: &str =
    "a driver can't be generic; write one for each type, calling a generic helper";

/// `#[test]`, `#[tokio::test]` and the like.
pub fn is_test(attribute: &Attribute) -> bool {
    ends_in(attribute.path(), "test")
}

/// A second `#[pac_adequate]`.
pub fn is_ours(attribute: &Attribute) -> bool {
    ends_in(attribute.path(), "pac_adequate")
}

/// `#[ignore]` and `#[should_panic]`, which move to the generated test.
pub fn is_for_the_test(attribute: &Attribute) -> bool {
    attribute.path().is_ident("ignore") || attribute.path().is_ident("should_panic")
}

pub fn validate(function: &ItemFn, options: &Options) -> Result<DriverForm> {
    let signature = &function.sig;
    if let Some(test) = function.attrs.iter().find(|a| is_test(a) && !a.path().is_ident("test")) {
        return Err(Error::new_spanned(
            test,
            "remove this: `#[pac_adequate]` makes the test, and `runtime = ..` chooses its executor",
        ));
    }
    if let Some(second) = function.attrs.iter().find(|attribute| is_ours(attribute)) {
        return Err(Error::new_spanned(
            second,
            "a driver makes one test; for other options, write a second driver that calls this one",
        ));
    }
    if let Some(generic) = signature
        .generics
        .params
        .iter()
        .find(|param| !matches!(param, syn::GenericParam::Lifetime(_)))
    {
        return Err(Error::new_spanned(generic, NOT_GENERIC));
    }
    if let Safety::Unsafe(token) = &signature.safety {
        return Err(Error::new_spanned(
            token,
            "a driver can't be `unsafe`, because any sequence may be tried",
        ));
    }
    let form = form(function)?;
    let is_step = matches!(form, DriverForm::Step { .. });
    let answers_steps = !matches!(form, DriverForm::Sequence { .. });
    for (key, applies, why) in [
        ("init", is_step, "is for the step form; this driver builds its own system"),
        (
            "refusal",
            answers_steps,
            "is for the step and script forms; this driver sees the whole sequence",
        ),
        (
            "view",
            is_step,
            "is for the step form; a script calls `run.view(..)` before its first step and after each",
        ),
        ("invariant", is_step, "is for the step form; this driver can assert what it likes"),
        (
            "laws",
            answers_steps,
            "are for the step and script forms; this driver answers no single step",
        ),
        ("runtime", signature.asyncness.is_some(), "is for an `async fn`"),
    ] {
        if let Some(setting) = options.get(key).filter(|_| !applies) {
            return Err(Error::new(setting.key.span(), format!("`{key}` {why}")));
        }
    }
    if let (DriverForm::Script { .. }, ReturnType::Type(_, returned)) = (&form, &signature.output)
        && !matches!(bare(returned), Type::Tuple(tuple) if tuple.elems.is_empty())
    {
        return Err(Error::new_spanned(
            returned,
            "a script returns nothing; pass each result to `run.report(..)`",
        ));
    }
    Ok(form)
}

fn form(function: &ItemFn) -> Result<DriverForm> {
    let mut parameters = Vec::new();
    for input in &function.sig.inputs {
        match input {
            FnArg::Typed(parameter) => {
                let ty = outside(parameter.ty.to_token_stream(), &function.sig.generics)?;
                parameters.push(PatType { ty: syn::parse2(ty)?, ..parameter.clone() });
            }
            FnArg::Receiver(receiver) => {
                return Err(Error::new_spanned(
                    receiver,
                    "a driver is a free function, not a method",
                ));
            }
        }
    }
    match &parameters[..] {
        [system, action] => match (bare(&system.ty), bare(&action.ty)) {
            (Type::Reference(reference), action) if reference.mutability.is_some() => {
                Ok(DriverForm::Step {
                    names: system.pat.clone(),
                    system: reference.elem.clone(),
                    action: action.clone(),
                })
            }
            _ => Err(Error::new_spanned(&system.ty, "the step form takes its system as `&mut S`")),
        },
        [only] => {
            let form = match bare(&only.ty) {
                Type::Reference(reference) => match (bare(&reference.elem), reference.mutability) {
                    (Type::Slice(slice), None) => {
                        Some(DriverForm::Sequence { action: (*slice.elem).clone() })
                    }
                    (run, Some(_)) => run_argument(run)
                        .map(|action| DriverForm::Script { run: only.pat.clone(), action }),
                    _ => None,
                },
                _ => None,
            };
            form.ok_or_else(|| Error::new_spanned(&only.ty, FORMS))
        }
        [] => Err(Error::new(function.sig.paren_token.span.join(), FORMS)),
        [_, _, extra, ..] => Err(Error::new_spanned(extra, FORMS)),
    }
}

/// A parameter's type as it is written outside the driver, where its lifetimes have no names.
fn outside(ty: TokenStream, generics: &Generics) -> Result<TokenStream> {
    let is_declared =
        |name: &Ident| generics.lifetimes().any(|param| param.lifetime.ident == *name);
    let mut is_lifetime = false;
    let rewrite = |token: TokenTree| -> Result<TokenTree> {
        let is_tick = is_punct(&token, '\'');
        Ok(match (std::mem::replace(&mut is_lifetime, is_tick), token) {
            (true, TokenTree::Ident(name)) if is_declared(&name) => {
                Ident::new("_", name.span()).into()
            }
            (_, TokenTree::Ident(word)) if word == "impl" => {
                return Err(Error::new(word.span(), NOT_GENERIC));
            }
            (_, TokenTree::Group(group)) => regrouped(&group, outside(group.stream(), generics)?),
            (_, token) => token,
        })
    };
    ty.into_iter().map(rewrite).collect()
}

/// The `A` of `Run<A>`.
fn run_argument(run: &Type) -> Option<Type> {
    let Type::Path(path) = run else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == "Run")?;
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
    match arguments.args.first()? {
        GenericArgument::Type(action) => Some(action.clone()),
        _ => None,
    }
}

fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}
