//! `#[record]`: a struct gains a recorder, and the methods of an `impl` block report to it.

mod instrument;
mod mappings;
mod methods;
mod structure;
mod syntax;
mod wrapper;

use mappings::Mappings;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use structure::FieldAdder;
use syn::{Error, Item, Result};

const WRAP_IT: &str = "hold the value in a struct with named fields, and record that wrapper";

/// The field that a recorded struct gains.
fn field() -> Ident {
    Ident::new("_pac_recorder", Span::call_site())
}

pub fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    or_error(record(options, item.clone()), &item)
}

pub fn instrument(options: TokenStream, item: TokenStream) -> TokenStream {
    or_error(instrument::expand(options, item.clone()), &item)
}

fn or_error(expanded: Result<TokenStream>, item: &TokenStream) -> TokenStream {
    expanded.unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(#error #item)
    })
}

fn record(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mappings: Mappings = syn::parse2(options)?;
    let adder = FieldAdder { hidden: &mappings.hidden, subject: None };
    match (syn::parse2(item)?, mappings.methods.first()) {
        (Item::Impl(block), _) => methods::expand(block, &mappings),
        (Item::Struct(_) | Item::Macro(_), Some((method, _))) => {
            Err(Error::new(method.span(), "map a method on the `impl` block that holds it"))
        }
        (Item::Struct(structure), None) => adder.alone(structure),
        (Item::Macro(call), None) => adder.within(call, None),
        (Item::Enum(item), _) => Err(Error::new_spanned(
            item.enum_token,
            format!("an enum has no room for a recorder; {WRAP_IT}"),
        )),
        _ => Err(Error::new(
            Span::call_site(),
            "`#[record]` goes on a struct and on its `impl` blocks",
        )),
    }
}
