//! The macros of `pac-runtime`. Depend on that crate, which re-exports them.

#![warn(missing_docs)]

mod action;
mod attribute;
mod record;
mod runtime;
mod tokens;

use proc_macro::TokenStream;
use runtime::{default_runtime, runtime_path};

#[doc = include_str!("attribute/options.md")]
#[proc_macro_attribute]
pub fn pac_adequate(options: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(options.into(), item.into()).into()
}

#[doc = include_str!("record/record.md")]
#[proc_macro_attribute]
pub fn record(options: TokenStream, item: TokenStream) -> TokenStream {
    record::expand(options.into(), item.into()).into()
}

/// For `cargo pac --existing-tests`.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn instrument(options: TokenStream, item: TokenStream) -> TokenStream {
    record::instrument(options.into(), item.into()).into()
}

/// Lists the values of an enum or a struct, and has its numbers, strings and vectors drawn.
///
/// The `Action` trait's page gives the settings of a field. If `pac-runtime` goes by another name,
/// put `#[action(crate = path)]` on the type.
#[proc_macro_derive(Action, attributes(action))]
pub fn derive_action(item: TokenStream) -> TokenStream {
    syn::parse(item)
        .map_or_else(syn::Error::into_compile_error, |item| action::expand(&item))
        .into()
}

/// The `Adequacy` that [`macro@pac_adequate`] built for a function, with all its options.
///
/// `driver!(door).replay(&["Open", "Close"])` runs one sequence, whatever the function's form.
/// Name a driver of another module by its path, `driver!(doors::door)`: a `use` of it is not enough.
#[proc_macro]
pub fn driver(path: TokenStream) -> TokenStream {
    syn::parse(path).map_or_else(syn::Error::into_compile_error, attribute::builder_call).into()
}
