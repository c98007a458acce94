//! Turns what a driver returns into a `Reply`, with its output and its value.

use super::expand::Context;
use super::script;
use super::signature::DriverForm;
use crate::tokens::{local_at, word};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Error, ItemFn, Pat, Result};

impl Context<'_> {
    /// The expression that makes a `Reply` of `result`. It does so at once, so that the result may borrow
    /// from the system. A type that won't do is reported at `span`.
    pub fn reply(&self, span: Span, result: TokenStream) -> TokenStream {
        let observer = self.options.value("observe");
        let way = observer.and_then(word);
        let span = observer.map_or(span, Spanned::span);
        let [returned, adapted, value, output] =
            ["returned", "result", "value", "output"].map(|name| local_at(name, span));
        let krate = &self.krate;
        let probe = quote!(#krate::__private::values::Probe::of(&#returned));
        let payload = match self.options.has_values() && way.as_deref() != Some("debug") {
            true => quote!(#probe.payload()),
            false => quote!(::core::option::Option::None),
        };
        let call = |function| self.hidden_at(span, function);
        let (convert, observed) = match (way.as_deref(), observer) {
            (Some("variant"), _) => (call("observe_variant"), None),
            (Some("debug"), _) => (call("observe_debug"), None),
            (_, observer) => (call("reply"), observer),
        };
        let observe = call("observe_with");
        let (find_output, add_output) = observed
            .map(|observer| {
                (
                    quote!(let #output = #observe(&#returned, #observer);),
                    quote!(.with_output(#output)),
                )
            })
            .unzip();
        quote!(match #result {
            #returned => {
                let #value = #payload;
                #find_output
                let #adapted = #probe.adapter().adapt(#returned);
                #convert(#adapted) #add_output.or_value(#value)
            }
        })
    }

    /// In the script form, makes a `Reply` of the argument of each `run.report(..)`.
    pub fn wrap_reports(&self, function: &mut ItemFn) -> Result<()> {
        let DriverForm::Script { run, .. } = self.form else { return Ok(()) };
        let mut found = 0;
        if let Pat::Ident(run) = &**run {
            let untyped = script::untyped_parameters(function.block.to_token_stream());
            let wrap = |result: TokenStream| {
                if self.options.get("observe").is_none()
                    && untyped.iter().any(|name| *name == result.to_string())
                {
                    return result;
                }
                self.reply(result.span(), quote!(::core::convert::identity(#result)))
            };
            *function.block = syn::parse2(script::wrap_reports(
                function.block.to_token_stream(),
                &run.ident,
                &wrap,
                &mut found,
            ))?;
        }
        match self.options.get("observe").filter(|_| found == 0) {
            Some(setting) => Err(Error::new(
                setting.key.span(),
                "`observe` applies to the `run.report(..)` calls in this function, and there is none; in a helper, report a `Reply` with an output",
            )),
            None => Ok(()),
        }
    }
}
