//! `reference = ..`: the `Adequacy` of a second driver.

use super::builder_name;
use super::expand::Context;
use super::signature::DriverForm;
use crate::tokens::{bare, local};
use proc_macro2::TokenStream;
use quote::quote;
use syn::Expr;
use syn::spanned::Spanned;

impl Context<'_> {
    /// A path names a function of the driver's own form. Any other expression is an `Adequacy`.
    pub fn reference(&self, value: &Expr) -> TokenStream {
        let Expr::Path(syn::ExprPath { path, .. }) = bare(value) else { return quote!(#value) };
        let Self { hidden, form, .. } = self;
        let (system, input) = (local("system"), local("input"));
        let awaited = |call| quote!(match #call { #input => #hidden::Returned(&#input).waiter().wait(#input) });
        let reply = |call| self.reply(path.span(), awaited(call));
        let plain = match form {
            DriverForm::Step { .. } => {
                let (actions, action) = (self.actions(), form.action());
                let step = reply(quote!(#path(#system, #input)));
                quote!(or_steps::<#action, _>(#actions, |#system, #input| #step))
            }
            DriverForm::Sequence { .. } => {
                let adequacy = self.sequences(&input, reply(quote!(#path(#input))));
                quote!(or(#adequacy))
            }
            DriverForm::Script { .. } => {
                let adequacy = self.script(&input, awaited(quote!(#path(#input))));
                quote!(or(#adequacy))
            }
        };
        let mut module: Vec<&syn::Ident> =
            path.segments.iter().map(|segment| &segment.ident).collect();
        let Some(builder) = module.pop().map(|name| builder_name(name, name.span())) else {
            return quote!(#value);
        };
        // If the reference has `#[pac_adequate]` too, the glob imports its builder, with its `init`, which hides `Plain`.
        let glob = match module.last() {
            None => Some(quote!(
                use self::*;
            )),
            Some(last) if last.to_string().starts_with(char::is_lowercase) => {
                let root = path.leading_colon;
                Some(quote!(use #root #(#module::)* *;))
            }
            Some(_) => None,
        };
        quote!({
            let #builder = || #hidden::Plain;
            let _ = &#builder;
            { #glob #builder() }
        }.#plain)
    }
}
