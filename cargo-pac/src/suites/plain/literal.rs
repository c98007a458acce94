//! Asserts a value, by its type's name and its `Debug` text.

use crate::plain::{as_call, name_of, parts};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Type, parse_quote};

const PRIMITIVES: [&str; 16] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32",
    "f64", "bool", "char",
];

/// Compares `value` with a literal if its type has one, and otherwise compares its `Debug` text.
pub fn assertion(value: &Expr, ty: &str, text: &str) -> TokenStream {
    let parsed = syn::parse_str::<Type>(ty).ok().zip(syn::parse_str::<Expr>(text).ok());
    let expected =
        parsed.filter(|(ty, _)| is_comparable(ty)).and_then(|(ty, it)| literal(&it, &ty, true));
    match (expected, text) {
        (Some(_), "true" | "false") if ty == "bool" => match (value, text) {
            (Expr::Binary(syn::ExprBinary { left, right, op: syn::BinOp::Eq(_), .. }), "false") => {
                quote!(assert!(#left != #right);)
            }
            (_, "true") => quote!(assert!(#value);),
            _ => {
                let negated = Expr::Unary(syn::ExprUnary {
                    expr: Box::new(value.clone()),
                    ..parse_quote!(!it)
                });
                quote!(assert!(#negated);)
            }
        },
        // An empty literal has no type to infer.
        (_, "[]") => match value {
            Expr::MethodCall(syn::ExprMethodCall { receiver, method, .. })
                if method == "collect" =>
            {
                quote!(assert!(#receiver.next().is_none());)
            }
            _ => quote!(assert_eq!(format!("{:?}", #value), "[]");),
        },
        (Some(expected), _) => quote!(assert_eq!(#value, #expected);),
        (None, "None") if ty.starts_with("core::option") => quote!(assert!(#value.is_none());),
        (None, _) => quote!(assert_eq!(format!("{:?}", #value), #text);),
    }
}

/// Whether all parts of the type are from the standard library, and have `PartialEq`.
fn is_comparable(ty: &Type) -> bool {
    const HOLDERS: [&str; 7] =
        ["Option", "Result", "Vec", "Range", "RangeInclusive", "String", "str"];
    match ty {
        Type::Reference(it) => is_comparable(&it.elem),
        Type::Tuple(it) => it.elems.iter().all(is_comparable),
        Type::Array(it) => is_comparable(&it.elem),
        _ => {
            let (name, given) = parts(ty);
            PRIMITIVES.contains(&&*name)
                || HOLDERS.contains(&&*name) && given.into_iter().all(is_comparable)
        }
    }
}

/// Turns `Debug` text, parsed as `value`, into an expression of the type. A `String` or `Vec` that
/// `is_whole`, and not inside another value, can be compared with a plain `&str` or array.
fn literal(value: &Expr, ty: &Type, is_whole: bool) -> Option<Expr> {
    let (name, given) = parts(ty);
    let all = |values: &mut dyn Iterator<Item = (&Expr, &Type)>| {
        values.map(|(value, ty)| literal(value, ty, false)).collect::<Option<Vec<_>>>()
    };
    Some(match (ty, value, name.as_str()) {
        (Type::Reference(it), ..) if parts(&it.elem).0 == "str" => value.clone(),
        (Type::Reference(it), ..) => {
            let (mutability, expr) = (it.mutability, Box::new(literal(value, &it.elem, false)?));
            Expr::Reference(syn::ExprReference { mutability, expr, ..parse_quote!(&it) })
        }
        (Type::Tuple(types), Expr::Tuple(values), _) => {
            let mut tuple = values.clone();
            let items = all(&mut values.elems.iter().zip(&types.elems))?;
            tuple.elems.iter_mut().zip(items).for_each(|(place, item)| *place = item);
            Expr::Tuple(tuple)
        }
        (Type::Array(ty), Expr::Array(items), _) => {
            let items = all(&mut items.elems.iter().map(|item| (item, &*ty.elem)))?;
            parse_quote!([#(#items),*])
        }
        (_, Expr::Array(items), "Vec") => {
            let items = all(&mut items.elems.iter().zip(given.iter().copied().take(1).cycle()))?;
            if is_whole { parse_quote!([#(#items),*]) } else { parse_quote!(vec![#(#items),*]) }
        }
        (_, Expr::Call(call), "Option" | "Result") => {
            let ((variant, held), function) = (as_call(value)?, &call.func);
            let inner = literal(held.first()?, given.get(usize::from(variant == "Err"))?, false)?;
            parse_quote!(#function(#inner))
        }
        (_, _, "String") if !is_whole => parse_quote!(#value.to_string()),
        // `NaN` and `inf` are no literals.
        _ if name_of(value).is_some_and(|it| it != "None") => return None,
        _ => value.clone(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_written_as_its_type_needs() {
        for (ty, text, expected) in [
            (
                "core::option::Option<(usize, &mut u16)>",
                "Some((1, 2))",
                "assert_eq!(x,Some((1,&mut2)));",
            ),
            ("alloc::vec::Vec<&core::ops::range::Range<u8>>", "[1..2]", "assert_eq!(x,[&(1..2)]);"),
            (
                "core::option::Option<alloc::string::String>",
                "Some(\"a\")",
                "assert_eq!(x,Some(\"a\".to_string()));",
            ),
            ("bool", "false", "assert!(!x);"),
            ("f32", "NaN", "assert_eq!(format!(\"{:?}\",x),\"NaN\");"),
            (
                "core::result::Result<u8, a::Full>",
                "Ok(1)",
                "assert_eq!(format!(\"{:?}\",x),\"Ok(1)\");",
            ),
        ] {
            assert_eq!(
                assertion(&parse_quote!(x), ty, text).to_string().replace(' ', ""),
                expected
            );
        }
    }
}
