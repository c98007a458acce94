//! Adds the recorder to a struct, without changing what its derives do.

use super::{WRAP_IT, field};
use crate::tokens::ends_in;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Error, Fields, Index, Item, ItemMacro, ItemStruct, Path, Result, Token, parse_quote};

/// Adds the field by which the recorder tells one value of a struct from another.
pub struct FieldAdder<'f> {
    /// The path of the recorder's module.
    pub hidden: &'f TokenStream,
    /// The type's name, under `--existing-tests`. That also mends every literal, and so can take a tuple struct.
    pub subject: Option<&'f str>,
}

impl FieldAdder<'_> {
    pub fn alone(&self, mut item: ItemStruct) -> Result<TokenStream> {
        let impls = self.fit(&mut item, &quote!(#[doc(hidden)]))?;
        Ok(quote!(#item #impls))
    }

    /// For a struct inside a macro such as `pin_project!`, which takes no attribute on a field.
    pub fn within(&self, mut call: ItemMacro, name: Option<&Ident>) -> Result<TokenStream> {
        let mut file: syn::File = syn::parse2(call.mac.tokens.clone())?;
        let structure = file.items.iter_mut().find_map(|item| match item {
            Item::Struct(it) if name.is_none_or(|name| it.ident == *name) => Some(it),
            _ => None,
        });
        let missing = || Error::new_spanned(&call.mac.path, "this macro holds no struct");
        let impls = self.fit(structure.ok_or_else(missing)?, &TokenStream::new())?;
        call.mac.tokens = file.into_token_stream();
        Ok(quote!(#call #impls))
    }

    /// Adds the field, and gives the `impl` blocks that go with it.
    fn fit(&self, item: &mut ItemStruct, attributes: &TokenStream) -> Result<TokenStream> {
        let derives = take_debug(item)?;
        let derived = |name: &str| derives.iter().find(|path| ends_in(path, name));
        if let Some(copy) = derived("Copy") {
            let why =
                format!("a copy is made unseen, so a `Copy` type can't be recorded; {WRAP_IT}");
            return Err(Error::new_spanned(copy, why));
        }
        let debug = derived("Debug").map(|_| debug(item));
        let skip = derived("Serialize").or(derived("Deserialize")).map(|_| quote!(#[serde(skip)]));
        let (hidden, field, name) = (self.hidden, field(), &item.ident);
        let member = match &mut item.fields {
            // First, since the last field may be unsized. Public, so that `..Door::new()` works anywhere.
            Fields::Named(fields) => {
                fields
                    .named
                    .insert(0, parse_quote!(#attributes #skip pub #field: #hidden::Recorder));
                quote!(#field)
            }
            Fields::Unnamed(fields) if self.subject.is_some() => {
                fields.unnamed.push(parse_quote!(#attributes #skip pub #hidden::Recorder));
                Index::from(fields.unnamed.len() - 1).into_token_stream()
            }
            _ => {
                let why = format!(
                    "only a struct with named fields can be recorded; name them, or {WRAP_IT}"
                );
                return Err(Error::new(name.span(), why));
            }
        };
        let subject = self.subject.map(|it| quote!(fn pac_subject() -> &'static str { #it }));
        let (impl_generics, type_generics, where_clause) = item.generics.split_for_impl();
        Ok(quote! {
            #debug

            #[automatically_derived]
            impl #impl_generics #hidden::Recorded for #name #type_generics #where_clause {
                fn pac_recorder(&self) -> &#hidden::Recorder {
                    &self.#member
                }

                #subject
            }
        })
    }
}

/// Lists the derives, and removes that of `Debug`, which would print the recorder.
fn take_debug(item: &mut ItemStruct) -> Result<Vec<Path>> {
    let mut all = Vec::new();
    for attribute in item.attrs.iter_mut().filter(|attribute| attribute.path().is_ident("derive")) {
        let paths = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)?;
        let kept = paths.iter().filter(|path| !ends_in(path, "Debug"));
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
    let entries = item.fields.iter().zip(item.fields.members()).map(|(field, member)| {
        let conditions = field.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let label = field.ident.iter().map(|ident| ident.unraw().to_string());
        quote!(#(#conditions)* fields.field(#(#label,)* &&self.#member);)
    });
    let start = match item.fields {
        Fields::Unnamed(_) => quote!(debug_tuple),
        _ => quote!(debug_struct),
    };
    let (name, label) = (&item.ident, item.ident.unraw().to_string());
    quote! {
        #[automatically_derived]
        impl #impl_generics ::core::fmt::Debug for #name #type_generics #where_clause {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let fields = &mut formatter.#start(#label);
                #(#entries)*
                fields.finish()
            }
        }
    }
}
