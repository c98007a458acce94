//! Results and arguments that a driver takes apart: those that lack `Debug`, and enums that carry a handle.

use super::{Access, Handling, Planner, Role, Value};
use crate::api::{Field, Style, Ty, Variant};

/// A value is shown down to the fields of so many types.
const DEEPEST_FIELD: usize = 3;

impl Planner<'_> {
    /// Code that gives something with `Debug` text for the reference `name` to a `ty`, if it has any part to show.
    pub(super) fn shown(&self, ty: &Ty, name: &str, depth: usize) -> Option<String> {
        let ty = ty.without_refs();
        if self.can_show(ty) {
            return Some(name.to_owned());
        }
        let item = if let Ty::Slice(item) = ty { Some(&**item) } else { None };
        if let Some(item) =
            item.or(ty.standard().1.first().filter(|_| ty.is("Option") || ty.is("Vec")))
        {
            return Some(format!(
                "{name}.iter().map(|it| {}).collect::<Vec<_>>()",
                self.shown(item, "it", depth)?
            ));
        }
        let (def, variants) =
            (ty.def().filter(|_| depth < DEEPEST_FIELD)?, self.index.variants(ty));
        let call = |head: &str, parts: Vec<String>| {
            let parts = Vec::from_iter(parts.iter().map(|it| format!("&{it}")));
            format!("@[pac_runtime::drive::shown]({head:?}, &[{}])", parts.join(", "))
        };
        if !self.index.is_enum(ty) {
            let visible =
                variants.first()?.fields.iter().filter(|it| self.paths.sees(it.visibility));
            let shown = |field: &Field| match self.can_show(&field.ty) {
                true => Some(format!("{name}.{}", field.name)),
                false => self.shown(&field.ty, &format!("(&{name}.{})", field.name), depth + 1),
            };
            let parts = Vec::from_iter(visible.filter_map(shown));
            return (!parts.is_empty()).then(|| call(self.index.name(def), parts));
        }
        let arm = |variant: &Variant| {
            let shown = |field: &Field| self.shown(&field.ty, &binding(field), depth + 1);
            let pattern = self.pattern(ty, variant, &|it| shown(it).map(|_| binding(it)))?;
            Some(format!(
                "{pattern} => {}, ",
                call(variant.name.as_ref()?, variant.fields.iter().filter_map(shown).collect())
            ))
        };
        let arms = variants.iter().map(arm).collect::<Option<String>>()?;
        let is_open = def.0 != self.paths.module.0 && self.index.is_non_exhaustive(def);
        let rest = if is_open { format!("_ => {}", call("_", Vec::new())) } else { String::new() };
        Some(format!("match {name} {{ {arms}{rest} }}"))
    }

    /// The pattern of a variant of `ty`, in which `name` says what each field is bound to.
    fn pattern(
        &self,
        ty: &Ty,
        variant: &Variant,
        name: &dyn Fn(&Field) -> Option<String>,
    ) -> Option<String> {
        let path = format!("@[{}]::{}", self.paths.of_def(ty.def()?)?, variant.name.as_ref()?);
        let fields = variant.fields.iter();
        Some(match variant.style {
            Style::Unit => path,
            Style::Numbered => format!(
                "{path}({})",
                Vec::from_iter(fields.map(|it| name(it).unwrap_or("_".to_owned()))).join(", ")
            ),
            Style::Named => {
                let bound = |field: &Field| {
                    name(field).map(|it| {
                        if it == field.name { it + ", " } else { format!("{}: {it}, ", field.name) }
                    })
                };
                format!("{path} {{ {}.. }}", String::from_iter(fields.filter_map(bound)))
            }
        })
    }

    /// The rule for a result that lacks `Debug`, or is an enum with a handle in a variant.
    pub(super) fn taking_apart(&self, ty: &Ty) -> Option<Handling> {
        let (own, lent) =
            (ty.without_refs(), if matches!(ty, Ty::Ref { .. }) { "it" } else { "&it" });
        let (mut code, mut parts) = (String::new(), Vec::new());
        for variant in self.index.variants(own).iter().filter(|it| it.name.is_some()) {
            for field in variant
                .fields
                .iter()
                .filter(|it| it.ty.def().is_some() && self.implements(&it.ty, "Clone"))
            {
                let Some(handles) = self.part(Role::Handles, &field.ty) else { continue };
                let pattern = self.pattern(own, variant, &|it| {
                    (it.name == field.name).then(|| "handle".to_owned())
                })?;
                let copy =
                    if self.implements(&field.ty, "Copy") { "*handle" } else { "handle.clone()" };
                let add =
                    if self.implements(&field.ty, "PartialEq") { "find_or_add" } else { "add" };
                code +=
                    &format!("if let {pattern} = {lent} {{ ${}.{add}({copy}); }} ", parts.len());
                parts.push(Value::Part(handles, Access::Receiver));
            }
        }
        let shown = match self.can_show(own) || self.attempt > 1 {
            true => None,
            false => self.shown(own, if self.index.is_enum(own) { lent } else { "it" }, 0),
        };
        (shown.is_some() || !parts.is_empty()).then(|| {
            Handling::Code(Box::new(Value::code(code + shown.as_deref().unwrap_or("it"), parts)))
        })
    }
}

fn binding(field: &Field) -> String {
    field
        .name
        .parse::<u8>()
        .map_or(field.name.clone(), |nth| char::from(b'a' + nth % 26).to_string())
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn what_lacks_debug_is_shown_by_its_fields() {
        driver(
            "pub enum Outcome { Done { fee: u32 }, In(u32), Declined } pub struct Mail { pub to: u8, secret: u8 }
            pub trait Mailer { fn send(&self, mail: Mail); }
            pub struct Subject<M>(M);
            impl<M: Mailer> Subject<M> { pub fn new(mailer: M) -> Self { Self(mailer) } pub fn pay(&mut self) -> Outcome { loop {} } }",
        )
        .has(&[
            "Outcome::Done { fee, .. } => shown(\"Done\", &[&fee]), Outcome::In(a) => shown(\"In\", &[&a]), Outcome::Declined => shown(",
            "self.0.log(\"send\", &[&shown(\"Mail\", &[&mail.to])])",
        ]);
    }

    #[test]
    fn an_id_goes_from_a_variant_of_a_result_to_one_of_an_argument() {
        driver(
            "#[derive(Clone, Copy, Debug)] pub struct OrderId(u32); pub struct Seal(u8);
            pub enum Request { Place(u8), Cancel(OrderId), Open(Seal) }
            #[derive(Debug)] pub enum Response { Placed(OrderId), Done }
            #[derive(Default)] pub struct Subject;
            impl Subject { pub fn handle(&mut self, request: Request) -> Response { Response::Placed(OrderId(0)) } }",
        )
        .has(&[
            "if let Response::Placed(handle) = &it { order_ids.add(*handle); }",
            "Request::Cancel(*order_ids.get(value)?)",
            "// Not drawn, since no value was found for a field: `Open`.",
        ]);
    }
}
