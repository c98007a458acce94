//! Prints a set of actions: the variants of its enum, the arms that match them, and the function around those.

use super::lines::{Item, Lines, Owner};
use super::scope::{Scope, some_if};
use super::{LEFT_OUT, Printer, Support};
use crate::api::Ty;
use crate::plan::{ActionSet, Arm, Part, PartId, Piece, Plan, Role, SetId, Step, Usage};
use heck::ToSnakeCase;
use std::collections::BTreeSet;

/// How deep the arms of a function's `match` are indented.
const ARM_INDENT: usize = 8;

/// One printed arm.
pub struct PrintedArm {
    pub owner: Owner,
    /// The variant, as its enum declares it and as a pattern.
    pub declaration: String,
    pub pattern: String,
    pub comments: Vec<String>,
    pub body: String,
    pub can_fail: bool,
    pub is_async: bool,
    pub consumes: bool,
}

/// The printed arms of one set.
#[derive(Default)]
pub struct Arms {
    pub arms: Vec<PrintedArm>,
    /// The comments on the methods that are not called.
    left_out: Vec<String>,
    pub parts: BTreeSet<PartId>,
}

impl Arms {
    pub fn can_fail(&self) -> bool {
        self.arms.iter().any(|it| it.can_fail)
    }

    pub fn is_async(&self) -> bool {
        self.arms.iter().any(|it| it.is_async)
    }

    pub fn variants(&self) -> Lines {
        let mut lines = Lines::default();
        self.arms
            .iter()
            .for_each(|arm| lines.line(&arm.owner, &format!("    {},", arm.declaration)));
        lines
    }

    /// The inside of a `match` on the enum `op`, which is indented by `more` than usual.
    pub fn matching(&self, op: &str, more: usize) -> Lines {
        let (mut lines, indent) = (Lines::default(), ARM_INDENT + more);
        for PrintedArm { owner, pattern, comments, body, .. } in &self.arms {
            comments.iter().for_each(|comment| lines.comment(indent, comment));
            lines.line(owner, &format!("{:indent$}{op}::{pattern} => {body},", ""));
        }
        self.left_out.iter().for_each(|comment| lines.comment(indent, comment));
        lines
    }
}

impl Printer<'_> {
    /// The attributes of a type that is drawn.
    pub(super) fn derives(&mut self) -> String {
        let renamed = if self.runtime == "pac_runtime" {
            String::new()
        } else {
            format!("\n#[action(crate = {})]", self.runtime)
        };
        format!("#[derive({}, Clone, Debug)]{renamed}", self.runtime("Action"))
    }

    /// A scope in which no variable has the name of a part.
    pub(super) fn scope(&self) -> Scope {
        Scope {
            taken: self
                .plan
                .parts
                .iter()
                .filter(|it| it.role != Role::Local)
                .map(|it| it.name.clone())
                .collect(),
            ..Scope::default()
        }
    }

    pub(super) fn arms(&mut self, set: SetId) -> Arms {
        let ActionSet { arms, local, usage } = &self.plan.sets[set.0];
        let local = local.map(|it| &self.plan.part(it).name);
        let (mut printed, mut order) = (Arms::default(), Vec::from_iter(arms.iter().enumerate()));
        // Only once the others are printed is it known which stubs are used.
        order.sort_by_key(|it| it.1.stub.is_some());
        for (nth, arm) in order {
            let is_used = |key| self.items.iter().any(|it| it.0 == Item::Stub(key));
            let Some(step) = arm.steps.front().filter(|_| arm.stub.is_none_or(is_used)) else {
                continue;
            };
            let mut scope = Scope { is_driver: set == Plan::DRIVER, ..self.scope() };
            scope.taken.extend(local.cloned());
            let owner = Owner::Piece(Piece::Arm(set, nth));
            let body = self.owned_by(&owner, |printer| match (usage, local) {
                (Usage::Setting, Some(local)) => printer.setting(step, local, &mut scope),
                _ => printer.step(step, &mut scope),
            });
            scope.limit_listed();
            let fields =
                Vec::from_iter(scope.fields.iter().map(|it| it.attribute() + &it.ty)).join(", ");
            let with = |list: &str| {
                if list.is_empty() {
                    arm.variant.clone()
                } else {
                    format!("{}({list})", arm.variant)
                }
            };
            let constants = Vec::from_iter(
                self.plan.constants(&step.value).into_iter().map(|it| format!("`{it}`")),
            );
            let constant = (!constants.is_empty())
                .then(|| format!("Only one value is tried for {}.", constants.join(" and ")));
            let (Scope { can_fail, is_async, .. }, comments) =
                (&scope, step.comment.iter().cloned().chain(constant).collect());
            let (declaration, pattern) = (with(&fields), with(&scope.bindings()));
            printed.arms.push(PrintedArm {
                owner,
                declaration,
                pattern,
                comments,
                body,
                can_fail: *can_fail,
                is_async: *is_async,
                consumes: step.consumes,
            });
            printed.parts.extend(scope.parts);
            self.written.extend((set == Plan::DRIVER).then(|| arm.key().to_owned()));
        }
        printed.left_out = left_out(arms);
        printed
    }

    /// An expression that gives the builder `local` back.
    fn setting(&mut self, step: &Step, local: &str, scope: &mut Scope) -> String {
        let code = self.value(&step.value, scope);
        if step.mutates {
            scope.statements.push(format!("{code};"));
        }
        scope.block(if step.mutates { local } else { &code })
    }

    /// The enum and the function of a set other than the driver's own.
    pub(super) fn action_set(&mut self, set: SetId) -> Support {
        let ActionSet { usage, local, .. } = &self.plan.sets[set.0];
        let Some(local) = local.map(|it| self.plan.part(it)) else { return Support::default() };
        let name = if let Ty::Named(name, _) = local.ty.without_refs() {
            self.index.origin(name).1
        } else {
            "Value"
        };
        let is_changed = matches!(local.ty, Ty::Ref { is_mut: true, .. });
        let name = if is_changed { format!("{name}Mut") } else { name.to_owned() };
        let verb = if *usage == Usage::Setting { "set" } else { "use" };
        let names = [format!("{name}Op"), format!("{verb}_{}", name.to_snake_case())];
        self.support(Item::Set(set), names, |printer, named| printer.set_items(set, local, named))
    }

    /// Prints that enum and that function, which works on `local`. They have the names in `named`.
    fn set_items(&mut self, set: SetId, local: &Part, named: Support) -> Support {
        let (planned, owner) = (&self.plan.sets[set.0], self.owner.clone());
        let mut printed = self.arms(set);
        let (can_fail, is_async, op) = (printed.can_fail(), printed.is_async(), &named.name);
        let is_setting = planned.usage == Usage::Setting;
        let ty = self.ty(&local.ty, if is_setting { "'static" } else { "'_" });
        let output = if is_setting { ty.clone() } else { self.runtime("Reply") };
        let output = if can_fail { format!("Option<{output}>") } else { output };
        let (parameter, start, more_indent, end) = match planned.usage {
            Usage::Several { shows } => {
                let joined = self.runtime("drive::joined");
                let ending_with =
                    |last: &str| some_if(can_fail, &format!("{joined}(replies, {last})"));
                for arm in printed.arms.iter_mut().filter(|it| it.consumes) {
                    arm.body = format!("return {}", ending_with(&arm.body));
                }
                let first = match shows {
                    true => format!("vec![{}]", self.reply_of(&local.name)),
                    false => "Vec::new()".to_owned(),
                };
                let last = ending_with(&self.reply_of("()"));
                let start = format!(
                    "let mut replies = {first};\n    for op in ops {{\n    let reply = match op {{"
                );
                let end = format!("}};\n    replies.push(reply);\n    }}\n    {last}");
                (format!("ops: Vec<{op}>"), start, 4, end)
            }
            _ => {
                let [open, close] = if can_fail { ["Some(", ")"] } else { ["", ""] };
                (format!("op: {op}"), format!("{open}match op {{"), 0, format!("}}{close}"))
            }
        };
        let is_mut = !local.is_reference && planned.steps().any(|it| it.mutates);
        let mutability = if is_mut { "mut " } else { "" };
        let asyncness = if is_async { "async " } else { "" };
        let mut lines = Lines::default();
        lines.line(&owner, &format!("\n{}\nenum {op} {{", self.derives()));
        lines.append(printed.variants());
        let parts = self.part_parameters(&printed.parts, "&mut ");
        let parameters = format!("{mutability}{}: {ty}{parts}, {parameter}", local.name);
        let head = format!("{asyncness}fn {}({parameters}) -> {output}", named.function);
        lines.line(&owner, &format!("}}\n\n{head} {{\n    {start}"));
        lines.append(printed.matching(op, more_indent));
        lines.line(&owner, &format!("    {end}\n}}"));
        Support { lines, parts: printed.parts, can_fail, is_async, ..named }
    }
}

/// The comments that say which methods are not called, and why. Those with one reason share one.
fn left_out(arms: &[Arm]) -> Vec<String> {
    let is_called = |name: &str| arms.iter().any(|arm| arm.key() == name && !arm.steps.is_empty());
    let mut groups: Vec<(&String, Vec<String>)> = Vec::new();
    for arm in arms.iter().filter(|arm| !is_called(arm.key())) {
        let (Some(reason), name) = (&arm.reason, format!("`{}`", arm.key())) else { continue };
        match groups.iter_mut().find(|(other, names)| *other == reason || names.contains(&name)) {
            Some((_, names)) => names.extend((!names.contains(&name)).then_some(name)),
            None => groups.push((reason, vec![name])),
        }
    }
    groups
        .into_iter()
        .map(|(reason, names)| format!("{LEFT_OUT} {} ({reason}).", names.join(", ")))
        .collect()
}
