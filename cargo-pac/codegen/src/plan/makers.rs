//! The ways to get a new value of a type: its constructors, free functions, factories and builders.

use super::arguments::Argument;
use super::calls::Called;
use super::members::Member;
use super::naming::{camel, has_word};
use super::{
    Access, ActionSet, Arm, Planner, Reason, Role, SetId, Step, Target, Usage, Value, is_same,
    make_unique,
};
use crate::api::{DefId, Field, Name, Receiver, Substitution, Ty, Variant, Visibility};

/// A constructor with one of these words in its name trusts its caller, or makes a placeholder.
const TRUSTING: [&str; 8] =
    ["raw", "unchecked", "deserialize", "ffi", "ptr", "dangling", "null", "invalid"];
/// A type with such a name exists to make others, so its methods count even beside a constructor.
const FACTORIES: [&str; 4] = ["Builder", "Factory", "Options", "Config"];

/// A function that gives a value of some type.
#[derive(Clone)]
pub struct Maker {
    pub member: Member,
    pub source: Source,
}

/// Where a [`Maker`] is.
#[derive(Clone)]
pub enum Source {
    /// It is associated with this type. If it takes `self`, a value of that type is made first.
    Type(Ty),
    /// It is a free function with this path.
    Function(String),
}

impl Maker {
    /// Whether it is how people usually make a value from nothing but plain data.
    pub fn is_ordinary(&self) -> bool {
        let name = &self.member.method.name;
        self.member.method.is_owed() && !self.member.is_for_another && !has_word(name, &TRUSTING)
    }
}

/// The name of the pointer and the type behind it, if `ty` is an `Arc`, an `Rc` or a `Box`.
pub fn pointed(ty: &Ty) -> Option<(&str, &Ty)> {
    match ty.standard() {
        (name @ ("Arc" | "Rc" | "Box"), [inner]) => Some((name, inner)),
        _ => None,
    }
}

impl Planner<'_> {
    /// What a function that returns `output` gives, once it is awaited and has succeeded.
    pub(super) fn product(&self, output: &Ty) -> Ty {
        self.awaited(output).unwrapped().clone()
    }

    /// What `ty` gives once it is awaited, or `ty` itself if it is no future.
    pub(super) fn awaited(&self, ty: &Ty) -> Ty {
        self.output_of_future(ty).unwrap_or_else(|| ty.clone())
    }

    /// The part of that which is a value of `def`. It may come with others, as the ends of a channel do.
    fn product_of(&self, output: &Ty, def: DefId) -> Option<Ty> {
        match self.product(output) {
            Ty::Tuple(parts) if parts.iter().all(|it| it.def().is_some()) => {
                parts.into_iter().find(|it| it.def() == Some(def))
            }
            whole => Some(pointed(&whole).map_or(&whole, |it| it.1).clone())
                .filter(|it| it.def() == Some(def)),
        }
    }

    /// What a function that returns `output` gives, if that is a pointer.
    pub(super) fn pointer_from(&self, output: &Ty) -> Option<Ty> {
        Some(self.product(output)).filter(|it| pointed(it).is_some())
    }

    /// The pointer to a `ty` that its makers give, if they give no bare one.
    pub(super) fn pointer_to(&mut self, ty: &Ty) -> Option<Ty> {
        let maker = self.makers(ty).into_iter().find(Maker::is_ordinary)?;
        let Ty::Named(name, _) = self.pointer_from(&maker.member.method.output)? else {
            return None;
        };
        Some(Ty::Named(name, vec![ty.clone()]))
    }

    /// The functions that give a `ty`. Its own constructors come first. Those that give it behind a
    /// pointer count only if there is no other ordinary one.
    pub(super) fn makers(&mut self, ty: &Ty) -> Vec<Maker> {
        let Some(def) = ty.def() else { return Vec::new() };
        let is_own = |it: &&Member| {
            it.method.receiver == Receiver::None && it.known_trait() != "Deserialize"
        };
        let members = self.members(ty);
        let own = members
            .iter()
            .filter(is_own)
            .filter(|it| self.product_of(&it.method.output, def).is_some());
        let mut makers = Vec::from_iter(
            own.map(|it| Maker { member: it.clone(), source: Source::Type(ty.clone()) }),
        );
        let table = self.paths.table(if self.index.source(def.0).is_expanded {
            def.0
        } else {
            self.paths.home
        });
        for (&function, path) in
            table.iter().filter(|it| it.0.0 == def.0 && !self.index.is_of_tests(*it.0))
        {
            let member = self.index.function(function).map(Member::of_function);
            let member = member.and_then(|member| Some(self.fitted(&member, ty)?.0));
            makers.extend(
                member.map(|member| Maker { member, source: Source::Function(path.clone()) }),
            );
        }
        let has_own = makers
            .iter()
            .any(|it| it.is_ordinary() && !matches!(it.member.known_trait(), "From" | "TryFrom"));
        for &factory in table.keys().filter(|it| it.0 == def.0 && **it != def) {
            let is_named = FACTORIES.iter().any(|it| self.index.name(factory).ends_with(it));
            let is_wanted = is_named
                || factory == self.subject
                || (!has_own && def == self.subject)
                || self.is_returned_by(def, factory);
            if is_wanted && self.index.named_type(factory) == Some(Ty::of(factory)) {
                makers.extend(self.factory_methods(factory, ty));
            }
        }
        let is_bare = |it: &Maker| self.pointer_from(&it.member.method.output).is_none();
        if makers.iter().any(|it| it.is_ordinary() && is_bare(it)) {
            makers.retain(is_bare);
        }
        makers
    }

    /// Whether `def` has a function without `self` that gives a `factory`, as `builder()` does.
    fn is_returned_by(&self, def: DefId, factory: DefId) -> bool {
        self.index
            .methods(def)
            .iter()
            .any(|it| it.receiver == Receiver::None && it.output.def() == Some(factory))
    }

    /// The methods of another type that give a `ty`.
    fn factory_methods(&mut self, factory: DefId, ty: &Ty) -> Vec<Maker> {
        let generics = self.index.generics(factory);
        let params = generics.params.iter().map(|it| Ty::Param(it.name.clone()));
        let (open, mut makers) = (Ty::Named(Name::Def(factory), params.collect()), Vec::new());
        // What the system's own methods give, they give as results.
        let is_subject = factory == self.subject;
        let is_apt = |it: &&Member| {
            it.known_trait().is_empty() && (!is_subject || it.method.receiver == Receiver::None)
        };
        for member in self.members(&open).iter().filter(is_apt) {
            let Some((member, mut given)) = self.fitted(member, ty) else { continue };
            let mut rest = generics.clone();
            rest.params.retain(|param| !given.contains_key(&param.name));
            given.extend(self.choose(&rest, &generics.bounds, 0));
            let member = Member { method: member.method.substitute(&given), ..member };
            makers.push(Maker { member, source: Source::Type(open.substitute(&given)) });
        }
        makers
    }

    /// `member` with the type arguments that make it give a `ty`, and those arguments.
    fn fitted(&self, member: &Member, ty: &Ty) -> Option<(Member, Substitution)> {
        let product =
            self.product_of(&member.method.output, ty.def()?).filter(|it| is_same(it, ty))?;
        let mut given = Substitution::new();
        product.unify(ty, &mut given);
        let mut method = member.method.substitute(&given);
        method.generics.params.retain(|param| !given.contains_key(&param.name));
        Some((Member { method, ..member.clone() }, given))
    }

    /// Whether a function that returns `output` gives the system, or a builder of it. Such a function is
    /// called by an action that starts anew.
    pub(super) fn starts_a_maker(&mut self, output: &Ty) -> bool {
        let Some((_, ty)) = self.main_part() else { return false };
        let product = self.product(output);
        let is_its_factory = |it: &Maker| matches!(&it.source, Source::Type(factory) if factory.def() == product.def());
        let is_held_so = self.plan.pointer.is_some() || self.pointer_from(output).is_none();
        is_held_so && self.product_of(output, self.subject).is_some()
            || self.makers(&ty).iter().any(is_its_factory)
    }

    /// The call of `maker`, for the argument `outer`.
    pub(super) fn make(&mut self, maker: &Maker, outer: &Argument) -> Result<Called, Reason> {
        let Maker { member, source } = maker;
        let target = match (source, member.method.receiver) {
            (Source::Function(path), _) => Target::Function(path.clone()),
            (Source::Type(ty), Receiver::None) => {
                Target::Type { ty: ty.clone(), is_explicit: self.attempt > 0 }
            }
            (Source::Type(factory), _) => {
                let argument =
                    Argument { name: self.noun(factory), is_factory: true, ..outer.inner() };
                let lasting = factory.reference(false);
                Target::Method(
                    self.constants(&argument, &lasting)
                        .map_or_else(|| self.argument(&argument, factory), Ok)?,
                )
            }
        };
        if self.is_forged_from(maker) {
            return Err("takes a value that only the type itself should make".to_owned());
        }
        self.call(target, member, outer)
    }

    /// Whether it puts the system together from its own insides: a value with private fields that the
    /// system holds and also gives out.
    fn is_forged_from(&mut self, Maker { member, source }: &Maker) -> bool {
        let Source::Type(ty) = source else { return false };
        let is_inside = |(_, input): &(String, Ty)| {
            let is_it = |part: &Ty| part.def().is_some() && part.def() == input.def();
            let gives_it = self.index.methods(self.subject).iter().any(|it| it.output.has(&is_it));
            self.is_opaque(input)
                && input.def() != ty.def()
                && gives_it
                && self.index.holds(ty, &is_it)
        };
        ty.def() == Some(self.subject)
            && member.method.name.contains("from")
            && member.method.inputs.iter().any(is_inside)
    }

    /// Whether only the crate of `ty` may build this variant of it, and the driver is in another.
    pub(super) fn is_sealed(&self, ty: &Ty, variant: &Variant) -> bool {
        variant.is_sealed && ty.def().is_some_and(|def| def.0 != self.paths.module.0)
    }

    /// Whether it is a struct with a field that the driver can't see, or should not set.
    pub(super) fn is_opaque(&self, ty: &Ty) -> bool {
        let is_hidden = |it: &Field| {
            !self.paths.sees(it.visibility) || matches!(it.visibility, Visibility::Private(_))
        };
        let mut whole = self.index.variants(ty).into_iter().filter(|it| it.name.is_none());
        whole.any(|it| self.is_sealed(ty, &it) || it.fields.iter().any(is_hidden))
    }

    /// The actions that change a value of `ty` before it is used, if it has any. With `is_any`, every
    /// method that changes it counts, and otherwise only those that are named as setters are.
    pub(super) fn settings(&mut self, ty: &Ty, is_any: bool, outer: &Argument) -> Option<SetId> {
        let is_its = |set: &ActionSet| {
            set.usage == Usage::Setting && set.local.is_some_and(|it| self.plan.part(it).ty == *ty)
        };
        if let Some(known) = self.plan.sets.iter().position(is_its) {
            return Some(SetId(known));
        }
        let local = self.add_part(&self.noun(ty), ty, Role::Local);
        let outer =
            Argument { is_standalone: true, effects: outer.effects.clone(), ..Argument::default() };
        let mut arms = Vec::new();
        for member in self.members(ty).iter() {
            let method = &member.method;
            let gives_itself = is_same(self.product(&method.output).without_refs(), ty);
            let is_setter = match method.receiver {
                Receiver::Owned => gives_itself,
                Receiver::Mutable => gives_itself || method.output == Ty::unit(),
                _ => false,
            };
            let is_named = ["set_", "with_"].iter().any(|it| method.name.starts_with(it));
            let takes_itself = method.inputs.iter().any(|it| it.1.without_refs().def() == ty.def());
            if !is_setter
                || takes_itself
                || method.is_async
                || !member.known_trait().is_empty()
                || !(is_any || is_named)
            {
                continue;
            }
            arms.push(self.arm(member, "", &|planner| {
                let target = Target::Method(Value::Part(local, Access::Receiver));
                let value = planner.call(target, member, &outer)?.success();
                Ok(Step { mutates: method.receiver == Receiver::Mutable, ..Step::of(value) })
            }));
        }
        let fields = self.index.variants(ty).into_iter().flat_map(|it| it.fields);
        for field in
            Vec::from_iter(fields.filter(|it| it.visibility == Visibility::Public && is_any))
        {
            let argument = self.field_argument(&field, ty, &outer);
            if let Ok(value) = self.argument(&argument, &field.ty)
                && value.field_count() > 0
            {
                let value = Value::code(
                    format!("$0.{} = $1", field.name),
                    [Value::Part(local, Access::Receiver), value],
                );
                arms.push(Arm::plain(
                    &format!("Set{}", camel(&field.name)),
                    Step { mutates: true, ..Step::of(value) },
                ));
            }
        }
        arms.iter().find(|arm| !arm.steps.is_empty())?;
        make_unique(&mut arms, &[]);
        self.plan.sets.push(ActionSet { usage: Usage::Setting, local: Some(local), arms });
        Some(SetId(self.plan.sets.len() - 1))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn a_builders_settings_are_drawn() {
        driver(
            "pub struct Subject(u8); pub struct Plan(u8);
            impl Subject { pub fn plan() -> Plan { Plan(0) } pub fn get(&self) -> u8 { self.0 } }
            impl Plan { pub fn size(self, size: u8) -> Self { Self(size) } pub fn build(self) -> Subject { Subject(self.0) } }",
        )
        .has(&["settings.into_iter().fold(Subject::plan(), set_plan).build()", "PlanOp::Size(size) => plan.size(size)"]);
    }

    #[test]
    fn a_type_that_only_a_factory_makes_starts_from_each_static_one() {
        driver(
            "#[derive(Debug)] pub struct Kind(u8); pub struct Subject(u8);
            pub static ONE: &Kind = &Kind(1); pub static TWO: &Kind = &Kind(2);
            impl Kind { pub fn start(&'static self) -> Subject { Subject(self.0) } }
            impl Subject { pub fn step(&mut self) {} }",
        )
        .has(&[
            "Start(#[action(values = [ONE, TWO])] &'static Kind)",
            "fn fresh() -> Subject { ONE.start() }",
        ]);
    }

    #[test]
    fn the_system_is_not_put_together_from_its_insides() {
        driver(
            "pub struct Node(u8); pub struct Subject(Node);
            impl Node { pub fn new(label: u8) -> Self { Self(label) } }
            impl Subject { pub fn new() -> Self { Self(Node(0)) } }
            impl From<Node> for Subject { fn from(node: Node) -> Self { Self(node) } }
            impl AsRef<Node> for Subject { fn as_ref(&self) -> &Node { &self.0 } }",
        )
        .has(&["`from` (takes a value that only the type itself should make)"]);
    }

    #[test]
    fn a_builder_that_may_need_settings_starts_with_some() {
        driver(
            "pub struct Subject; #[derive(Default)] pub struct Builder { max: Option<u8> }
            impl Subject { pub fn builder() -> Builder { Builder::default() } pub fn hit(&mut self) {} }
            impl Builder { pub fn max(self, max: u8) -> Self { self } pub fn build(self) -> Result<Subject, ()> { Err(()) } }",
        )
        .has(&["first_valid(|settings: Vec<"]);
    }

    #[test]
    fn a_constructor_may_give_a_pointer() {
        let source = "use std::sync::Arc; pub struct Subject(u8); pub struct Pool(u8); pub trait Log {} impl Log for Pool {}
            impl Pool { pub fn new(size: u8) -> Arc<Self> { Arc::new(Self(size)) } }
            impl Subject {
                pub fn new() -> Arc<Self> { Arc::new(Self(0)) } pub fn start(self: Arc<Self>) {}
                pub fn join(&self, pool: Arc<Pool>) {} pub fn look(&self, pool: &Pool) {} pub fn log(&self, to: Arc<dyn Log>) {}
            }";
        driver(source).has(&[
            "fn fresh() -> Arc<Subject> { Subject::new() }",
            "Op::New => reply!(*subject = Subject::new())",
            "subject.clone().start()",
            "subject.join(Pool::new(pool))",
            "subject.look(&Pool::new(pool))",
            "subject.log(Pool::new(to))",
        ]);
        driver(&source.replace("pub struct Subject", "#[derive(Default)] pub struct Subject"))
            .has(&["fn fresh() -> Subject { Subject::default() }", "reply!(Subject::new())"]);
    }
}
