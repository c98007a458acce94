//! Prints a [`Value`] as an expression.

use super::Printer;
use super::scope::{Field, Scope, Source, function, operand, receiver, some, tuple};
use crate::api::{Style, Ty};
use crate::plan::{
    Access, Call, Closure, ClosureBody, Code, Container, Draw, Literal, PartId, Role, Setting,
    Target, Value, Wrapper,
};

impl Printer<'_> {
    pub(super) fn value(&mut self, value: &Value, scope: &mut Scope) -> String {
        if let Some(example) = self.example(value, scope) {
            return example;
        }
        match value {
            Value::Drawn(draw) => self.drawn(draw, scope),
            Value::Mirror { name, mirror } => {
                let support = self.mirror(*mirror);
                let ty =
                    format!("{}{}", if scope.is_mirror { "" } else { "drawn::" }, support.name);
                let field = scope.add(Field { listed: support.listed, ..Field::new(name, ty) });
                self.use_support(&format!("{field}.build"), &[], &support, &[], scope)
            }
            Value::Each { name, container, item } => self.each(name, container, item, scope),
            Value::Either { name, ok, error } => self.either(name, [ok, error], scope),
            Value::Pick { name, handles, access, or_drawn } => {
                self.pick(name, *handles, *access, or_drawn.as_deref(), scope)
            }
            Value::Scratch { name, is_folder } => {
                let field = Field {
                    settings: vec!["range = 0..=1".to_owned()],
                    ..Field::new(name, "u8".to_owned())
                };
                format!(
                    "{}({})",
                    self.runtime(if *is_folder {
                        "drive::scratch_folder"
                    } else {
                        "drive::scratch_file"
                    }),
                    scope.add(field)
                )
            }
            Value::Configured { start, settings } => {
                let (start, set) = (self.value(start, scope), self.action_set(*settings));
                let settings = scope.add(Field::new("settings", format!("Vec<{}>", set.name)));
                scope.can_fail |= set.can_fail;
                match set.can_fail {
                    true => format!("{settings}.into_iter().try_fold({start}, {})?", set.function),
                    false => format!("{settings}.into_iter().fold({start}, {})", set.function),
                }
            }
            Value::Constant { name, value } => format!(
                "{}({name:?}, {})",
                self.runtime("drive::constant"),
                self.value(value, scope)
            ),
            Value::Part(part, access) => self.part(*part, *access, scope),
            Value::Held(part, variant) => {
                format!(
                    "if let {} = {} {{ Some(it) }} else {{ None }}",
                    self.variant_pattern(*part, variant),
                    self.part(*part, Access::Receiver, scope)
                )
            }
            Value::Fresh(part) => self.fresh(*part, scope),
            Value::Stub(key) if self.plan.stubs[key].is_clock => self.stub(*key).name,
            Value::Stub(key) => format!("{}::default()", self.stub(*key).name),
            Value::Variable { name, value, is_shown } => {
                self.variable(name, value, *is_shown, scope)
            }
            Value::Success(value, wrapper) => {
                scope.can_fail = true;
                format!(
                    "{}{}?",
                    receiver(&self.value(value, scope)),
                    if *wrapper == Wrapper::Result { ".ok()" } else { "" }
                )
            }
            // The 2015 edition has no `await`.
            Value::Await(value) if self.index.source(self.paths.module.0).is_2015 => {
                scope.can_fail = true;
                format!("{}({})?", self.runtime("drive::polled"), self.value(value, scope))
            }
            Value::Await(value) => {
                scope.is_async = true;
                format!("{}.await", receiver(&self.value(value, scope)))
            }
            Value::Literal(literal) => self.literal(literal, scope),
            Value::Call(call) => self.call(call, scope),
            Value::Closure(closure) => self.closure(closure, scope),
            Value::Code(Code { template, ty, parts }) => {
                let parts = Vec::from_iter(parts.iter().map(|part| self.value(part, scope)));
                self.fill(template, ty.as_ref(), &parts)
            }
        }
    }

    /// A template of a [`Code`], with the code of its `parts`.
    pub(super) fn fill(&mut self, template: &str, ty: Option<&Ty>, parts: &[String]) -> String {
        let (mut code, mut rest) = (String::new(), template);
        while let Some(at) = rest.find(['$', '@']) {
            code.push_str(&rest[..at]);
            let (mark, after) = (&rest[at..], &rest[at + 1..]);
            let digits = after.find(|it: char| !it.is_ascii_digit()).unwrap_or(after.len());
            let part = after[..digits].parse().ok().and_then(|nth: usize| parts.get(nth));
            let (text, next) =
                match (mark.strip_prefix("@[").and_then(|it| it.split_once(']')), part, ty) {
                    (Some((path, next)), ..) => (self.import(path), next),
                    (_, Some(part), _)
                        if after[digits..].starts_with(['.', '['])
                            && !after[digits..].starts_with("..") =>
                    {
                        (receiver(part), &after[digits..])
                    }
                    (_, Some(part), _) if code.ends_with(['&', '*']) || code.ends_with("mut ") => {
                        (operand(part), &after[digits..])
                    }
                    (_, Some(part), _) => (part.clone(), &after[digits..]),
                    (.., Some(ty)) if mark.starts_with("$T") => (self.type_path(ty), &after[1..]),
                    (.., Some(ty)) if mark.starts_with("$U") => {
                        (self.ty(ty, "'static"), &after[1..])
                    }
                    _ => (mark[..1].to_owned(), after),
                };
            code.push_str(&text);
            rest = next;
        }
        code + rest
    }

    fn drawn(&mut self, Draw { name, ty, setting }: &Draw, scope: &mut Scope) -> String {
        let outer = std::mem::replace(&mut self.is_in_drawn, scope.is_mirror);
        let mut field = Field::new(name, self.ty(ty, "'static"));
        field.listed = listed(ty);
        field.settings.extend(match setting {
            Setting::None => None,
            Setting::Range(range) => Some(format!("range = {range}")),
            Setting::Examples(texts) => Some(format!("examples = {texts:?}")),
            Setting::FileName => Some("range = 'a'..='z', len = 1..=3".to_owned()),
            Setting::Values(values) => {
                field.listed = values.len();
                let values =
                    Vec::from_iter(values.iter().map(|it| self.value(it, &mut Scope::default())));
                Some(format!("values = [{}]", values.join(", ")))
            }
        });
        self.is_in_drawn = outer;
        scope.add(field)
    }

    /// The code of `value` in a scope of its own, and that scope.
    pub(super) fn apart(&mut self, value: &Value, scope: &mut Scope) -> (String, Scope) {
        let mut inner = Scope { is_item: value.field_count() == 1, ..scope.inner() };
        // Its variables are bound by a closure or an arm, so they may shadow the drawn ones.
        inner.taken.retain(|name| self.plan.parts.iter().any(|part| part.name == *name));
        let code = self.value(value, &mut inner);
        let code = inner.block(&code);
        scope.parts.extend(&inner.parts);
        scope.can_fail |= inner.can_fail;
        (code, inner)
    }

    fn each(
        &mut self,
        name: &str,
        container: &Container,
        item: &Value,
        scope: &mut Scope,
    ) -> String {
        let (code, inner) = self.apart(item, scope);
        let (pattern, item) = inner.as_tuple();
        let (ty, listed) = match container {
            Container::Option => (format!("Option<{item}>"), 1 + inner.listed()),
            Container::Array(len) => (format!("[{item}; {}]", self.ty(len, "")), 1),
            _ => (format!("Vec<{item}>"), 1),
        };
        // The plan has given a mirror to each item whose limits can't be those of its container.
        let settings =
            if let [only] = &inner.fields[..] { only.settings.clone() } else { Vec::new() };
        let field = scope.add(Field { settings, listed, ..Field::new(name, ty) });
        let mapped = match inner.can_fail && code != pattern {
            true => format!(".map({})", function(&pattern, &some(&code))),
            false => mapped("map", &pattern, &code),
        };
        match (container, inner.can_fail) {
            (Container::Option, true) => {
                format!("match {field} {{ Some({pattern}) => Some({code}), None => None }}")
            }
            (Container::Option | Container::Array(_), false) => format!("{field}{mapped}"),
            (Container::Vec, false) if mapped.is_empty() => field,
            (Container::Array(_), true) => {
                format!("{field}.into_iter(){mapped}.collect::<Option<Vec<_>>>()?.try_into().ok()?")
            }
            (_, can_fail) => {
                let target = match container {
                    Container::Collection(ty) => {
                        ty.as_ref().map_or("_".to_owned(), |ty| self.ty(ty, "'_"))
                    }
                    _ => "Vec<_>".to_owned(),
                };
                match (can_fail, &*target) {
                    (true, _) => {
                        format!("{field}.into_iter(){mapped}.collect::<Option<{target}>>()?")
                    }
                    (false, "_") => format!("{field}.into_iter(){mapped}.collect()"),
                    (false, _) => format!("{field}.into_iter(){mapped}.collect::<{target}>()"),
                }
            }
        }
    }

    fn either(&mut self, name: &str, sides: [&Value; 2], scope: &mut Scope) -> String {
        let [(ok, ok_scope), (error, error_scope)] = sides.map(|side| self.apart(side, scope));
        let [(ok_pattern, ok_ty), (error_pattern, error_ty)] =
            [&ok_scope, &error_scope].map(Scope::as_tuple);
        let field = scope.add(Field {
            listed: ok_scope.listed() + error_scope.listed(),
            ..Field::new(name, format!("Result<{ok_ty}, {error_ty}>"))
        });
        if ok_scope.can_fail || error_scope.can_fail {
            return format!(
                "match {field} {{ Ok({ok_pattern}) => Ok({ok}), Err({error_pattern}) => Err({error}) }}"
            );
        }
        format!(
            "{field}{}{}",
            mapped("map", &ok_pattern, &ok),
            mapped("map_err", &error_pattern, &error)
        )
    }

    fn pick(
        &mut self,
        name: &str,
        handles: PartId,
        access: Access,
        or_drawn: Option<&Value>,
        scope: &mut Scope,
    ) -> String {
        let handles = self.part(handles, Access::Receiver, scope);
        scope.can_fail = true;
        if let Some(new) = or_drawn {
            let (code, inner) = self.apart(new, scope);
            let ((pattern, ty), pick_or) = (inner.as_tuple(), self.runtime("PickOr"));
            let field =
                scope.add(Field { listed: 2, ..Field::new(name, format!("{pick_or}<{ty}>")) });
            let mapped = mapped("map", &pattern, &code);
            return format!(
                "{field}{mapped}.among({})?",
                if scope.is_driver && handles.contains('.') {
                    format!("&{handles}")
                } else {
                    handles
                }
            );
        }
        let pick = self.runtime("Pick");
        let pick = scope.add(Field::new(name, pick));
        match access {
            Access::Place => format!("*{handles}.get({pick})?"),
            Access::Clone => format!("{handles}.get({pick})?.clone()"),
            Access::Take => format!("{handles}.take({pick})?"),
            Access::Mutable => format!("{handles}.get_mut({pick})?"),
            Access::Shared | Access::Receiver => format!("{handles}.get({pick})?"),
        }
    }

    /// The name of a part in a function that is lent it.
    pub(super) fn parameter_for(&self, part: PartId) -> &str {
        let name = &self.plan.part(part).name;
        name.rsplit('.')
            .next()
            .filter(|it| !it.starts_with(|it: char| it.is_ascii_digit()))
            .unwrap_or("lent")
    }

    pub(super) fn part(&mut self, id: PartId, access: Access, scope: &mut Scope) -> String {
        let part = self.plan.part(id);
        let is_own = scope.is_driver || part.role == Role::Local;
        let (name, is_reference) = if is_own {
            (part.name.as_str(), part.is_reference)
        } else {
            (self.parameter_for(id), true)
        };
        scope.parts.extend((part.role != Role::Local).then_some(id));
        match (access, is_reference) {
            (Access::Receiver, _) | (Access::Mutable, true) | (Access::Place, false) => {
                name.to_owned()
            }
            (Access::Shared, true) => format!("&*{name}"),
            (Access::Shared, false) => format!("&{name}"),
            (Access::Mutable, false) => format!("&mut {name}"),
            (Access::Place, true) => format!("*{name}"),
            (Access::Clone, _) => format!("{name}.clone()"),
            (Access::Take, _) => {
                format!(
                    "{}::replace({}, {})",
                    self.import("std::mem"),
                    self.part(id, Access::Mutable, scope),
                    self.fresh(id, scope)
                )
            }
        }
    }

    /// A new value for a part.
    pub(super) fn fresh(&mut self, part: PartId, scope: &mut Scope) -> String {
        if !matches!(self.plan.part(part).role, Role::Core | Role::Spare) {
            return "Default::default()".to_owned();
        }
        let cores = Vec::from_iter(self.plan.parts_in(Role::Core));
        let nth = cores.iter().position(|&it| it == part).filter(|_| cores.len() > 1);
        scope.is_async |= self.starts_async();
        format!(
            "fresh(){}{}",
            if self.starts_async() { ".await" } else { "" },
            nth.map_or(String::new(), |nth| format!(".{nth}"))
        )
    }

    pub(super) fn starts_async(&self) -> bool {
        let start = self.plan.starts.front();
        start.is_some_and(|it| self.plan.has(&it.value, |part| matches!(part, Value::Await(_))))
    }

    pub(super) fn variant_pattern(&mut self, part: PartId, variant: &str) -> String {
        format!("{}::{variant}(it)", self.type_path(&self.plan.part(part).ty))
    }

    fn variable(&mut self, name: &str, value: &Value, is_shown: bool, scope: &mut Scope) -> String {
        let mut code = self.value(value, scope);
        if let Some(field) = scope.fields.iter_mut().find(|field| field.name == code) {
            field.is_mut = true;
        } else if is_shown {
            let is_field = scope.fields.last().is_some_and(|it| it.name == name);
            let variable = if is_field { name.to_owned() } else { scope.variable(name) };
            scope.statements.push(format!(
                "let mut {variable} = {};",
                std::mem::replace(&mut code, variable.clone())
            ));
        }
        scope.shown.extend(is_shown.then(|| code.clone()));
        format!("&mut {}", operand(&code))
    }

    fn literal(
        &mut self,
        Literal { ty, variant, style, fields }: &Literal,
        scope: &mut Scope,
    ) -> String {
        let path = self.type_path(ty)
            + &variant.as_ref().map_or(String::new(), |name| format!("::{name}"));
        if let (Some(def), Some(name)) = (ty.def(), variant) {
            self.written.insert(format!("{}::{name}", self.index.name(def)));
        }
        let values =
            Vec::from_iter(fields.iter().map(|(name, value)| match self.value(value, scope) {
                code if *style == Style::Named && code != *name => format!("{name}: {code}"),
                code => code,
            }));
        match style {
            Style::Named => format!("{path} {{ {} }}", values.join(", ")),
            Style::Numbered => format!("{path}({})", values.join(", ")),
            Style::Unit => path,
        }
    }

    fn call(&mut self, call: &Call, scope: &mut Scope) -> String {
        call.import.iter().for_each(|path| self.import_trait(path));
        let types = Vec::from_iter(
            call.turbofish
                .iter()
                .map(|ty| ty.as_ref().map_or("_".to_owned(), |ty| self.ty(ty, "'_"))),
        );
        let name = if types.is_empty() {
            call.name.clone()
        } else {
            format!("{}::<{}>", call.name, types.join(", "))
        };
        let (start, first) = match &call.target {
            Target::Method(value) => {
                (format!("{}.{name}", receiver(&self.value(value, scope))), None)
            }
            Target::Trait(bound, value) => {
                (format!("{}::{name}", self.bound(bound, "::")), Some(self.value(value, scope)))
            }
            Target::Type { ty, is_explicit: true } => {
                (format!("{}::{name}", self.ty(ty, "'_").replacen('<', "::<", 1)), None)
            }
            Target::Type { ty, .. } => (format!("{}::{name}", self.type_path(ty)), None),
            Target::Function(path) => (self.import(path) + &name[call.name.len()..], None),
        };
        let mut arguments =
            Vec::from_iter(call.arguments.iter().map(|(_, value)| self.value(value, scope)));
        let is_checked = scope.source != Source::Example;
        for condition in call.preconditions.iter().filter(|_| is_checked) {
            for (nth, (code, (wish, _))) in arguments.iter_mut().zip(&call.arguments).enumerate() {
                if condition.contains(&format!("${nth}"))
                    && syn::parse_str::<syn::Ident>(code).is_err()
                {
                    // It may take the name of the field that it is built from, which nothing else uses.
                    let variable = if code.contains(wish.as_str()) && scope.taken.contains(wish) {
                        wish.clone()
                    } else {
                        scope.variable(wish)
                    };
                    scope.statements.push(format!(
                        "let {variable} = {};",
                        std::mem::replace(code, variable.clone())
                    ));
                }
            }
            let condition = self.fill(condition, None, &arguments);
            self.require(&condition, scope);
        }
        format!("{start}({})", Vec::from_iter(first.into_iter().chain(arguments)).join(", "))
    }

    fn closure(&mut self, Closure { arity, is_move, body }: &Closure, scope: &mut Scope) -> String {
        let names = Vec::from_iter(
            ('a'..='z').take(*arity).map(|it| scope.inner().variable(&it.to_string())),
        );
        let head = |is_used: &dyn Fn(usize) -> bool| {
            let names = names
                .iter()
                .enumerate()
                .map(|(nth, name)| if is_used(nth) { name.as_str() } else { "_" });
            format!("{}|{}|", if *is_move { "move " } else { "" }, Vec::from_iter(names).join(", "))
        };
        let mut repeated = |printer: &mut Self, value| {
            let outer = std::mem::replace(&mut scope.is_repeated, true);
            let code = printer.value(value, scope);
            scope.is_repeated = outer;
            code
        };
        match body {
            ClosureBody::Gives(value) => format!("{} {}", head(&|_| false), repeated(self, value)),
            ClosureBody::Assigns(nth, value) => {
                format!("{} *{} = {}", head(&|it| it == *nth), names[*nth], repeated(self, value))
            }
            ClosureBody::Compares { by_reference } => {
                let (mark, second) = (if *by_reference { "" } else { "&" }, arity / 2);
                format!(
                    "{} Ord::cmp({mark}{}, {mark}{})",
                    head(&|nth| nth == 0 || nth == second),
                    names[0],
                    names[second]
                )
            }
            ClosureBody::Copies => "ToOwned::to_owned".to_owned(),
            ClosureBody::Logs => {
                let logged = Vec::from_iter(names.iter().map(|it| format!("&{it}"))).join(", ");
                format!(
                    "{} {}::default().log(\"closure\", &[{logged}])",
                    head(&|_| true),
                    self.runtime("drive::Stub")
                )
            }
            ClosureBody::Chooses(value) => {
                let (code, inner) = self.apart(value, &mut Scope::default());
                let (pattern, ty) = inner.as_tuple();
                let salt =
                    self.value(&Value::drawn("salt", Ty::foreign("u8", []), Setting::None), scope);
                let seen = tuple(names.clone());
                let chosen = format!("{}::<{ty}>({salt}, {seen})", self.runtime("drive::choose"));
                let body = if code == pattern {
                    chosen
                } else {
                    format!("{{ let {pattern} = {chosen}; {code} }}")
                };
                format!("{} {body}", head(&|_| true))
            }
        }
    }
}

/// A call such as `.map(|pattern| code)`, or nothing if that would change nothing.
fn mapped(method: &str, pattern: &str, code: &str) -> String {
    if pattern == code { String::new() } else { format!(".{method}({})", function(pattern, code)) }
}

/// How many actions of the model a field of this drawn type makes.
fn listed(ty: &Ty) -> usize {
    match (ty, ty.standard()) {
        (Ty::Tuple(parts), _) => parts.iter().map(listed).product(),
        (_, ("bool", _)) => 2,
        (_, ("Option", [inner])) => 1 + listed(inner),
        _ => 1,
    }
}
