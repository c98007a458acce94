//! Makes each method with a receiver report its call and its outcome.

use super::mappings::{self, Mapping, Mappings};
use super::syntax;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{
    Error, FnArg, ImplItem, ImplItemFn, ItemImpl, Pat, ReceiverKind, Result, ReturnType, Signature,
    Type, parse_quote,
};

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Shared,
    Unique,
    Owned,
}

pub fn expand(mut block: ItemImpl, mappings: &Mappings) -> Result<TokenStream> {
    let name = match &*block.self_ty {
        Type::Path(ty) => ty.path.segments.last().map(|last| last.ident.clone()),
        _ => None,
    };
    let name = name.ok_or_else(|| {
        Error::new_spanned(&block.self_ty, "`#[record]` goes on an `impl` for the struct itself")
    })?;
    syntax::fill_literals(&mut block, &name, &mappings.hidden);
    let is_drop = (block.trait_.as_ref())
        .is_some_and(|(path, _)| path.segments.last().is_some_and(|last| last.ident == "Drop"));
    let mut seen = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item
            && let Some(access) = access(&method.sig)
        {
            seen.push(method.sig.ident.unraw());
            let mapping = mappings.of(&method.sig.ident).or(is_drop.then_some(&Mapping::Ignore));
            wrap(method, access, mapping, mappings)?;
        }
    }
    match mappings.methods.iter().find(|(method, _)| !seen.contains(&method.unraw())) {
        Some((method, _)) => Err(Error::new(
            method.span(),
            format!("this block has no method `{method}` that takes `self`"),
        )),
        None => Ok(block.into_token_stream()),
    }
}

fn access(signature: &Signature) -> Option<Access> {
    let borrowed = |is_mutable| if is_mutable { Access::Unique } else { Access::Shared };
    Some(match &signature.receiver()?.kind {
        ReceiverKind::Reference(_, _, mutability) => borrowed(mutability.is_some()),
        ReceiverKind::Typed(_, ty) => match &**ty {
            Type::Reference(reference) => borrowed(reference.mutability.is_some()),
            _ => Access::Owned,
        },
        _ => Access::Owned,
    })
}

/// `None` for a parameter that is a pattern.
fn parameters(signature: &Signature) -> Vec<Option<Ident>> {
    let name = |input: &FnArg| match input {
        FnArg::Receiver(_) => None,
        FnArg::Typed(typed) => Some(match &*typed.pat {
            Pat::Ident(name) if typed.attrs.iter().all(|it| !it.path().is_ident("cfg")) => {
                Some(name.ident.clone())
            }
            _ => None,
        }),
    };
    signature.inputs.iter().filter_map(name).collect()
}

fn wrap(
    method: &mut ImplItemFn,
    access: Access,
    mapping: Option<&Mapping>,
    Mappings { hidden, always_ok, .. }: &Mappings,
) -> Result<()> {
    let ImplItemFn { sig, block, .. } = method;
    let parameters = parameters(sig);
    let (meaning, matters) = match mapping {
        Some(Mapping::Ignore) => (quote!(Ignored), false),
        Some(Mapping::Action(template)) => {
            let template = mappings::numbered(template, &parameters)?;
            (quote!(Action(::core::convert::Into::into(#template))), true)
        }
        None if access == Access::Shared => (quote!(Reads), false),
        None | Some(Mapping::Namesake) => (quote!(Mutates), true),
    };
    // A `const fn` can't report. One that matters gives up being `const`, or it would go unseen.
    if sig.constness.is_some() && !matters {
        return Ok(());
    }
    sig.constness = None;

    let [call, result] =
        ["__pac_call", "__pac_result"].map(|it| Ident::new(it, Span::mixed_site()));
    let this = sig.receiver().map(|receiver| receiver.self_token);
    let returned = match &sig.output {
        ReturnType::Type(_, ty) => (**ty).clone(),
        ReturnType::Default => parse_quote!(()),
    };
    let (may_borrow, never_returns) = {
        let text = returned.to_token_stream().to_string();
        (text.contains(['&', '\'']) || text.contains("impl "), text == "!")
    };
    let returned = syntax::nameable(returned);
    let statements = &block.stmts;
    let run = match sig.asyncness {
        // The `return` that is never taken gives the block its type, for `?` and for coercions.
        Some(_) => quote!(#call.run_async(async {
            if let ::core::option::Option::Some(#result) = ::core::option::Option::None::<#returned> {
                return #result;
            }
            #(#statements)*
        }).await),
        None => quote!(#call.run::<#returned>(|| { #(#statements)* })),
    };
    let arguments = parameters.iter().map(|parameter| match parameter {
        Some(name) => quote!(#hidden::Probe(&#name).pac_text()),
        None => quote!(::core::option::Option::None),
    });
    let recorder =
        quote_spanned!(sig.ident.span()=> <Self as #hidden::Recorded>::pac_recorder(&#this));
    let hand_on = match access {
        Access::Unique if !syntax::replaces_self(block) => None,
        Access::Unique if !may_borrow => Some(quote!(#call.hand_to::<Self>(&*#this);)),
        Access::Shared => None,
        _ => Some(quote!(#hidden::Probe(&#result).pac_inherit(&#call);)),
    };
    let name = sig.ident.unraw().to_string();
    let judged = if always_ok.contains(&sig.ident.unraw()) { quote!(()) } else { quote!(#result) };
    let finish = (!never_returns).then(|| {
        quote! {
            #hand_on
            #call.finish(#hidden::Probe(&#judged).pac_outcome());
        }
    });
    *block = parse_quote!({
        use #hidden::probes::*;
        let #call = #hidden::Call::begin::<Self>(
            #recorder, #name, #hidden::Meaning::#meaning, || #hidden::vec![#(#arguments),*],
        );
        let #result = #run;
        #finish
        #result
    });
    Ok(())
}
