//! Prints a [`Step`]: its call, and the reply that it makes of the result.

use super::scope::{Field, Scope, function, receiver, some_if, tuple};
use super::{Printer, Support};
use crate::api::Ty;
use crate::plan::{
    Access, AllowedPanics, Handling, ItemOrder, PartId, Role, SetId, Step, Usage, Value, Wrapper,
};
use std::collections::BTreeSet;

impl Printer<'_> {
    /// An expression of the type `Reply`.
    pub(super) fn step(&mut self, step: &Step, scope: &mut Scope) -> String {
        if let Some(limit) = &step.limit {
            let condition = self.value(limit, scope);
            self.require(&condition, scope);
        }
        for &part in &step.resets {
            let statement =
                format!("{} = {};", self.part(part, Access::Place, scope), self.fresh(part, scope));
            scope.statements.push(statement);
        }
        let reply = match &step.handling {
            Handling::Explore(set, wrapper) => self.explored(&step.value, *set, *wrapper, scope),
            _ => self.reply(step, scope),
        };
        let reply = scope.block(&reply);
        let Some(AllowedPanics { places, condition }) = &step.panics else { return reply };
        let inner = some_if(scope.can_fail, &reply);
        let is_anywhere = *places == AllowedPanics::ANYWHERE;
        let allowed = match (scope.is_async, places) {
            (true, _) => format!(
                "{}({}, async {{ {inner} }}).await",
                self.runtime("drive::may_panic_async"),
                if is_anywhere { "usize::MAX".to_owned() } else { places.to_string() }
            ),
            (false, _) if condition.is_some() || is_anywhere => {
                format!("{}(|| {inner})", self.runtime("drive::panics_as_documented"))
            }
            (false, 1) => format!("{}(|| {inner})", self.runtime("may_panic")),
            (false, _) => format!("{}({places}, || {inner})", self.runtime("may_panic_up_to")),
        };
        scope.can_fail &= condition.is_some();
        condition.as_ref().map_or(allowed.clone(), |condition| {
            format!("if {condition} {{ {allowed} }} else {{ {reply} }}")
        })
    }

    /// Has the step skipped unless `condition` holds.
    pub(super) fn require(&mut self, condition: &str, scope: &mut Scope) {
        scope.statements.push(format!("{}({condition})?;", self.runtime("drive::require")));
        scope.can_fail = true;
    }

    pub(super) fn reply_of(&mut self, code: &str) -> String {
        format!("{}!({code})", self.runtime("reply"))
    }

    /// The reply holds the variables that the call fills, beside its result.
    fn reply(&mut self, Step { value, output, handling, .. }: &Step, scope: &mut Scope) -> String {
        let code = self.value(value, scope);
        let (code, shown) = (self.handled(&code, handling, scope), scope.shown.join(", "));
        match scope.shown.len() {
            0 => self.reply_of(&code),
            _ if output.payload().is_some() => {
                self.reply_of(&format!("{}.map(|it| (it, {shown}))", receiver(&code)))
            }
            _ if *output == Ty::unit() => {
                scope.statements.push(format!("{code};"));
                self.reply_of(&tuple(scope.shown.clone()))
            }
            _ => self.reply_of(&format!("({code}, {shown})")),
        }
    }

    /// What to show in place of the result `code`.
    fn handled(&mut self, code: &str, handling: &Handling, scope: &mut Scope) -> String {
        match handling {
            Handling::Show | Handling::Explore(..) => code.to_owned(),
            Handling::Discard => format!("{{ let _ = {code}; }}"),
            Handling::Code(value) if code == "it" => format!("{{ {} }}", self.value(value, scope)),
            Handling::Code(value) => format!("{{ let it = {code}; {} }}", self.value(value, scope)),
            Handling::Bump => format!("{}({code})", self.runtime("drive::bump")),
            Handling::Keep(handles) => {
                format!("{}.add({code})", self.part(*handles, Access::Receiver, scope))
            }
            Handling::Recognise(handles) => {
                format!("{}.find_or_add({code})", self.part(*handles, Access::Receiver, scope))
            }
            Handling::ShowAndKeep(handles, field) => {
                let kept = field.as_ref().map_or("it".to_owned(), |field| format!("it.{field}"));
                let copied =
                    if self.is_copy(&self.plan.part(*handles).ty) { "" } else { ".clone()" };
                let pair = format!(
                    "({}.add({kept}{copied}), it)",
                    self.part(*handles, Access::Receiver, scope)
                );
                if code == "it" { pair } else { format!("{{ let it = {code}; {pair} }}") }
            }
            Handling::Store { parts, stale } => {
                let places = tuple(parts.iter().map(|&it| self.part(it, Access::Place, scope)));
                let stored = format!("{places} = {code}");
                let resets = String::from_iter(stale.iter().map(|&it| {
                    format!(" {} = Default::default();", self.part(it, Access::Place, scope))
                }));
                if stale.is_empty() { stored } else { format!("{{ {stored};{resets} }}") }
            }
            Handling::Map(inner) => {
                format!("{}.map({})", receiver(code), self.mapping(inner, scope))
            }
            Handling::Collect(item) => format!(
                "{}.into_iter().map({}).collect::<Vec<_>>()",
                receiver(code),
                self.mapping(item, scope)
            ),
            Handling::Tuple(parts) => {
                let (pattern, body) = self.handled_tuple(parts, scope);
                format!("{{ let {pattern} = {code}; {body} }}")
            }
            Handling::Items { item, order } => {
                let items = if **item == Handling::Show {
                    code.to_owned()
                } else {
                    format!("{}.map({})", receiver(code), self.mapping(item, scope))
                };
                let (function, second) = match order {
                    ItemOrder::BothEnds => (
                        "drive::from_ends",
                        format!("&{}", scope.add(Field::new("ends", "Vec<bool>".to_owned()))),
                    ),
                    ItemOrder::Front => {
                        ("drive::from_front", scope.add(Field::new("first", "usize".to_owned())))
                    }
                    ItemOrder::All => ("drive::from_front", "0".to_owned()),
                };
                format!("{}({items}, {second})", self.runtime(function))
            }
        }
    }

    fn is_copy(&self, ty: &Ty) -> bool {
        ty.is_integer() || ty.def().is_some_and(|def| self.index.has_standard_trait(def, "Copy"))
    }

    fn handled_tuple(&mut self, parts: &[Handling], scope: &mut Scope) -> (String, String) {
        let names = Vec::from_iter(('a'..='z').take(parts.len()).map(String::from));
        let shown = Vec::from_iter(
            names.iter().zip(parts).map(|(name, part)| self.handled(name, part, scope)),
        );
        (format!("({})", names.join(", ")), format!("({})", shown.join(", ")))
    }

    /// A function that applies `handling`.
    fn mapping(&mut self, handling: &Handling, scope: &mut Scope) -> String {
        let (pattern, body) = match handling {
            Handling::Tuple(parts) => self.handled_tuple(parts, scope),
            other => ("it".to_owned(), self.handled("it", other, scope)),
        };
        function(&pattern, &body)
    }

    /// The call of the function that takes further actions on a result.
    fn explored(
        &mut self,
        value: &Value,
        set: SetId,
        wrapper: Option<Wrapper>,
        scope: &mut Scope,
    ) -> String {
        let (code, pattern) = match value {
            Value::Held(part, variant) => {
                (self.part(*part, Access::Receiver, scope), self.variant_pattern(*part, variant))
            }
            _ => (
                self.value(value, scope),
                format!("{}(it)", if wrapper == Some(Wrapper::Result) { "Ok" } else { "Some" }),
            ),
        };
        let support = self.action_set(set);
        let ty = if self.plan.sets[set.0].usage == Usage::Once {
            support.name.clone()
        } else {
            format!("Vec<{}>", support.name)
        };
        let then = scope.add(Field::new("then", ty));
        let first = if wrapper.is_some() { "it".to_owned() } else { code.clone() };
        let call = self.use_support(&support.function, &[first], &support, &[then], scope);
        match wrapper {
            None => call,
            Some(Wrapper::Option) => {
                let rest = if matches!(value, Value::Held(..)) { "_" } else { "None" };
                format!(
                    "match {code} {{ {pattern} => {call}, {rest} => {} }}",
                    self.reply_of("false")
                )
            }
            Some(Wrapper::Result) => format!(
                "match {code} {{ {pattern} => {call}, Err(error) => {} }}",
                self.reply_of("Err::<(), _>(error)")
            ),
        }
    }

    /// A call of the `function` of `support`, with the parts that it takes between `first` and `last`.
    pub(super) fn use_support(
        &mut self,
        function: &str,
        first: &[String],
        support: &Support,
        last: &[String],
        scope: &mut Scope,
    ) -> String {
        let parts = Vec::from_iter(
            support.parts.iter().map(|&part| self.part(part, Access::Mutable, scope)),
        );
        scope.can_fail |= support.can_fail;
        scope.is_async |= support.is_async;
        let (wait, skip) =
            (if support.is_async { ".await" } else { "" }, if support.can_fail { "?" } else { "" });
        format!("{function}({}){wait}{skip}", [first, &parts, last].concat().join(", "))
    }

    /// The parameters for the parts that a function takes, each after a comma.
    /// `reference` comes before each type, as `&mut ` does.
    pub(super) fn part_parameters(&mut self, parts: &BTreeSet<PartId>, reference: &str) -> String {
        parts
            .iter()
            .map(|&part| {
                format!(
                    ", {}: {reference}{}",
                    self.parameter_for(part).to_owned(),
                    self.part_type(part)
                )
            })
            .collect()
    }

    pub(super) fn part_type(&mut self, part: PartId) -> String {
        let part = self.plan.part(part);
        let pointer = self.plan.pointer.as_ref().filter(|_| part.role == Role::Core);
        let ty = self.ty(pointer.unwrap_or(&part.ty), "'static");
        if part.role == Role::Handles { format!("{}<{ty}>", self.runtime("Handles")) } else { ty }
    }
}
