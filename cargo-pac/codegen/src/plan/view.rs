//! The getters that a view is made of. It must be the same on every run of a sequence.

use super::naming::has_word;
use super::{Access, Getter, PartId, Planner, Role, Value, docs};
use crate::api::{Effect, Method, Name, Receiver, Ty};

/// A getter with one of these in its name may differ from run to run.
const UNSTEADY: [&str; 8] = ["id", "ptr", "addr", "address", "hash", "time", "elapsed", "seed"];
const READING: [&str; 8] = ["is", "has", "can", "len", "size", "count", "capacity", "available"];
/// The methods of an iterator that give one of its items.
const CHOOSING: [&str; 7] =
    ["max_by", "max_by_key", "min_by", "min_by_key", "next", "find", "last"];
const MOST_GETTERS: usize = 6;
/// A view is taken at each step, so all of a growing list would cost the square of its length.
/// This many hold every `u8` key. Which items come first in a hash table varies, so what may hold one is not cut.
const MOST_ITEMS: usize = 256;

impl Planner<'_> {
    pub(super) fn plan_view(&mut self, ty: &Ty) {
        let Some(part) = self.part(Role::Core, ty) else { return };
        let called = self.plan.called(self.subject);
        let members = self.members(ty);
        let methods = members.iter().filter(|it| it.of_trait.is_none()).map(|it| &it.method);
        let (mut values, mut contents) = (Vec::new(), None);
        for method in methods.filter(|it| it.is_getter() && called.contains(&it.name)) {
            if method.name == "iter" {
                contents = self.contents(part, method);
            } else if values.len() < MOST_GETTERS && self.is_steady_getter(ty, method) {
                values.push(Value::code(
                    format!("$0.{}()", method.name),
                    [Value::Part(part, Access::Receiver)],
                ));
            }
        }
        // The contents are the longest, and a view is cut at its end.
        self.plan.view = values
            .into_iter()
            .chain(contents)
            .map(|value| Getter { value, is_dropped: false })
            .collect();
    }

    /// The items that `iter` gives. They are sorted, since they may come in a hash order.
    fn contents(&mut self, part: PartId, iter: &Method) -> Option<Value> {
        let ((item, _), ty) = (self.as_iterator(&iter.output)?, self.plan.part(part).ty.clone());
        // Of pairs, the keys decide what is refused.
        let is_map = self.members(&ty).iter().any(|it| it.method.name == "keys");
        let (shown, keys) = match &item {
            Ty::Tuple(parts) => (parts.first()?, ".map(|it| it.0)"),
            Ty::Unknown(_) if is_map => (&item, ".map(|it| it.0)"),
            _ => (&item, ""),
        };
        let is_unordered = |it: &Ty| {
            it.def().is_some() && !self.implements(it, "Ord") || it.is("f32") || it.is("f64")
        };
        let is_unsteady =
            [Effect::Random, Effect::Clock].iter().any(|it| self.plan.effects.contains(it))
                && shown.without_refs().def().is_some();
        if shown.has(&is_unordered) || !self.can_show(shown) || is_unsteady {
            return None;
        }
        let is_hidden = |it: &Ty| match it {
            Ty::Named(name @ Name::Foreign(_), _) => !name.is_standard(),
            other => matches!(other, Ty::Any(_) | Ty::Unknown(_)),
        };
        let may_be_hashed = self.index.holds_any(&ty, &["Hash", "RandomState"])
            || self.index.holds(&ty, &is_hidden);
        let first = if may_be_hashed { String::new() } else { format!(".take({MOST_ITEMS})") };
        let template =
            format!("$0.iter(){first}{keys}.collect::<@[std::collections::BTreeSet]<_>>()");
        Some(Value::code(template, [Value::Part(part, Access::Receiver)]))
    }

    /// Whether `method`, which takes only `&self`, reads a flag or a number that the sequence alone decides.
    fn is_steady_getter(&mut self, ty: &Ty, method: &Method) -> bool {
        // A hash table's capacity depends on where its deleted entries lay.
        let holds_table = self.index.holds_any(ty, &["Hash", "Index", "RandomState"]);
        let is_unsteady = has_word(&method.name, &UNSTEADY)
            || holds_table && has_word(&method.name, &["capacity"]);
        let output =
            if let ("Option", [inner]) = method.output.standard() { inner } else { &method.output };
        let is_plain = output.is("bool") || output.is_integer() || output.is_non_zero();
        // Where `&self` can change it, as a channel's `close` does, a getter has the name of one, or a
        // body that plainly only reads.
        let is_shared = self.index.changes_within(ty)
            || self.members(ty).iter().all(|it| it.method.receiver != Receiver::Mutable);
        let effects = self.graph.reach(method).effects;
        let only_reads = !is_shared
            || effects.is_disjoint(&[Effect::WritesShared, Effect::OtherCrate].into())
            || has_word(&method.name, &READING);
        // Going through a hash table, as to find its largest value, settles a tie by chance. A count does not.
        let is_count = has_word(&method.name, &["len", "count"]);
        // Nor does a question such as `any`.
        let is_question = output.is("bool") && !self.index.body_calls(method, &CHOOSING);
        let settles_ties =
            effects.contains(&Effect::Iterates) && !is_question && !is_count && self.is_hashed(ty);
        let is_outside =
            !effects.is_disjoint(&[Effect::Random, Effect::Files, Effect::OwnPath].into());
        is_plain
            && only_reads
            && !settles_ties
            && !is_outside
            && !method.is_async
            && docs::panics(&method.docs).is_none()
            && !is_unsteady
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn a_view_holds_only_what_is_steady() {
        driver(
            "#[derive(Default)] pub struct Subject(std::collections::HashMap<u8, u8>);
            impl Subject {
                pub fn put(&mut self) {}
                pub fn len(&self) -> usize { self.0.len() }
                pub fn capacity(&self) -> usize { self.0.capacity() }
                pub fn best(&self) -> Option<u8> { self.0.iter().max_by_key(|it| it.1).map(|it| *it.0) }
                pub fn roll(&self) -> u8 { rand::random() }
                pub fn iter(&self) -> impl Iterator<Item = (&u8, &u8)> { self.0.iter() }
            }",
        )
        .has(&["{ (subject.len(), subject.iter().map(|it| it.0).collect::<BTreeSet<_>>()) }"]);
    }

    #[test]
    fn a_long_list_is_cut_unless_its_order_is_hidden() {
        let source = |field: &str| {
            format!(
                "#[derive(Default)] pub struct Subject({field}); impl Subject {{ pub fn iter(&self) -> impl Iterator<Item = &u64> {{ }} }}"
            )
        };
        driver(&source("Vec<u64>")).has(&["subject.iter().take(256).collect::<BTreeSet<_>>()"]);
        driver(&source("Box<dyn AsRef<[u64]>>")).has(&["subject.iter().collect::<BTreeSet<_>>()"]);
    }
}
