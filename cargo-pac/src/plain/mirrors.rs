//! The types in a driver's `mod drawn`, each of which builds a value of one of the user's types.

use super::substitute::{Binding, Names, as_call, name_and_fields, parts};
use quote::ToTokens;
use std::path::Path;
use syn::{Expr, ImplItem, Item, Member, Pat, Stmt, Type};

/// The items of a driver's file, among which are its mirrors. A mirror is a type whose fields can be
/// drawn, and whose method `build` makes a value of one of the user's types from them.
#[derive(Default)]
pub struct Mirrors {
    /// The items at the top of the file.
    pub items: Vec<Item>,
    /// The items of its `mod drawn`.
    drawn: Vec<Item>,
    /// Whether the driver keeps what calls return in a `Handles`.
    pub has_handles: bool,
}

impl Mirrors {
    /// A file that can't be read has none.
    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap_or_default();
        let items = crate::source::parse(&text).map_or(Vec::new(), |file| file.items);
        let content = |item: &Item| match item {
            Item::Mod(it) if it.ident == "drawn" => it.content.clone(),
            _ => None,
        };
        let drawn = items.iter().find_map(content).map_or(Vec::new(), |it| it.1);
        Self { items, drawn, has_handles: text.contains("Handles<") }
    }

    /// The expression that builds a value from the mirror `value`, and what its names stand for.
    pub fn build(&self, value: &Expr, ty: &Type) -> Option<(Names, Expr)> {
        let name = parts(ty).0;
        let (variant, values) = name_and_fields(value)?;
        let fields = self.drawn.iter().find_map(|item| match item {
            Item::Struct(it) if it.ident == name => Some(&it.fields),
            Item::Enum(it) if it.ident == name => {
                Some(&it.variants.iter().find(|it| it.ident == variant)?.fields)
            }
            _ => None,
        })?;
        let (pattern, body) = match &self.body_of_build(&name)?[..] {
            [Stmt::Local(taken), Stmt::Expr(body, None)] => (&taken.pat, body.clone()),
            [Stmt::Expr(all, None)] => {
                let wrapped = as_call(all).and_then(|it| it.1.first().copied());
                let Expr::Match(choice) = wrapped.unwrap_or(all) else { return None };
                let is_its = |pattern: &Pat| {
                    pattern.to_token_stream().to_string().split([' ', '(']).nth(2) == Some(&variant)
                };
                let syn::Arm { pat, body, .. } = choice.arms.iter().find(|arm| is_its(&arm.pat))?;
                match wrapped {
                    Some(_) => (pat, syn::parse_quote!(Some(#body))),
                    None => (pat, (**body).clone()),
                }
            }
            _ => return None,
        };
        let bound = values.into_iter().zip(fields).map(|(it, field)| Binding::value(it, &field.ty));
        Some((field_names(pattern).into_iter().zip(bound).collect(), body))
    }

    fn body_of_build(&self, mirror: &str) -> Option<&Vec<Stmt>> {
        self.items.iter().find_map(|item| match item {
            Item::Impl(it) if parts(&it.self_ty).0 == mirror && it.trait_.is_none() => {
                let ImplItem::Fn(build) = it.items.first()? else { return None };
                Some(&build.block.stmts)
            }
            _ => None,
        })
    }
}

/// The names that `pattern` gives to the fields of a mirror, which it lists in their order.
fn field_names(pattern: &Pat) -> Vec<String> {
    let named = |field: &syn::FieldPat| match &field.member {
        Member::Named(name) => Some(name.to_string()),
        Member::Unnamed(_) => None,
    };
    match pattern {
        Pat::Struct(it) => it.fields.iter().filter_map(named).collect(),
        Pat::TupleStruct(it) => {
            it.elems.iter().map(|it| it.to_token_stream().to_string()).collect()
        }
        _ => Vec::new(),
    }
}
