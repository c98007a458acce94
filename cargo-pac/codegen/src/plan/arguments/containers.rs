//! Arguments that hold other values: options, lists, maps, tuples and pointers.

use super::Argument;
use super::references::owned;
use crate::api::{Name, NumberUse, Ty};
use crate::plan::naming::camel;
use crate::plan::{Container, Draw, Planner, Reason, Setting, Value, Way};

const COLLECTIONS: [&str; 7] =
    ["VecDeque", "BTreeSet", "HashSet", "BinaryHeap", "LinkedList", "IndexSet", "SmallVec"];
const MAPS: [&str; 3] = ["HashMap", "BTreeMap", "IndexMap"];
/// Each has a `new` that takes what it holds.
const WRAPPERS: [&str; 12] = [
    "Box",
    "Rc",
    "Arc",
    "Mutex",
    "RwLock",
    "RefCell",
    "Cell",
    "Cursor",
    "BufReader",
    "BufWriter",
    "LineWriter",
    "Wrapping",
];

impl Planner<'_> {
    pub(super) fn container(
        &mut self,
        argument: &Argument,
        ty: &Ty,
    ) -> Option<Result<Value, Reason>> {
        let (name, args) = match ty {
            Ty::Tuple(parts) => return Some(self.tuple(argument, parts)),
            Ty::Array(item, len) => {
                return Some(self.each(argument, Container::Array((**len).clone()), item));
            }
            Ty::Named(name, args) if name.def().is_none_or(|def| !self.is_under_test(def)) => {
                (name, &args[..])
            }
            _ => return None,
        };
        let word = self.index.origin(name).1;
        // Only a call that takes exactly this type tells the compiler what to collect into.
        let collection = Container::Collection(
            Some(ty.clone()).filter(|it| self.attempt > 0 && self.paths.can_name(it)),
        );
        let mut around = |template: &str, inner: &Ty| {
            let argument = Argument {
                lasts: argument.lasts || matches!(inner, Ty::Any(_)),
                ..argument.clone()
            };
            self.argument(&argument, inner).map(|value| Value::typed(template, ty, [value]))
        };
        Some(match (word, args) {
            ("Box" | "Rc" | "Arc" | "Cow", [inner, ..]) if owned(inner) != *inner => {
                around("$T::from($0)", &owned(inner))
            }
            ("Cow", [inner]) => around("$T::Owned($0)", inner),
            (_, [inner, ..]) if WRAPPERS.contains(&word) => around("$T::new($0)", inner),
            ("Ready", [inner]) => around("std::future::ready($0)", inner),
            ("IntoIter", [item]) => around("$0.into_iter()", &Ty::vec(item.clone())),
            ("Option", [inner]) => self.each(argument, Container::Option, inner),
            ("Vec", [item, ..]) => self.each(argument, Container::Vec, item),
            ("SmallVec", [Ty::Array(item, _)]) => self.each(argument, collection, item),
            (_, [item, ..]) if COLLECTIONS.contains(&word) => self.each(argument, collection, item),
            (_, [key, value, ..]) if MAPS.contains(&word) => {
                self.each(argument, collection, &Ty::Tuple(vec![key.clone(), value.clone()]))
            }
            ("Result", _) => self.either(argument, name, args),
            ("Range" | "RangeInclusive", [end]) => {
                let ends = ["start", "end"].map(|name| {
                    self.argument(&Argument { name: name.to_owned(), ..argument.clone() }, end)
                });
                let template = if word == "Range" { "$0..$1" } else { "$0..=$1" };
                ends.into_iter()
                    .collect::<Result<Vec<_>, _>>()
                    .map(|ends| Value::code(template, ends))
            }
            _ => return None,
        })
    }

    fn tuple(&mut self, argument: &Argument, parts: &[Ty]) -> Result<Value, Reason> {
        let has_several_sizes = argument.number_use != NumberUse::Plain
            && parts.iter().filter(|it| it.is_integer()).count() > 1;
        let each = parts.iter().zip('a'..).map(|(part, name)| {
            self.argument(
                &Argument { name: name.to_string(), has_several_sizes, ..argument.clone() },
                part,
            )
        });
        Ok(Value::tuple(each.collect::<Result<_, _>>()?))
    }

    fn each(
        &mut self,
        argument: &Argument,
        container: Container,
        item: &Ty,
    ) -> Result<Value, Reason> {
        let is_borrowed = |it: &Ty| matches!(it, Ty::Ref { .. }) && !argument.must_last(it);
        if let (Ty::Ref { to, is_mut: false, .. }, true) = (item, is_borrowed(item)) {
            let is_unsized = owned(to) != **to;
            let template = match (&container, is_unsized) {
                (Container::Option, true) => "$0.as_deref()",
                (Container::Option, false) => "$0.as_ref()",
                (Container::Array(_), false) => "$0.each_ref()",
                (Container::Array(_), true) => "$0.each_ref().map(|it| &**it)",
                (_, true) => "$0.iter().map(|it| &**it).collect::<Vec<_>>()",
                (_, false) => "$0.iter().collect::<Vec<_>>()",
            };
            let owner = if matches!(container, Container::Collection(_)) {
                Container::Vec
            } else {
                container
            };
            return Ok(match self.each(argument, owner, &owned(to))? {
                none @ Value::Constant { .. } => none,
                owners => Value::code(template, [owners]),
            });
        }
        // The numbers in a list are no sizes, though a loop goes over the list.
        let number_use =
            if container == Container::Option { argument.number_use } else { NumberUse::Plain };
        let inner = Argument {
            number_use,
            lasts: argument.lasts || item.has(&is_borrowed),
            ..argument.item()
        };
        match (self.argument(&inner, item), &container) {
            (Ok(value), _) => {
                let item = Box::new(self.with_limits(argument, item, value, Some(&container)));
                Ok(Value::Each { name: argument.name.clone(), container, item })
            }
            // A type that holds itself ends here.
            (Err(_), Container::Option | Container::Vec)
                if item.has(&|it| self.building.contains(it)) =>
            {
                Ok(Value::code("Default::default()", []))
            }
            (Err(_), Container::Option) => Ok(super::constant(argument, Value::code("None", []))),
            (Err(reason), _) => Err(reason),
        }
    }

    /// For a `Result`, which has this `name` and these `args`.
    fn either(&mut self, argument: &Argument, name: &Name, args: &[Ty]) -> Result<Value, Reason> {
        let side = |planner: &mut Self, name: &str, ty: &Ty| {
            let inner = Argument { name: name.to_owned(), ..argument.item() };
            planner.argument(&inner, ty).map(|value| planner.with_limits(argument, ty, value, None))
        };
        let ok = side(self, "value", args.first().unwrap_or(&Ty::unit()))?;
        // `io::Result` and `fmt::Result` each have their module's error.
        let error = args
            .get(1)
            .cloned()
            .or_else(|| Some(Ty::foreign(&self.paths.of(name)?.replace("Result", "Error"), [])));
        Ok(match error.map(|error| side(self, "cause", &error)) {
            Some(Ok(error)) => Value::Either {
                name: argument.name.clone(),
                ok: Box::new(ok),
                error: Box::new(error),
            },
            _ => Value::code("Ok($0)", [ok]),
        })
    }

    /// `value`, which is a `ty`, for a place inside another drawn type. Only a field has settings, so
    /// the value gets a mirror unless those of its `container` can stand for its own.
    pub(in crate::plan) fn with_limits(
        &mut self,
        argument: &Argument,
        ty: &Ty,
        value: Value,
        container: Option<&Container>,
    ) -> Value {
        let can_lift = |setting: &Setting| match (setting, container) {
            (Setting::None, _) => true,
            (_, None) => false,
            _ if value.field_count() > 1 => false,
            (Setting::Range(_), _) => true,
            (Setting::Examples(_), Some(container)) => !matches!(container, Container::Array(_)),
            // On a list, `len` would be about the list.
            (Setting::FileName, Some(container)) => *container == Container::Option,
            (Setting::Values(_), _) => false,
        };
        let needs_mirror = value.has(&|part| match part {
            Value::Drawn(draw) => !can_lift(&draw.setting) && !is_widened(draw),
            Value::Scratch { .. } => !can_lift(&Setting::Range(String::new())),
            _ => false,
        });
        if !needs_mirror {
            return value;
        }
        let ty = self.concrete(ty).erased();
        // An update reuses a mirror of the same name, so the name tells all of the type.
        let wish = camel(&argument.name) + &self.spelled(&ty);
        self.mirror(argument, wish, &ty, vec![Way { name: None, value, is_dropped: false }])
    }

    /// The type that is passed for `ty`, which may be an `impl Trait`.
    fn concrete(&mut self, ty: &Ty) -> Ty {
        match ty {
            Ty::Any(bounds) => self.meeting(bounds, self.attempt),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(|it| self.concrete(it)).collect()),
            other => other.clone(),
        }
    }

    /// The names in `ty`, as one word.
    fn spelled(&self, ty: &Ty) -> String {
        let all = |parts: &[Ty]| String::from_iter(parts.iter().map(|it| self.spelled(it)));
        match ty {
            Ty::Named(_, args) => self.describe(ty) + &all(args),
            Ty::Tuple(parts) => all(parts),
            other => self.describe(other),
        }
    }
}

/// Whether its range is no limit, since it is wider than that of a `usize` without one.
fn is_widened(Draw { ty, setting, .. }: &Draw) -> bool {
    ty.has(&|it| it.is("usize") || it.is("isize"))
        && matches!(setting, Setting::Range(range) if range.ends_with("1 << 32"))
}

#[cfg(test)]
mod tests {
    use crate::testing::call;

    #[test]
    fn a_container_of_a_domain_type_has_any_number_of_items() {
        let sku = "#[derive(PartialEq, Eq, Hash)] pub struct Sku(pub u8);";
        call(sku, "sku: Option<Sku>").has(&["Call(Option<u8>)", "subject.call(sku.map(Sku))"]);
        call(sku, "skus: &[Sku]").has(&[
            "Call(Vec<u8>)",
            "subject.call(&skus.into_iter().map(Sku).collect::<Vec<_>>())",
        ]);
        call(sku, "stock: std::collections::HashMap<Sku, u8>")
            .has(&["Call(Vec<(u8, u8)>)", "stock.into_iter().map(|(a, b)| (Sku(a), b)).collect()"]);
    }

    #[test]
    fn borrowed_items_borrow_from_what_was_drawn() {
        call("", "name: Option<&str>").has(&["subject.call(name.as_deref())"]);
        call("", "words: &[&str]")
            .has(&["subject.call(&words.iter().map(|it| &**it).collect::<Vec<_>>())"]);
    }

    #[test]
    fn a_reader_reads_drawn_bytes() {
        call("", "from: std::io::BufReader<impl std::io::Read>")
            .has(&["subject.call(BufReader::new(Cursor::new(from)))"]);
    }

    #[test]
    fn a_value_inside_another_keeps_its_limits() {
        let items = "use std::num::NonZeroU32; pub struct Sku(pub u8);";
        let limited = "#[action(range = 1..=4096)] pub";
        call(items, "lines: Vec<(Sku, NonZeroU32)>")
            .has(&["Call(Vec<drawn::LinesSkuNonZeroU32>)", limited]);
        call(items, "size: Result<NonZeroU32, ()>")
            .has(&["size.map(|item| item.build())", limited]);
        call(items, "size: impl Fn(u8) -> NonZeroU32")
            .has(&["choose::<drawn::ResultNonZeroU32>", limited]);
        call(items, "sizes: Vec<NonZeroU32>").has(&["Call(#[action(range = 1..=4096)] Vec<u32>)"]);
        call(items, "places: Vec<(usize, Sku)>").has(&["Call(Vec<(usize, u8)>)"]);
        call(items, "order: impl Fn(u8) -> std::cmp::Ordering").has(&["choose::<i8>"]);
    }
}
