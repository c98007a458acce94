//! The types in a driver's `mod drawn`, each of which builds a value of one of the user's types.

use super::substitute::{Binding, Names, as_call, name_of, parts};
use quote::ToTokens;
use std::path::Path;
use syn::{Expr, Fields, ImplItem, Item, Member, Pat, Stmt, Type};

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
        let content = |item: &Item| {
            if let Item::Mod(it) = item {
                it.content.clone().filter(|_| it.ident == "drawn")
            } else {
                None
            }
        };
        let drawn = items.iter().find_map(content).map_or(Vec::new(), |it| it.1);
        Self { items, drawn, has_handles: text.contains("Handles<") }
    }

    /// The expression that builds a value from the mirror `value`, and what its names stand for.
    pub fn build(&self, value: &Expr, ty: &Type) -> Option<(Names, Expr)> {
        let (name, variant) = (parts(ty).0, variant_of(value)?);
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
                (
                    pat,
                    if wrapped.is_some() {
                        syn::parse_quote!(Some(#body))
                    } else {
                        (**body).clone()
                    },
                )
            }
            _ => return None,
        };
        Some((bindings(pattern, value, fields), body))
    }

    fn body_of_build(&self, mirror: &str) -> Option<&Vec<Stmt>> {
        self.items.iter().find_map(|item| match item {
            Item::Impl(it) if parts(&it.self_ty).0 == mirror && it.trait_.is_none() => {
                if let ImplItem::Fn(build) = it.items.first()? {
                    Some(&build.block.stmts)
                } else {
                    None
                }
            }
            _ => None,
        })
    }
}

/// The name that a struct or a variant is printed with.
fn variant_of(value: &Expr) -> Option<String> {
    match value {
        Expr::Struct(it) => Some(it.path.get_ident()?.to_string()),
        other => as_call(other).map(|it| it.0).or_else(|| name_of(other)),
    }
}

/// The names that `pattern` gives to the fields of `value`, which it lists in their order.
fn bindings(pattern: &Pat, value: &Expr, fields: &Fields) -> Names {
    let names: Vec<String> = match pattern {
        Pat::Struct(it) => it
            .fields
            .iter()
            .filter_map(|it| {
                if let Member::Named(name) = &it.member { Some(name.to_string()) } else { None }
            })
            .collect(),
        Pat::TupleStruct(it) => {
            it.elems.iter().map(|it| it.to_token_stream().to_string()).collect()
        }
        _ => Vec::new(),
    };
    let values: Vec<&Expr> = match value {
        Expr::Struct(it) => it.fields.iter().map(|it| &it.expr).collect(),
        other => as_call(other).map_or(Vec::new(), |it| it.1),
    };
    let bound =
        values.into_iter().zip(fields).map(|(value, field)| Binding::value(value, &field.ty));
    names.into_iter().zip(bound).collect()
}
