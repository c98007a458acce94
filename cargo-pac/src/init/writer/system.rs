//! What the system is made of, how it starts, and the driver's own arms.

use super::arms::make_unique;
use super::world::objection;
use super::{Draft, Part, Reason, Role, Writer, helpers};
use crate::api::{DefId, Effect, Effects, Method, Name, Receiver, Substitution, Ty};
use crate::init::plan::{Arm, Call, Field};
use heck::ToUpperCamelCase;

fn plain(variant: &str, body: String) -> Arm {
    Arm {
        variant: variant.to_owned(),
        calls: [Call { body, ..Call::default() }].into(),
        ..Arm::default()
    }
}

/// A field as a variable of `fresh`.
fn fixed(Field { name, declaration, is_mut }: &Field) -> String {
    let ty = declaration.rsplit(")] ").next().unwrap_or(declaration);
    let listed =
        declaration.strip_prefix("#[action(values = [").and_then(|it| it.split([',', ']']).next());
    let value = match ty {
        _ if super::names::INTEGERS.contains(&ty) => "4",
        "f32" | "f64" => "0.5",
        "Duration" => "Duration::from_secs(1)",
        _ => listed.unwrap_or("Default::default()"),
    };
    format!("let {}{name}: {ty} = {value}; ", if *is_mut { "mut " } else { "" })
}

impl Writer<'_> {
    /// For a new file. `attempt` chooses among the types that its parameters may have.
    pub fn write_all(&mut self, subject: DefId, attempt: usize) -> Result<(), Reason> {
        let ty = self.instantiate(subject, attempt)?;
        let makers = self.makers(&ty);
        self.plan_runtime(&ty, &makers);
        let has_constructor = self.methods(&ty).iter().any(|(_, it)| is_constructor(it, subject));
        let together =
            makers.iter().find_map(|(_, it)| match it.output.payload().unwrap_or(&it.output) {
                Ty::Tuple(types) if !has_constructor => Some(types.clone()),
                _ => None,
            });
        for core in together.unwrap_or(vec![ty.clone()]) {
            self.add_part(self.noun(&core), core, Role::Core)?;
        }
        self.add_others(&ty)?;
        self.write_arms(subject);
        self.finish_arms(&self.plan.effects(), &[]);

        let mut starts: Vec<(&str, &Call)> = self
            .plan
            .arms
            .iter()
            .filter_map(|arm| Some((&*arm.method, arm.start.as_ref()?)))
            .collect();
        starts.sort_by_key(|(name, call)| {
            (call.body.ends_with(".unwrap()"), *name != "new", call.fields.len())
        });
        let fresh = |call: &Call| Call {
            body: call.fields.iter().map(fixed).chain([call.body.clone()]).collect(),
            fields: Vec::new(),
            ..call.clone()
        };
        self.plan.fresh = starts.iter().map(|(_, call)| fresh(call)).collect();
        if !self.plan.fresh.is_empty() {
            return Ok(());
        }
        let constructors = self
            .methods(&ty)
            .into_iter()
            .map(|(_, it)| it)
            .filter(|it| is_constructor(it, subject));
        let names: Vec<String> =
            constructors.chain(makers.into_iter().map(|(_, it)| it)).map(|it| it.name).collect();
        let cause = self.plan.arms.iter().find(|arm| names.contains(&arm.method));
        Err(match cause {
            Some(Arm { method, reason: Some(reason), .. }) => {
                format!("no constructor can be called, as with `{method}` ({reason})")
            }
            _ => "it has no public constructor; `cargo pac init` lists other types, and one may hold it".to_owned(),
        })
    }

    /// The driver gets a tokio runtime if the system holds a timer, or a call sets one or spawns a task.
    fn plan_runtime(&mut self, ty: &Ty, makers: &[(String, Method)]) {
        let is_timer = |ty: &Ty| matches!(ty, Ty::Named(Name::Foreign(path), _) if path.starts_with("tokio::time"));
        let methods = self.methods(ty);
        let all = methods.iter().map(|it| &it.1).chain(makers.iter().map(|it| &it.1));
        let called = all.map(|it| self.graph.effects(it)).filter(|it| objection(it).is_none());
        let effects: Effects = called.flatten().collect();
        self.plan.has_runtime = effects.contains(&Effect::Tokio) || self.index.holds(ty, &is_timer);
        let awaited = helpers::awaited(effects.contains(&Effect::SpawnsTask));
        self.plan.items.insert("awaited".to_owned(), awaited);
    }

    /// The crate's free functions that give a `ty`, alone or with others, with their paths.
    fn makers(&mut self, ty: &Ty) -> Vec<(String, Method)> {
        let functions = self
            .exports
            .iter()
            .filter_map(|(&def, path)| Some((path.clone(), self.index.function(def)?)));
        let each = |(path, function): (String, Method)| {
            let output = function.output.payload().unwrap_or(&function.output);
            let parts = if let Ty::Tuple(parts) = output {
                &parts[..]
            } else {
                std::slice::from_ref(output)
            };
            let mut given = Substitution::new();
            parts
                .iter()
                .find(|part| part.def() == ty.def() && parts.iter().all(|it| it.def().is_some()))?
                .unify(ty, &mut given);
            let mut function = function.substitute(&given);
            function.generics.params.retain(|param| !given.contains_key(&param.name));
            Some((path, function))
        };
        functions.filter_map(each).collect()
    }

    fn add_part(&mut self, wish: String, ty: Ty, role: Role) -> Result<(), Reason> {
        let (name, written) = (self.free_name(&wish), self.write(&ty, "'static")?);
        let written = if role == Role::Handles { format!("Handles<{written}>") } else { written };
        self.parts.push(Part { place: format!("*{name}"), name, ty, written, role });
        Ok(())
    }

    /// Handles, what calls are lent, and a spare.
    fn add_others(&mut self, ty: &Ty) -> Result<(), Reason> {
        let methods: Vec<Method> =
            self.methods(ty).into_iter().map(|(_, it)| it).filter(Method::is_owed).collect();
        let inputs = || methods.iter().flat_map(|it| &it.inputs);
        for method in
            methods.iter().filter(|it| it.receiver == Receiver::Mutable || !it.inputs.is_empty())
        {
            let returned = method.output.payload().unwrap_or(&method.output);
            let Some(def) =
                returned.def().filter(|&def| self.index.generics(def).lifetimes.is_empty())
            else {
                continue;
            };
            let is_taken = inputs().any(|(_, input)| input.without_refs().def() == Some(def));
            let is_opaque = matches!(self.index.item(def), syn::Item::Struct(it) if !it.fields.iter().any(|it| matches!(it.vis, syn::Visibility::Public(_))));
            // What can be built by itself is data, unless that gives only one value, such as a null index.
            let own = self.methods(returned);
            let can_change = own.iter().any(|(_, it)| it.receiver == Receiver::Mutable);
            let is_data =
                own.iter().any(|(_, it)| it.name == "new" && (can_change || !it.inputs.is_empty()));
            if is_taken
                && !is_data
                && is_opaque
                && [Role::Core, Role::Handles]
                    .iter()
                    .all(|&role| self.part(role, returned).is_none())
            {
                let noun = self.noun(returned);
                let plural = if noun.ends_with(['s', 'x']) { "es" } else { "s" };
                let _ = self.add_part(noun + plural, returned.clone(), Role::Handles);
            }
        }
        // What a parameter's own associated type stands for, such as the text that edits apply to.
        let blocks = self.blocks(ty.def().ok_or("it is no type")?);
        for (block, method) in
            blocks.iter().flat_map(|block| block.methods.iter().map(move |it| (block, it)))
        {
            for (name, input) in &method.inputs {
                let Ty::Ref { is_mut: true, to, .. } = input else { continue };
                let lent = self.normalise(&to.substitute(&block.given(ty)));
                if matches!(**to, Ty::Assoc(..)) && self.part(Role::Lent, &lent).is_none() {
                    let _ = self.add_part(name.clone(), lent, Role::Lent);
                }
            }
        }
        let gives_another = |it: &Method| {
            matches!(it.receiver, Receiver::Shared | Receiver::Mutable)
                && it.name != "clone"
                && it.output.payload().unwrap_or(&it.output).def() == ty.def()
        };
        let needs_two = inputs().any(|(_, it)| it.without_refs().def() == ty.def())
            || methods.iter().any(gives_another);
        // Handles, and what is lent, belong to one subject.
        if needs_two && self.parts.len() == 1 {
            self.add_part("spare".to_owned(), ty.clone(), Role::Spare)?;
        }
        Ok(())
    }

    pub fn write_arms(&mut self, subject: DefId) {
        let cores: Vec<Part> =
            self.parts.iter().filter(|part| part.role == Role::Core).cloned().collect();
        let Some(main) = cores.iter().find(|part| part.ty.def() == Some(subject)) else { return };
        let mut arms = Vec::new();
        for (path, function) in self.makers(&main.ty) {
            let write = |writer: &mut Self, draft: &mut Draft, function: &Method| {
                let call =
                    format!("{}({})", writer.import(&path), writer.arguments(draft, function)?);
                writer
                    .stored(draft, &call, &function.output, true)
                    .ok_or("gives more than this system has".to_owned())
            };
            let arm = self.arm(&function, &[], &write);
            arms.push(Arm { variant: function.name.to_upper_camel_case(), ..arm });
        }
        arms.extend(self.arms_of(main, ""));
        for other in cores.iter().filter(|part| part.name != main.name) {
            let prefix = other.name.to_upper_camel_case();
            arms.extend(self.arms_of(other, &prefix));
            arms.push(plain(
                &format!("Drop{prefix}"),
                format!("reply!({} = {})", other.place, self.fresh(other)),
            ));
        }
        for part in self.parts.clone() {
            match part.role {
                Role::Spare => arms.push(plain(
                    "SwapWithSpare",
                    format!("reply!(mem::swap({}, {}))", main.name, part.name),
                )),
                Role::Lent => arms.push(plain(
                    &format!("Read{}", part.name.to_upper_camel_case()),
                    format!("reply!({})", part.name),
                )),
                _ => {}
            }
        }
        self.plan.arms = arms;
    }

    /// Adds the arms that move the clock, where `effects` call for them, and gives each arm a variant
    /// that is not `taken`.
    pub fn finish_arms(&mut self, effects: &Effects, taken: &[String]) {
        let clock = self.clock_arms(effects);
        self.plan.arms.extend(clock);
        make_unique(&mut self.plan.arms, taken);
    }
}

fn is_constructor(method: &Method, subject: DefId) -> bool {
    method.receiver == Receiver::None
        && method.output.payload().unwrap_or(&method.output).def() == Some(subject)
}
