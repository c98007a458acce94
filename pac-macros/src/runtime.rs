//! The path by which generated code reaches `pac-runtime`.

use crate::tokens::bare;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Expr, Result};

pub fn default_runtime() -> TokenStream {
    quote!(::pac_runtime)
}

/// `given` is the value of `crate = ..`.
pub fn runtime_path(given: Option<&Expr>) -> Result<TokenStream> {
    match given.map(bare) {
        None => Ok(default_runtime()),
        Some(Expr::Path(path)) => Ok(quote!(#path)),
        Some(other) => Err(Error::new_spanned(other, "`crate` takes a path, without quotes")),
    }
}
