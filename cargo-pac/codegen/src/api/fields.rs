//! What a struct or an enum holds.

use super::{DefId, Index, Ty, Visibility, load};
use crate::source::has_attribute;
use std::collections::BTreeSet;
use syn::{Attribute, Fields, Item};

/// A type with a field of such a name changes behind `&self`.
const SHARING: [&str; 6] = ["Arc", "Rc", "Cell", "Mutex", "RwLock", "Atomic"];

/// A variant of an enum, or the whole of a struct.
pub struct Variant {
    /// A struct's has none.
    pub name: Option<String>,
    pub style: Style,
    pub fields: Vec<Field>,
    /// It is `non_exhaustive` or hidden, so another crate must not build it.
    pub is_sealed: bool,
}

/// How the fields of a [`Variant`] are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Named,
    Numbered,
    Unit,
}

/// One field of a [`Variant`].
pub struct Field {
    /// Its name, or its number.
    pub name: String,
    pub ty: Ty,
    pub visibility: Visibility,
}

impl Field {
    pub fn is_numbered(&self) -> bool {
        self.name.starts_with(|it: char| it.is_ascii_digit())
    }
}

impl Index {
    /// The variants of `ty`, with its arguments in place of its parameters. A struct has one variant.
    pub fn variants(&self, ty: &Ty) -> Vec<Variant> {
        let (Ty::Named(_, args), Some(def)) = (ty, ty.def()) else { return Vec::new() };
        let given = self.generics(def).given(args);
        let variant = |name: Option<String>, attributes: &[Attribute], fields: &Fields| {
            let field = |(nth, field): (usize, &syn::Field)| Field {
                name: field.ident.as_ref().map_or(nth.to_string(), ToString::to_string),
                ty: self.type_in(def, &field.ty).substitute(&given),
                visibility: match name {
                    Some(_) => Visibility::Public,
                    None => self.visibility(self.module_of(def), &field.vis),
                },
            };
            Variant {
                style: match fields {
                    Fields::Named(_) => Style::Named,
                    Fields::Unnamed(_) => Style::Numbered,
                    Fields::Unit => Style::Unit,
                },
                fields: fields.iter().enumerate().map(field).collect(),
                is_sealed: has_attribute(attributes, "non_exhaustive")
                    || load::is_hidden(attributes)
                    || fields.iter().any(|it| load::is_hidden(&it.attrs)),
                name,
            }
        };
        match self.item(def) {
            Item::Struct(it) => vec![variant(None, &it.attrs, &it.fields)],
            Item::Enum(it) => (it.variants.iter())
                .map(|it| variant(Some(it.ident.to_string()), &it.attrs, &it.fields))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_enum(&self, ty: &Ty) -> bool {
        ty.def().is_some_and(|def| matches!(self.item(def), Item::Enum(_)))
    }

    /// Whether another crate must allow for variants that it can't name.
    pub fn is_non_exhaustive(&self, def: DefId) -> bool {
        matches!(self.item(def), Item::Enum(it) if has_attribute(&it.attrs, "non_exhaustive"))
    }

    /// The fields of a struct: each one's name or number, and its type.
    pub fn fields(&self, ty: &Ty) -> Vec<(String, Ty)> {
        let whole = self.variants(ty).into_iter().filter(|it| it.name.is_none());
        whole.flat_map(|it| it.fields).map(|field| (field.name, field.ty)).collect()
    }

    /// The declared types of the fields of a struct or a union, or of all of an enum's variants.
    pub(super) fn field_types(&self, def: DefId) -> Vec<Ty> {
        if let Some(known) = self.field_types.borrow().get(&def) {
            return known.clone();
        }
        let types: Vec<Ty> = match self.item(def) {
            Item::Union(it) => it.fields.named.iter().map(|it| self.type_in(def, &it.ty)).collect(),
            _ => self
                .variants(&Ty::of(def))
                .into_iter()
                .flat_map(|it| it.fields)
                .map(|it| it.ty)
                .collect(),
        };
        self.field_types.borrow_mut().insert(def, types.clone());
        types
    }

    /// Whether a clone of it shares its state.
    pub(super) fn is_counted(&self, def: DefId) -> bool {
        let fields = self.fields(&Ty::of(def));
        !fields.is_empty() && fields.iter().all(|(_, it)| matches!(it.standard().0, "Arc" | "Rc"))
    }

    /// Whether `ty` passes `test`, or has a type that does in an argument or a field, however deep.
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

    /// Whether a method may change it through a shared reference.
    pub fn changes_within(&self, ty: &Ty) -> bool {
        self.holds_any(ty, &SHARING)
    }

    /// Whether it holds a type whose name has one of these words.
    pub fn holds_any(&self, ty: &Ty, words: &[&str]) -> bool {
        let has_word = |name: &str| words.iter().any(|word| name.contains(word));
        self.holds(ty, &|part| matches!(part, Ty::Named(name, _) if has_word(self.origin(name).1)))
    }
}
