//! The attribute that `cargo pac --existing-tests` puts on single items of its copy of the source.

use super::structure::FieldAdder;
use super::wrapper::{Access, Wrapper, access};
use proc_macro2::{Group, Ident, TokenStream};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Item, LitStr, Result, Signature, Token, Visibility};

/// `role, "subject", "name"`
struct Options {
    role: Ident,
    subject: String,
    name: String,
}

impl Parse for Options {
    fn parse(input: ParseStream) -> Result<Self> {
        let role = input.parse()?;
        let text = || input.parse::<Token![,]>().and_then(|_| Ok(input.parse::<LitStr>()?.value()));
        Ok(Self { role, subject: text()?, name: text()? })
    }
}

/// Its body is not parsed, since it may be of the 2015 edition.
struct Function {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    body: Group,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> Result<Self> {
        Ok(Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            signature: input.parse()?,
            body: input.parse()?,
        })
    }
}

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let (Options { role, subject, name }, hidden) = (syn::parse2(options)?, &quote!(::__pac));
    if role == "object" {
        let adder = FieldAdder { hidden, subject: Some(&subject) };
        return match syn::parse2(item)? {
            Item::Struct(item) => adder.alone(item),
            Item::Macro(call) => adder.within(call, Some(&syn::parse_str(&name)?)),
            _ => Err(Error::new(role.span(), "only a struct can be recorded")),
        };
    }
    let Function { attributes, visibility, mut signature, body } = syn::parse2(item)?;
    signature.constness = None;
    let (meaning, access) = match (role.to_string().as_str(), access(&signature)) {
        ("lent", _) => (quote!(Lent), Access::Indirect),
        ("ignored" | "lent_ignored", _) => (quote!(Ignored), Access::Indirect),
        ("by_ref", _) => (quote!(Reads), Access::Indirect),
        ("by_mut", _) => (quote!(Mutates), Access::Indirect),
        (_, Access::Building) => (quote!(Builds), Access::Building),
        (_, Access::Shared) => (quote!(Reads), Access::Shared),
        (_, access) => (quote!(Mutates), access),
    };
    let this = signature
        .receiver()
        .filter(|_| !role.to_string().starts_with("lent"))
        .map(|it| it.self_token);
    let wrapper = Wrapper {
        hidden,
        subject: quote!(#subject),
        recorder: this.map(|this| quote!(#this.pac_recorder())),
        name,
        meaning,
        access,
        is_always_ok: false,
        reads_erased: true,
    };
    let body = wrapper.around(&signature, &body.stream());
    Ok(quote!(#(#attributes)* #visibility #signature #body))
}
