//! One field of an action, and the expressions that list, describe and build its values.

use super::settings;
use crate::tokens::is_punct;
use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, Result, Type};

/// The code that lists, draws and builds the values of one field of an action.
pub struct Field {
    /// A constant `bool`. `None` if its values are given.
    pub is_drawn: Option<TokenStream>,
    /// A vector of its values. `None` if it is always drawn.
    pub listed: Option<TokenStream>,
    pub shape: TokenStream,
    /// The function that builds a value from a datum, and the argument that it takes before the datum, if any.
    builder: (TokenStream, Option<TokenStream>),
    /// It says `drawn`, so its datum is a list that holds its value.
    is_wrapped: bool,
}

impl Field {
    pub fn new(field: &syn::Field, owner: &Ident, krate: &TokenStream) -> Result<Self> {
        let keys = ["values", "range", "len", "with", "examples", "drawn"];
        let [values, range, len, with, examples, drawn] =
            settings(&field.attrs, keys, "on a field")?;
        let own =
            Self::with_settings(&field.ty, owner, krate, [values, range, len, with, examples])?;
        Ok(match drawn {
            None => own,
            Some(_) => {
                let inner = &own.shape;
                let shape = quote!(#krate::__private::fields::drawn(#inner));
                Self { is_drawn: Some(quote!(true)), listed: None, shape, is_wrapped: true, ..own }
            }
        })
    }

    fn with_settings(
        ty: &Type,
        owner: &Ident,
        krate: &TokenStream,
        [values, range, len, with, examples]: [Option<Expr>; 5],
    ) -> Result<Self> {
        let hidden = quote!(#krate::__private::fields);
        let drawing = range.as_ref().or(len.as_ref()).or(with.as_ref()).or(examples.as_ref());
        if let Some(values) = values {
            if let Some(other) = drawing {
                return Err(Error::new_spanned(
                    other,
                    "a field with `values` is not drawn, so it takes no other setting",
                ));
            }
            let listed = listed(&values, ty, owner, &hidden)?;
            let shape = quote!(#hidden::Values::of(&#listed).shape());
            let builder = (quote!(#hidden::nth), Some(listed.clone()));
            return Ok(Self {
                is_drawn: None,
                listed: Some(listed),
                shape,
                builder,
                is_wrapped: false,
            });
        }
        if with.is_none() && mentions(quote!(#ty), owner) {
            return Err(Error::new_spanned(
                ty,
                "a type that holds itself has no end of values; list some with `#[action(values = [..])]`, or build them with `#[action(with = |depth: u8| ..)]`",
            ));
        }
        let action = quote!(<#ty as #krate::Action>);
        let (mut shape, builder) = match &with {
            Some(make) => (
                quote!(#hidden::field_with::<_, #ty>(#make)),
                (quote!(#hidden::build_with::<_, #ty>), Some(quote!(#make))),
            ),
            None => (
                quote!(#hidden::Field::<#ty>::new(#action::shape())),
                (quote!(#action::build), None),
            ),
        };
        for (key, ends) in [("range", &range), ("len", &len), ("examples", &examples)] {
            let Some(ends) = ends else { continue };
            let (method, place) = (Ident::new(key, ends.span()), place(key, ends, owner));
            shape = quote_spanned!(ends.span()=> #shape.#method(#ends, #place));
        }
        Ok(Self {
            is_drawn: Some(if drawing.is_some() {
                quote!(true)
            } else {
                quote!(#action::IS_DRAWN)
            }),
            listed: drawing.is_none().then(|| quote!(#action::all())),
            shape: quote!(#shape.0),
            builder,
            is_wrapped: false,
        })
    }

    pub fn build(&self, datum: TokenStream) -> TokenStream {
        let (function, first) = (&self.builder.0, self.builder.1.iter());
        let inner = self.is_wrapped.then(|| quote!(.parts()[0]));
        quote!(#function(#(#first,)* #datum #inner))
    }
}

fn place(key: &str, value: &Expr, owner: &Ident) -> String {
    format!("`{key} = {}` in `{owner}`", quote!(#value))
}

fn listed(values: &Expr, ty: &Type, owner: &Ident, hidden: &TokenStream) -> Result<TokenStream> {
    match values {
        Expr::Array(array) if array.elems.is_empty() => {
            Err(Error::new_spanned(array, "with no values, this action would never be tried"))
        }
        // As a slice of the field's type, each element is coerced to it.
        Expr::Array(array) => Ok(quote!(::core::convert::identity::<&[#ty]>(&#array).to_vec())),
        _ => {
            let place = place("values", values, owner);
            Ok(quote!(#hidden::values::<#ty>(#values, #place)))
        }
    }
}

/// Whether the type names `owner` itself, and not another module's type of that name.
fn mentions(ty: TokenStream, owner: &Ident) -> bool {
    let mut after_colon = false;
    ty.into_iter().any(|token| {
        let is_colon = is_punct(&token, ':');
        match (std::mem::replace(&mut after_colon, is_colon), token) {
            (false, TokenTree::Ident(ident)) => ident == *owner || ident == "Self",
            (_, TokenTree::Group(group)) => mentions(group.stream(), owner),
            _ => false,
        }
    })
}
