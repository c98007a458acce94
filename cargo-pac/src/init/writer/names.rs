//! Writes types, and gives things names that are free.

use super::helpers::RESERVED;
use super::{Draft, Reason, Writer};
use crate::api::{DefId, Name, Ty};
use crate::init::plan::Field;
use heck::ToSnakeCase;

pub const INTEGERS: [&str; 12] =
    ["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"];
const RANGES: [&str; 6] =
    ["Range", "RangeInclusive", "RangeFrom", "RangeTo", "RangeToInclusive", "Bound"];

/// Whether it implements `Action`.
pub fn is_drawn(ty: &Ty) -> bool {
    match (ty, ty.standard()) {
        (Ty::Tuple(parts), _) => parts.len() <= 6 && parts.iter().all(is_drawn),
        (Ty::Array(item, len), _) => is_drawn(item) && matches!(**len, Ty::Const(_)),
        (_, ("bool" | "char" | "f32" | "f64" | "String" | "Duration", [])) => true,
        (_, (name, [])) => INTEGERS.contains(&name),
        (_, (name, [inner])) => {
            (["Vec", "Option"].contains(&name) || RANGES.contains(&name)) && is_drawn(inner)
        }
        _ => false,
    }
}

pub fn is_name(code: &str) -> bool {
    code.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// `wish`, or that with a number after it.
pub fn free(wish: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|nth| format!("{wish}{nth}"));
    [wish.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

impl Writer<'_> {
    fn is_taken(&self, name: &str) -> bool {
        RESERVED.contains(&name)
            || syn::parse_str::<syn::Ident>(name).is_err()
            || self.plan.items.contains_key(name)
            || self.plan.imports.contains_key(name)
            || self.parts.iter().any(|part| part.name == name)
            || self.plan.guards.iter().any(|it| [&it.op, &it.function].contains(&&name.to_owned()))
    }

    pub(super) fn free_name(&self, wish: &str) -> String {
        free(wish, |name| self.is_taken(name))
    }

    /// The last word of its type's name, such as `cache`.
    pub(super) fn noun(&self, ty: &Ty) -> String {
        let name = match ty {
            Ty::Named(Name::Def(def) | Name::Stub(def), _) => self.index.name(*def),
            Ty::Named(name, _) => name.word(),
            _ => "value",
        };
        let name = name.to_snake_case();
        name.rsplit('_')
            .next()
            .filter(|it| it.len() > 2 && *it != "mut")
            .unwrap_or(&name)
            .to_owned()
    }

    pub(super) fn variable(&self, draft: &Draft, wish: &str) -> String {
        let wish = Some(wish.trim_start_matches("r#").trim_matches('_'))
            .filter(|it| !it.is_empty())
            .unwrap_or("value");
        free(&wish.to_snake_case(), |name| {
            let is_set_up = |statement: &String| statement.contains(&format!(" {name} ="));
            self.is_taken(name)
                || draft.call.fields.iter().any(|it| it.name == name)
                || draft.setup.iter().any(is_set_up)
        })
    }

    /// Adds one to the action, and gives its name.
    pub(super) fn field(
        &self,
        draft: &mut Draft,
        wish: &str,
        declaration: impl Into<String>,
    ) -> String {
        let name = self.variable(draft, wish);
        draft.call.fields.push(Field {
            name: name.clone(),
            declaration: declaration.into(),
            is_mut: false,
        });
        name
    }

    /// The shortest way to write `path`, which is imported if its last segment is free.
    pub(super) fn import(&mut self, path: &str) -> String {
        let Some((_, name)) = path.rsplit_once("::") else { return path.to_owned() };
        if !self.is_taken(name) {
            self.plan.imports.insert(name.to_owned(), path.to_owned());
        }
        if self.plan.imports.get(name).is_some_and(|known| known == path) { name } else { path }
            .to_owned()
    }

    pub(super) fn exported(&self, def: DefId) -> Result<String, Reason> {
        self.exports
            .get(&def)
            .cloned()
            .ok_or_else(|| format!("`{}` is not public", self.index.name(def)))
    }

    pub(super) fn path(&mut self, name: &Name) -> Result<String, Reason> {
        match name {
            Name::Def(def) => Ok(self.import(&self.exported(*def)?)),
            Name::Stub(def) => self.stub(*def),
            Name::Foreign(_)
                if name.is_standard()
                    && ["Vec", "String", "Box", "Option"].contains(&name.word()) =>
            {
                Ok(name.word().to_owned())
            }
            Name::Foreign(path) => Ok(self.import(path)),
        }
    }

    /// With `lifetime` wherever it has one.
    pub(super) fn write(&mut self, ty: &Ty, lifetime: &str) -> Result<String, Reason> {
        let mut all = |types: &[Ty]| {
            types.iter().map(|it| self.write(it, lifetime)).collect::<Result<Vec<_>, _>>()
        };
        Ok(match ty {
            Ty::Named(name, args) => {
                let generics = name.def().map(|def| self.index.generics(def)).unwrap_or_default();
                let is_default = |nth: usize| {
                    let param = generics.params.get(nth);
                    param.is_some_and(|it| {
                        generics.given(&args[..nth]).get(&it.name) == Some(&args[nth])
                    })
                };
                let needed =
                    (0..args.len()).rfind(|&nth| !is_default(nth)).map_or(0, |last| last + 1);
                let mut written = vec![lifetime.to_owned(); generics.lifetimes.len()];
                for arg in &args[..needed] {
                    written.push(self.write(arg, lifetime)?);
                }
                let path = self.path(name)?;
                if written.is_empty() { path } else { format!("{path}<{}>", written.join(", ")) }
            }
            Ty::Ref { is_mut, to, .. } => {
                let lifetime_text =
                    if lifetime == "'_" { String::new() } else { format!("{lifetime} ") };
                format!(
                    "&{lifetime_text}{}{}",
                    if *is_mut { "mut " } else { "" },
                    self.write(to, lifetime)?
                )
            }
            Ty::Slice(item) => format!("[{}]", self.write(item, lifetime)?),
            Ty::Array(item, len) => {
                format!("[{}; {}]", self.write(item, lifetime)?, self.write(len, lifetime)?)
            }
            Ty::Tuple(parts) => {
                format!("({}{})", all(parts)?.join(", "), if parts.len() == 1 { "," } else { "" })
            }
            Ty::Const(text) => text.clone(),
            Ty::Param(name) | Ty::Unknown(name) | Ty::Assoc(_, name) => {
                return Err(format!("no type was found for `{name}`"));
            }
            Ty::Any(_) => return Err("involves a type that has no name".to_owned()),
            Ty::Pointer => return Err("involves a raw pointer".to_owned()),
        })
    }
}
