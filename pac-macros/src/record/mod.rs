//! `#[record]`: a struct gains a recorder, and the methods of an `impl` block report to it.

mod mappings;
mod methods;
mod structure;
mod syntax;

use mappings::Mappings;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Error, Item};

const WRAP_IT: &str = "hold the value in a struct with named fields, and record that wrapper";

/// The field that a recorded struct gains.
fn field() -> Ident {
    Ident::new("_pac_recorder", Span::call_site())
}

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let expanded =
        syn::parse2(options).and_then(|mappings: Mappings| match syn::parse2(item.clone())? {
            Item::Struct(structure) => structure::expand(structure, &mappings),
            Item::Impl(block) => methods::expand(block, &mappings),
            Item::Enum(item) => Err(Error::new_spanned(
                item.enum_token,
                format!("an enum has no room for a recorder; {WRAP_IT}"),
            )),
            _ => Err(Error::new(
                Span::call_site(),
                "`#[record]` goes on a struct and on its `impl` blocks",
            )),
        });
    expanded.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}
