//! `#[pac_adequate]`: parse the options, validate them against the signature, expand.

mod expand;
mod laws;
mod libraries;
mod options;
mod reference;
mod reply;
mod rules;
mod script;
mod signature;

use crate::tokens::is_punct;
use crate::{default_runtime, runtime_path};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Ident, ItemFn};

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let function: ItemFn = match syn::parse2(item.clone()) {
        Ok(function) => function,
        Err(error) => {
            let error = syn::Error::new(error.span(), "`#[pac_adequate]` goes on a function")
                .into_compile_error();
            return quote!(#error #item);
        }
    };
    let expanded = syn::parse2(options.clone()).and_then(|options| {
        let form = signature::validate(&function, &options)?;
        expand::test(function.clone(), &form, &options)
    });
    // The function stays, and so does a builder for `driver!`, so that one mistake gives one error.
    expanded.unwrap_or_else(|error| {
        let mut function = function;
        function.attrs.retain(|attribute| {
            !signature::is_for_the_test(attribute) && !signature::is_test(attribute) && !signature::is_ours(attribute)
        });
        let error = error.into_compile_error();
        let (builder, visibility) = (builder_name(&function.sig.ident, Span::call_site()), &function.vis);
        let krate = runtime_named_in(options);
        quote!(#error #function #visibility fn #builder() -> #krate::Adequacy { ::core::unreachable!() })
    })
}

/// The runtime's path, from options that may be wrong in other ways.
fn runtime_named_in(options: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = options.into_iter().collect();
    let given = tokens
        .split(|token| is_punct(token, ','))
        .filter_map(|setting| syn::parse2(setting.iter().cloned().collect()).ok())
        .find(|setting: &options::Setting| setting.key == "crate");
    runtime_path(given.as_ref().map(|setting| &setting.value)).unwrap_or_else(|_| default_runtime())
}

/// The name of the generated function that builds a driver's `Adequacy`.
fn builder_name(driver: &Ident, span: Span) -> Ident {
    format_ident!("__pac_driver_{}", driver.unraw(), span = span)
}

pub fn builder_call(mut path: syn::Path) -> TokenStream {
    if let Some(last) = path.segments.last_mut() {
        last.ident = builder_name(&last.ident, last.ident.span());
    }
    quote!(#path())
}
