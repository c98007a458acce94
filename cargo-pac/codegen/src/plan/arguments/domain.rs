//! Arguments of the user's own types. Each is built from its variants, its fields, its constants or a
//! constructor. One that takes several drawn values gets a mirror type.

use super::{Argument, constant, is_size};
use crate::api::{Field, Name, Receiver, Ty, Variant};
use crate::plan::makers::{Maker, pointed};
use crate::plan::naming::camel;
use crate::plan::{Literal, Mirror, MirrorId, Planner, Reason, Setting, Value, Way, free, is_same};
use syn::Item;

/// Types inside more than this many others are not built.
const DEEPEST: usize = 6;

/// All that decides how a value of a domain type is built, so that each is planned only once.
#[derive(PartialEq)]
pub struct Key {
    ty: Ty,
    argument: Argument,
    is_retry: bool,
    /// How many values of the same type it is inside.
    depth: usize,
}

impl Planner<'_> {
    pub(in crate::plan) fn domain_value(
        &mut self,
        argument: &Argument,
        ty: &Ty,
    ) -> Option<Result<Value, Reason>> {
        let Ty::Named(Name::Def(def), _) = ty else { return None };
        let (ty, name) = (&ty.erased(), self.index.name(*def));
        // A type that holds itself is built once more inside itself, and there it ends.
        let depth = self.depth_of(ty);
        if depth > 1 || self.building.len() > DEEPEST || !self.paths.can_name(ty) {
            return Some(Err(format!("no `{name}` can be made")));
        }
        let key =
            Key { ty: ty.clone(), argument: argument.clone(), is_retry: self.attempt > 0, depth };
        if let Some((_, known)) = self.domain_values.iter().find(|it| it.0 == key) {
            return Some(known.clone());
        }
        self.building.push(ty.clone());
        let ways = self.ways(&Argument { is_domain: true, ..argument.clone() }, ty);
        self.building.pop();
        let value = ways.map(|ways| self.one_of(argument, ty, ways, depth));
        self.domain_values.push((key, value.clone()));
        Some(value)
    }

    /// The rule for a pointer to a type whose constructors give that pointer.
    pub(super) fn made_pointer(
        &mut self,
        argument: &Argument,
        ty: &Ty,
    ) -> Option<Result<Value, Reason>> {
        let (pointer, inner) = match pointed(ty)? {
            (pointer, Ty::Any(bounds)) if bounds.first()?.name.def().is_some() => {
                (pointer, self.meeting(bounds, self.attempt))
            }
            (pointer, inner) => (pointer, inner.erased()),
        };
        // Its variants or its open fields give more values than one constructor does.
        if !self.is_opaque(&inner) {
            return None;
        }
        let mut makers = self.makers(&inner);
        makers.retain(|it| it.is_ordinary() && self.product(&it.member.method.output).is(pointer));
        let is_dependency = self.dependencies.contains(&inner);
        let maker = makers.iter().min_by_key(|it| self.rank(it, is_dependency))?;
        if self.depth_of(&inner) > 0 {
            return Some(Err(format!("no `{}` can be made", self.describe(&inner))));
        }
        self.building.push(inner);
        let called = self.make(maker, &Argument { is_domain: true, ..argument.clone() });
        self.building.pop();
        Some(called.map(|called| match called.success() {
            value if value.field_count() == 0 && !is_dependency => constant(argument, value),
            value => value,
        }))
    }

    /// How many values of `ty` are being planned, one inside another.
    fn depth_of(&self, ty: &Ty) -> usize {
        self.building.iter().filter(|it| *it == ty).count()
    }

    /// The ways to build it, of which there is at least one.
    fn ways(&mut self, argument: &Argument, ty: &Ty) -> Result<Vec<Way>, Reason> {
        let way = |name, value| Way { name, value, is_dropped: false };
        let variants = self.index.variants(ty);
        let mut failure = format!("no `{}` can be made", self.describe(ty));
        if self.index.is_enum(ty) {
            let open = Vec::from_iter(variants.iter().filter(|it| !self.is_sealed(ty, it)));
            let inner = in_mirror(argument);
            // Inside itself it must end, so there it is no loss to leave a variant out.
            let is_whole = self.depth_of(ty) == 1 && self.is_tested_type(ty);
            let built =
                Vec::from_iter(open.into_iter().filter_map(
                    |it| match self.literal(&inner, ty, it) {
                        Ok(value) => Some(way(it.name.clone(), value)),
                        Err(_) => is_whole.then(|| Way {
                            is_dropped: true,
                            ..way(it.name.clone(), Value::code("", []))
                        }),
                    },
                ));
            return if built.iter().all(|it| it.is_dropped) { Err(failure) } else { Ok(built) };
        }
        let is_dependency = self.dependencies.contains(ty);
        let mut makers = self.makers(ty);
        makers.retain(|it| {
            it.is_ordinary()
                && it.member.method.name != "now"
                && self.product(&it.member.method.output).def().is_some()
        });
        // One that only unwraps what a twin checks would make a fault of each bad argument.
        let inputs =
            |it: &Maker| Vec::from_iter(it.member.method.inputs.iter().map(|it| it.1.clone()));
        let can_refuse = |it: &Maker| it.member.method.can_fail();
        let checked = Vec::from_iter(makers.iter().filter(|it| can_refuse(it)).map(inputs));
        makers.retain(|it| {
            can_refuse(it)
                || !checked.contains(&inputs(it))
                || !self.index.body_calls(&it.member.method, &["unwrap", "expect"])
        });
        makers.sort_by_key(|it| self.rank(it, is_dependency));
        // Where a constructor checks its arguments, a literal would make values that the program never has.
        let checks = |it: &Maker| {
            it.member.method.can_fail() || !self.index.checks(&it.member.method).is_empty()
        };
        let is_checked =
            makers.iter().any(|it| it.member.method.name.contains("new") && checks(it));
        let is_visible =
            |variant: &&Variant| variant.fields.iter().all(|it| self.paths.sees(it.visibility));
        let whole = variants
            .first()
            .filter(is_visible)
            .filter(|_| !self.is_opaque(ty) && !is_checked && !is_dependency || makers.is_empty());
        if let Some(whole) = whole {
            let inner = if whole.fields.len() > 1 { in_mirror(argument) } else { argument.clone() };
            match self.literal(&inner, ty, whole) {
                Ok(value) => return Ok(vec![way(None, value)]),
                Err(reason) => failure = reason,
            }
        }
        let mut ways = Vec::from_iter(
            self.named_constants(ty)
                .into_iter()
                .filter(|_| !is_dependency)
                .map(|(name, value)| way(Some(name), value)),
        );
        // One constant, such as `ZERO`, adds nothing to a constructor.
        let has_choice = ways.len() > 1;
        for maker in &makers {
            let is_several = has_choice || maker.member.method.inputs.len() > 1;
            let inner = if is_several { in_mirror(argument) } else { argument.clone() };
            match self.built_by(maker, &inner, ty, is_dependency) {
                Ok(value) if !has_choice => return Ok(vec![way(None, value)]),
                Ok(value) if value.field_count() > 0 => {
                    let name = free(&camel(&maker.member.method.name), |name| {
                        ways.iter().any(|it| it.name.as_deref() == Some(name))
                    });
                    ways.push(way(Some(name), value));
                    break;
                }
                Ok(_) => {}
                Err(reason) => failure = reason,
            }
        }
        if ways.is_empty() { Err(failure) } else { Ok(ways) }
    }

    /// The best constructors come first. One that takes plain data gives many values.
    fn rank(&self, maker: &Maker, is_dependency: bool) -> impl Ord + use<> {
        let method = &maker.member.method;
        let takes_domain = method.inputs.iter().any(|it| it.1.without_refs().def().is_some());
        let is_builder = method.receiver != Receiver::None;
        let has_inputs = !method.inputs.is_empty() || is_builder;
        let is_foreign_trait =
            maker.member.of_trait.is_some() && maker.member.known_trait().is_empty();
        (
            has_inputs == is_dependency,
            is_foreign_trait,
            method.name != "new",
            takes_domain,
            maker.member.of_trait.is_some(),
            method.inputs.len(),
        )
    }

    fn built_by(
        &mut self,
        maker: &Maker,
        argument: &Argument,
        ty: &Ty,
        is_dependency: bool,
    ) -> Result<Value, Reason> {
        let value = self.make(maker, argument)?.success();
        let is_any = argument.is_factory || value.field_count() == 0;
        let is_own = self.is_tested_type(ty) && self.depth_of(ty) == 1;
        let may_configure = is_own && !is_dependency && self.attempt < 2;
        Ok(match may_configure.then(|| self.settings(ty, is_any, argument)).flatten() {
            Some(settings) => Value::Configured { start: Box::new(value), settings },
            None => value,
        })
    }

    /// The argument for one field of a `ty`.
    pub(in crate::plan) fn field_argument(
        &self,
        field: &Field,
        ty: &Ty,
        outer: &Argument,
    ) -> Argument {
        let is_named = !field.is_numbered();
        let key = if is_named {
            field.name.clone()
        } else {
            format!("{}.{}", self.describe(ty), field.name)
        };
        let number_use = self.index.use_of_field(self.subject, &key, &field.ty, &self.effects);
        match is_named {
            true => Argument {
                name: field.name.trim_start_matches("r#").to_owned(),
                number_use,
                ..outer.inner()
            },
            false => Argument {
                number_use: number_use.max(outer.number_use),
                is_factory: false,
                ..outer.clone()
            },
        }
    }

    fn literal(
        &mut self,
        argument: &Argument,
        ty: &Ty,
        variant: &Variant,
    ) -> Result<Value, Reason> {
        let arguments =
            Vec::from_iter(variant.fields.iter().map(|it| self.field_argument(it, ty, argument)));
        let sizes = arguments
            .iter()
            .zip(&variant.fields)
            .filter(|(it, field)| is_size(&field.ty, it.number_use));
        let (has_several_sizes, mut fields) = (sizes.count() > 1, Vec::new());
        for ((field, mut inner), letter) in variant.fields.iter().zip(arguments).zip('a'..) {
            inner.has_several_sizes |= has_several_sizes;
            if field.is_numbered() && (variant.name.is_some() || variant.fields.len() > 1) {
                inner.name =
                    if variant.fields.len() > 1 { letter.to_string() } else { "value".to_owned() };
            }
            fields.push((field.name.clone(), self.argument(&inner, &field.ty)?));
        }
        Ok(Value::Literal(Literal {
            ty: ty.clone(),
            variant: variant.name.clone(),
            style: variant.style,
            fields,
        }))
    }

    /// The constants and statics of this type that the driver can name, each with a name for a variant.
    fn named_constants(&self, ty: &Ty) -> Vec<(String, Value)> {
        let Some(def) = ty.without_refs().def() else { return Vec::new() };
        let mut all = Vec::new();
        for block in self.index.blocks(def).iter().filter(|it| it.of_trait.is_none()) {
            let own = block.constants.iter().filter(|it| {
                self.paths.sees(it.2) && is_same(&it.1.substitute(&block.given(ty)), ty)
            });
            all.extend(
                own.map(|(name, ..)| (camel(name), Value::typed(format!("$T::{name}"), ty, []))),
            );
        }
        for (&constant, path) in self.paths.table(def.0).iter().filter(|it| it.0.0 == def.0) {
            let written = match self.index.item(constant) {
                Item::Const(it) => &it.ty,
                Item::Static(it) if matches!(ty, Ty::Ref { .. }) => &it.ty,
                _ => continue,
            };
            let name = camel(self.index.name(constant));
            if is_same(&self.index.type_in(constant, written), ty)
                && all.iter().all(|it| it.0 != name)
            {
                all.push((name, Value::code(format!("@[{path}]"), [])));
            }
        }
        all
    }

    /// One of the statics that are references to a domain type, if there are any.
    pub(in crate::plan) fn constants(&mut self, argument: &Argument, ty: &Ty) -> Option<Value> {
        let ty = &ty.erased();
        let ways = self.named_constants(ty).into_iter().map(|(name, value)| Way {
            name: Some(name),
            value,
            is_dropped: false,
        });
        let ways = Some(Vec::from_iter(ways)).filter(|it| !it.is_empty())?;
        Some(self.one_of(argument, ty, ways, 0))
    }

    /// The value that is built in one of these `ways`. `depth` says whether the type is inside itself.
    fn one_of(&mut self, argument: &Argument, ty: &Ty, mut ways: Vec<Way>, depth: usize) -> Value {
        let is_listed = ways.iter().all(|it| it.value.field_count() == 0 && !it.is_dropped);
        let can_list = matches!(ty, Ty::Ref { .. }) || self.implements(ty, "Clone");
        if ways.len() == 1
            && (ways[0].value.field_count() <= 1
                || argument.is_factory
                || !argument.is_nested && ways[0].name.is_none() && has_await(&ways[0].value))
        {
            let value = ways.remove(0).value;
            let has_fields =
                self.index.variants(ty.without_refs()).iter().any(|it| !it.fields.is_empty());
            let is_constant = is_listed
                && has_fields
                && !self.dependencies.contains(ty)
                && !argument.is_factory
                && self.plan.constants(&value).is_empty();
            return if is_constant && !reads_clock(&value) {
                constant(argument, value)
            } else {
                value
            };
        }
        if is_listed && can_list && self.can_show(ty) && !argument.is_item {
            return Value::drawn(
                &argument.name,
                ty.clone(),
                Setting::Values(ways.into_iter().map(|it| it.value).collect()),
            );
        }
        let name = self.describe(ty.without_refs());
        self.mirror(argument, if depth > 0 { format!("Inner{name}") } else { name }, ty, ways)
    }

    /// The value that a mirror builds in these `ways`. If the mirror is new, `wish` is its name.
    pub(super) fn mirror(
        &mut self,
        argument: &Argument,
        wish: String,
        ty: &Ty,
        ways: Vec<Way>,
    ) -> Value {
        let known = self.plan.mirrors.iter().position(|it| it.ty == *ty && it.ways == ways);
        let mirror = known.unwrap_or_else(|| {
            self.plan.mirrors.push(Mirror { name: wish, ty: ty.clone(), ways });
            self.plan.mirrors.len() - 1
        });
        Value::Mirror { name: argument.name.clone(), mirror: MirrorId(mirror) }
    }
}

/// What is inside a mirror is built by a function of its own, and named by its own fields.
fn in_mirror(argument: &Argument) -> Argument {
    let is_inline = argument.is_factory;
    let name = if is_inline { argument.name.clone() } else { "value".to_owned() };
    Argument {
        name,
        lasts: true,
        is_nested: !is_inline,
        is_item: false,
        ends_handles: false,
        may_borrow_core: false,
        ..argument.clone()
    }
}

fn has_await(value: &Value) -> bool {
    value.has(&|part| matches!(part, Value::Await(_)))
}

fn reads_clock(value: &Value) -> bool {
    value.has(&|part| matches!(part, Value::Code(code) if code.template.ends_with("::Now")))
}

#[cfg(test)]
mod tests {
    use crate::testing::call;

    #[test]
    fn a_struct_and_an_enum_are_drawn_in_full() {
        let source =
            "pub struct Line { pub quantity: u8, pub price: Money } pub struct Money(pub i32);
            pub enum Discount { None, Percent(u8), Fixed { off: Money } }
            pub struct Order { pub lines: Vec<Line>, pub discount: Option<Discount> }";
        call(source, "order: Order").has(&[
            "Call(drawn::Order)",
            "subject.call(order.build())",
            "pub struct Order { pub lines: Vec<Line>, pub discount: Option<Discount> }",
            "pub enum Discount { None, Percent(u8), Fixed { off: i32 }, }",
            "Self::Fixed { off } => Discount::Fixed { off: Money(off) }",
        ]);
    }

    #[test]
    fn a_text_in_a_struct_is_harmless_wherever_it_may_name_a_file() {
        crate::testing::driver(
            "pub struct Name(pub String); pub struct Subject(std::path::PathBuf);
            impl Default for Subject { fn default() -> Self { Self(std::env::temp_dir()) } }
            impl Subject {
                pub fn a_look(&self, name: Name) -> usize { name.0.len() }
                pub fn b_save(&self, dir: &std::path::Path, name: Name) { std::fs::write(dir.join(name.0), \"\"); }
            }",
        )
        .has(&["ALook(String)"])
        .lacks(&["BSave(u8, String)", ", String)"]);
    }

    #[test]
    fn an_enum_without_fields_is_listed() {
        call("#[derive(Clone, Debug)] pub enum Mode { On, Off }", "mode: Mode")
            .has(&["Call(#[action(values = [Mode::On, Mode::Off])] Mode)"]);
    }

    #[test]
    fn a_constructor_that_fails_skips_the_step_and_gets_examples() {
        let source = "pub struct Email(String);
            impl Email { pub fn parse(text: &str) -> Result<Self, ()> { text.contains('@').then(|| Self(text.into())).ok_or(()) } }";
        call(source, "to: Email").has(&[
            "#[action(examples = [\"a@a\", \"1@1\"])] String",
            "subject.call(Email::parse(&to).ok()?)",
        ]);
    }

    #[test]
    fn a_type_that_holds_itself_ends() {
        call("pub enum Tree { Leaf(u8), Pair(Box<Tree>, Box<Tree>) } pub fn leaf() -> Box<Tree> { loop {} }", "tree: Tree")
            .has(&["Pair(u8, u8)"]);
        call(
            "pub struct Node { pub label: u8, pub size: u8, pub children: Vec<Node> }",
            "node: Node",
        )
        .has(&["pub children: Vec<InnerNode>"]);
    }

    #[test]
    fn many_flags_are_drawn_and_not_all_combined() {
        call(
            "pub struct Flags { pub a: bool, pub b: bool, pub c: bool, pub d: bool, pub e: bool }",
            "flags: Flags",
        )
        .has(&["#[action(drawn)] pub a: bool, pub b: bool"]);
    }

    #[test]
    fn a_constructor_that_unwraps_gives_way_to_its_checked_twin() {
        let name = "pub struct Name(u8); impl Name {
            pub fn new(text: &str) -> Self { Self::checked(text).expect(\"bad\") } pub fn checked(text: &str) -> Option<Self> { None } }";
        crate::testing::call(name, "name: Name").has(&["Name::checked(&name)?"]);
    }
}
