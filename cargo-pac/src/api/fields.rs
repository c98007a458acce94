//! What a struct holds.

use super::{DefId, Index, Name, Ty};
use std::collections::BTreeSet;
use syn::Item;

/// A type with a field of such a name changes behind `&self`.
const SHARING: [&str; 6] = ["Arc", "Rc", "Cell", "Mutex", "RwLock", "Atomic"];

impl Index {
    /// Of a struct: each one's name or number, and its type.
    pub fn fields(&self, ty: &Ty) -> Vec<(String, Ty)> {
        let (Ty::Named(_, args), Some(def)) = (ty, ty.def()) else { return Vec::new() };
        let (Item::Struct(item), given) = (self.item(def), self.generics(def).given(args)) else {
            return Vec::new();
        };
        let field = |(nth, field): (usize, &syn::Field)| {
            let name = field.ident.as_ref().map_or(nth.to_string(), ToString::to_string);
            (name, self.type_in(def, &field.ty).substitute(&given))
        };
        item.fields.iter().enumerate().map(field).collect()
    }

    /// Of a struct, or of all of an enum's variants, as they are declared.
    pub(super) fn field_types(&self, def: DefId) -> Vec<Ty> {
        let fields = match self.item(def) {
            Item::Struct(item) => Vec::from_iter(&item.fields),
            Item::Enum(item) => item.variants.iter().flat_map(|it| &it.fields).collect(),
            _ => Vec::new(),
        };
        fields.iter().map(|field| self.type_in(def, &field.ty)).collect()
    }

    /// Whether a clone of it shares its state.
    pub(super) fn is_counted(&self, def: DefId) -> bool {
        let fields = self.fields(&Ty::Named(Name::Def(def), Vec::new()));
        !fields.is_empty() && fields.iter().all(|(_, it)| matches!(it.standard().0, "Arc" | "Rc"))
    }

    /// Whether it is such a type, or has one in a field, however deep.
    pub fn holds(&self, ty: &Ty, test: &impl Fn(&Ty) -> bool) -> bool {
        let (mut waiting, mut seen) = (vec![ty.clone()], BTreeSet::new());
        while let Some(ty) = waiting.pop() {
            if ty.has(test) {
                return true;
            }
            for def in ty.defs().into_iter().filter(|&def| seen.insert(def)) {
                waiting.extend(self.field_types(def));
            }
        }
        false
    }

    pub fn changes_within(&self, ty: &Ty) -> bool {
        let is_shared = |part: &Ty| matches!(part, Ty::Named(name, _) if SHARING.iter().any(|it| name.word().contains(it)));
        self.fields(ty).iter().any(|(_, field)| field.has(&is_shared))
    }
}
