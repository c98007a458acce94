//! Makes each method of an `impl` block, and each constructor, report its calls.

use super::mappings::{self, Mapping, Mappings};
use super::syntax;
use super::wrapper::{Access, Wrapper, access, parameters};
use crate::tokens::ends_in;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Error, ImplItem, ImplItemFn, ItemImpl, Result, Signature, Type};

pub fn expand(mut block: ItemImpl, mappings: &Mappings) -> Result<TokenStream> {
    let name = match &*block.self_ty {
        Type::Path(ty) => ty.path.segments.last().map(|last| last.ident.clone()),
        _ => None,
    };
    let name = name.ok_or_else(|| {
        Error::new_spanned(&block.self_ty, "`#[record]` goes on an `impl` for the struct itself")
    })?;
    syntax::fill_literals(&mut block, &name, &mappings.hidden);
    let is_drop = block.trait_.as_ref().is_some_and(|(path, _)| ends_in(path, "Drop"));
    let mut seen = Vec::new();
    for item in &mut block.items {
        let ImplItem::Fn(method) = item else { continue };
        if method.sig.receiver().is_some() {
            seen.push(method.sig.ident.unraw());
            let mapping = mappings.of(&method.sig.ident).or(is_drop.then_some(&Mapping::Ignore));
            wrap(method, mapping, mappings)?;
        } else if gives(&method.sig, &name) {
            wrap(method, None, mappings)?;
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

/// Whether the function returns the recorded type, and so is a constructor.
fn gives(signature: &Signature, name: &Ident) -> bool {
    let mut output = signature.output.to_token_stream().into_iter().map(|it| it.to_string());
    output.any(|word| word == "Self" || *name == word)
}

fn wrap(
    ImplItemFn { sig, block, .. }: &mut ImplItemFn,
    mapping: Option<&Mapping>,
    Mappings { hidden, always_ok, .. }: &Mappings,
) -> Result<()> {
    let access = access(sig);
    let (meaning, matters) = match mapping {
        Some(Mapping::Ignore) => (quote!(Ignored), false),
        Some(Mapping::Action(template)) => {
            let template = mappings::numbered(template, &parameters(sig))?;
            (quote!(Action(::core::convert::Into::into(#template))), true)
        }
        None if access == Access::Building => (quote!(Builds), false),
        None if access == Access::Shared => (quote!(Reads), false),
        None | Some(Mapping::Namesake) => (quote!(Mutates), true),
    };
    // A `const fn` can't report. One that matters gives up being `const`, or it would go unseen.
    if sig.constness.is_some() && !matters {
        return Ok(());
    }
    sig.constness = None;
    let recorder = sig.receiver().map(|receiver| {
        let this = receiver.self_token;
        quote_spanned!(sig.ident.span()=> <Self as #hidden::Recorded>::pac_recorder(&#this))
    });
    let wrapper = Wrapper {
        hidden,
        subject: quote!(#hidden::subject::<Self>()),
        recorder,
        name: sig.ident.unraw().to_string(),
        meaning,
        access,
        is_always_ok: always_ok.contains(&sig.ident.unraw()),
        reads_erased: false,
    };
    let statements = &block.stmts;
    *block = syn::parse2(wrapper.around(sig, &quote!(#(#statements)*)))?;
    Ok(())
}
