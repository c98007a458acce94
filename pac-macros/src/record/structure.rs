//! Adds the recorder to a struct, without changing what its derives do.

use super::{Mappings, WRAP_IT, field};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Error, Fields, ItemStruct, Path, Result, Token, parse_quote};

pub fn expand(mut item: ItemStruct, mappings: &Mappings) -> Result<TokenStream> {
    if let Some((method, _)) = mappings.methods.first() {
        return Err(Error::new(method.span(), "map a method on the `impl` block that holds it"));
    }
    let derives = take_debug(&mut item)?;
    let derived = |name: &str| derives.iter().find(|path| is(path, name));
    if let Some(copy) = derived("Copy") {
        let why = format!("a copy is made unseen, so a `Copy` type can't be recorded; {WRAP_IT}");
        return Err(Error::new_spanned(copy, why));
    }
    let debug = derived("Debug").map(|_| debug(&item));
    let skip = derived("Serialize").or(derived("Deserialize")).map(|_| quote!(#[serde(skip)]));
    let Fields::Named(fields) = &mut item.fields else {
        let why =
            format!("only a struct with named fields can be recorded; name them, or {WRAP_IT}");
        return Err(Error::new(item.ident.span(), why));
    };
    let (hidden, field, name) = (&mappings.hidden, field(), &item.ident);
    // First, since the last field may be unsized. Public, so that `..Door::new()` works anywhere.
    fields.named.insert(0, parse_quote!(#[doc(hidden)] #skip pub #field: #hidden::Recorder));
    let (impl_generics, type_generics, where_clause) = item.generics.split_for_impl();
    Ok(quote! {
        #item
        #debug

        #[automatically_derived]
        impl #impl_generics #hidden::Recorded for #name #type_generics #where_clause {
            fn pac_recorder(&self) -> &#hidden::Recorder {
                &self.#field
            }
        }
    })
}

fn is(path: &Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

/// Lists the derives, and removes that of `Debug`, which would print the recorder.
fn take_debug(item: &mut ItemStruct) -> Result<Vec<Path>> {
    let mut all = Vec::new();
    for attribute in item.attrs.iter_mut().filter(|attribute| attribute.path().is_ident("derive")) {
        let paths = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)?;
        let kept = paths.iter().filter(|path| !is(path, "Debug"));
        *attribute = parse_quote!(#[derive(#(#kept),*)]);
        all.extend(paths);
    }
    Ok(all)
}

/// What `#[derive(Debug)]` writes for the struct as its author gave it.
fn debug(item: &ItemStruct) -> TokenStream {
    let mut generics = item.generics.clone();
    let parameters: Vec<_> = item.generics.type_params().map(|param| &param.ident).collect();
    let mut associated = super::syntax::associated_types(&item.fields, &parameters);
    associated.extend(parameters.iter().map(|parameter| parse_quote!(#parameter)));
    for bounded in associated {
        generics.make_where_clause().predicates.push(parse_quote!(#bounded: ::core::fmt::Debug));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let entries = item.fields.iter().filter_map(|field| {
        let conditions = field.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let ident = field.ident.as_ref()?;
        let label = ident.unraw().to_string();
        Some(quote!(#(#conditions)* fields.field(#label, &&self.#ident);))
    });
    let (name, label) = (&item.ident, item.ident.unraw().to_string());
    quote! {
        #[automatically_derived]
        impl #impl_generics ::core::fmt::Debug for #name #type_generics #where_clause {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let fields = &mut formatter.debug_struct(#label);
                #(#entries)*
                fields.finish()
            }
        }
    }
}
