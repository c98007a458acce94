//! A constructor that gives a builder, whose setters are drawn.

use super::{Draft, Writer, docs};
use crate::api::{Method, Receiver, Ty};
use crate::init::plan::{Arm, Guard, Usage};
use heck::{ToSnakeCase, ToUpperCamelCase};

struct Builder {
    setters: Vec<Method>,
    finisher: Method,
}

impl Writer<'_> {
    /// `Some` if `method` has no receiver, and gives something from which a `subject` is built.
    fn builder(&mut self, method: &Method, subject: &Ty) -> Option<Builder> {
        let ty = &method.output;
        ty.def().filter(|_| method.receiver == Receiver::None && ty.def() != subject.def())?;
        let own = self.methods(ty).into_iter().filter(|(block, _)| block.of_trait.is_none());
        let mut setters: Vec<Method> =
            own.map(|(_, it)| it).filter(|it| it.receiver != Receiver::None).collect();
        let builds =
            |it: &&Method| it.output.payload().unwrap_or(&it.output).def() == subject.def();
        let finishers = setters.iter().filter(builds).filter(|it| it.is_owed());
        let finisher = finishers.min_by_key(|it| it.inputs.len())?.clone();
        setters.retain(|it| it.output.without_refs().def() == ty.def());
        Some(Builder { setters, finisher })
    }

    /// The method, with the panics that its builder documents, if it gives one.
    pub(super) fn with_builders_docs(&mut self, method: &Method, subject: &Ty) -> Method {
        let builder = self.builder(method, subject);
        let parts = builder.iter().flat_map(|it| it.setters.iter().chain([&it.finisher]));
        let panics = parts.filter_map(|it| docs::panics(&it.docs));
        let docs = panics.fold(method.docs.clone(), |docs, it| format!("{docs}\n# Panics\n{it}\n"));
        Method { docs, ..method.clone() }
    }

    /// The method that finishes the builder which `method` gives, if it gives one.
    pub(super) fn finisher(&mut self, method: &Method, subject: &Ty) -> Option<Method> {
        Some(self.builder(method, subject)?.finisher)
    }

    /// `call` carried on until it gives a `subject`, and its type then.
    pub(super) fn finished(
        &mut self,
        draft: &mut Draft,
        call: &str,
        method: &Method,
        subject: &Ty,
    ) -> Option<(String, Ty)> {
        let Builder { setters, finisher } = self.builder(method, subject)?;
        let ty = &method.output;
        let known = self.guards.iter().position(|known| known.def() == ty.def());
        let nth = known.or_else(|| self.add_builder(ty, &setters)).filter(|_| draft.attempt < 2);
        let set = nth.map_or(call.to_owned(), |nth| {
            let Guard { op, function, .. } = &self.plan.guards[nth];
            let settings = self.field(draft, "settings", format!("Vec<{op}>"));
            format!("{settings}.into_iter().fold({call}, {function})")
        });
        let arguments = self.arguments(draft, &finisher).ok()?;
        Some((format!("{set}.{}({arguments})", finisher.name), finisher.output))
    }

    fn add_builder(&mut self, ty: &Ty, setters: &[Method]) -> Option<usize> {
        let (name, written) = (self.index.name(ty.def()?), self.write(ty, "'static").ok()?);
        let binding = self.free_name(&self.noun(ty));
        // Its function has no part of the system.
        let outer = std::mem::take(&mut self.parts);
        let write = |writer: &mut Self, draft: &mut Draft, setter: &Method| {
            let call = format!("{binding}.{}({})", setter.name, writer.arguments(draft, setter)?);
            if matches!(setter.output, Ty::Ref { .. }) {
                draft.call.mutates = true;
                draft.setup.push(format!("{call};"));
                return Ok(binding.clone());
            }
            Ok(call)
        };
        let mut arms = Vec::new();
        for setter in setters {
            // The arm that builds allows the panics.
            let arm = self.arm(&Method { docs: String::new(), ..setter.clone() }, &[], &write);
            arms.push(Arm { variant: setter.name.to_upper_camel_case(), ..arm });
        }
        self.parts = outer;
        arms.iter().find(|arm| !arm.calls.is_empty())?;
        super::arms::make_unique(&mut arms, &[]);
        let op = self.free_name(&format!("{name}Op"));
        let function = self.free_name(&format!("set_{}", name.to_snake_case()));
        let (others, usage) = (String::new(), Usage::Setting);
        self.guards.push(ty.clone());
        self.plan.guards.push(Guard { op, function, binding, ty: written, others, usage, arms });
        Some(self.guards.len() - 1)
    }
}
