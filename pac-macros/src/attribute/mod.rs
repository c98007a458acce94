//! `#[pac_adequate]`: parse the options, validate them against the signature, expand.

mod expand;
mod options;
mod script;
mod signature;

use proc_macro2::TokenStream;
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
    let expanded = syn::parse2(options).and_then(|options| {
        let form = signature::validate(&function, &options)?;
        expand::test(function.clone(), &form, &options)
    });
    // The function stays, so that one mistake gives one error.
    expanded.unwrap_or_else(|error| {
        let mut function = function;
        function.attrs.retain(|attribute| {
            !signature::is_for_the_test(attribute) && !signature::is_test(attribute)
        });
        let error = error.into_compile_error();
        quote!(#error #[allow(dead_code)] #function)
    })
}

/// The name of the generated function that builds a driver's `Adequacy`.
fn builder_name(driver: &Ident) -> Ident {
    format_ident!("__pac_driver_{}", driver.unraw(), span = driver.span())
}

pub fn builder_call(mut path: syn::Path) -> TokenStream {
    if let Some(last) = path.segments.last_mut() {
        last.ident = builder_name(&last.ident);
    }
    quote!(#path())
}
