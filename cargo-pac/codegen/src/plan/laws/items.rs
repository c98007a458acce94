//! The laws about a collection's items: its length, its iterators, its ends and its lookups.

use super::{Law, OwnCall, Subject, made_on};
use crate::api::{Method, Receiver, Ty};
use crate::plan::naming::has_word;
use crate::plan::{Access, Handling, PartId, Planner, Target, Value, docs, is_same};

/// A getter, and how to get the same from the items.
const ENDS: [(&[&str], &str); 4] = [
    (&["front", "first", "first_key_value"], "next()"),
    (&["back", "last", "last_key_value"], "last()"),
    (&["min", "get_min"], "min()"),
    (&["max", "get_max"], "max()"),
];
/// A length whose docs have one of these may count something other than items.
const OTHER_UNITS: [&str; 2] = ["byte", "capacity"];

/// A length whose docs have one of these counts items, whatever else they speak of.
const OF_ITEMS: [&str; 4] =
    ["number of elements", "number of items", "number of entries", "number of values"];
const INEXACT: [&str; 5] =
    ["approximate", "estimate", "upper bound", "including", "not the number"];
/// A count whose docs have one of these includes items that are gone.
const OF_A_LIFETIME: [&str; 5] = ["so far", "since", " ever", "lifetime", "quantit"];
/// The docs of an `is_empty` that has its usual meaning have one of these.
const NO_ITEMS: [&str; 12] = [
    "empty",
    "no element",
    "no item",
    "no entr",
    "no value",
    "no key",
    "no data",
    "no byte",
    "len",
    "nothing",
    "zero",
    "any",
];
const ENDLESS: [&str; 4] = ["forever", "for ever", "infinite", "endless"];
const BACKWARDS: [&str; 6] =
    ["top", "revers", "newest", "most recent", "backward", "back to front"];

impl Subject {
    /// Whether it is a multiset, which gives each `item` once, with how many there are of it.
    fn is_tally(&self, item: &Ty) -> bool {
        let is_count = |ty: &Ty| ["usize", "u32", "u64"].contains(&ty.without_refs().standard().0);
        matches!(item, Ty::Tuple(parts) if parts.last().is_some_and(is_count))
            && self.method("contains_key").is_none()
    }
}

impl Planner<'_> {
    /// An expression that gives all the items of `part`, and the type of one.
    pub(super) fn items_of(&self, subject: &Subject, part: PartId) -> Option<(Value, Ty)> {
        let this = Value::Part(part, Access::Receiver);
        if let Some((step, method)) = subject.getter(&["iter"]) {
            let item = self
                .as_iterator(&step.output)
                .filter(|_| !docs::mentions(&method.docs, &ENDLESS))?
                .0;
            return Some((made_on(&step.value, this), item));
        }
        let blocks = self.index.blocks(subject.ty.def()?);
        let is_lent = blocks
            .iter()
            .any(|it| it.is("IntoIterator") && matches!(it.self_ty, Ty::Ref { is_mut: false, .. }));
        is_lent.then(|| (Value::code("$0.into_iter()", [this]), Ty::unknown()))
    }

    pub(super) fn item_laws(&self, subject: &Subject) -> Vec<Law> {
        let length = subject
            .getter(&["len", "size", "length", "count"])
            .filter(|it| it.0.output.is_integer());
        let (mut laws, items) = (Vec::new(), self.items_of(subject, subject.part));
        if let Some(((length, _), (is_empty, method))) =
            length.filter(|it| it.1.name == "len").zip(subject.getter(&["is_empty"]))
        {
            laws.push(
                Law::of("emptiness", [is_empty.value.clone(), length.value.clone()]).enforced_if(
                    !self.is_timed()
                        && (method.docs.is_empty() || docs::mentions(&method.docs, &NO_ITEMS)),
                ),
            );
        }
        if let Some(((length, method), (items, item))) = length.zip(items.as_ref()) {
            let says = |phrases| docs::mentions(&method.docs, phrases);
            let is_of_items = (says(&OF_ITEMS) || !says(&OTHER_UNITS))
                && !says(&INEXACT)
                && !subject.is_tally(item)
                && (method.name == "len" || docs::mentions(&method.docs, &["number of"]));
            laws.push(
                Law::of("length", [length.value.clone(), items.clone()])
                    .enforced_if(is_of_items && !self.is_timed()),
            );
        }
        laws.extend(self.named_counts(subject));
        if let Some((items, item)) = items.clone().filter(|_| subject.is_plain) {
            laws.extend(self.ends(subject, &items, &item));
            laws.extend(self.lookups(subject, &items, &item));
            laws.extend(Self::range_length(subject));
        }
        if let Some((items, _)) = items {
            // Another owner may add an item at any time.
            let is_shared = !subject.is_plain && self.index.holds_any(&subject.ty, &["Arc"]);
            let empties =
                |it: &Method| it.name == "clear" && docs::mentions(&it.docs, &["remov", "empt"]);
            let clears =
                subject.calls().filter(|it| empties(it.method) && it.call.arguments.is_empty());
            let keeps_some = subject.method("clear").is_some_and(|it| {
                docs::mentions(&it.docs, &["except", "but ", "pinned", "unless"])
            });
            // A board has as many cells when it is cleared.
            let can_be_empty = ["len", "is_empty"].iter().any(|it| subject.method(it).is_some());
            let law = Law::of("length", [Value::code("0", []), items]);
            laws.extend(
                law.enforced_if(can_be_empty && !is_shared && !keeps_some)
                    .about(clears.map(|it| it.nth).collect()),
            );
        }
        laws.extend(self.iterators(subject));
        laws
    }

    /// Whether the system reads a clock. Its items may then expire, and still be counted for a while.
    fn is_timed(&self) -> bool {
        self.plan.world_options().iter().any(|it| it.starts_with("clock"))
    }

    /// A law for each count that has an iterator, such as `node_count()` beside `nodes()`.
    fn named_counts(&self, subject: &Subject) -> Vec<Law> {
        let law = |method: &Method| {
            let noun = method
                .name
                .strip_suffix("_count")
                .or(method.name.strip_prefix("num_"))
                .or(method.name.strip_prefix("count_"))?;
            let names = [
                noun.to_owned(),
                format!("{noun}s"),
                format!("{noun}_indices"),
                format!("iter_{noun}"),
            ];
            let (count, items) = subject
                .getter(&[&method.name])
                .zip(subject.getter(&names.each_ref().map(String::as_str)))?;
            let (item, _) =
                self.as_iterator(&items.0.output).filter(|_| count.0.output.is_integer())?;
            // A cart counts the quantities of its lines, and a log may count more errors than it keeps.
            let is_of_items = !subject.is_tally(&item)
                && !self.index.body_calls(method, &["sum", "fold"])
                && !docs::mentions(&method.docs, &[&INEXACT[..], &OF_A_LIFETIME].concat());
            Some(
                Law::of("length", [count.0.value.clone(), items.0.value.clone()])
                    .enforced_if(is_of_items && !self.is_timed()),
            )
        };
        subject.methods.iter().filter_map(law).collect()
    }

    /// In a sequence, a range of places has as many items as it is wide. In a set, it has those that are there.
    fn range_length(subject: &Subject) -> Option<Law> {
        subject
            .method("push_back")
            .or(subject.method("push"))
            .filter(|_| subject.method("get").is_some())?;
        let OwnCall { nth, step, call, .. } = subject.calls().find(|it| it.call.name == "range")?;
        let [(_, Value::Drawn(range))] = &call.arguments[..] else { return None };
        let is_of_places = range.ty.is("Range") && range.ty.has(&|it| it.is("usize"));
        // One that has no panic for a range past its end may cut the range short.
        (is_of_places && step.panics.is_some() && matches!(step.handling, Handling::Items { .. }))
            .then(|| Law {
                on: vec![nth],
                repeats_call: true,
                ..Law::of("length", [Value::code(format!("{}.len()", range.name), [])])
            })
    }

    fn ends(&self, subject: &Subject, items: &Value, item: &Ty) -> Vec<Law> {
        let plain = |ty: &Ty| ty.map(&|part| part.without_refs().clone());
        let is_ordered = !self.is_hashed(&subject.ty)
            && subject.method("iter").is_some_and(|it| {
                !docs::leaves_open(&it.docs) && !docs::mentions(&it.docs, &BACKWARDS)
            });
        let law = |(names, way): &(&[&str], &str)| {
            let (end, _) = subject.getter(names).filter(|it| it.0.output.is("Option"))?;
            let is_item = is_same(&plain(end.output.payload()?), &plain(item));
            // Of pairs, only the keys need have an order.
            let is_apt =
                if way.starts_with('m') { !matches!(item, Ty::Tuple(_)) } else { is_ordered };
            (is_item && is_apt).then(|| {
                Law::of(
                    "agrees",
                    [end.value.clone(), Value::code(format!("$0.{way}"), [items.clone()])],
                )
            })
        };
        ENDS.iter().filter_map(law).collect()
    }

    /// Each item, or its key, is found.
    fn lookups(&self, subject: &Subject, items: &Value, item: &Ty) -> Vec<Law> {
        let (keys, names): (Vec<(&str, &Ty)>, &[&str]) = match item.without_refs() {
            Ty::Tuple(parts) if parts.len() == 2 => (
                vec![("(key, _)", &parts[0]), ("(_, key)", &parts[1])],
                &["contains_key", "contains", "get"],
            ),
            _ => (vec![("key", item)], &["contains"]),
        };
        let law = |OwnCall { step, call, method, .. }: OwnCall| {
            let found = match step.output.standard().0 {
                "bool" => "",
                "Option" => ".is_some()",
                _ => return None,
            };
            let [(_, argument)] = &call.arguments[..] else { return None };
            let (taken, is_lent) = self.taken_by(argument)?;
            let (pattern, key) = keys.iter().find(|it| {
                is_same(it.1.without_refs(), &taken)
                    || it.1.without_refs().is_text() && taken.is_text()
            })?;
            // A map of ranges is asked for a point, and its values may have that type too.
            let is_in_first = keys[0].1.has(&|it| is_same(it, &taken));
            // An interner is asked for a text, and gives the first part back.
            let gives_first = step.output.has(&|it| is_same(it, keys[0].1.without_refs()));
            if *pattern != keys[0].0 && (is_in_first || call.name != "contains" && !gives_first) {
                return None;
            }
            let is_reference = matches!(key, Ty::Ref { .. }) || matches!(item, Ty::Ref { .. });
            let key = match (is_lent, is_reference) {
                (true, false) => "&key",
                (false, true) if !taken.is_text() => "*key",
                _ => "key",
            };
            let is_found = subject.code(format!("|{pattern}| $0.{}({key}){found}", call.name));
            (method.receiver == Receiver::Shared && names.contains(&&*call.name))
                .then(|| Law::of("each", [items.clone(), is_found]))
        };
        subject.calls().filter_map(law).collect()
    }

    /// The type of an argument that is drawn as it is, and whether it is passed by reference.
    fn taken_by(&self, argument: &Value) -> Option<(Ty, bool)> {
        match argument {
            Value::Drawn(it) => Some((it.ty.clone(), false)),
            Value::Code(it) if it.template == "&$0" => {
                Some((self.taken_by(it.parts.first()?)?.0, true))
            }
            Value::Code(it) => Some((it.ty.clone()?, false)),
            Value::Pick { handles, access, .. } => {
                Some((self.plan.part(*handles).ty.clone(), *access == Access::Shared))
            }
            _ => None,
        }
    }

    /// A law for each iterator that the crate has written.
    fn iterators(&self, subject: &Subject) -> Vec<Law> {
        let (can_copy, mut laws) =
            (subject.is_plain && self.implements(&subject.ty, "Clone"), Vec::new());
        let copy = subject.code("$0.clone()");
        for OwnCall { nth, step, call, method } in subject.calls() {
            let is_own = step.output.def().is_some() || matches!(step.output, Ty::Any(_));
            let is_by_reference = matches!(
                call.target,
                Target::Method(Value::Part(_, Access::Shared | Access::Mutable))
                    | Target::Trait(..)
            );
            if !is_own || is_by_reference || !matches!(step.handling, Handling::Items { .. }) {
                continue;
            }
            let takes_range =
                matches!(&call.arguments[..], [(_, Value::Drawn(it))] if it.ty.is("Range"));
            let law = |value| Law::of("iterator", [value]);
            laws.extend(match (method.receiver == Receiver::Shared, &call.arguments[..]) {
                (_, []) if step.panics.is_some() => None,
                (true, []) => Some(law(step.value.clone())),
                (true, _) => subject.is_plain.then(|| Law {
                    on: vec![nth],
                    repeats_call: true,
                    ..Law::of("iterator", [])
                }),
                (false, []) => can_copy.then(|| law(made_on(&step.value, copy.clone()))),
                (false, _) => (can_copy && takes_range && has_word(&call.name, &["drain"]))
                    .then(|| law(subject.code(format!("$0.clone().{}(..)", call.name)))),
            });
        }
        laws.extend(
            (can_copy && self.implements(&subject.ty, "Iterator"))
                .then(|| Law::of("iterator", [copy])),
        );
        laws
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    const MAP: &str = "#[derive(Clone, Default)] pub struct Subject(Vec<(u8, u16)>); pub struct Iter<'m>(&'m Subject);
        impl<'m> Iterator for Iter<'m> { type Item = (&'m u8, &'m u16); fn next(&mut self) -> Option<Self::Item> { None } }
        impl Subject {
            /// The number of entries.
            pub fn len(&self) -> usize { 0 }
            pub fn is_empty(&self) -> bool { true }
            /// Removes all entries.
            pub fn clear(&mut self) {}
            pub fn get(&self, key: &u8) -> Option<&u16> { None }
            pub fn first(&self) -> Option<(&u8, &u16)> { None }
            pub fn iter(&self) -> Iter<'_> { Iter(self) }
            pub fn after(&self, key: u8) -> Iter<'_> { Iter(self) }
            pub fn drain(&mut self) -> Iter<'_> { Iter(self) }
        }";

    #[test]
    fn a_map_owes_laws_about_its_length_its_lookups_and_its_iterators() {
        driver(MAP).has(&[
            "emptiness(subject.is_empty(), subject.len()), length(subject.len(), subject.iter()),",
            "agrees(subject.first(), subject.iter().next()),",
            "each(subject.iter(), |(key, _)| subject.get(key).is_some()),",
            "length(0, subject.iter(), on = Op::Clear),",
            "iterator(subject.iter()), iterator(subject.after(key), on = Op::After(key, ..)), iterator(subject.clone().drain()),",
        ]);
    }

    #[test]
    fn a_value_is_not_taken_for_a_key_because_of_its_type() {
        let of_ranges = MAP.replace("&'m u8, &'m u16", "&'m std::ops::Range<u8>, &'m u8");
        let contains = "pub fn contains(&self, item: &u8) -> bool { true } pub fn first";
        driver(&of_ranges.replace("pub fn first", contains)).lacks(&["each("]);
        let ranked = MAP.replace("&'m u8, &'m u16", "usize, &'m u8");
        driver(&ranked.replace("pub fn first", contains))
            .has(&["|(_, key)| subject.contains(key)"])
            .lacks(&["subject.get(key)"]);
        let interned = MAP.replace("&'m u8, &'m u16", "&'m u16, &'m u8");
        driver(&interned).has(&["|(_, key)| subject.get(key).is_some()"]);
    }

    #[test]
    fn a_length_that_may_count_something_else_is_only_offered() {
        driver(&MAP.replace("entries.", "bytes."))
            .has(&["offer(length(subject.len(), subject.iter()))"]);
        driver(&MAP.replace("u16", "usize")).has(&["offer(length(subject.len(), subject.iter()))"]);
        driver(&MAP.replace("entries.", "entries, at most the capacity."))
            .has(&[" length(subject.len(), subject.iter())"]);
    }

    #[test]
    fn so_is_a_count_that_adds_up_quantities() {
        let cart = |count: &str| {
            driver(&format!(
                "#[derive(Default)] pub struct Subject(Vec<usize>); impl Subject {{ pub fn add(&mut self) {{}}
                pub fn items(&self) -> impl Iterator<Item = &usize> {{ self.0.iter() }} pub fn item_count(&self) -> usize {{ {count} }} }}"
            ))
        };
        cart("self.0.len()").has(&[" length(subject.item_count(), subject.items())"]);
        cart("self.0.iter().sum()").has(&["offer(length(subject.item_count(), subject.items()))"]);
    }

    #[test]
    fn a_range_of_a_sequence_is_as_long_as_it_is_wide() {
        let more = "pub fn push(&mut self) {}
            /// Panics if it is past the end.
            pub fn range(&self, range: std::ops::Range<usize>) -> Iter<'_> { Iter(self) } pub fn drain";
        let law = "length(range.len(), subject.range(range), on = Op::Range(range, ..))";
        driver(&MAP.replace("pub fn drain", more)).has(&[law]);
        driver(&MAP.replace("pub fn drain", &more.replace("push", "add"))).lacks(&[law]);
    }
}
