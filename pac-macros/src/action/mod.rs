//! `#[derive(Action)]`: lists a type's values, and describes them so that they can be drawn.

mod field;

use crate::tokens::local;
use crate::{default_runtime, runtime_path};
use field::Field;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Error, Expr, Fields, Ident, Member, Result};

/// The one setting that takes no value.
const FLAG: &str = "drawn";

pub fn expand(item: &DeriveInput) -> TokenStream {
    let krate = settings(&item.attrs, ["crate"], "on a type")
        .and_then(|[path]| runtime_path(path.as_ref()));
    // The trait is implemented even after a mistake, so that its users add no errors.
    let body = krate.clone().and_then(|krate| body(item, &krate)).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote!(fn all() -> ::std::vec::Vec<Self> { #error })
    });
    let (krate, name) = (krate.unwrap_or_else(|_| default_runtime()), &item.ident);
    let mut generics = item.generics.clone();
    generics
        .type_params_mut()
        .for_each(|param| param.bounds.push(syn::parse_quote!(#krate::Action)));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics #krate::Action for #name #type_generics #where_clause {
            #body
        }
    }
}

/// A variant, or the whole of a struct.
struct Variant {
    name: String,
    constructor: TokenStream,
    members: Vec<Member>,
    fields: Vec<Field>,
}

fn variants(item: &DeriveInput, krate: &TokenStream) -> Result<Vec<Variant>> {
    let variant = |name: &Ident, constructor, fields: &Fields| {
        Ok(Variant {
            name: name.unraw().to_string(),
            constructor,
            members: fields.members().collect(),
            fields: fields
                .iter()
                .map(|field| Field::new(field, &item.ident, krate))
                .collect::<Result<_>>()?,
        })
    };
    match &item.data {
        Data::Struct(data) => Ok(vec![variant(&item.ident, quote!(Self), &data.fields)?]),
        Data::Enum(data) if data.variants.is_empty() => {
            Err(Error::new_spanned(&item.ident, "there must be at least one action"))
        }
        Data::Enum(data) => (data.variants.iter())
            .map(|syn::Variant { attrs, ident, fields, .. }| {
                match attrs.iter().find(|attribute| attribute.path().is_ident("action")) {
                    Some(misplaced) => Err(Error::new_spanned(
                        misplaced,
                        "put this on the field: `Send(#[action(values = [1, 2])] u8)`",
                    )),
                    None => variant(ident, quote!(Self::#ident), fields),
                }
            })
            .collect(),
        Data::Union(data) => {
            Err(Error::new_spanned(data.union_token, "`Action` is for enums and structs"))
        }
    }
}

fn body(item: &DeriveInput, krate: &TokenStream) -> Result<TokenStream> {
    let variants = variants(item, krate)?;
    let [all, datum] = ["all", "datum"].map(local);
    let pushes = variants.iter().map(|variant| variant.push_all(&all));
    let listing = quote! {
        let mut #all = ::std::vec::Vec::new();
        #(#pushes)*
        #all
    };
    let fields = || variants.iter().flat_map(|variant| &variant.fields);
    let conditions: Vec<&TokenStream> =
        fields().filter_map(|field| field.is_drawn.as_ref()).collect();
    if conditions.is_empty() {
        return Ok(quote!(fn all() -> ::std::vec::Vec<Self> { #listing }));
    }
    let (hidden, data) = (quote!(#krate::__private::fields), quote!(#krate::__private::data));
    let is_drawn = quote!(<Self as #krate::Action>::IS_DRAWN);
    let samples = quote!(#hidden::samples());
    let all_body = match fields().all(|field| field.listed.is_some()) {
        true => quote!(if #is_drawn { #samples } else { #listing }),
        false => samples,
    };
    let shapes = variants.iter().map(|variant| variant.shape(&data));
    let builds = variants.iter().map(|variant| variant.build(&datum));
    let places = 0..variants.len();
    Ok(quote! {
        const IS_DRAWN: bool = #(#conditions)||*;

        fn all() -> ::std::vec::Vec<Self> {
            #all_body
        }

        fn shape() -> #data::Shape {
            if #is_drawn { #data::Shape::Choice(::std::vec![#(#shapes),*]) } else { #hidden::listed_shape::<Self>() }
        }

        fn build(#datum: &#data::Datum) -> Self {
            match (#is_drawn, #datum.index()) {
                #((true, #places) => #builds,)*
                _ => #hidden::nth(<Self as #krate::Action>::all(), #datum),
            }
        }
    })
}

impl Variant {
    /// A loop for each field, nested.
    fn push_all(&self, all: &Ident) -> TokenStream {
        let Self { constructor, members, fields, .. } = self;
        let names: Vec<Ident> = (0..fields.len()).map(|place| local(&place.to_string())).collect();
        let push = quote!(#all.push(#constructor { #(#members: ::core::clone::Clone::clone(&#names)),* }););
        fields
            .iter()
            .zip(&names)
            .rev()
            .fold(push, |body, (Field { listed, .. }, name)| quote!(for #name in #listed { #body }))
    }

    fn shape(&self, data: &TokenStream) -> TokenStream {
        let (pieces, shapes) = (self.pieces(), self.fields.iter().map(|field| &field.shape));
        quote!(#data::Variant::new(&[#(#pieces),*], ::std::vec![#(#shapes),*]))
    }

    /// What `#[derive(Debug)]` writes before, between and after the fields.
    fn pieces(&self) -> Vec<String> {
        let before = |(place, member): (usize, &Member)| match (place, member) {
            (0, Member::Named(field)) => format!("{} {{ {}: ", self.name, field.unraw()),
            (_, Member::Named(field)) => format!(", {}: ", field.unraw()),
            (0, Member::Unnamed(_)) => format!("{}(", self.name),
            (_, Member::Unnamed(_)) => ", ".to_owned(),
        };
        let end = match self.members.last() {
            Some(Member::Named(_)) => " }",
            Some(Member::Unnamed(_)) => ")",
            None => &self.name,
        };
        self.members.iter().enumerate().map(before).chain([end.to_owned()]).collect()
    }

    fn build(&self, datum: &Ident) -> TokenStream {
        let Self { constructor, members, fields, .. } = self;
        let values = fields
            .iter()
            .enumerate()
            .map(|(place, field)| field.build(quote!(&#datum.parts()[#place])));
        quote!(#constructor { #(#members: #values),* })
    }
}

/// The values of `#[action(key = ..)]`, for the `keys` that are allowed in this `place`.
fn settings<const N: usize>(
    attributes: &[Attribute],
    keys: [&str; N],
    place: &str,
) -> Result<[Option<Expr>; N]> {
    let mut values = [const { None }; N];
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("action")) {
        attribute.parse_nested_meta(|meta| {
            let Some(nth) = keys.iter().position(|key| meta.path.is_ident(key)) else {
                let keys = keys
                    .map(|key| if key == FLAG { key.to_owned() } else { format!("{key} = ..") });
                return Err(meta.error(format!(
                    "{place}, `#[action(..)]` takes only `{}`",
                    keys.join("`, `")
                )));
            };
            let value =
                if keys[nth] == FLAG { syn::parse_quote!(true) } else { meta.value()?.parse()? };
            match values[nth].replace(value) {
                Some(_) => Err(meta.error(format!("`{}` is given twice", keys[nth]))),
                None => Ok(()),
            }
        })?;
    }
    Ok(values)
}
