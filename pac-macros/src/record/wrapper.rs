//! The body that makes one function report its call and its outcome.

use super::syntax;
use crate::tokens::{local, optional};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{FnArg, Pat, ReceiverKind, ReturnType, Signature, Type, parse_quote};

/// How a method takes the value that it is called on.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// It has no receiver.
    Building,
    Shared,
    Unique,
    Owned,
    /// Its receiver is not the recorded type, but a reference to it or something that it lent.
    Indirect,
}

pub fn access(signature: &Signature) -> Access {
    let borrowed = |is_mutable| if is_mutable { Access::Unique } else { Access::Shared };
    match signature.receiver().map(|receiver| &receiver.kind) {
        None => Access::Building,
        Some(ReceiverKind::Reference(_, _, mutability)) => borrowed(mutability.is_some()),
        Some(ReceiverKind::Typed(_, ty)) => match &**ty {
            Type::Reference(reference) => borrowed(reference.mutability.is_some()),
            _ => Access::Owned,
        },
        Some(_) => Access::Owned,
    }
}

/// `None` for a parameter that is a pattern.
pub fn parameters(signature: &Signature) -> Vec<Option<Ident>> {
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

/// The code that goes around one method's body, to record its calls.
pub struct Wrapper<'w> {
    /// The path of the recorder's module.
    pub hidden: &'w TokenStream,
    pub subject: TokenStream,
    pub recorder: Option<TokenStream>,
    pub name: String,
    pub meaning: TokenStream,
    pub access: Access,
    pub is_always_ok: bool,
    /// The recorder can read an argument of a standard type that no bound lets it print.
    pub reads_erased: bool,
}

impl Wrapper<'_> {
    pub fn around(&self, signature: &Signature, statements: &TokenStream) -> TokenStream {
        let Self { hidden, subject, name, meaning, access, .. } = self;
        let [call, result] = ["call", "result"].map(local);
        let (some, none) =
            (quote!(::core::option::Option::Some), quote!(::core::option::Option::None));
        let this = signature.receiver().map(|receiver| receiver.self_token);
        let returned = match &signature.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote!(()),
        };
        let text = returned.to_token_stream().to_string();
        let may_borrow = text.contains(['&', '\'']) || text.contains("impl ");
        let returned = syntax::nameable(returned);
        let run = match signature.asyncness {
            // The `return` that is never taken gives the block its type, for `?` and for coercions.
            Some(_) => quote!(#call.run_async(async {
                if let #some(#result) = #none::<#returned> {
                    return #result;
                }
                #statements
            }).await),
            None => quote!(#call.run::<#returned>(|| { #statements })),
        };
        let arguments = parameters(signature).into_iter().map(|parameter| match parameter {
            Some(name) if self.reads_erased => {
                quote!(#hidden::Probe(&#name).pac_text().or_else(|| #hidden::erased(&#name)))
            }
            Some(name) => quote!(#hidden::Probe(&#name).pac_text()),
            None => none.clone(),
        });
        let hand_on = match access {
            Access::Unique if !syntax::replaces_self(statements) => None,
            Access::Unique if !may_borrow => Some(quote!(#call.hand_to::<Self>(&*#this);)),
            Access::Shared if signature.ident != "clone" => None,
            Access::Indirect => None,
            _ => Some(quote!(#hidden::Probe(&#result).pac_inherit(&mut #call);)),
        };
        let is_plain =
            text.chars().all(char::is_alphanumeric) && !["bool", "Self"].contains(&&*text);
        let handle = match access {
            Access::Unique if is_plain => quote!(#hidden::Probe(&#result).pac_text()),
            _ => none.clone(),
        };
        let judged = if self.is_always_ok { quote!(()) } else { quote!(#result) };
        let finish = (text != "!").then(|| {
            quote! {
                #hand_on
                #call.finish(#hidden::Probe(&#judged).pac_outcome(), || #handle);
            }
        });
        let mutability = finish.as_ref().and(hand_on).map(|_| quote!(mut));
        let recorder = optional(self.recorder.clone());
        quote!({
            use #hidden::probes::*;
            let #mutability #call = #hidden::Call::begin(
                #subject, #recorder, #name, #hidden::Meaning::#meaning, || #hidden::vec![#(#arguments),*],
            );
            let #result = #run;
            #finish
            #result
        })
    }
}
