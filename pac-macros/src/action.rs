//! `#[derive(Action)]`: a loop for each field, nested, inside each variant.

use crate::{default_runtime, runtime_path};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, Result};

pub fn expand(item: &DeriveInput) -> TokenStream {
    let krate =
        setting(&item.attrs, "crate", "on a type").and_then(|path| runtime_path(path.as_ref()));
    // The trait is implemented even after a mistake, so that its users add no errors.
    let body = krate
        .clone()
        .and_then(|krate| list(item, &krate))
        .unwrap_or_else(Error::into_compile_error);
    let (krate, name) = (krate.unwrap_or_else(|_| default_runtime()), &item.ident);
    let mut generics = item.generics.clone();
    generics
        .type_params_mut()
        .for_each(|param| param.bounds.push(syn::parse_quote!(#krate::Action)));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics #krate::Action for #name #type_generics #where_clause {
            fn all() -> ::std::vec::Vec<Self> {
                #body
            }
        }
    }
}

/// The body of `Action::all`.
fn list(item: &DeriveInput, krate: &TokenStream) -> Result<TokenStream> {
    let all = Ident::new("__pac_all", Span::mixed_site());
    let name = &item.ident;
    let pushes = match &item.data {
        Data::Struct(data) => vec![push_all(krate, name, quote!(Self), &data.fields, &all)?],
        Data::Enum(data) if data.variants.is_empty() => {
            return Err(Error::new_spanned(name, "there must be at least one action"));
        }
        Data::Enum(data) => {
            let variant = |variant: &syn::Variant| {
                if let Some(misplaced) =
                    variant.attrs.iter().find(|attribute| attribute.path().is_ident("action"))
                {
                    return Err(Error::new_spanned(
                        misplaced,
                        "put this on the field: `Send(#[action(values = [1, 2])] u8)`",
                    ));
                }
                let ident = &variant.ident;
                push_all(krate, name, quote!(Self::#ident), &variant.fields, &all)
            };
            data.variants.iter().map(variant).collect::<Result<_>>()?
        }
        Data::Union(data) => {
            return Err(Error::new_spanned(data.union_token, "`Action` is for enums and structs"));
        }
    };
    Ok(quote! {
        let mut #all = ::std::vec::Vec::new();
        #(#pushes)*
        #all
    })
}

fn push_all(
    krate: &TokenStream,
    owner: &Ident,
    constructor: TokenStream,
    fields: &Fields,
    all: &Ident,
) -> Result<TokenStream> {
    let names: Vec<Ident> = (0..fields.len())
        .map(|place| format_ident!("__pac_{place}", span = Span::mixed_site()))
        .collect();
    let members = fields.members();
    let mut body =
        quote!(#all.push(#constructor { #(#members: ::core::clone::Clone::clone(&#names)),* }););
    for (field, name) in fields.iter().collect::<Vec<_>>().into_iter().zip(&names).rev() {
        let ty = &field.ty;
        let values = match setting(&field.attrs, "values", "on a field")? {
            Some(Expr::Array(array)) if array.elems.is_empty() => {
                return Err(Error::new_spanned(
                    array,
                    "with no values, this action would never be tried",
                ));
            }
            Some(Expr::Array(array)) => {
                // As a slice of the field's type, each element is coerced to it.
                quote!(::core::convert::identity::<&[#ty]>(&#array).to_vec())
            }
            Some(values) => {
                let place = format!("`values = {}` in `{owner}`", quote!(#values));
                quote!(#krate::__private::generated::values::<#ty>(#values, #place))
            }
            None if mentions(quote!(#ty), owner) => {
                return Err(Error::new_spanned(
                    ty,
                    "a type that holds itself has no end of values; list some with `#[action(values = [..])]`",
                ));
            }
            None => quote!(<#ty as #krate::Action>::all()),
        };
        body = quote!(for #name in #values { #body });
    }
    Ok(body)
}

/// Whether the type names `owner` itself, and not another module's type of that name.
fn mentions(ty: TokenStream, owner: &Ident) -> bool {
    let mut after_colon = false;
    ty.into_iter().any(|token| {
        let is_qualified = std::mem::replace(
            &mut after_colon,
            matches!(&token, proc_macro2::TokenTree::Punct(p) if p.as_char() == ':'),
        );
        match token {
            proc_macro2::TokenTree::Ident(ident) => {
                !is_qualified && (ident == *owner || ident == "Self")
            }
            proc_macro2::TokenTree::Group(group) => mentions(group.stream(), owner),
            _ => false,
        }
    })
}

/// The value of `#[action(key = ..)]`, the one setting that is allowed in this `place`.
fn setting(attributes: &[Attribute], key: &str, place: &str) -> Result<Option<Expr>> {
    let mut value = None;
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("action")) {
        attribute.parse_nested_meta(|meta| {
            if !meta.path.is_ident(key) {
                return Err(meta.error(format!("{place}, `#[action(..)]` takes only `{key} = ..`")));
            }
            match value.replace(meta.value()?.parse()?) {
                Some(_) => Err(meta.error(format!("`{key}` is given twice"))),
                None => Ok(()),
            }
        })?;
    }
    Ok(value)
}
