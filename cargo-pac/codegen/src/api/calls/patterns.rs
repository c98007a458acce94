//! The types that a pattern gives its variables, and those of fields.

use super::walk::{Walk, held, through_pointers};
use crate::api::Ty;
use crate::source::segments;
use quote::ToTokens;
use syn::{Item, Pat};

impl Walk<'_> {
    pub(super) fn bind(&mut self, pattern: &Pat, ty: &Ty) {
        let ty = ty.without_refs();
        let (parts, types): (Vec<&Pat>, Vec<Ty>) = match (pattern, ty) {
            (Pat::Ident(it), _) => {
                return self.variables.extend([(it.ident.to_string(), ty.clone())]);
            }
            (Pat::Reference(it), _) => return self.bind(&it.pat, ty),
            (Pat::Paren(it), _) => return self.bind(&it.pat, ty),
            (Pat::Guard(it), _) => {
                self.bind(&it.pat, ty);
                self.expr(&it.guard);
                return;
            }
            (Pat::Type(it), _) => {
                self.note_type(&self.written(&it.ty));
                return self.bind(&it.pat, &self.written(&it.ty));
            }
            (Pat::Or(it), _) => return it.cases.iter().for_each(|case| self.bind(case, ty)),
            (Pat::Struct(it), _) => {
                return it
                    .fields
                    .iter()
                    .for_each(|field| self.bind(&field.pat, &self.field(ty, &field.member)));
            }
            (Pat::Tuple(it), Ty::Tuple(types)) => (it.elems.iter().collect(), types.clone()),
            (Pat::Tuple(it), _) => (it.elems.iter().collect(), Vec::new()),
            (Pat::TupleStruct(it), _) if it.path.is_ident("Some") || it.path.is_ident("Ok") => {
                (it.elems.iter().collect(), vec![held(ty)])
            }
            (Pat::TupleStruct(it), _) => (it.elems.iter().collect(), self.positions(ty, &it.path)),
            (Pat::Slice(it), _) => (it.elems.iter().collect(), vec![held(ty); it.elems.len()]),
            _ => return,
        };
        let rest =
            parts.iter().position(|part| matches!(part, Pat::Rest(_))).unwrap_or(parts.len());
        for (nth, part) in parts.iter().enumerate() {
            let place =
                if nth < rest { nth } else { (types.len() + nth).wrapping_sub(parts.len()) };
            self.bind(part, types.get(place).unwrap_or(&Ty::unknown()));
        }
    }

    /// The fields of a tuple struct, or of the variant that `path` ends in.
    fn positions(&self, ty: &Ty, path: &syn::Path) -> Vec<Ty> {
        let Some((def, Item::Enum(item))) = ty.def().map(|def| (def, self.index.item(def))) else {
            return self.index.fields(ty).into_iter().map(|(_, ty)| ty).collect();
        };
        let variants =
            item.variants.iter().filter(|it| segments(path).last() == Some(&it.ident.to_string()));
        variants.flat_map(|it| &it.fields).map(|field| self.index.type_in(def, &field.ty)).collect()
    }

    pub(super) fn field(&self, ty: &Ty, member: &syn::Member) -> Ty {
        let name = member.to_token_stream().to_string();
        let found = match through_pointers(ty) {
            Ty::Tuple(parts) => name.parse().ok().and_then(|nth: usize| parts.get(nth).cloned()),
            other => {
                self.index.fields(&other).into_iter().find(|(own, _)| *own == name).map(|it| it.1)
            }
        };
        found.unwrap_or_else(Ty::unknown)
    }
}
