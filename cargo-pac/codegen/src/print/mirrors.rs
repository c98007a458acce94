//! Prints a mirror type: a type in `mod drawn` that derives `Action`, and its `build` method.

use super::lines::{Item, Lines, Owner};
use super::scope::{Scope, some_if};
use super::{Printer, Support};
use crate::api::Style;
use crate::plan::{MirrorId, Piece, Role, Value, Way};
use std::collections::BTreeSet;

/// One printed way to build a mirror's type.
pub struct PrintedWay {
    pub owner: Owner,
    /// Its fields, as the mirror declares them and as a pattern.
    pub declaration: String,
    pub pattern: String,
    pub code: String,
    pub scope: Scope,
}

impl Printer<'_> {
    pub(super) fn way(&mut self, mirror: MirrorId, nth: usize) -> PrintedWay {
        let (Way { name, value, .. }, owner) =
            (&self.plan.mirrors[mirror.0].ways[nth], Owner::Piece(Piece::Way(mirror, nth)));
        let mut scope = Scope { is_mirror: true, ..self.scope() };
        let code = self.owned_by(&owner, |printer| printer.value(value, &mut scope));
        scope.limit_listed();
        // A variant looks like the one that it stands for, so that a witness reads like a call.
        let is_named =
            name.is_none() || matches!(value, Value::Literal(it) if it.style == Style::Named);
        let fields = scope.fields.iter().map(|it| match (is_named, name) {
            (true, None) => format!("{}pub {}: {}", it.attribute(), it.name, it.ty),
            (true, Some(_)) => format!("{}{}: {}", it.attribute(), it.name, it.ty),
            (false, _) => it.attribute() + &it.ty,
        });
        let fields = Vec::from_iter(fields).join(", ");
        let name = name.clone().unwrap_or_default();
        let with = |list: &str| match (list.is_empty(), is_named) {
            (true, _) => name.clone(),
            (false, true) => format!("{name} {{ {list} }}"),
            (false, false) => format!("{name}({list})"),
        };
        PrintedWay {
            owner,
            declaration: with(&fields),
            pattern: with(&scope.bindings()),
            code,
            scope,
        }
    }

    pub(super) fn mirror(&mut self, id: MirrorId) -> Support {
        let mirror = &self.plan.mirrors[id.0];
        self.support(Item::Mirror(id), [mirror.name.clone(), String::new()], |printer, named| {
            let live = mirror.ways.iter().enumerate().filter(|it| !it.1.is_dropped);
            let mut ways = Vec::from_iter(live.map(|(nth, _)| printer.way(id, nth)));
            let parts = BTreeSet::from_iter(ways.iter().flat_map(|it| it.scope.parts.clone()));
            // A value such as `Place::Under(&NodeId)` borrows its id from the list, and so may the call's other arguments.
            let borrows = mirror.ty.def().is_some_and(|it| printer.index.has_lifetimes(it))
                && matches!(Vec::from_iter(&parts)[..], [&only] if printer.plan.part(only).role == Role::Handles);
            let (lifetime, reference) = if borrows { ("'_", "&") } else { ("'static", "&mut ") };
            let can_fail = ways.iter().any(|it| it.scope.can_fail);
            let listed = ways.iter_mut().map(|it| it.scope.limit_listed()).sum();
            let (owner, name, ty) =
                (printer.owner.clone(), &named.name, printer.ty(&mirror.ty, lifetime));
            let output = if can_fail { format!("Option<{ty}>") } else { ty };
            let (mut drawn, mut lines) = (Lines::default(), Lines::default());
            drawn.line(&owner, &format!("\n{}", printer.derives()));
            lines.line(
                &owner,
                &format!(
                    "\nimpl drawn::{name} {{\nfn build(self{}) -> {output} {{",
                    printer.part_parameters(&parts, reference)
                ),
            );
            match &mut ways[..] {
                [only] if mirror.ways[0].name.is_none() => {
                    drawn.line(&only.owner, &format!("pub struct {name}{}", only.declaration));
                    let code = some_if(can_fail, &only.code);
                    lines.line(
                        &only.owner,
                        &format!(
                            "let Self{} = self; {} {code}",
                            only.pattern,
                            only.scope.statements.join(" ")
                        ),
                    );
                }
                ways => {
                    drawn.line(&owner, &format!("pub enum {name} {{"));
                    lines.line(&owner, if can_fail { "Some(match self {" } else { "match self {" });
                    for way in ways {
                        drawn.append(way.variant());
                        lines.append(way.arm());
                    }
                    let undrawn =
                        Vec::from_iter(mirror.undrawn().map(|it| format!("`{it}`"))).join(", ");
                    if !undrawn.is_empty() {
                        drawn.comment(
                            8,
                            &format!("Not drawn, since no value was found for a field: {undrawn}."),
                        );
                    }
                    drawn.line(&owner, "}");
                    lines.line(&owner, if can_fail { "})" } else { "}" });
                }
            }
            lines.line(&owner, "}\n}");
            Support { drawn, lines, parts, can_fail, listed, ..named }
        })
    }
}

impl PrintedWay {
    pub fn variant(&self) -> Lines {
        let mut lines = Lines::default();
        lines.line(&self.owner, &format!("        {},", self.declaration));
        lines
    }

    pub fn arm(&mut self) -> Lines {
        let mut lines = Lines::default();
        lines.line(
            &self.owner,
            &format!("            Self::{} => {},", self.pattern, self.scope.block(&self.code)),
        );
        lines
    }
}

/// The module around the mirror types, if there are any.
pub fn drawn_module(types: Lines) -> Lines {
    if types.text.is_empty() {
        return types;
    }
    let mut lines = Lines::plain(
        "\n/// What is drawn for each argument that is made of several values.\nmod drawn {\n    use super::*;\n",
    );
    lines.append(types);
    lines.line(&Owner::Nobody, "}");
    lines
}
