//! Prints a plain example in place of a drawn value, where there is no action to draw from.

use super::Printer;
use super::scope::{Scope, Source, receiver};
use crate::api::{Method, Ty};
use crate::plan::{Code, Container, Draw, SetId, Setting, Value};

/// The most that one tuple of the runtime's can hold.
const MOST_SEARCHED: usize = 6;

impl Printer<'_> {
    /// `None` if the value is printed here as it is in an action.
    pub(super) fn example(&mut self, value: &Value, scope: &mut Scope) -> Option<String> {
        let is_searched = |draw: &Draw| {
            scope.source == Source::Search
                && scope.fields.len() < MOST_SEARCHED
                && matches!(draw.setting, Setting::None | Setting::Range(_))
        };
        Some(match value {
            _ if scope.source == Source::Action => return None,
            Value::Drawn(draw) if is_searched(draw) => return None,
            Value::Drawn(Draw { setting: Setting::Values(values), .. }) => {
                self.value(values.first()?, scope)
            }
            Value::Drawn(draw) => self.plain(draw),
            Value::Mirror { mirror, .. } => self.value(
                &self.plan.mirrors[mirror.0].ways.iter().find(|it| !it.is_dropped)?.value,
                scope,
            ),
            Value::Each { container: Container::Option, .. } => "None".to_owned(),
            Value::Each { container: Container::Array(_), item, .. } => {
                format!("std::array::from_fn(|_| {})", self.value(item, scope))
            }
            Value::Each { container: Container::Vec, .. } => "Vec::new()".to_owned(),
            Value::Each { .. } => "Default::default()".to_owned(),
            Value::Either { ok, .. } => format!("Ok({})", self.value(ok, scope)),
            Value::Scratch { is_folder: true, .. } => {
                format!("{}()", self.runtime("drive::new_scratch_folder"))
            }
            Value::Scratch { .. } => format!("{}()", self.runtime("drive::new_scratch_file")),
            Value::Configured { settings, .. }
                if scope.source == Source::Search && self.may_need(*settings) =>
            {
                return None;
            }
            Value::Configured { start: inner, .. } | Value::Constant { value: inner, .. } => {
                self.value(inner, scope)
            }
            Value::Success(inner, _) if scope.source == Source::Example => {
                format!("{}.unwrap()", receiver(&self.value(inner, scope)))
            }
            Value::Code(Code { template, ty, parts }) => {
                let parts = Vec::from_iter(parts.iter().map(|part| {
                    match (self.value(part, scope), part) {
                        // A number has no methods until its type is known.
                        (code, Value::Drawn(draw)) if code == "4" && template.contains("$0.") => {
                            format!("4_{}", draw.ty.standard().0)
                        }
                        (code, _) => code,
                    }
                }));
                let literal = parts
                    .first()
                    .and_then(|it| it.strip_suffix(".to_owned()"))
                    .filter(|_| ["&$0", "&*$0.leak()"].contains(&&**template));
                literal.map_or_else(|| self.fill(template, ty.as_ref(), &parts), str::to_owned)
            }
            _ => return None,
        })
    }

    /// Whether a builder may refuse to build until some of these settings are made.
    fn may_need(&self, settings: SetId) -> bool {
        let builder = self.plan.sets[settings.0].local.map(|it| &self.plan.part(it).ty);
        builder.is_some_and(|ty| {
            let can_refuse = |it: &Method| it.name.contains("build") && it.can_fail();
            self.index.fields(ty).iter().any(|it| it.1.is("Option"))
                && ty.def().is_some_and(|def| self.index.methods(def).iter().any(can_refuse))
        })
    }

    /// A small value that is not zero, since that often means "none".
    fn plain(&mut self, Draw { ty, setting, .. }: &Draw) -> String {
        let Ty::Named(name, _) = ty else { return format!("<{}>::default()", self.ty(ty, "'_")) };
        match (name.word(), setting) {
            _ if ty.is_integer() => "4".to_owned(),
            ("f32" | "f64", _) => "0.5".to_owned(),
            ("bool", _) => "false".to_owned(),
            ("char", _) => "'a'".to_owned(),
            ("String", Setting::Examples(texts)) => format!("{:?}.to_owned()", texts[0]),
            ("String", _) => "\"a\".to_owned()".to_owned(),
            ("Range", _) => "0..4".to_owned(),
            ("RangeInclusive", _) => "0..=4".to_owned(),
            ("Duration", _) => format!("{}::from_secs(1)", self.name(name)),
            ("TimeStep", _) => {
                format!("{}({}::from_secs(1))", self.name(name), self.import("std::time::Duration"))
            }
            ("Moment", _) => format!("{}::Now", self.name(name)),
            _ => format!("{}::default()", self.ty(ty, "'_").replacen('<', "::<", 1)),
        }
    }
}
