//! Tells a driver's form from its parameters, and refuses what does not fit it.

use super::options::Options;
use syn::{
    Attribute, Error, FnArg, GenericArgument, ItemFn, Pat, PathArguments, Result, ReturnType,
    Safety, Type,
};

pub enum Form {
    Step { system: Box<Type>, action: Type },
    Sequence { action: Type },
    Script { run: Box<Pat>, action: Type },
}

impl Form {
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

/// `#[test]`, `#[tokio::test]` and the like.
pub fn is_test(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident == "test")
}

/// `#[ignore]` and `#[should_panic]`, which move to the generated test.
pub fn is_for_the_test(attribute: &Attribute) -> bool {
    attribute.path().is_ident("ignore") || attribute.path().is_ident("should_panic")
}

pub fn validate(function: &ItemFn, options: &Options) -> Result<Form> {
    let signature = &function.sig;
    if let Some(test) = function.attrs.iter().find(|a| is_test(a) && !a.path().is_ident("test")) {
        return Err(Error::new_spanned(
            test,
            "remove this: `#[pac_adequate]` makes the test, and `runtime = ..` chooses its executor",
        ));
    }
    if let Some(generic) = signature
        .generics
        .params
        .iter()
        .find(|param| !matches!(param, syn::GenericParam::Lifetime(_)))
    {
        return Err(Error::new_spanned(
            generic,
            "a driver can't be generic; write one for each type, calling a generic helper",
        ));
    }
    if let Safety::Unsafe(token) = &signature.safety {
        return Err(Error::new_spanned(
            token,
            "a driver can't be `unsafe`, because any sequence may be tried",
        ));
    }
    let form = form(function)?;
    let refuse = |key: &str, applies: bool, why: &str| match options.get(key) {
        Some(setting) if !applies => Err(Error::new(setting.key.span(), format!("`{key}` {why}"))),
        _ => Ok(()),
    };
    refuse(
        "init",
        matches!(form, Form::Step { .. }),
        "is for the step form; this driver builds its own system",
    )?;
    refuse(
        "refusal",
        !matches!(form, Form::Sequence { .. }),
        "is for the step and script forms; this driver sees the whole sequence",
    )?;
    refuse("runtime", signature.asyncness.is_some(), "is for an `async fn`")?;
    if let (Form::Script { .. }, ReturnType::Type(_, returned)) = (&form, &signature.output)
        && !matches!(bare(returned), Type::Tuple(tuple) if tuple.elems.is_empty())
    {
        return Err(Error::new_spanned(
            returned,
            "a script returns nothing; pass each result to `run.report(..)`",
        ));
    }
    Ok(form)
}

fn form(function: &ItemFn) -> Result<Form> {
    let mut parameters = Vec::new();
    for input in &function.sig.inputs {
        match input {
            FnArg::Typed(parameter) => parameters.push(parameter),
            FnArg::Receiver(receiver) => {
                return Err(Error::new_spanned(
                    receiver,
                    "a driver is a free function, not a method",
                ));
            }
        }
    }
    match parameters[..] {
        [system, action] => match (bare(&system.ty), bare(&action.ty)) {
            (Type::Reference(reference), action) if reference.mutability.is_some() => {
                Ok(Form::Step { system: reference.elem.clone(), action: action.clone() })
            }
            _ => Err(Error::new_spanned(&system.ty, "the step form takes its system as `&mut S`")),
        },
        [only] => {
            let form = match bare(&only.ty) {
                Type::Reference(reference) => match (bare(&reference.elem), reference.mutability) {
                    (Type::Slice(slice), None) => {
                        Some(Form::Sequence { action: (*slice.elem).clone() })
                    }
                    (run, Some(_)) => run_argument(run)
                        .map(|action| Form::Script { run: only.pat.clone(), action }),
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
