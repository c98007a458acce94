//! What stands in for a trait that the system depends on: one of the crate's own types, a stub whose
//! answers are drawn, or the test's clock.

use super::arguments::Argument;
use super::generics::value;
use super::naming::{camel, plain_name};
use super::{Arm, Planner, Reason, Step, Stub, StubImpl, StubMethod, Value, Wrapper, free};
use crate::api::{Bound, DefId, Effect, Effects, Method, Name, Receiver, Substitution, Ty, sleeps};
use syn::{Item, TraitItem};

/// A type with one of these in its name is meant for tests.
const TEST_DOUBLES: [&str; 7] = ["Memory", "Mem", "Fake", "Mock", "Stub", "Test", "Sandbox"];

impl Planner<'_> {
    /// How well the crate's own `ty` stands in for a trait: the lower the better, and `None` if a
    /// driver must not use it. A stub has the rank 2.
    pub(super) fn rank_as_dependency(&mut self, ty: &Ty, of_trait: DefId) -> Option<usize> {
        let def = ty.def().filter(|_| self.paths.can_name(ty))?;
        let blocks = self.index.blocks(def);
        let own = blocks
            .iter()
            .filter(|it| it.of_trait.as_ref().is_some_and(|it| it.name.def() == Some(of_trait)));
        let mut effects = Effects::new();
        own.flat_map(|block| &block.methods)
            .for_each(|method| effects.extend(self.graph.reach(method).effects));
        if self.objection(&effects, false).is_some() || self.is_mock(def) {
            return None;
        }
        let name = self.index.name(def);
        let has_state = self.index.variants(ty).iter().any(|it| !it.fields.is_empty());
        // A stub shows the calls that such a trait is there for, and can make them fail.
        let is_told = self
            .index
            .methods_of_trait(of_trait)
            .iter()
            .any(|(method, _)| self.product(&method.output) == Ty::unit());
        Some(match (has_state, is_told) {
            (true, _) if TEST_DOUBLES.iter().any(|it| name.contains(it)) => 0,
            (true, _) | (false, false) => 1,
            (false, true) => 3,
        })
    }

    /// Whether mockall made it, so that it panics at each call that it was not told to expect.
    fn is_mock(&self, def: DefId) -> bool {
        let methods = self.index.methods(def);
        let expects = |it: &Method| it.name.starts_with("expect_") || it.name.ends_with("_context");
        methods.iter().any(|it| it.name == "checkpoint") && methods.iter().any(expects)
    }

    /// Notes that `ty` stands in for a trait, so that the system's calls may go to its methods.
    pub(super) fn add_dependency(&mut self, ty: &Ty) {
        if let Some(def) = ty.def()
            && !self.dependencies.contains(ty)
        {
            self.graph.add_type(def);
            self.dependencies.push(ty.clone());
        }
    }

    /// The type of the stub that meets `bounds`, the first of which is a trait whose source was read.
    pub(super) fn stub(&mut self, bounds: &[Bound]) -> Result<Ty, Reason> {
        let is_first = |(nth, bound): &(usize, &Bound)| {
            bound.name.def().is_some() && bounds[..*nth].iter().all(|it| it.name != bound.name)
        };
        let mut traits =
            Vec::from_iter(bounds.iter().enumerate().filter(is_first).map(|it| it.1.clone()));
        let key = traits
            .first()
            .and_then(|it| it.name.def())
            .ok_or("needs a trait that can't be read")?;
        let ty = Ty::Named(Name::Stub(key), Vec::new());
        if self.plan.stubs.contains_key(&key) {
            return Ok(ty);
        }
        let mut done = 0;
        while let Some(def) = traits.get(done).and_then(|it| it.name.def()) {
            let inherited =
                self.index.supertraits(def).into_iter().filter(|it| it.name.def().is_some());
            traits.extend(Vec::from_iter(
                inherited.filter(|it| traits.iter().all(|known| known.name != it.name)),
            ));
            done += 1;
        }
        let is_clock = self.index.is_clock_trait(key);
        let wish =
            if is_clock { "TestClock".to_owned() } else { format!("Stub{}", self.index.name(key)) };
        let name = free(&wish, |name| self.plan.stubs.values().any(|it| it.name == name));
        // Its own methods may mention it.
        self.plan.stubs.insert(key, Stub { name, is_clock, impls: Vec::new() });
        let outer = (std::mem::take(&mut self.attempt), std::mem::take(&mut self.building));
        let impls: Result<Vec<_>, _> = traits.iter().map(|it| self.stub_impl(key, it)).collect();
        (self.attempt, self.building) = outer;
        match impls {
            Ok(impls) => self.plan.stubs.entry(key).and_modify(|stub| stub.impls = impls),
            Err(reason) => {
                self.plan.stubs.remove(&key);
                return Err(format!(
                    "no stub can be written for `{}`: {reason}",
                    self.index.name(key)
                ));
            }
        };
        self.plan.effects.extend(is_clock.then_some(Effect::TestClock));
        Ok(ty)
    }

    fn stub_impl(&mut self, key: DefId, of_trait: &Bound) -> Result<StubImpl, Reason> {
        let def = of_trait
            .name
            .def()
            .filter(|_| self.paths.of(&of_trait.name).is_some())
            .ok_or("a trait is not public")?;
        let own = Ty::Named(Name::Stub(key), Vec::new());
        let of_trait = of_trait.map_types(&|ty| {
            ty.map(&|part| {
                if part.is_open() && !matches!(part, Ty::Named(..)) { value() } else { part }
            })
        });
        let mut given: Substitution = self.index.generics(def).given(&of_trait.args);
        given.insert("Self".to_owned(), own);
        let assigned = |part: Ty| match &part {
            Ty::Assoc(base, name) if matches!(**base, Ty::Named(Name::Stub(_), _)) => {
                of_trait.assoc(name).cloned().unwrap_or_else(value)
            }
            _ => part,
        };
        let filled = |ty: &Ty| ty.substitute(&given).map(&assigned);
        let mut block = StubImpl {
            of_trait: of_trait.clone(),
            types: Vec::new(),
            constants: Vec::new(),
            methods: Vec::new(),
        };
        let Item::Trait(declared) = self.index.item(def) else { return Ok(block) };
        for member in &declared.items {
            match member {
                TraitItem::Type(it) => block.types.push((
                    it.ident.to_string(),
                    of_trait.assoc(&it.ident.to_string()).cloned().unwrap_or_else(value),
                )),
                TraitItem::Const(it) if it.default.is_none() => {
                    let ty = filled(&self.index.type_in(def, &it.ty));
                    let value = self.argument(&Argument::answer(), &ty)?;
                    block.constants.push((it.ident.to_string(), ty, value));
                }
                _ => {}
            }
        }
        for (method, is_required) in self.index.methods_of_trait(def) {
            let is_callback = method.output == Ty::unit()
                && method.receiver == Receiver::Mutable
                && method.is_owed();
            let method = method.map_types(&filled);
            if self.index.is_clock_trait(def) && is_required {
                block.methods.push(self.clock_method(&method)?);
            } else if is_required || is_callback {
                block.methods.push(self.stub_method(key, &method)?);
            }
        }
        Ok(block)
    }

    /// A method that logs its call, and gives the next answer that an action has left for it.
    fn stub_method(&mut self, key: DefId, method: &Method) -> Result<StubMethod, Reason> {
        let (mut params, mut logged) = (Vec::<Option<String>>::new(), Vec::new());
        for (wish, ty) in &method.inputs {
            let name = free(plain_name(wish), |name| params.iter().flatten().any(|it| it == name));
            let is_matched = self.index.is_enum(ty) && !self.can_show(ty);
            let shown =
                self.shown(ty, &if is_matched { format!("&{name}") } else { name.clone() }, 0);
            params.push(shown.as_ref().map(|_| name));
            logged.extend(shown.map(|it| format!("&{it}")));
        }
        let logged = logged.join(", ");
        let stub = if method.receiver == Receiver::None {
            "@[pac_runtime::drive::Stub]::default()"
        } else {
            "self.0"
        };
        let call = format!("({:?}, &[{logged}])", method.name);
        let future = self.output_of_future(&method.output);
        let answer = future.as_ref().unwrap_or(&method.output);
        let mut body = match *answer == Ty::unit() {
            true => Value::code(format!("{stub}.log{call}"), []),
            false => {
                let value = self.argument(&Argument::answer(), answer)?;
                self.add_answer_arm(key, method, answer, &value);
                Value::code(format!("{stub}.answer{call}.unwrap_or_else(|| $0)"), [value])
            }
        };
        if future.is_some() {
            let template = match method.output.is("Pin") {
                true => "Box::pin(std::future::ready($0))",
                false => "std::future::ready($0)",
            };
            body = Value::code(template, [body]);
        }
        Ok(StubMethod { name: method.name.clone(), params, body })
    }

    fn add_answer_arm(&mut self, key: DefId, method: &Method, ty: &Ty, answer: &Value) {
        if answer.field_count() > 0 && self.paths.can_name(ty) {
            let leave =
                format!("@[pac_runtime::drive::Stub]::will_answer({:?}, move ||", method.name);
            let code = |template| Value::typed(template, ty, [answer.clone()]);
            let can_fail = self.plan.has(answer, |part| match part {
                Value::Call(call) => !call.preconditions.is_empty(),
                other => matches!(other, Value::Success(..)),
            });
            // Only the action can be skipped, so an answer that may fail is built there. One that is
            // not `Send` can't be handed over, and is built a second time when it is asked for.
            let values = match can_fail {
                true => {
                    let twice = code(format!(
                        "{{ let make = move || -> Option<$U> {{ Some($0) }}; make.clone()().map(|_| {leave} make().unwrap())) }}"
                    ));
                    let once = code(format!("{{ let made: $U = $0; {leave} made) }}"));
                    vec![once, Value::Success(Box::new(twice), Wrapper::Option)]
                }
                false => vec![code(format!("{leave} -> $U {{ $0 }})"))],
            };
            let name = camel(&method.name);
            let longer_names = vec![format!("{}{name}WillAnswer", self.index.name(key))];
            self.plan.arms_mut().push(Arm {
                stub: Some(key),
                longer_names,
                variant: format!("{name}WillAnswer"),
                steps: values.into_iter().map(Step::of).collect(),
                ..Arm::default()
            });
        }
    }

    /// A method of a clock trait, which reads or moves the test's clock.
    fn clock_method(&mut self, method: &Method) -> Result<StubMethod, Reason> {
        let (params, body) = match sleeps(method) {
            true => (
                vec![Some("duration".to_owned())],
                Value::code("@[pac_runtime::clock]::advance(duration)", []),
            ),
            false => (
                Vec::new(),
                self.time_now(&method.name, &method.output)
                    .ok_or("its type of time is not known")?,
            ),
        };
        Ok(StubMethod { name: method.name.clone(), params, body })
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    const SERVICE: &str = "pub trait Repo { fn save(&mut self, item: u8); }
        pub trait Mailer: Send { fn send(&self, to: &str) -> Result<(), Box<dyn std::error::Error>>; }
        pub struct DiskRepo(u8); impl Repo for DiskRepo { fn save(&mut self, item: u8) { std::fs::write(\"a\", [item]); } }
        #[derive(Default)] pub struct MemoryRepo(Vec<u8>); impl Repo for MemoryRepo { fn save(&mut self, item: u8) { self.0.push(item) } }
        pub struct Console; impl Mailer for Console { fn send(&self, to: &str) -> Result<(), Box<dyn std::error::Error>> { Ok(()) } }
        pub struct Subject<M>(Box<dyn Repo>, M);
        impl<M: Mailer> Subject<M> { pub fn new(repo: Box<dyn Repo>, mailer: M) -> Self { Self(repo, mailer) } }";

    #[test]
    fn a_dependency_is_the_crates_in_memory_type_or_else_a_stub_that_can_fail() {
        driver(SERVICE)
            .has(&[
                "Subject::new(Box::new(MemoryRepo::default()), StubMailer::default())",
                "SendWillAnswer(Result<(), ()>)",
                "self.0.answer(\"send\", &[&to]).unwrap_or_else(|| Ok(()))",
            ])
            .lacks(&["constant"]);
    }

    #[test]
    fn a_clock_trait_gets_the_tests_clock() {
        driver(
            "pub trait Clock { fn now_ms(&self) -> u64; } pub struct Real; impl Clock for Real { fn now_ms(&self) -> u64 { 0 } }
            pub struct Subject<C: Clock = Real>(C);
            impl Subject { pub fn new() -> Self { Self(Real) } }
            impl<C: Clock> Subject<C> { pub fn with_clock(clock: C) -> Self { Self(clock) } pub fn pass(&self) -> u64 { self.0.now_ms() } }",
        )
        .has(&["clock = manual", "impl Clock for TestClock", "as_millis() as u64", "`new` (only for the real clock"]);
    }

    #[test]
    fn a_mock_that_needs_expectations_is_passed_over() {
        let mock = "#[derive(Default)] pub struct MockMailer(u8);
            impl MockMailer { pub fn checkpoint(&mut self) {} pub fn expect_send(&mut self) {} }
            impl Mailer for MockMailer { fn send(&self, to: &str) -> Result<(), Box<dyn std::error::Error>> { panic!() } }";
        driver(&format!("{SERVICE} {mock}")).has(&["StubMailer::default()"]).lacks(&["MockMailer"]);
    }

    #[test]
    fn an_answer_that_may_fail_is_built_by_its_action() {
        driver(
            "pub struct Email(String); impl Email { pub fn parse(text: &str) -> Result<Self, ()> { Err(()) } }
            pub struct User { pub email: Email, pub age: u8 } pub trait Repo { fn find(&self) -> Result<Option<User>, ()>; }
            pub struct Subject<R>(R); impl<R: Repo> Subject<R> { pub fn new(repo: R) -> Self { Self(repo) } }",
        )
        .has(&["let made: Result<Option<User>, ()> = match answer {", "item.build()?", "Stub::will_answer(\"find\", move || made)"]);
    }
}
