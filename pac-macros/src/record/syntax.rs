//! Walks over the user's code: to find things in it, and to make room for the recorder.

use super::field;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Fields, ItemImpl, Path, Token, Type, parse_quote};

/// Gives each `Self { .. }` or `Name { .. }` a recorder, and lets each such pattern pass over it.
pub fn fill_literals(block: &mut ItemImpl, name: &Ident, hidden: &TokenStream) {
    struct Filler<'a>(&'a Ident, &'a TokenStream);
    impl Filler<'_> {
        fn is_ours(&self, path: &Path) -> bool {
            // `Event::Door { .. }` is a variant, and `other::Door { .. }` another type.
            let mut segments = path.segments.iter().rev().map(|segment| &segment.ident);
            segments.next().is_some_and(|last| last == "Self" || last == self.0)
                && segments.all(|module| module == "crate" || module == "self" || module == "super")
        }
    }
    impl VisitMut for Filler<'_> {
        fn visit_expr_struct_mut(&mut self, literal: &mut syn::ExprStruct) {
            visit_mut::visit_expr_struct_mut(self, literal);
            if self.is_ours(&literal.path) && literal.dot2_token.is_none() {
                let (field, hidden) = (field(), self.1);
                literal.fields.push(parse_quote!(#field: #hidden::Recorder::new()));
            }
        }

        fn visit_pat_struct_mut(&mut self, pattern: &mut syn::PatStruct) {
            visit_mut::visit_pat_struct_mut(self, pattern);
            if self.is_ours(&pattern.path) && pattern.rest.is_none() {
                pattern.rest =
                    Some(syn::PatRest { attrs: Vec::new(), dot2_token: Default::default() });
            }
        }

        /// Only a macro that takes a list of expressions, as `vec!` does, can be read.
        fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
            let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
            let Ok(mut arguments) = call.parse_body_with(parser) else { return };
            let before = arguments.to_token_stream().to_string();
            arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
            let is_pattern = call.path.is_ident("matches");
            if !is_pattern && arguments.to_token_stream().to_string() != before {
                call.tokens = arguments.into_token_stream();
            }
        }

        /// An item inside a method has a `Self` of its own.
        fn visit_item_impl_mut(&mut self, _: &mut ItemImpl) {}
    }
    block.items.iter_mut().for_each(|item| Filler(name, hidden).visit_impl_item_mut(item));
}

/// Whether the body may put another value in `*self`, and so lose the recorder.
pub fn replaces_self(body: &TokenStream) -> bool {
    let text: String = body.to_string().split_whitespace().collect();
    ["*self=", "take(self)", "replace(self,", "swap(self,"].iter().any(|sign| text.contains(sign))
}

/// The type as an expression may name it, with `_` for `impl Trait` and `!`.
pub fn nameable(mut ty: Type) -> Type {
    struct Eraser;
    impl VisitMut for Eraser {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) | Type::Never(_) => *ty = parse_quote!(_),
                _ => visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    Eraser.visit_type_mut(&mut ty);
    ty
}

/// The types such as `T::Item` in the fields, which a derive bounds as it does `T`.
pub fn associated_types(fields: &Fields, parameters: &[&Ident]) -> Vec<syn::TypePath> {
    struct Finder<'a>(&'a [&'a Ident], Vec<syn::TypePath>);
    impl VisitMut for Finder<'_> {
        fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
            let segments = &ty.path.segments;
            if segments.len() > 1 && self.0.contains(&&segments[0].ident) {
                self.1.push(ty.clone());
            }
            visit_mut::visit_type_path_mut(self, ty);
        }
    }
    let mut finder = Finder(parameters, Vec::new());
    finder.visit_fields_mut(&mut fields.clone());
    finder.1
}
